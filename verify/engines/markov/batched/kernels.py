"""The compiled loops of the batched solver, in the notation of `solve`. Lane k of each vector is chain k.

The matrices are stored by destination, as two triangles in compressed sparse rows. With n states, the
transitions into state j from lower states are the entries `indptr[j]:indptr[j + 1]`, and those from higher
states are `indptr[n + j]:indptr[n + j + 1]`. `source` gives the state that each entry leaves.

The solver is BiCGSTAB (van der Vorst 1992), with a symmetric Gauss–Seidel preconditioner that is applied by
Eisenstat's trick (1981). Residuals are compensated sums (Ogita, Rump and Oishi 2005).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.jit import compiled
from learnability.verify.engines.markov.batched.simd import LANES, load, positive, store, zero

Indices32 = NDArray[np.uint32]
LaneMasks = NDArray[np.uint8]  # a set of chains for each state: bit k stands for lane k
MAX_REFINEMENTS = 3
MAX_ITERATIONS = 120  # of BiCGSTAB, in each refinement


class JumpMatrix(NamedTuple):
    """The matrices Jᵀ of all the chains, over the states that some jump enters or leaves."""

    values: Floats
    source: Indices32
    indptr: Indices32


class States(NamedTuple):
    """What is known of every state, including those that a `JumpMatrix` leaves out."""

    in_matrix: Mask
    goals: LaneMasks
    holding_time: Floats  # the mean number of inputs in a visit, or 0 where time has stopped


class Workspace(NamedTuple):
    """Scratch arrays, each with a vector for every state of a `JumpMatrix`."""

    residual: Floats
    correction: Floats
    shadow: Floats  # this and the next three are BiCGSTAB's r̂, p, v and t
    p: Floats
    v: Floats
    t: Floats
    scratch: Floats
    visits: Floats
    is_stopped: Floats  # 1 or 0
    is_goal: Floats  # 1 or 0
    holding_time: Floats


@compiled
def goal_reachability(
    rates: Floats, source: Indices32, indptr: Indices32, goals: LaneMasks, leaving: Floats
) -> LaneMasks:
    """For each state, the chains in which it can reach a goal. Also adds each state's rates to `leaving`."""
    size, possible = len(goals), np.empty(len(source), np.uint8)
    for e in range(len(source)):
        possible[e] = positive(load(rates, e))
        store(leaving, source[e], load(leaving, source[e]) + load(rates, e))
    found, propagated, changed = goals.copy(), np.zeros(size, np.uint8), True
    while changed:
        changed = False
        for j in range(size):
            if found[j] != propagated[j]:
                propagated[j], changed = found[j], True
                for row in range(j, 2 * size, size):
                    for e in range(indptr[row], indptr[row + 1]):
                        found[source[e]] |= possible[e] & propagated[j]
    return found


@compiled
def to_holding_times(leaving: Floats, transient: LaneMasks) -> None:
    """In place, turn each state's chance of leaving into its mean holding time, or 0 if time has stopped."""
    for j in range(len(transient)):
        for k in range(LANES):
            running = transient[j] >> k & 1
            leaving[j, k] = running / (leaving[j, k] + (1 - running))  # no branch, and never 0 / 0


@compiled
def to_jump_matrix(
    rates: Floats, source: Indices32, indptr: Indices32, holding_time: Floats
) -> tuple[JumpMatrix, Mask]:
    """Scale each rate by the holding time of its source, in place, and drop what no chain uses.

    Returns the matrix that remains, with its states renumbered, and which states those are.
    """
    size, count = len(holding_time), 0
    used, new_source, new_indptr = np.zeros(size, np.bool_), np.empty_like(source), np.zeros_like(indptr)
    for row in range(2 * size):
        for e in range(indptr[row], indptr[row + 1]):
            jump = load(rates, e) * load(holding_time, source[e])
            store(rates, count, jump)
            new_source[count] = source[e]
            count += positive(jump) != 0  # an entry that is 0 in every lane is overwritten by the next
        new_indptr[row + 1] = count
        used[row % size] |= new_indptr[row] < count
    for e in range(count):
        used[new_source[e]] = True
    number, states = np.empty(size, np.uint32), 0
    for j in range(size):
        number[j] = states
        states += used[j]
    for e in range(count):
        new_source[e] = number[new_source[e]]
    for row in range(2 * size):
        triangle, j = divmod(row, size)
        if used[j]:
            new_indptr[states * triangle + number[j] + 1] = new_indptr[row + 1]
    return JumpMatrix(rates[:count], new_source[:count], new_indptr[: 2 * states + 1]), used


