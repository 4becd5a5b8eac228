"""Corpora: observed forms, with counts, for one language or several."""

import re
from collections.abc import Iterable, Mapping
from itertools import filterfalse, product
from math import isfinite
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from learnability.spaces.bits import Floats, Mask
from learnability.spaces.building import decimal_sums
from learnability.spaces.builtin.colag import FORCES
from learnability.spaces.errors import InputError
from learnability.spaces.files import colag, praat
from learnability.spaces.files.cells import cleaned, is_number, unambiguous
from learnability.spaces.files.columns import (
    Column,
    Sheet,
    combinations,
    grids_of,
    joined,
    listed,
)
from learnability.spaces.files.doubts.counts import derivation, numbers_rows
from learnability.spaces.files.doubts.words import bare, may_mean_any, similar_pairs, stands_for_others
from learnability.spaces.files.grids import Delimited, Grid
from learnability.spaces.files.headings import role_of
from learnability.spaces.files.layouts import Layout, layout_of, numbering, signs_of_forms
from learnability.spaces.files.spelling import Spelling
from learnability.spaces.files.text import Source
from learnability.spaces.space import Space

Counts: TypeAlias = dict[str, float]  # each form that occurs, and how often
CorpusLike: TypeAlias = str | PathLike[str] | Iterable[str] | Mapping[str, float]

# A count that only a space parts from its form: in front, as `uniq -c` writes it, or behind.
_COUNT_FIRST = re.compile(r"(?P<count>\d{1,18}) (?P<form>.+)")
_COUNT_LAST = re.compile(r"(?P<form>.+) (?P<count>\d{1,18})")


def load_corpus(
    corpus: CorpusLike,
    space: Space,
    *,
    encoding: str | None = None,
    any_stress: bool = False,
) -> dict[str, Counts]:
    """The counts of each language in a file or a pandas table, or of some forms.

    A language without a name is called "".
    """
    spelling = Spelling(space, any_stress)
    if not isinstance(corpus, str | PathLike | Iterable):
        raise InputError(f"{corpus!r} is not a corpus. Give a path, some forms, or forms with counts.")
    if isinstance(corpus, str | PathLike):
        path = Path(corpus)
    elif hasattr(corpus, "to_csv"):
        path = Path(type(corpus).__name__)
    else:
        return _given(corpus, spelling)
    try:
        if isinstance(corpus, str | PathLike):
            return _read(grids_of(path, encoding, ("", "\t", ";", ",")), spelling, not encoding)
        return _read([_frame_as_grid(corpus, path)], spelling, guessed_encoding=False)
    except InputError as error:
        raise error.at(path) from None


def _frame_as_grid(frame: Any, name: Path) -> Grid:
    """A pandas table as the CSV file that it would save. A Series holds forms, or else their counts."""
    if frame.empty:
        raise InputError("there are no observed forms. Give at least one.")
    if frame.ndim == 1:
        frame = frame.to_frame("count" if frame.infer_objects().dtype.kind in "iuf" else "form")
    text = frame.to_csv(
        index=frame.index.dtype.kind not in "iu" or any(frame.index.names),
        header=list(frame.columns) != list(range(frame.shape[1])),
        float_format=lambda number: unambiguous(float(number)),
    )
    return Delimited(Source(name, text.encode(errors="replace")), ",", "utf-8")


def _given(corpus: Iterable[str] | Mapping[str, float], spelling: Spelling) -> dict[str, Counts]:
    """The counts of forms that were given in Python."""
    code_of: dict[str, int] = {}
    codes, counts = [], []
    for form, count in corpus.items() if isinstance(corpus, Mapping) else ((form, 1) for form in corpus):
        number = float(count) if isinstance(count, Real) else -1
        if not (isinstance(form, str) and form.strip() and 0 <= number < 1e300):
            raise InputError(
                f"{form!r} with the count {count!r} is not a form with a count of 0 or more. "
                "Give one language's forms as strings, like ['S V O'] or {'S V O': 12}."
            )
        text = form if form in spelling.space.form_index else cleaned(form)
        if "\n" in text:
            raise InputError(f"{text[:80]!r} looks like several forms. Give each as a string of its own.")
        if (spelled := spelling(text)) not in code_of and (problem := spelling.fault(text)):
            raise InputError(problem)
        codes.append(code_of.setdefault(spelled, len(code_of)))
        counts.append(number)
    if not any(counts):
        raise InputError("there are no observed forms. Give at least one.")
    languages = _tally(Column(list(code_of), np.array(codes)), np.array(counts))
    _check_language("", languages[""], spelling)
    return languages


