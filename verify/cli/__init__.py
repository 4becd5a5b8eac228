"""The command line. Module `x` here holds the `command` that calls `learnability.verify.x`."""

import logging
import os
import sys
from importlib import import_module
from io import TextIOWrapper

import click

from learnability import verify
from learnability.verify.cli.failures import explained


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return verify.__all__

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in verify.__all__ else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with explained():  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with explained():
            super().invoke(ctx)


@click.group(
    "learnability",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="learnability")
def main() -> None:
    """Prove or refute that a learner learns every grammar in a space, and say how fast.

    SPACE is a built-in name with options (stress-two-level:syllables=7), a table, a .fcfg supergrammar or
    module.py:name.

    Exit codes: 0 proved, found or as expected; 1 refuted, none or not as expected; 2 bad input; 3 unknown.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the executor shares out the cores
    # Windows gives a redirected stream a code page, which lacks ⊂ and IPA.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    logging.basicConfig(format="note: %(message)s")
    logging.getLogger("learnability").setLevel(logging.INFO)  # which says how each file was read
