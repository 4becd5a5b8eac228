"""The means of a dense chain whose matrix is a product of two, certified in floating point alone.

An input takes state i to state j with the chance M[i, j], where M = LR and neither factor has a negative
entry. The diagonal of M does not matter. Let ℓ be the sums of its rows. From starts with the weights w, the
inputs z that are spent on each live state solve zℓ − zM = w. Then inputs is the sum of z, and success is what
zM brings to the goals. A product with the two factors takes far fewer steps than making M or its LU factors,
so a large chain is solved by BiCGSTAB.

No entry of the system's inverse is negative. So if the residual is at most ρw, every entry of z is within ρ
of the truth, relatively. The residual is computed in floats, and the most that rounding can have hidden is
added to it (Higham, "Accuracy and Stability of Numerical Algorithms", section 3.1). That is too coarse for a
chain that makes very many moves, which gets no answer.

Second moments take one more solve, with z as the weights. Its success is the sum of the inputs of the runs
that succeed, and its inputs is the sum of T (T + 1) / 2 over runs of T inputs.
"""

from contextlib import suppress
from dataclasses import dataclass
from math import fsum
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, bicgstab

from learnability.spaces.bits import Floats, Mask
from learnability.spaces.class_distribution import Numbers
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR, UNIT_ROUNDOFF, Chain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.rationals import to_flint, to_fractions
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics

MAX_MULTIPLIED = 128  # the most states for which making M and its LU factors is the quicker way
STRIP = 256  # terms in one part of a sum
MAX_ITERATIONS = 100
TOLERANCE = 1e-11  # the ρ at which BiCGSTAB stops
SMALLEST = 1e-270  # a smaller success, or chance of moving, might owe something to underflow
NEARLY_CERTAIN = 1 - 1e-6


@dataclass(frozen=True, eq=False)
class FactoredChain:
    """A `Chain` whose probabilities are `left @ right`, off the diagonal. Time stops as it does by default.

    `left` holds only 0 and 1. The entries of `right` are Fractions, or floats with so many `roundings`.
    """

    left: Numbers
    right: Numbers
    start: Numbers  # a weight for each state
    goal: Mask
    roundings: int

    def multiplied(self) -> tuple[Numbers, int]:
        """The matrix, and the roundings in an entry. Long sums are made in strips, which rounds less."""
        matrix = product(self.left[:, :STRIP], self.right[:STRIP])
        strips = range(STRIP, len(self.right), STRIP)
        for first in strips:
            matrix += product(self.left[:, first : first + STRIP], self.right[first : first + STRIP])
        return matrix, self.roundings + min(len(self.right), STRIP) + len(strips)

    def listed(self) -> Chain:
        """The same chain as a list of its transitions."""
        matrix, roundings = self.multiplied()
        np.fill_diagonal(matrix, 0)
        source, destination = np.nonzero(matrix > 0)
        return Chain(
            source, destination, matrix[source, destination], self.start, self.goal, roundings=roundings
        )


def product(left: Numbers, right: Numbers) -> Numbers:
    """The product of two matrices, in Fractions if either holds them."""
    if left.dtype != object and right.dtype != object:
        return np.asarray(left @ right)
    from flint import fmpq_mat

    first, second = (fmpq_mat([to_flint(row) for row in matrix]) for matrix in (left, right))
    return to_fractions((first * second).entries()).reshape(len(left), -1)


def factored_statistics(chain: FactoredChain, options: MarkovOptions) -> TargetStatistics | None:
    """Success, inputs and any moments of a chain of floats, or None if they cannot be certified this way."""
    with suppress(Uncertified, np.linalg.LinAlgError), np.errstate(all="ignore"):
        return _statistics(_System(chain), chain, options)
    return None


class _Sums(NamedTuple):
    """The inputs spent on each live state, with success and inputs summed over weighted starts."""

    spent: Floats  # z
    success: float
    inputs: float
    residual: Floats  # a bound on that of each state


