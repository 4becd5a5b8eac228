"""How many parses use each combination of parameter values, packed as a decision diagram.

The diagram is ordered, reduced and multi-terminal. A node is named by an integer, of the type `ParseCounts`.
Zero is no parses, and −n is n parses that use no value. A positive integer is an inner node: a parameter,
and for each set of its values that parses use (the empty set among them) an edge to the node that counts
those parses over the later parameters. Equal nodes share one number.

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
NONE, ONE = 0, -1  # no parses, and one parse that uses no value
MAX_KEPT_MEMOS = 200_000  # sums and products, from one form to the next


class ParseCountDiagram:
    """A decision diagram whose nodes count parses by the values that they use, with their sums and products.

    Unless `inconsistent`, a parse that would use two values of one parameter is not counted.

    >>> diagram = ParseCountDiagram(Coding({"v2": ["no", "yes"]}))
    >>> either = diagram.plus(diagram.using(0b01), diagram.using(0b10))
    >>> list(diagram.combinations(diagram.times(either, either)))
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
        """The node that has these edges for a parameter. Needless nodes and edges are left out."""
        kept = tuple(sorted([edge for edge in edges.items() if edge[1]]))
        if not kept or not kept[-1][0]:  # no parse uses a value of this parameter
            return edges.get(0, NONE)
        if (parameter, kept) not in self._numbers:
            self._numbers[parameter, kept] = len(self.nodes)
            self.nodes.append((parameter, kept))
        return self._numbers[parameter, kept]

    def level(self, counts: ParseCounts) -> int:
        """The first parameter that any of a node's parses uses, or one past the last."""
        return self.nodes[max(counts, 0)][0]

    def edges(self, counts: ParseCounts, parameter: int) -> Edges:
        """A node's parses, by the values that they use of a parameter that is no later than its level."""
        level, edges = self.nodes[max(counts, 0)]
        return edges if level == parameter else ((0, counts),)

    def using(self, value: ValueSet) -> ParseCounts:
        """The node for a single parse that uses just this value, or no value if the set is empty."""
        parameters = [p for p, rivals in enumerate(self.coding.rivals) if rivals & value]
        return self.node(parameters[0], {value: ONE}) if parameters else ONE

    def plus(self, left: ParseCounts, right: ParseCounts) -> ParseCounts:
        """The sum of two nodes: the parses of both together."""
        if not left or not right or (left < 0 and right < 0):
            return left + right
        if (left, right) not in self._sums:
            parameter = self._top_parameter(left, right)
            edges = dict(self.edges(left, parameter))
            for used, rest in self.edges(right, parameter):
                edges[used] = self.plus(edges.get(used, NONE), rest)
            self._sums[left, right] = self.node(parameter, edges)
        return self._sums[left, right]

    def times(self, left: ParseCounts, right: ParseCounts) -> ParseCounts:
        """The product of two nodes: each parse of one, combined with each parse of the other."""
        if left == ONE or right == ONE or not left or not right or (left < 0 and right < 0):
            return -left * right
        if (left, right) not in self._products:
            parameter = self._top_parameter(left, right)
            edges: dict[ValueSet, ParseCounts] = {}
            for first, after_first in self.edges(left, parameter):
                for second, after_second in self.edges(right, parameter):
                    if (used := first | second).bit_count() < 2 or self.inconsistent:
                        edges[used] = self.plus(edges.get(used, NONE), self.times(after_first, after_second))
            self._products[left, right] = self.node(parameter, edges)
        return self._products[left, right]

    def _top_parameter(self, left: ParseCounts, right: ParseCounts) -> int:
        """The parameter on which a sum or product branches first. Each call counts toward the limit."""
        remedy = "Declare parameters that depend on each other next to each other."
        within("steps to pack parses", len(self._sums) + len(self._products), remedy)
        return min(self.level(left), self.level(right))

    def trim_memos(self) -> None:
        """Free the sums and products worked out so far, if they are many. Nodes stay valid."""
        if len(self._sums) + len(self._products) > MAX_KEPT_MEMOS:
            self._sums, self._products = {}, {}

    def summary(self, counts: ParseCounts, values: ValueSet) -> tuple[int, ValueSet]:
        """Of the parses that use only these values: their number, and the values that they leave open.

        A parse leaves a value open unless it uses a rival of it.
        """
        known: dict[ParseCounts, tuple[int, ValueSet]] = {NONE: (0, 0)}

        def visit(counts: ParseCounts) -> tuple[int, ValueSet]:
            if counts < 0:
                return -counts, values
            if counts not in known:
                parameter, edges = self.nodes[counts]
                total, left, rivals = 0, 0, self.coding.rivals[parameter]
                for used, rest in edges:
                    if not used & ~values:
                        count, kept = visit(rest)
                        if used.bit_count() == 1:
                            kept &= ~rivals | used
                        elif used:  # the parse is inconsistent, so it uses a rival of every value
                            kept &= ~rivals
                        total, left = total + count, left | kept
                known[counts] = total, left
            return known[counts]

        return visit(counts)

    def only(self, counts: ParseCounts, values: ValueSet) -> ParseCounts:
        """Restrict a node to the parses that use only these values."""

        @cache
        def visit(counts: ParseCounts) -> ParseCounts:
            parameter, edges = self.nodes[max(counts, 0)]
            kept = {used: visit(rest) for used, rest in edges if not used & ~values}
            return self.node(parameter, kept) if counts > 0 else counts

        return visit(counts)

    def combinations(self, counts: ParseCounts) -> Iterator[tuple[ValueSet, int]]:
        """Each set of values that some parses use, subsets first, with the number of those parses."""
        if counts < 0:
            yield 0, -counts
        for used, rest in self.nodes[max(counts, 0)][1]:
            for later, count in self.combinations(rest):
                yield used | later, count
