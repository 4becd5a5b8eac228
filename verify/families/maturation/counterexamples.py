"""A run of a maturational learner that fails however long the barriers stay up."""

from dataclasses import replace

import numpy as np

from learnability.learners.maturation import Maturational, Stage
from learnability.learners.moves import MoveTable
from learnability.spaces.bits import Mask
from learnability.spaces.digraphs import Digraph, EdgeList
from learnability.spaces.errors import Disagreement
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.families.maturation.terminals import stage_graphs
from learnability.verify.families.search import counterexamples as search


def counterexample(problem: Problem[Maturational], stages: list[Stage], target: int) -> Counterexample:
    """A run that waits out each barrier on a doomed grammar, and then meets a local maximum."""
    held, paths, run = problem.learner.starts(problem.space), [], []
    graphs = stage_graphs(stages, target, problem.accept_supersets)
    for stage, (graph, _, doomed, _) in zip(stages[:-1], graphs, strict=False):
        paths.append(search.shortest_path(graph, held, doomed))
        run += search.events_along(stage.moves, target, paths[-1])
        held = graph.only(paths[-1][-1])
        among = _replay_wait(stage.moves, target, graph, held)
        wait = f"wanders among {among:,} grammars, and may be here" if among > 1 else "stays here"
        run.append(Event(None, f"however long it waits, it {wait} when {stage.lifted} is lifted"))
    mature = search.counterexample(stages[-1].moves, target, held, problem.accept_supersets)
    return replace(mature, start=problem.space.grammar(paths[0][0]), run=run + mature.run)


def _replay_wait(moves: MoveTable, target: int, graph: Digraph, held: Mask) -> int:
    """The number of grammars among which the learner waits, once it holds a terminal one.

    Each input is tried on each of them, to confirm that they form a recurrent class.
    """
    recurrent_class = graph.reachable_from(held)
    members, successors = np.flatnonzero(recurrent_class), []
    for grammar in members.tolist():
        reached = np.zeros(graph.size, np.bool_)
        for _, onward in search.outcomes_of_errors(moves, target, grammar):
            reached[onward] = True
        successors.append(np.flatnonzero(reached))
    sources = np.repeat(members, [len(each) for each in successors])
    tried = EdgeList(graph.size, sources, np.concatenate(successors))
    if not tried.is_closed(recurrent_class) or (tried.distances_to(held)[members] < 0).any():
        raise Disagreement("a grammar was found to be terminal, but the learner can leave it for good.")
    return len(members)
