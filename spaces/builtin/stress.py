"""The stress spaces: each maps its parameters to the rules of `metrical`, and stresses every word.

A form is a word's syllables with their stresses, such as `L1 H L2`: 1 is main and 2 secondary stress.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.spaces.building import every_setting
from learnability.spaces.builtin.metrical import Rules, bracketed, heads, levels
from learnability.spaces.builtin.metrical_automata import stress_automata
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import Grammar, Parameters
from learnability.spaces.limits import LIMITS, within
from learnability.spaces.regular.space import from_automata
from learnability.spaces.space import Space

Syllables: TypeAlias = int | Literal["any"]  # the most that a word may have
Contours: TypeAlias = NDArray[np.uint32]  # a word's levels of stress, as the digits of a number in base 3

SIDES, SWITCH = ["left", "right"], ["no", "yes"]
EDGES = ["none", "LLL", "LLR", "LRL", "RLR", "RRL", "RRR"]
BACKWARD = ["none", "from-left", "from-right"]
ONE_LEVEL = {
    "qs": ["none", *SIDES],
    "edge": EDGES,
    "icc": ["none", "forward-from-left", "from-left", "from-right", "forward-from-right"],
    "head": SIDES,
}
TWO_LEVEL = {**ONE_LEVEL, "edge1": EDGES, "head1": SIDES}
CONFLATING = {**TWO_LEVEL, "conflation": SWITCH}
HEAVY = {"none": "", "long": "H", "long-and-closed": "HC"}
DRESHER = {
    "conflation": SWITCH,
    "qs": list(HEAVY),
    "edge": ["none", "LLL", "RRR", "LRL", "RLR"],
    "icc": BACKWARD,
    "head": SIDES,
    "head1": SIDES,
}
MAX_SYLLABLES = 20
BLOCK = 2**21  # pairs of a word and a grammar that are stressed at once
FEWER = "Use fewer syllables or, for a verdict, syllables=any."


def one_level(syllables: Syllables = 6) -> Space:
    """Halle and Idsardi's stress parameters for line 0: weight, edge, iteration and heads (4.3.3)."""
    return _with_numeric_names(_space("stress-one-level", ONE_LEVEL, syllables))


def backward(syllables: Syllables = 6) -> Space:
    """One level of stress, without the two forward-grouping kinds of iteration (Table 4.3.5)."""
    return _with_numeric_names(_space("stress-backward", {**ONE_LEVEL, "icc": BACKWARD}, syllables))


def two_level(syllables: Syllables = 6) -> Space:
    """Main and secondary stress: line 1 has an edge mark and a head of its own (4.3.2)."""
    return _with_numeric_names(_space("stress-two-level", TWO_LEVEL, syllables))


def conflating(syllables: Syllables = 6) -> Space:
    """Two levels of stress, and conflation, which removes the secondary stresses (3.5.2)."""
    return _with_numeric_names(_space("stress-conflating", CONFLATING, syllables))


def binary(syllables: Syllables = 6, levels: int = 2) -> Space:
    """The stress system in binary parameters: 15 of them for two levels, or 10 for one (4.3.1)."""
    if levels not in (1, 2):
        raise InputError(f"stress-binary has 1 or 2 levels, not {levels}.")

    def switched(name: str, *choices: str) -> Parameters:
        return {name: SWITCH} | {f"{name}_{choice}": SIDES for choice in choices}

    edge = ("bracket", "side", "end")
    line0 = {**switched("qs", "bracket"), **switched("edge", *edge), **switched("icc", "from", "bracket")}
    line1 = {**switched("edge1", *edge), "head1": SIDES} if levels == 2 else {}
    return _space("stress-binary", {**line0, "head": SIDES, **line1}, syllables, _binary_rules)


