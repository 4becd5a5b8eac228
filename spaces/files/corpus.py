"""Corpora: observed forms, with counts, for one language or several."""

import re
from collections.abc import Iterable, Mapping
from itertools import filterfalse
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from learnability.spaces.errors import InputError, listed
from learnability.spaces.files.cells import cleaned, is_number, unambiguous
from learnability.spaces.files.columns import Column
from learnability.spaces.files.corpora import praat
from learnability.spaces.files.corpora.languages import Counts, check_language, languages_in, tally
from learnability.spaces.files.corpora.layout import Layout
from learnability.spaces.files.corpora.roles import layout_of, signs_of_forms
from learnability.spaces.files.corpora.spelling import Spelling
from learnability.spaces.files.corpora.tableaux import candidates
from learnability.spaces.files.grids import Delimited, Grid
from learnability.spaces.files.sheet_reader import grids_of
from learnability.spaces.files.sheets import Sheet
from learnability.spaces.files.text import Source
from learnability.spaces.space import Space

CorpusLike: TypeAlias = str | PathLike[str] | Iterable[str] | Mapping[str, float]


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
    languages = tally(Column(list(code_of), np.array(codes)), np.array(counts))
    check_language("", languages[""], spelling)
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
    sheet = _checked_sheet(layout, spelling)
    if layout.is_tableau:
        sheet = candidates(sheet, layout)
        left_out.append("the rows without a chance")
    if _ends_with_total(sheet, layout):
        left_out.append(f"the total on line {sheet.lines[-1]}")
        sheet = sheet.without(sheet.lines == sheet.lines[-1])
    if guessed_encoding:
        _check_encoding(sheet, layout, spelling)
    languages = languages_in(sheet, layout, spelling)
    for name, counts in languages.items():
        check_language(name, counts, spelling)
    sheet.report(_reading(sheet, layout, list(languages)), layout.used, left_out)
    return languages


def _checked_sheet(layout: Layout, spelling: Spelling) -> Sheet:
    """The columns of a corpus that are read, once it is clear that nothing else in the file should be."""
    grid, unclear = layout.sheet.grid, layout.unassigned(None)
    grid.check_shown(grid.head[len(layout.sheet.titles)].line, layout.used)
    sheet = layout.sheet.narrowed(layout.used + unclear + layout.rivals)
    sheet.check_comments(exempt=layout.forms)
    if not layout.counts:  # or else such a row may well have the count 0
        layout.sheet.check_notes(layout.used + unclear)
    elif not layout.is_tableau:
        sheet.check_spill(layout.counts[-1], layout.used)
    if layout.has_header:
        sheet.check_titles([k for k, heading in enumerate(layout.header) if heading])
    _check_titles(sheet, spelling)
    _check_headings(layout, spelling)
    for k in unclear:
        if value := next(filter(None, sheet.columns[k].values), None):
            problem = f"it is not clear what {sheet.name(k)} holds, such as {value!r}."
            remedy = f"In a header, call it language or count or {'id' if value.isdecimal() else 'notes'}"
            raise sheet.error_at(f"{problem} {remedy}, or delete it and any unobserved rows.", k, value)
    return sheet


def _check_titles(sheet: Sheet, spelling: Spelling) -> None:
    """Refuse a title that is a form and perhaps a count, as a row with another separator would be."""
    for row in sheet.titles:
        words = re.split(r"[ ,;]+", " ".join(row.cells))
        if spelling.resembles(" ".join(filterfalse(is_number, words))):
            problem = "this looks like a form, but the rows below it are laid out otherwise."
            raise InputError(f"{problem} Give all rows one separator.", sheet.grid.path, row.line)


def _check_headings(layout: Layout, spelling: Spelling) -> None:
    """Refuse a title, or a row of languages' names, that could as well be words that the space lacks."""
    rows = layout.sheet.grid.head[: layout.sheet.start]
    for row in rows if not (spelling.has_phrases or "form" in layout.roles) else ():
        if not any(map(spelling.fault, filter(None, row.cells))):
            problem = f"{row.cells[0]!r} may be a form, or a heading. If it is a form, move this row down."
            remedy = "If not, delete a title, or write each language's name in full, with a capital."
            raise InputError(f"{problem} {remedy}", layout.sheet.grid.path, row.line)


def _ends_with_total(sheet: Sheet, layout: Layout) -> bool:
    """Whether the last row is labelled as the sum of the counts."""
    cells = [column.values[column.codes[-1]] for k, column in sheet.columns.items() if k not in layout.counts]
    labels = {cell.casefold().rstrip(":") for cell in cells if cell}
    return bool(layout.counts) and len(sheet) > 1 and labels in ({"total"}, {"grand total"}, {"sum"})


def _check_encoding(sheet: Sheet, layout: Layout, spelling: Spelling) -> None:
    """Refuse a token that is one of the space's in another code page."""
    texts = (text for k in layout.forms for text in sheet.columns[k].values if not text.isascii())
    for token in sorted({token for text in texts for token in spelling.unknown_tokens(text)}):
        if twin := spelling.garbled(token):
            raise InputError(
                f"the token {token!r} is the space's {twin!r} in another code page. Save both as UTF-8, "
                "or name the code page, such as --encoding cp1250."
            )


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
