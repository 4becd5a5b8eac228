"""Every command on spaces with infinite languages, against the same spaces listed at length."""

import json
from dataclasses import replace
from itertools import compress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from reference.regular import LONG, STRINGS, patterns, regular_and_listed
from support import run, run_json

from learnability import verify
from learnability.learners import StateLearner, load_learner
from learnability.learners.designs import Branch, Design, Step
from learnability.spaces import InputError, from_patterns, load_space
from learnability.spaces.gaps import with_gaps
from learnability.spaces.patterns import generating, parse
from learnability.verify.families.registry import analysis_of
from learnability.verify.strategies import designs
from learnability.verify.synthesis.cues.families import FAMILIES, list_cues

ANY = "stress-backward:syllables=any"
# Only a form of eleven tokens or more shows that a language stacks without limit.
TABLE = """order,stacking,pattern
AN,limited,"A{0,9} N"
AN,free,A* N
NA,limited,"N A{0,9}"
NA,free,N A*
"""
DESIGN = """[[step]]
[[step.branch]]
seen = "A .*"
set = { order = "AN" }
[[step.branch]]
seen = ".* A"
set = { order = "NA" }
[[step]]
[[step.branch]]
seen = ".{%d,}"
set = { stacking = "free" }
[[step.branch]]
otherwise = true
set = { stacking = "limited" }
"""


def wander(space, state, heard):
    others = [g for g in range(len(space)) if heard.parsed_by(g)]
    return {state if state in others else others[0]: 1}


WANDERER = StateLearner("wanderer", lambda space: range(len(space)), wander, lambda space, state: state)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "space.csv").write_text(TABLE)
    (tmp_path / "long.toml").write_text(DESIGN % 30)
    (tmp_path / "short.toml").write_text(DESIGN % 10)
    return tmp_path


def verdicts(proof):
    return [(t.learnable, t.step, None if t.ends is None else list(t.ends)) for t in proof.targets]


@settings(max_examples=12)
@given(regular_and_listed(), st.booleans())
def test_learners_have_the_verdicts_of_the_listed_space(spaces, supersets):
    learners = [load_learner(name) for name in ("tla", "random-walk", "olfo")]
    learners += [load_learner("tla", start="p=0"), load_learner("olfo", stalled="gibson"), WANDERER]
    for learner in learners:
        regular, listed = (
            verify.prove(space, learner, accept_supersets=supersets, jobs=1) for space in spaces
        )
        assert verdicts(regular) == verdicts(listed)
    assert verify.prove(spaces[0], "enumerate").verdict == "proved"


@settings(max_examples=40)
@given(regular_and_listed(), st.data())
def test_designs_have_the_verdicts_of_the_listed_space(spaces, data):
    regular = spaces[0]
    design = data.draw(designs(regular, python=False))
    assume(analysis_of(design).reduced(regular).forms[-1].count(" ") < LONG)
    exact, bounded = (verify.prove(space, design=design) for space in spaces)
    assert verdicts(exact) == verdicts(bounded)
    assert exact.report.races == bounded.report.races and exact.report.dead == bounded.report.dead


def gap_in(listed, data):
    """A pattern that matches some form, and leaves each grammar something to hear."""
    unheard = data.draw(st.one_of(patterns, st.builds("{} .*".format, patterns)))
    matched = set(filter(parse(unheard).matches, listed.forms))
    assume(matched and not any(matched.issuperset(listed.language(g)) for g in range(len(listed))))
    return unheard, matched


@settings(max_examples=8)
@given(regular_and_listed(), st.data())
def test_gaps_give_the_verdicts_of_the_listed_space(spaces, data):
    regular, listed = spaces
    assume(set(regular.tokens) == {"a", "b"})
    (unheard, _), design = gap_in(listed, data), data.draw(designs(regular, python=False))
    assume(analysis_of(design).reduced(with_gaps(regular, unheard)).forms[-1].count(" ") < LONG)
    for learner in ("tla", "olfo", WANDERER, design):
        exact, bounded = (verify.prove(space, learner, unheard=unheard, jobs=1) for space in spaces)
        assert verdicts(exact) == verdicts(bounded)


