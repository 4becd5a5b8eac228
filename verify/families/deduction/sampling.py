"""Seeded runs of a deductive learner, which jump from one change of belief to the next."""

from functools import partial

from learnability.learners.deductive import Deductive
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.sampler import Batch, Sampler
from learnability.verify.families.deduction.belief_process import BeliefProcess


def sampler(space: Space, learner: Deductive) -> Sampler:
    """The sampler of a deductive learner."""
    return Sampler(partial(_sample, learner), 2**12)


def _sample(learner: Deductive, batch: Batch) -> Indices:
    process = BeliefProcess(learner, batch.speech, batch.goals(), batch.noisy)
    return process.sample(batch.runs, batch.inputs, batch.rng)
