"""A direct solver for a batch whose cycles are all small, in the notation of `solve` and `kernels`.

In the order of its strongly connected components, I − Jᵀ is block triangular. So the visits to a component
follow from those to the components before it, by Gaussian elimination on one small block. A block is a
nonsingular M-matrix, which needs no pivoting. The components come from Gabow's (2000) path-based search. It
follows the moves backwards, so it finishes each component after all that lead to it.
"""

from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Floats
from learnability.verify.engines.jit import compiled_in_place, subroutine
from learnability.verify.engines.markov.batched.kernels import Indices32, JumpMatrix
from learnability.verify.engines.markov.batched.simd import empty_vectors, load, splat, store, zero

MAX_BLOCK = 32  # states. With a larger component, iteration is quicker.
UNSEEN, SOLVED = np.uint32(2**32 - 1), np.uint32(2**32 - 2)


class Search(NamedTuple):
    """The working arrays of a depth-first search for components."""

    stack: Indices32  # the states that have been seen and are not yet solved
    position: Indices32  # of each state on that stack, or else `UNSEEN` or `SOLVED`
    boundaries: Indices32  # the positions at which a component may begin
    path: Indices32  # the states from the root to the one that is being searched
    next_entry: Indices32  # for each of those, the next move to follow


def solve_by_blocks(jumps: JumpMatrix, b: Floats, x: Floats) -> bool:
    """Solve (I − Jᵀ) x = b into `x`, or return False if a component has more than `MAX_BLOCK` states."""
    search = Search(*np.empty((len(Search._fields), len(b)), np.uint32))
    return _solve_by_blocks(jumps, b, x, search, empty_vectors(MAX_BLOCK**2))


@compiled_in_place
def _solve_by_blocks(jumps: JumpMatrix, b: Floats, x: Floats, search: Search, block: Floats) -> bool:
    _, source, indptr = jumps
    stack, position, boundaries, path, next_entry = search
    size, height, open_components, depth = len(b), 0, 0, 0
    for j in range(size):
        position[j] = UNSEEN
    for root in range(size):
        found = root if position[root] == UNSEEN else -1
        while depth or found >= 0:
            if found >= 0:
                stack[height], position[found], boundaries[open_components] = found, height, height
                path[depth], next_entry[depth] = found, indptr[found]
                height, open_components, depth = height + 1, open_components + 1, depth + 1
            j, e, found = path[depth - 1], int(next_entry[depth - 1]), -1
            while found < 0:
                if e == indptr[j + 1]:  # from the lower triangle to the upper
                    e = indptr[size + j]
                if e == indptr[size + j + 1]:
                    break
                i = source[e]
                e += 1
                if position[i] == UNSEEN:
                    found = i
                while boundaries[open_components - 1] > position[i]:  # a cycle joins components
                    open_components -= 1
            next_entry[depth - 1] = e
            first = int(boundaries[open_components - 1])
            if height - first > MAX_BLOCK:
                return False
            if found < 0:
                depth -= 1
                if position[j] == first:
                    _solve_component(jumps, b, x, stack[first:height], position, block)
                    height, open_components = first, open_components - 1
    return True


@subroutine
def _solve_component(
    jumps: JumpMatrix, b: Floats, x: Floats, states: Indices32, position: Indices32, block: Floats
) -> None:
    """Find the visits to the states on top of the stack, given those to every state that leads to them."""
    values, source, indptr = jumps
    count, first = len(states), int(position[states[0]])
    for k in range(count):
        j = np.intp(states[k])
        for column in range(count):
            store(block, k * count + column, zero())
        inflow = load(b, j)
        for row in (j, np.intp(len(b)) + j):
            for e in range(indptr[row], indptr[row + 1]):
                i = source[e]
                if position[i] == SOLVED:
                    inflow = inflow + load(values, e) * load(x, i)
                else:
                    cell = k * count + int(position[i]) - first
                    store(block, cell, load(block, cell) + load(values, e))
        store(x, j, inflow)
    # The block holds Jᵀ. Each state in turn is written in terms of the later ones, and eliminated from them.
    for k in range(count if count > 1 else 0):
        visits = splat(1.0) / (splat(1.0) - load(block, k * count + k))
        store(x, states[k], load(x, states[k]) * visits)
        for column in range(k + 1, count):
            store(block, k * count + column, load(block, k * count + column) * visits)
        for later in range(k + 1, count):
            share = load(block, later * count + k)
            store(x, states[later], load(x, states[later]) + share * load(x, states[k]))
            for column in range(k + 1, count):
                cell = later * count + column
                store(block, cell, load(block, cell) + share * load(block, k * count + column))
    for k in range(count - 1, -1, -1):
        total = load(x, states[k])
        for column in range(k + 1, count):
            total = total + load(block, k * count + column) * load(x, states[column])
        store(x, states[k], total)
        position[states[k]] = SOLVED
