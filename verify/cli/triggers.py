"""`learnability triggers`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "triggers", cls=help.Command, heading="What to show", example="learnability triggers six-parameter"
)
@options.space_options
@options.target_option
@options.hearing_options
@click.option(
    "--cues", default=8, show_default=True, metavar="N", help="The most cues for a group of triggers."
)
@click.option("--all", "everything", is_flag=True, help="Show every value and group, not only the first few.")
@help.option(
    help.RESOURCES,
    "--budget",
    default=20.0,
    show_default=True,
    help="Work on smallest conditions and patterns, in about seconds.",
)
@options.output_options
@options.reporting
def command(**given: Any) -> "Result":
    """Show the evidence for each value, and an order for the parameters."""
    return verify.triggers(**given)
