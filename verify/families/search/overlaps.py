"""What the languages of neighbours have in common.

A rule that ignores `parsing` needs only three weights for a move: of the forms that one grammar
generates, that the other does, and that both do. The sets do not depend on the target, so where they are
small they are listed once for all targets.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from learnability.learners.moves import Moves
from learnability.verify.engines.markov.batched.kernels import Indices32

MOST_LISTED = 2**24  # languages' classes, over all pairs
MOST_SHARED = 64  # classes in the mean set, beyond which counting packed bits is faster


@dataclass(frozen=True)
class Overlaps:
    """Class c is in the sets `holders[cuts[c]:cuts[c + 1]]`."""

    sets: int
    cuts: Indices32
    holders: Indices32
    moves: Indices32  # a row for each: the source's set, the other's, their intersection, and the move's kind


def overlaps(moves: Moves, order: Indices32) -> Overlaps | None:
    """For the moves in this order, or None if the sets are too large or the rule needs more."""
    space, first = moves.space, moves.space.language_grammar
    if not moves.linear or len(first) * len(space.classes) > 4 * MOST_LISTED:
        return None
    mine, theirs = space.language_of[moves.source[order]], space.language_of[moves.other[order]]
    pairs, pair = np.unique(
        np.minimum(mine, theirs) * len(first) + np.maximum(mine, theirs), return_inverse=True
    )
    low, high = (np.r_[np.arange(len(first)), end] for end in np.divmod(pairs, len(first)))
    generates = space.generates(first)
    sizes = np.count_nonzero(generates, axis=1)
    if sizes[low].sum() + sizes[high].sum() > MOST_LISTED:
        return None
    classes = np.flatnonzero(generates) % len(space.classes)
    languages = csr_array((np.ones(len(classes), np.bool_), classes, np.r_[0, np.cumsum(sizes)]))
    shared = languages[low].multiply(languages[high]).tocsc()
    if shared.nnz > MOST_SHARED * len(low):
        return None
    rows = np.column_stack([mine, theirs, len(first) + pair, moves.kind[order]])
    return Overlaps(len(low), *(part.astype(np.uint32) for part in (shared.indptr, shared.indices, rows)))
