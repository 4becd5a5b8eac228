"""What z3 is asked about a deductive learner, against the definition of a stuck class on sets of forms."""

from dataclasses import replace
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cvc5_status

from learnability.learners import load_learner
from learnability.spaces import Space
from learnability.spaces.catalog import load_space
from learnability.spaces.cubes import Cubes, singles
from learnability.spaces.errors import Disagreement
from learnability.verify.core.problem import pose
from learnability.verify.families.deduction import encoding, explicit
from learnability.verify.families.deduction.fixed_point import Limit, limit
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies import spaces

BOTH_WAYS = pytest.mark.parametrize("listed", [0, 100], ids=["diagrams", "lists"])


def stuck_classes(space, cubes, target):
    """Each class that is stuck for the target, by its open values, with its grammars."""
    codes = [sum(cubes.bit[pair] for pair in space.grammar(g).items()) for g in range(len(space))]
    languages = [set(space.language(g)) for g in range(len(space))]
    found = {}
    for chosen in product(*([0, value] for value in singles(cubes.everything & ~codes[target]))):
        values = codes[target] + sum(chosen)
        held = {g for g, code in enumerate(codes) if not code & ~values}
        pairs = product(languages[target], singles(values))
        if all(any(form in languages[g] and codes[g] & value for g in held) for form, value in pairs):
            found[values] = held
    return found


def is_confirmed(confirm, problem, target, end):
    try:
        return bool(confirm(problem, [([target], end)]))
    except Disagreement:
        return False


@BOTH_WAYS
@settings(max_examples=40)
@given(spaces(max_grammars=8), st.booleans(), st.data())
def test_no_run_however_wrong_has_a_failing_target_confirmed_as_learned(listed, space, supersets, data):
    problem = pose(space, load_learner("olfo"), accept_supersets=supersets)
    cubes = problem.learner.observer(space).cubes
    steps = st.tuples(st.integers(0, len(space.classes) - 1), st.integers(1, cubes.everything))
    every_step = list(product(range(len(space.classes)), singles(cubes.everything)))
    target = data.draw(st.integers(0, len(space) - 1))
    learned = all(
        problem.goals(target)[list(held)].all() for held in stuck_classes(space, cubes, target).values()
    )
    true_run = limit(problem, target)
    with patch.object(encoding, "MAX_LISTED", listed):
        for run in (true_run, replace(true_run, drops=every_step + data.draw(st.lists(steps)))):
            assert is_confirmed(explicit._confirm_successes, problem, target, run) == learned


@BOTH_WAYS
@settings(max_examples=40)
@given(spaces(max_grammars=8), st.data())
def test_a_failure_is_confirmed_just_on_a_stuck_class_with_a_wrong_grammar(listed, space, data):
    problem = pose(space, load_learner("olfo"))
    cubes, target = problem.learner.observer(space).cubes, data.draw(st.integers(0, len(space) - 1))
    stuck = stuck_classes(space, cubes, target)
    with patch.object(encoding, "MAX_LISTED", listed):
        for values in (max(stuck), cubes.everything, data.draw(st.integers(0, cubes.everything))):
            fails = values in stuck and not problem.goals(target)[list(stuck[values])].all()
            assert (
                is_confirmed(explicit._confirm_failures, problem, target, Limit(values, [], False)) == fails
            )


def test_a_run_with_its_last_step_left_out_is_not_confirmed():
    problem = pose(load_space("gibson-wexler"), load_learner("olfo"))
    for target in problem.targets.tolist():
        end = limit(problem, target)
        assert is_confirmed(explicit._confirm_successes, problem, target, end)
        assert not is_confirmed(
            explicit._confirm_successes, problem, target, replace(end, drops=end.drops[:-1])
        )


def test_z3_objects_if_the_learner_overlooks_a_wrong_grammar_between_equivalents(monkeypatch):
    space = Space.from_rule({"a": ["0", "1"], "b": ["0", "1"]}, lambda g: ["y" if g["a"] < g["b"] else "x"])
    problem, wrong = pose(space, load_learner("olfo"), "a=0,b=0"), 1 << space.index("a=0,b=1")
    assert explicit.prove(problem).verdict == "refuted"
    grammars = Cubes.grammars
    monkeypatch.setattr(Cubes, "grammars", lambda cubes, values: grammars(cubes, values) & ~wrong)
    with pytest.raises(Disagreement):
        explicit.prove(problem)


def test_many_languages_are_shared_among_queries_that_each_hold_alone(monkeypatch):
    monkeypatch.setattr(explicit, "LANGUAGES_PER_QUERY", 3)
    solver = Solver(saved=[])
    assert (
        explicit.prove(pose(load_space("gibson-wexler"), load_learner("olfo"), solver=solver)).verdict
        == "proved"
    )
    assert [script.count("(declare-const fails") for _, script in solver.saved] == [3, 3, 2]
    assert [cvc5_status(script) for _, script in solver.saved] == ["unsat"] * 3
