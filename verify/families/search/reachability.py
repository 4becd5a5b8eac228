"""Local maxima for many targets at once.

For moves between neighbours the search is bit-parallel: a set of targets is a row of packed bits, and one
pass over the moves serves all of them.
"""

from collections.abc import Callable

import numpy as np

from learnability.learners.moves import Moves, MoveTable
from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.verify.parallel.executor import Answer, Executor


def batches(moves: MoveTable, targets: Indices) -> list[Indices]:
    """The targets, in batches that are small enough to handle together."""
    listed = len(moves.source) if isinstance(moves, Moves) else len(moves.space) * 64
    words = int(np.clip(2**22 // (listed + 4 * len(moves.space.classes)), 1, 16))
    return np.split(targets, range(64 * words, len(targets), 64 * words))


def in_batches(
    executor: Executor, moves: MoveTable, task: Callable[[Indices], list[Answer]], targets: list[int]
) -> list[Answer]:
    """An answer for each target, from a task that answers for one batch of them."""
    parts = executor.map(task, batches(moves, np.array(targets)), label="targets")
    return [answer for part in parts for answer in part]


def possible(moves: Moves, targets: Indices) -> Bits:
    """For each move, the targets from which one of its triggers is heard. Yoking is left out.

    This is a product of Boolean matrices, moves × classes by classes × targets, by the Method of Four
    Russians: each byte of a move's triggers looks up the union of eight classes' targets.
    """
    space = moves.space
    generating = bits.transpose(space.heard_classes[targets], len(space.classes))
    used = generating.any(axis=1)
    generated = space.generated if used.all() else bits.transpose(space.classes[used], len(space))
    unions, found = _unions(generating[used]), bits.empty(len(moves.source), len(targets))
    for chunk in moves.chunks(len(unions)):
        triggers = moves.triggers(generated, int(used.sum()), chunk)
        distinct, row_of = bits.distinct(triggers)
        columns = np.ascontiguousarray(triggers[distinct].view(np.uint8).T)
        triggered = bits.empty(len(distinct), len(targets))
        for union, octets in zip(unions, columns, strict=False):
            (rows,) = (octets != 0).nonzero()
            triggered[rows] |= union.take(octets[rows], axis=0)
        found[chunk] = triggered[row_of]
    return found


def _unions(sets: Bits) -> Bits:
    """For each eight sets in turn, the union of each of their 256 selections."""
    eights = np.pad(sets, [(0, -len(sets) % 8), (0, 0)]).reshape(-1, 8, sets.shape[1])
    unions = np.zeros((len(eights), 256, sets.shape[1]), np.uint64)
    for bit in range(8):
        unions[:, 1 << bit : 2 << bit] = unions[:, : 1 << bit] | eights[:, None, bit]
    return unions


def reaching(moves: Moves, possible: Bits, ends: Bits) -> Bits:
    """For each grammar, the targets for which possible moves lead from it to one of their `ends`."""
    reach, changed = ends.copy(), np.asarray(ends.any(axis=1))
    while len(active := np.flatnonzero(changed[moves.destination])):
        firsts = np.flatnonzero(np.diff(moves.source[active], prepend=-1))
        sources = moves.source[active[firsts]]
        through = possible[active] & reach[moves.destination[active]]
        gained = np.bitwise_or.reduceat(through, firsts) & ~reach[sources]
        reach[sources] |= gained
        changed[:] = False
        changed[sources] = gained.any(axis=1)
    return reach


def maxima_and_unsafe(
    moves: MoveTable, targets: Indices, accept_supersets: bool = False
) -> tuple[Mask, Mask]:
    """For each of a batch of targets: its local maxima, and the grammars from which one can be reached."""
    if not isinstance(moves, Moves):
        found = np.array([_for_one_target(moves, target, accept_supersets) for target in targets.tolist()])
        return found[:, 0], found[:, 1]
    unyoked = possible(moves, targets)
    goals = bits.pack(np.stack([moves.space.goals(t, accept_supersets) for t in targets], axis=1))
    maxima = ~reaching(moves, unyoked, goals)
    unsafe = reaching(moves, ~goals[moves.source] if moves.yoked else unyoked, maxima)
    return bits.unpack(maxima, len(targets)).T, bits.unpack(unsafe, len(targets)).T


def _for_one_target(moves: MoveTable, target: int, accept_supersets: bool) -> tuple[Mask, Mask]:
    graph = moves.graph(target, accept_supersets)
    maxima = graph.distances_to(moves.space.goals(target, accept_supersets)) < 0
    return maxima, graph.distances_to(maxima) >= 0


def local_maxima(moves: MoveTable, targets: Indices, accept_supersets: bool = False) -> Mask:
    """For each target, the grammars from which no goal can be reached."""
    parts = [maxima_and_unsafe(moves, batch, accept_supersets)[0] for batch in batches(moves, targets)]
    return np.concatenate(parts)
