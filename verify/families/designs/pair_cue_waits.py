"""How long a pair cue takes to show: a birthday problem.

Forms fall into groups that read the same, and each group into contours. Let s(n) be the chance that n
inputs hold no two contours of one group. If the number of inputs is Poisson with mean x, the groups are
independent. So Poisson(n; x) s(n) is the convolution, over the groups, of Poisson(n; m x) g(n), where m is
the group's chance and g(n) is the chance that n of its own forms agree. Every term is positive. To avoid
underflow, each x serves only the n whose square root is within 11 of its own.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.verify.families.designs.subset_chain import OutOfReach

NEGLIGIBLE = 1e-20
MOST_WINDOWS = 8  # up to 30,976 inputs


@dataclass(frozen=True)
class Groups:
    """The masses of the contours of each group that has several, and the mass of all other forms."""

    contested: tuple[tuple[tuple[float, ...], int], ...]  # (masses, how many groups have just those)
    other: float

    @staticmethod
    def of(same: Indices, different: Indices, weights: Floats) -> "Groups":
        """The groups of some forms, from their two readings."""
        width = int(different.max()) + 1
        contours, contour = np.unique((same + 1) * width + different, return_inverse=True)
        masses, group = np.bincount(contour, weights), contours // width
        contested = (np.bincount(group)[group] > 1) & (group > 0)
        parts = np.split(masses[contested], np.flatnonzero(np.diff(group[contested])) + 1)
        profiles = Counter(tuple(sorted(part.tolist())) for part in parts if len(part))
        return Groups(tuple(sorted(profiles.items())), float(masses[~contested].sum()))


class Birthdays:
    """s(n) for one target that shows the cue, worked out as far as it is needed."""

    def __init__(self, groups: Groups):
        self.groups, self.curve, self.windows = groups, np.empty(0), 0

    def quiet(self, inputs: int | None) -> tuple[Floats, float]:
        """(s(0), s(1), … up to `inputs` or until it is negligible; a bound on the sum of the rest)."""
        while (inputs is None or len(self.curve) <= inputs) and not (self.curve[-1:] < NEGLIGIBLE).any():
            self._extend()
        if inputs is not None and inputs < len(self.curve):
            return self.curve[: inputs + 1], 0.0
        return self.curve, 2 * NEGLIGIBLE * len(self.curve)  # since s(a + b) ≤ s(a) s(b)

    @property
    def roundings(self) -> int:
        """A bound on the roundings in any one value so far."""
        sizes = sum((len(masses) + 4) * times for masses, times in self.groups.contested)
        return (sizes + 16) * 2 * (22 * self.windows) ** 2

    def _extend(self) -> None:
        if self.windows == MOST_WINDOWS:
            raise OutOfReach("a pair cue is too rare")
        mean, size = (22 * self.windows + 11) ** 2, (22 * self.windows + 22) ** 2
        total = self.groups.other + sum(sum(masses) * times for masses, times in self.groups.contested)
        product = _poisson(mean * self.groups.other / total)[:size]
        for masses, times in self.groups.contested:
            factor = _poisson(mean * sum(masses) / total)[:size]
            factor[1:] *= ((np.array(masses) / sum(masses)) ** np.arange(1, len(factor))[:, None]).sum(axis=1)
            for bit in range(times.bit_length()):
                factor = np.convolve(factor, factor)[:size] if bit else factor
                product = np.convolve(product, factor)[:size] if times >> bit & 1 else product
        window = slice(len(self.curve), size)
        values = np.pad(product, (0, size - len(product)))[window] / _poisson(mean)[window]
        ends = np.flatnonzero(values < NEGLIGIBLE)
        self.curve = np.concatenate([self.curve, values[: ends[0] + 1] if len(ends) else values])
        self.windows += 1


def _poisson(mean: float) -> Floats:
    """Poisson's chances, by ratios outward from the mode, as far as any matters."""
    mode = int(mean)
    above = np.cumprod(mean / np.arange(mode + 1, mode + 200 + int(30 * mean**0.5)))
    chances = np.concatenate([np.cumprod(np.arange(mode, 0, -1) / mean)[::-1], [1.0], above[above > 1e-150]])
    return np.asarray(chances / chances.sum())
