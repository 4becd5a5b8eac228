"""`learnability export`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command("export", cls=help.Command, example="learnability export gibson-wexler -o space.csv")
@options.space_options
@help.option(
    help.OUTPUT,
    "--output",
    "-o",
    type=options.PATH,
    metavar="FILE",
    required=True,
    help="A .csv, .tsv or .xlsx file.",
)
@options.reporting
def command(**given: Any) -> "Result":
    """Write a space as a table."""
    return verify.export(**given)
