"""The distribution of the wait until a pair cue shows, which is a birthday problem.

Forms fall into groups that read the same, and each group into contours, which read differently. The
survival function s(n) is the chance that n inputs hold no two contours of one group. It is found by
Poissonization: if the number of inputs is Poisson with mean x, the groups are independent. So
Poisson(n; x) s(n) is the convolution, over the groups, of Poisson(n; m x) g(n), where m is the group's
chance and g(n) is the chance that n of its own forms agree. Every term is positive. To avoid underflow,
each x serves only a window: the n whose square root is within 11 of its own.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.verify.families.designs.subset_chain import OutOfReach

NEGLIGIBLE = 1e-20
WINDOW = 22  # the width of a window, in square roots of the number of inputs
MAX_WINDOWS = 8  # up to 30,976 inputs


@dataclass(frozen=True)
class Groups:
    """The weights of a target's forms, by group and contour. A group is *contested* if it has several."""

    contested: tuple[tuple[tuple[float, ...], int], ...]  # (masses, how many groups have just those)
    other: float  # the mass of all forms outside the contested groups

    @staticmethod
    def of(group: Indices, masses: Floats) -> "Groups":
        """The groups of some contours, given the group and the mass of each. Group 0 is never contested."""
        group, masses = group[masses > 0], masses[masses > 0]
        contested = (np.bincount(group)[group] > 1) & (group > 0)
        parts = np.split(masses[contested], np.flatnonzero(np.diff(group[contested])) + 1)
        profiles = Counter(tuple(sorted(part.tolist())) for part in parts if len(part))
        return Groups(tuple(sorted(profiles.items())), float(masses[~contested].sum()))


class PairCueSurvival:
    """The survival function s(n) for a target that shows the cue, computed as far as it is needed."""

    def __init__(self, groups: Groups):
        self.groups, self.curve, self.windows = groups, np.empty(0), 0

    def up_to(self, inputs: int | None) -> tuple[Floats, float]:
        """The values s(0), s(1), … up to `inputs` or until they are negligible, and a bound on the rest.

        The bound is on the sum of the values that are left out as negligible.
        """
        while inputs is None or len(self.curve) <= inputs:
            if len(self.curve) and self.curve[-1] < NEGLIGIBLE:
                break
            self._extend()
        if inputs is not None and inputs < len(self.curve):
            return self.curve[: inputs + 1], 0.0
        return self.curve, 2 * NEGLIGIBLE * len(self.curve)  # since s(a + b) ≤ s(a) s(b)

    @property
    def roundings(self) -> int:
        """A bound on the number of rounding errors in any one value computed so far."""
        sizes = sum((len(masses) + 4) * times for masses, times in self.groups.contested)
        return (sizes + 16) * 2 * (WINDOW * self.windows) ** 2

    def _extend(self) -> None:
        """Compute the next window of the curve."""
        if self.windows == MAX_WINDOWS:
            raise OutOfReach("a pair cue is too rare")
        mean = (WINDOW * self.windows + WINDOW // 2) ** 2
        size = (WINDOW * self.windows + WINDOW) ** 2
        total = self.groups.other + sum(sum(masses) * times for masses, times in self.groups.contested)
        product = _poisson(mean * self.groups.other / total)[:size]
        for masses, times in self.groups.contested:
            factor = _poisson(mean * sum(masses) / total)[:size]
            distinct, counts = np.unique(masses, return_counts=True)
            factor[1:] *= (distinct / sum(masses)) ** np.arange(1, len(factor))[:, None] @ counts  # g(n)
            for bit in range(times.bit_length()):  # the convolution power, by repeated squaring
                if bit:
                    factor = np.convolve(factor, factor)[:size]
                if times >> bit & 1:
                    product = np.convolve(product, factor)[:size]
        window = slice(len(self.curve), size)
        values = np.pad(product, (0, size - len(product)))[window] / _poisson(mean)[window]
        negligible = np.flatnonzero(values < NEGLIGIBLE)
        if len(negligible):
            values = values[: negligible[0] + 1]
        self.curve = np.concatenate([self.curve, values])
        self.windows += 1


def survivals(by_target: Iterable[Groups]) -> list[PairCueSurvival | None]:
    """The survival function of each target, or None if it lacks the cue. Equal groups share one."""
    survival = cache(PairCueSurvival)
    return [survival(groups) if groups.contested else None for groups in by_target]


def _poisson(mean: float) -> Floats:
    """The Poisson probabilities from 0 until they vanish, computed by ratios outward from the mode."""
    mode = int(mean)
    above = np.cumprod(mean / np.arange(mode + 1, mode + 200 + int(30 * mean**0.5)))
    chances = np.concatenate([np.cumprod(np.arange(mode, 0, -1) / mean)[::-1], [1.0], above[above > 1e-150]])
    return np.asarray(chances / chances.sum())
