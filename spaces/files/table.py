"""Spaces as tables: a column for each parameter, a `form` column and an optional `weight`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from learnability.spaces.building import from_pairs
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files import cells
from learnability.spaces.files.columns import Sheet, combinations, only_worksheet, read_sheet, views
from learnability.spaces.files.grids import Grid, Row
from learnability.spaces.files.sheets import Cell, as_text, separator_of, write_lines, write_rows
from learnability.spaces.files.text import notice
from learnability.spaces.grammars import Parameters
from learnability.spaces.limits import within
from learnability.spaces.space import Space, Unlisted

FORM, WEIGHT = "form", "weight"
# Columns that are not read, and names that are too often meant as a label or a weight to be a parameter's.
NOTES = ["note", "notes", "comment", "comments", "remark", "remarks", "gloss", "example", "translation"]
LABELS = ["language", "grammar", "id", "name", "no.", "#", "source"]
COUNTS = ["weights", "count", "counts", "frequency", "freq", "probability"]
FORMATS = ("table", "colag")
_LIST = re.compile("[,;\n]")


def read_table(
    path: Path, *, encoding: str | None = None, format: str | None = None, parameters: Sequence[str] = ()
) -> Space:
    """The space that a table lists. With `format="colag"`, the table is one of the CoLAG lab's."""
    if format not in (None, *FORMATS):
        raise unknown_name("format", str(format), FORMATS)
    try:
        if format == "colag":
            from learnability.spaces.files.colag import read_colag

            return read_colag(path, encoding)
        return _space(*_below_header(views(path, encoding)), parameters)
    except InputError as error:
        raise error.at(path) from None


def _below_header(grids: Sequence[Grid]) -> tuple[Sheet, Row]:
    """The header is the widest row that has a cell `form`, and the first of those."""
    found = [
        (grid, position, row)
        for grid in grids
        for position, row in enumerate(grid.head)
        if FORM in map(str.casefold, row.cells)
    ]
    if not found:
        first = max((grid.head[0] for grid in grids), key=lambda row: len(row.cells))
        lab = " For the CoLAG lab's files, give --format colag." * "".join(first.cells[:1]).isdecimal()
        remedy = f"Add a header that names each parameter, and one column {FORM}.{lab}"
        raise InputError(f"no column is called {FORM!r}. {remedy}", grids[0].path, first.line)
    only_worksheet(list(dict.fromkeys(grid for grid, _, _ in found)))
    grid, position, header = max(found, key=lambda place: sum(map(bool, place[2].cells)))
    for name, times in Counter(name.casefold() for name in header.cells if name).items():
        if problem := f"two columns are called {name!r}. Rename one." if times > 1 else cells.fault(name):
            raise InputError(problem, grid.path, header.line)
    width = len(header.cells)
    return read_sheet(grid, position + 1, width, range(width), header.cells), header


def _space(sheet: Sheet, header: Row, chosen: Sequence[str]) -> Space:
    path, keys = sheet.grid.path, [name.casefold() for name in header.cells]
    for k, key in enumerate(keys):
        if not key and sheet.columns[k].values != [""]:
            raise InputError(f"column {k + 1} has no name. Name it, or delete the column.", path, header.line)
    parameters = {
        name: sheet.named(k, name, parameter=True)
        for k, name in enumerate(header.cells)
        if keys[k] not in ("", FORM, WEIGHT, *NOTES) and (not chosen or keys[k] in map(str.casefold, chosen))
    }
    for name in header.cells:
        if name.casefold() in NOTES:
            notice(f"the column {name!r} is taken as notes, and not as a parameter.", path)
        elif name in parameters and len(parameters[name].values) == 1:
            notice(f"the parameter {name} has only one value, {parameters[name].values[0]!r}.", path)
    if not parameters:
        raise InputError("there is no parameter. Add a column for each, beside the forms.", path, header.line)
    forms, form = sheet.text(keys.index(FORM), "the form is empty. Fill it in, or delete the row.")
    within("forms", len(forms))
    weights = sheet.numbers(keys.index(WEIGHT), "weight") if WEIGHT in keys else None
    examples, grammar = combinations(list(parameters.values()))
    within("grammars", len(examples), "If a column is not a parameter, delete it.")
    if len(examples) == len(form) > 1:
        _refuse_lists(sheet, keys.index(FORM))
    settings = np.stack([column.codes[examples] for column in parameters.values()], axis=1).astype(np.intp)
    values = {name: column.values for name, column in parameters.items()}
    if not chosen and (doubt := _doubt(values, len(examples))):
        raise InputError(doubt, path, header.line)
    if len(examples) == len(form) > 4 and len(parameters) > 1:
        notice("every row is a grammar of its own. If a column is not a parameter, delete it.", path)
    return from_pairs(values, settings, forms, grammar, form.astype(np.intp), weights, name=path.name)


