"""Probability distributions as a user's function gives them, checked and made exact."""

from collections.abc import Hashable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import isfinite, lcm
from numbers import Rational, Real
from typing import TypeAlias

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.user_code import wrong_value

Chance: TypeAlias = int | float | Fraction
Distribution: TypeAlias = dict[Hashable, int | Fraction]  # positive chances that add up to exactly 1

ROUNDING = 1e-14  # how far arithmetic in floats may take a chance from the one that was meant
RAREST = 10**100  # no positive chance is below one in this many


def distribution(given: Mapping[Hashable, object]) -> Distribution:
    """The outcomes that have a positive chance, with exact chances. Floats may miss 1 by their rounding.

    >>> distribution({"stay": 1 - 0.9, "move": 0.9, "never": 0})
    {'stay': Fraction(1, 10), 'move': Fraction(9, 10)}
    """
    chances: Distribution = {}
    total, common, rounded = 0, 1, False  # the sum so far is total / common, which is faster than Fractions
    for outcome, value in given.items():
        if type(value) is Fraction or type(value) is int:
            chance = value
        else:
            chance, rounded = _exact(value), rounded or isinstance(value, float | np.floating)
        numerator, denominator = chance.as_integer_ratio()
        if not numerator:
            continue
        if numerator < 0 or (denominator > RAREST and numerator * RAREST < denominator):
            raise wrong_value(value, "A chance is 0, or from 1e-100 to 1")
        if denominator != common:
            wider = lcm(common, denominator)
            total, numerator, common = total * (wider // common), numerator * (wider // denominator), wider
        total += numerator
        chances[outcome] = chance
    if total == common:
        return chances
    whole = Fraction(total, common)
    if rounded and abs(whole - 1) <= ROUNDING * len(chances):
        return {outcome: chance / whole for outcome, chance in chances.items()}
    raise InputError(
        f"the chances add up to {float(whole) if rounded else whole}, and not to 1. Include the chance of "
        "staying, and if two outcomes are the same state, add their chances."
    )


def _exact(value: object) -> Fraction:
    if isinstance(value, np.bool_):
        return Fraction(bool(value))
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not (isinstance(value, Real | Decimal) and isfinite(value)):
        raise wrong_value(value, "A chance is a number from 0 to 1")
    return Fraction(value) if isinstance(value, Decimal) else _meant(float(value))


def require_no_residue(value: float) -> None:
    """Refuse a float that may be 0 but for rounding. Whether a move is possible must not rest on one."""
    if 0 < abs(value) < ROUNDING:
        raise wrong_value(value, "A float so near 0 may be a rounding error. Compute chances with Fraction")


@lru_cache(maxsize=2**12)
def _meant(value: float) -> Fraction:
    """The simple fraction that a float stands for or, if there is none, the decimal that prints as it."""
    require_no_residue(value)
    simple = Fraction(value).limit_denominator(10**6)
    return simple if abs(simple - value) <= 2**-50 else Fraction(repr(value))
