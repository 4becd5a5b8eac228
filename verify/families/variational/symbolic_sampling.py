"""Runs of a variational learner on one target of a symbolic space.

`runs` yields, run after run, the input after which the learner had succeeded, or `FAILED`.
"""

from collections.abc import Iterator

import numpy as np

from learnability.learners.variational import Variational
from learnability.spaces.errors import InputError
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.symbolic.circuits import circuit
from learnability.verify.engines.symbolic.sampling import Teacher
from learnability.verify.families.variational.symbolic_kernel import vary


def runs(learner: Variational, teacher: Teacher, inputs: int) -> Iterator[int]:
    """Simulate runs without end. One succeeds when its weights first come within tolerance of a goal."""
    space = teacher.space
    options = (float(learner.rate), bool(learner.penalty), float(learner.tolerance))
    sizes = np.array([len(values) for values in space.parameters.values()])
    fixed = (circuit(space, space.rule), circuit(space, space.legal), sizes, options)
    while True:
        weights = (np.arange(sizes.max()) < sizes[:, None]) / sizes[:, None]  # even within each parameter
        settled, heard, done = np.full_like(sizes, -1), 0, False
        while heard < inputs and not done:
            used, has_settled = vary(*fixed, weights, settled, teacher.ahead(inputs - heard), teacher.rng)
            if used < 0:
                raise InputError(
                    f"the learner drew no legal grammar of {space.name} in a million tries. Use prove."
                )
            teacher.used(used)
            heard += used
            done = has_settled and teacher.is_goal(settled)
        yield heard if done else FAILED
