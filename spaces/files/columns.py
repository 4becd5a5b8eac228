"""Tables in CSV, TSV and xlsx files, read as columns.

A column is dictionary-encoded: it is held as its distinct cells and a code for each row, so whatever is
done to a cell is done once, however many rows repeat it.
"""

import logging
import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count, islice, zip_longest
from operator import methodcaller
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import InputError
from learnability.spaces.files import cells
from learnability.spaces.files.grids import Delimited, Grid, Row
from learnability.spaces.files.headings import FORM_HEADINGS, role_of, singular
from learnability.spaces.files.text import Source, notice
from learnability.spaces.grammars import tidy
from learnability.spaces.limits import within

_NO_ROWS = "there are no rows below the header. Add some."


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


@dataclass(frozen=True)
class Sheet:
    """Some columns of a grid, by position, with cleaned cells and without empty rows."""

    grid: Grid
    start: int  # the position in the grid of the first row
    header: Sequence[str]  # with no heading filled in, if the grid has no header
    columns: dict[int, Column]
    lines: NDArray[np.integer]  # where each row begins
    commented: Sequence[int]  # the lines that begin as comments do, unless every first cell does
    numerals: Mapping[int, int]  # for each unread column of notes, the first line with digits alone

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def titles(self) -> list[Row]:
        """The rows above the header or, if there is none, above the first row."""
        return self.grid.head[: self.start - any(self.header)]

    def name(self, k: int) -> str:
        """What a message calls column `k`."""
        return f"column {self.header[k] or k + 1!r}"

    def header_error(self, message: str) -> InputError:
        """An error that names the line of the header."""
        return InputError(message, self.grid.path, self.grid.head[len(self.titles)].line)

    def error(self, message: str, k: int, rows: Mask) -> InputError:
        """An error that names the line of the cell in column `k` of the first of these rows."""
        return InputError(message, self.grid.path, self.grid.line_of(int(self.lines[rows.argmax()]), k))

    def error_at(self, message: str, k: int, value: str) -> InputError:
        """An error that names the first line on which column `k` holds a value."""
        spellings = {text for text in self.columns[k].values if tidy(text) == tidy(value)}
        return self.error(message, k, self.columns[k].holding(spellings))

    def without(self, rows: Mask) -> "Sheet":
        """The sheet without these rows."""
        if not rows.any():
            return self
        columns = {k: column.only(~rows) for k, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[~rows])

    def narrowed(self, keep: Collection[int]) -> "Sheet":
        """The sheet with only these columns, and without rows that leave them empty or repeat the header."""
        sheet = replace(self, columns={k: self.columns[k] for k in keep})
        sheet = sheet.without(_cells_among(sheet, [""]) == len(sheet.columns))
        if not len(sheet := sheet.without(_repeated_headers(sheet))):
            raise InputError(_NO_ROWS, self.grid.path, self.grid.head[-1].line)
        return sheet

    def check_titles(self, needed: Sequence[int]) -> None:
        """Refuse a row above the header that fills the needed columns, or has one of their cells in place."""
        for row in self.titles:
            filled = [k for k in needed if row.cell(k)]
            is_familiar = any(row.cell(k) in self.columns[k].values for k in filled if k in self.columns)
            if row.filled > 1 and (len(filled) == len(needed) or is_familiar):
                problem = "this looks like a row of the table, but the header is below it."
                remedy = "Move the header to the top, or delete this row."
                raise InputError(f"{problem} {remedy}", self.grid.path, row.line)

    def continuations(self, grids: Sequence[Grid], needed: Sequence[int]) -> Iterator[Grid]:
        """The other grids with a row like ours, which has a known cell in place, or one of each column."""
        known = {k: {singular(self.header[k]), *self.columns[k].values} for k in needed}

        def is_alike(row: Row) -> bool:
            in_place = all(map(row.cell, needed)) and any(row.cell(k) in known[k] for k in needed)
            return in_place or not any(
                known[k].isdisjoint([*row.cells, *map(singular, row.cells)]) for k in needed
            )

        return (grid for grid in grids if grid is not self.grid and any(map(is_alike, grid.cleaned_rows())))

    def check_comments(self, exempt: Collection[int]) -> None:
        """Refuse a row that may be commented out, unless its first column is among the `exempt` ones."""
        if 0 not in exempt and (rows := np.isin(self.lines, self.commented)).any():
            problem = "this row may be commented out, but would be read. Delete it, or the mark before it."
            raise self.error(problem, 0, rows)

    def check_spill(self, k: int, used: Collection[int]) -> None:
        """Refuse digits in the notes beside a column of numbers, as an unquoted `1,200` leaves them."""
        if k + 1 in self.numerals and k + 1 not in used:
            problem = f"a comma may have split a number, and left its last digits in {self.name(k + 1)}."
            remedy = "Write it like 1200 or 0.5 or, if the digits are a note, put a word before them."
            raise InputError(f"{problem} {remedy}", self.grid.path, self.numerals[k + 1])

    def text(self, k: int, what: str, gaps: bool = False) -> Column:
        """A column of text, in which an empty cell is an error unless it may have `gaps`."""
        for value in self.columns[k].values:
            if not value and not gaps:
                raise self.error_at(f"{what} is empty. Fill it in, or delete the row.", k, value)
            if problem := cells.fault(value):
                raise self.error_at(problem, k, value)
        return self.columns[k]

    def forms(self, k: int, gaps: bool = False) -> Column:
        """A column with one form in each cell."""
        column = self.text(k, "the form", gaps)
        within("forms", len(column.values))
        for value in column.values:
            if "\n" in value:
                problem = f"{value[:80]!r} looks like several forms. Give each one line and a row of its own."
                raise self.error_at(problem, k, value)
        return column

    def names(self, k: int, what: str, remedy: str = "further apart", rest: Sequence[int] = ()) -> Column:
        """A column of names, in which one word in several letter cases takes its commonest spelling.

        Other lookalikes are an error, as are spellings that contrast in rows where the `rest` are the same.
        """
        column = self.text(k, what)
        column = column.renamed(map(tidy, column.values))
        usual: dict[str, str] = {}
        for code in np.argsort(-np.bincount(column.codes), kind="stable").tolist():
            usual.setdefault(column.values[code].casefold(), column.values[code])
        respelt = [(name, value) for value in column.values if (name := usual[value.casefold()]) != value]
        merged = column.renamed(usual[value.casefold()] for value in column.values)
        others = [self.columns[other] for other in rest if other != k]
        may_contrast = respelt and others and (len(usual) == 1 or not determines([*others, merged], column))
        doubtful = [pair for pair in respelt if may_contrast or not cells.is_recased(*pair)]
        for twin, name in chain(doubtful, cells.lookalikes(usual.values())):
            problem = f"in {what}, {twin!r} and {name!r} look like one value."
            raise self.error_at(f"{problem} Spell them alike, or {remedy}.", k, name)
        for name, value in respelt:
            notice(f"in {what}, {value!r} is read as {name!r}.", self.grid.path)
        return merged

    def numbers(self, k: int, what: Literal["weight", "count"], gaps: bool = False) -> Floats:
        """A column of positive weights, or of counts, which may be 0. With `gaps`, an empty cell is 0."""
        values, codes = self.columns[k]
        texts = [value or "0" for value in values] if gaps else values
        if all(value.endswith("%") for value in values):
            texts = [value[:-1].rstrip() for value in values]
        try:
            found: Floats = np.array(cells.numbers(texts, self.grid.point_is_decimal(texts, what)))[codes]
        except ValueError as error:
            self.text(k, f"the {what}", gaps)  # which has better words for a gap or an error value
            text, reason = error.args
            value = values[texts.index(text)]
            raise self.error_at(f"the {what} {value!r} {reason}", k, value) from None
        too_small = found < 0 if what == "count" else found <= 0
        if (bad := too_small | ~np.isfinite(found)).any():
            problem = f"the {what} {values[codes[bad.argmax()]]!r} is not a positive, finite number."
            raise self.error(f"{problem} Correct it, or leave out a form that never occurs.", k, bad)
        return found

    def report(self, reading: str, used: Collection[int], left_out: Sequence[str]) -> None:
        """Say in one line how the file was read. That is a warning if any part of it was passed over."""
        blank = [k for k, column in self.columns.items() if not any(column.values)]
        unread = [self.name(k) for k in range(len(self.header)) if k not in used and k not in blank]
        lines = [f"line {row.line} ({' '.join(filter(None, row.cells))[:60]!r})" for row in self.titles]
        if passed_over := [listed(part, 20) for part in (lines, [*unread, *left_out]) if part]:
            notice(f"{reading}. Passed over: {', '.join(passed_over)}.", self.grid.path)
        else:
            notice(f"{reading}.", self.grid.path, logging.INFO)


