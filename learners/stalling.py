"""What a deductive learner may do once no input has told it anything for a long time (section 6.4)."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from learnability.learners.observers import Observer
from learnability.learners.runs import Step
from learnability.spaces.cubes import ValueSet, singles
from learnability.spaces.grammars import show

Ending: TypeAlias = Callable[[Observer, ValueSet, Iterator[str], np.random.Generator], Iterator[Step]]


def arbitrary(
    observer: Observer, values: ValueSet, forms: Iterator[str], rng: np.random.Generator
) -> Iterator[Step]:
    """End by picking one of the remaining grammars at random, and keeping it."""
    holds = rng.choice(np.flatnonzero(observer.cubes.mask(values)), 1)
    yield Step(None, holds, f"has stalled, and picks {show(observer.space.grammar(holds[0]))}")
    yield from (Step(form, holds) for form in forms)


def vote(observer: Observer, values: ValueSet, kind: int) -> ValueSet:
    """The values that stay open after one form under Gibson's tie-break.

    The remaining grammars that generate the form vote for their values, and outvoted values are dropped.
    Parameters are settled in order, each among the values that the earlier ones leave legal.
    """
    cubes = observer.cubes
    voters = cubes.grammars(values) & observer.members[kind]
    for rivals in cubes.rivals:
        votes = {value: (voters & cubes.having[value]).bit_count() for value in singles(rivals & values)}
        if outvoted := sum(value for value in votes if votes[value] < max(votes.values())):
            values = cubes.hull(cubes.grammars(values & ~outvoted))
    return values


def gibson(
    observer: Observer, values: ValueSet, forms: Iterator[str], rng: np.random.Generator
) -> Iterator[Step]:
    """End with Gibson's tie-break, which holds a `vote` on each further form."""
    holds = np.flatnonzero(observer.cubes.mask(values))
    yield Step(None, holds, "has stalled, and starts to break ties by vote")
    for form in forms:
        kind, event = observer.kind(form), ""
        if kind is not None and (kept := vote(observer, values, kind)) != values:
            event = "by vote, " + observer.cubes.change(values, kept)
            values = kept
            holds = np.flatnonzero(observer.cubes.mask(values))
        yield Step(form, holds, event)


def walk(
    observer: Observer, values: ValueSet, forms: Iterator[str], rng: np.random.Generator
) -> Iterator[Step]:
    """End with a random walk: pick a remaining grammar, and on each error move to a remaining neighbour."""
    from learnability.learners.search import hear, random_walk

    space, remaining = observer.space, observer.cubes.mask(values)
    moves = random_walk().moves(space, remaining)
    grammar = int(rng.choice(np.flatnonzero(remaining)))
    yield Step(None, np.array([grammar]), f"has stalled, and walks from {show(space.grammar(grammar))}")
    for form in forms:
        grammar, event = hear(moves, grammar, form, rng)
        yield Step(form, np.array([grammar]), event)


ENDINGS: dict[str, Ending] = {"arbitrary": arbitrary, "gibson": gibson, "walk": walk}
