import json
import random
import sys
from collections import namedtuple
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from reference.states import state_tla
from support import run, run_json

from learnability.learners import StateLearner
from learnability.spaces import Space, load_space
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.limits import LIMITS
from learnability.verify import markov, prove, simulate, trace
from learnability.verify.core.problem import pose
from learnability.verify.core.results import Event
from learnability.verify.families.rechecking import Rejected
from learnability.verify.families.registry import analysis_of

GW = load_space("gibson-wexler")
TWO = Space.from_rule({"p": ["a", "b"]}, lambda g: [g["p"], g["p"] + " x"])
COMMANDS = [prove, markov, simulate, lambda *given: trace(*given, target=given[0].grammar(0))]

MODULE = """
from learnability.learners import StateLearner

def step(space, state, heard):
    grammar, tags = state
    if heard.parsed_by(grammar):
        return {state: 1}
    near = [g for g in heard.parsers if (space.settings[g] != space.settings[grammar]).sum() == 1]
    return {(g, tags): 1 / len(near) for g in near} or {state: 1}

def initial(space):
    return {(g, frozenset("abc")) for g in range(len(space))}

mine = StateLearner("mine", initial, step, lambda space, state: state[0])
"""


def learner(step, initial=lambda space: [0], holds=lambda space, state: 0, **options):
    return StateLearner("mine", initial, step, holds, **options)


def test_an_input_that_a_state_keeps_without_hashing_it_is_refused():
    @dataclass(frozen=True)
    class Late:
        time: int
        grammar: int = 1
        kept: object = field(default=None, hash=False)

    def step(space, state, heard):
        """Wait until calls are no longer repeated, keep one input, and judge it on the next."""
        if state.kept is not None:
            return {Late(-1, 0 if state.kept.parsed_by(0) else 1): 1}
        if state.time == 300:
            return {Late(301, kept=heard): 1}
        return {state if state.time < 0 else Late(state.time + 1): 1}

    late = learner(step, lambda space: [Late(0)], lambda space, state: state.grammar)
    nested = Space.from_rule({"p": ["a", "b"]}, lambda g: ["a", g["p"]])
    with pytest.raises(InputError, match="cannot be tested, compared or kept"):
        markov(nested, late, target="p=b")


def test_a_goal_that_is_always_left_again_is_not_learned():
    restless = learner(lambda space, state, heard: {1 - state: 1}, holds=lambda space, state: state)
    assert "always leaves it again" in prove(TWO, restless).counterexample.reason
    assert [t.success for t in markov(TWO, restless).targets] == [0, 0]
    assert [t.success for t in simulate(TWO, restless, inputs=10).targets] == [0, 0]
    traced = trace(TWO, restless, target="p=a", inputs=4)
    assert [step.standing for step in traced.steps] == ["doomed"] * 5 and "doomed" in str(traced)


def test_inputs_count_until_a_safe_state_and_not_until_the_first_goal():
    wavering = learner(
        lambda space, state, heard: {min(state + 1, 2): 1}, holds=lambda space, state: state % 2
    )
    assert markov(TWO, wavering, target="p=a", exact=True).targets[0].inputs == 2
    assert simulate(TWO, wavering, target="p=a").targets[0].inputs == 2
    assert simulate(TWO, wavering, target="p=a", inputs=1).targets[0].success == 0
    assert [step.standing for step in trace(TWO, wavering, target="p=a").steps] == [
        "right",
        "learning",
        "safe",
    ]


def test_holding_no_grammar_is_not_right():
    proof = prove(TWO, learner(lambda space, state, heard: {0: 1}, holds=lambda space, state: []))
    assert len(proof.failing) == 2 and "holds no grammar" in proof.counterexample.reason


