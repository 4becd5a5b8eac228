"""A finite Markov chain in which each step uses one input."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from learnability.spaces.bits import Floats, Indices, Mask

UNIT_ROUNDOFF = 2.0**-53  # the relative error of one rounding
MAX_RELATIVE_ERROR = 1e-9  # the relative error that a certified figure may have


@dataclass(frozen=True, eq=False)
class Chain:
    """Each input takes `source[m]` to `other[m]` with the chance `rate[m]`. Otherwise the state stays.

    Rates are Fractions, or floats that are each within `roundings` roundings of the truth. Time stops
    on `end`: by default the goals, and the states that cannot reach one.
    """

    source: Indices
    destination: Indices
    probability: NDArray[Any]
    start: NDArray[Any]  # a weight for each state
    goal: Mask
    end: Mask | None = None
    roundings: int = 8

    def __len__(self) -> int:
        return len(self.goal)

    @cached_property
    def moving(self) -> Mask:
        """The entries that can change the state."""
        return np.asarray((self.probability > 0) & (self.source != self.destination))

    @cached_property
    def stopped(self) -> Mask:
        """The states on which time stops."""
        return self.goal | (~self.reaching(self.goal, self.moving) if self.end is None else self.end)

    @cached_property
    def running(self) -> Mask:
        """The entries that can change the state before time stops."""
        return self.moving & ~self.stopped[self.source]

    @cached_property
    def initial(self) -> Floats:
        """The chance of starting on each state."""
        return np.asarray(self.start / self.start.sum(), np.float64)

    def matrix(self, entries: Mask) -> csr_array[np.float64]:
        """The rates of some entries, in floating point."""
        rates = self.probability[entries].astype(np.float64)
        return csr_array(
            (rates, (self.source[entries], self.destination[entries])), shape=(len(self), len(self))
        )

    def reaching(self, states: Mask, entries: Mask) -> Mask:
        """The states from which these entries lead to one of `states`."""
        if not states.any():
            return states
        ends = (self.destination[entries].astype(np.int32), self.source[entries].astype(np.int32))
        back = csr_array((np.ones(len(ends[0])), ends), shape=(len(self), len(self)))
        return np.isfinite(dijkstra(back, indices=np.flatnonzero(states), min_only=True))


def drift(states: int, roundings: int) -> float:
    """A bound on the relative change in success or inputs, if every rate changes by so many roundings.

    By the Markov chain tree theorem, each is a ratio of two sums of products of at most `states` rates.
    No product is subtracted, so the bound holds however slowly the chain is absorbed.
    """
    return float(np.expm1(2 * (states + 1) * roundings * UNIT_ROUNDOFF * 1.001))
