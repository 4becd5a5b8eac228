"""How do many seeded learners do?"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from learnability.learners.catalog import DesignLike, LearnerLike, load_learners
from learnability.learners.options import LearnerOptions, Probability
from learnability.learners.search import probability
from learnability.spaces.arguments import command
from learnability.spaces.catalog import SpaceLike, open_space
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import Selection
from learnability.verify.commands.hearing import Hearing, Weights
from learnability.verify.engines.simulation.results import Plan, Simulation
from learnability.verify.families import simulating
from learnability.verify.parallel.executor import Executor


@guarding()
@command
def simulate(
    space: SpaceLike,
    learner: LearnerLike | Sequence[LearnerLike] | None = None,
    *,
    design: DesignLike | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
    runs: int = 1000,
    inputs: int = 10_000,
    seed: int = 0,
    confidence: float = 0.95,
    curve: bool = False,
    unheard: str | Sequence[str] | None = None,
    weights: Weights | None = None,
    missing_weight: float | None = None,
    noise: Probability | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
    base: Path = Path(),
    **options: Unpack[LearnerOptions],
) -> Simulation:
    """For each target, let `runs` learners hear up to `inputs` forms, and count those that succeed.

    Several learners, or several values of an option such as `rate`, give a comparison. `curve` adds the
    course over time. The same seed gives the same result for any `jobs`. Input paths are relative to `base`.

    >>> (found,) = simulate("gibson-wexler", "tla", target="spec=first,comp=final,v2=no").targets
    >>> found.runs, 0.5 < found.success < 0.7
    (1000, True)
    """
    share = float(probability(noise or 0, "noise"))
    plan, executor = Plan(runs, inputs, seed, confidence, share), Executor(jobs, scheduler)
    runners = load_learners(learner, design, base=base, encoding=encoding, **options)
    opened = open_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    corpus = None
    if hearing := Hearing(unheard, weights, missing_weight, base, encoding):
        opened, corpus = hearing.applied(opened, target)
    found = [
        simulating.simulate(
            opened, runner, plan, target, accept_supersets=accept_supersets, executor=executor
        )
        for runner in runners
    ]
    found = [replace(each, curve=curve) for each in found]
    return replace(found[0], corpus=corpus, comparison=found if len(found) > 1 else [])
