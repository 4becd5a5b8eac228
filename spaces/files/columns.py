"""Columns of cells, and what several of them show together.

A column is dictionary-encoded: it is held as its distinct cells and a code for each row, so whatever is
done to a cell is done once, however many rows repeat it.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Indices, Mask


class Column(NamedTuple):
    """A column in which row `r` holds `values[codes[r]]`."""

    values: list[str]
    codes: NDArray[np.integer]

    def cells(self) -> list[str]:
        """The cell of each row."""
        return list(map(self.values.__getitem__, self.codes.tolist()))

    def counts(self) -> dict[str, int]:
        """The number of rows that hold each value."""
        return dict(zip(self.values, np.bincount(self.codes).tolist(), strict=True))

    def holding(self, wanted: Collection[str]) -> Mask:
        """The rows that hold one of the wanted values."""
        return np.array([value in wanted for value in self.values], np.bool_).take(self.codes)

    def only(self, rows: Mask) -> "Column":
        """These rows of the column, without the values that are then unused."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        return Column(list(compress(self.values, used)), (np.cumsum(used) - 1).astype(codes.dtype)[codes])

    def renamed(self, names: Iterable[str]) -> "Column":
        """The column with a new name for each value. Values that get the same name become one."""
        code_of: dict[str, int] = {}
        new_codes = np.array([code_of.setdefault(name, len(code_of)) for name in names], self.codes.dtype)
        return Column(list(code_of), new_codes[self.codes])


def combinations(columns: Sequence[Column]) -> tuple[Indices, Indices]:
    """Number the distinct combinations of values. Return the first row of each, and each row's number."""
    key, size = np.zeros(len(columns[0].codes), np.intp), 1
    for values, codes in columns:
        if size * len(values) >= 2**62:  # renumber before the mixed-radix key overflows
            key, size = np.unique(key, return_inverse=True)[1], len(key)
        key *= len(values)
        key += codes
        size *= len(values)
    return np.unique(key, return_index=True, return_inverse=True)[1:]


def determines(columns: Sequence[Column], other: Column) -> bool:
    """Whether rows that agree in some columns always agree in another: a functional dependency."""
    return len(combinations(columns)[0]) == len(combinations([*columns, other])[0])


def joined(first: Column, second: Column) -> Column:
    """Two columns as one, with a space between their cells."""
    rows, codes = combinations([first, second])
    pairs = zip(first.codes[rows].tolist(), second.codes[rows].tolist(), strict=True)
    return Column([f"{first.values[a]} {second.values[b]}".strip() for a, b in pairs], codes)
