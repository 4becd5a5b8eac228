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
    kinds: Indices,
    grammar: Indices,
    target: Indices,
    forms: Indices,
    rng: np.random.Generator,
) -> tuple[int, int, int]:
    """Change `grammar`, and stop on the target. Returns (forms used, the last that moved it or 0, errors).

    A move in parameter p has the chance `chances[kinds[p, neighbours], it parses, how many parse]`.
    """
    lanes, owner = np.cumsum(sizes - 1) - (sizes - 1), np.repeat(np.arange(len(sizes)), sizes - 1)
    words = len(owner) // 64 + 1
    ours, theirs = new_literals(rule, words), new_literals(legal, words)
    allowed, parses = np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    moved = errors = degree = 0
    for row in range(len(forms)):
        if moved == row:
            if np.array_equal(grammar, target):
                return row, moved, errors
            load_grammar(rule, ours, grammar, sizes, lanes)
            load_grammar(legal, theirs, grammar, sizes, lanes)
            for word in range(words):
                allowed[word] = evaluate(legal, theirs, word, forms, row)
            degree = 0
            for lane in range(1, len(owner) + 1):
                degree += lane_bit(allowed, lane)
        for word in range(words):
            parses[word] = evaluate(rule, ours, word, forms, row) & allowed[word]
        if lane_bit(parses, 0):
            continue
        errors, parsing, left = errors + 1, 0, rng.random()
        for lane in range(1, len(owner) + 1):
            parsing += lane_bit(parses, lane)
        for lane in range(1, len(owner) + 1):
            p = owner[lane - 1]
            left -= lane_bit(allowed, lane) * chances[kinds[p, degree], lane_bit(parses, lane), parsing]
            if left < 0:
                grammar[p], moved = (grammar[p] + lane - lanes[p]) % sizes[p], row + 1
                break
    return len(forms), moved, errors
