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
    if _numbers_rows(column):
        return "numbers or ranks of the rows"
    for length in (lambda form: len(form.split()), len, lambda form: len(form.replace(" ", ""))):
        if len(forms) > 1 and column.max() > 1 and all(map(np.equal, column, map(length, forms))):
            return "the lengths of the forms"
    is_percentage = abs(column.sum() - 100) < 1
    totals = np.delete(table.sum(axis=0), k) if is_percentage else 0
    # Some first rows, and some in which the column is not 0, are enough to show that it is not computed.
    table = table[np.union1d(np.arange(min(len(column), SAMPLE)), np.flatnonzero(column)[:SAMPLE])]
    column, others = table[:, k], np.delete(table, k, axis=1)
    if (others == column[:, None]).all(axis=0).any():  # two languages may well be alike
        return None
    # A subtotal stands beside the columns that it sums.
    for run in (others, table[:, k + 1 :], table[:, :k][:, ::-1]):
        if np.isclose(run.cumsum(axis=1)[:, 1:], column[:, None]).all(axis=0).any():
            return "the sum of other columns"
    summaries = [others.mean(axis=1), others.max(axis=1), others.min(axis=1), (others > 0).sum(axis=1)]
    if others.shape[1] > 1 and table.max() > 1 and np.isclose(summaries, column).all(axis=1).any():
        return "a summary of the other columns"
    are_counts = (others % 1 == 0).all(axis=0) & (others.max(axis=0) > 1)
    is_percentage = (
        is_percentage and (abs(100 * others - column[:, None] * totals) < totals).all(axis=0).any()
    )
    if is_percentage or ((column % 1).any() and are_counts.any()):
        return "shares or averages of the counts beside it"
    return None


def _numbers_rows(column: Floats) -> bool:
    """Whether some numbers go up by ones, or would if they were sorted. A very few do so by chance."""
    ordered = np.sort(column) if len(column) > 3 else column
    return len(column) > 2 and bool((np.diff(ordered) == 1).all())
