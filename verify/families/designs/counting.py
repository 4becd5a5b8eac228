"""What a step with thresholds does with a finite wait.

Its state is how often each cue has shown. An input is *eventful*, with chance p, if it shows some cue. The
counts after j eventful inputs do not depend on the wait, and are found by following the embedded jump chain.
Among n inputs the number K of eventful ones is binomial, so the step stands at its jth jump after them with
chance P(K = j), and has spent P(K > j) / p inputs there on average. Every term is positive.
"""

from collections.abc import Sequence
from copy import copy
from math import isqrt, prod

import numpy as np

from learnability.learners.designs.stages import Case
from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.speech import Speech
from learnability.verify.families.designs.occurrence import CueOccurrence, due
from learnability.verify.families.designs.outcomes import BranchChances, KindWeights, branch_shares
from learnability.verify.families.designs.subset_chain import OutOfReach

MAX_COUNTS = 20_000  # the combinations of counts in one step
MAX_ENTRIES = 30_000_000  # those, or the jumps, × targets × branches
MAX_JUMPS = 20_000


class CueRates:
    """The chance of each kind of input to a step, in a row for each distinct way in which it is heard."""

    def __init__(self, occurrence: CueOccurrence, case: Case, speeches: Sequence[Speech]):
        _, shows = occurrence.kinds(case)
        mass, roundings = KindWeights.of(occurrence, case, speeches)
        firsts, self.row_of = bits.distinct(mass)
        self.chances: Floats = mass[firsts] / mass[firsts].sum(axis=1, keepdims=True)
        # For each branch, the number of its cue. `otherwise` gets 0, and `due` ignores what it is shown.
        self.cue_of = [case.cues.index(rule.cue) if rule.cue else 0 for rule in case.rules]
        cues = [rule.cue for rule in case.rules]
        self.shows: Mask = shows[:, [cues.index(cue) for cue in case.cues]]  # by kind and cue
        self.roundings = roundings + 2 * len(shows) + 8

    def only(self, speeches: Sequence[int]) -> "CueRates":
        """The rates for some of the speeches, given by their positions."""
        part = copy(self)
        rows, part.row_of = np.unique(self.row_of[list(speeches)], return_inverse=True)
        part.chances = self.chances[rows]
        return part


class CountLattice:
    """The combinations of counts in which a step can be listening, and what each kind of input does there.

    A cue with a `seen` branch is counted to just under its threshold, and any other until more would make no
    difference. `before_end` and `at_end` give, by state and kind, the chance of each branch and then of none.
    """

    def __init__(self, case: Case, rates: CueRates, thresholds: Sequence[int]):
        self.seen = np.array([rule.kind == "seen" for rule in case.rules])
        sizes, watched = [], []
        for cue in case.cues:
            own = [(rule.kind, n) for rule, n in zip(case.rules, thresholds, strict=True) if rule.cue == cue]
            firing = [n for kind, n in own if kind == "seen"]
            sizes.append(min(firing) if firing else max(n for _, n in own) + 1)
            watched.append(bool(firing))
        self.size, width = prod(sizes), (len(rates.chances) + len(rates.shows)) * (len(case.rules) + 2)
        if self.size > MAX_COUNTS or self.size * max(width, rates.shows.size * len(case.rules)) > MAX_ENTRIES:
            raise OutOfReach("a step has too many counts to follow")
        # The kinds of input that bring a `seen` branch nearer.
        self.advances: Mask = np.asarray(rates.shows[:, watched].any(axis=1))
        counts = np.indices(sizes).reshape(len(sizes), -1).T
        after = counts[:, None] + rates.shows  # by state, kind and cue
        shown = after[..., rates.cue_of] >= np.array(thresholds)
        self.due_at_end = due(case, counts[:, rates.cue_of] >= np.array(thresholds), over=True).any(axis=1)
        self.at_end = branch_shares(due(case, shown, over=True))
        self.before_end = branch_shares(due(case, shown, over=False))
        next_state = np.ravel_multi_index(tuple(np.moveaxis(after, -1, 0)), sizes, mode="clip")
        self.next: Indices = np.where(self.before_end[..., -1] > 0, next_state, -1)  # -1 once a branch fires
        self.before_end[..., -1] = 0


