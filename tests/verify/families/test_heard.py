"""Gaps, noise and any other speech, for every finite family, against a plain brute force."""

from dataclasses import replace
from fractions import Fraction
from math import sqrt
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from reference import heard as plain
from reference.designs import Reference
from reference.learners import CASES

from learnability import verify
from learnability.learners import load_learner
from learnability.learners.parsing import unique_parse, upfs
from learnability.spaces import Speech, load_space
from learnability.spaces.patterns import literal
from learnability.verify.families.registry import analysis_of
from learnability.verify.strategies import spaces
from learnability.verify.strategies.random_designs import designs

SPACES = spaces(max_grammars=6, max_forms=6, tokens=("a", "b"))
INPUTS, RUNS = 7, 3000
every_case = pytest.mark.parametrize("case", CASES)


@st.composite
def questions(draw):
    """A space, the options that make gaps in it, and the chance of each form for each target that is left."""
    space = draw(SPACES)
    unheard = draw(st.sets(st.sampled_from(space.forms), max_size=2))
    options = {
        "unheard": [literal(form) for form in sorted(unheard)],
        "accept_supersets": draw(st.booleans()),
    }
    weights = [dict(zip(space.language(g), space.form_weights(g), strict=True)) for g in range(len(space))]
    if draw(st.booleans()):
        corpus = draw(st.dictionaries(st.sampled_from(space.forms), st.integers(1, 5), min_size=1))
        options |= {"weights": corpus, "missing_weight": 0}
        weights = [{form: corpus[form] for form in own if form in corpus} for own in weights]
    heard = [{form: Fraction(own[form]) for form in own.keys() - unheard} for own in weights]
    chances = {g: {f: w / sum(own.values()) for f, w in own.items()} for g, own in enumerate(heard) if own}
    assume(chances)
    return space, options | {"target": [space.grammar(g) for g in chances], "jobs": 1}, chances, unheard


def goals_of(space, target, options):
    return set(np.flatnonzero(space.goals(target, options["accept_supersets"])).tolist())


def with_noise(space, target, chances, unheard, noise):
    others = set(space.forms) - set(space.language(target)) - unheard
    if not others:
        return chances
    return {f: c * (1 - noise) for f, c in chances.items()} | dict.fromkeys(others, noise / len(others))


def assert_sampled(share, chance, runs):
    assert abs(share - chance) <= 4.5 * sqrt(max(chance * (1 - chance), 0) / runs) + 3 / runs


@every_case
@settings(max_examples=12)
@given(questions())
def test_verdicts_with_gaps_and_the_forms_that_would_free_the_learner(case, question):
    space, options, chances, _ = question
    learner, reference = CASES[case](space)
    proof = verify.prove(space, learner, **options)
    learned = [reference.learns(chances[t], goals_of(space, t, options)) for t in chances]
    assert [verdict.learnable for verdict in proof.targets] == learned
    if (stated := proof.counterexample) is None:
        return
    target = space.index(stated.target)
    goals = goals_of(space, target, options)
    assert {event.form for event in stated.run} <= {None, *chances[target]}
    if freed_by := getattr(stated, "freed_by", ()):
        assert set(freed_by) <= set(space.language(target)) - chances[target].keys()
        assert reference.learns([*chances[target], *freed_by], goals) == ("would learn" in stated.reason)
    else:
        assert not reference.learns(space.language(target), goals)


@every_case
@settings(max_examples=6)
@given(questions(), st.sampled_from([Fraction(0), Fraction(1, 4)]))
def test_markov_and_simulate_with_gaps_and_noise(case, question, noise):
    space, options, chances, unheard = question
    learner, reference = CASES[case](space)
    computed = verify.markov(space, learner, **options, inputs=INPUTS, noise=noise).targets
    simulated = verify.simulate(space, learner, **options, inputs=INPUTS, noise=noise, runs=RUNS).targets
    for target, found, runs in zip(chances, computed, simulated, strict=True):
        goals, heard = goals_of(space, target, options), chances[target]
        reference.aim(heard, goals)
        after = reference.after(with_noise(space, target, heard, unheard, noise), INPUTS)
        expected = sum(chance for state, chance in after.items() if reference.holds(state) <= goals)
        assert found.on_goal == pytest.approx(expected, abs=1e-12)
        assert_sampled(runs.success, expected, RUNS)


@pytest.mark.parametrize("case", ["tla", "random-walk", "super-greedy", "yoked", "barrier"])
@settings(max_examples=6)
@given(questions(), st.sampled_from([INPUTS, 130]))
def test_targets_that_are_followed_side_by_side_hear_the_same_noise(case, question, inputs):
    space, options, chances, unheard = question
    (learner, reference), noise = CASES[case](space), Fraction(1, 5)
    assume(len({tuple(space.language(target)) for target in chances}) > 2)
    with (
        patch("learnability.verify.families.search.chain.MIN_BATCHED_WORK", 0),
        patch("learnability.verify.engines.markov.targets._curve", side_effect=AssertionError),
    ):
        computed = verify.markov(space, learner, **options, inputs=inputs, noise=noise).targets
    for target, found in zip(list(chances)[:2], computed, strict=False):
        goals, heard = goals_of(space, target, options), chances[target]
        reference.aim(heard, goals)
        after = reference.after(with_noise(space, target, heard, unheard, noise), inputs)
        expected = sum(chance for state, chance in after.items() if reference.holds(state) <= goals)
        assert found.on_goal == pytest.approx(expected, abs=found.bounds["on_goal"] + 1e-13)


