"""Signs that a column of numbers holds counts, or only numbers the rows."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from learnability.spaces.files.cells import is_number
from learnability.spaces.files.columns import Column, determines


def may_be_counts(heading: str, cells: Sequence[str]) -> bool:
    """Whether a column holds numbers that neither go up by ones nor are distinct and called ids."""
    filled = list(filter(None, cells))
    if 2 * len(filled) <= len(cells) or not all(is_number(cell.rstrip("% ")) for cell in set(filled)):
        return False
    says_id = re.search(
        r"(\b|_)(id|index|rank)|^(?!total|token|count|freq|occurrence)\w+ no\b", heading, re.IGNORECASE
    )
    if says_id and len(set(filled)) == len(filled):
        return False
    return not numbers_rows(filled)


def numbers_rows(cells: Sequence[str]) -> bool:
    """Whether some cells go up by ones. Two may do so by chance, unless they begin at 1."""
    if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    return all(b - a == 1 for a, b in pairwise(map(int, cells))) and (len(cells) > 2 or cells[0] == "1")


def is_index(cells: Sequence[str]) -> bool:
    """Whether some cells number the rows as pandas and R do, though a few rows may have been dropped."""
    if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    steps = np.diff(list(map(int, cells)))
    return numbers_rows(cells) or (len(cells) > 3 and steps.min() > 0 and np.median(steps) == 1)


def numbering(numbers: Column, forms: Column, leading: bool) -> str | None:
    """The error for numbers without a heading that may number the rows or the languages, if they may.

    They may if they go up by ones. In front of the forms, they also may if they go up at all, or if each
    stands for a group of rows.
    """
    values, codes = numbers
    if len(values) < 2 or not all(value.isdecimal() and len(value) < 19 for value in values):
        return None
    steps = np.diff(np.array(list(map(int, values)))[codes])
    by_ones = np.isin(steps, (0, 1)).all() and (len(codes) > 2 or values[codes[0]] == "0")
    in_groups = np.bincount(codes).min() > 1 or (0 in steps and not determines([forms], numbers))
    if by_ones or (leading and (steps.min() >= 0 or in_groups)):
        return (
            f"{', '.join(values[:3])}, … could be counts, or could number the rows or the languages. "
            "Put them in a column with the heading count, id or language, and head the forms form."
        )
    return None
