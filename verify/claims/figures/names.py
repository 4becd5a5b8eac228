"""The names of figures, and how a stated name finds the computed one."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from numbers import Number

import numpy as np

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.cells import appearance
from learnability.spaces.files.toml import GROUPED
from learnability.spaces.grammars import tidy

_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,9})?")
_FRACTION = re.compile(r"[+-]?[0-9]{1,99}/[1-9][0-9]{0,99}")


class Name(str):
    """The text of a key, or of the cells that identify a row, which knows its numbers and truth values."""

    is_value: list[bool]  # for each word; any other is text, in which 010 is not 10

    @classmethod
    def of(cls, *parts: object) -> "Name":
        """The name that these values make."""
        name = cls(" ".join(map(str, parts)))
        name.is_value = [
            isinstance(part, Number | np.bool_) for part in parts for _ in tidy(str(part)).split()
        ]
        return name


def matched(stated: Iterable[str], computed: Iterable[str], prefix: str) -> Iterator[tuple[str, str]]:
    """Each stated name with the computed one that it means, however it spells a number or a truth value.

    >>> list(matched(["0.10 TRUE"], [Name.of(0.1, False), Name.of(0.1, True)], ""))
    [('0.10 TRUE', '0.1 True')]
    """
    names, by_value = dict.fromkeys(computed), defaultdict(list)
    for name in names:
        by_value[_values(name)].append(name)
    taken: dict[str, str] = {}
    for key in stated:
        meant = [key] if key in names else [name for name in by_value[_values(key)] if _spells(key, name)]
        if len(meant) != 1:
            hint = unknown_name("name", key, names).message.removeprefix(f"unknown name {key!r}.")
            raise InputError(f"the function computes no figure {f'{prefix} {key}'.strip()!r}.{hint}")
        if (first := taken.setdefault(meant[0], key)) != key:
            raise InputError(f"{first!r} and {key!r} name the same figure. Keep one.")
        yield key, meant[0]


def _spells(stated: str, name: str) -> bool:
    """Whether a stated name has the same text as a computed one whose words have the same values."""
    pairs = list(zip(tidy(stated).split(), tidy(name).split(), strict=True))
    is_value = name.is_value if isinstance(name, Name) else [False] * len(pairs)
    return all(free or one == other for (one, other), free in zip(pairs, is_value, strict=True))


def differ_in_spelling(one: str, other: str) -> bool:
    """Whether two texts differ, but only in their typography, or in how they write a number or a grammar.

    Digits alone may be a pattern, so 010 is not a spelling of 10.

    >>> differ_in_spelling("p 0.5", "P 0.50"), differ_in_spelling("010", "10")
    (True, False)
    """
    if tidy(one) == tidy(other):
        return False
    if _typed(one) == _typed(other):
        return True
    if _values(one) != _values(other):
        return False
    words = zip(tidy(one).split(), tidy(other).split(), strict=True)
    return not any(a != b and a.isdigit() and b.isdigit() for a, b in words)


def _typed(text: str) -> list[str]:
    """A text in plain type, and without spaces at its commas. A grammar's values are put in order."""
    parts = re.sub(" ?([,=]) ?", r"\1", appearance(tidy(text))).split(",")
    return sorted(parts) if all("=" in part for part in parts) else parts


def _values(name: str) -> tuple[Hashable, ...]:
    return tuple(map(_value, tidy(name).lower().split()))


def _value(word: str) -> Hashable:
    """The number that a word spells, or else the word. A comma that may mark thousands spells none."""
    number = word.replace("−", "-").replace(",", ".")
    if _DECIMAL.fullmatch(number) and not ("," in word and GROUPED.fullmatch(number)):
        return Decimal(number)
    return Fraction(number) if _FRACTION.fullmatch(number) else word
