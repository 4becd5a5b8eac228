"""The compiled loop that simulates search learners on a listed space.

It advances some runs through the inputs from `begin` to `end`, and no further.
"""

import numpy as np

from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.verify.engines.jit import compiled
from learnability.verify.engines.simulation.draws import draw_class, generates, uniform
from learnability.verify.engines.simulation.inputs import Inputs

U = np.uint64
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
            c = draw_class(cumulative, guide, uniform(key, 3 * i))
            if not degree or generates(parsers, c, g):
                continue
            u = uniform(key, 3 * i + 1)
            if way == PROPOSING:
                m = low + int(u * degree)
                if (
                    u * degree - (m - low)
                    >= degree * chances[U(kind[U(m)]), U(generates(parsers, c, other[U(m)])), 0]
                ):
                    continue
            elif way == SORTING:
                parsing = 0
                for m in range(low, low + degree):
                    sorted_moves[0, U(m - low - parsing)] = sorted_moves[1, U(parsing)] = m
                    parsing += generates(parsers, c, other[U(m)])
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
                    parsing += generates(parsers, c, other[U(m)])
                for m in range(low, low + degree):
                    u -= chances[U(kind[U(m)]), U(generates(parsers, c, other[U(m)])), U(parsing)]
                    if u < 0:
                        break
                if u >= 0:
                    continue
            g = other[low + int(uniform(key, 3 * i + 2) * degree) if yoked else m]
            if goals[g]:
                needed[r] = i + 1
            if goals[g] or idle[g]:
                break
        grammar[r] = g
