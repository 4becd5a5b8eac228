"""Arrays of Fractions as the rationals of FLINT, which works on long ones many times faster than Python."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from learnability.spaces.class_distribution import Numbers

if TYPE_CHECKING:
    from flint import fmpq


def to_flint(values: Numbers) -> list["fmpq"]:
    """The exact value of each number in a vector."""
    from flint import fmpq

    return [fmpq(*value.as_integer_ratio()) for value in values.tolist()]


def to_fractions(values: Iterable["fmpq"]) -> Numbers:
    """FLINT's rationals as a vector of Fractions."""
    return np.array([Fraction(int(value.p), int(value.q)) for value in values], object)


def rational_mean(values: Numbers, weights: Numbers) -> Fraction:
    """The weighted mean of some Fractions."""
    from flint import fmpq

    states = np.flatnonzero(weights)
    shares, terms = to_flint(weights[states]), to_flint(values[states])
    total = sum((share * term for share, term in zip(shares, terms, strict=True)), fmpq())
    mean: Fraction = to_fractions([total / sum(shares, fmpq())]).item()
    return mean
