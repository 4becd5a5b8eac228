"""Python's `and`, `or`, `all` and `==` never drop a part of a statement unseen."""

import inspect
from contextlib import suppress

import pytest

from learnability.spaces import load_space
from learnability.spaces.errors import InputError, Undetermined
from learnability.verify import find
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems import (
    FirstOrder,
    Model,
    Module,
    Parameter,
    Subspace,
    Truth,
    check_theorem,
    provided,
    theorem,
)
from learnability.verify.theorems.all_sizes import prove_statement
from learnability.verify.theorems.bounded import BoundedCheck
from learnability.verify.theorems.logic.concrete import concrete_model

READINGS = {
    "concrete": lambda stated: stated.ground(concrete_model(Case(load_space("gibson-wexler")))),
    "bounded": lambda stated: BoundedCheck(stated, Solver(1)).run(False),
    "first-order": lambda stated: prove_statement(stated, Solver(1)),
}
# A call of each method of the vocabulary that gives something other than a truth value
CALLS = {
    "reach": lambda s, g, p, c: s.reach(s.learns, s.subset),
    "descend": lambda s, g, p, c: s.descend(s.includes),
    "settles": lambda s, g, p, c: s.settles(g, s.learns),
    "remaining": lambda s, g, p, c: s.remaining(g, s.learns),
    "lemma": lambda s, g, p, c: s.lemma(s.learns(g)),
    "induct": lambda s, g, p, c: s.induct(s.learns, s.proper_subset),
    "induct_over": lambda s, g, p, c: s.induct_over(s.reach(s.learns, s.subset), lambda h: h == h),
    "coinduct": lambda s, g, p, c: s.coinduct(s.remaining(g, s.learns), s.learns),
    "witness": lambda s, g, p, c: s.witness(lambda h, k: h == k),
    "without": lambda s, g, p, c: s.without(c, g, p),
    "hull": lambda s, g, p, c: s.hull(lambda h: False),
    "whole": lambda s, g, p, c: s.whole(),
}
OTHERS = {
    "a method": lambda s, g, p, c: s.learns,
    "a grammar": lambda s, g, p, c: g,
    "a parameter": lambda s, g, p, c: p,
    "premises": lambda s, g, p, c: provided(a=s.learns(g)),
    "a statement": lambda s, g, p, c: provided(a=True).then(s.learns(g)),
    "a theorem": lambda s, g, p, c: theorem(lambda s: False),
}


def test_every_method_that_gives_no_truth_value_is_tried():
    methods = {n: m for n, m in vars(Model).items() if not n.startswith("_") and hasattr(m, "__get__")}
    gives = {
        name: inspect.signature(getattr(Model, name)).return_annotation
        for name, method in methods.items()
        if not isinstance(method, property)
    }
    assert {name for name in gives if gives[name] != "Truth"} == {*CALLS, "set_edit", "evaluate"}


@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize("name", CALLS | OTHERS)
def test_only_a_truth_value_can_be_tested(reading, name):
    made = []

    def stated(s, g, p: Parameter, c: Subspace):
        made.append((CALLS | OTHERS)[name](s, g, p, c))
        return bool(made[-1]) | True

    with pytest.raises(InputError, match=r"cannot be tested|cannot see into it|was not called|stands for"):
        READINGS[reading](theorem(stated))
    with suppress(Undetermined):
        assert isinstance(made[0] == made[0], Truth)


@pytest.mark.parametrize("reading", READINGS)
def test_a_form_or_a_module_cannot_be_tested(reading):
    def of_module(s, m: Module):
        return m and True

    for stated in (of_module, lambda s: s.some_form(lambda f: f and True)):
        with pytest.raises(InputError, match="stands for true or false"):
            READINGS[reading](theorem(stated))


def test_the_arbitrary_set_of_a_step_cannot_be_tested():
    def step(s: FirstOrder):
        return s.every(s.any_set() and (lambda g: True))

    with pytest.raises(InputError, match="a test is a function"):
        check_theorem(theorem(steps=[step])(lambda s: True), examples=1)


@pytest.mark.parametrize(
    "false",
    [
        lambda s, t: provided().then(s.learns(t)) and provided().then(t == t),
        lambda s, t: all([provided().then(s.learns(t)), provided().then(t == t)]),
        lambda s, t: (provided(a=t != t) or provided(b=t == t)).then(s.learns(t)),
        lambda s, t: (provided(a=t == t) and provided(b=s.learns(t))).then(s.learns(t)),
        lambda s, t: provided().then(s.learns(t)) != provided().then(s.learns(t)),
        lambda s, t: s.every(s.reach(lambda g: False, s.subset) and s.reach(lambda g: True, s.subset)),
    ],
)
def test_a_joined_statement_is_an_error_that_names_its_line(false):
    with pytest.raises(InputError, match=f"line {false.__code__.co_firstlineno}, .*cannot"):
        check_theorem(theorem(false), examples=3)


def test_a_property_cannot_join_tests():
    def joined(s):
        return s.every(s.reach(s.learns, s.subset) or s.learns)

    with pytest.raises(InputError, match="a test is a function"):
        find("x", properties={"x": joined}, max_parameters=1)


def test_a_test_may_be_compared_with_none():
    def stated(s, t, among=None):
        reached = s.reach(lambda g: g == t, s.subset)
        return reached(t) if reached not in (None, among) else False

    assert check_theorem(theorem(stated), examples=3).verdict == "proved"


@pytest.mark.parametrize(
    "options",
    [
        {"steps": lambda s: True},
        {"steps": [True]},
        {"draws": lambda s: 1},
        {"spaces": 3},
        {"all_sizes": "no"},
    ],
)
def test_an_option_of_the_wrong_type_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", ".")):
        theorem(**options)(lambda s: True)
