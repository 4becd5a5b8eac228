"""`learnability prove`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "prove",
    cls=help.Command,
    heading="The proof",
    example="learnability prove gibson-wexler --learner tla --figure moves.pdf",
)
@options.space_options
@options.learner_options(with_weights=False)
@options.target_options
@options.hearing_options
@click.option("--symbolic", is_flag=True, help="Do not list a symbolic space, even if it is small.")
@help.option(
    help.OUTPUT, "--as-design", type=options.PATH, metavar="FILE", help="olfo: write it out as a cue design."
)
@help.option(
    help.OUTPUT, "--verbose", "-v", is_flag=True, help="For a design, also show the properties of each cue."
)
@options.evidence_option
@options.budget_option
@options.executor_options
@options.output_options
@options.show_forms_option
@options.reporting
def command(**given: Any) -> "Result":
    """Prove or refute that a learner learns every target."""
    return verify.prove(**given)
