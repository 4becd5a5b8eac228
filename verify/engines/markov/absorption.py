"""Success and inputs from every state of a chain, each with a rigorous bound on its relative error.

These are the absorption probability and the expected time to absorption (Kemeny and Snell 1960). A state is
*transient* if time does not stop on it. Each result is an expected sum of rewards over the transient states,
which `linear_system` solves for.
"""

from contextlib import suppress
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
from learnability.verify.engines.markov.linear_system import (
    EXACT_COMPONENT,
    FloatSystem,
    RationalSystem,
    StateValues,
    Uncertified,
)
from learnability.verify.engines.markov.rationals import rational_mean

Number: TypeAlias = float | Fraction
EXACT_STATES = "states solved in fractions"


@dataclass(frozen=True, eq=False)
class Solution:
    """Success and inputs, as means over the starts and from each state. All are None if uncertified."""

    success: Number | None = None
    inputs: Number | None = None
    error_bound: float | None = None
    success_from: NDArray[Any] | None = None
    inputs_from: NDArray[Any] | None = None


def solve(chain: Chain, exact: bool = False) -> Solution:
    """Success and inputs, per state and as means over the starts.

    >>> step = Chain(np.array([0, 0]), np.array([1, 2]), np.array([Fraction(1, 6), Fraction(1, 3)]),
    ...              start=np.array([1, 0, 0]), goal=np.array([False, True, False]))
    >>> solve(step, exact=True).success, round(solve(step).inputs, 9)
    (Fraction(1, 3), 2.0)
    """
    return AbsorptionSolver(chain, exact).solution


class AbsorptionSolver:
    """Solves one chain for several results, which share one factorization.

    Each result but `solution` may raise `Uncertified`.
    """

    def __init__(self, chain: Chain, exact: bool = False):
        self.chain, self.exact, self.transient = chain, exact, ~chain.stopped
        self._no_states = np.zeros(len(chain), np.bool_)
        if exact:
            within(EXACT_STATES, int(self.transient.sum()), "Leave out --exact.")

    @cached_property
    def solution(self) -> Solution:
        """Success and inputs: in floating point if that can be certified, or else by way of fractions."""
        with suppress(Uncertified, OverflowError):
            success, success_bound = self.mean(self.success)
            inputs, inputs_bound = self.mean(self.inputs)
            if (bound := max(success_bound, inputs_bound)) <= MAX_RELATIVE_ERROR:
                return Solution(success, inputs, bound, self.success.values, self.inputs.values)
        return _rounded(self.exactly.solution) if self.exactly else Solution()

    @cached_property
    def exactly(self) -> "AbsorptionSolver | None":
        """The exact solver to fall back on, if this one is inexact and the chain is rational and small."""
        if self.exact or not self.chain.is_rational or self.transient.sum() > LIMITS[EXACT_COMPONENT]:
            return None
        return AbsorptionSolver(self.chain, exact=True)

    @cached_property
    def inputs(self) -> StateValues:
        """From each state, the expected number of inputs."""
        if not self.transient.any():
            return StateValues(self._indicator(self._no_states), 0.0)
        return self._system.inputs

    @cached_property
    def success(self) -> StateValues:
        """From each state, the chance of stopping on a goal. It is exactly 1 where that is certain."""
        chain = self.chain
        certain = ~chain.reaching(chain.stopped & ~chain.goal, chain.running)
        if certain[self.transient].all():
            return StateValues(self._indicator(certain), 0.0)
        values, bound = self._solve(self._can_succeed, np.zeros(len(chain), int), chain.goal)
        ones = self._indicator(~self._no_states)
        return StateValues(np.where(certain | (values > 1), ones, values), bound)

    def mean(self, solved: StateValues) -> tuple[Number, float]:
        """The mean of some values over the starts, and the bound on its relative error."""
        if self.exact:
            return rational_mean(solved.values, self.chain.start), 0.0
        weights = self.chain.start.astype(np.float64)
        return fsum(weights * solved.values) / fsum(weights), float(solved.bound) + 8 * UNIT_ROUNDOFF

    def deviation(self) -> tuple[float, float]:
        """The standard deviation of the number of inputs, over starts and runs, and its bound."""
        second_moments = self._solve(self.transient, 2 * self.inputs.values - 1, self._no_states)
        return deviation(*self.mean(self.inputs), *self.mean(second_moments))

    def inputs_if_success(self) -> tuple[Number, float]:
        """The expected number of inputs of the runs that succeed, and its bound. Success must not be 0."""
        weighted, bound = self.mean(self._solve(self._can_succeed, self.success.values, self._no_states))
        success, success_bound = self.mean(self.success)
        return weighted / success, (bound + 2 * success_bound) * 1.001

    @cached_property
    def _can_succeed(self) -> Mask:
        """The transient states that can reach a goal."""
        if self.chain.end is None:
            return self.transient
        return self.transient & self.chain.reaching(self.chain.goal, self.chain.running)

    @cached_property
    def _system(self) -> RationalSystem | FloatSystem:
        """The linear system over all the transient states."""
        chain = self.chain
        if chain.end is not None and not chain.reaching(chain.stopped, chain.running).all():
            raise Uncertified  # some runs never stop, so the system is singular
        return (RationalSystem if self.exact else FloatSystem)(chain, self.transient)

    def _indicator(self, states: Mask) -> NDArray[Any]:
        """1 on these states and 0 on the others, in this solver's kind of number."""
        if self.exact:
            return np.where(states, np.array(Fraction(1)), np.array(Fraction(0)))
        return states.astype(np.float64)

    def _solve(self, states: Mask, reward: NDArray[Any], bonus: Mask) -> StateValues:
        """The expected sum of `reward` until the chain leaves `states`, plus 1 if it leaves for `bonus`."""
        if not states.any():
            return StateValues(self._indicator(bonus), 0.0)
        system = self._system
        if (states != self.transient).any():
            system = type(system)(self.chain, states)
        return system.solve(reward if self.exact else reward.astype(np.float64), bonus)


def deviation(first: Number, first_bound: float, second: Number, second_bound: float) -> tuple[float, float]:
    """A standard deviation and its relative bound, from the first two moments and theirs."""
    variance, error = second - first * first, second * (second_bound + 5 * first_bound)
    if error and not error < variance * 1e-3:
        raise Uncertified
    relative_error = float(error / variance) if error else 0.0
    return float(variance) ** 0.5, relative_error + 4 * UNIT_ROUNDOFF


def _rounded(exact: Solution) -> Solution:
    """An exact solution in floating point, or an empty one if some value is beyond its range."""
    if exact.error_bound is None:
        return exact
    values = np.r_[exact.success, exact.inputs, exact.success_from, exact.inputs_from]
    if not all(value == 0 or 1e-300 < value < 1e300 for value in values):
        return Solution()
    floats = values.astype(np.float64)
    return Solution(float(floats[0]), float(floats[1]), UNIT_ROUNDOFF, *np.split(floats[2:], 2))
