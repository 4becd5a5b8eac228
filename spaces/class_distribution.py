"""A distribution of inputs over the classes of forms, in floats or in Fractions.

Weights are split into *limbs*, as in multiple-precision arithmetic: whole numbers that are small enough to
add up without rounding. So the chance of a set of classes is only a few roundings from the truth, however
many forms there are.
"""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import fsum, lcm
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import LimitError
from learnability.spaces.space import Space

Numbers: TypeAlias = NDArray[Any]  # all floats, or all Fractions

LIMB_BITS = 31  # with 2**21 forms at most, a sum of limbs stays below 2**53
STRIP = 2**16  # the entries of a mask that fit in a cache as floats


@dataclass(frozen=True)
class ClassDistribution:
    """The distribution in which class `classes[c]` has the chance `limbs[c] @ scales`."""

    classes: Indices
    limbs: Floats  # whole numbers, unless the weights were themselves rounded
    scales: Numbers
    roundings: int  # in the result of `mass` or `chances`

    @staticmethod
    def of_counts(classes: Indices, counts: Indices, exact: bool) -> ClassDistribution:
        """The distribution in which each class has so many forms, all equally likely."""
        total = max(int(counts.sum()), 1)
        scale = Fraction(1, total) if exact else 1 / total
        return ClassDistribution(classes, counts[:, None].astype(np.float64), np.array([scale]), roundings=2)

    @staticmethod
    def of_weights(
        classes: Indices, class_of_form: Indices, weights: Floats, exact: bool
    ) -> ClassDistribution:
        """The distribution of forms with these weights. A weight stands for the decimal that prints as it."""
        if weights.min() < 1e-100 * weights.max() or not 1e-200 < weights.max() < 1e200:
            raise LimitError(
                "the weights must be within a factor of 1e100 of each other and of 1. Rescale them."
            )
        whole = bool((weights == weights.round()).all() and weights.max() < 2**LIMB_BITS)
        limbs, scales = _exact_limbs(weights) if exact else _float_limbs(weights, whole)
        position = np.searchsorted(classes, class_of_form)
        sums = np.stack([np.bincount(position, limb) for limb in limbs], axis=1, dtype=np.float64)
        return ClassDistribution(classes, sums, scales, 2 if whole else len(limbs) + 4)

    @property
    def exact(self) -> bool:
        """Whether chances are given as Fractions."""
        return bool(self.scales.dtype == object)

    def chances(self) -> Numbers:
        """The chance of each class."""
        return self._scaled(self.limbs)

    def mass(self, chosen: Mask) -> Numbers:
        """For each row of `chosen`, the total chance of the classes that it marks."""
        if not isinstance(chosen, np.ndarray) or chosen.ndim < 2 or chosen.size <= STRIP:
            return self._scaled(chosen.astype(np.float64) @ self.limbs)
        strips = np.array_split(chosen, min(len(chosen), chosen.size // STRIP))
        return self._scaled(np.concatenate([strip.astype(np.float64) @ self.limbs for strip in strips]))

    def generates(self, space: Space) -> Mask:
        """Which of the classes each grammar generates."""
        if len(space) * len(self.classes) <= 4 * STRIP:
            return np.ascontiguousarray(space.generators(self.classes).T)
        return bits.unpack(bits.transpose(space.classes[self.classes], len(space)), len(self.classes))

    def _scaled(self, limbs: Floats) -> Numbers:
        if not self.exact:
            return np.asarray(limbs @ self.scales)
        products = []
        for limb, scale in zip(np.moveaxis(limbs, -1, 0), self.scales, strict=True):
            distinct, position = np.unique(limb, return_inverse=True)  # Fractions are slow, and few differ
            products.append((distinct.astype(np.int64).astype(object) * scale)[position.reshape(limb.shape)])
        return np.asarray(sum(products[1:], products[0]))


def whole_numbers(weights: Floats) -> NDArray[np.object_]:
    """Integers in the same ratios as the weights, each of which stands for the decimal that prints as it.

    >>> whole_numbers(np.array([0.1, 0.25, 0.1])).tolist()
    [2, 5, 2]
    """
    distinct, position = np.unique(weights, return_inverse=True)
    ratios = [Decimal(repr(weight)).as_integer_ratio() for weight in distinct.tolist()]
    common = lcm(*{denominator for _, denominator in ratios})
    return np.array([top * (common // bottom) for top, bottom in ratios], object)[position]


def _exact_limbs(weights: Floats) -> tuple[list[Floats], Numbers]:
    """The limbs of the weights over their common denominator, and the chance of a unit of each."""
    integers = whole_numbers(weights)
    shifts = range(0, integers.max().bit_length(), LIMB_BITS)
    limbs = [((integers >> shift) % 2**LIMB_BITS).astype(np.float64) for shift in shifts]
    return limbs, np.array([Fraction(2**shift, integers.sum()) for shift in shifts])


def _float_limbs(weights: Floats, whole: bool) -> tuple[list[Floats], Numbers]:
    """The limbs of the weights in binary, highest first, and the chance that a unit of each stands for."""
    limbs, scales, total = [], [], fsum(weights.tolist())
    while weights.any():
        exponent = int(np.frexp(weights.max())[1])
        unit = 1.0 if whole else 2.0 ** max(exponent - LIMB_BITS, -1074)
        limbs.append(np.floor(weights / unit))
        scales.append(unit / total)
        weights = weights - limbs[-1] * unit
    return limbs, np.array(scales)
