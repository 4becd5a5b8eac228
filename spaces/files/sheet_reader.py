"""Reading a CSV, TSV or xlsx file: first as its possible grids, and then one of those as a sheet."""

import re
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, compress, count, islice, zip_longest
from operator import methodcaller
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.errors import InputError
from learnability.spaces.files import cells
from learnability.spaces.files.columns import Column
from learnability.spaces.files.grids import Delimited, Grid
from learnability.spaces.files.headings import role_of
from learnability.spaces.files.sheets import NO_ROWS, Sheet
from learnability.spaces.files.text import Source
from learnability.spaces.limits import within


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
        raise InputError(NO_ROWS, grid.path, grid.head[-1].line)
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
