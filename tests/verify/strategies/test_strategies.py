from collections import Counter
from itertools import product
from math import prod
from random import Random

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from learnability.spaces.errors import InputError
from learnability.verify.strategies import spaces

FEATURES = ["multivalued", "equivalents", "subsets", "weights", "illegal"]


def features(space):
    languages = [frozenset(space.language(g)) for g in range(len(space))]
    return {
        "multivalued": any(len(values) > 2 for values in space.parameters.values()),
        "equivalents": len(set(languages)) < len(languages),
        "subsets": any(a < b for a, b in product(languages, repeat=2)),
        "weights": space.weights is not None,
        "illegal": len(space) < prod(map(len, space.parameters.values())),
    }


@settings(max_examples=300)
@given(st.data(), st.dictionaries(st.sampled_from(FEATURES), st.booleans()))
def test_features_are_built_to_order(data, order):
    found = features(data.draw(spaces(**order)))
    assert {name: found[name] for name in order} == order


@pytest.mark.parametrize("present", [True, False])
@pytest.mark.parametrize("feature", FEATURES)
def test_the_default_mixes_every_feature_and_shrinks(feature, present):
    space = find(spaces(), lambda space: features(space)[feature] == present)
    assert len(space) <= 4 and len(space.forms) <= 3


def test_options_that_nothing_meets_are_refused():
    with pytest.raises(InputError, match="no space meets"):
        spaces(illegal=True, max_parameters=1)


@pytest.mark.parametrize("seed", range(10))
def test_a_few_spaces_have_three_forms_that_the_same_grammars_generate(seed):
    def largest_class(space):
        return max(Counter(tuple(space.parsers(form)) for form in space.forms).values())

    few = settings(max_examples=30, database=None, derandomize=False, phases=[Phase.generate])
    space = find(spaces(), lambda space: largest_class(space) > 2, settings=few, random=Random(seed))
    assert largest_class(space) > 2
