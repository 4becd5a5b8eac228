"""The intersections of the languages of neighbours, listed once for all targets.

A rule that ignores `parsing` needs only three weights for a move: of the forms that its source generates,
that its destination does, and that both do. These sets of classes do not depend on the target, so where they
are small it pays to list them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from learnability.learners.moves import Moves
from learnability.verify.engines.markov.batched.kernels import Indices32

MAX_LISTED = 2**24  # classes in the two languages, summed over all pairs
MAX_SHARED = 64  # classes in the mean set, beyond which counting packed bits is faster


@dataclass(frozen=True)
class Overlaps:
    """Sets of classes: each language, and then the intersection of each two that are neighbours.

    Class c is in the sets `containing[indptr[c]:indptr[c + 1]]`. Each row of `moves` has the set of a move's
    source, that of its destination, their intersection, and the move's row in the rule's table.
    """

    sets: int
    indptr: Indices32
    containing: Indices32
    moves: Indices32


def overlaps(moves: Moves, order: Indices32) -> Overlaps | None:
    """The overlaps for the moves in this order, or None if they are too large or the rule reads `parsing`."""
    space, count = moves.space, len(moves.space.language_grammar)
    if not moves.ignores_parsing or count * len(space.classes) > 4 * MAX_LISTED:
        return None
    source, destination = space.language_of[moves.source[order]], space.language_of[moves.destination[order]]
    unordered = np.minimum(source, destination) * count + np.maximum(source, destination)
    pairs, pair_of = np.unique(unordered, return_inverse=True)
    # A language is its intersection with itself.
    low, high = (np.r_[np.arange(count), end] for end in np.divmod(pairs, count))
    generates = space.generates(space.language_grammar)
    sizes = np.count_nonzero(generates, axis=1)
    if sizes[low].sum() + sizes[high].sum() > MAX_LISTED:
        return None
    classes = np.flatnonzero(generates) % len(space.classes)
    languages = csr_array((np.ones(len(classes), np.bool_), classes, np.r_[0, np.cumsum(sizes)]))
    shared = languages[low].multiply(languages[high]).tocsc()
    if shared.nnz > MAX_SHARED * len(low):
        return None
    rows = np.column_stack([source, destination, count + pair_of, moves.row[order]])
    return Overlaps(len(low), *(part.astype(np.uint32) for part in (shared.indptr, shared.indices, rows)))
