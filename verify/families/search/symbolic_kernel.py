"""The compiled loop that takes one search learner through some forms of a symbolic space."""

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.verify.engines.jit import compiled
from learnability.verify.engines.symbolic.circuits import (
    Circuit,
    evaluate,
    lane_bit,
    load_grammar,
    new_literals,
)


@compiled
def search(
    rule: Circuit,
    legal: Circuit,
    sizes: Indices,
    chances: Floats,
    rows: Indices,
    grammar: Indices,
    target: Indices,
    forms: Indices,
    rng: np.random.Generator,
) -> tuple[int, int, int]:
    """Update `grammar` in place as the learner hears the forms, and stop early if it reaches the target.

    Returns the number of forms used, the number used at the last move (0 if none), and the number of errors.
    A move in parameter p has the chance `chances[rows[p, neighbours], parses, parsing]`. The circuits are
    evaluated bit-parallel: lane 0 holds the grammar, and each other lane holds one change of one value.
    """
    lanes = np.cumsum(sizes - 1) - (sizes - 1)  # for each parameter, the lane before its first change
    parameter_of = np.repeat(np.arange(len(sizes)), sizes - 1)  # for each change
    words = len(parameter_of) // 64 + 1
    rule_literals, legal_literals = new_literals(rule, words), new_literals(legal, words)
    allowed, parses = np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    moved_at = errors = degree = 0
    for i in range(len(forms)):
        if moved_at == i:  # the grammar is new
            if np.array_equal(grammar, target):
                return i, moved_at, errors
            load_grammar(rule, rule_literals, grammar, sizes, lanes)
            load_grammar(legal, legal_literals, grammar, sizes, lanes)
            for word in range(words):
                allowed[word] = evaluate(legal, legal_literals, word, forms, i)
            degree = 0
            for lane in range(1, len(parameter_of) + 1):
                degree += lane_bit(allowed, lane)
        for word in range(words):
            parses[word] = evaluate(rule, rule_literals, word, forms, i) & allowed[word]
        if lane_bit(parses, 0):
            continue
        errors, parsing, u = errors + 1, 0, rng.random()
        for lane in range(1, len(parameter_of) + 1):
            parsing += lane_bit(parses, lane)
        for lane in range(1, len(parameter_of) + 1):
            p = parameter_of[lane - 1]
            u -= lane_bit(allowed, lane) * chances[rows[p, degree], lane_bit(parses, lane), parsing]
            if u < 0:
                grammar[p], moved_at = (grammar[p] + lane - lanes[p]) % sizes[p], i + 1
                break
    return len(forms), moved_at, errors
