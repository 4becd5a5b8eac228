"""The linear system of a chain, solved with a proof of accuracy or in exact fractions.

Q holds the probabilities of moving between two transient states, and the diagonal D each state's probability
of moving at all. With A = D − Q, x = A⁻¹b is the expected sum of a reward b until time stops. A⁻¹, the
fundamental matrix (Kemeny and Snell 1960), has no negative entry. So a residual r = b − Ax bounds the error
by max|r| · t, where t = A⁻¹1 is the expected number of inputs.

The method is iterative refinement. Floats are fractions, so r is computed exactly, in fixed-point integers,
and an approximate solver corrects x until the bound is small for every state.
"""

from graphlib import TopologicalSorter
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.limits import within
from learnability.verify.engines.markov.approximate import Approximation, approximations
from learnability.verify.engines.markov.chain import UNIT_ROUNDOFF, Chain, perturbation_bound
from learnability.verify.engines.markov.rationals import to_flint, to_fractions

if TYPE_CHECKING:
    from flint import fmpq

TOLERANCE = 1e-11  # the relative error at which refinement stops
EXACT_COMPONENT = "states of one component in fractions"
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
    """The system over the `transient` states of a chain of Fractions, solved exactly by FLINT.

    A is block triangular, with a block for each strongly connected component. So the blocks are solved one
    at a time, each after all those to which it leads.
    """

    def __init__(self, chain: Chain, transient: Mask):
        from flint import fmpq_mat

        transitions = chain.moving & transient[chain.source]
        source, destination = chain.source[transitions], chain.destination[transitions]
        components = _components_in_order(source, destination, transient)
        within(EXACT_COMPONENT, max(map(len, components)), "Leave out --exact.")
        rates = to_flint(chain.probability[transitions])
        self.moves: list[list[tuple[int, fmpq]]] = [[] for _ in transient]
        for state, following, rate in zip(source.tolist(), destination.tolist(), rates, strict=True):
            self.moves[state].append((following, rate))
        self.blocks: list[tuple[list[int], fmpq_mat]] = []
        for states in components:
            block, position = fmpq_mat(len(states), len(states)), {s: n for n, s in enumerate(states)}
            for row, state in enumerate(states):
                block[row, row] = sum(rate for _, rate in self.moves[state])
                for following, rate in self.moves[state]:
                    if following in position:
                        block[row, position[following]] -= rate
            self.blocks.append((states, block))
        self.inputs = self.solve(np.ones(len(transient), object), np.zeros(len(transient), np.bool_))

    def solve(self, reward: NDArray[Any], bonus: Mask) -> StateValues:
        """The expected sum of `reward`, plus 1 for stopping on `bonus`."""
        from flint import fmpq_mat

        x, b = to_flint(bonus), to_flint(reward)  # x is 0 on a state until that is solved
        for states, block in self.blocks:
            column = [[sum([rate * x[d] for d, rate in self.moves[s] if x[d]], b[s])] for s in states]
            for state, value in zip(states, block.solve(fmpq_mat(column)).entries(), strict=True):
                x[state] = value
        return StateValues(to_fractions(x), 0.0)


def _components_in_order(source: Indices, destination: Indices, states: Mask) -> list[list[int]]:
    """The strongly connected components of some states, each after all those to which an edge leads from it.

    >>> _components_in_order(np.array([0, 1, 1, 2]), np.array([1, 0, 2, 3]), np.arange(4) < 3)
    [[2], [0, 1]]
    """
    edges = csr_array((np.ones(len(source)), (source, destination)), (len(states), len(states)))
    count, component = connected_components(edges, connection="strong")
    members: list[list[int]] = [[] for _ in range(count)]
    for state in np.flatnonzero(states).tolist():
        members[component[state]].append(state)
    sorter = TopologicalSorter[int](dict.fromkeys(component[states].tolist(), ()))
    for one, other in zip(component[source].tolist(), component[destination].tolist(), strict=True):
        if one != other:
            sorter.add(one, other)
    return [members[each] for each in sorter.static_order() if members[each]]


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
