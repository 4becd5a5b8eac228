import numpy as np
import pytest

from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.transient import TransientSolver


@pytest.mark.parametrize("inputs", [300, 1000, 5000])
def test_stopping_at_a_fixed_point_changes_no_chance(inputs):
    states = np.arange(500)
    path = Chain(states[:-1], states[1:], np.full(499, 0.9), states == 0, states == 499)
    solver = TransientSolver(path, path.moving)
    solver.max_single_steps, expected = inputs, path.initial
    for _ in range(inputs):
        expected = solver.powers[0].matrix @ expected
    (found,) = solver.distributions([inputs])
    assert np.array_equal(found.chances, expected)
