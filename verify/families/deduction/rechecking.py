"""Checks that a saved counterexample is a run of a deductive learner that stalls with a wrong grammar."""

import numpy as np

from learnability.learners.deductive import Belief, Deductive
from learnability.learners.stalling import vote
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample
from learnability.verify.engines.symbolic.question import Question
from learnability.verify.families.deduction import symbolic
from learnability.verify.families.deduction.fixed_point import limit
from learnability.verify.families.rechecking import (
    features,
    inputs,
    numbers,
    require,
    require_difference,
    require_narrated_effects,
    require_symbolic_difference,
)


def recheck_counterexample(problem: Problem[Deductive], stated: Counterexample) -> None:
    """Replay the run on a listed space. Once the learner has stalled, any further inputs are votes."""
    space, learner = problem.space, problem.learner
    observer, target = learner.observer(space), space.index(stated.target)
    stall, voting = limit(problem, target), learner.stalled == "gibson"
    belief, kinds = Belief(observer.cubes.everything), [observer.kind(form) for form in inputs(stated)]
    votes = []
    for kind in (kind for kind in kinds if kind is not None):
        if belief.values == stall.values:
            votes.append(kind)
        else:
            belief = learner.hear(observer, belief, observer.supported(belief.values, kind))
    require(belief.values == stall.values, "the learner has not stalled after its inputs")
    values = stall.values
    if voting:
        for kind in votes:
            values = vote(observer, values, kind)
        final = all(vote(observer, values, kind) == values for kind in observer.kinds_of(target))
        require(final, "further votes would change its end")
    remaining, wrong = observer.cubes.mask(values), ~problem.goals(target)
    require(stated.start is None, "a deductive learner has no start")
    require(
        np.array_equal(np.flatnonzero(remaining), numbers(space, stated.ends)),
        "its inputs do not lead to its end",
    )
    require(stall.learned is False and (remaining & wrong).any(), "the learner does not fail there")
    require_difference(space, target, stated.form, np.flatnonzero(observer.cubes.mask(stall.values) & wrong))
    require_narrated_effects(stated, space.parameters)


def recheck_symbolic_counterexample(question: Question, learner: Deductive, stated: Counterexample) -> None:
    """Replay the OLFO's run with z3. The stated ends are a sample of the grammars that remain."""
    space, hearing = question.space, symbolic.Hearing(question)
    box = {parameter: list(values) for parameter, values in space.parameters.items()}
    for form in inputs(stated):
        rivals = [(p, v) for p, values in box.items() for v in values if v != stated.target[p]]
        box = symbolic.without(box, hearing.lost(box, features(form), rivals))
    require(box == symbolic.Run(question, stated.target).box, "the learner has not stalled after its inputs")
    require(stated.start is None, "a deductive learner has no start")
    require(all(end[p] in box[p] for end in stated.ends for p in box), "its inputs do not lead to its end")
    require_symbolic_difference(question, stated)
    require_narrated_effects(stated, space.parameters)
