"""`learnability replay`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "replay",
    cls=help.Command,
    heading="What the evidence is about",
    example="""
    learnability prove gibson-wexler --learner olfo --evidence saved
    learnability replay saved
    """,
)
@click.argument("folder", type=options.PATH)
@click.option("--space", help="The space that the evidence must be about. [default: the one that it names]")
@click.option("--learner", metavar="MODULE.PY:NAME", help="The learner, if it is your own.")
@click.option("--design", metavar="FILE", help="The design, if it has moved or runs Python.")
@click.option(
    "--run-code", is_flag=True, help="Run any Python that the evidence names. Only if you trust it."
)
@options.budget_option
@options.reporting
def command(**given: Any) -> "Result":
    """Recheck saved evidence."""
    return verify.replay(**given)
