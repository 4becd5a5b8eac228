"""The stress spaces: each maps its parameters to the rules of `metrical`, and stresses every word.

A form is a word's syllables with their stresses, such as `L1 H L2`: 1 is main and 2 secondary stress.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.building import every_setting, from_members
from learnability.spaces.builtin.metrical import levels, project
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import Grammar, Parameters
from learnability.spaces.limits import within
from learnability.spaces.space import Space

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
LONGEST = 20


class Rules(NamedTuple):
    """How one grammar assigns stress. With no line 1, every stress is a main stress."""

    qs: str
    edge: str
    icc: str
    head: str
    edge1: str = ""
    head1: str = ""
    conflation: str = "no"
    heavy: str = "H"  # the kinds of syllable that count as heavy


def one_level(syllables: int = 6) -> Space:
    """Halle and Idsardi's stress parameters for line 0: weight, edge, iteration and heads (4.3.3)."""
    return _numbered(_space("stress-one-level", ONE_LEVEL, syllables))


def backward(syllables: int = 6) -> Space:
    """One level of stress, without the two forward-grouping kinds of iteration (Table 4.3.5)."""
    return _numbered(_space("stress-backward", {**ONE_LEVEL, "icc": BACKWARD}, syllables))


def two_level(syllables: int = 6) -> Space:
    """Main and secondary stress: line 1 has an edge mark and a head of its own (4.3.2)."""
    return _numbered(_space("stress-two-level", TWO_LEVEL, syllables))


def conflating(syllables: int = 6) -> Space:
    """Two levels of stress, and conflation, which removes the secondary stresses (3.5.2)."""
    return _numbered(_space("stress-conflating", CONFLATING, syllables))


def binary(syllables: int = 6, levels: int = 2) -> Space:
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
    def edge(name: str) -> str:
        if g[name] == "no":
            return "none"
        return (g[f"{name}_bracket"][0] + g[f"{name}_side"][0] + g[f"{name}_end"][0]).upper()

    qs = g["qs_bracket"] if g["qs"] == "yes" else "none"
    icc = "forward-" * (g["icc_from"] == g["icc_bracket"]) + f"from-{g['icc_from']}"
    line1 = (edge("edge1"), g["head1"]) if "head1" in g else ()
    return Rules(qs, edge("edge"), icc if g["icc"] == "yes" else "none", g["head"], *line1)


def dresher(syllables: int = 8) -> Space:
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


def _numbered(space: Space) -> Space:
    """The space with the thesis's names for its grammars, such as `0 3 2 0`."""
    numbers = [[str(CONFLATING[p].index(v)) for v in values] for p, values in space.parameters.items()]
    return replace(space, names={" ".join(name): g for g, name in enumerate(product(*numbers))})


def _space(
    name: str,
    parameters: Parameters,
    syllables: int,
    rules_of: Callable[[Grammar], Rules] = lambda grammar: Rules(**grammar),
    kinds: str = "LH",
) -> Space:
    """The space in which each grammar stresses all words of these kinds of syllable."""
    if not 1 <= syllables <= LONGEST:
        error = LimitError if syllables > LONGEST else InputError
        raise error(
            f"words cannot have up to {syllables:,} syllables. Choose from 1 to {LONGEST}, such as 8."
        )
    settings, lengths, fewer = every_setting(parameters), range(1, syllables + 1), "Use fewer syllables."
    within("grammar–form pairs", len(settings) * sum(len(kinds) ** n for n in lengths), fewer)
    rules = [rules_of(dict(zip(parameters, values, strict=True))) for values in product(*parameters.values())]
    forms: list[str] = []
    numbers = []
    for length in lengths:
        new, number = _forms(list(dict.fromkeys(rules)), kinds, length)
        numbers.append(number + len(forms))
        forms += new
        within("forms", len(forms), fewer)
        within("grammars × forms", len(settings) * len(forms), fewer)
    language = dict(zip(dict.fromkeys(rules), np.hstack(numbers), strict=True))
    members = bits.empty(len(forms), len(settings)).T.copy()
    for g, rule in enumerate(rules):
        members[g // 64][language[rule]] |= np.uint64(1 << g % 64)
    scope = (f"words of 1 to {syllables} syllables" if syllables > 1 else "words of 1 syllable",)
    return from_members(parameters, settings, forms, members.T.copy(), name=name, scope=scope)


def _forms(rules: Sequence[Rules], kinds: str, length: int) -> tuple[list[str], Indices]:
    """The forms of one length, and for each of the rules and each word, the number of its form.

    Rules share their work: line 0 is built once for each pattern of heavy syllables, and line 1 once for
    each pattern of stressed ones. A pattern is numbered by its digits, in base 2 or, with levels, base 3.
    """
    words, patterns = _digits(len(kinds), length), _digits(2, length).astype(np.bool_)

    def number(digits: Mask | Indices, base: int) -> Indices:
        return base ** np.arange(length)[::-1] @ digits

    @cache
    def weights(heavy: str) -> Indices:
        return number(np.isin(words, [kinds.index(kind) for kind in heavy]), 2)

    @cache
    def line0(qs: str, edge: str, icc: str, head: str) -> Indices:
        return number(project(patterns, qs, edge, icc, head), 2)

    @cache
    def line1(edge: str, head: str, conflation: str) -> Indices:
        return number(
            levels(patterns, edge, head, conflation == "yes").astype(np.intp) if head else patterns, 3
        )

    contours, contour = np.unique([line1(*r[4:7])[line0(*r[:4])] for r in rules], return_inverse=True)
    contour = contour.reshape(len(rules), -1)
    pairs = np.stack([row[weights(r.heavy)] for row, r in zip(contour, rules, strict=True)])
    pairs += len(contours) * np.arange(words.shape[1])
    used, form = _renumbered(pairs)
    word, stress = words[:, used // len(contours)], _digits(3, length, contours[used % len(contours)])
    tokens = np.array([[kind, f"{kind}1", f"{kind}2"] for kind in kinds], object)
    return list(map(" ".join, zip(*tokens[word, stress].tolist(), strict=True))), form


def _digits(base: int, length: int, numbers: Indices | None = None) -> Indices:
    """The digits of these numbers, or of all that have this length: a column each."""
    return np.stack(
        np.unravel_index(np.arange(base**length) if numbers is None else numbers, [base] * length)
    )


def _renumbered(numbers: Indices) -> tuple[Indices, Indices]:
    """The distinct numbers, and the position of each number among them. Dense numbers need no sort."""
    present = np.zeros(numbers.max() + 1, np.bool_)
    present[numbers] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[numbers]