@compiled
def _two_sum(a: Any, b: Any) -> Any:
    """The rounded sum of two vectors, and exactly what the rounding lost (Knuth's TwoSum)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@compiled
def _residual(jumps: JumpMatrix, visits: Floats, is_stopped: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Add to `high` what flows into each state, less what flows out or stops there, by compensated sums.

    If `high` holds the starts, that leaves the residual of `visits` in it. Returns each chain's largest
    residual, and its largest number of visits.
    """
    values, source, indptr = jumps
    size, low = len(visits), np.empty_like(high)
    for j in range(size):
        total, error = _two_sum(load(high, j), zero() - load(is_stopped, j) * load(visits, j))
        store(high, j, total)
        store(low, j, error)
    for row in range(2 * size):
        j = row % size
        total, error = load(high, j), load(low, j)
        for e in range(indptr[row], indptr[row + 1]):
            i = source[e]
            flow = load(values, e) * load(visits, i)
            total, lost = _two_sum(total, flow)
            error = error + lost
            at_source, lost = _two_sum(load(high, i), zero() - flow)
            store(high, i, at_source)
            store(low, i, load(low, i) + lost)
        store(high, j, total)
        store(low, j, error)
    largest_residual, most_visits = np.zeros(LANES), np.zeros(LANES)
    for j in range(size):
        store(high, j, load(high, j) + load(low, j))
        for k in range(LANES):
            largest_residual[k] = max(
                largest_residual[k], np.inf if np.isnan(high[j, k]) else abs(high[j, k])
            )
            most_visits[k] = max(most_visits[k], abs(visits[j, k]))
    return largest_residual, most_visits


@compiled
def _triangular_solve(jumps: JumpMatrix, x: Floats, upper: bool) -> None:
    """Solve in place with the lower or the upper triangle of I − Jᵀ, which is one Gauss–Seidel sweep."""
    values, source, indptr = jumps
    size = len(x)
    for step in range(size):
        j = size - 1 - step if upper else step
        row = size + j if upper else j
        total = load(x, j)
        for e in range(indptr[row], indptr[row + 1]):
            total = total + load(values, e) * load(x, source[e])
        store(x, j, total)


@compiled
def _preconditioned_product(jumps: JumpMatrix, x: Floats, out: Floats, scratch: Floats) -> None:
    """Set `out` to L⁻¹ (I − Jᵀ) U⁻¹ x, where L and U are the triangles, in one pass over the matrix."""
    for j in range(len(x)):
        store(scratch, j, load(x, j))
    _triangular_solve(jumps, scratch, upper=True)
    for j in range(len(x)):
        store(out, j, load(x, j) - load(scratch, j))
    _triangular_solve(jumps, out, upper=False)
    for j in range(len(x)):
        store(out, j, load(out, j) + load(scratch, j))


@compiled
def _dot(a: Floats, b: Floats) -> Floats:
    """The dot product in each lane."""
    total, result = zero(), np.empty(LANES)
    for j in range(len(a)):
        total = total + load(a, j) * load(b, j)
    store(result, 0, total)
    return result


@compiled
def _ratio(top: Floats, bottom: Floats, active: Mask) -> Floats:
    """The quotient in each active lane. It is 0 in the others, and where the divisor is 0."""
    result = np.zeros(LANES)
    for k in range(LANES):
        if active[k] and bottom[k] != 0:
            result[k] = top[k] / bottom[k]
    return result


