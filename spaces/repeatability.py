"""Checking that a user's function gives the same value for the same arguments.

A verdict takes one value of a function to stand for every call like it. That is wrong if the function
remembers earlier calls or draws at random, so some calls are made again. A draw that seldom matters would
hardly ever change the value, so the generators of random numbers are looked at too.
"""

import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.user_code import body_of, is_users, running

SAME_VALUE = "Give the same value for the same arguments: keep nothing between calls, and draw nothing."
REPEATED_CALLS, REPEAT_EVERY = 256, 32


class Repeats:
    """Chooses which of many calls to make again: the first ones, and then one in so many."""

    def __init__(self) -> None:
        self._calls = 0
        self._earlier: list[Callable[[], None]] = []
        self._contents: list[tuple[Any, Any]] = []  # what the function can reach, and a copy after one call

    def is_due(self) -> bool:
        """Count a call, and say whether to repeat it."""
        self._calls += 1
        return self._calls <= REPEATED_CALLS or self._calls % REPEAT_EVERY == 0

    def require(
        self, function: object, call: Callable[[], object], first: object, case: str, advice: str = SAME_VALUE
    ) -> None:
        """Repeat a call that is due, and from time to time try whether other calls have affected it.

        Adding to a set twice changes nothing. So the earliest calls are made again, and this one is made
        with the function's collections as they were at first. A cache or a log passes both trials.
        """
        if not is_users(function):
            return
        require_repeatable(function, call, first, case, advice)

        def again() -> None:
            with running(function):
                if call() != first:
                    raise InputError(f"it gave two different answers{case}. {SAME_VALUE}")

        if not self._earlier:
            self._contents = [(v, v.copy()) for v in _reachable(function) if isinstance(v, set | list | dict)]
        elif self._calls <= 2 * REPEAT_EVERY or self._calls.bit_count() == 1:
            with _rewound(self._contents):
                again()
        if self._calls.bit_count() == 1:
            for earlier in self._earlier:
                earlier()
        if len(self._earlier) < REPEATED_CALLS:
            self._earlier.append(again)

    def __reduce__(self) -> tuple[type["Repeats"], tuple[()]]:
        """A worker process counts its own calls."""
        return Repeats, ()


def require_repeatable(
    function: object, call: Callable[[], object], first: object, case: str = "", advice: str = SAME_VALUE
) -> None:
    """Raise `InputError` unless `call`, which calls `function`, gives `first` again and draws nothing.

    `case` says which call this is, as in " for “S V”".
    """
    if not is_users(function):
        return
    with running(function):
        for _ in range(2):  # once, another thread may have drawn
            before = _generator_states(function)
            if call() != first:
                raise InputError(f"it gave two different answers{case}. {advice}")
            if _generator_states(function) == before:
                return
        raise InputError(f"it draws random numbers{case}. {advice}")


@contextmanager
def seeded_globally() -> Iterator[None]:
    """Within this block, Python's and NumPy's own generators give the same numbers each time."""
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


@contextmanager
def _rewound(contents: list[tuple[Any, Any]]) -> Iterator[None]:
    """Within this block, each collection that has changed in size holds what its copy does."""

    def refill(collection: Any, items: Any) -> None:
        collection.clear()
        (collection.extend if isinstance(collection, list) else collection.update)(items)

    changed = [(now, then, now.copy()) for now, then in contents if len(now) != len(then)]
    try:
        for collection, then, _ in changed:
            refill(collection, then)
        yield
    finally:
        for collection, _, latest in changed:
            refill(collection, latest)


def _reachable(function: object) -> list[object]:
    """The values in a function's file, closure and defaults, and the attributes of its object."""
    named: list[object] = [*getattr(getattr(function, "__self__", function), "__dict__", {}).values()]
    if (body := body_of(function)) is not None:
        named += [value for name, value in body.__globals__.items() if not name.startswith("__")]
        named += body.__defaults__ or ()
        for cell in body.__closure__ or ():
            with suppress(ValueError):  # the cell is empty
                named.append(cell.cell_contents)
    return named


def _generator_states(function: object) -> list[object]:
    """The states of Python's and NumPy's own generators, and of those that a function can reach."""
    states: list[object] = [random.getstate(), pickle.dumps(np.random.get_state())]
    for value in _reachable(function):
        if type(value) is random.Random:
            states.append(value.getstate())
        elif type(value) is np.random.RandomState:
            states.append(pickle.dumps(value.get_state()))
        elif type(value) is np.random.Generator:
            states.append(pickle.dumps(value.bit_generator.state))
    return states