def test_words_are_read_only_by_a_learner_that_says_so():
    def step(space, state, heard):
        return {"ab".index(heard.form[0]) if heard.form.endswith("x") else state: 1}

    reader = learner(step, holds=lambda space, state: state, reads_forms=True)
    assert [t.inputs for t in markov(TWO, reader, exact=True).targets] == [0, 2]
    assert markov(TWO, reader, weights={"b": 3}, missing_weight=1, exact=True).targets[1].inputs == 4
    with pytest.raises(InputError, match="reads_forms=True"):
        prove(TWO, replace(reader, reads_forms=False))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "mistake",
    [
        lambda heard: heard == "b",
        lambda heard: heard != "a",
        lambda heard: heard in TWO.language(1),
        lambda heard: heard in {"b", "b x"},
        lambda heard: "b" in heard,
        lambda heard: "b" in str(heard),
        lambda heard: f"{heard}" == "b",
        lambda heard: heard,
        lambda heard: heard.parsed_by,
        lambda heard: getattr(heard, "form", "") == "b",
    ],
)
def test_an_input_is_not_mistaken_for_its_words_or_for_an_answer(command, mistake):
    def step(space, state, heard):
        with suppress(Exception):
            return {1 if mistake(heard) else 0: 1}
        return {0: 1}

    with pytest.raises(InputError, match=r"in step: .*heard"):
        command(TWO, learner(step, holds=lambda space, state: state))


def test_a_learner_cannot_change_the_space():
    def step(space, state, heard):
        setting = space.settings[state]
        setting[0] = 1
        return {state: 1}

    with pytest.raises(InputError, match="read-only"):
        prove(TWO, learner(step))


def test_a_state_or_a_truth_value_does_not_pass_for_grammars():
    with pytest.raises(InputError, match="the whole state"):
        prove(
            TWO, learner(lambda space, state, heard: {state: 1}, lambda _: [(0, 1)], lambda _, state: state)
        )
    with pytest.raises(InputError, match="one grammar's number"):
        prove(TWO, learner(lambda space, state, heard: {int(heard.parsed_by(state == 1)): 1}))


def test_a_state_may_keep_what_an_input_tells():
    keeping = learner(lambda space, state, heard: {heard.parsers: 1}, lambda _: [()], lambda _, last: last)
    assert prove(TWO, keeping)


Trying, Settled = namedtuple("Trying", "grammar"), namedtuple("Settled", "grammar")


@pytest.mark.parametrize(
    ("one", "other"), [(1, True), ((2, 0), (2, False)), (Trying(0), Settled(0)), (Trying(0), (0,))]
)
def test_equal_states_of_different_types_are_refused(one, other):
    for starts in ([one], [one, other]):
        with pytest.raises(InputError, match="which Python takes as equal"):
            prove(TWO, learner(lambda space, state, heard: {other: 1}, lambda _, starts=starts: starts))


@pytest.mark.parametrize("zero", [0.0, Fraction(0), np.int64(0)])
def test_a_number_in_a_state_may_be_of_any_type(zero):
    assert prove(TWO, learner(lambda space, state, heard: {(1, zero): 1}, lambda _: [(1, 0)]), target="p=a")


@pytest.mark.parametrize("by_value", [True, False])
def test_a_step_that_changes_its_state_is_refused(by_value):
    @dataclass(eq=by_value, unsafe_hash=by_value)
    class Child:
        grammar: int

    def step(space, state, heard):
        state.grammar = min(heard.parsers)
        return {state: 1}

    starts = [Child(0), Child(1)]
    with pytest.raises(InputError, match="changed the state"):
        prove(TWO, learner(step, lambda space: starts, lambda space, state: state.grammar))


@pytest.mark.parametrize("function", ["initial", "step", "holds"])
def test_a_draw_is_refused_though_it_seldom_matters(function):
    steady, generator = learner(lambda space, state, heard: {0: 1}), np.random.default_rng(0)

    def seldom(*arguments):
        return None if generator.random() < 1e-9 else getattr(steady, function)(*arguments)

    with pytest.raises(InputError, match="in seldom: it draws random numbers"):
        prove(TWO, replace(steady, **{function: seldom}))