def grids_of(path: Path, encoding: str | None, separators: Sequence[str] = ("\t", ";", ",")) -> list[Grid]:
    """The ways to see a file as rows. Each has at least one row."""
    source = Source.of(path)
    with source.binary() as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError("this is an old .xls workbook, or has a password. Save it as .xlsx.", path)
    if magic == b"PK\x03\x04":
        from learnability.spaces.files.workbooks import worksheets

        grids = worksheets(source)
    else:
        encoding = source.encoding(encoding)
        grids = [Delimited(source, separator, encoding) for separator in separators]
    if not any(grid.head for grid in grids):
        for grid in grids:
            next(grid.rows(), None)  # raises whatever kept it from having a first row
        raise InputError("the file is empty. Check that it was saved.", path)
    return [grid for grid in grids if grid.head]


def read_sheet(
    grid: Grid, start: int, header: Sequence[str], used: list[int], also: Sequence[int] = ()
) -> Sheet:
    """Read some columns from row number `start` on. No row may have more cells than the header.

    The `used` columns decide the result, so none of their cells may be hidden.
    """
    keep, width = list(dict.fromkeys([*used, *also])), len(header)
    if used:
        grid.check_shown(grid.head[start - any(header)].line, used)
    code_of: dict[int, dict[str, int]] = {k: defaultdict(count().__next__) for k in keep}
    codes: dict[int, list[NDArray[np.integer]]] = {k: [] for k in keep}
    lines, first_cells = array("i"), 0
    commented: list[int] = []
    numerals: dict[int, int] = {}
    by_commas = isinstance(grid, Delimited) and grid.separator == ","
    unread = [k for k in range(1, width) if by_commas and k not in used]
    rows = islice(grid.rows(), start, None)
    while chunk := dict(islice(rows, 500)):  # few enough rows to stay in the processor's cache
        lines.extend(chunk)
        within("rows in a table", len(lines))
        transposed = list(zip_longest(*chunk.values(), [""] * width, fillvalue=""))
        if any(map(str.strip, chain.from_iterable(transposed[width:]))):
            line = next(line for line, row in chunk.items() if any(map(str.strip, row[width:])))
            problem = f"this row has more cells than the table's {width}. Give every column a name, and put"
            raise InputError(f"{problem} quotes round a cell that holds the separator.", grid.path, line)
        if by_commas and len(transposed) > width and (line := _split_number(chunk, width)):
            problem = "a comma may have split a number, since this row has more cells than others."
            raise InputError(f"{problem} Write it like 1200, or delete the last comma.", grid.path, line)
        first_cells += sum(map(bool, transposed[0]))
        commented += compress(chunk, map(methodcaller("startswith", cells.COMMENT_MARKS), transposed[0]))
        for k in unread:
            digits = list(compress(chunk, map(str.isdecimal, transposed[k])))
            if digits and (role_of(header[k]) == "note" or not _are_numbers(transposed[k][:-1])):
                numerals.setdefault(k, digits[0])
        for k, known in code_of.items():
            smallest = np.min_scalar_type(len(known) + len(chunk))
            codes[k].append(np.fromiter(map(known.__getitem__, transposed[k]), smallest, len(chunk)))
            within("distinct cells in a column", len(known))
    if not lines:
        raise InputError(_NO_ROWS, grid.path, grid.head[-1].line)
    columns = {k: _cleaned(list(code_of.pop(k)), np.concatenate(codes.pop(k))) for k in keep}
    commented = commented if len(commented) < first_cells else []
    return Sheet(grid, start, header, columns, np.asarray(lines), commented, numerals).narrowed(keep)


