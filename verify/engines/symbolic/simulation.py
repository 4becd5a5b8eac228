"""`simulate` on a space that is not listed. Forms come from the space's own sampler."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from learnability.learners.deductive import olfo
from learnability.learners.designs import Design
from learnability.learners.runs import Learner
from learnability.learners.search import SearchLearner
from learnability.learners.variational import Variational
from learnability.spaces.bits import Indices
from learnability.spaces.errors import LimitError
from learnability.spaces.grammars import Selection, alternatives, read_values
from learnability.spaces.space import Space, Unlisted
from learnability.spaces.symbolic.space import SymbolicSpace, named
from learnability.verify.core.problem import pose
from learnability.verify.core.results import count
from learnability.verify.engines.simulation import listed
from learnability.verify.engines.simulation.results import Plan, Simulation
from learnability.verify.engines.symbolic import runs
from learnability.verify.engines.symbolic.question import Question
from learnability.verify.engines.symbolic.sampling import (
    Teacher,
    combinations,
    every_grammar,
    random_grammars,
)
from learnability.verify.engines.symbolic.solving import Effort
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import Solver

Runs: TypeAlias = Callable[[Teacher, Any, int], Iterator[int]]

MOST_TARGETS = 64  # combinations; from a larger selection, SAMPLED targets are drawn
SAMPLED = 4
BATCH = 500  # runs; seeded results depend on it


def simulate(
    space: Unlisted,
    learner: Learner,
    plan: Plan,
    *,
    target: Selection | None = None,
    accept_supersets: bool = False,
    executor: Executor | None = None,
) -> Simulation:
    """Simulate each selected target or, if there are many, a few that are drawn at random."""
    executor, way = executor or Executor(), _way(learner)
    if not isinstance(space, SymbolicSpace) or space.sampler is None or way is None:
        problem = pose(
            _listed(space, learner), learner, target, accept_supersets=accept_supersets, executor=executor
        )
        return listed.simulate(problem, plan)
    question = Question(space, Effort(Solver()))
    for selection in (target, getattr(learner, "start", None)):
        question.selected(question.target, selection)
    targets, drawn = _targets(space, target, plan)
    firsts = range(0, plan.runs, BATCH)
    task = partial(_batch, space, learner, way, plan, accept_supersets)
    done = iter(executor.map(task, [(row, first) for row in targets for first in firsts], label="simulating"))
    found = [
        plan.summary(named(space.parameters, row), np.concatenate(list(islice(done, len(firsts)))))
        for row in targets
    ]
    scope = [count(len(targets), "target") + " drawn at random; name others with --target" * drawn]
    scope += ["supersets of the target count as goals"] * accept_supersets
    return Simulation(space.name, learner.name, "; ".join([*scope, *space.scope]), plan, found)


def _way(learner: Learner) -> Runs | None:
    """Only the learners named here are taken, so no option of any other is ever ignored."""
    if type(learner) is SearchLearner and not learner.yoked:
        return runs.searching
    if type(learner) is Design and not any(step.compete for step in learner.steps):
        return runs.following
    return runs.varying if type(learner) is Variational else runs.deducing if learner == olfo() else None


def _listed(space: Unlisted, learner: Learner) -> Space:
    try:
        return space.tabulate()
    except LimitError as error:
        raise LimitError(
            f"simulating {learner.name} here means listing the space, and "
            f"{error.message.partition('. ')[0]}. Without a list, simulate needs a symbolic space with a "
            "sampler, and the variational learner, the plain OLFO, a design with no competition, or a search "
            "learner that is not yoked or barred."
        ) from None


def _targets(space: SymbolicSpace, target: Selection | None, plan: Plan) -> tuple[list[list[int]], bool]:
    """The targets, and whether they are a sample."""
    selection = [read_values(space.parameters, values) for values in alternatives(target)] or [{}]
    if sum(combinations(space, settings) for settings in selection) <= max(MOST_TARGETS, len(selection)):
        return every_grammar(space, selection).tolist(), False
    return np.unique(
        list(islice(random_grammars(space, selection, plan.rng()), SAMPLED)), axis=0
    ).tolist(), True


def _batch(
    space: SymbolicSpace,
    learner: Learner,
    way: Runs,
    plan: Plan,
    accept_supersets: bool,
    item: tuple[list[int], int],
) -> Indices:
    """Its random numbers depend on the seed, the target and the first run alone."""
    row, first = item
    teacher = Teacher(space, named(space.parameters, row), accept_supersets, plan.rng(*row, first))
    return np.fromiter(way(teacher, learner, plan.inputs), np.intp, min(BATCH, plan.runs - first))
