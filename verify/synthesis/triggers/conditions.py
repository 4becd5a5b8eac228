"""Which grammars need their value of a parameter, and under which other settings they have a trigger for it.

Some *given* parameters divide the grammars into *cells*, in each of which they have the same settings. A form
is a trigger in a cell if the grammars of the cell that generate it agree on the parameter. Giving a further
parameter only splits cells, so it takes no trigger away.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import NamedTuple, TypeAlias

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, OutOfBudget, SearchBudget

Given: TypeAlias = tuple[int, ...]  # some parameters, by number
CALL_COST = 0.000_2  # the budget that it takes to try one set of parameters, however small the space
SET_COST = 0.000_002  # and to list one


@dataclass(frozen=True)
class Condition:
    """Grammars that share a value and some other settings, and have a trigger under those."""

    parameter: int
    given: Given
    grammars: Indices
    smallest: bool = True  # False if the budget ran out, so that fewer given parameters may do

    def rivals(self, space: Space) -> Mask:
        """The grammars of the space that have the given settings and another value."""
        agrees = space.settings == space.settings[self.grammars[0]]
        return np.asarray(agrees[:, list(self.given)].all(axis=1) & ~agrees[:, self.parameter])

    def ambiguous(self, space: Space) -> Mask:
        """The classes of forms that some rival generates. Any other form of the grammars is a trigger."""
        return bits.unpack(np.bitwise_or.reduce(space.generated[self.rivals(space)]), len(space.classes))


def needs(space: Space, parameter: int) -> Mask:
    """The grammars whose equivalents all have their value of the parameter."""
    values = space.settings[:, parameter]
    disputed = space.language_of[values != values[space.language_grammar][space.language_of]]
    return ~np.isin(space.language_of, disputed)


def cells(space: Space, given: Sequence[int]) -> Indices:
    """A number for each grammar, shared by those that have the same settings of the given parameters."""
    sizes = [len(values) for values in space.parameters.values()]
    cell, bound = np.zeros(len(space), np.intp), 1
    for parameter in given:
        cell, bound = cell * sizes[parameter] + space.settings[:, parameter], bound * sizes[parameter]
        if bound > 2**32:
            cell, bound = np.unique(cell, return_inverse=True)[1], len(space)
    return cell


def has_trigger(space: Space, parameter: int, given: Sequence[int], grammars: Indices) -> Mask:
    """Whether a trigger of its own value can be heard from each of these grammars, in its cell."""
    cell = cells(space, given)
    numbers, own_cell = np.unique(cell[grammars], return_inverse=True)
    members = np.flatnonzero(np.isin(cell, numbers))
    members = members[np.argsort(cell[members], kind="stable")]
    place, values = np.searchsorted(numbers, cell[members]), space.settings[members, parameter]
    # For each cell, the classes that are generated with at least one value, and with at least two.
    once, twice = (bits.empty(len(numbers), len(space.classes)) for _ in range(2))
    for value in np.unique(values):
        having = values == value
        rows, starts = np.unique(place[having], return_index=True)
        generated: Bits = np.bitwise_or.reduceat(space.generated[members[having]], starts)
        twice[rows] |= once[rows] & generated
        once[rows] |= generated
    return np.asarray((space.heard_classes[grammars] & ~twice[own_cell]).any(axis=1))


def split(
    space: Space, parameter: int, given: Given, grammars: Indices, smallest: bool = True
) -> Iterator[Condition]:
    """Grammars that have a trigger under the given parameters, grouped by those settings and their value."""
    if len(grammars):
        cell = cells(space, (*given, parameter))[grammars]
        order = np.argsort(cell, kind="stable")
        for group in np.split(grammars[order], np.flatnonzero(np.diff(cell[order])) + 1):
            yield Condition(parameter, tuple(sorted(given)), group, smallest)


class _Found(NamedTuple):
    given: Given
    served: Mask  # which of the grammars have a trigger under it


def smallest_conditions(
    space: Space, parameter: int, pool: Given, grammars: Indices, budget: SearchBudget
) -> Iterator[Condition]:
    """For each grammar, as few parameters of the pool as give it a trigger. The whole pool must give it one.

    Sets are tried in order of size, and only those that hold every parameter without which some grammar has
    no trigger. Of sets of one size, that which serves the most grammars is taken first.
    """
    if not len(grammars):
        return
    cost = CALL_COST + (10 * len(space) + space.generated.size) / WORDS_PER_UNIT

    def serves(given: Given, asked: Mask) -> Mask:
        budget.spend(cost)
        served = asked.copy()
        served[asked] = has_trigger(space, parameter, given, grammars[asked])
        return served

    waiting = np.ones(len(grammars), np.bool_)
    try:
        required = np.column_stack([~serves(tuple(q for q in pool if q != p), waiting) for p in pool])
        for size in range(1, len(pool) + 1):
            found = []
            for places in _supersets(required[waiting], size, budget):
                asked = waiting & ~np.delete(required, places, axis=1).any(axis=1)
                given = tuple(pool[place] for place in places)
                if (served := serves(given, asked)).any():
                    found.append(_Found(given, served))
            while found := [each for each in found if (each.served & waiting).any()]:
                best = max(found, key=lambda each: np.count_nonzero(each.served & waiting))
                yield from split(space, parameter, best.given, grammars[best.served & waiting])
                waiting &= ~best.served
            if not waiting.any():
                return
    except OutOfBudget:
        yield from split(space, parameter, pool, grammars[waiting], smallest=False)


def _supersets(required: Mask, size: int, budget: SearchBudget) -> list[tuple[int, ...]]:
    """The sets of so many columns that hold all the marked columns of some row, in lexicographic order."""
    sets: set[tuple[int, ...]] = set()
    for row in required[bits.distinct(required)[0]]:
        marked, free = np.flatnonzero(row).tolist(), np.flatnonzero(~row).tolist()
        if len(marked) <= size:
            budget.spend(SET_COST * min(comb(len(free), size - len(marked)), 2**60))
            sets.update(tuple(sorted([*marked, *more])) for more in combinations(free, size - len(marked)))
    return sorted(sets)
