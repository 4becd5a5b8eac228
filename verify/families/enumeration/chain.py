"""Success and inputs of enumeration. Its chain is a path down its list."""

from fractions import Fraction
from functools import partial

import numpy as np

from learnability.learners.enumeration import Enumeration
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.statistics import PLAIN, MarkovOptions, TargetStatistics
from learnability.verify.engines.markov.targets import analysed, for_each_target
from learnability.verify.families.search.inputs import Inputs, Numbers, inputs_of, with_noise


def statistics(problem: Problem[Enumeration], wanted: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """The figures for each target."""
    order = problem.learner.order(problem.space)
    task = partial(_solve_target, problem.space, order, problem.accept_supersets, wanted)
    return for_each_target(problem, partial(problem.executor.map, task, label="targets"))


def _solve_target(
    space: Space, order: Indices, accept_supersets: bool, wanted: MarkovOptions, target: int
) -> TargetStatistics:
    head, goals = np.arange(len(space)) == order[0], space.goals(target, accept_supersets)

    def errors(inputs: Inputs) -> Numbers:
        """The chance that each grammar but the last cannot parse an input, and so is left."""
        return inputs.mass(~inputs.generates(space)[order[:-1]])

    def build(target: int, exact: bool) -> Chain:
        inputs = inputs_of(space, target, exact)
        return Chain(order[:-1], order[1:], errors(inputs), head, goals, roundings=inputs.roundings)

    def noisy(target: int) -> Chain:
        probability = with_noise(space, target, wanted.noise or Fraction(0), errors)
        return Chain(order[:-1], order[1:], probability, head, goals)

    return analysed(space, build, noisy, wanted, target)
