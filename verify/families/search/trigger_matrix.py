"""The chance of each move after each class of forms, as a sparse matrix that serves any speech.

A greedy learner moves only after a class that its destination parses, so the matrix is no denser than the
languages. A learner that also lapses has one chance after every error, and the matrix holds what parsing adds
to that. Either way the probabilities of all moves under one more speech are a product or two, with no
subtraction.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array, vstack

from learnability.learners.moves import Moves
from learnability.spaces.bits import Floats, Indices

MAX_ENTRIES = 2**24  # in either matrix


class TriggerMatrix(NamedTuple):
    """The chances of a learner's moves, before any yoking."""

    parsed: "csr_array[np.float64]"  # moves × classes: the chance that is due to the destination's parsing
    lapses: Floats  # for each move, its chance after any error
    source: Indices
    errors: Floats | None  # grammars × classes: 1 where the grammar errs. None if there are no lapses.

    def probabilities(self, chances: Floats) -> Floats:
        """The chance per input of each move, given that of every class."""
        probability = np.asarray(self.parsed @ chances)
        if self.errors is not None:
            probability += self.lapses * (self.errors @ chances)[self.source]
        return probability


_MATRICES: WeakKeyDictionary[Moves, TriggerMatrix | None] = WeakKeyDictionary()


def trigger_matrix(moves: Moves) -> TriggerMatrix | None:
    """The matrix, or None if it is too large or the rule is of another kind. It is built once."""
    if moves not in _MATRICES:
        _MATRICES[moves] = _built(moves) if _suits(moves) else None
    return _MATRICES[moves]


def _suits(moves: Moves) -> bool:
    space, lapses = moves.space, moves.table[:, :1, :1]
    lapses_evenly = (moves.table[:, :1] == lapses).all() and (moves.table >= lapses).all()
    entries = int(np.bitwise_count(space.generated).sum(axis=1)[moves.destination].sum())
    return bool(lapses_evenly and entries and max(entries, len(space) * len(space.classes)) <= MAX_ENTRIES)


def _built(moves: Moves) -> TriggerMatrix:
    generates, parts = moves.space.generates(), []
    added = (moves.table[:, 1] - moves.table[:, 0]).astype(np.float64)
    for chunk in moves.chunks(generates.shape[1]):
        parsed = generates[moves.destination[chunk]]
        move, heard = np.divmod(np.flatnonzero(parsed & ~generates[moves.source[chunk]]), parsed.shape[1])
        parsing = 1 if moves.ignores_parsing else moves.count_parsing(parsed, chunk)[move, heard]
        parts.append(csr_array((added[moves.row[chunk][move], parsing], (move, heard)), parsed.shape))
    lapses = moves.chances[moves.row, 0, 0]
    errors = (~generates).astype(np.float64) if lapses.any() else None
    return TriggerMatrix(csr_array(vstack(parts)), lapses, moves.source, errors)
