"""`learnability export`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command("export")
@options.space_options
@click.option(
    "--output", "-o", type=options.PATH, metavar="FILE", required=True, help="A .csv, .tsv or .xlsx file."
)
@options.reporting
def command(**given: Any) -> "Result":
    """Write a space as a table."""
    return verify.export(**given)
