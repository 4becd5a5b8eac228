"""Simulations without a list, against exact figures and listed simulations on the same small spaces."""

import numpy as np
import pytest
from support import run, run_json

from learnability.learners import load_learner
from learnability.learners.designs import Design
from learnability.proofs.symbolic.crossover import by_distance
from learnability.proofs.symbolic.word_order import design
from learnability.spaces import open_space
from learnability.spaces.symbolic import SymbolicSpace, all_of
from learnability.verify import markov, simulate
from learnability.verify.engines.simulation.results import Plan
from learnability.verify.engines.symbolic import simulation
from learnability.verify.families import simulating
from learnability.verify.parallel.executor import Executor

VALUES = {"a": ["0", "1", "2"], "b": ["0", "1"], "c": ["0", "1", "2", "3"]}


def partial_views(grammar, size, rng):
    shown = rng.integers(2, size=(size, 3)).astype(bool)
    return np.where(shown, [int(v) for v in grammar.values()], [3, 2, 4])


UNEVEN = SymbolicSpace(
    VALUES,
    {p: [*values, "?"] for p, values in VALUES.items()},
    lambda g, f: all_of((f[p] == "?") | (f[p] == g[p]) for p in VALUES),
    legal=lambda g: (g["a"] != "2") | g["c"].among("0", "1"),
    sampler=partial_views,
)
WORDS, PLAIN = open_space("word-order:n=2"), "v2=no,head1=final,head2=final"


def unlisted(space, learner, target, runs, inputs=2000, **options):
    plan = Plan(runs, inputs, 0, confidence=0.9999)
    return simulating.simulate(
        space, learner, plan, target, symbolic=True, executor=Executor(1), **options
    ).targets[0]


@pytest.mark.parametrize(
    ("space", "target", "name", "options"),
    [
        (UNEVEN, "a=2,b=1,c=1", "tla", {}),
        (UNEVEN, "a=2,b=1,c=1", "tla", {"propose": "parameter", "epsilon": 0.3}),
        (UNEVEN, "a=0,b=0,c=3", "super-greedy", {"epsilon": 0.5}),
        (UNEVEN, "a=0,b=0,c=3", "random-walk", {"start": ["a=0", "a=0,b=0", "c=3"]}),
        (WORDS, "v2=yes,head1=final,head2=final", "tla", {}),
        (WORDS, PLAIN, "tla", {}),
    ],
)
def test_search_learners_match_their_chains(space, target, name, options):
    (exact,) = markov(space, name, target=target, jobs=1, **options).targets
    found = unlisted(space, load_learner(name, **options), target, 2000, inputs=1000)
    assert found.success_interval[0] <= exact.success <= found.success_interval[1] + 1e-9
    if exact.success > 1 - 1e-9:
        assert found.inputs_interval[0] < exact.inputs < found.inputs_interval[1]


@pytest.mark.parametrize(
    ("space", "target", "learner"),
    [
        (UNEVEN, "a=2,b=1,c=1", load_learner("olfo")),
        (open_space("clauses:n=3"), "p1=0,p2=0,p3=1", load_learner("olfo")),
        (WORDS, "v2=yes,head1=final,head2=final", load_learner("olfo")),
        (UNEVEN, "a=2,b=1,c=1", load_learner("variational", rate=0.2)),
        (WORDS, "v2=yes,head1=final,head2=final", load_learner("variational", rate=0.2, penalty=True)),
        (WORDS, PLAIN, design(2)),
        (WORDS, "v2=yes,head1=final,head2=final", design(2, broken=2)),
    ],
)
def test_other_learners_match_the_listed_simulation(space, target, learner):
    named = {"design" if isinstance(learner, Design) else "learner": learner}
    (listed,) = simulate(
        space, **named, target=target, runs=2000, inputs=200, confidence=0.9999, jobs=1
    ).targets
    found = unlisted(space, learner, target, 150, inputs=200)
    assert found.success_interval[0] <= listed.success <= found.success_interval[1]
    if listed.success:
        assert found.inputs_interval[0] < listed.inputs < found.inputs_interval[1]


def test_more_neighbours_than_one_word_holds():
    target = {f"p{i}": "0" for i in range(1, 71)}
    start = {p: "1" if p in ("p1", "p64", "p70") else "0" for p in target}
    found = unlisted(open_space("clark:n=70"), load_learner("tla", start=start), target, 200, inputs=10**4)
    expected = sum(70 * 2**d / d for d in (1, 2, 3))
    assert found.success == 1 and found.inputs_interval[0] < expected < found.inputs_interval[1]


def test_the_command_draws_some_targets_and_repeats():
    arguments = ["simulate", "clauses:n=12", "--learner", "tla", "--runs", 50, "--seed", 3, "--jobs", 1]
    found = run_json(*arguments)
    assert found == run_json(*arguments) and "drawn at random" in found["scope"]
    assert [target["success"] for target in found["targets"]] == [1] * simulation.SAMPLED
    mean = np.mean([target["inputs"] for target in found["targets"]])
    assert mean == pytest.approx(float(by_distance("clauses", 12, "tla")), rel=0.15)


def test_a_learner_that_needs_a_list_is_refused():
    result = run("simulate", "clark:n=40", "--learner", "yoked")
    assert result.exit_code == 2 and "means listing the space" in result.stderr
