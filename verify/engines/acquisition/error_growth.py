"""Rigorous bounds on how the error of each generation grows in those that follow.

|x| is the sum of the absolute values of a vector. G(s) is what children pass on after N inputs from speakers
with shares s. It is a mean over the N speakers of those inputs, so it is a polynomial of degree N. For any
two populations s and t, with J the Jacobian of G at t,

    |G(s) − G(t)| ≤ N |s − t|     and     |G(s) − G(t) − J (s − t)| ≤ N² |s − t|² / 2.

The first bound costs nothing, but it multiplies the error by N in each generation, and soon says nothing. The
second follows the error through the Jacobians, so it grows only where the dynamics really are unstable. J is
taken by forward differences, whose own error the second bound limits too.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Floats
from learnability.verify.engines.acquisition.children import Children

SLACK = 1 + 1e-6  # covers the roundings in the bounds themselves
# Earlier errors are merged once they are more than so many, and cost so many multiplications.
MAX_PRODUCTS, MAX_WORK = 32, 2**22


class Jacobian(NamedTuple):
    """Column g is the derivative of G on the way from a population to speakers of g, to within `error`."""

    matrix: Floats
    error: float


def forward_differences(
    offspring: Callable[[Floats], Children],
    kinds: Sequence[Sequence[int]],
    inputs: int,
    family: tuple[Children, Children],
) -> Jacobian:
    """The Jacobian at some parents, given them and their children. Grammars of one kind speak alike."""
    parents, children = family
    speakers = parents.grammars / parents.grammars.sum()
    step = min(sqrt(children.error) / max(inputs, 1), 1.0)  # which balances the two terms of the error
    matrix, rounding = np.zeros((len(speakers), len(speakers))), 0.0
    for kind in kinds:
        shifted = (1 - step) * speakers
        shifted[kind[0]] += step
        found = offspring(shifted)
        matrix[:, kind] = ((found.grammars - children.grammars) / step)[:, None]
        rounding = max(rounding, found.error + children.error)
    return Jacobian(matrix, rounding / step + 2 * inputs**2 * step)


def error_bounds(
    lineage: Sequence[Children], inputs: int, jacobians: Sequence[Jacobian] | None = None
) -> list[float]:
    """For each generation, a bound on the sum of its errors with all that it inherits, or infinity.

    `jacobians[k]`, if they are given, is taken at generation k.
    """
    bounds = [lineage[0].error]
    # The error is a sum of terms, each of which is one of `products` times a vector no larger than its size.
    identity = np.eye(len(jacobians[0].matrix) if jacobians else 0)[None]
    products, sizes = identity, np.array(bounds)
    for k, (parents, children) in enumerate(pairwise(lineage)):
        bound, mass = bounds[-1], float(parents.grammars.sum())
        if not 2 * bound < mass:
            return bounds + [inf] * (len(lineage) - len(bounds))
        scaled = bound / (mass - bound)  # the speakers' shares, which add up to 1, err by twice this at most
        inherited = 2 * inputs * scaled
        if jacobians:
            matrix, error = jacobians[k]
            if len(products) > max(MAX_PRODUCTS, MAX_WORK // len(matrix) ** 3):
                products, sizes = identity, np.array([bound])
            from_scaling = float(_norm(matrix)) * scaled * bound / mass
            remainder = error * scaled + from_scaling + 2 * (inputs * scaled) ** 2
            products = matrix / mass @ products
            inherited = min(inherited, float(_norm(products) @ sizes) + remainder)
            products, sizes = np.r_[products, identity], np.r_[sizes, remainder + children.error]
        bounds.append(SLACK * (inherited + children.error))
    return bounds


def _norm(matrices: Floats) -> Floats:
    """The most by which each matrix can enlarge |x|."""
    return np.asarray(np.abs(matrices).sum(axis=-2).max(axis=-1))
