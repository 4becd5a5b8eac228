"""Mean success and inputs of a small, dense chain, certified in floating point alone.

This uses the bound of `linear_system`: a residual r changes the figure from each state by at most max|r|
times the expected inputs from there. That module computes r exactly, which is slow if there are many entries.
Here r is computed in floats, and the most that rounding can have hidden is added to it (Higham, "Accuracy and
Stability of Numerical Algorithms", section 3.1). That is too coarse for a slow chain, which gets no answer.
"""

from math import fsum
from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.class_distribution import Numbers
from learnability.verify.engines.markov.chain import (
    MAX_RELATIVE_ERROR,
    UNIT_ROUNDOFF,
    Chain,
    perturbation_bound,
)

UNDERFLOW = 1e-290  # more than a residual can lose to it
NEARLY_CERTAIN = 1 - 1e-6


class DenseChain(NamedTuple):
    """A `Chain` whose probabilities are a matrix with 0 on its diagonal. Time stops as it does by default."""

    matrix: Numbers
    start: Indices
    goal: Mask
    roundings: int

    def listed(self) -> Chain:
        """The same chain as a list of its transitions."""
        source, destination = np.nonzero(self.matrix > 0)
        probability = self.matrix[source, destination]
        return Chain(source, destination, probability, self.start, self.goal, roundings=self.roundings)

    def live(self) -> Mask:
        """The states that are no goals, and from which one can be reached."""
        possible, reached, frontier = self.matrix > 0, self.goal.copy(), self.goal
        while (frontier := possible[:, frontier].any(axis=1) & ~reached).any():
            reached |= frontier
        return reached & ~self.goal


def dense_means(chain: DenseChain) -> tuple[float, float, float] | None:
    """Success, inputs and a bound on their relative error, or None if they cannot be certified this way.

    The chain must be in floats.
    """
    live, initial = chain.live(), chain.start / chain.start.sum()
    rows, success, inputs = chain.matrix[live], chain.goal.astype(np.float64), np.zeros(len(live))
    if not live.any() or ((rows > 0) & (rows < UNDERFLOW)).any():
        return None
    rewards = np.column_stack([rows @ success, np.ones(len(rows))])
    try:
        success[live], inputs[live] = np.linalg.solve(np.diag(rows.sum(axis=1)) - rows[:, live], rewards).T
    except np.linalg.LinAlgError:
        return None
    inputs_error = _residual_bound(rows, live, inputs, reward=1)
    if not inputs_error <= MAX_RELATIVE_ERROR:
        return None
    mean_success, mean_inputs = (fsum(initial * values) for values in (success, inputs))
    if (live | chain.goal).all():
        mean_success, success_error = 1.0, 0.0
    elif 0 < mean_success < NEARLY_CERTAIN:  # the general solver tells a success of exactly 0 or 1
        success_error = _residual_bound(rows, live, success, reward=0) * mean_inputs / mean_success
    else:
        return None
    rounding = perturbation_bound(len(rows), chain.roundings) + 8 * UNIT_ROUNDOFF
    bound = (max(inputs_error, success_error) + rounding) * 1.001
    return (mean_success, mean_inputs, bound) if bound <= MAX_RELATIVE_ERROR else None


def _residual_bound(rows: Floats, live: Mask, values: Floats, reward: float) -> float:
    """A bound on max|r|, where r[i] = reward − Σ rows[i, j] · (values[i] − values[j]) for each live state."""
    with np.errstate(all="ignore"):
        terms = rows * (values[live, None] - values)
        hidden = (len(values) + 4) * UNIT_ROUNDOFF * (np.abs(terms).sum(axis=1) + reward)
        return float((np.abs(reward - terms.sum(axis=1)) + hidden).max()) + UNDERFLOW
