"""Reading and writing xlsx files."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from functools import cache, partial
from io import BytesIO
from math import isfinite
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell

from learnability.spaces.errors import InputError
from learnability.spaces.files.cells import DATE, cleaned, escaped
from learnability.spaces.files.grids import Grid, Row
from learnability.spaces.files.text import Source
from learnability.spaces.limits import within

# Excel takes a typed +V2 or -wh for a formula, and saves it behind an equals sign.
_TYPED = re.compile(r"=[-+][^\W\d][\w ]*")


@dataclass(frozen=True)
class Worksheet(Grid):
    """The worksheet called `name`. A row's line is its number in the sheet."""

    workbook: Callable[[bool], Any]  # with the formulas' results, or as typed
    texts: set[str] = field(default_factory=set, compare=False)  # the text cells so far with a point

    def rows(self) -> Iterator[Row]:
        with _readable(self.source):
            results, at = self._cells(True), 0
            for line, row in self._cells(False):
                within("rows in a worksheet", line, file=self.path)
                if any(cell.data_type == "f" for cell in row):
                    while at < line:  # the results are read only as far as formulas need them
                        at, computed = next(results)
                    cells = [self._result(*pair, line) for pair in zip(row, computed, strict=True)]
                else:
                    cells = [self._text(cell) for cell in row]
                if "".join(cells).strip():
                    yield Row(line, cells)

    def point_is_decimal(self, cells: Sequence[str], what: str) -> bool:
        """A number is stored without its marks, but one that was pasted as text is not."""
        return self.texts.isdisjoint(cells)

    def _cells(self, computed: bool) -> Iterator[tuple[int, Any]]:
        sheet = self.workbook(computed)[self.name]
        sheet.reset_dimensions()  # some programs state them wrongly, which would cut the table short
        yield from enumerate(sheet.iter_rows(), 1)

    def _result(self, typed: Any, computed: Any, line: int) -> str:
        if typed.data_type == "f" and _TYPED.fullmatch(str(typed.value)):
            return str(typed.value)[1:]
        if typed.data_type == "f" and computed.value is None and computed.data_type == "n":
            problem = f"the formula in {typed.coordinate} has no saved result."
            raise InputError(f"{problem} Open the file in a spreadsheet and save it.", self.path, line)
        return self._text(computed)

    def _text(self, cell: Any) -> str:
        value = cell.value
        if value is None or isinstance(value, str):
            if value and "." in value:
                self.texts.add(cleaned(value))
            return value or ""
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, date | time | timedelta):
            return f"{DATE} {value}"
        if isinstance(value, int) or value.is_integer():
            return str(int(value)).zfill(len(cell.number_format) * (not cell.number_format.strip("0")))
        return repr(value)


def worksheets(source: Source) -> list[Grid]:
    """The visible worksheets of a workbook."""
    with _readable(source), source.binary() as file:
        unpacked = sum(member.file_size for member in ZipFile(file).infolist())
        within("bytes in a file", unpacked, "That is its size when unpacked.", source.path)
        file.seek(0)
        workbook = cache(partial(_opened, file.read()))
        sheets = workbook(False).worksheets
    return [Worksheet(source, sheet.title, workbook) for sheet in sheets if sheet.sheet_state == "visible"]


def _opened(data: bytes, computed: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):  # about styles and features that we do not read
        return load_workbook(BytesIO(data), read_only=True, data_only=computed, keep_links=False)


@contextmanager
def _readable(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged archive can fail in any of openpyxl's layers
        message = f"this is not a readable xlsx workbook ({error}). Save it again as .xlsx or .csv."
        raise InputError(message, source.path) from error


def write_workbook(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write one worksheet, in which text is stored as text, whatever it looks like."""
    workbook = Workbook(write_only=True)
    sheet, remedy = workbook.create_sheet("table"), "Write a .csv file instead."

    def stored(value: object) -> object:
        if isinstance(value, float):  # openpyxl would round it to 16 digits
            number = WriteOnlyCell(sheet, repr(float(value)))
            number.data_type = "n" if isfinite(value) else "s"
            return number
        if not isinstance(value, str):
            return value
        within("characters in a cell", len(value), remedy)
        if not value.startswith(("=", "+", "-", "@", "#")) and "'" not in value:
            return value
        cell = WriteOnlyCell(sheet, escaped(value) if "'" in value else value)
        cell.data_type, cell.quotePrefix = "s", True
        return cell

    try:
        for number, row in enumerate(rows, 1):
            within("rows in a worksheet", number, remedy)
            sheet.append([stored(value) for value in row])
    finally:
        workbook.save(path)
