"""Mean success and inputs of several chains that have the same entries, solved side by side.

J is the matrix of jumps: the rates with each row scaled to add up to 1, and no row for a stopped state.
With one learner on every start, the expected visits z to each state solve (I − Jᵀ) z = start. That one
solve gives both figures: success is the visits to goals, and inputs the visits times their length.

A residual r changes each figure by at most max|r| times its sum over all states. So if every state is a
start, max|r| bounds both relative errors. The residual is a compensated sum of flows z[i]·J[i, j].
Each flow is rounded once and used at both its ends, which is the same as rounding its rate: `drift`
allows for that.
"""

from dataclasses import dataclass
from math import isfinite

import numpy as np

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.engines.markov.batched import kernels
from learnability.verify.engines.markov.batched.kernels import Indices32, LaneMasks
from learnability.verify.engines.markov.batched.simd import LANES, empty_vectors
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR, UNIT_ROUNDOFF, drift

Means = tuple[float, float, float]  # success, inputs, and a bound on their relative error


@dataclass(frozen=True)
class Layout:
    """The entries that the chains share, in the order that `kernels` describes."""

    source: Indices32
    indptr: Indices32
    entry: Indices32
    terms: int  # the most that any state's residual has

    @staticmethod
    def of(source: Indices, other: Indices, size: int) -> "Layout":
        """For chains with these entries, none of which is from a state to itself."""
        row = other + size * (source > other)
        entry = np.argsort(row, kind="stable")
        cuts = np.searchsorted(row[entry], np.arange(2 * size + 1))
        terms = int(np.bincount(np.r_[source, other]).max()) + 2
        return Layout(source[entry].astype(np.uint32), cuts.astype(np.uint32), entry.astype(np.uint32), terms)


def goal_reachability(layout: Layout, rates: Floats, goals: LaneMasks) -> tuple[LaneMasks, Floats]:
    """For each state, the chains in which it can reach a goal, and its total rate in each."""
    leave = np.zeros((len(goals), LANES))
    return kernels.goal_reachability(rates, layout.source, layout.indptr, goals, leave), leave


def unpack_lanes(chains: LaneMasks) -> Mask:
    """Sets of chains as rows of Booleans."""
    return np.unpackbits(chains, bitorder="little").view(np.bool_).reshape(-1, LANES)


def solve_batch(
    layout: Layout, rates: Floats, goals: LaneMasks, starts: Mask, roundings: int
) -> list[Means | None]:
    """The figures for each column of `rates`, which it overwrites, or None for those left uncertified."""
    hopeful, stay = goal_reachability(layout, rates, goals)
    kernels.lengths(stay, live := hopeful & ~goals)
    jumps = kernels.to_jumps(rates, layout.source, layout.indptr, stay)
    work, rounding = (
        empty_vectors(11, len(jumps[2]) // 2),
        (2 * layout.terms * UNIT_ROUNDOFF) ** 2 * layout.terms,
    )

    def summed(starts: Mask, tolerance: Floats | float) -> tuple[Floats, Floats]:
        found = kernels.visit(*jumps, goals, stay, starts, rounding, np.full(LANES, tolerance), work)
        return found[:2], found[2]

    floor = drift(len(starts), roundings + 2) + 2 * (len(starts) + 4) * UNIT_ROUNDOFF
    room, learners = (MAX_RELATIVE_ERROR - floor) / 1.01, np.count_nonzero(starts)
    totals, bound = summed(np.ones_like(starts), room if learners == len(starts) else 1e-3)
    if learners < len(starts):
        with np.errstate(all="ignore"):
            ceiling = totals / np.where(bound < 0.5, 1 - bound, np.nan)
            rough = summed(starts, 1e-6)[0]
            totals, worst = summed(starts, room * np.fmax((rough / ceiling).min(axis=0), 1e-9))
            bound = worst * (ceiling / np.abs(totals)).max(axis=0)
        idle = ~unpack_lanes(live[starts]).any(axis=0)
        totals[0, idle], totals[1, idle], bound[idle] = unpack_lanes(goals[starts]).sum(axis=0)[idle], 0, 0
    success, inputs = totals / learners
    success = np.where(
        unpack_lanes(np.bitwise_and.reduce(hopeful, keepdims=True))[0], 1, np.minimum(success, 1)
    )
    found = zip(success.tolist(), inputs.tolist(), (bound * 1.001 + floor).tolist(), strict=True)
    return [means if means[2] <= MAX_RELATIVE_ERROR and isfinite(sum(means)) else None for means in found]
