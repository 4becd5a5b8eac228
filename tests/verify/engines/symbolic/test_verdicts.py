"""Verdicts on spaces that cannot be listed: the families, hints, measures, limits and evidence."""

from functools import reduce
from operator import xor

import pytest
from support import cvc5_status, run, run_json

from learnability.learners import load_learner
from learnability.learners.designs import Branch, Design, Step
from learnability.proofs.symbolic.word_order import design
from learnability.spaces import InputError, load_space, open_space
from learnability.spaces.symbolic import Choice, SymbolicSpace, all_of, any_of, when
from learnability.verify import prove, simulate
from learnability.verify.families import proving
from learnability.verify.parallel.executor import Executor

BITS = {f"p{i}": ["0", "1"] for i in range(21)}


def test_the_command_line_gives_a_verdict_without_targets():
    found = run_json("prove", "all-but-self:n=21", "--learner", "olfo")
    assert found["verdict"] == "refuted" and found["targets"] == [] and "2,097,152" in found["scope"]
    assert len(found["counterexample"]["target"]) == 21


@pytest.mark.parametrize(
    ("space", "options", "verdict"),
    [
        ("clark:n=4", {"learner": "tla"}, "proved"),
        ("clauses:n=4", {"learner": "olfo"}, "refuted"),
        ("word-order:n=4", {"learner": "olfo"}, "proved"),
        ("word-order:n=4", {"learner": "tla", "start": "v2=no"}, "refuted"),
        ("word-order:n=4", {"learner": "tla", "target": "v2=yes"}, "proved"),
        ("word-order:n=4,required=3", {"learner": "tla", "target": "v2=yes"}, "refuted"),
        ("word-order:n=4,required=3", {"learner": "tla", "epsilon": 0.1}, "proved"),
        ("word-order:n=4", {"design": design(4)}, "proved"),
        ("word-order:n=4", {"design": design(4, broken=3)}, "refuted"),
    ],
)
def test_cvc5_solves_the_evidence_again(space, options, verdict, tmp_path):
    assert prove(space, symbolic=True, evidence=tmp_path, **options).verdict == verdict
    assert prove(space, jobs=1, **options).verdict == verdict
    assert {cvc5_status(file.read_text()) for file in tmp_path.glob("*.smt2")} == {"unsat"}


def test_a_broken_cue_is_named():
    failure = prove("word-order:n=12", design=design(12, broken=5)).counterexample
    assert failure.step == "head 5, with V2"
    assert (failure.target["v2"], failure.target["head5"], failure.ends[0]["head5"]) == (
        "yes",
        "final",
        "first",
    )


def test_an_empty_language_is_bad_input():
    space = SymbolicSpace(BITS, BITS, lambda g, f: any_of((g[p] == "1") & (f[p] == "1") for p in BITS))
    with pytest.raises(InputError, match=r"p0=0,.*p20=0 has an empty language"):
        prove(space, "tla")


def test_nothing_to_check_is_bad_input():
    with pytest.raises(InputError, match="no legal grammar"):
        prove(SymbolicSpace(BITS, BITS, lambda g, f: True, legal=lambda g: False), "olfo")
    space = SymbolicSpace(BITS, BITS, lambda g, f: True, legal=lambda g: g["p0"] == "0")
    for option in ("target", "start"):
        with pytest.raises(InputError, match="no legal grammar of space has p0=1"):
            prove(space, "tla", **{option: ["p1=1", "p0=1"]})


def doubled(**options):
    """One form for each grammar, which says every value twice. No single change mends a witness."""
    features = {f"{copy}{p}": ["0", "1"] for copy in "ab" for p in BITS}
    return SymbolicSpace(
        BITS, features, lambda g, f: all_of(f[name] == g[name[1:]] for name in features), **options
    )


def test_a_hint_settles_what_search_cannot():
    proof = prove(doubled(), "tla", budget=0.3)
    assert proof.verdict == "unknown" and "budget ran out" in proof.method and proof.exit_code == 3
    hinted = doubled(hints=lambda t, g, p: [{f"{copy}{q}": t[q] for copy in "ab" for q in BITS}])
    assert prove(hinted, "tla").verdict == "refuted"
    assert prove(hinted, "olfo").verdict == "proved"


def test_a_hint_is_never_trusted():
    space = SymbolicSpace(
        BITS,
        BITS,
        lambda g, f: any_of(f[p] != g[p] for p in BITS),
        hints=lambda t, g, p: [t, g, {}, {p: when(t[p] == "0", "1", "0")}],
    )
    assert prove(space, "olfo").verdict == "refuted"
    with pytest.raises(InputError, match="unknown feature 'q'"):
        prove(doubled(hints=lambda *_: [{"q": "0"}]), "tla")


def detour(**options):
    """A parameter can be set only with the gate open, and the gate closes only once all are right."""
    names = list(BITS)[:8]

    def rule(g, f):
        named = all_of(f[p] == g[p] for p in names) & (f["kind"] == "all") & (g["gate"] == "shut")
        one = all_of((f[p] == "?") | (f[p] == g[p]) for p in names) & (f["kind"] == "some")
        return named | (one & ((g["gate"] == "open") | all_of(g[p] == "0" for p in names)))

    features = {"kind": ["all", "some"]} | {p: ["0", "1", "?"] for p in names}
    return SymbolicSpace({"gate": ["shut", "open"]} | {p: BITS[p] for p in names}, features, rule, **options)


