"""Learners with a weight for each value: Yang's (2002) variational learner, and Jarosz's (2015) learner.

On an input, both move each weight w to (1 − rate) × w + rate × R, and they differ in the reward R. Either
has succeeded once a grammar drawn by its weights is a goal with a chance of at least 1 − tolerance.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from learnability.learners.runs import Step
from learnability.learners.weights import (
    Initial,
    first_values,
    grammar_chances,
    initial_weights,
    log_products,
    normalized,
    read_initial,
    value_numbers,
)
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import named_weights, show
from learnability.spaces.space import Space

Rule: TypeAlias = Literal["reward-only", "reward–penalty", "expectation-driven"]
InitialLike: TypeAlias = str | Sequence[str] | Mapping[str, Mapping[str, float]] | None

LEAST_WEIGHT = 1e-100  # a weight shrinks no further, so that rounding never takes a value away for good


def move(weights: Floats, rewards: Floats, rate: float) -> None:
    """Move the weights toward the rewards. This and `reward_rivals` are loops, which Numba can compile."""
    for v in range(len(weights)):
        weights[v] = weights[v] * (1 - rate if weights[v] > LEAST_WEIGHT else 1.0) + rate * rewards[v]


def reward_rivals(rewards: Floats, first: Indices) -> None:
    """Yang's penalty: share out the reward of 1 that each tried value has evenly among its rivals."""
    for p in range(len(first) - 1):
        rivals = first[p + 1] - first[p] - 1
        if rivals > 0:
            for v in range(first[p], first[p + 1]):
                rewards[v] = (1 - rewards[v]) / rivals


def expected_values(weights: Floats, parsers: Indices) -> Floats | None:
    """Jarosz's reward: each value's chance, given that the drawn grammar is one of these, if it can be."""
    logs = log_products(weights, parsers)
    if not np.isfinite(logs).any():
        return None
    return np.asarray(
        np.bincount(parsers.ravel(), normalized(logs).repeat(parsers.shape[1]), len(weights)), np.float64
    )


@dataclass(frozen=True)
class WeightLearner:
    """A learner that holds a weight for each value, and moves the weights by one of three rules."""

    name: str
    rule: Rule
    rate: float
    tolerance: float
    initial: Initial = ()

    def update(self, space: Space, weights: Floats, form: str, rng: np.random.Generator) -> str:
        """Move the weights on hearing one form, and say what happened."""
        grammars, parsers = value_numbers(space), space.parsers(form)
        if self.rule == "expectation-driven":
            rewards = expected_values(weights, grammars[parsers])
            if rewards is None:
                return "can draw no grammar that parses it"
            move(weights, rewards, self.rate)
            return f"now {_leading(space, weights)}"
        tried = rng.choice(len(space), p=grammar_chances(space, weights))
        event = f"tries {show(space.grammar(tried))}, which {'parses it' if parsers[tried] else 'fails'}"
        if not parsers[tried] and self.rule == "reward-only":
            return event
        rewards = np.zeros_like(weights)
        rewards[grammars[tried]] = 1
        if not parsers[tried]:
            reward_rivals(rewards, first_values(space.parameters))
        move(weights, rewards, self.rate)
        return f"{event}; now {_leading(space, weights)}"

    def holds(self, chances: Floats, goals: Mask | None = None) -> Indices:
        """The fewest grammars that are drawn with chance 1 − tolerance, and only goals if those suffice."""
        if goals is not None and chances[~goals].sum() <= self.tolerance:
            chances = chances * goals
        likeliest = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances)]
        return np.sort(likeliest[: np.searchsorted(chances[likeliest].cumsum(), 1 - self.tolerance) + 1])

    def run(
        self,
        space: Space,
        forms: Iterable[str],
        *,
        rng: np.random.Generator,
        target: int | None = None,
        accept_supersets: bool = False,
    ) -> Iterator[Step]:
        """See `Learner.run`. The target has no effect on the weights, but only on what it is said to hold."""
        weights = initial_weights(space.parameters, self.initial)
        goals = None if target is None else space.goals(target, accept_supersets)
        start = _leading(space, weights) if self.initial else "even weights"
        yield Step(None, self.holds(grammar_chances(space, weights), goals), f"starts with {start}")
        for form in forms:
            event = self.update(space, weights, form, rng)
            yield Step(form, self.holds(grammar_chances(space, weights), goals), event)


def _leading(space: Space, weights: Floats) -> str:
    """The heaviest value of each parameter, with its weight."""
    return ", ".join(
        f"{parameter}={max(own, key=own.__getitem__)} {max(own.values()):.3f}"
        for parameter, own in named_weights(space.parameters, weights).items()
    )


def variational(
    *, rate: float = 0.02, penalty: bool = False, tolerance: float = 0.02, initial: InitialLike = None
) -> WeightLearner:
    """Yang's learner draws a grammar for each input, and rewards its values if it parses the input.

    With `penalty`, it rewards their rivals if it does not.
    """
    return _learner("reward–penalty" if penalty else "reward-only", rate, tolerance, read_initial(initial))


def expectation_driven(
    *, rate: float = 0.02, tolerance: float = 0.02, initial: InitialLike = None
) -> WeightLearner:
    """Jarosz's learner rewards each value by its chance, given that the drawn grammar generates the input."""
    return _learner("expectation-driven", rate, tolerance, read_initial(initial))


def _learner(rule: Rule, rate: float, tolerance: float, initial: Initial) -> WeightLearner:
    """The learner with these options, if they are sound."""
    if not 0 < rate < 1:
        raise InputError(f"the rate must lie between 0 and 1, like 0.02, not {rate}.")
    if not 0 < tolerance < 0.5:
        raise InputError(f"the tolerance must lie between 0 and 0.5, like 0.02, not {tolerance}.")
    if rate * tolerance < 1e-13:
        raise InputError("with so small a rate and tolerance, rounding would stall the weights. Raise one.")
    options = f"rate {rate:g}, tolerance {tolerance:g}"
    if initial:
        options += ", from " + " ".join(f"{values}@{weight:g}" for values, weight in initial)
    name = f"{rule} ({options})" if rule == "expectation-driven" else f"variational ({rule}, {options})"
    return WeightLearner(name, rule, float(rate), float(tolerance), initial)
