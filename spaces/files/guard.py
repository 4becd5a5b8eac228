"""Files are written whole or not at all, and never over something that the same command read."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from uuid import uuid4

from learnability.spaces.errors import InputError
from learnability.spaces.limits import within

_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


@contextmanager
def guarding() -> Iterator[set[Path]]:
    """Within this block or decorated function, `writing` refuses whatever passed through `reading`."""
    outer = _inputs.get()
    inputs = set() if outer is None else outer
    token = _inputs.set(inputs)
    try:
        yield inputs
    finally:
        _inputs.reset(token)


def reading(path: Path) -> Path:
    """Check that `path` can be read, and note it as an input."""
    if path.is_dir() or not os.access(path, os.R_OK):
        problem = "cannot be read" if path.exists() else "no such file"
        if path.is_dir():
            problem = "this is a folder"
        raise InputError(f"{problem}. Check the path.", path)
    within("bytes in a file", path.stat().st_size, file=path)
    if (inputs := _inputs.get()) is not None:
        inputs.add(path.resolve())
    return path


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch path with the same suffix, which becomes `path` if the block ends normally."""
    final = Path(path).resolve()
    if final.exists() and any(read.exists() and final.samefile(read) for read in _inputs.get() or ()):
        raise InputError("this is an input of the same command. Write to another file.", path)
    if final.exists() and not final.is_file():
        raise InputError("this is not a regular file. Name a file to write.", path)
    scratch = final.with_name(f".{uuid4().hex}{Path(path).suffix}")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(final)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError("the disk is full. Free some space, or write to another disk.", path) from error
        raise InputError(f"cannot be written ({error.strerror}). Choose another path.", path) from error


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a whole file as UTF-8."""
    with writing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
