"""The families of cues that are searched, and the languages in which each cue is found.

A *symbol* is a token or a class of tokens. Every cue is a claim about one form:

- `properties`: X is first, second or last; X precedes Y; X immediately precedes Y;
- `windows`: one to three adjacent symbols or wildcards, at the start, at the end or anywhere;
- `forms`: the form is exactly this one;
- `conjunctions`: the form has one or two of the `properties`.

Thousands of cues are matched at once, as sets of forms in packed bits. The forms of one class fill whole
words, so the words that are not zero show in which languages a cue is found.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations_with_replacement, islice, product
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import spelled
from learnability.spaces.pattern_syntax import quote_all
from learnability.spaces.patterns import columns_of, literal, parse
from learnability.spaces.regular.refinement import with_cues
from learnability.spaces.regular.space import RegularSpace
from learnability.spaces.space import Space
from learnability.verify.smt.queries import Solver
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, OutOfBudget, SearchBudget

FAMILIES = ("properties", "windows", "forms", "conjunctions")  # the simplest cues come first
MAX_WORK = 2**30  # cues in a family × words in a set of forms
MAX_CUES = 2**20
CUE_COST = 0.000_003  # the budget that it takes to list a cue, beyond matching it
MAX_SEARCH = 2**24  # in a regular space: cues in a family × states of the automata, or 128 if they have fewer
PATTERN_COST = 0.000_25  # in a regular space: the budget that it takes to make a pattern's automaton
STATES_PER_UNIT = 2_000_000  # of the budget: cues × states
ONE_SYMBOL = ("{} .*", ". {} .*", ".* {}")  # the shapes of the `properties`
TWO_SYMBOLS = (".* {} .* {} .*", ".* {} {} .*")
WINDOWS = ("{} .*", ".* {}", ".* {} .*")
Classes: TypeAlias = Mapping[str, Sequence[str]]


class Cue(NamedTuple):
    """A claim about a language: some form matches all of `patterns` or, if not `seen`, none does."""

    patterns: tuple[str, ...]
    seen: bool = True


ANY_FORM = Cue((".+",))  # in every family: with it a step gives one value to all who reach it
Batch: TypeAlias = tuple[Sequence[tuple[str, ...]], Bits]  # cues' patterns, and the forms that each matches


@dataclass(frozen=True)
class CueTable:
    """The simplest cue for each set of targets that a cue picks out. The first is `ANY_FORM`."""

    cues: list[Cue]
    holds: Bits  # for each cue, the targets of which it is true
    families: list[str]
    classes: dict[str, list[str]]
    unaffordable: tuple[str, ...] = ()  # the families that were left out for want of budget

    @cached_property
    def by_word(self) -> Bits:
        """`holds` with a row for each word, along which reductions are fast."""
        return np.ascontiguousarray(self.holds.T)

    def among(self, targets: Indices) -> "CueTable":
        """The table for only these targets, which are numbered afresh."""
        word, bit = np.divmod(targets, 64)
        shifted = self.holds[:, word] >> bit.astype(np.uint64)
        holds = bits.pack((shifted & np.uint64(1)) > 0)
        kept = bits.distinct(holds)[0]
        kept = kept[holds[kept].any(axis=1)]
        return replace(self, cues=[self.cues[cue] for cue in kept], holds=holds[kept])


def stress_classes(tokens: Sequence[str]) -> dict[str, list[str]]:
    """Classes of syllables by their stress and by their kind, if the tokens are written like `L1 H L2`.

    >>> stress_classes(["L", "L1", "H1"])
    {'unstressed': ['L'], 'stressed': ['L1', 'H1'], 'any_L': ['L', 'L1'], 'any_H': ['H1']}
    >>> stress_classes(["S", "O", "O1"])
    {}
    """
    kinds = dict.fromkeys(token[0] for token in tokens)
    if not all(re.fullmatch("[A-Z][12]?", token) and f"{token[0]}1" in tokens for token in tokens):
        return {}
    marks = {"unstressed": [""], "stressed": ["1", "2"]}
    if any(token[1:] == "2" for token in tokens):
        marks |= {"main": ["1"], "secondary": ["2"]}
    classes = {name: [token for token in tokens if token[1:] in ends] for name, ends in marks.items()}
    classes |= {f"any_{kind}": [token for token in tokens if token[0] == kind] for kind in kinds}
    return {name: members for name, members in classes.items() if members}


def feature_classes(tokens: Sequence[str]) -> dict[str, list[str]]:
    """Classes of tokens by their stem and by each feature, if some are written like `S[+WH]`.

    >>> feature_classes(["S", "S[+WH]", "O[+WH]", "V"])
    {'any_S': ['S', 'S[+WH]'], 'has_WH': ['S[+WH]', 'O[+WH]']}
    """
    classes: dict[str, list[str]] = {}
    for token in tokens:
        if parts := re.fullmatch(r"(\w+)((?:\[\+\w+\])*)", token):
            features = dict.fromkeys(re.findall(r"\w+", parts[2]))
            for name in (f"any_{parts[1]}", *(f"has_{feature}" for feature in features)):
                classes.setdefault(name, []).append(token)
    return {name: members for name, members in classes.items() if len(members) > 1 and name not in tokens}


class Matcher:
    """Matches whole families of cues against a space's forms, from which forms have each symbol where.

    In a set of forms, each class begins a new word if `by_class`. Otherwise bit `f` is form number `f`.
    `afford` is told what a family will cost before it is matched, and may raise.
    """

    def __init__(
        self, space: Space, classes: Classes, afford: Callable[[float], None], by_class: bool = True
    ):
        self.space, self.afford = space, afford
        self._group = space.form_class if by_class else np.zeros_like(space.form_class)
        words = (np.bincount(self._group) + 63) // 64
        self.first_word, self.words = np.cumsum(words) - words, int(words.sum())
        self.word_class = np.repeat(np.arange(len(words)), words)
        tokens, self.order, self.columns = columns_of(space)
        self.tokens, self.numbers = sorted(tokens), {token: n for n, token in enumerate(tokens)}
        self.own = {name: self._members(name, members) for name, members in classes.items()}
        self.classes = stress_classes(self.tokens) | self.own

    def _members(self, name: str, members: Sequence[str]) -> list[str]:
        if not re.fullmatch(r"[^\W\d]\w*", name) or name in self.numbers:
            raise InputError(f"{name!r} cannot name a class. Use a word that is not a token of the space.")
        if isinstance(members, str) or not members:
            raise InputError(f"the class {name} needs a list of tokens, like finite=V,Aux.")
        return [spelled("token", token, self.tokens) for token in members]

    def symbols(self, classes: Classes) -> dict[str, Sequence[str]]:
        """Each token and each of these classes as a pattern writes it, with the tokens that it matches."""
        return {**{symbol: [token] for token, symbol in quote_all(self.tokens).items()}, **classes}

    @cached_property
    def _slot(self) -> Indices:
        """The position of each form's bit in a set of forms."""
        order, size = np.argsort(self._group, kind="stable"), np.bincount(self._group)
        slot = np.empty_like(order)
        slot[order] = np.arange(len(order)) + np.repeat(64 * self.first_word - np.cumsum(size) + size, size)
        return slot

    def at(self, symbols: Mapping[str, Sequence[str]], place: int) -> Bits:
        """For each symbol, the forms that have it at this place. -1 is the last place."""
        token = np.full(64 * self.words, len(self.tokens))
        slots = self._slot[self.order]  # longest forms first, as in each column
        if place >= 0:
            for column in self.columns[place : place + 1]:
                token[slots[: len(column)]] = column
        else:  # each later column overwrites the forms that are long enough for it
            for column, last in zip(self.columns, self.columns[~place:], strict=False):
                token[slots[: len(last)]] = column[: len(last)]
        member = np.zeros((len(symbols), len(self.tokens) + 1), np.bool_)
        for row, tokens in zip(member, symbols.values(), strict=True):
            row[[self.numbers[t] for t in tokens]] = True
        return np.stack([bits.pack(row[token]) for row in member])

    def check_size(self, family: str, cues: int, places: int = 1) -> None:
        """Refuse a family that is too large to match, and pay for one that is not."""
        if cues > MAX_CUES or cues * self.words * places > MAX_WORK:
            raise LimitError(f"the family {family} has {cues:,} cues here, which is too many. Name another.")
        self.afford(cues * (CUE_COST + self.words * (1 + places / 4) / WORDS_PER_UNIT))

    @cached_property
    def properties(self) -> Batch:
        """The distinct cues of the family `properties` that some form matches."""
        symbols, longest = self.symbols(self.own), len(self.columns)
        self.check_size("properties", 2 * len(symbols) ** 2, longest)
        precedes = np.zeros((len(symbols), len(symbols), self.words), np.uint64)
        touches = precedes.copy()
        earlier = before = self.at(symbols, 0)
        for place in range(1, longest):
            here = self.at(symbols, place)
            precedes |= earlier[:, None] & here
            touches |= before[:, None] & here
            earlier, before = earlier | here, here
        patterns = _properties(list(symbols))
        rows = [self.at(symbols, 0), self.at(symbols, 1), self.at(symbols, -1), *precedes, *touches]
        matched = np.concatenate(rows)
        kept = [i for i in bits.distinct(matched)[0] if matched[i].any()]
        return [(patterns[i],) for i in kept], matched[kept]

    def windows(self) -> Iterator[Batch]:
        """The cues of the family `windows`, a batch for each choice of all their symbols but the last."""
        symbols = {".": self.tokens, **self.symbols(self.classes)}
        longest = len(self.columns)
        self.check_size("windows", 3 * len(symbols) ** 3, ceil(longest / 3))
        at = np.stack([self.at(symbols, place) for place in range(longest)])
        ending = [self.at(symbols, place) for place in (-3, -2, -1)]
        names = list(symbols)
        for width in range(1, min(3, longest) + 1):
            places = longest - width + 1
            for head in product(range(len(names)), repeat=width - 1):
                begun, ended = at[:places, 0], ending[-1]  # row 0 is the wildcard
                for offset, symbol in enumerate(head):
                    begun = begun & at[offset : offset + places, symbol]
                    ended = ended & ending[offset - width][symbol]
                found = begun[:, None] & at[width - 1 :]
                texts = [" ".join(names[s] for s in (*head, last)) for last in range(len(names))]
                patterns = [(shape.format(text),) for shape in WINDOWS for text in texts]
                yield patterns, np.concatenate([found[0], ended, np.bitwise_or.reduce(found)])

    def conjunctions(self) -> Iterator[Batch]:
        """The cues of the family `conjunctions`: the properties, and then each with every earlier one."""
        patterns, matched = self.properties
        self.check_size("conjunctions", len(patterns) ** 2 // 2)
        yield patterns, matched
        for i, one in enumerate(patterns[1:], 1):
            yield [other + one for other in patterns[:i]], matched[:i] & matched[i]


def _properties(symbols: Sequence[str]) -> list[str]:
    """The patterns of the family `properties`."""
    patterns = [shape.format(x) for shape in ONE_SYMBOL for x in symbols]
    return patterns + [shape.format(x, y) for shape in TWO_SYMBOLS for x, y in product(symbols, repeat=2)]


def _witnessed(space: RegularSpace, family: str, afford: Callable[[float], None]) -> Space:
    """A regular space that lists, for each cue of a family, a form of each language in which it is found.

    Cues over tokens are enough, since one with a class or a wildcard is found just where one of those is.
    """
    tokens = list(quote_all(space.tokens).values())
    cues: Iterable[tuple[str, ...]] = []
    if family == "properties":
        cues = zip(_properties(tokens))
    elif family == "conjunctions":
        cues = combinations_with_replacement(_properties(tokens), 2)
    elif family == "windows":
        windows = (" ".join(window) for width in (1, 2, 3) for window in product(tokens, repeat=width))
        cues = ((shape.format(window),) for window in windows for shape in WINDOWS)
    most = MAX_SEARCH // max(128, len(space.automata.next))
    if len(first := list(islice(cues, most + 1))) > most:
        raise LimitError(f"the family {family} has over {most:,} cues here, which is too many. Name another.")
    patterns = {text for cue in first for text in cue}
    afford(len(patterns) * PATTERN_COST + len(first) * len(space.automata.next) / STATES_PER_UNIT)
    parsed = cache(parse)
    return with_cues(space, [[parsed(text) for text in cue] for cue in first])


def _found(forms: Matcher, family: str, generates: Mask) -> Iterator[Batch]:
    """Cues of one family with the targets in which each is found. `generates` is classes × targets."""
    if family == "forms":
        texts = [forms.space.forms[f] for f in forms.space.class_form]
        forms.afford(len(texts) * 3 * CUE_COST + generates.size / 8 / WORDS_PER_UNIT)
        yield [(literal(text),) for text in texts], bits.pack(generates)
        return
    batches: dict[str, Callable[[], Iterator[Batch]]] = {
        "properties": lambda: iter([forms.properties]),
        "windows": forms.windows,
        "conjunctions": forms.conjunctions,
    }
    targets = np.ascontiguousarray(bits.pack(generates)[forms.word_class].T)
    tried: set[bytes] = set()
    for patterns, matched in batches[family]():
        for cue, words in zip(patterns, matched != 0, strict=True):
            if (key := np.packbits(words).tobytes()) not in tried:
                tried.add(key)
                forms.afford(2 * CUE_COST + targets.size / 8 / WORDS_PER_UNIT)
                yield [cue], np.bitwise_or.reduce(targets.compress(words, axis=1), axis=1)[None]


def named_families(family: str | Sequence[str]) -> list[str]:
    """The families that a user names, checked."""
    return [
        spelled("family of cues", name, FAMILIES)
        for name in ([family] if isinstance(family, str) else family)
    ]


def list_cues(
    space: Space,
    targets: Indices,
    families: Sequence[str],
    classes: Classes,
    absence: bool,
    budget: SearchBudget | None = None,
) -> CueTable:
    """The cues of these families or, if none is named, of each family that is not too large.

    A family is left out, and noted as `unaffordable`, if it would take over half of the budget that is left.
    """
    named = named_families(families)
    reserve, budget = 0.0, budget or SearchBudget(Solver(MAX_WORK), MAX_WORK)

    def afford(work: float) -> None:
        if budget.left - work < reserve:
            raise OutOfBudget
        budget.charge(work)

    forms, generates = Matcher(space, classes, afford), np.ascontiguousarray(space.generates(targets).T)
    everyone = bits.pack(np.ones(len(targets), np.bool_))
    simplest, searched, unaffordable = {everyone.tobytes(): ANY_FORM}, [], []
    for family in FAMILIES:
        if named and family not in named:
            continue
        reserve, found = budget.left / 2, dict[bytes, Cue]()
        try:
            if isinstance(space, RegularSpace):
                forms = Matcher(_witnessed(space, family, afford), classes, afford)
            for patterns, holds in _found(forms, family, generates):
                for cue, row in zip(patterns, holds, strict=True):
                    found.setdefault(row.tobytes(), Cue(cue))
        except OutOfBudget:
            unaffordable.append(family)
        except LimitError:
            if named:
                raise
        else:
            searched.append(family)
            simplest |= {key: cue for key, cue in found.items() if key not in simplest}
    if absence:
        for key, present in list(simplest.items()):
            complement = np.frombuffer(key, np.uint64) ^ everyone
            simplest.setdefault(complement.tobytes(), Cue(present.patterns, seen=False))
    simplest.pop(bytes(everyone.nbytes), None)  # a cue that is true of no target
    holds = np.frombuffer(b"".join(simplest), np.uint64).reshape(len(simplest), -1)
    return CueTable(list(simplest.values()), holds, searched, forms.classes, tuple(unaffordable))
