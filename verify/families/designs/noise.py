"""The speech of many targets under noise, which has every form of the space and so is too large to keep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import overload

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech


@dataclass(frozen=True, eq=False)
class NoisySpeeches(Sequence[Speech]):
    """The speech of each target, built afresh whenever it is read."""

    space: Space
    targets: Indices
    noise: Fraction

    def __len__(self) -> int:
        return len(self.targets)

    @overload
    def __getitem__(self, row: int) -> Speech: ...

    @overload
    def __getitem__(self, row: slice) -> Sequence[Speech]: ...

    def __getitem__(self, row: int | slice) -> Speech | Sequence[Speech]:
        if isinstance(row, slice):
            return replace(self, targets=self.targets[row])
        return Speech.of(self.space, self.targets[row], self.noise)

    def lumped(self, partitions: Iterable[Indices]) -> list[Speech]:
        """The speeches with one form standing for all those that none of these partitions tells apart."""
        blocks, firsts = np.zeros(len(self.space.forms), np.intp), np.zeros(1, np.intp)
        for kinds in partitions:
            finer = blocks * (kinds.max() + 1) + kinds
            _, firsts, blocks = np.unique(finer, return_index=True, return_inverse=True)
        order, lumped = np.argsort(firsts), []
        for speech in self:
            weights = np.bincount(blocks[speech.forms], speech.weights, len(firsts)).astype(np.float64)
            heard = order[weights[order] > 0]
            roundings = speech.roundings + len(speech.forms)
            lumped.append(replace(speech, listed=(firsts[heard], weights[heard]), roundings=roundings))
        return lumped
