"""Where a chain stands after a given number of inputs. These figures carry no error bound.

A leap of level k is RADIX**k inputs. Level 0 is the sparse matrix. Higher ones come from squaring it,
with each diagonal set from its row's exits, so that tiny rates are not lost beside 1.
"""

from typing import Any

import numpy as np
from scipy.sparse import diags_array

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.linear_system import Uncertified

SQUARINGS = 8
RADIX = 2**SQUARINGS
DENSE_BYTES = 2**29  # for all the levels together
SPARSE_WORK = 2e10  # multiplications, for a chain that is too large to square


class TransientSolver:
    """A chain that moves by the given entries."""

    def __init__(self, chain: Chain, entries: Mask):
        rates, self.initial, self.goal = chain.matrix(entries), chain.initial, chain.goal
        step = (rates + diags_array(np.maximum(1 - rates.sum(axis=1), 0))).T.tocsr()
        self.leaps: list[Any] = [step]
        self.levels = DENSE_BYTES // (8 * len(chain) ** 2)
        squaring = len(chain) ** 3 * SQUARINGS / 20 if self.levels else SPARSE_WORK
        self.patience = max(RADIX, int(squaring / (step.nnz + 5000)))  # single steps that cost as much

    def on_goal(self, times: list[int]) -> list[float]:
        """The chance of being on a goal after each of these numbers of inputs, which must rise."""
        state, now, chances = self.initial, 0, []
        for time in times:
            gap, now, level = time - now, time, 0
            while gap:
                gap, leaps = divmod(gap, RADIX) if times[-1] > self.patience else (0, gap)
                for _ in range(leaps):
                    state = self._leap(level, state)
                level += 1
            chances.append(self._share(state))
        return chances

    def quantile(self, share: float) -> int:
        """The fewest inputs after which `share` of the runs are on a goal, where goals are never left."""
        state, time, level, rising = self.initial, 0, 0, True
        if self._share(state) >= (share := share * (1 - 1e-13)):
            return 0
        while level >= 0:
            for _ in range(self.patience if rising and not level else RADIX):
                if self._share(after := self._leap(level, state)) >= share:
                    rising = False
                    break
                state, time = after, time + RADIX**level
            level += 1 if rising else -1
        return time + 1

    def _share(self, state: Floats) -> float:
        return min(float(state @ self.goal), 1.0)

    def _leap(self, level: int, state: Floats) -> Floats:
        if level > min(self.levels, 120):
            raise Uncertified
        while len(self.leaps) <= level:
            power = self.leaps[-1] if len(self.leaps) > 1 else self.leaps[0].toarray()
            for _ in range(SQUARINGS):
                power = power @ power
                np.fill_diagonal(power, 0)
                np.fill_diagonal(power, np.maximum(1 - power.sum(axis=0), 0))
            self.leaps.append(power)
        return np.asarray(self.leaps[level] @ state)
