"""The statistics of a problem's targets, from a chain for each."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.absorption import AbsorptionSolver, Number
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.statistics import (
    MarkovOptions,
    StartStatistics,
    TargetStatistics,
    statistics_of,
)

Builder = Callable[[int, bool], Chain]  # from a target, and whether to use Fractions
PerStart = Callable[
    [list[Number], list[Number]], list[StartStatistics]
]  # from each state's success and inputs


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
    per_start: PerStart | None = None,
) -> TargetStatistics:
    """One target's figures. If floats leave something unknown, it tries again with Fractions.

    `per_start` is needed unless the chain's states are the grammars.
    """
    chain = build(target, wanted.exact)
    analysis, noise = AbsorptionSolver(chain, wanted.exact), noisy(target) if wanted.noise else None
    figures = statistics_of(analysis, space.grammar(target), wanted, noise)
    if not wanted.exact and (figures.error_bound is None or figures.unknown):
        analysis = AbsorptionSolver(build(target, True))
        figures = statistics_of(analysis, space.grammar(target), wanted, noise)
    success, inputs = analysis.solution.success_from, analysis.solution.inputs_from
    if wanted.per_start and success is not None and inputs is not None:
        if per_start is None:
            per_start = partial(grammar_starts, space, np.where(chain.start, np.arange(len(chain)), -1))
        figures = replace(figures, starts=per_start(success.tolist(), inputs.tolist()))
    return figures


def grammar_starts(
    space: Space, start_state: Indices, success: list[Number], inputs: list[Number]
) -> list[StartStatistics]:
    """The statistics of starts that are grammars.

    `start_state` has the state of a learner that starts on each grammar, or -1 if none does.
    """
    return [
        StartStatistics(space.grammar(grammar), success[state], inputs[state])
        for grammar, state in enumerate(start_state.tolist())
        if state >= 0
    ]
