"""Evidence for a search learner's verdict, which can be checked in one pass over the moves.

For each language, `rank` gives every grammar a number. Goals have 0, a grammar with a positive rank has
a possible move to a lower one, and the grammars with -1 are a closed set: the local maxima. A target
that is learned also has `unreached`, a set that holds the maxima and no start, and that no move
enters. One that is not has `path`, possible moves from a start to a maximum.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnability.learners.moves import Moves
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import show
from learnability.verify.core.problem import Problem
from learnability.verify.families.search.counterexamples import descent, reached


def certify(problem: Problem[SearchLearner], moves: Moves) -> dict[str, Any]:
    """The certificate for every target. Equivalents share the entry of the first of them."""
    targets = [group[0] for group in problem.equivalents()]
    task = partial(_entry, moves, problem.learner.starts(problem.space), problem.accept_supersets)
    return {
        "targets": dict(
            zip(map(str, targets), problem.executor.map(task, targets, label="evidence"), strict=True)
        )
    }


def _entry(moves: Moves, starts: Mask, accept_supersets: bool, target: int) -> dict[str, list[int]]:
    licensed = moves.licensed(target)
    rank = moves.ranks(licensed, moves.space.goals(target, accept_supersets))
    possible = rank[moves.source] > 0 if moves.yoked else licensed
    visited = reached(moves, possible, starts)
    if (rank[visited] < 0).any():
        return {"rank": rank.tolist(), "path": descent(moves, possible, starts, rank < 0)}
    return {"rank": rank.tolist(), "unreached": np.flatnonzero(~visited).tolist()}


def recheck(problem: Problem[SearchLearner], certificate: dict[str, Any]) -> list[bool]:
    """Whether each target is learned, going by the certificate alone."""
    moves, starts = problem.learner.moves(problem.space), problem.learner.starts(problem.space)
    return each_language(problem, certificate, partial(_holds, moves, starts))


def each_language(
    problem: Problem[Any], certificate: dict[str, Any], holds: Callable[[int, Mask, dict[str, Any]], bool]
) -> list[bool]:
    """`holds(target, goals, entry)` for each target. It raises ValueError for an entry that does not hold."""
    space, learned = problem.space, dict[int, bool]()
    groups = problem.equivalents()
    require_keys(certificate, "targets")
    require_keys(certificate["targets"], *(str(group[0]) for group in groups))
    for group in groups:
        try:
            entry = certificate["targets"][str(group[0])]
            learned |= dict.fromkeys(group, holds(group[0], problem.goals(group[0]), entry))
        except (LookupError, TypeError, ValueError) as error:
            target = show(space.grammar(group[0]))
            raise InputError(
                f"the certificate for {target} does not hold ({error}). Run prove again."
            ) from error
    return [learned[target] for target in problem.targets.tolist()]


def _holds(moves: Moves, starts: Mask, target: int, goals: Mask, entry: dict[str, Any]) -> bool:
    require_keys(entry, "rank", "path" if "path" in entry else "unreached")
    rank, licensed = integers(entry["rank"], -1).reshape(len(goals)), moves.licensed(target)
    before, after = rank[moves.source], rank[moves.other]
    descends = np.bincount(moves.source[licensed & (after >= 0) & (after < before)], minlength=len(goals)) > 0
    require(((rank == 0) == goals).all(), "rank 0 is not the goals")
    require(descends[rank > 0].all(), "a ranked grammar has no move to a lower rank")
    require((after[licensed & (before < 0)] < 0).all(), "the local maxima are not a closed set")
    possible = before > 0 if moves.yoked else licensed
    source, other = moves.source[possible], moves.other[possible]
    if "path" in entry:
        way = integers(entry["path"], 0)
        require(starts[way[0]] and rank[way[-1]] < 0, "the path is not from a start to a local maximum")
        steps = (new in other[source == old] for old, new in pairwise(way))
        require(all(steps), "the path has an impossible move")
        return False
    unreached = np.isin(np.arange(len(goals)), integers(entry["unreached"], 0))
    require(unreached[rank < 0].all() and not unreached[starts].any(), "a local maximum may be reached")
    require(unreached[source[unreached[other]]].all(), "a move enters the unreached set")
    return True


def integers(values: Any, least: int) -> NDArray[np.int64]:
    """A list from a certificate, if it holds only whole numbers from `least` up."""
    require(all(type(v) is int and least <= v < 2**62 for v in values), "a number is out of range")
    return np.array(values, np.int64)


def require_keys(part: dict[str, Any], *keys: str) -> None:
    """Reject a part of a certificate unless it has exactly these keys."""
    require(part.keys() == set(keys), "a key is missing or unknown")


def require(condition: object, problem: str) -> None:
    """Reject the entry unless the condition holds."""
    if not condition:
        raise ValueError(problem)
