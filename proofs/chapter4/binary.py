"""Footnote 38: Chapter 5's figures for one level of stress in binary parameters."""

from typing import Any

import numpy as np

from learnability.spaces import load_space
from learnability.verify import markov
from learnability.verify.engines.markov.absorption import Number
from learnability.verify.engines.markov.statistics import TargetStatistics

SPACES = {"binary": "stress-binary:levels=1", "multi_valued": "stress-one-level"}


def _by_language(
    name: str, learner: str, epsilon: str | None = None, bias: bool = False
) -> list[TargetStatistics]:
    """The statistics for the first grammar of each language of a space."""
    space = load_space(name)
    targets = [space.grammar(g) for g in space.language_grammar]
    found = markov(space, learner, target=targets, jobs=1, epsilon=epsilon, bias=bias)
    assert found.verdict == "certified"
    return found.targets


def _mean(figures: list[Number | None]) -> float:
    return float(np.mean(np.array(figures, float)))


def convergence(learner: str, epsilon: str | None = None) -> dict[str, Any]:
    """Success and inputs in both formulations, as means over the starts and then the languages."""
    found = {kind: _by_language(name, learner, epsilon=epsilon) for kind, name in SPACES.items()}
    return {
        kind: {"success": _mean([t.success for t in targets]), "inputs": _mean([t.inputs for t in targets])}
        for kind, targets in found.items()
    }


def bias() -> dict[str, Any]:
    """The TLA's steps by distance from the first grammar of each language, as means over the languages."""
    rows = [row for target in _by_language(SPACES["binary"], "tla", bias=True) for row in target.bias or []]
    at = {d: [row for row in rows if row.distance == d] for d in sorted({row.distance for row in rows} - {0})}
    return {
        "sideways": max(row.sideways for row in rows),
        "forward_beats_backward_at": [
            d for d, alike in at.items() if sum(r.forward for r in alike) > sum(r.backward for r in alike)
        ],
    }
