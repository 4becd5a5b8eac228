"""A target's inputs, as classes of forms that can be drawn in constant time."""

from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Bits, Floats, Indices
from learnability.spaces.space import Space


class Inputs(NamedTuple):
    """A target's classes of forms, with a guide table for drawing one by inverting their distribution.

    A uniform `u` draws the first class with `cumulative > u`. The search starts at `guide[u * len(guide)]`.
    """

    parsers: Bits  # for each of the target's classes, the grammars that generate it
    cumulative: Floats
    guide: Indices


def class_chances(space: Space, target: int) -> tuple[Indices, Floats]:
    """The target's classes, and the chance of each."""
    classes = np.flatnonzero(space.generates(target))
    if space.weights is None:
        weights = space.class_size[classes]
    else:
        class_of_form = space.form_class[space.form_numbers(target)]
        weights = np.bincount(class_of_form, space.form_weights(target))[classes]
    return classes, weights / weights.sum()


def inputs_of(space: Space, target: int) -> Inputs:
    """The inputs of one target."""
    classes, chances = class_chances(space, target)
    cells = 16 << len(classes).bit_length()  # so many that a search seldom takes a step
    cumulative = np.cumsum(chances)
    cumulative /= cumulative[-1]
    guide = np.searchsorted(cumulative, np.arange(cells) / cells, side="right")
    return Inputs(space.classes[classes], cumulative, guide)
