"""A run of a search learner into a local maximum, replayed on the learner's own step."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from learnability.learners.moves import Moves
from learnability.learners.search import moved
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.errors import Disagreement
from learnability.spaces.space import Space
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.core.text import count


def reached(moves: Moves, possible: Mask, starts: Mask) -> Mask:
    """The grammars to which possible moves lead from the starts, these included."""
    return replace(moves, source=moves.other, other=moves.source).ranks(possible, starts) >= 0


def descent(moves: Moves, possible: Mask, starts: Mask, ends: Mask) -> list[int]:
    """The grammars on a shortest way from a start to one of `ends`. It has a move, if any such way does."""
    rank = moves.ranks(possible, ends)
    candidates = np.flatnonzero(starts & (rank >= (1 if (rank[starts] > 0).any() else 0)))
    if not len(candidates):
        raise Disagreement("a grammar was found to be reachable, but no start leads to it.")
    way = [int(candidates[rank[candidates].argmin()])]
    while rank[way[-1]]:
        onward = possible & (moves.source == way[-1]) & (rank[moves.other] == rank[way[-1]] - 1)
        way.append(int(moves.other[onward.argmax()]))
    return way


def path(
    moves: Moves, target: int | np.integer[Any], starts: Mask, ends: Mask, accept_supersets: bool = False
) -> tuple[int, list[Event], int]:
    """A shortest run from a start to one of `ends`: its first grammar, its inputs and its last grammar."""
    way = descent(moves, moves.possible(target, accept_supersets), starts, ends)
    run = []
    for old, new in pairwise(way):
        form = next((form for form, onward in _errors(moves, target, old).items() if new in onward), None)
        if form is None:
            raise Disagreement("a move was found to be possible, but no form makes the learner take it.")
        run.append(Event(form, moved(moves.space, old, new, form)))
    return way[0], run, way[-1]


def counterexample(
    moves: Moves, target: int | np.integer[Any], starts: Mask, accept_supersets: bool = False
) -> Counterexample:
    """A run that ends on a local maximum; on one that the learner never leaves, if it can reach one."""
    space, possible = moves.space, moves.possible(target, accept_supersets)
    maxima = moves.maxima(target, accept_supersets) & reached(moves, possible, starts)
    still = maxima & (np.bincount(moves.source[possible], minlength=len(space)) == 0)
    start, run, end = path(moves, target, starts, still if still.any() else maxima, accept_supersets)
    closed = _closure(replace(moves, yoked=False), target, end)
    if space.goals(target, accept_supersets)[closed].any():
        raise Disagreement("a grammar was found to be a local maximum, but the learner can reach a goal.")
    form, reason = _reason(space, target, end, 0 if moves.yoked else len(closed))
    return Counterexample(
        space.grammar(target), run, [space.grammar(end)], reason, form, space.grammar(start)
    )


def _errors(moves: Moves, target: int | np.integer[Any], grammar: int) -> dict[str, Indices]:
    """One form of each class that is an error for a grammar, with where the learner may then move."""
    space, onward = moves.space, {}
    for f in space.class_form[space.generates(target) & ~space.generates(grammar)]:
        neighbours, chances = moves.options(grammar, space.parsers(space.forms[f]))
        onward[space.forms[f]] = neighbours[chances > 0]
    return onward


def _closure(moves: Moves, target: int | np.integer[Any], grammar: int) -> list[int]:
    """Every grammar that the learner can reach from this one, by trying every input on each."""
    found, seen = [grammar], {grammar}
    for old in found:
        fresh = {int(new) for onward in _errors(moves, target, old).values() for new in onward} - seen
        found += fresh
        seen |= fresh
    return found


def _reason(space: Space, target: int | np.integer[Any], end: int, closed: int) -> tuple[str, str]:
    """The form that shows `end` to be wrong, and why it is final. `closed` is 0 for a yoked learner."""
    mine, wanted = space.generates(end), space.generates(target)
    if not (wanted & ~mine).any():
        form = space.forms[space.class_form[(mine & ~wanted).argmax()]]
        return form, (
            f"That grammar is a local maximum: it generates a proper superset of the target, with “{form}”, "
            "so no input is ever an error."
        )
    form = space.forms[space.class_form[(wanted & ~mine).argmax()]]
    why = {0: "a yoked learner stops there", 1: "no form of the target makes the learner leave it"}.get(
        closed, f"the learner can reach only {count(closed - 1, 'other grammar')} from it, and no goal"
    )
    return form, f"That grammar is a local maximum: it cannot parse “{form}”, but {why}."
