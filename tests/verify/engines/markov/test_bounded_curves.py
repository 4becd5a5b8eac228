"""Curves, quantiles and second moments lie within their bounds, alone and in batches."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from flint import arb, arb_mat, ctx, fmpq
from hypothesis import given, settings
from reference.search import Case, cases

from learnability.learners.search import tla
from learnability.spaces.catalog import load_space
from learnability.verify import acquire, markov
from learnability.verify.engines.markov.batched import statistics as batched
from learnability.verify.engines.markov.batched.simd import LANES
from learnability.verify.engines.markov.batched.solve import Batch, Layout
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.statistics import MarkovOptions, statistics_of
from learnability.verify.engines.markov.transient import Chance, quantile_error
from learnability.verify.families.search import chain as search_chain
from learnability.verify.families.search.batched_transitions import Prepared, batch_for

GW = load_space("gibson-wexler")


def true_chance(case, target, inputs, chances=None):
    """The chance of being on a goal, from a power of the reference's matrix in 300 bits."""
    size = len(case.grammars)
    with ctx.workprec(300):
        matrix = arb_mat(size, size)
        for g, row in enumerate(case.rows(target, chances)):
            matrix[g, g] += 1
            for h, rate in row.items():
                matrix[g, h] += fmpq(*rate.as_integer_ratio())
                matrix[g, g] -= fmpq(*rate.as_integer_ratio())
        power = matrix**inputs
        return sum((power[g, h] for g in case.starts for h in case.goals(target)), arb(0)) / len(case.starts)


def assert_within_bounds(case, target, found, share):
    for inputs, chance in found.curve[::17]:
        assert abs(true_chance(case, target, inputs) - chance) <= found.bounds["on_goal"]
    if found.quantile == "never":
        assert case.mean(case.success(target)) <= share
    else:
        early, late = (found.quantile + side * found.bounds["quantile"] for side in (-1, 1))
        assert true_chance(case, target, late) > share
        assert early <= 0 or true_chance(case, target, early - 1) < share


@settings(max_examples=12)
@given(cases())
def test_a_chain_alone_is_within_its_bounds(case):
    options = {"inputs": 10**10, "curve": True, "quantile": 0.613, "jobs": 1}
    found = markov(case.space, case.learner, accept_supersets=case.accept_supersets, **options)
    for target in list(case.grammars)[:3]:
        assert_within_bounds(case, target, found.targets[target], 0.613)


@settings(max_examples=30)
@given(cases(epsilons=("0", "1/3", "1/1000"), proposals=("neighbour", "parameter")))
def test_a_batch_is_within_its_bounds(case):
    space, targets = case.space, list(case.grammars)[:3]
    if not len(space.neighbours.source):
        return
    options = MarkovOptions(sd=True, conditional=True, quantile=0.613, inputs=1000, curve=True)
    prepared, starts = Prepared.of(case.learner.moves(space)), case.learner.starts(space)
    build = partial(batch_for, prepared, starts, case.accept_supersets)
    for target, found in zip(targets, batched.batch_statistics(build, options, targets), strict=True):
        success, inputs = case.success(target), case.inputs(target)
        squares = case.total(target, lambda g, inputs=inputs: 2 * inputs[g] - 1, lambda g: 0)
        variance = case.mean(squares) - case.mean(inputs) ** 2
        if found is None:
            assert variance == 0 or case.epsilon == Fraction(1, 1000)
            continue
        assert_within_bounds(case, target, found, 0.613)
        assert found.sd == pytest.approx(float(variance) ** 0.5, rel=found.bounds["sd"] + 1e-15, abs=0)
        if case.mean(success):
            truth = case.mean(case.total(target, success.__getitem__, lambda g: 0)) / case.mean(success)
            assert abs(Fraction(found.inputs_if_success) - truth) <= found.bounds["inputs_if_success"] * truth
        else:
            assert found.inputs_if_success is None


