from itertools import combinations
from math import inf

import numpy as np
import pytest

from learnability.spaces import bits
from learnability.verify.fitting import conflicts


def test_a_program_that_would_overrun_the_budget_is_not_begun(monkeypatch):
    monkeypatch.delattr(conflicts, "_minimum_cover")
    generates = np.random.default_rng(1).random((75_000, 64)) < 0.72
    rows, bound = conflicts.smallest_conflict(bits.pack(generates), generates.sum(axis=0), budget=10)
    assert not generates[rows].all(axis=0).any()
    assert (len(rows), bound) == (4, 3)


@pytest.mark.parametrize("grammars", [5, 64, 70, 130])
def test_pairs_are_ruled_out_as_by_brute_force(grammars):
    rng, answers = np.random.default_rng(grammars), set()
    for _ in range(40):
        generates = rng.random((rng.integers(2, 70), grammars)) < rng.uniform(0.1, 0.9)
        generates[np.arange(len(generates)), rng.integers(grammars, size=len(generates))] = True
        expected = all((one & other).any() for one, other in combinations(generates, 2))
        assert conflicts._every_pair_meets(bits.pack(generates), rng.permutation(grammars), inf) == expected
        answers.add(expected)
    assert answers == {False, True}
