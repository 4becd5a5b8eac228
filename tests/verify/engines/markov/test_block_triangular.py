import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from learnability.verify.engines.markov.batched.block_triangular import MAX_BLOCK, solve_by_blocks
from learnability.verify.engines.markov.batched.kernels import JumpMatrix
from learnability.verify.engines.markov.batched.simd import LANES
from learnability.verify.engines.markov.batched.solve import Layout


def solved(moves, rng):
    """Random chains on these moves, as dense matrices, with a right-hand side and the solution, if any."""
    size, (source, destination) = len(moves), moves.nonzero()
    dense = rng.random((LANES, size, size)) * moves * (rng.random((LANES, size, size)) < 0.7)
    dense /= dense.sum(axis=2, keepdims=True) + 0.01
    layout = Layout.of(source, destination, size)
    values = dense[:, source[layout.entry], destination[layout.entry]].T.copy()
    b, x = rng.normal(size=(size, LANES)), np.full((size, LANES), np.nan)
    return dense, b, x if solve_by_blocks(JumpMatrix(values, layout.source, layout.indptr), b, x) else None


def test_it_solves_exactly_the_systems_whose_components_are_small():
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(200):
        size = int(rng.integers(1, 90))
        moves = (rng.random((size, size)) < rng.uniform(0, 2.5) / size) & ~np.eye(size, dtype=bool)
        dense, b, x = solved(moves, rng)
        largest = np.bincount(connected_components(moves, connection="strong")[1]).max()
        assert (x is not None) == (largest <= MAX_BLOCK)
        outcomes.append(x is not None)
        if x is not None:
            expected = np.linalg.solve(np.eye(size) - dense.transpose(0, 2, 1), b.T[:, :, None])
            assert pytest.approx(expected[:, :, 0], abs=1e-10) == x.T
    assert 20 < sum(outcomes) < 180


@pytest.mark.parametrize("size", [MAX_BLOCK, MAX_BLOCK + 1])
def test_a_cycle_at_the_limit(size):
    cycle = np.roll(np.eye(size, dtype=bool), 1, axis=1)
    assert (solved(cycle, np.random.default_rng(0))[2] is not None) == (size == MAX_BLOCK)
