"""The statistics of a problem's targets, from a chain for each."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.absorption import AbsorptionSolver, Number
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.process import ProcessBuilder
from learnability.verify.engines.markov.statistics import (
    Curve,
    MarkovOptions,
    StartStatistics,
    TargetStatistics,
    statistics_of,
)
from learnability.verify.engines.markov.transient import Chance, TransientSolver

Found = TypeVar("Found")
Builder = Callable[[int, bool], Chain]  # from a target, and whether to use Fractions
# The statistics of the starts, from the success, the inputs and perhaps the curve of each state.
PerStart = Callable[[list[Number], list[Number], Sequence[Curve | None]], list[StartStatistics]]


def for_each_target(
    problem: Problem[Learner], solve: Callable[[list[int]], Iterable[TargetStatistics]]
) -> list[TargetStatistics]:
    """The statistics of each target, where `solve` is given one target for each distribution of inputs."""
    found = problem.solve_once(solve, weighted=True)
    targets = map(problem.space.grammar, problem.targets.tolist())
    return [each.for_target(target) for each, target in zip(found, targets, strict=True)]


def rest_singly(
    problem: Problem[Learner],
    in_batches: Callable[[list[int]], Mapping[int, Found]] | None,
    task: Callable[[int], Found],
    label: str,
    targets: list[int],
) -> list[Found]:
    """An answer for each target: from `in_batches` if that gives one, and otherwise from `task`."""
    found = dict(in_batches(targets)) if in_batches else {}
    rest = [target for target in targets if target not in found]
    found |= zip(rest, problem.executor.map(task, rest, label=label), strict=True)
    return [found[target] for target in targets]


def followed(
    problem: Problem[Learner],
    options: MarkovOptions,
    solve: Callable[[MarkovOptions], list[TargetStatistics]],
    process: ProcessBuilder,
    in_batches: Callable[[list[int]], dict[int, list[Chance]]] | None = None,
) -> list[TargetStatistics]:
    """The statistics of each target, with the chance of being on a goal taken from the learner's process.

    That chance is the one figure that allows for noise. `solve` gives all the others. `in_batches` is a
    quicker way to it, which may leave out some targets.
    """
    solved = solve(replace(options, inputs=None, curve=False, noise=None))
    task = partial(_curve, problem.space, problem.accept_supersets, process, options)
    curves = problem.solve_once(partial(rest_singly, problem, in_batches, task, "following"), weighted=True)
    return [each.with_chances(curve, options) for each, curve in zip(solved, curves, strict=True)]


def _curve(
    space: Space, accept_supersets: bool, process: ProcessBuilder, options: MarkovOptions, target: int
) -> list[Chance] | None:
    """The chance of being on a goal at each time that is wanted, or None if that would take too long."""
    speech = Speech.of(space, target, options.noise or 0)
    try:
        return process(speech, target, accept_supersets).on_goal(options.times, speech)
    except Uncertified:
        return None


def analysed(
    space: Space,
    build: Builder,
    options: MarkovOptions,
    target: int,
    per_start: PerStart | None = None,
) -> TargetStatistics:
    """One target's statistics. If floats leave something unknown, it tries again with Fractions.

    `per_start` is needed unless the chain's states are the grammars.
    """
    chain = build(target, options.exact)
    analysis = AbsorptionSolver(chain, options.exact)
    found = statistics_of(analysis, space.grammar(target), options)
    if not options.exact and (found.error_bound is None or found.unknown):
        analysis = AbsorptionSolver(build(target, True))
        found = statistics_of(analysis, space.grammar(target), options)
    success, inputs = analysis.solution.success_from, analysis.solution.inputs_from
    if options.per_start and success is not None and inputs is not None:
        if per_start is None:
            per_start = partial(grammar_starts, space, np.where(chain.start, np.arange(len(chain)), -1))
        curves = _curves(chain, options.times) if options.start_curves else [None] * len(chain)
        found = replace(found, starts=per_start(success.tolist(), inputs.tolist(), curves))
    return found


def _curves(chain: Chain, times: list[int]) -> Sequence[Curve | None]:
    """The curve from each state, or None for each if they are out of reach."""
    try:
        chances = TransientSolver(chain, chain.running).on_goal_from_each(times)
    except Uncertified:
        return [None] * len(chain)
    return [list(zip(times, row, strict=True)) for row in chances.T.tolist()]


def grammar_starts(
    space: Space,
    start_state: Indices,
    success: list[Number],
    inputs: list[Number],
    curves: Sequence[Curve | None],
) -> list[StartStatistics]:
    """The statistics of starts that are grammars.

    `start_state` has the state of a learner that starts on each grammar, or -1 if none does.
    """
    return [
        StartStatistics(space.grammar(grammar), success[state], inputs[state], curve=curves[state])
        for grammar, state in enumerate(start_state.tolist())
        if state >= 0
    ]
