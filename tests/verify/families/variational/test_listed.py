"""The learners with weights against their definitions, and the compiled loops against the plain `run`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.weights import chances, goal_chance, grammars_of
from scipy import stats

from learnability import verify
from learnability.learners import load_learner
from learnability.learners.variational import move, reward_rivals
from learnability.learners.weights import first_values, initial_weights, value_numbers
from learnability.spaces import Space, Speech
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import named_weights
from learnability.verify.engines.simulation.draws import splitmix64, uniform
from learnability.verify.engines.simulation.results import FAILED, Plan
from learnability.verify.engines.simulation.sampler import Batch, step_by_step
from learnability.verify.families.registry import analysis_of
from learnability.verify.families.variational import sampling
from learnability.verify.families.variational.diagrams import diagram_of
from learnability.verify.strategies import spaces

RULES = [("variational", {}), ("variational", {"penalty": True}), ("expectation-driven", {})]
TWO = Space.from_rule({"p": ["a", "b"]}, lambda g: [g["p"]])
# Weights, three values, an illegal combination, a parameter that cannot vary, and one that is idle.
LOPSIDED = Space.from_rule(
    {"a": ["0", "1", "2"], "b": ["0", "1"], "c": ["0"], "d": ["0", "1"]},
    lambda g: {f"a{g['a']}": 1, f"b{g['b']}": 5, "c": 2},
    legal=lambda g: (g["a"], g["b"]) != ("0", "1"),
)
# So few combinations are legal that redrawing seldom finds one.
SPARSE = Space.from_rule(
    {f"p{i}": ["0", "1"] for i in range(9)},
    lambda g: ["x", g["p0"]],
    legal=lambda g: len(set(g.values())) == 1,
)


def rng(seed=0):
    return np.random.default_rng(seed)


def test_reward_and_penalty_are_yangs():
    weights, rewards = initial_weights(LOPSIDED.parameters), np.array([1.0, 0, 0, 0, 1, 1, 1, 0])
    move(weights, rewards, 0.1)
    assert weights == pytest.approx([0.4, 0.3, 0.3, 0.45, 0.55, 1, 0.55, 0.45])
    reward_rivals(rewards, first_values(LOPSIDED.parameters))
    move(weights, rewards, 0.1)
    assert weights == pytest.approx([0.36, 0.32, 0.32, 0.505, 0.495, 1, 0.495, 0.505])


def test_the_expected_reward_is_each_values_chance_given_the_input():
    learner = load_learner("expectation-driven", rate=0.1, initial=["a=0@0.6", "d=1@0.9"])
    weights = initial_weights(LOPSIDED.parameters, learner.initial)
    before = weights.copy()
    learner.update(LOPSIDED, weights, "no such form", rng())
    assert (weights == before).all()
    learner.update(LOPSIDED, weights, "b1", rng())  # which rules out a=0, as that is illegal with b=1
    assert weights == pytest.approx(0.9 * before + 0.1 * np.array([0, 0.5, 0.5, 0, 1, 1, 0.1, 0.9]))


@given(spaces(), st.data())
@settings(max_examples=50)
def test_a_diagram_holds_just_its_grammars(space, data):
    chosen = np.array(data.draw(st.lists(st.booleans(), min_size=len(space), max_size=len(space))))
    rows = value_numbers(space)[chosen]
    assert grammars_of(diagram_of(rows)) == set(map(tuple, rows.tolist()))


@given(spaces(), st.sampled_from(RULES), st.booleans(), st.integers(0, 99))
@settings(max_examples=60)
def test_a_run_ends_just_when_a_goal_is_first_likely_enough(space, rule, supersets, seed):
    learner, target = load_learner(rule[0], rate=0.04, tolerance=0.25, **rule[1]), seed % len(space)
    simulator, speech = sampling.Simulator(learner, space), Speech.of(space, target)
    found = simulator.sample(Batch(space, target, supersets, 1, 40, rng(seed)))
    goals, needed = space.goals(target, supersets), FAILED
    for heard in range(41):
        weights = simulator.final_weights(speech, heard, 1, rng(seed))[0]
        named = named_weights(space.parameters, weights)
        chance = goal_chance(space, named, goals)
        if abs(chance - 0.75) < 1e-12:  # rounding decides
            return
        if chance > 0.75:
            needed = heard
            break
    assert found.needed.tolist() == [needed]
    assert found.course().means[-1] == pytest.approx([*weights, chance])
    assert len(found.endings()) == (needed == FAILED)
    for end in found.endings():
        g, each = space.index(end.grammar), chances(space, named)
        assert (end.chance, each[g], end.is_goal) == (
            pytest.approx(max(each)),
            pytest.approx(max(each)),
            goals[g],
        )


@pytest.mark.parametrize("noise", [0, 0.03])
@pytest.mark.parametrize(("name", "options"), RULES)
def test_skipping_the_test_of_success_changes_nothing(name, options, noise, monkeypatch):
    def simulate():
        asked = {"rate": 0.01, "tolerance": 0.4, "target": "a=2,b=1,d=0", "noise": noise, **options}
        return verify.simulate(LOPSIDED, name, **asked, runs=16, inputs=500, jobs=1)

    found = simulate()
    monkeypatch.setattr(sampling, "SLICE", 0)  # a loop that takes one input tests after it
    assert found.targets[0].success > 0 and simulate() == found


def test_long_runs_are_shared_among_cores_with_the_same_result():
    asked = {"target": "p=a", "runs": 40, "inputs": 10**7}
    assert sampling.sampler(TWO, load_learner("variational")).batch_size(Plan(40, 10**7, 0)) < 10
    alone = verify.simulate(TWO, "variational", **asked, jobs=1)
    assert alone.targets[0].runs == 40 and alone == verify.simulate(TWO, "variational", **asked, jobs=2)


def replayed(learner, speech, inputs):
    """The weights that the plain learner has after the inputs that the compiled one hears with seed 0."""
    (key,) = rng().integers(2**64, size=1, dtype=np.uint64)
    space, cumulative = speech.space, np.cumsum(speech.class_chances)
    weights = initial_weights(space.parameters, learner.initial)
    for i in range(inputs):
        heard = speech.classes[
            np.searchsorted(cumulative, uniform(np.uint64(splitmix64(key, i)), 0), "right")
        ]
        learner.update(space, weights, space.forms[space.class_form[heard]], rng())
    return weights


@given(spaces(), st.sampled_from([0.05, 0.9]))
@settings(max_examples=40)
def test_the_compiled_expectation_driven_learner_has_the_weights_of_the_plain_one(space, rate):
    speech = Speech.of_corpus(space, dict.fromkeys([*space.forms, "foreign"], 1))
    learner = load_learner("expectation-driven", rate=rate)
    (compiled,) = sampling.Simulator(learner, speech.space).final_weights(speech, 30, 1, rng())
    assert compiled == pytest.approx(replayed(learner, speech, 30), rel=1e-9, abs=0)


@pytest.mark.parametrize(("weight", "expected"), [(1e-100, 0.5), (0, 0)])
def test_an_input_whose_grammars_are_all_but_impossible_still_counts(weight, expected):
    initial = [f"p{i}=1@{weight}" for i in range(9)]
    learner, speech = (
        load_learner("expectation-driven", rate=0.5, initial=initial),
        Speech.of_corpus(SPARSE, {"1": 1}),
    )
    (compiled,) = sampling.Simulator(learner, SPARSE).final_weights(speech, 1, 1, rng())
    assert compiled[1] == pytest.approx(expected) and compiled == pytest.approx(replayed(learner, speech, 1))


@pytest.mark.parametrize(
    ("space", "name", "options", "noise"),
    [
        (LOPSIDED, "variational", {"rate": 0.3, "tolerance": 0.1}, 0),
        (LOPSIDED, "variational", {"rate": 0.2, "tolerance": 0.3, "penalty": True}, 0),
        (LOPSIDED, "variational", {"rate": 0.3, "tolerance": 0.2, "initial": "a=2@0.6"}, 0.2),
        (LOPSIDED, "expectation-driven", {"rate": 0.3, "tolerance": 0.1}, 0),
        (SPARSE, "variational", {"rate": 0.02, "tolerance": 0.3}, 0),
    ],
)
def test_compiled_runs_are_distributed_like_plain_ones(space, name, options, noise):
    analysis, target = analysis_of(load_learner(name, **options)), len(space) - 1
    speech = Speech.of(space, target, noise) if noise else None

    def until_success(*arguments, **more):
        for step in analysis.run(*arguments, **more):
            yield step
            if not noise and space.goals(target)[step.holds].all():
                return

    fast = analysis.sampler(space).sample(Batch(space, target, False, 4000, 30, rng(), speech)).needed
    slow = step_by_step(until_success, Batch(space, target, False, 200, 30, rng(1), speech))
    assert len(set(slow)) > 10 and stats.ks_2samp(fast, slow).pvalue > 1e-3


@pytest.mark.parametrize("name", ["variational", "expectation-driven"])
def test_idle_parameters_cost_nothing(name):
    def simulate(idle):
        parameters = {p: ["0", "1"] for p in ["a", "b", *idle]}
        space = Space.from_rule(parameters, lambda g: ["a" + g["a"], "b" + g["b"]])
        return verify.simulate(space, name, target=dict.fromkeys(parameters, "0"), confidence=0.9999).targets[
            0
        ]

    plain, idle = simulate([]), simulate(["x", "y"])
    assert plain.success == idle.success == 1
    assert idle.inputs == pytest.approx(plain.inputs, rel=0.02)
    assert idle.weights["x"]["0"] == pytest.approx(0.5, abs=0.05)


def test_success_comes_when_the_tolerance_is_just_met():
    """Here reward and penalty alike halve the wrong value's weight, from 1/2 to 1/32 in four inputs."""
    options = {"target": "p=b", "penalty": True, "rate": 0.5, "tolerance": 1 / 32}
    found = [verify.simulate(TWO, "variational", inputs=n, **options).targets[0] for n in (3, 9)]
    assert [(runs.success, runs.inputs) for runs in found] == [(0, None), (1, 4)]
    assert [runs.weights["p"] for runs in found] == [{"a": 1 / 16, "b": 15 / 16}, {"a": 1 / 32, "b": 31 / 32}]
    (begun,) = verify.simulate(TWO, "variational", inputs=0, initial="p=b@0.99", **options).targets
    assert (begun.success, begun.inputs) == (1, 0)


