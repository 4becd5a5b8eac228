"""The statistics of a problem's targets, from a chain for each."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.absorption import AbsorptionSolver
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.statistics import (
    MarkovOptions,
    StartStatistics,
    TargetStatistics,
    statistics_of,
)

Builder = Callable[[int, bool], Chain]  # from a target, and whether to use Fractions


def for_each_target(
    problem: Problem[Learner], solve: Callable[[list[int]], Iterable[TargetStatistics]]
) -> list[TargetStatistics]:
    """The statistics of each target, where `solve` is given one target for each distribution of inputs."""
    found = problem.solve_once(solve, weighted=True)
    targets = map(problem.space.grammar, problem.targets.tolist())
    # Copying the fields is several times as quick as `dataclasses.replace`, and there may be many targets.
    rows: list[dict[str, Any]] = [dict(vars(each), target=t) for each, t in zip(found, targets, strict=True)]
    return [TargetStatistics(**each) for each in rows]


def analysed(
    space: Space,
    build: Builder,
    noisy: Callable[[int], Chain],
    wanted: MarkovOptions,
    target: int,
    start_state: Indices | None = None,
) -> TargetStatistics:
    """One target's figures. If floats leave something unknown, it tries again with Fractions.

    Unless the chain's states are the grammars, `start_state` has the state of a learner that starts on each
    grammar, or -1 if none does.
    """
    chain = build(target, wanted.exact)
    analysis, noise = AbsorptionSolver(chain, wanted.exact), noisy(target) if wanted.noise else None
    figures = statistics_of(analysis, space.grammar(target), wanted, noise)
    if not wanted.exact and (figures.error_bound is None or figures.unknown):
        analysis = AbsorptionSolver(build(target, True))
        figures = statistics_of(analysis, space.grammar(target), wanted, noise)
    success, inputs = analysis.solution.success_from, analysis.solution.inputs_from
    if wanted.per_start and success is not None and inputs is not None:
        starts = np.flatnonzero(chain.start if start_state is None else start_state >= 0)
        states = starts if start_state is None else start_state[starts]
        rows = zip(map(space.grammar, starts), success[states].tolist(), inputs[states].tolist(), strict=True)
        figures = replace(figures, starts=[StartStatistics(*row) for row in rows])
    return figures
