"""Upper bounds on a design's success over whole ranges of waits and thresholds.

The *worth* of an outcome of a step is the chance of success after it. A cell is worth its best outcome, less
what each other outcome falls short by, times its chance. So lower bounds on the chances give an upper bound
on success. Each chance moves one way with the wait and with each threshold, and is least at a corner.

The lowest success of a few targets is an upper bound on that of all. So a search of one step *watches* only
those that have been hardest for some setting, which is constraint generation.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from math import prod
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from learnability.learners.designs.cues import FormCue
from learnability.learners.designs.stages import Case, Stage
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.families.designs.counting import MAX_COUNTS
from learnability.verify.families.designs.propagation import Propagation
from learnability.verify.families.designs.subset_chain import OutOfReach

MAX_ALL_WATCHED = 128  # with no more targets than this, leaving some out saves no time
FIRST_WATCHED = 16  # among more
NEWLY_WATCHED = 4  # the most that one setting adds to them

Place: TypeAlias = Case | Stage  # a case of a step, or a competition, whose outcomes are to win and to lose


class Setting(NamedTuple):
    """A step's wait, and the threshold of each of its branches."""

    wait: int
    thresholds: tuple[int, ...]


class Box(NamedTuple):
    """The settings of a step that lie between two, in every coordinate."""

    low: Setting
    high: Setting


class Bound(Protocol):
    """An upper bound on the lowest success in some boxes. Unless `quick`, it is exact for single settings."""

    def __call__(self, boxes: Mapping[Stage, Box], quick: bool = False) -> float: ...


class _Cells:
    """Some cells of one place, given by their positions there. `rows` has the row of each."""

    def __init__(self, positions: Indices, rows: Indices):
        self.positions, self.rows = positions, rows
        distinct, self.inverse = np.unique(rows, return_inverse=True)
        self.distinct_rows: tuple[int, ...] = tuple(distinct.tolist())


