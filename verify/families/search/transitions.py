"""The Markov chain of a search learner for one target. Its states are the grammars.

A move's rate is the sum, over the chances that the rule can give it, of the chance times the weight of
the forms that give it. Weights are split into limbs that add up without rounding, so a rate is only a
few roundings from the truth however many forms there are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import fsum, lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnability.learners.moves import Moves
from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import LimitError
from learnability.spaces.space import Space
from learnability.verify.engines.markov.chain import Chain

LIMB = 31  # bits; with 2**21 forms at most, a sum of limbs stays below 2**53


@dataclass(frozen=True)
class Inputs:
    """A distribution of inputs. Class `classes[c]` has the chance `limbs[c] @ scales`."""

    classes: Indices
    limbs: Floats  # whole numbers
    scales: NDArray[Any]  # floats or Fractions
    roundings: int  # in `mass`

    def mass(self, chosen: Mask) -> NDArray[Any]:
        """The chance of the classes in each row."""
        sums = chosen.astype(np.float64) @ self.limbs
        return np.asarray(
            (sums.astype(np.int64).astype(object) if self.scales.dtype == object else sums) @ self.scales
        )

    def generates(self, space: Space) -> Mask:
        """Which of the classes each grammar generates."""
        return np.ascontiguousarray(bits.unpack(space.classes[self.classes], len(space)).T)


def inputs_of(space: Space, target: int | np.integer[Any], exact: bool = False) -> Inputs:
    """The target's forms by their weights. A weight stands for the decimal that prints as it."""
    (classes,) = space.generates(target).nonzero()
    if space.weights is None:
        return _uniform(space, classes, exact)
    weights, limbs, scales = space.form_weights(target), [], list[Fraction | float]()
    if weights.min() < 1e-100 * weights.max() or not 1e-200 < weights.max() < 1e200:
        raise LimitError("the weights must be within a factor of 1e100 of each other and of 1. Rescale them.")
    whole = bool((weights == weights.round()).all() and weights.max() < 2**LIMB)
    if exact:
        fractions = [Fraction(repr(weight)) for weight in weights.tolist()]
        common = lcm(*(fraction.denominator for fraction in fractions))
        integers = np.array([int(fraction * common) for fraction in fractions], object)
        for shift in range(0, integers.max().bit_length(), LIMB):
            limbs.append(((integers >> shift) % 2**LIMB).astype(np.float64))
            scales.append(Fraction(2**shift, integers.sum()))
    else:
        total = fsum(weights.tolist())
        while weights.any():
            unit = 1.0 if whole else 2.0 ** max(int(np.frexp(weights.max())[1]) - LIMB, -1074)
            limbs.append(np.floor(weights / unit))
            scales.append(unit / total)
            weights = weights - limbs[-1] * unit
    position = np.searchsorted(classes, space.form_class[space.form_numbers(target)])
    sums = np.stack([np.bincount(position, limb) for limb in limbs], axis=1, dtype=np.float64)
    return Inputs(classes, sums, np.array(scales), 2 if whole else len(limbs) + 4)


def mixed(
    space: Space, target: int, noise: Fraction, rates: Callable[[Inputs], NDArray[Any]]
) -> NDArray[Any]:
    """Rates when a share of the inputs is noise. A target that generates every form hears none."""
    foreign, own = _noise_of(space, target), rates(inputs_of(space, target))
    return float(1 - noise) * own + float(noise) * rates(foreign) if len(foreign.classes) else own


def _noise_of(space: Space, target: int | np.integer[Any]) -> Inputs:
    """The forms of the space that the target does not generate, all equally likely."""
    return _uniform(space, np.flatnonzero(~space.generates(target)), exact=False)


def _uniform(space: Space, classes: Indices, exact: bool) -> Inputs:
    sizes = space.class_size[classes]
    total = max(int(sizes.sum()), 1)
    return Inputs(
        classes, sizes[:, None].astype(np.float64), np.array([Fraction(1, total) if exact else 1 / total]), 2
    )


def rates(moves: Moves, inputs: Inputs) -> tuple[NDArray[Any], int]:
    """The chance per input of each move, before any yoking, and the number of roundings in it."""
    exact, generates = inputs.scales.dtype == object, inputs.generates(moves.space)
    table, found = moves.table if exact else moves.chances, np.zeros(len(moves.source), inputs.scales.dtype)
    cases = [(parses, parsing) for parses, parsing in np.argwhere(moves.chances.any(axis=0)).tolist()]
    cases = [case for case in cases if not (moves.linear and case[1])]
    for block in moves.blocks(max(len(inputs.classes), 1) * 8):
        errors, parses = ~generates[moves.source[block]], generates[moves.other[block]]
        if moves.linear:
            for case in cases:
                found[block] += inputs.mass(errors & (parses == case[0])) * table[moves.kind[block], *case]
            continue
        parsing = moves.over_siblings(np.add, parses, block, dtype=np.min_scalar_type(table.shape[2]))
        for case in cases:
            if len(
                rows := np.flatnonzero(
                    (chosen := errors & (parses == case[0]) & (parsing == case[1])).any(axis=1)
                )
            ):
                found[block][rows] += inputs.mass(chosen[rows]) * table[moves.kind[block][rows], *case]
    return found, inputs.roundings + 1 + len(cases)


def yoke(moves: Moves, rate: NDArray[Any], stops: Mask) -> NDArray[Any]:
    """The same total from each grammar, spread evenly, and nothing from `stops`."""
    totals = moves.over_siblings(np.add, rate, slice(None)) if len(rate) else rate
    totals = totals * Fraction(1) if rate.dtype == object else totals
    return np.asarray(totals * ~stops[moves.source] / moves.degree[moves.source].astype(rate.dtype))


def chain_for(
    moves: Moves,
    target: int | np.integer[Any],
    starts: NDArray[Any],
    accept_supersets: bool = False,
    exact: bool = False,
) -> Chain:
    """The learner's chain. `starts` is a mask, or a weight for each grammar."""
    rate, roundings = rates(moves, inputs_of(moves.space, target, exact))
    if moves.yoked:
        rate, roundings = (
            yoke(moves, rate, moves.stops(target, accept_supersets)),
            roundings + int(moves.degree.max()),
        )
    return Chain(
        moves.source, moves.other, rate, starts, moves.space.goals(target, accept_supersets), None, roundings
    )
