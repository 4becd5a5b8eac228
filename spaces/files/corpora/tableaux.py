"""Corpora whose rows are candidates, as under `UR,SR,p,HR`. Only those with a chance are observed."""

import re

import numpy as np

from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.files.cells import is_number
from learnability.spaces.files.columns import Column, combinations
from learnability.spaces.files.corpora.layout import Layout
from learnability.spaces.files.corpora.spelling import Spelling
from learnability.spaces.files.sheets import Sheet

_CHANCE = re.compile(r"p|prob(ability)?|freq(uency)?|count", re.IGNORECASE)  # no constraint is called so
_OBSERVED = re.compile(r"\b(obs|attested|winner|freq|count|token|n$)", re.IGNORECASE)
_VIOLATIONS = re.compile(r"[-\d.,*! ]*")


def find_tableau(layout: Layout, spelling: Spelling) -> None:
    """Decide whether the rows are candidates. If not, `ur`, `sr` and `hr` may be the codes of languages."""
    numeric = {k for k in range(len(layout.header)) if layout.often(k, is_number)}
    inputs, outputs = set(layout.headed("ur", "input")) - numeric, set(layout.unassigned("form")) - numeric
    if inputs and outputs:
        scores = [k for k in layout.unassigned(None) if k in numeric and k > min(outputs)]
        keys = list(zip(*map(layout.cells, [min(inputs), *layout.unassigned("language")]), strict=True))
        candidates = set(zip(keys, layout.cells(min(outputs)), strict=True))
        has_rivals = len(candidates) > len(set(keys)) or "" in layout.cells(min(inputs))
        is_bare = has_rivals and len(outputs) == 1 and {"count", "share"}.isdisjoint(layout.roles)
        layout.is_tableau = bool(scores or is_bare or layout.headed("p", "hr", "hidden"))
    for k in () if layout.is_tableau else layout.headed("ur", "sr", "hr"):
        if k in numeric or (layout.is_like_forms(k, spelling) and "count" not in layout.roles):
            layout.roles[k] = None


def find_chances(layout: Layout) -> None:
    """Assign the chances of a tableau's candidates: the column `p`, or else the first after the forms."""
    free = [k for k in range(len(layout.header)) if k not in layout.used + layout.ignored]
    scores = [k for k in free if all(map(_VIOLATIONS.fullmatch, layout.cells(k)))]
    first = [k for k in scores if k > max(layout.forms, default=0)][:1]
    layout.counts = layout.headed("p") or [k for k in first if _CHANCE.fullmatch(layout.header[k])]
    named = [k for k in free if _CHANCE.fullmatch(layout.header[k]) or _OBSERVED.search(layout.header[k])]
    layout.rivals = [k for k in sorted({*first, *named}) if k not in layout.counts]
    if not layout.counts:
        raise layout.error(
            "these look like tableaux, but do not say which candidates occur. Head the column that does p "
            "or, if the columns are languages, delete the column of inputs."
        )
    layout.ignored += [k for k in scores if k not in layout.counts]  # the constraints


def candidates(sheet: Sheet, layout: Layout) -> Sheet:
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
