"""A run of a search learner into a local maximum, replayed on the learner's own step."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from learnability.learners.moves import MoveTable
from learnability.learners.search import describe_move
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.digraphs import Digraph
from learnability.spaces.errors import Disagreement
from learnability.spaces.space import Space
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.core.text import count


def counterexample(
    moves: MoveTable, target: int, starts: Mask, accept_supersets: bool = False
) -> Counterexample:
    """A run that ends on a local maximum; on one that the learner never leaves, if it can reach one."""
    space, graph = moves.space, moves.graph(target, accept_supersets)
    maxima = moves.maxima(target, accept_supersets) & graph.reachable_from(starts)
    absorbing = maxima & graph.sinks()
    path = shortest_path(graph, starts, absorbing if absorbing.any() else maxima)
    run, end = events_along(moves, target, path), path[-1]
    ahead = _reachable_by_trial(moves.unyoked(), target, end)
    if space.goals(target, accept_supersets)[ahead].any():
        raise Disagreement("a grammar was found to be a local maximum, but the learner can reach a goal.")
    if moves.yoked:
        why = "a yoked learner stops there"
    elif len(ahead) == 1:
        why = f"no form {'that is heard' if space.has_gaps else 'of the target'} makes the learner leave it"
    else:
        why = f"the learner can reach only {count(len(ahead) - 1, 'other grammar')} from it, and no goal"
    form, reason = _reason(space, target, end, why)
    start = space.grammar(path[0])
    return Counterexample(space.grammar(target), run, [space.grammar(end)], reason, form, start)


def shortest_path(graph: Digraph, starts: Mask, ends: Mask) -> list[int]:
    """The grammars on a shortest path from a start to one of `ends`.

    A start that is not itself an end is preferred, since a path with a move shows more.
    """
    distance = graph.distances_to(ends)
    candidates = np.flatnonzero(starts & (distance > 0))
    if not len(candidates):
        candidates = np.flatnonzero(starts & ends)
    if not len(candidates):
        raise Disagreement("a grammar was found to be reachable, but no start leads to it.")
    path = [int(candidates[distance[candidates].argmin()])]
    while distance[path[-1]] > 0:
        nearer = graph.successors(graph.only(path[-1])) & (distance == distance[path[-1]] - 1)
        path.append(int(nearer.argmax()))
    return path


def events_along(moves: MoveTable, target: int, path: list[int]) -> list[Event]:
    """For each move of a path, an input of the target on which the learner may make it."""
    events = []
    for old, new in pairwise(path):
        form = next((form for form, onward in outcomes_of_errors(moves, target, old) if new in onward), None)
        if form is None:
            raise Disagreement("a move was found to be possible, but no form makes the learner take it.")
        events.append(Event(form, describe_move(moves.space, old, new, form)))
    return events


def outcomes_of_errors(moves: MoveTable, target: int, grammar: int) -> Iterator[tuple[str, Indices]]:
    """A heard form of each class that a grammar cannot parse, and where the learner may then go."""
    space = moves.space
    for number in space.heard_examples(target)[space.heard(target) & ~space.generates(grammar)]:
        form = space.forms[number]
        destinations, chances = moves.options(grammar, space.parsers(form))
        yield form, destinations[chances > 0]


def _reachable_by_trial(moves: MoveTable, target: int, grammar: int) -> list[int]:
    """Every grammar that the learner can reach from this one, by trying every input on each."""
    found, seen = [grammar], np.arange(len(moves.space)) == grammar
    for old in found:
        for _, onward in outcomes_of_errors(moves, target, old):
            found += onward[~seen[onward]].tolist()
            seen[onward] = True
    return found


def _reason(space: Space, target: int, end: int, why_it_stays: str) -> tuple[str, str]:
    """A form that shows the local maximum `end` to be wrong, and the reason for the failure in words."""
    held, wanted = space.generates(end), space.generates(target)
    if (errors := space.heard(target) & ~held).any():
        form = space.forms[space.heard_examples(target)[errors.argmax()]]
        return form, f"That grammar is a local maximum: it cannot parse “{form}”, but {why_it_stays}."
    if (missing := wanted & ~held).any():
        form = space.forms[space.class_form[missing.argmax()]]
        return form, (
            f"That grammar is a local maximum: it lacks “{form}”, but it generates every form that is heard, "
            "so no input is ever an error."
        )
    form = space.forms[space.class_form[(held & ~wanted).argmax()]]
    return form, (
        f"That grammar is a local maximum: it generates a proper superset of the target, with “{form}”, "
        "so no input is ever an error."
    )