class SuccessBounds:
    """The bounds for one problem. `missed` says whether some setting could not be judged.

    `work` estimates the time that they have taken, in a way that is the same on every machine. Two million
    units take about a second.
    """

    def __init__(self, propagation: Propagation):
        self.propagation, self.missed, self.work = propagation, False, 0.0
        self._judged: set[object] = set()
        self.places: dict[Stage, list[Place]] = {
            stage: [stage] if stage.compete else [case for case in stage.cases if case in propagation.cases]
            for stage in propagation.stages
        }
        self.rows = cache(lambda place: propagation.rows[propagation.cells(place)])
        self._sources = cache(lambda case: propagation.cells(case).searchsorted(propagation.moves(case)[0]))
        self._right = cache(self._right_outcomes)
        self._all = cache(lambda place: _Cells(np.arange(len(self.rows(place))), self.rows(place)))
        self._least_in_all = lru_cache(2 * sum(map(len, self.places.values())))(
            lambda place, box: self._least_chances(place, box, self._all(place))
        )

    def jointly(self, settings: Mapping[Stage, Setting]) -> Bound:
        """The bound for boxes of any steps, while the others keep these settings."""

        def bound(boxes: Mapping[Stage, Box], quick: bool = False) -> float:
            values = self._values(self._chances({s: Box(at, at) for s, at in settings.items()} | dict(boxes)))
            return float(values[: len(self.propagation.targets)].min())

        return bound

    def in_context(self, stage: Stage, settings: Mapping[Stage, Setting]) -> Bound:
        """As `jointly` for one step, and quicker, since success is linear in the chances of its outcomes."""
        chances = self._chances({each: Box(at, at) for each, at in settings.items()})
        values, reach = self._values(chances), self._reach(chances)
        best, losses = values[: len(self.propagation.targets)].copy(), {}
        for place in self.places[stage]:
            worth = self._worth(place, values)
            losses[place] = reach[self.propagation.cells(place), None] * (worth.max(axis=1)[:, None] - worth)
            best += np.bincount(self.rows(place), (losses[place] * chances[place]).sum(axis=1), len(best))
        return self._linear(stage, best, losses)

    def alone(self, stage: Stage) -> Bound:
        """The bound on the chance that one step does what it should, if all those before it have."""
        right = {place: self._right(place) for places in self.places.values() for place in places}
        reach = self._reach({p: mask / np.maximum(mask.sum(axis=1), 1)[:, None] for p, mask in right.items()})
        losses = {p: reach[self.propagation.cells(p), None] * ~right[p] for p in self.places[stage]}
        return self._linear(stage, np.ones(len(self.propagation.targets)), losses)

    def _linear(self, stage: Stage, best: Floats, losses: Mapping[Place, Floats]) -> Bound:
        """The bound for a success of `best`, less the `losses` of the outcomes times their chances."""
        watched = np.full(len(best), len(best) <= MAX_ALL_WATCHED)
        cells = {place: self._all(place) for place in losses}

        def watch(rows: Indices) -> None:
            watched[rows] = True
            for place in losses:
                positions = np.flatnonzero(watched[self.rows(place)])
                cells[place] = _Cells(positions, self.rows(place)[positions])

        def bound(boxes: Mapping[Stage, Box], quick: bool = False) -> float:
            success = best.copy()
            for place, loss in losses.items():
                own = cells[place] if quick else self._all(place)
                if len(own.rows):
                    chances = self._least_chances(place, boxes[stage], own)
                    lost = np.einsum("cb,cb->c", loss[own.positions], chances)
                    success -= np.bincount(own.rows, lost, len(best))
            if not quick and not watched[success.argmin()]:
                watch(np.argsort(success, kind="stable")[: NEWLY_WATCHED if watched.any() else FIRST_WATCHED])
            return float(success.min())

        return bound

    def _right_outcomes(self, place: Place) -> Mask:
        """For each cell, the outcomes that keep a goal and, if there are such, also occur in the limit."""
        keeps_goal = self._worth(place, np.ones(len(self.propagation.rows))) > 0
        if isinstance(place, Stage):
            return keeps_goal
        targets = self.propagation.targets[self.rows(place)]
        enabled = np.array([mask[targets] for mask in self.propagation.occurrence.enabled(place).values()]).T
        intended = keeps_goal & np.column_stack([enabled, ~enabled.any(axis=1)])
        return np.where(intended.any(axis=1, keepdims=True), intended, keeps_goal)

    def _worth(self, place: Place, values: Floats) -> Floats:
        """The worth of each outcome in each cell of a place, given the values of the later cells."""
        cells = self.propagation.cells(place)
        if isinstance(place, Stage):
            return np.tile([1.0, 0.0], (len(cells), 1))
        worth = np.zeros((len(cells), len(place.rules) + 1))
        _, branch, destination = self.propagation.moves(place)
        worth[self._sources(place), branch] = values[destination]
        worth[:, -1] = self.propagation.wins[cells]
        return worth

    def _values(self, chances: Mapping[Place, Floats]) -> Floats:
        """The most that each cell can be worth, by backward induction."""
        values = self.propagation.wins.astype(np.float64)
        for place in reversed(list(chances)):
            worth = self._worth(place, values)
            best = worth.max(axis=1)
            lost = np.einsum("cb,cb->c", best[:, None] - worth, chances[place])
            values[self.propagation.cells(place)] = best - lost
        return values

    def _reach(self, chances: Mapping[Place, Floats]) -> Floats:
        """The chance of getting to each cell."""
        reach = np.zeros(len(self.propagation.rows))
        reach[: len(self.propagation.targets)] = 1
        for place, by_cell in chances.items():
            if isinstance(place, Case):
                source, branch, destination = self.propagation.moves(place)
                np.add.at(reach, destination, reach[source] * by_cell[self._sources(place), branch])
        return reach

    def _chances(self, boxes: Mapping[Stage, Box]) -> dict[Place, Floats]:
        """The least chances at every place, in the order of the steps."""
        return {p: self._least_in_all(p, boxes[stage]) for stage, own in self.places.items() for p in own}

    def _least_chances(self, place: Place, box: Box, cells: _Cells) -> Floats:
        """For some cells of a place, a lower bound on the chance of each outcome throughout a box."""
        self.work += 60 + len(cells.rows) / 10
        if isinstance(place, Stage):
            self._charge((place, box.high.wait), 60 * len(self.rows(place)))
            won = self.propagation.competition_results(place, box.high.wait)[0][cells.positions]
            return np.column_stack([0 * won, 1 - won])
        rows = cells.distinct_rows
        least = np.zeros((len(rows), len(place.rules) + 1))
        corners = defaultdict[Setting, list[int]](list)
        for outcome, corner in _least_corners(place, box):
            corners[corner].append(outcome)
        for corner, outcomes in corners.items():
            self._charge_for(place, corner, rows)
            try:
                least[:, outcomes] = self.propagation.chances(place, *corner, rows)[:, outcomes]
            except OutOfReach:
                if box.low == box.high:  # so that no setting is chosen unseen
                    self.missed, least[:] = True, 1
        return np.asarray(least[cells.inverse])

    def _charge(self, result: object, work: float) -> None:
        """Add the work for a result, unless it has been computed before."""
        if result not in self._judged:
            self._judged.add(result)
            self.work += work

    def _charge_for(self, case: Case, setting: Setting, heard: tuple[int, ...]) -> None:
        if not (case.cues and isinstance(case.cues[0], FormCue)):
            self._charge((case, setting), 20 * len(self.propagation.targets))
            return
        rows, kinds = self.propagation.rates(case).chances.shape
        rows = min(rows, len(heard))
        counts, jumps = prod(setting.thresholds), sum(setting.thresholds)
        tables = (rows + 10 * kinds) * min(counts, MAX_COUNTS) * len(case.rules) / 20
        self._charge(
            (case, setting.thresholds, heard), 500 + tables + (60 * jumps if len(case.cues) > 1 else 0)
        )
        self._charge((case, setting, heard), 150 + rows * (jumps + 60) / 30)


def _least_corners(case: Case, box: Box) -> Iterable[tuple[int, Setting]]:
    """Each outcome of a step with the corner of the box at which it is least likely, if that is known.

    The outcomes are the branches and then that none ever fires. A higher threshold holds a `seen` branch
    back, and helps an `unseen` one. A longer wait helps the `seen` branches and holds back the others, unless
    there are several of those, which then also take chances from each other.
    """
    kinds = [rule.kind for rule in case.rules]
    ranges = list(zip(box.low.thresholds, box.high.thresholds, strict=True))
    seen = {rule.cue for rule in case.rules if rule.kind == "seen"}
    always_fires = "otherwise" in kinds or any(r.kind == "unseen" and r.cue in seen for r in case.rules)
    wait_has_one_effect = len(kinds) - kinds.count("seen") < 2 or box.low.wait == box.high.wait
    for outcome, kind in enumerate([*kinds, "none"]):
        if kind in ("unseen", "otherwise") and not wait_has_one_effect:
            continue
        thresholds = tuple(
            high if (other == "seen") == (branch == outcome) else low
            for branch, (other, (low, high)) in enumerate(zip(kinds, ranges, strict=True))
        )
        if kind == "none" and always_fires:
            continue
        yield outcome, Setting(box.low.wait if kind in ("seen", "none") else box.high.wait, thresholds)
