"""The inputs of a state learner: which of them it can tell apart, and how likely each is for a target."""

from dataclasses import replace

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.class_distribution import ClassDistribution
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech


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

    def example(self, symbol: int, target: int) -> str:
        """The shortest form of a symbol that can be heard from a target."""
        return self.space.forms[self.space.heard_examples(target).item(symbol)]

    def heard(self, target: int) -> Indices:
        """The symbols that can occur for a target, in increasing order."""
        return np.flatnonzero(self.space.heard(target))

    def distribution(self, target: int, exact: bool = False) -> ClassDistribution:
        """The chance of each symbol that can occur for a target."""
        return Speech.of(self.space, target).by_class(exact)
