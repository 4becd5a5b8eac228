"""The compiled loops. Each advances some runs through the inputs from `begin` to `end`, and no further.

A run's random numbers are SplitMix64 hashes of its key and a counter. They do not depend on where a
loop was paused, or on which other runs it served.
"""

import numpy as np

from learnability.learners import variational
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.verify.engines.jit import compiled, inlined
from learnability.verify.engines.simulation.inputs import Inputs

U = np.uint64
REDRAWS = 50  # of an illegal grammar, before one is drawn from the list
PROPOSING = 0  # propose one neighbour uniformly, and perhaps keep it
SORTING = 1  # choose between the neighbours that parse and the others, and then uniformly
SUMMING = 2  # add up the neighbours' chances one by one


_reinforce = inlined(variational.reinforce)


@inlined
def _hashed(key: np.uint64, counter: int) -> np.uint64:
    z = key + U(counter) * U(0x9E3779B97F4A7C15)
    z = (z ^ (z >> U(30))) * U(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U(27))) * U(0x94D049BB133111EB)
    return z ^ (z >> U(31))


@inlined
def _uniform(key: np.uint64, counter: int) -> float:
    return float(np.int64(_hashed(key, counter) >> U(11))) * 2.0**-53


@inlined
def _drawn(cumulative: Floats, guide: Indices, u: float) -> int:
    c: int = guide[U(u * len(guide))]
    while cumulative[U(c)] <= u:
        c += 1
    return c


@inlined
def _parses(parsers: Bits, c: int, g: int) -> int:
    return int(np.int64(parsers[U(c), U(g) >> U(6)] >> (U(g) & U(63)) & U(1)))


@compiled
def search(
    runs: Indices,
    begin: int,
    end: int,
    keys: Bits,
    grammar: Indices,
    needed: Indices,
    inputs: Inputs,
    goals: Mask,
    idle: Mask,
    first: Indices,
    other: Indices,
    kind: Indices,
    chances: Floats,
    way: int,
    yoked: bool,
) -> None:
    """Search learners, by the table of `Moves`. A run pauses on a goal or an `idle` grammar.

    `way` is the quickest way to draw a move that is right for this table.
    """
    parsers, cumulative, guide = inputs
    sorted_moves = np.empty((2, chances.shape[2]), np.intp)  # those that do not parse, and those that do
    for r in runs:
        g, key = grammar[r], keys[r]
        for i in range(begin, end):
            low, degree = first[U(g)], first[U(g + 1)] - first[U(g)]
            c = _drawn(cumulative, guide, _uniform(key, 3 * i))
            if not degree or _parses(parsers, c, g):
                continue
            u = _uniform(key, 3 * i + 1)
            if way == PROPOSING:
                m = low + int(u * degree)
                if (
                    u * degree - (m - low)
                    >= degree * chances[U(kind[U(m)]), U(_parses(parsers, c, other[U(m)])), 0]
                ):
                    continue
            elif way == SORTING:
                parsing = 0
                for m in range(low, low + degree):
                    sorted_moves[0, U(m - low - parsing)] = sorted_moves[1, U(parsing)] = m
                    parsing += _parses(parsers, c, other[U(m)])
                unparsed, parsed = chances[kind[low], 0, parsing], chances[kind[low], 1, parsing]
                if u < parsed * parsing:
                    m = sorted_moves[1, min(int(u / parsed), parsing - 1)]
                elif (u := u - parsed * parsing) < unparsed * (degree - parsing):
                    m = sorted_moves[0, min(int(u / unparsed), degree - parsing - 1)]
                else:
                    continue
            else:
                parsing = 0
                for m in range(low, low + degree):
                    parsing += _parses(parsers, c, other[U(m)])
                for m in range(low, low + degree):
                    u -= chances[U(kind[U(m)]), U(_parses(parsers, c, other[U(m)])), U(parsing)]
                    if u < 0:
                        break
                if u >= 0:
                    continue
            g = other[low + int(_uniform(key, 3 * i + 2) * degree) if yoked else m]
            if goals[g]:
                needed[r] = i + 1
            if goals[g] or idle[g]:
                break
        grammar[r] = g


@compiled
def vary(
    runs: Indices,
    begin: int,
    end: int,
    keys: Bits,
    every_weight: Floats,
    needed: Indices,
    inputs: Inputs,
    goals: Mask,
    sizes: Indices,
    settings: Indices,
    tree: Indices,
    rate: float,
    penalty: bool,
    tolerance: float,
) -> None:
    """Variational learners. `tree` leads from node 0, value by value, to a grammar's number or -1."""
    parsers, cumulative, guide = inputs
    count, tried = len(sizes), np.zeros(len(sizes), np.intp)
    for r in runs:
        weights = every_weight[r]
        for i in range(begin, end):
            key, g = _hashed(keys[r], i), -1
            for attempt in range(REDRAWS):
                g = 0
                for p in range(count):
                    u, v = _uniform(key, 2 + attempt * count + p), 0
                    for k in range(sizes[p] - 1):
                        u -= weights[p, k]
                        v += u >= 0
                    tried[p], g = v, tree[g, v]
                    if g < 0:
                        break
                if g >= 0:
                    break
            if g < 0:
                g = _legal(weights, settings, _uniform(key, 1))
                tried[:] = settings[g]
            parsed = _parses(parsers, _drawn(cumulative, guide, _uniform(key, 0)), g) == 1
            if parsed or penalty:
                _reinforce(weights, sizes, tried, parsed, rate)
                g = 0
                for p in range(count):
                    node, g = g, -1
                    for v in range(sizes[p]):
                        if weights[p, v] >= 1 - tolerance:
                            g = tree[node, v]
                    if g < 0:
                        break
                if g >= 0 and goals[g]:
                    needed[r] = i + 1
                    break


@compiled
def _legal(weights: Floats, settings: Indices, u: float) -> int:
    """A grammar drawn from the list itself, for when the weights seldom give a legal one."""
    chances = np.ones(len(settings))
    for g in range(len(settings)):
        for p in range(settings.shape[1]):
            chances[g] *= weights[p, settings[g, p]]
    cumulative = np.cumsum(chances)
    return min(int(np.searchsorted(cumulative, u * cumulative[-1], side="right")), len(settings) - 1)
