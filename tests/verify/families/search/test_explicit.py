from collections import Counter
from copy import deepcopy
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from reference.search import Case, cases
from support import SHARED, needs_shared, run, run_json

from learnability.learners.search import SearchLearner, hear, probability, super_greedy, tla, yoked
from learnability.spaces import Space
from learnability.spaces.catalog import load_space
from learnability.spaces.errors import Disagreement, InputError
from learnability.spaces.speech import Speech
from learnability.verify import prove
from learnability.verify.core.problem import pose
from learnability.verify.families.search import certificates
from learnability.verify.families.search import explicit as verdicts
from learnability.verify.families.search.counterexamples import counterexample
from learnability.verify.families.search.reachability import local_maxima

GW = load_space("gibson-wexler")


def table(**languages):
    """A space of two binary parameters, from names like g01."""
    parameters = {"a": ["0", "1"], "b": ["0", "1"]}
    forms = {name[1:]: text.split() for name, text in languages.items()}
    return Space.from_rule(
        parameters, lambda g: forms[g["a"] + g["b"]], legal=lambda g: g["a"] + g["b"] in forms
    )


@given(cases())
def test_verdicts_maxima_and_certificates_match_the_reference(case):
    problem = pose(case.space, case.learner, accept_supersets=case.accept_supersets, certificate={})
    proof = verdicts.prove(problem)
    learned = [case.mean(case.success(target)) == 1 for target in case.grammars]
    assert [verdict.learnable for verdict in proof.targets] == learned
    assert [set(verdict.ends.tolist()) for verdict in proof.targets] == list(map(case.maxima, case.grammars))
    assert certificates.recheck(problem, problem.certificate) == learned
    if shown := proof.counterexample:
        target, start, end = map(case.space.index, (shown.target, shown.start, shown.ends[0]))
        assert start in case.starts and end in case.maxima(target)
        held = {start}
        for event in shown.run:
            assert event.form in case.space.language(target)
            rows = case.rows(target, {event.form: Fraction(1)})
            held = {h for g in held for h, chance in rows[g].items() if chance}
        assert end in held
        assert (shown.form in case.space.language(target)) != (shown.form in case.space.language(end))


@pytest.mark.parametrize("learner", [tla(), tla(epsilon=0.1), super_greedy(epsilon=1)], ids=lambda x: x.name)
def test_many_targets_at_once_match_one_at_a_time(learner):
    space = load_space("stress-one-level")
    moves = learner.moves(space, within=~space.having("edge=none"))
    together = local_maxima(moves, np.arange(len(space)))
    assert together.tolist() == [moves.maxima(target).tolist() for target in range(len(space))]


@pytest.mark.parametrize("name", ["tla", "random-walk", "yoked", "super-greedy"])
@pytest.mark.parametrize("propose", ["parameter", "any"])
def test_the_running_learner_moves_as_the_reference_says(name, propose):
    case, rng = Case(GW, name, Fraction(1, 4), propose, None, False), np.random.default_rng(1)
    moves = case.learner.move_table(GW)
    seen = Counter(hear(moves, 5, form, rng)[0] for form in islice(Speech.of(GW, 2).stream(rng), 4000))
    for neighbour, chance in case.rows(2)[5].items():
        assert seen[neighbour] / 4000 == pytest.approx(chance, abs=0.025)


def test_a_yoked_learner_stays_on_a_maximum_of_the_tla():
    rng, target = np.random.default_rng(0), GW.index("spec=first,comp=final,v2=no")
    learner = yoked(start="spec=final,comp=first,v2=yes")
    steps = learner.run(GW, islice(Speech.of(GW, target).stream(rng), 200), rng=rng, target=target)
    assert {int(step.holds[0]) for step in steps} == {GW.index(learner.start)}


def test_a_start_that_can_reach_both_a_goal_and_a_maximum_fails():
    proof = prove(GW, "tla", start="spec=final,comp=first,v2=no", target="spec=first,comp=final,v2=no")
    assert proof.verdict == "refuted" and proof.counterexample.run


