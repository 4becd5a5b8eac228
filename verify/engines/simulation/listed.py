"""Simulating a learner on the targets of a listed space."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from learnability.learners.runs import Learner
from learnability.spaces.grammars import Selection
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem, order_asked
from learnability.verify.engines.simulation.results import Outcomes, Plan, Simulation, TargetRuns, joined
from learnability.verify.engines.simulation.sampler import Batch, Sampler

RUNS_AT_ONCE, BATCHES_AT_ONCE = 2**24, 2**12  # whose outcomes are in memory together


def simulate(
    problem: Problem[Learner],
    plan: Plan,
    sampler: Sampler,
    scope: Sequence[str] = (),
    asked: Selection | None = None,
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
    runs = [runs[n] for n in order_asked(space, problem.targets, asked)]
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
    firsts, waiting = range(0, plan.runs, sampler.batch_size(plan)), iter(targets)
    at_once = max(1, min(RUNS_AT_ONCE // plan.runs, BATCHES_AT_ONCE // len(firsts)))
    while some := list(islice(waiting, at_once)):
        items = [(target, first) for target in some for first in firsts]
        done = iter(problem.executor.map(task, items, label="simulating", threads=sampler.compiled))
        for _ in some:
            yield _with_names(problem.space, plan.summary({}, joined(list(islice(done, len(firsts))))))


def _with_names(space: Space, runs: TargetRuns) -> TargetRuns:
    """The statistics, with the space's names for the grammars on which runs ended."""
    if not runs.failures:
        return runs
    failures = [replace(end, grammar=space.grammar(space.index(end.grammar))) for end in runs.failures]
    return replace(runs, failures=failures)


def _batch(
    space: Space, accept_supersets: bool, sampler: Sampler, plan: Plan, item: tuple[int, int]
) -> Outcomes:
    """Simulate one batch. `item` is its target and the number of its first run."""
    target, first = item
    runs = min(sampler.batch_size(plan), plan.runs - first)
    noisy = Speech.of(space, target, plan.noise) if plan.noise else None
    rng = plan.rng(target, first)
    return sampler.sample(Batch(space, target, accept_supersets, runs, plan.inputs, rng, noisy))
