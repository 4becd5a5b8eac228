from dataclasses import replace
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from reference.search import Case, cases
from scipy.sparse import csr_array

from learnability.learners.search import super_greedy, tla, yoked
from learnability.spaces import Space
from learnability.spaces.catalog import load_space
from learnability.verify import markov
from learnability.verify.engines.markov import approximate
from learnability.verify.engines.markov import linear_system as systems
from learnability.verify.engines.markov.absorption import solve
from learnability.verify.engines.markov.batched import kernels
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.search import chain as timing
from learnability.verify.families.search import overlaps
from learnability.verify.families.search.batched_transitions import Prepared, batch_for
from learnability.verify.families.search.transitions import chain_for

GW = load_space("gibson-wexler")
STRESS = load_space("stress-one-level")


def holds(found, truth, bound):
    return bound <= 1e-9 and abs(Fraction(found) - truth) <= Fraction(bound) * truth


def together(space, learner, targets, accept_supersets=False):
    prepared, targets = Prepared.of(learner.moves(space)), list(targets)
    return batch_for(prepared, learner.starts(space), accept_supersets, targets).means()[: len(targets)]


@settings(max_examples=60)
@given(cases())
def test_every_figure_is_within_its_bound_of_the_reference(case):
    options = {"accept_supersets": case.accept_supersets, "per_start": True, "sd": True, "conditional": True}
    floats, exact = (
        markov(case.space, case.learner, exact=e, jobs=1, **options).targets for e in (False, True)
    )
    for target, (near, true) in enumerate(zip(floats, exact, strict=True)):
        success, inputs = case.success(target), case.inputs(target)
        assert [(s.success, s.inputs) for s in true.starts] == [(success[g], inputs[g]) for g in case.starts]
        assert (true.success, true.inputs) == (case.mean(success), case.mean(inputs))
        for mine, truth in zip([near, *near.starts], [true, *true.starts], strict=True):
            assert holds(mine.success, truth.success, near.error_bound)
            assert holds(mine.inputs, truth.inputs, near.error_bound)
        squares = case.total(target, lambda g, inputs=inputs: 2 * inputs[g] - 1, lambda g: 0)
        assert true.sd == pytest.approx(float(case.mean(squares) - true.inputs**2) ** 0.5)
        assert near.sd == pytest.approx(true.sd, rel=near.bounds["sd"] + 1e-15)
        if true.success:
            assert (
                true.inputs_if_success
                == case.mean(case.total(target, success.__getitem__, lambda g: 0)) / true.success
            )
            assert holds(near.inputs_if_success, true.inputs_if_success, near.bounds["inputs_if_success"])


@settings(max_examples=100)
@given(cases(proposals=("neighbour", "parameter")))
def test_chains_solved_together_are_within_their_bounds(case):
    targets = list(case.grammars)[:8]
    if len(case.space.neighbours.source):
        direct = together(case.space, case.learner, targets, case.accept_supersets)
        with patch("learnability.verify.engines.markov.batched.solve.solve_by_blocks", return_value=False):
            iterated = together(case.space, case.learner, targets, case.accept_supersets)
        for target, found in zip(targets * 2, direct + iterated, strict=True):
            assert found or 0 < case.epsilon < 1e-6
            if found:
                assert holds(found[0], case.mean(case.success(target)), found[2])
                assert holds(found[1], case.mean(case.inputs(target)), found[2])


@pytest.mark.parametrize(
    "learner",
    [tla(), tla(epsilon=0.01), yoked(), super_greedy(epsilon=0.5), tla(start="qs=none", propose="parameter")],
    ids=lambda each: each.name,
)
def test_chains_solved_together_match_those_solved_alone(learner):
    targets = list(range(0, 210, 27))
    for target, (success, inputs, bound) in zip(targets, together(STRESS, learner, targets), strict=True):
        alone = solve(chain_for(learner.moves(STRESS), target, learner.starts(STRESS)))
        assert (success, inputs) == pytest.approx(
            (alone.success, alone.inputs), rel=bound + alone.error_bound
        )


