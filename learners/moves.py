"""A search learner's rule, tabulated on one space.

A *move* takes the learner from one grammar to another. A *trigger* of a move is a class of forms after which
the move has a positive chance. Triggers do not depend on the target; a move is *possible* for a target from
which one of them can be heard.

`Moves` lists the moves between neighbours. `Jumps` has the moves between any two grammars, without a list.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
from numbers import Real
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from learnability.learners.distributions import ROUNDING, require_no_residue
from learnability.spaces import bits
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.spaces.digraphs import Bicliques, Digraph, EdgeList
from learnability.spaces.errors import InputError
from learnability.spaces.repeatability import repeatable_value, require_steady
from learnability.spaces.space import Space
from learnability.spaces.user_code import running

Rule: TypeAlias = Callable[[bool, int, int], Fraction | float]
Case: TypeAlias = tuple[bool, int]  # a rule's `parses` and `parsing`
Scalar = TypeVar("Scalar", bound=np.generic)

CHUNK_BYTES = 2**21


@dataclass(frozen=True, eq=False)
class MoveTable(ABC):
    """Where a search learner may move after each error, and with what chance.

    If it is `yoked`, the moves from a grammar share the rule's total chance evenly.
    """

    space: Space
    yoked: bool

    @abstractmethod
    def options(self, grammar: int, parsers: Mask) -> tuple[Indices, Floats]:
        """Where a grammar's moves lead, and the chance of each after an input that only `parsers` parse."""

    @abstractmethod
    def unyoked_graph(self, target: int | np.intp) -> Digraph:
        """The moves that the rule makes possible for a target, before any yoking."""

    @abstractmethod
    def every_move_from(self, grammars: Mask) -> Digraph:
        """All the moves from these grammars, whatever their chance."""

    def unyoked(self) -> Self:
        """The same rule, with its own chance for each move."""
        return replace(self, yoked=False)

    def graph(self, target: int | np.intp, accept_supersets: bool = False) -> Digraph:
        """The moves that have a positive chance for a target."""
        if not self.yoked:
            return self.unyoked_graph(target)
        stays = self.stops(target, accept_supersets) | self.space.goals(target, accept_supersets)
        return self.every_move_from(~stays)

    def maxima(self, target: int | np.intp, accept_supersets: bool = False) -> Mask:
        """The local maxima: the grammars from which no goal can be reached. Yoking does not change them."""
        return self.unyoked_graph(target).distances_to(self.space.goals(target, accept_supersets)) < 0

    def stops(self, target: int | np.intp | None, accept_supersets: bool = False) -> Mask:
        """The grammars that the learner never leaves, whatever the rule says. Only a yoked one has any."""
        if not self.yoked:
            return np.zeros(len(self.space), np.bool_)
        if target is None:
            raise InputError("a yoked learner stops on the local maxima of a target. Name the target.")
        return self.maxima(target, accept_supersets)


