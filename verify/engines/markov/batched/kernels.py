"""The compiled loops of the batched solver, in the notation of `solve`. Lane k of each vector is chain k.

The matrices are stored by destination, as two triangles in compressed sparse rows. With n states, the
transitions into state j from lower states are the entries `indptr[j]:indptr[j + 1]`, and those from higher
states are `indptr[n + j]:indptr[n + j + 1]`. `source` gives the state that each entry leaves.

The iterative solver is BiCGSTAB (van der Vorst 1992), with a symmetric Gauss–Seidel preconditioner that is
applied by Eisenstat's trick (1981). Residuals are compensated sums (Ogita, Rump and Oishi 2005).

No kernel makes an array, which would double the time that it takes to compile. `solve` provides them all.
Small steps are in kernels too, because each call of NumPy or of a kernel makes the threads pass the GIL.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats, Indices
from learnability.verify.engines.jit import compiled_in_place, subroutine
from learnability.verify.engines.markov.batched.simd import (
    LANES,
    absolute,
    larger,
    load,
    masked,
    positive,
    splat,
    store,
    zero,
)

Indices32 = NDArray[np.uint32]
LaneMasks = NDArray[np.uint8]  # a set of chains for each state: bit k stands for lane k
MAX_ITERATIONS = 120  # of BiCGSTAB, in each refinement


class Pattern(NamedTuple):
    """The positions of the entries of a matrix, and for each its place among the transitions as given."""

    source: Indices32
    indptr: Indices32
    entry: Indices32


class JumpMatrix(NamedTuple):
    """The matrices Jᵀ of all the chains, over the states that are transient or a goal in some chain."""

    values: Floats
    source: Indices32
    indptr: Indices32


class Exits(NamedTuple):
    """The jumps to the other states, which count for nothing. Only a residual needs them."""

    values: Floats
    source: Indices32


class States(NamedTuple):
    """The states that can reach a goal in some chain."""

    kept: Indices  # the number that each had among all the states
    goals: LaneMasks
    reaches_goal: LaneMasks
    transient: LaneMasks
    holding_time: Floats  # the mean number of inputs in a visit, or 0 where time has stopped


class Reachability(NamedTuple):
    """What `to_jump_chain` finds on its way, for all the states and all the entries."""

    reaches_goal: LaneMasks
    transient: LaneMasks
    possible: LaneMasks  # for each entry
    number: Indices32  # for each state, and one past the last: how many states before it are kept


class Workspace(NamedTuple):
    """Scratch arrays, each with a vector for every state of a `JumpMatrix`."""

    visits: Floats
    residual: Floats
    correction: Floats
    shadow: Floats  # this and the next three are BiCGSTAB's r̂, p, v and t
    p: Floats
    v: Floats
    t: Floats
    scratch: Floats


@compiled_in_place
def add_by_source(rates: Floats, source: Indices32, sums: Floats) -> None:
    """Add each rate to the sum of the state that it leaves."""
    for e in range(len(source)):
        store(sums, source[e], load(sums, source[e]) + load(rates, e))


@compiled_in_place
def reach_backward(
    rates: Floats,
    source: Indices32,
    indptr: Indices32,
    found: LaneMasks,
    done: LaneMasks,
    possible: LaneMasks,
) -> None:
    """Add to `found` the states that can reach it. `done` must be empty.

    `possible` gets, for each entry, the chains in which its rate is not 0.
    """
    for e in range(len(source)):
        possible[e] = positive(load(rates, e))
    size, changed, backward = len(found), True, True
    while changed:
        changed, backward = False, not backward  # sweeps in both directions finish sooner
        for k in range(size):
            j = np.uintp(size - 1 - k if backward else k)
            lanes = found[j]
            if lanes != done[j]:
                done[j], changed = lanes, True
                for row in (j, np.uintp(size) + j):
                    for e in range(indptr[row], indptr[row + 1]):
                        found[source[e]] |= possible[e] & lanes


@compiled_in_place
def to_jump_chain(
    rates: JumpMatrix,
    goals: LaneMasks,
    absorbing: bool,
    scratch: Reachability,
    states: States,
    jumps: JumpMatrix,
    exits: Exits,
) -> tuple[int, int, int, int]:
    """List the `states` that are kept, and sort the rates that leave them into `jumps` and `exits`.

    Returns the lengths of those three, and the chains in which every state can reach a goal.
    """
    found, transient, possible, number = scratch
    for j in range(len(goals)):
        found[j], transient[j] = goals[j], 0
    reach_backward(rates.values, rates.source, rates.indptr, found, transient, possible)
    for j in range(len(goals)):
        transient[j] = ~goals[j] if absorbing else 0
    if not absorbing:  # then time stops only where no move is possible
        for e in range(len(rates.source)):
            transient[rates.source[e]] |= possible[e]
    count, certain = 0, 2**LANES - 1
    number[0] = 0
    for j in range(len(goals)):
        transient[j] &= found[j]
        certain &= found[j]
        states.kept[count], states.goals[count] = j, goals[j]
        states.reaches_goal[count], states.transient[count] = found[j], transient[j]
        store(states.holding_time, count, zero())
        count += found[j] != 0  # or else the next state takes its place
        number[j + 1] = count
    entries, lost = _scale_rates(rates, scratch, jumps, exits, states.holding_time)
    return count, entries, lost, certain


@subroutine
def _scale_rates(
    rates: JumpMatrix, found: Reachability, jumps: JumpMatrix, exits: Exits, holding_time: Floats
) -> tuple[int, int]:
    """Scale each rate that some chain uses by the holding time of its source, into `jumps` or `exits`.

    `holding_time` must be 0, and is filled in. `jumps` may share its values with `rates`.
    Returns the numbers of entries in `jumps` and in `exits`.
    """
    (values, source, indptr), (_, transient, possible, number) = rates, found
    size, entries, lost, rows = len(transient), 0, 0, 0
    jumps.indptr[0] = 0
    for row in range(2 * size):
        j = row if row < size else row - size
        is_kept = number[j] != number[j + 1]
        for e in range(indptr[row], indptr[row + 1]):
            if possible[e] & transient[source[e]]:
                i, rate = number[source[e]], load(values, e)
                store(holding_time, i, load(holding_time, i) + rate)
                if is_kept:
                    store(jumps.values, entries, rate)
                    jumps.source[entries] = i
                    entries += 1
                else:
                    store(exits.values, lost, rate)
                    exits.source[lost] = i
                    lost += 1
        if is_kept:
            rows += 1
            jumps.indptr[rows] = entries
    for j in range(size):
        if number[j] != number[j + 1]:
            store(holding_time, number[j], masked(transient[j], splat(1.0) / load(holding_time, number[j])))
    for e in range(entries):
        store(jumps.values, e, load(jumps.values, e) * load(holding_time, jumps.source[e]))
    for e in range(lost):
        store(exits.values, e, load(exits.values, e) * load(holding_time, exits.source[e]))
    return entries, lost


@subroutine
def _two_sum(a: Any, b: Any) -> Any:
    """The rounded sum of two vectors, and exactly what the rounding lost (Knuth's TwoSum)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@compiled_in_place
def correct(
    jumps: JumpMatrix,
    exits: Exits,
    holding_time: Floats,
    goals: LaneMasks,
    start: Floats,
    work: Workspace,
    out: Floats,
) -> None:
    """Add the correction to the visits, and find their residual by compensated sums.

    That is the start, plus what flows into each state, less what flows out or stops there. The rows of `out`
    get each chain's success and inputs, its largest residual, and its largest number of visits.
    """
    values, source, indptr = jumps
    visits, high, low, size = work.visits, work.residual, work.scratch, len(start)
    success = inputs = largest_residual = most_visits = zero()
    for j in range(size):
        here = load(visits, j) + load(work.correction, j)
        store(visits, j, here)
        success = success + masked(goals[j], here)
        inputs = inputs + load(holding_time, j) * here
        most_visits = larger(most_visits, absolute(here))
        total, error = _two_sum(load(start, j), masked(~positive(load(holding_time, j)), zero() - here))
        store(high, j, total)
        store(low, j, error)
    for row in range(2 * size):
        j = row if row < size else row - size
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
    for e in range(len(exits.source)):
        i = exits.source[e]
        at_source, lost = _two_sum(load(high, i), zero() - load(exits.values, e) * load(visits, i))
        store(high, i, at_source)
        store(low, i, load(low, i) + lost)
    for j in range(size):
        store(high, j, load(high, j) + load(low, j))
        largest_residual = larger(largest_residual, absolute(load(high, j)))
    store(out, 0, success)
    store(out, 1, inputs)
    store(out, 2, largest_residual)
    store(out, 3, most_visits)


@subroutine
def _gather(jumps: JumpMatrix, row: int, x: Floats, total: Any) -> Any:
    """`total`, plus the product of one row of a triangle with x."""
    values, source, indptr = jumps
    for e in range(indptr[row], indptr[row + 1]):
        total = total + load(values, e) * load(x, source[e])
    return total


@subroutine
def _preconditioned_product(jumps: JumpMatrix, x: Floats, out: Floats, work: Workspace) -> None:
    """Leave two parts of L⁻¹ (I − Jᵀ) U⁻¹ x in `out` and `work.scratch`. L and U are the triangles."""
    size, upper = len(x), work.scratch
    for j in range(size - 1, -1, -1):
        store(upper, j, _gather(jumps, size + j, upper, load(x, j)))
    for j in range(size):
        store(out, j, _gather(jumps, j, out, load(x, j) - load(upper, j)))


@subroutine
def _ratio(top: Any, bottom: Any, active: Any) -> Any:
    """The quotient in each active lane. It is 0 in the others, and where the divisor is 0."""
    return masked(active & positive(absolute(bottom)), top / bottom)


@compiled_in_place
def bicgstab(jumps: JumpMatrix, work: Workspace, tolerance: Floats) -> None:
    """Approximately solve (I − Jᵀ) x = `work.residual`, which it overwrites, into `work.correction`."""
    _, r, x, shadow, p, v, t, upper = work
    size, rho, small = len(r), zero(), load(tolerance, 0) * load(tolerance, 0)
    for j in range(size):
        here = _gather(jumps, j, r, load(r, j))
        store(r, j, here)
        store(x, j, zero())
        store(shadow, j, here)
        store(p, j, here)
        rho = rho + here * here
    active = positive(rho - small)
    for _iteration in range(MAX_ITERATIONS):
        if not active:
            break
        _preconditioned_product(jumps, p, v, work)
        shadow_v = t_r = t_t = next_rho = norm = zero()
        for j in range(size):
            store(v, j, load(v, j) + load(upper, j))
            shadow_v = shadow_v + load(shadow, j) * load(v, j)
        alpha = _ratio(rho, shadow_v, active)
        for j in range(size):
            store(r, j, load(r, j) - alpha * load(v, j))
        _preconditioned_product(jumps, r, t, work)
        for j in range(size):
            here = load(t, j) + load(upper, j)
            store(t, j, here)
            t_r, t_t = t_r + here * load(r, j), t_t + here * here
        omega = _ratio(t_r, t_t, active)
        for j in range(size):
            store(x, j, load(x, j) + alpha * load(p, j) + omega * load(r, j))
            here = load(r, j) - omega * load(t, j)
            store(r, j, here)
            next_rho, norm = next_rho + load(shadow, j) * here, norm + here * here
        beta, rho = _ratio(next_rho, rho, active) * _ratio(alpha, omega, active), next_rho
        for j in range(size):
            store(p, j, load(r, j) + beta * (load(p, j) - omega * load(v, j)))
        active &= positive(norm - small) & positive(absolute(rho))
    for j in range(size - 1, -1, -1):
        store(x, j, _gather(jumps, size + j, x, load(x, j)))


@compiled_in_place
def recur(
    moves: JumpMatrix,
    staying: Floats,
    goals: LaneMasks,
    x: Floats,
    before: Floats,
    memory: float,
    out: Floats,
) -> None:
    """Take steps of a recurrence with the matrix X, which has `moves` off its diagonal and `staying` on it.

    A step gives (1 + memory) X x, less `memory` times the vector before. It overwrites that one, so the two
    arrays change roles. `out` has two rows for each step, which get the new vector's sum over the goals and
    the sum of its absolute values.
    """
    size = len(staying)
    for step in range(len(out)):
        on_goal = norm = zero()
        for j in range(size):
            new = _gather(moves, j, x, load(staying, j) * load(x, j)) + _gather(moves, size + j, x, zero())
            new = splat(1 + memory) * new - splat(memory) * load(before, j)
            store(before, j, new)
            on_goal, norm = on_goal + masked(goals[j], new), norm + absolute(new)
        x, before = before, x
        store(out, 2 * step, on_goal)
        store(out, 2 * step + 1, norm)
