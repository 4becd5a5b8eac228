"""Where a deductive learner ends, once it has heard all that it can of a target often enough.

A form that tells against a value goes on doing so as others are dropped, and none tells against the
target's own values. So every order of inputs ends at the same open values: the greatest set from which
no form that is heard drops one. A threshold only delays each drop.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from learnability.learners.deductive import Deductive
from learnability.learners.observers import Observer
from learnability.learners.stalling import vote
from learnability.spaces import bits
from learnability.spaces.bits import Mask
from learnability.spaces.cubes import ValueSet, as_mask, as_set, singles
from learnability.spaces.limits import LIMITS
from learnability.verify.core.problem import Problem

MAX_UNSIFTED = 2048  # beyond so many kinds of form, the learner is shown only those that may drop a value


@dataclass(frozen=True)
class Limit:
    """Where a deductive learner ends for one language, and one run that leads there."""

    values: ValueSet  # where deduction stalls
    drops: list[tuple[int, ValueSet]]  # one way there: kinds of form, each with the values that it drops
    learned: bool | None  # None if there were too many ways to break ties
    votes: list[int] = field(default_factory=list)  # the kinds of form that make Gibson's tie-break go wrong


def drops(observer: Observer, target: int) -> Iterator[tuple[int, ValueSet]]:
    """The steps of one run to the fixed point: each kind of form that drops values, with those values."""
    kinds, values, before = observer.kinds_of(target), observer.cubes.everything, 0
    first, rest = kinds[:MAX_UNSIFTED], kinds[MAX_UNSIFTED:]
    while values != before:
        before = values
        for some in (first, rest):
            for kind in some if some is first else _telling(observer, rest, values):
                if (kept := observer.supported(values, kind)) != values:
                    yield kind, values & ~kept
                    values = kept
                    if values.bit_count() == len(observer.cubes.rivals):  # every parameter is set
                        return


def _telling(observer: Observer, kinds: list[int], values: ValueSet) -> list[int]:
    """Those kinds of form for which some open value belongs to no remaining grammar that generates them.

    No other kind drops a value, whether or not the learner parses it.
    """
    if not kinds:
        return []
    cubes, numbers = observer.cubes, np.array(kinds)
    members, remaining = observer.space.classes[observer.classes[numbers]], cubes.grammars(values)
    keeps_all = np.ones(len(kinds), np.bool_)
    for value in singles(values):
        having = bits.pack(as_mask(remaining & cubes.having[value], len(observer.space)))
        keeps_all &= (members & having).any(axis=1)
    telling: list[int] = numbers[~keeps_all].tolist()
    return telling


def limit(problem: Problem[Deductive], target: int) -> Limit:
    """Find where the learner stalls on a target, and whether it ends among goals."""
    observer = problem.learner.observer(problem.space)
    route = list(drops(observer, target))
    values = observer.cubes.everything - sum(dropped for _, dropped in route)
    remaining, goals = observer.cubes.mask(values), problem.goals(target)
    if goals[remaining].all():
        return Limit(values, route, True)
    if problem.learner.stalled == "walk":
        return Limit(values, route, not traps(problem, target, remaining).any())
    if problem.learner.stalled == "gibson":
        return Limit(values, route, *_tie_breaks(observer, target, goals, values))
    return Limit(values, route, False)


def traps(problem: Problem[Deductive], target: int, remaining: Mask) -> Mask:
    """The remaining grammars from which a walk never reaches a goal."""
    from learnability.learners.search import random_walk

    maxima = random_walk().moves(problem.space, remaining).maxima(target, problem.accept_supersets)
    return np.logical_and(maxima, remaining)


def _tie_breaks(
    observer: Observer, target: int, goals: Mask, stalled: ValueSet
) -> tuple[bool | None, list[int]]:
    """Whether Gibson's tie-break ends among goals in every order of inputs, and if not, votes that fail.

    The answer is None if there are too many orders to follow.
    """
    kinds, wrong = observer.kinds_of(target), as_set(~goals)
    routes: dict[ValueSet, list[int]] = {stalled: []}  # the votes that lead to each set of open values
    stack = [stalled]
    while stack:
        if len(routes) > LIMITS["states of a deductive learner"]:
            return None, []
        values = stack.pop()
        if not observer.cubes.grammars(values) & wrong:
            continue
        outcomes = {vote(observer, values, kind): kind for kind in reversed(kinds)}
        if outcomes.keys() == {values}:
            return False, routes[values]
        for kept in sorted(outcomes.keys() - routes.keys()):
            routes[kept] = [*routes[values], outcomes[kept]]
            stack.append(kept)
    return True, []
