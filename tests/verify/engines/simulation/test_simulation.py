"""Simulation against the exact figures, and each fast path against `Learner.run`."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support import run, run_json

from learnability import verify
from learnability.learners import load_learner
from learnability.learners.search import SearchLearner
from learnability.spaces import Space, load_space
from learnability.spaces.errors import InputError
from learnability.verify.engines.simulation.results import FAILED, Plan
from learnability.verify.engines.simulation.sampler import Batch, step_by_step
from learnability.verify.families.registry import analysis_of
from learnability.verify.families.search import sampling
from learnability.verify.strategies import spaces

GW, HARD = "gibson-wexler", "spec=first,comp=final,v2=no"
SURE = 1 - 1e-7  # the confidence at which an interval must hold the exact figure
EAGER = SearchLearner("eager", lambda parses, parsing, choices: Fraction(parses, parsing + 1))
SEARCHERS = [
    load_learner(name, **options)
    for name, options in [
        ("tla", {}),
        ("tla", {"epsilon": 0.1}),
        ("tla", {"propose": "parameter"}),
        ("random-walk", {}),
        ("yoked", {}),
        ("super-greedy", {}),
        ("super-greedy", {"epsilon": 0.5}),
        (EAGER, {}),
        ("tla", {"propose": "any"}),
        ("tla", {"propose": "any", "epsilon": 0.1}),
        ("yoked", {"propose": "any"}),
        ("super-greedy", {"propose": "any", "epsilon": 0.5}),
    ]
]


def assert_agrees_with_markov(space, learner, **options):
    exact = verify.markov(space, learner, jobs=1, **options).targets
    found = verify.simulate(
        space, learner, runs=4000, inputs=10**9, confidence=SURE, jobs=1, **options
    ).targets
    for truth, runs in zip(exact, found, strict=True):
        assert runs.success_interval[0] <= truth.success <= runs.success_interval[1] + 1e-12
        if truth.success > 1 - 1e-12:
            assert runs.inputs_interval[0] - 1e-9 <= truth.inputs <= runs.inputs_interval[1] + 1e-9


@given(spaces(), st.sampled_from(SEARCHERS), st.booleans())
@settings(max_examples=90)
def test_search_learners_agree_with_the_exact_figures(space, learner, accept_supersets):
    assert_agrees_with_markov(space, learner, accept_supersets=accept_supersets)


@pytest.mark.parametrize(
    ("space", "learner", "options"),
    [
        (GW, "tla", {"start": "v2=no"}),
        (GW, "tla", {"barrier": "v2=no@4"}),
        (GW, "super-greedy", {"barrier": ["v2=no@9", "spec=first@3"]}),
        (GW, "tla", {"barrier": "v2=yes@100000", "target": HARD}),
        (GW, "tla", {"barrier": ["v2=no@9", "spec=first@3"], "propose": "any"}),
        ("stress-one-level", "tla", {"target": "qs=left,edge=RRR", "propose": "any"}),
        (GW, "olfo", {}),
        ("stress-one-level", "tla", {"target": "qs=left,edge=RRR"}),
        ("stress-one-level", "yoked", {"target": "0 0 2 0"}),
    ],
)
def test_built_in_spaces_agree_with_the_exact_figures(space, learner, options):
    assert_agrees_with_markov(space, learner, **options)


def lopsided():
    """Weights, three values, an illegal combination, and a parameter that cannot vary."""

    def forms(g):
        return {f"a{g['a']}": 1, f"b{g['b']}": 5, "c": 2}

    parameters = {"a": ["0", "1", "2"], "b": ["0", "1"], "c": ["0"]}
    return Space.from_rule(parameters, forms, legal=lambda g: (g["a"], g["b"]) != ("0", "1"))


@pytest.mark.parametrize(
    ("make", "name", "options"),
    [
        (lopsided, "tla", {}),
        (lopsided, "tla", {"barrier": "a!=2@6"}),
        (lopsided, "super-greedy", {"epsilon": 0.2}),
        (lopsided, "random-walk", {"propose": "parameter"}),
        (lopsided, "enumerate", {}),
    ],
)
def test_fast_paths_are_distributed_like_the_learner_itself(make, name, options):
    space, learner, rng = make(), load_learner(name, **options), np.random.default_rng(1)
    fast = analysis_of(learner).sampler(space).sample(Batch(space, len(space) - 1, False, 10_000, 50, rng))
    slow = step_by_step(analysis_of(learner).run, Batch(space, len(space) - 1, False, 400, 50, rng))
    assert len(set(slow)) > 10 and stats.ks_2samp(fast, slow).pvalue > 1e-3


def test_a_learner_of_the_users_own_is_run_step_by_step():
    class Own:
        name, run = "own", staticmethod(load_learner("olfo").run)

    options = {"target": HARD, "inputs": 40, "confidence": SURE, "jobs": 1}
    (own,) = verify.simulate(GW, Own(), runs=100, **options).targets
    (olfo,) = verify.simulate(GW, "olfo", runs=4000, **options).targets
    assert own.success > 0.8 and own.inputs_interval[0] < olfo.inputs < own.inputs_interval[1]


def test_the_last_input_counts_and_the_next_does_not():
    space = Space.from_rule({"p": ["a", "b"]}, lambda g: [g["p"]])
    for learner, options in [("tla", {"start": "p=a"}), ("enumerate", {})]:
        found = [
            verify.simulate(space, learner, target="p=b", inputs=n, **options).targets[0] for n in (0, 1)
        ]
        assert [(runs.success, runs.inputs) for runs in found] == [(0, None), (1, 1)]


@pytest.mark.parametrize(("learner", "runs"), [("tla", 40_000), ("variational", 600), ("olfo", 5000)])
def test_a_result_depends_on_the_seed_alone(learner, runs, monkeypatch):
    def simulate(**options):
        return verify.simulate(GW, learner, runs=runs, **{"seed": 7, "jobs": 1} | options).targets

    first = simulate()
    assert simulate(jobs=2) == first != simulate(seed=8)
    monkeypatch.setattr(sampling, "SLICE", 2**15)
    assert simulate(target=HARD) == [first[load_space(GW).index(HARD)]]


def test_intervals_are_the_textbook_ones():
    needed = np.array([3, 9, FAILED, 4, 20, FAILED, 0])
    found, done = Plan(7, 100, 0, 0.9).summary({}, needed), needed[needed >= 0]
    assert found.success_interval == pytest.approx(tuple(stats.binomtest(5, 7).proportion_ci(0.9)))
    assert found.inputs_interval == pytest.approx(
        np.maximum(stats.ttest_1samp(done, 0).confidence_interval(0.9), 0)
    )
    assert (found.success, found.inputs, found.median_inputs) == (5 / 7, 7.2, 4)


def test_command_line(tmp_path):
    options = ["simulate", GW, "--learner", "tla", "--runs", 500, "--seed", 3]
    assert [(t["runs"], t["target"]["v2"]) for t in run_json(*options, "--target", "v2=no")["targets"]] == [
        (500, "no")
    ] * 4
    assert "95% interval" in run(*options).stdout
    space, corpus = load_space(GW), tmp_path / "corpus.csv"
    forms = space.language(space.index(HARD))
    corpus.write_text("form,count\n" + "".join(f"{form},{10**6 if form == 'S V' else 1}\n" for form in forms))
    plain, weighted = (run_json(*options, "--target", HARD, *more) for more in ([], ["--weights", corpus]))
    assert weighted["targets"][0]["success"] < plain["targets"][0]["success"] - 0.1


@pytest.mark.parametrize(
    "options",
    [
        {"runs": 0},
        {"runs": 10**9},
        {"runs": 2.5},
        {"inputs": -1},
        {"seed": -1},
        {"confidence": 95},
        {"rate": 1},
        {"rate": float("nan")},
        {"tolerance": 0.5},
        {"tolerance": 1e-18},
        {"epsilon": 0.1},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        verify.simulate(GW, "variational", **options)


def test_the_variational_learner_can_only_be_simulated():
    for command in ("prove", "markov"):
        result = run(command, GW, "--learner", "variational")
        assert result.exit_code == 2 and "simulate" in result.stderr
