"""A set that each input can only shrink: the absences not yet refuted, or the rivals in a competition.

Sets are bits of an integer. An input of kind k has chance p[k] and leaves the members in `keeps[k]`.
The chain's matrix has no negative entry, so squaring it repeatedly loses no digits to cancellation:
after n inputs, a figure's relative error is at most n times that of one row.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from learnability.spaces.bits import Floats, Mask

MOST_SETS = 500
MOST_ENTRIES = 4_000_000


class OutOfReach(Exception):
    """A figure needs more states than the limits allow, and is unknown."""


def tolerating(whole: bool) -> suppress:
    """A block that is just left if it is `OutOfReach`, unless the `whole` answer is needed."""
    return suppress(*() if whole else (OutOfReach,))


def as_bits(members: Mask) -> int:
    """A set as an integer."""
    return int.from_bytes(np.packbits(members, bitorder="little").tobytes(), "little")


class Survivors:
    """The chain for several targets at once, each with its row of `mass`, out of `total`."""

    def __init__(
        self,
        start: int,
        keeps: Sequence[int],
        mass: Floats,
        total: Floats,
        stops: Callable[[int], bool] = lambda _: False,
    ):
        self.sets, numbers, moves = [start], {start: 0}, []
        for members in self.sets:
            after = [members] * len(keeps) if stops(members) else [members & kept for kept in keeps]
            for new in dict.fromkeys(after):
                if numbers.setdefault(new, len(self.sets)) == len(self.sets):
                    self.sets.append(new)
            if len(self.sets) > MOST_SETS or len(mass) * len(self.sets) ** 2 > MOST_ENTRIES:
                raise OutOfReach("a step has too many rival grammars or absences to follow")
            moves.append([numbers[new] for new in after])
        size = len(self.sets) + 1  # the last state is a clock
        matrix = np.zeros((size, size, len(mass)))
        np.add.at(matrix, (np.arange(size - 1)[:, None], np.array(moves, np.intp)), mass.T)
        self._powers = [np.ascontiguousarray((matrix / total).transpose(2, 0, 1))]
        self._powers[0][:, -1, -1] = 1

    def count(self, counted: Mask) -> None:
        """Say in which sets, for each target, an input counts."""
        self._powers[0][:, :-1, -1] = counted

    def after(self, inputs: int) -> tuple[Floats, Floats]:
        """For each target: (the chance of each set after so many inputs, how many of them counted)."""
        powers = self._powers if self._powers[0].size < 10_000 else self._powers[:1]  # keep only small ones
        state = np.zeros_like(powers[0][:, :1])
        state[:, 0, 0] = 1
        for bit in range(inputs.bit_length()):
            if bit == len(powers):
                powers.append(powers[-1] @ powers[-1])
            state = state @ powers[bit] if inputs >> bit & 1 else state
        return state[:, 0, :-1], state[:, 0, -1]
