"""Success and inputs of enumeration. Its chain is a path down its list."""

from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnability.learners.enumeration import Enumeration
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.statistics import PLAIN, MarkovOptions, TargetStatistics
from learnability.verify.engines.markov.targets import analysed, for_each_target
from learnability.verify.families.search.transitions import Inputs, inputs_of, mixed


def statistics(problem: Problem[Enumeration], wanted: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """The figures for each target."""
    task = partial(
        _one, problem.space, problem.learner.order(problem.space), problem.accept_supersets, wanted
    )
    return for_each_target(problem, partial(problem.executor.map, task, label="targets"))


def _one(
    space: Space, order: Indices, accept_supersets: bool, wanted: MarkovOptions, target: int
) -> TargetStatistics:
    head, goals = np.arange(len(space)) == order[0], space.goals(target, accept_supersets)

    def errors(inputs: Inputs) -> NDArray[Any]:
        return inputs.mass(~inputs.generates(space)[order[:-1]])

    def build(target: int, exact: bool) -> Chain:
        inputs = inputs_of(space, target, exact)
        return Chain(order[:-1], order[1:], errors(inputs), head, goals, None, inputs.roundings)

    def noisy(target: int) -> Chain:
        return Chain(
            order[:-1], order[1:], mixed(space, target, wanted.noise or Fraction(0), errors), head, goals
        )

    return analysed(space, build, noisy, wanted, target)
