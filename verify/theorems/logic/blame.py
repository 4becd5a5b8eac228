"""Errors in a user's statement."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from learnability.spaces.files.python import blaming
from learnability.verify.theorems.logic.truth import NotApplicable


@contextmanager
def blaming_author(statement: object) -> Iterator[None]:
    """Report an exception in a statement as bad input, with its file and line. `NotApplicable` passes."""
    passing = None
    with blaming(Path(getattr(getattr(statement, "__code__", None), "co_filename", "the statement"))):
        try:
            yield
        except NotApplicable as error:
            passing = error
    if passing:
        raise passing
