"""Evidence for a verdict on a schedule, which can be checked in one pass over each stage's moves.

For each language and stage, `rank` numbers a closed set of grammars, and is -1 elsewhere. A grammar with
a positive rank has a possible move to a lower one.

- If the target is learned, the set holds wherever the stage can begin, and its grammars of rank 0 are
  closed too, so the stage ends among them. At maturity they are goals.
- If not, a `path` leads on from the stage before to the one grammar of rank 0, which is therefore
  terminal. At maturity it is not a goal.
"""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from learnability.learners.maturation import Maturational, Stage
from learnability.spaces.bits import Mask
from learnability.verify.core.problem import Problem
from learnability.verify.families.maturation.terminals import graphs, only
from learnability.verify.families.search.certificates import each_language, integers, require, require_keys
from learnability.verify.families.search.counterexamples import descent, reached


def certify(problem: Problem[Maturational], stages: list[Stage]) -> dict[str, Any]:
    """The certificate for every target. Equivalents share the entry of the first of them."""
    targets = [group[0] for group in problem.space.by_language(problem.targets)]
    task = partial(_entry, stages, problem.learner.starts(problem.space), problem.accept_supersets)
    entries = problem.executor.map(task, targets, label="evidence")
    return {"targets": dict(zip(map(str, targets), entries, strict=True))}


def _entry(
    stages: list[Stage], here: Mask, accept_supersets: bool, target: int
) -> list[dict[str, list[int]]]:
    found = graphs(stages, target, stages[0].moves.space.goals(target, accept_supersets))
    if not found[0].unsafe[here].any():
        ranks = [np.where(g.unsafe, -1, g.moves.ranks(g.possible, g.terminal)) for g in found]
        return [{"rank": rank.tolist()} for rank in ranks]
    entry = []
    for moves, possible, _, doomed, _ in found:
        path = descent(moves, possible, here, doomed)
        here = only(moves, path[-1])
        rank = np.where(reached(moves, possible, here), moves.ranks(possible, here), -1)
        entry.append({"rank": rank.tolist(), "path": path})
    return entry


def recheck(problem: Problem[Maturational], certificate: dict[str, Any]) -> list[bool]:
    """Whether each target is learned, going by the certificate alone."""
    space, learner = problem.space, problem.learner
    return each_language(problem, certificate, partial(_holds, learner.stages(space), learner.starts(space)))


def _holds(stages: list[Stage], here: Mask, target: int, goals: Mask, entry: list[dict[str, Any]]) -> bool:
    learned = "path" not in entry[0]
    for stage, part in zip(stages, entry, strict=True):
        require_keys(part, *(["rank"] if learned else ["rank", "path"]))
        rank, possible = integers(part["rank"], -1).reshape(len(goals)), stage.moves.possible(target)
        source, other = stage.moves.source[possible], stage.moves.other[possible]
        before, after = rank[source], rank[other]
        require((after[before >= 0] >= 0).all(), "the ranked grammars are not a closed set")
        descends = np.bincount(source[after < before], minlength=len(goals)) > 0
        require(descends[rank > 0].all(), "a ranked grammar has no move to a lower rank")
        if learned:
            require((rank[here] >= 0).all(), "a stage can begin on an unranked grammar")
            require((after[before == 0] == 0).all(), "the grammars of rank 0 are not a closed set")
        else:
            path = integers(part["path"], 0).tolist()
            require(
                here[path[0]] and np.flatnonzero(rank == 0).tolist() == path[-1:], "a path has wrong ends"
            )
            require(all(new in other[source == old] for old, new in pairwise(path)), "a move is impossible")
        here = rank == 0
    require((goals[here] == learned).all(), "the learner does not end where the verdict says")
    return learned
