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
from itertools import permutations
from typing import NamedTuple

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.spaces.files.cells import is_number, near_spellings, readings
from learnability.spaces.files.headings import hinted_role
from learnability.spaces.space import Space

_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "1", "on", "+"], "yes")
_TRUTH |= dict.fromkeys(["no", "n", "false", "f", "0", "off", "-"], "no")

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
        without_it = settings.copy()
        without_it[:, p] = 0
        if reason := _doubt(name, values, _size(space, settings), _size(space, without_it)):
            doubts[name] = reason
            settings = without_it
    return doubts


def _is_conventional(name: str, space: Space) -> bool:
    """Whether a column is written as only parameters are: yes/no, +V2/-V2, or with another's values."""
    values = space.parameters[name]
    return not _ANNOTATION.fullmatch(name) and (
        _is_numbered(name)
        or all(value.casefold() in _TRUTH or re.match(r"[-+−][^\d.]", value) for value in values)
        or (
            not all(map(is_number, values))
            and any(
                other != name and set(values) <= set(space.parameters[other]) for other in space.parameters
            )
        )
    )


def _is_numbered(name: str) -> bool:
    """Whether a parameter is called p1, p2 or the like, as in the counterexamples that we write."""
    return bool(re.fullmatch(r"p\d+", name))


def _doubt(name: str, values: Sequence[str], with_it: _Size, without_it: _Size) -> str | None:
    """Why a column may not be a parameter, given the table's size with and without it."""
    has_minimal_pair = without_it.rows < with_it.rows
    numeric = all(is_number(value.rstrip("% ")) for value in values)
    if len(values) == with_it.grammars > 4 and without_it.grammars > 1:
        return "has another value for each grammar, as labels do"
    if (hinted_role(name) or _ANNOTATION.fullmatch(name)) and not has_minimal_pair:
        return "is named like a column of weights, labels or notes"
    if numeric and hinted_role(name) and not all(map(str.isdecimal, values)):
        return "is named like a column of weights"
    if has_minimal_pair or without_it.grammars == 1:
        return None
    if without_it.grammars == with_it.grammars:
        return "only names combinations of the other columns, as labels do"
    if numeric:
        return "could hold weights or numbering"
    if len(values) > 3 and with_it.grammars < without_it.grammars * len(values):
        return "could hold remarks on the rows"
    return None


def doubtful_values(space: Space) -> Iterator[tuple[str, str, str]]:
    """Each value that may be a slip for another, as its parameter, itself and the value that is likely."""
    for p, (name, values) in enumerate(space.parameters.items()):
        if _is_numbered(name) and all(re.fullmatch(r"0|[1-9]\d*", value) for value in values):
            continue
        grammars = np.bincount(space.settings[:, p])
        rows = np.bincount(space.settings[:, p], space.language_size[space.language_of])
        for slip, meant in _similar_pairs(values):
            if (rows[slip], -slip) > (rows[meant], -meant):  # the rarer is the slip, or else the later
                continue
            if not (is_number(values[slip]) and is_number(values[meant])):
                is_rare = len(values) > 2 and grammars[slip] < grammars.max()
                if not (is_rare or rows[slip] == 1 < rows[meant]) or _contrast(space, p, slip, meant):
                    continue
            yield name, values[slip], values[meant]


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
