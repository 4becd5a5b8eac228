"""`learnability trace`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command("trace")
@options.space_options
@options.learner_options()
@options.target_options
@options.hearing_options
@click.option("--noise", metavar="P", help="This share of the inputs is from outside the target.")
@click.option(
    "--form", "forms", multiple=True, help="Give these inputs, in order, and not random ones. Repeatable."
)
@click.option("--inputs", type=int, default=1000, show_default=True, help="The most inputs to draw.")
@click.option(
    "--seed", type=int, default=0, show_default=True, help="Fixes the inputs and the learner's choices."
)
@options.reporting
def command(**given: Any) -> "Result":
    """Show one run of a learner, step by step."""
    return verify.trace(**given)
