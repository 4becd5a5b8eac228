"""Is there a design of any size?

Fix the chosen grammars, and take any set S of targets. In a design that works, they travel together until
a step gives them different values, and that step decides its parameter among them. If no step ever does,
they end together in a cube that holds their hull. So call S an *impasse* if no parameter on which its
members differ is decidable among them, and they cannot end in their hull. There is a design just when
there is no impasse: without one, split the targets by a decidable parameter again and again.

z3 chooses the grammars. Each impasse that its choice has is shrunk to a few targets and forbidden, until a
choice has none or no choice is left. The last query is then the proof that there is no design.

Independent cues have no context, so there a parameter must be decidable among all targets.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.verify.solver.terms import FALSE, all_of, any_of, exactly_one, implies, negated
from learnability.verify.synthesis.choosing import Choosing
from learnability.verify.synthesis.deciding import Group
from learnability.verify.synthesis.task import OPEN, Task, hull

WORDS_PER_UNIT = 50_000_000  # of the table of cues, read to see what is decidable


def workable(choosing: Choosing) -> Indices | None:
    """The values of chosen grammars for which a design exists, or None if there are none."""
    task = choosing.task
    settings = task.space.settings[task.goals.argmax(axis=1)]
    forbid = _forbid_dependence if task.independent else _forbid_impasses
    if task.independent:
        choosing.query.declare(*_used(task))
    while forbid(choosing, settings):
        if not choosing.possible():
            return None
        settings = choosing.settings(settings)
    return settings


def _forbid_impasses(choosing: Choosing, settings: Indices) -> bool:
    task, found = choosing.task, False
    for members in _impasses(choosing, settings):
        found, targets = True, members.tolist()
        same = [choosing.agree(targets, p) for p in range(len(task.sizes))]
        ways = [all_of([negated(s), _decidable(choosing, members, p)]) for p, s in enumerate(same)]
        if task.competition is not None or task.accept_supersets:  # or else no two targets can end together
            obstacle = next(o for t in targets for o in task.obstacles(t, hull(settings[members])))
            ways.append(choosing.clears(targets[0], same, obstacle))
        choosing.query.require(any_of(ways))
    return found


def _impasses(choosing: Choosing, settings: Indices) -> Iterator[Indices]:
    """Some small impasses with no target in common: at least one, if there is any."""

    def splitter(members: Indices) -> int | None:
        differing = np.flatnonzero(hull(settings[members]) == OPEN).tolist()
        group = Group(choosing.task, settings, members)
        return next((p for p in differing if _can_decide(choosing, group, p)), None)

    def apart(members: Indices) -> bool:
        return len(members) > 1 and not choosing.task.ends_well(members, hull(settings[members]))

    waiting = [np.arange(len(settings))]
    while waiting:
        if not apart(members := waiting.pop()):
            continue
        if (p := splitter(members)) is None:
            yield (impasse := shrunk(members, lambda fewer: apart(fewer) and splitter(fewer) is None))
            waiting.append(np.setdiff1d(members, impasse))
        else:
            waiting += [members[settings[members, p] == v] for v in np.unique(settings[members, p])]


def _used(task: Task) -> list[str]:
    return [f"used_{p}" for p in range(len(task.sizes))]


def _forbid_dependence(choosing: Choosing, settings: Indices) -> bool:
    task, everyone = choosing.task, np.arange(len(settings))

    def undecidable(parameter: int, members: Indices) -> bool:
        return len(members) > 1 and not _can_decide(choosing, Group(task, settings, members), parameter)

    stuck = np.array([undecidable(p, everyone) for p in range(len(task.sizes))])
    cubes = np.where(stuck, OPEN, settings)
    failing = [t for t, cube in enumerate(cubes) if not task.ends_well(t, cube)]
    for target in failing[:8]:
        obstacles = task.obstacles(target, cubes[target])
        choosing.query.require(*(choosing.clears(target, _used(task), o) for o in obstacles))
    for p in np.flatnonzero(stuck).tolist() if failing else []:
        members = shrunk(everyone, partial(undecidable, p))
        choosing.query.require(implies(_used(task)[p], _decidable(choosing, members, p)))
    return bool(failing)


def _can_decide(choosing: Choosing, group: Group, parameter: int) -> bool:
    words = min(len(group.members), choosing.task.cues.holds.shape[1]) * len(choosing.task.cues.holds)
    choosing.budget.spend((words + 5_000) / WORDS_PER_UNIT)
    return group.decidable(parameter)


def shrunk(members: Indices, still: Callable[[Indices], bool]) -> Indices:
    """A part of `members` of which `still` is true, found by dropping ever smaller runs of them."""
    run = len(members)
    while run > 1:
        run, first = -(-run // 2), 0
        while first < len(members):
            fewer = np.delete(members, slice(first, first + run))
            members, first = (fewer, first) if still(fewer) else (members, first + run)
    return members


def _decidable(choosing: Choosing, members: Indices, parameter: int) -> str:
    """Each member has the value of `otherwise`, or a cue that is true only of members that agree with it."""
    task, query = choosing.task, choosing.query
    default = [FALSE] * task.sizes[parameter]
    if not task.positive:
        default = [f"otherwise_{len(query.lines)}_{v}" for v in range(len(default))]
        query.declare(*default)
        query.require(exactly_one(default))
    sets = bits.unpack(task.cues.among(members).holds, len(members))
    sets = sets[np.argsort(sets.sum(axis=1), kind="stable")]
    served = []
    for position, target in enumerate(members.tolist()):
        ways = [all_of(pair) for pair in zip(default, choosing.values(target)[parameter], strict=True)]
        own = sets[sets[:, position]]
        while len(own):  # a cue that is true of more members is of no more use
            ways.append(choosing.agree(members[own[0]].tolist(), parameter))
            own = own[(own[0] & ~own).any(axis=1)]
        served.append(any_of(ways))
    return all_of(served)
