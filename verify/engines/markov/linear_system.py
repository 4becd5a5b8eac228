"""The linear system of a chain, solved with a proof of accuracy or in exact fractions.

Over the running states, A = D − Q, and x = A⁻¹b is the expected sum of b until time stops. A⁻¹ has no
negative entry, so a residual r = b − Ax bounds the error by max|r| · t, where t = A⁻¹1 is the expected
number of inputs. Floats are fractions, so r is computed exactly, in integers; x is refined by an
approximate solver until the bound is small for every state.
"""

from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.markov.approximate import Approximation, approximations
from learnability.verify.engines.markov.chain import UNIT_ROUNDOFF, Chain, drift

TOLERANCE = 1e-11


class Uncertified(ArithmeticError):
    """No method reached the bound."""


class Solved(NamedTuple):
    """A value for each state, and a bound on the relative error of every one."""

    values: NDArray[Any]
    bound: float


class Refining:
    """Solves in floating point. `live` are the states that are solved for; time stops on the others."""

    def __init__(self, chain: Chain, live: Mask):
        entries = chain.moving & live[chain.source]
        order = np.flatnonzero(entries)[np.argsort(chain.source[entries], kind="stable")]
        self.live, self.source, self.other = live, chain.source[order], chain.destination[order]
        self.heads = np.flatnonzero(np.diff(self.source, prepend=-1))
        rates = chain.probability[order].astype(np.float64)
        if rates.min() < 1e-290:
            raise Uncertified
        self.rates, self.scale = _integers(rates)
        self.drift = drift(int(live.sum()), 1 if chain.probability.dtype == object else chain.roundings)
        matrix = chain.matrix(entries)[live]
        self.methods = approximations(matrix[:, live], matrix @ ~live)
        self.method: Approximation | None = None
        self.ceiling: Floats | None = None
        self.inputs = self.solve(np.ones(len(live)), np.zeros(len(live), np.bool_))
        self.ceiling = self.inputs.values[live]

    def solve(self, reward: Floats, bonus: Mask) -> Solved:
        """The expected sum of `reward`, plus 1 for stopping on `bonus`. It must be positive."""
        with np.errstate(all="ignore"):
            while not (self.method and (solved := self._refine(self.method, reward, bonus))):
                self.method = next(self.methods, None)
                if self.method is None:
                    raise Uncertified
        return solved

    def _refine(self, method: Approximation, reward: Floats, bonus: Mask) -> Solved | None:
        b, places = _integers(reward[self.live])
        x, best, stalls = bonus.astype(int).astype(object) << places, inf, 0
        b = b << self.scale
        while stalls < 3:
            flows = (
                np.add.reduceat(self.rates * (x[self.source] - x[self.other]), self.heads) if x.any() else 0
            )
            residual, values = _floats(b - flows, places + self.scale), _floats(x, places)
            worst, inside = max(np.abs(residual).max(), 1e-305), values[self.live]
            bound = worst * (1 if self.ceiling is None else (self.ceiling / inside).max()) * 1.001
            if inside.min() > 0 and bound <= TOLERANCE:
                return Solved(values, (bound + self.drift + 8 * UNIT_ROUNDOFF) * 1.001)
            best, stalls = (worst, 0) if worst < best / 4 else (best, stalls + 1)
            step = method(residual)
            if not 1e-305 < (largest := np.abs(step).max()) < 1e300:
                return None
            needed = 62 - int(np.frexp(largest)[1])
            finer = max(needed - places, 0)
            x, b, places = x << finer, b << finer, places + finer
            x[self.live] += np.ldexp(step, needed).astype(np.int64).astype(object) << (places - needed)
        return None


class Exact:
    """The same for a chain of Fractions, with no error at all."""

    def __init__(self, chain: Chain, live: Mask):
        from flint import fmpq, fmpq_mat

        self.chain, self.live, size = chain, live, int(live.sum())
        self.entries, number = chain.moving & live[chain.source], (np.cumsum(live) - 1).tolist()
        self.matrix = fmpq_mat(size, size)
        for m in np.flatnonzero(self.entries).tolist():
            row, rate = number[chain.source[m]], fmpq(*chain.probability[m].as_integer_ratio())
            self.matrix[row, row] += rate
            if live[chain.destination[m]]:
                self.matrix[row, number[chain.destination[m]]] -= rate
        self.inputs = self.solve(np.ones(len(live), object), np.zeros(len(live), np.bool_))

    def solve(self, reward: NDArray[Any], bonus: Mask) -> Solved:
        """See `Refining.solve`."""
        from flint import fmpq, fmpq_mat

        chain, b = self.chain, np.array([Fraction(value) for value in reward.tolist()])
        paid = self.entries & bonus[chain.destination]
        np.add.at(b, chain.source[paid], chain.probability[paid])
        column = fmpq_mat([[fmpq(*value.as_integer_ratio())] for value in b[self.live]])
        values = np.array([Fraction(flag) for flag in bonus.tolist()])
        values[self.live] = [Fraction(int(v.p), int(v.q)) for v in self.matrix.solve(column).entries()]
        return Solved(values, 0.0)


def _integers(values: Floats) -> tuple[NDArray[np.object_], int]:
    """Floats exactly, as integers over one power of two, and its exponent."""
    mantissa, exponent = np.frexp(values)
    places = max(53 - int(exponent.min()), 0)
    return np.ldexp(mantissa, 53).astype(np.int64).astype(object) << (exponent + places - 53).astype(
        object
    ), places


def _floats(integers: NDArray[np.object_], places: int) -> Floats:
    """The nearest floats to integers over a power of two."""
    return np.asarray(integers / (1 << places), np.float64)
