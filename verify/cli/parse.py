"""`learnability parse`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "parse", cls=help.Command, heading="Parsing", example="learnability parse gibson-wexler 'S V O'"
)
@click.argument("space")
@click.argument("form")
@click.option("--given", metavar="VALUES", help="Values that are already set, such as v2=no.")
@click.option("--inconsistent", is_flag=True, help="Allow parses that use two values of one parameter.")
@click.option("--trees", type=click.IntRange(0), default=10, show_default=True, help="The most to draw.")
@options.encoding_option
@options.reporting
def command(**given: Any) -> "Result":
    """Draw the parses of a form, and say which values they force."""
    return verify.parse(**given)
