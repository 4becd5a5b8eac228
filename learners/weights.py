"""A weight for each value of each parameter, and the distribution over grammars that follows from them.

The values of all parameters are numbered in one sequence, and the weights are one array in that order. Those
of parameter p are `weights[first[p]:first[p + 1]]`, and add up to 1. A grammar is drawn by drawing a value
for each parameter independently, and again until the values are legal.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from learnability.learners.search import probability
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import NamedWeights, Parameters, read_values
from learnability.spaces.space import Space

Initial: TypeAlias = tuple[tuple[str, float], ...]  # values such as "v2=no", each with its weight

NO_LEGAL_GRAMMAR = "the initial weights give every legal grammar a chance of 0. Use weights above 0."
ROUNDING = 1e-9  # by which the weights that are given for one parameter may miss a sum of 1


def first_values(parameters: Parameters) -> Indices:
    """The number of each parameter's first value, and at the end the count of all values."""
    return np.array([0, *accumulate(map(len, parameters.values()))])


def value_numbers(space: Space) -> Indices:
    """For each grammar, the numbers of its values."""
    return np.ascontiguousarray(space.settings + first_values(space.parameters)[:-1])


def log_products(weights: Floats, grammars: Indices) -> Floats:
    """For each row of value numbers, the logarithm of the product of their weights."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(weights)[grammars].sum(axis=1))


def normalized(logs: Floats) -> Floats:
    """Chances in proportion to the numbers that have these logarithms."""
    scaled = np.exp(logs - logs.max())
    return np.asarray(scaled / scaled.sum())


def grammar_chances(space: Space, weights: Floats) -> Floats:
    """The chance of each grammar that the weights draw it."""
    logs = log_products(weights, value_numbers(space))
    if logs.max() == -np.inf:
        raise InputError(NO_LEGAL_GRAMMAR)
    return normalized(logs)


def read_initial(initial: str | Sequence[str] | Mapping[str, Mapping[str, float]] | None) -> Initial:
    """The initial weights that a user wrote.

    >>> read_initial("v2=no@0.9") == read_initial({"v2": {"no": 0.9}}) == (("v2=no", 0.9),)
    True
    """
    if isinstance(initial, Mapping) and all(isinstance(own, Mapping) for own in initial.values()):
        initial = [f"{p}={value}@{weight}" for p, own in initial.items() for value, weight in own.items()]
    found = []
    for text in initial if isinstance(initial, list | tuple) else filter(None, [initial]):
        if not isinstance(text, str) or text.count("@") != 1:
            raise InputError(f"{text!r} is not an initial weight. Write each by itself, like v2=no@0.9.")
        values, _, weight = text.partition("@")
        found.append((values.strip(), float(probability(weight.strip(), "an initial weight"))))
    return tuple(found)


def initial_weights(parameters: Parameters, initial: Iterable[tuple[str, float]] = ()) -> Floats:
    """The weights at the start. Values that are given none share evenly what their parameter has left.

    >>> initial_weights({"a": ["x", "y", "z"], "b": ["x", "y"]}, [("a=y", 0.5)]).tolist()
    [0.25, 0.5, 0.25, 0.5, 0.5]
    """
    given: NamedWeights = {parameter: {} for parameter in parameters}
    for text, weight in initial:
        for parameter, value in read_values(parameters, text).items():
            if given[parameter].setdefault(value, weight) != weight:
                raise InputError(f"{parameter}={value} is given two initial weights. Keep one.")
    weights = []
    for parameter, values in parameters.items():
        total, others = sum(given[parameter].values()), len(values) - len(given[parameter])
        if total > 1 + ROUNDING or (total < 1 - ROUNDING and not others):
            raise InputError(
                f"the initial weights of {parameter} add up to {total:.10g}. Make them add up to 1, or leave "
                "out a value, which gets the rest."
            )
        share = max(1 - total, 0) / max(others, 1)
        weights += [given[parameter].get(value, share) for value in values]
    return np.array(weights)