@pytest.mark.parametrize("start", [None, "qs=none"])
def test_batches_agree_with_chains_alone(monkeypatch, start):
    options = {"sd": True, "conditional": True, "quantile": 0.9, "curve": True, "jobs": 1}
    ask = partial(markov, "stress-one-level", tla(epsilon=0.01, start=start), target="qs=none", **options)
    monkeypatch.setattr(search_chain, "MIN_BATCHED_WORK", np.inf)
    alone = ask().targets
    monkeypatch.setattr(search_chain, "MIN_BATCHED_WORK", 0)
    monkeypatch.delattr(search_chain, "analysed")  # no target may be solved by itself
    for one, other in zip(ask().targets, alone, strict=True):
        bounds = {name: one.bounds[name] + other.bounds[name] for name in other.bounds}
        assert one.sd == pytest.approx(other.sd, rel=bounds["sd"])
        assert one.inputs_if_success == pytest.approx(
            other.inputs_if_success, rel=bounds["inputs_if_success"]
        )
        assert np.abs(np.subtract(one.curve, other.curve)).max() <= bounds["on_goal"] < 1e-8
        assert abs(one.quantile - other.quantile) <= bounds["quantile"] <= 1


def test_a_chain_that_runs_in_a_circle_needs_more_drift():
    source, destination = np.r_[0:12, 0], np.r_[1:12, 0, 12]
    rates, goal, start = np.r_[0.9, [1.0] * 11, 0.01], np.arange(13) == 12, np.arange(13) == 0
    layout, options = Layout.of(source, destination, 13), MarkovOptions(quantile=0.9, inputs=2000)
    batch = Batch(layout, np.repeat(rates[layout.entry, None], LANES, 1), goal * np.uint8(255), start, 1)
    (found,) = batched.batch_statistics(lambda _: batch, options, [0])
    alone = statistics_of(Chain(source, destination, rates, start, goal), {}, options)
    assert (found.quantile, found.bounds["quantile"]) == (alone.quantile, 0)
    assert abs(found.on_goal - alone.on_goal) <= found.bounds["on_goal"] + alone.bounds["on_goal"] < 1e-9


@pytest.mark.parametrize("noise", [0, Fraction(1, 8)])
def test_the_bound_stops_growing_once_the_start_is_forgotten(noise):
    case = Case(GW, "tla", Fraction(0), "neighbour", None, False)
    found = markov(GW, "tla", inputs=10**18, noise=noise or None, jobs=1).targets[2]
    chances = {form: chance * (1 - noise) for form, chance in case.chances(2).items()}
    if noise:
        foreign = set(GW.forms) - chances.keys()
        chances |= dict.fromkeys(foreign, noise / len(foreign))
    assert abs(true_chance(case, 2, 10**18, chances) - found.on_goal) <= found.bounds["on_goal"] < 1e-8


def test_a_chain_too_slow_for_floats_is_bounded_in_balls():
    case = Case(GW, "tla", Fraction(1, 10**15), "neighbour", None, False)
    options = {"inputs": 10**16, "curve": True, "quantile": 0.99}
    (found,) = markov(GW, case.learner, target=GW.grammar(2), **options).targets
    assert_within_bounds(case, 2, found, 0.99)
    assert found.bounds["on_goal"] < 1e-15 and found.bounds["quantile"] < 1e-9 * found.quantile


def test_a_quantile_is_only_as_sure_as_the_chances_around_it():
    def on_goal(error, times):
        return [Chance(time / 1000, error) for time in times]

    assert quantile_error(partial(on_goal, 1e-9), 501, 0.5005) == 0
    assert quantile_error(partial(on_goal, 0.003), 501, 0.5005) == 4
    with pytest.raises(Uncertified):
        quantile_error(partial(on_goal, 0.5), 501, 0.5005)


@pytest.mark.parametrize("inputs", [np.int32(10**8), np.int64(10**18)])
def test_a_numpy_integer_gives_the_same_curve(inputs):
    found, expected = (markov(GW, "tla", inputs=n, curve=True, jobs=1).targets for n in (inputs, int(inputs)))
    assert found == expected


def test_a_numpy_integer_gives_a_generation_the_same_bound():
    asked = {"speakers": "edge=none", "jobs": 1}
    space, sizes = load_space("stress-one-level:syllables=3"), (np.int32(10**8), 10**8)
    found, expected = (acquire(space, "tla", inputs=inputs, **asked).accuracy for inputs in sizes)
    assert found == expected is not None