def test_states_that_a_target_cannot_reach_do_not_matter_to_it(monkeypatch):
    monkeypatch.setitem(LIMITS, "states of a learner", 50)
    counting = learner(lambda space, state, heard: {state + (not heard.parsed_by(0)): 1})
    faulty = learner(lambda space, state, heard: {0: 1 if heard.parsed_by(0) else 2})
    for each in (counting, faulty):
        assert prove(TWO, each, target="p=a") and markov(TWO, each, target="p=a")
        with pytest.raises(InputError):
            prove(TWO, each, target="p=b")


def test_the_limit_on_states_is_for_each_target(monkeypatch):
    def step(space, state, heard):
        return {(int(heard.parsed_by(1)), min(state[1] + 1, 30)): 1}

    monkeypatch.setitem(LIMITS, "states of a learner", 40)
    assert prove(TWO, learner(step, lambda space: [(0, 0)], lambda space, state: state[0]))


def test_step_is_called_for_few_of_the_classes(monkeypatch):
    monkeypatch.setattr("learnability.spaces.repeatability.ROUNDS_AFTER", ())  # which repeat the same cases
    tla, calls = state_tla(GW), []
    prove(GW, replace(tla, step=lambda *given: calls.append(1) or tla.step(*given)), target="v2=yes")
    assert 0 < len(calls) < 2 * 8 * 9  # each state has 9 cases at most, and the first calls are made twice


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "grow", [lambda n, heard: n + 1, lambda n, heard: (n, heard.parsed_by(1))], ids=["counter", "nested"]
)
def test_states_without_end_are_refused(command, grow, monkeypatch):
    monkeypatch.setitem(LIMITS, "states of a learner", 1500)
    with pytest.raises(LimitError, match="Put a bound"):
        command(TWO, learner(lambda space, state, heard: {grow(state, heard): 1}))


def test_states_that_grow_without_end_are_refused_by_their_size():
    with pytest.raises(LimitError, match="characters"):
        prove(TWO, learner(lambda space, state, heard: {state + "x" * 500: 1}, lambda space: [""]))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({0: Fraction(1, 2)}, "add up to 1/2, and not to 1"),
        ({0: 0.5, 1: 0.500001}, "add up to 1.000001"),
        ({0: 1, 1: Fraction(1, 10**30)}, "and not to 1"),
        ({}, "add up to 0"),
        ({0: 2, 1: -1}, "A chance is 0, or"),
        ({0: float("nan")}, "A chance is a number"),
        ({0: "1"}, "A chance is a number"),
        ({0: 1.0, 1: 1 - sum([0.1] * 9, 0.1) or 1e-16}, "rounding error"),
        (0, "Return {next state: chance}"),
        (None, "Return {next state: chance}"),
    ],
)
def test_bad_chances_are_refused(given, message):
    for command in COMMANDS:
        with pytest.raises(InputError, match=message) as refusal:
            command(TWO, learner(lambda space, state, heard: given))
        assert refusal.value.file == __file__


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"initial": lambda space: []}, "one or more states"),
        ({"initial": lambda space: 0}, "one or more states"),
        ({"initial": lambda space: [[0]]}, "unhashable"),
        ({"initial": lambda space: {0: 0.3}}, "add up to 0.3"),
        ({"initial": lambda space: [random.random()]}, "draw nothing at random"),
        ({"holds": lambda space, state: None}, "a grammar's number"),
        ({"holds": lambda space, state: -1}, "a grammar's number"),
        ({"holds": lambda space, state: [True, False]}, "a grammar's number"),
        ({"step": lambda space, state, heard: {heard.parsed_by(-1): 1}}, "parsed_by takes"),
        ({"step": lambda space, state, heard: {random.random(): 1}}, "draw nothing at random"),
        ({"step": lambda space, state, heard: sys.exit(0)}, "sys.exit"),
    ],
)
def test_faults_in_the_functions_are_refused(parts, message):
    with pytest.raises(InputError, match=message):
        prove(TWO, learner(**{"step": lambda space, state, heard: {0: 1}} | parts))


