"""A target's inputs, as classes of forms that can be drawn in constant time."""

from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Bits, Floats, Indices
from learnability.spaces.space import Space


class Inputs(NamedTuple):
    """A uniform `u` draws the first class with `cumulative > u`, from `guide[u * len(guide)]` on."""

    parsers: Bits  # for each of the target's classes, the grammars that generate it
    cumulative: Floats
    guide: Indices


def class_chances(space: Space, target: int) -> tuple[Indices, Floats]:
    """The target's classes, and the chance of each."""
    classes = np.flatnonzero(space.generates(target))
    if space.weights is None:
        weights = space.class_size[classes]
    else:
        weights = np.bincount(space.form_class[space.form_numbers(target)], space.form_weights(target))[
            classes
        ]
    return classes, weights / weights.sum()


def inputs_of(space: Space, target: int) -> Inputs:
    """The inputs of one target."""
    classes, chances = class_chances(space, target)
    cumulative, cells = np.cumsum(chances), 16 << len(classes).bit_length()
    cumulative /= cumulative[-1]
    guide = np.searchsorted(cumulative, np.arange(cells) / cells, side="right")
    return Inputs(space.classes[classes], cumulative, guide)
