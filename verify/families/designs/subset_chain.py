"""A Markov chain on the subsets of a set that each input can only shrink.

The set is the absences that are not yet refuted, or the rivals in a competition. A subset is an integer
with a bit for each member. An input of kind k has chance p[k] and leaves the members in `keeps[k]`.
The chain's matrix has no negative entry, so squaring it repeatedly loses no digits to cancellation:
after n inputs, a result's relative error is at most n times that of one row.
"""

from collections.abc import Callable, Sequence, Sized
from contextlib import AbstractContextManager, nullcontext, suppress

import numpy as np

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.markov.exploration import Exploration

MAX_SETS = 500
MAX_ENTRIES = 4_000_000
MAX_SQUARED_FIRST = 100  # a matrix with more states is squared only for long waits
MAX_CACHED_ENTRIES = 10_000  # the powers of a larger matrix are computed afresh each time


class OutOfReach(Exception):
    """Raised when a result needs more states than the limits allow, and so is unknown."""


def tolerate_out_of_reach(strict: bool) -> AbstractContextManager[None]:
    """A context manager that swallows `OutOfReach`, unless it is `strict`."""
    return nullcontext() if strict else suppress(OutOfReach)


def as_bits(members: Mask) -> int:
    """The integer that has a bit set for each member of a mask."""
    return int.from_bytes(np.packbits(members, bitorder="little").tobytes(), "little")


class SubsetChain:
    """The subset chain for several targets at once.

    `mass` has a row for each target, with the weight of each kind of input, and `total` is the weight of
    each target's language. Any weight that `mass` leaves out is of inputs that end the process. No input
    changes a subset of which `stops` is true.
    """

    def __init__(
        self,
        start: int,
        keeps: Sequence[int],
        mass: Floats,
        total: Floats,
        stops: Callable[[int], bool] = lambda _: False,
    ):
        def successors(members: int) -> list[tuple[int, None]]:
            if stops(members):
                return [(members, None)] * len(keeps)
            return [(members & kept, None) for kept in keeps]

        def check(found: Sized) -> None:
            if len(found) > MAX_SETS or len(mass) * len(found) ** 2 > MAX_ENTRIES:
                raise OutOfReach("a step has too many rival grammars or absences to follow")

        found = Exploration([start], successors, check)
        self.sets, moves = found.states, found.destination.reshape(len(found), len(keeps))
        size = len(self.sets) + 1  # the last state accumulates the expected number of inputs
        matrix = np.zeros((size, size, len(mass)))
        np.add.at(matrix, (np.arange(size - 1)[:, None], moves), mass.T)
        self._powers = [np.ascontiguousarray((matrix / total).transpose(2, 0, 1))]
        self._powers[0][:, -1, -1] = 1
        self._states: dict[int, Floats] = {0: np.tile(np.eye(1, size), (len(mass), 1, 1))}  # by the inputs

    def count_inputs_in(self, counted: Mask) -> None:
        """Set the subsets, for each target, in which an input adds to the expected number of inputs."""
        self._powers[0][:, :-1, -1] = counted

    def after(self, inputs: int) -> tuple[Floats, Floats]:
        """For each target, the chance of each subset after so many inputs, and the mean inputs counted."""
        matrix = self._powers[0]
        if len(matrix[0]) > MAX_SQUARED_FIRST and inputs <= len(matrix[0]) * inputs.bit_length() // 4:
            return self._stepped(inputs)
        powers = self._powers if matrix.size < MAX_CACHED_ENTRIES else self._powers[:1]
        state = np.zeros_like(powers[0][:, :1])
        state[:, 0, 0] = 1
        for bit in range(inputs.bit_length()):
            if bit == len(powers):
                powers.append(powers[-1] @ powers[-1])
            if inputs >> bit & 1:
                state = state @ powers[bit]
        return state[:, 0, :-1], state[:, 0, -1]

    def _stepped(self, inputs: int) -> tuple[Floats, Floats]:
        """As `after`, one input at a time from the last result before, which is quicker for short waits."""
        known = max(earlier for earlier in self._states if earlier <= inputs)
        state = self._states[known]
        for _ in range(inputs - known):
            state = state @ self._powers[0]
        self._states[inputs] = state
        return state[:, 0, :-1], state[:, 0, -1]
