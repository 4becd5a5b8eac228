"""The inputs of a state learner: which of them it can tell apart, and how likely each is for a target.

This is the family's only source of what is heard. The rest of it sees an `Inputs`, and no target's language.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.families.search.inputs import Inputs, inputs_of, with_noise

__all__ = ["Alphabet", "Inputs"]


class Alphabet:
    """A learner's input symbols: the classes of forms or, if it reads the words, the forms themselves."""

    def __init__(self, space: Space, reads_forms: bool):
        if reads_forms:
            space = replace(
                space, form_class=np.arange(len(space.forms)), classes=space.classes[space.form_class]
            )
        self.space = space  # its classes are the symbols

    def __len__(self) -> int:
        return len(self.space.classes)

    def form(self, symbol: int) -> str:
        """The shortest form of a symbol."""
        return self.space.forms[self.space.class_form.item(symbol)]

    def heard(self, target: int) -> Indices:
        """The symbols that can occur for a target, in increasing order."""
        return np.flatnonzero(self.space.generates(target))

    def distribution(self, target: int, exact: bool = False) -> Inputs:
        """The chance of each symbol that can occur for a target."""
        return inputs_of(self.space, target, exact)

    def with_noise(
        self, target: int, noise: Fraction, rates: Callable[[Inputs], NDArray[Any]]
    ) -> NDArray[Any]:
        """The rates that result when a share of the inputs is noise. Any symbol can then occur."""
        return with_noise(self.space, target, noise, rates)
