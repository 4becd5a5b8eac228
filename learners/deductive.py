"""Learners that hold the values still open for each parameter, and only ever drop some (Chapter 6)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from learnability.learners.runs import Family, Step
from learnability.spaces.bits import Mask
from learnability.spaces.space import Space


def open_values(space: Space, grammars: Mask) -> dict[str, list[str]]:
    """The values that some of these grammars have."""
    columns = zip(space.parameters.items(), space.settings[grammars].T, strict=True)
    return {parameter: [values[v] for v in np.unique(column)] for (parameter, values), column in columns}


def subcube(space: Space, grammars: Mask) -> Mask:
    """The smallest natural class that holds these grammars: all whose every value one of them has."""
    inside = np.ones(len(space), np.bool_)
    for values, column in zip(space.parameters.values(), space.settings.T, strict=True):
        inside &= np.bincount(column[grammars], minlength=len(values))[column] > 0
    return inside


def dropped(space: Space, before: Mask, after: Mask) -> str:
    """In words, the values that were lost between two sets of remaining grammars."""
    old, new = open_values(space, before), open_values(space, after)
    changes = [
        f"sets {p}={new[p][0]}"
        if len(new[p]) == 1
        else f"drops {p}={'/'.join(v for v in old[p] if v not in new[p])}"
        for p in old
        if old[p] != new[p]
    ]
    return ", ".join(changes)


@dataclass(frozen=True)
class Olfo:
    """The OLFO: drop a value when no remaining grammar with that value generates the form in hand."""

    name: str = "olfo"
    family: Family = "deductive"

    def hear(self, space: Space, remaining: Mask, form: str) -> Mask:
        """The grammars that remain after one form."""
        return remaining & subcube(space, remaining & space.parsers(form))

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[Step]:
        """See `Learner.run`."""
        remaining = np.ones(len(space), np.bool_)
        yield Step(None, np.flatnonzero(remaining), "starts with every value open")
        for form in forms:
            before, remaining = remaining, self.hear(space, remaining, form)
            event = "" if (before == remaining).all() else dropped(space, before, remaining)
            yield Step(form, np.flatnonzero(remaining), event)


def olfo() -> Olfo:
    """The OLFO (section 6.1)."""
    return Olfo()