def _binary_rules(g: Grammar) -> Rules:
    """The rules that a grammar of binary parameters stands for."""

    def edge(name: str) -> str:
        if g[name] == "no":
            return "none"
        return (g[f"{name}_bracket"][0] + g[f"{name}_side"][0] + g[f"{name}_end"][0]).upper()

    qs = g["qs_bracket"] if g["qs"] == "yes" else "none"
    icc = f"from-{g['icc_from']}"
    if g["icc_from"] == g["icc_bracket"]:
        icc = f"forward-{icc}"
    line1 = (edge("edge1"), g["head1"]) if "head1" in g else ()
    return Rules(qs, edge("edge"), icc if g["icc"] == "yes" else "none", g["head"], *line1)


def dresher(syllables: Syllables = 8) -> Space:
    """The fragment of Dresher's (1994) cue learner, with light, closed and long syllables (section 3.6)."""
    space = _space("dresher", DRESHER, syllables, _dresher_rules, "LCH")
    selkup = space.index("conflation=yes,qs=long,edge=LLL,icc=none,head=left,head1=right")
    return replace(space, names={"selkup": selkup})


def _dresher_rules(g: Grammar) -> Rules:
    """A heavy syllable is bracketed on the side of its head, and line 1 is one constituent."""
    edge1 = "LLL" if g["head1"] == "left" else "RRR"
    return Rules(
        g["head"], g["edge"], g["icc"], g["head"], edge1, g["head1"], g["conflation"], HEAVY[g["qs"]]
    )


def _with_numeric_names(space: Space) -> Space:
    """The space with the thesis's names for its grammars, such as `0 3 2 0`."""
    numbers = [[str(CONFLATING[p].index(v)) for v in values] for p, values in space.parameters.items()]
    return replace(space, names={" ".join(name): g for g, name in enumerate(product(*numbers))})


