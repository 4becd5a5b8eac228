"""Signs that a table means another space than the one that it lists.

A column of labels or scores that is taken for a parameter cuts grammars off from their neighbours, and a
mistyped value makes a grammar of its own. Either can change a verdict, so each is an error until the user
settles it. The tests look at the space as listed, so that the writer can tell what will read back.

The best sign of a parameter is a *minimal pair*: two rows that differ in that column alone. Labels, weights
and notes seldom have one, since the other cells of a row determine them. But a form that is cited from two
sources makes one, so a pair does not by itself clear a column with a suspect heading or place.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.files.cells import (
    COMMENT_MARKS,
    appearance,
    is_number,
    letters,
    near_spellings,
    readings,
)
from learnability.spaces.files.headings import hinted_role, is_hinted
from learnability.spaces.files.notation import CLOSING, OPENING
from learnability.spaces.space import Space

_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "1", "on", "+"], "yes")
_TRUTH |= dict.fromkeys(["no", "n", "false", "f", "0", "off", "-"], "no")
_SYNONYMS = _TRUTH | {"initial": "first", "last": "final", "obligatory": "required"}

_SIGNED = re.compile(r"[-+−][^\d.]")  # a value like +V2
_MARKS = re.sub("[-+]", "", OPENING + CLOSING)  # a sign tells values apart
_WILDCARD = re.compile(
    r"\W*(any|either|both|all|ditto|n\W+a|don.?t.?care|irrelevant|unspecified|not.applicable)\W*"
    r"|.*([±∓]|[-+] ?[/|] ?[-+]|\+-\w).*"
)
_POLES = ("all", "any", "no", "irrelevant", "unspecified")  # each may be one of just two opposite values
ACROSS_THE_FORMS = "stands on the other side of the forms, as remarks and labels do"


class _Size(NamedTuple):
    """The numbers of distinct grammars and of distinct rows in a table."""

    grammars: int
    rows: int


def _size(space: Space, settings: Indices) -> _Size:
    """The size that a space's table would have if each grammar had these settings."""
    group = bits.distinct(settings)[1]
    order = np.argsort(group)
    starts = np.flatnonzero(np.diff(group[order], prepend=-1))
    merged = np.bitwise_or.reduceat(space.generated[order], starts)
    return _Size(len(starts), int(np.bitwise_count(merged).sum()))  # a class of forms counts as one row


def doubtful_columns(space: Space, misplaced: Mapping[str, str]) -> dict[str, str]:
    """The parameters that may be something else, each with the reason.

    `misplaced` has the columns that the file's layout makes suspect, each with the reason. One stray column
    takes the minimal pairs from all the others. So the likeliest strays are tried first, and a doubtful one
    is set aside before the rest are tried.
    """

    def suspicion(name: str) -> tuple[bool, bool, int, int]:
        return name in misplaced, is_hinted(name), len(space.parameters[name]), names.index(name)

    names, settings = list(space.parameters), space.settings
    doubts: dict[str, str] = {}
    for name in sorted(names, key=suspicion, reverse=True):
        is_last_one_left = len(doubts) == len(names) - 1
        if is_last_one_left or len(space.parameters[name]) == 1 or _is_numbered(name):
            continue
        if reason := _doubt(space, names.index(name), settings, misplaced.get(name)):
            doubts[name] = reason
            settings = _without(settings, names.index(name))
    return doubts


def _without(settings: Indices, p: int) -> Indices:
    """Settings in which parameter `p` makes no difference."""
    blanked = settings.copy()
    blanked[:, p] = 0
    return blanked


def are_yes_or_no(values: Iterable[str]) -> bool:
    """Whether all these values are ways to write yes and no."""
    return all(value.casefold() in _TRUTH for value in values)


def _is_conventional(name: str, space: Space) -> bool:
    """Whether a column is written as parameters usually are: yes/no, +V2/-V2, or with another's words."""
    values = space.parameters[name]
    if all(value.casefold() in _TRUTH or _SIGNED.match(value) for value in values):
        return True
    others = [set(space.parameters[other]) for other in space.parameters if other != name]
    return any(theirs.issuperset(values) for theirs in others) and not all(map(is_number, values))


def _is_numbered(name: str) -> bool:
    """Whether a parameter is called p1, p2 or the like, as in the counterexamples that we write."""
    return bool(re.fullmatch(r"p\d+", name))


