"""The distribution of the input on which enumeration arrives, by a recurrence with no subtraction.

The learner passes m grammars. It errs on an input with the chance eᵢ on the i-th, and parses it with the
chance qᵢ. So it arrives after m + K inputs, where K has the generating function Π eᵢ / (1 − qᵢ z). The
logarithmic derivative gives the chances of K, as in Panjer's recursion (1981):

    p₀ = Π eᵢ,     (k + 1) pₖ₊₁ = Σ sᵢ,     where each sᵢ has just become qᵢ (sᵢ + pₖ), and began at 0.

Grammars with the same q share their s. Each step adds a few roundings to the relative error of every chance.
"""

from math import ceil, exp, fsum

import numpy as np

from learnability.spaces.bits import Floats
from learnability.verify.engines.jit import compiled_in_place
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.transient import ROUNDING, Chance, quantile_error

MAX_STEPS, MAX_WORK = 2**22, 2**28  # the values of K, and those times the distinct values of q
LARGE_BITS = 300  # p₀ may be too small for a float, so the chances are held scaled up, by powers of 2 ** this
LARGE, LOG_LARGE = 2.0**LARGE_BITS, LARGE_BITS * float(np.log(2))


class Arrival:
    """The chance of having arrived by each time. The chances e and q each have so many `roundings`."""

    def __init__(self, errs: Floats, parses: Floats, roundings: int):
        self.passed, self.log_first = len(errs), fsum(np.log(errs).tolist())
        self.parses, counts = np.unique(parses, return_counts=True)
        self.counts, self.by_time = counts.astype(np.float64), np.empty(0)
        self.in_scale = (self.passed * roundings + 16 * abs(self.log_first) + 8) * ROUNDING
        self.in_step = (roundings + len(self.parses) + 6) * ROUNDING

    def on_goal(self, times: list[int]) -> list[Chance]:
        """The chance at each of these times, which must rise. It raises `Uncertified` if they go too far."""
        self._extend(times[-1])
        return [self._chance(time) for time in times]

    def quantile(self, share: float, guess: float) -> tuple[int, int]:
        """The fewest inputs after which `share` of the runs have arrived, and by how many it may be off."""
        horizon = max(ceil(guess), self.passed)
        while (last := self.on_goal([horizon])[0]).value - 2 * last.error <= share:
            horizon += horizon - self.passed + 16
        # The slack is for a share that is reached exactly.
        quantile = self.passed + int(self.by_time.searchsorted(share * (1 - 1e-13)))

        def on_goal(times: list[int]) -> list[Chance]:
            return [self._chance(min(time, horizon)) for time in times]

        return quantile, quantile_error(on_goal, quantile, share)

    def _chance(self, time: int) -> Chance:
        if time < self.passed:
            return Chance(0.0, 0.0)
        steps = time - self.passed
        return Chance(min(self.by_time.item(steps), 1.0), self.in_scale + steps * self.in_step)

    def _extend(self, time: int) -> None:
        steps = time - self.passed + 1
        if steps > MAX_STEPS or steps * len(self.parses) > MAX_WORK:
            raise Uncertified
        if steps > len(self.by_time):
            self.by_time = np.empty(steps)
            _cumulate(self.parses, self.counts, self.log_first, np.zeros(len(self.parses)), self.by_time)


@compiled_in_place
def _cumulate(parses: Floats, counts: Floats, log_first: float, s: Floats, by_time: Floats) -> None:
    """Fill `by_time` with the chance that K is at most 0, 1, 2 and so on. `s` must be 0."""
    chance, total, rescalings, unit = 1.0, 0.0, 0, exp(log_first)
    for k in range(len(by_time)):
        total += chance
        by_time[k], following = total * unit, 0.0
        for i in range(len(s)):
            s[i] = parses[i] * (s[i] + chance)
            following += counts[i] * s[i]
        chance = following / (k + 1)
        if chance > LARGE:
            for i in range(len(s)):
                s[i] /= LARGE
            chance, total, rescalings = chance / LARGE, total / LARGE, rescalings + 1
            unit = exp(log_first + rescalings * LOG_LARGE)
