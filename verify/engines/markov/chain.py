"""A finite Markov chain in which each step uses one input, as a sparse list of transitions.

Time stops on some states, which are therefore absorbing. *Success* is the probability of stopping on a goal,
and *inputs* is the expected number of steps until time stops.
"""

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
MAX_RELATIVE_ERROR = 1e-9  # the relative error that a certified result may have


@dataclass(frozen=True, eq=False)
class Chain:
    """A chain in which an input takes `source[m]` to `destination[m]` with `probability[m]`.

    Otherwise the state stays as it is. The probabilities are Fractions, or floats that are each within
    `roundings` roundings of the truth. Time stops on the goals and on `end`, which by default holds the
    states that cannot reach a goal.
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

    @property
    def is_rational(self) -> bool:
        """Whether the probabilities are Fractions."""
        return bool(self.probability.dtype == object)

    @cached_property
    def moving(self) -> Mask:
        """The transitions that can change the state."""
        return np.asarray((self.probability > 0) & (self.source != self.destination))

    @cached_property
    def stopped(self) -> Mask:
        """The states on which time stops."""
        if self.end is None:
            return self.goal | ~self.reaching(self.goal, self.moving)
        return self.goal | self.end

    @cached_property
    def running(self) -> Mask:
        """The transitions that can change the state before time stops."""
        return self.moving & ~self.stopped[self.source]

    @cached_property
    def initial(self) -> Floats:
        """The chance of starting on each state."""
        return np.asarray(self.start / self.start.sum(), np.float64)

    def matrix(self, transitions: Mask) -> csr_array[np.float64]:
        """The probabilities of some of the transitions, as a sparse matrix of floats."""
        values = self.probability[transitions].astype(np.float64)
        return csr_array(
            (values, (self.source[transitions], self.destination[transitions])), shape=(len(self), len(self))
        )

    def reaching(self, states: Mask, transitions: Mask) -> Mask:
        """The states from which these transitions lead to one of `states`."""
        if not states.any():
            return states
        ends = (self.destination[transitions].astype(np.int32), self.source[transitions].astype(np.int32))
        reversed_graph = csr_array((np.ones(len(ends[0])), ends), shape=(len(self), len(self)))
        return np.isfinite(dijkstra(reversed_graph, indices=np.flatnonzero(states), min_only=True))


def perturbation_bound(states: int, roundings: int) -> float:
    """A bound on the relative change in success or inputs, if each probability has so many roundings.

    By the Markov chain tree theorem, each is a ratio of two sums of products of at most `states`
    probabilities. No product is subtracted, so the bound holds however slowly the chain is absorbed.
    """
    return float(np.expm1(2 * (states + 1) * roundings * UNIT_ROUNDOFF * 1.001))
