"""`simulate` on a space that is not listed. Forms come from the space's own sampler."""

from functools import partial
from itertools import islice

import numpy as np

from learnability.spaces.grammars import Selection, alternatives, read_values
from learnability.spaces.symbolic.space import SymbolicSpace, named
from learnability.verify.core.problem import SUPERSETS_ACCEPTED
from learnability.verify.core.text import count
from learnability.verify.engines.simulation.results import Outcomes, Plan, Simulation, joined
from learnability.verify.engines.symbolic.question import Question
from learnability.verify.engines.symbolic.sampling import (
    SymbolicSampler,
    Teacher,
    combinations,
    every_grammar,
    random_grammars,
)
from learnability.verify.engines.symbolic.solving import Budget
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import Solver

MAX_TARGETS = 64  # combinations; from a larger selection, SAMPLED targets are drawn
SAMPLED = 4
BATCH = 500  # runs; seeded results depend on it


def simulate(
    space: SymbolicSpace,
    name: str,
    plan: Plan,
    sampler: SymbolicSampler,
    *,
    target: Selection | None,
    accept_supersets: bool,
    executor: Executor,
) -> Simulation:
    """Simulate the named learner on each selected target or, if there are many, on a few random ones."""
    question = Question(space, Budget(Solver()))
    question.selected(question.target, target)  # refuses a selection that no legal grammar meets
    targets, drawn = _targets(space, target, plan)
    firsts = range(0, plan.runs, BATCH)
    task = partial(_batch, space, sampler, plan, accept_supersets)
    done = iter(executor.map(task, [(row, first) for row in targets for first in firsts], label="simulating"))
    found = [
        plan.summary(named(space.parameters, row), joined(list(islice(done, len(firsts))))) for row in targets
    ]
    scope = [count(len(targets), "target")]
    if drawn:
        scope[0] += " drawn at random; name others with --target"
    if accept_supersets:
        scope.append(SUPERSETS_ACCEPTED)
    return Simulation(space.name, name, "; ".join([*scope, *space.scope]), plan, found)


def _targets(space: SymbolicSpace, target: Selection | None, plan: Plan) -> tuple[list[list[int]], bool]:
    """The targets, and whether they are a sample."""
    selection = [read_values(space.parameters, values) for values in alternatives(target)] or [{}]
    if sum(combinations(space, settings) for settings in selection) <= max(MAX_TARGETS, len(selection)):
        return every_grammar(space, selection).tolist(), False
    sample = list(islice(random_grammars(space, selection, plan.rng()), SAMPLED))
    return np.unique(sample, axis=0).tolist(), True


def _batch(
    space: SymbolicSpace,
    sampler: SymbolicSampler,
    plan: Plan,
    accept_supersets: bool,
    item: tuple[list[int], int],
) -> Outcomes:
    """Simulate one batch, whose random numbers depend on the seed, the target and the first run alone."""
    row, first = item
    teacher = Teacher(space, named(space.parameters, row), accept_supersets, plan.rng(*row, first))
    return joined(list(islice(sampler(teacher, plan.inputs), min(BATCH, plan.runs - first))))
