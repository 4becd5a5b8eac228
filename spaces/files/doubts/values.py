"""Signs that a value in a table is a slip, or stands for several, and so makes a grammar of its own."""

import re
from collections.abc import Iterator
from itertools import permutations
from math import prod

import numpy as np

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.files.cells import COMMENT_MARKS, is_number
from learnability.spaces.files.doubts import words
from learnability.spaces.files.doubts.contrasts import Contrasts
from learnability.spaces.space import Space

MAX_VALUES = 9  # in a column with more, one odd value is no sign of a slip
_SEVERAL = "may stand for other values, each of which needs a row of its own"


def doubtful_values(space: Space) -> Iterator[tuple[str, str, str]]:
    """Each value that may not be meant as one of its own, as its parameter, itself and the reason."""
    if len(space.parameters) > 1 and np.all(_not_applicable(space), axis=0).any():  # a grammar with no value
        name, values = next(iter(space.parameters.items()))
        yield name, next(filter(words.is_not_applicable, values)), _SEVERAL
    for p, (name, values) in enumerate(space.parameters.items()):
        is_numbered = re.fullmatch(r"p\d+", name) and all(re.fullmatch(r"0|[1-9]\d*", v) for v in values)
        if len(values) == 1 or is_numbered:  # as in the counterexamples that we write
            continue
        column = Contrasts(space, p)
        for find in (_wildcards, _misspellings, _variants, _strays):
            for v, reason in find(space, name, column):
                yield name, values[v], reason


def controlling_values(space: Space, name: str) -> set[int]:
    """The values of a parameter with which some other parameter does not apply."""
    own = _settings(space, name)
    found = set()
    for idle in _not_applicable(space):
        found |= set(own[idle].tolist()) - set(own[~idle].tolist())
    return found


def _not_applicable(space: Space) -> list[Mask]:
    """For each parameter, the grammars in which it does not apply."""
    return [
        np.array(list(map(words.is_not_applicable, values)))[space.settings[:, p]]
        for p, values in enumerate(space.parameters.values())
    ]


def _settings(space: Space, name: str) -> Indices:
    """Each grammar's value of a parameter."""
    return space.settings[:, list(space.parameters).index(name)]


def _grammars(space: Space, name: str) -> Indices:
    """The number of grammars that have each value of a parameter."""
    return np.bincount(_settings(space, name))


def _rows(space: Space, name: str) -> Floats:
    """The number of rows that have each value of a parameter. For patterns, a class of forms is one row."""
    if space.complete:
        sizes = space.language_size[space.language_of]
    else:
        sizes = np.bitwise_count(space.generated).sum(axis=1, dtype=np.intp)
    return np.bincount(_settings(space, name), sizes).astype(np.float64)


def _wildcards(space: Space, name: str, column: Contrasts) -> Iterator[tuple[int, str]]:
    """The values that may stand for others, or for none.

    `both` is a value of its own if it shares forms with the others. `n/a` is one if it stands where no other
    does, as it will for a parameter that depends on another.
    """
    values = space.parameters[name]
    for v, value in enumerate(values):
        if value.startswith(COMMENT_MARKS) and not all(other.startswith(COMMENT_MARKS) for other in values):
            yield v, "may begin a row that is commented out"
        elif words.is_not_applicable(value):
            if len(values) > 2 and value != "NA" and column.of(v):  # NA may be noun and adjective
                yield v, _SEVERAL
        elif words.stands_for_others(value, values) or (
            words.may_mean_any(value) and not any(contrast.shares for contrast in column.of(v))
        ):
            yield v, _SEVERAL


def _misspellings(space: Space, name: str, column: Contrasts) -> Iterator[tuple[int, str]]:
    """The values that are spelt nearly as a commoner one is, or mean the same, and have no minimal pair."""
    values, rows, grammars = space.parameters[name], _rows(space, name), _grammars(space, name)
    # Of two values, the likelier is the commoner, or else a word like yes, or else the earlier.
    likelihood = [(rows[v], words.are_yes_or_no([value]), -v) for v, value in enumerate(values)]
    for slip, meant in words.similar_pairs(values):
        if likelihood[slip] > likelihood[meant]:
            continue
        typed, usual = values[slip], values[meant]
        is_same = (is_number(typed) and is_number(usual)) or words.bare(typed) == words.bare(usual)
        is_rare = (len(values) > 2 and grammars[slip] < grammars.max()) or rows[slip] == 1 < rows[meant]
        is_likely = is_rare or (len(usual) > 4 and typed[0] == usual[0])
        if is_same or (is_likely and not any(contrast.shares for contrast in column.of(slip, meant))):
            yield slip, f"may be a slip for {usual!r}"


def _variants(space: Space, name: str, column: Contrasts) -> Iterator[tuple[int, str]]:
    """The values that may be another's second name, since the two are in complementary distribution.

    That is so if one spells the other, as `iambic` does `iamb`, or if together they fill a table's only gaps.
    """
    values, rows = space.parameters[name], _rows(space, name)
    if not 2 < len(values) <= MAX_VALUES:
        return
    combinations = prod(map(len, space.parameters.values()))
    would_be_full = len(space) == combinations // len(values) * (len(values) - 1) >= 8
    is_dependent = controlling_values(space, name) or any(map(words.is_not_applicable, values))
    for slip, meant in permutations(np.argsort(rows, kind="stable").tolist(), 2):
        shorter, longer = sorted([words.bare(values[slip]), words.bare(values[meant])], key=len)
        is_spelt = len(shorter) > 2 and re.search(rf"\b{re.escape(shorter)}", longer)
        is_likely = rows[slip] <= rows[meant] and (is_spelt or (would_be_full and not is_dependent))
        if is_likely and not column.of(slip, meant):
            yield slip, f"may be a slip for {values[meant]!r}, since the two never contrast"


def _strays(space: Space, name: str, column: Contrasts) -> Iterator[tuple[int, str]]:
    """The values that stand apart from the rest, and that are not related to each of them.

    Such a value has one row or one grammar where the rest have more, or is a third beside two opposites. If
    it is odd in two of those ways, then no relation excuses it.
    """
    values, rows, grammars = space.parameters[name], _rows(space, name), _grammars(space, name)
    if not 2 < len(values) <= MAX_VALUES:
        return
    shows_relations = any(contrast.is_related for contrast in column.of(int(grammars.argmax())))
    poles, controlling = words.opposites(values, binary=not shows_relations), controlling_values(space, name)
    for v, value in enumerate(values):
        if v in controlling or (words.is_not_applicable(value) and not column.of(v)):
            continue
        rest = [other for other in range(len(values)) if other != v]
        related = {other: [c.is_related for c in column.of(v, other)] for other in rest}
        has_one_row = rows[v] == 1 and rows[rest].min() > 2 and rows.sum() >= 1.5 * len(space)
        has_one_grammar = grammars[v] == 1 < grammars[rest].min() and shows_relations
        is_third = bool(poles) and v not in poles and not is_number(value)
        is_unrelated = any(found and not any(found) for found in related.values())
        if np.count_nonzero([has_one_row, has_one_grammar, is_third or is_unrelated]) > 1:
            yield v, "may be a slip for another value, since so few rows have it"
        is_lack = value == "none" and not words.opposites(values, binary=True)  # beside prefix and suffix
        if is_third and not is_lack and not all(any(related[pole]) for pole in poles):
            yield v, "may stand for other values, or be a slip for another"
