"""Many runs of a design at once. They follow `running`, but jump over the inputs that change nothing."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learnability.learners.designs import Design
from learnability.learners.designs.cues import PairCue, Relation
from learnability.learners.designs.occurrence import Occurrence, due
from learnability.learners.designs.stages import Case, Knowledge, Stage
from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.sampler import Batch, Sampler

NEVER = 2**60
BATCH = 2048


def sampler(space: Space, design: Design) -> Sampler:
    """The sampler of a design."""
    return Sampler(partial(_sample, design), 2**12)


def _sample(design: Design, batch: Batch) -> Indices:
    runs = Runs(
        design.occurrence(batch.space), batch.target, batch.goals(), batch.runs, batch.inputs, batch.rng
    )
    return runs.follow(design.on(batch.space))


class Runs:
    """Learners of one target. `needed` is the input after which each held only goals for good, or -1."""

    def __init__(
        self,
        occurrence: Occurrence,
        target: int,
        goals: Mask,
        runs: int,
        inputs: int,
        rng: np.random.Generator,
    ):
        self.occurrence, self.space, self.target = occurrence, occurrence.space, target
        self.goals, self.inputs, self.rng = goals, inputs, rng
        self.forms, weights = self.space.form_numbers(target), self.space.form_weights(target)
        self.chances = weights / weights.sum()
        self.clock, self.needed = np.zeros(runs, np.intp), np.full(runs, 0 if goals.all() else -1)

    def follow(self, stages: Sequence[Stage]) -> Indices:
        """Take every step, with the runs that know the same taken together."""
        groups = [(Knowledge({}, np.arange(len(self.space))), np.arange(len(self.clock)))]
        for stage in stages:
            later = []
            for known, runs in groups:
                if not known.takes(stage):
                    later.append((known, runs))
                elif stage.compete:
                    for batch in np.array_split(runs, -(-len(runs) // BATCH)):
                        self.compete(stage.wait, known.remaining, batch)
                elif case := known.case(stage):
                    later += self.branch(stage.wait, case, known, runs)
            groups = _merged(later)
        return self.needed

    def branch(
        self, wait: int, case: Case, known: Knowledge, runs: Indices
    ) -> list[tuple[Knowledge, Indices]]:
        """Take one step. Returns the runs that fire a branch in time and keep a goal."""
        parts = [self.watch(wait, case, len(batch)) for batch in np.array_split(runs, -(-len(runs) // BATCH))]
        heard, branches = map(np.concatenate, zip(*parts, strict=True))
        self.clock[runs] += heard
        fired = np.where(
            self.clock[runs] <= self.inputs, (branches * self.rng.random(branches.shape)).argmax(axis=1), -1
        )
        going_on = []
        for branch in np.unique(fired[fired >= 0]).tolist():
            after, these = known.after(self.space, case.rules[branch]), runs[fired == branch]
            if self.goals[after.remaining].any():
                self.settle(these if self.goals[after.remaining].all() else these[:0])
                going_on.append((after, these))
            else:
                self.needed[these] = -1
        return going_on

    def settle(self, runs: Indices) -> None:
        """Note that these runs now hold only goals."""
        self.needed[runs] = np.where(self.needed[runs] < 0, self.clock[runs], self.needed[runs])

    def watch(self, wait: int, case: Case, runs: int) -> tuple[Indices, Mask]:
        """For each run: (the inputs until a branch is due, or NEVER; the branches that are then due)."""
        if not case.cues:
            return np.zeros(runs, np.intp), np.ones((runs, 1), np.bool_)
        if isinstance(cue := case.cues[0], PairCue):
            first = self.first_related(cue, runs) if isinstance(cue, Relation) else self.first_pair(cue, runs)
            shown_at = np.tile(first[:, None], len(case.rules))
        else:
            kinds, shows = self.occurrence.kinds(case)
            chances = np.bincount(kinds[self.forms], self.chances, len(shows))
            shown_at = self.first_showings(
                shows, chances, runs, np.array([r.kind == "seen" for r in case.rules])
            )
        seen_at = shown_at[:, [rule.kind == "seen" for rule in case.rules]].min(axis=1, initial=NEVER)
        expired = (seen_at >= wait) & due(case, shown_at <= wait, over=True).any(axis=1)
        heard = np.where(expired, wait, seen_at)
        return heard, due(case, shown_at <= heard[:, None], over=expired[:, None])

    def first_showings(self, shows: Mask, chances: NDArray[Any], runs: int, final: Mask) -> Indices:
        """When an input first shows each column of `shows`, or NEVER. A run stops at a `final` one."""
        shows, chances = shows[chances > 0], chances[chances > 0]
        shown_at, clock, live = (
            np.full((runs, shows.shape[1]), NEVER),
            np.zeros(runs, np.intp),
            np.arange(runs),
        )
        while len(live):
            news = np.cumsum(((shown_at[live] == NEVER) @ shows.T.astype(np.float32) > 0) * chances, axis=1)
            live, news = live[news[:, -1] > 0], news[news[:, -1] > 0]
            clock[live] += self.gaps(news[:, -1])
            kinds = (news > (self.rng.random(len(live)) * news[:, -1])[:, None]).argmax(axis=1)
            shown_at[live] = np.minimum(shown_at[live], np.where(shows[kinds], clock[live, None], NEVER))
            live = live[~shows[kinds][:, final].any(axis=1) & (clock[live] <= self.inputs)]
        return shown_at

    def gaps(self, chances: Floats) -> Indices:
        """The inputs until something with each of these chances happens, cut off past the end of the run."""
        return np.minimum(self.rng.geometric(np.minimum(chances, 1)), self.inputs + 1)

    def first_related(self, cue: Relation, runs: int) -> Indices:
        """When each run first hears two related forms. Only a form that is new to the run can matter."""
        shown_at = np.full(runs, NEVER)
        for run in range(runs if self.occurrence.present(cue)[self.target] else 0):
            order = np.argsort(self.rng.exponential(size=len(self.forms)) / self.chances)
            times = np.cumsum(self.gaps(np.cumsum(self.chances[order][::-1])[::-1]))
            shown_at[run] = times[self.occurrence.showing(cue, self.forms[order])[1]]
        return shown_at

    def first_pair(self, cue: PairCue, runs: int) -> Indices:
        """When each run first hears two forms that show the cue."""
        same, different = self.occurrence.pairing(cue, self.forms)
        _, firsts, group = np.unique(same, return_index=True, return_inverse=True)
        contested = np.isin(group, group[(same >= 0) & (different != different[firsts[group]])])
        shown_at, live, size = np.full(runs, NEVER), np.arange(runs if contested.any() else 0), 8
        forms, bounds = np.flatnonzero(contested), np.cumsum(self.chances[contested])
        heard, clock = np.empty((len(live), 0), np.intp), np.zeros((len(live), 1), np.intp)
        while len(live):
            draws = forms[bounds[:-1].searchsorted(self.rng.random((len(live), size)) * bounds[-1], "right")]
            times = clock[:, -1:] + np.cumsum(self.gaps(np.full(draws.shape, bounds[-1])), axis=1)
            heard, clock = np.hstack([heard, draws]), np.hstack([clock, times])
            _, first, cell = np.unique(
                group[heard] + len(firsts) * live[:, None], return_index=True, return_inverse=True
            )
            conflicts = different[heard] != different[heard].ravel()[first[cell.reshape(heard.shape)]]
            shown_at[live] = np.where(conflicts, clock[:, 1:], NEVER).min(axis=1)
            going_on = (shown_at[live] == NEVER) & (clock[:, -1] <= self.inputs)
            live, heard, clock, size = live[going_on], heard[going_on], clock[going_on], heard.shape[1]
        return shown_at

    def compete(self, wait: int, remaining: Indices, runs: Indices) -> None:
        """Hold a competition. A goal is among the rivals, so the run succeeds once every other has lost."""
        if not len(rivals := remaining[~self.goals[remaining]]):
            return
        by_class = np.bincount(self.space.form_class[self.forms], self.chances)
        fails = ~self.space.generates(rivals)[:, np.flatnonzero(by_class)].T
        firsts, kinds = bits.distinct(fails)
        chances, final = np.bincount(kinds, by_class[by_class > 0]), np.zeros(len(rivals), np.bool_)
        heard = self.first_showings(fails[firsts], chances, len(runs), final).max(axis=1)
        self.clock[runs] += heard
        self.settle(runs[(heard <= wait) & (self.clock[runs] <= self.inputs)])


def _merged(groups: Sequence[tuple[Knowledge, Indices]]) -> list[tuple[Knowledge, Indices]]:
    together: dict[object, tuple[Knowledge, list[Indices]]] = {}
    for known, runs in groups:
        together.setdefault(known.key, (known, []))[1].append(runs)
    return [(known, np.concatenate(parts)) for known, parts in together.values()]
