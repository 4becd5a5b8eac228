"""A sheet: the columns below a header, read as text, names or numbers, with errors that name their lines."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import InputError, listed
from learnability.spaces.files import cells
from learnability.spaces.files.columns import Column, determines
from learnability.spaces.files.doubts.words import is_abbreviation, is_rejection
from learnability.spaces.files.grids import Grid, Row
from learnability.spaces.files.headings import FORM_HEADINGS, role_of, singular
from learnability.spaces.files.text import notice
from learnability.spaces.grammars import tidy
from learnability.spaces.limits import within

NO_ROWS = "there are no rows below the header. Add some."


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
            raise InputError(NO_ROWS, self.grid.path, self.grid.head[-1].line)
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

    def check_notes(self, used: Collection[int]) -> None:
        """Refuse a row whose note, in a column that is not used, says that its form does not occur."""
        for k in self.columns.keys() - used:
            are_examples = singular(self.header[k]) == "example"
            for note in (note for note in self.columns[k].values if is_rejection(note, are_examples)):
                problem = (
                    f"this row's form would be read as grammatical, though {self.name(k)} says {note!r}."
                )
                raise self.error_at(f"{problem} Delete the row, or the note.", k, note)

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

        Other lookalikes are an error. Given the `rest` of a table's columns, so are spellings that contrast
        in rows where those are the same, and abbreviations, such as `pro` and `PRO`.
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
        short = [pair for pair in respelt if rest and is_abbreviation(pair[0])]
        for twin, name in chain(doubtful, short, cells.lookalikes(usual.values())):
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
