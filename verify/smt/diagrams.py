"""Reduced ordered decision diagrams, which keep a formula about the rows of a regular table short."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Indices

Node = TypeVar("Node", bound=Hashable)


def decision_diagram(
    rows: NDArray[np.integer],
    sizes: Sequence[int],
    leaves: Sequence[Node],
    absent: Node,
    branch: Callable[[int, list[Node]], Node],
) -> Node:
    """The root of the diagram that takes each row to its leaf, and any other combination to `absent`.

    The rows are distinct and in lexicographic order, and column c has values below `sizes[c]`. The caller
    chooses what a node is: `branch(c, children)` makes the one that tests column c and has a child for each
    value. It is called once for each distinct node, from the last column to the first, and never for a test
    that makes no difference.

    >>> rows = np.array([[0, 0], [0, 1], [1, 1]])
    >>> decision_diagram(rows, [2, 2], "aab", "-", lambda c, children: f"x{c}({' '.join(children)})")
    'x0(a x1(- b))'
    """
    if not len(rows):
        return absent
    numbers = {absent: 0}
    # The node below each distinct prefix of the rows, and the row with which that prefix first occurs.
    below = np.array([numbers.setdefault(leaf, len(numbers)) for leaf in leaves])
    first = np.arange(len(rows))
    # The first column in which each row differs from the one before.
    differs_at = np.append(-1, (rows[1:] != rows[:-1]).argmax(axis=1) if len(rows) > 1 else [])
    for column in reversed(range(len(sizes))):
        new_prefix = differs_at[first] < column
        children = np.zeros((np.count_nonzero(new_prefix), sizes[column]), np.intp)
        children[np.cumsum(new_prefix) - 1, rows[first, column]] = below
        distinct, which = _unique_rows(children)
        nodes, made = list(numbers), []
        for row in distinct:
            node = nodes[row[0]] if len(set(row)) == 1 else branch(column, [nodes[child] for child in row])
            made.append(numbers.setdefault(node, len(numbers)))
        below, first = np.array(made)[which], first[new_prefix]
    return list(numbers)[int(below[0])]


def _unique_rows(table: Indices) -> tuple[list[list[int]], Indices]:
    """What `np.unique(table, axis=0, return_inverse=True)` gives, several times as fast."""
    order = np.lexsort(table.T[::-1])
    ordered = table[order]
    new = np.ones(len(table), np.bool_)
    new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    inverse = np.empty_like(order)
    inverse[order] = new.cumsum() - 1
    return ordered[new].tolist(), inverse
