"""A bottom-up chart parser that packs every derivation into a forest.

An *item* is a word, a category, or a rule with some of its symbols found. Each is numbered when it is
first met, and each unification is done once, so the feature grammar is compiled as far as it is used.
What can be built over a stretch of words depends on those words alone, so cells are shared between
forms. Labels play no part here: the forest is the same size whatever the parameters.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, TypeVar

from learnability.spaces.errors import InputError
from learnability.spaces.limits import within
from learnability.spaces.supergrammars.features import Graph, absorb
from learnability.spaces.supergrammars.rules import Rule, Supergrammar, Symbol

T = TypeVar("T")
Words: TypeAlias = tuple[str | None, ...]  # None stands for any word
FOUND, CLASH = -1, -2


class Item(NamedTuple):
    """A rule that waits for `symbol` at position `dot` or, if `rule` is `FOUND`, a finished `symbol`."""

    symbol: Symbol
    graph: Graph
    rule: int = FOUND
    dot: int = 0


class Forest:
    """The derivations of one item over some words. A leaf is a word, or a rule with nothing found yet."""

    __slots__ = ("item", "leaf", "ways")

    def __init__(self, item: int, leaf: Rule | str | None = None) -> None:
        self.item, self.leaf = item, leaf
        self.ways: list[tuple[Forest, Forest]] = []  # a rule so far, and its next symbol


NOTHING = Forest(CLASH, "")  # the next symbol of an empty rule


@dataclass
class Cell:
    """What can be built over some words, by the symbol that each item is or waits for."""

    found: dict[Symbol, list[Forest]] = field(default_factory=lambda: defaultdict(list))
    waiting: dict[Symbol, list[Forest]] = field(default_factory=lambda: defaultdict(list))


class CycleError(InputError):
    """A forest contains itself."""


class Chart:
    """The forests of one supergrammar."""

    def __init__(self, grammar: Supergrammar) -> None:
        self.grammar, self.rules = grammar, (*grammar.rules, grammar.start)
        self.items: list[Item] = []
        self._numbers: dict[Item, int] = {}
        self._steps: list[dict[int, int]] = []  # for each waiting item, where each found one takes it
        self._empty = self._closed(None, [])
        self.cells: dict[Words, Cell] = {(): self._empty}

    def forests(self, words: Words) -> list[Forest]:
        """Every derivation of these words from the start category."""
        within("words in a parsed form", len(words))
        return self._cell(words).found.get(self.grammar.start.left, [])

    def unbounded(self) -> list[Forest]:
        """Every derivation of any words. It contains itself if the supergrammar is recursive."""
        return self._closed(None, self.grammar.words).found.get(self.grammar.start.left, [])

    def _cell(self, words: Words) -> Cell:
        if words not in self.cells:
            parts = [(self._cell(words[:k]), self._cell(words[k:])) for k in range(1, len(words))]
            own = [] if parts else self.grammar.words if words[0] is None else [words[0]]
            self.cells[words] = self._closed(self._empty, own, parts)
        return self.cells[words]

    def _closed(
        self, empty: Cell | None, words: Iterable[str], parts: Iterable[tuple[Cell, Cell]] = ()
    ) -> Cell:
        """All that follows from some words, from pairs of shorter cells, and from empty categories.

        Without a cell of those, the rules themselves are put in, and the cell combines with itself.
        """
        cell, items, steps = Cell(), self.items, self._steps
        agenda = [Forest(self._number(Item(Symbol(word, True), Graph((0,), ((),)))), word) for word in words]
        forests: dict[int, Forest] = {}

        def add(item: int, before: Forest, after: Forest) -> None:
            if item not in forests:
                forests[item] = Forest(item)
                agenda.append(forests[item])
            forests[item].ways.append((before, after))

        def combine(waiting: Iterable[Forest], found: list[Forest]) -> None:
            for before in waiting:
                known = steps[before.item]
                for after in found:
                    if (item := known.get(after.item)) is None:
                        item = known[after.item] = self._advanced(before.item, after.item)
                    if item != CLASH:
                        add(item, before, after)

        for number, rule in enumerate(self.rules if empty is None else ()):
            begun = Forest(self._progress(number, 0, rule.graph), rule)
            agenda.append(begun) if rule.right else add(begun.item, begun, NOTHING)
        for left, right in parts:
            for symbol, found in right.found.items():
                if symbol in left.waiting:
                    combine(left.waiting[symbol], found)
        beside = empty or cell
        while agenda:
            forest = agenda.pop()
            symbol, _, number, _ = items[forest.item]
            if number == FOUND:
                cell.found[symbol].append(forest)
                if symbol in beside.waiting:
                    combine(beside.waiting[symbol], [forest])
            else:
                cell.waiting[symbol].append(forest)
                if symbol in beside.found:
                    combine([forest], beside.found[symbol])
        return cell

    def _advanced(self, waiting: int, found: int) -> int:
        _, graph, number, dot = self.items[waiting]
        try:
            unified = absorb(graph, self.items[found].graph)
            return CLASH if unified is None else self._progress(number, dot + 1, unified)
        except InputError as error:
            raise error.at(self.grammar.path, self.rules[number].line) from None

    def _progress(self, number: int, dot: int, graph: Graph) -> int:
        rule = self.rules[number]
        done = dot == len(rule.right)
        return self._number(Item(rule.left, graph) if done else Item(rule.right[dot], graph, number, dot))

    def _number(self, item: Item) -> int:
        number = self._numbers.setdefault(item, len(self.items))
        if number == len(self.items):
            self.items.append(item)
            self._steps.append({})
            within("parser states", number, "Use fewer features.")
        return number

    def fold(
        self,
        root: Forest,
        known: dict[Forest, T],
        leaf: Callable[[Rule | str], T],
        join: Callable[[list[tuple[T, T]]], T],
    ) -> T:
        """A value for a forest, from those of its leaves. `known` keeps the value of each part."""
        stack, unfinished = [root], set()
        while stack:
            forest = stack[-1]
            if forest in known:
                stack.pop()
            elif forest.leaf is not None:
                known[forest] = leaf(forest.leaf)
            elif forest in unfinished:
                known[forest] = join([(known[before], known[after]) for before, after in forest.ways])
            else:
                unfinished.add(forest)
                for way in forest.ways:
                    for part in way:
                        if part not in known:
                            if part in unfinished:
                                raise self._cycle(way)
                            stack.append(part)
        return known[root]

    def _cycle(self, way: tuple[Forest, Forest]) -> CycleError:
        rule = self.rules[self.items[way[0].item].rule]
        return CycleError(
            f"{rule.left.name} derives itself without adding a word, so a form has endless parses. "
            "Remove the cycle, or block it with a feature.",
            self.grammar.path,
            rule.line,
        )
