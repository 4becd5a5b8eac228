"""How the languages of grammars that differ in one column are related.

A parameter changes a language a little. So two grammars that differ in it alone have a form in common, which
is a *minimal pair* of rows, or else have the same forms in another order or with one token replaced. A
column of remarks, or a mistyped value, only cuts one language into parts, which are related in no such way.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Mask
from learnability.spaces.space import Space

SAMPLE = 24  # the most contrasts that are looked at for one value


class Contrast(NamedTuple):
    """The forms of a grammar, and those of the grammars that differ from it in one column alone."""

    own: set[str]
    others: set[str]
    is_even: bool  # whether all those grammars have equally many forms

    @property
    def shares(self) -> bool:
        """Whether the two sides have a form in common."""
        return not self.own.isdisjoint(self.others)

    @property
    def is_related(self) -> bool:
        """Whether the two sides share a form, or most forms of one are anagrams of the other's."""
        if self.shares:
            return True
        own, others = set(map(anagram, self.own)), set(map(anagram, self.others))
        return 2 * len(own & others) > min(len(own), len(others))

    @property
    def is_alternation(self) -> bool:
        """Whether one side's phrases are the other's with a token replaced, as `he runs` by `him runs`."""
        ours, theirs = (set(" ".join(side).split()) for side in (self.own, self.others))
        if not (self.is_even and ours & theirs and len(ours - theirs) == 1):
            return False
        replaced = [{_replaced(form, ours - theirs, token) for form in self.own} for token in theirs - ours]
        return any(map(self.others.issuperset, replaced[:SAMPLE]))


def _replaced(form: str, old: Collection[str], new: str) -> str:
    """A form with a new token in place of some old ones."""
    return " ".join(new if token in old else token for token in form.split())


def anagram(form: str) -> str:
    """A key that is the same for forms that differ only in order, as of words, affixes or stress marks."""
    return "".join(sorted(form.casefold().replace(" ", "")))


class Contrasts:
    """The contrasts in column `p` of a space. A *context* is a setting of the other columns."""

    def __init__(self, space: Space, p: int, ignored: Collection[int] = ()) -> None:
        self._space, self._value = space, space.settings[:, p]
        first, self._context = bits.distinct(np.delete(space.settings, [p, *ignored], axis=1))
        self.contexts = len(first)

    def of(self, value: int, other: int | None = None) -> list[Contrast]:
        """Some of the contrasts between a value and the rest, or between it and one `other`."""
        own = self._value == value
        others = ~own if other is None else self._value == other
        contexts = np.intersect1d(self._context[own], self._context[others])
        found = []
        for context in contexts[:: len(contexts) // SAMPLE + 1]:
            here = self._context == context
            ours = self._forms(here & own)
            theirs = [self._forms(here & (self._value == v)) for v in np.unique(self._value[here & others])]
            is_even = all(len(language) == len(ours) for language in theirs)
            found.append(Contrast(ours, set().union(*theirs), is_even))
        return found

    def _forms(self, grammars: Mask) -> set[str]:
        """The forms of some grammars together. For an infinite language, these are its witnesses."""
        numbers = np.concatenate([self._space.form_numbers(int(g)) for g in np.flatnonzero(grammars)])
        return set(map(self._space.forms.__getitem__, numbers.tolist()))
