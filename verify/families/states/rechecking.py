"""Checks that a saved counterexample is a possible run of a state learner into a doomed state."""

from collections.abc import Hashable

import numpy as np

from learnability.learners.states import StateLearner, brief, state_name
from learnability.spaces.user_code import running
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.families.rechecking import numbers, require, require_difference
from learnability.verify.families.states.counterexamples import is_doomed
from learnability.verify.families.states.table import TransitionTable


def recheck_counterexample(problem: Problem[StateLearner], stated: Counterexample) -> None:
    """Follow every state that the run can be in, and require one at its end that is as stated and doomed."""
    space, learner = problem.space, problem.learner
    target, ends = space.index(stated.target), numbers(space, stated.ends)
    states = list(learner.starts(space))
    if stated.start is not None:
        states = [
            state for state in states if learner.held(space, state).tolist() == [space.index(stated.start)]
        ]
    require(states, "the learner does not start there")
    for event in stated.run:
        if event.form is not None:
            heard = learner.hear(space, event.form)
            with running(learner.step):  # to compare states may run a user's code
                states = list({new for old in states for new in learner.successors(space, old, heard)})
        states = [state for state in states if _narrates(event, state)]
        require(states, "the learner cannot start or move as stated")
    states = [state for state in states if np.array_equal(learner.held(space, state), ends)]
    require(states, "its inputs do not lead to its end")
    table, goals = TransitionTable(learner, space), problem.goals(target)
    require(any(is_doomed(table, target, goals, state) for state in states), "its end is not doomed")
    require_difference(space, target, stated.form, ends[~goals[ends]])


def _narrates(event: Event, state: Hashable) -> bool:
    """Whether an event's words fit the state that it leads to. Words that name no state fit every one."""
    return "state " not in event.event or f"state {brief(state_name(state))}," in f"{event.event},"
