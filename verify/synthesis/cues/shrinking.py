"""Shrinking a set while it keeps a property, as in delta debugging."""

from collections.abc import Callable
from math import ceil

import numpy as np

from learnability.spaces.bits import Indices


def shrunk(members: Indices, still: Callable[[Indices], bool]) -> Indices:
    """A part of `members` of which `still` is true, found by dropping ever shorter runs of them.

    >>> shrunk(np.arange(20), lambda some: {3, 11} <= set(some.tolist())).tolist()
    [3, 11]
    """
    run = len(members)
    while run > 1:
        run, first = ceil(run / 2), 0
        while first < len(members):
            fewer = np.delete(members, slice(first, first + run))
            if still(fewer):
                members = fewer
            else:
                first += run
    return members
