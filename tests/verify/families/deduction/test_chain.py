"""The OLFO's compiled chain against the learner's own steps, and the limits on its work."""

from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnability import verify
from learnability.learners import load_learner
from learnability.spaces import Space, bits
from learnability.spaces.catalog import load_space
from learnability.spaces.errors import LimitError
from learnability.spaces.limits import LIMITS
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import pose
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.deduction import chain, lattice, lattice_kernel
from learnability.verify.families.deduction.belief_process import BeliefProcess
from learnability.verify.parallel.executor import Executor
from learnability.verify.strategies import spaces


def random_space(parameters, values, grammars, forms, density):
    rng = np.random.default_rng(0)
    settings = np.unique(rng.integers(values, size=(grammars, parameters)), axis=0)
    members = rng.random((forms, len(settings))) < density
    members[0] = True
    names = {f"p{p}": [f"v{v}" for v in range(values)] for p in range(parameters)}
    return Space.from_members(names, settings, [f"f{f}" for f in range(forms)], bits.pack(members))


def moves_by_search(space, forms):
    """How many of the forms take the OLFO from each set of grammars to each other, until only 0 is left."""
    values = [set(space.grammar(g).items()) for g in range(len(space))]
    generating = [set(np.flatnonzero(space.generators(space.class_of(form)))) for form in forms]
    moves, stack = {}, [frozenset(range(len(space)))]
    while stack:
        if (state := stack.pop()) not in moves:
            kept = [set().union(*(values[g] for g in state & each)) for each in generating]
            after = [frozenset(g for g in state if values[g] <= each) or state for each in kept]
            moves[state] = {new: after.count(new) for new in after if new != state}
            stack += moves[state]
    return moves


@pytest.mark.parametrize(
    "shape",
    [(1, 200, 300, 70, 0.3), (40, 2, 70, 300, 0.1), (5, 50, 24, 250, 0.3)],
    ids=["many values", "many parameters", "many forms"],
)
def test_the_compiled_chain_has_the_moves_of_a_plain_search_when_sets_take_several_words(shape):
    space = random_space(*shape)
    forms, learner = space.language(0), load_learner("olfo")
    with patch.object(lattice_kernel, "SPARE_STATES", 1):  # so that the loop runs out of room
        built, values = lattice.lattice_chain(BeliefProcess(learner, Speech.of(space, 0), space.goals(0)))
    masks = (learner.observer(space).cubes.mask(int.from_bytes(row.tobytes(), "little")) for row in values)
    states = [frozenset(np.flatnonzero(mask).tolist()) for mask in masks]
    moves = {state: {} for state in states}
    for source, destination, chance in zip(built.source, built.destination, built.probability, strict=True):
        moves[states[source]][states[destination]] = round(chance * len(forms))
    assert values.shape[1] > 1 and len(moves) == len(states)
    assert len(states) > 2 * len(forms) + 5
    assert moves == moves_by_search(space, forms)
    assert built.goal.tolist() == [state == {0} for state in states]


def test_the_compiled_chain_matches_the_learners_own_steps(monkeypatch):
    problem = pose(
        load_space("stress-one-level:syllables=3"), load_learner("olfo"), "qs=none,edge=none,icc=none"
    )
    wanted = MarkovOptions(inputs=5, noise=Fraction(1, 5))
    monkeypatch.setattr(lattice, "suits", lambda learner, space: True)
    fast = chain.statistics(problem, wanted)
    monkeypatch.setattr(lattice, "suits", lambda learner, space: False)
    for one, plain in zip(fast, chain.statistics(problem, wanted), strict=True):
        assert [one.success, one.inputs, one.on_goal] == pytest.approx(
            [plain.success, plain.inputs, plain.on_goal]
        )


@given(spaces(max_grammars=12), st.booleans())
def test_the_compiled_means_are_within_their_bound_of_the_exact_ones(space, supersets):
    problem = pose(space, load_learner("olfo"), accept_supersets=supersets, executor=Executor(1))
    with patch.object(lattice, "MIN_CELLS", 0):
        fast = chain.statistics(problem)
    for found, exact in zip(fast, chain.statistics(problem, MarkovOptions(exact=True)), strict=True):
        assert found.success == exact.success
        assert abs(Fraction(found.inputs) - exact.inputs) <= Fraction(found.error_bound) * exact.inputs


@pytest.mark.parametrize("cells", [0, 10**9], ids=["compiled", "Python"])
@pytest.mark.parametrize(
    "limit", ["states of a deductive learner", "states × kinds of input over all targets"]
)
def test_a_job_past_a_limit_is_refused_after_a_few_targets(monkeypatch, limit, cells):
    monkeypatch.setattr(lattice, "MIN_CELLS", cells)
    monkeypatch.setitem(LIMITS, limit, 10)
    with (
        patch.object(chain, "_target_statistics", wraps=chain._target_statistics) as solved,
        pytest.raises(LimitError, match=f"{limit}.*Use simulate"),
    ):
        verify.markov("clark:n=4", "olfo", jobs=1)
    assert 1 <= solved.call_count <= chain.SAMPLE_SIZE


def test_a_refusal_that_rests_on_an_estimate_says_so(monkeypatch):
    monkeypatch.setitem(LIMITS, chain.TOTAL_WORK, 10)
    with pytest.raises(LimitError, match="judging by 5 targets, this would take about"):
        verify.markov("clark:n=4", "olfo", jobs=1)


def test_each_target_keeps_its_own_figures_whichever_are_solved_first():
    space = load_space("gibson-wexler")
    together = verify.markov(space, "olfo", exact=True).targets
    alone = [verify.markov(space, "olfo", target=each.target, exact=True).targets[0] for each in together]
    assert together == alone and len({each.inputs for each in alone}) > 1
