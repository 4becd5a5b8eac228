"""The message and the exit code of a command that ends without a verdict."""

import errno
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 70, 130, 141

# How libraries say that an allocation failed, where they raise no MemoryError.
NO_MEMORY = ("out of memory", "bad_alloc", "can't start new thread", "failed to map segment")


@contextmanager
def explained() -> Iterator[None]:
    """Turn an exception into a message and an exit code that cannot pass for a verdict."""
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        _fail("", BROKEN_PIPE)
    except Exception as error:
        traceback.clear_frames(error.__traceback__)  # which frees what may have filled the memory
        if cause := _plain_cause(error):
            _fail(f"error: {cause}", BAD_INPUT)
        _fail(f"{traceback.format_exc()}This is a fault in learnability, not a verdict.", INTERNAL_ERROR)


def _plain_cause(error: Exception) -> str | None:
    """What to tell the user, if the fault lies with the input or the machine."""
    # If this module is not loaded then the error is none of ours, and there may be no memory to load it.
    errors = sys.modules.get("learnability.spaces.errors")
    if errors and isinstance(error, errors.InputError | errors.WorkerLost):
        return str(error)
    number = error.errno if isinstance(error, OSError) else None
    if isinstance(error, MemoryError) or number == errno.ENOMEM or any(s in str(error) for s in NO_MEMORY):
        return "the machine ran out of memory. Use a smaller space, or fewer cores with --jobs."
    if number in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full, so the output is incomplete. Free some space, or write to another disk."
    return None


def _fail(message: str, code: int) -> NoReturn:
    """Print a message if that is possible, and exit."""
    if message:
        with suppress(OSError):
            click.echo(message, err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would flush it again on exit, and change the exit code
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    raise click.exceptions.Exit(code)
