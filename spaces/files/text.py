"""The one place where a user's bytes become text."""

from pathlib import Path

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import reading


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file."""
    try:
        return reading(path).read_text(encoding or "utf-8-sig")
    except UnicodeError as error:
        raise InputError(
            "this is not text in that encoding. Name the right one with --encoding.", path
        ) from error
