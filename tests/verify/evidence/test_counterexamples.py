"""A saved counterexample is checked by what it says: every real one holds, and no false one."""

import os
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import rule_spaces

from learnability.learners import load_learner
from learnability.learners.designs import load_design
from learnability.learners.enumeration import Enumeration
from learnability.spaces import load_space
from learnability.spaces.symbolic import product
from learnability.verify import prove, strategies
from learnability.verify.core.results import Event
from learnability.verify.evidence.counterexamples import recheck_counterexample
from learnability.verify.families.rechecking import Rejected
from learnability.verify.smt.queries import Solver

EXAMPLES = int(os.environ.get("EXAMPLES", "10"))


def holds(counterexample, space, learner, accept_supersets=False):
    with suppress(Rejected):
        recheck_counterexample(counterexample, space, learner, None, accept_supersets, Solver())
        return True
    return False


def check(space, listed, learner, data):
    """The counterexample holds. With another target, start or end, it holds only if that fails too."""
    supersets = data.draw(st.booleans())
    options = {"accept_supersets": supersets, "jobs": 1}
    truth = prove(listed, learner, **options)
    if not (failing := [verdict.target for verdict in truth.failing]):
        return
    target = data.draw(st.sampled_from(failing))
    real = prove(space, learner, target=target, symbolic=space is not listed, **options).counterexample
    recheck_counterexample(real, space, learner, None, supersets, Solver())
    goals = listed.goals(listed.index(target), supersets)
    for number in range(0, len(listed), 1 if space is listed else 3):
        grammar = listed.grammar(number)
        if grammar not in failing:
            assert not holds(replace(real, target=grammar), space, learner, supersets)
        if goals[number]:
            assert not holds(replace(real, ends=[grammar]), space, learner, supersets)
            assert not holds(replace(real, start=grammar), space, learner, supersets)


@pytest.mark.parametrize(
    "learner",
    [
        load_learner("tla"),
        load_learner("yoked"),
        load_learner("super-greedy", epsilon=0.5),
        Enumeration(lambda space: np.arange(len(space))),
        load_learner("olfo", threshold=2),
        load_learner("olfo", stalled="gibson", wait=3),
        load_learner("olfo", stalled="walk"),
    ],
    ids=lambda learner: learner.name,
)
@settings(max_examples=EXAMPLES)
@given(strategies.spaces(), st.data())
def test_listed_spaces(learner, space, data):
    check(space, space, learner, data)


@settings(max_examples=EXAMPLES)
@given(strategies.spaces(), st.data())
def test_barriers(space, data):
    barrier = [f"{parameter}={value}" for parameter, value in space.grammar(0).items()]
    check(space, space, load_learner("tla", barrier=barrier[:2]), data)


@settings(max_examples=3 * EXAMPLES)
@given(strategies.spaces(), st.data())
def test_designs(space, data):
    check(space, space, data.draw(strategies.designs(space)), data)


@settings(max_examples=2 * EXAMPLES)
@given(rule_spaces.rule_spaces(), st.sampled_from(["tla", "random-walk", "olfo", None, None]), st.data())
def test_symbolic_spaces(spaces, name, data):
    symbolic, listed = spaces
    check(symbolic, listed, load_learner(name) if name else data.draw(rule_spaces.designs(listed)), data)


@settings(max_examples=EXAMPLES // 2)
@given(rule_spaces.rule_spaces(), st.sampled_from(["tla", "olfo"]), st.data())
def test_products(spaces, name, data):
    space = product(a=spaces[0], b=load_space("clark:n=1"))
    check(space, space.tabulate(), load_learner(name), data)


def test_any_true_run_holds_and_a_false_one_does_not():
    space, tla = load_space("gibson-wexler"), load_learner("tla")
    real = prove(space, tla, target="spec=first,comp=final,v2=no").counterexample
    (event,) = real.run
    assert holds(replace(real, start=real.ends[0], run=[]), space, tla)
    assert holds(replace(real, run=[Event(event.form, "moves")], reason=f"No “{real.form}”."), space, tla)
    for false in [
        replace(real, run=[]),
        replace(real, run=[event, event]),
        replace(real, run=[Event("V V V", event.event)]),
        replace(real, run=[Event(event.form, "cannot parse it, and sets v2=maybe")]),
        replace(real, start=(free := real.target | {"spec": "final"}), run=[], ends=[free]),
        replace(real, ends=real.ends * 2),
        replace(real, form="V V V", reason="V V V"),
        replace(real, reason="It is bored."),
        replace(real, step="first"),
    ]:
        assert not holds(false, space, tla)
    assert not holds(real, space, load_learner("tla", start=real.target))


def test_a_design_must_make_the_moves_told_even_if_no_grammar_is_left(tmp_path):
    steps = '[[step]]\nname = "sets v2=no"\n[[step.branch]]\nseen = "Adv V .*"\nset = { v2 = "yes" }\n'
    steps += '[[step.branch]]\notherwise = true\nset = { v2 = "no" }\n[[step]]\ncompete = true\n'
    (tmp_path / "d.toml").write_text(steps)
    space, design = load_space("gibson-wexler"), load_design(tmp_path / "d.toml")
    real = prove(space, design).counterexample
    first, *rest = real.run
    assert not real.ends and holds(real, space, design)
    for run in [
        [Event(first.form, first.event.replace("v2=yes", "v2=no")), *rest],
        [Event(first.form, first.event.replace("so sets", "so rules out")), *rest],
        [first, Event(None, "sets comp=first"), *rest],
    ]:
        assert not holds(replace(real, run=run), space, design)
    assert not holds(replace(real, reason=real.reason.replace("v2=yes", "v2=no")), space, design)
