"""Which column of a corpus is which. A header says so where it can, and the cells say the rest.

A column whose role is in doubt is an error: passed over or guessed at, it could change the verdict. Columns
are judged on all the distinct rows, so neither the length of a file nor a repeated row hides a doubt.
"""

import re

from learnability.spaces.files.cells import is_number
from learnability.spaces.files.colag import count_columns
from learnability.spaces.files.corpora.layout import Layout
from learnability.spaces.files.corpora.spelling import Spelling
from learnability.spaces.files.corpora.tableaux import find_chances, find_tableau
from learnability.spaces.files.doubts.numbers import may_be_counts, numbering
from learnability.spaces.files.doubts.words import PLACEHOLDER, are_contraries, are_yes_or_no, describe_forms
from learnability.spaces.files.grids import Grid, Row
from learnability.spaces.files.headings import hinted_role, is_measure, role_of, singular
from learnability.spaces.files.sheet_reader import read_sheet

_LANGUAGE_NAME = re.compile(r"(?![A-Z]{3}$)[^.:*/]+\.?")  # and not a transcript's `MOT`, or a file's name


def signs_of_forms(row: Row, spelling: Spelling) -> int:
    """How many cells of a row look like the space's forms, or like a heading for forms."""
    return sum(spelling.resembles(cell) or role_of(cell) == "form" for cell in row.cells)


def layout_of(grid: Grid, spelling: Spelling) -> Layout:
    """Read a corpus's columns, and find its header and the role of each column."""
    start, header = _find_start(grid, spelling)
    header = header or [""] * max(len(row.cells) for row in grid.head[start:])
    layout = Layout(read_sheet(grid, start, header, [], range(len(header))), list(map(role_of, header)))
    find_tableau(layout, spelling)
    _find_forms(layout, spelling)
    _find_index(layout)
    _find_counts_and_language(layout)
    _check_languages(layout)
    _check_unread(layout, spelling)
    return layout


def _find_start(grid: Grid, spelling: Spelling) -> tuple[int, list[str]]:
    """The position of the first row of forms, and the header above it, which is empty if there is none."""
    head = grid.head
    first = next((k for k, row in enumerate(head) if _holds_forms(row, spelling)), len(head))
    if headers := [k for k in range(first) if "form" in map(role_of, head[k].cells)]:
        widest = max(headers, key=lambda k: len(head[k].cells))
        return widest + 1, head[widest].cells
    if first in (0, len(head)):
        return 0, []
    foreign = [spelling.tokens.isdisjoint(" ".join(row.cells).split()) for row in head[:first]]
    if len(head[first].cells) == 1:  # in a list, only an empty line tells a title from a foreign form
        after_gap = [k for k in range(1, first + 1) if head[k].line > head[k - 1].line + 1]
        return max((k for k in after_gap if all(foreign[:k])), default=0), []
    start = next(k for k, row in enumerate(head) if 2 * row.filled > head[first].filled)  # titles are narrow
    if not head[first - 1].cell(0) and head[first].cell(0).isdecimal():  # but an index has no heading
        start = min(start, first - 1)
    unlike_data = [k for k in range(start, first) if not _are_alike(head[k], head[first])]
    if headers := [k for k in unlike_data if foreign[k]] or unlike_data[:1]:
        return headers[-1] + 1, head[headers[-1]].cells
    return start, []


def _holds_forms(row: Row, spelling: Spelling) -> bool:
    """Whether a row is data. A header may well have a language that is called `H` or `S`."""
    forms = sum(map(spelling.resembles, row.cells))
    words = row.filled - forms - sum(map(is_number, row.cells))
    return forms > 0 and words <= 3 * forms and "form" not in map(str.casefold, row.cells)


def _are_alike(row: Row, other: Row) -> bool:
    """Whether two rows have the same text in some column, or both a number. A header and its data do not."""
    pairs = zip(row.cells, other.cells, strict=False)
    return any((a and a.casefold() == b.casefold()) or (is_number(a) and is_number(b)) for a, b in pairs)


