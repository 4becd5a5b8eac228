"""Checks that a saved counterexample is a possible run of a search learner into a local maximum."""

from collections.abc import Iterable

import numpy as np

from learnability.learners.moves import MoveTable
from learnability.learners.search import SearchLearner, changed_values
from learnability.spaces.bits import Mask
from learnability.spaces.grammars import Grammar
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.engines.symbolic.question import Question
from learnability.verify.engines.symbolic.solving import Constraints
from learnability.verify.families.rechecking import (
    features,
    is_legal,
    is_selected,
    numbers,
    require,
    require_difference,
    require_symbolic_difference,
)
from learnability.verify.families.search import symbolic_moves


def recheck_counterexample(problem: Problem[SearchLearner], stated: Counterexample) -> None:
    """Replay the run on a listed space."""
    space, learner = problem.space, problem.learner
    moves, target = learner.move_table(space), space.index(stated.target)
    held = require_start(learner.starts(space), moves, stated)
    held = follow(moves, held, stated.run, moves.stops(target, problem.accept_supersets))
    require_local_maximum(moves, held, stated, problem.accept_supersets)


def require_start(starts: Mask, moves: MoveTable, stated: Counterexample) -> set[int]:
    """Require that the stated start is one of the learner's, and return the set that holds it."""
    require(stated.start is not None, "it names no start")
    grammar = moves.space.index(stated.start or {})
    require(starts[grammar], "the learner does not start there")
    return {grammar}


def follow(moves: MoveTable, held: set[int], run: Iterable[Event], stops: Mask) -> set[int]:
    """The grammars to which the moves of a run can lead from those `held`."""
    space = moves.space
    for event in run:
        require(event.form is not None, "the learner moves without an input")
        parsers, onward = space.parsers(event.form or ""), set[int]()
        for old in held:
            if stops[old]:
                continue
            destinations, chances = moves.options(old, parsers)
            for new in destinations[chances > 0].tolist():
                if _narrates(event, space.grammar(old), space.grammar(new)):
                    onward.add(new)
        require(onward, f"the learner cannot move as stated on “{event.form}”")
        held = onward
    return held


def require_local_maximum(
    moves: MoveTable, held: set[int], stated: Counterexample, accept_supersets: bool
) -> None:
    """Require that the stated end is among the grammars `held`, and that no goal can be reached from it."""
    space = moves.space
    target, ends = space.index(stated.target), numbers(space, stated.ends)
    require(len(ends) == 1 and ends[0] in held, "its inputs do not lead to its end")
    require(np.all(moves.maxima(target, accept_supersets)[ends]), "its end is no local maximum")
    require_difference(space, target, stated.form, ends)


def recheck_symbolic_counterexample(
    question: Question, learner: SearchLearner, stated: Counterexample
) -> None:
    """Replay the run on the space's rule, and have z3 explore the moves from its end."""
    space, target = question.space, stated.target
    require(stated.start is not None, "it names no start")
    require(
        is_selected(space.parameters, stated.start or {}, learner.start), "the learner does not start there"
    )
    greedy = symbolic_moves.is_greedy(learner, [len(values) for values in question.values.values()])
    moves, held = symbolic_moves.SymbolicMoves(question, greedy), [stated.start or {}]
    for event in stated.run:
        require(event.form is not None, "the learner moves without an input")
        form, onward = features(event.form or ""), list[Grammar]()
        for old in (grammar for grammar in held if not space.generates(grammar, form)):
            for new in (old | {parameter: value} for parameter, value in moves.changes(old)):
                if new in onward or not _narrates(event, old, new):
                    continue
                if space.generates(new, form) if greedy else is_legal(space, new):
                    onward.append(new)
        held = onward
    require(len(stated.ends) == 1 and stated.ends[0] in held, "its inputs do not lead to its end")
    require_symbolic_difference(question, stated)

    def is_goal(grammar: Grammar) -> bool:
        wrong = question.wrong(space.any_grammar.changed(grammar), question.target.changed(target))
        return Constraints(question.budget, "search-goal", wrong).solve() is None

    ahead = moves.explore(target, stated.ends[0], is_goal, lambda grammar: 0)
    require(ahead.path is None, "its end is no local maximum")


def _narrates(event: Event, old: Grammar, new: Grammar) -> bool:
    """Whether an event's words fit a move. Words that name no setting fit every move."""
    return "=" not in event.event or changed_values(old, new) in event.event
