"""Evidence for a verdict on a schedule, which can be checked without a search.

For each language and stage, `rank` numbers a closed set of grammars, and is -1 elsewhere. A grammar with
a positive rank has a possible move to a lower one.

- If the target is learned, the set holds wherever the stage can begin, and its grammars of rank 0 are
  closed too, so the stage ends among them. At maturity they are goals.
- If not, a `path` leads on from the stage before to the one grammar of rank 0, which is therefore
  terminal. At maturity it is not a goal.
"""

from functools import partial
from typing import Any

import numpy as np

from learnability.learners.maturation import Maturational, Stage
from learnability.spaces.bits import Mask
from learnability.verify.core.problem import Problem
from learnability.verify.families.maturation.terminals import stage_graphs
from learnability.verify.families.search.certificates import (
    Entry,
    certify_each_language,
    integers,
    is_path,
    recheck_each_language,
    require,
    require_keys,
)
from learnability.verify.families.search.counterexamples import shortest_path


def certify(problem: Problem[Maturational], stages: list[Stage]) -> dict[str, dict[str, list[Entry]]]:
    """The certificate for every target."""
    starts = problem.learner.starts(problem.space)
    return certify_each_language(problem, partial(_entries, stages, starts, problem.accept_supersets))


def _entries(stages: list[Stage], starts: Mask, accept_supersets: bool, target: int) -> list[Entry]:
    """One target's evidence, with an entry for each stage."""
    graphs = stage_graphs(stages, target, accept_supersets)
    if not graphs[0].unsafe[starts].any():
        ranks = [np.where(each.unsafe, -1, each.graph.distances_to(each.terminal)) for each in graphs]
        return [{"rank": rank.tolist()} for rank in ranks]
    entries, held = [], starts
    for graph, _, doomed, _ in graphs:
        path = shortest_path(graph, held, doomed)
        held = graph.only(path[-1])
        rank = np.where(graph.reachable_from(held), graph.distances_to(held), -1)
        entries.append({"rank": rank.tolist(), "path": path})
    return entries


def recheck(problem: Problem[Maturational], certificate: dict[str, Any]) -> list[bool]:
    """Whether each target is learned, going by the certificate alone."""
    stages, starts = problem.learner.stages(problem.space), problem.learner.starts(problem.space)
    return recheck_each_language(problem, certificate, partial(_recheck_entries, stages, starts))


def _recheck_entries(
    stages: list[Stage], starts: Mask, target: int, goals: Mask, entries: list[Entry]
) -> bool:
    """Check one target's entries, and return whether they show that it is learned."""
    learned, held = "path" not in entries[0], starts
    keys = ["rank"] if learned else ["rank", "path"]
    for stage, entry in zip(stages, entries, strict=True):
        require_keys(entry, *keys)
        rank, graph = integers(entry["rank"], -1).reshape(len(goals)), stage.moves.graph(target)
        require(graph.is_closed(rank >= 0), "the ranked grammars are not a closed set")
        require(graph.descends(rank)[rank > 0].all(), "a ranked grammar has no move to a lower rank")
        if learned:
            require((rank[held] >= 0).all(), "a stage can begin on an unranked grammar")
            require(graph.is_closed(rank == 0), "the grammars of rank 0 are not a closed set")
        else:
            path = integers(entry["path"], 0).tolist()
            ends_on_rank_0 = np.flatnonzero(rank == 0).tolist() == path[-1:]
            require(held[path[0]] and ends_on_rank_0, "a path has wrong ends")
            require(is_path(graph, path), "a move is impossible")
        held = rank == 0
    require((goals[held] == learned).all(), "the learner does not end where the verdict says")
    return learned
