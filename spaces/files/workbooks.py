"""Reading and writing xlsx files."""

import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from functools import cache, partial
from io import BytesIO
from math import isfinite
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from learnability.spaces.errors import InputError, listed
from learnability.spaces.files.cells import DATE, UNCOMPUTED, cleaned, escaped, fault
from learnability.spaces.files.formatting import check_comments, check_formatting, comments, rich_strings
from learnability.spaces.files.grids import Grid
from learnability.spaces.files.text import Source
from learnability.spaces.limits import within

# Excel takes a typed +V2 or -wh for a formula, and saves it behind an equals sign.
_SIGNED_NAME = re.compile(r"=[-+]([^\W\d][\w ]*)")
_REFERENCE = re.compile(r"([A-Z]{1,3})\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Worksheet(Grid):
    """One worksheet of a workbook. A row's line is its number in the sheet."""

    title: str
    workbook: Callable[[bool], Any]  # opens it with the formulas' results, or as typed
    has_placeholders: bool  # whether it was saved by a program that puts 0 for every formula's result
    rich_strings: Mapping[str, Element]
    numbers_as_text: set[str] = field(default_factory=set, compare=False)  # those met so far, with a point

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        with _readable(self.source):
            result_rows = self._cells(results=True)  # read only as far as formulas need them
            for line, row in self._cells(results=False):
                within("rows in a worksheet", line, file=self.path)
                cells = [self._text(cell) for cell in row]
                if formulas := [k for k, cell in enumerate(row) if cell.data_type == "f"]:
                    results = next(cells for number, cells in result_rows if number == line)
                    width = max(k + 1 for k, cell in enumerate(row) if cell.value is not None)
                    for k in formulas:
                        cells[k] = self._formula(row[k], results[k], width)
                if any(map(str.strip, cells)):
                    yield line, cells

    def point_is_decimal(self, cells: Sequence[str], what: str) -> bool:
        # A number is stored without its marks, but one that was pasted as text is not.
        return self.numbers_as_text.isdisjoint(cells)

    def left_out(self, candidates: Iterable[Grid]) -> list[str]:
        rivals = [grid.title for grid in candidates if isinstance(grid, Worksheet) and grid is not self]
        if rivals:
            problem = f"the worksheets {self.title!r} and {rivals[0]!r} each hold a table."
            raise InputError(f"{problem} Join them, or hide all but one.", self.path)
        parts = [f"worksheet {title!r}" for title in self.workbook(False).sheetnames if title != self.title]
        with _readable(self.source):
            if commented := list(comments(self.workbook(False)[self.title])):
                parts.append(f"the comments on {listed(commented)}")
        return parts

    def check_shown(self, first_line: int, columns: Collection[int]) -> None:
        with _readable(self.source):
            check_formatting(self.workbook(False)[self.title], self.rich_strings, first_line, columns)
            check_comments(self.workbook(False)[self.title], first_line)

    def _cells(self, results: bool) -> Iterator[tuple[int, Any]]:
        """The number and the openpyxl cells of each row, with formulas or with their saved results."""
        sheet = self.workbook(results)[self.title]
        sheet.reset_dimensions()  # some programs state them wrongly, which would cut the table short
        yield from enumerate(sheet.iter_rows(), 1)

    def _formula(self, formula: Any, result: Any, width: int) -> str:
        """The saved result of a formula in a row of `width` cells, or the text that was taken for one."""
        if signed := _SIGNED_NAME.fullmatch(str(formula.value)):
            if reference := _REFERENCE.fullmatch(signed[1]):
                refers_to_nothing = column_index_from_string(reference[1]) > width
            else:
                refers_to_nothing = signed[1] not in self.workbook(False).defined_names
            if refers_to_nothing and (not result.value or result.data_type == "e"):
                return signed[0].removeprefix("=")
        is_missing = result.value is None and result.data_type == "n"
        if is_missing or (self.has_placeholders and not result.value):
            return f"{UNCOMPUTED} {formula.coordinate}"
        return self._text(result)

    def _text(self, cell: Any) -> str:
        """A cell's value, as a text file would hold it."""
        value = cell.value
        if value is None or cell.data_type == "f":
            return ""
        if cell.data_type == "e":
            return str(value) if fault(str(value)) else "#ERROR!"
        if isinstance(value, str):
            if "." in value:
                self.numbers_as_text.add(cleaned(value))
            return re.sub("\r\n?", "\n", unescape(value))
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, date | time | timedelta):
            return f"{DATE} {value}"
        if isinstance(value, int) or value.is_integer():
            digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 1  # 00 shows 1 as 01
            return str(int(value)).zfill(digits)
        return repr(value)


def worksheets(source: Source) -> list[Grid]:
    """The visible worksheets of a workbook."""
    with _readable(source), source.binary() as file:
        archive = ZipFile(file)
        unpacked = sum(member.file_size for member in archive.infolist())
        within("bytes in a file", unpacked, "That is its size when unpacked.", source.path)
        parts = {name.rpartition("/")[2]: name for name in archive.namelist()}
        # openpyxl reports this flag as set when it is absent.
        placeholders = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(parts["workbook.xml"])))
        rich = rich_strings(archive.read(parts["sharedStrings.xml"])) if "sharedStrings.xml" in parts else {}
        file.seek(0)
        workbook = cache(partial(_opened, file.read()))
        visible = [sheet.title for sheet in workbook(False).worksheets if sheet.sheet_state == "visible"]
    return [Worksheet(source, title, workbook, placeholders, rich) for title in visible]


def _opened(data: bytes, results: bool) -> Any:
    """An openpyxl workbook, with its formulas or with their saved results."""
    with warnings.catch_warnings(action="ignore"):  # about styles and features that we do not read
        return load_workbook(BytesIO(data), read_only=True, data_only=results, keep_links=False)


@contextmanager
def _readable(source: Source) -> Iterator[None]:
    """Turn any failure to read a workbook into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged archive can fail in any of openpyxl's layers
        message = f"this is not a readable xlsx workbook ({error}). Save it again as .xlsx or .csv."
        raise InputError(message, source.path) from error


def write_workbook(path: Path, sheets: Mapping[str, Iterable[Sequence[object]]]) -> None:
    """Write a workbook, given the rows of each sheet by its name."""
    workbook = Workbook(write_only=True)
    try:
        for name, rows in sheets.items():
            _fill(workbook.create_sheet(name), rows)
    finally:
        workbook.save(path)


def _fill(sheet: Any, rows: Iterable[Sequence[object]]) -> None:
    """Add rows to a worksheet, in which text is stored as text, whatever it looks like."""
    remedy = "Write a .csv file instead."

    def stored(value: object) -> object:
        if isinstance(value, float):  # openpyxl would round it to 16 digits
            number = WriteOnlyCell(sheet, repr(float(value)))
            number.data_type = "n" if isfinite(value) else "s"
            return number
        if not isinstance(value, str):
            return value
        within("characters in a cell", len(value), remedy)
        value = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", value)  # text that looks like an escape
        if not value.startswith(("=", "+", "-", "@", "#")) and "'" not in value:
            return value
        cell = WriteOnlyCell(sheet, escaped(value) if "'" in value else value)
        cell.data_type, cell.quotePrefix = "s", True
        return cell

    for number, row in enumerate(rows, 1):
        within("rows in a worksheet", number, remedy)
        if number == 1:
            within("columns", len(row), remedy)
        sheet.append([stored(value) for value in row])
