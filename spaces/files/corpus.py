"""Corpora: observed forms, with counts, for one language or several."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import isfinite
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np

from learnability.spaces.bits import Floats
from learnability.spaces.errors import InputError
from learnability.spaces.files.columns import Sheet, combinations, joined, read_sheet, views
from learnability.spaces.files.grids import HEAD, Column
from learnability.spaces.files.layouts import Layout, layout_of, refuse_numbering
from learnability.spaces.files.spelling import Spelling
from learnability.spaces.files.text import notice
from learnability.spaces.grammars import tidy
from learnability.spaces.limits import within
from learnability.spaces.space import Space

Counts: TypeAlias = dict[str, float]  # each form that occurs, and how often
CorpusLike: TypeAlias = str | PathLike[str] | Iterable[str] | Mapping[str, float]

# A count that only a space parts from its form, as `uniq -c` writes it, or after the form.
_COUNTED = [re.compile(r"(?P<count>\d{1,18}) (?P<form>.+)"), re.compile(r"(?P<form>.+) (?P<count>\d{1,18})")]


def load_corpus(
    corpus: CorpusLike, space: Space, *, encoding: str | None = None, any_stress: bool = False
) -> dict[str, Counts]:
    """The counts of each language in a file, or of some forms. A language without a name is called ""."""
    spelling = Spelling(space, any_stress)
    if not isinstance(corpus, str | PathLike | Iterable):
        raise InputError(f"{corpus!r} is not a corpus. Give a path, some forms, or forms with counts.")
    if not isinstance(corpus, str | PathLike):
        return {"": _given(corpus, spelling)}
    try:
        languages = _read(layout_of(views(Path(corpus), encoding, ("", "\t", ";", ",")), spelling), spelling)
        if not encoding:
            _refuse_garbled(languages, spelling)
    except InputError as error:
        raise error.at(corpus) from None
    for name, counts in languages.items():
        if not counts or not isfinite(sum(counts.values())):
            whose = f"the counts of {name}" if name else "the counts"
            raise InputError(f"{whose} add up to nothing, or to too much. Correct them.", corpus)
    return languages


def _given(corpus: Iterable[str] | Mapping[str, float], spelling: Spelling) -> Counts:
    counts: Counts = defaultdict(float)
    for form, count in corpus.items() if isinstance(corpus, Mapping) else ((form, 1) for form in corpus):
        number = float(count) if isinstance(count, Real) else -1
        if not (isinstance(form, str) and form.strip() and 0 <= number < 1e300):
            raise InputError(
                f"{form!r} with the count {count!r} is not a form with a count of 0 or more. "
                "Give one language's forms as strings, like ['S V O'] or {'S V O': 12}."
            )
        counts[spelling(tidy(form))] += number
    if not any(counts.values()):
        raise InputError("there are no observed forms. Give at least one.")
    return {form: count for form, count in counts.items() if count}


def _read(layout: Layout, spelling: Spelling) -> dict[str, Counts]:
    sheet = read_sheet(layout.grid, layout.skip, layout.width, layout.used, layout.header)
    sheet = _without_total(sheet, layout)
    empty = "0" * (len(layout.counts) > 1)  # a gap in one of several languages
    counts = [sheet.numbers(k, "count", empty) for k in layout.counts] or [np.ones(int(sheet.kept.sum()))]
    forms = [_forms(sheet, layout, k) for k in layout.forms]
    if layout.width == 1:
        forms[0], counts[0] = _split_counts(forms[0], spelling)
    for column in forms:
        _refuse_prose(sheet, column, spelling, bare=layout.width == 1 and not layout.header)
    forms = [column.renamed(map(spelling, column.values)) for column in forms]
    if len(forms) > 1:
        return {layout.header[k]: _tally(f, counts[0]) for k, f in zip(layout.forms, forms, strict=True)}
    if len(counts) > 1:
        return {layout.header[k]: _tally(forms[0], c) for k, c in zip(layout.counts, counts, strict=True)}
    if not layout.language:
        return {"": _tally(forms[0], counts[0])}
    return _by_language(sheet.named(layout.language[0], "language"), forms[0], counts[0])


def _without_total(sheet: Sheet, layout: Layout) -> Sheet:
    """A last row that is labelled as the total is not a form."""
    last = {k: column.values[column.codes[-1]].casefold() for k, column in sheet.columns.items()}
    labels = {text.rstrip(":") for k, text in last.items() if k not in layout.counts} - {""}
    if not layout.counts or labels not in ({"total"}, {"sum"}) or sheet.kept.sum() == 1:
        return sheet
    notice("the last row is taken as a total, and not as a form.", sheet.grid.path)
    return sheet.without(np.arange(sheet.kept.sum()) == sheet.kept.sum() - 1)


def _forms(sheet: Sheet, layout: Layout, k: int) -> Column:
    """A column of forms. It may have gaps if it is one of several."""
    column = sheet.text(k, "the form is empty. Fill it in, or delete the row." * (len(layout.forms) == 1))
    within("forms", len(column.values))
    return joined(sheet.text(layout.force[0], ""), column) if layout.force else column


def _refuse_prose(sheet: Sheet, forms: Column, spelling: Spelling, bare: bool) -> None:
    """Refuse what would pass for a foreign form: punctuation, or in a `bare` list a title or a number."""
    for k, text in enumerate(forms.values):
        if text in spelling.space.form_index or spelling.resembles(text):
            continue
        odd = [token for token in text.split() if token not in spelling.tokens]
        if marked := [token for token in odd if token.strip("*?#.,:;!") in spelling.tokens]:
            problem = (
                f"the space has no token {marked[0]!r}. Remove the mark, or the row if it is not observed."
            )
            raise sheet.error(problem, forms.codes == k)
        wordless = not all(any(map(str.isalpha, token)) for token in odd)
        if bare and (wordless or 2 * len(odd) > len(text.split())):
            raise sheet.error(
                f"{text[:80]!r} is unlike the space's forms, such as {spelling.space.forms[0]!r}. Delete any "
                "title, comment or numbering. If it is a form, put the heading form above the list.",
                forms.codes == k,
            )


def _refuse_garbled(languages: dict[str, Counts], spelling: Spelling) -> None:
    """A code page is a guess, and a wrong one would make good forms look foreign."""
    forms = {form for counts in languages.values() for form in counts if not form.isascii()}
    for token in sorted({token for form in forms for token in form.split()}):
        if twin := spelling.garbled(token):
            raise InputError(
                f"the token {token!r} is the space's {twin!r} in another code page. Save both as UTF-8, "
                "or name the code page, such as --encoding cp1250."
            )


def _split_counts(lines: Column, spelling: Spelling) -> tuple[Column, Floats]:
    """A list's forms and counts, if every line has a number at one end and no token is a number."""
    for pattern in [] if any(map(str.isdecimal, spelling.tokens)) else _COUNTED:
        if all(map(pattern.fullmatch, lines.values)):
            parts = [match for match in map(pattern.fullmatch, lines.values) if match]
            counts = np.array([float(match["count"]) for match in parts])
            refuse_numbering([parts[k]["count"] for k in lines.codes[:HEAD]], leading=pattern is _COUNTED[0])
            return lines.renamed(match["form"] for match in parts), counts[lines.codes]
    return lines, np.ones(len(lines.codes))


def _tally(forms: Column, counts: Floats) -> Counts:
    totals = np.bincount(forms.codes, counts, len(forms.values)).tolist()
    return {form: total for form, total in zip(forms.values, totals, strict=True) if form and total}


def _by_language(names: Column, forms: Column, counts: Floats) -> dict[str, Counts]:
    languages: dict[str, Counts] = {name: {} for name in names.values}
    rows, pair = combinations([names, forms])
    totals = np.bincount(pair, counts)
    for row, total in sorted(zip(rows.tolist(), totals.tolist(), strict=True)):
        if total:
            languages[names.values[names.codes[row]]][forms.values[forms.codes[row]]] = total
    return languages