class CountingStep:
    """A step whose cues are over single forms, with these thresholds in place of its own."""

    def __init__(self, case: Case, rates: CueRates, thresholds: Sequence[int]):
        self.rates, self.lattice = rates, CountLattice(case, rates, thresholds)
        lattice, chances = self.lattice, rates.chances
        self.eventful = rates.shows.any(axis=1)
        self.rate, self.quiet = chances @ self.eventful, chances @ ~self.eventful
        self.seen_rate = chances @ lattice.advances
        self.ignores_wait = bool(lattice.seen.all())
        self.takes_whole_wait = bool(not lattice.seen.any() and lattice.due_at_end.all())

        self.next, early = lattice.next, lattice.before_end
        if not lattice.seen.any():  # once every absence is refuted, the outcome is settled
            settled = lattice.next == lattice.size - 1
            self.next, early = np.where(settled, -1, lattice.next), lattice.at_end * settled[..., None]

        # By row and state, what one input brings: the chance of each branch and of none, and then the inputs.
        can_fire = (self.seen_rate > 0)[:, None] | lattice.due_at_end
        before_end = np.dstack([np.tensordot(chances, early, (1, 1)), can_fire])
        at_end = np.dstack([np.tensordot(chances, lattice.at_end[..., :-1], (1, 1)), 0 * can_fire, can_fire])
        undecided = lattice.at_end[..., -1]
        if undecided.any():
            later = self._after_the_wait()
            for kind, chance in enumerate(chances.T):
                at_end += chance[:, None, None] * undecided[:, kind, None] * later[:, lattice.next[:, kind]]
        self.by_state = np.stack([before_end, at_end], axis=2)

        # The same by row and jump. With one cue, the state is the number of jumps.
        self.live, self.standing = np.zeros(1, np.intp), np.ones((len(chances), 1))
        self.by_jump = self.by_state[:, :0]
        if len(case.cues) == 1:
            self.by_jump, self.live = self.by_state[:, : max(self.next.max(), 0) + 1], self.live[:0]

    def _after_the_wait(self) -> Floats:
        """By row and state, the outcome and the inputs of a step that listens on for its `seen` branches."""
        lattice, hopeful = self.lattice, self.seen_rate > 0
        later = np.zeros((len(hopeful), lattice.size + 1, len(lattice.seen) + 2))  # the last state has fired
        later[~hopeful, :-1, -2] = 1
        rate = np.where(hopeful, self.seen_rate, np.inf)
        jumps = self.rates.chances[:, lattice.advances] / rate[:, None]
        later[:, :-1, :-1] += np.tensordot(jumps, lattice.before_end[:, lattice.advances], (1, 1))
        later[:, :-1, -1] = 1 / rate[:, None]
        for state in np.flatnonzero(~lattice.due_at_end)[::-1].tolist():
            later[:, state] += np.einsum("tk,tkb->tb", jumps, later[:, lattice.next[state, lattice.advances]])
        return later

    def _follow(self, jumps: int) -> None:
        """Extend `by_jump` to so many jumps, or until no state is left."""
        added: list[Floats] = []
        chances = self.rates.chances[:, self.eventful] / np.where(self.rate > 0, self.rate, 1)[:, None]
        # Only a cue that has no `seen` branch can go on showing for ever.
        endless = (self.next[:, self.eventful] == np.arange(len(self.next))[:, None]).any()
        if endless and (jumps > MAX_JUMPS or jumps * self.by_state[..., 0].size > 20 * MAX_ENTRIES):
            raise OutOfReach("a step that counts absences has too long a wait to follow")
        while len(self.live) and self.by_jump.shape[1] + len(added) < jumps:
            added.append(np.einsum("ts,tsab->tab", self.standing, self.by_state[:, self.live])[:, None])
            destinations = self.next[self.live][:, self.eventful]
            source, kind = np.nonzero(destinations >= 0)
            self.live, place = np.unique(destinations[source, kind], return_inverse=True)
            moving, self.standing = self.standing[:, source], np.zeros((len(chances), len(self.live)))
            np.add.at(self.standing.T, place, (moving * chances[:, kind]).T)
        self.by_jump = np.concatenate([self.by_jump, *added], axis=1)

    def outcome(self, wait: int) -> BranchChances:
        """The outcome with this wait: a sum over the inputs before its last, and over the rest."""
        if self.ignores_wait:
            wait = 1
        if len(self.live) and self.by_jump.shape[1] < wait:
            self._follow(wait)
        by_jump = self.by_jump[:, :wait]
        exactly, more, roundings = binomial(wait - 1, self.rate, self.quiet, by_jump.shape[1])
        spent = more / np.where(self.rate > 0, self.rate, 1)[:, None]
        spent[self.rate == 0, 0] = wait - 1
        totals = np.einsum("tj,tjb->tb", spent, by_jump[:, :, 0])
        totals += np.einsum("tj,tjb->tb", exactly, by_jump[:, :, 1])
        if self.takes_whole_wait:
            totals[:, -1] = wait
        size = self.lattice.size
        roundings += (wait + 3 * by_jump.shape[1] + 3 * size) * self.rates.roundings
        return BranchChances(totals[self.rates.row_of, :-1], totals[self.rates.row_of, -1], roundings)


def binomial(trials: int, p: Floats, q: Floats, size: int) -> tuple[Floats, Floats, float]:
    """P(K = j) and P(K > j) for each j under `size`, in a row for each p, and a bound on their roundings.

    `q` is 1 − p, and `size` is at most trials + 1. A tail under a half is summed, to keep its digits.
    The mean is then under j + 1, so the terms that are left out are under a rounding of the first.

    >>> exactly, more, _ = binomial(2, np.array([0.5]), np.array([0.5]), 2)
    >>> exactly.round(12).tolist(), more.round(12).tolist()
    ([[0.25, 0.5]], [[0.75, 0.25]])
    """
    j = np.arange(min(trials + 1, size + 10 * isqrt(size) + 40))
    log_ways = np.concatenate([[0], np.cumsum(np.log((trials - j[:-1]) / j[1:]))])
    with np.errstate(divide="ignore"):
        logs = np.log(p), np.where(p < 0.5, np.log1p(-np.minimum(p, 0.5)), np.log(q))
    log_p, log_q = (np.maximum(each, -1e200)[:, None] for each in logs)  # so that 0 × log 0 is 0
    terms = np.exp(log_ways + j * log_p + (trials - j) * log_q)
    at_most = np.cumsum(terms[:, :size], axis=1)
    above = np.zeros(terms.shape)
    above[:, :-1] = np.cumsum(terms[:, :0:-1], axis=1)[:, ::-1]
    # Unless a term underflows, no part of its exponent is larger than this.
    exponent = float(log_ways.max()) + 750
    return terms[:, :size], np.where(at_most < 0.5, 1 - at_most, above[:, :size]), (len(j) + 8) * exponent
