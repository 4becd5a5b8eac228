"""Deciding whether there is a design of any size, by counterexample-guided inductive synthesis (CEGIS).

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

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Indices
from learnability.verify.smt.terms import FALSE, all_of, any_of, iff, implies, negated
from learnability.verify.synthesis.cues.discrimination import Discriminator
from learnability.verify.synthesis.cues.goal_choice import GoalQuery
from learnability.verify.synthesis.cues.shrinking import shrunk
from learnability.verify.synthesis.cues.task import Task


def workable(goals: GoalQuery, preferred: Indices | None = None) -> Indices | None:
    """The values of chosen grammars for which a design exists, or None if there are none.

    A target that is in no impasse keeps its `preferred` values, which by default are its first goal's.
    """
    task = goals.task
    settings = task.space.settings[task.goals.argmax(axis=1)] if preferred is None else preferred
    forbid = _forbid_dependence if task.independent else _forbid_impasses
    if task.independent:
        goals.query.declare(*(_apart(*pair) for span in task.spans for pair in combinations(span, 2)))
    while forbid(goals, settings):
        if not goals.satisfiable():
            return None
        settings = goals.chosen_settings(settings)
    return settings


def _forbid_impasses(goals: GoalQuery, settings: Indices) -> bool:
    """Forbid some impasses of this choice of grammars, and return whether it has any."""
    task, found = goals.task, False
    for members in _impasses(goals, settings):
        found = True
        targets, least = members.tolist(), _least_cues(task, members)
        ways = []  # each is a way for the members not to be an impasse
        for parameter in range(len(task.spans)):
            right, _, inside = _unknown_step(goals, members, least, parameter)
            ways.append(all_of([right, any_of(inside), negated(all_of(inside))]))
        if task.competition is not None or task.accept_supersets:  # or else no two targets can end together
            obstacle = next(o for t in targets for o in task.obstacles(t, task.hull(settings[members])))
            ways += [negated(any_of(goals.has(t)[place] for t in targets)) for place in obstacle]
        goals.query.require(any_of(ways))
    return found


def _impasses(goals: GoalQuery, settings: Indices) -> Iterator[Indices]:
    """Some small impasses with no target in common: at least one, if there is any."""

    def divided(members: Indices) -> list[Indices]:
        """The two parts into which some right step divides the members, or none."""
        for parameter in np.flatnonzero(np.ptp(settings[members], axis=0)).tolist():
            if block := _discriminator(goals, settings, members, parameter).any_split():
                inside = np.isin(settings[members, parameter], list(block))
                return [members[inside], members[~inside]]
        return []

    def unfinished(members: Indices) -> bool:
        task = goals.task
        return len(members) > 1 and not task.ends_well(members, task.hull(settings[members]))

    waiting = [np.arange(len(settings))]
    while waiting:
        members = waiting.pop()
        if not unfinished(members):
            continue
        if parts := divided(members):
            waiting += parts
        else:
            impasse = shrunk(members, lambda fewer: unfinished(fewer) and not divided(fewer))
            yield impasse
            waiting.append(np.setdiff1d(members, impasse))


def _apart(one: int, other: int) -> str:
    """The term that says that some step tells the values at these two places apart."""
    return FALSE if one == other else f"apart_{min(one, other)}_{max(one, other)}"


def _forbid_dependence(goals: GoalQuery, settings: Indices) -> bool:
    """If independent cues fail some target with this choice of grammars, forbid the cause and return True."""
    task, everyone = goals.task, np.arange(len(settings))

    def confusable(discriminator: Discriminator, one: int, other: int) -> bool:
        return {one, other} <= set(discriminator.values) and not discriminator.split(one, other)

    def confusable_among(parameter: int, pair: tuple[int, int], members: Indices) -> bool:
        return len(members) > 1 and confusable(_discriminator(goals, settings, members, parameter), *pair)

    confused, stuck = np.eye(len(task.everything), dtype=np.bool_), []
    for p, span in enumerate(task.spans):
        discriminator = _discriminator(goals, settings, everyone, p)
        for one, other in combinations(discriminator.values, 2):
            if confusable(discriminator, one, other):
                confused[span[one], span[other]] = confused[span[other], span[one]] = True
                stuck.append((p, one, other))
    regions = np.logical_or.reduce(confused[task.places(settings)], axis=1)
    target = next((t for t, region in enumerate(regions) if not task.ends_well(t, region)), None)
    if target is None:
        return False
    has, obstacle = goals.has(target), task.obstacles(target, regions[target])[0].tolist()
    ways = ((own, place) for span in task.spans for place in obstacle if place in span for own in span)
    goals.query.require(any_of(all_of([has[own], _apart(own, place)]) for own, place in ways))
    for p, one, other in stuck:
        places = task.spans[p][one], task.spans[p][other]
        if settings[target, p] in (one, other) and set(places) & set(obstacle):
            few = shrunk(everyone, partial(confusable_among, p, (one, other)))
            right, block, _ = _unknown_step(goals, few, _least_cues(task, few), p)
            separated = negated(iff(block[one], block[other]))
            goals.query.require(implies(_apart(*places), all_of([right, separated])))
    return True


def _discriminator(goals: GoalQuery, settings: Indices, members: Indices, parameter: int) -> Discriminator:
    return Discriminator(goals.task, goals.budget, settings, members, parameter)


def _unknown_step(
    goals: GoalQuery, members: Indices, least: list[list[list[int]]], parameter: int
) -> tuple[str, list[str], list[str]]:
    """Declare an unknown step that divides the parameter's values into two blocks.

    Returns the term that says that it is right among the members; for each value, the term that says that it
    is in the first block; and the same for each member. `least` has their `_least_cues`.
    """
    task, query, span = goals.task, goals.query, goals.task.spans[parameter]
    name = f"block_{len(query.lines)}"
    block = [f"{name}_value_{place}" for place in span]
    query.declare(*block)
    inside = [
        query.define(
            f"{name}_target_{t}",
            any_of(all_of([b, goals.has(t)[i]]) for b, i in zip(block, span, strict=True)),
        )
        for t in members.tolist()
    ]
    sides = [inside]  # the blocks that need cues
    if task.positive:
        sides.append([negated(term) for term in inside])
    served = []
    for position, cues in enumerate(least):
        for side in sides:
            served.append(implies(side[position], any_of(all_of(side[m] for m in cue) for cue in cues)))
            goals.prepay(served[-1])
    return all_of(served), block, inside


def _least_cues(task: Task, members: Indices) -> list[list[list[int]]]:
    """For each member, the minimal sets of members of which a cue is true, among those that include it.

    A cue that is true of more members is of no more use. Members are given by their positions.
    """
    holds = task.cues.among(members).holds
    holds = holds[np.argsort(np.bitwise_count(holds).sum(axis=1), kind="stable")]
    sets, minimal = bits.unpack(holds, len(members)), []
    for column in sets.T:
        least, own = [], np.flatnonzero(column)
        while len(own):
            least.append(np.flatnonzero(sets[own[0]]).tolist())
            own = own[(holds[own[0]] & ~holds[own]).any(axis=1)]
        minimal.append(least)
    return minimal
