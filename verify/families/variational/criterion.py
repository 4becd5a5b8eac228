"""When a learner with weights has succeeded, and what is reported of its weights.

With G the mass of the goals and L that of the legal grammars, a drawn grammar is a goal with chance G / L.
So the learner has succeeded when the *margin* G − (1 − tolerance) × L is not negative.

The margin need not be computed after every input. It is the expectation, over independent draws of the
values, of a function whose range has length 1. An input moves each of the n parameters' weights by at most
the rate in total variation, and so moves the margin by at most n × rate.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from learnability.learners.variational import WeightLearner
from learnability.learners.weights import NO_LEGAL_GRAMMAR, first_values, initial_weights
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Parameters
from learnability.verify.engines.jit import inlined
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.simulation.weights import WeightedRuns
from learnability.verify.families.variational.diagrams import (
    TERMINALS,
    likeliest_by_row,
    mass,
    masses_by_row,
)


class Criterion(NamedTuple):
    """The diagrams of the goals and of the legal grammars, with what else the test of success needs."""

    goals: Indices
    legal: Indices
    tolerance: float
    step: float  # the most that one input moves the margin
    masses: Floats  # room for the mass of each node

    @staticmethod
    def of(learner: WeightLearner, parameters: Parameters, goals: Indices, legal: Indices) -> "Criterion":
        """The criterion of a learner, given the two diagrams."""
        masses = np.empty(max(len(goals), len(legal)) + TERMINALS)
        return Criterion(goals, legal, learner.tolerance, len(parameters) * learner.rate, masses)

    def goal_chances(self, weights: Floats) -> Floats:
        """For each row of weights, the chance that the grammar that they draw is a goal."""
        return np.minimum(masses_by_row(self.goals, weights) / masses_by_row(self.legal, weights), 1)

    def start(self, learner: WeightLearner, parameters: Parameters, runs: int) -> tuple[Floats, Indices]:
        """The weights of some runs before any input, and for each 0 if it has succeeded, or `FAILED`."""
        weights = initial_weights(parameters, learner.initial)[None]
        if not masses_by_row(self.legal, weights)[0]:
            raise InputError(NO_LEGAL_GRAMMAR)
        succeeded = self.goal_chances(weights)[0] >= 1 - self.tolerance
        return weights.repeat(runs, axis=0), np.full(runs, 0 if succeeded else FAILED)

    def sums(self, weights: Floats) -> Floats:
        """The sum over some runs of each weight, and then of the chance of a goal."""
        return np.append(weights.sum(axis=0), self.goal_chances(weights).sum())

    def ended(self, parameters: Parameters, needed: Indices, weights: Floats, course: Floats) -> WeightedRuns:
        """The record of some runs, given their final weights, and their `sums` at each checkpoint."""
        failed = weights[needed == FAILED]
        likeliest = likeliest_by_row(self.legal, failed)
        numbers = likeliest.nonzero()[1].reshape(len(failed), len(parameters))
        settings = numbers - first_values(parameters)[:-1]
        chances = np.take_along_axis(failed, numbers, axis=1).prod(axis=1) / masses_by_row(self.legal, failed)
        is_goal = masses_by_row(self.goals, likeliest) > 0
        ends = list(zip(map(tuple, settings.tolist()), is_goal.tolist(), strict=True))
        end_chances = dict.fromkeys(ends, 0.0)
        for end, chance in zip(ends, chances.tolist(), strict=True):
            end_chances[end] += chance
        return WeightedRuns(needed, parameters, course, Counter(ends), end_chances)


@inlined
def judge(criterion: Criterion, weights: Floats) -> tuple[bool, int]:
    """Whether the weights meet the criterion, and a number of further inputs that cannot change that."""
    margin = mass(criterion.goals, weights, criterion.masses)
    margin -= (1 - criterion.tolerance) * mass(criterion.legal, weights, criterion.masses)
    return margin >= 0, int(0.99 * abs(margin) / criterion.step)  # 0.99 allows for rounding
