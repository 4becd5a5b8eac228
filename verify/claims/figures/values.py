"""Turns what a figure function returns into plain tables, lists, numbers and text."""

import sys
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from os import PathLike, fspath
from typing import Any

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.user_code import wrong_value
from learnability.verify.claims.figures.names import Name
from learnability.verify.core.results import json_fields


class Unordered(list[object]):
    """The members of a set, which are compared in any order."""


class Numbered(dict[str, object]):
    """A pandas Series whose labels may be only the old numbers of its rows, so that it may also be a list."""


class LowPrecision(float):
    """A number that was computed in single or half precision."""

    error: Fraction  # the relative error that its arithmetic explains


def comparable(value: Any) -> Any:
    """A computed value as it is compared. A missing one becomes None."""
    pandas = sys.modules.get("pandas")
    if value is None or value is np.ma.masked or (pandas and value is pandas.NA):
        return None
    if isinstance(value, complex | np.complexfloating) and value.imag == 0:
        return comparable(value.real)
    if isinstance(value, np.float32 | np.float16):
        number = LowPrecision(str(value))
        number.error = Fraction(10, 10 ** np.finfo(value).precision)
        return number
    if isinstance(value, np.generic) and not isinstance(value, np.complexfloating):
        return float(value) if isinstance(value, np.floating) else comparable(value.item())
    if isinstance(value, str | int | float | Fraction | Decimal):
        return comparable(value.value) if isinstance(value, Enum) else value
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, np.matrix):  # whose rows are matrices again
        return comparable(np.asarray(value))
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return comparable(value[()])
    if pandas and isinstance(value, pandas.Series | pandas.DataFrame):
        return _from_pandas(value)
    if is_dataclass(value):
        return _table(json_fields(value).items())
    if isinstance(value, Mapping):
        return _table(value.items())
    if isinstance(value, AbstractSet):
        return Unordered(sorted(map(comparable, value), key=lambda member: (len(str(member)), str(member))))
    if not isinstance(value, Iterable):
        raise wrong_value(value, "Make each figure a real number, a truth value, text, a list or a mapping")
    return list(map(comparable, value))


def _table(entries: Iterable[tuple[object, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in entries:
        if str(key) in table:
            raise InputError("two keys of a table are written alike, as 1 and '1' are. Rename one.")
        table[Name.of(key)] = comparable(value)
    return table


def _from_pandas(data: Any) -> object:
    """The values of a Series or the rows of a DataFrame: a list if they are numbered, or else a table."""
    numbered = data.empty or data.index.dtype.kind == "i"  # sorting or selecting rows keeps their numbers
    if data.ndim == 1:
        items = list(data.array)
    else:
        cells = zip(*(column.array for _, column in data.items()), strict=True)
        items = [_table(zip(data.columns, row, strict=True)) for row in cells]
    if not numbered or data.index.name is not None:
        return _table(zip(data.index, items, strict=True))
    if data.ndim == 1 and data.index.is_unique and list(data.index) != list(range(len(data))):
        return Numbered(_table(zip(data.index, items, strict=True)))
    return comparable(items)
