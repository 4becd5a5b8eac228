"""How often each target's learner hears each form, and how long a step then takes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from learnability.learners.designs import Design
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT

CERTAINTY = 8.5  # a wait is guessed to miss a cue with chance e^−8.5, as if five steps shared the 0.1%


@dataclass(frozen=True)
class Frequencies:
    """The chances of forms, in a row for each group of targets that share a language and its weights."""

    space: Space
    targets: Indices  # the first grammar of each group
    shares: Floats  # of each group, among all the targets

    @staticmethod
    def of(problem: Problem[Design]) -> "Frequencies":
        """The frequencies for a problem's targets."""
        groups = problem.equivalents(weighted=True)
        sizes = np.array([len(group) for group in groups])
        return Frequencies(problem.space, np.array([group[0] for group in groups]), sizes / sizes.sum())

    @property
    def cost(self) -> float:
        """The budget that it takes to list the chances."""
        return len(self.targets) * (0.000_02 + len(self.space.forms) / 4 / WORDS_PER_UNIT)

    @cached_property
    def forms(self) -> "csr_array[np.float64]":
        """For each row, the chance that an input is each form."""
        space = self.space
        numbers = [space.form_numbers(target) for target in self.targets]
        if space.weights is None:
            chances = [np.full(len(own), 1 / len(own)) for own in numbers]
        else:
            chances = [weights / weights.sum() for weights in map(space.form_weights, self.targets)]
        starts = np.cumsum([0, *map(len, numbers)])
        shape = len(numbers), len(space.forms)
        return csr_array((np.concatenate(chances), np.concatenate(numbers), starts), shape=shape)

    @cached_property
    def classes(self) -> "csr_array[np.float64]":
        """For each row, the chance that an input is in each class of forms."""
        count = len(self.space.forms)
        return self.forms @ csr_array((np.ones(count), self.space.form_class, np.arange(count + 1)))


def log_missed(rates: Floats) -> Floats:
    """The logarithm of the chance that one input lacks a cue that has these rates. It is always finite."""
    return np.asarray(np.log1p(-np.minimum(rates, 1 - 1e-15)))


def step_inputs(rates: Floats, shares: Floats, default: Mask, rarest: float | None = None) -> float:
    """An estimate of the inputs that a step takes, summed over its targets with these shares.

    `rates` are the chances that an input fires a `seen` branch. `otherwise` is right for the targets in
    `default`, so the wait must outlast the `rarest` cue of the rest. It is infinite if one of those has none.
    """
    if default.all():
        return 0.0
    if rarest is None:
        rarest = float(rates[~default].min())
    if rarest <= 0:
        return np.inf
    if not default.any():
        return float(shares @ (1 / rates))
    wait = max(1.0, CERTAINTY / -float(log_missed(np.array(rarest))))
    rates = np.maximum(rates, 1e-200)
    return float(shares @ (-np.expm1(wait * log_missed(rates)) / rates))
