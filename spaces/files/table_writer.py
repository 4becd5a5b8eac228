"""Writing a space as a table that reads back as the same space."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.files import cells
from learnability.spaces.files.doubts.columns import doubtful_columns
from learnability.spaces.files.doubts.forms import doubtful_forms
from learnability.spaces.files.doubts.values import doubtful_values
from learnability.spaces.files.headings import FORM, WEIGHT, role_of, suspected_content
from learnability.spaces.files.sheet_writer import Cell, as_text, separator_of, write_lines, write_rows
from learnability.spaces.files.tables.roles import option
from learnability.spaces.files.text import notice
from learnability.spaces.limits import within
from learnability.spaces.space import Space, Unlisted


def listed_for_table(space: Space | Unlisted) -> Space:
    """The space as a list. One with far too many rows for a table is refused before it is listed."""
    if isinstance(space, Space):
        return space
    from learnability.spaces.symbolic import SymbolicSpace
    from learnability.spaces.symbolic.counting import least_pairs

    if isinstance(space, SymbolicSpace) and not space.listable:
        within("grammar–form pairs", least_pairs(space), "That is a low estimate. Export a smaller space.")
    return space.tabulate()


def check_rows(rows: int, path: Path) -> None:
    """Refuse to write more rows than a file of this kind may have."""
    within("grammar–form pairs", rows, "Export a smaller space.")
    if not separator_of(path):
        within("rows in a worksheet", rows + 1, "Write a .csv file instead.", path)


def write_table(space: Space, path: Path) -> None:
    """Write a .csv, .tsv or .xlsx table that reads back as the same space, or says what option it needs."""
    separator = separator_of(path)
    texts = [*space.parameters, *(v for values in space.parameters.values() for v in values), *space.forms]
    _check_round_trip(space, texts)
    header = [*space.parameters, FORM] if space.weights is None else [*space.parameters, FORM, WEIGHT]
    grammars_per_form = np.bitwise_count(space.classes).sum(axis=1)[space.form_class]
    check_rows(int(grammars_per_form.sum()), path)
    if separator:
        least_row_size = np.array([len(form) + 2 * len(space.parameters) + 2 for form in space.forms])
        within("bytes in a file", int(grammars_per_form @ least_row_size), "Export a smaller space.")
        write_lines(path, _lines(space, header, separator), all(map(str.isascii, texts)))
    else:
        write_rows(path, header, _rows(space))
    with_slips = {name: space.parameters[name] for name, _, _ in doubtful_values(space)}
    rows = dict(zip(space.forms, grammars_per_form.tolist(), strict=True))
    as_typed = any(doubtful_forms(rows, len(space) > 1 and space.language_size.max() == 1))
    if with_slips or as_typed or doubtful_columns(space, {}):
        notice(f"read this table with {option(space.parameters, with_slips, as_typed)}.", path)


def _check_round_trip(space: Space, texts: Sequence[str]) -> None:
    """Refuse a space whose names or forms would mean something else in a table."""
    for name in space.parameters:
        if role_of(name) == "note" or (len(space.parameters) > 1 and suspected_content(name)):
            raise InputError(f"a table would not take a column {name!r} for a parameter. Rename it.")
    for names in [[FORM, WEIGHT, *space.parameters], *space.parameters.values()]:
        for twin, name in cells.lookalikes(names):
            raise InputError(f"a table would take {name!r} for {twin!r}. Rename it.")
    for text in texts:
        if cells.fault(text) or cells.cleaned(cells.escaped(text)) != text:
            raise InputError(f"{text!r} would not read back from a table. Spell it with visible characters.")


def _rows(space: Space) -> Iterator[list[Cell]]:
    """The rows of a space's table."""
    for g in range(len(space)):
        values = list(space.grammar(g).values())
        for form, weight in zip(space.language(g), space.form_weights(g).tolist(), strict=True):
            yield [*values, form] if space.weights is None else [*values, form, weight]


def _lines(space: Space, header: Sequence[str], separator: str) -> Iterator[str]:
    """The header and rows of a space's table as text, a grammar at a time. Each form is quoted only once."""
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
