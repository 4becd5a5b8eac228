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
    fixed = (
        circuit(space, space.rule),
        circuit(space, space.legal),
        sizes,
        *_chances(teacher, learner, sizes),
    )
    starts = [read_values(space.parameters, values) for values in alternatives(learner.start)]
    for grammar in random_grammars(space, starts or [{}], teacher.rng):
        heard, moved, done = 0, 0, False
        while heard < inputs and not done:
            forms = teacher.ahead(min(inputs - heard, FIRST_STRETCH + heard))
            used, last, errors = search(*fixed, grammar, teacher.settings, forms, teacher.rng)
            teacher.used(used)
            heard, moved = heard + used, heard + last if last else moved
            done = not errors and teacher.is_goal(grammar)
        yield moved if done or teacher.is_goal(grammar) else FAILED


def _chances(teacher: Teacher, learner: SearchLearner, sizes: Indices) -> tuple[Floats, Indices]:
    """The learner's rule as a table, and the row for each parameter and number of neighbours."""
    others = np.array([len(values) - 1 for values in teacher.question.values.values()])
    most = int(sum(sizes - 1))
    choices = (np.count_nonzero(others) * others)[:, None] if by_parameter(learner) else np.arange(most + 1)
    numbers, kinds = np.unique(
        np.broadcast_to(np.maximum(choices, 1), (len(sizes), most + 1)), return_inverse=True
    )
    rows = [chance_row(learner.chance, k, max(most, 1), by_parameter(learner)) for k in numbers.tolist()]
    return np.array(rows, np.float64), kinds.reshape(len(sizes), -1)
