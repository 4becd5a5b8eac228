"""Halle and Idsardi's (1994) bracketed grids, as sections 3.5 and 4.3 of the thesis use them.

A line of the grid is a row of marks, with a *junction* between each pair and at each end. A junction
can hold a left bracket, a right bracket or both. A stretch of marks between bracketed junctions or
word ends is a *constituent* if a left bracket opens it or a right bracket closes it.

Each rule is a *sweep*: it starts at one end of the line, and rewrites each junction in the light of the one
that it has just rewritten. There are finitely many kinds of junction, so a sweep is a finite table. The rules
are stated here once. `project` runs their tables on words of one length, and `metrical_automata` composes the
same tables into automata, which hold for words of every length.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Mask

UNSTRESSED, MAIN, SECONDARY = 0, 1, 2


class Rules(NamedTuple):
    """How one grammar assigns stress. With no line 1, every stress is a main stress."""

    qs: str
    edge: str
    icc: str
    head: str
    edge1: str = ""
    head1: str = ""
    conflation: str = "no"
    heavy: str = "H"  # the kinds of syllable that count as heavy


class Junction(NamedTuple):
    """What stands between two marks, or at an end of the line."""

    left: bool  # a left bracket
    right: bool  # a right bracket
    end: bool
    open: bool = False  # for finding heads: whether a left bracket opened the stretch that follows

    @property
    def bounds(self) -> bool:
        """Whether a stretch of marks ends here."""
        return self.left or self.right or self.end

    def mirrored(self) -> "Junction":
        """The junction as it looks when the line is read from its other end."""
        return self._replace(left=self.right, right=self.left)

    def holding(self, bracket: str) -> "Junction":
        """The junction with a `left` or a `right` bracket added."""
        return self._replace(left=True) if bracket == "left" else self._replace(right=True)


Line: TypeAlias = NDArray[np.uint8]  # junctions × words: the number of each junction
Rewrite: TypeAlias = Callable[[Junction | None, Junction], Junction]  # None stands before the first junction
JUNCTIONS = [Junction(*flags) for flags in product([False, True], repeat=len(Junction._fields))]
NUMBER: dict[Junction | None, int] = {junction: n for n, junction in enumerate([*JUNCTIONS, None])}


class Sweep(NamedTuple):
    """A rule as a table: from the numbers of the junction just passed and of this one, to its new number."""

    start: str  # the end at which it starts
    table: NDArray[np.uint8]


def sweep(start: str, rewrite: Rewrite) -> Sweep:
    """Tabulate a rule. It is stated for a sweep from the left, and one from the right is its mirror image."""

    def facing(junction: Junction) -> Junction:
        return junction if start == "left" else junction.mirrored()

    table = [
        [NUMBER[facing(rewrite(passed and facing(passed), facing(here)))] for here in JUNCTIONS]
        for passed in NUMBER
    ]
    return Sweep(start, np.array(table, np.uint8))


# The rules


def weighted(qs: str, heavy_before: bool, heavy_after: bool, end: bool) -> Junction:
    """A junction with a left bracket before a heavy syllable, or a right bracket after one, or neither."""
    return Junction(heavy_after and qs == "left", heavy_before and qs == "right", end)


@cache
def edge_marking(edge: str) -> Sweep:
    """`LRL` puts a Left bracket to the Right of the Leftmost mark, and so on.

    The two that leave a mark out, LRL and RLR, give way to a bracket that is already there.
    """
    bracket, side, end = list(edge)

    def rewrite(passed: Junction | None, here: Junction) -> Junction:
        chosen = passed is None if side == end else passed is not None and passed.end
        gives_way = edge in ("LRL", "RLR") and (here.left or here.right)
        return here.holding("left" if bracket == end else "right") if chosen and not gives_way else here

    return sweep("left" if end == "L" else "right", rewrite)


@cache
def iteration(icc: str) -> Sweep:
    """From one end, put a bracket wherever it does not newly isolate the mark just passed."""

    def alone(before: Junction, after: Junction) -> bool:
        return before.bounds and after.bounds and (before.left or after.right)

    def rewrite(passed: Junction | None, here: Junction) -> Junction:
        bracketed = here.holding("left" if icc.startswith("forward") else "right")
        isolates = passed is not None and alone(passed, bracketed) and not alone(passed, here)
        return here if isolates else bracketed

    return sweep(icc.rpartition("-")[2], rewrite)


@cache
def head_finding(head: str) -> Sweep:
    """Moving towards the side of the heads, note at each junction whether a constituent is open after it."""

    def rewrite(passed: Junction | None, here: Junction) -> Junction:
        return here._replace(open=here.left if here.bounds or passed is None else passed.open)

    return sweep("left" if head == "right" else "right", rewrite)


@cache
def head_table(head: str) -> Mask:
    """By the numbers of two junctions after `head_finding`, whether the mark between them is a head."""

    def is_rightmost(before: Junction, after: Junction) -> bool:
        return after.bounds and (after.right or before.open)

    if head == "right":
        return np.array([[is_rightmost(a, b) for b in JUNCTIONS] for a in JUNCTIONS])
    return np.array([[is_rightmost(b.mirrored(), a.mirrored()) for b in JUNCTIONS] for a in JUNCTIONS])


def bracketing(edge: str, icc: str) -> list[Sweep]:
    """The rules that add brackets after weight has, in their order: edge, and then iteration."""
    marking = [] if edge == "none" else [edge_marking(edge)]
    return marking if icc == "none" else [*marking, iteration(icc)]


def level(stressed: bool, heads_line1: bool, conflation: bool) -> int:
    """A syllable's level of stress. Line 1 holds the stressed marks, and its head takes main stress."""
    if stressed and heads_line1:
        return MAIN
    return SECONDARY if stressed and not conflation else UNSTRESSED


