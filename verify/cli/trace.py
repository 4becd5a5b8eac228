"""`learnability trace`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "trace",
    cls=help.Command,
    heading="The run",
    example=r"""
    learnability trace gibson-wexler --learner tla \
      --target spec=first,comp=final,v2=no
    """,
)
@options.space_options
@options.learner_options()
@options.target_options
@options.hearing_options
@help.option(help.HEARD, "--noise", metavar="P", help="This share of the inputs is from outside the target.")
@click.option(
    "--form", "forms", multiple=True, help="Give these inputs, in order, and not random ones. Repeatable."
)
@click.option("--inputs", type=int, default=1000, show_default=True, help="The most inputs to draw.")
@click.option(
    "--seed", type=int, default=0, show_default=True, help="Fixes the inputs and the learner's choices."
)
@options.table_option
@options.reporting
def command(**given: Any) -> "Result":
    """Show one run of a learner, step by step."""
    return verify.trace(**given)
