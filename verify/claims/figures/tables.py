"""Figures that are stated in a CSV file, and the computed rows that they are compared with."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from learnability.spaces.errors import InputError
from learnability.spaces.files.cells import cleaned
from learnability.spaces.files.grids import Grid
from learnability.spaces.files.sheet_reader import grids_of
from learnability.spaces.grammars import tidy
from learnability.spaces.user_code import wrong_value
from learnability.verify.claims.figures.names import Name

Rows: TypeAlias = dict[str, dict[str, object]]  # each row by its name, and each cell by its column


def row_name(row: Mapping[str, object], by: Sequence[str]) -> str:
    """The cells that identify a row, as one text."""
    cells = [row[column] for column in by]
    return Name.of(*(tidy(cell) if isinstance(cell, str) else cell for cell in cells))


def computed_rows(rows: object, by: Sequence[str]) -> Rows:
    """The rows that a function returned, by name."""
    if not isinstance(rows, list):
        raise wrong_value(rows, "Return a list of rows, or a pandas table after reset_index()")
    named: Rows = {}
    for row in rows:
        if not isinstance(row, dict) or not row.keys() >= set(by):
            raise wrong_value(row, f"Make each row a mapping with the keys {', '.join(by)}")
        if named.setdefault(row_name(row, by), row) != row:
            raise InputError(f"the function computes two rows {row_name(row, by)}. Add a column to `by`.")
    return named


def _titles(grid: Grid, by: Sequence[str]) -> int:
    """How many rows of a single cell stand above the header, which names the columns `by`."""
    for number, row in enumerate(grid.head):
        if set(by) <= set(row[1]):
            return number
        if row.filled > 1:
            break
    return 0


def stated_rows(path: Path, by: Sequence[str], columns: Sequence[str] | None, encoding: str | None) -> Rows:
    """The rows of a CSV file, by name, with their filled cells in `columns`, or else in all but `by`."""
    # Of the ways to cut the file into cells, take the one whose header has the most.
    grid = max(grids_of(path, encoding), key=lambda grid: grid.head[_titles(grid, by)].filled)
    if grid.left_out([grid]):
        raise InputError("this workbook has several worksheets. Keep only the figures.", path)
    first, header = grid.head[_titles(grid, by)]
    compared = columns or [column for column in header if column not in by]
    for column in [*by, *compared]:
        if header.count(column) != 1:
            how_many = "more than one" if column in header else "no"
            raise InputError(f"there is {how_many} column {column!r}. Check the header.", path, first)
    grid.check_shown(first, [header.index(column) for column in [*by, *compared]])
    named: Rows = {}
    for line, saved in islice(grid.rows(), _titles(grid, by) + 1, None):
        cells = [cleaned(cell) for cell in saved]
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise InputError(f"this row does not have {len(header)} cells. Check its commas.", path, line)
        row = dict(zip(header, cells, strict=False))
        if row_name(row, by) in named:
            raise InputError(f"the row {row_name(row, by)} is here twice. Keep one.", path, line)
        named[row_name(row, by)] = {column: row[column] for column in compared if row[column]}
    return {name: cells for name, cells in named.items() if cells}
