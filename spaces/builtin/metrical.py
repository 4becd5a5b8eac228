"""Halle and Idsardi's (1994) bracketed grids, as sections 3.5 and 4.3 of the thesis use them.

A line of the grid is a row of marks, with a *junction* between each pair and at each end. A junction
can hold a left bracket, a right bracket or both. A stretch of marks between bracketed junctions or
word ends is a *constituent* if a left bracket opens it or a right bracket closes it.

Each function works on many words of one length at once: an array has a row for each mark or junction,
and a column for each word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Mask

UNSTRESSED, MAIN, SECONDARY = 0, 1, 2


class Line(NamedTuple):
    """The brackets at the junctions of one line."""

    left: Mask
    right: Mask

    def mirrored(self) -> "Line":
        """The same line read from its other end. A change to one is a change to both."""
        return Line(self.right[::-1], self.left[::-1])

    def bounded(self, junction: int) -> Mask:
        """Whether a stretch of marks ends at the junction."""
        return np.asarray(self.left[junction] | self.right[junction] | (junction in (0, len(self.left) - 1)))

    def alone(self, mark: int) -> Mask:
        """Whether the mark is a constituent by itself."""
        grouped: Mask = self.left[mark] | self.right[mark + 1]
        return self.bounded(mark) & self.bounded(mark + 1) & grouped


def mark_weight(heavy: Mask, qs: str) -> Line:
    """A line with a left bracket before each heavy syllable, or a right bracket after it, or neither."""
    line = Line(*np.zeros((2, len(heavy) + 1, heavy.shape[1]), np.bool_))
    line.left[:-1] = heavy & (qs == "left")
    line.right[1:] = heavy & (qs == "right")
    return line


def mark_edge(line: Line, edge: str) -> None:
    """`LRL` puts a Left bracket to the Right of the Leftmost mark, and so on.

    The two that leave a mark out, LRL and RLR, give way to a bracket that is already there.
    """
    if edge != "none":
        bracket, side, end = list(edge)
        junction = (0 if end == "L" else len(line.left) - 2) + (side == "R")
        taken = (line.left[junction] | line.right[junction]) & (edge in ("LRL", "RLR"))
        (line.left if bracket == "L" else line.right)[junction] |= ~taken


def iterate(line: Line, icc: str) -> None:
    """From one end, put a bracket wherever it does not newly isolate the mark just passed."""
    if icc != "none":
        line = line if icc.endswith("from-left") else line.mirrored()
        brackets = line.left if icc.startswith("forward") else line.right
        brackets[0] = True
        for passed in range(len(brackets) - 1):
            was_alone, was_there = line.alone(passed), brackets[passed + 1].copy()
            brackets[passed + 1] = True
            brackets[passed + 1] = was_there | was_alone | ~line.alone(passed)


def heads(line: Line, head: str) -> Mask:
    """The leftmost or rightmost mark of each constituent."""
    if head == "right":
        return heads(line.mirrored(), "left")[::-1]
    found = np.zeros_like(line.left[1:])
    closed = line.right[-1]  # whether a right bracket closes the stretch that holds the mark
    for mark in reversed(range(len(found))):
        first = line.bounded(mark)
        found[mark] = first & (line.left[mark] | closed)
        closed = np.where(first, line.right[mark], closed)
    return found


def bracketed(heavy: Mask, qs: str, edge: str, icc: str) -> Line:
    """A line with all its brackets: those of weight, edge and iteration, in that order."""
    line = mark_weight(heavy, qs)
    mark_edge(line, edge)
    iterate(line, icc)
    return line


def project(heavy: Mask, qs: str, edge: str, icc: str, head: str) -> Mask:
    """The marks of one line that project to the next, which are the heads of its constituents.

    >>> project(np.array([[0, 0, 0, 1, 0, 0]], bool).T, "left", "LLR", "from-right", "left").T * 1
    array([[0, 1, 0, 1, 0, 1]])
    """
    return heads(bracketed(heavy, qs, edge, icc), head)


def levels(stressed: Mask, edge: str, head: str, conflation: bool) -> NDArray[np.int8]:
    """Each syllable's level of stress. Line 1 holds the stressed marks, and its head takes main stress."""
    rank, count = stressed.cumsum(axis=0) * stressed, stressed.sum(axis=0)
    main = np.zeros_like(stressed)
    for marks in range(1, len(stressed) + 1):
        for chosen in np.flatnonzero(project(np.zeros((marks, 1), np.bool_), "none", edge, "none", head)):
            main |= (count == marks) & (rank == chosen + 1)
    return np.where(main, MAIN, np.where(stressed & (not conflation), SECONDARY, UNSTRESSED)).astype(np.int8)
