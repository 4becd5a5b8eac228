"""`learnability describe`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "describe",
    cls=help.Command,
    heading="What to show",
    example="learnability describe gibson-wexler --pattern '.* O V .*'",
)
@click.argument("space", required=False)
@click.option("--pattern", help="Show the forms and grammars that this cue matches.")
@click.option(
    "--all", "everything", is_flag=True, help="List everything, not only the first few of each kind."
)
@options.encoding_option
@options.format_option
@options.parameters_option
@options.output_options
@options.reporting
def command(**given: Any) -> "Result":
    """Show what is in a space, or list the built-in ones."""
    described: Result = verify.describe(**given)
    return described
