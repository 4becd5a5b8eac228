"""Saving a result's tables: as the sheets of a workbook, or as files beside each other."""

import logging
from fractions import Fraction
from os import PathLike
from pathlib import Path

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import write_text
from learnability.spaces.files.sheet_writer import Cell, write_rows, write_sheets
from learnability.verify.core.results import Result
from learnability.verify.core.tables import Scalar, Table, number_text
from learnability.verify.reports.latex import as_latex

log = logging.getLogger(__name__)


def save_table(result: Result, path: str | PathLike[str]) -> list[Path]:
    """Write all the tables of a result as .csv, .tsv, .xlsx or .tex, and return the files' paths.

    A workbook has a sheet for each table. Otherwise `path` gets the main one, and each other goes beside it
    under its own name: `t.starts.csv` beside `t.csv`. An optional table with no rows is left out, unless an
    older file has its name and would otherwise pass for it.
    """
    path = Path(path)
    if (suffix := path.suffix.lower()) not in (".csv", ".tsv", ".xlsx", ".tex"):
        raise InputError("the name does not say what to write. End it with .csv, .tsv, .xlsx or .tex.", path)
    if not (tables := result.tables()):
        raise InputError("this result has no table. Leave out --table.")
    if suffix == ".xlsx":
        write_sheets(path, {table.name: _rows(table) for table in tables if _needed(table)})
        return [path]
    files = {path: tables[0]}
    for table in tables[1:]:
        own = path.with_suffix(f".{table.name}{path.suffix}")
        if _needed(table) or own.exists():
            files[own] = table
    paths = list(files)
    for own, table in files.items():
        if suffix == ".tex":
            write_text(own, as_latex(table))
        else:
            header, *rows = _rows(table)
            write_rows(own, list(map(str, header)), rows)
    if len(paths) > 1:
        log.info(
            "%s has the %s. The other tables are in %s.", path, tables[0].name, ", ".join(map(str, paths[1:]))
        )
    return paths


def _needed(table: Table) -> bool:
    return bool(table.rows) or not table.optional


def _rows(table: Table) -> list[list[Cell]]:
    """The headings, and then the rows for a spreadsheet."""
    flat = table.flat(missing=table.missing or None)
    return [list(flat), *(list(map(_cell, row)) for row in zip(*flat.values(), strict=True))]


def _cell(value: Scalar) -> Cell:
    return number_text(value) if isinstance(value, bool | Fraction) else value