def _read(grids: list[Grid], spelling: Spelling, guessed_encoding: bool) -> dict[str, Counts]:
    """Read the grid that looks most like a corpus, check it, and report how it was read."""
    if praat.is_praat(grids[0]):
        grids = [praat.PairDistribution(grids[0].source, grids[0])]
        next(grids[0].rows())  # raises if this is another of Praat's objects
    grid = max(grids, key=lambda grid: sum(signs_of_forms(row, spelling) for row in grid.head))
    has_signs = any(signs_of_forms(row, spelling) for row in grid.head)
    left_out = grid.left_out(
        other
        for other in grids
        if not has_signs or any(signs_of_forms(row, spelling) for row in other.cleaned_rows())
    )
    layout = layout_of(grid, spelling)
    grid.check_shown(grid.head[len(layout.sheet.titles)].line, layout.used)
    blank = layout.unassigned(None)  # a column without a role must be empty
    sheet = layout.sheet.narrowed(layout.used + blank + layout.rivals)
    sheet.check_comments(exempt=layout.forms)
    if layout.counts and not layout.is_tableau:
        sheet.check_spill(layout.counts[-1], layout.used)
    if layout.has_header:
        sheet.check_titles([k for k, heading in enumerate(layout.header) if heading])
    _check_titles(sheet, spelling)
    for k in blank:
        if value := next(filter(None, sheet.columns[k].values), None):
            unread = "id" if value.isdecimal() else "notes"
            remedy = (
                f"In a header, call it language or count or {unread}, or delete it and any unobserved rows."
            )
            problem = f"it is not clear what {sheet.name(k)} holds, such as {value!r}."
            raise sheet.error_at(f"{problem} {remedy}", k, value)
    if layout.is_tableau:
        sheet = _candidates(sheet, layout)
        left_out.append("the rows without a chance")
    if _ends_with_total(sheet, layout):
        left_out.append(f"the total on line {sheet.lines[-1]}")
        sheet = sheet.without(sheet.lines == sheet.lines[-1])
    if guessed_encoding:
        _check_encoding(sheet, layout, spelling)
    languages = _languages(sheet, layout, spelling)
    for name, counts in languages.items():
        _check_language(name, counts, spelling)
    sheet.report(_reading(sheet, layout, list(languages)), layout.used, left_out)
    return languages


def _check_titles(sheet: Sheet, spelling: Spelling) -> None:
    """Refuse a title that is a form and perhaps a count, as a row with another separator would be."""
    for row in sheet.titles:
        words = re.split(r"[ ,;]+", " ".join(row.cells))
        if spelling.resembles(" ".join(filterfalse(is_number, words))):
            problem = "this looks like a form, but the rows below it are laid out otherwise."
            raise InputError(f"{problem} Give all rows one separator.", sheet.grid.path, row.line)


def _candidates(sheet: Sheet, layout: Layout) -> Sheet:
    """The rows of tableaux that give a surface form and its chance, without those of hidden structures."""
    for k in layout.rivals:
        if (differ := _attested(sheet.columns[k]) != _attested(sheet.columns[layout.counts[0]])).any():
            problem = f"{sheet.name(k)} and {sheet.name(layout.counts[0])} disagree on whether this occurs."
            remedy = "Keep only the observed chances, in a column p directly after the forms."
            raise sheet.error(f"{problem} {remedy}", k, differ)
    sheet = sheet.without(sheet.columns[layout.counts[0]].holding([""]))
    if not len(sheet):
        raise InputError("no candidate has a chance. Fill in the column p.")
    keys = [sheet.columns[k] for k in layout.language + layout.forms]
    repeated = np.diff(combinations(keys)[1], prepend=-1) == 0
    if (repeated := repeated & (sheet.numbers(layout.counts[0], "count") > 0)).any():
        problem = "this repeats the surface form above, so its chance may be meant once or twice."
        raise sheet.error(
            f"{problem} Give the whole chance on the form's first row only.", layout.forms[0], repeated
        )
    return sheet


def _attested(column: Column) -> Mask:
    """The rows in which a column of chances is neither empty nor 0."""
    return column.holding({value for value in column.values if value.strip("0.,% ")})