@compiled
def _bicgstab(jumps: JumpMatrix, work: Workspace, tolerance: Floats) -> None:
    """Approximately solve (I − Jᵀ) x = `work.residual`, which it overwrites, into `work.correction`."""
    r, x, shadow, p, v, t = work.residual, work.correction, work.shadow, work.p, work.v, work.t
    _triangular_solve(jumps, r, upper=False)
    for j in range(len(r)):
        store(x, j, zero())
        store(shadow, j, load(r, j))
        store(p, j, load(r, j))
    active, rho = np.ones(LANES, np.bool_), _dot(r, r)
    for _ in range(MAX_ITERATIONS):
        norm, any_active = _dot(r, r), False
        for k in range(LANES):
            active[k] &= norm[k] > tolerance[k] ** 2 and rho[k] != 0
            any_active |= active[k]
        if not any_active:
            break
        _preconditioned_product(jumps, p, v, work.scratch)
        alphas = _ratio(rho, _dot(shadow, v), active)
        alpha = load(alphas, 0)
        for j in range(len(r)):
            store(r, j, load(r, j) - alpha * load(v, j))
        _preconditioned_product(jumps, r, t, work.scratch)
        omegas = _ratio(_dot(t, r), _dot(t, t), active)
        omega = load(omegas, 0)
        for j in range(len(r)):
            store(x, j, load(x, j) + alpha * load(p, j) + omega * load(r, j))
            store(r, j, load(r, j) - omega * load(t, j))
        previous_rho, rho = rho, _dot(shadow, r)
        rho_ratios, step_ratios = _ratio(rho, previous_rho, active), _ratio(alphas, omegas, active)
        beta = load(rho_ratios, 0) * load(step_ratios, 0)
        for j in range(len(r)):
            store(p, j, load(r, j) + beta * (load(p, j) - omega * load(v, j)))
    _triangular_solve(jumps, x, upper=True)


@compiled
def sum_over_starts(
    jumps: JumpMatrix, states: States, starts: Mask, rounding: float, tolerance: Floats, work: Workspace
) -> tuple[Floats, Floats, Floats]:
    """Success and inputs summed over the starts, and a bound on the largest residual, for each chain.

    The compensated sums lose at most `rounding` for each visit.
    """
    in_matrix, goals, holding_time = states
    residual, correction, visits = work.residual, work.correction, work.visits
    is_stopped, is_goal, kept_holding_time = work.is_stopped, work.is_goal, work.holding_time
    size = len(visits)
    start, isolated_goals, state = np.empty(size), np.zeros(LANES), 0
    for j in range(len(in_matrix)):
        if in_matrix[j]:
            start[state] = starts[j]
            for k in range(LANES):
                is_stopped[state, k] = holding_time[j, k] == 0
                is_goal[state, k] = goals[j] >> k & 1
                kept_holding_time[state, k] = holding_time[j, k]
                visits[state, k] = 0
                residual[state, k] = starts[j]
            state += 1
        elif starts[j] and goals[j]:
            for k in range(LANES):
                isolated_goals[k] += goals[j] >> k & 1

    aim, bound = tolerance.copy(), np.zeros(LANES)
    for _ in range(MAX_REFINEMENTS):
        _bicgstab(jumps, work, aim)
        for j in range(size):
            for k in range(LANES):
                visits[j, k] += correction[j, k]
                residual[j, k] = start[j]
        largest_residual, most_visits = _residual(jumps, visits, is_stopped, residual)
        unfinished = False
        for k in range(LANES):
            bound[k] = largest_residual[k] + rounding * (1 + most_visits[k])
            unfinished |= bound[k] > tolerance[k]
            aim[k] /= 16  # the solver sees a preconditioned residual, which may be the smaller
        if not unfinished:
            break
    success = _dot(is_goal, visits)
    for k in range(LANES):
        success[k] += isolated_goals[k]
    return success, _dot(kept_holding_time, visits), bound
