"""Writing rules, listing them, and the built-in families against their definitions."""

import pickle
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import chisquare
from support import run

from learnability.spaces import InputError, LimitError, Space, load_space, open_space
from learnability.spaces.builtin.word_order import words
from learnability.spaces.symbolic import SymbolicSpace, all_of, at_least, when
from learnability.spaces.symbolic import product as times
from learnability.spaces.symbolic.space import named, spell
from learnability.verify import prove

TWO = {"a": ["no", "yes"], "b": ["no", "yes"]}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda g, f: True if g["a"] == "yes" else f["a"] == "no", "Python cannot decide"),
        (lambda g, f: g["a"] == "yes" and f["a"] == "no", "Python cannot decide"),
        (lambda g, f: not (g["a"] == f["a"]), "Python cannot decide"),  # noqa: SIM201
        (lambda g, f: g["a"] in ("yes",), "Python cannot decide"),
        (lambda g, f: g["a"] in {"yes"}, "Python cannot decide"),
        (lambda g, f: all(g[p] == f[p] for p in g), "Python cannot decide"),
        (lambda g, f: str(g["a"]) == "yes", "Python cannot decide"),
        (lambda g, f: f"{g['a']}" == "yes", "Python cannot decide"),
        (lambda g, f: g["a"] == "yes" & f["a"] == "no", "in brackets"),
        (lambda g, f: (g["a"] == "yes") & ~(1 == 2), "a condition is needed"),
        (lambda g, f: g["a"], "a condition is needed"),
        (lambda g, f: None, "a condition is needed"),
        (lambda g, f: g == f, "one parameter at a time"),
        (lambda g, f: g != {"a": "no", "b": "no"}, "one parameter at a time"),
        (lambda g, f: g["a"] == 1, "are text"),
        (lambda g, f: g["a"] == "ys", "Did you mean 'yes'"),
        (lambda g, f: g.get("c") == "yes", "unknown parameter 'c'"),
        (lambda g, f: when(g["a"] == "no", "y", "x") < when(f["a"] == "no", "y", "x"), "no order"),
        (lambda g, f: f["a"] == when(g["a"] == "no", "no", "ys"), "Did you mean 'yes'"),
    ],
)
def test_a_rule_cannot_silently_pick_a_branch(rule, message):
    with pytest.raises(InputError, match=message):
        SymbolicSpace(TWO, TWO, rule)


def test_the_error_names_the_line_of_the_if(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from learnability.spaces.symbolic import SymbolicSpace\n"
        "def rule(g, f):\n"
        "    if g['a'] == 'x':\n"
        "        return True\n"
        "space = SymbolicSpace({'a': ['x', 'y']}, {'f': ['x']}, rule)\n"
    )
    result = run("prove", f"{tmp_path}/mine.py:space", "--learner", "tla")
    assert result.exit_code == 2 and "line 3" in result.stderr and "Python cannot decide" in result.stderr


@pytest.mark.parametrize("features", [{}, {"a b": ["x"]}, {"a": ["x y"]}, {"a=b": ["x"]}, {"a": ["x", "x"]}])
def test_two_forms_are_never_written_alike(features):
    with pytest.raises(InputError, match="feature"):
        SymbolicSpace(TWO, features, lambda g, f: True)


def languages(name):
    space = load_space(name)
    split = [
        [dict(t.split("=") for t in form.split()) for form in space.language(g)] for g in range(len(space))
    ]
    return [(space.grammar(g), forms) for g, forms in enumerate(split)]


def test_clark_hides_any_parameters():
    for grammar, forms in languages("clark:n=4"):
        assert {tuple(f.values()) for f in forms} == set(product(*[(v, "?") for v in grammar.values()]))


def test_all_but_self():
    for grammar, forms in languages("all-but-self:n=3"):
        assert {tuple(f.values()) for f in forms} == set(product("01", repeat=3)) - {tuple(grammar.values())}