def _ends_with_total(sheet: Sheet, layout: Layout) -> bool:
    """Whether the last row is labelled as the sum of the counts."""
    cells = [column.values[column.codes[-1]] for k, column in sheet.columns.items() if k not in layout.counts]
    labels = {cell.casefold().rstrip(":") for cell in cells if cell}
    return bool(layout.counts) and len(sheet) > 1 and labels in ({"total"}, {"grand total"}, {"sum"})


def _languages(sheet: Sheet, layout: Layout, spelling: Spelling) -> dict[str, Counts]:
    """The counts of each language in a sheet. This completes the layout with what only all the rows show."""
    counts = [sheet.numbers(k, "count", gaps=len(layout.counts) > 1) for k in layout.counts]
    counts = counts or [np.ones(len(sheet))]
    forms = []
    for k in layout.forms:
        column = sheet.forms(k, gaps=len(layout.forms) > 1)
        if layout.force:
            column = joined(_forces(sheet, layout.force[0], spelling), column)
        if len(layout.header) == 1 and (counted := _split_counts(sheet, spelling)):
            column, counts[0] = counted
            layout.counts = [k]
        for text in filter(None, column.values):
            if problem := spelling.fault(text):
                raise sheet.error(problem, k, column.holding([text]))
        forms.append(column.renamed(map(spelling, column.values)))
    if layout.is_colag and not colag.numbers_are_grammars(sheet, forms[0], bool(layout.counts)):
        layout.language = []
    last = forms[0].values[forms[0].codes[-1]]
    is_sum = layout.counts and len(sheet) > 2 and 2 * counts[0][-1] == counts[0].sum()
    if is_sum and spelling.unknown_tokens(last):
        problem = f"{last!r} counts as much as all the rest. If it is a total, delete it; if not, move it up."
        raise sheet.error(problem, layout.forms[0], sheet.lines == sheet.lines[-1])
    if len(counts) > 1:
        _check_counts(sheet, layout, forms[0], np.stack(counts, axis=1))
    if len(forms) > 1 and _are_tokens(forms, spelling):
        raise layout.error("each cell holds one token. Put each whole form in one cell, with spaces in it.")
    if len(forms) > 1 or len(counts) > 1:  # each of those columns is a language
        columns = zip(layout.forms if len(forms) > 1 else layout.counts, product(forms, counts), strict=True)
        return {layout.header[k]: _tally(*pair)[""] for k, pair in columns}
    names = _language_names(sheet, layout.language[0]) if layout.language else None
    return _tally(forms[0], counts[0], names)


def _language_names(sheet: Sheet, k: int) -> Column:
    """The column that names each row's language. A stray name would take its rows from another language."""
    names = sheet.names(k, "the language")
    rows = np.bincount(names.codes)
    for name in names.values if len(names.values) > 1 else ():
        if stands_for_others(name, names.values) or may_mean_any(name) or role_of(name) == "share":
            problem = f"the language {name!r} may stand for others. Give each row the name of one language."
            raise sheet.error_at(problem, k, name)
    for slip, meant in similar_pairs(names.values):
        if 2 * rows[slip] <= rows[meant] or bare(names.values[slip]) == bare(names.values[meant]):
            problem = f"the language {names.values[slip]!r} may be a slip for {names.values[meant]!r}."
            raise sheet.error_at(f"{problem} Spell them alike, or further apart.", k, names.values[slip])
    return names


def _check_counts(sheet: Sheet, layout: Layout, forms: Column, table: Floats) -> None:
    """Refuse columns of numbers that may not be a language's counts each."""
    remedy = "If they are languages, give the file the columns language, form and count."
    typed = [sheet.columns[k] for k in layout.force + layout.forms]
    if len(combinations(typed)[0]) < len(sheet):
        problem = "a form has several rows, so the numbers may describe utterances, and not count languages."
        raise layout.error(f"{problem} {remedy} If not, delete those columns.")
    texts = forms.cells()
    for position, k in reversed(list(enumerate(layout.counts))):  # what is computed usually comes last
        if table[:, position].any() and (what := derivation(table, position, texts)):
            raise layout.error(f"{sheet.name(k)} may hold {what}. If so, delete it. {remedy}")


def _are_tokens(columns: list[Column], spelling: Spelling) -> bool:
    """Whether some columns hold one token in each cell, where the space's forms have several."""
    texts = {text for column in columns for text in column.values}
    return not any(" " in text for text in texts) and not spelling.space.form_index.keys() >= texts - {""}


