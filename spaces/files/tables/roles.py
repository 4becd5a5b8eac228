"""Where a table's header is, and which column is which by its heading or by `--parameters`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from shlex import quote
from typing import TypeAlias

from learnability.spaces.errors import InputError, listed
from learnability.spaces.files import cells
from learnability.spaces.files.grids import Grid
from learnability.spaces.files.headings import (
    FORM,
    JUDGEMENTS,
    PATTERN,
    WEIGHT,
    is_label,
    is_measure,
    role_of,
    suspected_content,
)
from learnability.spaces.grammars import spelled

# The columns that `--parameters` names, each with the values that it lists for the column, if any.
Declared: TypeAlias = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Roles:
    """The positions of a table's columns, by what they hold. Any other column is passed over."""

    form: int
    weight: list[int]  # empty if there is none
    parameters: dict[str, int]
    labels: list[int] = field(default_factory=list)
    are_declared: bool = False  # whether `--parameters` names the parameters
    listing: Declared = field(default_factory=dict)  # the values of those for which it lists them
    as_typed: bool = False  # whether it names `form`

    @property
    def needed(self) -> list[int]:
        """The columns that every row must fill."""
        return [self.form, *self.parameters.values()]

    def settling(self, name: str, values: Sequence[str]) -> str:
        """The `--parameters` that also lists these values of one parameter."""
        return option(self.parameters, {**self.listing, name: values}, self.as_typed)


def find_header(grids: Sequence[Grid]) -> tuple[Grid, int, list[Grid]]:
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


def lists_headings(grid: Grid, header: Sequence[str]) -> bool:
    """Whether a grid only lists a table's headings down a column, with at most a title and a header."""
    headings = set(map(str.casefold, header)) - {""}
    columns = zip_longest(*(row.cells for row in grid.head), fillvalue="")
    most = max((len(headings.intersection(map(str.casefold, column))) for column in columns), default=0)
    return most > 1 and most >= len(grid.head) - 2


def assign_roles(header: Sequence[str], declared: Declared, in_product: bool) -> Roles:
    """Decide from the headings, or from `--parameters`, what each column holds.

    In a product of spaces, a declared column that the table lacks belongs to another table.
    """
    as_typed = FORM in map(str.casefold, declared)
    wanted = {name.casefold() for name in (header if in_product else declared)} - {FORM}
    declared = {name: values for name, values in declared.items() if name.casefold() in wanted}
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
        parameters = {name: k for name, k in columns.items() if name in chosen}
        listing = {spelled("column", name, parameters): values for name, values in declared.items() if values}
        return Roles(form, weight, parameters, are_declared=True, listing=listing, as_typed=as_typed)
    columns = {name: k for name, k in columns.items() if role_of(name) != "note"}
    if not columns:
        raise InputError("there is no parameter. Add a column for each, beside the forms.")
    if len(columns) == 1:  # such as `language`, which then does no harm
        return Roles(form, weight, columns, as_typed=as_typed)
    parameters = {name: k for name, k in columns.items() if not is_label(name)}
    suspects = list(parameters or columns)
    if doubts := {name: f"could hold {what}" for name in suspects if (what := suspected_content(name))}:
        raise InputError(doubt_message(doubts, suspects))
    labels = [k for name, k in columns.items() if name not in parameters]
    return Roles(form, weight, parameters, labels, as_typed=as_typed)


def declaration(name: str, values: Iterable[str]) -> str:
    """An item of `--parameters` that names a column and lists its values, if it has several."""
    escaped = [value.replace("/", r"\/") for value in values]
    return f"{name}={'/'.join(escaped)}" if len(escaped) > 1 else name


def option(names: Iterable[str], values: Declared | None = None, as_typed: bool = False) -> str:
    """The `--parameters`, as typed in a shell, that names columns, the values of some, and perhaps `form`."""
    items = [declaration(name, (values or {}).get(name, ())) for name in names]
    items = ['"' + item.replace('"', '""') + '"' if "," in item else item for item in items]
    return f"--parameters {quote(','.join([*items, FORM] if as_typed else items))}"


def doubt_message(doubts: Mapping[str, str], names: Sequence[str]) -> str:
    """The error for columns that may not be parameters, with the option that settles it either way."""
    name, reason = next(iter(doubts.items()))
    others = [other for other in names if other != name] or ["NAMES"]
    more = f" The same may go for {listed(list(map(repr, doubts))[1:])}." if len(doubts) > 1 else ""
    if suspected_content(name) == JUDGEMENTS or is_measure(name):
        more += " Every row is read as grammatical, so first delete any that is not."
    return (
        f"the column {name!r} {reason}.{more} To pass {name!r} over, give {option(others)}. If it holds "
        f"weights, call it {WEIGHT}. If it is a parameter, give {option(names)}."
    )