def _split_number(rows: Mapping[int, list[str]], width: int) -> int:
    """The line of a row with an extra, empty cell that may come of an unquoted `1,200`, or else 0."""
    usual = max(width, min(map(len, rows.values())))
    long = (line for line, row in rows.items() if len(row) > usual)
    return next((line for line in long if re.search(r",\d{1,3},\d{3},", "," + ",".join(rows[line]))), 0)


def _are_numbers(texts: Sequence[str]) -> bool:
    """Whether every one of some cells, as they were saved, begins with a digit or a sign."""
    return all(text and text[0] in "0123456789+-." for text in texts)


def _cleaned(values: list[str], codes: NDArray[np.integer]) -> Column:
    """A column with each cell cleaned. Plain numbers need no cleaning, and may be millions."""
    column = Column(values, codes)
    return column if cells.are_plain_numbers(values) else column.renamed(map(cells.cleaned, values))


def _cells_among(sheet: Sheet, texts: Collection[str]) -> Indices:
    """How many cells of each row are among some texts in lower case."""
    total = np.zeros(len(sheet), np.intp)
    for column in sheet.columns.values():
        if found := {value for value in column.values if value.casefold() in texts}:
            total += column.holding(found)
    return total


def _repeated_headers(sheet: Sheet) -> Mask:
    """The rows that repeat the header in any letter case, as when two files are joined.

    A header with other columns, or in another order, is an error: the rows below it would be misread.
    """
    headings = [heading.casefold() for heading in sheet.header]
    compared = [k for k in sheet.columns if role_of(headings[k]) not in ("note", "id")] or sheet.columns
    repeats = np.full(len(sheet), any(headings))
    for k, column in sheet.columns.items():
        if k in compared and repeats.any():
            repeats &= column.holding({value for value in column.values if value.casefold() == headings[k]})
    if "form" in headings and (with_form := (_cells_among(sheet, FORM_HEADINGS) > 0) & ~repeats).any():
        altered = with_form & (_cells_among(sheet, set(headings) - {*FORM_HEADINGS, ""}) > 0)
        if altered.any():
            problem = "this looks like a second header, with other columns than the first."
            raise sheet.error(f"{problem} Give all rows the same columns, and delete it.", 0, altered)
    return repeats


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


def listed(items: Sequence[str], most: int = 8) -> str:
    """The first few of some items, for a message."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
