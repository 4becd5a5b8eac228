"""Lists in which only a space parts each form from its count."""

import re

import numpy as np

from learnability.spaces.bits import Floats
from learnability.spaces.builtin.colag import FORCES
from learnability.spaces.files.columns import Column
from learnability.spaces.files.corpora.spelling import Spelling
from learnability.spaces.files.doubts.numbers import numbering, numbers_rows
from learnability.spaces.files.grids import Delimited, Grid
from learnability.spaces.files.sheets import Sheet

# A count that only a space parts from its form: in front, as `uniq -c` writes it, or behind.
_COUNT_FIRST = re.compile(r"(?P<count>\d{1,18}) (?P<form>.+)")
_COUNT_LAST = re.compile(r"(?P<form>.+) (?P<count>\d{1,18})")


def split_counts(sheet: Sheet, spelling: Spelling) -> tuple[Column, Floats] | None:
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
                remedy = "Part the columns with tabs, and head any counts count."
                problem = f"these numbers could be counts, or CoLAG's ids. {remedy}"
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
