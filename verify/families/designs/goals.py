"""How many of the grammars that remain are goals, for many targets at once."""

from functools import cached_property

import numpy as np

from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space


class Goals:
    """The goals of every target of a space."""

    def __init__(self, space: Space, accept_supersets: bool):
        self.space, self.accept_supersets = space, accept_supersets

    @cached_property
    def above(self) -> list[Indices]:
        """For each language, those that include it, itself among them."""
        space = self.space
        return [np.flatnonzero(space.supersets(g)[space.language_grammar]) for g in space.language_grammar]

    def among(self, remaining: Indices, targets: Indices, supersets: bool = False) -> Indices:
        """For each target, how many of the remaining grammars are goals or, if asked, supersets."""
        left, wanted = np.sort(self.space.language_of[remaining]), self.space.language_of[targets]
        if not (supersets or self.accept_supersets) or not len(targets):
            return left.searchsorted(wanted, "right") - left.searchsorted(wanted)
        lists = [self.above[language] for language in wanted.tolist()]
        wanted, starts = np.concatenate(lists), np.cumsum([0, *map(len, lists[:-1])])
        return np.add.reduceat(left.searchsorted(wanted, "right") - left.searchsorted(wanted), starts)

    def reached(self, remaining: Indices, targets: Indices, compete: bool = False) -> Mask:
        """The targets that are learned if the run ends here, or after a competition here."""
        left = self.among(remaining, targets, supersets=True) if compete else len(remaining)
        return np.asarray((left > 0) & (self.among(remaining, targets) == left))
