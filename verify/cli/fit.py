"""`learnability fit`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "fit",
    cls=help.Command,
    heading="The observations",
    example="""
    echo S V O > heard.txt
    learnability fit gibson-wexler heard.txt
    """,
)
@options.space_options
@click.argument("observed", metavar="FILE", type=options.PATH)
@click.option("--language", metavar="NAME", multiple=True, help="Keep this language of the file. Repeatable.")
@click.option("--any-stress", is_flag=True, help="Read secondary stress as stress, for a one-level space.")
@help.option(
    help.RESOURCES,
    "--budget",
    type=float,
    default=10.0,
    show_default=True,
    help="Seconds for showing that a conflict is a smallest one.",
)
@options.executor_options
@options.output_options
@options.reporting
def command(**given: Any) -> "Result":
    """Find the grammars that account for observed forms."""
    return verify.fit(**given)
