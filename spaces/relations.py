"""How the languages of a space stand to each other and to the parameters."""

from collections.abc import Iterator

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space


def proper_supersets(space: Space) -> Iterator[tuple[int, Indices]]:
    """Each language that has proper supersets, with them. A language is given by its first grammar."""
    first = np.zeros(len(space), np.bool_)
    first[space.language_grammar] = True
    classes = np.bitwise_count(space.generated).sum(axis=1)[space.language_grammar]
    for g in space.language_grammar[classes < classes.max()].tolist():
        above = np.flatnonzero(space.supersets(g) & first)
        if len(above) > 1:
            yield g, above[above != g]


def sole_language(space: Space) -> Indices:
    """For each class of forms, the one language that has it, or -1 if several do."""
    # Only the language of a class's first generator can be its sole one.
    word = (space.classes != 0).argmax(axis=1)
    lowest = space.classes[np.arange(len(word)), word]
    language = space.language_of[64 * word + bits.unpack(lowest[:, None], 64).argmax(axis=1)]
    alone = np.bitwise_count(space.classes).sum(axis=1) == np.bincount(space.language_of)[language]
    return np.where(alone, language, -1)


def unambiguous_triggers(space: Space, parameter: str, value: str) -> Mask:
    """The classes of forms that only grammars with this value generate."""
    others = ~space.having({parameter: value})
    theirs = np.bitwise_or.reduce(space.generated, where=others[:, None], initial=0)
    return ~bits.unpack(theirs, len(space.classes))
