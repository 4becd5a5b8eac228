"""Turning the doubts about a table into errors, each with its line and the option that settles it."""

from collections.abc import Collection, Sequence

import numpy as np

from learnability.spaces.files.columns import combinations, determines
from learnability.spaces.files.doubts.columns import MAX_VALUES, doubtful_columns
from learnability.spaces.files.doubts.forms import doubtful_forms
from learnability.spaces.files.doubts.numbers import is_index, may_be_counts
from learnability.spaces.files.doubts.values import doubtful_values
from learnability.spaces.files.doubts.words import are_yes_or_no
from learnability.spaces.files.grids import Grid
from learnability.spaces.files.headings import role_of
from learnability.spaces.files.sheets import Sheet
from learnability.spaces.files.tables.roles import Roles, doubt_message, option
from learnability.spaces.space import Space


def check_layout(sheet: Sheet, roles: Roles, unnamed: Sequence[int], others: Sequence[Grid]) -> None:
    """Refuse a column without a name, and any row that may be left out or read by mistake."""
    stray = [k for k in unnamed if any(sheet.columns[k].values)]
    if stray[:1] == [0] and is_index(sheet.columns[0].cells()):
        del stray[0]
    if stray and not roles.are_declared:
        remedy = f"Name it, or give {option(roles.parameters)}."
        raise sheet.header_error(f"column {stray[0] + 1} has no name. {remedy}")
    sheet.check_titles(roles.needed)
    sheet.grid.left_out(sheet.continuations(others, roles.needed))
    sheet.check_comments(exempt=roles.needed)
    for k in roles.weight:
        sheet.check_spill(k, roles.needed)


def check_columns(space: Space, sheet: Sheet, roles: Roles) -> None:
    """Refuse a column that may not be a parameter, and a matrix whose columns may be grammars."""
    is_matrix = roles.form < min(roles.parameters.values()) and len(space.forms) == len(sheet)
    if is_matrix and len(space.parameters) > 1 and all(map(are_yes_or_no, space.parameters.values())):
        raise sheet.header_error(
            "each column may be a grammar that ticks off its forms. Give each grammar's parameters and one "
            f"form in each row or, if these are parameters, give {option(space.parameters)}."
        )
    if doubts := doubtful_columns(space, _misplaced(sheet, roles, len(space))):
        raise sheet.header_error(doubt_message(doubts, list(space.parameters)))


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


def check_unread(sheet: Sheet, roles: Roles, used: Collection[int]) -> None:
    """Refuse to pass over a column of ids or notes whose cells look like weights, or like a parameter's."""
    sheet.check_notes(used)
    needed = [sheet.columns[k] for k in roles.needed]
    for k, name in enumerate(sheet.header):
        if k in used or not name:  # `check_layout` has judged those
            continue
        values = sheet.columns[k].values
        is_numbering = len(values) == len(sheet) > 3 and role_of(name) == "id"  # of rows sorted since
        if is_numbering and set(values) == set(map(str, range(1, len(sheet) + 1))):
            continue
        may_be_weights = not roles.weight and may_be_counts(name, sheet.columns[k].cells())
        are_few = 1 < len(values) <= MAX_VALUES and "" not in values and 2 * len(values) < len(sheet)
        has_minimal_pairs = are_few and not determines(needed, sheet.columns[k])
        if may_be_weights or has_minimal_pairs or (are_yes_or_no(values) and 1 < len(values) < len(sheet)):
            doubt = {name: "is headed like ids or notes, but its cells look like weights or values"}
            raise sheet.header_error(doubt_message(doubt, [name, *roles.parameters]))


def check_values(space: Space, sheet: Sheet, roles: Roles) -> None:
    """Refuse a value that `--parameters` does not list or, if it lists none, that may be a slip."""
    for name, values in roles.listing.items():
        allowed = set(map(str.casefold, values))
        for value in space.parameters[name]:
            if value.casefold() not in allowed:
                problem = f"in {name}, {value!r} is not among the values that --parameters lists. Correct it."
                raise sheet.error_at(problem, roles.parameters[name], value)
    for name, value, reason in doubtful_values(space):
        if name not in roles.listing:
            settled = roles.settling(name, space.parameters[name])
            problem = f"in {name}, {value!r} {reason}. Correct it or, if it is a value of its own, give"
            raise sheet.error_at(f"{problem} {settled}.", roles.parameters[name], value)


def check_forms(space: Space, sheet: Sheet, roles: Roles) -> None:
    """Refuse a form that may not be meant as it is typed."""
    for form, reason in doubtful_forms(sheet.columns[roles.form].counts(), len(space) == len(sheet) > 1):
        remedy = "Give each grammatical form plainly, in a row of its own or, if this is meant as typed, give"
        as_typed = option(space.parameters, roles.listing, as_typed=True)
        raise sheet.error_at(f"{form[:80]!r} {reason}. {remedy} {as_typed}.", roles.form, form)
