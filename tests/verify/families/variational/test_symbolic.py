"""The goals and runs of a variational learner without a list, against those with one."""

import numpy as np
import pytest
from reference.weights import grammars_of

from learnability import verify
from learnability.learners import load_learner
from learnability.learners.weights import value_numbers
from learnability.spaces import open_space
from learnability.spaces.errors import LimitError
from learnability.spaces.symbolic import SymbolicSpace, all_of
from learnability.verify.engines.simulation.results import Plan
from learnability.verify.engines.symbolic.question import Question
from learnability.verify.engines.symbolic.solving import Budget
from learnability.verify.families import simulating
from learnability.verify.families.variational import symbolic_goals, symbolic_sampling
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import Solver

BITS = ["0", "1"]
# No legal grammar has a=3. Only the parity of b and c shows, and d=1 adds forms.
TANGLED = SymbolicSpace(
    {"a": ["0", "3", "1", "2"], "b": BITS, "c": BITS, "d": BITS},
    {"a": ["0", "3", "1", "2", "?"], "odd": [*BITS, "?"], "extra": BITS},
    lambda g, f: (
        ((f["a"] == "?") | (f["a"] == g["a"]))
        & ((f["odd"] == "?") | ((f["odd"] == "1") == (g["b"] != g["c"])))
        & ((f["extra"] == "0") | (g["d"] == "1"))
    ),
    legal=lambda g: (g["a"] != "3") & ((g["a"] != "2") | (g["b"] == "0") | (g["d"] == "0")),
    sampler=lambda g, size, rng: np.where(
        rng.integers(2, size=(size, 3)), ["0312".index(g["a"]), g["b"] != g["c"], int(g["d"])], [4, 2, 0]
    ),
)


def with_idle(count):
    """Two parameters that forms show, and many that make no difference."""
    return SymbolicSpace(
        {f"p{i}": BITS for i in range(2 + count)},
        {"p0": [*BITS, "?"], "p1": [*BITS, "?"]},
        lambda g, f: all_of((f[p] == "?") | (f[p] == g[p]) for p in f),
        sampler=lambda g, size, rng: np.where(
            rng.integers(2, size=(size, 2)), [int(g["p0"]), int(g["p1"])], 2
        ),
    )


@pytest.mark.parametrize("supersets", [False, True])
@pytest.mark.parametrize("space", [TANGLED, open_space("word-order:n=2"), open_space("clauses:n=3")])
def test_the_diagrams_hold_just_the_goals_and_the_legal_grammars(space, supersets):
    listed = space.tabulate()
    rows = value_numbers(listed)
    for target in range(0, len(listed), 3):
        question = Question(space, Budget(Solver()), accept_supersets=supersets)
        goal = symbolic_goals.goal_term(question, listed.grammar(target))
        for term, expected in [(goal, rows[listed.goals(target, supersets)]), (space.legal, rows)]:
            diagram = symbolic_goals.diagram_of_term(space, question.values, term)
            assert grammars_of(diagram) == set(map(tuple, expected.tolist()))


@pytest.mark.parametrize("options", [{}, {"penalty": True, "tolerance": 0.4}, {"initial": "a=1@0.7"}])
def test_runs_are_like_those_on_the_list(options):
    learner, target = load_learner("variational", rate=0.2, **options), "a=2,b=0,c=1,d=0"
    (listed,), (found,) = (
        simulating.simulate(
            TANGLED, learner, Plan(runs, 80, 0, 0.9999), target, symbolic=symbolic, executor=Executor(1)
        ).targets
        for runs, symbolic in [(8000, False), (500, True)]
    )
    assert listed.success > 0.05 and found.success_interval[0] < listed.success < found.success_interval[1]
    assert found.inputs_interval[0] < listed.inputs < found.inputs_interval[1]
    assert found.course.means == pytest.approx(listed.course.means, abs=0.08)


def test_forty_idle_parameters_cost_nothing():
    def simulate(count):
        space = with_idle(count)
        return verify.simulate(
            space, "variational", target=dict.fromkeys(space.parameters, "0"), runs=200, jobs=1
        )

    (plain,), (idle,) = simulate(0).targets, simulate(40).targets
    assert idle.success == 1 and idle.inputs == pytest.approx(plain.inputs, rel=0.05)


@pytest.mark.parametrize(
    ("module", "limit", "value"), [(symbolic_goals, "MAX_GATES", 10), (symbolic_sampling, "BUDGET", 0.01)]
)
def test_goals_that_are_out_of_reach_are_refused(module, limit, value, monkeypatch):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(LimitError, match="exact chance of drawing a goal"):
        verify.simulate(with_idle(40), "variational", runs=1, jobs=1)


def test_the_expectation_driven_learner_needs_a_list():
    with pytest.raises(LimitError, match="means listing the space"):
        verify.simulate("clark:n=40", "expectation-driven")