@pytest.mark.parametrize("learner", [tla(), tla(epsilon=0.01, propose="parameter")], ids=["greedy", "lax"])
def test_listed_overlaps_and_packed_bits_give_the_same_figures(monkeypatch, learner):
    assert Prepared.of(learner.moves(STRESS)).shared
    listed = together(STRESS, learner, range(0, 210, 27))
    monkeypatch.setattr(overlaps, "MAX_SHARED", 0)
    assert not Prepared.of(learner.moves(STRESS)).shared
    assert all(listed) and together(STRESS, learner, range(0, 210, 27)) == listed


def test_the_smallest_epsilon_is_accepted():
    near, true = (markov(GW, "tla", epsilon="1e-100", exact=exact).targets[2] for exact in (False, True))
    assert near.inputs > 1e99 and holds(near.inputs, true.inputs, near.error_bound)


def test_a_fallback_to_fractions_still_gives_floats():
    near, true = (
        markov(GW, "tla", epsilon="1e-100", conditional=True, exact=e).targets[2] for e in (False, True)
    )
    assert type(near.inputs_if_success) is float
    assert holds(near.inputs_if_success, true.inputs_if_success, near.bounds["inputs_if_success"])


def test_a_variance_beyond_the_range_of_floats_is_unknown_in_a_batch(monkeypatch):
    monkeypatch.setattr(timing, "MIN_BATCHED_WORK", 0)
    space = Space.from_rule({"a": ["0", "1"], "b": ["0", "1"]}, lambda g: {"x": 1, g["a"] + g["b"]: 1e-60})
    found = markov(space, "tla", epsilon="1e-100", sd=True, jobs=1).targets[0]
    assert found.inputs == pytest.approx(2.5e159) and found.unknown == ["sd"]


def test_the_smallest_weights_are_split_into_limbs():
    weights = {"a": {"x": 1.2e-200, "y": (2**52 + 1) * 2.0**-1048}, "b": {"x": 1}}
    space = Space.from_rule({"p": list(weights)}, lambda grammar: weights[grammar["p"]])
    near, true = (markov(space, "tla", target="p=a", exact=exact).targets[0] for exact in (False, True))
    assert holds(near.inputs, true.inputs, near.error_bound)


@pytest.mark.parametrize(("name", "shared"), [("tla", 64), ("tla", 0), ("super-greedy", 0)])
def test_weights_of_very_different_sizes(monkeypatch, name, shared):
    monkeypatch.setattr(overlaps, "MAX_SHARED", shared)

    def weighted(grammar):
        return {
            form: 0.7 * 10.0 ** (-3 * (i % 2)) / (1 + i)
            for i, form in enumerate(GW.language(GW.index(grammar)))
        }

    case = Case(Space.from_rule(GW.parameters, weighted), name, Fraction(1, 10), "neighbour", None, False)
    fast, alone = together(case.space, case.learner, range(8)), markov(case.space, case.learner).targets
    for target, truth in enumerate(case.mean(case.inputs(target)) for target in range(8)):
        assert holds(fast[target][1], truth, fast[target][2])
        assert holds(alone[target].inputs, truth, alone[target].error_bound)


def test_equivalents_with_different_weights_get_their_own_figures():
    forms = {"a": {"x": 1, "y": 1}, "b": {"x": 9, "y": 1}, "c": {"x": 1}}
    space = Space.from_rule({"p": list(forms)}, lambda grammar: forms[grammar["p"]])
    assert [t.inputs for t in markov(space, "tla", start="p=c", exact=True).targets] == [2, 10, 0]


@pytest.mark.parametrize("epsilon", ["1e-9", "1e-18", "1e-60"])
def test_a_tiny_epsilon_is_still_certified(epsilon):
    near, true = (
        markov(STRESS, "tla", epsilon=epsilon, target="0 0 0 0", exact=e).targets[0] for e in (False, True)
    )
    assert near.success == 1 and holds(near.inputs, true.inputs, near.error_bound)


