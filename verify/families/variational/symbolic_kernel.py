"""The compiled loop that takes one variational learner through some forms of a symbolic space."""

import numpy as np

from learnability.learners.variational import reinforce
from learnability.spaces.bits import Floats, Indices
from learnability.verify.engines.jit import compiled, inlined
from learnability.verify.engines.symbolic.circuits import (
    Circuit,
    evaluate,
    load_grammar,
    new_literals,
)

MAX_REDRAWS = 10**6
_reinforce = inlined(reinforce)


@compiled
def vary(
    rule: Circuit,
    legal: Circuit,
    sizes: Indices,
    options: tuple[float, bool, float],
    weights: Floats,
    settled: Indices,
    forms: Indices,
    rng: np.random.Generator,
) -> tuple[int, bool]:
    """Update `weights` on each form, until they settle on a grammar other than `settled`, which becomes it.

    Returns the number of forms used, and whether they so settled. The number is −1 if no legal grammar
    could be drawn.
    """
    rate, penalty, tolerance = options
    tried = np.zeros_like(sizes)
    rule_literals, legal_literals = new_literals(rule, 1), new_literals(legal, 1)
    no_lanes = sizes[:0]
    for row in range(len(forms)):
        for _ in range(MAX_REDRAWS):
            for p in range(len(sizes)):
                tried[p], left = 0, rng.random() - weights[p, 0]
                while left >= 0 and tried[p] < sizes[p] - 1:
                    tried[p] += 1
                    left -= weights[p, tried[p]]
            load_grammar(legal, legal_literals, tried, sizes, no_lanes)
            if evaluate(legal, legal_literals, 0, forms, row):
                break
        else:
            return -1, False
        load_grammar(rule, rule_literals, tried, sizes, no_lanes)
        parsed = evaluate(rule, rule_literals, 0, forms, row) != 0
        if parsed or penalty:
            _reinforce(weights, sizes, tried, parsed, rate)
        for p in range(len(sizes)):
            tried[p] = weights[p].argmax()
            if weights[p, tried[p]] < 1 - tolerance:
                break
        else:
            if not np.array_equal(tried, settled):
                settled[:] = tried
                return row + 1, True
    return len(forms), False
