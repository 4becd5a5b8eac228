"""Figures for a learner whose states are the grammars of the space."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.absorption import AbsorptionSolver
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.statistics import StartFigures, TargetFigures, Wanted, figures_of

Builder = Callable[[int, bool], Chain]  # from a target, and whether to use Fractions


def alike(problem: Problem[Any]) -> list[list[int]]:
    """The targets, with those together that give the same inputs with the same weights."""
    space, groups = problem.space, dict[tuple[int, bytes], list[int]]()
    for target in problem.targets.tolist():
        weights = b"" if space.weights is None else space.form_weights(target).tobytes()
        groups.setdefault((int(space.language_of[target]), weights), []).append(target)
    return list(groups.values())


def spread(problem: Problem[Any], groups: list[list[int]], found: list[TargetFigures]) -> list[TargetFigures]:
    """The figures for each target, from those for each group."""
    by_target = {target: figures for group, figures in zip(groups, found, strict=True) for target in group}
    named: Iterator[dict[str, Any]] = (
        dict(vars(by_target[t]), target=problem.space.grammar(t)) for t in problem.targets.tolist()
    )
    return [TargetFigures(**each) for each in named]


def analysed(
    space: Space, build: Builder, noisy: Callable[[int], Chain], wanted: Wanted, target: int
) -> TargetFigures:
    """One target's figures. If floats leave something unknown, it tries again with Fractions."""
    chain = build(target, wanted.exact)
    analysis, noise = AbsorptionSolver(chain, wanted.exact), noisy(target) if wanted.noise else None
    figures = figures_of(analysis, space.grammar(target), wanted, noise)
    if not wanted.exact and (figures.error_bound is None or figures.unknown):
        analysis = AbsorptionSolver(build(target, True))
        figures = figures_of(analysis, space.grammar(target), wanted, noise)
    success, inputs = analysis.solution.success_from, analysis.solution.inputs_from
    if wanted.per_start and success is not None and inputs is not None:
        starts = np.flatnonzero(chain.start)
        rows = zip(map(space.grammar, starts), success[starts].tolist(), inputs[starts].tolist(), strict=True)
        figures = replace(figures, starts=[StartFigures(*row) for row in rows])
    return figures
