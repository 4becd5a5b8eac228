"""Signs that a table means another space than the one that it lists.

A column of labels or scores that is taken for a parameter cuts grammars off from their neighbours, and a
mistyped value makes a grammar of its own. Either can change a verdict, so each is an error until the user
settles it. The tests look at the space as listed, so that the writer can tell what will read back.

A column is a parameter beyond doubt if it has a *minimal pair*: two rows that differ in that column alone.
Labels, weights and notes have none, since the other cells of a row determine them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import permutations
from typing import NamedTuple

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.spaces.files.cells import appearance, is_number, near_spellings, readings
from learnability.spaces.files.headings import hinted_role
from learnability.spaces.patterns import tokens_of
from learnability.spaces.space import Space

_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "1", "on", "+"], "yes")
_TRUTH |= dict.fromkeys(["no", "n", "false", "f", "0", "off", "-"], "no")

_SIGNED = re.compile(r"[-+−][^\d.]")  # a value like +V2
_ANNOTATION = re.compile(  # headings of what is often said about a row, but may also name a parameter
    r"(.*[ _])?(type|kind|category|class|force|mood|construction|label|speaker|author|date|status|checked)s?",
    re.IGNORECASE,
)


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


def doubtful_columns(space: Space) -> dict[str, str]:
    """The parameters that may be something else, each with the reason.

    One stray column takes the minimal pairs from all the others. So the columns with the most values are
    tried first, and a doubtful one is set aside before the rest are tried.
    """
    columns = [(p, name, values) for p, (name, values) in enumerate(space.parameters.items())]
    settings = space.settings
    doubts: dict[str, str] = {}
    for p, name, values in sorted(columns, key=lambda column: -len(column[2])):
        is_last_one_left = len(doubts) == len(columns) - 1
        if is_last_one_left or len(values) == 1 or _is_conventional(name, space):
            continue
        if reason := _doubt(space, p, settings):
            doubts[name] = reason
            settings = _without(settings, p)
    return doubts


def _without(settings: Indices, p: int) -> Indices:
    """Settings in which parameter `p` makes no difference."""
    blanked = settings.copy()
    blanked[:, p] = 0
    return blanked


def _is_conventional(name: str, space: Space) -> bool:
    """Whether a column is written as only parameters are: yes/no, +V2/-V2, or with another's words."""
    if _ANNOTATION.fullmatch(name) or (name.isalpha() and hinted_role(name)):
        return False
    values = space.parameters[name]
    if _is_numbered(name) or all(value.casefold() in _TRUTH or _SIGNED.match(value) for value in values):
        return True
    others = [set(space.parameters[other]) for other in space.parameters if other != name]
    return any(theirs.issuperset(values) for theirs in others) and not all(map(is_number, values))


def _is_numbered(name: str) -> bool:
    """Whether a parameter is called p1, p2 or the like, as in the counterexamples that we write."""
    return bool(re.fullmatch(r"p\d+", name))


def _doubt(space: Space, p: int, settings: Indices) -> str | None:
    """Why column `p` may not be a parameter, if the grammars have these settings."""
    name, values = list(space.parameters.items())[p]
    with_it, without_it = _size(space, settings), _size(space, _without(settings, p))
    has_minimal_pair = without_it.rows < with_it.rows
    is_numeric = all(is_number(value.rstrip("% ")) for value in values)
    if len(values) == with_it.grammars > 3 and without_it.grammars > 1:
        return "has another value for each grammar, as labels do"
    if (hinted_role(name) or _ANNOTATION.fullmatch(name)) and not has_minimal_pair:
        return "is named like a column of weights, labels or notes"
    if is_numeric and hinted_role(name) and not all(map(str.isdecimal, values)):
        return "is named like a column of weights"
    if has_minimal_pair or without_it.grammars == 1:
        return None
    if without_it.grammars == with_it.grammars:
        return "only names combinations of the other columns, as labels do"
    if is_numeric:
        return "could hold weights or numbering"
    # A true parameter without a minimal pair usually shows in every form, and has few values.
    shows_in_every_form = _size(space, settings[:, [p]]).rows == len(space.classes)
    combines_freely = with_it.grammars == without_it.grammars * len(values)
    if (without_it.grammars > 3 and not shows_in_every_form) or (len(values) > 3 and not combines_freely):
        return "could hold remarks on the rows"
    return None


