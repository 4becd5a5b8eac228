"""What one step does with a finite wait: the chance of each branch, and the inputs that it takes.

Each step listens afresh to independent inputs, so this depends only on the step, its wait and the target.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from learnability.learners.designs.cues import PairCue, RelationCue
from learnability.learners.designs.stages import Case
from learnability.spaces import bits
from learnability.spaces.bits import Floats, Mask
from learnability.spaces.speech import Speech
from learnability.verify.families.designs.noise import NoisySpeeches
from learnability.verify.families.designs.occurrence import CueOccurrence, due
from learnability.verify.families.designs.pair_cue_waits import Groups, PairCueSurvival, survivals
from learnability.verify.families.designs.subset_chain import (
    OutOfReach,
    SubsetChain,
    as_bits,
    tolerate_out_of_reach,
)

ROUNDING = float(np.finfo(float).eps)


class BranchChances(NamedTuple):
    """What a step does with one wait, in a row for each target. What is unknown is NaN."""

    chances: Floats  # a column for each branch, and a last one for the run ending at this step
    inputs: Floats  # expected, until a branch fires or none can
    roundings: Floats | float  # a bound on the relative error of both, in roundings
    slack: Floats | float = 0.0  # a bound on what the chances of absence, and the inputs, leave out


class KindWeights(NamedTuple):
    """The weight of each kind of input to a step, in a row for each target, and the roundings in each."""

    weights: Floats
    roundings: int

    @staticmethod
    def of(occurrence: CueOccurrence, case: Case, speeches: Sequence[Speech]) -> "KindWeights":
        """Add up each speech by the kinds of a step's cues over single forms."""
        if isinstance(speeches, NoisySpeeches):
            return KindWeights(*speeches.by_kind(case))
        kinds, shows = occurrence.kinds(case)
        by_kind = [np.bincount(kinds[each.forms], each.weights, len(shows)) for each in speeches]
        return KindWeights(np.array(by_kind, float), weight_roundings(speeches))


def outcomes(
    occurrence: CueOccurrence, case: Case, speeches: Sequence[Speech], strict: bool
) -> Callable[[int], BranchChances]:
    """The function that gives a step's outcome for any wait.

    An outcome that is out of reach is NaN or, if `strict`, raises `OutOfReach`.
    """
    rows, columns = len(speeches), len(case.rules) + 1
    if not case.cues:
        return lambda _: BranchChances(np.tile([1.0, 0.0], (rows, 1)), np.zeros(rows), 0)
    with tolerate_out_of_reach(strict):
        if isinstance(cue := case.cues[0], RelationCue):
            raise OutOfReach("a cue is a function of two forms")
        if isinstance(cue, PairCue):
            return cache(PairStep(occurrence, case, cue, speeches, strict).outcome)
        return cache(FormStep(occurrence, case, speeches).outcome)
    return lambda _: BranchChances(np.full((rows, columns), np.nan), np.full(rows, np.nan), 0)


def branch_shares(due_branches: Mask) -> Floats:
    """The chance that each branch fires, with a last column for none. Due branches are equally likely."""
    options = np.concatenate([due_branches, ~due_branches.any(axis=-1, keepdims=True)], axis=-1)
    return np.asarray(options / options.sum(axis=-1, keepdims=True))


def weight_roundings(speeches: Sequence[Speech]) -> int:
    """A bound on the rounding errors in a sum of one speech's weights. Unweighted forms add up exactly."""
    weighted = (each for each in speeches if each.roundings or each.space.weights is not None)
    return max((2 * (len(each.forms) + each.roundings) for each in weighted), default=0)


