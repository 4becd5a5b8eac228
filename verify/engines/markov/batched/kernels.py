"""The compiled loops of `together`. Column k of every array belongs to chain k.

Row j of `jumps` holds the chances of jumping to state j: from lower states in the entries
`cuts[j]:cuts[j + 1]`, and from higher ones in `cuts[n + j]:cuts[n + j + 1]`. `origin` names the states.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.jit import compiled
from learnability.verify.engines.markov.batched.simd import LANES, load, positive, store, zero

Indices32 = NDArray[np.uint32]
ROUNDS, STEPS = 3, 120
LaneMasks = NDArray[np.uint8]  # a set of chains for each state


@compiled
def goal_reachability(
    rates: Floats, origin: Indices32, cuts: Indices32, goals: LaneMasks, leave: Floats
) -> LaneMasks:
    """For each state, the chains in which it can reach a goal. Adds each state's rates to `leave`."""
    size, possible = len(goals), np.empty(len(origin), np.uint8)
    for e in range(len(origin)):
        possible[e] = positive(load(rates, e))
        store(leave, origin[e], load(leave, origin[e]) + load(rates, e))
    found, passed, changed = goals.copy(), np.zeros(size, np.uint8), True
    while changed:
        changed = False
        for j in range(size):
            if found[j] != passed[j]:
                passed[j], changed = found[j], True
                for row in range(j, 2 * size, size):
                    for e in range(cuts[row], cuts[row + 1]):
                        found[origin[e]] |= possible[e] & passed[j]
    return found


@compiled
def lengths(leave: Floats, live: LaneMasks) -> None:
    """Turn each total rate into the mean length of a visit, which is 0 where time has stopped."""
    for j in range(len(live)):
        for k in range(LANES):
            running = live[j] >> k & 1
            leave[j, k] = running / (leave[j, k] + (1 - running))


