"""Runs of the OLFO on one target of a symbolic space.

`runs` yields, run after run, the input after which the learner had succeeded, or `FAILED`.
"""

from collections.abc import Iterator
from itertools import compress, repeat

import numpy as np

from learnability.spaces.symbolic.space import named
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.symbolic.sampling import Teacher
from learnability.verify.engines.symbolic.solving import Constraints
from learnability.verify.families.deduction import symbolic as olfo


def runs(teacher: Teacher, inputs: int) -> Iterator[int]:
    """Simulate runs without end. None can succeed unless the learner does in the limit."""
    space, question = teacher.space, teacher.question
    limit, hearing = olfo.Run(question, teacher.target), olfo.Hearing(question)
    if limit.failure():
        yield from repeat(FAILED)
    wrong = Constraints(question.budget, "left", space.legal, teacher.wrong)

    def only_goals(box: olfo.Box) -> bool:
        return wrong.solve([], olfo.among(space.any_grammar, box)) is None

    while True:
        box = {parameter: list(values) for parameter, values in space.parameters.items()}
        heard = 0
        while not (done := only_goals(box)) and heard < inputs:
            droppable = [(p, v) for p, values in box.items() for v in values if v not in limit.box[p]]
            used, lost = _next_drop(teacher, hearing, box, droppable, min(inputs - heard, 64 + heard))
            teacher.used(used)
            box = olfo.without(box, lost)
            heard += used
        yield heard if done else FAILED


def _next_drop(
    teacher: Teacher, hearing: olfo.Hearing, box: olfo.Box, droppable: list[tuple[str, str]], most: int
) -> tuple[int, list[tuple[str, str]]]:
    """Hear at most `most` forms until one drops some of these values. Returns how many, and the values.

    A value stays if the target still parses the form with it, so most forms never reach the solver.
    """
    space, forms = teacher.space, teacher.ahead(most)
    rivals = np.tile(teacher.settings, (len(droppable), 1, 1))
    for rival, (p, value) in zip(rivals, droppable, strict=True):
        rival[0, list(space.parameters).index(p)] = space.parameters[p].index(value)
    fails = ~(space.allows(rivals) & space.parses(rivals, forms))
    for row in np.flatnonzero(fails.any(axis=0)).tolist():
        suspects = list(compress(droppable, fails[:, row]))
        if lost := hearing.lost(box, named(space.features, forms[row]), suspects):
            return row + 1, lost
    return len(forms), []
