"""Checking that a user's function gives the same value for the same arguments.

A verdict takes one value of a function to stand for every call like it. That is wrong if the function
remembers earlier calls or draws at random, so some calls are made again. A draw that seldom matters would
hardly ever change the value, so the generators of random numbers are looked at too.
"""

import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.user_code import body_of, is_users, running

SAME_VALUE = "Give the same value for the same arguments: keep nothing between calls, and draw nothing."
REPEATED_CALLS, REPEAT_EVERY = 256, 32


class Repeats:
    """Chooses which of many calls to make again: the first ones, and then one in so many."""

    def __init__(self) -> None:
        self._calls = 0

    def is_due(self) -> bool:
        """Count a call, and say whether to repeat it."""
        self._calls += 1
        return self._calls <= REPEATED_CALLS or self._calls % REPEAT_EVERY == 0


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


def _generator_states(function: object) -> list[object]:
    """The states of Python's and NumPy's own generators, and of those in a function's file and closure."""
    named: list[object] = []
    if (body := body_of(function)) is not None:
        named += body.__globals__.values()
        for cell in body.__closure__ or ():
            with suppress(ValueError):  # the cell is empty
                named.append(cell.cell_contents)
    states: list[object] = [random.getstate(), pickle.dumps(np.random.get_state())]
    for value in named:
        if type(value) is random.Random:
            states.append(value.getstate())
        elif type(value) is np.random.RandomState:
            states.append(pickle.dumps(value.get_state()))
        elif type(value) is np.random.Generator:
            states.append(pickle.dumps(value.bit_generator.state))
    return states