def _refuse_lists(sheet: Sheet, k: int) -> None:
    """A table with one row for each grammar may have a whole language in each cell of column `k`."""
    for row in islice(sheet.grid.rows(), sheet.skip, None):
        if _LIST.search(cell := row.cells[k].strip() if k < len(row.cells) else ""):
            problem = f"{cell[:80]!r} looks like several forms. Give each form a row of its own."
            raise InputError(problem, sheet.grid.path, row.line)


def _doubt(parameters: Parameters, grammars: int) -> str | None:
    """Why a column may not be a parameter. Taken for one, it would leave the grammars without neighbours."""
    for name, values in parameters.items() if len(parameters) > 1 else ():
        if name.casefold() in COUNTS:
            return (
                f"the column {name!r} could hold weights. Call it weight, or rename it if it is a parameter."
            )
        if name.casefold() in LABELS:
            return f"the column {name!r} could hold labels. Call it notes, or rename it if it is a parameter."
        if len(values) == grammars > 4:
            return (
                f"the column {name!r} has another value for each grammar, as labels do. Call it notes, "
                "or define the space in Python if it is a parameter."
            )
    return None


def listed_for_table(space: Space | Unlisted) -> Space:
    """The space as a list. One with far too many rows for a table is refused before it is listed."""
    if isinstance(space, Space):
        return space
    from learnability.spaces.symbolic import SymbolicSpace
    from learnability.spaces.symbolic.counting import least_pairs

    if isinstance(space, SymbolicSpace) and not space.listable:
        within("grammar–form pairs", least_pairs(space), "That is a low estimate. Export a smaller space.")
    return space.tabulate()


def write_table(space: Space, path: Path) -> None:
    """Write a .csv, .tsv or .xlsx table that reads back as the same space."""
    separator = separator_of(path)
    texts = [*space.parameters, *(v for values in space.parameters.values() for v in values), *space.forms]
    _check_round_trip(space, texts)
    header = [*space.parameters, FORM, *[WEIGHT] * (space.weights is not None)]
    pairs = int(np.bitwise_count(space.classes).sum(axis=1) @ space.class_size)
    within("grammar–form pairs", pairs, "Export a smaller space.")
    if separator:
        within("bytes in a file", _least_size(space), "Export a smaller space.")
        write_lines(path, _lines(space, header, separator), all(map(str.isascii, texts)))
    else:
        within("rows in a worksheet", pairs + 1, "Write a .csv file instead.", path)
        write_rows(path, header, (row for g in range(len(space)) for row in _rows(space, g)))


def _least_size(space: Space) -> int:
    """The bytes of the forms, and two for each other cell."""
    lengths = np.array([len(form) + 2 * len(space.parameters) + 2 for form in space.forms])
    return int(np.bitwise_count(space.classes).sum(axis=1)[space.form_class] @ lengths)


def _check_round_trip(space: Space, texts: Sequence[str]) -> None:
    if doubt := _doubt(space.parameters, len(space)):
        raise InputError(f"a table of this space would not read back: {doubt}")
    if len(space) > 1 and any(map(_LIST.search, space.forms)) and space.language_size.max() == 1:
        raise InputError("a table would take a grammar's only form for a list. Spell it without , or ;.")
    for names in [[FORM, WEIGHT, *NOTES, *space.parameters], *space.parameters.values()]:
        folded: dict[str, str] = {}
        for name in names:
            if (key := cells.look(name)) in folded:
                raise InputError(f"a table would take {name!r} for {folded[key]!r}. Rename it.")
            folded[key] = name
    for text in texts:
        if cells.fault(text) or cells.cleaned(cells.escaped(text)) != text:
            raise InputError(f"{text!r} would not read back from a table. Spell it with visible characters.")


def _rows(space: Space, g: int) -> Iterator[list[Cell]]:
    values = list(space.grammar(g).values())
    for form, weight in zip(space.language(g), space.form_weights(g).tolist(), strict=True):
        yield [*values, form, *[weight] * (space.weights is not None)]


def _lines(space: Space, header: Sequence[str], separator: str) -> Iterator[str]:
    """The same rows as text, a grammar at a time. Each form is quoted only once."""
    yield as_text([header], separator)
    forms = np.array(as_text(([form] for form in space.forms), separator).split("\r\n"), object)
    for g in range(len(space)):
        start = as_text([[*space.grammar(g).values(), ""]], separator).removesuffix("\r\n")
        ends = forms[space.form_numbers(g)].tolist()
        if space.weights is not None:
            weights = space.form_weights(g).tolist()
            texts = map(repr if separator == "," else cells.unambiguous, weights)
            ends = [f"{form}{separator}{weight}" for form, weight in zip(ends, texts, strict=True)]
        yield start + f"\r\n{start}".join(ends) + "\r\n"
