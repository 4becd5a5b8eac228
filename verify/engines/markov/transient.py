"""Transient analysis: the distribution of a chain after some number of inputs, with a bound on its error.

P is the transition matrix, transposed so that it acts on a column of probabilities. The power of *level* k
is P**(RADIX**k), so any number of inputs takes fewer than RADIX products at each level. Level 0 may be
sparse. Higher levels are dense and come from repeated squaring, with each diagonal reset from the rest of its
column, so that tiny probabilities are not lost beside 1.

The error of a vector is the sum of its absolute errors, and that of a matrix is the largest over its columns.
A stochastic matrix never enlarges an error, so those of the single products add up. Squaring a matrix T with
the error Δ gives the error TΔ + ΔT + Δ², and some rounding. The columns of Δ add up to 0, so TΔ shrinks as T
forgets its start (Dobrushin's coefficient). They are 0 for absorbing states, so ΔT shrinks as T absorbs.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import expm1
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import diags_array

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.markov.chain import UNIT_ROUNDOFF, Chain
from learnability.verify.engines.markov.linear_system import Uncertified

SQUARINGS = 8
RADIX = 2**SQUARINGS
MAX_DENSE_BYTES = 2**29  # for all the levels together
MAX_SPARSE_WORK = 2e10  # multiplications, for a chain that is too large to square
DENSE_SPEEDUP = 3  # how much sooner a dense product takes one entry than a sparse one does
MAX_LEVEL = 120  # a number of inputs must stay within the range of floats
MAX_ERROR = 0.01  # a chance that may be further from the truth is unknown
ROUNDING = UNIT_ROUNDOFF * 1.01  # the excess covers products of errors, and underflow


class Chance(NamedTuple):
    """A probability, and a bound on its absolute error."""

    value: float
    error: float


class Distribution(NamedTuple):
    """The chance of each state, and a bound on the sum of their absolute errors."""

    chances: Floats
    error: float

    def of(self, states: Mask) -> Chance:
        """The chance of being in one of these states. It raises `Uncertified` if that says too little."""
        if not self.error <= MAX_ERROR:
            raise Uncertified
        summing = int(np.count_nonzero(states)) * ROUNDING
        return Chance(min(float(self.chances @ states), 1.0), self.error + summing)


class Power(NamedTuple):
    """A power of P, as it was computed."""

    matrix: Any
    error: float  # if each diagonal entry were exactly what the rest of its column leaves
    in_diagonal: float  # how far a diagonal entry may be from that
    terms: int  # the most in one sum of a product with it

    @property
    def in_product(self) -> float:
        """The error that one product with this matrix adds to a distribution."""
        return self.error + self.in_diagonal + self.terms * ROUNDING


def quantile_error(on_goal: Callable[[list[int]], Iterable[Chance]], quantile: int, share: float) -> int:
    """By how many inputs a quantile may be off, given the chance of being on a goal, which never falls.

    It looks for an earlier time at which the share is surely not reached, and a later one at which it is.
    """
    margins = [0, *(2**k for k in range(max(quantile // 4, 64).bit_length()))]
    earlier = [quantile - 1 - margin for margin in reversed(margins) if margin < quantile]
    times = [*earlier, *(quantile + margin for margin in margins)]
    too_early = -1
    for time, (value, error) in zip(times, on_goal(times), strict=True):
        error += 2 * ROUNDING  # the share is rounded too, and so are these sums
        if time < quantile and value + error < share:
            too_early = time
        elif time >= quantile and value - error >= share:
            return max(quantile - 1 - too_early, time - quantile)
    raise Uncertified


class TransientSolver:
    """Follows a chain's distribution from its start, using only the given transitions.

    `inherited` bounds the error of a start that was itself computed.
    """

    def __init__(self, chain: Chain, transitions: Mask, inherited: float = 0.0):
        moves, self.goal = chain.matrix(transitions), chain.goal
        scaling = 2 if chain.start.dtype.kind in "biu" else len(chain) + 2
        self.start = Distribution(chain.initial, 2.1 * inherited + scaling * ROUNDING)
        leaving: Floats = moves.sum(axis=1)
        step = (moves + diags_array(np.maximum(1 - leaving, 0))).T.tocsr()
        exits = np.bincount(chain.source[transitions], minlength=len(chain))
        self.absorbing, fastest = exits == 0, float(leaving.max())
        error = 2 * (chain.roundings + 1 + int(exits.max())) * ROUNDING * fastest
        terms = int(np.diff(step.indptr).max())
        cost = min(step.nnz, len(chain) ** 2 // DENSE_SPEEDUP)  # of one product
        matrix = step if cost == step.nnz else step.toarray()
        self.powers = [Power(matrix, error, _in_diagonal(fastest, int(exits.max())), terms)]  # by level
        self.max_level = min(MAX_DENSE_BYTES // (8 * len(chain) ** 2), MAX_LEVEL)
        work = len(chain) ** 3 * SQUARINGS / 20 if self.max_level else MAX_SPARSE_WORK
        self.max_single_steps = max(RADIX, int(work / (cost + 5000)))  # these cost as much as a level

    def on_goal(self, times: Sequence[int]) -> Iterator[Chance]:
        """The chance of being on a goal after each of these numbers of inputs, which must rise."""
        return (each.of(self.goal) for each in self.distributions(times))

    def distributions(self, times: Sequence[int]) -> Iterator[Distribution]:
        """The chance of each state after each of these numbers of inputs, which must rise."""
        for chances, error in self._propagate(self.start.chances, times, backward=False):
            yield Distribution(chances, expm1(min(self.start.error + error, 1)))

    def on_goal_from_each(self, times: Sequence[int]) -> Floats:
        """The chance of being on a goal, with a row for each of these times and a column for each start."""
        rows = [row for row, _ in self._propagate(self.goal.astype(np.float64), times, backward=True)]
        return np.asarray(np.minimum(rows, 1))

    def _propagate(
        self, vector: Floats, times: Sequence[int], backward: bool
    ) -> Iterator[tuple[Floats, float]]:
        """A vector after each of these numbers of inputs, and the errors of the products so far."""
        now, error = 0, 0.0
        for time in times:
            gap, now, level = time - now, time, 0
            while gap:
                if time > self.max_single_steps or times[-1] > 2 * self.max_single_steps:
                    gap, products = divmod(gap, RADIX)
                else:
                    gap, products = 0, gap
                if products:
                    power = self._power(level)
                    matrix = power.matrix.T if backward else power.matrix
                    for done in range(1, products + 1):
                        previous, vector = vector, matrix @ vector
                        if done % RADIX == 0 and np.array_equal(previous, vector):
                            break  # a fixed point, so the other products would give the same
                    error += products * power.in_product
                level += 1
            yield vector, error

    def quantile(self, share: float) -> int:
        """The fewest inputs after which `share` of the runs are on a goal, where goals are never left.

        `quantile_error` says how far off it may be.
        The search gallops: it goes up the levels until a product overshoots, and then down them again.
        """
        share = share * (1 - 1e-13)  # so that rounding cannot hide a share that is reached exactly
        distribution, time, level, rising = self.start.chances, 0, 0, True
        if distribution @ self.goal >= share:
            return 0
        while level >= 0:
            for _ in range(self.max_single_steps if rising and level == 0 else RADIX):
                after = self._power(level).matrix @ distribution
                if after @ self.goal >= share:
                    rising = False
                    break
                distribution, time = after, time + RADIX**level
            level += 1 if rising else -1
        return time + 1

    def _power(self, level: int) -> Power:
        """The matrix that takes a distribution RADIX**level inputs further."""
        if level > self.max_level:
            raise Uncertified
        while len(self.powers) <= level:
            power = self.powers[-1]
            if not isinstance(power.matrix, np.ndarray):
                power = power._replace(matrix=power.matrix.toarray())
            for _ in range(SQUARINGS):
                power = self._squared(power)
            self.powers.append(power)
        return self.powers[level]

    def _squared(self, power: Power) -> Power:
        """The square of a dense power. The errors of its diagonal count only where they multiply a move."""
        matrix, error, in_diagonal, _ = power
        size = len(matrix)
        square = matrix @ matrix
        np.fill_diagonal(square, 0)
        leaving = square.sum(axis=0)
        np.fill_diagonal(square, np.maximum(1 - leaving, 0))
        moves = matrix.sum(axis=0, where=~np.eye(size, dtype=np.bool_)).max()
        rounding = 2 * (size * ROUNDING * leaving.max() + 2.02 * in_diagonal * moves)
        slack = error + (size + 1) * (in_diagonal + ROUNDING)
        unabsorbed = min((~self.absorbing @ matrix).max() + slack, 1)
        unforgotten = min(1 - matrix.min(axis=1).sum() + slack, 1)
        error = min(error * (unabsorbed + unforgotten + error) * (1 + 1e-9) + rounding, 4)
        return Power(square, float(error), _in_diagonal(float(leaving.max()), size), size)


def _in_diagonal(leaving: float, terms: int) -> float:
    """The error in a chance of staying, if that of leaving is at most `leaving` and a sum of these terms."""
    return (terms * leaving + 1) * ROUNDING + max(leaving - 1, 0)
