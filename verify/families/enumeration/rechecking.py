"""Checks that a saved counterexample is a run of enumeration that comes to rest on a wrong grammar."""

import numpy as np

from learnability.learners.enumeration import Enumeration
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample
from learnability.verify.families.rechecking import inputs, numbers, require, require_difference


def recheck_counterexample(problem: Problem[Enumeration], stated: Counterexample) -> None:
    """Replay the run. The learner then hears all that can be heard, and must stay where it is."""
    space, forms = problem.space, inputs(stated)
    target, ends = space.index(stated.target), numbers(space, stated.ends)
    steps = list(
        problem.learner.run(space, forms + space.heard_witnesses(target), rng=np.random.default_rng(0))
    )
    require(stated.start == space.grammar(steps[0].holds[0]), "the learner does not start there")
    require(np.array_equal(steps[len(forms)].holds, ends), "its inputs do not lead to its end")
    require(np.array_equal(steps[-1].holds, ends), "the learner does not rest at its end")
    require_difference(space, target, stated.form, ends[~problem.goals(target)[ends]])
    require(stated.form is not None, "its end is a goal")
