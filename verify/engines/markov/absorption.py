"""Success and inputs from every state of a chain, each with a rigorous bound on its relative error."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import fsum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Mask
from learnability.spaces.limits import LIMITS, within
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR, UNIT_ROUNDOFF, Chain
from learnability.verify.engines.markov.linear_system import Exact, Refining, Solved, Uncertified

Number: TypeAlias = float | Fraction
FRACTIONS = "states solved in fractions"


@dataclass(frozen=True, eq=False)
class Solution:
    """If `error_bound` is None nothing could be certified, and the figures are None too."""

    success: Number | None = None
    inputs: Number | None = None
    error_bound: float | None = None
    success_from: NDArray[Any] | None = None
    inputs_from: NDArray[Any] | None = None


def solve(chain: Chain, exact: bool = False) -> Solution:
    """Success and inputs, per state and as means over the starts.

    >>> step = Chain(*np.array([[0, 0], [1, 2]]), np.array([Fraction(1, 6), Fraction(1, 3)]),
    ...              start=np.array([1, 0, 0]), goal=np.array([False, True, False]))
    >>> solve(step, exact=True).success, round(solve(step).inputs, 9)
    (Fraction(1, 3), 2.0)
    """
    return AbsorptionSolver(chain, exact).solution


class AbsorptionSolver:
    """The figures of one chain, which share one set of factors. A figure may raise `Uncertified`."""

    def __init__(self, chain: Chain, exact: bool = False):
        self.chain, self.exact, self.live = chain, exact, ~chain.stopped
        self.nowhere = np.zeros(len(chain), np.bool_)
        if exact:
            within(FRACTIONS, int(self.live.sum()), "Leave out --exact.")

    @cached_property
    def solution(self) -> Solution:
        """By floating point if it can be certified, and failing that by fractions if the chain has them."""
        try:
            success, inputs = self.mean(self.success), self.mean(self.inputs)
            if (bound := max(success[1], inputs[1])) <= MAX_RELATIVE_ERROR:
                return Solution(success[0], inputs[0], bound, self.success.values, self.inputs.values)
        except (Uncertified, OverflowError):
            pass
        return self.exactly._rounded() if self.exactly else Solution()

    @cached_property
    def exactly(self) -> "AbsorptionSolver | None":
        """The same in fractions, if this is not and the chain allows it."""
        fits = self.chain.probability.dtype == object and self.live.sum() <= LIMITS[FRACTIONS]
        return AbsorptionSolver(self.chain, exact=True) if fits and not self.exact else None

    def _rounded(self) -> Solution:
        found = self.solution
        if found.error_bound is None:
            return found
        figures = np.r_[found.success, found.inputs, found.success_from, found.inputs_from]
        if not all(value == 0 or 1e-300 < value < 1e300 for value in figures):
            return Solution()
        floats = figures.astype(np.float64)
        return Solution(float(floats[0]), float(floats[1]), UNIT_ROUNDOFF, *np.split(floats[2:], 2))

    @cached_property
    def inputs(self) -> Solved:
        """From each state, the expected number of inputs."""
        return self._system.inputs if self.live.any() else self._solve(self.live, self.live * 0, self.nowhere)

    @cached_property
    def success(self) -> Solved:
        """From each state, the chance of stopping on a goal. It is exactly 1 where that is certain."""
        chain = self.chain
        sure = ~chain.reaching(chain.stopped & ~chain.goal, chain.running)
        if sure[self.live].all():
            return self._solve(self.nowhere, sure * 0, sure)
        values, bound = self._solve(self._hopeful, sure * 0, chain.goal)
        return Solved(np.where(sure | (values > 1), self._flags(~self.nowhere), values), bound)

    def mean(self, solved: Solved) -> tuple[Number, float]:
        """The mean over the starts, and its bound."""
        if self.exact:
            weights = np.array([Fraction(weight) for weight in self.chain.start.tolist()])
            return Fraction(weights @ solved.values) / weights.sum(), 0.0
        weights = self.chain.start.astype(np.float64)
        return fsum(weights * solved.values) / fsum(weights), float(solved.bound) + 8 * UNIT_ROUNDOFF

    def deviation(self) -> tuple[float, float]:
        """The standard deviation of the number of inputs, over starts and runs, and its bound."""
        squares = self._solve(self.live, 2 * self.inputs.values - 1, self.nowhere)
        (second, bound), (first, inherited) = self.mean(squares), self.mean(self.inputs)
        variance, error = second - first**2, second * (bound + 5 * inherited)
        if error and not error < variance * 1e-3:
            raise Uncertified
        return float(variance) ** 0.5, float(error and error / variance) + 4 * UNIT_ROUNDOFF

    def inputs_if_success(self) -> tuple[Number, float]:
        """The expected number of inputs of the runs that succeed, and its bound. Some must."""
        weighted, bound = self.mean(self._solve(self._hopeful, self.success.values, self.nowhere))
        success, inherited = self.mean(self.success)
        return weighted / success, (bound + 2 * inherited) * 1.001

    @cached_property
    def _hopeful(self) -> Mask:
        chain = self.chain
        return self.live if chain.end is None else self.live & chain.reaching(chain.goal, chain.running)

    @cached_property
    def _system(self) -> Exact | Refining:
        if (
            self.chain.end is not None
            and not self.chain.reaching(self.chain.stopped, self.chain.running).all()
        ):
            raise Uncertified
        return (Exact if self.exact else Refining)(self.chain, self.live)

    def _flags(self, states: Mask) -> NDArray[Any]:
        return np.array([Fraction(flag) for flag in states.tolist()]) if self.exact else states * 1.0

    def _solve(self, live: Mask, reward: NDArray[Any], bonus: Mask) -> Solved:
        if not live.any():
            return Solved(self._flags(bonus), 0.0)
        system = self._system if (live == self.live).all() else type(self._system)(self.chain, live)
        return system.solve(reward if self.exact else reward.astype(np.float64), bonus)
