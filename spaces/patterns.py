"""Patterns over whole tokens, matched against whole forms in linear time.

A pattern becomes Thompson's (1968) automaton, whose sets of states are worked out as forms reach them.
All the forms of a space go through it together, one position at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count, repeat
from types import MappingProxyType
from typing import NamedTuple, TypeVar

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.pattern_syntax import Choice, Series, Tokens, Tree, quote, read_tree
from learnability.spaces.space import Space

__all__ = ["Pattern", "generating", "literal", "matching", "parse", "quote", "readings", "tokens_of"]

State = TypeVar("State", bound=Hashable)
ACCEPT = 0
MAX_MOVES = 20_000  # that `are_disjoint` tries


class Automaton:
    """State `s` reads a token among `reads[s]`, or none if that is None, and goes to any of `moves[s]`."""

    def __init__(self, tree: Tree):
        self.reads: list[Tokens | None] = [None]
        self.moves: list[list[int]] = [[]]
        self.start = self.closure([self._build(tree, ACCEPT)])
        self.after = lru_cache(2**12)(self._after)

    def _state(self, reads: Tokens | None, moves: list[int]) -> int:
        self.reads.append(reads)
        self.moves.append(moves)
        return len(self.reads) - 1

    def _build(self, tree: Tree, then: int) -> int:
        """A state from which reading `tree` leads to `then`."""
        if isinstance(tree, Tokens):
            return self._state(tree, [then])
        if isinstance(tree, Choice):
            return self._state(None, [self._build(part, then) for part in tree.parts])
        if isinstance(tree, Series):
            for part in reversed(tree.parts):
                then = self._build(part, then)
            return then
        if tree.most is None:
            loop = self._state(None, [then])
            self.moves[loop].append(body := self._build(tree.part, loop))
            first, copies = (body, tree.least - 1) if tree.least else (loop, 0)
        else:
            first, copies = then, tree.least
            for _ in range(tree.most - tree.least):
                first = self._state(None, [self._build(tree.part, first), then])
        for _ in range(copies):
            first = self._build(tree.part, first)
        return first

    def closure(self, states: list[int]) -> frozenset[int]:
        """The states that read a token or accept, among those that these lead to without reading one."""
        reached = set()
        while states:
            if (state := states.pop()) not in reached:
                reached.add(state)
                states += self.moves[state] if self.reads[state] is None else []
        return frozenset(s for s in reached if s == ACCEPT or self.reads[s] is not None)

    def _after(self, states: frozenset[int], token: str) -> frozenset[int]:
        return self.closure([self.moves[s][0] for s in states if token in (self.reads[s] or ())])


@dataclass(frozen=True)
class Pattern:
    """A parsed pattern.

    >>> parse(". !(V | Aux) .*").matches("Adv S V"), parse("L{2,3}").matches("L")
    (True, False)
    """

    text: str
    tree: Tree

    def __reduce__(self) -> tuple[type["Pattern"], tuple[str, Tree]]:
        return Pattern, (self.text, self.tree)

    @cached_property
    def automaton(self) -> Automaton:
        """From `start`, `after(states, token)` reads a token. A form matches if it ends with ACCEPT."""
        return Automaton(self.tree)

    @property
    def tokens(self) -> set[str]:
        """The tokens that the pattern names."""
        return {token for reads in set(self.automaton.reads) if reads for token in reads.tokens}

    def matches(self, form: str) -> bool:
        """Whether the whole form matches."""
        states, after = self.automaton.start, self.automaton.after
        for token in form.split():
            states = after(states, token)
        return ACCEPT in states

    def mask(self, space: Space) -> Mask:
        """Which forms of the space match. A regular space must have been refined by the pattern."""
        space.require_refined(self.tree, f"the pattern {self.text!r}")
        return self.listed_mask(space)

    def listed_mask(self, space: Space) -> Mask:
        """Which of the listed forms match, whether or not those are all the forms."""
        automaton, named = self.automaton, self.tokens
        ends, states = _scan(space, lambda t: t if t in named else "", automaton.start, automaton.after)
        return np.array([ACCEPT in state for state in states])[ends]


def parse(
    text: str, tokens: Collection[str] | None = None, names: Mapping[str, Tree] = MappingProxyType({})
) -> Pattern:
    """Parse a pattern. If `tokens` are given, it may use no others."""
    return Pattern(text, read_tree(text, tokens, names))


def are_disjoint(patterns: Sequence[Pattern]) -> bool:
    """Whether no string of any tokens matches all these patterns. False if that takes too long to show.

    >>> are_disjoint([parse("S .*"), parse("V .*")]), are_disjoint([parse("S .*"), parse(".* V")])
    (True, False)
    """
    automata = [pattern.automaton for pattern in patterns]
    alphabet = sorted({""}.union(*(pattern.tokens for pattern in patterns)))  # "" is any other token
    pending = [tuple(automaton.start for automaton in automata)]
    reached = set(pending)
    for _ in range(MAX_MOVES // len(alphabet)):
        here = pending.pop()
        for token in alphabet:
            there = tuple(a.after(states, token) for a, states in zip(automata, here, strict=True))
            if all(ACCEPT in states for states in there):
                return False
            if all(there) and there not in reached:
                reached.add(there)
                pending.append(there)
        if not pending:
            return True
    return False


def literal(form: str) -> str:
    """The pattern that matches this form alone."""
    return " ".join(map(quote, form.split()))


def matching(space: Space, text: str) -> Mask:
    """Which forms of the space match a pattern."""
    return parse(text, set(tokens_of(space))).mask(space)


def generating(space: Space, forms: Mask) -> Mask:
    """The grammars that generate at least one of these forms."""
    classes = np.bincount(space.form_class[forms], minlength=len(space.classes)) > 0
    return bits.unpack(np.bitwise_or.reduce(space.classes[classes]), len(space))


def tokens_of(space: Space) -> tuple[str, ...]:
    """The tokens that the space uses."""
    return columns_of(space).tokens


def readings(space: Space, merged: Callable[[str], str]) -> Indices:
    """A number for each form, shared by the forms that read the same once each token is `merged`."""
    fresh = count(1)
    return _scan(space, merged, 0, lambda prefix, token: next(fresh))[0]


class Columns(NamedTuple):
    """The forms of a space, with each token as its number in `tokens`."""

    tokens: tuple[str, ...]
    order: Indices  # the forms, longest first
    columns: Sequence[Indices]  # for each position, the token there of each form that is long enough


def columns_of(space: Space) -> Columns:
    """The space's forms as numbers, kept on it as its own cached properties are."""
    if "_columns" not in vars(space):
        vars(space)["_columns"] = _numbered(space.forms)
    columns: Columns = vars(space)["_columns"]
    return columns


