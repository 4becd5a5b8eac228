"""Signs that a column of numbers is computed from the rest of its row, and so is no language's counts."""

from collections.abc import Sequence

import numpy as np

from learnability.spaces.bits import Floats

SAMPLE = 200


def derivation(table: Floats, k: int, forms: Sequence[str]) -> str | None:
    """What column `k` of some counts may hold instead, if anything. The table has a row for each form.

    >>> derivation(np.array([[5.0, 0, 5], [0, 3, 3]]), 2, ["S V O", "S O V"])
    'the sum of other columns'
    """
    column = table[:, k]
    if what := description(column, forms):
        return what
    if (table == column[:, None]).all(axis=0).sum() > 1:  # two languages may well be alike
        return None
    # Some rows in which the column is not 0 are usually enough to show that it is not computed.
    few = table[np.flatnonzero(column)[:SAMPLE]]
    if _is_sum(few, k) and _is_sum(table, k):
        return "the sum of other columns"
    if table.shape[1] > 2 and _is_summary(few, k) and _is_summary(table, k) and table.max() > 1:
        return "a summary of the other columns"
    is_percentage, has_fractions = abs(column.sum() - 100) < 1, (column % 1).any()
    if is_percentage or has_fractions:
        others = np.delete(table, k, axis=1)
        totals = others.sum(axis=0)
        are_shared = (abs(100 * others - column[:, None] * totals) < totals).all(axis=0)
        are_counts = (others % 1 == 0).all(axis=0) & (others.max(axis=0) > 1)
        if (is_percentage and are_shared.any()) or (has_fractions and are_counts.any()):
            return "shares or averages of the counts beside it"
    return None


def description(column: Floats, forms: Sequence[str]) -> str | None:
    """What some numbers say of their rows alone, if they seem to do that and not to count them."""
    if _numbers_rows(column):
        return "numbers or ranks of the rows"
    for length in (lambda form: len(form.split()), len, lambda form: len(form.replace(" ", ""))):
        if len(forms) > 1 and column.max() > 1 and all(map(np.equal, column, map(length, forms))):
            return "the lengths of the forms"
    return None


def _is_sum(table: Floats, k: int) -> bool:
    """Whether column `k` sums the first few of the others, or a run of those beside it."""
    runs = np.delete(table, k, axis=1), table[:, k + 1 :], table[:, :k][:, ::-1]
    return any(np.isclose(run.cumsum(axis=1)[:, 1:], table[:, [k]]).all(axis=0).any() for run in runs)


def _is_summary(table: Floats, k: int) -> bool:
    """Whether column `k` is the mean, greatest or least of the others, or the number that are not 0."""
    others = np.delete(table, k, axis=1)
    summaries = [others.mean(axis=1), others.max(axis=1), others.min(axis=1), (others > 0).sum(axis=1)]
    return bool(np.isclose(summaries, table[:, k]).all(axis=1).any())


def _numbers_rows(column: Floats) -> bool:
    """Whether some numbers go up by ones, or would if they were sorted. A very few do so by chance."""
    ordered = np.sort(column) if len(column) > 3 else column
    return len(column) > 2 and bool((np.diff(ordered) == 1).all())