def _find_forms(layout: Layout, spelling: Spelling) -> None:
    """Assign the columns of forms, a column of forces before them, and one of words without their stress."""
    headed = layout.unassigned("form")
    candidates = sorted(headed + layout.unassigned(None))
    formlike = [k for k in candidates if layout.often(k, spelling.resembles)]
    shapes = [k for k in formlike if all(map(spelling.is_shape, layout.cells(k)))]
    if shapes and len(formlike) > 1 and (not layout.has_header or shapes[0] == formlike[0]):
        layout.ignored.append(shapes[0])  # one at most, since a language may be stressless
        formlike.remove(shapes[0])
    exact = [k for k in headed if layout.header[k].casefold() == "form"]
    layout.forms = exact or [k for k in formlike if k in headed] or formlike or headed[:1]
    if len(layout.header) == 1:
        layout.forms = [0]
    layout.force = layout.unassigned("force")[:1]
    if not layout.force and layout.forms and (before := layout.forms[-1] - 1) in candidates:
        pairs = list(zip(layout.cells(before), layout.cells(before + 1), strict=True))
        known = spelling.space.form_index
        known_with_force = sum(f"{spelling.force(first)} {rest}" in known for first, rest in pairs)
        if known_with_force > sum(rest in known for _, rest in pairs) and len(formlike) <= 2:
            layout.force, layout.forms = [before], [before + 1]


def _find_index(layout: Layout) -> None:
    """Pass over a first column without a heading that numbers the rows, as pandas and R save one."""
    cells = layout.cells(0)
    is_unnamed = layout.has_header and layout.header[0] in ("", "Unnamed: 0") and 0 not in layout.used
    if is_unnamed and all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells):
        from_the_top = any(cells == [str(first + n) for n in range(len(cells))] for first in (0, 1))
        if from_the_top or layout.unassigned("count"):  # otherwise they could be the counts
            layout.ignored.append(0)


def _by_language(layout: Layout, numeric: list[int]) -> list[int]:
    """The columns that count a language each. They must stand after a column of forms."""
    if len(numeric) < 2 or len(layout.forms) != 1:  # a lone column may as well hold lengths or ratings
        return []
    heading = layout.header[layout.forms[0]]
    if heading and singular(heading) not in ("form", "sentence", "pattern", "word", "stress"):
        raise layout.error(
            f"the numbers beside {heading!r} may count languages, or violations of constraints. If they "
            "count languages, head the forms form. If not, keep only the forms and a column count."
        )
    if (k := numeric[0]) < layout.forms[0]:
        problem = f"the column {layout.header[k] or k + 1!r} may number the rows, or count a language."
        raise layout.error(f"{problem} Head it id, or move it after the forms.")
    return numeric


def _find_counts_and_language(layout: Layout) -> None:
    """Assign the columns of counts, and a column that names each row's language."""
    if layout.is_colag:
        grid = layout.sheet.grid
        widest = max(grid.head[layout.sheet.start :], key=lambda row: len(row.cells))  # no later one is wider
        layout.language, layout.counts = [0], count_columns(widest, grid.path)
        layout.ignored = layout.unassigned(None)
        return
    layout.language = layout.unassigned("language")
    numeric = [k for k in layout.unassigned(None) if layout.often(k, is_number)]
    if layout.is_tableau:
        find_chances(layout)
    elif layout.has_header:
        layout.counts = layout.unassigned("count") or _by_language(layout, numeric)
        layout.counts = layout.counts or layout.unassigned("share")
    else:
        layout.counts = numeric
        if len(numeric) == 1 and layout.forms:
            numbers, forms = layout.sheet.columns[numeric[0]], layout.sheet.columns[layout.forms[0]]
            if problem := numbering(numbers, forms, leading=numeric[0] < layout.forms[0]):
                raise layout.error(problem)
        layout.language = [k for k in layout.unassigned(None) if layout.forms and _are_languages(layout, k)]


