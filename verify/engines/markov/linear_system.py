"""The linear system of a chain, solved with a proof of accuracy or in exact fractions.

Q holds the probabilities of moving between two transient states, and the diagonal D each state's probability
of moving at all. With A = D − Q, x = A⁻¹b is the expected sum of a reward b until time stops. A⁻¹, the
fundamental matrix (Kemeny and Snell 1960), has no negative entry. So a residual r = b − Ax bounds the error
by max|r| · t, where t = A⁻¹1 is the expected number of inputs.

The method is iterative refinement. Floats are fractions, so r is computed exactly, in fixed-point integers,
and an approximate solver corrects x until the bound is small for every state.
"""

from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.markov.approximate import Approximation, approximations
from learnability.verify.engines.markov.chain import UNIT_ROUNDOFF, Chain, perturbation_bound

TOLERANCE = 1e-11  # the relative error at which refinement stops
MAX_STALLS = 3  # steps of refinement in a row that barely shrink the residual


class Uncertified(ArithmeticError):
    """No method could give a result within the bound on its error."""


class StateValues(NamedTuple):
    """A value for each state, and a bound on the relative error of every one."""

    values: NDArray[Any]
    bound: float


class FloatSystem:
    """The system over the `transient` states, solved in floating point by iterative refinement."""

    def __init__(self, chain: Chain, transient: Mask):
        transitions = chain.moving & transient[chain.source]
        order = np.flatnonzero(transitions)[np.argsort(chain.source[transitions], kind="stable")]
        self.transient = transient
        self.source, self.destination = chain.source[order], chain.destination[order]
        self.row_starts = np.flatnonzero(np.diff(self.source, prepend=-1))
        rates = chain.probability[order].astype(np.float64)
        if rates.min() < 1e-290:  # too near underflow for its rounding to be bounded
            raise Uncertified
        self.rates, self.rate_places = _to_fixed_point(rates)
        roundings = 1 if chain.is_rational else chain.roundings
        self.inherited_error = perturbation_bound(int(transient.sum()), roundings)
        matrix = chain.matrix(transitions)[transient]
        self.methods = approximations(matrix[:, transient], matrix @ ~transient)
        self.method: Approximation | None = None
        self.times: Floats | None = None  # t, once it is known
        self.inputs = self.solve(np.ones(len(transient)), np.zeros(len(transient), np.bool_))
        self.times = self.inputs.values[transient]

    def solve(self, reward: Floats, bonus: Mask) -> StateValues:
        """The expected sum of `reward`, plus 1 for stopping on `bonus`. It must be positive everywhere."""
        with np.errstate(all="ignore"):
            while True:
                if self.method is not None and (solved := self._refine(self.method, reward, bonus)):
                    return solved
                self.method = next(self.methods, None)
                if self.method is None:
                    raise Uncertified

    def _refine(self, method: Approximation, reward: Floats, bonus: Mask) -> StateValues | None:
        """Correct x with one approximate solver until it is certified, or give None if that stalls.

        x is held as integers over 2**places, and b as integers over 2**(places + rate_places).
        """
        b, places = _to_fixed_point(reward[self.transient])
        b = b << self.rate_places
        x = bonus.astype(int).astype(object) << places
        smallest_residual, stalls = inf, 0
        while stalls < MAX_STALLS:
            residual = _from_fixed_point(b - self._product(x), places + self.rate_places)
            values = _from_fixed_point(x, places)
            norm, unknowns = max(np.abs(residual).max(), 1e-305), values[self.transient]
            # When x is t itself, the error max|r| · t is max|r| relative to x.
            amplification = 1 if self.times is None else (self.times / unknowns).max()
            bound = norm * amplification * 1.001
            if unknowns.min() > 0 and bound <= TOLERANCE:
                return StateValues(values, (bound + self.inherited_error + 8 * UNIT_ROUNDOFF) * 1.001)
            if norm < smallest_residual / 4:
                smallest_residual, stalls = norm, 0
            else:
                stalls += 1
            correction = method(residual)
            largest = np.abs(correction).max()
            if not 1e-305 < largest < 1e300:
                return None
            needed = 62 - int(np.frexp(largest)[1])  # the places at which the correction fills an int64
            finer = max(needed - places, 0)
            x, b, places = x << finer, b << finer, places + finer
            rounded = np.ldexp(correction, needed).astype(np.int64).astype(object)
            x[self.transient] += rounded << (places - needed)
        return None

    def _product(self, x: NDArray[np.object_]) -> NDArray[np.object_] | int:
        """Ax, exactly. The values of x on stopped states enter it too."""
        if not x.any():
            return 0
        return np.add.reduceat(self.rates * (x[self.source] - x[self.destination]), self.row_starts)


class RationalSystem:
    """The system over the `transient` states of a chain of Fractions, solved exactly by FLINT."""

    def __init__(self, chain: Chain, transient: Mask):
        from flint import fmpq, fmpq_mat

        self.chain, self.transient = chain, transient
        self.transitions = chain.moving & transient[chain.source]
        size, number = int(transient.sum()), (np.cumsum(transient) - 1).tolist()
        self.matrix = fmpq_mat(size, size)
        for m in np.flatnonzero(self.transitions).tolist():
            row, rate = number[chain.source[m]], fmpq(*chain.probability[m].as_integer_ratio())
            self.matrix[row, row] += rate
            if transient[chain.destination[m]]:
                self.matrix[row, number[chain.destination[m]]] -= rate
        self.inputs = self.solve(np.ones(len(transient), object), np.zeros(len(transient), np.bool_))

    def solve(self, reward: NDArray[Any], bonus: Mask) -> StateValues:
        """The expected sum of `reward`, plus 1 for stopping on `bonus`."""
        from flint import fmpq, fmpq_mat

        chain, b = self.chain, np.array([Fraction(value) for value in reward.tolist()])
        into_bonus = self.transitions & bonus[chain.destination]
        np.add.at(b, chain.source[into_bonus], chain.probability[into_bonus])
        column = fmpq_mat([[fmpq(*value.as_integer_ratio())] for value in b[self.transient]])
        values = np.array([Fraction(flag) for flag in bonus.tolist()])
        values[self.transient] = [Fraction(int(v.p), int(v.q)) for v in self.matrix.solve(column).entries()]
        return StateValues(values, 0.0)


def _to_fixed_point(values: Floats) -> tuple[NDArray[np.object_], int]:
    """Floats exactly, as integers over 2**places, and that number of places."""
    mantissa, exponent = np.frexp(values)
    places = max(53 - int(exponent.min()), 0)
    significands = np.ldexp(mantissa, 53).astype(np.int64).astype(object)
    shifts = (exponent + places - 53).astype(object)
    return significands << shifts, places


def _from_fixed_point(integers: NDArray[np.object_], places: int) -> Floats:
    """The nearest floats to integers over 2**places."""
    return np.asarray(integers / (1 << places), np.float64)