def _forces(sheet: Sheet, k: int, spelling: Spelling) -> Column:
    """A column that gives the first token of each form."""
    column = sheet.text(k, "the force")
    for text in column.values:
        if spelling.unknown_tokens(spelling.force(text)):
            raise sheet.error_at(f"the space has no force {text!r}. Correct it, or delete the row.", k, text)
    return column.renamed(map(spelling.force, column.values))


def _split_counts(sheet: Sheet, spelling: Spelling) -> tuple[Column, Floats] | None:
    """The forms and counts of a list, if every line has a number at the same end and no token is a number."""
    lines = sheet.columns[0]
    if any(map(str.isdecimal, spelling.tokens)):
        return None
    for pattern in (_COUNT_FIRST, _COUNT_LAST):
        matches = list(filter(None, map(pattern.fullmatch, lines.values)))
        if len(matches) == len(lines.values):
            numbers, forms = (lines.renamed(match[part] for match in matches) for part in ("count", "form"))
            problem = numbering(numbers, forms, leading=pattern is _COUNT_FIRST)
            if pattern is _COUNT_FIRST and all(form.split()[0] in FORCES for form in forms.values):
                problem = (
                    "these numbers could be counts, or CoLAG's ids. Part the columns with tabs, and head"
                )
                problem += " any counts count."
            if problem and (numbers_rows(numbers.cells()) or not _is_from_uniq(sheet.grid)):
                raise sheet.error_at(problem, 0, lines.values[0])
            counts = np.array([float(match["count"]) for match in matches])
            return forms, counts[lines.codes]
    return None


def _is_from_uniq(grid: Grid) -> bool:
    """Whether a file's lines begin with numbers that are right-aligned as `uniq -c` aligns counts."""
    if not isinstance(grid, Delimited):
        return False
    with grid.source.text(grid.encoding) as file:
        return all(re.match(r" ([ \d]{5}|[ \d]{2})\d \S", line) for line in file if line.strip())


def _check_encoding(sheet: Sheet, layout: Layout, spelling: Spelling) -> None:
    """Refuse a token that is one of the space's in another code page."""
    texts = (text for k in layout.forms for text in sheet.columns[k].values if not text.isascii())
    for token in sorted({token for text in texts for token in spelling.unknown_tokens(text)}):
        if twin := spelling.garbled(token):
            raise InputError(
                f"the token {token!r} is the space's {twin!r} in another code page. Save both as UTF-8, "
                "or name the code page, such as --encoding cp1250."
            )


def _check_language(name: str, counts: Counts, spelling: Spelling) -> None:
    """Refuse a language that has no counts, or whose forms are in another notation."""
    whose = f" of {name}" if name else ""
    if not counts or not isfinite(sum(counts.values())):
        raise InputError(f"the counts{whose} add up to nothing, or to too much. Correct them.")
    foreign = [
        form for form in counts if form not in spelling.space.form_index and not spelling.resembles(form)
    ]
    tokens = sorted({token for form in foreign for token in spelling.unknown_tokens(form)})
    if 2 * len(foreign) > max(len(counts), 2):
        raise InputError(
            f"most forms{whose} have tokens that the space lacks: {listed(tokens)}. Spell them as the "
            f"space does, like {spelling.space.forms[-1]!r}. Letter case matters in a token."
        )


def _tally(forms: Column, counts: Floats, names: Column | None = None) -> dict[str, Counts]:
    """The total count of each form that occurs, in each language. Without `names` there is one, called ""."""
    names = names or Column([""], np.zeros(len(counts), np.uint8))
    languages: dict[str, Counts] = {name: {} for name in names.values}
    first_rows, pair = combinations([names, forms])
    for row, total in sorted(zip(first_rows.tolist(), decimal_sums(pair, counts).tolist(), strict=True)):
        if total and (form := forms.values[forms.codes[row]]):
            languages[names.values[names.codes[row]]][form] = total
    return languages


def _reading(sheet: Sheet, layout: Layout, languages: list[str]) -> str:
    """The words that say which columns gave the forms, the counts and the languages."""

    def named(columns: list[int]) -> str:
        return listed([sheet.name(k) for k in columns], 3)

    counts = f"counts from {named(layout.counts)}" if layout.counts else "each row counts once"
    parts = [f"read forms from {named(layout.force + layout.forms)}", counts]
    if layout.language:
        parts.append(f"languages from {named(layout.language)} ({listed(languages, 3)})")
    elif len(languages) > 1:
        parts.append(f"each of those {len(languages):,} columns is a language")
    return "; ".join(parts)
