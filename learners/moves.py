"""A search learner's rule, tabulated on the pairs of neighbours of one space.

A *move* is an ordered pair of neighbours. A *trigger* of a move is a class of forms after which the
move has a positive chance. Triggers do not depend on the target; a move is *possible* for a target
that generates one of them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.spaces.user_code import running

Rule: TypeAlias = Callable[[bool, int, int], Fraction | float]


@dataclass(frozen=True, eq=False)
class Moves:
    """Move `m` goes from `source[m]` to `other[m]`, with the chance `table[kind[m], parses, parsing]`.

    If `yoked`, the moves from a grammar then share their total chance evenly.
    """

    space: Space
    source: Indices
    other: Indices
    first: Indices  # the moves from grammar g are first[g]:first[g + 1]
    kind: Indices
    table: NDArray[np.object_]  # Fractions
    yoked: bool = False

    @cached_property
    def chances(self) -> Floats:
        """`table` in floating point."""
        return self.table.astype(np.float64)

    @cached_property
    def degree(self) -> Indices:
        """The number of moves from each grammar."""
        return np.diff(self.first)

    @cached_property
    def linear(self) -> bool:
        """Whether the rule ignores `parsing`."""
        return bool((self.table == self.table[:, :, :1]).all())

    def options(self, grammar: int, parsers: Mask) -> tuple[Indices, Floats]:
        """The neighbours of a grammar, and the chance of each after an input that only `parsers` parse."""
        mine = slice(self.first[grammar], self.first[grammar + 1])
        parses = parsers[self.other[mine]].astype(np.intp)
        chances = self.chances[self.kind[mine], parses, parses.sum()] * ~parsers[grammar]
        return self.other[mine], np.full_like(chances, chances.mean()) if self.yoked and len(
            chances
        ) else chances

    def blocks(self, width: int) -> Iterator[slice]:
        """The moves in runs of whole grammars, each small enough to take `width` bytes for every move."""
        ends = np.unique(np.r_[0, self.first[self.source[:: max(1, 2**21 // width)]], len(self.source)])
        return (slice(*pair) for pair in pairwise(ends.tolist()))

    def over_siblings(
        self, operation: np.ufunc, values: NDArray[Any], block: slice, **how: Any
    ) -> NDArray[Any]:
        """For each move of a block, `values` reduced over all the moves from the same grammar."""
        heads = np.diff(self.source[block], prepend=-1) != 0
        return np.asarray(operation.reduceat(values, np.flatnonzero(heads), **how)[np.cumsum(heads) - 1])

    def lookup(self, table: NDArray[Any], generates: Mask, block: slice) -> NDArray[Any]:
        """The entry of a table like `table` for each move of a block and each column of `generates`.

        It is zero where the move's source generates the column, since there is then no error.
        """
        parses = generates[self.other[block]].view(np.uint8)
        parsing = self.over_siblings(np.add, parses, block, dtype=np.min_scalar_type(table.shape[2]))
        return np.asarray(table[self.kind[block, None], parses, parsing] * ~generates[self.source[block]])

    def triggers(self, generated: Bits, classes: int, block: slice) -> Bits:
        """The triggers of a block of moves, among some classes, given which of them each grammar generates.

        Bits past the last class are arbitrary. Yoking is left out.
        """
        positive = self.chances > 0
        if not (positive == positive[:, :, :1]).all():
            grammars, position = np.unique(np.r_[self.source[block], self.other[block]], return_inverse=True)
            source, other = np.split(position, 2)
            part = Moves(self.space, source, other, self.first, self.kind[block], self.table)
            return bits.pack(part.lookup(positive, bits.unpack(generated[grammars], classes), slice(None)))
        unparsed, parsed = (positive[self.kind[block], :, 0] * ~np.uint64(0)).T[:, :, None]
        parses = generated[self.other[block]]
        return np.asarray(~generated[self.source[block]] & (parses & parsed | ~parses & unparsed))

    def licensed(self, target: int | np.integer[Any]) -> Mask:
        """The moves that the rule makes possible for a target, before any yoking."""
        classes = self.space.classes[self.space.generates(target)]
        generated, every = (
            bits.transpose(classes, len(self.space)),
            bits.pack(np.ones(len(classes), np.bool_)),
        )
        found = np.zeros(len(self.source), np.bool_)
        for block in self.blocks(len(classes)):
            found[block] = (self.triggers(generated, len(classes), block) & every).any(axis=1)
        return found

    def possible(self, target: int | np.integer[Any], accept_supersets: bool = False) -> Mask:
        """The moves that have a positive chance for a target."""
        if not self.yoked:
            return self.licensed(target)
        stays = self.stops(target, accept_supersets) | self.space.goals(target, accept_supersets)
        return ~stays[self.source]

    def ranks(self, possible: Mask, ends: Mask) -> Indices:
        """The fewest possible moves from each grammar to one of `ends`, or -1 if none can be reached."""
        source, other, rank = self.source[possible], self.other[possible], np.where(ends, 0, -1)
        while len(found := source[(rank[other] >= 0) & (rank[source] < 0)]):
            rank[found] = rank.max() + 1
        return rank

    def maxima(self, target: int | np.integer[Any], accept_supersets: bool = False) -> Mask:
        """The local maxima: the grammars from which no goal can be reached. Yoking does not change them."""
        return self.ranks(self.licensed(target), self.space.goals(target, accept_supersets)) < 0

    def stops(self, target: int | np.integer[Any] | None, accept_supersets: bool = False) -> Mask:
        """The grammars that the learner never leaves, whatever `table` says. Only a yoked one has any."""
        if not self.yoked:
            return np.zeros(len(self.space), np.bool_)
        if target is None:
            raise InputError("a yoked learner stops on the local maxima of a target. Name the target.")
        return self.maxima(target, accept_supersets)


def tabulate(space: Space, rule: Rule, within: Mask | None, by_parameter: bool, yoked: bool) -> Moves:
    """See `SearchLearner.moves`."""
    source, other, parameter, first = space.neighbours
    if within is not None:
        kept = within[source] & within[other]
        source, other, parameter = source[kept], other[kept], parameter[kept]
        first = np.searchsorted(source, np.arange(len(space) + 1))
    degree, others = np.diff(first), np.array([len(values) - 1 for values in space.parameters.values()])
    choices = (np.count_nonzero(others) * others)[parameter] if by_parameter else degree[source]
    kinds = np.flatnonzero(np.bincount(choices))
    table = np.empty((len(kinds), 2, degree.max() + 1), object)
    for row, number in zip(table, kinds.tolist(), strict=True):
        row[:] = chance_row(rule, number, int(degree.max()), by_parameter)
    return Moves(space, source, other, first, np.searchsorted(kinds, choices), table, yoked)


def chance_row(rule: Rule, choices: int, degree: int, by_parameter: bool) -> list[list[Fraction]]:
    """The rule for one number of choices. A case that cannot arise repeats the nearest one that can."""
    most = degree if by_parameter else choices
    with running(rule):
        unparsed = [_chance(rule, False, parsing, choices) for parsing in range(most)]
        parsed = [_chance(rule, True, parsing + 1, choices) for parsing in range(most)]
        totals = [k * parsed[k - 1] + (most - k) * unparsed[k % most] for k in range(most + 1)]
        if (max(unparsed + parsed) * choices if by_parameter else max(totals)) > 1:
            raise InputError(
                f"with {choices} choices, the rule's chances add up to more than 1. "
                "Return the chance of moving to one neighbour, such as Fraction(1, choices)."
            )
    return [
        [unparsed[min(k, most - 1)] for k in range(degree + 1)],
        [parsed[min(max(k, 1), most) - 1] for k in range(degree + 1)],
    ]


def is_possible(rule: Rule, parses: bool, parsing: int, choices: int) -> bool:
    """Whether the rule gives a move a positive chance."""
    with running(rule):
        return _chance(rule, parses, parsing, choices) > 0


def _chance(rule: Rule, parses: bool, parsing: int, choices: int) -> Fraction:
    """One value of the rule. A float such as 1 / 3 stands for the simple fraction that rounds to it."""
    value = rule(parses, parsing, choices)
    if not isinstance(value, Real) or not (value == 0 or 1e-150 <= value <= 1):
        raise InputError(f"the rule gave {value!r}. Return 0, or a chance from 1e-150 to 1.")
    if not isinstance(value, float):
        return Fraction(value)
    simple = Fraction(value).limit_denominator(10**6)
    return simple if abs(simple - value) <= value * 2**-51 else Fraction(str(value))