@pytest.mark.parametrize("bound", [1e-9, 0])
def test_what_the_fast_path_leaves_is_solved_alone(monkeypatch, bound):
    monkeypatch.setattr(timing, "MIN_BATCHED_WORK", 0)
    monkeypatch.setattr("learnability.verify.engines.markov.batched.solve.MAX_RELATIVE_ERROR", bound)
    assert (None in together(GW, tla(epsilon=1e-30), range(8))) == (bound == 0)
    near, true = (markov(GW, "tla", epsilon=1e-30, exact=exact).targets for exact in (False, True))
    assert all(holds(a.inputs, b.inputs, a.error_bound) for a, b in zip(near, true, strict=True))


def test_a_solver_that_lies_certifies_nothing(monkeypatch):
    def lying(rates, exits):
        yield np.ones_like

    monkeypatch.setattr(systems, "approximations", lying)
    assert solve(chain_for(tla().moves(GW), 2, tla().starts(GW))).error_bound is None
    assert markov(GW, "tla").targets[2].success == 19 / 30  # by fractions
    result = markov("stress-two-level", "tla", target="0 3 2 0 3 1")
    assert (result.verdict, result.exit_code, result.targets[0].success) == ("unknown", 3, None)
    assert "unknown" in str(result) and "are certified" not in str(result)


def test_wrong_visits_leave_a_residual():
    work, out = kernels.Workspace(*np.zeros((8, 2, 8))), np.empty((4, 8))
    work.correction[:] = [[1.0], [2.0]]
    work.correction[1, 3], work.correction[0, 5] = 2.5, np.nan
    jumps = kernels.JumpMatrix(
        np.ones((1, 8)), np.array([0], np.uint32), np.array([0, 0, 1, 1, 1], np.uint32)
    )
    holding_time = np.array([[1.0] * 8, [0.0] * 8])
    exits = kernels.Exits(np.empty((0, 8)), np.empty(0, np.uint32))
    kernels.correct(jumps, exits, holding_time, np.array([0, 255], np.uint8), np.ones((2, 8)), work, out)
    np.testing.assert_equal(out[2], [0, 0, 0, 0.5, 0, np.nan, 0, 0])


def test_blocked_elimination_factors_the_matrix():
    rng = np.random.default_rng(0)
    rates, exits = rng.random((23, 23)) * (1 - np.eye(23)), rng.random(23)
    lu = approximate.gth_factor(rates, exits, block=5)
    product = (np.tril(lu, -1) + np.eye(23)) @ np.triu(lu)
    assert product == pytest.approx(np.diag(rates.sum(axis=1) + exits) - rates)


@pytest.mark.parametrize("dense", [0, 6000])
def test_each_large_method_solves(monkeypatch, dense):
    monkeypatch.setattr(approximate, "MAX_LU_STATES", 5)
    monkeypatch.setattr(approximate, "MAX_GTH_STATES", dense)
    rates = np.random.default_rng(0).random((20, 20)) * (1 - np.eye(20))
    for matrix in (rates, np.triu(rates)):
        for method in approximate.approximations(csr_array(matrix), np.ones(20)):
            assert method(np.ones(20)) == pytest.approx(np.ones(20))


def test_a_long_path_with_its_own_ends_and_a_tiny_success():
    states = np.arange(903)
    source, other = np.r_[states[:900], states[:900], 901], np.r_[states[1:901], [901] * 900, 902]
    chain = Chain(source, other, np.r_[[0.3] * 900, [0.1] * 900, 0.01], states == 0, states == 900)
    early, late = solve(chain), solve(replace(chain, end=states == 902))
    assert early.success == late.success == pytest.approx(0.75**900, rel=1e-9, abs=0)
    assert (early.inputs, late.inputs) == pytest.approx((10, 110))
    assert solve(replace(chain, end=states < 0)).error_bound is None
