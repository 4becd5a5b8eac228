"""Finding a few short patterns that cover some forms and none of some others.

This is rule induction by sequential covering, with a beam search for each rule as in CN2 (Clark and Niblett
1989). A rule is a cue: up to three *tests* that one form must all pass, each of which is a short pattern. The
search looks at samples of the forms. Its result is checked against all the unwanted forms, and those that it
matches join the sample, so no cue that is returned matches any.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from math import inf, isqrt
from typing import NamedTuple

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.spaces.errors import LimitError
from learnability.spaces.pattern_syntax import words
from learnability.spaces.patterns import literal
from learnability.spaces.space import Space
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, OutOfBudget
from learnability.verify.synthesis.cues.families import CUE_COST, Batch, Classes, Matcher, feature_classes

MAX_TESTS = 3  # in one cue
MAX_WORDS = 2**24  # in the table of which forms pass which tests
MAX_SYMBOLS, MAX_PAIRED = 1000, 48  # how many of the commonest symbols are tested alone, and in pairs
SAMPLE = 256  # of the wanted forms, and at first of the unwanted ones
BEAM = 6  # partial cues that are kept for each exponent of `CAUTION`
CAUTION = (0.25, 0.5, 1.0)  # a partial cue scores wanted / (1 + unwanted) ** caution
BREVITY = 0.9  # each further test multiplies a cue's score by this
CANDIDATES = 8  # cues that one search returns
ROUNDS = 8  # of searching and checking
ROUND_COST = 0.001  # the budget that a round takes however small it is


class FoundCue(NamedTuple):
    """Some patterns, and the forms of the space that match them all."""

    patterns: tuple[str, ...]
    forms: Mask

    @property
    def written(self) -> str | list[str]:
        """The cue as the value of `seen` in a design."""
        return self.patterns[0] if len(self.patterns) == 1 else list(self.patterns)


class PatternFinder:
    """Finds cues for any sets of one space's forms. Make one for a space, and use it many times.

    Patterns may name `classes`, and the classes that the tokens' spelling suggests, unless those names are
    `reserved`. If `families` are named, cues come only from them. `spend` is told of each piece of work.
    Tests are listed, the simplest first, until that has taken all the `room` in a budget.

    >>> languages = {"no": ["S V", "S V O"], "yes": ["S V", "S V O", "V", "V O"]}
    >>> space = Space.from_rule({"drop": ["no", "yes"]}, lambda g: languages[g["drop"]])
    >>> others = space.generators(space.form_class)[:, 0]
    >>> [cue.written for cue in PatternFinder(space).cover(~others, others)]
    ['!S+']
    """

    def __init__(
        self,
        space: Space,
        classes: Classes | None = None,
        families: Collection[str] = (),
        spend: Callable[[float], None] = lambda work: None,
        reserved: Collection[str] = (),
        room: float = inf,
    ):
        self.space, self.spend = space, spend
        self.whole_forms = not families or "forms" in families

        def afford(work: float) -> None:
            nonlocal room
            if work > room:
                raise OutOfBudget
            room -= work
            spend(work)

        matcher = Matcher(space, classes or {}, afford, by_class=False)
        suggested = matcher.classes if families else feature_classes(matcher.tokens) | matcher.classes
        self.classes = {name: tokens for name, tokens in suggested.items() if name not in reserved}
        tests: dict[bytes, tuple[str, int]] = {}  # by the forms that pass, the pattern and its longest cue
        with suppress(LimitError, OutOfBudget):
            for (patterns, passing), longest in _batches(matcher, self.classes, families):
                afford(len(patterns) * CUE_COST + 12 * passing.size / WORDS_PER_UNIT)
                for (pattern,), row in zip(patterns, passing, strict=True):
                    if row.any():
                        tests.setdefault(row.tobytes(), (pattern, longest))
                if len(tests) * matcher.words > MAX_WORDS:
                    break
        self.patterns = [pattern for pattern, _ in tests.values()]
        self.longest = np.array([longest for _, longest in tests.values()], np.intp)
        self.passing: Bits = np.frombuffer(b"".join(tests), np.uint64).reshape(len(tests), matcher.words)
        tests.clear()
        self._passed = bits.transpose(self.passing, len(space.forms))

    def among(self, forms: Indices) -> Bits:
        """For each test, which of these forms pass it."""
        self.spend(len(forms) * len(self.patterns) / 4 / WORDS_PER_UNIT)
        return bits.transpose(self._passed[forms], len(self.patterns))

    def classes_in(self, patterns: Collection[str]) -> dict[str, list[str]]:
        """The classes that these patterns name, as `[classes]` in a design must define them."""
        used = {word for pattern in patterns for word in words(pattern)}
        return {name: tokens for name, tokens in self.classes.items() if name in used}

    def cover(self, wanted: Mask | Floats, unwanted: Mask, most: int = 5) -> list[FoundCue]:
        """At most `most` cues that match no unwanted form, each with much of what the earlier ones leave.

        `wanted` marks some forms of the space, or gives each a weight.
        """
        separator, left = Separator(self, unwanted), np.where(unwanted, 0.0, wanted)
        cues: list[FoundCue] = []
        while len(cues) < most and left.any():
            forms = np.flatnonzero(left)
            if not (found := separator.candidates(forms, left[forms])):
                break
            cues.append(max(found, key=lambda cue: left[cue.forms].sum() * BREVITY ** len(cue.patterns)))
            left[cues[-1].forms] = 0
        return cues


class Separator:
    """Finds cues that match none of some unwanted forms, and remembers those that were hard to avoid."""

    def __init__(self, finder: PatternFinder, unwanted: Mask):
        self.finder, self._unwanted = finder, bits.pack(unwanted)
        self._sample = _spread(np.flatnonzero(unwanted), SAMPLE)
        self._avoided: Bits | None = None  # for each test, which forms of the sample pass it

    def candidates(self, forms: Indices, weights: Floats, search: bool = True) -> list[FoundCue]:
        """Some cues that match much of the weight of these forms, none of which may be unwanted.

        The last is the heaviest form itself, if whole forms are allowed. Without `search` it is the only one.
        """
        finder, size = self.finder, len(self.finder.space.forms)
        found = []
        if search and finder.patterns:
            total = np.cumsum(weights)
            drawn = forms[total.searchsorted((np.arange(SAMPLE) + 0.5) / SAMPLE * total[-1])]
            for tests in self._checked_rules(finder.among(drawn)):
                matched = bits.unpack(np.bitwise_and.reduce(finder.passing[list(tests)]), size)
                found.append(FoundCue(tuple(finder.patterns[test] for test in tests), matched))
        if finder.whole_forms:
            heaviest = int(forms[weights.argmax()])
            found.append(FoundCue((literal(finder.space.forms[heaviest]),), np.arange(size) == heaviest))
        return found

    def _checked_rules(self, wanted: Bits) -> list[tuple[int, ...]]:
        """The best rules that match no unwanted form, given which wanted forms pass each test."""
        finder, right = self.finder, dict[tuple[int, ...], float]()
        if self._avoided is None:
            self._avoided = finder.among(self._sample)
        for _ in range(ROUNDS):
            rules, counterexamples = _beam_search(finder, wanted, self._avoided), []
            finder.spend(ROUND_COST + 4 * len(rules) * len(self._unwanted) / WORDS_PER_UNIT)
            for tests, score in rules:
                wrong = np.bitwise_and.reduce(finder.passing[list(tests)]) & self._unwanted
                if not wrong.any():
                    right[tests] = score
                elif score > max(right.values(), default=0):
                    counterexamples.append(_spread(np.flatnonzero(bits.unpack(wrong, 64 * len(wrong))), 8))
            if not counterexamples:
                break
            self._avoided = np.hstack(
                [self._avoided, finder.among(np.unique(np.concatenate(counterexamples)))]
            )
        return sorted(right, key=lambda tests: -right[tests])[:CANDIDATES]


def _spread(forms: Indices, most: int) -> Indices:
    """At most this many of some forms, evenly spaced."""
    return forms if len(forms) <= most else forms[np.arange(most) * len(forms) // most]


def _beam_search(finder: PatternFinder, wanted: Bits, unwanted: Bits) -> list[tuple[tuple[int, ...], float]]:
    """Rules that match some of the wanted sample and none of the unwanted, with their scores, best first."""
    reach = np.bitwise_count(wanted).sum(axis=1)
    found: dict[tuple[int, ...], float] = {}
    beam: list[tuple[int, ...]] = [()]
    for length in range(1, MAX_TESTS + 1):
        discount = BREVITY ** (length - 1)
        needed = max(found.values(), default=0) / discount  # the wanted forms that a better rule must exceed
        tests = np.flatnonzero((reach > needed) & (finder.longest >= length))
        if not beam or not len(tests):
            break
        finder.spend(len(beam) * len(tests) * (wanted.shape[1] + unwanted.shape[1]) / WORDS_PER_UNIT)
        hits, misses = (_counts(sample, beam, tests) for sample in (wanted, unwanted))
        # Of the rules with the same counts only the first is kept: most are one rule in other words.
        useful = np.flatnonzero(hits > needed)
        useful = np.sort(
            useful[np.unique(misses[useful] * (SAMPLE + 1) + hits[useful], return_index=True)[1]]
        )
        pure, partial = useful[misses[useful] == 0], useful[misses[useful] > 0]
        partial = partial[finder.longest[tests[partial % len(tests)]] > length]
        kept = [i for c in CAUTION for i in _best(partial, hits[partial] / (1 + misses[partial]) ** c, BEAM)]
        complete = _best(pure, hits[pure], CANDIDATES)
        rules = {
            i: tuple(sorted((*beam[i // len(tests)], int(tests[i % len(tests)])))) for i in kept + complete
        }
        found |= {rules[i]: float(hits[i]) * discount for i in complete}
        beam = list(dict.fromkeys(rules[i] for i in kept))
    return sorted(found.items(), key=lambda item: -item[1])


def _best(among: Indices, scores: Floats | Indices, most: int) -> list[int]:
    """At most this many of some numbers: those with the highest scores, and of equals the earliest."""
    return list(among[np.argsort(-scores, kind="stable")[:most]].tolist())


def _counts(sample: Bits, beam: list[tuple[int, ...]], tests: Indices) -> Indices:
    """How many forms of a sample pass each rule of the beam together with each test, in one row."""
    matched = np.bitwise_and.reduce(sample[np.array(beam, np.intp)], axis=1)
    both = matched.T[:, :, None] & np.ascontiguousarray(sample[tests].T)[:, None]
    return np.asarray(np.bitwise_count(both).sum(axis=0, dtype=np.intp).ravel())


def _batches(matcher: Matcher, classes: Classes, families: Collection[str]) -> Iterator[tuple[Batch, int]]:
    """The tests, simplest first, each batch with the most tests in a cue that has one of them."""
    if not families:
        yield from ((batch, MAX_TESTS) for batch in _short_tests(matcher, classes))
    if "conjunctions" in families:
        yield matcher.properties, 2
    elif "properties" in families:
        yield matcher.properties, 1
    if "windows" in families:
        yield from ((batch, 1) for batch in matcher.windows())


def _short_tests(matcher: Matcher, classes: Classes) -> Iterator[Batch]:
    """Tests of whether a form has a symbol, of where, of the order of two, and of the form's length."""
    counts = np.bincount(np.concatenate(matcher.columns))
    symbols = matcher.symbols(classes)
    common = sorted(symbols, key=lambda name: -sum(counts[matcher.numbers[token]] for token in symbols[name]))
    room = MAX_WORDS // matcher.words // max(16, len(matcher.columns))
    names = common[: max(1, min(MAX_SYMBOLS, room))]
    chosen = {".": matcher.tokens} | {name: symbols[name] for name in names}
    at = np.stack([matcher.at(chosen, place) for place in range(len(matcher.columns))])
    longer, at = at[:, 0], at[:, 1:]  # row n of `longer` has the forms with more than n tokens

    def batch(shape: str, passing: Bits) -> Batch:
        return [(shape.format(name),) for name in names], passing

    anywhere = np.bitwise_or.reduce(at)
    yield batch(".* {} .*", anywhere)
    yield batch("!{}+", longer[0] & ~anywhere)
    edges = {"{} .*": 0, ".* {}": -1, ". {} .*": 1, ".* {} .": -2, ". . {} .*": 2, ".* {} . .": -3}
    for shape, place in edges.items():
        there = matcher.at(chosen, place)
        yield batch(shape, there[1:])
        yield batch(shape.format("!{}"), there[0] & ~there[1:])

    paired = min(MAX_PAIRED, isqrt(MAX_WORDS // matcher.words // 4))
    at = at[:, :paired]
    earlier = np.bitwise_or.accumulate(at)
    for shape, before, gap in (
        (".* {} .* {} .*", earlier, 1),
        (".* {} {} .*", at, 1),
        (".* {} . {} .*", at, 2),
    ):
        for x, name in enumerate(names[:paired]):
            passing = np.bitwise_or.reduce(before[:-gap, x, None] & at[gap:])
            yield [(shape.format(name, other),) for other in names[:paired]], passing

    for n in range(1, len(longer)):
        shapes = [(f".{{{n}}}",), (f".{{1,{n}}}",), (f".{{{n + 1},}}",)]
        yield shapes, np.stack([longer[n - 1] & ~longer[n], longer[0] & ~longer[n], longer[n]])
