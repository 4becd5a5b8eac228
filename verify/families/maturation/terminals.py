"""Section 4.4's safe terminal states.

A grammar is *terminal* in a stage if the learner can return to it from wherever it can go: it is a recurrent
state of the stage's chain. Given long enough, a learner is on a terminal grammar, and may be on any that it
can reach. A terminal grammar is *doomed* if it is unsafe in the next stage or, at maturity, if it is not a
goal. A grammar is *unsafe* in a stage if it can reach a doomed one. Success tends to 1 with the waits exactly
when no start is unsafe.
"""

from collections.abc import Sequence
from typing import NamedTuple

from learnability.learners.maturation import Stage
from learnability.spaces.bits import Mask
from learnability.spaces.digraphs import Digraph


class StageGraph(NamedTuple):
    """The moves that are possible for one target in one stage, and what follows from them."""

    graph: Digraph
    terminal: Mask
    doomed: Mask
    unsafe: Mask


def stage_graphs(stages: Sequence[Stage], target: int, accept_supersets: bool) -> list[StageGraph]:
    """Each stage's graph for one target, worked out from maturity backwards."""
    found, unsafe = [], ~stages[0].moves.space.goals(target, accept_supersets)
    for stage in reversed(stages):
        graph = stage.moves.graph(target)
        terminal = graph.recurrent()
        doomed = terminal & unsafe
        unsafe = graph.distances_to(doomed) >= 0
        found.append(StageGraph(graph, terminal, doomed, unsafe))
    return found[::-1]
