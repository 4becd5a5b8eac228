from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnability.learners.enumeration import Enumeration, subsets_first
from learnability.verify import markov
from learnability.verify.families.enumeration import chain
from learnability.verify.families.enumeration.arrival import Arrival
from learnability.verify.strategies import spaces


@given(spaces(), st.booleans(), st.data())
@settings(max_examples=40)
def test_the_closed_forms_are_within_their_bounds_of_the_chain_in_fractions(space, supersets, data):
    order = np.array(data.draw(st.permutations(range(len(space)))))
    options = {"accept_supersets": supersets, "sd": True, "conditional": True, "jobs": 1}
    floats, exact = (markov(space, Enumeration(lambda _: order), exact=e, **options) for e in (False, True))
    for near, true in zip(floats.targets, exact.targets, strict=True):
        assert near.success == true.success and not near.unknown
        assert abs(Fraction(near.inputs) - true.inputs) <= Fraction(near.error_bound) * true.inputs
        assert near.sd == pytest.approx(true.sd, rel=near.bounds["sd"] + true.bounds["sd"], abs=0)
        assert near.inputs_if_success == (near.inputs if true.success else None)


@pytest.mark.parametrize("ordering", [subsets_first, lambda space: np.arange(len(space))[::-1]])
def test_curves_and_quantiles_by_the_recurrence_are_those_of_the_chain(ordering, monkeypatch):
    options = {"curve": True, "inputs": 400, "quantile": 0.9, "jobs": 1}
    alone = markov("six-parameter", Enumeration(ordering), **options).targets
    monkeypatch.setattr(chain, "MIN_COMPILED_WORK", 0)
    monkeypatch.setattr(chain, "analysed", lambda *_: pytest.fail("the chain was solved"))
    for one, found in zip(
        alone, markov("six-parameter", Enumeration(ordering), **options).targets, strict=True
    ):
        assert (found.success, found.inputs) == pytest.approx((one.success, one.inputs), rel=1e-9)
        assert dict(found.curve) == pytest.approx(dict(one.curve), abs=found.bounds["on_goal"] + 1e-11)
        assert found.quantile == one.quantile


def test_an_arrival_whose_first_chance_is_too_small_for_a_float():
    """With equal chances, it has arrived if at least so many of the inputs were errors."""
    passed, times = 1500, [1499, 1500, 5800, 6000, 6400]
    arrival = Arrival(np.full(passed, 0.25), np.full(passed, 0.75), roundings=0)
    for time, found in zip(times, arrival.on_goal(times), strict=True):
        too_few = sum(comb(time, errors) * 3 ** (time - errors) for errors in range(passed))
        assert abs(Fraction(found.value) - (1 - Fraction(too_few, 4**time))) <= found.error < 1e-10
