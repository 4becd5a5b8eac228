"""Writing rows for a spreadsheet. No text that is written here runs as a formula."""

import csv
import os
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from learnability.spaces.errors import InputError
from learnability.spaces.files.cells import escaped
from learnability.spaces.files.guard import writing

Cell: TypeAlias = str | int | float | None
SEPARATORS = {".csv": ",", ".tsv": "\t", ".xlsx": None}


def separator_of(path: str | os.PathLike[str]) -> str | None:
    """The separator that a file's name asks for, or None for a workbook."""
    if (suffix := Path(path).suffix.lower()) not in SEPARATORS:
        raise InputError("the name does not say what to write. End it with .csv, .tsv or .xlsx.", path)
    return SEPARATORS[suffix]


def as_text(rows: Iterable[Sequence[Cell]], separator: str) -> str:
    """Rows as the lines of a text file."""
    text = StringIO()
    safe = ([escaped(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text, delimiter=separator, lineterminator="\r\n").writerows(safe)
    return text.getvalue()


def write_lines(path: str | os.PathLike[str], parts: Iterable[str], ascii_only: bool) -> None:
    """Write UTF-8. Excel needs a byte-order mark to see that, unless the text is all ASCII."""
    encoding = "utf-8" if ascii_only else "utf-8-sig"
    with writing(path) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        file.writelines(parts)


def write_rows(path: str | os.PathLike[str], header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write a .csv, .tsv or .xlsx file. Numbers stay numbers, and None is an empty cell."""
    if separator := separator_of(path):
        text = as_text(chain([header], rows), separator)
        write_lines(path, [text], text.isascii())
    else:
        write_sheets(path, {"table": chain([header], rows)})


def write_sheets(path: str | os.PathLike[str], sheets: Mapping[str, Iterable[Sequence[Cell]]]) -> None:
    """Write a workbook, given the rows of each sheet by its name."""
    from learnability.spaces.files.workbooks import write_workbook

    with writing(path) as scratch:
        try:
            write_workbook(scratch, sheets)
        except InputError as error:
            raise error.at(path) from None
