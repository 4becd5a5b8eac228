"""Tables in CSV, TSV and xlsx files, read as columns.

A column is held as its distinct cells and a code for each row, so whatever is done to a cell is done
once, however many rows repeat it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Literal

import numpy as np

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import InputError
from learnability.spaces.files import cells
from learnability.spaces.files.delimited import Delimited
from learnability.spaces.files.grids import Codes, Column, Grid, Irregular
from learnability.spaces.files.text import Source, notice
from learnability.spaces.limits import within


@dataclass(frozen=True)
class Sheet:
    """Some columns of the rows below a header, cleaned. Empty rows and repeats of the header are gone."""

    grid: Grid
    skip: int  # the rows above the first
    columns: dict[int, Column]
    kept: Mask  # which of the grid's rows from there on are still here

    def error(self, message: str, rows: Mask) -> InputError:
        """An error that names the line of the first of these rows."""
        position = self.skip + int(np.flatnonzero(self.kept)[rows.argmax()])
        return InputError(message, self.grid.path, next(islice(self.grid.rows(), position, None)).line)

    def without(self, rows: Mask) -> "Sheet":
        """The other rows."""
        if not rows.any():
            return self
        kept = self.kept.copy()
        kept[kept] = ~rows
        return Sheet(self.grid, self.skip, {k: c.only(~rows) for k, c in self.columns.items()}, kept)

    def holding(self, k: int, value: str) -> Mask:
        """The rows with this value in column `k`."""
        return self.columns[k].where([cell == value for cell in self.columns[k].values])

    def text(self, k: int, if_empty: str) -> Column:
        """A column of text. An empty cell is an error with the message `if_empty`, if there is one."""
        for value in self.columns[k].values:
            if problem := cells.fault(value) if value else if_empty:
                raise self.error(problem, self.holding(k, value))
        return self.columns[k]

    def named(self, k: int, name: str, parameter: bool = False) -> Column:
        """A column of names. Those that differ only in letter case take their commonest spelling."""
        remedy = "Give every row a value" + ", or delete the column if it is not a parameter" * parameter
        column = self.text(k, f"{name} is empty in this row. {remedy}.")
        rows = dict(zip(column.values, np.bincount(column.codes).tolist(), strict=True))
        spellings, alike = defaultdict(list), dict[str, str]()
        for value in sorted(rows, key=lambda value: -rows[value]):
            spellings[value.casefold()].append(value)
        for usual, *others in spellings.values():
            if others and parameter and len(spellings) == 1:
                problem = f"{usual!r} and {others[0]!r} differ only in case, which leaves {name} one value."
                raise self.error(f"{problem} Spell them apart, or alike.", self.holding(k, others[0]))
            if others:
                notice(f"in {name}, {', '.join(map(repr, others))} is read as {usual!r}.", self.grid.path)
            if (first := alike.setdefault(cells.look(usual), usual)) != usual:
                problem = f"in {name}, {first!r} and {usual!r} look like one value."
                raise self.error(f"{problem} Spell them alike, or further apart.", self.holding(k, usual))
        return column.renamed(spellings[value.casefold()][0] for value in column.values)

    def numbers(self, k: int, what: Literal["weight", "count"], empty: str = "") -> Floats:
        """A column of positive weights, or of counts, which may be 0. An empty cell reads as `empty`."""
        values, codes = [value or empty for value in self.columns[k].values], self.columns[k].codes
        try:
            found = np.array(cells.numbers(values, self.grid.point_is_decimal(values, what)))[codes]
        except cells.Unreadable as error:
            value = values[error.args[0]]
            problem = f"{value!r} {error.args[1]}" if value else "is empty. Fill it in, or delete the row."
            raise self.error(f"the {what} {problem}", self.holding(k, value)) from None
        if (bad := ~np.isfinite(found) | (found < 0 if what == "count" else found <= 0)).any():
            problem = f"the {what} {values[codes[bad.argmax()]]!r} is not a positive, finite number."
            raise self.error(f"{problem} Correct it, or leave out a form that never occurs.", bad)
        return found


def views(path: Path, encoding: str | None, separators: Sequence[str] = ("\t", ";", ",")) -> list[Grid]:
    """The ways to see a file as rows, each with at least one row."""
    source = Source.of(path)
    with source.binary() as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError(
            "this workbook is in the old .xls format, or has a password. Save it as .xlsx.", path
        )
    if magic == b"PK\x03\x04":
        from learnability.spaces.files.workbooks import worksheets

        grids = worksheets(source)
    else:
        name = source.encoding(encoding)
        grids = [Delimited(source, separator, name) for separator in separators]
    if not any(grid.head for grid in grids):
        for grid in grids:
            next(grid.rows(), None)  # raises whatever kept it from having a first row
        raise InputError("the file is empty. Check that it was saved.", path)
    return [grid for grid in grids if grid.head]


def only_worksheet(candidates: Sequence[Grid]) -> None:
    """Refuse to choose among several worksheets that could each be the one that is meant."""
    if len(candidates) > 1 and not isinstance(candidates[0], Delimited):
        titles = " and ".join(repr(grid.name) for grid in candidates[:5])
        raise InputError(f"the worksheets {titles} each hold a table. Hide all but one.", candidates[0].path)


def read_sheet(grid: Grid, skip: int, width: int, keep: Sequence[int], header: Sequence[str] = ()) -> Sheet:
    """Columns `keep` of the rows after the first `skip`. No row may have more than `width` cells."""
    try:
        columns = _gathered(grid.quick_pieces(skip, width, keep), len(keep))
    except Irregular:
        columns = _gathered(grid.pieces(skip, width, keep), len(keep))
    cleaned = {k: _cleaned(column) for k, column in zip(keep, columns, strict=True)}
    sheet = Sheet(grid, skip, cleaned, np.ones(len(columns[0].codes), np.bool_))
    sheet = sheet.without(_rows_like(sheet, [""] * width) | _rows_like(sheet, header))
    if not sheet.kept.any():
        raise InputError("there are no rows below the header. Add some.", grid.path, grid.head[-1].line)
    return sheet


def _cleaned(column: Column) -> Column:
    """Bare numbers need no cleaning, and may be millions."""
    return column if cells.bare(column.values) else column.renamed(map(cells.cleaned, column.values))


def _rows_like(sheet: Sheet, row: Sequence[str]) -> Mask:
    same = np.full(len(sheet.kept), bool(row))
    for k in sorted(sheet.columns, key=lambda k: len(sheet.columns[k].values)):
        if same.any():
            same &= sheet.holding(k, row[k])
    return same


def _gathered(chunks: Iterable[list[Column]], width: int) -> list[Column]:
    """Whole columns from their pieces, with codes no wider than they need be."""
    numbers: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(width)]
    parts: list[list[Codes]] = [[np.empty(0, np.uint8)] for _ in range(width)]
    rows = 0
    for pieces in chunks:
        within("rows in a table", rows := rows + len(pieces[0].codes))
        within("distinct cells in a column", max(map(len, numbers)))
        for (values, codes), known, part in zip(pieces, numbers, parts, strict=True):
            renumbered = np.fromiter(map(known.__getitem__, values), np.int64, len(values))
            part.append(renumbered.astype(np.min_scalar_type(len(known)))[codes])
    return [Column(list(known), np.concatenate(part)) for known, part in zip(numbers, parts, strict=True)]


def combinations(columns: Sequence[Column]) -> tuple[Indices, Indices]:
    """Number the distinct combinations of values: (a row that holds each, each row's combination)."""
    key, size = np.zeros(len(columns[0].codes), np.intp), 1
    for values, codes in columns:
        if size * len(values) >= 2**62:
            key, size = np.unique(key, return_inverse=True)[1], len(key)
        key *= len(values)
        key += codes
        size *= len(values)
    starts = np.flatnonzero(np.r_[True, key[1:] != key[:-1]])  # like rows mostly stand together
    _, first, kinds = np.unique(key[starts], return_index=True, return_inverse=True)
    return starts[first], np.repeat(kinds, np.diff(starts, append=len(key)))


def joined(first: Column, second: Column) -> Column:
    """Two columns as one, with a space between their cells."""
    rows, codes = combinations([first, second])
    pairs = zip(first.codes[rows].tolist(), second.codes[rows].tolist(), strict=True)
    return Column([f"{first.values[a]} {second.values[b]}" for a, b in pairs], codes)
