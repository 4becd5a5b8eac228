"""`--propose any`. The property tests over `reference.search.cases` also hold it against the brute force."""

from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from reference.search import cases
from support import run, run_json

from learnability.learners.search import SearchLearner, tla
from learnability.spaces import Space, load_space
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.limits import LIMITS
from learnability.spaces.speech import Speech
from learnability.verify import markov, prove, simulate
from learnability.verify.engines.markov import factored, process, uniformization
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.search.lumping import chain_states, lumped_chain
from learnability.verify.families.search.transitions import chain_for

GW, TARGET = "gibson-wexler", "spec=final,comp=final,v2=no"
ANY = ("--learner", "tla", "--propose", "any")


def test_niyogi_and_berwicks_four_variants_share_a_table_and_a_figure(tmp_path):
    options = ["--learner", "random-walk", "--propose", "neighbour", "--target", TARGET]
    found = run_json("markov", GW, *ANY, *options)["comparison"]
    assert {each["learner"]: round(each["summary"]["inputs"], 2) for each in found} == {
        "tla": 12.85,
        "tla (propose any)": 8.98,
        "random-walk": 8.89,
        "random-walk (propose any)": 7.63,
    }
    assert run("markov", GW, *ANY, *options, "--curve", "--figure", tmp_path / "four.svg").exit_code == 0
    assert "random-walk (propose any)" in (tmp_path / "four.svg").read_text()


@given(cases(proposals=["any"]))
@settings(max_examples=40)
def test_the_graph_has_the_moves_of_the_reference(case):
    table = case.learner.move_table(case.space)
    for target in case.grammars:
        graph, rows = table.graph(target, case.accept_supersets), case.rows(target)
        for g in case.grammars:
            expected = {h for h, chance in rows[g].items() if chance}
            assert set(np.flatnonzero(graph.successors(graph.only(g)))) - {g} == expected
            assert graph.sinks()[g] == (not expected)


def factored_chain(case, target):
    table, goals = case.learner.move_table(case.space), case.space.goals(target, case.accept_supersets)
    blocks = chain_states([table], case.space.heard(target), goals)
    inputs, stops = Speech.of(case.space, target).by_class(), table.stops(target, case.accept_supersets)
    return lumped_chain(table, inputs, blocks, case.learner.starts(case.space), goals, stops)


@pytest.mark.parametrize("most_multiplied", [0, 128])
@given(cases(proposals=["any"]))
@settings(max_examples=50)
def test_the_factored_solver_is_within_its_bounds_of_the_reference(most_multiplied, case):
    def holds(figure, truth, bound):
        return abs(Fraction(figure) - truth) <= Fraction(bound) * truth

    for target in case.grammars:
        chain, success, inputs = factored_chain(case, target), case.success(target), case.inputs(target)
        with patch.multiple(factored, MAX_MULTIPLIED=most_multiplied, STRIP=2):
            found = factored.factored_statistics(chain, MarkovOptions())
            more = factored.factored_statistics(chain, MarkovOptions(sd=True, conditional=True))
        if found:
            assert holds(found.success, case.mean(success), found.error_bound)
            assert holds(found.inputs, case.mean(inputs), found.error_bound)
        elif most_multiplied:
            is_trivial = case.mean(success) in (0, 1) or not case.mean(inputs)
            assert is_trivial or 0 < case.epsilon < 1e-6 or case.space.weights is not None
        if more:
            squares = case.total(target, lambda g, inputs=inputs: 2 * inputs[g] - 1, lambda g: 0)
            variance = case.mean(squares) - case.mean(inputs) ** 2
            assert holds(Fraction(more.sd) ** 2, variance, 2.001 * more.bounds["sd"])
            if_success = case.mean(case.total(target, success.__getitem__, lambda g: 0)) / case.mean(success)
            assert holds(more.inputs_if_success, if_success, more.bounds["inputs_if_success"])


@given(cases(proposals=["any"]))
@settings(max_examples=30)
def test_following_the_factors_is_within_its_bound_of_powers_of_the_matrix(case):
    times = [0, 1, 40, 700]
    for target in list(case.grammars)[:3]:
        chain, step = factored_chain(case, target), np.eye(len(case.space))
        for g, row in enumerate(map(case.rows(target).__getitem__, case.grammars)):
            for h, chance in row.items():
                step[g, h] += chance
                step[g, g] -= chance
        with patch.object(uniformization, "PRODUCT_SPEEDUP", 1e-9):
            followed = uniformization.factored_distributions(chain, 0.0, times)
        starts, goals = case.learner.starts(case.space), case.space.goals(target, case.accept_supersets)
        for time, found in zip(times, followed, strict=True):
            expected = (starts @ np.linalg.matrix_power(step, time) @ goals) / starts.sum()
            value, error = found.of(chain.goal)
            assert abs(value - expected) <= error + 1e-13 and error < 1e-8


def test_noise_behind_a_barrier_on_many_blocks_needs_no_matrix(monkeypatch):
    options = {"propose": "any", "barrier": "edge!=none@200", "noise": 0.1, "inputs": 500, "curve": True}
    options |= {"target": "0 0 0 0 0 0", "jobs": 1}
    space = load_space("stress-two-level:syllables=4")
    with patch.object(process, "MAX_MULTIPLIED", 10**6):
        (by_matrix,) = markov(space, "tla", **options).targets
    monkeypatch.setattr(process, "TransientSolver", None)
    (found,) = markov(space, "tla", **options).targets
    assert dict(found.curve) == pytest.approx(dict(by_matrix.curve), abs=1e-12)


