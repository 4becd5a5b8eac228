"""Mean success and inputs of several chains with the same sparsity pattern, one in each SIMD lane.

A *rate* is the probability that one input takes a state to another. J is the matrix of the jump chain: the
rates with each row scaled to add up to 1, and no row for a stopped state. With one learner on every start,
the expected visits z to each state solve (I − Jᵀ) z = start. That one solve gives both results: success is
the visits to goals, and inputs is the visits times their mean holding time.

A residual r changes each result by at most max|r| times its sum over all states. So if every state is a
start, max|r| bounds both relative errors. The residual is a compensated sum of flows z[i]·J[i, j]. Each flow
is rounded once and used at both its ends, which is the same as rounding its rate: `perturbation_bound`
allows for that. `kernels` has the iterative solver.
"""

from dataclasses import dataclass
from math import isfinite

import numpy as np

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.engines.markov.batched import kernels
from learnability.verify.engines.markov.batched.kernels import Indices32, LaneMasks, States, Workspace
from learnability.verify.engines.markov.batched.simd import LANES, empty_vectors
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR, UNIT_ROUNDOFF, perturbation_bound

Means = tuple[float, float, float]  # success, inputs, and a bound on their relative error


@dataclass(frozen=True)
class Layout:
    """The sparsity pattern that the chains share, in the order that `kernels` describes."""

    source: Indices32
    indptr: Indices32
    entry: Indices32  # for each entry, its position among the transitions as they were given
    max_terms: int  # in the sum that gives one state's residual

    @staticmethod
    def of(source: Indices, destination: Indices, size: int) -> "Layout":
        """The layout of these transitions between `size` states. None may be from a state to itself."""
        row = np.where(source > destination, size + destination, destination)
        entry = np.argsort(row, kind="stable")
        indptr = np.searchsorted(row[entry], np.arange(2 * size + 1))
        max_terms = int(np.bincount(np.r_[source, destination]).max()) + 2
        return Layout(
            source[entry].astype(np.uint32), indptr.astype(np.uint32), entry.astype(np.uint32), max_terms
        )


def goal_reachability(layout: Layout, rates: Floats, goals: LaneMasks) -> tuple[LaneMasks, Floats]:
    """For each state, the chains in which it can reach a goal, and its chance of leaving in each."""
    leaving = np.zeros((len(goals), LANES))
    return kernels.goal_reachability(rates, layout.source, layout.indptr, goals, leaving), leaving


def unpack_lanes(chains: LaneMasks) -> Mask:
    """Sets of chains as rows of Booleans."""
    return np.unpackbits(chains, bitorder="little").view(np.bool_).reshape(-1, LANES)


def solve_batch(
    layout: Layout, rates: Floats, goals: LaneMasks, starts: Mask, roundings: int
) -> list[Means | None]:
    """The means of the chain in each column of `rates`, or None where they could not be certified.

    Each rate is within `roundings` roundings of the truth. `rates` is overwritten.
    """
    reaches_goal, holding_time = goal_reachability(layout, rates, goals)
    transient = reaches_goal & ~goals
    kernels.to_holding_times(holding_time, transient)
    jumps, in_matrix = kernels.to_jump_matrix(rates, layout.source, layout.indptr, holding_time)
    states = States(in_matrix, goals, holding_time)
    work = Workspace(*empty_vectors(len(Workspace._fields), len(jumps.indptr) // 2))
    rounding = (2 * layout.max_terms * UNIT_ROUNDOFF) ** 2 * layout.max_terms

    def summed(starts: Mask, tolerance: Floats | float) -> tuple[Floats, Floats]:
        """A row of success and one of inputs, summed over these starts, and the largest residuals."""
        tolerances = np.full(LANES, tolerance)
        success, inputs, residual = kernels.sum_over_starts(jumps, states, starts, rounding, tolerances, work)
        return np.array([success, inputs]), residual

    size, learners = len(starts), np.count_nonzero(starts)
    unavoidable = perturbation_bound(size, roundings + 2) + 2 * (size + 4) * UNIT_ROUNDOFF
    allowed = (MAX_RELATIVE_ERROR - unavoidable) / 1.01  # the error that the residual may add
    if learners == size:
        totals, bound = summed(starts, allowed)
    else:
        # The error is relative to the sums over all states, so the residual must be smaller by their ratio.
        with np.errstate(all="ignore"):
            over_all, residual = summed(np.ones_like(starts), 1e-3)
            ceiling = over_all / np.where(residual < 0.5, 1 - residual, np.nan)
            estimate, _ = summed(starts, 1e-6)
            totals, residual = summed(starts, allowed * np.fmax((estimate / ceiling).min(axis=0), 1e-9))
            bound = residual * (ceiling / np.abs(totals)).max(axis=0)
        idle = ~unpack_lanes(transient[starts]).any(axis=0)  # the chains in which every start has stopped
        totals[0, idle] = unpack_lanes(goals[starts]).sum(axis=0)[idle]
        totals[1, idle] = 0
        bound[idle] = 0

    success, inputs = totals / learners
    (certain,) = unpack_lanes(np.bitwise_and.reduce(reaches_goal, keepdims=True))
    success = np.where(certain, 1, np.minimum(success, 1))
    found = zip(success.tolist(), inputs.tolist(), (bound * 1.001 + unavoidable).tolist(), strict=True)
    return [means if means[2] <= MAX_RELATIVE_ERROR and isfinite(sum(means)) else None for means in found]