@settings(max_examples=8)
@given(regular_and_listed(), st.data())
def test_triggers_under_gaps_are_those_of_the_whole_languages(spaces, data):
    regular, listed = spaces
    assume(set(regular.tokens) == {"a", "b"})
    unheard, missing = gap_in(listed, data)
    assume(with_gaps(regular, unheard).forms[-1].count(" ") < LONG)
    languages = [set(listed.language(g)) for g in range(len(listed))]
    bounded = verify.triggers(listed, unheard=unheard, cues=0).values
    for value, same in zip(verify.triggers(regular, unheard=unheard).values, bounded, strict=True):
        assert (value.needed, value.triggered, value.default) == (same.needed, same.triggered, same.default)
        for group in value.groups:
            rivals = listed.having(group.when) & ~listed.having({value.parameter: value.value})
            ambiguous = set().union(*compress(languages, rivals))
            assert group.example not in ambiguous | missing
            for cue in group.cues:
                parts = [parse(text) for text in ([cue] if isinstance(cue, str) else cue)]
                assert not any(all(part.matches(form) for part in parts) for form in ambiguous)


@pytest.mark.parametrize(("unheard", "triggered"), [(".{11,40}", 2), (".{11,}", 0)])
def test_a_trigger_may_lie_beyond_a_long_gap(folder, unheard, triggered):
    values = run_json("triggers", "space.csv", "--unheard", unheard)["values"]
    (free,) = (each for each in values if each["value"] == "free")
    assert (free["needed"], free["triggered"]) == (2, triggered)
    assert [len(group["example"].split()) for group in free["groups"]] == ([41] if triggered else [])
    proof = verify.prove("space.csv", design="long.toml", unheard=unheard)
    assert proof.verdict == ("proved" if triggered else "refuted")


def test_enumeration_tries_a_finite_language_before_an_infinite_one():
    languages = {"endless": ["a+"], "three": ["a | b | c"], "one": ["b"]}
    space = from_patterns({"size": list(languages)}, lambda g: languages[g["size"]])
    for each in (space, space.up_to(8)):
        assert verify.prove(each, "enumerate", target="size=endless", unheard="a a+").verdict == "refuted"
        assert verify.prove(each, "enumerate", target="size=three", unheard="b | c").verdict == "proved"
    assert "numbers of classes" in verify.prove(space, "enumerate", unheard="c").scope


@settings(max_examples=15)
@given(regular_and_listed(), st.sampled_from(FAMILIES))
def test_synthesis_has_the_cues_of_the_listed_space(spaces, family):
    regular, longer = spaces[0], spaces[0].up_to(LONG + 3)
    exact, bounded = (list_cues(space, np.arange(4), [family], {}, False) for space in (regular, longer))
    assert sorted(exact.holds.tolist()) == sorted(bounded.holds.tolist())
    for cue, holds in zip(exact.cues, exact.holds[:, 0].tolist(), strict=True):
        shown = np.all([parse(pattern).mask(longer) for pattern in cue.patterns], axis=0)
        assert generating(longer, shown).tolist() == [bool(holds >> g & 1) for g in range(4)]


@settings(max_examples=20)
@given(regular_and_listed(), st.lists(st.sampled_from(STRINGS), min_size=1, max_size=3))
def test_fit_finds_what_it_does_in_the_listed_space(spaces, observed):
    assume(len(spaces[0].tokens) == 2)
    (exact,), (bounded,) = (verify.fit(space, observed, jobs=1).languages for space in spaces)
    assert replace(exact, exact=[]) == replace(bounded, exact=[])
    assert all(grammar in bounded.exact for grammar in exact.exact)


def test_a_finite_language_among_infinite_ones_fits_exactly():
    space = from_patterns(
        {"stacking": ["no", "yes"]}, lambda g: ["A? N" if g["stacking"] == "no" else "A* N"]
    )
    assert verify.fit(space, ["N", "A N"]).languages[0].exact == [{"stacking": "no"}]
    assert not verify.fit(space, ["N"]).languages[0].exact
    assert not verify.fit(space, ["N", "A N", "A A N"]).languages[0].exact


def test_describe_counts_exactly(folder):
    described = run_json("describe", "space.csv")
    assert (described["forms"], described["classes"], described["settled_length"]) == (None, 5, 11)
    assert (described["languages"], described["proper_subset_pairs"], described["unique_forms"]) == (
        4,
        2,
        None,
    )
    assert [trigger["count"] for trigger in described["triggers"]] == [None, None, 0, None]
    match = run_json("describe", "space.csv", "--pattern", "A{8,12} N")["match"]
    assert match["count"] == 5 and len(match["forms"]) == 2 and match["implies"] == {"order": "AN"}
    assert run_json("describe", "space.csv", "--pattern", "(A A)+ N")["match"]["count"] is None


