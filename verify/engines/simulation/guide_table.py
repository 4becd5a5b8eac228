"""What is heard, as classes of forms that a compiled loop can draw in constant time."""

from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Bits, Floats, Indices
from learnability.spaces.speech import Speech


class GuideTable(NamedTuple):
    """The classes that can occur, with a guide table for drawing one by inverting their distribution.

    A uniform `u` draws the first class with `cumulative > u`. The search starts at `guide[u * len(guide)]`.
    """

    parsers: Bits  # for each of the classes, the grammars that generate it
    cumulative: Floats
    guide: Indices


def guide_table(speech: Speech) -> GuideTable:
    """The table that draws the classes of some speech."""
    cells = 16 << len(speech.classes).bit_length()  # so many that a search seldom takes a step
    cumulative = np.cumsum(speech.class_chances)
    cumulative /= cumulative[-1]
    guide = np.searchsorted(cumulative, np.arange(cells) / cells, side="right")
    return GuideTable(speech.space.classes[speech.classes], cumulative, guide)
