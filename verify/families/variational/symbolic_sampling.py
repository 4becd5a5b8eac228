"""Runs of a variational learner on one target of a symbolic space."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learnability.learners.variational import WeightLearner
from learnability.learners.weights import first_values
from learnability.spaces.errors import InputError
from learnability.verify.engines.simulation.results import FAILED, checkpoints
from learnability.verify.engines.simulation.weights import WeightedRuns
from learnability.verify.engines.symbolic.circuits import circuit
from learnability.verify.engines.symbolic.sampling import Teacher
from learnability.verify.engines.symbolic.solving import Budget
from learnability.verify.families.variational.criterion import Criterion
from learnability.verify.families.variational.symbolic_goals import diagram_of_term, goal_term
from learnability.verify.families.variational.symbolic_kernel import Rules, advance
from learnability.verify.smt.queries import Solver

BUDGET = 20  # for finding a target's goals, in about seconds


def runs(learner: WeightLearner, teacher: Teacher, inputs: int) -> Iterator[WeightedRuns]:
    """The records of single runs, without end. A run ends on its first success."""
    space, parameters = teacher.space, teacher.question.values
    goal = goal_term(replace(teacher.question, budget=Budget(Solver(BUDGET))), teacher.target)
    goals, legal = (diagram_of_term(space, parameters, term) for term in (goal, space.legal))
    criterion = Criterion.of(learner, parameters, goals, legal)
    rules = Rules(
        circuit(space, space.rule),
        circuit(space, space.legal),
        sizes=np.array([len(values) for values in space.parameters.values()]),
        first=first_values(parameters),
        positions=np.array([space.parameters[p].index(v) for p in parameters for v in parameters[p]]),
    )
    fixed, times = (rules, criterion, learner.rate, learner.rule == "reward–penalty"), checkpoints(inputs)
    initial, at_start = criterion.start(learner, parameters, 1)
    while True:
        weights, needed = initial.copy(), at_start.copy()
        course, heard = np.empty((len(times), weights.shape[1])), 0
        for checkpoint, time in enumerate(times):
            while heard < time and needed[0] == FAILED:
                used, met = advance(*fixed, weights[0], teacher.ahead(time - heard), teacher.rng)
                if used < 0:
                    raise InputError(
                        f"the learner drew no legal grammar of {space.name} in a million tries. Use prove."
                    )
                teacher.used(used)
                heard += used
                if met:
                    needed[0] = heard
            course[checkpoint] = weights[0]
        yield criterion.ended(parameters, needed, weights, np.c_[course, criterion.goal_chances(course)])