@pytest.mark.filterwarnings("error:overflow")
def test_very_many_inputs_are_not_followed_by_the_factors(monkeypatch):
    monkeypatch.setattr(process, "MAX_MULTIPLIED", 0)
    options = {"propose": "any", "noise": 0.1, "target": TARGET, "jobs": 1}
    soon, late = (markov(GW, "tla", inputs=n, **options).targets[0] for n in (10**4, 10**18))
    assert late.on_goal == pytest.approx(soon.on_goal, abs=1e-9)


def test_a_long_chain_of_subsets_needs_no_general_solver(monkeypatch):
    """Each of the target's supersets is as likely to be met first, and it is one of them."""
    size, target = 300, 199
    values = [str(n) for n in range(size)]
    space = Space.from_rule({"p": values}, lambda grammar: [f"w{n}" for n in values[: int(grammar["p"]) + 1]])
    monkeypatch.setattr("learnability.verify.families.search.chain.analysed", None)
    (found,) = markov(space, "tla", propose="any", target=f"p={target}", sd=True, jobs=1).targets
    assert found.success == pytest.approx((1 + target / (size - target)) / size, rel=found.error_bound)


@pytest.mark.parametrize("learner", ["tla", "yoked"])
def test_lumped_chains_side_by_side_have_the_curves_of_single_ones(learner, monkeypatch):
    options = {"propose": "any", "curve": True, "inputs": 400, "quantile": 0.31, "jobs": 1}
    alone = markov("six-parameter", learner, **options).targets
    monkeypatch.setattr("learnability.verify.families.search.chain.MIN_BATCHED_WORK", 0)
    monkeypatch.setattr("learnability.verify.families.search.chain.analysed", None)
    for one, found in zip(alone, markov("six-parameter", learner, **options).targets, strict=True):
        assert (found.success, found.inputs) == pytest.approx((one.success, one.inputs), rel=1e-9)
        assert dict(found.curve) == pytest.approx(dict(one.curve), abs=found.bounds["on_goal"] + 1e-11)
        assert found.quantile == one.quantile


def test_the_chain_of_a_colag_target_is_small_and_agrees_with_simulation():
    space, learner = load_space("colag"), tla(propose="any")
    assert len(chain_for(learner.move_table(space), space.index("english"), learner.starts(space))) < 300
    (exact,) = markov(space, learner, target="english").targets
    (runs,) = simulate(space, learner, target="english", runs=2000, inputs=10**6, confidence=0.9999).targets
    assert exact.error_bound <= 1e-9 and runs.success_interval[0] < exact.success < runs.success_interval[1]


def test_the_local_maxima_of_the_tla_are_the_proper_supersets():
    space = load_space("six-parameter")
    for target, verdict in enumerate(prove(space, "tla", propose="any", jobs=1).targets):
        assert (
            verdict.ends.tolist() == np.flatnonzero(space.supersets(target) & ~space.goals(target)).tolist()
        )


@pytest.mark.parametrize("options", [[], ["--barrier", "v2=yes"]])
@pytest.mark.parametrize(("space", "code"), [(GW, 0), ("six-parameter", 1)])
def test_evidence_replays_and_the_moves_are_drawn(space, code, options, tmp_path):
    saved = ["--evidence", tmp_path / "evidence", "--figure", tmp_path / "moves.svg"]
    assert run("prove", space, *ANY, *options, *saved).exit_code == code
    assert run("replay", tmp_path / "evidence").exit_code != 2


def test_a_grammar_without_neighbours_is_reached():
    space = Space.from_rule(
        {"a": ["0", "1"], "b": ["0", "1"]}, lambda g: [g["a"]], legal=lambda g: g["a"] == g["b"]
    )
    proof = prove(space, "tla", propose="any")
    assert proof.verdict == "proved" and "neighbour" not in str(proof)


def test_a_users_rule_counts_every_other_grammar():
    def chance(parses, parsing, choices):
        assert choices == 2
        return parses and parsing == 1

    languages = {"a": ["x"], "b": ["y", "z"], "c": ["y"]}
    space = Space.from_rule({"p": list(languages)}, lambda grammar: languages[grammar["p"]])
    learner = SearchLearner("cautious", chance, start="p=a", propose="any")
    assert markov(space, learner, target="p=b", exact=True).targets[0].inputs == Fraction(2)
    with pytest.raises(InputError, match="more than 1"):
        prove(space, SearchLearner("rash", lambda *_: 1, propose="any"))


def test_symbolic_methods_never_ignore_it():
    assert run_json("prove", "all-but-self:n=40", *ANY)["verdict"] == "unknown"
    refused = run("simulate", "all-but-self:n=40", *ANY)
    assert refused.exit_code == 2 and "keeps to neighbours" in refused.stderr


def test_the_product_theorem_is_not_applied():
    assert prove(f"{GW} x all-but-self:n=21", "tla", propose="any").verdict == "unknown"
    assert prove(f"{GW} x clark:n=2", "tla", propose="any").verdict == "proved"
    assert prove(f"{GW} x clark:n=2", "tla").verdict == "refuted"


def test_too_many_lumped_states_are_refused(monkeypatch):
    monkeypatch.setitem(LIMITS, "lumped states", 3)
    with pytest.raises(LimitError, match="lumped states"):
        markov(GW, "tla", propose="any", jobs=1)