def test_floats_stand_for_the_fractions_that_they_round():
    third = learner(lambda space, state, heard: {1: 1} if state else {0: 1 - 1 / 3, 1: 1 / 3})
    assert markov(TWO, replace(third, holds=lambda _, s: s), target="p=b", exact=True).targets[0].inputs == 3


def test_every_changed_rank_of_another_kind_is_rejected():
    tla = state_tla(GW)
    problem = pose(GW, tla, "spec=first,comp=final,v2=no", certificate={})
    analysis_of(tla).prove(problem)
    ((key, entry),) = problem.certificate["targets"].items()
    for name, rank in entry["rank"].items():
        for forged in {-1, 0, 9} - {9 if rank > 0 else rank}:
            certificate = deepcopy(problem.certificate)
            certificate["targets"][key]["rank"][name] = forged
            with pytest.raises(InputError, match="does not hold"):
                analysis_of(tla).recheck_certificate(problem, certificate)


def test_a_false_counterexample_is_rejected():
    tla = state_tla(GW)
    proof = prove(GW, tla)
    shown = proof.counterexample
    for forged in [
        replace(shown, run=shown.run[:-1]),
        replace(shown, run=[], ends=[shown.start]),
        replace(shown, start=shown.target),
        replace(shown, run=[*shown.run[:-1], Event(shown.run[-1].form, "moves to state 99")]),
        replace(shown, form=None),
    ]:
        with pytest.raises(Rejected):
            analysis_of(tla).recheck_counterexample(proof.problem, forged)


def test_evidence_claims_and_exports_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MODULE)
    question = ["gibson-wexler", "--learner", "mine.py:mine"]
    assert run("prove", *question, "--evidence", "saved").exit_code == 1
    ranks = json.loads(Path("saved/certificate.json").read_text())["targets"]["0"]["rank"]
    assert "(0, {'a', 'b', 'c'})" in ranks
    assert "its certificate holds" in run("replay", "saved", "--run-code").stdout
    target = ["--target", "spec=first,comp=final,v2=no"]
    found = run_json("markov", *question, *target, "--per-start", "--export", "chain.prism")
    assert len(found["targets"][0]["starts"]) == 8 and "dtmc" in Path("chain.prism").read_text()
    Path("claims.toml").write_text(
        '[[claim]]\nname = "mine"\nexpect = "refuted"\nspace = "gibson-wexler"\n'
        'learner = "mine.py:mine"\ntarget = "spec=first,comp=final,v2=no"\n'
        'local_maxima = [{ target = "spec=first,comp=final,v2=no", at = "spec=final,v2=yes" }]\n'
    )
    assert (checked := run("check", "claims.toml")).exit_code == 0, checked.output


def test_the_picture_shows_the_states():
    mine, theirs = (next(prove(GW, each).figures()) for each in (state_tla(GW), "tla"))
    assert sorted((b.layer, b.role) for b in mine.boxes.values()) == sorted(
        (b.layer, b.role) for b in theirs.boxes.values()
    )
    assert len(mine.arrows) == len(theirs.arrows) and "doomed" in mine.legend.values()


@pytest.mark.parametrize("given", [{0: 1, 1: 0}, ""])
def test_weights_or_text_are_not_taken_for_the_grammars_that_are_held(given):
    learner = StateLearner("still", lambda _: [0], lambda _, state, heard: {state: 1}, lambda *_: given)
    with pytest.raises(InputError, match="only the numbers"):
        learner.held(load_space("gibson-wexler"), 0)


def test_a_flag_for_each_grammar_is_not_taken_for_grammars_0_and_1():
    flags = [0, 0, 0, 1, 0, 0, 0, 0]
    learner = StateLearner("still", lambda _: [0], lambda _, state, heard: {state: 1}, lambda *_: flags)
    with pytest.raises(InputError, match="0 or 1 for each grammar"):
        learner.held(load_space("gibson-wexler"), 0)
