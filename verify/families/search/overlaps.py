"""The rates of a search learner's moves, from the intersections of the languages of neighbours.

A rule that ignores `parsing` needs only three weights for a move: of the forms that its source generates,
that its destination does, and that both do. These sets of classes do not depend on the target, so where they
are small it pays to list them once for all targets.
"""

from typing import NamedTuple

import numpy as np

from learnability.learners.moves import Moves
from learnability.spaces.bits import Bits, Floats, Indices
from learnability.verify.engines.jit import compiled_in_place
from learnability.verify.engines.markov.batched.kernels import Indices32, Pattern
from learnability.verify.engines.markov.batched.simd import (
    empty_vectors,
    load,
    lowest_bit,
    popcount,
    positive,
    store,
    zero,
)
from learnability.verify.engines.markov.batched.solve import Layout

MAX_WORDS = 2**26  # of packed bits, in the languages of all pairs
MAX_LISTED = 2**24  # classes, summed over all sets
MAX_SHARED = 64  # classes in the mean set, beyond which counting packed bits is faster
ONE = np.uint64(1)


class Limb(NamedTuple):
    """One limb of a `ClassDistribution` in each lane."""

    weights: Floats  # a whole number for each class in each lane
    scales: Floats  # the chance of a unit of weight in each lane


class Overlaps(NamedTuple):
    """Sets of classes: each language, and then the intersection of each two that are neighbours.

    Class c is in the sets `containing[indptr[c]:indptr[c + 1]]`. Each row of `moves` has the set of a move's
    source, that of its destination, their intersection, and the move's row in the rule's table.
    """

    sets: int
    indptr: Indices32
    containing: Indices32
    moves: Indices32

    def rates(self, moves: Moves, layout: Layout, limbs: list[Limb], keep_all: bool) -> tuple[Layout, Floats]:
        """The moves of the layout that some lane makes, or all of them if `keep_all`, and their rates."""
        sums, rates = empty_vectors(self.sets), empty_vectors(len(self.moves))
        made, before = Pattern(*map(np.empty_like, layout.pattern)), np.empty(len(rates) + 1, np.uint32)
        for limb, (weights, scales) in enumerate(limbs):
            chances = moves.chances[:, :, :1] * scales
            add, keep = limb > 0, keep_all or limb + 1 < len(limbs)
            _store_rates(self, weights, chances, sums, add, keep, rates, layout.pattern, made, before)
        count = before[-1]
        return Layout(made.source[:count], made.indptr, made.entry[:count], layout.max_terms), rates[:count]


def overlaps(moves: Moves, order: Indices32) -> Overlaps | None:
    """The overlaps for the moves in this order, or None if they are too large or the rule reads `parsing`."""
    if not moves.ignores_parsing:
        return None
    space, count = moves.space, len(moves.space.language_grammar)
    source, destination = space.language_of[moves.source[order]], space.language_of[moves.destination[order]]
    unordered = np.minimum(source, destination) * count + np.maximum(source, destination)
    pairs, pair_of = np.unique(unordered, return_inverse=True)
    # A language is its intersection with itself.
    low, high = (space.language_grammar[np.r_[np.arange(count), end]] for end in np.divmod(pairs, count))
    if len(low) * space.generated.shape[1] > MAX_WORDS:
        return None
    limit, indptr = min(MAX_LISTED, MAX_SHARED * len(low)), np.zeros(len(space.classes) + 1, np.uint32)
    if not _list_sets(space.generated, low, high, limit, indptr[1:], np.empty(0, np.uint32)):
        return None
    indptr = indptr.cumsum(dtype=np.uint32)
    containing = np.empty(indptr[-1], np.uint32)
    _list_sets(space.generated, low, high, limit, indptr[:-1].copy(), containing)
    rows = np.column_stack([source, destination, count + pair_of, moves.row[order]])
    return Overlaps(len(low), indptr, containing, rows.astype(np.uint32))


@compiled_in_place
def _list_sets(
    generated: Bits, low: Indices, high: Indices, limit: int, position: Indices32, containing: Indices32
) -> bool:
    """Advance each class's `position` once for each pair of grammars that both generate it.

    The pair is written at that position, unless `containing` is empty. Returns False past `limit` advances.
    """
    for s in range(len(low)):
        for w in range(generated.shape[1]):
            rest = generated[np.uintp(low[s]), w] & generated[np.uintp(high[s]), w]
            limit -= popcount(rest)
            while rest:
                c = np.uintp(64 * w + lowest_bit(rest))
                if len(containing):
                    containing[position[c]] = s
                position[c] += 1
                rest &= rest - ONE
        if limit < 0:
            return False
    return True


@compiled_in_place
def _store_rates(
    shared: Overlaps,
    weights: Floats,
    chances: Floats,
    sums: Floats,
    add: bool,
    keep_all: bool,
    rates: Floats,
    every: Pattern,
    made: Pattern,
    before: Indices32,
) -> None:
    """Weigh each set, and from those weights store each move's rate, or `add` to it.

    Of `every` move, only those that are `made` in some lane are kept, unless `keep_all`. `before` counts the
    kept moves before each. The weights are whole and add up to less than 2**53, so their sums are exact.
    """
    _, indptr, containing, moves = shared
    total, count = zero(), 0
    for s in range(len(sums)):
        store(sums, s, zero())
    for c in range(len(weights)):
        weight = load(weights, c)
        if positive(weight):
            total = total + weight
            for h in range(indptr[c], indptr[c + 1]):
                store(sums, containing[h], load(sums, containing[h]) + weight)
    before[0] = 0
    for m in range(len(moves)):
        parsed, k = load(sums, moves[m, 1]) - load(sums, moves[m, 2]), 2 * moves[m, 3]
        neither = total - load(sums, moves[m, 0]) - parsed
        rate = parsed * load(chances, k + 1) + neither * load(chances, k)
        if add:
            rate = load(rates, m) + rate
        store(rates, count, rate)
        made.entry[np.uintp(count)] = m
        count += keep_all | (positive(rate) != 0)  # a branch here would often be mispredicted
        before[m + 1] = count
    for e in range(count):
        made.source[e], made.entry[e] = every.source[made.entry[e]], every.entry[made.entry[e]]
    for row in range(len(every.indptr)):
        made.indptr[row] = before[every.indptr[row]]
