"""The search for few inputs, held against `prove`, `markov` and the search for few cues."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnability.learners.designs import load_design
from learnability.spaces import Space
from learnability.verify import markov, prove, synthesize
from learnability.verify.smt.queries import Query
from learnability.verify.strategies import spaces
from learnability.verify.synthesis.cues import budget, goal_choice, smallest


def mean_inputs(result):
    return np.mean([target.inputs for target in result.targets])


@st.composite
def options(draw):
    rarely = st.sampled_from([False, False, False, True])
    positive = draw(rarely)
    return {
        "family": draw(st.sampled_from([(), (), "forms", "properties"])),
        "positive": positive,
        "one_per_value": draw(rarely),
        "independent": draw(rarely),
        "competition": None if positive else draw(st.sampled_from([None, None, 3])),
        "accept_supersets": draw(rarely),
    }


@settings(max_examples=50)
@given(spaces(min_parameters=2, max_values=4, max_grammars=10, max_forms=6), options())
def test_a_fast_design_exists_just_if_a_small_one_does_and_keeps_its_promises(space, chosen):
    found = synthesize("cues", space, **chosen)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(smallest, "MAX_SLOTS", 0)
        assert found.verdict == synthesize("cues", space, minimize="cues", **chosen).verdict
    if found.verdict == "none":
        return
    question = {"design": found.design, "accept_supersets": chosen["accept_supersets"]}
    proof, figures = prove(space, **question), markov(space, jobs=1, **question)
    assert proof.verdict == "proved" and proof.report.costs.competition <= (chosen["competition"] or 0)
    assert min(target.success for target in figures.targets) >= 0.999
    assert found.inputs_at_least <= found.inputs == pytest.approx(mean_inputs(figures))
    branches = [branch for step in found.design.steps for branch in step.branches]
    settings_given = [str(item) for branch in branches for item in branch.set.items()]
    assert not chosen["positive"] or all(branch.seen for branch in branches)
    assert not chosen["one_per_value"] or len(settings_given) == len(set(settings_given))
    assert not chosen["independent"] or not any(step.when for step in found.design.steps)


def test_it_beats_the_fewest_cues_and_reports_the_olfo_as_markov_does(tmp_path):
    found = synthesize("cues", "six-parameter", output=tmp_path / "fast.toml")
    assert found.inputs < synthesize("cues", "six-parameter", minimize="cues", budget=0.5).inputs / 5
    written = markov("six-parameter", design=load_design(tmp_path / "fast.toml"), jobs=1)
    assert found.inputs == pytest.approx(mean_inputs(written))
    olfo = markov("six-parameter", "olfo", jobs=1).targets
    learned = [target.inputs for target in olfo if target.success > 0.999]
    assert (found.olfo.learns, found.olfo.inputs) == (len(learned), pytest.approx(np.mean(learned)))


def test_weights_choose_the_cue_and_equivalents_keep_their_own():
    def language(grammar):
        common, rare = ("a", "b") if grammar["idle"] == "x" else ("b", "a")
        return [("c", 50), *([(common, 50), (rare, 0.01)] if grammar["p"] == "yes" else [])]

    space = Space.from_rule({"p": ["no", "yes"], "idle": ["x", "y"]}, language)
    assert synthesize("cues", space, family="forms", target="idle=x").toml.count("seen") == 1
    found = synthesize("cues", space, family="forms")
    assert found.cues == 2 and found.success >= 0.999 and found.inputs < 7


def test_the_bound_is_close_for_one_subset():
    space = Space.from_rule({"p": ["no", "yes"]}, lambda g: [*"abcdefghi", *"j" * (g["p"] == "yes")])
    found = synthesize("cues", space)
    assert 0.75 * found.inputs < found.inputs_at_least < found.inputs


def test_the_bound_is_stated_only_of_designs_since_a_guessing_learner_beats_it():
    space = Space.from_rule({"p": ["no", "yes"]}, lambda g: ["a", "b"] if g["p"] == "yes" else ["a"])
    found = synthesize("cues", space)
    assert mean_inputs(markov(space, "enumerate")) < found.inputs_at_least
    assert "No design with 99.9% success on every target averages fewer" in str(found)


@pytest.mark.parametrize("minimize", ["inputs", "cues"])
def test_many_values_stay_within_a_small_budget(monkeypatch, minimize):
    charged, charge = [], budget.SearchBudget.charge
    monkeypatch.setattr(budget.SearchBudget, "charge", lambda self, w: (charged.append(w), charge(self, w)))
    space = Space.from_rule({"p": [str(n) for n in range(150)]}, lambda g: ["t" + g["p"]])
    found = synthesize("cues", space, minimize=minimize, budget=0.4)
    assert sum(charged) < 1
    assert found.verdict == "found" if minimize == "inputs" else found.verdict != "none"


def test_a_long_query_is_not_written_out_past_the_budget(monkeypatch):
    written, require = [], Query.require
    monkeypatch.setattr(Query, "require", lambda self, term: (written.append(term), require(self, term)))
    members = np.random.default_rng(0).random((64, 3000)) < 0.5
    space = Space.from_rule(
        dict.fromkeys("abcdef", ("0", "1")),
        lambda g: [f"w{form}" for form in np.flatnonzero(members[int("".join(g.values()), 2)])],
    )
    found = synthesize("cues", space, family="forms", minimize="cues", budget=0.3)
    assert found.verdict == "unknown" and written
    assert sum(map(len, written)) < 0.3 * goal_choice.CHARACTERS_PER_UNIT


def test_running_out_gives_the_best_so_far():
    hurried = synthesize("cues", "six-parameter", budget=0.12)
    assert hurried.proof.verdict == "proved" and hurried.success >= 0.999
    assert hurried.out_of_budget and "best so far" in str(hurried)
    assert hurried.inputs > synthesize("cues", "six-parameter").inputs


def test_a_family_that_the_budget_leaves_out_settles_nothing():
    space = Space.from_rule({"p": ["no", "yes"]}, lambda g: [*map(str, range(60 + (g["p"] == "yes")))])
    hurried = synthesize("cues", space, positive=True, budget=0.5)
    assert hurried.verdict == "unknown" and "too many for the budget: windows" in hurried.scope


def test_each_stage_shows_its_progress(monkeypatch, capsys):
    from learnability.verify.parallel import progress

    monkeypatch.setattr(progress, "IN_LOG", (0, 0))
    with progress.showing():
        synthesize("cues", "six-parameter", budget=1)
        synthesize("cues", "six-parameter", minimize="cues", budget=0.5)
    shown = capsys.readouterr().err
    for stage in (
        "planning steps",
        "choosing cues",
        "proving the design",
        "listing cues",
        "building a design",
    ):
        assert stage in shown