def _doubt(space: Space, p: int, settings: Indices, misplaced: str | None) -> str | None:
    """Why column `p` may not be a parameter, if the grammars have these settings."""
    name, values = list(space.parameters.items())[p]
    with_it, without_it = _size(space, settings), _size(space, _without(settings, p))
    is_numeric = all(is_number(value.rstrip("% ")) for value in values)
    is_conventional = _is_conventional(name, space)
    if len(values) == with_it.grammars > 3 and without_it.grammars > 1 and not is_conventional:
        return "has another value for each grammar, as labels do"
    if is_numeric and hinted_role(name) and not all(map(str.isdecimal, values)):
        return "is named like a column of weights"
    combines_freely = with_it.grammars == without_it.grammars * len(values)
    minimal_pairs = with_it.rows - without_it.rows
    is_typical = is_conventional and 2 * minimal_pairs >= without_it.grammars
    heading_passes = not is_hinted(name) or (is_typical and combines_freely)
    if minimal_pairs and heading_passes and (misplaced != ACROSS_THE_FORMS or is_typical):
        return None
    if is_hinted(name) and (name.isalpha() or not is_conventional):
        return "is named like a column of weights, labels or notes"
    if misplaced or without_it.grammars == 1:
        return misplaced
    if without_it.grammars == with_it.grammars:
        return None if is_conventional else "only names combinations of the other columns, as labels do"
    if is_numeric and not is_conventional:
        return "could hold weights or numbering"
    # A true parameter without a minimal pair usually shows in every form, or combines freely with the rest.
    shows_in_every_form = _size(space, settings[:, [p]]).rows == len(space.classes)
    varies_within_forms = without_it.grammars > 3 and not shows_in_every_form
    if is_conventional:
        judges_every_form = without_it.rows == without_it.grammars * len(space.classes)
        is_judgement = judges_every_form or (varies_within_forms and not combines_freely)
        is_remark = are_yes_or_no(values) and is_judgement
    else:
        is_remark = varies_within_forms or (len(values) > 3 and not combines_freely)
    # It rearranges forms, so its values have languages of about one size, where a remark singles out a few.
    grammars, rows = _counts(space, p)
    sizes = rows / grammars
    is_lopsided = sizes.max() > 2 * sizes.min()
    return "could hold remarks on the rows" if is_remark or is_lopsided else None


def doubtful_values(space: Space) -> Iterator[tuple[str, str, str]]:
    """Each value that may not be meant as one of its own, as its parameter, itself and the reason."""
    for p, (name, values) in enumerate(space.parameters.items()):
        if _is_numbered(name) and all(re.fullmatch(r"0|[1-9]\d*", value) for value in values):
            continue
        for v in _wildcards(space, p, values) if 1 < len(values) < 10 else ():  # or it is just one more
            yield name, values[v], "may stand for other values, each of which needs a row of its own"
        if not all(value.startswith(COMMENT_MARKS) for value in values):
            for value in (value for value in values if value.startswith(COMMENT_MARKS)):
                yield name, value, "may begin a row that is commented out"
        for v, reason in _slips(space, p, values):
            yield name, values[v], reason


def _wildcards(space: Space, p: int, values: Sequence[str]) -> Iterator[int]:
    """The positions of the values of parameter `p` that may stand for others.

    Beside yes and no, or +X and -X, one without a minimal pair may do so however it is spelt.
    """
    meanings = list(map(_meaning, values))
    opposites = {"yes": "no"} | {plus: "-" + plus[1:] for plus in meanings if plus.startswith("+")}
    poles = {pole for pair in opposites.items() if set(pair) <= set(meanings) for pole in pair}
    slips = {slip for slip, _ in similar_pairs(values)}  # which have a message of their own
    for v, value in enumerate(values):
        is_marked = stands_for_others(value, values)
        is_third = bool(poles) and meanings[v] not in poles and v not in slips and not is_number(value)
        is_certain = is_marked and not (len(values) == 2 and meanings[v] in _POLES)
        contrasts = (_contrast(space, p, v, other) for other in range(len(values)))
        if is_certain or ((is_marked or is_third) and not any(contrasts)):
            yield v


def _bare(value: str) -> str:
    """A key that is the same for a value in any case, and with any brackets or punctuation on its edges."""
    return appearance(value).strip(_MARKS) or value