def _statistics(system: "_System", chain: FactoredChain, options: MarkovOptions) -> TargetStatistics:
    learners, start = int(chain.start.sum()), chain.start[system.live].astype(np.float64)
    first = system.solve(start)
    success, inputs = (first.success + int(chain.start @ chain.goal)) / learners, first.inputs / learners
    if start.all():
        bound = float((first.residual / start).max())
    else:  # the error is relative to the sums with a learner on every state
        over_all = system.solve(np.ones(len(start)))
        if not (over_all.residual.max() <= 1e-3 and success > 0 and inputs > 0):
            raise Uncertified
        ratio = max(over_all.success / success, over_all.inputs / inputs) / learners
        bound = 1.002 * ratio * float(first.residual.max())
    bound = 1.001 * (bound + system.rounding)
    if (system.live | chain.goal).all():
        success = 1.0
    elif not SMALLEST < success < NEARLY_CERTAIN:  # the general solver tells a success of exactly 0 or 1
        raise Uncertified
    if not bound <= MAX_RELATIVE_ERROR:
        raise Uncertified
    found = TargetStatistics({}, success, inputs, bound)
    if not (options.sd or options.conditional):
        return found
    second = system.solve(first.spent)
    if not (start.all() and second.success > SMALLEST):
        raise Uncertified
    moment_bound = 1.001 * (bound + float((second.residual / first.spent).max()) + system.rounding)
    moments = [second.success / learners, second.inputs / learners]
    return found.with_moments(moments, [moment_bound, moment_bound], options)


class _System:
    """The system of a chain over its `live` states: those that are no goals, and can reach one."""

    def __init__(self, chain: FactoredChain):
        size, self.goal = len(chain.goal), chain.goal
        self.factors, roundings = [chain.left, chain.right], chain.roundings + len(chain.right)
        if size <= MAX_MULTIPLIED:
            matrix, roundings = chain.multiplied()
            self.factors = [matrix]
        self.rounding = 1.01 * (roundings + size + 8) * UNIT_ROUNDOFF
        reached = chain.goal
        while ((gained := self._chance_of_entering(reached) > 0) & ~reached).any():
            reached = reached | gained
        self.live = reached & ~chain.goal
        self.leaving = self._chance_of_entering(np.ones(size, np.bool_))[self.live]
        if not self.live.any() or self.leaving.min() < SMALLEST:
            raise Uncertified

    def solve(self, weights: Floats) -> _Sums:
        """The sums over starts with these weights, which must each be 0 or about 1 or more."""
        spent = self._by_lu(weights) if len(self.factors) == 1 else self._by_bicgstab(weights)
        spent = np.maximum(spent, 0)
        flow = self._flow(spent)
        entering, leaving = weights + flow[self.live], spent * self.leaving
        residual = np.abs(entering - leaving) + self.rounding * (entering + leaving) + SMALLEST
        if not np.isfinite(residual).all():
            raise Uncertified
        return _Sums(spent, fsum(flow[self.goal].tolist()), float(spent.sum()), residual)

    def _by_lu(self, weights: Floats) -> Floats:
        system = np.diag(self.leaving) - self.factors[0][self.live][:, self.live]
        return np.linalg.solve(system.T, weights).astype(np.float64, copy=False)

    def _by_bicgstab(self, weights: Floats) -> Floats:
        """Solve for the moves out of each state, as a multiple of its weight, which makes the residual ρ."""
        scale = np.maximum(weights, 1)
        to_inputs = scale / self.leaving

        def apply(moves: Floats) -> Floats:
            return moves - self._flow(moves * to_inputs)[self.live] / scale

        system = LinearOperator((len(weights), len(weights)), matvec=apply, dtype=np.float64)
        tolerance = TOLERANCE if weights.all() else TOLERANCE / len(weights)
        moves, _ = bicgstab(system, weights / scale, rtol=0, atol=tolerance, maxiter=MAX_ITERATIONS)
        return np.asarray(moves * to_inputs)

    def _flow(self, spent: Floats) -> Floats:
        """The product zM: the expected moves into each state, given the inputs spent on the live ones."""
        vector = np.zeros(len(self.live))
        vector[self.live] = spent
        for factor in self.factors:
            vector = vector @ factor
        return vector

    def _chance_of_entering(self, states: Mask) -> Floats:
        """From each state, the sum of M over these states."""
        vector = states.astype(np.float64)
        for factor in reversed(self.factors):
            vector = factor @ vector
        return vector
