"""Success and inputs of enumeration. Its chain is a path down its list."""

from dataclasses import replace
from functools import partial
from math import fsum, sqrt

import numpy as np

from learnability.learners.enumeration import Enumeration
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import UNIT_ROUNDOFF, Chain
from learnability.verify.engines.markov.process import Process, ProcessBuilder, holding_one
from learnability.verify.engines.markov.statistics import PLAIN, MarkovOptions, TargetStatistics
from learnability.verify.engines.markov.targets import analysed, followed, for_each_target


def statistics(problem: Problem[Enumeration], wanted: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """The figures for each target."""
    if wanted.noise:
        return followed(
            problem, wanted, partial(statistics, problem), process(problem.space, problem.learner)
        )
    order = problem.learner.order(problem.space)
    task = partial(_solve_target, problem.space, order, problem.accept_supersets, wanted)
    return for_each_target(problem, partial(problem.executor.map, task, label="targets"))


def _solve_target(
    space: Space, order: Indices, accept_supersets: bool, wanted: MarkovOptions, target: int
) -> TargetStatistics:
    speech, goals = Speech.of(space, target), space.goals(target, accept_supersets)
    if wanted.only_moments:
        return _moments(order, speech, goals, wanted)
    return analysed(space, lambda _, exact: _chain(order, speech, goals, exact), wanted, target)


def _moments(order: Indices, speech: Speech, goals: Mask, wanted: MarkovOptions) -> TargetStatistics:
    """The statistics in closed form, with no subtraction.

    The learner ends on the first grammar that parses all that it hears. If that is no goal, time stops at
    once. Otherwise the inputs are a sum of independent geometric waits, one for each grammar before it.
    """
    inputs = speech.by_class()
    generates = inputs.generates(speech.space)[order]
    end = int(generates.all(axis=1).argmax())
    success = float(goals[order[end]])
    passed = generates[: end if success else 0]
    errors, roundings = inputs.mass(~passed), inputs.roundings
    found = TargetStatistics({}, success, fsum((1 / errors).tolist()), (roundings + 3) * UNIT_ROUNDOFF)
    if wanted.sd:
        variance = fsum((inputs.mass(passed) / errors / errors).tolist())
        found = replace(found, sd=sqrt(variance), bounds={"sd": (2 * roundings + 4) * UNIT_ROUNDOFF})
    if wanted.conditional and success:
        bounds = found.bounds | {"inputs_if_success": (roundings + 3) * UNIT_ROUNDOFF}
        found = replace(found, inputs_if_success=found.inputs, bounds=bounds)
    return found


def process(space: Space, learner: Enumeration) -> ProcessBuilder:
    """The learner's process for any speech."""
    return partial(_process, learner.order(space))


def _process(
    order: Indices, speech: Speech, target: int | None = None, accept_supersets: bool = False
) -> Process:
    goals = np.zeros(len(order), np.bool_) if target is None else speech.space.goals(target, accept_supersets)
    return Process([_chain(order, speech, goals, exact=False)], partial(holding_one, np.arange(len(order))))


def _chain(order: Indices, speech: Speech, goals: Mask, exact: bool) -> Chain:
    """The chain in which each grammar but the last is left for the next, on an input that it cannot parse."""
    inputs, head = speech.by_class(exact), np.arange(len(order)) == order[0]
    errors = inputs.mass(~inputs.generates(speech.space)[order[:-1]])
    return Chain(order[:-1], order[1:], errors, head, goals, roundings=inputs.roundings)
