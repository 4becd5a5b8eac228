"""`learnability init`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command("init", cls=help.Command, example="learnability init example")
@click.argument("folder", type=options.PATH, default=".")
@options.reporting
def command(**given: Any) -> "Result":
    """Write a small working example to start from."""
    return verify.init(**given)
