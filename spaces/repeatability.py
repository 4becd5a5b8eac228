"""Checking that a user's function gives the same value for the same arguments.

A verdict takes one value of a function to stand for every call like it. That is wrong if the function
remembers earlier calls or draws at random, so some calls are made again. A draw that seldom matters would
hardly ever change the value, so the generators of random numbers are looked at too.
"""

import pickle
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.user_code import body_of, is_users, running

T = TypeVar("T")

SAME_VALUE = "Give the same value for the same arguments: keep nothing between calls, and draw nothing."
REPEATED_CALLS, REPEAT_EVERY = 256, 32
MAX_MEMORIES = 8  # of the functions that were met last


class Memory:
    """The sets, lists and dictionaries in which a function could keep something between calls.

    Adding to a set twice changes nothing, so repeating a call does not show that it depends on others.
    Making it with those collections as they were at first does. A cache or a log passes that trial.
    """

    def __init__(self, function: object) -> None:
        self.function = function
        reachable = _reachable(function) if is_users(function) else []
        self._at_first: list[tuple[Any, Any]] = [
            (value, value.copy()) for value in reachable if isinstance(value, set | list | dict)
        ]
        self._changed: set[int] = set()  # the positions of those that the function has changed
        self._is_new = True

    def record(self, calls: Callable[[], T]) -> T:
        """Make some calls of the function, and note which collections they change in size.

        The first time nothing is noted, since a function may load a table once.
        """
        sizes = [len(collection) for collection, _ in self._at_first]
        value = calls()
        if not self._is_new:
            self._changed.update(k for k, size in enumerate(sizes) if len(self._at_first[k][0]) != size)
        self._is_new = False
        return value

    def require_unused(self, calls: Iterable[tuple[Callable[[], object], object]], case: str = "") -> None:
        """Raise `InputError` unless each call gives its value when the collections are as they first were."""
        changed = [self._at_first[k] for k in self._changed]
        if not changed:
            return
        latest = [(collection, collection.copy()) for collection, _ in changed]
        try:
            for call, value in calls:
                _refill(changed)
                _require_value(self.function, call, value, case)
        finally:
            _refill(latest)

    def note_all_changes(self) -> None:
        """Put down to the function every change in size so far, even outside `record`."""
        self._changed.update(k for k, (now, then) in enumerate(self._at_first) if len(now) != len(then))


_memories: dict[int, Memory] = {}  # by the `id` of a function, which its memory keeps alive


def repeatable_value(function: object, call: Callable[[], T]) -> T:
    """The value of `call`, which calls `function`, unless that draws at random or rests on earlier calls."""
    if not is_users(function):
        return call()
    if id(function) not in _memories:
        _memories[id(function)] = Memory(function)
    memory = _memories[id(function)]
    if len(_memories) > MAX_MEMORIES:
        del _memories[next(iter(_memories))]
    value = memory.record(call)
    require_repeatable(function, call, value)
    memory.require_unused([(call, value)])
    return value


class Repeats:
    """Chooses which of many calls to make again: the first ones, and then one in so many."""

    def __init__(self) -> None:
        self._calls = 0
        self._earlier: list[Callable[[], None]] = []
        self._memory: Memory | None = None

    def is_due(self) -> bool:
        """Count a call, and say whether to repeat it."""
        self._calls += 1
        return self._calls <= REPEATED_CALLS or self._calls % REPEAT_EVERY == 0

    def require(
        self, function: object, call: Callable[[], object], first: object, case: str, advice: str = SAME_VALUE
    ) -> None:
        """Repeat a call that is due, and from time to time try whether other calls have affected it.

        For that, the earliest calls are made again, and this one is made without the function's `Memory`.
        """
        if not is_users(function):
            return
        require_repeatable(function, call, first, case, advice)
        if self._memory is None:
            self._memory = Memory(function)
        elif self._calls <= 2 * REPEAT_EVERY or self._calls.bit_count() == 1:
            self._memory.note_all_changes()
            self._memory.require_unused([(call, first)], case)
        if self._calls.bit_count() == 1:
            for earlier in self._earlier:
                earlier()
        if len(self._earlier) < REPEATED_CALLS:
            self._earlier.append(partial(_require_value, function, call, first, case))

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


def draws(function: object, call: Callable[[], object]) -> bool:
    """Whether `call`, which calls `function`, is seen to draw random numbers."""
    before = _generator_states(function)
    call()
    return _generator_states(function) != before


def _require_value(function: object, call: Callable[[], object], value: object, case: str) -> None:
    with running(function):
        if call() != value:
            raise InputError(f"it gave two different answers{case}. {SAME_VALUE}")


def _refill(contents: list[tuple[Any, Any]]) -> None:
    """Make each collection hold what its copy does."""
    for collection, items in contents:
        collection.clear()
        (collection.extend if isinstance(collection, list) else collection.update)(items)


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
