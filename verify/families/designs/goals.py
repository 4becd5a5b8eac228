"""Counts of the goals among the grammars that remain, for many targets at once."""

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
        """For each language, the languages that include it, itself among them."""
        space = self.space
        return [np.flatnonzero(space.supersets(g)[space.language_grammar]) for g in space.language_grammar]

    @cached_property
    def consistent(self) -> list[Indices]:
        """For each number of `Space.sample_of`, the languages that include all that is heard."""
        space = self.space
        if not space.has_gaps:
            return self.above
        return [np.flatnonzero(space.consistent(g)[space.language_grammar]) for g in space.sample_grammar]

    def among(self, remaining: Indices, targets: Indices, consistent: bool = False) -> Indices:
        """For each target, how many of the remaining grammars are goals or, if asked, parse all it hears."""
        left = np.sort(self.space.language_of[remaining])

        def grammars_left(languages: Indices) -> Indices:
            return left.searchsorted(languages, "right") - left.searchsorted(languages)

        languages = self.space.language_of[targets]
        if not (consistent or self.accept_supersets) or not len(targets):
            return grammars_left(languages)
        if consistent:
            including = [self.consistent[sample] for sample in self.space.sample_of[targets].tolist()]
        else:
            including = [self.above[language] for language in languages.tolist()]
        starts = np.cumsum([0, *map(len, including[:-1])])
        return np.add.reduceat(grammars_left(np.concatenate(including)), starts)

    def reached(self, remaining: Indices, targets: Indices, compete: bool = False) -> Mask:
        """Which targets are learned if the run ends with these grammars, or with a competition among them."""
        left = self.among(remaining, targets, consistent=True) if compete else len(remaining)
        return np.asarray((left > 0) & (self.among(remaining, targets) == left))
