"""The command line. Module `x` here holds the `command` that calls `learnability.verify.x`."""

import logging
import os
import sys
import traceback
from importlib import import_module
from io import TextIOWrapper

import click

from learnability import verify

BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 70, 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return verify.__all__

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in verify.__all__ else None

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(BROKEN_PIPE)
        except Exception as error:
            from learnability.spaces.errors import InputError

            if isinstance(error, InputError):
                click.echo(f"error: {error}", err=True)
                ctx.exit(BAD_INPUT)
            click.echo(f"{traceback.format_exc()}This is a fault in learnability, not a verdict.", err=True)
            ctx.exit(INTERNAL_ERROR)


@click.group("learnability", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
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
