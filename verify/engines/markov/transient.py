"""Transient analysis: the distribution of a chain after some number of inputs, with no error bound.

P is the transition matrix, transposed so that it acts on a column of probabilities. The power of *level* k
is P**(RADIX**k), so any number of inputs takes fewer than RADIX products at each level. Level 0 is sparse.
Higher levels are dense and come from repeated squaring, with each diagonal reset from the rest of its
column, so that tiny probabilities are not lost beside 1.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import diags_array

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.linear_system import Uncertified

SQUARINGS = 8
RADIX = 2**SQUARINGS
MAX_DENSE_BYTES = 2**29  # for all the levels together
MAX_SPARSE_WORK = 2e10  # multiplications, for a chain that is too large to square
MAX_LEVEL = 120  # a number of inputs must stay within the range of floats


class TransientSolver:
    """Follows a chain's distribution from its start, using only the given transitions."""

    def __init__(self, chain: Chain, transitions: Mask):
        moves, self.initial, self.goal = chain.matrix(transitions), chain.initial, chain.goal
        staying = np.maximum(1 - moves.sum(axis=1), 0)
        step = (moves + diags_array(staying)).T.tocsr()
        self.powers: list[Any] = [step]  # by level
        self.max_level = min(MAX_DENSE_BYTES // (8 * len(chain) ** 2), MAX_LEVEL)
        work = len(chain) ** 3 * SQUARINGS / 20 if self.max_level else MAX_SPARSE_WORK
        self.max_single_steps = max(RADIX, int(work / (step.nnz + 5000)))  # these cost as much as a level

    def on_goal(self, times: list[int]) -> list[float]:
        """The chance of being on a goal after each of these numbers of inputs, which must rise."""
        return [self._goal_mass(each) for each in self.distributions(times)]

    def distributions(self, times: list[int]) -> Iterator[Floats]:
        """The chance of each state after each of these numbers of inputs, which must rise."""
        return self._propagate(self.initial, times, backward=False)

    def on_goal_from_each(self, times: list[int]) -> Floats:
        """The same from each state, with a row for each time. The powers act on the goals from the right."""
        rows = list(self._propagate(self.goal.astype(np.float64), times, backward=True))
        return np.asarray(np.minimum(rows, 1))

    def _propagate(self, vector: Floats, times: list[int], backward: bool) -> Iterator[Floats]:
        """A vector after each of these numbers of inputs."""
        now = 0
        for time in times:
            gap, now, level = time - now, time, 0
            while gap:
                if times[-1] > self.max_single_steps:
                    gap, products = divmod(gap, RADIX)
                else:
                    gap, products = 0, gap
                if products:
                    power = self._power(level).T if backward else self._power(level)
                    for _ in range(products):
                        vector = power @ vector
                level += 1
            yield vector

    def quantile(self, share: float) -> int:
        """The fewest inputs after which `share` of the runs are on a goal, where goals are never left.

        The search gallops: it goes up the levels until a product overshoots, and then down them again.
        """
        share = share * (1 - 1e-13)  # so that rounding cannot hide a share that is reached exactly
        distribution, time, level, rising = self.initial, 0, 0, True
        if self._goal_mass(distribution) >= share:
            return 0
        while level >= 0:
            for _ in range(self.max_single_steps if rising and level == 0 else RADIX):
                after = self._power(level) @ distribution
                if self._goal_mass(after) >= share:
                    rising = False
                    break
                distribution, time = after, time + RADIX**level
            level += 1 if rising else -1
        return time + 1

    def _goal_mass(self, distribution: Floats) -> float:
        """The probability that a distribution gives to the goals."""
        return min(float(distribution @ self.goal), 1.0)

    def _power(self, level: int) -> Any:
        """The matrix that takes a distribution RADIX**level inputs further."""
        if level > self.max_level:
            raise Uncertified
        while len(self.powers) <= level:
            power = self.powers[-1] if len(self.powers) > 1 else self.powers[0].toarray()
            for _ in range(SQUARINGS):
                power = power @ power
                np.fill_diagonal(power, 0)
                np.fill_diagonal(power, np.maximum(1 - power.sum(axis=0), 0))
            self.powers.append(power)
        return self.powers[level]