@dataclass(frozen=True, eq=False)
class Moves(MoveTable):
    """The moves between neighbours, sorted by source as in a compressed sparse row matrix.

    Move `m` goes from `source[m]` to `destination[m]`, with the chance `table[row[m], parses, parsing]`.
    """

    source: Indices
    destination: Indices
    indptr: Indices  # the moves from grammar g are indptr[g]:indptr[g + 1]
    row: Indices  # moves with the same number of choices share a row of the table
    table: NDArray[np.object_]  # Fractions

    @staticmethod
    def of(space: Space, rule: Rule, within: Mask | None, by_parameter: bool, yoked: bool) -> "Moves":
        """Tabulate a rule on the pairs of neighbours that are both `within` a set of grammars."""
        source, destination, parameter, indptr = space.neighbours
        if within is not None:
            kept = within[source] & within[destination]
            source, destination, parameter = source[kept], destination[kept], parameter[kept]
            indptr = np.searchsorted(source, np.arange(len(space) + 1))
        degree = np.diff(indptr)
        if by_parameter:
            other_values = np.array([len(values) - 1 for values in space.parameters.values()])
            choices = np.count_nonzero(other_values) * other_values[parameter]
        else:
            choices = degree[source]
        distinct = np.flatnonzero(np.bincount(choices))
        table = np.empty((len(distinct), 2, degree.max() + 1), object)
        for row, number in zip(table, distinct.tolist(), strict=True):
            row[:] = chance_row(rule, number, int(degree.max()), by_parameter)
        return Moves(space, yoked, source, destination, indptr, np.searchsorted(distinct, choices), table)

    @cached_property
    def chances(self) -> Floats:
        """The table in floating point."""
        return self.table.astype(np.float64)

    @cached_property
    def degree(self) -> Indices:
        """The number of moves from each grammar."""
        return np.diff(self.indptr)

    @cached_property
    def ignores_parsing(self) -> bool:
        """Whether the chance of a move is the same however many neighbours parse the input."""
        return bool((self.table == self.table[:, :, :1]).all())

    def options(self, grammar: int, parsers: Mask) -> tuple[Indices, Floats]:
        """See `MoveTable.options`."""
        own = slice(self.indptr[grammar], self.indptr[grammar + 1])
        parses = parsers[self.destination[own]].astype(np.intp)
        chances = self.chances[self.row[own], parses, parses.sum()]
        if parsers[grammar]:
            chances[:] = 0
        elif self.yoked and len(chances):
            chances[:] = chances.mean()
        return self.destination[own], chances

    def unyoked_graph(self, target: int | np.intp) -> EdgeList:
        """See `MoveTable.unyoked_graph`."""
        classes = self.space.classes[self.space.heard(target)]
        generated = bits.transpose(classes, len(self.space))
        every_class = bits.pack(np.ones(len(classes), np.bool_))
        possible = np.zeros(len(self.source), np.bool_)
        for chunk in self.chunks(len(classes)):
            possible[chunk] = (self.triggers(generated, len(classes), chunk) & every_class).any(axis=1)
        return self.subgraph(possible)

    def every_move_from(self, grammars: Mask) -> EdgeList:
        """See `MoveTable.every_move_from`."""
        return self.subgraph(grammars[self.source])

    def subgraph(self, chosen: Mask) -> EdgeList:
        """The graph of some of the moves."""
        return EdgeList(len(self.space), self.source[chosen], self.destination[chosen])

    def chunks(self, width: int) -> Iterator[slice]:
        """Slices of the moves, small enough to take `width` bytes a move. No grammar's moves are split."""
        sampled = self.source[:: max(1, CHUNK_BYTES // width)]
        ends = np.unique(np.r_[0, self.indptr[sampled], len(self.source)])
        return (slice(*pair) for pair in pairwise(ends.tolist()))

    def sum_by_source(
        self, values: NDArray[Scalar], chunk: slice, dtype: DTypeLike | None = None
    ) -> NDArray[Scalar]:
        """For each move of a chunk, the sum of `values` over all the moves from the same grammar."""
        is_first = np.diff(self.source[chunk], prepend=-1) != 0
        sums = np.add.reduceat(values, np.flatnonzero(is_first), dtype=dtype)
        return np.asarray(sums[np.cumsum(is_first) - 1])

    def count_parsing(self, parses: Mask, chunk: slice) -> NDArray[np.uint8]:
        """The rule's `parsing` for each move of a chunk and each class, given its `parses`."""
        return self.sum_by_source(parses.view(np.uint8), chunk, np.min_scalar_type(self.table.shape[2]))

    def triggers(self, generated: Bits, classes: int, chunk: slice) -> Bits:
        """The triggers of a chunk of moves, among some classes, given which of them each grammar generates.

        Bits past the last class are arbitrary. Yoking is left out.
        """
        positive, row = self.chances > 0, self.row[chunk]
        errors = ~generated.take(self.source[chunk], axis=0)
        parses = generated.take(self.destination[chunk], axis=0)
        if (positive == np.array([[False], [True]])).all():  # a greedy rule
            return np.asarray(errors & parses)
        if not (positive == positive[:, :, :1]).all():
            unpacked = bits.unpack(parses, classes)
            moving = positive[row[:, None], unpacked.view(np.uint8), self.count_parsing(unpacked, chunk)]
            return errors & bits.pack(moving)
        if_unparsed, if_parsed = np.where(positive[row, :, 0], ~np.uint64(0), np.uint64(0)).T[:, :, None]
        return np.asarray(errors & (parses & if_parsed | ~parses & if_unparsed))


@dataclass(frozen=True, eq=False)
class Jumps(MoveTable):
    """The moves between any two `allowed` grammars: a learner without the Single Value Constraint.

    A grammar that errs is not among those that parse the input. So `parsing` and `choices` are the same from
    every such grammar, and the chance of a move depends only on the class that was heard and on whether the
    destination parses it. It is `table[row[c], parses]` for class `c`.
    """

    allowed: Mask
    parsing: Indices  # for each row of the table, how many allowed grammars parse the input; rising from 0
    row: Indices
    unyoked_table: NDArray[np.object_]  # Fractions; 0 for a case that cannot arise

    @staticmethod
    def of(space: Space, rule: Rule, within: Mask | None, yoked: bool) -> "Jumps":
        """Tabulate a rule for the grammars `within` a set, and the numbers of them that parse some input."""
        allowed = np.ones(len(space), np.bool_) if within is None else within
        choices = int(allowed.sum()) - 1
        parsers = np.bitwise_count(space.classes & bits.pack(allowed)).sum(axis=1, dtype=np.intp)
        distinct = np.union1d([0], parsers)
        table = np.full((len(distinct), 2), Fraction(0))
        with running(rule):
            counts = distinct.tolist()
            unparsed, parsed = [k for k in counts if k < choices], [k for k in counts if 0 < k <= choices]
            given = _chances(rule, unparsed, parsed, choices)
            for row, parsing in zip(table, counts, strict=True):
                row[:] = [given.get((parses, parsing), Fraction(0)) for parses in (False, True)]
                row /= _excess((choices - parsing) * row[0] + parsing * row[1], choices)
        return Jumps(space, yoked, allowed, distinct, np.searchsorted(distinct, parsers), table)

    @cached_property
    def table(self) -> NDArray[np.object_]:
        """The chance of moving to one grammar that does not parse the input, and to one that does."""
        choices = int(self.allowed.sum()) - 1
        if not self.yoked or choices < 1:
            return self.unyoked_table
        unparsed, parsed = self.unyoked_table.T
        shared = ((choices - self.parsing) * unparsed + self.parsing * parsed) / choices
        return np.column_stack([shared, shared])

    @cached_property
    def chances(self) -> Floats:
        """The table in floating point."""
        return self.table.astype(np.float64)

    def options(self, grammar: int, parsers: Mask) -> tuple[Indices, Floats]:
        """See `MoveTable.options`."""
        others = np.flatnonzero(self.allowed)
        others = others[others != grammar]
        if parsers[grammar] or not self.allowed[grammar]:
            return others, np.zeros(len(others))
        parses = parsers[others].astype(np.intp)
        return others, self.chances[np.searchsorted(self.parsing, parses.sum()), parses]

    def unyoked_graph(self, target: int | np.intp) -> Bicliques:
        """For each class that is heard, the grammars that err on it lead to those that the rule may keep."""
        classes, allowed = self.space.heard(target), bits.pack(self.allowed)
        if_unparsed, if_parsed = self._positive[self.row].T
        classes = classes & (if_unparsed | if_parsed)
        parsers = self.space.classes[classes] & allowed
        erring, destinations = parsers ^ allowed, parsers
        destinations[~if_parsed[classes]] = 0
        destinations[if_unparsed[classes]] |= erring[if_unparsed[classes]]
        return Bicliques(len(self.space), erring, destinations)

    def every_move_from(self, grammars: Mask) -> Bicliques:
        """See `MoveTable.every_move_from`."""
        sources, destinations = bits.pack(np.stack([grammars & self.allowed, self.allowed]))
        return Bicliques(len(self.space), sources[None], destinations[None])

    @cached_property
    def _positive(self) -> Mask:
        return np.asarray(self.unyoked_table > 0)


def chance_row(rule: Rule, choices: int, degree: int, by_parameter: bool) -> list[list[Fraction]]:
    """The rule's chances for one number of choices, by `parses` and then by `parsing` from 0 to `degree`.

    A case that cannot arise repeats the nearest one that can.
    """
    neighbours = degree if by_parameter else choices
    with running(rule):
        given = _chances(rule, range(neighbours), range(1, neighbours + 1), choices)
        unparsed = [given[False, parsing] for parsing in range(neighbours)]
        parsed = [given[True, parsing + 1] for parsing in range(neighbours)]
        unparsed, parsed = [*unparsed, unparsed[-1]], [parsed[0], *parsed]  # now both are indexed by parsing
        if by_parameter:
            total = max(unparsed + parsed) * choices
        else:
            total = max(k * parsed[k] + (neighbours - k) * unparsed[k] for k in range(neighbours + 1))
        excess = _excess(total, choices)
    return [
        [chances[min(k, neighbours)] / excess for k in range(degree + 1)] for chances in (unparsed, parsed)
    ]


def is_possible(rule: Rule, parses: bool, parsing: int, choices: int) -> bool:
    """Whether the rule gives a move a positive chance."""
    with running(rule):
        call = partial(_checked_chance, rule, parses, parsing, choices)
        return _as_fraction(repeatable_value(rule, call)) > 0


def _excess(total: Fraction, choices: int) -> Fraction:
    """What to divide chances by, so that rounding does not take their total above 1."""
    if total - 1 > ROUNDING:
        raise InputError(
            f"with {choices} choices, the rule's chances add up to more than 1. "
            "Return the chance of moving to one neighbour, such as Fraction(1, choices)."
        )
    return max(total, Fraction(1))


def _chances(
    rule: Rule, unparsed: Iterable[int], parsed: Iterable[int], choices: int
) -> dict[Case, Fraction]:
    """The rule's chance at each of these values of `parsing`, when `parses` is false and when it is true."""
    cases = [(False, parsing) for parsing in unparsed] + [(True, parsing) for parsing in parsed]
    calls = [partial(_checked_chance, rule, parses, parsing, choices) for parses, parsing in cases]
    values = [repeatable_value(rule, call) for call in calls]
    require_steady(rule, list(zip(calls, values, strict=True)))
    return dict(zip(cases, map(_as_fraction, values), strict=True))


def _checked_chance(rule: Rule, parses: bool, parsing: int, choices: int) -> Any:
    given: Any = rule(parses, parsing, choices)
    if isinstance(given, np.generic | np.ndarray):
        given = given.tolist()
    if not isinstance(given, Real) or not (given == 0 or 1e-150 <= float(given) <= 1 + ROUNDING):
        raise InputError(f"the rule gave {given!r}. Return 0, or a chance from 1e-150 to 1.")
    return given


def _as_fraction(value: Fraction | float) -> Fraction:
    """A chance as a fraction. A float such as 1 / 3 stands for the simple fraction that rounds to it."""
    if not isinstance(value, float):
        return Fraction(value)
    require_no_residue(value)
    simple = Fraction(value).limit_denominator(10**6)
    return simple if abs(simple - value) <= value * 2**-51 else Fraction(str(value))