# Words of one length, all at once: an array has a row for each mark or junction, and a column for each word.


def bracketed(heavy: Mask, qs: str, edge: str, icc: str) -> Line:
    """A line with all its brackets: those of weight, edge and iteration, in that order."""
    table = np.array([NUMBER[weighted(qs, *flags)] for flags in product([False, True], repeat=3)], np.uint8)
    flags = np.zeros((len(heavy) + 1, heavy.shape[1]), np.uint8)  # the arguments of `weighted`, as bits
    flags[1:] += heavy * np.uint8(4)
    flags[:-1] += heavy * np.uint8(2)
    flags[[0, -1]] += 1
    return _swept(table.take(flags), bracketing(edge, icc))


def heads(line: Line, head: str) -> Mask:
    """The leftmost or rightmost mark of each constituent."""
    line = _swept(line, [head_finding(head)])
    return head_table(head).take(line[:-1] * len(JUNCTIONS) + line[1:])


def _swept(line: Line, sweeps: Sequence[Sweep]) -> Line:
    line = line.copy()
    for start, table in sweeps:
        junctions = line if start == "left" else line[::-1]
        junctions[0] = table[NUMBER[None]].take(junctions[0])
        for passed, here in pairwise(junctions):
            here[:] = table.take(passed * len(JUNCTIONS) + here)
    return line


def project(heavy: Mask, qs: str, edge: str, icc: str, head: str) -> Mask:
    """The marks of one line that project to the next, which are the heads of its constituents.

    >>> project(np.array([[0, 0, 0, 1, 0, 0]], bool).T, "left", "LLR", "from-right", "left").T * 1
    array([[0, 1, 0, 1, 0, 1]])
    """
    return heads(bracketed(heavy, qs, edge, icc), head)


def levels(stressed: Mask, edge: str, head: str, conflation: bool) -> NDArray[np.int8]:
    """Each syllable's level of stress, given which are stressed and the rules of line 1."""
    rank, count = stressed.cumsum(axis=0) * stressed, stressed.sum(axis=0)
    main = np.zeros_like(stressed)
    for marks in range(1, len(stressed) + 1):
        for chosen in np.flatnonzero(project(np.zeros((marks, 1), np.bool_), "none", edge, "none", head)):
            main |= (count == marks) & (rank == chosen + 1)
    table = np.array([level(a, b, conflation) for a, b in product([False, True], repeat=2)], np.int8)
    return table.take(stressed * np.uint8(2) + main)
