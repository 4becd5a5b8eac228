"""Evidence for a state learner's verdict, which can be checked in one pass over the moves.

For each language, every state that can be reached has a rank, under its name.

- The states of rank 0 are right, and no move leaves them as a set. So they are safe.
- A state of positive rank has a move to a lower rank that is not negative. So it is not doomed.
- No move leaves the states of negative rank as a set. Each of them is not right, or has a move to a rank
  nearer to 0. So none of them is safe, and all are doomed.

The target is learned exactly when no rank is negative.
"""

from collections import Counter
from typing import Any

import numpy as np

from learnability.learners.states import StateLearner
from learnability.spaces.bits import Mask
from learnability.verify.core.problem import Problem
from learnability.verify.families.search.certificates import (
    integers,
    recheck_each_language,
    require,
    require_keys,
)
from learnability.verify.families.states.graph import StateGraph, state_graph
from learnability.verify.families.states.table import TransitionTable


def certify(graph: StateGraph) -> dict[str, dict[str, int]]:
    """The certificate's entry for one target."""
    rank = np.where(graph.doomed, -1 - graph.distance_to(~graph.right), graph.distance_to(graph.safe))
    return {"rank": dict(zip(_names(graph), rank.tolist(), strict=True))}


def recheck(problem: Problem[StateLearner], certificate: dict[str, Any]) -> list[bool]:
    """Whether each target is learned, going by the certificate and the learner's moves."""
    table = TransitionTable(problem.learner, problem.space)

    def holds(target: int, goals: Mask, entry: dict[str, Any]) -> bool:
        return _holds(state_graph(table, target, problem.accept_supersets), entry)

    return recheck_each_language(problem, certificate, holds)


def _holds(graph: StateGraph, entry: dict[str, Any]) -> bool:
    names = _names(graph)
    require_keys(entry, "rank")
    require(entry["rank"].keys() == set(names), "its states are not those that the learner can reach")
    rank = integers([entry["rank"][name] for name in names], -len(graph))
    before, after = rank[graph.source], rank[graph.destination]

    def has_move(moves: Mask) -> Mask:
        return np.bincount(graph.source[moves], minlength=len(graph)) > 0

    require(graph.right[rank == 0].all(), "a state of rank 0 is not right")
    require((after[before == 0] == 0).all(), "the safe states are not a closed set")
    require(has_move((after >= 0) & (after < before))[rank > 0].all(), "a state has no move to a lower rank")
    require((after[before < 0] < 0).all(), "the doomed states are not a closed set")
    require((~graph.right | has_move(after > before))[rank < 0].all(), "a doomed state may be safe")
    return bool((rank >= 0).all())


def _names(graph: StateGraph) -> list[str]:
    """A different name for each state. States that print alike are told apart by a count."""
    seen, names = Counter[str](), []
    for name in map(graph.table.name, graph.numbers):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names
