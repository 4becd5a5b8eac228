"""`learnability check`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "check",
    cls=help.Command,
    heading="The claims",
    example="""
    learnability init example
    learnability check example --html claims.html
    """,
)
@click.argument("paths", nargs=-1, type=options.PATH)
@click.option("--name", multiple=True, help="Keep the claims with this name, which may hold *. Repeatable.")
@click.option("--chapter", type=int, multiple=True, help="Keep the claims from this chapter. Repeatable.")
@click.option("--thorough", is_flag=True, help="Check the slow claims too, and search longer.")
@help.option(help.OUTPUT, "--verbose", "-v", is_flag=True, help="Show every counterexample and figure.")
@help.option(help.OUTPUT, "--junit", type=options.PATH, metavar="FILE", help="Also write JUnit XML.")
@help.option(
    help.OUTPUT, "--markdown", type=options.PATH, metavar="FILE", help="Also write a Markdown summary."
)
@options.evidence_option
@options.budget_option
@options.encoding_option
@options.executor_options
@options.output_options
@options.reporting
def command(paths: tuple[str, ...], **given: Any) -> "Result":
    """Check claim files or folders, or the shipped proofs."""
    return verify.check(paths or None, **given)