def _are_languages(layout: Layout, k: int) -> bool:
    """Whether cells without a heading name languages: they repeat, and are not judgements or gaps.

    After the forms, where remarks stand, plain words name languages only if two of them share a form.
    """
    cells, forms = layout.cells(k), layout.cells(layout.forms[0])
    names = {cell.casefold() for cell in cells}
    are_judgements = are_yes_or_no(names) or not names.isdisjoint(["", "*", "?", "yes", "ok", "true", "good"])
    share_a_form = len(set(forms)) < len(set(zip(cells, forms, strict=True)))
    are_words = len(names) > 1 and any(len(cell) > 2 and cell.islower() for cell in cells)
    are_remarks = are_words and k > layout.forms[0] and not share_a_form
    are_names = all(map(_LANGUAGE_NAME.fullmatch, set(cells))) and not _sort_forms(names)
    return len(set(cells)) < len(cells) and are_names and not (are_judgements or are_remarks)


def _sort_forms(names: set[str]) -> bool:
    """Whether some names sort the forms of one language, as `main` and `embedded` do."""
    return describe_forms(names) or are_contraries(names)


def _check_languages(layout: Layout) -> None:
    """Refuse a layout without forms, with two ways to tell languages apart, or with a nameless language."""
    one_per_language = [group for group in (layout.forms, layout.counts) if len(group) > 1]
    columns = [k for group in one_per_language for k in group]
    names = {layout.header[k].casefold() for k in columns if not layout.roles[k]}
    names = {name for name in names if not PLACEHOLDER.fullmatch(name)}
    names = {name for name in names if hinted_role(name) not in ("count", "share", "id", "note")}
    names = {name for name in names if not is_measure(name)}
    share_counts = len(layout.forms) > 1 and bool(layout.counts)
    are_clear = len(one_per_language) + len(layout.language) <= 1 and not share_counts
    are_languages = len(names) == len(columns) and names != {"ur", "sr"} and not _sort_forms(names)
    if not (layout.forms and are_clear and are_languages):
        problem = "it is not clear which column holds what, or two languages have one name."
        remedy = "Give it a header with a column form and, if you need them, one count and one language."
        raise layout.error(f"{problem} {remedy}")


def _check_unread(layout: Layout, spelling: Spelling) -> None:
    """Refuse to pass over, for its heading alone, a column that looks like those that are read."""
    forms_are_named = any(layout.roles[k] == "form" for k in layout.forms)
    for k, role in enumerate(layout.roles):
        if role is None or k in layout.used + layout.ignored:
            continue
        describes_forms = forms_are_named and (
            role == "note" or k in layout.headed("ur", "input", "hr", "hidden")
        )
        like_forms = not describes_forms and layout.is_like_forms(k, spelling)
        like_counts = len(layout.counts) > 1 and k > layout.forms[0] and layout.often(k, is_number)
        numbers_rows = role == "id" and all(cell == str(n) for n, cell in enumerate(layout.cells(k), 1))
        if like_forms or (like_counts and role != "share" and not numbers_rows):
            raise layout.error(
                f"the column {layout.header[k]!r} looks like those that are read, though its heading is one "
                "to pass over. If it is a language, head each language with its full name. If not, delete it."
            )
        cells = list(filter(None, layout.cells(k)))
        are_ids = len(set(cells)) == len(cells) and all(map(re.compile(r"\d").search, cells))
        has_languages = layout.language or len(layout.forms) > 1 or len(layout.counts) > 1
        like_names = role == "id" and len(set(cells)) > 1 and not (are_ids or k in layout.headed("rank"))
        lists_types = bool(layout.counts) or len(layout.cells(k)) == len(layout.sheet)  # and not utterances
        are_inputs = k in layout.headed("ur", "input")
        if lists_types and role in ("note", "other") and not are_inputs and "" not in layout.cells(k):
            like_names = _has_a_form_twice(layout, k)
        could_count = not layout.counts and may_be_counts(layout.header[k], layout.cells(k))
        if could_count or (like_names and not has_languages):
            meant = "count" if could_count else "language"
            problem = f"the column {layout.header[k]!r} may give each form's {meant}, whatever its heading."
            raise layout.error(f"{problem} If so, head it {meant}. If not, delete it.")


def _has_a_form_twice(layout: Layout, k: int) -> bool:
    """Whether column `k` parts the rows into groups, of which two have the same form."""
    cells, forms = layout.cells(k), layout.cells(layout.forms[0])
    return 2 * len(set(cells)) <= len(cells) and len(set(forms)) < len(set(zip(cells, forms, strict=True)))
