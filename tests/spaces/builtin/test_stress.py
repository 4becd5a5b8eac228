"""The stress spaces against a plain reference, which stresses one word at a time."""

import random
from itertools import pairwise, product

import pytest

from learnability.spaces.builtin import stress
from learnability.spaces.catalog import load_space
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.limits import LIMITS

ITERATIONS = {
    "forward-from-left": ("left", "("),
    "from-left": ("left", ")"),
    "from-right": ("right", "("),
    "forward-from-right": ("right", ")"),
}


def constituents(junctions):
    cuts = [j for j, held in enumerate(junctions) if held or j in (0, len(junctions) - 1)]
    return [(a, b) for a, b in pairwise(cuts) if "(" in junctions[a] or ")" in junctions[b]]


def projected(heavy, qs, edge, icc, head):
    n = len(heavy)
    junctions = [""] * (n + 1)
    for i in range(n):
        if heavy[i] and qs != "none":
            junctions[i + (qs == "right")] += "(" if qs == "left" else ")"
    if edge != "none" and n:
        at = {"LL": 0, "RL": 1, "LR": n - 1, "RR": n}[edge[1:]]
        if not (edge in ("LRL", "RLR") and junctions[at]):
            junctions[at] += "(" if edge[0] == "L" else ")"
    if icc != "none":
        end, bracket = ITERATIONS[icc]
        for j in range(n + 1) if end == "left" else range(n, -1, -1):
            passed = (j - 1, j) if end == "left" else (j, j + 1)
            trial = [held + bracket * (k == j) for k, held in enumerate(junctions)]
            if passed not in constituents(trial) or passed in constituents(junctions):
                junctions = trial
    return [a if head == "left" else b - 1 for a, b in constituents(junctions)]


def stressed(word, qs, edge, icc, head, edge1=None, head1=None, conflation="no", heavy="H"):
    line1 = projected([s in heavy for s in word], qs, edge, icc, head)
    main = (
        [line1[i] for i in projected([False] * len(line1), "none", edge1, "none", head1)] if head1 else line1
    )
    kept = line1 if conflation == "no" else []
    return " ".join(s + ("1" if i in main else "2" if i in kept else "") for i, s in enumerate(word))


def language(rules, syllables, kinds="LH"):
    return {stressed(word, **rules) for n in range(1, syllables + 1) for word in product(kinds, repeat=n)}


def sample(space, size):
    return random.Random(1).sample(range(len(space)), min(size, len(space)))


@pytest.mark.parametrize("name", ["one-level", "backward", "two-level", "conflating"])
def test_languages_match_the_reference(name):
    space = load_space(f"stress-{name}")
    for g in sample(space, 210):
        assert set(space.language(g)) == language(space.grammar(g), 6)


def test_dresher_matches_the_reference():
    for syllables, size in [(3, 360), (8, 3)]:
        space = load_space(f"dresher:syllables={syllables}")
        for g in sample(space, size):
            rules = space.grammar(g)
            rules |= {
                "heavy": {"none": "", "long": "H", "long-and-closed": "CH"}[rules["qs"]],
                "qs": rules["head"],
                "edge1": {"left": "LLL", "right": "RRR"}[rules["head1"]],
            }
            assert set(space.language(g)) == language(rules, syllables, "LCH")
    assert (len(space), len(space.language_grammar)) == (360, 247)


def test_selkup_stresses_the_last_long_vowel_or_else_the_first_syllable():
    space = load_space("dresher:syllables=4")
    assert {"L H L H1", "C H1 C L", "L1 C L C"} <= set(space.language(space.index("Selkup")))


@pytest.mark.parametrize(("levels", "grammars", "languages"), [(1, 2**10, 126), (2, 2**15, 838)])
def test_binary_parameters_spell_the_same_rules(levels, grammars, languages):
    space = load_space(f"stress-binary:levels={levels}")
    assert (len(space), len(space.language_grammar)) == (grammars, languages)
    iteration = {(end, "left" if b == "(" else "right"): name for name, (end, b) in ITERATIONS.items()}
    for number in sample(space, 100):
        g = space.grammar(number)
        rules = {"qs": g["qs_bracket"], "icc": iteration[g["icc_from"], g["icc_bracket"]]}
        for edge in ["edge", "edge1"][:levels]:
            rules[edge] = "".join(g[f"{edge}_{part}"][0].upper() for part in ("bracket", "side", "end"))
        rules = {p: value if g[p] == "yes" else "none" for p, value in rules.items()}
        assert set(space.language(number)) == language(
            rules | {"head": g["head"], "head1": g.get("head1")}, 6
        )


def test_the_thesis_numbers_name_grammars():
    grammar = {"qs": "none", "edge": "LRL", "icc": "from-left", "head": "left"}
    for space in stress.one_level(2), stress.backward(2):
        assert space.grammar(space.index("0 3 2 0")) == grammar
        assert space.scope == ("words of 1 to 2 syllables",)


@pytest.mark.parametrize("name", ["stress-one-level", "stress-two-level", "stress-binary", "dresher"])
@pytest.mark.parametrize("syllables", [20, 30, 999_999_999])
def test_long_words_are_refused(name, syllables):
    with pytest.raises(LimitError, match="syllables"):
        load_space(f"{name}:syllables={syllables}")


@pytest.mark.parametrize("name", ["dresher:syllables=0", "stress-binary:levels=3"])
def test_senseless_options_are_refused(name):
    with pytest.raises(InputError):
        load_space(name)


@pytest.mark.parametrize("name", ["stress-two-level:syllables=13", "stress-binary:syllables=11"])
def test_too_many_forms_are_refused_before_any_is_built(name, monkeypatch):
    monkeypatch.setattr(stress, "_forms", None)
    with pytest.raises(LimitError, match="forms, and the limit"):
        load_space(name)


@pytest.mark.parametrize("build", [stress.one_level, stress.conflating, stress.dresher])
def test_forms_are_counted_exactly_in_blocks_of_any_size(build, monkeypatch):
    space = build(syllables=4)
    monkeypatch.setattr(stress, "BLOCK", 2**13)
    monkeypatch.setitem(LIMITS, "forms", len(space.forms))
    assert build(syllables=4) == space
    monkeypatch.setitem(LIMITS, "forms", len(space.forms) - 1)
    with pytest.raises(LimitError, match=f"needs {len(space.forms):,} forms"):
        build(syllables=4)


@pytest.mark.parametrize(
    ("name", "syllables"),
    [
        ("stress-one-level", 9),
        ("stress-backward", 7),
        ("stress-two-level", 7),
        ("stress-conflating", 7),
        ("dresher", 6),
    ],
)
def test_the_automata_give_the_listed_space(name, syllables):
    assert load_space(f"{name}:syllables=any").up_to(syllables) == load_space(f"{name}:syllables={syllables}")


def test_binary_parameters_take_any_length():
    space = load_space("stress-binary:levels=1,syllables=any")
    assert space.up_to(6) == load_space("stress-binary:levels=1") and space.scope == ("words of any length",)


def test_the_automata_stress_long_words_as_the_reference_does():
    space, rng = load_space("stress-conflating:syllables=any"), random.Random(1)
    for _ in range(40):
        word, grammars = rng.choices("LLH", k=rng.randrange(10, 30)), rng.sample(range(len(space)), 10)
        forms = [stressed(word, **space.grammar(g)) for g in grammars]
        for form in forms:
            assert space.parsers(form)[grammars].tolist() == [other == form for other in forms]
