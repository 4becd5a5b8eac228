from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from learnability.spaces.errors import LimitError
from learnability.spaces.limits import LIMITS
from learnability.verify import markov
from learnability.verify.engines.markov.absorption import EXACT_STATES, solve
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.linear_system import EXACT_COMPONENT
from learnability.verify.families.deduction.belief_process import BeliefProcess


def random_chain(rng, size=25):
    """States in a hidden order, which mostly move forwards in it. The last is a goal, and one is a trap."""
    source = np.r_[np.arange(size - 2), rng.integers(size - 2, size=size)]
    steps = np.r_[np.full(size - 2, 2), rng.integers(-3, 6, size)]
    destination, name = np.clip(source + steps, 0, size - 1), rng.permutation(size)
    chances = np.array([Fraction(1, int(n)) for n in rng.integers(10, 40, len(source))])
    return Chain(
        name[source], name[destination], chances, rng.integers(4, size=size), name[-1] == np.arange(size)
    )


def solved_whole(chain, constants):
    matrix = fmpq_mat(len(chain), len(chain))
    for state in np.flatnonzero(chain.stopped).tolist():
        matrix[state, state] = 1
    for old, new, chance in zip(
        chain.source.tolist(), chain.destination.tolist(), chain.probability, strict=True
    ):
        if not chain.stopped[old]:
            matrix[old, old] += fmpq(*chance.as_integer_ratio())
            matrix[old, new] -= fmpq(*chance.as_integer_ratio())
    return [Fraction(str(x)) for x in matrix.solve(fmpq_mat([[int(c)] for c in constants])).entries()]


@pytest.mark.parametrize("seed", range(20))
def test_solving_by_components_matches_one_dense_system(seed):
    chain = random_chain(np.random.default_rng(seed))
    found = solve(chain, exact=True)
    success, inputs = solved_whole(chain, chain.goal), solved_whole(chain, ~chain.stopped)
    assert (found.success_from.tolist(), found.inputs_from.tolist()) == (success, inputs)
    weights = chain.start.tolist()
    assert found.inputs == sum(w * x for w, x in zip(weights, inputs, strict=True)) / sum(weights)


def test_a_long_path_is_solved_and_a_long_cycle_is_refused():
    size = LIMITS[EXACT_COMPONENT] + 1
    states, halves = np.arange(size + 1), np.full(size + 1, Fraction(1, 2))
    start, goal = states == 0, states == size
    assert solve(Chain(states[:-1], states[1:], halves[1:], start, goal), exact=True).inputs == 2 * size
    with pytest.raises(LimitError, match=f"1,201 {EXACT_COMPONENT}"):
        solve(Chain(np.r_[states[:-1], size - 1], np.r_[states[1:], 0], halves, start, goal), exact=True)


def test_too_many_beliefs_are_refused_before_all_are_found(monkeypatch):
    exits, expanded = BeliefProcess.exits, set()
    monkeypatch.setattr(BeliefProcess, "exits", lambda self, state: expanded.add(state) or exits(self, state))
    monkeypatch.setitem(LIMITS, EXACT_STATES, 3)
    with pytest.raises(LimitError, match=EXACT_STATES):
        markov("stress-one-level", "olfo", exact=True, jobs=1)
    assert len(expanded) == 4
