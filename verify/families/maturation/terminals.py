"""Section 4.4's safe terminal states.

A grammar is *terminal* in a stage if the learner can return to it from wherever it can go. Given long
enough, a learner is on a terminal grammar, and may be on any that it can reach. A terminal grammar is
*doomed* if it is unsafe in the next stage or, at maturity, if it is not a goal. A grammar is *unsafe* in a
stage if it can reach a doomed one. Success tends to 1 with the waits exactly when no start is unsafe.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from learnability.learners.maturation import Stage
from learnability.learners.moves import Moves
from learnability.spaces.bits import Indices, Mask


class Graph(NamedTuple):
    """The moves that are possible for one target in one stage, and what follows from them."""

    moves: Moves
    possible: Mask
    terminal: Mask
    doomed: Mask
    unsafe: Mask


def recurrent_classes(moves: Moves, possible: Mask) -> tuple[Indices, Mask]:
    """For each grammar: its strongly connected component, and whether no possible move leaves that."""
    size, source, other = len(moves.space), moves.source[possible], moves.other[possible]
    first = np.r_[0, np.cumsum(np.bincount(source, minlength=size))]
    graph = csr_array((np.ones(len(other)), other.astype(np.int32), first.astype(np.int32)), (size, size))
    label = connected_components(graph, connection="strong")[1].astype(np.intp)
    closed = np.ones(size, np.bool_)
    closed[label[source[label[source] != label[other]]]] = False
    return label, closed[label]


def graphs(stages: Sequence[Stage], target: int, goals: Mask) -> list[Graph]:
    """Each stage's graph for one target, worked out from maturity backwards."""
    found, unsafe = [], ~goals
    for stage in reversed(stages):
        possible = stage.moves.possible(target)
        terminal = recurrent_classes(stage.moves, possible)[1]
        doomed = terminal & unsafe
        unsafe = stage.moves.ranks(possible, doomed) >= 0
        found.append(Graph(stage.moves, possible, terminal, doomed, unsafe))
    return found[::-1]


def only(moves: Moves, grammar: int) -> Mask:
    """The set that holds one grammar."""
    return np.asarray(np.arange(len(moves.space)) == grammar)
