"""Sakas and Fodor's CoLAG domain: 13 binary parameters, 3,072 legal grammars and 48,077 forms.

A form is a force (`DEC`, `Q` or `IMP`) and then a pattern. A grammar's id is its bits, in the order
of `PARAMETERS`, most significant first.

All the languages are derived at once. Each step yields its choices, each with the set of grammars
that allow it. A set is an integer with a bit for each grammar, so `&`, `|` and `~` combine them.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import TypeAlias

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.spaces.building import every_setting
from learnability.spaces.space import Space

Words: TypeAlias = tuple[str, ...]
Grammars: TypeAlias = int

# What the value 1 means.
MEANINGS = {
    "SP": "the subject follows I′",
    "HIP": "heads follow their complements, up to IP",
    "HCP": "C follows IP",
    "OPT": "a topic is optional",
    "NS": "the subject may be silent",
    "NT": "the topic may be silent",
    "WHM": "the wh-word is the topic",
    "PI": "a preposition stays behind when its object is the topic",
    "TM": "the topic is marked",
    "VtoI": "the verb moves to I",
    "ItoC": "I moves to C",
    "AH": "the affix hops on to the verb",
    "QInv": "I moves to C in questions",
}
PARAMETERS = dict.fromkeys(MEANINGS, ("0", "1"))
LANGUAGES = {"english": 611, "french": 584, "german": 2253, "japanese": 3856}
FORCES = ("DEC", "Q", "IMP")
MOVABLE = ("S", "O1", "O2", "O3", "Adv")


def legal_settings() -> Indices:
    """Every combination but NS without OPT, NT with OPT, and VtoI with AH."""
    settings = every_setting(PARAMETERS)
    g = dict(zip(PARAMETERS, settings.T == 1, strict=True))
    return settings[np.flatnonzero(~(g["NS"] & ~g["OPT"] | g["NT"] & g["OPT"] | g["VtoI"] & g["AH"]))]


SETTINGS = legal_settings()
ALL: Grammars = (1 << len(SETTINGS)) - 1
SP, HIP, HCP, OPT, NS, NT, WHM, PI, TM, V_TO_I, I_TO_C, AH, Q_INV = (
    int.from_bytes(row.tobytes(), "little") for row in bits.pack(SETTINGS.T == 1)
)


def headed(head: Words, rest: Words, final: Grammars) -> list[tuple[Words, Grammars]]:
    """A phrase with its head first, and with it last."""
    return [(head + rest, ~final), (rest + head, final)]


def finite_elements(force: str) -> Iterator[tuple[Words, Words, Grammars]]:
    """What stands in C and what stands in I."""
    to_c = I_TO_C | Q_INV if force == "Q" else I_TO_C
    particle = ("ka",) if force == "Q" else ()
    for finite, grammars in [("Aux", ALL), ("Verb", V_TO_I)]:
        yield (finite,), (), grammars & to_c
        yield particle, (finite,), grammars & ~to_c
    yield particle, (), AH & ~to_c


def verb_phrases(verb: Words, negations: list[Words]) -> Iterator[Words]:
    """The VPs with their optional negation, head first."""
    for parts in product(negations, [verb], [(), ("O1",), ("O1", "O2")], [(), ("P", "O3")], [(), ("Adv",)]):
        yield sum(parts, ())


def clauses(force: str) -> dict[Words, Grammars]:
    """The clauses with this force, before anything becomes the topic."""
    found: dict[Words, Grammars] = defaultdict(int)
    if force == "IMP":
        for vp in verb_phrases(("Verb",), [(), ("Never",), ("Not",)]):
            found[vp] |= ~HIP
            found[vp[::-1]] |= HIP
        return found
    for c, i, finite in finite_elements(force):
        verb = () if "Verb" in c + i else ("Verb",)
        supported = "Aux" in c + i or not verb
        for vp in verb_phrases(verb, [(), ("Never",), ("Not",)] if supported else [(), ("Never",)]):
            for i_bar, heads in [(i + vp, ~HIP), (vp[::-1] + i, HIP)]:
                for ip, subject in headed(("S",), i_bar, SP):
                    for cp, complementizer in headed(c, ip, HCP):
                        found[cp] |= finite & heads & subject & complementizer
    return found


def topics(force: str, words: Words) -> Iterator[tuple[str | None, str | None, Grammars]]:
    """Each choice of a wh-word and a topic. Either may be absent."""
    present = [word for word in words if word in MOVABLE]
    free = [(None, OPT), *((word, ALL) for word in present)]
    if force == "DEC":
        yield from ((None, topic, grammars) for topic, grammars in free)
    else:
        yield None, None, ALL
    if force == "Q":
        for wh, (topic, grammars) in product(present, free):
            yield wh, topic, grammars if topic == wh else grammars & ~WHM


def patterns(words: Words, wh: str | None, topic: str | None) -> Iterator[tuple[list[str], Grammars]]:
    """A clause with its topic in front, marked or not, and its variants with a silent topic or subject."""
    for head, stranding in [("P", ~PI), ("O3", PI)] if topic == "O3" else [(topic, ALL)]:
        front = [word for word in words if word in (head, topic)]
        rest = [word for word in words if word not in front]
        variants = [(front + rest, ALL)]
        if topic != wh:
            variants.append((rest, NT))
        if wh != "S":
            variants.append(([word for word in front + rest if word != "S"], NS))
        for (variant, silence), (mark, marking) in product(variants, [("", ~TM), ("[+WA]", TM)]):
            suffixes = {wh: "[+WH]"}
            suffixes[head] = suffixes.get(head, "") + mark
            tokens = [word + suffixes.get(word, "") for word in variant]
            yield tokens, stranding & silence & marking


def names(settings: Indices) -> dict[str, int]:
    """The grammars among `settings`, by id and by the language that they stand for."""
    ids = settings @ (1 << np.arange(len(PARAMETERS)))[::-1]
    by_id = {str(number): g for g, number in enumerate(ids.tolist())}
    return by_id | {name: by_id[str(number)] for name, number in LANGUAGES.items() if str(number) in by_id}


def colag() -> Space:
    """Sakas and Fodor's CoLAG domain: 13 parameters of word order, movement and silent words."""
    forms: dict[str, Grammars] = defaultdict(int)
    for force in FORCES:
        for words, order in clauses(force).items():
            for wh, topic, choice in topics(force, words):
                for tokens, shape in patterns(words, wh, topic):
                    forms[" ".join([force, *tokens])] |= order & choice & shape
    packed = b"".join(grammars.to_bytes(len(SETTINGS) // 8, "little") for grammars in forms.values())
    members = np.frombuffer(packed, np.uint64).reshape(len(forms), -1)
    return Space.from_members(PARAMETERS, SETTINGS, list(forms), members, name="colag", names=names(SETTINGS))
