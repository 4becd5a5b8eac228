"""The exceptions that the product raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class LearnabilityError(Exception):
    """The root of every exception in `learnability`."""


class InputError(LearnabilityError):
    """The user's input is at fault. The message says where, and what to do about it."""

    def __init__(self, message: str, file: str | PathLike[str] | None = None, line: int | None = None):
        super().__init__(message, file, line)
        self.message, self.file, self.line = message, file, line

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.message}" if self.file else self.message

    def at(self, file: str | PathLike[str] | None, line: int | None = None) -> "InputError":
        """This error with a place, unless it has one already."""
        return self if self.file else type(self)(self.message, file, line)


class LimitError(InputError):
    """The input is larger than a stated limit."""


class Disagreement(LearnabilityError):
    """Two methods that must agree did not. This is a fault in the product, so no verdict is given."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """An error for a name that does not exist, with the nearest one that does.

    >>> print(unknown_name("learner", "tal", ["tla", "olfo"]))
    unknown learner 'tal'. Did you mean 'tla'? The choices are: tla, olfo.
    """
    choices = list(known)
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(name.casefold(), folded, n=1, cutoff=0.5)
    hint = f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
    listing = ", ".join(choices[:25]) + (", …" if len(choices) > 25 else "")
    return InputError(f"unknown {kind} {name!r}.{hint} The choices are: {listing or 'none'}.")
