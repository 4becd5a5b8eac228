"""`learnability check`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command("check")
@click.argument("paths", nargs=-1, type=options.PATH)
@click.option("--name", multiple=True, help="Keep the claims with this name, which may hold *. Repeatable.")
@click.option("--chapter", type=int, multiple=True, help="Keep the claims from this chapter. Repeatable.")
@click.option("--thorough", is_flag=True, help="Check the slow claims too, and search longer.")
@click.option("--verbose", "-v", is_flag=True, help="Show every counterexample and figure.")
@click.option("--junit", type=options.PATH, metavar="FILE", help="Also write JUnit XML.")
@click.option("--markdown", type=options.PATH, metavar="FILE", help="Also write a Markdown summary.")
@options.evidence_option
@options.budget_option
@options.encoding_option
@options.executor_options
@options.output_options
@options.reporting
def command(paths: tuple[str, ...], **given: Any) -> "Result":
    """Check claim files or folders, or the shipped proofs."""
    return verify.check(paths or None, **given)