@compiled
def to_jumps(
    rates: Floats, origin: Indices32, cuts: Indices32, stay: Floats
) -> tuple[Floats, Indices32, Indices32, Mask]:
    """Scale each rate by the `stay` of its origin, in place, and drop what no chain uses.

    Returns the jumps, origin and cuts that remain, and which states do.
    """
    size, count = len(stay), 0
    used, kept, ends = np.zeros(size, np.bool_), np.empty_like(origin), np.zeros_like(cuts)
    for row in range(2 * size):
        for e in range(cuts[row], cuts[row + 1]):
            jump = load(rates, e) * load(stay, origin[e])
            store(rates, count, jump)
            kept[count] = origin[e]
            count += positive(jump) != 0
        ends[row + 1] = count
        used[row % size] |= ends[row] < count
    for e in range(count):
        used[kept[e]] = True
    number, states = np.empty(size, np.uint32), 0
    for j in range(size):
        number[j] = states
        states += used[j]
    for e in range(count):
        kept[e] = number[kept[e]]
    for row in range(2 * size):
        if used[row % size]:
            ends[states * (row // size) + number[row % size] + 1] = ends[row + 1]
    return rates[:count], kept[:count], ends[: 2 * states + 1], used


@compiled
def _two_sum(a: Any, b: Any) -> Any:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@compiled
def _residual(
    jumps: Floats, origin: Indices32, cuts: Indices32, visits: Floats, stopped: Floats, high: Floats
) -> Floats:
    """Add to `high` what flows into each state, less what flows out or stops there, by compensated sums.

    Returns each chain's largest sum, and below it its most visits.
    """
    size, low, largest = len(visits), np.empty_like(high), np.zeros((2, LANES))
    for j in range(size):
        mine, error = _two_sum(load(high, j), zero() - load(stopped, j) * load(visits, j))
        store(high, j, mine)
        store(low, j, error)
    for row in range(2 * size):
        j = row % size
        mine, error = load(high, j), load(low, j)
        for e in range(cuts[row], cuts[row + 1]):
            i = origin[e]
            flow = load(jumps, e) * load(visits, i)
            mine, lost = _two_sum(mine, flow)
            error = error + lost
            theirs, lost = _two_sum(load(high, i), zero() - flow)
            store(high, i, theirs)
            store(low, i, load(low, i) + lost)
        store(high, j, mine)
        store(low, j, error)
    for j in range(size):
        store(high, j, load(high, j) + load(low, j))
        for k in range(LANES):
            largest[0, k] = max(largest[0, k], abs(high[j, k]) if high[j, k] == high[j, k] else np.inf)
            largest[1, k] = max(largest[1, k], abs(visits[j, k]))
    return largest


@compiled
def _sweep(jumps: Floats, origin: Indices32, cuts: Indices32, x: Floats, upper: bool) -> None:
    """Gauss–Seidel in place: solve with the lower or the upper triangle of I − Jᵀ."""
    size = len(x)
    for step in range(size):
        j = size - 1 - step if upper else step
        row = size + j if upper else j
        total = load(x, j)
        for e in range(cuts[row], cuts[row + 1]):
            total = total + load(jumps, e) * load(x, origin[e])
        store(x, j, total)


@compiled
def _apply(jumps: Floats, origin: Indices32, cuts: Indices32, v: Floats, out: Floats, t: Floats) -> None:
    """The matrix, preconditioned by both triangles, times `v`, in one pass over it (Eisenstat's trick)."""
    for j in range(len(v)):
        store(t, j, load(v, j))
    _sweep(jumps, origin, cuts, t, True)
    for j in range(len(v)):
        store(out, j, load(v, j) - load(t, j))
    _sweep(jumps, origin, cuts, out, False)
    for j in range(len(v)):
        store(out, j, load(out, j) + load(t, j))


@compiled
def _dot(a: Floats, b: Floats) -> Floats:
    total, result = zero(), np.empty(LANES)
    for j in range(len(a)):
        total = total + load(a, j) * load(b, j)
    store(result, 0, total)
    return result


@compiled
def _ratio(top: Floats, bottom: Floats, active: Floats) -> Floats:
    result = np.zeros(LANES)
    for k in range(LANES):
        if active[k] and bottom[k] != 0:
            result[k] = top[k] / bottom[k]
    return result


@compiled
def _bicgstab(jumps: Floats, origin: Indices32, cuts: Indices32, work: Floats, tolerance: Floats) -> None:
    """Approximately solve (I − Jᵀ) x = `work[0]` into `work[1]`. The other rows are scratch."""
    r, x, shadow, p, v, t, scratch = work[0], work[1], work[2], work[3], work[4], work[5], work[6]
    _sweep(jumps, origin, cuts, r, False)
    for j in range(len(r)):
        store(x, j, zero())
        store(shadow, j, load(r, j))
        store(p, j, load(r, j))
    active, rho = np.ones(LANES), _dot(r, r)
    for _ in range(STEPS):
        norm, going = _dot(r, r), False
        for k in range(LANES):
            active[k] *= norm[k] > tolerance[k] ** 2 and rho[k] != 0
            going |= active[k] != 0
        if not going:
            break
        _apply(jumps, origin, cuts, p, v, scratch)
        alpha = _ratio(rho, _dot(shadow, v), active)
        a = load(alpha, 0)
        for j in range(len(r)):
            store(r, j, load(r, j) - a * load(v, j))
        _apply(jumps, origin, cuts, r, t, scratch)
        omega = _ratio(_dot(t, r), _dot(t, t), active)
        w = load(omega, 0)
        for j in range(len(r)):
            store(x, j, load(x, j) + a * load(p, j) + w * load(r, j))
            store(r, j, load(r, j) - w * load(t, j))
        before, rho = rho, _dot(shadow, r)
        growth, turn = _ratio(rho, before, active), _ratio(alpha, omega, active)
        b = load(growth, 0) * load(turn, 0)
        for j in range(len(r)):
            store(p, j, load(r, j) + b * (load(p, j) - w * load(v, j)))
    _sweep(jumps, origin, cuts, x, True)


@compiled
def visit(
    jumps: Floats,
    origin: Indices32,
    cuts: Indices32,
    used: Mask,
    goals: LaneMasks,
    stay: Floats,
    starts: Mask,
    rounding: float,
    tolerance: Floats,
    work: Floats,
) -> Floats:
    """Success and inputs summed over the starts, and a bound on the largest residual: a row for each.

    The compensated sums lose at most `rounding` for each visit. `work` has room for 11 vectors a state.
    """
    result, size = np.zeros((3, LANES)), (len(cuts) - 1) // 2
    start, stopped, won, length, visits = np.empty(size), work[7], work[8], work[9], work[10]
    state = 0
    for j in range(len(used)):
        if used[j]:
            start[state] = starts[j]
            for k in range(LANES):
                stopped[state, k], won[state, k] = stay[j, k] == 0, goals[j] >> k & 1
                length[state, k], visits[state, k], work[0, state, k] = stay[j, k], 0, starts[j]
            state += 1
        elif starts[j] and goals[j]:
            for k in range(LANES):
                result[0, k] += goals[j] >> k & 1
    aim = tolerance.copy()
    for _ in range(ROUNDS):
        _bicgstab(jumps, origin, cuts, work, aim)
        for j in range(size):
            for k in range(LANES):
                visits[j, k], work[0, j, k] = visits[j, k] + work[1, j, k], start[j]
        largest, going = _residual(jumps, origin, cuts, visits, stopped, work[0]), False
        for k in range(LANES):
            result[2, k] = largest[0, k] + rounding * (1 + largest[1, k])
            going |= result[2, k] > tolerance[k]
            aim[k] /= 16  # the solver sees a preconditioned residual, which may be the smaller
        if not going:
            break
    success, inputs = _dot(won, visits), _dot(length, visits)
    for k in range(LANES):
        result[0, k], result[1, k] = result[0, k] + success[k], inputs[k]
    return result