def _numbered(forms: Sequence[str]) -> Columns:
    numbers: dict[str, int] = defaultdict(count().__next__)
    batches = (" ".join(forms[i : i + 4096]).split(" ") for i in range(0, len(forms), 4096))
    flat = np.fromiter(map(numbers.__getitem__, chain.from_iterable(batches)), np.intp)
    lengths = np.fromiter(map(str.count, forms, repeat(" ")), np.intp, len(forms)) + 1
    order = np.argsort(-lengths, kind="stable")
    starts = (np.cumsum(lengths) - lengths)[order]
    longer = len(forms) - np.cumsum(np.bincount(lengths))[:-1]
    return Columns(tuple(numbers), order, [flat[starts[:n] + i] for i, n in enumerate(longer)])


def _scan(
    space: Space, merged: Callable[[str], str], start: State, after: Callable[[State, str], State]
) -> tuple[Indices, list[State]]:
    """Run an automaton on every form: (the number of the state in which each ends, those states)."""
    tokens, order, columns = columns_of(space)
    symbols: dict[str, int] = {}
    symbol = np.array([symbols.setdefault(merged(token), len(symbols)) for token in tokens])
    alphabet, states, ended = list(symbols), [start], list[State]()
    at, ends = np.zeros(len(order), np.intp), np.empty(len(order), np.intp)
    for column, going_on in zip(columns, [*map(len, columns[1:]), 0], strict=True):
        moves, move = _distinct(at * len(alphabet) + symbol[column], len(states) * len(alphabet))
        reached: dict[State, int] = {}
        targets = (after(states[m // len(alphabet)], alphabet[m % len(alphabet)]) for m in moves.tolist())
        at = np.array([reached.setdefault(state, len(reached)) for state in targets])[move]
        states = list(reached)
        ends[order[going_on : len(column)]] = len(ended) + at[going_on:]
        ended += states if going_on < len(column) else []
        at = at[:going_on]
    return ends, ended


def _distinct(keys: Indices, bound: int) -> tuple[Indices, Indices]:
    """`np.unique` with its inverse, without a sort where the keys are dense."""
    if bound > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
