"""Spaces as tables: a column for each parameter, a `form` or `pattern` column and an optional `weight`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from shlex import quote
from typing import TypeAlias

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files import cells
from learnability.spaces.files.colag import read_colag
from learnability.spaces.files.columns import (
    Column,
    Sheet,
    combinations,
    determines,
    grids_of,
    listed,
    read_sheet,
)
from learnability.spaces.files.doubts.columns import doubtful_columns
from learnability.spaces.files.doubts.forms import doubtful_forms
from learnability.spaces.files.doubts.numbers import may_be_counts, numbers_rows
from learnability.spaces.files.doubts.values import doubtful_values
from learnability.spaces.files.doubts.words import are_yes_or_no
from learnability.spaces.files.grids import Grid
from learnability.spaces.files.headings import FORM, PATTERN, WEIGHT, is_label, role_of, suspected_content
from learnability.spaces.files.pattern_table import expanded
from learnability.spaces.grammars import spelled, tidy
from learnability.spaces.limits import within
from learnability.spaces.space import Space

FORMATS = ("table", "colag")
# The columns that `--parameters` names, each with the values that it lists for the column, if any.
Declared: TypeAlias = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Roles:
    """The positions of a table's columns, by what they hold. Any other column is passed over."""

    form: int
    weight: list[int]  # empty if there is none
    parameters: dict[str, int]
    labels: list[int]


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
    grid, position, rivals = _find_header(grids)
    line, header = grid.head[position]
    others = [other for other in grids if not _lists_headings(other, header)]
    left_out = grid.left_out(other for other in others if other in rivals)
    as_typed = FORM in map(str.casefold, declared)
    wanted = {name.casefold() for name in (header if in_product else declared)} - {FORM}
    declared = {name: values for name, values in declared.items() if name.casefold() in wanted}
    try:
        roles = _assign_roles(header, declared)
    except InputError as error:
        raise error.at(grid.path, line) from None
    needed = [roles.form, *roles.parameters.values()]
    unnamed = [k for k, name in enumerate(header) if not name]
    whole = read_sheet(
        grid, position + 1, header, needed + roles.weight, unnamed if declared else range(len(header))
    )
    sheet = whole.narrowed(needed + roles.weight + roles.labels + unnamed)
    stray = [k for k in unnamed if any(sheet.columns[k].values)]
    if stray[:1] == [0] and numbers_rows(sheet.columns[0].cells()):  # the index that pandas and R save
        del stray[0]
    if stray and not declared:
        raise sheet.header_error(
            f"column {stray[0] + 1} has no name. Name it, or give {option(roles.parameters)}."
        )
    sheet.check_titles(needed)
    grid.left_out(sheet.continuations(others, needed))
    sheet.check_comments(exempt=needed)
    for k in roles.weight:
        sheet.check_spill(k, needed)
    listing = {
        spelled("column", name, roles.parameters): values for name, values in declared.items() if values
    }
    columns = {name: _values(sheet, roles, name, listing, as_typed) for name in roles.parameters}
    space, naming = _listed_space(sheet, roles, columns)
    _check_values(space, sheet, roles, listing, as_typed)
    values = [f"{name} ({listed(values)})" for name, values in space.parameters.items()]
    reading = f"read {len(space):,} {'grammar' if len(space) == 1 else 'grammars'} of {listed(values, 30)}"
    if has_patterns := header[roles.form].casefold() == PATTERN:
        space = replace(expanded(space, sheet, roles.form), names=space.names)
        reading += ", from patterns"
    if not declared:
        _check_columns(space, sheet, roles)
        _check_unread(whole, roles, needed + roles.weight + naming)
    if not (as_typed or has_patterns):
        _check_forms(space, sheet, roles, listing)
    if roles.weight:
        reading += ", with weights"
    if naming:
        reading += f", named by {listed([header[k] for k in naming])}"
    sheet.report(reading, needed + roles.weight + naming, left_out)
    return space


