"""A run of a state learner into a doomed state, replayed on the learner's own functions."""

from collections.abc import Hashable
from itertools import pairwise

import numpy as np

from learnability.learners.distributions import Distribution
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.user_code import running
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.core.text import count
from learnability.verify.engines.markov.exploration import Exploration
from learnability.verify.families.states.graph import StateGraph, distances
from learnability.verify.families.states.table import STATES, TransitionTable


def counterexample(graph: StateGraph) -> Counterexample:
    """A shortest run to a state that is not right, and to which the learner returns for ever."""
    table, space, learner = graph.table, graph.table.space, graph.table.learner
    way, recurrent = _way_to_failure(graph)
    forms = [_form_for_move(graph, old, new) for old, new in pairwise(way)]
    planned = map(graph.state, way)

    def choose(possible: Distribution) -> Hashable:
        state = next(planned)
        table.require_repeatable(state in possible)
        return state

    steps = list(learner.walk(space, forms, choose))
    first, last = steps[0], steps[-1]
    table.require_repeatable(np.array_equal(last.holds, graph.held(way[-1])))
    table.require_repeatable(is_doomed(table, graph.target, graph.goals, last.state))
    form, fault = _fault(space, graph.target, graph.goals, last.holds)
    if recurrent.sum() == 1:
        fate = f"no form {'that is heard' if space.has_gaps else 'of the target'} makes the learner leave it"
    elif graph.right[recurrent].any():
        fate = "although the learner can still come to a goal, it always leaves it again"
    else:
        fate = (
            f"the learner can reach only {count(int(recurrent.sum()) - 1, 'other state')}, and no right one"
        )
    return Counterexample(
        space.grammar(graph.target),
        [Event(step.form, step.event) for step in steps],
        [space.grammar(grammar) for grammar in last.holds],
        f"That state is doomed: {fault}, and {fate}.",
        form,
        space.grammar(first.holds[0]) if len(first.holds) == 1 else None,
    )


def is_doomed(table: TransitionTable, target: int, goals: Mask, state: Hashable) -> bool:
    """Whether no safe state can be reached, found by calling `step` on every input, without the table."""
    learner, space = table.learner, table.space
    inputs = [learner.hear(space, table.alphabet.form(s)) for s in table.alphabet.heard(target).tolist()]

    def successors(old: Hashable) -> list[tuple[Hashable, None]]:
        return list({new: None for heard in inputs for new in learner.successors(space, old, heard)}.items())

    with running(learner.step):  # to compare states may run a user's code
        found = Exploration([state], successors, lambda found: within(STATES, len(found)))
    held = (learner.held(space, each) for each in found.states)
    wrong = np.array([not (len(grammars) and goals[grammars].all()) for grammars in held])
    return bool((distances(found.destination, found.source, wrong) >= 0).all())


def _way_to_failure(graph: StateGraph) -> tuple[list[int], Mask]:
    """The states on a shortest way to a wrong state of a recurrent class, and the states of that class."""
    component, recurrent = graph.moves.recurrent_classes()
    failures = recurrent & ~graph.right
    distance = graph.distance_to(failures)
    starts = np.flatnonzero(graph.starts & (distance > 0))  # a run with a move shows more than one without
    if not len(starts):
        starts = np.flatnonzero(graph.starts & failures)
    way = [int(starts[distance[starts].argmin()])]
    while distance[way[-1]]:
        onward = graph.destination[slice(*np.searchsorted(graph.source, [way[-1], way[-1] + 1]))]
        way.append(int(onward[distance[onward] == distance[way[-1]] - 1][0]))
    return way, component == component[way[-1]]


def _form_for_move(graph: StateGraph, old: int, new: int) -> str:
    """The shortest form on which the learner can make a move."""
    table, symbols = graph.table, graph.table.alphabet.heard(graph.target)
    outcomes = (table.outcomes.states[number] for number in table.row(graph.numbers[old], symbols))
    possible = [graph.numbers[new] in outcome.states for outcome in outcomes]
    return table.alphabet.example(symbols[possible.index(True)], graph.target)


def _fault(space: Space, target: int, goals: Mask, held: Indices) -> tuple[str | None, str]:
    """The form that shows a state not to be right, and what is wrong with the state in words."""
    if not len(held):
        return None, "it holds no grammar"
    mine, wanted = space.generates(held[~goals[held]][0]), space.generates(target)
    subject = "its grammar" if len(held) == 1 else "one of its grammars"
    if (wanted & ~mine).any():
        form = space.forms[space.class_form[(wanted & ~mine).argmax()]]
        return form, f"{subject} cannot parse “{form}”"
    form = space.forms[space.class_form[(mine & ~wanted).argmax()]]
    return form, f"{subject} generates a proper superset of the target, with “{form}”"
