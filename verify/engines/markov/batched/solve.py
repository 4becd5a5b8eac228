"""Mean success and inputs of several chains with the same sparsity pattern, one in each SIMD lane.

A *rate* is the probability that one input takes a state to another. J is the matrix of the jump chain: the
rates with each row scaled to add up to 1, and no row for a stopped state. With one learner on every start,
the expected visits z to each state solve (I − Jᵀ) z = start. That one solve gives both results: success is
the visits to goals, and inputs is the visits times their mean holding time.

A residual r changes each result by at most max|r| times its sum over all states. So if every state is a
start, max|r| bounds both relative errors. The residual is a compensated sum of flows z[i]·J[i, j]. Each flow
is rounded once and used at both its ends, which is the same as rounding its rate: `perturbation_bound`
allows for that. `block_triangular` solves chains whose cycles are small, and `kernels` iterates on the rest.

Second moments take one more solve, in which each state starts with the inputs that were spent on it. Its
success is the sum of the inputs of the runs that succeed, and its inputs is the sum of T (T + 1) / 2 over
runs of T inputs.
"""

from dataclasses import dataclass
from math import isfinite

import numpy as np

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.engines.markov.batched import kernels
from learnability.verify.engines.markov.batched.block_triangular import solve_by_blocks
from learnability.verify.engines.markov.batched.kernels import (
    Exits,
    Indices32,
    JumpMatrix,
    LaneMasks,
    Pattern,
    Reachability,
    States,
    Workspace,
)
from learnability.verify.engines.markov.batched.simd import LANES, empty_vectors
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR, UNIT_ROUNDOFF, perturbation_bound

MAX_REFINEMENTS = 3
LANE_BITS = (1 << np.arange(LANES, dtype=np.uint8))[:, None]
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
        max_terms = int(np.bincount(np.r_[source, destination], minlength=1).max()) + 2
        return Layout(
            source[entry].astype(np.uint32), indptr.astype(np.uint32), entry.astype(np.uint32), max_terms
        )

    @property
    def pattern(self) -> Pattern:
        """The arrays, as a kernel takes them."""
        return Pattern(self.source, self.indptr, self.entry)


def goal_reachability(layout: Layout, rates: Floats, goals: LaneMasks) -> tuple[LaneMasks, LaneMasks]:
    """The chains in which each state can reach a goal, and those in which each entry is possible."""
    found, possible = goals.copy(), np.empty(len(rates), np.uint8)
    kernels.reach_backward(rates, layout.source, layout.indptr, found, np.zeros_like(goals), possible)
    return found, possible


def pack_lanes(chains: Mask) -> LaneMasks:
    """Rows of Booleans as sets of chains. It is quickest if each column is contiguous."""
    return np.asarray(np.bitwise_or.reduce(chains.T.view(np.uint8) * LANE_BITS))


def unpack_lanes(chains: LaneMasks) -> Mask:
    """Sets of chains as rows of Booleans."""
    return np.unpackbits(chains, bitorder="little").view(np.bool_).reshape(-1, LANES)


