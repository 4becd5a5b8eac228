"""The counts of each language in the columns of a corpus."""

import re
from itertools import chain, product
from math import isfinite
from typing import TypeAlias

import numpy as np

from learnability.spaces.bits import Floats
from learnability.spaces.building import decimal_sums
from learnability.spaces.errors import InputError, listed
from learnability.spaces.files import colag
from learnability.spaces.files.columns import Column, combinations, joined
from learnability.spaces.files.corpora.derived import derivation, description
from learnability.spaces.files.corpora.layout import Layout
from learnability.spaces.files.corpora.lists import split_counts
from learnability.spaces.files.corpora.spelling import Spelling
from learnability.spaces.files.doubts.words import (
    abbreviations,
    bare,
    may_mean_any,
    similar_pairs,
    stands_for_others,
)
from learnability.spaces.files.headings import role_of
from learnability.spaces.files.sheets import Sheet

Counts: TypeAlias = dict[str, float]  # each form that occurs, and how often


def languages_in(sheet: Sheet, layout: Layout, spelling: Spelling) -> dict[str, Counts]:
    """The counts of each language in a sheet. This completes the layout with what only all the rows show."""
    counts = [sheet.numbers(k, "count", gaps=len(layout.counts) > 1) for k in layout.counts]
    counts = counts or [np.ones(len(sheet))]
    forms = []
    for k in layout.forms:
        column = sheet.forms(k, gaps=len(layout.forms) > 1)
        if layout.force:
            column = joined(_forces(sheet, layout.force[0], spelling), column)
        if len(layout.header) == 1 and (counted := split_counts(sheet, spelling)):
            column, counts[0] = counted
            layout.counts = [k]
        for text in filter(None, column.values):
            if problem := spelling.fault(text):
                raise sheet.error(problem, k, column.holding([text]))
        forms.append(column.renamed(map(spelling, column.values)))
    if layout.is_colag and not colag.numbers_are_grammars(sheet, forms[0], bool(layout.counts)):
        layout.language = []
    if layout.counts:
        _check_last_row(sheet, layout, forms[0], counts[0], spelling)
    if len(layout.header) == 1 and not layout.has_header:
        _check_first_row(sheet, forms[0], spelling)
    if len(counts) > 1:
        _check_counts(sheet, layout, forms[0], np.stack(counts, axis=1))
    elif layout.counts and layout.has_header:
        _check_count(layout, forms[0], counts[0])
    _check_stress(layout, forms, spelling)
    if len(forms) > 1 and _are_tokens(forms, spelling):
        raise layout.error("each cell holds one token. Put each whole form in one cell, with spaces in it.")
    if len(forms) > 1 or len(counts) > 1:  # each of those columns is a language
        columns = zip(layout.forms if len(forms) > 1 else layout.counts, product(forms, counts), strict=True)
        return {layout.header[k]: tally(*pair)[""] for k, pair in columns}
    names = _language_names(sheet, layout.language[0]) if layout.language else None
    return tally(forms[0], counts[0], names)


def _check_first_row(sheet: Sheet, forms: Column, spelling: Spelling) -> None:
    """Refuse the first row of a list if it alone has new tokens, and no others, as a heading would."""
    first, *rest = forms.values
    is_apart = spelling.tokens.isdisjoint(first.split()) and not any(map(spelling.unknown_tokens, rest))
    if len(rest) > 1 and is_apart and forms.counts()[first] == 1:
        problem = f"{first!r} may be a heading. If it is, write form in its place; if not, move it down."
        raise sheet.error(problem, 0, forms.holding([first]))


def _check_last_row(sheet: Sheet, layout: Layout, forms: Column, counts: Floats, spelling: Spelling) -> None:
    """Refuse a last row that has a new token and the sum of the other counts, as a total would."""
    last = forms.values[forms.codes[-1]]
    if len(sheet) > 2 and 2 * counts[-1] == counts.sum() and spelling.unknown_tokens(last):
        problem = f"{last!r} counts as much as all the rest. If it is a total, delete it; if not, move it up."
        raise sheet.error(problem, layout.forms[0], sheet.lines == sheet.lines[-1])