@pytest.mark.parametrize("case", [case for case in CASES if case != "yoked"])
@settings(max_examples=6)
@given(SPACES, st.data())
def test_what_is_held_after_a_corpus_or_a_mix_of_speakers(case, space, data):
    if data.draw(st.booleans()):
        forms = st.sampled_from([*space.forms, "foreign", "quite foreign"])
        counts = data.draw(st.dictionaries(forms, st.integers(1, 5), min_size=1))
        speech, chances = (
            Speech.of_corpus(space, counts),
            {f: n / sum(counts.values()) for f, n in counts.items()},
        )
    else:
        shares = np.array([1, *(data.draw(st.integers(0, 3)) for _ in range(len(space) - 1))], float)
        speech, chances = Speech.of_population(space, shares), dict.fromkeys(space.forms, 0)
        for g, share in enumerate(shares / shares.sum()):
            for form, weight in zip(space.language(g), space.form_weights(g), strict=True):
                chances[form] += share * weight / space.form_weights(g).sum()
    learner, reference = CASES[case](space)
    process = analysis_of(learner).process(speech.space)(speech)
    holdings = process.holdings().toarray().astype(float)
    if process.lumped:
        holdings /= holdings.sum(axis=1, keepdims=True)
    for inputs, found in zip([0, 3, INPUTS], process.distributions([0, 3, INPUTS], speech), strict=True):
        after = reference.after(chances, inputs)
        expected = [sum(c for s, c in after.items() if g in reference.holds(s)) for g in range(len(space))]
        assert found.chances @ holdings == pytest.approx(expected, abs=1e-12)


@settings(max_examples=50)
@given(questions(), st.data())
def test_designs_with_gaps(question, data):
    space, options, chances, _ = question
    design = data.draw(designs(space, python=False, max_threshold=2))
    reference = Reference(space, design, options["accept_supersets"], chances)
    proof = verify.prove(space, design=design, **options)
    assert [verdict.step for verdict in proof.targets] == [reference.first_wrong(t) for t in chances]
    if (stated := proof.counterexample) and (freed_by := getattr(stated, "freed_by", ())):
        target = space.index(stated.target)
        freed = Reference(space, design, options["accept_supersets"], {target: [*chances[target], *freed_by]})
        assert freed.first_wrong(target) is None
    short = design.waiting({step.name: 2 for step in design.steps})
    reference = Reference(space, short, options["accept_supersets"], chances)
    for target, found in zip(chances, verify.markov(space, design=short, **options).targets, strict=True):
        assert (found.success, found.inputs) == pytest.approx(reference.figures(target))


@pytest.mark.parametrize("learner", [upfs(), unique_parse(), load_learner("olfo", parses=True)])
@settings(max_examples=6)
@given(data=st.data())
def test_parsing_learners_with_gaps_and_noise(learner, data):
    """The reference hears one form at a time by the learner's own rule, and knows nothing of kinds."""
    space = load_space("gibson-wexler")
    target = data.draw(st.integers(0, len(space) - 1))
    heard = data.draw(st.lists(st.sampled_from(space.language(target)), min_size=1, max_size=4, unique=True))
    unheard = set(space.language(target)) - set(heard)
    observer = replace(learner).observer(space)

    class Parsing(plain.Plain):
        def starts(self):
            return {observer.cubes.everything: 1}

        def step(self, values, form):
            return {observer.supported(values, observer.kind(form)): 1}

        def holds(self, values):
            return set(np.flatnonzero(observer.cubes.mask(values)).tolist())

    reference, options = (
        Parsing(space),
        {"target": space.grammar(target), "unheard": list(map(literal, unheard))},
    )
    assert bool(verify.prove(space, learner, **options)) == reference.learns(heard, {target})
    after = reference.after(with_noise(space, target, plain.uniform(heard), unheard, Fraction(1, 4)), 3)
    (found,) = verify.markov(space, learner, **options, noise=0.25, inputs=3).targets
    assert found.on_goal == pytest.approx(sum(c for s, c in after.items() if reference.holds(s) == {target}))


def test_a_parsing_learner_ignores_a_form_of_no_grammar():
    speech = Speech.of_corpus(load_space("gibson-wexler"), {"S V O O O": 1, "what": 1})
    process = analysis_of(upfs()).process(speech.space)(speech)
    ((after, _),) = process.distributions([5], speech)
    assert (after @ process.holdings()).tolist() == [1] * 8


@pytest.mark.parametrize("learner", ["tla", "super-greedy", "yoked"])
def test_the_batched_solver_hears_the_same_gaps(learner, monkeypatch):
    counts = dict.fromkeys(load_space("gibson-wexler").forms[::3], 0.3) | {"S V": 2, "V S": 1}
    asked = {"unheard": "Adv Aux .*", "weights": counts, "missing_weight": 0, "jobs": 1}
    alone = verify.markov("gibson-wexler", learner, **asked, exact=True).targets
    monkeypatch.setattr("learnability.verify.families.search.chain.MIN_BATCHED_WORK", 0)
    for exact, found in zip(alone, verify.markov("gibson-wexler", learner, **asked).targets, strict=True):
        assert (found.success, found.inputs) == pytest.approx((exact.success, exact.inputs), rel=1e-9)


@settings(max_examples=12)
@given(questions())
def test_the_olfo_written_as_a_design_has_the_same_verdicts_with_gaps(tmp_path_factory, question):
    space, options, _, _ = question
    path = tmp_path_factory.mktemp("design") / "olfo.toml"
    own = verify.prove(space, "olfo", **options, as_design=path).targets
    cued = verify.prove(space, design=path, **options).targets
    assert [verdict.learnable for verdict in own] == [verdict.learnable for verdict in cued]
