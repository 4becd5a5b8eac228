"""Spaces as tables: a column for each parameter, a `form` or `pattern` column and an optional `weight`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.spaces.errors import InputError, listed, unknown_name
from learnability.spaces.files import cells
from learnability.spaces.files.colag import read_colag
from learnability.spaces.files.columns import Column, combinations, determines
from learnability.spaces.files.grids import Grid
from learnability.spaces.files.headings import PATTERN, role_of
from learnability.spaces.files.sheet_reader import grids_of, read_sheet
from learnability.spaces.files.sheets import Sheet
from learnability.spaces.files.tables.checks import (
    check_columns,
    check_forms,
    check_layout,
    check_unread,
    check_values,
)
from learnability.spaces.files.tables.patterns import expanded
from learnability.spaces.files.tables.roles import (
    Declared,
    Roles,
    assign_roles,
    doubt_message,
    find_header,
    lists_headings,
    option,
)
from learnability.spaces.grammars import tidy
from learnability.spaces.limits import within
from learnability.spaces.space import Space

FORMATS = ("table", "colag")


def read_table(
    path: Path,
    *,
    encoding: str | None = None,
    format: str | None = None,
    declared: Declared | None = None,
    in_product: bool = False,
) -> Space:
    """The space that a table lists. With `format="colag"`, the table is one of the CoLAG lab's.

    If `form` is among the `declared` columns, the forms are taken as typed. In a product of spaces, some of
    those columns may belong to the other tables.
    """
    if format not in (None, *FORMATS):
        raise unknown_name("format", str(format), FORMATS)
    try:
        if format == "colag":
            return read_colag(path, encoding)
        return _read(grids_of(path, encoding), declared or {}, in_product)
    except InputError as error:
        raise error.at(path) from None


def _read(grids: Sequence[Grid], declared: Declared, in_product: bool) -> Space:
    """Read the grid that has a header, check it, and report how it was read."""
    grid, position, rivals = find_header(grids)
    line, header = grid.head[position]
    others = [other for other in grids if not lists_headings(other, header)]
    left_out = grid.left_out(other for other in others if other in rivals)
    try:
        roles = assign_roles(header, declared, in_product)
    except InputError as error:
        raise error.at(grid.path, line) from None
    unnamed = [k for k, name in enumerate(header) if not name]
    read = roles.needed + roles.weight
    whole = read_sheet(
        grid, position + 1, header, read, unnamed if roles.are_declared else range(len(header))
    )
    sheet = whole.narrowed(read + roles.labels + unnamed)
    check_layout(sheet, roles, unnamed, others)
    written, naming = _listed_space(sheet, roles)
    has_patterns = header[roles.form].casefold() == PATTERN
    space = replace(expanded(written, sheet, roles.form), names=written.names) if has_patterns else written
    if not roles.are_declared:  # this comes first, since the advice of the other checks declares the columns
        check_columns(space, sheet, roles)
        check_unread(whole, roles, read + naming)
    check_values(written, sheet, roles)
    if not (roles.as_typed or has_patterns):
        check_forms(space, sheet, roles)
    sheet.report(_reading(space, header, roles, naming), read + naming, left_out)
    return space


def _reading(space: Space, header: Sequence[str], roles: Roles, naming: Sequence[int]) -> str:
    """The words that say what a table's parameters and values are, and what else was read."""
    values = [f"{name} ({listed(values)})" for name, values in space.parameters.items()]
    parts = [f"read {len(space):,} {'grammar' if len(space) == 1 else 'grammars'} of {listed(values, 30)}"]
    if header[roles.form].casefold() == PATTERN:
        parts.append("from patterns")
    if roles.weight:
        parts.append("with weights")
    if naming:
        parts.append(f"named by {listed([header[k] for k in naming])}")
    return ", ".join(parts)


def _listed_space(sheet: Sheet, roles: Roles) -> tuple[Space, list[int]]:
    """The space that a sheet lists, and the columns of labels that name its grammars."""
    by_name = {name: _values(sheet, roles, name) for name in roles.parameters}
    columns = list(by_name.values())
    forms = sheet.forms(roles.form)
    weights = _weights(sheet, roles) if roles.weight else None
    first_rows, grammar = combinations(columns)
    within("grammars", len(first_rows), "If a column is not a parameter, leave it out of --parameters.")
    settings = np.stack([column.codes[first_rows] for column in columns], axis=1).astype(np.intp)
    values = {name: column.values for name, column in by_name.items()}
    pairs = grammar, forms.codes.astype(np.intp)
    space = Space.from_pairs(values, settings, forms.values, *pairs, weights, name=sheet.grid.path.name)
    naming = []
    for k in roles.labels:
        name, labels = sheet.header[k], sheet.columns[k]
        filled = ~labels.holding([""])
        if determines([column.only(filled) for column in columns], labels.only(filled)):
            naming.append(k)
        elif role_of(name) != "id" or len(labels.values) < len(sheet):  # or else it only numbers the rows
            doubt = {name: "could hold labels, but one grammar has several of them"}
            raise sheet.header_error(doubt_message(doubt, [name, *roles.parameters]))
    names = _grammar_names([sheet.columns[k] for k in naming], grammar)
    return replace(space, names=names), naming if names else []


def _weights(sheet: Sheet, roles: Roles) -> Floats:
    """The weight of each row. A column of words may be a parameter, such as syllable weight."""
    k = roles.weight[0]
    if not any(any(map(str.isdigit, value)) for value in sheet.text(k, "the weight").values):
        remedy = f"If it is a parameter, rename it or give {option([sheet.header[k], *roles.parameters])}."
        value = sheet.columns[k].values[0]
        raise sheet.error_at(
            f"the weight {value!r} is not a number, nor is any in its column. {remedy}", k, value
        )
    return sheet.numbers(k, "weight")


def _values(sheet: Sheet, roles: Roles, name: str) -> Column:
    """The column of one parameter. If `--parameters` lists each spelling in it, each is a value."""
    k = roles.parameters[name]
    typed = sheet.columns[k].values
    if "" in typed:
        remedy = "Give every row a value"
        row = sheet.columns[k].holding([""]).argmax()
        needed = [sheet.columns[other] for other in roles.needed]
        if sum(bool(values[codes[row]]) for values, codes in needed) < 2:
            remedy += " or, if this is a total or a note, delete the row"
        elif others := [other for other in roles.parameters if other != name]:
            remedy += f", or pass the column over with {option(others)}"
        raise sheet.error_at(f"{name} is empty in this row. {remedy}.", k, "")
    column = sheet.text(k, name).renamed(map(tidy, typed))
    if set(column.values) <= set(roles.listing.get(name, ())):
        return column
    apart = roles.settling(name, column.values[:50])
    return sheet.names(k, name, f"if they differ, give {apart}", roles.needed)


def _grammar_names(labels: Sequence[Column], grammar: Indices) -> dict[str, int]:
    """The number of the grammar that each label stands for, given that of each row.

    A label is left out if it stands beside several grammars, in any column and any letter case. So is one
    with an equals sign, which `--target` could not tell from a parameter's value.
    """
    spelling: dict[str, str] = {}
    grammars: dict[str, set[int]] = defaultdict(set)
    for values, codes in labels:
        for pair in np.unique(codes.astype(np.intp) * len(grammar) + grammar).tolist():
            code, number = divmod(pair, len(grammar))
            if (text := tidy(values[code])) and "=" not in text and not cells.fault(text):
                spelling.setdefault(text.casefold(), text)
                grammars[text.casefold()].add(number)
    return {spelling[key]: min(found) for key, found in grammars.items() if len(found) == 1}
