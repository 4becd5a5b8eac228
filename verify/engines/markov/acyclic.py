"""Success and inputs of a chain that never returns to a state, by back-substitution.

If state s leaves for each d with chance p_d, then success_s = Σ p_d success_d / Σ p_d and
inputs_s = (1 + Σ p_d inputs_d) / Σ p_d. Nothing is subtracted, so the relative error is bounded by counting
the roundings along the longest way to the end.
"""

import numpy as np

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.engines.jit import compiled
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR, UNIT_ROUNDOFF, Chain

SMALLEST = 1e-290  # a smaller product might be lost to underflow


def acyclic_means(chain: Chain, order: Indices) -> tuple[float, float, float] | None:
    """Success and inputs from a chain's one start, with their error bound, or None if it is not certified.

    The entries must be sorted by source, and time must stop just on the states that have none. `order` lists
    the states so that each comes after all those to which it leads.
    """
    indptr = np.searchsorted(chain.source, np.arange(len(chain) + 1))
    success, inputs, roundings = _substitute(
        indptr, chain.destination, chain.probability, chain.goal, order, chain.roundings
    )
    (start,) = np.flatnonzero(chain.start)
    bound = float(np.expm1((roundings[start] + 1) * UNIT_ROUNDOFF * 1.001))
    if not (bound <= MAX_RELATIVE_ERROR and np.isfinite(inputs[start])):
        return None
    return float(success[start]), float(inputs[start]), bound


@compiled
def _substitute(
    indptr: Indices, destination: Indices, probability: Floats, goal: Mask, order: Indices, inherited: int
) -> tuple[Floats, Floats, Floats]:
    """Success, inputs and their roundings for each state. A state not yet solved has infinitely many."""
    success, inputs, roundings = np.zeros(len(goal)), np.zeros(len(goal)), np.full(len(goal), np.inf)
    for state in order:
        exits = indptr[state + 1] - indptr[state]
        leaving, succeeding, later, worst = 0.0, 0.0, 1.0, 0.0
        for move in range(indptr[state], indptr[state + 1]):
            chance, following = probability[move], destination[move]
            leaving += chance
            succeeding += chance * success[following]
            later += chance * inputs[following]
            worst = max(worst, roundings[following])
            if chance < SMALLEST or (success[following] > 0 and chance * success[following] < SMALLEST):
                worst = np.inf
        if exits:
            success[state], inputs[state] = succeeding / leaving, later / leaving
            roundings[state] = worst + 2 * (exits + inherited + 1)
        else:
            success[state], roundings[state] = goal[state], 0.0
    return success, inputs, roundings