def _find_header(grids: Sequence[Grid]) -> tuple[Grid, int, list[Grid]]:
    """The grid and position of the first widest row with a cell `form`, and all the grids that have one.

    If no row has one, a cell `pattern` takes its place.
    """
    rows = [(grid, position, row) for grid in grids for position, row in enumerate(grid.head)]
    for heading in (FORM, PATTERN):
        if found := [(grid, k, row) for grid, k, row in rows if heading in map(str.casefold, row.cells)]:
            grid, position, _ = max(found, key=lambda place: place[2].filled)
            return grid, position, [place[0] for place in found]
    first = max((grid.head[0] for grid in grids), key=lambda row: row.filled)
    remedy = f"Add a header that names each parameter, and one column {FORM}."
    if first.cell(0).isdecimal():
        remedy += " For the CoLAG lab's files, give --format colag."
    raise InputError(f"no column is called {FORM!r}. {remedy}", grids[0].path, first.line)


def _lists_headings(grid: Grid, header: Sequence[str]) -> bool:
    """Whether a grid only lists a table's headings down a column, with at most a title and a header."""
    headings = set(map(str.casefold, header)) - {""}
    columns = zip_longest(*(row.cells for row in grid.head), fillvalue="")
    most = max((len(headings.intersection(map(str.casefold, column))) for column in columns), default=0)
    return most > 1 and most >= len(grid.head) - 2


def _assign_roles(header: Sequence[str], declared: Declared) -> Roles:
    """Decide from the headings, or from `--parameters`, what each column holds."""
    for name, times in Counter(name.casefold() for name in header if name).items():
        if times > 1:
            raise InputError(f"two columns are called {name!r}. Rename one.")
    if problem := next(filter(None, map(cells.fault, header)), None):
        raise InputError(problem)
    position = {name.casefold(): k for k, name in enumerate(header) if name}
    form = position.pop(FORM if FORM in position else PATTERN)
    chosen = {spelled("column", name, [header[k] for k in position.values()]) for name in declared}
    weight = [position.pop(WEIGHT)] if WEIGHT in position and header[position[WEIGHT]] not in chosen else []
    columns = {header[k]: k for k in position.values()}
    if declared:
        return Roles(form, weight, {name: k for name, k in columns.items() if name in chosen}, [])
    columns = {name: k for name, k in columns.items() if role_of(name) != "note"}
    if not columns:
        raise InputError("there is no parameter. Add a column for each, beside the forms.")
    if len(columns) == 1:  # such as `language`, which then does no harm
        return Roles(form, weight, columns, [])
    parameters = {name: k for name, k in columns.items() if not is_label(name)}
    suspects = list(parameters or columns)
    if doubts := {name: f"could hold {what}" for name in suspects if (what := suspected_content(name))}:
        raise InputError(_doubt_message(doubts, suspects))
    return Roles(form, weight, parameters, [k for name, k in columns.items() if name not in parameters])


def option(names: Iterable[str], values: Declared | None = None, as_typed: bool = False) -> str:
    """The `--parameters`, as typed in a shell, that names columns, the values of some, and perhaps `form`."""
    lists = {name: "/".join(v.replace("/", r"\/") for v in some) for name, some in (values or {}).items()}
    items = [f"{name}={lists[name]}" if name in lists else name for name in names]
    items = ['"' + item.replace('"', '""') + '"' if "," in item else item for item in items]
    return f"--parameters {quote(','.join([*items, FORM] if as_typed else items))}"


def _doubt_message(doubts: Mapping[str, str], names: Sequence[str]) -> str:
    """The error for columns that may not be parameters, with the option that settles it either way."""
    name, reason = next(iter(doubts.items()))
    others = [other for other in names if other != name] or ["NAMES"]
    more = f" The same may go for {listed(list(map(repr, doubts))[1:])}." if len(doubts) > 1 else ""
    return (
        f"the column {name!r} {reason}.{more} To pass {name!r} over, give {option(others)}. If it holds "
        f"weights, call it {WEIGHT}. If it is a parameter, give {option(names)}."
    )


def _listed_space(sheet: Sheet, roles: Roles, by_name: Mapping[str, Column]) -> tuple[Space, list[int]]:
    """The space that a sheet lists, and the columns of labels that name its grammars."""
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
            raise sheet.header_error(_doubt_message(doubt, [name, *roles.parameters]))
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


