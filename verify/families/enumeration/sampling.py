"""Seeded runs of enumeration, which jump from one error to the next."""

from functools import partial

import numpy as np

from learnability.learners.enumeration import Enumeration
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.inputs import class_chances
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.simulation.sampler import Batch, Sampler


def sampler(space: Space, learner: Enumeration) -> Sampler:
    """The sampler of an enumerating learner."""
    return Sampler(partial(_sample, learner.order(space)), 2**14)


def _sample(order: Indices, batch: Batch) -> Indices:
    """Each grammar ahead of the first goal is held for a geometric number of inputs."""
    goals, (classes, chances) = batch.goals()[order], class_chances(batch.space, batch.target)
    ahead = order[: goals.argmax()]
    errors = np.zeros(len(ahead))
    for c, chance in zip(classes.tolist(), chances.tolist(), strict=True):
        errors += chance * ~batch.space.generators(c)[ahead]
    if not (goals.any() and errors.all()):
        return np.full(batch.runs, FAILED)
    needed = np.zeros(batch.runs)
    for error in errors.clip(max=1).tolist():
        needed += batch.rng.geometric(error, batch.runs)
    return np.where(needed <= batch.inputs, needed, FAILED).astype(np.intp)
