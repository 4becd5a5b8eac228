"""Which cues can be heard from which grammars of a listed space."""

from collections.abc import Callable
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from learnability.learners.designs.cues import Cue, FormCue, PairCue, RelationCue
from learnability.learners.designs.design import Design
from learnability.learners.designs.stages import Case, Rule, Stage
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.errors import LimitError
from learnability.spaces.space import Space
from learnability.verify.families.designs.races import winning_inputs

MAX_PAIRS = 10_000_000  # that one function of two forms is tried on


def due(case: Case, shown: Mask, over: bool | Mask) -> Mask:
    """The branches that are due, given those whose cues have `shown` and whether the wait is just `over`."""
    kinds = np.array([rule.kind for rule in case.rules])
    cued = np.where(shown, kinds == "seen", (kinds == "unseen") & over)
    by_default = (kinds == "otherwise") & over & ~cued.any(axis=-1, keepdims=True)
    return np.asarray(cued | by_default)


class CueOccurrence:
    """Where cues occur in one listed space. Each fact is computed once, when it is first wanted.

    `forms(cue)` gives the forms that show a cue, `readings(way)` numbers the forms as a pair cue reads them,
    and `spared(rule)` gives the grammars that a branch leaves. `present`, `enabled`, `kinds` and `contours`
    are the cached forms of the methods below.
    """

    def __init__(self, space: Space):
        self.space = space
        self.forms: Callable[[FormCue], Mask] = cache(lambda cue: cue.mask(space))
        self.readings = cache(lambda reading: reading.readings(space))
        self.spared: Callable[[Rule], Mask] = cache(lambda rule: rule.spares(space, np.arange(len(space))))
        self.present = cache(self._present)
        self.enabled = cache(self._enabled)
        self.kinds = cache(self._kinds)
        self.contours = cache(self._contours)
        self._winning_inputs = cache(winning_inputs)

    def __reduce__(self) -> tuple[type["CueOccurrence"], tuple[Space]]:
        return CueOccurrence, (self.space,)

    def pairing(self, cue: PairCue, forms: Indices) -> tuple[Indices, Indices]:
        """The `same` and `different` readings of these forms. The first is -1 where a form fails `both`."""
        same = np.where(self.forms(cue.both)[forms], self.readings(cue.same)[forms], -1)
        return same, self.readings(cue.different)[forms]

    def showing(self, cue: Cue, forms: Indices) -> Indices:
        """The positions of the earliest form or pair among `forms` that shows the cue; none if none does."""
        if isinstance(cue, FormCue):
            return np.flatnonzero(self.forms(cue)[forms])[:1]
        if isinstance(cue, RelationCue):
            places = np.flatnonzero(self.forms(cue.both)[forms]).tolist()
            texts = [self.space.forms[forms[place]] for place in places]
            pairs = ((i, j) for j in range(len(texts)) for i in range(j) if texts[i] != texts[j])
            apart = self.space.decomposed
            found = ([places[i], places[j]] for i, j in pairs if cue.relates(texts[i], texts[j], apart))
            return np.array(next(found, []), np.intp)
        same, different = self.pairing(cue, forms)
        _, firsts, group = np.unique(same, return_index=True, return_inverse=True)
        second = np.flatnonzero((same >= 0) & (different != different[firsts[group]]))[:1]
        return np.concatenate([firsts[group[second]], second])

    def witness(self, cue: Cue, target: int) -> list[str]:
        """The shortest form or pair of the target that shows the cue; none if the cue is absent."""
        forms = self.space.heard_forms(target)
        return [self.space.forms[f] for f in forms[self.showing(cue, forms)]]

    def winning_forms(self, case: Case, rule: Rule, target: int) -> Indices | None:
        """Forms of the target on which a `seen` branch is due no later than any other, if there are such."""
        kinds, shows = self.kinds(case)
        forms = self.space.heard_forms(target)
        forms = forms[shows[kinds[forms], case.rules.index(rule)]]
        distinct, firsts = np.unique(kinds[forms], return_index=True)
        rivals = case.quicker_than(rule)
        shown = shows[distinct][:, [case.rules.index(rival) for rival in rivals]]
        thresholds = tuple(rival.at_least for rival in rivals)
        found = self._winning_inputs(tuple(map(tuple, shown.tolist())), thresholds, rule.at_least)
        return None if found is None else forms[firsts[found]]

    def _present(self, cue: Cue) -> Mask:
        """The grammars from which the cue can be heard."""
        if isinstance(cue, FormCue):
            return self.space.speakers(self.forms(cue))
        self.space.require_refined(cue, cue.text)
        grammars = self.space.sample_grammar.tolist()
        if isinstance(cue, RelationCue):
            sizes = (int(self.forms(cue.both)[self.space.heard_forms(g)].sum()) for g in grammars)
            if sum(size * (size - 1) for size in sizes) > MAX_PAIRS:
                raise LimitError(
                    f"{cue.same.text} would be tried on over {MAX_PAIRS:,} pairs of forms. "
                    "Narrow the cue with both, or write it with same and different."
                )
        found = [bool(self.witness(cue, g)) for g in grammars]
        return np.array(found)[self.space.sample_of]

    def _enabled(self, case: Case) -> dict[Rule, Mask]:
        """For each branch, the targets for which it may fire as waits grow without bound.

        A cue that occurs at all then meets any threshold, unless a lower threshold is always met first.
        """
        cued = {rule: self.present(rule.cue) == (rule.kind == "seen") for rule in case.rules if rule.cue}
        for rule in filter(case.quicker_than, case.rules):
            wins = [self.winning_forms(case, rule, g) is not None for g in self.space.sample_grammar.tolist()]
            cued[rule] = np.array(wins)[self.space.sample_of]
        otherwise = ~np.any([np.zeros(len(self.space), np.bool_), *cued.values()], axis=0)
        return {rule: cued.get(rule, otherwise) for rule in case.rules}

    def _kinds(self, case: Case) -> tuple[Indices, Mask]:
        """Sort the forms into *kinds*, by which of a step's cues over single forms they show.

        Returns the kind of each form, and for each kind the branches whose cues it shows.
        """
        kinds = np.zeros(len(self.space.forms), np.intp)
        shows = np.zeros((1, 0), np.bool_)
        for rule in case.rules:  # split each kind in two by this cue, and renumber the halves that occur
            halves = 2 * kinds
            if isinstance(rule.cue, FormCue):
                halves += self.forms(rule.cue)
            occurs = np.bincount(halves) > 0
            kinds = (np.cumsum(occurs) - 1)[halves]
            used = np.flatnonzero(occurs)
            shows = np.column_stack([shows[used // 2], used % 2 == 1])
        return kinds, shows

    def _contours(self, cue: PairCue) -> tuple[Indices, Indices]:
        """Sort the forms into *contours*, by both their readings, and those into groups by the `same` one.

        Returns the contour of each form, and the group of each contour, in increasing order. Group 0 has the
        forms that fail `both`.
        """
        same, different = self.pairing(cue, np.arange(len(self.space.forms)))
        width = int(different.max()) + 1
        contours, contour = np.unique((same + 1) * width + different, return_inverse=True)
        return contour, contours // width


# Keyed by a design's first stage, so that an entry lasts as long as the design keeps that stage.
_OCCURRENCES: WeakKeyDictionary[Stage, CueOccurrence] = WeakKeyDictionary()


def occurrence_of(design: Design, space: Space) -> CueOccurrence:
    """Where a design's cues occur in a space. All who ask about that design and space share the answers."""
    first = design.on(space)[0]
    if first not in _OCCURRENCES:
        _OCCURRENCES[first] = CueOccurrence(space)
    return _OCCURRENCES[first]
