"""What the usual words for values mean, and which words may be slips for each other."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, permutations
from string import ascii_lowercase

from learnability.spaces.files.cells import appearance, is_number, letters, near_spellings, readings

PLACEHOLDER = re.compile(
    r"[\W_]*+(n[/.][ad]|none|no (data|\w+s)|nothing|nil|null|nan|empty|blank|missing|unknown|to ?do|tb[acd]"
    r"|xxx+|ditto|idem|(as|see) above|same as .+|etc|not \w+(able|ed)|un(grammatical|attested)|ø)?[\W_]*+",
    re.IGNORECASE,
)
TOTAL = re.compile(r"(sub|grand )?totals?:?", re.IGNORECASE)
_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "1", "on", "+", "present"], "yes")
_TRUTH |= dict.fromkeys(["no", "n", "false", "f", "0", "off", "-", "absent"], "no")
_SYNONYMS = _TRUTH | {"initial": "first", "last": "final", "obligatory": "required"}
_SYNONYMS |= {"left": "first", "right": "final", "head-initial": "first", "head-final": "final"}
_OPPOSITES = [("first", "final"), ("prefix", "suffix"), ("iamb", "trochee")]
_SETTING = re.compile(  # what parameters are usually set to
    r"yes|no|[-+]\D.*|(head.)?first|final|[lr]|before|after|(pre|post|suf)\w*|high|low|weak|strong|required"
    r"|optional|c?overt|none|iamb\w*|troch\w*|[sov]{2,3}"
)
_KINDS_OF_FORM = [  # sets of words, each of which tells forms apart within any one language
    ["main|matrix|root|mc", r"sub|subord\w*|emb\w*|non-?root|sc"],
    [r"dec|decl\w*|statement", r"q|quest\w*|int|interrog\w*|wh|polar", r"imp|imper\w*|command"],
    [r"tr|trans\w*", r"intr\w*", r"ditr\w*"],
    [r"sg|sing\w*", r"pl|plur\w*"],
    [r"aff\w*|pos|positive", "neg|negative|negated"],
    ["active", "passive"],
    [r"pres\w*", "past|pst", r"fut\w*"],
]
# Values that stand for others, and those that may do so or may be values of their own.
_WILDCARD = re.compile(r"ditto|idem|don.?t.?care|.*([±∓]|[-+] ?[/|] ?[-+]|\+-\w).*")
_ANY = re.compile(r"(any|either|both|all|shared|common|same)\b.*")
_NOT_APPLICABLE = re.compile(r"n\W*a|not.applicable|irrelevant|unspecified")
_REJECTION = re.compile(
    r"[*✗✘×]$|\W*(this is )?((un|im|not )(grammatical|attested|acceptable|generated|possible)"
    r"|ill.formed|ruled out|never occurs|(starred|bad|excluded)\W*$)",
    re.IGNORECASE,
)


def bare(value: str) -> str:
    """A key that is the same for a value in any case, and with any brackets or punctuation on its edges."""
    return re.sub(r"^[^\w+±∓-]+|[^\w+'-]+$", "", appearance(value)) or value


def meaning(value: str) -> str:
    """A key that is the same for synonyms, and for a value in any case or brackets."""
    return _SYNONYMS.get(bare(value), bare(value))


def are_yes_or_no(values: Collection[str]) -> bool:
    """Whether all these values are ways to write yes and no."""
    return all(value.casefold() in _TRUTH for value in values)


def are_settings(values: Collection[str]) -> bool:
    """Whether these are usual values of a parameter, such as yes and no, +V2 and -V2, or left and right."""
    return all(_SETTING.fullmatch(meaning(value)) for value in values if not is_not_applicable(value))


def is_abbreviation(value: str) -> bool:
    """Whether a value is so short that its letter case may matter, and is no usual setting such as yes."""
    return len(value) <= 3 and not are_settings([value])


def is_rejection(note: str, is_example: bool = False) -> bool:
    """Whether a note says that its form does not occur, or an example is starred.

    A note that begins with a star may only name a constraint, such as `*Coda`.
    """
    is_starred = is_example and note.startswith("*") and note.count("*") == 1
    return is_starred or bool(_REJECTION.match(note))


def opposites(values: Collection[str], binary: bool) -> list[int]:
    """The positions of two values that leave little room for a third, as first and final do.

    With `binary`, they must leave none, as yes and no, or +X and -X, do.
    """
    meanings = list(map(meaning, values))
    pairs = [("yes", "no"), *((word, f"-{word[1:]}") for word in meanings if word.startswith("+"))]
    pair = next(filter(set(meanings).issuperset, pairs if binary else pairs + _OPPOSITES), ())
    return list(map(meanings.index, pair))


def describe_forms(values: Collection[str]) -> bool:
    """Whether some values are kinds of form that one language has, such as main and embedded clauses."""
    words = [bare(value) for value in values]
    return any(
        sum(any(re.fullmatch(kind, word) for word in words) for kind in kinds) > 1 for kinds in _KINDS_OF_FORM
    )


def are_contraries(values: Collection[str]) -> bool:
    """Whether one of some words negates another, as `impossible` does `possible`."""
    words = set(map(str.casefold, values))
    return any(re.sub(r"^(un|non|not|dis|i[lmnr])\W?", "", word) in words - {word} for word in words)


def is_not_applicable(value: str) -> bool:
    """Whether a value says that its parameter does not apply."""
    return bool(_NOT_APPLICABLE.fullmatch(bare(value)))


def may_mean_any(value: str) -> bool:
    """Whether a value is a word such as `both`, which may stand for the others or be one more."""
    return bool(_ANY.fullmatch(bare(value)))


def stands_for_others(value: str, values: Sequence[str]) -> bool:
    """Whether a value is a wildcard, a ditto mark, a symbol among words, or a list with another in it."""
    parts = re.split(r" ?[/\\,;|&~] ?| or | and ", value)
    is_listing = len(parts) > 1 and not set(map(meaning, parts)).isdisjoint(map(meaning, values))
    is_sign = value.strip("-") == "∅" or (value in ("+", "-", "−") and "+" in values)  # ∅ is a zero morph
    is_symbol = not (letters(value) or is_sign) and (any(map(letters, values)) or value in ("*", "?", '"'))
    return bool(_WILDCARD.fullmatch(bare(value))) or is_listing or is_symbol


def similar_pairs(values: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of values that are one number, synonyms, or words that are a typo apart.

    Codes such as `SVO`, `vso` and `type2` are meant to differ by a character, so they are not words. Nor is
    a category's capital a typo, as in `V-to-C`.
    """
    sharing: dict[str | float, list[int]] = defaultdict(list)
    has_truth_values = any(value.casefold() in _TRUTH for value in values)
    for position, value in enumerate(values):
        text = value.casefold()
        keys: set[str | float] = set(readings(value).values())
        keys.add(f"means {meaning(value)}")
        is_code = not has_truth_values and (value.isupper() or len(value) < 4 or text == "none")
        if not (is_code or re.search(r"[\d+−]|^-", text)):
            capitals = [] if value.isupper() else re.finditer("(?<![a-z])[A-Z](?![a-z])", value[:100])
            meant = {(value[: each.start()] + value[each.end() :]).casefold() for each in capitals}
            keys.update(spelling for spelling in near_spellings(text) - meant if len(spelling) > 1)
        elif not is_number(value):
            keys.update([text, text.replace(" ", "")])
        for key in keys:
            sharing[key].append(position)
    for positions in sharing.values():
        if len(positions) < 5:  # more than that are a series
            yield from permutations(positions, 2)


