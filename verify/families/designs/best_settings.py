"""The search for the waits and thresholds that do best, by branch and bound.

Settings are ranked first by how far the lowest success falls short of the confidence, in tenths of a
percentage point rounded up. Then they are ranked by the sum of the waits, and then by that of the thresholds.
A step can be set by itself for the chance that it errs, which gives a start. Each step in turn then gets its
best setting given the others, until none changes. Last, a few steps are searched all together.
"""

from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from itertools import chain, count
from math import ceil, isqrt
from typing import Literal, TypeAlias

from learnability.learners.designs.cues import FormCue
from learnability.learners.designs.stages import Stage
from learnability.verify.families.designs.propagation import Propagation
from learnability.verify.families.designs.success_bounds import Bound, Box, Setting, SuccessBounds
from learnability.verify.parallel.progress import counting

MAX_WAIT = 10**6
MAX_COUNTS = 1000  # the most that the thresholds of one step's cues may multiply to
RESOLUTION = 0.001  # short of the confidence, a longer wait must gain this much to be worth it
TOLERANCE = 1e-12  # so that roundings do not break a tie
MAX_WORK = 20e6  # as `SuccessBounds` counts it: about 10 seconds
MAX_SEARCH_WORK = 1.5e6  # in any one search
MAX_JOINT_STEPS = 3

Settings: TypeAlias = dict[Stage, Setting]
Boxes: TypeAlias = Mapping[Stage, Box]
Rank: TypeAlias = tuple[int, int, int]
# What is known to do no better: any other settings, any change to one step, or only those that were tried.
Optimum: TypeAlias = Literal["overall", "for each step", "among those tried"]


def best_settings(propagation: Propagation, confidence: float) -> tuple[Settings, Optimum]:
    """The best settings that are found for every step, and how far they are known to be the best."""
    bounds = SuccessBounds(propagation)
    given = {stage: Setting(stage.wait, stage.thresholds) for stage in propagation.stages}
    free = [stage for stage in propagation.stages if stage.conjectures or counted_branches(stage)]

    settings = dict(given)
    with counting(len(free), "setting each step by itself") as advance:
        for stage in free:
            share, work = 1 - (1 - confidence) / len(free), min(MAX_SEARCH_WORK, MAX_WORK / len(free)) / 3
            for together in (True, False):  # with one threshold for all its cues, a start is soon found
                search = _Search(bounds, bounds.alone(stage), share, {stage: settings[stage]}, together)
                settings |= search.run(work)[0]
            advance(1)
    judge = _Search(bounds, bounds.jointly(given), confidence, {})
    settings = min(settings, given, key=lambda each: judge.rank(_points(each)))

    complete: dict[Stage, bool] = {}  # for the steps that were searched since another last changed
    with counting(100, "improving the steps; budget spent") as advance:
        while bounds.work < MAX_WORK and (pending := [stage for stage in free if stage not in complete]):
            stage, before = max(pending, key=lambda each: settings[each].wait), bounds.work
            search = _Search(bounds, bounds.in_context(stage, settings), confidence, {stage: settings[stage]})
            found, finished = search.run(min(MAX_SEARCH_WORK, MAX_WORK / len(free)))
            if found[stage] != settings[stage]:
                complete.clear()
            settings = settings | found  # a new dict, since `settings` may be `given`
            complete[stage] = finished
            advance(int(100 * bounds.work / MAX_WORK) - int(100 * before / MAX_WORK))

    each_step = all(complete.get(stage) for stage in free)
    overall = each_step and len(free) < 2
    if 1 < len(free) <= MAX_JOINT_STEPS:
        search = _Search(bounds, bounds.jointly(settings), confidence, {s: settings[s] for s in free})
        found, overall = search.run(2 * MAX_SEARCH_WORK)
        if settings | found != settings:
            settings, each_step = settings | found, False
    if 0 < judge.rank(_points(given))[0] <= judge.rank(_points(settings))[0]:
        # For a target that cannot be helped, shorter waits would only harm the others.
        settings, each_step = given, each_step and settings == given
    # Among several goal languages, noise can make a longer competition worse, which the bounds ignore.
    competes = any(stage.compete for stage in free)
    if bounds.missed or (competes and propagation.noise and propagation.goals.accept_supersets):
        return settings, "among those tried"
    if overall:
        return settings, "overall"
    return settings, "for each step" if each_step else "among those tried"


def counted_branches(stage: Stage) -> list[list[int]]:
    """The branches whose cues can be counted, in groups that have one cue and so are given one threshold."""
    groups: dict[object, list[int]] = {}
    for branch in range(len(stage.thresholds)):
        cues = tuple(case.rules[branch].cue for case in stage.cases)
        if isinstance(cues[0], FormCue):
            groups.setdefault(cues, []).append(branch)
    return list(groups.values())


def highest_threshold(stage: Stage) -> int:
    """The highest threshold that is searched for a step. The more cues it counts, the lower this is."""
    cues = len(counted_branches(stage))
    return int((MAX_COUNTS + 0.5) ** (1 / cues)) if cues else 1


