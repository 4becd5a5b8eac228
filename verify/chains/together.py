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
from functools import partial
from math import isfinite

import numpy as np

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.chains import kernels
from learnability.verify.chains.chain import BOUND, UNIT, drift
from learnability.verify.chains.lanes import LANES, rows

Means = tuple[float, float, float]  # success, inputs, and a bound on their relative error
ROUNDS, STEPS = 3, 120


@dataclass(frozen=True)
class Layout:
    """The entries that the chains share, in the order that `kernels` describes."""

    origin: kernels.Numbers
    cuts: kernels.Numbers
    entry: kernels.Numbers
    terms: int  # the most that any state's residual has

    @staticmethod
    def of(source: Indices, other: Indices, size: int) -> "Layout":
        """For chains with these entries, none of which is from a state to itself."""
        row = other + size * (source > other)
        entry = np.argsort(row, kind="stable")
        cuts = np.searchsorted(row[entry], np.arange(2 * size + 1))
        terms = int(np.bincount(np.r_[source, other]).max()) + 2
        return Layout(source[entry].astype(np.uint32), cuts.astype(np.uint32), entry.astype(np.uint32), terms)


def survey(layout: Layout, rates: Floats, goals: Mask) -> tuple[Mask, Floats]:
    """In each chain, the states that can reach a goal, and each state's total rate."""
    leave, sets = np.zeros(goals.shape), np.packbits(goals.reshape(-1), bitorder="little")
    found = kernels.survey(rates, layout.origin, layout.cuts, sets, leave)
    return np.unpackbits(found, bitorder="little").view(np.bool_).reshape(goals.shape), leave


def solve_together(
    layout: Layout, rates: Floats, goals: Mask, starts: Mask, roundings: int
) -> list[Means | None]:
    """The figures for each column of `rates` and `goals`, or None where uncertified. Overwrites `rates`."""
    hopeful, leave = survey(layout, rates, goals)
    live = hopeful & ~goals
    stay = live / (leave + ~live)  # the mean length of a visit
    kernels.scale(rates, layout.origin, stay)
    summed = partial(_summed, layout, rates, ~live * 1.0, (goals * 1.0, stay))
    floor = drift(len(starts), roundings + 2) + 2 * (len(starts) + 4) * UNIT
    room = np.full(LANES, (BOUND - floor) / 1.01)
    with np.errstate(all="ignore"):
        totals, bound = summed(np.ones_like(starts), room if starts.all() else np.full(LANES, 1e-3))
        if not starts.all():
            ceiling = totals / np.where(bound < 0.5, 1 - bound, np.nan)
            rough = summed(starts, np.full(LANES, 1e-6))[0]
            totals, worst = summed(starts, room * np.fmax((rough / ceiling).min(axis=0), 1e-9))
            bound = worst * (ceiling / np.abs(totals)).max(axis=0)
            idle = ~live[starts].any(axis=0)
            totals[0, idle], totals[1, idle], bound[idle] = goals[starts].sum(axis=0)[idle], 0, 0
    success, inputs = totals / starts.sum()
    success = np.where(np.count_nonzero(hopeful.T, axis=1) == len(starts), 1, np.minimum(success, 1))
    found = zip(success.tolist(), inputs.tolist(), (bound * 1.001 + floor).tolist(), strict=True)
    return [means if means[2] <= BOUND and isfinite(sum(means)) else None for means in found]


def _summed(
    layout: Layout,
    jumps: Floats,
    stopped: Floats,
    worths: tuple[Floats, Floats],
    starts: Mask,
    tolerance: Floats,
) -> tuple[Floats, Floats]:
    """Success and inputs summed over the starts, and a bound on each chain's largest residual."""
    work, visits = rows(7, len(starts)), np.zeros((len(starts), LANES))
    work[0] = start = np.repeat(starts * 1.0, LANES).reshape(-1, LANES)
    for _ in range(ROUNDS):
        kernels.bicgstab(jumps, layout.origin, layout.cuts, work, tolerance, STEPS)
        visits += work[1]
        work[0] = start
        left, most = kernels.residual(jumps, layout.origin, layout.cuts, visits, stopped, work[0])
        worst = left + (2 * layout.terms * UNIT) ** 2 * layout.terms * (1 + most)
        if not (worst > tolerance).any():
            break
        work[0] *= worst > tolerance
    return np.array([kernels.dot(worth, visits) for worth in worths]), worst
