"""How often the targets' learners hear each class of forms."""

import numpy as np
from scipy.sparse import csr_array

from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech


class ClassRates:
    """The chance of each class of forms for each target.

    Infinite languages give their forms no chances. There each class that is heard counts the same, which
    serves to compare patterns and is never reported.
    """

    def __init__(self, space: Space, targets: Indices):
        self.targets = targets
        pairs = int(np.bitwise_count(space.heard_classes[targets]).sum())
        within("grammar–form pairs", pairs, "Choose some targets with --target.")
        classes, chances = [], []
        for target in targets.tolist():
            if space.complete:
                speech = Speech.of(space, target)
                classes.append(speech.classes)
                chances.append(speech.class_chances)
            else:
                classes.append(np.flatnonzero(space.heard(target)))
                chances.append(np.full(len(classes[-1]), 1 / len(classes[-1])))
        starts = np.cumsum([0, *map(len, classes)])
        shape = len(targets), len(space.classes)
        self._chances = csr_array((np.concatenate(chances), np.concatenate(classes), starts), shape=shape)

    def of(self, grammars: Indices) -> "csr_array[np.float64]":
        """The chances for some of the targets, with a row for each."""
        return self._chances[np.searchsorted(self.targets, grammars)]

    def share(self, grammars: Indices, classes: Mask) -> Floats:
        """For each of these targets, the chance that an input is in one of these classes."""
        return np.asarray(self.of(grammars) @ classes.astype(np.float64))
