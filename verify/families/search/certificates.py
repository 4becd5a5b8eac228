"""Evidence for a search learner's verdict, which can be checked without a search.

For each language, `rank` gives every grammar a number. Goals have 0, a grammar with a positive rank has
a possible move to a lower one, and the grammars with -1 are a closed set: the local maxima. A target
that is learned also has `unreached`, a set that holds the maxima and no start, and that no move
enters. One that is not has `path`, possible moves from a start to a maximum.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np

from learnability.learners.moves import MoveTable
from learnability.learners.runs import Learner
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.digraphs import Digraph
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import show
from learnability.verify.core.problem import Problem
from learnability.verify.families.search.counterexamples import shortest_path

Entry: TypeAlias = dict[str, list[int]]
Saved = TypeVar("Saved")


def certify(problem: Problem[SearchLearner], moves: MoveTable) -> dict[str, dict[str, Entry]]:
    """The certificate for every target."""
    starts = problem.learner.starts(problem.space)
    return certify_each_language(problem, partial(_entry, moves, starts, problem.accept_supersets))


def certify_each_language(
    problem: Problem[Learner], entry: Callable[[int], Saved]
) -> dict[str, dict[str, Saved]]:
    """A certificate with `entry(target)` for each target. Equivalents share that of the first of them."""
    targets = [group[0] for group in problem.equivalents()]
    entries = problem.executor.map(entry, targets, label="evidence")
    return {"targets": dict(zip(map(str, targets), entries, strict=True))}


def _entry(moves: MoveTable, starts: Mask, accept_supersets: bool, target: int) -> Entry:
    unyoked = moves.unyoked_graph(target)
    rank = unyoked.distances_to(moves.space.goals(target, accept_supersets))
    graph = moves.every_move_from(rank > 0) if moves.yoked else unyoked
    reached = graph.reachable_from(starts)
    if (rank[reached] < 0).any():
        return {"rank": rank.tolist(), "path": shortest_path(graph, starts, rank < 0)}
    return {"rank": rank.tolist(), "unreached": np.flatnonzero(~reached).tolist()}


def recheck(problem: Problem[SearchLearner], certificate: dict[str, Any]) -> list[bool]:
    """Whether each target is learned, going by the certificate alone."""
    moves, starts = problem.learner.move_table(problem.space), problem.learner.starts(problem.space)
    return recheck_each_language(problem, certificate, partial(_recheck_entry, moves, starts))


def recheck_each_language(
    problem: Problem[Learner], certificate: dict[str, Any], is_learned: Callable[[int, Mask, Saved], bool]
) -> list[bool]:
    """`is_learned(target, goals, entry)` for each target. It raises ValueError if the entry does not hold."""
    space, learned = problem.space, dict[int, bool]()
    groups = problem.equivalents()
    require_keys(certificate, "targets")
    require_keys(certificate["targets"], *(str(group[0]) for group in groups))
    for group in groups:
        try:
            entry = certificate["targets"][str(group[0])]
            learned |= dict.fromkeys(group, is_learned(group[0], problem.goals(group[0]), entry))
        except (LookupError, TypeError, ValueError) as error:
            target = show(space.grammar(group[0]))
            raise InputError(
                f"the certificate for {target} does not hold ({error}). Run prove again."
            ) from error
    return [learned[target] for target in problem.targets.tolist()]


def _recheck_entry(moves: MoveTable, starts: Mask, target: int, goals: Mask, entry: Entry) -> bool:
    """Check one entry, and return whether it shows that the target is learned."""
    require_keys(entry, "rank", "path" if "path" in entry else "unreached")
    rank, unyoked = integers(entry["rank"], -1).reshape(len(goals)), moves.unyoked_graph(target)
    require(((rank == 0) == goals).all(), "rank 0 is not the goals")
    require(unyoked.descends(rank)[rank > 0].all(), "a ranked grammar has no move to a lower rank")
    require(unyoked.is_closed(rank < 0), "the local maxima are not a closed set")
    graph = moves.every_move_from(rank > 0) if moves.yoked else unyoked
    if "path" in entry:
        path = integers(entry["path"], 0).tolist()
        require(starts[path[0]] and rank[path[-1]] < 0, "the path is not from a start to a local maximum")
        require(is_path(graph, path), "the path has an impossible move")
        return False
    unreached = np.isin(np.arange(len(goals)), integers(entry["unreached"], 0))
    require(unreached[rank < 0].all() and not unreached[starts].any(), "a local maximum may be reached")
    require(graph.is_closed(~unreached), "a move enters the unreached set")
    return True


def is_path(graph: Digraph, grammars: list[int]) -> bool:
    """Whether a possible move leads from each grammar to the next."""
    return all(graph.has_edge(old, new) for old, new in pairwise(grammars))


def integers(values: Iterable[object], least: int) -> Indices:
    """A list from a certificate as an array, if it holds only whole numbers from `least` up."""
    require(all(type(v) is int and least <= v < 2**62 for v in values), "a number is out of range")
    return np.array(values, np.intp)


def require_keys(part: dict[str, Saved], *keys: str) -> None:
    """Reject a part of a certificate unless it has exactly these keys."""
    require(part.keys() == set(keys), "a key is missing or unknown")


def require(condition: object, fault: str) -> None:
    """Reject the entry unless the condition holds."""
    if not condition:
        raise ValueError(fault)
