"""An argument of the wrong sort is an error in every reading of a statement, and never gives a verdict."""

import pytest

from learnability.spaces import load_space
from learnability.spaces.errors import InputError
from learnability.verify import find
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems import Module, Parameter, Subspace, check_theorem, theorem
from learnability.verify.theorems.all_sizes import prove_statement
from learnability.verify.theorems.bounded import BoundedCheck
from learnability.verify.theorems.logic.concrete import concrete_model

READINGS = {
    "concrete": lambda stated: stated.ground(concrete_model(Case(load_space("gibson-wexler")))),
    "bounded": lambda stated: BoundedCheck(stated, Solver(1)).run(False),
    "first-order": lambda stated: prove_statement(stated, Solver(1)),
}
SLIPS = [
    (lambda s, g, p, m, c: s.barrier_works(g, p), "like of barrier_works must be a Grammar"),
    (lambda s, g, p, m, c: s.barrier_works(g, g, p, g), "held of barrier_works must be a Parameter"),
    (lambda s, g, p, m, c: s.in_module(p, m), "must be a Module"),
    (lambda s, g, p, m, c: s.in_module(g, p), "unless it is annotated Module"),
    (lambda s, g, p, m, c: s.agree(g, g, p) & s.agree(g, p=g, h=g), "must be a Parameter"),
    (lambda s, g, p, m, c: s.within(g, c), "must be a Subspace"),
    (lambda s, g, p, m, c: s.learns(g, g), "must be True or False"),
    (lambda s, g, p, m, c: s.every_parameter(s.learns), "must be a Grammar"),
    (lambda s, g, p, m, c: s.some_form(lambda f: s.generates(f, g)), "must be a Grammar"),
    (lambda s, g, p, m, c: s.has_form([g]) & s.has_form([p]), "must be a list of Grammars"),
    (lambda s, g, p, m, c: s.has_form(iter([g])), "must be a list of Grammars"),
    (lambda s, g, p, m, c: s.every(s.learns(g)), "must be a function"),
    (lambda s, g, p, m, c: s.reach(s.learns, s.subset)(p), "must be a Grammar"),
    (lambda s, g, p, m, c: s.remaining(g, s.learns)(p), "must be a Grammar"),
    (lambda s, g, p, m, c: s.descend(s.includes)(g), "must be a Subspace"),
    (lambda s, g, p, m, c: s.agree(g, g), "missing 1 required"),
    (lambda s, g, p, m, c: g == p, "can only be compared"),
    (lambda s, g, p, m, c: (g == g) | p, "must give a truth value"),
    (lambda s, g, p, m, c: (g != g) & p, "must give a truth value"),
    (lambda s, g, p, m, c: str(s.learns(g)) != "False", "“str” cannot see into"),
    (lambda s, g, p, m, c: f"{g}" != "g0", "“str” cannot see into"),
    (lambda s, g, p, m, c: str([c]) != "", "“repr” cannot see into"),
]


@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize(("slip", "message"), SLIPS)
def test_a_slip_is_an_error_that_names_its_line(reading, slip, message):
    def stated(s, g, p: Parameter, m: Module, c: Subspace):
        return slip(s, g, p, m, c)

    with pytest.raises(InputError, match=f"line {slip.__code__.co_firstlineno}, in .*{message}"):
        READINGS[reading](theorem(stated))


def test_find_checks_sorts():
    def slip(s):
        return s.some_parameter(lambda p: s.every(lambda t: s.barrier_works(t, p)))

    with pytest.raises(InputError, match=r"in slip: .* must be a Grammar"):
        find("x and not tla", properties={"x": slip}, max_parameters=2)


def test_the_space_takes_a_grammar_for_its_number():
    stated = theorem(lambda s, g: s.space.grammar(g) == s.space.grammar(int(g)))
    assert check_theorem(stated, examples=3).verdict == "tested"
