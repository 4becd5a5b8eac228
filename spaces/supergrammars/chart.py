"""A bottom-up chart parser that packs every parse of a form into one shared forest.

An *item* is a constituent, or a dotted rule: one with some of its symbols found. Each item is numbered when
it is first met, and each unification is done once, so the feature grammar is compiled as far as it is used.
What can be built over a stretch of words depends on those words alone, so cells are shared between forms.
Labels never block a rule here: the forest is the same size whatever the parameters.

Rules that differ only in features advance together, as one dotted rule (the subset construction). So a tree
that several of them build, with the same features, is in the forest once.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple, TypeAlias, TypeVar, cast

from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.limits import within
from learnability.spaces.supergrammars.features import Graph, unify_next
from learnability.spaces.supergrammars.rules import Rule, Supergrammar, Symbol

T = TypeVar("T")
Words: TypeAlias = tuple[str | None, ...]  # None stands for any word


class Constituent(NamedTuple):
    """A word, or a complete category with its features."""

    symbol: Symbol
    graph: Graph


class DottedRule(NamedTuple):
    """Rules that differ only in features, of whose right side the first `dot` symbols have been found."""

    symbol: Symbol  # the next symbol of the right side
    dot: int
    variants: tuple[tuple[int, Graph], ...]  # each rule that still fits: its number, and its features so far


Item: TypeAlias = Constituent | DottedRule


class Forest:
    """The derivations of one item over some words. A leaf is a word, or a rule with nothing found yet."""

    __slots__ = ("item", "leaf", "ways")

    def __init__(self, item: int, leaf: Rule | str | None = None) -> None:
        self.item, self.leaf = item, leaf
        self.ways: list[tuple[Forest, Forest]] = []  # a dotted rule, and the constituent that advanced it


EMPTY_STRING = Forest(-1, "")  # completes a rule that has nothing on its right side
WORD_FEATURES = Graph((0,), ((),))  # a word has none


@dataclass
class Cell:
    """The forests over some words: constituents by their symbol, and dotted rules by their next symbol."""

    found: dict[Symbol, list[Forest]] = field(default_factory=lambda: defaultdict(list))
    waiting: dict[Symbol, list[Forest]] = field(default_factory=lambda: defaultdict(list))


class CycleError(InputError):
    """A forest contains itself."""


class Chart:
    """The chart of one supergrammar, which keeps the cells of all the forms that it has parsed."""

    def __init__(self, grammar: Supergrammar, max_unifications: float = inf) -> None:
        self.grammar, self.rules = grammar, (*grammar.rules, grammar.start)
        self._unifications_left = max_unifications
        self.items: list[Item] = []
        self._numbers: dict[Item, int] = {}
        # For each dotted rule and each constituent that it has met, the items that the two make.
        self._transitions: list[dict[int, tuple[int, ...]]] = []
        self._empty = self._closure(None, [])
        self.cells: dict[Words, Cell] = {(): self._empty}

    def forests(self, words: Words) -> list[Forest]:
        """Every derivation of these words from the start category."""
        within("words in a parsed form", len(words))
        return self._cell(words).found.get(self.grammar.start.left, [])

    def unbounded(self) -> list[Forest]:
        """Every derivation of any words. A forest contains itself if the supergrammar is recursive."""
        return self._closure(None, self.grammar.words).found.get(self.grammar.start.left, [])

    def every_forest(self) -> list[Forest]:
        """The forest of each constituent over any words, whether or not the start category leads to it."""
        cell = self._closure(None, self.grammar.words)
        return [forest for forests in cell.found.values() for forest in forests]

    def completed(self, forest: Forest, before: Forest, after: Forest) -> list[int]:
        """The numbers of the rules that one way of a forest completes: none, if it is a dotted rule's."""
        item = self.items[forest.item]
        if isinstance(item, DottedRule):
            return []
        if after is EMPTY_STRING:
            empty = replace(cast(Rule, before.leaf), graph=item.graph)
            return [n for n, rule in enumerate(self.rules) if rule == replace(empty, line=rule.line)]
        return [number for number, graph in self._fitting(before.item, after.item) if graph == item.graph]

    def _cell(self, words: Words) -> Cell:
        """The cell over some words, which is built from the cells of each way to split them in two."""
        if words not in self.cells:
            if len(words) > 1:
                splits = [(self._cell(words[:k]), self._cell(words[k:])) for k in range(1, len(words))]
                self.cells[words] = self._closure(self._empty, [], splits)
            else:
                choices = self.grammar.words if words[0] is None else [words[0]]
                self.cells[words] = self._closure(self._empty, choices)
        return self.cells[words]

    def _closure(
        self, empty: Cell | None, words: Iterable[str], splits: Iterable[tuple[Cell, Cell]] = ()
    ) -> Cell:
        """The cell of all that follows from some words, from pairs of shorter cells, and from `empty`.

        `empty` is the cell over no words, which holds every rule with nothing found. If it is None, the
        rules are put in the new cell instead, and that cell combines with itself.
        """
        cell, items, transitions = Cell(), self.items, self._transitions
        agenda = [Forest(self._number(Constituent(Symbol(w, True), WORD_FEATURES)), w) for w in words]
        forests: dict[int, Forest] = {}

        def add(item: int, before: Forest, after: Forest) -> None:
            if item not in forests:
                forests[item] = Forest(item)
                agenda.append(forests[item])
            forests[item].ways.append((before, after))

        def combine(waiting: Iterable[Forest], found: list[Forest]) -> None:
            for before in waiting:
                known = transitions[before.item]
                for after in found:
                    if (made := known.get(after.item)) is None:
                        made = known[after.item] = self._advance(before.item, after.item)
                    for item in made:
                        add(item, before, after)

        if empty is None:
            for variants in self._variants():
                rule = self.rules[variants[0][0]]
                for item in self._items_at(0, variants):
                    if rule.right:
                        agenda.append(Forest(item, rule))
                    else:
                        add(item, Forest(item, rule), EMPTY_STRING)
        for left, right in splits:
            for symbol, found in right.found.items():
                if symbol in left.waiting:
                    combine(left.waiting[symbol], found)
        beside = empty or cell
        while agenda:
            forest = agenda.pop()
            symbol = items[forest.item].symbol
            if isinstance(items[forest.item], Constituent):
                cell.found[symbol].append(forest)
                if symbol in beside.waiting:
                    combine(beside.waiting[symbol], [forest])
            else:
                cell.waiting[symbol].append(forest)
                if symbol in beside.found:
                    combine([forest], beside.found[symbol])
        return cell

    def _variants(self) -> Iterable[list[tuple[int, Graph]]]:
        """The rules, by number and with their features, in groups that differ only in features."""
        groups = defaultdict(list)
        for number, rule in enumerate(self.rules):
            groups[rule.left, rule.right, rule.label].append((number, rule.graph))
        return groups.values()

    def _advance(self, waiting: int, found: int) -> tuple[int, ...]:
        """The items that a dotted rule and a constituent make: none, if their features clash."""
        self._unifications_left -= 1
        if self._unifications_left < 0:
            raise LimitError("the rules need too many unifications. Use fewer features.")
        dot = cast(DottedRule, self.items[waiting]).dot
        variants = self._fitting(waiting, found)
        if not variants:
            return ()
        try:
            return self._items_at(dot + 1, variants)
        except InputError as error:
            raise error.at(self.grammar.path, self.rules[variants[0][0]].line) from None

    def _fitting(self, waiting: int, found: int) -> list[tuple[int, Graph]]:
        """The variants of a dotted rule that unify with a constituent, with their features afterwards."""
        category, fitting = cast(Constituent, self.items[found]).graph, []
        for number, graph in cast(DottedRule, self.items[waiting]).variants:
            try:
                unified = unify_next(graph, category)
            except InputError as error:
                raise error.at(self.grammar.path, self.rules[number].line) from None
            if unified is not None:
                fitting.append((number, unified))
        return fitting

    def _items_at(self, dot: int, variants: list[tuple[int, Graph]]) -> tuple[int, ...]:
        """The dotted rule with `dot` symbols found or, if those are all, each distinct constituent."""
        rule = self.rules[variants[0][0]]
        if dot < len(rule.right):
            return (self._number(DottedRule(rule.right[dot], dot, tuple(variants))),)
        distinct = dict.fromkeys(graph for _, graph in variants)
        return tuple(self._number(Constituent(rule.left, graph)) for graph in distinct)

    def _number(self, item: Item) -> int:
        """The number of an item, which is given one if it is new."""
        number = self._numbers.setdefault(item, len(self.items))
        if number == len(self.items):
            self.items.append(item)
            self._transitions.append({})
            within("parser states", number, "Use fewer features.")
        return number

    def fold(
        self,
        root: Forest,
        known: dict[Forest, T],
        leaf: Callable[[Rule | str], T],
        join: Callable[[list[tuple[T, T]]], T],
    ) -> T:
        """Evaluate a forest from the leaves up, as semiring parsing does.

        `leaf` gives a leaf's value, and `join` a forest's from the pair of values of each of its ways.
        `known` memoizes the value of each forest.
        """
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
        """The error for a forest that this way leads back into."""
        number, _ = self._fitting(way[0].item, way[1].item)[0]
        rule = self.rules[number]
        return CycleError(
            f"{rule.left.name} derives itself without adding a word, so a form has endless parses. "
            "Remove the cycle, or block it with a feature.",
            self.grammar.path,
            rule.line,
        )