def test_a_step_holds_only_goals_just_if_they_are_likely_enough():
    """The second likeliest grammar is no goal, and yet the goals suffice."""
    learner, each = load_learner("variational", tolerance=0.2), np.array([0.7, 0.15, 0.08, 0.07])
    assert learner.holds(each).tolist() == [0, 1]
    assert learner.holds(each, np.array([True, False, True, True])).tolist() == [0, 2, 3]
    assert learner.holds(each, np.array([True, False, True, False])).tolist() == [0, 1]


def test_acquire_passes_on_a_grammar_drawn_by_the_weights():
    """Every input is unambiguous, so the mean weight tends to the share of the speakers."""
    speakers = [("p=a", 0.8), ("p=b", 0.2)]
    found = verify.acquire(TWO, "expectation-driven", speakers=speakers, inputs=400, runs=4000, jobs=1)
    assert found.generations[0][0].share == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize(
    ("initial", "message"),
    [
        ("a=0", "like v2=no@0.9"),
        ("a=0@0.5,b=0@0.5", "each by itself"),
        (0.5, "not an initial weight"),
        ({"a": 0.5}, "not an initial weight"),
        ("a=0@1.5", "must be 0 or from"),
        ("a=0@0,9", "must be 0 or from"),
        ("a=7@0.5", "unknown value"),
        (["a=0@0.5", "a=0@0.4"], "two initial weights"),
        (["a=0@0.6", "a=1@0.6"], "add up to 1.2"),
        ({"b": {"0": 0.3, "1": 0.3}}, "add up to 0.6"),
        ("a=0,b=1@1", "every legal grammar a chance of 0"),
    ],
)
def test_bad_initial_weights(initial, message):
    for command in (verify.simulate, verify.trace):
        with pytest.raises(InputError, match=message):
            command(LOPSIDED, "variational", initial=initial, target="a=2,b=1,d=0")
