"""The speech of many targets under noise, which has every form of the space and so is too large to keep."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import overload
from weakref import WeakKeyDictionary

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.cues import PairCue
from learnability.learners.designs.stages import Case, Stage
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech, possible_noise
from learnability.verify.families.designs.occurrence import CueOccurrence, occurrence_of
from learnability.verify.families.designs.pair_cue_waits import Groups, PairCueSurvival, survivals


class NoisySpeeches(Sequence[Speech]):
    """The speech of each target, built afresh whenever it is read.

    `by_kind` and `survivals` are the cached forms of the methods below. They take time only for the targets'
    own forms, since the noise is all the others.
    """

    def __init__(self, occurrence: CueOccurrence, targets: Indices, noise: Fraction):
        self.occurrence, self.space, self.targets, self.noise = occurrence, occurrence.space, targets, noise
        self.by_kind = cache(self._by_kind)
        self.survivals = cache(self._survivals)

    def __len__(self) -> int:
        return len(self.targets)

    @overload
    def __getitem__(self, row: int) -> Speech: ...

    @overload
    def __getitem__(self, row: slice) -> Sequence[Speech]: ...

    def __getitem__(self, row: int | slice) -> Speech | Sequence[Speech]:
        if isinstance(row, slice):
            return NoisySpeeches(self.occurrence, self.targets[row], self.noise)
        return Speech.of(self.space, self.targets[row], self.noise)

    def _by_kind(self, case: Case) -> tuple[Floats, int]:
        """The chance of each kind of input to a step, by target, and a bound on the roundings in each."""
        kinds, shows = self.occurrence.kinds(case)
        return np.array(list(self._chances(kinds, len(shows)))), self._roundings(len(shows))

    def _survivals(self, cue: PairCue) -> tuple[list[PairCueSurvival | None], int]:
        """How long a pair cue takes to show, for each target, and a bound on the roundings in each weight."""
        contour, group = self.occurrence.contours(cue)
        groups = (Groups.of(group, masses) for masses in self._chances(contour, len(group)))
        return survivals(groups), self._roundings(len(group))

    @cached_property
    def _own(self) -> list[tuple[Speech, Indices]]:
        """For each target, its speech without noise, and its forms that would be noise for another."""
        possible = possible_noise(self.space)
        languages = map(self.space.form_numbers, self.targets)
        pairs = zip(self.targets, languages, strict=True)
        return [(Speech.of(self.space, target), forms[possible[forms]]) for target, forms in pairs]

    def _chances(self, kinds: Indices, size: int) -> Iterator[Floats]:
        """The chance of each kind of form, for each target in turn, given the kind of each form."""
        possible = np.bincount(kinds[possible_noise(self.space)], minlength=size)
        clean, noise = float(1 - self.noise), float(self.noise)
        for speech, forms in self._own:
            generated = np.bincount(kinds[forms], minlength=size)
            own = np.bincount(kinds[speech.forms], speech.weights, size) if speech.listed else generated
            chances, strays = own / own.sum(), possible - generated
            total = strays.sum()
            yield clean * chances + noise * strays / total if total else chances

    def _roundings(self, kinds: int) -> int:
        inexact = max(len(each.forms) for each, _ in self._own) if self.space.weights is not None else 0
        return 4 * inexact + 2 * kinds + 12


# Keyed by a design's first stage, so that an entry lasts as long as the design keeps that stage.
_LATEST: WeakKeyDictionary[Stage, NoisySpeeches] = WeakKeyDictionary()


def noisy_speeches(design: Design, space: Space, targets: Indices, noise: Fraction) -> NoisySpeeches:
    """The speeches that a design's learner hears. A design's figures and its tuning share them."""
    first = design.on(space)[0]
    latest = _LATEST.get(first)
    if latest is None or latest.noise != noise or not np.array_equal(latest.targets, targets):
        latest = _LATEST[first] = NoisySpeeches(occurrence_of(design, space), targets, noise)
    return latest
