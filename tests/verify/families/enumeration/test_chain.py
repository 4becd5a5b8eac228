from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnability.learners.enumeration import Enumeration
from learnability.verify import markov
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