def doubtful_values(space: Space) -> Iterator[tuple[str, str, str]]:
    """Each value that may be a slip for another, as its parameter, itself and the value that is likely."""
    for p, (name, values) in enumerate(space.parameters.items()):
        if not (_is_numbered(name) and all(re.fullmatch(r"0|[1-9]\d*", value) for value in values)):
            yield from ((name, values[slip], values[meant]) for slip, meant in _slips(space, p, values))


def _slips(space: Space, p: int, values: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of the values of parameter `p` that may be slips, each with that of the likely value."""
    grammars = np.bincount(space.settings[:, p])
    rows = np.bincount(space.settings[:, p], space.language_size[space.language_of])
    # Of two values, the likelier is the commoner, or else a word like yes, or else the earlier.
    likelihood = [(rows[v], value.casefold() in _TRUTH, -v) for v, value in enumerate(values)]
    for slip, meant in _similar_pairs(values):
        if likelihood[slip] > likelihood[meant]:
            continue
        is_rare = (len(values) > 2 and grammars[slip] < grammars.max()) or rows[slip] == 1 < rows[meant]
        is_long_word = len(values[meant]) > 4 and values[slip][0] == values[meant][0]
        is_same_number = is_number(values[slip]) and is_number(values[meant])
        if is_same_number or ((is_rare or is_long_word) and not _contrast(space, p, slip, meant)):
            yield slip, meant
    # One row with a value of its own, among values that several grammars with several forms share.
    stray = int(rows.argmin())
    if rows[stray] == 1 and len(values) > 2 and (grammars == 1).sum() == 1 and rows.sum() > 1.5 * len(space):
        others = [value for value in values if value != values[stray]]
        yield stray, values.index(get_close_matches(values[stray], others, n=1, cutoff=0)[0])


def doubtful_token(space: Space) -> tuple[str, str] | None:
    """A token that is another with a full stop or in full-width letters, and that other, if there is one."""
    tokens = set(tokens_of(space))
    plain = {appearance(token): token for token in sorted(tokens) if token.isascii() and token[-1] != "."}
    for token in sorted(tokens):
        if (not token.isascii() or token.endswith(".")) and (meant := plain.get(appearance(token))):
            return token, meant
    return None


def _contrast(space: Space, p: int, value: int, other: int) -> bool:
    """Whether two values of parameter `p` have a minimal pair."""
    merged = space.settings.copy()
    merged[merged[:, p] == value, p] = other
    return _size(space, merged).rows < _size(space, space.settings).rows


def _similar_pairs(values: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of values that are one number, one truth value, or words that are a typo apart.

    Codes such as `SVO`, `VO` and `type2` are meant to differ by a character, so they are not words.
    """
    sharing: dict[str | float, list[int]] = defaultdict(list)
    has_truth_values = any(value.casefold() in _TRUTH for value in values)
    for position, value in enumerate(values):
        text = value.casefold()
        keys: set[str | float] = set(readings(value).values())
        if text in _TRUTH:
            keys.add(f"means {_TRUTH[text]}")
        if not re.search(r"[\d+−]|^-", text) and (not value.isupper() or has_truth_values):
            keys.update(spelling for spelling in near_spellings(text) if len(spelling) > 1)
        elif not is_number(value):
            keys.update([text, text.replace(" ", "")])
        for key in keys:
            sharing[key].append(position)
    for positions in sharing.values():
        if len(positions) < 5:  # more than that are a series
            yield from permutations(positions, 2)
