"""A smallest set of forms that no grammar generates together.

Each form rules out the grammars that do not generate it, so this is a set cover. A greedy cover gives
an upper bound. An integer program that need only rule out some of the grammars gives a lower one, and
grammars that survive its answer are added to it until the two bounds meet.
"""

import time
from math import ceil

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices

GRAMMARS_A_ROUND = 16


def smallest_conflict(sets: Bits, holding: Indices, budget: float) -> tuple[list[int], int]:
    """Rows of `sets` with no member in common, and a number below which there are no such rows.

    All the rows together must have none. `holding[g]` is the number of rows that hold `g`. The rows
    given are as few as that number, unless `budget` seconds ran out. None of them can be spared.
    """
    deadline = time.monotonic() + budget
    best = _without_spare(sets, _greedy(sets, []))
    bound, hardest = min(len(best), 2), np.argsort(-holding, kind="stable")
    considered = hardest[:GRAMMARS_A_ROUND]
    while bound < len(best) and (seconds := deadline - time.monotonic()) > 0:
        chosen, least = _cover(sets, considered, seconds)
        bound = max(bound, least)
        best = min(best, _without_spare(sets, _greedy(sets, chosen)), key=len)
        survivors = hardest[bits.unpack(_common(sets, chosen), len(holding))[hardest]]
        considered = np.r_[considered, survivors[:GRAMMARS_A_ROUND]]
    return sorted(best), bound


def _common(sets: Bits, rows: list[int]) -> Bits:
    common: Bits = np.bitwise_and.reduce(sets[rows], axis=0)
    return common


def _greedy(sets: Bits, start: list[int]) -> list[int]:
    """Add the row that leaves the fewest members, until none is left."""
    chosen, common = list(start), _common(sets, start)
    while common.any():
        chosen.append(int(np.bitwise_count(sets & common).sum(axis=1).argmin()))
        common = common & sets[chosen[-1]]
    return chosen


def _without_spare(sets: Bits, rows: list[int]) -> list[int]:
    for row in list(rows):
        if not _common(sets, others := [other for other in rows if other != row]).any():
            rows = others
    return rows


def _cover(sets: Bits, grammars: Indices, seconds: float) -> tuple[list[int], int]:
    """The fewest rows that rule out these grammars, and a lower bound on their number."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    rules_out = sets[:, grammars >> 6] >> (grammars & 63).astype(np.uint64) & np.uint64(1) == 0
    rows, _ = bits.distinct(rules_out)
    ones = np.ones(len(rows))
    found = milp(
        ones,
        integrality=ones.astype(np.intp),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(rules_out[rows].T.astype(np.float64), lb=1),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    if found.x is None:
        return [], 0
    return rows[found.x > 0.5].tolist(), ceil(max(0, found.mip_dual_bound or 0) - 1e-4)
