from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.states import Reference, cases, state_enumeration, state_olfo, state_tla

from learnability.spaces import load_space
from learnability.verify import markov, prove, simulate, trace
from learnability.verify.core.problem import pose
from learnability.verify.families.registry import analysis_of
from learnability.verify.families.states import chain
from learnability.verify.families.states.batched_transitions import BatchBuilder
from learnability.verify.families.states.graph import state_graph
from learnability.verify.families.states.table import TransitionTable
from learnability.verify.strategies import spaces

few = settings(max_examples=20)


def references(space, learner, accept_supersets):
    return [Reference(space, learner, target, accept_supersets) for target in range(len(space))]


@few
@given(spaces(max_grammars=8), st.booleans())
def test_rewritten_learners_give_the_built_in_verdicts(space, accept_supersets):
    rewritten = {"tla": state_tla(space), "olfo": state_olfo(), "enumerate": state_enumeration()}
    for name, learner in rewritten.items():
        mine, theirs = (prove(space, each, accept_supersets=accept_supersets) for each in (learner, name))
        assert [t.learnable for t in mine.targets] == [t.learnable for t in theirs.targets], name


@few
@given(spaces(max_grammars=8), st.booleans())
def test_the_rewritten_tla_gives_the_exact_figures(space, accept_supersets):
    options = {"exact": True, "maxima": True, "conditional": True, "per_start": True}
    mine, theirs = (
        markov(space, learner, accept_supersets=accept_supersets, **options)
        for learner in (state_tla(space), "tla")
    )
    for a, b in zip(mine.targets, theirs.targets, strict=True):
        assert (a.success, a.inputs, a.inputs_if_success) == (b.success, b.inputs, b.inputs_if_success)
        assert a.maxima == b.maxima
        by_start = [sorted((str(s.start), s.success, s.inputs) for s in each.starts) for each in (a, b)]
        assert by_start[0] == by_start[1]


def test_the_rewritten_tla_gives_the_other_measures_with_weights():
    space = load_space("gibson-wexler")
    weights = {form: 0.1 + number for number, form in enumerate(space.forms)}
    options = {"sd": True, "quantile": 0.5, "inputs": 30, "curve": True, "noise": 0.1, "weights": weights}
    mine, theirs = (markov(space, learner, **options) for learner in (state_tla(space), "tla"))
    assert mine.verdict == "certified"
    for a, b in zip(mine.targets, theirs.targets, strict=True):
        assert a.quantile == b.quantile
        assert (a.success, a.inputs, a.sd) == pytest.approx((b.success, b.inputs, b.sd), rel=1e-9)
        assert dict(a.curve) == pytest.approx(dict(b.curve))


@settings(max_examples=50)
@given(cases())
def test_verdicts_and_evidence_match_the_brute_force(case):
    space, learner, accept_supersets = case
    analysis, expected = analysis_of(learner), references(*case)
    problem = pose(space, learner, accept_supersets=accept_supersets, certificate={})
    proof = analysis.prove(problem)
    learned = [not each.doomed for each in expected]
    assert [verdict.learnable for verdict in proof.targets] == learned
    assert analysis.recheck_certificate(problem, problem.certificate) == learned
    for verdict, each in zip(proof.targets, expected, strict=True):
        assert set(verdict.ends.tolist()) == set().union(*map(each.held, each.doomed)) - each.goals
    if shown := proof.counterexample:
        analysis.recheck_counterexample(problem, shown)
        each = expected[space.index(shown.target)]
        states = set(each.starts)
        for event in shown.run[1:]:
            assert event.form in each.chances
            states = {new for old in states for new in each.row(old, {event.form: 1})}
        assert set(map(space.index, shown.ends)) in [each.held(s) for s in states & each.doomed]


@few
@given(cases())
def test_moves_match_the_brute_force_in_the_order_of_their_names(case):
    space, learner, accept_supersets = case
    table = TransitionTable(learner, space)
    for target, each in enumerate(references(*case)):
        graph = state_graph(table, target, accept_supersets)
        states = list(map(graph.state, range(len(graph))))
        assert [
            (states[old], states[new]) for old, new in zip(graph.source, graph.destination, strict=True)
        ] == [
            (old, new) for old in states for new in sorted(each.row(old, each.chances), key=str) if new != old
        ]


@settings(max_examples=40)
@given(cases())
def test_figures_match_the_brute_force(case):
    space, learner, accept_supersets = case
    exact = markov(space, learner, accept_supersets=accept_supersets, exact=True, per_start=True, inputs=3)
    floats = markov(space, learner, accept_supersets=accept_supersets, noise="1/4", inputs=3)
    for found, rounded, each in zip(exact.targets, floats.targets, references(*case), strict=True):
        success, inputs = each.success(), each.inputs()
        assert (found.success, found.inputs) == (each.mean(success), each.mean(inputs))
        assert {s.state: (s.success, s.inputs) for s in found.starts} == {
            str(state): (success[state], inputs[state]) for state in each.starts
        }
        assert abs(Fraction(rounded.inputs) - found.inputs) <= rounded.error_bound * found.inputs
        assert abs(Fraction(rounded.success) - found.success) <= rounded.error_bound * found.success
        assert found.on_goal == pytest.approx(each.safe_after(3))
        assert rounded.on_goal == pytest.approx(each.safe_after(3, Fraction(1, 4)))


@settings(max_examples=30)
@given(cases())
def test_batches_match_the_brute_force(case):
    space, learner, accept_supersets = case
    learner = replace(learner, initial=lambda space: {("s", 0): Fraction(1, 2), ("s", 1): Fraction(1, 2)})

    def builder():
        return BatchBuilder(TransitionTable(learner, space), accept_supersets)

    def means(build, targets):
        return batch.means()[: len(targets)] if (batch := build(targets)) else [None] * len(targets)

    # One builder keeps what it has explored, which must change nothing.
    targets, build = list(range(len(space))), builder()
    for some in [*([target] for target in targets), targets, targets[:1]]:
        assert means(build, some) == means(builder(), some)
    found = means(build, targets)
    for solved, each in zip(found, references(space, learner, accept_supersets), strict=True):
        if solved is not None:
            for value, true in zip(
                solved, (each.mean(each.success()), each.mean(each.inputs())), strict=False
            ):
                assert abs(Fraction(value) - true) <= solved[2] * true


def test_the_rewritten_tla_is_solved_in_batches(monkeypatch):
    space = load_space("six-parameter")
    monkeypatch.setattr(chain, "COMPILED_WORK", 0)
    monkeypatch.delattr(chain, "_one")  # no target may fall back on being solved by itself
    mine, theirs = (markov(space, learner, jobs=1).targets for learner in (state_tla(space), "tla"))
    for a, b in zip(mine, theirs, strict=True):
        assert a.target == b.target
        assert (a.success, a.inputs) == pytest.approx((b.success, b.inputs), rel=2e-9)


@few
@given(cases())
def test_simulations_and_traces_match_the_brute_force(case):
    space, learner, accept_supersets = case
    found = simulate(space, learner, accept_supersets=accept_supersets, inputs=4, confidence=1 - 1e-7)
    for runs, each in zip(found.targets, references(*case), strict=True):
        assert runs.success_interval[0] <= each.safe_after(4) <= runs.success_interval[1]
        run = trace(space, learner, target=runs.target, accept_supersets=accept_supersets, inputs=10)
        states = {str(state): state for state in each.states}
        for step in filter(lambda step: step.event, run.steps):
            (state,) = (state for name, state in states.items() if name in step.event)
            assert step.on_goal == each.is_safe(state)
            assert (step.standing == "doomed") == (state in each.doomed)
