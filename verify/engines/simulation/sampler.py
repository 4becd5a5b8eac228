"""How one batch of runs on one target is simulated, and the two ways that need no family."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from math import ceil
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from learnability.learners.runs import Step
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.spaces.errors import InputError
from learnability.spaces.repeatability import seeded_globally
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.spaces.user_code import running, wrong_value
from learnability.verify.engines.simulation.results import FAILED, Outcomes, Plan

SLICE = 2**19  # inputs in one call of a kernel, between which Ctrl-C is heard
LEAST_WORK = 2**22  # the inputs that a batch may hear, under which dividing it costs more than it saves


@dataclass(frozen=True)
class Batch:
    """The runs on one target that are simulated together, each of up to `inputs` inputs.

    A run succeeds if it ends on goals, and has needed the inputs until it last came to them.
    """

    space: Space
    target: int
    accept_supersets: bool
    runs: int
    inputs: int
    rng: np.random.Generator
    other_speech: Speech | None = None  # what is heard, if not just the target's own forms

    @cached_property
    def speech(self) -> Speech:
        """What is heard."""
        return self.other_speech or Speech.of(self.space, self.target)

    @property
    def noisy(self) -> bool:
        """Whether inputs may come from outside the target, so that a run may leave a goal or a trap."""
        return self.other_speech is not None

    def goals(self) -> Mask:
        """The grammars on which a run succeeds."""
        return self.space.goals(self.target, self.accept_supersets)

    def keys(self) -> Bits:
        """A key to the random numbers of each run."""
        return self.rng.integers(2**64, size=self.runs, dtype=np.uint64)


class Sampler(NamedTuple):
    """A way to simulate a batch, and how runs are divided into batches. Seeded results depend on both."""

    sample: Callable[[Batch], Outcomes]  # for each run, the input after which it had succeeded, or `FAILED`
    size: int  # the most runs in a batch
    compiled: bool = False  # whether it releases the GIL, so that threads can share the work
    batches: int = 1  # into how many batches even a few runs are divided, if they may be long

    def batch_size(self, plan: Plan) -> int:
        """The runs in each batch of a plan."""
        return min(self.size, max(ceil(plan.runs / self.batches), LEAST_WORK // max(plan.inputs, 1)))


@runtime_checkable
class Simulating(Protocol):
    """A user's learner that simulates many runs by itself."""

    def simulate(
        self, space: Space, target: int, goals: Mask, *, runs: int, inputs: int, rng: np.random.Generator
    ) -> Indices:
        """For each run, the inputs that it needed, or −1 if it failed."""


def own_simulation(learner: Simulating, run: Callable[..., Iterator[Step]], batch: Batch) -> Indices:
    """Simulate a batch by the learner's own method, and check what it returns.

    That method draws from the target's whole language, so with gaps or noise `run` is used instead.
    """
    if batch.noisy or batch.space.has_gaps:
        return step_by_step(run, batch)
    simulate = partial(learner.simulate, batch.space, batch.target, batch.goals(), inputs=batch.inputs)

    def trial() -> object:
        with seeded_globally():
            return np.asarray(simulate(runs=min(batch.runs, 4), rng=np.random.default_rng(0))).tolist()

    with running(learner.simulate):
        is_repeatable = trial() == trial()
        given = simulate(runs=batch.runs, rng=batch.rng)
        needed = np.asarray(given)
        whole_numbers = needed.shape == (batch.runs,) and needed.dtype.kind in "iu"
        if not (whole_numbers and ((needed >= FAILED) & (needed <= batch.inputs)).all()):
            raise wrong_value(given, f"Return {batch.runs:,} whole numbers from -1 to {batch.inputs:,}")
        if not is_repeatable:
            raise InputError(
                "it gave two different results from the same rng. Set up everything that it learns at the "
                "top of simulate, and draw only with rng."
            )
    return needed.astype(np.intp)


def step_by_step(run: Callable[..., Iterator[Step]], batch: Batch) -> Indices:
    """Simulate a batch through `Analysis.run`. A run succeeds if it ends with some grammars, all goals."""
    space, target, rng = batch.space, batch.target, batch.rng
    goals, needed = batch.goals(), np.full(batch.runs, FAILED)
    for number in range(batch.runs):
        forms, heard = islice(batch.speech.stream(rng), batch.inputs), 0
        for step in run(space, forms, rng=rng, target=target, accept_supersets=batch.accept_supersets):
            heard += step.form is not None
            if not (len(step.holds) and goals[step.holds].all()):
                needed[number] = FAILED
            elif needed[number] == FAILED:
                needed[number] = heard
    return needed
