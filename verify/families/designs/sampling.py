"""Many runs of a design at once. They follow `running`, but jump over the inputs that change nothing."""

from collections.abc import Sequence
from functools import partial
from math import ceil

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.cues import PairCue, RelationCue
from learnability.learners.designs.stages import Case, Knowledge, Stage
from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.engines.simulation.sampler import Batch, Sampler
from learnability.verify.families.designs.occurrence import CueOccurrence, due, occurrence_of

NEVER = 2**60
MAX_BATCH = 2048  # runs that are drawn together


def sampler(space: Space, design: Design) -> Sampler:
    """The sampler of a design."""
    return Sampler(partial(_sample, design), 2**12)


def _sample(design: Design, batch: Batch) -> Indices:
    occurrence = occurrence_of(design, batch.space)
    runs = DesignRuns(occurrence, batch.speech, batch.goals(), batch.runs, batch.inputs, batch.rng)
    return runs.follow(design.on(batch.space))


def _batches(runs: Indices) -> list[Indices]:
    return np.array_split(runs, ceil(len(runs) / MAX_BATCH))


class DesignRuns:
    """Many runs of a design that hears some speech.

    For each run, `clock` is the number of inputs heard so far, and `needed` is the input after which it held
    only goals for good, or -1.
    """

    def __init__(
        self,
        occurrence: CueOccurrence,
        speech: Speech,
        goals: Mask,
        runs: int,
        inputs: int,
        rng: np.random.Generator,
    ):
        self.occurrence, self.space = occurrence, occurrence.space
        self.goals, self.inputs, self.rng = goals, inputs, rng
        self.speech, self.forms, self.chances = speech, speech.forms, speech.chances
        self.clock = np.zeros(runs, np.intp)
        self.needed = np.full(runs, 0 if goals.all() else -1)

    def follow(self, stages: Sequence[Stage]) -> Indices:
        """Take every step and return `needed`. Runs that know the same are taken together."""
        groups = [(Knowledge({}, np.arange(len(self.space))), np.arange(len(self.clock)))]
        for stage in stages:
            later = []
            for known, runs in groups:
                if not known.takes(stage):
                    later.append((known, runs))
                elif stage.compete:
                    for batch in _batches(runs):
                        self.compete(stage.wait, known.remaining, batch)
                elif case := known.case(stage):
                    later += self.branch(stage.wait, case, known, runs)
            groups = _merged(later)
        return self.needed

    def branch(
        self, wait: int, case: Case, known: Knowledge, runs: Indices
    ) -> list[tuple[Knowledge, Indices]]:
        """Take one step. Returns the runs that fire a branch in time and keep a goal, by what they know."""
        parts = [self.watch(wait, case, len(batch)) for batch in _batches(runs)]
        heard, branches = map(np.concatenate, zip(*parts, strict=True))
        self.clock[runs] += heard
        chosen = (branches * self.rng.random(branches.shape)).argmax(axis=1)  # uniform among those due
        fired = np.where(self.clock[runs] <= self.inputs, chosen, -1)
        going_on = []
        for branch in np.unique(fired[fired >= 0]).tolist():
            after, these = known.after(self.space, case.rules[branch]), runs[fired == branch]
            goals = self.goals[after.remaining]
            if not goals.any():
                self.needed[these] = -1
                continue
            if goals.all():
                self.settle(these)
            going_on.append((after, these))
        return going_on

    def settle(self, runs: Indices) -> None:
        """Note that these runs now hold only goals."""
        self.needed[runs] = np.where(self.needed[runs] < 0, self.clock[runs], self.needed[runs])

    def watch(self, wait: int, case: Case, runs: int) -> tuple[Indices, Mask]:
        """Draw for each run the inputs until a branch is due, or NEVER, and which branches are due."""
        if not case.cues:
            return np.zeros(runs, np.intp), np.ones((runs, 1), np.bool_)
        seen = np.array([rule.kind == "seen" for rule in case.rules])
        if isinstance(cue := case.cues[0], PairCue):
            first = (
                self.first_related(cue, runs) if isinstance(cue, RelationCue) else self.first_pair(cue, runs)
            )
            shown_at = np.tile(first[:, None], len(case.rules))
        else:
            kinds, shows = self.occurrence.kinds(case)
            chances = np.bincount(kinds[self.forms], self.chances, len(shows))
            shown_at = self.first_showings(shows, chances.astype(float), runs, seen, case.thresholds)
        seen_at = shown_at[:, seen].min(axis=1, initial=NEVER)
        expired = (seen_at >= wait) & due(case, shown_at <= wait, over=True).any(axis=1)
        heard = np.where(expired, wait, seen_at)
        return heard, due(case, shown_at <= heard[:, None], over=expired[:, None])

    def first_showings(
        self, shows: Mask, chances: Floats, runs: int, final: Mask, thresholds: Sequence[int] = (1,)
    ) -> Indices:
        """Draw for each run when each column of `shows` has shown as often as its threshold, or NEVER.

        Each row of `shows` is a kind of input, with its chance. A run stops once a `final` column has.
        """
        shows, chances = shows[chances > 0], chances[chances > 0]
        shown_at = np.full((runs, shows.shape[1]), NEVER)
        showings = np.zeros(shown_at.shape, np.int32) if max(thresholds) > 1 else None
        clock = np.zeros(runs, np.intp)
        live = np.arange(runs)
        while len(live):
            shows_news = (shown_at[live] == NEVER) @ shows.T.astype(np.float32) > 0  # by run and kind
            cumulative = np.cumsum(shows_news * chances, axis=1)
            can_hear_news = cumulative[:, -1] > 0
            live, cumulative = live[can_hear_news], cumulative[can_hear_news]
            clock[live] += self.gaps(cumulative[:, -1])
            draws = self.rng.random(len(live)) * cumulative[:, -1]
            shown = shows[(cumulative > draws[:, None]).argmax(axis=1)]
            if showings is not None:
                showings[live] += shown
                shown = showings[live] >= thresholds
            shown_at[live] = np.minimum(shown_at[live], np.where(shown, clock[live, None], NEVER))
            live = live[~shown[:, final].any(axis=1) & (clock[live] <= self.inputs)]
        return shown_at

    def gaps(self, chances: Floats) -> Indices:
        """The inputs until something with each of these chances happens, cut off past the end of the run."""
        return np.minimum(self.rng.geometric(np.minimum(chances, 1)), self.inputs + 1)

    def first_related(self, cue: RelationCue, runs: int) -> Indices:
        """Draw when each run first hears two related forms. Only a form that is new to a run can matter."""
        shown_at = np.full(runs, NEVER)
        if not len(self.occurrence.showing(cue, self.forms)):
            return shown_at
        for run in range(runs):
            # Exponential clocks give the order in which the forms are first heard.
            order = np.argsort(self.rng.exponential(size=len(self.forms)) / self.chances)
            still_unheard = np.cumsum(self.chances[order][::-1])[::-1]
            times = np.cumsum(self.gaps(still_unheard))
            shown_at[run] = times[self.occurrence.showing(cue, self.forms[order])[1]]
        return shown_at

    def first_pair(self, cue: PairCue, runs: int) -> Indices:
        """Draw when each run first hears two forms that show the cue.

        Only *contested* forms are drawn: those whose group, which reads the same, has several contours.
        """
        same, different = self.occurrence.pairing(cue, self.forms)
        _, firsts, group = np.unique(same, return_index=True, return_inverse=True)
        contested = np.isin(group, group[(same >= 0) & (different != different[firsts[group]])])
        shown_at = np.full(runs, NEVER)
        if not contested.any():
            return shown_at
        forms, cumulative = np.flatnonzero(contested), np.cumsum(self.chances[contested])
        live = np.arange(runs)
        heard, clock = np.empty((runs, 0), np.intp), np.zeros((runs, 1), np.intp)
        while len(live):
            shape = len(live), max(heard.shape[1], 8)  # each round doubles what has been heard
            draws = forms[cumulative[:-1].searchsorted(self.rng.random(shape) * cumulative[-1], "right")]
            times = clock[:, -1:] + np.cumsum(self.gaps(np.full(shape, cumulative[-1])), axis=1)
            heard, clock = np.hstack([heard, draws]), np.hstack([clock, times])
            # A form conflicts if its contour is not that of the first form of its group in its run.
            run_and_group = group[heard] + len(firsts) * live[:, None]
            _, first, cell = np.unique(run_and_group, return_index=True, return_inverse=True)
            contours = different[heard]
            conflicts = contours != contours.ravel()[first[cell.reshape(heard.shape)]]
            shown_at[live] = np.where(conflicts, clock[:, 1:], NEVER).min(axis=1)
            going_on = (shown_at[live] == NEVER) & (clock[:, -1] <= self.inputs)
            live, heard, clock = live[going_on], heard[going_on], clock[going_on]
        return shown_at

    def compete(self, wait: int, remaining: Indices, runs: Indices) -> None:
        """Hold a competition. While no goal can lose, a run succeeds once every other rival has lost."""
        goals = self.goals[remaining]
        if not self.space.generates(remaining[goals])[:, self.speech.classes].all():
            self.compete_under_noise(wait, remaining, runs)
        elif not goals.all():
            heard = self.losing_times(remaining[~goals], len(runs)).max(axis=1)
            self.clock[runs] += heard
            self.settle(runs[(heard <= wait) & (self.clock[runs] <= self.inputs)])

    def compete_under_noise(self, wait: int, remaining: Indices, runs: Indices) -> None:
        """Hold a competition in which a goal may lose too. It ends when under two languages are left."""
        rivals = self.space.language_grammar[np.unique(self.space.language_of[remaining])]
        if len(rivals) < 2:
            return
        lost_at, goals = self.losing_times(rivals, len(runs)), self.goals[rivals]
        decided = np.partition(lost_at, -2, axis=1)[:, -2]
        end = np.minimum(decided, np.minimum(wait, self.inputs - self.clock[runs]))
        only_goals_from = lost_at[:, ~goals].max(axis=1, initial=0)
        won = (only_goals_from <= end) & (lost_at[:, goals].max(axis=1) > end)
        self.clock[runs[won]] += only_goals_from[won]
        self.settle(runs[won])
        self.needed[runs[~won]] = -1

    def losing_times(self, rivals: Indices, runs: int) -> Indices:
        """Draw for each run the first input that each rival fails to generate, or NEVER."""
        by_class = np.bincount(self.space.form_class[self.forms], self.chances)
        fails = ~self.space.generates(rivals)[:, np.flatnonzero(by_class)].T
        firsts, kinds = bits.distinct(fails)
        chances = np.bincount(kinds, by_class[by_class > 0]).astype(float)
        return self.first_showings(fails[firsts], chances, runs, np.zeros(len(rivals), np.bool_))


def _merged(groups: Sequence[tuple[Knowledge, Indices]]) -> list[tuple[Knowledge, Indices]]:
    """Join the groups of runs that know the same."""
    together: dict[object, tuple[Knowledge, list[Indices]]] = {}
    for known, runs in groups:
        together.setdefault(known.key, (known, []))[1].append(runs)
    return [(known, np.concatenate(parts)) for known, parts in together.values()]
