from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, needs_shared

from learnability.spaces import InputError, LimitError, Space, bits, load_space
from learnability.verify import describe, export
from learnability.verify.strategies import spaces

BINARY = {"p": ["0", "1"]}


@st.composite
def listings(draw):
    sizes = draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))
    parameters = {f"p{i}": [f"v{v}" for v in range(size)] for i, size in enumerate(sizes)}
    language = st.frozensets(st.sampled_from(["a", "b", "a b", "b a", "é", "c c c"]), min_size=1)
    return parameters, draw(
        st.dictionaries(st.sampled_from(list(product(*parameters.values()))), language, min_size=1)
    )


@given(listings())
def test_a_space_holds_what_its_rule_gave(listing):
    parameters, languages = listing
    space = Space.from_rule(
        parameters, lambda g: languages[tuple(g.values())], legal=lambda g: tuple(g.values()) in languages
    )
    keys = [tuple(space.grammar(g).values()) for g in range(len(space))]
    assert {key: frozenset(space.language(g)) for g, key in enumerate(keys)} == languages
    apart = {
        (g, h): [a != b for a, b in zip(keys[g], keys[h], strict=True)]
        for g, h in np.ndindex(len(keys), len(keys))
    }
    expected = [(g, h, differ.index(True)) for (g, h), differ in apart.items() if sum(differ) == 1]
    assert list(zip(*space.neighbours[:3], strict=True)) == expected
    for g, key in enumerate(keys):
        assert space.goals(g).tolist() == [languages[key] == languages[other] for other in keys]
        assert space.goals(g, True).tolist() == [languages[key] <= languages[other] for other in keys]


@given(spaces())
def test_describe_counts_as_sets_do(space):
    each = [frozenset(space.language(g)) for g in range(len(space))]
    languages, forms = set(each), frozenset().union(*each)
    described = describe(space, everything=True)
    assert (described.grammars, described.languages, described.forms) == (
        len(each),
        len(languages),
        len(forms),
    )
    assert (
        described.proper_subset_pairs
        == len(described.subsets)
        == sum(a < b for a in languages for b in languages)
    )
    unique = {form for form in forms if sum(form in language for language in languages) == 1}
    assert {form for group in described.unique for form in group.forms} == unique
    for trigger in described.triggers:
        others = [each[g] for g in np.flatnonzero(~space.having(trigger.about))]
        assert set(trigger.forms) == forms.difference(*others)


@given(space=spaces())
def test_an_export_reads_back(space, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "space.csv"
    export(space, path)
    assert load_space(path) == space


@pytest.mark.parametrize("shape", [(1, 1), (3, 64), (65, 129), (200, 70_000), (1100, 5000), (70_000, 3)])
def test_transposing_packed_bits(shape):
    mask = np.random.default_rng(0).random(shape) < 0.5
    assert (bits.unpack(bits.transpose(bits.pack(mask), shape[1]), shape[0]) == mask.T).all()


def test_spellings_of_one_form_merge_and_their_weights_add():
    space = Space.from_rule(BINARY, lambda g: [("é  a", 1), ("e\u0301 a ", 2), ("b", 4)])
    assert dict(zip(space.language(0), space.form_weights(0), strict=True)) == {"b": 4, "é a": 3}


def test_equality_ignores_order_and_nothing_else():
    def space(values, weight=1):
        return Space.from_rule({"p": values}, lambda g: {"x": 1, g["p"]: weight})

    assert space(["a", "b"]) == space(["b", "a"])
    assert space(["a", "b"]) not in (space(["a", "c"]), space(["a", "b"], 2))


@pytest.mark.parametrize(
    ("parameters", "rule", "message"),
    [
        (BINARY, lambda g: ["a"] * int(g["p"]), "p=0 has an empty language"),
        (BINARY, lambda g: [], "empty language"),
        (BINARY, lambda g: "S V O", "Yield each form"),
        (BINARY, lambda g: None, "Yield each form"),
        (BINARY, lambda g: ["S V", None], "gave None for p=0"),
        (BINARY, lambda g: [("S V", 1), "V"], "gave 'V' for p=0"),
        (BINARY, lambda g: [["S", "V"]], "string of tokens"),
        (BINARY, lambda g: [("S", "V")], "string of tokens"),
        (BINARY, lambda g: [" "], "form is empty"),
        (BINARY, lambda g: [""], "form is empty"),
        (BINARY, lambda g: {"a": 0}, "positive"),
        (BINARY, lambda g: {"a": float("nan")}, "positive"),
        (BINARY, lambda g: {"a": 1} if g["p"] == "0" else ["a"], "some forms have a weight"),
        ({"p": [0, 1]}, lambda g: ["a"], "text values"),
        ({"p": "01"}, lambda g: ["a"], "text values"),
        ({"p": ["a", "a"]}, lambda g: ["a"], "none twice"),
        ({}, lambda g: ["a"], "at least one parameter"),
    ],
)
def test_a_bad_rule_is_refused(parameters, rule, message):
    with pytest.raises(InputError, match=message):
        Space.from_rule(parameters, rule)


def test_too_many_grammars_are_refused_before_the_rule_runs():
    with pytest.raises(LimitError, match="grammars"):
        Space.from_rule({f"p{i}": ["0", "1"] for i in range(40)}, pytest.fail)


@needs_shared
def test_gibson_wexler_is_the_printed_table():
    assert load_space(SHARED / "thesis/table-3.9.2.csv") == load_space("gibson-wexler")


@pytest.mark.parametrize(
    ("parameters", "rule", "words"),
    [
        (["p"], lambda g: ["S"], "with its values"),
        ({"p": 2}, lambda g: ["S"], "list of text values"),
        ({"p": {"a", "b"}}, lambda g: ["S"], "list of text values"),  # its order would differ between runs
        ({"p": ["a"], "p ": ["b", "c"]}, lambda g: ["S"], "same name"),
        ({"p": ["a"]}, ["S"], "functions of a grammar"),
        ({"p": ["a"]}, lambda g: [("S", None)], "pair"),
    ],
)
def test_a_newcomers_slips_are_named(parameters, rule, words):
    with pytest.raises(InputError, match=words):
        Space.from_rule(parameters, rule)


def test_a_scope_may_be_one_string():
    assert Space.from_rule({"p": ["a"]}, lambda g: ["S"], scope="short forms").scope == ("short forms",)


@pytest.mark.parametrize("selection", [0, [0, 1]])
def test_grammars_are_not_selected_by_number(selection):
    with pytest.raises(InputError, match="does not name grammars"):
        load_space("gibson-wexler").select(selection)


@pytest.mark.parametrize("form", ["S V", "foreign"])
def test_parsers_is_an_array_and_refuses_to_pass_for_a_set(form):
    mask = load_space("gibson-wexler").parsers(form)
    plain = np.array(mask.tolist())
    for g, derived in [(0, mask), (np.int64(5), mask), (2, mask & plain), (1, ~mask)]:
        with pytest.raises(InputError, match=r"parsers\(form\)\[g\]"):
            assert g in derived
    uses = [repr, np.sum, np.any, np.mean, np.flatnonzero, np.cumsum, list, lambda m: m[3], lambda m: m * 0.5]
    for use in [*uses, lambda m: True in m, lambda m: 1 in m.astype(int), lambda m: m @ np.ones(8)]:
        assert type(use(mask)) is type(use(plain)) and np.array_equal(use(mask), use(plain))
