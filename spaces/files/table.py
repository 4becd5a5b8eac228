"""Spaces as tables: a column for each parameter, a `form` or `pattern` column and an optional `weight`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import quote
from typing import TypeAlias

import numpy as np

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files import cells
from learnability.spaces.files.colag import read_colag
from learnability.spaces.files.columns import (
    Column,
    Sheet,
    column_name,
    combinations,
    determines,
    grids_of,
    listed,
    read_sheet,
    report,
)
from learnability.spaces.files.doubts import are_yes_or_no, doubtful_columns, doubtful_token, doubtful_values
from learnability.spaces.files.grids import Grid, Row
from learnability.spaces.files.headings import role_of, singular
from learnability.spaces.files.labels import grammar_names
from learnability.spaces.files.pattern_table import expanded
from learnability.spaces.grammars import spelled, tidy
from learnability.spaces.limits import within
from learnability.spaces.space import Space

FORM, PATTERN, WEIGHT = "form", "pattern", "weight"
FORMATS = ("table", "colag")
LABELS = {"language", "lang", "grammar", "name", "id", "no.", "#"}  # headings of names for grammars or rows
# Headings that are too often something else to be taken for a parameter's, and what they could hold.
SUSPECTS = {
    **dict.fromkeys(["weight", "wt", "count", "frequency", "freq", "probability", "prob"], "weights"),
    **dict.fromkeys(["source", "grammatical", "attested", "judgement", "judgment"], "remarks on the forms"),
}
# The columns that `--parameters` names, each with the values that it lists for the column, if any.
Declared: TypeAlias = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Roles:
    """The positions of a table's columns, by what they hold. Any other column is passed over."""

    header: Row
    form: int
    weight: int | None
    parameters: dict[str, int]
    labels: list[int]

    @property
    def has_patterns(self) -> bool:
        """Whether the column `form` holds patterns."""
        return self.header.cells[self.form].casefold() == PATTERN


