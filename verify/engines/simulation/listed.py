"""Simulating a learner on the targets of a listed space."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.simulation.results import Plan, Simulation, TargetRuns
from learnability.verify.engines.simulation.sampler import Batch, Sampler

AT_ONCE = 2**24  # runs whose outcomes are in memory together


def simulate(
    problem: Problem[Learner], plan: Plan, sampler: Sampler, scope: Sequence[str] = ()
) -> Simulation:
    """Simulate each target. Its runs depend on the plan and the target alone.

    In a space without weights, equivalents share the runs of the space's first grammar with their language.
    """
    space = problem.space
    summaries = partial(_summaries, problem, plan, sampler)
    if space.weights is None:
        first = space.language_grammar[space.language_of]
        found = problem.solve_once(lambda targets: summaries(first[targets].tolist()))
    else:
        found = list(summaries(problem.targets.tolist()))
    runs = [replace(each, target=space.grammar(t)) for t, each in zip(problem.targets, found, strict=True)]
    if plan.noise:
        scope = [
            *scope,
            f"{plan.noise:g} of the inputs are noise, and a run must be on a goal after the last",
        ]
    return Simulation(space.name, problem.learner.name, problem.scope(*scope), plan, runs)


def _summaries(
    problem: Problem[Learner], plan: Plan, sampler: Sampler, targets: list[int]
) -> Iterator[TargetRuns]:
    """The statistics of each target's runs, in order."""
    task = partial(_batch, problem.space, problem.accept_supersets, sampler, plan)
    firsts, waiting = range(0, plan.runs, sampler.size), iter(targets)
    while some := list(islice(waiting, max(1, AT_ONCE // plan.runs))):
        items = [(target, first) for target in some for first in firsts]
        done = iter(problem.executor.map(task, items, label="simulating", threads=sampler.compiled))
        for _ in some:
            yield plan.summary({}, np.concatenate(list(islice(done, len(firsts)))))


def _batch(
    space: Space, accept_supersets: bool, sampler: Sampler, plan: Plan, item: tuple[int, int]
) -> Indices:
    """Simulate one batch. `item` is its target and the number of its first run."""
    target, first = item
    runs = min(sampler.size, plan.runs - first)
    noisy = Speech.of(space, target, plan.noise) if plan.noise else None
    rng = plan.rng(target, first)
    return sampler.sample(Batch(space, target, accept_supersets, runs, plan.inputs, rng, noisy))