def test_maxima_that_no_start_reaches_do_not_refute():
    proof = prove(GW, "tla", start="spec=first,comp=first,v2=no", target="spec=first,comp=final,v2=no")
    assert (proof.verdict, proof.targets[0].local_maxima) == ("proved", 2)


def test_a_superset_is_a_failure_unless_accepted():
    space = table(g00="x", g01="x y")
    proof = prove(space, "random-walk")
    assert "proper superset" in proof.counterexample.reason and proof.counterexample.form == "y"
    assert prove(space, "random-walk", accept_supersets=True).verdict == "proved"


def test_illegal_combinations_can_cut_a_random_walk_off():
    assert prove(table(g00="x", g11="y"), "random-walk").verdict == "refuted"


def test_a_cycle_of_maxima_is_reported_as_one():
    parameters = {"a": ["0", "1"], "b": ["0", "1"], "c": ["0", "1"]}
    forms = {"000": ["x"], "001": ["y"], "110": ["x", "y"]}
    space = Space.from_rule(
        parameters, lambda g: forms["".join(g.values())], legal=lambda g: "".join(g.values()) in forms
    )
    assert "only 1 other grammar" in prove(space, "tla", target="a=1").counterexample.reason


def test_a_false_maximum_is_never_shown(monkeypatch):
    moves = tla().moves(GW)
    monkeypatch.setattr(type(moves), "maxima", lambda *_: np.arange(8) == 7)
    with pytest.raises(Disagreement):
        counterexample(moves, 1, np.ones(8, bool))


@pytest.mark.parametrize(
    "forge",
    [
        lambda failing, learned: failing.update(rank=[abs(rank) for rank in failing["rank"]]),
        lambda failing, learned: failing.update(unreached=failing.pop("path") and []),
        lambda failing, learned: failing.update(path=[0, failing["path"][-1]]),
        lambda failing, learned: learned.update(rank=[*learned["rank"][:7], -1], path=[7]),
        lambda failing, learned: learned.update(rank=[0] * 8),
        lambda failing, learned: learned.update(rank=[0.5] * 8),
        lambda failing, learned: learned.clear(),
    ],
)
def test_a_forged_certificate_is_refused(forge):
    verdicts.prove(problem := pose(GW, tla(), certificate={}))
    forged = deepcopy(problem.certificate)
    forge(forged["targets"]["0"], forged["targets"]["1"])
    with pytest.raises(InputError, match="does not hold"):
        certificates.recheck(problem, forged)


@needs_shared
def test_the_printed_table_has_the_same_maxima():
    def maxima(space):
        return sorted(
            target["local_maxima"] for target in run_json("prove", space, "--learner", "tla")["targets"]
        )

    assert maxima(SHARED / "thesis/table-3.9.2.csv") == maxima("gibson-wexler") == [0] * 5 + [2] * 3


@pytest.mark.parametrize("text", ["2", "-0.1", "nan", "inf", "1/0", "a", "", "1e-999999999", "1e999999999"])
def test_a_bad_epsilon_is_refused(text):
    with pytest.raises(InputError, match="epsilon must be"):
        probability(text, "epsilon")


@pytest.mark.parametrize(
    ("chance", "message"),
    [
        (lambda *_: 1, "more than 1"),
        (lambda *_: -1, "gave -1"),
        (lambda *_: None, "gave None"),
        (lambda p, n, c: p / n, "Zero"),
    ],
)
def test_a_bad_rule_is_refused(chance, message):
    with pytest.raises(InputError, match=message):
        prove(GW, SearchLearner("bad", chance))


def test_a_users_rule_in_floats_is_the_same_learner(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from learnability.learners.search import SearchLearner\n"
        "mine = SearchLearner('mine', lambda parses, parsing, choices: parses / choices)\n"
    )
    mine, built_in = (
        run_json("markov", "gibson-wexler", "--exact", "--learner", name)
        for name in (f"{tmp_path}/mine.py:mine", "tla")
    )
    assert mine["targets"] == built_in["targets"]
    assert run("prove", "gibson-wexler", "--learner", f"{tmp_path}/mine.py:mine").exit_code == 1