def test_a_cue_may_need_a_form_longer_than_every_witness(folder):
    assert run("prove", "space.csv", "--design", "long.toml").exit_code == 0
    assert run("prove", "space.csv:length=20", "--design", "long.toml").exit_code == 1
    assert run("prove", "space.csv", "--design", "short.toml").exit_code == 1


def test_a_cue_over_features_refines_the_space():
    space = from_patterns({"p": ["no", "yes"]}, lambda g: ["x=1+", "y=1"] if g["p"] == "no" else [".+"])
    both = Branch(seen={"features": {"x": "1", "y": "1"}}, set={"p": "yes"})
    design = Design([Step(branches=[both, Branch(otherwise=True, set={"p": "no"})])])
    assert verify.prove(space, design=design).verdict == "proved"


def test_synthesis_finds_designs(folder):
    found = verify.synthesize("cues", "space.csv", output="found.toml")
    assert found.verdict == "found" and run("prove", "space.csv", "--design", "found.toml").exit_code == 0
    assert verify.synthesize("cues", "space.csv", family="windows").verdict == "none"


def test_synthesis_finds_barriers_without_times(folder):
    exact, bounded = (verify.synthesize("barriers", f"space.csv{bound}") for bound in ("", ":length=11"))
    assert (exact.verdict, exact.stages, exact.barred) == ("found", bounded.stages, bounded.barred)
    assert bounded.timed and not exact.timed


@pytest.mark.parametrize(
    "learner",
    [
        ["--learner", "tla"],
        ["--learner", "olfo"],
        ["--learner", "enumerate"],
        ["--learner", "tla", "--start", "stacking=limited"],
        ["--design", "long.toml"],
        ["--design", "short.toml"],
    ],
    ids=" ".join,
)
def test_evidence_replays_and_pins_the_infinite_space(folder, learner):
    assert run("prove", "space.csv", *learner, "--evidence", "saved").exit_code in (0, 1)
    assert (
        "any length" in json.loads((folder / "saved/evidence.json").read_text())["question"]["proof"]["scope"]
    )
    assert run("replay", "saved").exit_code == 0
    witnesses = load_space("space.csv").forms
    (folder / "space.csv").write_text(
        TABLE.replace("A* N", "A? A? A? A? (A A)* N").replace("N A*", "N A* | N A")
    )
    assert run("replay", "saved").exit_code == 0
    (folder / "space.csv").write_text(TABLE.replace("A* N", '"A{0,50} N | A{52,} N"'))
    assert load_space("space.csv").forms == witnesses
    assert "another space" in run("replay", "saved").stdout


def test_trace_takes_given_forms_of_any_length(folder):
    traced = verify.trace("space.csv", "olfo", target="order=NA,stacking=free", forms=["N" + " A" * 50])
    assert traced.steps[-1].on_goal


@pytest.mark.parametrize(
    "command",
    [
        ["markov", ANY, "--learner", "tla"],
        ["simulate", ANY, "--learner", "variational"],
        ["trace", ANY, "--learner", "tla", "--target", "0 0 0 0"],
        ["export", ANY, "-o", "out.csv"],
        ["prove", ANY, "--learner", "olfo", "--as-design", "out.csv"],
        ["prove", ANY, "--learner", "upfs"],
        ["prove", f"{ANY} x gibson-wexler", "--learner", "tla"],
    ],
    ids=lambda command: " ".join(command).replace(ANY, "any"),
)
def test_what_needs_every_form_asks_for_a_length(folder, command):
    result = run(*command)
    assert result.exit_code == 2 and "Give a length, as in stress-backward:syllables=8." in result.stderr
    assert not (folder / "out.csv").exists()


@pytest.mark.parametrize(
    "cue",
    [
        str.isupper,
        {"not": ["L .*", str.isupper]},
        {"same": len},
        {"same": ["."], "both": str.isupper},
        {"pair": str.startswith},
    ],
)
def test_a_cue_in_python_is_refused(cue):
    with pytest.raises(InputError, match="is in Python"):
        verify.prove(ANY, design=Design([Step(branches=[Branch(seen=cue), Branch(otherwise=True)])]))


def test_a_learner_that_reads_the_words_is_refused():
    with pytest.raises(InputError, match="may read the words"):
        verify.prove(ANY, replace(WANDERER, reads_forms=True))
