from functools import cache
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import theorems as brute_force
from support import cvc5_status, run, run_json

from learnability import verify
from learnability.spaces import load_space
from learnability.spaces.errors import Disagreement, InputError, LimitError
from learnability.verify import check, find, prove
from learnability.verify.theorems.finding.formulas import KEYWORDS, parse
from learnability.verify.theorems.finding.properties import PROPERTIES
from learnability.verify.theorems.logic.concrete import ConcreteModel
from learnability.verify.theorems.logic.truth import TRUE, truth

NAMES = sorted(PROPERTIES.keys() - {"complete"})


@cache
def profiles():
    """The properties of every space with one parameter, or with two and up to four forms."""
    return [
        ((n, forms), {name: bool(brute_force.PROPERTIES[name](space)) for name in NAMES})
        for n, forms in product([1, 2], [1, 2, 3, 4])
        for space in brute_force.every_space(n, forms)
    ]


@settings(max_examples=50)
@given(st.dictionaries(st.sampled_from(NAMES), st.booleans(), min_size=1, max_size=4))
def test_the_size_is_the_least_that_brute_force_finds(wanted):
    formula = " and ".join(name if holds else f"not {name}" for name, holds in wanted.items())
    found = find(formula, max_parameters=2, max_forms=4)
    least = next((size for size, profile in profiles() if wanted.items() <= profile.items()), (None, None))
    assert (found.parameters, found.forms) == least
    assert (found.verdict, found.minimal) == (("found", True) if least[0] else ("none", None))


def test_the_written_space_has_the_properties(tmp_path):
    result = run_json("find", "tla and not olfo and subset-free", "-o", tmp_path / "x.csv")
    assert (result["verdict"], result["parameters"], result["forms"]) == ("found", 2, 2)
    assert [prove(tmp_path / "x.csv", learner).verdict for learner in ("tla", "olfo")] == [
        "proved",
        "refuted",
    ]


def test_none_states_its_scope_and_writes_nothing(tmp_path):
    result = run("find", "tla and maxima-cycle", "-o", tmp_path / "x.csv")
    assert result.exit_code == 1 and not list(tmp_path.iterdir())
    assert "1 to 3 binary parameters; every combination legal; any number of forms" in result.stdout


def test_values_and_illegal_combinations_widen_the_search():
    assert find("subset-free and not probabilistic-tla", max_parameters=2).verdict == "none"
    assert len(find("subset-free and not probabilistic-tla", illegal=True).space) == 2
    found = find("disjoint and not tla", values="3,2")
    assert (list(map(len, found.space.parameters.values())), found.forms) == ([3, 2], 6)


def test_a_shape_too_large_for_sets_is_searched_up_to_a_stated_number_of_forms():
    found = find("disjoint and not distinct", values="4,3", min_parameters=2, max_parameters=2)
    assert found.verdict == "none" and "none with up to 16 forms" in found.scope


def test_running_out_of_budget_is_unknown():
    result = run("find", "tla and distinct and not olfo", "--min-parameters", 3, "--budget", 1e-6)
    assert result.exit_code == 3 and result.stdout.startswith("unknown")


def test_a_space_found_after_an_undecided_size_is_not_called_smallest(monkeypatch):
    from learnability.verify.theorems.logic.bounded import BoundedEncoding

    real = BoundedEncoding.check
    monkeypatch.setattr(
        BoundedEncoding, "check", lambda self: "unknown" if len(self.forms) == 1 else real(self)
    )
    found = find("distinct")
    assert (found.forms, found.minimal) == (2, False) and "not all proved impossible" in str(found)


def test_a_pair_is_written_as_two_tables(tmp_path):
    found = find("tla and not after tla and after subset-free", tmp_path / "x.csv", edit="add-form")
    assert [path.name for path in found.files] == ["x.csv", "x-after.csv"]
    assert [prove(path, "tla").verdict for path in found.files] == ["proved", "refuted"]
    assert load_space(found.files[1]) == found.after and len(found.case.changes) == 1


@pytest.mark.parametrize(
    "three",
    [
        lambda s: s.every(lambda g: s.at_least(3, lambda f: s.generates(g, f))),
        lambda s: (
            s.some_form(
                lambda a: s.some_form(lambda b: s.some_form(lambda c: (a != b) & (b != c) & (a != c)))
            )
            & s.every(lambda g: s.every_form(lambda f: s.generates(g, f)))
        ),
        lambda s: all(len(s.space.language(g)) >= 3 for g in range(len(s.space))),
    ],
    ids=["at_least", "equality", "plain Python"],
)
def test_a_property_that_counts_forms_is_not_judged_by_sets(three):
    found = find("three and not distinct", properties={"three": three})
    assert (found.parameters, found.forms, found.minimal) == (1, 3, True)


def test_none_for_a_property_in_plain_python_is_limited():
    found = find("spelt", max_parameters=1, properties={"spelt": lambda s: "S V O" in s.space.forms})
    assert found.verdict == "none" and "up to 8 forms" in found.scope and "spelled a, b, c" in found.scope


