"""Is there a design of any size?

Fix the chosen grammars, and take any set S of targets. In a design that works, they travel together until
a step sends them to different blocks, and that step is right among them. If no step ever does, they end
together in a region that holds their hull. So call S an *impasse* if no right step divides it and its
members cannot end in their hull. There is a design just when there is no impasse: without one, divide the
targets again and again.

z3 chooses the grammars. Each impasse that its choice has is shrunk to a few targets and forbidden, until a
choice has none or no choice is left. The last query is then the proof that there is no design.

Independent cues have no context. There a target can rule out a value just when some step that is right among
all targets tells that value from the target's own.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.verify.smt.terms import FALSE, all_of, any_of, iff, implies, negated
from learnability.verify.synthesis.cues.discrimination import Question, ask
from learnability.verify.synthesis.cues.goal_choice import Choosing


def workable(choosing: Choosing) -> Indices | None:
    """The values of chosen grammars for which a design exists, or None if there are none."""
    task = choosing.task
    settings: Indices = task.space.settings[task.goals.argmax(axis=1)]
    forbid = _forbid_dependence if task.independent else _forbid_impasses
    if task.independent:
        choosing.query.declare(*(_apart(*pair) for span in task.spans for pair in combinations(span, 2)))
    while forbid(choosing, settings):
        if not choosing.possible():
            return None
        settings = choosing.settings(settings)
    return settings


def _forbid_impasses(choosing: Choosing, settings: Indices) -> bool:
    task, found = choosing.task, False
    for members in _impasses(choosing, settings):
        found, targets, ways = True, members.tolist(), []
        for parameter in range(len(task.spans)):
            right, _, inside = _step(choosing, members, parameter)
            ways.append(all_of([right, any_of(inside), negated(all_of(inside))]))
        if task.competition is not None or task.accept_supersets:  # or else no two targets can end together
            obstacle = next(o for t in targets for o in task.obstacles(t, task.hull(settings[members])))
            ways += [negated(any_of(choosing.has(t)[place] for t in targets)) for place in obstacle]
        choosing.query.require(any_of(ways))
    return found


def _impasses(choosing: Choosing, settings: Indices) -> Iterator[Indices]:
    """Some small impasses with no target in common: at least one, if there is any."""

    def divided(members: Indices) -> list[Indices]:
        for parameter in np.flatnonzero(np.ptp(settings[members], axis=0)).tolist():
            if block := _question(choosing, settings, members, parameter).any_split():
                inside = np.isin(settings[members, parameter], list(block))
                return [members[inside], members[~inside]]
        return []

    def unfinished(members: Indices) -> bool:
        return len(members) > 1 and not choosing.task.ends_well(
            members, choosing.task.hull(settings[members])
        )

    waiting = [np.arange(len(settings))]
    while waiting:
        if unfinished(members := waiting.pop()):
            if not (parts := divided(members)):
                yield (impasse := shrunk(members, lambda fewer: unfinished(fewer) and not divided(fewer)))
                parts = [np.setdiff1d(members, impasse)]
            waiting += parts


def _apart(one: int, other: int) -> str:
    """Some step tells the values at these two places apart."""
    return FALSE if one == other else f"apart_{min(one, other)}_{max(one, other)}"


def _forbid_dependence(choosing: Choosing, settings: Indices) -> bool:
    task, everyone = choosing.task, np.arange(len(settings))

    def confusable(question: Question, one: int, other: int) -> bool:
        return {one, other} <= set(question.values) and not question.split(one, other)

    def among(parameter: int, pair: tuple[int, int], members: Indices) -> bool:
        return len(members) > 1 and confusable(_question(choosing, settings, members, parameter), *pair)

    confused, stuck = np.eye(len(task.everything), dtype=np.bool_), []
    for p, span in enumerate(task.spans):
        question = _question(choosing, settings, everyone, p)
        for one, other in (pair for pair in combinations(question.values, 2) if confusable(question, *pair)):
            confused[span[one], span[other]] = confused[span[other], span[one]] = True
            stuck.append((p, one, other))
    regions = np.logical_or.reduce(confused[task.places(settings)], axis=1)
    target = next((t for t, region in enumerate(regions) if not task.ends_well(t, region)), None)
    if target is None:
        return False
    has, obstacle = choosing.has(target), task.obstacles(target, regions[target])[0].tolist()
    ways = ((own, place) for span in task.spans for place in obstacle if place in span for own in span)
    choosing.query.require(any_of(all_of([has[own], _apart(own, place)]) for own, place in ways))
    for p, one, other in stuck:
        places = task.spans[p][one], task.spans[p][other]
        if settings[target, p] in (one, other) and set(places) & set(obstacle):
            right, block, _ = _step(choosing, shrunk(everyone, partial(among, p, (one, other))), p)
            choosing.query.require(
                implies(_apart(*places), all_of([right, negated(iff(block[one], block[other]))]))
            )
    return True


def _question(choosing: Choosing, settings: Indices, members: Indices, parameter: int) -> Question:
    return ask(choosing.task, choosing.budget, settings, members, parameter)


def shrunk(members: Indices, still: Callable[[Indices], bool]) -> Indices:
    """A part of `members` of which `still` is true, found by dropping ever shorter runs of them.

    >>> shrunk(np.arange(20), lambda some: {3, 11} <= set(some.tolist())).tolist()
    [3, 11]
    """
    run = len(members)
    while run > 1:
        run, first = -(-run // 2), 0
        while first < len(members):
            fewer = np.delete(members, slice(first, first + run))
            members, first = (fewer, first) if still(fewer) else (members, first + run)
    return members


def _step(choosing: Choosing, members: Indices, parameter: int) -> tuple[str, list[str], list[str]]:
    """A step with two blocks: that it is right among the members, and the values and members in the first."""
    task, query, span = choosing.task, choosing.query, choosing.task.spans[parameter]
    name = f"block_{len(query.lines)}"
    query.declare(*(block := [f"{name}_value_{place}" for place in span]))
    inside = [
        query.define(
            f"{name}_target_{t}",
            any_of(all_of([b, choosing.has(t)[i]]) for b, i in zip(block, span, strict=True)),
        )
        for t in members.tolist()
    ]
    sets = bits.unpack(task.cues.among(members).holds, len(members))
    sets = sets[np.argsort(sets.sum(axis=1), kind="stable")]
    served = []
    for position in range(len(members)):
        least, own = [], sets[sets[:, position]]
        while len(own):  # a cue that is true of more members is of no more use
            least.append(np.flatnonzero(own[0]).tolist())
            own = own[(own[0] & ~own).any(axis=1)]
        for side in [inside, list(map(negated, inside))][: 1 + task.positive]:
            served.append(implies(side[position], any_of(all_of(side[m] for m in cue) for cue in least)))
    return all_of(served), block, inside
