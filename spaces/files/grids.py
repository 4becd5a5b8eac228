"""A file as rows of cells, before anything is known about its header.

A file can be seen as several *grids*: a text file as one for each separator, and a workbook as one for
each worksheet. A reader picks the grid whose first rows make sense to it.
"""

import csv
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.files.cells import cleaned
from learnability.spaces.files.text import Source
from learnability.spaces.limits import LIMITS, within

HEAD = 200  # the number of rows among which a header is looked for
BAD_QUOTE = (
    "a cell that begins with a quotation mark must end with one, and be under 131,072 characters. "
    'To begin a form with ", write it like """ta ta".'
)


class Row(NamedTuple):
    """A row of a grid: the line on which it begins, and its cleaned cells."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells that are not empty."""
        return sum(map(bool, self.cells))

    def cell(self, k: int) -> str:
        """The cell in column `k`, which is empty past the end of the row."""
        return self.cells[k] if k < len(self.cells) else ""


@dataclass(frozen=True)
class Grid(ABC):
    """One way to see a file as rows."""

    source: Source

    @property
    def path(self) -> Path:
        """The file's path."""
        return self.source.path

    @abstractmethod
    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The first line and the cells, as they were saved, of each row that has something in it."""

    def point_is_decimal(self, cells: Sequence[str], what: str) -> bool:
        """Whether `1.200` can only mean 1.2 among these cells, each of which is a weight or a count."""
        return True

    def line_of(self, line: int, k: int) -> int:
        """The line of the cell in column `k` of the row that begins on `line`."""
        return line

    def left_out(self, candidates: Iterable["Grid"]) -> list[str]:
        """Name the parts of the file outside this grid. Fail if another of the `candidates` is one."""
        return []

    def check_shown(self, first_line: int, columns: Collection[int]) -> None:
        """Refuse a cell of these columns, from a line on, that a spreadsheet hides or strikes through."""
        return

    def cleaned_rows(self) -> Iterator[Row]:
        """The rows with their cells cleaned, and without empty cells on the right."""
        for line, saved in self.rows():
            cells = [cleaned(cell).replace("\n", " ") for cell in saved]
            while cells and not cells[-1]:
                cells.pop()
            yield Row(line, cells)

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, up to any fault. They serve to find the header, and never to judge a column."""
        rows: list[Row] = []
        try:
            rows.extend(islice(self.cleaned_rows(), HEAD))
        except LimitError:
            raise
        except InputError:
            pass  # this may only be the wrong separator; if not, reading the whole grid raises it again
        return rows


@dataclass(frozen=True)
class Delimited(Grid):
    """A text file that is cut at a separator. If the separator is empty, each line is one cell."""

    separator: str
    encoding: str

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        with self.source.text(self.encoding) as file:
            if not self.separator:
                yield from ((line, [text.strip()]) for line, text in enumerate(file, 1) if text.strip())
                return
            padded = re.compile(rf'("(?:[^"]|"")*+")(?: +(?={self.separator}|$))?')  # spaces after a quote
            lines = (padded.sub(r"\1", text) if '" ' in text else text for text in file)
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
            line, max_columns = 1, LIMITS["columns"]
            try:
                for cells in reader:
                    if len(cells) > max_columns:
                        within("columns", len(cells), "Check the line ends.", self.path, line)
                    if reader.line_num > line and self._swallows_a_row(cells):
                        raise csv.Error
                    if any(map(str.strip, cells)):
                        yield line, cells
                    line = reader.line_num + 1
            except csv.Error:
                raise InputError(BAD_QUOTE, self.path, line) from None

    def _swallows_a_row(self, cells: list[str]) -> bool:
        """Whether a cell of several lines has a row's worth of separators, as after a stray quote."""
        return any("\n" in cell.rstrip() and cell.count(self.separator) >= len(cells) - 1 for cell in cells)

    def point_is_decimal(self, cells: Sequence[str], what: str) -> bool:
        # Tabs and semicolons are what countries with a decimal comma save, and 1.2 is an odd count.
        return self.separator == "," and what == "weight" and "," not in "".join(cells)

    def line_of(self, line: int, k: int) -> int:
        cells = next(cells for first_line, cells in self.rows() if first_line == line)
        return line + sum(cell.count("\n") for cell in cells[:k])
