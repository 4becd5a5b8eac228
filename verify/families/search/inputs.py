"""The distribution of a target's inputs over the classes of forms, in floats or in Fractions.

Weights are split into *limbs*, as in multiple-precision arithmetic: whole numbers that are small enough to
add up without rounding. So the chance of a set of classes is only a few roundings from the truth, however
many forms there are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import fsum, lcm
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import LimitError
from learnability.spaces.space import Space

Numbers: TypeAlias = NDArray[Any]  # all floats, or all Fractions

LIMB_BITS = 31  # with 2**21 forms at most, a sum of limbs stays below 2**53


@dataclass(frozen=True)
class Inputs:
    """A distribution of inputs. Class `classes[c]` has the chance `limbs[c] @ scales`."""

    classes: Indices
    limbs: Floats  # whole numbers
    scales: Numbers
    roundings: int  # in the result of `mass` or `chances`

    @property
    def exact(self) -> bool:
        """Whether chances are given as Fractions."""
        return bool(self.scales.dtype == object)

    def chances(self) -> Numbers:
        """The chance of each class."""
        return self._scaled(self.limbs)

    def mass(self, chosen: Mask) -> Numbers:
        """For each row of `chosen`, the total chance of the classes that it marks."""
        return self._scaled(chosen.astype(np.float64) @ self.limbs)

    def generates(self, space: Space) -> Mask:
        """Which of the classes each grammar generates."""
        return np.ascontiguousarray(space.generators(self.classes).T)

    def _scaled(self, limbs: Floats) -> Numbers:
        whole = limbs.astype(np.int64).astype(object) if self.exact else limbs
        return np.asarray(whole @ self.scales)


def inputs_of(space: Space, target: int | np.intp, exact: bool = False) -> Inputs:
    """The target's forms by their weights. A weight stands for the decimal that prints as it."""
    (classes,) = space.generates(target).nonzero()
    if space.weights is None:
        return _uniform(space, classes, exact)
    weights = space.form_weights(target)
    if weights.min() < 1e-100 * weights.max() or not 1e-200 < weights.max() < 1e200:
        raise LimitError("the weights must be within a factor of 1e100 of each other and of 1. Rescale them.")
    whole = bool((weights == weights.round()).all() and weights.max() < 2**LIMB_BITS)
    limbs, scales = _exact_limbs(weights) if exact else _float_limbs(weights, whole)
    position = np.searchsorted(classes, space.form_class[space.form_numbers(target)])
    sums = np.stack([np.bincount(position, limb) for limb in limbs], axis=1, dtype=np.float64)
    return Inputs(classes, sums, scales, 2 if whole else len(limbs) + 4)


def with_noise(space: Space, target: int, noise: Fraction, chances: Callable[[Inputs], Numbers]) -> Numbers:
    """The chances of some events, when a share of the inputs is noise.

    Noise is any form of the space that the target does not generate, all being equally likely. A target that
    generates every form hears none.
    """
    own, foreign = chances(inputs_of(space, target)), np.flatnonzero(~space.generates(target))
    if not len(foreign):
        return own
    return float(1 - noise) * own + float(noise) * chances(_uniform(space, foreign, exact=False))


def _exact_limbs(weights: Floats) -> tuple[list[Floats], Numbers]:
    """The limbs of the weights over their common denominator, and the chance of a unit of each."""
    fractions = [Fraction(repr(weight)) for weight in weights.tolist()]
    common = lcm(*(fraction.denominator for fraction in fractions))
    integers = np.array([int(fraction * common) for fraction in fractions], object)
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


def _uniform(space: Space, classes: Indices, exact: bool) -> Inputs:
    """The distribution in which all the forms of these classes are equally likely."""
    sizes = space.class_size[classes]
    total = max(int(sizes.sum()), 1)
    scale = Fraction(1, total) if exact else 1 / total
    return Inputs(classes, sizes[:, None].astype(np.float64), np.array([scale]), roundings=2)