def test_a_path_may_lead_away_from_the_target_first():
    def measure(t, g):
        wrong = [t[p] != g[p] for p in list(t)[1:]]
        return [*wrong, *wrong, (g["gate"] == "shut") == any_of(wrong)]

    target = {"gate": "shut"} | dict.fromkeys(list(BITS)[:8], "0")
    assert prove(detour(measure=measure), "tla", target=target, symbolic=True).verdict == "proved"
    assert prove(detour(), "tla", target=target, symbolic=True).verdict == "proved"


def test_a_measure_is_never_trusted():
    space = doubled(
        hints=lambda t, g, p: [{f"{copy}{q}": t[q] for copy in "ab" for q in BITS}],
        measure=lambda t, g: [reduce(xor, (g[p] == "1" for p in BITS))],
    )
    assert prove(space, "tla").verdict == "refuted"


@pytest.mark.parametrize(
    "options",
    [
        {"learner": "yoked"},
        {"learner": "enumerate"},
        {"learner": "super-greedy", "epsilon": 0.5},
        {"learner": "tla", "barrier": "p1=0"},
        {"learner": "olfo", "threshold": 2},
        {"learner": "upfs"},
        {"design": Design([Step("any", [Branch(seen=lambda form: True, set={"p1": "0"})])])},
    ],
)
def test_what_no_method_handles_is_unknown(options):
    proof = prove("clark:n=21", **options)
    assert proof.verdict == "unknown" and "tried without listing" in proof.method


def test_a_middling_space_is_listed_if_no_method_applies():
    proof = prove("clauses:n=11", "enumerate", target={f"p{i}": "1" for i in range(1, 12)}, jobs=1)
    assert proof.verdict == "proved" and len(proof.targets) == 1


def test_the_variational_learner_is_refused():
    assert run("prove", "clark:n=21", "--learner", "variational").exit_code == 2


def test_a_product_follows_its_modules():
    space = "gibson-wexler x all-but-self:n=21"
    failure = prove(space, "tla").counterexample
    listed = load_space("gibson-wexler")
    assert failure.reason.startswith("Within the module gibson-wexler") and len(failure.target) == 24
    assert failure.form.removeprefix("gibson-wexler: ") in listed.forms
    assert prove(space, "random-walk").verdict == "unknown"


def test_a_value_that_no_grammar_has_is_not_open():
    space = SymbolicSpace(
        {"a": ["0", "1", "2"], "b": ["0", "1"]},
        {"b": ["0", "1"]},
        lambda g, f: g["b"] == f["b"],
        legal=lambda g: g["a"] != "2",
    )
    branches = [Branch(seen=f"b={v}", set={"b": v}) for v in "01"]
    steps = [Step("a", [Branch(otherwise=True, rule_out={"a": "0"})]), Step("b", branches, when={"a": "1"})]
    assert {prove(space, design=Design(steps), symbolic=way).verdict for way in (True, False)} == {"proved"}


def test_a_trap_counts_only_if_a_start_leads_to_it():
    """From a=1 the learner moves to the target, a=0. No move leads to its superset, a=2."""
    languages = {"0": "xy", "1": "x", "2": "xyz"}
    space = SymbolicSpace(
        {"a": list(languages), "b": ["0", "1"]},
        {"f": list("xyz")},
        lambda g, f: any_of((g["a"] == a) & f["f"].among(*forms) for a, forms in languages.items()),
        legal=lambda g: (g["a"] == "2") == (g["b"] == "1"),
    )
    for start, verdict in [("a=1", "proved"), (["a=1", "a=2"], "refuted")]:
        for way in (True, False):
            assert prove(space, "tla", target="a=0", start=start, symbolic=way).verdict == verdict


def test_a_hint_with_two_values_at_once_is_no_form():
    both = Choice("f", ["0", "1"], [all_of([]), all_of([])])
    space = SymbolicSpace(
        {"a": ["0", "1"]},
        {"f": ["0", "1"]},
        lambda g, f: (g["a"] == "1") | ((f["f"] == "0") & (f["f"] == "1")),
        hints=lambda *_: [{"f": both}],
    )
    with pytest.raises(InputError, match="a=0 has an empty language"):
        prove(space, "tla", symbolic=True, accept_supersets=True)


@pytest.mark.parametrize("option", ["target", "start"])
@pytest.mark.parametrize("space", ["word-order:n=3", "word-order:n=20"])
@pytest.mark.parametrize("command", [prove, simulate])
def test_an_iterator_of_grammars_is_refused_and_not_used_up(command, space, option):
    with pytest.raises(InputError, match="a list of them"):
        command(space, "tla", **{option: iter(["v2=yes"])})


def test_a_space_that_is_listed_after_all_keeps_to_the_given_cores():
    one, ones = Executor(jobs=1), {f"p{i}": "1" for i in range(1, 12)}
    proof = proving.prove(open_space("clauses:n=11"), load_learner("enumerate"), target=ones, executor=one)
    assert proof.problem.executor is one