def _meaning(value: str) -> str:
    """A key that is the same for synonyms, and for a value in any case or brackets."""
    bare = _bare(value)
    return _SYNONYMS.get(bare, bare)


def stands_for_others(value: str, values: Sequence[str]) -> bool:
    """Whether a value may be a wildcard, a ditto mark or a list that has one of the other values."""
    parts = re.split(r" ?[/\\,;|&~] ?| or | and ", value)
    is_listing = len(parts) > 1 and not set(map(_meaning, parts)).isdisjoint(map(_meaning, values))
    return bool(_WILDCARD.fullmatch(appearance(value))) or is_listing or _is_stray_symbol(value, values)


def may_be_counts(heading: str, cells: Sequence[str]) -> bool:
    """Whether a column holds numbers that neither go up by ones nor are distinct and called ids."""
    filled = list(filter(None, cells))
    if 2 * len(filled) <= len(cells) or not all(is_number(cell.rstrip("% ")) for cell in set(filled)):
        return False
    says_id = re.search(
        r"(\b|_)(id|index|rank)|^(?!total|token|count|freq|occurrence)\w+ no\b", heading, re.IGNORECASE
    )
    if says_id and len(set(filled)) == len(filled):
        return False
    return not numbers_rows(filled)


def numbers_rows(cells: Sequence[str]) -> bool:
    """Whether some cells go up by ones. Two may do so by chance, unless they begin at 1."""
    if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    return all(b - a == 1 for a, b in pairwise(map(int, cells))) and (len(cells) > 2 or cells[0] == "1")


def _is_stray_symbol(value: str, values: Sequence[str]) -> bool:
    """Whether a value is a symbol among words, or one beside `+` and `-` that may mean either."""
    if letters(value):
        return False
    is_sign = value in ("+", "-", "−")
    return not (is_sign and "+" in values) and (any(map(letters, values)) or value in ("*", "?", "±", '"'))


def _counts(space: Space, p: int) -> tuple[Indices, Floats]:
    """The numbers of grammars and of rows that have each value of parameter `p`."""
    if space.complete:
        sizes = space.language_size[space.language_of]
    else:  # a class of forms counts as one row
        sizes = np.bitwise_count(space.generated).sum(axis=1, dtype=np.intp)
    rows = np.bincount(space.settings[:, p], sizes)
    return np.bincount(space.settings[:, p]), rows.astype(np.float64)


def _slips(space: Space, p: int, values: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The positions of the values of parameter `p` that may be slips, each with the reason."""
    grammars, rows = _counts(space, p)
    # Of two values, the likelier is the commoner, or else a word like yes, or else the earlier.
    likelihood = [(rows[v], value.casefold() in _TRUTH, -v) for v, value in enumerate(values)]
    for slip, meant in similar_pairs(values):
        if likelihood[slip] > likelihood[meant]:
            continue
        is_rare = (len(values) > 2 and grammars[slip] < grammars.max()) or rows[slip] == 1 < rows[meant]
        is_long_word = len(values[meant]) > 4 and values[slip][0] == values[meant][0]
        is_same_number = is_number(values[slip]) and is_number(values[meant])
        is_same = is_same_number or _bare(values[slip]) == _bare(values[meant])
        if is_same or ((is_rare or is_long_word) and not _contrast(space, p, slip, meant)):
            yield slip, f"may be a slip for {values[meant]!r}"
    # A value of one row, where the other values have several, may have taken that row from a neighbour.
    others = np.flatnonzero(rows > 1).tolist()
    if len(others) > 1 and len(values) < 10 and rows[others].sum() >= 1.5 * grammars[others].sum():
        for stray in np.flatnonzero(rows == 1).tolist():
            if grammars[others].min() > 1 or not all(_contrast(space, p, stray, v) for v in others):
                yield stray, "may be a slip for another value, since only this row has it"


def _contrast(space: Space, p: int, value: int, other: int) -> bool:
    """Whether two values of parameter `p` have a minimal pair."""
    merged = space.settings.copy()
    merged[merged[:, p] == value, p] = other
    return _size(space, merged).rows < _size(space, space.settings).rows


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
        keys.add(f"means {_meaning(value)}")
        is_code = not has_truth_values and (value.isupper() or len(value) < 4)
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