def _space(
    name: str,
    parameters: Parameters,
    syllables: Syllables,
    rules_of: Callable[[Grammar], Rules] = lambda grammar: Rules(**grammar),
    kinds: str = "LH",
) -> Space:
    """The space in which each grammar stresses all words of these kinds of syllable."""
    settings = every_setting(parameters)
    rules = [rules_of(dict(zip(parameters, values, strict=True))) for values in product(*parameters.values())]
    if syllables == "any":
        return from_automata(
            parameters,
            settings,
            _tokens(kinds).ravel().tolist(),
            stress_automata(rules, kinds),
            name=name,
            unbounded="words of any length",
            bounded=f"{name}:syllables=8",
        )
    if not 1 <= syllables <= MAX_SYLLABLES:
        error = LimitError if syllables > MAX_SYLLABLES else InputError
        raise error(
            f"words cannot have up to {syllables:,} syllables. Choose from 1 to {MAX_SYLLABLES}, such as 8, "
            "or give syllables=any."
        )
    lengths = range(1, syllables + 1)
    words = sum(len(kinds) ** length for length in lengths)
    within("grammar–form pairs", len(settings) * words, FEWER)
    distinct = list(dict.fromkeys(rules))
    _check_size(distinct, len(settings), kinds, lengths)

    forms: list[str] = []
    blocks = []  # each with a row for each of the distinct rules, which holds the numbers of its forms
    for length in lengths:
        for block, contours in _contours(distinct, kinds, length):
            new_forms, numbers = _forms(kinds, block, contours)
            blocks.append(np.ascontiguousarray(numbers) + len(forms))
            forms += new_forms
    language = dict(zip(distinct, np.hstack(blocks), strict=True))
    members = bits.empty(len(forms), len(settings)).T.copy()
    for g, rule in enumerate(rules):
        members[g // 64][language[rule]] |= np.uint64(1 << g % 64)
    scope = (f"words of 1 to {syllables} syllables" if syllables > 1 else "words of 1 syllable",)
    return Space.from_members(parameters, settings, forms, members.T.copy(), name=name, scope=scope)


def _check_size(rules: Sequence[Rules], grammars: int, kinds: str, lengths: range) -> None:
    """Refuse a space with too many forms. They are counted without being built, and only up to the limit."""
    at_most = len(rules) * sum(len(kinds) ** length for length in lengths)
    if at_most <= LIMITS["forms"] and at_most * grammars <= LIMITS["grammars × forms"]:
        return
    count, remedy = 0, f"That is a low estimate. {FEWER}"
    for length in lengths:
        for _, contours in _contours(rules, kinds, length):
            in_order = np.sort(contours.T.copy())  # a row for each word
            count += len(in_order) + int(np.count_nonzero(in_order[:, 1:] != in_order[:, :-1]))
            within("forms", count, remedy)
            within("grammars × forms", grammars * count, remedy)


def _contours(rules: Sequence[Rules], kinds: str, length: int) -> Iterator[tuple[Indices, Contours]]:
    """Stress all words of one length, in blocks: some words, a column each, and their contours by each rule.

    Rules share their work: line 0 is built once for each pattern of heavy syllables, and line 1 once for
    each pattern of stressed ones. A pattern is numbered by its digits in base 2.
    """
    patterns = _digits(np.arange(2**length), 2, length).astype(np.bool_)
    lines0: dict[tuple[str, ...], int] = {}  # each distinct way to build the line, with its number
    lines1: dict[tuple[str, ...], int] = {}
    line0 = [lines0.setdefault((r.heavy, r.qs, r.edge, r.icc, r.head), len(lines0)) for r in rules]
    line1 = np.array([lines1.setdefault((r.edge1, r.head1, r.conflation), len(lines1)) for r in rules])
    line = lru_cache(maxsize=1)(partial(bracketed, patterns))  # consecutive ways differ in their head
    # These tables have a row for each way, and a column for each pattern.
    stressed = np.array([_number(heads(line(qs, edge, icc), head), 2) for _, qs, edge, icc, head in lines0])
    contours = np.array(
        [
            _number(levels(patterns, edge, head, conflation == "yes") if head else patterns, 3)
            for edge, head, conflation in lines1
        ]
    )

    total, step = len(kinds) ** length, max(1, BLOCK // len(rules))
    for first in range(0, total, step):
        words = _digits(np.arange(first, min(first + step, total)), len(kinds), length)
        weights = {
            heavy: _number(np.isin(words, [kinds.index(kind) for kind in heavy]), 2)
            for heavy in {way[0] for way in lines0}
        }
        of_words = np.array([row[weights[way[0]]] for row, way in zip(stressed, lines0, strict=True)])
        yield words, contours[line1[:, None], of_words[line0]]


def _forms(kinds: str, words: Indices, contours: Contours) -> tuple[list[str], Indices]:
    """The distinct forms of a block from `_contours`, and for each rule and word the number of its form."""
    by_word = contours.T.copy()
    order = np.argsort(by_word)
    in_order = np.take_along_axis(by_word, order, axis=1)
    is_new = np.ones(in_order.shape, np.bool_)
    is_new[:, 1:] = in_order[:, 1:] != in_order[:, :-1]
    numbers = np.empty_like(order)
    np.put_along_axis(numbers, order, np.cumsum(is_new).reshape(order.shape) - 1, axis=1)

    word, _ = np.nonzero(is_new)
    stresses = _digits(in_order[is_new].astype(np.intp), 3, len(words))
    syllables = _tokens(kinds)[words[:, word], stresses].tolist()
    return list(map(" ".join, zip(*syllables, strict=True))), numbers.T


def _tokens(kinds: str) -> NDArray[np.object_]:
    """The token for each kind of syllable and each level of stress."""
    return np.array([[kind, f"{kind}1", f"{kind}2"] for kind in kinds], object)


def _digits(numbers: Indices, base: int, length: int) -> Indices:
    """The digits of some numbers, most significant first: a column each."""
    return np.stack(np.unravel_index(numbers, [base] * length))


def _number(digits: NDArray[Any], base: int) -> NDArray[np.uint32]:
    """The number that each column of digits spells."""
    numbers = np.zeros(digits.shape[1], np.uint32)
    for row in digits:
        numbers *= base
        numbers += row.astype(np.uint32)
    return numbers