def _values(sheet: Sheet, roles: Roles, name: str, listing: Declared, as_typed: bool) -> Column:
    """The column of one parameter. If `--parameters` lists each spelling in it, each is a value."""
    k = roles.parameters[name]
    typed = sheet.columns[k].values
    if "" in typed:
        remedy = "Give every row a value"
        row = sheet.columns[k].holding([""]).argmax()
        needed = [sheet.columns[other] for other in (roles.form, *roles.parameters.values())]
        if sum(bool(values[codes[row]]) for values, codes in needed) < 2:
            remedy += " or, if this is a total or a note, delete the row"
        elif others := [other for other in roles.parameters if other != name]:
            remedy += f", or pass the column over with {option(others)}"
        raise sheet.error_at(f"{name} is empty in this row. {remedy}.", k, "")
    column = sheet.text(k, name).renamed(map(tidy, typed))
    if set(column.values) <= set(listing.get(name, ())):
        return column
    apart = option(roles.parameters, {**listing, name: column.values[:50]}, as_typed)
    return sheet.names(k, name, f"if they differ, give {apart}", [roles.form, *roles.parameters.values()])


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


def _check_values(space: Space, sheet: Sheet, roles: Roles, listing: Declared, as_typed: bool) -> None:
    """Refuse a value that `--parameters` does not list or, if it lists none, that may be a slip."""
    for name, values in listing.items():
        allowed = set(map(str.casefold, values))
        for value in space.parameters[name]:
            if value.casefold() not in allowed:
                problem = f"in {name}, {value!r} is not among the values that --parameters lists. Correct it."
                raise sheet.error_at(problem, roles.parameters[name], value)
    for name, value, reason in doubtful_values(space):
        if name not in listing:
            settled = option(space.parameters, {**listing, name: space.parameters[name]}, as_typed)
            problem = f"in {name}, {value!r} {reason}. Correct it or, if it is a value of its own, give"
            raise sheet.error_at(f"{problem} {settled}.", roles.parameters[name], value)


def _check_forms(space: Space, sheet: Sheet, roles: Roles, listing: Declared) -> None:
    """Refuse a form that may not be meant as it is typed."""
    for form, reason in doubtful_forms(sheet.columns[roles.form].counts(), len(space) == len(sheet) > 1):
        remedy = "Give each grammatical form plainly, in a row of its own or, if this is meant as typed, give"
        as_typed = option(space.parameters, listing, as_typed=True)
        raise sheet.error_at(f"{form[:80]!r} {reason}. {remedy} {as_typed}.", roles.form, form)


def _check_unread(sheet: Sheet, roles: Roles, used: Collection[int]) -> None:
    """Refuse to pass over a column of ids or notes whose cells look like weights, or like a parameter's."""
    for k, name in enumerate(sheet.header):
        if k in used:
            continue
        values = sheet.columns[k].values
        is_numbering = len(values) == len(sheet) > 3 and role_of(name) == "id"  # of rows sorted since
        if is_numbering and set(values) == set(map(str, range(1, len(sheet) + 1))):
            continue
        may_be_weights = not roles.weight and may_be_counts(name, sheet.columns[k].cells())
        if may_be_weights or (are_yes_or_no(values) and 1 < len(values) < len(sheet)):
            doubt = {name: "is headed like ids or notes, but its cells look like weights or values"}
            raise sheet.header_error(_doubt_message(doubt, [name, *roles.parameters]))


def _check_columns(space: Space, sheet: Sheet, roles: Roles) -> None:
    """Refuse a column that may not be a parameter, and a matrix whose columns may be grammars."""
    is_matrix = roles.form < min(roles.parameters.values()) and len(space.forms) == len(sheet)
    if is_matrix and len(space.parameters) > 1 and all(map(are_yes_or_no, space.parameters.values())):
        raise sheet.header_error(
            "each column may be a grammar that ticks off its forms. Give each grammar's parameters and one "
            f"form in each row or, if these are parameters, give {option(space.parameters)}."
        )
    if doubts := doubtful_columns(space, _misplaced(sheet, roles, len(space))):
        raise sheet.header_error(_doubt_message(doubts, list(space.parameters)))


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
    if 2 * len(after) <= len(columns):
        found |= dict.fromkeys(after, "stands after the forms, as remarks and labels do")
    return found
