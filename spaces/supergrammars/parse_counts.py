"""How many parses use each combination of parameter values, packed as a decision diagram.

A tally is an integer. Zero is no parses, and −n is n parses that use no value. A positive tally is a
node: a parameter, and for each set of its values that parses use (the empty set among them) the tally
of those parses over the later parameters. Equal tallies share one number.

Choices that are independent of each other take room in proportion to their number, where a list of
combinations would double with each. No packing can always do so: whether a form has a parse with
consistent values is NP-complete, because a form can spell out a set of clauses.
"""

from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from learnability.spaces.cubes import Coding, ValueSet
from learnability.spaces.limits import within

ParseCounts: TypeAlias = int
Edges: TypeAlias = tuple[tuple[ValueSet, ParseCounts], ...]
NONE, ONE = 0, -1


class ParseCountDiagram:
    """Tallies over one set of parameters. Unless `inconsistent`, no parse uses two rival values.

    >>> tallies = ParseCountDiagram(Coding({"v2": ["no", "yes"]}))
    >>> either = tallies.plus(tallies.using(0b01), tallies.using(0b10))
    >>> list(tallies.combinations(tallies.times(either, either)))
    [(1, 1), (2, 1)]
    """

    def __init__(self, coding: Coding, inconsistent: bool = False) -> None:
        within("parameters in a deduction", len(coding.rivals))
        self.coding, self.inconsistent = coding, inconsistent
        self.nodes: list[tuple[int, Edges]] = [(len(coding.rivals), ())]
        self._numbers: dict[tuple[int, Edges], ParseCounts] = {}
        self._sums: dict[tuple[ParseCounts, ParseCounts], ParseCounts] = {}
        self._products: dict[tuple[ParseCounts, ParseCounts], ParseCounts] = {}

    def node(self, parameter: int, edges: dict[ValueSet, ParseCounts]) -> ParseCounts:
        """The tally with these edges."""
        kept = tuple(sorted([edge for edge in edges.items() if edge[1]]))
        if not kept or not kept[-1][0]:
            return edges.get(0, NONE)
        if (parameter, kept) not in self._numbers:
            self._numbers[parameter, kept] = len(self.nodes)
            self.nodes.append((parameter, kept))
        return self._numbers[parameter, kept]

    def level(self, tally: ParseCounts) -> int:
        """The first parameter that any of its parses uses, or one past the last."""
        return self.nodes[max(tally, 0)][0]

    def edges(self, tally: ParseCounts, parameter: int) -> Edges:
        """Its parses, by what they use of a parameter that is no later than its first."""
        level, edges = self.nodes[max(tally, 0)]
        return edges if level == parameter else ((0, tally),)

    def using(self, value: ValueSet) -> ParseCounts:
        """One parse that uses one value, or none."""
        parameters = [p for p, rivals in enumerate(self.coding.rivals) if rivals & value]
        return self.node(parameters[0], {value: ONE}) if parameters else ONE

    def plus(self, left: ParseCounts, right: ParseCounts) -> ParseCounts:
        """The parses of either."""
        if not left or not right or (left < 0 and right < 0):
            return left + right
        if (left, right) not in self._sums:
            parameter = self._split(left, right)
            edges = dict(self.edges(left, parameter))
            for used, rest in self.edges(right, parameter):
                edges[used] = self.plus(edges.get(used, NONE), rest)
            self._sums[left, right] = self.node(parameter, edges)
        return self._sums[left, right]

    def times(self, left: ParseCounts, right: ParseCounts) -> ParseCounts:
        """Each parse of one with each parse of the other."""
        if left == ONE or right == ONE or not left or not right or (left < 0 and right < 0):
            return -left * right
        if (left, right) not in self._products:
            parameter = self._split(left, right)
            edges: dict[ValueSet, ParseCounts] = {}
            for first, after_first in self.edges(left, parameter):
                for second, after_second in self.edges(right, parameter):
                    if (used := first | second).bit_count() < 2 or self.inconsistent:
                        edges[used] = self.plus(edges.get(used, NONE), self.times(after_first, after_second))
            self._products[left, right] = self.node(parameter, edges)
        return self._products[left, right]

    def _split(self, left: ParseCounts, right: ParseCounts) -> int:
        remedy = "Declare parameters that depend on each other next to each other."
        within("steps to pack parses", len(self._sums) + len(self._products), remedy)
        return min(self.level(left), self.level(right))

    def forget_steps(self) -> None:
        """Free the sums and products worked out so far, if they are many. Tallies stay valid."""
        if len(self._sums) + len(self._products) > 200_000:
            self._sums, self._products = {}, {}

    def summary(self, tally: ParseCounts, values: ValueSet) -> tuple[int, ValueSet]:
        """Of the parses that use only these values: their number, and the values that they leave open.

        A parse leaves a value open unless it uses a rival of it.
        """
        known: dict[ParseCounts, tuple[int, ValueSet]] = {NONE: (0, 0)}

        def visit(tally: ParseCounts) -> tuple[int, ValueSet]:
            if tally < 0:
                return -tally, values
            if tally not in known:
                parameter, edges = self.nodes[tally]
                total, left, rivals = 0, 0, self.coding.rivals[parameter]
                for used, rest in edges:
                    if not used & ~values:
                        count, kept = visit(rest)
                        excluded = 0 if not used else rivals ^ used if used.bit_count() == 1 else rivals
                        total, left = total + count, left | kept & ~excluded
                known[tally] = total, left
            return known[tally]

        return visit(tally)

    def only(self, tally: ParseCounts, values: ValueSet) -> ParseCounts:
        """The parses that use only these values."""

        @cache
        def visit(tally: ParseCounts) -> ParseCounts:
            parameter, edges = self.nodes[max(tally, 0)]
            kept = {used: visit(rest) for used, rest in edges if not used & ~values}
            return self.node(parameter, kept) if tally > 0 else tally

        return visit(tally)

    def combinations(self, tally: ParseCounts) -> Iterator[tuple[ValueSet, int]]:
        """Each set of values that some parses use, subsets first, with the number of those parses."""
        if tally < 0:
            yield 0, -tally
        for used, rest in self.nodes[max(tally, 0)][1]:
            for later, count in self.combinations(rest):
                yield used | later, count
