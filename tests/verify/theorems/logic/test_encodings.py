"""Each encoding is pinned to a known space, and must then allow the true answer and forbid the false one."""

from functools import cache
from itertools import product

import pytest
from hypothesis import example, given, settings
from reference import theorems as brute_force

from learnability.verify import prove
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies import edits, spaces
from learnability.verify.strategies.cases import EDITS, Case, numbered
from learnability.verify.theorems.finding.properties import PROPERTIES
from learnability.verify.theorems.logic.bounded import BoundedEncoding, Shape
from learnability.verify.theorems.logic.concrete import concrete_model
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import TRUE, all_of, truth

SMALL = spaces(max_grammars=9, max_forms=5, weights=False)
CUBE = list(product([0, 1], repeat=3))
GRAY = [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1), (1, 0, 0)]
RARE = (
    [
        dict(zip(product([0, 1], repeat=2), languages, strict=True))
        for languages in (["a", "b", "c", "d"], ["abc", "abd", "acd", "bcd"], ["b", "abc", "c", "ac"])
    ]
    + [
        dict(zip(CUBE, ["ab", "c", "c", "a", "c", "c", "c", "b"], strict=True)),  # a cycle of maxima
        {(0,): "ab", (1,): "a", (2,): "b"},  # only a barrier that allows two values works
        {g: "abcdefgh"[: n + 1] for n, g in enumerate(GRAY)},
        dict(
            zip(CUBE, ["ab", "ac", "ad", "cd", "be", "ce", "bd", "de"], strict=True)
        ),  # the OLFO needs each round
    ]
)


def with_rare_spaces(test):
    for table in RARE:
        test = example(numbered({g: list(forms) for g, forms in table.items()}, "rare"))(test)
    return test


@cache
def encoded(values, forms):
    encoding = BoundedEncoding(Solver().query("test"), Shape(values, illegal=True), forms)
    return encoding, {
        name: encoding.abbreviated(truth(holds(encoding.model))) for name, holds in PROPERTIES.items()
    }


def pinned(encoding, table):
    rows = [[form in table.get(g, ()) for g in encoding.settings] for form in brute_force.forms(table)]
    if encoding.forms[0].is_class:
        return all_of(f.present.iff([m is TRUE for m in f.generators[0]] in rows) for f in encoding.forms)
    ordered = zip(encoding.forms, sorted(rows, reverse=True), strict=True)
    return all_of(m.iff(bit) for f, row in ordered for m, bit in zip(f.generators[0], row, strict=True))


def test_every_property_has_a_reference():
    assert PROPERTIES.keys() == brute_force.PROPERTIES.keys()


@pytest.mark.parametrize("name", sorted(PROPERTIES.keys() - {"complete"}))
def test_the_fixed_examples_alone_show_both_answers(name):
    tables = [{g: frozenset(forms) for g, forms in table.items()} for table in RARE]
    assert {bool(brute_force.PROPERTIES[name](table)) for table in tables} == {True, False}


@pytest.mark.parametrize("sets", [True, False], ids=["sets", "matrix"])
@settings(max_examples=30)
@given(space=SMALL)
@with_rare_spaces
def test_each_property_is_encoded_exactly(sets, space):
    table = brute_force.languages_of(space)
    encoding, terms = encoded(tuple(map(len, space.parameters.values())), None if sets else len(space.forms))
    pin = encoding.abbreviated(pinned(encoding, table))
    right = {name: term.iff(bool(brute_force.PROPERTIES[name](table))) for name, term in terms.items()}
    assert encoding.check(pin, *right.values()) == "sat"
    assert encoding.check(pin, ~all_of(right.values())) == "unsat"


@given(SMALL)
@with_rare_spaces
def test_the_real_learners_meet_the_definitions(space):
    model, table = concrete_model(Case(space)), brute_force.languages_of(space)
    found = {name: bool(holds(model)) for name, holds in PROPERTIES.items()}
    assert found == {name: bool(holds(table)) for name, holds in brute_force.PROPERTIES.items()}
    for name, options in [("tla", {}), ("probabilistic-tla", {"epsilon": 0.5}), ("olfo", {})]:
        proof = prove(space, name.removeprefix("probabilistic-"), jobs=1, **options)
        assert found[name] == (proof.verdict == "proved")


@settings(max_examples=30)
@given(SMALL)
def test_shortcuts_agree_with_the_first_order_definitions(space):
    s = concrete_model(Case(space))
    assert s.complete().iff(Model.complete(s)) and s.binary().iff(Model.binary(s))
    for g, h in product(s.combinations, repeat=2):
        assert s.neighbours(g, h).iff(Model.neighbours(s, g, h))
        assert s.has_form([g], [h]).iff(Model.has_form(s, [g], [h]))
    for g in s.combinations:
        assert s.enumerates(g).iff(Model.enumerates(s, g))
        near = lambda h, g=g: s.neighbours(g, h)  # noqa: E731
        assert s.has_form(near, [g]).iff(Model.has_form(s, near, [g]))


@pytest.mark.parametrize("forms", [None, 4], ids=["sets", "matrix"])
@pytest.mark.parametrize("edit", EDITS)
def test_an_encoding_of_an_edit_holds_only_such_edits(edit, forms):
    encoding = BoundedEncoding(Solver().query("test"), Shape((2, 2), illegal=True, edit=edit), forms)
    for _ in range(15):
        assert encoding.check() == "sat"
        assert encoding.case().is_edit(edit)
        encoding.block_solution()


@pytest.mark.parametrize("edit", EDITS)
def test_the_strategy_makes_the_edit_that_is_asked_for(edit):
    @settings(max_examples=25)
    @given(edits(kind=edit))
    def makes_it(case):
        assert case.is_edit(edit)
        assert (case.space.weights is None) == (case.after.weights is None)

    makes_it()
