"""The exceptions that the product raises on purpose."""

from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from difflib import get_close_matches
from os import PathLike


class LearnabilityError(Exception):
    """The root of every exception in `learnability`."""


class InputError(LearnabilityError):
    """The user's input is at fault. The message says where, and what to do about it."""

    def __init__(
        self,
        message: str,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        function: str | None = None,
    ):
        super().__init__(message, file, line, function)
        self.message, self.file, self.line, self.function = message, file, line, function

    def __str__(self) -> str:
        place = []
        if self.file:
            place.append(f"{self.file}, line {self.line}" if self.line else str(self.file))
        if self.function:
            place.append(f"in {self.function}")
        return f"{', '.join(place)}: {self.message}" if place else self.message

    def at(
        self, file: str | PathLike[str] | None, line: int | None = None, function: str | None = None
    ) -> "InputError":
        """This error with a place, unless it has one already."""
        if self.file:
            return self
        return type(self)(self.message, file, line or self.line, function or self.function)


class LimitError(InputError):
    """The input is larger than a stated limit."""


class WorkerLost(LearnabilityError):
    """A worker process was killed or crashed before it answered, so there is no verdict."""


class Signal(LearnabilityError):
    """An exception that must reach the product's own code, though it may pass through a user's.

    No exception is safe from a bare `except`, so each signal is recorded when it is made, and
    `user_code.running` raises it again if the user's code caught it.
    """

    def __init__(self, *arguments: object):
        super().__init__(*arguments)
        self.record()

    def record(self) -> None:
        """Make this signal known to the call of a user's code that is in progress, if there is one."""
        if (signals := raised_signals.get()) is not None:
            signals.append(self)


raised_signals: ContextVar[list[Signal] | None] = ContextVar("raised_signals", default=None)


class Undetermined(InputError, Signal):
    """Python was asked to branch on a symbolic truth value, which is neither true nor false yet."""


class Disagreement(Signal):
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


def listed(items: Sequence[str], most: int = 8) -> str:
    """The first few of some items, for a message."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
