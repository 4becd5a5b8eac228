"""Success and inputs of enumeration. Its chain is a path down its list."""

from functools import partial

import numpy as np

from learnability.learners.enumeration import Enumeration
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import Chain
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
    return analysed(space, lambda _, exact: _chain(order, speech, goals, exact), wanted, target)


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
