"""The chance of each move after each class of forms, as a sparse matrix that serves any speech.

A greedy learner moves only after a class that its destination parses, so the matrix is no denser than the
languages. With it, the probabilities of all moves under one more speech are a single product.
"""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array, vstack

from learnability.learners.moves import Moves

MAX_ENTRIES = 2**24
MAX_UNPACKED = 2**27  # grammars × classes

_MATRICES: WeakKeyDictionary[Moves, "csr_array[np.float64] | None"] = WeakKeyDictionary()


def trigger_matrix(moves: Moves) -> "csr_array[np.float64] | None":
    """The matrix of moves × classes before any yoking, or None if it is too large. It is built once."""
    if moves not in _MATRICES:
        _MATRICES[moves] = _built(moves) if _is_small(moves) else None
    return _MATRICES[moves]


def _is_small(moves: Moves) -> bool:
    space, is_greedy = moves.space, not moves.chances[:, 0].any()
    entries = np.bitwise_count(space.generated).sum(axis=1)[moves.destination].sum()
    return bool(is_greedy and 0 < entries <= MAX_ENTRIES and len(space) * len(space.classes) <= MAX_UNPACKED)


def _built(moves: Moves) -> "csr_array[np.float64]":
    generates, parts = moves.space.generates(), []
    for chunk in moves.chunks(generates.shape[1]):
        parsed = generates[moves.destination[chunk]]
        move, heard = np.divmod(np.flatnonzero(parsed & ~generates[moves.source[chunk]]), parsed.shape[1])
        parsing = 1 if moves.ignores_parsing else moves.count_parsing(parsed, chunk)[move, heard]
        parts.append(
            csr_array((moves.chances[moves.row[chunk][move], 1, parsing], (move, heard)), parsed.shape)
        )
    return csr_array(vstack(parts))
