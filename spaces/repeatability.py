"""Checking that a user's function gives the same value for the same arguments.

A verdict takes one value of a function to stand for every call like it. That is wrong if the function
remembers earlier calls or draws at random, so some calls are made again, many times over. A draw that seldom
matters would hardly ever change the value, so the generators of random numbers are looked at too.
"""

import pickle
import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, repeat
from typing import Any, TypeAlias, TypeVar

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.inspection import Watch
from learnability.spaces.user_code import body_of, is_users, running

T = TypeVar("T")
Trial: TypeAlias = tuple[Callable[[], object], object]  # a call, and the value that it gave

SAME_VALUE = "Give the same value for the same arguments: keep nothing between calls, and draw nothing."
REPEATED_CALLS, REPEAT_EVERY = 256, 32
MAX_MEMORIES = 8  # of the functions that were met last
MAX_SEARCHED_ITEMS = 200  # of a collection in which others are looked for
MAX_ROUNDS, MAX_SECONDS = 2000, 0.03  # of repeating a function's calls
ROUNDS_AFTER = (16, 256)  # calls, where it is not known which call is the last


class Memory:
    """The sets, lists and dictionaries in which a function could keep something between calls.

    Adding to a set twice changes nothing, so repeating a call does not show that it depends on others.
    Making it with those collections as they were at first does. A cache or a log passes that trial.
    """

    def __init__(self, function: object) -> None:
        self.function = function
        values = reachable(function) if is_users(function) else []
        self._at_first: list[tuple[Any, Any]] = [
            (value, value.copy()) for value in values if isinstance(value, set | list | dict)
        ]
        self._sizes = [len(collection) for collection, _ in self._at_first]
        self._changes = Counter[int]()  # by position, how often a collection was seen to have changed
        self.is_steady = False  # whether the function has passed `require_steady`

    def accept_changes(self) -> None:
        """Start afresh with each collection that other code has resized since `note_changes`."""
        for k, (collection, _) in enumerate(self._at_first):
            if len(collection) != self._sizes[k]:
                self._at_first[k] = collection, collection.copy()
                self._sizes[k], self._changes[k] = len(collection), 0

    def note_changes(self) -> None:
        """Note which collections have changed in size since this was last called."""
        before, self._sizes = self._sizes, [len(collection) for collection, _ in self._at_first]
        self._changes.update(k for k, size in enumerate(before) if self._sizes[k] != size)

    def require_unused(self, calls: Iterable[Trial], case: str = "") -> None:
        """Raise `InputError` unless each call gives its value when the collections are as they first were.

        One that has changed only once is left alone, since it may be a table that is loaded on first use.
        """
        if max(self._changes.values(), default=0) < 2:
            return
        changed = [self._at_first[k] for k, times in self._changes.items() if times > 1]
        latest = [(collection, collection.copy()) for collection, _ in changed]
        try:
            for call, value in calls:
                _refill(changed)
                try:
                    again = call()
                except Exception:  # the trial may have broken sound code, so this shows nothing
                    return
                _require_equal(self.function, again, value, case)
        finally:
            _refill(latest)


class Snapshot:
    """The sets, lists and dictionaries that a function can reach, with what they hold before it is called.

    An empty list or dictionary is left out, since it may well be a log, a cache or a numbering.
    """

    def __init__(self, function: object) -> None:
        self._function = function
        found = _collections(reachable(function) if is_users(function) else [])
        self._at_first = [(each, each.copy(), _ids(each)) for each in found if each or isinstance(each, set)]

    def first_affected(self, trials: Sequence[Trial]) -> int | None:
        """The position of a call whose value came of what earlier calls did to the collections, if any.

        Each call is made again on the collections as they were. The first must then give its value, or
        else the function rests on more than they hold, and this shows nothing. Nor does it if all give that
        value, as when a function ignores its argument and uses up a list.
        """
        changed = [(each, copy) for each, copy, ids in self._at_first if _ids(each) != ids]
        if not changed:
            return None

        def afresh(call: Callable[[], object]) -> object:
            _refill(changed)
            return call()

        latest = [(collection, collection.copy()) for collection, _ in changed]
        try:
            values = [afresh(call) for call, _ in trials]
            affected = [k for k, (_, value) in enumerate(trials) if values[k] != value]
            if not affected or affected[0] == 0 or values.count(values[0]) == len(values):
                return None
            call, value = trials[affected[0]][0], values[affected[0]]
            if draws(self._function, partial(afresh, call)) or any(afresh(call) != value for _ in range(16)):
                return None
            return affected[0]
        except Exception:  # the trial may have broken sound code
            return None
        finally:
            _refill(latest)


def _collections(values: Iterable[object], depth: int = 2) -> Iterator[Any]:
    """The sets, lists and dictionaries among some values, and within the small collections among them."""
    for value in values:
        if isinstance(value, set | list | dict):
            yield value
        if depth and isinstance(value, tuple | list | dict) and len(value) <= MAX_SEARCHED_ITEMS:
            yield from _collections(value.values() if isinstance(value, dict) else value, depth - 1)


