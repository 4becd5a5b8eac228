"""What one step does with a finite wait: the chance of each branch, and the inputs that it takes.

Each step listens afresh to independent inputs, so this depends only on the step, its wait and the target.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from learnability.learners.designs.cues import PairCue, Relation
from learnability.learners.designs.occurrence import Occurrence, due
from learnability.learners.designs.stages import Case
from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.families.designs.pair_cue_waits import Birthdays, Groups
from learnability.verify.families.designs.subset_chain import OutOfReach, Survivors, as_bits, tolerating

ROUNDING = float(np.finfo(float).eps)


class Sample(NamedTuple):
    """One target's forms and their weights."""

    forms: Indices
    weights: Floats


class BranchChances(NamedTuple):
    """A row for each target. What is unknown is NaN."""

    chances: Floats  # a column for each branch, and a last one for the run ending at this step
    inputs: Floats  # expected, until a branch fires or none can
    roundings: Floats | float  # a bound on the relative error of both, in roundings
    slack: Floats | float = 0.0  # a bound on what the chances of absence, and the inputs, leave out


def outcomes(
    occurrence: Occurrence, case: Case, samples: Sequence[Sample], whole: bool
) -> Callable[[int], BranchChances]:
    """The step's outcome, as a function of its wait."""
    rows, columns = len(samples), len(case.rules) + 1
    if not case.cues:
        return lambda _: BranchChances(np.tile([1.0, 0.0], (rows, 1)), np.zeros(rows), 0)
    with tolerating(whole):
        if isinstance(cue := case.cues[0], Relation):
            raise OutOfReach("a cue is a function of two forms")
        if isinstance(cue, PairCue):
            return cache(PairStep(occurrence, case, cue, samples, whole).outcome)
        return cache(FormStep(occurrence, case, samples).outcome)
    return lambda _: BranchChances(np.full((rows, columns), np.nan), np.full(rows, np.nan), 0)


def _shares(branches: Mask) -> Floats:
    """Branches that are due together are equally likely. The last column is for none."""
    options = np.concatenate([branches, ~branches.any(axis=-1, keepdims=True)], axis=-1)
    return np.asarray(options / options.sum(axis=-1, keepdims=True))


def weighing(space: Space, samples: Sequence[Sample]) -> int:
    """The roundings in a sum of one target's weights. Counts add up exactly."""
    return 0 if space.weights is None else 2 * max(len(sample.forms) for sample in samples)


class FormStep:
    """A step whose cues are over single forms. Its state is the set of absences not yet refuted."""

    def __init__(self, occurrence: Occurrence, case: Case, samples: Sequence[Sample]):
        kinds, shows = occurrence.kinds(case)
        mass: Floats = np.array([np.bincount(kinds[s.forms], s.weights, len(shows)) for s in samples], float)
        firsts, self.row_of = bits.distinct(mass)
        mass = mass[firsts]
        total, fires = mass.sum(axis=1), due(case, shows, over=False)
        self.p, quiet = mass / total[:, None], ~fires.any(axis=1)
        self.rates = self.p @ _shares(fires)[:, :-1]  # of each branch, on one input
        self.rate = self.rates.sum(axis=1)
        self.waits = any(rule.kind != "seen" for rule in case.rules)
        unseen = np.array([rule.kind == "unseen" for rule in case.rules])
        self.chain = Survivors(as_bits(unseen), [*map(as_bits, ~shows[quiet])], mass[:, quiet], total)
        refuted = unseen & np.array([[not s >> b & 1 for b in range(len(unseen))] for s in self.chain.sets])
        self.last = _shares(due(case, refuted[:, None] | shows, over=True))  # sets × kinds × branches
        self.counted = (self.rate > 0)[:, None] | due(case, refuted, over=True).any(axis=1)
        self.chain.count(self.counted)
        self.roundings = (
            weighing(occurrence.space, samples) + 2 * (len(shows) + len(unseen) + len(refuted)) + 8
        )

    def outcome(self, wait: int) -> BranchChances:
        """Inputs before the last of the wait, then that one, then any after it."""
        wait = wait if self.waits else 1
        sets, before = self.chain.after(wait - 1)
        chances = np.einsum("ts,tk,skb->tb", sets, self.p, self.last, optimize=len(self.last) > 1)
        later = np.divide(chances[:, -1], self.rate, out=np.zeros(len(sets)), where=self.rate > 0)
        chances[:, :-1] += self.rates * (before + later)[:, None]
        chances[:, -1] *= self.rate == 0
        inputs = before + (sets * self.counted).sum(axis=1) + later
        return BranchChances(chances[self.row_of], inputs[self.row_of], (wait + 2) * self.roundings)


class PairStep:
    """A step that watches one pair cue."""

    def __init__(
        self, occurrence: Occurrence, case: Case, cue: PairCue, samples: Sequence[Sample], whole: bool
    ):
        self.kinds, self.whole = {rule.kind for rule in case.rules}, whole
        self.shown, self.absent = (
            _shares(due(case, np.full(len(case.rules), s), True)) for s in (True, False)
        )
        groups = [Groups.of(*occurrence.pairing(cue, forms), weights) for forms, weights in samples]
        birthdays = cache(Birthdays)
        self.birthdays = [birthdays(group) if group.contested else None for group in groups]
        self.weighing = weighing(occurrence.space, samples)

    def outcome(self, wait: int) -> BranchChances:
        """The cue shows within the wait, or it does not."""
        figures = {b: self._figures(b, wait) for b in set(self.birthdays)}
        shown, absent, inputs, slack, roundings = np.array([figures[b] for b in self.birthdays]).T
        chances = shown[:, None] * self.shown + absent[:, None] * self.absent
        return BranchChances(chances, inputs, roundings, slack)

    def _figures(self, birthdays: Birthdays | None, wait: int) -> tuple[float, float, float, float, float]:
        """(the chance that it shows, that it does not, inputs, slack, roundings)."""
        endless = self.kinds == {"seen"}
        if birthdays is None:
            return 0, 1, 0 if endless else wait, 0, 0
        quiet = None
        with tolerating(self.whole):
            quiet, slack = birthdays.quiet(None if endless else wait)
        if quiet is None:
            return np.nan, np.nan, np.nan, 0, 0
        absent, inputs = (0, quiet.sum()) if slack else (quiet[-1], quiet[:-1].sum())
        shown = max(1 - absent, ROUNDING) if wait > 1 or endless else 0
        roundings = (birthdays.roundings + len(quiet) * self.weighing) / (shown or 1)  # `shown` loses digits
        return shown, absent, wait if self.kinds == {"unseen", "otherwise"} else inputs, slack, roundings