def test_clauses_are_unordered_and_satisfied():
    for grammar, forms in languages("clauses:n=4"):
        every = [(i, a, j, b) for i, j in combinations(grammar, 2) for a, b in product("01", repeat=2)]
        true = {(i, a, j, b) for i, a, j, b in every if grammar[i] == a or grammar[j] == b}
        assert {tuple(f.values()) for f in forms} == true


def sentences(grammar, n, required):
    """Build each tree, read off its words, and then move the finite head."""
    for kept in product(*[[True] if k > n - required else [True, False] for k in range(1, n + 1)]):
        phrase = ["O"]
        for k in [k for k in range(n, 0, -1) if kept[k - 1]]:
            finite = f"H{k}"
            phrase = [finite, *phrase] if grammar[f"head{k}"] == "first" else [*phrase, finite]
        for sentence in (["S", *phrase], ["Adv", "S", *phrase]):
            if grammar["v2"] == "yes":
                sentence.remove(finite)
                sentence.insert(1, finite)
            yield " ".join(sentence)


@pytest.mark.parametrize("required", [1, 2, 4])
def test_word_order_features_stand_one_to_one_for_sentences(required):
    listed = languages(f"word-order:n=4,required={required}")
    for grammar, forms in listed:
        assert sorted(map(words, forms)) == sorted(sentences(grammar, 4, required))
    every = {spell(form): words(form) for _, forms in listed for form in forms}
    assert len(set(every.values())) == len(every)


@pytest.mark.parametrize(
    "name", ["clark:n=3", "clauses:n=4", "all-but-self:n=4", "word-order:n=3", "word-order:n=4,required=2"]
)
def test_samplers_are_uniform(name):
    space, listed, rng = open_space(name), load_space(name), np.random.default_rng(0)
    for g in (1, len(listed) - 2):
        drawn = Counter(
            spell(named(space.features, row)) for row in space.sample(listed.grammar(g), 3000, rng)
        )
        assert sorted(drawn) == sorted(listed.language(g))
        assert chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        (lambda g, size, rng: np.ones((size, 2), int), "does not generate"),
        (lambda g, size, rng: np.full((size, 2), 2), "position of its value"),
        (lambda g, size, rng: [["no", "no"]] * size, "position of its value"),
        (lambda g, size, rng: 1 / 0, "ZeroDivisionError"),
        (None, "no sampler"),
    ],
)
def test_a_sampler_is_checked(sampler, message):
    space = SymbolicSpace(TWO, TWO, lambda g, f: g["a"] == f["a"], sampler=sampler)
    with pytest.raises(InputError, match=message):
        space.sample({"a": "no", "b": "no"}, 5, np.random.default_rng(0))


@pytest.mark.parametrize(
    "name", ["clark:n=40", "clauses:n=100", "clark:n=999999999", "clark:n=21 x gibson-wexler"]
)
def test_a_space_that_is_too_large_is_not_listed(name):
    with pytest.raises(LimitError):
        load_space(name)


@pytest.mark.parametrize(
    "name", ["clark:n=0", "clauses:n=1", "word-order:required=0", "word-order:n=2,required=3"]
)
def test_bad_sizes(name):
    assert run("describe", name).exit_code == 2


def test_few_legal_grammars_among_many_combinations_can_be_listed():
    many = {f"p{i}": ["0", "1"] for i in range(40)}
    space = SymbolicSpace(
        many,
        many,
        lambda g, f: all_of(g[p] == f[p] for p in many) & ~at_least(2, (f[p] == "1" for p in many)),
        legal=lambda g: ~at_least(2, (g[p] == "1" for p in many)),
    ).tabulate()
    assert len(space) == len(space.forms) == 41


