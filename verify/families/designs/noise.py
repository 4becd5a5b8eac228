"""The speech of many targets under noise, which has every form of the space and so is too large to keep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import overload

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech, possible_noise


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

    @cached_property
    def _own(self) -> list[tuple[Speech, Indices]]:
        """For each target, its speech without noise, and its forms that would be noise for another."""
        possible = possible_noise(self.space)
        languages = map(self.space.form_numbers, self.targets)
        pairs = zip(self.targets, languages, strict=True)
        return [(Speech.of(self.space, target), forms[possible[forms]]) for target, forms in pairs]

    def by_kind(self, kinds: Indices, size: int) -> tuple[Floats, int]:
        """The chance of each kind of form for each target, and a bound on the roundings in each.

        It takes time only for the targets' own forms, since the noise is all the others.
        """
        own = np.array([np.bincount(kinds[each.forms], each.weights, size) for each, _ in self._own], float)
        generated = np.array([np.bincount(kinds[forms], minlength=size) for _, forms in self._own])
        strays = np.bincount(kinds[possible_noise(self.space)], minlength=size) - generated
        own /= own.sum(axis=1, keepdims=True)
        total = strays.sum(axis=1, keepdims=True)
        mixed = float(1 - self.noise) * own + float(self.noise) * strays / np.maximum(total, 1)
        inexact = max(len(each.forms) for each, _ in self._own) if self.space.weights is not None else 0
        return np.where(total > 0, mixed, own), 4 * inexact + 2 * size + 12