def _whole_range(stage: Stage) -> Box:
    """All the settings that are searched for a step. A wait that makes no difference stays as it is."""
    counted, most = set(chain(*counted_branches(stage))), highest_threshold(stage)
    highest = tuple(most if branch in counted else 1 for branch in range(len(stage.thresholds)))
    shortest, longest = (1, MAX_WAIT) if stage.conjectures else (stage.wait, stage.wait)
    return Box(Setting(shortest, (1,) * len(highest)), Setting(longest, highest))


def _points(settings: Settings) -> Boxes:
    return {stage: Box(setting, setting) for stage, setting in settings.items()}


class _Search:
    """A best-first search for settings of some steps that rank before those that they `start` with.

    If `together`, all the cues of a step are given one threshold.
    """

    def __init__(
        self, bounds: SuccessBounds, bound: Bound, confidence: float, start: Settings, together: bool = False
    ):
        self.bounds, self.bound, self.confidence, self.start = bounds, bound, confidence, start
        self.groups = {stage: counted_branches(stage) for stage in start}
        if together:
            self.groups = {stage: [list(chain(*own))] if own else [] for stage, own in self.groups.items()}

    def rank(self, boxes: Boxes, quick: bool = False) -> Rank:
        """A rank that no settings in these boxes come before. Unless `quick`, it is exact for points."""
        shortfall = max(self.confidence - self.bound(boxes, quick) - TOLERANCE, 0)
        return ceil(shortfall / RESOLUTION), *_size(boxes)

    def run(self, work: float) -> tuple[Settings, bool]:
        """The best settings that are found with so much work, and whether all others were ruled out."""
        best, best_rank, order = self.start, self.rank(_points(self.start)), count()
        whole = {stage: _whole_range(stage) for stage in self.start}
        queue: list[tuple[Rank, int, Boxes]] = [((0, 0, 0), next(order), whole)]
        limit, splits = self.bounds.work + work, 0
        while queue and queue[0][0] < best_rank:
            if self.bounds.work > limit:
                return best, False
            *_, boxes = heappop(queue)
            parts, splits = list(self._halves(boxes)), splits + 1
            if splits % 2 == 0 and (best_rank[0] or self.bounds.work > limit - work / 2):
                # Single settings are tried on the way, so as to have something if the work runs out.
                parts.append(_points({stage: _middle(stage, box) for stage, box in boxes.items()}))
            for part in parts:
                if (0, *_size(part)) >= best_rank or (rank := self.rank(part, quick=True)) >= best_rank:
                    continue
                if any(box.low != box.high for box in part.values()):
                    heappush(queue, (rank, next(order), part))
                elif (rank := self.rank(part)) < best_rank:
                    best, best_rank = {stage: box.low for stage, box in part.items()}, rank
        return best, True

    def _halves(self, boxes: Boxes) -> Iterator[Boxes]:
        """Split the wait or threshold whose range has the largest ratio, at its geometric mean."""
        choices: list[tuple[int, int, Stage, list[int]]] = []
        for stage, (low, high) in boxes.items():
            choices.append((low.wait, high.wait, stage, []))
            choices += [(low.thresholds[g[0]], high.thresholds[g[0]], stage, g) for g in self.groups[stage]]
        least, most, stage, group = max(choices, key=lambda choice: choice[1] / choice[0])
        middle, (low, high) = _between(least, most), boxes[stage]
        for half in Box(low, _changed(high, group, middle)), Box(_changed(low, group, middle + 1), high):
            if (box := _allowed(stage, half)) is not None:
                yield {**boxes, stage: box}


def _size(boxes: Boxes) -> tuple[int, int]:
    return sum(low.wait for low, _ in boxes.values()), sum(sum(low.thresholds) for low, _ in boxes.values())


def _between(least: int, most: int) -> int:
    """The geometric mean, but near the low end of a wide range, since high thresholds are slow to judge."""
    return min(isqrt(least * most), 8 * least)


def _changed(setting: Setting, branches: list[int], value: int) -> Setting:
    """The setting with another threshold for these branches or, if there are none, with another wait."""
    if not branches:
        return setting._replace(wait=value)
    return setting._replace(
        thresholds=tuple(value if b in branches else n for b, n in enumerate(setting.thresholds))
    )


def _allowed(stage: Stage, box: Box) -> Box | None:
    """The box, narrowed to thresholds that fit within the wait where that matters. None if it is empty."""
    if not stage.conjectures:
        return box
    low, high = box
    low = low._replace(wait=max([low.wait, *low.thresholds]))
    high = high._replace(thresholds=tuple(min(n, high.wait) for n in high.thresholds))
    return Box(low, high) if low.wait <= high.wait else None


def _middle(stage: Stage, box: Box) -> Setting:
    """An allowed setting inside a box."""
    thresholds = tuple(map(_between, box.low.thresholds, box.high.thresholds))
    wait = _between(box.low.wait, box.high.wait)
    return Setting(max([wait, *thresholds]) if stage.conjectures else wait, thresholds)