def test_a_fault_in_a_property_names_its_line(tmp_path):
    (tmp_path / "p.py").write_text("def odd(s):\n    return s.every(s.learns) and s.every(s.olfo_learns)\n")
    result = run("find", "odd", "--property", f"{tmp_path}/p.py:odd")
    assert result.exit_code == 2 and "p.py, line 2" in result.stderr and "Use &, | and ~" in result.stderr


def test_a_space_that_the_learners_reject_is_never_written(tmp_path, monkeypatch):
    monkeypatch.setattr(ConcreteModel, "maximum", lambda *_: TRUE)
    with pytest.raises(Disagreement):
        find("tla", tmp_path / "x.csv")
    assert not list(tmp_path.iterdir())


def test_another_solver_confirms_the_evidence(tmp_path):
    find("tla and not olfo and distinct", evidence=tmp_path)
    scripts = [path.read_text() for path in tmp_path.glob("*.smt2")]
    assert len(scripts) > 3 and all(f":status {cvc5_status(script)})" in script for script in scripts)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([""], "needs a property at its start"),
        (["tla and"], "needs a property after 'and'"),
        (["tla olfo"], "but has 'olfo'"),
        (["(tla"], "needs “)”"),
        (["subsetfree"], "Did you mean 'subset-free'"),
        (["after tla"], "needs an edit"),
        (["after after tla", "--edit", "any"], "cannot be nested"),
        (["(" * 99 + "tla" + ")" * 99], "limit is 50"),
        (["tla or " * 2000 + "tla"], "limit is 10,000"),
        (["tla", "--values", "1"], "2 values or more"),
        (["tla", "--values", "two"], "2 values or more"),
        (["tla", "--max-parameters", 10**12], "limit is 32"),
        (["tla", "--min-parameters", 0], "from 1 up"),
        (["tla", "--max-forms", 0], "from 1 to 64"),
    ],
)
def test_bad_input_gets_one_message(arguments, words):
    result = run("find", *arguments)
    assert result.exit_code == 2 and words in result.stderr


def test_limits_are_limit_errors():
    with pytest.raises(LimitError):
        find("tla", values=4)


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from([*KEYWORDS, "tla", *"()!&|- ", "->"])).map(" ".join))
def test_any_text_parses_or_is_refused_with_a_message(text):
    try:
        assert parse(text, PROPERTIES).head in (*KEYWORDS, *PROPERTIES)
    except InputError as error:
        assert error.message


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a or b and not c", lambda a, b, c: a or (b and not c)),
        ("NOT A AND (b || c)", lambda a, b, c: not a and (b or c)),
        ("a->b → c", lambda a, b, c: not a or not b or c),
        ("a iff b implies c", lambda a, b, c: a == (not b or c)),
        ("!a&~b<->¬¬c", lambda a, b, c: (not a and not b) == c),
    ],
)
def test_precedence_and_spellings(text, meaning):
    for trues in (chosen for size in range(4) for chosen in combinations("abc", size)):
        formula = parse(text, dict.fromkeys("abc", PROPERTIES["tla"]))
        value = formula.evaluate(None, lambda _, name, trues=trues: truth(name in trues))
        assert bool(value) == meaning(*(name in trues for name in "abc"))


def test_a_find_claim_states_the_size(tmp_path):
    claim = '[[claim]]\nname = "{}"\nkind = "find"\nformula = "{}"\nmax_parameters = 2\n{}\n'
    rows = [
        ("right", "distinct", 'expect = "proved"\nforms = 2'),
        ("wrong", "distinct", 'expect = "proved"\nforms = 3'),
        ("none", "tla and not subset-free", 'expect = "refuted"'),
    ]
    (tmp_path / "c.toml").write_text("".join(claim.format(*row) for row in rows))
    assert [claim.as_expected for claim in check([tmp_path / "c.toml"], jobs=1).claims] == [True, False, True]


def test_a_barrier_may_allow_several_values():
    """With the languages {a, b}, {a} and {b}, only a barrier that allows the last two works."""
    found = find("maturational-tla and distinct and not subset-free", values=3, max_parameters=1)
    assert (found.parameters, found.forms) == (1, 2)
    assert verify.synthesize("barriers", found.space, stages=1).verdict == "found"
    with pytest.raises(LimitError, match="every barrier is 6"):
        find("maturational-tla", values=7, max_parameters=1)


@pytest.mark.parametrize("edit", ["add-form", "remove-form"])
def test_plain_python_may_ask_for_an_edit_to_any_grammar(edit):
    third = {"third": lambda s: int(s.edited) == 2}
    found = find("third", edit=edit, min_parameters=2, max_parameters=2, max_forms=2, properties=third)
    assert found.verdict == "found" and found.case.is_edit(edit) and found.case.changes[0][0] == 2


@pytest.mark.parametrize("listed", ["forms", "grammars"])
def test_what_a_space_may_have_is_not_mistaken_for_what_it_has(listed):
    with pytest.raises(InputError, match=listed):
        find("three", illegal=True, properties={"three": lambda s: len(getattr(s, listed)) == 3})


def test_the_scope_names_each_shape_and_claims_nothing_outside_it():
    assert "with 3 or 3×2 values" in find("tla and not subset-free", values="3,2", max_parameters=2).scope
    assert "No size in the scope is smaller" in str(find("tla", min_parameters=2))
