"""A file as rows of cells, before anything is known about its header.

A file can be seen as several *grids*: a text file as one for each separator, and a workbook as one for
each worksheet. A reader picks the grid whose first rows make sense to it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, zip_longest
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.files.cells import cleaned
from learnability.spaces.files.text import Source

HEAD = 200  # rows among which a header is looked for

Codes: TypeAlias = NDArray[np.integer]


class Column(NamedTuple):
    """Row `r` holds `values[codes[r]]`."""

    values: list[str]
    codes: Codes

    def where(self, chosen: Sequence[bool]) -> Mask:
        """The rows whose value is chosen."""
        return np.array(chosen, np.bool_)[self.codes] if any(chosen) else np.zeros(len(self.codes), np.bool_)

    def only(self, rows: Mask) -> "Column":
        """These rows, without the values that are then unused."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        values = [value for value, kept in zip(self.values, used.tolist(), strict=True) if kept]
        return Column(values, (np.cumsum(used) - 1).astype(codes.dtype)[codes])

    def renamed(self, names: Iterable[str]) -> "Column":
        """With a new name for each value. Values that get the same name become one."""
        values, renumbered = _encoded(names)
        codes = (
            self.codes if len(values) == len(renumbered) else renumbered.astype(self.codes.dtype)[self.codes]
        )
        return Column(values, codes)


class Row(NamedTuple):
    """A row that is not empty."""

    line: int  # where it begins
    cells: list[str]


class Irregular(Exception):
    """The quick reader has met something that it leaves to the careful one."""


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows."""

    source: Source
    name: str  # the separator, or the worksheet's title

    @property
    def path(self) -> Path:
        """The file."""
        return self.source.path

    def rows(self) -> Iterator[Row]:
        """The rows that have something in them, as they were saved."""
        raise NotImplementedError

    def point_is_decimal(self, cells: Sequence[str], what: str) -> bool:
        """Whether `1.200` can only mean 1.2, among these weights or counts."""
        raise NotImplementedError

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, cleaned and without empty cells on the right. They stop short of any fault."""
        rows = []
        try:
            for row in islice(self.rows(), HEAD):
                cells = [cleaned(cell) for cell in row.cells]
                width = max((k + 1 for k, cell in enumerate(cells) if cell), default=0)
                rows.append(Row(row.line, cells[:width]))
        except InputError as error:  # it may only mean that this is the wrong separator
            if isinstance(error, LimitError):
                raise
        return rows

    def pieces(self, skip: int, width: int, keep: Sequence[int]) -> Iterator[list[Column]]:
        """Columns `keep`, a few thousand rows at a time, of the rows after the first `skip`."""
        rows = islice(self.rows(), skip, None)
        while chunk := list(islice(rows, 1 + 2**16 // width)):
            columns = list(zip_longest(*(row.cells for row in chunk), fillvalue=""))
            if "".join(map("".join, columns[width:])).strip():
                line = next(row.line for row in chunk if "".join(row.cells[width:]).strip())
                raise InputError(
                    f"this row has more cells than the table's {width}. Put quotes round a cell that holds "
                    "the separator, such as a decimal comma, and give every column a name.",
                    self.path,
                    line,
                )
            yield [_encoded(columns[k] if k < len(columns) else [""] * len(chunk)) for k in keep]

    def quick_pieces(self, skip: int, width: int, keep: Sequence[int]) -> Iterator[list[Column]]:
        """The same as `pieces`, but sooner, unless it raises `Irregular`."""
        return self.pieces(skip, width, keep)


def _encoded(cells: Iterable[str]) -> Column:
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, cells), np.int32)
    return Column(list(numbers), codes)