def read_table(
    path: Path,
    *,
    encoding: str | None = None,
    format: str | None = None,
    declared: Declared | None = None,
    in_product: bool = False,
) -> Space:
    """The space that a table lists. With `format="colag"`, the table is one of the CoLAG lab's.

    In a product of spaces, some of the `declared` columns may belong to the other tables.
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
    grid, position, left_out = _find_header(grids)
    header, titles = grid.head[position], grid.head[:position]
    if in_product:
        headings = {heading.casefold() for heading in header.cells}
        declared = {name: values for name, values in declared.items() if name.casefold() in headings}
    try:
        roles = _assign_roles(header, declared)
    except InputError as error:
        raise error.at(grid.path, header.line) from None
    used = [roles.form, *roles.parameters.values()]
    if roles.weight is not None:
        used.append(roles.weight)
    unnamed = [k for k, name in enumerate(header.cells) if not name]
    sheet = read_sheet(grid, position + 1, len(header.cells), [*used, *roles.labels, *unnamed], header.cells)
    blank = [k for k in unnamed if sheet.columns[k].values == [""]]
    if not declared and (stray := sorted(set(unnamed) - set(blank))):
        problem = f"column {stray[0] + 1} has no name. Name it, or give {option(roles.parameters)}."
        raise InputError(problem, grid.path, header.line)
    sheet.check_titles(titles, [roles.form, *roles.parameters.values()])
    space = _space(sheet, roles)
    _check_values(space, sheet, roles, declared)
    if not declared:
        _check_columns(space, sheet, roles)
    if roles.has_patterns:
        space = replace(expanded(space, sheet, roles.form), names=space.names)
    elif not declared:
        _check_tokens(space, sheet, roles)
    values = [f"{name} ({listed(values)})" for name, values in space.parameters.items()]
    reading = f"read {len(space):,} {'grammar' if len(space) == 1 else 'grammars'} of {listed(values, 30)}"
    if roles.weight is not None:
        reading += ", with weights"
    if roles.has_patterns:
        reading += ", from patterns"
    if space.names:
        naming = _naming_columns(sheet, roles, len(space))
        reading += f", named by {listed([header.cells[k] for k in naming])}"
        used += naming
    unread = [column_name(header.cells, k) for k in range(len(header.cells)) if k not in used + blank]
    report(grid, reading, titles, unread + left_out)
    return space


def _find_header(grids: Sequence[Grid]) -> tuple[Grid, int, list[str]]:
    """The grid and position of the first widest row with a cell `form`, and what that grid leaves out.

    If no row has one, a cell `pattern` takes its place.
    """
    has_forms = any(FORM in map(str.casefold, row.cells) for grid in grids for row in grid.head)
    found = [
        (grid, position)
        for grid in grids
        for position, row in enumerate(grid.head)
        if (FORM if has_forms else PATTERN) in map(str.casefold, row.cells)
    ]
    if not found:
        first = max((grid.head[0] for grid in grids), key=lambda row: row.filled)
        remedy = f"Add a header that names each parameter, and one column {FORM}."
        if first.cell(0).isdecimal():
            remedy += " For the CoLAG lab's files, give --format colag."
        raise InputError(f"no column is called {FORM!r}. {remedy}", grids[0].path, first.line)
    grid, position = max(found, key=lambda place: place[0].head[place[1]].filled)
    return grid, position, grid.left_out([candidate for candidate, _ in found])


def _assign_roles(header: Row, declared: Declared) -> Roles:
    """Decide from the headings, or from `--parameters`, what each column holds."""
    for name, times in Counter(name.casefold() for name in header.cells if name).items():
        if times > 1:
            raise InputError(f"two columns are called {name!r}. Rename one.")
    for name in header.cells:
        if problem := cells.fault(name):
            raise InputError(problem)
    position = {name.casefold(): k for k, name in enumerate(header.cells) if name}
    form = position.pop(FORM if FORM in position else PATTERN)
    if declared:
        choices = [header.cells[k] for k in position.values()]
        chosen = {spelled("column", name, choices) for name in declared}
        parameters = {name: position.pop(name.casefold()) for name in choices if name in chosen}
        return Roles(header, form, position.get(WEIGHT), parameters, [])
    weight = position.pop(WEIGHT, None)
    parameters = {header.cells[k]: k for name, k in position.items() if role_of(name) != "note"}
    if not parameters:
        raise InputError("there is no parameter. Add a column for each, beside the forms.")
    if len(parameters) == 1:  # such as `language`, which then does no harm
        return Roles(header, form, weight, parameters, [])
    labels = [name for name in parameters if is_label(name)]
    names = [name for name in parameters if name not in labels]
    doubts = {name: f"could hold {SUSPECTS[singular(name)]}" for name in names if singular(name) in SUSPECTS}
    if doubts or not names:
        doubts = doubts or {labels[0]: "could hold labels"}
        raise InputError(_doubt_message(doubts, names or labels))
    return Roles(
        header, form, weight, {name: parameters[name] for name in names}, [parameters[n] for n in labels]
    )


def is_label(heading: str) -> bool:
    """Whether a heading is that of names for the grammars, or of numbers for the rows."""
    return singular(heading) in LABELS or role_of(heading) == "language"


def option(names: Iterable[str]) -> str:
    """The `--parameters` option that declares these columns, as it is typed in a shell."""
    items = ['"' + name.replace('"', '""') + '"' if "," in name else name for name in names]
    return f"--parameters {quote(','.join(items))}"


def _doubt_message(doubts: Mapping[str, str], names: Sequence[str]) -> str:
    """The error for columns that may not be parameters, with the option that settles it either way."""
    name, reason = next(iter(doubts.items()))
    others = [other for other in names if other not in doubts] or ["NAMES"]
    return (
        f"the column {name!r} {reason}. To pass it over, give {option(others)}. If it holds weights, call "
        f"it {WEIGHT}. If it is a parameter, give {option(n for n in names if n in (name, *others))}."
    )


def _space(sheet: Sheet, roles: Roles) -> Space:
    """The space that a sheet lists."""
    parameters = {name: _values(sheet, roles, name) for name in roles.parameters}
    forms = sheet.forms(roles.form)
    if roles.has_patterns and roles.weight is not None:
        problem = (
            f"a pattern takes no weight. Remove that column or, if these are plain forms, call theirs {FORM}."
        )
        raise InputError(problem, sheet.grid.path, roles.header.line)
    weights = None if roles.weight is None else sheet.numbers(roles.weight, "weight")
    first_rows, grammar = combinations(list(parameters.values()))
    within("grammars", len(first_rows), "If a column is not a parameter, leave it out of --parameters.")
    one_each = len(first_rows) == len(sheet) > 1
    if not roles.has_patterns and (form := list_of_forms(forms.values, one_each)):
        problem = f"{form[:80]!r} looks like several forms. Give each form a row of its own."
        raise sheet.error_at(problem, roles.form, form)
    for k in roles.labels:
        _check_label(sheet, roles, k, list(parameters.values()))
    settings = np.stack([column.codes[first_rows] for column in parameters.values()], axis=1).astype(np.intp)
    values = {name: column.values for name, column in parameters.items()}
    form_numbers = forms.codes.astype(np.intp)
    space = Space.from_pairs(
        values, settings, forms.values, grammar, form_numbers, weights, name=sheet.grid.path.name
    )
    labels = [sheet.columns[k] for k in _naming_columns(sheet, roles, len(space))]
    return replace(space, names=grammar_names(space, list(parameters.values()), labels))


def _naming_columns(sheet: Sheet, roles: Roles, grammars: int) -> list[int]:
    """The columns of labels, but for any that only number the rows."""
    return [k for k in roles.labels if len(set(sheet.columns[k].values) - {""}) <= grammars]


def _values(sheet: Sheet, roles: Roles, name: str) -> Column:
    """The column of one parameter."""
    k = roles.parameters[name]
    typed = sheet.columns[k].values
    if "" in typed:
        remedy = "Give every row a value"
        if others := [other for other in roles.parameters if other != name]:
            remedy += f", or pass the column over with {option(others)}"
        raise sheet.error_at(f"{name} is empty in this row. {remedy}.", k, "")
    column = sheet.names(k, name)
    if len(column.values) == 1 < len(typed):
        other = next(value for value in typed if value != column.values[0])
        problem = f"{column.values[0]!r} and {other!r} differ only in case, which leaves {name} one value."
        raise sheet.error_at(f"{problem} Spell them apart, or alike.", k, other)
    return column


def list_of_forms(forms: Sequence[str], one_each: bool) -> str | None:
    """A form that may be a list: its parts are forms too, or the grammars have only `one_each`."""
    known = set(forms)
    for form in forms:
        if ("," in form or ";" in form) and (one_each or known.issuperset(re.split(" ?[,;] ?", form))):
            return form
    return None


def _check_label(sheet: Sheet, roles: Roles, k: int, parameters: Sequence[Column]) -> None:
    """Refuse a column of labels that tells apart rows of one grammar, unless it only numbers the rows."""
    name, labels = roles.header.cells[k], sheet.columns[k]
    if role_of(name) == "id" and len(labels.values) == len(sheet):
        return
    filled = ~labels.holding([""])
    if not determines([column.only(filled) for column in parameters], labels.only(filled)):
        doubt = {name: "could hold labels, but one grammar has several of them"}
        raise InputError(_doubt_message(doubt, [name, *roles.parameters]), sheet.grid.path, roles.header.line)


def _check_columns(space: Space, sheet: Sheet, roles: Roles) -> None:
    """Refuse a column that may not be a parameter, and a matrix whose columns may be grammars."""
    is_matrix = roles.form < min(roles.parameters.values()) and len(space.forms) == len(sheet)
    if is_matrix and len(space.parameters) > 1 and all(map(are_yes_or_no, space.parameters.values())):
        raise InputError(
            "each column may be a grammar that ticks off its forms. Give each grammar's parameters and one "
            f"form in each row or, if these are parameters, give {option(space.parameters)}.",
            sheet.grid.path,
            roles.header.line,
        )
    if doubts := doubtful_columns(space, _misplaced(sheet, roles, len(space))):
        raise InputError(_doubt_message(doubts, list(space.parameters)), sheet.grid.path, roles.header.line)


def _check_tokens(space: Space, sheet: Sheet, roles: Roles) -> None:
    """Refuse a token that may be a slip."""
    if tokens := doubtful_token(space):
        slip, meant = tokens
        form = next(form for form in sheet.columns[roles.form].values if slip in form.split())
        problem = f"the token {slip!r} may be a slip for {meant!r}, or mark a judgement or an option."
        remedy = f"List each grammatical form plainly or, if the two differ, give {option(space.parameters)}."
        raise sheet.error_at(f"{problem} {remedy}", roles.form, form)


def _misplaced(sheet: Sheet, roles: Roles, grammars: int) -> dict[str, str]:
    """The columns that are laid out as remarks on the rows are, each with the reason."""
    columns = {name: sheet.columns[k] for name, k in roles.parameters.items()}
    changes = {name: np.diff(column.codes, prepend=-1) != 0 for name, column in columns.items()}
    changed = sum(changes.values(), np.zeros(len(sheet), np.intp))  # how many differ from the row above
    found = {}
    for name in columns if np.count_nonzero(changed) > grammars else ():
        starts = changed > changes[name]  # of the blocks of rows in which the other columns stay the same
        if 1 < starts.sum() < grammars:
            others = [column.only(starts) for other, column in columns.items() if other != name]
            if len(combinations(others)[0]) == starts.sum():
                found[name] = "goes back and forth within the rows of one grammar, as remarks do"
    after = [name for name, k in roles.parameters.items() if k > roles.form]
    before = [name for name in columns if name not in after]
    apart = min(after, before, key=len)
    return found | dict.fromkeys(apart, "stands on the other side of the forms, as remarks and labels do")


def _check_values(space: Space, sheet: Sheet, roles: Roles, declared: Declared) -> None:
    """Refuse a value that `--parameters` does not list or, if it lists none, that may be a slip."""

    def error(problem: str, name: str, value: str) -> InputError:
        k = roles.parameters[name]
        typed = next(text for text in sheet.columns[k].values if tidy(text) == value)
        return sheet.error_at(f"in {name}, {value!r} {problem}", k, typed)

    allowed = {
        spelled("column", name, space.parameters): values for name, values in declared.items() if values
    }
    for name, values in allowed.items():
        known = {value.casefold() for value in values}
        for value in space.parameters[name]:
            if not known.issuperset(map(tidy, value.casefold().split("/"))):  # a slash also parts the list
                raise error("is not among the values that --parameters lists. Correct it.", name, value)
    for name, value, reason in doubtful_values(space):
        if name not in allowed:
            remedy = option(declaration(space, {name, *allowed}))
            raise error(f"{reason}. Correct it or, if it is a value of its own, give {remedy}.", name, value)


def declaration(space: Space, with_values: Collection[str]) -> list[str]:
    """The items of a `--parameters` that names a space's parameters, and lists the values of some."""
    return [
        f"{name}={'/'.join(values)}" if name in with_values else name
        for name, values in space.parameters.items()
    ]