def _ids(collection: Any) -> list[int]:
    """The identities of all that a collection holds, in order. To compare items could run a user's code."""
    return list(map(id, chain(collection, collection.values() if isinstance(collection, dict) else ())))


def is_checkpoint(calls: int) -> bool:
    """Whether to look at a function's `Memory` after so many calls: often at first, and then seldom."""
    return calls <= 2 * REPEAT_EVERY or calls.bit_count() == 1


_memories: dict[int, Memory] = {}  # by the `id` of a function, which its memory keeps alive


def _memory_of(function: object) -> Memory:
    if id(function) not in _memories:
        _memories[id(function)] = Memory(function)
    memory = _memories[id(function)]
    if len(_memories) > MAX_MEMORIES:
        del _memories[next(iter(_memories))]
    return memory


def require_steady(function: object, trials: Sequence[Trial], case: str = "") -> None:
    """Raise `InputError` if a call's value changes when all are made many times, as by a counter or a draw.

    Every value must be taken beforehand, since this may run a counter past its limit.
    A function that has passed is not tried again.
    """
    if trials and is_users(function) and not (memory := _memory_of(function)).is_steady:
        _repeat_in_rounds(function, trials, case)
        memory.is_steady = True


def _repeat_in_rounds(function: object, trials: Sequence[Trial], case: str) -> None:
    deadline = _seconds_used() + MAX_SECONDS
    with running(function):
        for call, value in chain.from_iterable(repeat(trials, MAX_ROUNDS)):
            if call() != value:
                raise InputError(f"it gave two different answers{case}. {SAME_VALUE}")
            if _seconds_used() > deadline:
                return


def _seconds_used() -> float:
    """A clock that counts waiting at a tenth, so that a busy machine makes nearly as many calls."""
    return time.thread_time() + time.perf_counter() / 10


def repeatable_value(function: object, call: Callable[[], T]) -> T:
    """The value of `call`, which calls `function`, unless that draws at random or rests on earlier calls."""
    if not is_users(function):
        return call()
    memory = _memory_of(function)
    memory.accept_changes()
    value = call()
    require_repeatable(function, call, value)
    memory.note_changes()
    memory.require_unused([(call, value)])
    return value


class Repeats:
    """Chooses which of many calls to make again: the first ones, and then one in so many."""

    def __init__(self) -> None:
        self._calls = 0
        self._earlier: list[tuple[Trial, str]] = []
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
        elif is_checkpoint(self._calls):
            self._memory.note_changes()
            self._memory.require_unused([(call, first)], case)
        if self._calls.bit_count() == 1:
            for (earlier, value), earlier_case in self._earlier:
                _require_value(function, earlier, value, earlier_case)
        if len(self._earlier) < REPEATED_CALLS:
            self._earlier.append(((call, first), case))
        if self._calls in ROUNDS_AFTER:
            _repeat_in_rounds(function, [trial for trial, _ in self._earlier], " for the same arguments")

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
    with running(function), Watch(function, symbolic=False):
        for _ in range(2):  # once, another thread may have drawn
            before = generator_states(reachable(function))
            if call() != first:
                raise InputError(f"it gave two different answers{case}. {advice}")
            if generator_states(reachable(function)) == before:
                return
        raise InputError(f"it draws random numbers{case}. {advice}")


@contextmanager
def seeded_globally(seed: int = 0) -> Iterator[None]:
    """Within this block, Python's and NumPy's own generators give the same numbers each time."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def draws(function: object, call: Callable[[], object]) -> bool:
    """Whether `call`, which calls `function`, is seen to draw random numbers."""
    before = generator_states(reachable(function))
    call()
    return generator_states(reachable(function)) != before


def _require_value(function: object, call: Callable[[], object], value: object, case: str) -> None:
    with running(function):
        _require_equal(function, call(), value, case)


def _require_equal(function: object, again: object, value: object, case: str) -> None:
    with running(function):
        if again != value:
            raise InputError(f"it gave two different answers{case}. {SAME_VALUE}")


def _refill(contents: list[tuple[Any, Any]]) -> None:
    """Make each collection hold what its copy does."""
    for collection, items in contents:
        collection.clear()
        (collection.extend if isinstance(collection, list) else collection.update)(items)


def reachable(function: object) -> list[object]:
    """The values in a function's file, closure and defaults, and the attributes of its object."""
    named: list[object] = [*getattr(getattr(function, "__self__", function), "__dict__", {}).values()]
    if (body := body_of(function)) is not None:
        named += [value for name, value in body.__globals__.items() if not name.startswith("__")]
        named += body.__defaults__ or ()
        for cell in body.__closure__ or ():
            with suppress(ValueError):  # the cell is empty
                named.append(cell.cell_contents)
    return named


def generator_states(values: Iterable[object]) -> list[object]:
    """The states of Python's and NumPy's own random generators, and of any among some values."""
    states: list[object] = [random.getstate(), pickle.dumps(np.random.get_state())]
    for value in values:
        if type(value) is random.Random:
            states.append(value.getstate())
        elif type(value) is np.random.RandomState:
            states.append(pickle.dumps(value.get_state()))
        elif type(value) is np.random.Generator:
            states.append(pickle.dumps(value.bit_generator.state))
    return states