class FormStep:
    """A step whose cues are over single forms. Its state is the set of absences not yet refuted."""

    def __init__(self, occurrence: CueOccurrence, case: Case, speeches: Sequence[Speech]):
        _, shows = occurrence.kinds(case)
        mass, roundings = KindWeights.of(occurrence, case, speeches)
        firsts, self.row_of = bits.distinct(mass)  # targets with the same masses share a row
        mass = mass[firsts]
        total = mass.sum(axis=1)
        self.kind_chances = mass / total[:, None]

        # Before the wait is over, only a `seen` branch can fire.
        fires = due(case, shows, over=False)
        self.branch_rates = (
            self.kind_chances @ branch_shares(fires)[:, :-1]
        )  # the chance of each, on one input
        self.firing_rate = self.branch_rates.sum(axis=1)
        self.concludes_absence = any(rule.kind != "seen" for rule in case.rules)

        # An input that fires nothing may still refute some `unseen` branches.
        self.quiet = quiet = ~fires.any(axis=1)
        unseen = np.array([rule.kind == "unseen" for rule in case.rules])
        keeps = [as_bits(~shown) for shown in shows[quiet]]
        self.chain = SubsetChain(as_bits(unseen), keeps, mass[:, quiet], total)
        gone = [[not members >> branch & 1 for branch in range(len(unseen))] for members in self.chain.sets]
        refuted = unseen & np.array(gone)

        # What the last input of the wait fires, by subset, kind of input and branch.
        self.on_last_input = branch_shares(due(case, refuted[:, None] | shows, over=True))
        self.can_fire = (self.firing_rate > 0)[:, None] | due(case, refuted, over=True).any(axis=1)
        self.chain.count_inputs_in(self.can_fire)
        terms = len(shows) + len(unseen) + len(refuted)
        self.roundings = roundings + 2 * terms + 8

    def outcome(self, wait: int) -> BranchChances:
        """The outcome with this wait: a sum over its last input, those before it and those after it."""
        if not self.concludes_absence:
            wait = 1
        sets, before = self.chain.after(wait - 1)
        several = len(self.on_last_input) > 1
        chances = np.einsum("ts,tk,skb->tb", sets, self.kind_chances, self.on_last_input, optimize=several)
        rate = self.firing_rate
        later = np.divide(chances[:, -1], rate, out=np.zeros(len(sets)), where=rate > 0)
        chances[:, :-1] += self.branch_rates * (before + later)[:, None]
        chances[rate > 0, -1] = 0  # sooner or later a `seen` branch fires
        inputs = before + (sets * self.can_fire).sum(axis=1) + later
        return BranchChances(chances[self.row_of], inputs[self.row_of], (wait + 2) * self.roundings)


class PairStep:
    """A step that watches one pair cue."""

    def __init__(
        self,
        occurrence: CueOccurrence,
        case: Case,
        cue: PairCue,
        speeches: Sequence[Speech],
        strict: bool,
    ):
        self.kinds = {rule.kind for rule in case.rules}
        self.strict = strict
        every_branch = np.ones(len(case.rules), np.bool_)
        self.if_shown = branch_shares(due(case, every_branch, over=True))
        self.if_absent = branch_shares(due(case, ~every_branch, over=True))
        if isinstance(speeches, NoisySpeeches):
            self.survivals, self.weight_roundings = speeches.survivals(cue)
        else:
            contour, group = occurrence.contours(cue)
            masses = (np.bincount(contour[each.forms], each.weights, len(group)) for each in speeches)
            self.survivals = survivals(Groups.of(group, np.asarray(each, np.float64)) for each in masses)
            self.weight_roundings = weight_roundings(speeches)

    def outcome(self, wait: int) -> BranchChances:
        """The outcome with this wait, which depends only on whether the cue shows within it."""
        found = {survival: self._pair_wait(survival, wait) for survival in set(self.survivals)}
        shown, absent, inputs, slack, roundings = np.array([found[each] for each in self.survivals]).T
        chances = shown[:, None] * self.if_shown + absent[:, None] * self.if_absent
        return BranchChances(chances, inputs, roundings, slack)

    def _pair_wait(self, survival: PairCueSurvival | None, wait: int) -> "_PairWait":
        """How the wait goes for one target. `survival` is None if its language lacks the cue."""
        endless = self.kinds == {"seen"}
        if survival is None:
            return _PairWait(shown=0, absent=1, inputs=0 if endless else wait)
        curve = None
        with tolerate_out_of_reach(self.strict):
            curve, slack = survival.up_to(None if endless else wait)
        if curve is None:
            return _PairWait(np.nan, np.nan, np.nan)
        absent, inputs = (0, curve.sum()) if slack else (curve[-1], curve[:-1].sum())
        if self.kinds == {"unseen", "otherwise"}:  # nothing fires before the wait is over
            inputs = wait
        shown = max(1 - absent, ROUNDING) if wait > 1 or endless else 0
        roundings = survival.roundings + len(curve) * self.weight_roundings
        return _PairWait(shown, absent, inputs, slack, roundings / (shown or 1))  # `shown` loses digits


class _PairWait(NamedTuple):
    """The chances that a pair cue shows in time and that it does not. The rest is as in `BranchChances`."""

    shown: float
    absent: float
    inputs: float
    slack: float = 0
    roundings: float = 0