def abbreviations(values: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions, in both orders, of words of which one begins the other, as `Eng.` does `English`."""
    ordered = sorted((bare(value), position) for position, value in enumerate(values))
    for (short, first), (long, second) in pairwise(ordered):
        if len(short) > 1 and short.isalpha() and re.match(rf"{short}\D", long):
            yield from permutations([first, second])


def corrections(token: str, known: Collection[str]) -> list[str]:
    """The known categories that a token spells with two letters swapped, or one added or left out.

    Categories are capitalized, like `Adv`. Other tokens may well differ by a letter, and so may `Adj`.

    >>> corrections("Avd", {"Adv", "Adj"}), corrections("Adj", {"Adv"}), corrections("dogs", {"dog"})
    (['Adv'], [], [])
    """
    if not re.fullmatch("(?!Sw+$)[A-Z][a-z]{1,30}", token):  # Sww is a pattern of stress
        return []
    swapped = {token[:k] + token[k + 1] + token[k] + token[k + 2 :] for k in range(1, len(token) - 1)}
    shorter = {token[:k] + token[k + 1 :] for k in range(1, len(token))}
    longer = {token[:k] + letter + token[k:] for k in range(1, len(token) + 1) for letter in ascii_lowercase}
    return sorted(word for word in (swapped | shorter | longer) - {token} if len(word) > 2 and word in known)
