"""A small design, built a step at a time, and tidied.

Each step serves the largest group of targets that still has wrong grammars left. Its `when` is cut down as
far as pays, so that other groups can share it. The step that rules out most for each cue is taken.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.verify.running.progress import counting
from learnability.verify.synthesis.deciding import Group
from learnability.verify.synthesis.task import OPEN, Step, Task, When, meets, outcome


def build(task: Task, settings: Indices) -> list[Step]:
    """A design for chosen grammars that have no impasse. It may have several cues for a value."""

    @cache
    def step_for(when: When, parameter: int) -> Step | None:
        group = Group(task, settings, np.flatnonzero(meets(settings, when)))
        return group.step(when, parameter) if group.decidable(parameter) else None

    def candidates(cube: Indices) -> Iterator[Step]:
        context = () if task.independent else tuple((p, v) for p, v in enumerate(cube.tolist()) if v != OPEN)
        for parameter in np.flatnonzero(cube == OPEN).tolist():
            step = step_for(context, parameter)
            while step:
                yield step
                wider = (step_for(_without(step.when, i), parameter) for i in range(len(step.when)))
                step = min(filter(None, wider), key=lambda s: len(s.branches), default=None)

    @cache
    def burden(target: int, cube: tuple[int, ...]) -> float:
        """How far a target is from its end."""
        if task.ends_well(target, np.array(cube)):
            return 0.0
        left = task.inside(np.array(cube))
        return float(np.log2(1 + (left if task.competition else left & task.wrong[target]).sum()))

    def worth(step: Step) -> float:
        reached = np.flatnonzero(meets(known, step.when) & (known[:, step.parameter] == OPEN) & (burdens > 0))
        after = known[reached]
        after[:, step.parameter] = settings[reached, step.parameter]
        gain = burdens[reached].sum() - sum(map(burden, reached.tolist(), map(tuple, after.tolist())))
        return float(gain) / len(step.branches)

    steps: list[Step] = []
    known, done = outcome(steps, settings), 0
    with counting(len(settings), "target languages") as advance:
        while (burdens := np.array([burden(t, tuple(cube)) for t, cube in enumerate(known.tolist())])).any():
            advance(int((burdens == 0).sum()) - done)
            done, cubes = int((burdens == 0).sum()), known[burdens > 0]
            first, kinds = bits.distinct(cubes)
            steps.append(max(candidates(cubes[first[np.bincount(kinds).argmax()]]), key=worth))
            reached = meets(known, steps[-1].when)
            known[reached, steps[-1].parameter] = settings[reached, steps[-1].parameter]
    return _needed(task, settings, steps)


def _without(when: When, position: int) -> When:
    return when[:position] + when[position + 1 :]


def _needed(task: Task, settings: Indices, steps: list[Step]) -> list[Step]:
    """The steps, less those that later ones have made idle."""
    for position in reversed(range(len(steps))):
        touched = np.flatnonzero(meets(settings, steps[position].when))
        fewer = steps[:position] + steps[position + 1 :]
        if all(map(task.ends_well, touched.tolist(), outcome(fewer, settings[touched]))):
            steps = fewer
    return steps


def simplified(task: Task, steps: Sequence[Step]) -> list[Step]:
    """A design that works, with no idle condition, and each cue the simplest that can take its place."""
    settings = task.space.settings[task.chosen(steps)]
    return [_simplest(task, settings, step) for step in _needed(task, settings, list(steps))]


def _simplest(task: Task, settings: Indices, step: Step) -> Step:
    everyone = np.arange(len(settings))
    for position in reversed(range(len(step.when))):
        wider = step._replace(when=_without(step.when, position))
        step = wider if task.decides(wider, everyone, settings).all() else step
    members = np.flatnonzero(meets(settings, step.when))
    group, branches = Group(task, settings, members), list(step.branches)
    for position, (cue, value) in enumerate(branches):
        others = step._replace(branches=(*branches[:position], *branches[position + 1 :]))
        served = members[~task.decides(others, members, settings[members])]
        cues = group.sufficient(step.parameter, value)[1]
        branches[position] = (int(min([cue, *cues[task.holds(cues)[:, served].all(axis=1)][:1]])), value)
    return step._replace(branches=tuple(branches))
