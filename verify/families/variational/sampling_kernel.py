"""The compiled loop that simulates variational learners on a listed space.

It advances some runs through the inputs from `begin` to `end`, and no further.
"""

import numpy as np

from learnability.learners import variational
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.verify.engines.jit import compiled, inlined
from learnability.verify.engines.simulation.draws import draw_class, generates, splitmix64, uniform
from learnability.verify.engines.simulation.guide_table import GuideTable

MAX_REDRAWS = 50  # of an illegal grammar, before one is drawn from the list
_reinforce = inlined(variational.reinforce)


@compiled
def advance(
    runs: Indices,
    begin: int,
    end: int,
    keys: Bits,
    every_weight: Floats,
    needed: Indices,
    inputs: GuideTable,
    goals: Mask,
    sizes: Indices,
    settings: Indices,
    trie: Indices,
    rate: float,
    penalty: bool,
    tolerance: float,
) -> None:
    """Take some runs of a variational learner through more inputs, updating `every_weight` and `needed`.

    `trie` leads from node 0, value by value, to a grammar's number, or to -1 if the grammar is illegal.
    `g` is a node of the trie until the last parameter, and then that number.
    """
    parsers, cumulative, guide = inputs
    count, tried = len(sizes), np.zeros(len(sizes), np.intp)
    for run in runs:
        weights = every_weight[run]
        for i in range(begin, end):
            key, g = splitmix64(keys[run], i), -1
            for attempt in range(MAX_REDRAWS):  # draw values by their weights, until they are legal
                g = 0
                for p in range(count):
                    u, v = uniform(key, 2 + attempt * count + p), 0
                    for k in range(sizes[p] - 1):
                        u -= weights[p, k]
                        v += u >= 0
                    tried[p], g = v, trie[g, v]
                    if g < 0:
                        break
                if g >= 0:
                    break
            if g < 0:
                g = _draw_from_list(weights, settings, uniform(key, 1))
                tried[:] = settings[g]
            parsed = generates(parsers, draw_class(cumulative, guide, uniform(key, 0)), g) == 1
            if parsed or penalty:
                _reinforce(weights, sizes, tried, parsed, rate)
                g = 0  # find the grammar, if any, on which the weights have settled
                for p in range(count):
                    node, g = g, -1
                    for v in range(sizes[p]):
                        if weights[p, v] >= 1 - tolerance:
                            g = trie[node, v]
                    if g < 0:
                        break
                if g >= 0 and goals[g]:
                    needed[run] = i + 1
                    break


@compiled
def _draw_from_list(weights: Floats, settings: Indices, u: float) -> int:
    """Draw a grammar by the weights from the list of legal ones, for when redrawing seldom finds one."""
    chances = np.ones(len(settings))
    for g in range(len(settings)):
        for p in range(settings.shape[1]):
            chances[g] *= weights[p, settings[g, p]]
    cumulative = np.cumsum(chances)
    return min(int(np.searchsorted(cumulative, u * cumulative[-1], side="right")), len(settings) - 1)
