"""Reachability for many targets at once. A set of targets is a row of packed bits."""

from collections.abc import Callable

import numpy as np

from learnability.learners.moves import Moves
from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.verify.parallel.executor import Answer, Executor


def batches(moves: Moves, targets: Indices) -> list[Indices]:
    """The targets, in runs that are small enough to handle together."""
    size = 64 * int(np.clip(2**22 // (len(moves.source) + 4 * len(moves.space.classes)), 1, 16))
    return np.split(targets, range(size, len(targets), size))


def in_batches(
    executor: Executor, moves: Moves, task: Callable[[Indices], list[Answer]], targets: list[int]
) -> list[Answer]:
    """An answer for each target, from a task that answers for one batch of them."""
    parts = executor.map(task, batches(moves, np.array(targets)), label="targets")
    return [answer for part in parts for answer in part]


def possible(moves: Moves, targets: Indices) -> Bits:
    """For each move, the targets that generate one of its triggers. Yoking is left out."""
    space = moves.space
    generating = bits.transpose(space.generated[targets], len(space.classes))
    used = generating.any(axis=1)
    generated = space.generated if used.all() else bits.transpose(space.classes[used], len(space))
    unions, found = _unions(generating[used]), bits.empty(len(moves.source), len(targets))
    for block in moves.blocks(len(unions)):
        triggers = moves.triggers(generated, int(used.sum()), block)
        first, kind = bits.distinct(triggers)
        some = bits.empty(len(first), len(targets))
        for union, octets in zip(
            unions, np.ascontiguousarray(triggers[first].view(np.uint8).T), strict=False
        ):
            (rows,) = (octets != 0).nonzero()
            some[rows] |= union.take(octets[rows], axis=0)
        found[block] = some[kind]
    return found


def _unions(sets: Bits) -> Bits:
    """For each run of eight sets, the union of each of its 256 selections."""
    eights = np.pad(sets, [(0, -len(sets) % 8), (0, 0)]).reshape(-1, 8, sets.shape[1])
    unions = np.zeros((len(eights), 256, sets.shape[1]), np.uint64)
    for bit in range(8):
        unions[:, 1 << bit : 2 << bit] = unions[:, : 1 << bit] | eights[:, None, bit]
    return unions


def reaching(moves: Moves, possible: Bits, ends: Bits) -> Bits:
    """For each grammar, the targets for which possible moves lead from it to one of their `ends`."""
    reach, fresh = ends.copy(), np.asarray(ends.any(axis=1))
    while len(active := np.flatnonzero(fresh[moves.other])):
        heads = np.flatnonzero(np.diff(moves.source[active], prepend=-1))
        sources = moves.source[active[heads]]
        gained = (
            np.bitwise_or.reduceat(possible[active] & reach[moves.other[active]], heads) & ~reach[sources]
        )
        reach[sources] |= gained
        fresh[:] = False
        fresh[sources] = gained.any(axis=1)
    return reach


def traps(moves: Moves, targets: Indices, accept_supersets: bool = False) -> tuple[Mask, Mask]:
    """For each of a batch of targets: its local maxima, and the grammars from which one can be reached."""
    licensed = possible(moves, targets)
    goals = bits.pack(np.stack([moves.space.goals(t, accept_supersets) for t in targets], axis=1))
    maxima = ~reaching(moves, licensed, goals)
    unsafe = reaching(moves, ~goals[moves.source] if moves.yoked else licensed, maxima)
    return bits.unpack(maxima, len(targets)).T, bits.unpack(unsafe, len(targets)).T


def local_maxima(moves: Moves, targets: Indices, accept_supersets: bool = False) -> Mask:
    """For each target, the grammars from which no goal can be reached."""
    return np.concatenate([traps(moves, batch, accept_supersets)[0] for batch in batches(moves, targets)])
