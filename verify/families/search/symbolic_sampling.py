"""Runs of a search learner on one target of a symbolic space.

`runs` yields, run after run, the input after which the learner had succeeded, or `FAILED`.
"""

from collections.abc import Iterator

import numpy as np

from learnability.learners.moves import chance_row
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Floats, Indices
from learnability.spaces.grammars import alternatives, read_values
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.symbolic.circuits import circuit
from learnability.verify.engines.symbolic.sampling import Teacher, random_grammars
from learnability.verify.families.search.symbolic_kernel import search
from learnability.verify.families.search.symbolic_moves import by_parameter

FIRST_STRETCH = 256  # inputs; a stretch without an error is the time to ask whether a grammar is a goal


def runs(learner: SearchLearner, teacher: Teacher, inputs: int) -> Iterator[int]:
    """Simulate runs without end. One that ends on a goal has been there since its last move."""
    teacher.question.selected(teacher.question.target, learner.start)  # refuses a start that nothing meets
    space = teacher.space
    sizes = np.array([len(values) for values in space.parameters.values()])
    rule, legal = circuit(space, space.rule), circuit(space, space.legal)
    chances, rows = _rule_table(teacher, learner, sizes)
    starts = [read_values(space.parameters, values) for values in alternatives(learner.start)]
    for grammar in random_grammars(space, starts or [{}], teacher.rng):
        heard, last_move, on_goal = 0, 0, False
        while heard < inputs and not on_goal:
            forms = teacher.ahead(min(inputs - heard, FIRST_STRETCH + heard))
            used, moved_at, errors = search(
                rule, legal, sizes, chances, rows, grammar, teacher.settings, forms, teacher.rng
            )
            teacher.used(used)
            if moved_at:
                last_move = heard + moved_at
            heard += used
            on_goal = not errors and teacher.is_goal(grammar)
        yield last_move if on_goal or teacher.is_goal(grammar) else FAILED


def _rule_table(teacher: Teacher, learner: SearchLearner, sizes: Indices) -> tuple[Floats, Indices]:
    """The learner's rule as a table, and the row for each parameter and number of neighbours."""
    max_degree = int(sum(sizes - 1))
    choices = np.empty((len(sizes), max_degree + 1), np.intp)
    if by_parameter(learner):
        other_values = np.array([len(values) - 1 for values in teacher.question.values.values()])
        choices[:] = np.count_nonzero(other_values) * other_values[:, None]
    else:
        choices[:] = np.arange(max_degree + 1)
    distinct, rows = np.unique(np.maximum(choices, 1), return_inverse=True)
    table = [
        chance_row(learner.chance, k, max(max_degree, 1), by_parameter(learner)) for k in distinct.tolist()
    ]
    return np.array(table, np.float64), rows.reshape(choices.shape)
