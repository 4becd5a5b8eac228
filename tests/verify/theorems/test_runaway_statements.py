"""A statement that draws at random is refused, and one that is too large to write out is out of budget."""

import random

import pytest

from learnability.spaces.errors import InputError
from learnability.verify import find
from learnability.verify.theorems import check_theorem, theorem


def draws(s):
    return random.random() < 0.5


def seldom_differs(s):
    return s.every(lambda g: random.random() < 1e-9)


def draws_unseen(s):
    return random.Random().random() < 0.5


def draws_on_a_known_space(s):
    return len(s.space) > random.random()


@pytest.mark.parametrize("function", [draws, seldom_differs, draws_unseen, draws_on_a_known_space])
def test_a_property_that_draws_is_named(function):
    with pytest.raises(InputError, match=f"in {function.__name__}: .*draw nothing"):
        find("x", properties={"x": function}, max_parameters=2)


@pytest.mark.parametrize("function", [draws, seldom_differs, draws_unseen])
def test_a_theorem_that_draws_is_named(function):
    with pytest.raises(InputError, match=f"in {function.__name__}: .*draw nothing"):
        check_theorem(theorem(function))


def test_a_draw_that_is_seeded_afresh_is_allowed():
    assert check_theorem(theorem(lambda s: random.Random(0).random() < 1)).verdict == "proved"


def nested(s):
    def either(g, a, b):
        return s.generates(g, a).implies(s.generates(g, a) | s.generates(g, b))

    return s.every_form(lambda a: s.every_form(lambda b: s.every(lambda g: either(g, a, b))))


def test_nested_quantifiers_over_forms_keep_to_the_budget():
    report = check_theorem(theorem(nested, all_sizes=False), budget=0.05, examples=3)
    assert report.verdict == "unknown"
    assert "z3 up to a size: out of budget for 2×2×2, 3×2 values." in report.methods
    found = find("not nested", properties={"nested": nested}, min_parameters=3, budget=0.005)
    assert found.verdict == "unknown"
    assert find("not nested", properties={"nested": nested}, max_parameters=2, budget=0.05).verdict == "none"
