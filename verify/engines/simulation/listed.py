"""Simulating a learner on the targets of a listed space."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from learnability.learners.maturation import Maturational
from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.engines.simulation.batches import Batch, Simulator, simulator
from learnability.verify.engines.simulation.inputs import first_alike
from learnability.verify.engines.simulation.results import Plan, Simulation

AT_ONCE = 2**24  # runs whose outcomes are in memory together


def simulate(problem: Problem[Learner], plan: Plan) -> Simulation:
    """Each target's runs depend on the plan and the target alone. Unweighted equivalents share theirs."""
    space, learner = problem.space, problem.learner
    way = simulator(space, learner)
    alike = first_alike(space)
    task = partial(_batch, space, problem.accept_supersets, way, plan)
    firsts, found = range(0, plan.runs, way.size), {}
    waiting = iter(np.unique(alike[problem.targets]).tolist())
    while targets := list(islice(waiting, max(1, AT_ONCE // plan.runs))):
        items = [(target, first) for target in targets for first in firsts]
        done = iter(problem.executor.map(task, items, label="simulating", threads=way.compiled))
        for target in targets:
            found[target] = plan.summary({}, np.concatenate(list(islice(done, len(firsts)))))
    runs = [replace(found[alike[target]], target=space.grammar(target)) for target in problem.targets]
    timetable = [learner.timetable()] if isinstance(learner, Maturational) else []
    return Simulation(space.name, learner.name, problem.scope(*timetable), plan, runs)


def _batch(
    space: Space, accept_supersets: bool, way: Simulator, plan: Plan, item: tuple[int, int]
) -> Indices:
    target, first = item
    runs = min(way.size, plan.runs - first)
    return way.simulate(Batch(space, target, accept_supersets, runs, plan.inputs, plan.rng(target, first)))