def test_each_module_of_a_product_gives_an_equal_share_of_inputs():
    space = load_space("gibson-wexler x clark:n=2")
    shares = Counter()
    for form, weight in zip(space.language(5), space.form_weights(5), strict=True):
        shares[form.split()[0]] += weight
    assert len(space) == 32 and shares == pytest.approx({"gibson-wexler:": 1, "clark:": 1})
    assert list(open_space("clark:n=1 x clark:n=1").parameters) == ["clark-1.p1", "clark-2.p1"]
    with pytest.raises(InputError, match="two modules"):
        times(space)


@pytest.mark.parametrize("argument", ["rule", "legal"])
def test_catching_the_error_does_not_pick_a_branch(argument):
    def careless(grammar, *_):
        try:
            return {"no": False, "yes": True}[grammar["a"]]
        except Exception:
            return True

    with pytest.raises(InputError, match="Python cannot decide"):
        SymbolicSpace(TWO, TWO, **{"rule": lambda g, f: True, argument: careless})


def test_order_follows_the_declared_values_and_not_those_typed_into_when():
    def rule(g, f):
        return when(g["b"] == "yes", "yes", g["a"]) < when(f["b"] == "yes", "yes", f["a"])

    space = SymbolicSpace(TWO, TWO, rule)
    for a, b, c, d in product(TWO["a"], repeat=4):
        assert space.generates({"a": a, "b": b}, {"a": c, "b": d}) == (max(a, b) < max(c, d))


def test_a_space_with_too_many_forms_to_list_is_proved_without_listing():
    features = {f"f{i}": TWO["a"] for i in range(23)}
    space = SymbolicSpace(TWO, features, lambda g, f: g["a"] == f["f0"])
    assert prove(space, "olfo").verdict == "proved"


def test_a_product_with_too_many_pairs_to_list_is_proved_by_its_modules():
    wordy = Space.from_rule({"a": ["0"]}, lambda _: [f"w{i}" for i in range(2**17 + 1)])
    space = times(a=wordy, b=open_space("all-but-self:n=5"), c=open_space("all-but-self:n=5"))
    assert prove(space, "olfo", jobs=1).verdict == "refuted"
    with pytest.raises(LimitError, match="pairs"):
        space.tabulate()


def test_a_scope_may_be_one_string():
    assert SymbolicSpace(TWO, TWO, lambda g, f: True, scope="short forms").scope == ("short forms",)


@pytest.mark.parametrize(
    ("values", "rule", "message"),
    [
        (["First", "final"], lambda g, f: g["head"] == f["head"], "'first' where .* has 'First'"),
        (["First", "final"], lambda g, f: f["head"] != g["head"], "'First' where .* has 'first'"),
        (["first", "final"], lambda g, f: g["head"] == "First", "First"),
        (["first", "final"], lambda form, grammar: grammar["head"] == form["head"], "order grammar, form"),
    ],
)
def test_a_respelt_value_or_swapped_arguments_are_refused(values, rule, message):
    with pytest.raises(InputError, match=message):
        SymbolicSpace({"head": ["first", "final"]}, {"head": values}, rule)


@pytest.mark.parametrize(
    "values", [["final", "first", "none"], ["first", "last"], ["first", "First", "final"]]
)
def test_a_feature_may_have_other_values_than_its_parameter(values):
    space = SymbolicSpace({"head": ["first", "final"]}, {"head": values}, lambda g, f: g["head"] == f["head"])
    assert space.generates("head=first", "head=first") and not space.generates("head=final", "head=first")


def test_a_pickled_space_keeps_the_rule_that_it_was_made_with():
    checked = ["a", "b"]

    def rule(grammar, form):
        deep = all_of(form[name] == grammar[name] for name in checked)
        for _ in range(3000):
            deep = deep & (form["a"] == grammar["a"])
        return deep

    space = SymbolicSpace(TWO, TWO, rule, legal=lambda g: all_of(g[name] == "no" for name in checked[1:]))
    checked.pop()
    copy = pickle.loads(pickle.dumps(space)).tabulate()
    assert [copy.language(g) for g in range(len(copy))] == [["a=no b=no"], ["a=yes b=no"]]
