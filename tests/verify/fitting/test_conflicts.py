import numpy as np

from learnability.spaces import bits
from learnability.verify.fitting import conflicts


def test_a_program_that_would_overrun_the_budget_is_not_begun(monkeypatch):
    monkeypatch.delattr(conflicts, "_minimum_cover")
    generates = np.random.default_rng(1).random((75_000, 64)) < 0.6
    rows, bound = conflicts.smallest_conflict(bits.pack(generates), generates.sum(axis=0), budget=10)
    assert not generates[rows].all(axis=0).any()
    assert (len(rows), bound) == (3, 2)
