"""A smallest set of forms that no grammar generates together.

Each form rules out the grammars that do not generate it, so this is a set cover. A greedy cover gives
an upper bound. An integer program that need only rule out some of the grammars gives a lower one, and
grammars that survive its answer are added to it until the two bounds meet (constraint generation).
That is slow to rule out a conflict of two among thousands of forms, so the pairs are tried first.
"""

import time
from math import ceil

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.spaces.cubes import as_mask

CONSTRAINTS_PER_ROUND = 16  # how many surviving grammars each round adds to the integer program
# HiGHS prepares a program without looking at the clock, in a time that grows with its pairs of variables.
PAIRS_PER_SECOND = 3 * 10**7


def smallest_conflict(sets: Bits, holding: Indices, budget: float) -> tuple[list[int], int]:
    """Find the fewest rows of `sets` that have no grammar in common, and a lower bound on their number.

    Each row is a set of grammars, and all the rows together must have none in common. `holding[g]` is the
    number of rows that hold grammar `g`. The rows that are returned meet the bound, unless `budget` seconds
    are too few. Even then, no row of them is redundant.
    """
    deadline = time.monotonic() + budget
    best = _irredundant(sets, _greedy_cover(sets, []))
    bound = min(len(best), 2)  # every row holds some grammar
    hardest = np.argsort(-holding, kind="stable")  # the grammars that the fewest rows rule out come first
    if len(best) > 2 and _every_pair_meets(sets, hardest, deadline):
        bound = 3
    considered = hardest[:CONSTRAINTS_PER_ROUND]
    while bound < len(best) and (seconds := deadline - time.monotonic()) > 0:
        rows, rules_out = _candidates(sets, considered)
        if len(rows) ** 2 > PAIRS_PER_SECOND * seconds:
            break
        chosen, least = _minimum_cover(rows, rules_out, seconds)
        bound = max(bound, least)
        best = min(best, _irredundant(sets, _greedy_cover(sets, chosen)), key=len)
        survivors = hardest[bits.unpack(_intersection(sets, chosen), len(holding))[hardest]]
        considered = np.r_[considered, survivors[:CONSTRAINTS_PER_ROUND]]
    return sorted(best), bound


def _every_pair_meets(sets: Bits, hardest: Indices, deadline: float) -> bool:
    """Whether it is shown by the deadline that every two rows have a grammar in common.

    Of two that have none, one lacks the hardest grammar, and the other lacks each grammar of that one.
    """
    lacking = [int.from_bytes(rows.tobytes(), "little") for rows in bits.transpose(~sets, len(hardest))]
    for row in sets[as_mask(lacking[hardest[0]], len(sets))]:
        partners = -1  # every row, as the bits of an integer
        for grammar in hardest[bits.unpack(row, len(hardest))[hardest]].tolist():
            partners &= lacking[grammar]
            if not partners:
                break
        if partners or time.monotonic() >= deadline:
            return False
    return True


def _intersection(sets: Bits, rows: list[int]) -> Bits:
    """The grammars that are in all of these rows."""
    common: Bits = np.bitwise_and.reduce(sets[rows], axis=0)
    return common


def _greedy_cover(sets: Bits, start: list[int]) -> list[int]:
    """Extend some rows to a conflict, each time adding the row that leaves the fewest grammars in common."""
    chosen, common = list(start), _intersection(sets, start)
    while common.any():
        chosen.append(int(np.bitwise_count(sets & common).sum(axis=1).argmin()))
        common = common & sets[chosen[-1]]
    return chosen


def _irredundant(sets: Bits, rows: list[int]) -> list[int]:
    """Drop from a conflict each row without which it is still a conflict."""
    for row in list(rows):
        others = [other for other in rows if other != row]
        if not _intersection(sets, others).any():
            rows = others
    return rows


def _candidates(sets: Bits, grammars: Indices) -> tuple[Indices, Mask]:
    """One row for each way of ruling out some of these grammars, and which of them it rules out."""
    word, bit = np.divmod(grammars, 64)
    rules_out = ((sets[:, word] >> bit.astype(np.uint64)) & np.uint64(1)) == 0
    rows, _ = bits.distinct(rules_out)
    return rows, rules_out[rows]


def _minimum_cover(rows: Indices, rules_out: Mask, seconds: float) -> tuple[list[int], int]:
    """The fewest of these rows that between them rule out every column, and a lower bound on their number."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    ones = np.ones(len(rows))
    found = milp(
        ones,
        integrality=ones.astype(np.intp),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(rules_out.T.astype(np.float64), lb=1),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    if found.x is None:
        return [], 0
    return rows[found.x > 0.5].tolist(), ceil(max(0, found.mip_dual_bound or 0) - 1e-4)
