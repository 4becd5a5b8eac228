"""How do many seeded learners do?"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np

from learnability.learners.catalog import DesignLike, LearnerLike, load_learner
from learnability.learners.options import LearnerOptions
from learnability.spaces.catalog import SpaceLike, load_space, open_space
from learnability.spaces.files.guard import guarding
from learnability.spaces.files.weights import reweighted
from learnability.spaces.grammars import Selection
from learnability.verify.engines.simulation.results import Plan, Simulation
from learnability.verify.families import simulating
from learnability.verify.parallel.executor import Executor


@guarding()
def simulate(
    space: SpaceLike,
    learner: LearnerLike | None = None,
    *,
    design: DesignLike | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
    runs: int = 1000,
    inputs: int = 10_000,
    seed: int = 0,
    confidence: float = 0.95,
    weights: str | PathLike[str] | Mapping[str, float] | None = None,
    missing_weight: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
    base: Path = Path(),
    **options: Unpack[LearnerOptions],
) -> Simulation:
    """For each target, let `runs` learners hear up to `inputs` forms, and count those that succeed.

    The same seed gives the same result for any `jobs`. Input paths are relative to `base`.

    >>> (found,) = simulate("gibson-wexler", "tla", target="spec=first,comp=final,v2=no").targets
    >>> found.runs, 0.5 < found.success < 0.7
    (1000, True)
    """
    plan, executor = Plan(runs, inputs, seed, confidence), Executor(jobs, scheduler)
    runner = load_learner(learner, design, base=base, encoding=encoding, **options)
    opened = open_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    if weights is not None or missing_weight is not None:
        listed = load_space(opened)
        corpus = base / weights if isinstance(weights, str | PathLike) else weights
        targets = np.flatnonzero(listed.select(target))
        opened = reweighted(listed, corpus, missing_weight=missing_weight, targets=targets, encoding=encoding)
    return simulating.simulate(
        opened, runner, plan, target, accept_supersets=accept_supersets, executor=executor
    )