class Batch:
    """The chains in the columns of `rates`, which is overwritten.

    Each rate is within `roundings` roundings of the truth. The `starts` are equally likely. The attributes
    that have a row for each state leave out those that are a failure in every chain, and `kept` has the rest.
    Unless the goals are `absorbing`, a learner may leave them. Such a batch can be followed, but not solved.
    """

    def __init__(
        self,
        layout: Layout,
        rates: Floats,
        goals: LaneMasks,
        starts: Mask,
        roundings: int,
        absorbing: bool = True,
    ):
        size, moves = len(goals), len(rates)
        masks = np.empty((5, size), np.uint8)
        scratch = Reachability(masks[0], masks[1], np.empty(moves, np.uint8), np.empty(size + 1, np.uint32))
        states = States(np.empty(size, np.intp), masks[2], masks[3], masks[4], empty_vectors(size))
        jumps = JumpMatrix(rates, np.empty_like(layout.source), np.empty_like(layout.indptr))
        exits = Exits(empty_vectors(moves), np.empty_like(layout.source))
        given = JumpMatrix(rates, layout.source, layout.indptr)
        # `certain` has the chains in which no run fails.
        count, entries, lost, self.certain = kernels.to_jump_chain(
            given, goals, absorbing, scratch, states, jumps, exits
        )
        self.kept, self.holding_time = states.kept[:count], states.holding_time[:count]
        self.goals, self.reaches_goal = states.goals[:count], states.reaches_goal[:count]
        self.transient = states.transient[:count]
        self.jumps = JumpMatrix(rates[:entries], jumps.source[:entries], jumps.indptr[: 2 * count + 1])
        self.exits = Exits(exits.values[:lost], exits.source[:lost])
        self.starts, self.learners, self.size = starts[self.kept], int(np.count_nonzero(starts)), size
        self.roundings, self.max_terms = roundings, layout.max_terms
        self.unavoidable = perturbation_bound(size, roundings + 2) + 2 * (size + 4) * UNIT_ROUNDOFF
        self._allowed = (MAX_RELATIVE_ERROR - self.unavoidable) / 1.01  # the error that a residual may add
        self._work = Workspace(*empty_vectors(len(Workspace._fields), count))

    def means(self, accuracy: float = 1) -> list[Means | None]:
        """The means of each chain, or None where they could not be certified.

        The solver aims at this part of the error that is allowed.
        """
        if self.learners == self.size:
            totals, bounds = self._summed(1.0, accuracy * self._allowed)
        else:
            totals, bounds = self._summed_over_some(self.starts[:, None], accuracy * self._allowed)
        self._totals, found = totals, list[Means | None]()
        for lane, (success, inputs, bound) in enumerate(zip(*totals.tolist(), bounds.tolist(), strict=True)):
            bound = bound * 1.001 + self.unavoidable
            if bound <= MAX_RELATIVE_ERROR and isfinite(success + inputs):
                success = 1.0 if self.certain >> lane & 1 else min(success / self.learners, 1.0)
                found.append((success, inputs / self.learners, bound))
            else:
                found.append(None)
        return found

    def sums_from(self, weights: Floats, accuracy: float) -> tuple[Floats, Floats, Floats]:
        """A row of success and one of inputs, summed over the `kept` states with each chain's own weights.

        Also gives bounds on their relative errors, and an upper bound on the inputs from any one state.
        """
        total = weights.sum(axis=0)
        total[total == 0] = 1
        sums, bounds = self._summed_over_some(weights / total, accuracy * self._allowed)
        return sums * total, bounds * 1.001 + self.unavoidable + 2 * UNIT_ROUNDOFF, self._ceiling[1]

    def second_moments(self, accuracy: float) -> tuple[Floats, Floats]:
        """A row for the mean of T over all runs, counting 0 for a failure, and one for that of T (T + 1) / 2.

        Also gives bounds on their relative errors. It must follow `means`.
        """
        with np.errstate(all="ignore"):
            spent, first_residual = self._work.visits * self.holding_time, self._residual
            ceiling = self._totals / (1 - first_residual) if self.learners == self.size else self._ceiling
            allowed = accuracy * MAX_RELATIVE_ERROR * self._totals[1] / self.size
            totals, residual = self._summed(spent, allowed / 4)
            own = residual * ceiling / np.abs(totals)
            if self.learners == self.size:
                inherited = first_residual * np.ones_like(totals)
            else:  # the first residual is relative to the same sums over all states
                _, rough = self._summed(1.0, 1e-3)
                over_all, last = self._summed(self._work.visits * self.holding_time, 1e-3)
                over_all = (over_all + last * ceiling) / np.where(rough < 0.5, 1 - rough, np.nan)
                inherited = first_residual * over_all / np.abs(totals)
        return totals / self.learners, (own + inherited + 2 * self.unavoidable) * 1.01

    def _summed_over_some(self, start: Floats | Mask, allowed: float) -> tuple[Floats, Floats]:
        """The sums over the starts, and bounds on their relative errors, if not every state is a start.

        The error is relative to the sums over all states, so the residual must be smaller by their ratio.
        """
        with np.errstate(all="ignore"):
            over_all, residual = self._summed(1.0, 1e-3)
            self._ceiling = ceiling = over_all / np.where(residual < 0.5, 1 - residual, np.nan)
            estimate, _ = self._summed(start, 1e-6)
            totals, residual = self._summed(start, allowed * np.fmax((estimate / ceiling).min(axis=0), 1e-9))
            bound = residual * (ceiling / np.abs(totals)).max(axis=0)
        idle = ~(unpack_lanes(self.transient) & (start > 0)).any(axis=0)  # every start has stopped
        totals[0, idle] = (unpack_lanes(self.goals) * start).sum(axis=0)[idle]
        totals[1, idle] = 0
        bound[idle] = 0
        return totals, bound

    def _summed(self, weights: Floats | Mask | float, tolerance: Floats | float) -> tuple[Floats, Floats]:
        """A row of success and one of inputs, summed over weighted starts, and bounds on the residuals."""
        work, aim, out = self._work, np.empty(LANES), np.empty((4, LANES))
        start = np.empty_like(work.visits)
        start[:] = work.residual[:] = weights
        work.visits[:], aim[:] = 0, tolerance
        rounding = (2 * self.max_terms * UNIT_ROUNDOFF) ** 2 * self.max_terms  # lost for each visit
        largest_start = 1 if isinstance(weights, float) else np.abs(start).max(axis=0, initial=1)
        for _ in range(MAX_REFINEMENTS):
            if not solve_by_blocks(self.jumps, work.residual, work.correction):
                kernels.bicgstab(self.jumps, work, aim)
            kernels.correct(self.jumps, self.exits, self.holding_time, self.goals, start, work, out)
            self._residual: Floats = out[2] + rounding * (largest_start + out[3])
            if not (self._residual > tolerance).any():
                break
            aim /= 16  # the solver sees a preconditioned residual, which may be the smaller
        return out[:2], self._residual
