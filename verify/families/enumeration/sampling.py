"""Seeded runs of enumeration, which jump from one error to the next."""

from functools import partial

import numpy as np

from learnability.learners.enumeration import Enumeration
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.simulation.sampler import Batch, Sampler


def sampler(space: Space, learner: Enumeration) -> Sampler:
    """The sampler of an enumerating learner."""
    return Sampler(partial(_sample, learner.order(space)), 2**14)


def _sample(order: Indices, batch: Batch) -> Indices:
    """Each grammar is held for a geometric number of inputs, until one never errs or the list ends."""
    goals, speech = batch.goals()[order], batch.speech
    errors = np.zeros(len(order))
    for c, chance in zip(speech.classes.tolist(), speech.class_chances.tolist(), strict=True):
        errors += chance * ~batch.space.generators(c)[order]
    errors[-1] = 0
    needed, heard = np.full(batch.runs, FAILED), np.zeros(batch.runs)
    for is_goal, error in zip(goals.tolist(), errors.clip(max=1).tolist(), strict=True):
        arrives = heard <= batch.inputs
        if is_goal:
            first = arrives & (needed == FAILED)
            needed[first] = heard[first]
        else:
            needed[arrives] = FAILED
        if not (error and arrives.any()):
            break
        heard += batch.rng.geometric(error, batch.runs)
    return needed
