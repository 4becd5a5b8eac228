"""When each branch of a step fires, under any speech.

Each step listens afresh to independent inputs, so this does not depend on when the step begins.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from learnability.learners.designs.cues import PairCue, RelationCue
from learnability.learners.designs.stages import Case
from learnability.spaces.bits import Floats
from learnability.spaces.speech import Speech
from learnability.verify.families.designs.counting import CountLattice, CueRates
from learnability.verify.families.designs.occurrence import CueOccurrence, due
from learnability.verify.families.designs.outcomes import ROUNDING, FormStep, PairStep, branch_shares
from learnability.verify.families.designs.subset_chain import OutOfReach

NEGLIGIBLE = 1e-30  # a chance of still listening that is not followed any further
MAX_TIMES = 2**22  # the inputs of one step that are followed
MAX_COUNTING_WORK = 2e9  # inputs × the moves between counts, of which each input costs at least 10,000


class FiringTimes(NamedTuple):
    """`chances[t, b]` is the chance that branch b fires on the step's input t."""

    chances: Floats
    listening: Floats  # for each t, the chance that none has fired yet; the last holds for any later t
    error: float  # a bound on the sum of the errors in `chances`, and on the error in each of `listening`


def firing_times(
    occurrence: CueOccurrence, case: Case, wait: int, speech: Speech, inputs: int
) -> FiringTimes:
    """The times at which a step's branches fire, as far as `inputs`."""
    if not case.cues:
        return FiringTimes(np.eye(1, len(case.rules)), np.zeros(1), 0)
    if isinstance(cue := case.cues[0], RelationCue):
        raise OutOfReach("a cue is a function of two forms")
    if isinstance(cue, PairCue):
        return _of_pairs(PairStep(occurrence, case, cue, [speech], strict=True), case, wait, inputs)
    if max(case.thresholds) > 1:
        return _of_counts(case, CueRates(occurrence, case, [speech]), wait, inputs)
    return _of_forms(FormStep(occurrence, case, [speech]), wait, inputs)


def _of_forms(step: FormStep, wait: int, inputs: int) -> FiringTimes:
    """A `seen` branch has the same chance on every input. The others can fire only as the wait ends."""
    rates, firing = step.branch_rates[0], float(step.firing_rate[0])
    quiet = float(step.kind_chances[0] @ step.quiet)
    concludes = step.concludes_absence and wait <= inputs
    lasts = int(min(np.log(NEGLIGIBLE) / np.log1p(-min(firing, 1 - 1e-9)), inputs)) + 1 if firing else 0
    last = min(lasts, inputs)
    _require_short(last + (wait if concludes else 0))
    if concludes and (not firing or wait <= lasts):
        sets, _ = step.chain.after(wait - 1)
        *on_last, stuck = np.einsum("s,k,skb->b", sets[0], step.kind_chances[0], step.on_last_input)
        last = min(wait + lasts, inputs) if stuck else wait
        listening = np.r_[quiet ** np.arange(wait), stuck * quiet ** np.arange(last - wait + 1)]
        chances = np.outer(np.r_[0, listening[:-1]], rates)
        chances[wait] = on_last
    else:
        listening = quiet ** np.arange(last + 1)
        chances = np.outer(np.r_[0, listening[:-1]], rates)
    return FiringTimes(chances, listening, (last + 2) * step.roundings * ROUNDING + 2 * NEGLIGIBLE)


def _of_counts(case: Case, rates: CueRates, wait: int, inputs: int) -> FiringTimes:
    """With thresholds, the counts of the cues are followed one input at a time."""
    lattice, (kind_chances,) = CountLattice(case, rates, case.thresholds), rates.chances
    source, kind = np.nonzero(lattice.next >= 0)

    def one_input(shares: Floats) -> "csr_array[np.float64]":
        """The moves between states, given the chance that no branch fires on each."""
        rate = kind_chances[kind] * shares[source, kind]
        return csr_array((rate, (lattice.next[source, kind], source)), (lattice.size,) * 2)

    ordinary = kind_chances @ lattice.before_end[..., :-1], one_input(np.ones(lattice.next.shape))
    last = kind_chances @ lattice.at_end[..., :-1], one_input(lattice.at_end[..., -1])
    can_see = bool(kind_chances @ lattice.advances)
    standing = np.eye(1, lattice.size)[0]
    chances, listening = [np.zeros(len(case.rules))], [1.0]
    for heard in range(1, inputs + 1):
        if listening[-1] < NEGLIGIBLE or not (can_see or heard <= wait <= inputs):
            break
        if heard * (len(source) + 10_000) > MAX_COUNTING_WORK:
            raise OutOfReach("a step listens for too many inputs")
        firing, moves = last if heard == wait else ordinary
        chances.append(standing @ firing)
        standing = moves @ standing
        listening.append(float(standing.sum()))
    error = (len(chances) * 2 * rates.roundings + lattice.size) * ROUNDING + 2 * NEGLIGIBLE
    return FiringTimes(np.array(chances), np.array(listening), error)


def _of_pairs(step: PairStep, case: Case, wait: int, inputs: int) -> FiringTimes:
    """A `seen` branch fires once the pair shows. The others can fire only on the last input of the wait."""
    every_branch, (survival,) = np.ones(len(case.rules), np.bool_), step.survivals
    *at_once, waits = branch_shares(due(case, every_branch, over=False))
    concludes = wait <= inputs and step.kinds != {"seen"}
    last = wait if concludes else inputs
    absent, error = np.ones(1), 0.0  # the chance that the cue has not shown by each input
    if survival is not None:
        absent, slack = survival.up_to(last)
        roundings = survival.roundings + len(absent) * step.weight_roundings + 4
        error = 4 * (float(absent.sum()) * roundings * ROUNDING + slack)
    if concludes:
        _require_short(wait)
        absent = np.pad(absent, (0, wait + 1 - len(absent)), mode="edge")
    chances = np.outer(np.maximum(-np.diff(absent, prepend=1), 0), at_once)
    listening = np.ones(len(absent)) if waits else absent.copy()
    if concludes:
        shown = max(listening[wait - 1] - absent[wait], 0)
        *chances[wait], listening[wait] = shown * step.if_shown + absent[wait] * step.if_absent
    return FiringTimes(chances, listening, error + 8 * ROUNDING)


def _require_short(inputs: int) -> None:
    if inputs > MAX_TIMES:
        raise OutOfReach("a step listens for too many inputs")