def _language_names(sheet: Sheet, k: int) -> Column:
    """The column that names each row's language. A stray name would take its rows from another language."""
    names = sheet.names(k, "the language")
    rows = np.bincount(names.codes)
    for name in names.values if len(names.values) > 1 else ():
        if stands_for_others(name, names.values) or may_mean_any(name) or role_of(name) == "share":
            problem = f"the language {name!r} may stand for others. Give each row the name of one language."
            raise sheet.error_at(problem, k, name)
    for slip, meant in chain(similar_pairs(names.values), abbreviations(names.values)):
        if 2 * rows[slip] <= rows[meant] or bare(names.values[slip]) == bare(names.values[meant]):
            problem = f"the language {names.values[slip]!r} may be a slip for {names.values[meant]!r}."
            raise sheet.error_at(f"{problem} Spell them alike, or further apart.", k, names.values[slip])
    return names


def _check_count(layout: Layout, forms: Column, counts: Floats) -> None:
    """Refuse counts under a vague heading, such as `n` or `tokens`, that look like something else."""
    k = layout.counts[0]
    if layout.is_tableau or re.match("count|freq|prob", layout.header[k], re.IGNORECASE):
        return
    shares = (layout.sheet.columns[other].values for other in layout.unassigned("share"))
    is_sample_size = len(layout.sheet.columns[k].values) < max(map(len, shares), default=0)
    if what := "the size of the sample" if is_sample_size else description(counts, forms.cells()):
        raise layout.error(
            f"{layout.sheet.name(k)} may hold {what}. If so, delete it. If not, head it count."
        )


def _check_stress(layout: Layout, forms: list[Column], spelling: Spelling) -> None:
    """Refuse words that all lack stress, if another column could be what marks it."""
    has_more = len(layout.header) > len(layout.forms + layout.language + layout.headed("count"))
    is_stressless = all(spelling.is_shape(form) for column in forms for form in column.values)
    if is_stressless and (has_more or (layout.counts and not layout.has_header)):
        raise layout.error(
            "no form has stress. Mark it in the forms, as in L1 H L2 or, if the language has none, keep "
            "only the columns form and count."
        )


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
    are_single = spelling.has_phrases and not any(" " in text for text in texts)
    return are_single and not spelling.space.form_index.keys() >= texts - {""}


def _forces(sheet: Sheet, k: int, spelling: Spelling) -> Column:
    """A column that gives the first token of each form."""
    column = sheet.text(k, "the force")
    for text in column.values:
        if spelling.unknown_tokens(spelling.force(text)):
            raise sheet.error_at(f"the space has no force {text!r}. Correct it, or delete the row.", k, text)
    return column.renamed(map(spelling.force, column.values))


def check_language(name: str, counts: Counts, spelling: Spelling) -> None:
    """Refuse a language that has no counts, or whose forms are in another notation."""
    whose = f" of {name}" if name else ""
    if not counts or not isfinite(sum(counts.values())):
        raise InputError(f"the counts{whose} add up to nothing, or to too much. Correct them.")
    if spelling.lack_forces(counts):
        raise InputError(
            f"the forms{whose} have no force. Begin each with one, as in {spelling.space.forms[-1]!r}."
        )
    foreign = [
        form for form in counts if form not in spelling.space.form_index and not spelling.resembles(form)
    ]
    tokens = sorted({token for form in foreign for token in spelling.unknown_tokens(form)})
    if 2 * len(foreign) > max(len(counts), 2):
        raise InputError(
            f"most forms{whose} have tokens that the space lacks: {listed(tokens)}. Spell them as the "
            f"space does, like {spelling.space.forms[-1]!r}. Letter case matters in a token."
        )


def tally(forms: Column, counts: Floats, names: Column | None = None) -> dict[str, Counts]:
    """The total count of each form that occurs, in each language. Without `names` there is one, called ""."""
    names = names or Column([""], np.zeros(len(counts), np.uint8))
    languages: dict[str, Counts] = {name: {} for name in names.values}
    first_rows, pair = combinations([names, forms])
    for row, total in sorted(zip(first_rows.tolist(), decimal_sums(pair, counts).tolist(), strict=True)):
        if total and (form := forms.values[forms.codes[row]]):
            languages[names.values[names.codes[row]]][form] = total
    return languages
