"""The compiled loops that simulate search learners on a listed space.

Each advances some `runs` through the inputs from `begin` to `end`, and no further. A run holds
`grammar[run]`, and pauses on an `idle` grammar. On coming to the goals it sets `needed[run]` to the inputs
it has heard, and on leaving them to −1. Input `i` has the random numbers `3 * i` to `3 * i + 2` of the
run's key. Indices are cast to unsigned integers, which spares Numba's test for negative ones.
"""

import numpy as np

from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.verify.engines.jit import compiled
from learnability.verify.engines.simulation.draws import draw_class, generates, splitmix64, uniform
from learnability.verify.engines.simulation.guide_table import GuideTable

U = np.uint64

# The methods of drawing a move.
PROPOSING = 0  # propose one neighbour uniformly, and perhaps keep it
SORTING = 1  # choose between the neighbours that parse and the others, and then uniformly
SUMMING = 2  # add up the neighbours' chances one by one


@compiled
def search(
    runs: Indices,
    begin: int,
    end: int,
    keys: Bits,
    grammar: Indices,
    needed: Indices,
    inputs: GuideTable,
    goals: Mask,
    idle: Mask,
    indptr: Indices,
    destination: Indices,
    row: Indices,
    chances: Floats,
    method: int,
    yoked: bool,
) -> None:
    """Advance learners that move between neighbours, by the table of `Moves` and a method that suits it."""
    parsers, cumulative, guide = inputs
    sorted_moves = np.empty((2, chances.shape[2]), np.intp)  # those that do not parse, and those that do
    for run in runs:
        g, key = grammar[run], keys[run]
        for i in range(begin, end):
            first, degree = indptr[U(g)], indptr[U(g + 1)] - indptr[U(g)]
            c = draw_class(cumulative, guide, uniform(key, 3 * i))
            if not degree or generates(parsers, c, g):
                continue
            u = uniform(key, 3 * i + 1)
            if method == PROPOSING:
                m = first + int(u * degree)
                parses = generates(parsers, c, destination[U(m)])
                remainder = u * degree - (m - first)  # uniform again
                if remainder >= degree * chances[U(row[U(m)]), U(parses), 0]:
                    continue
            elif method == SORTING:
                parsing = 0
                for m in range(first, first + degree):
                    sorted_moves[0, U(m - first - parsing)] = sorted_moves[1, U(parsing)] = m
                    parsing += generates(parsers, c, destination[U(m)])
                unparsed, parsed = chances[row[first], 0, parsing], chances[row[first], 1, parsing]
                if u < parsed * parsing:
                    m = sorted_moves[1, min(int(u / parsed), parsing - 1)]
                elif (u := u - parsed * parsing) < unparsed * (degree - parsing):
                    m = sorted_moves[0, min(int(u / unparsed), degree - parsing - 1)]
                else:
                    continue
            else:
                parsing = 0
                for m in range(first, first + degree):
                    parsing += generates(parsers, c, destination[U(m)])
                for m in range(first, first + degree):
                    parses = generates(parsers, c, destination[U(m)])
                    u -= chances[U(row[U(m)]), U(parses), U(parsing)]
                    if u < 0:
                        break
                if u >= 0:
                    continue
            if yoked:
                m = first + int(uniform(key, 3 * i + 2) * degree)
            g = destination[m]
            if not goals[g]:
                needed[run] = -1
            elif needed[run] < 0:
                needed[run] = i + 1
            if idle[g]:
                break
        grammar[run] = g


@compiled
def jump(
    runs: Indices,
    begin: int,
    end: int,
    keys: Bits,
    grammar: Indices,
    needed: Indices,
    inputs: GuideTable,
    goals: Mask,
    idle: Mask,
    allowed: Indices,
    parsing: Indices,
    chances: Floats,
) -> None:
    """Advance learners that may move to any of the `allowed` grammars.

    `parsing` and `chances` have the row of `Jumps` for each class that is heard. A learner first draws
    whether its next grammar parses the input, and then draws such a grammar by rejection sampling.
    """
    parsers, cumulative, guide = inputs
    for run in runs:
        g, key = grammar[run], keys[run]
        for i in range(begin, end):
            c = draw_class(cumulative, guide, uniform(key, 3 * i))
            if generates(parsers, c, g):
                continue
            to_parsing = chances[c, 1] * parsing[c]
            to_erring = chances[c, 0] * (len(allowed) - 1 - parsing[c])
            u = uniform(key, 3 * i + 1)
            if u >= to_parsing + to_erring:
                continue
            parses, proposals = int(u < to_parsing), splitmix64(key, 3 * i + 2)
            proposed, attempt = g, 0
            while proposed == g or generates(parsers, c, proposed) != parses:
                proposed = allowed[int(uniform(proposals, attempt) * len(allowed))]
                attempt += 1
            g = proposed
            if not goals[g]:
                needed[run] = -1
            elif needed[run] < 0:
                needed[run] = i + 1
            if idle[g]:
                break
        grammar[run] = g
