"""Yang's (2002) result for two grammars that compete under reward and penalty."""

import numpy as np

from learnability.learners.variational import variational
from learnability.spaces import Space, Speech
from learnability.verify.families.variational.sampling import Simulator

RUNS, INPUTS = 2000, 2000


def mean_weights(failures: list[list[int]], initial: float) -> dict[str, list[float]]:
    """The mean final weight of the first grammar, for each pair of the grammars' failures in percent."""
    space = Space.from_rule({"grammar": ["first", "second"]}, lambda g: [g["grammar"], "either"])
    simulator = Simulator(variational(penalty=True, initial=f"grammar=first@{initial}"), space)
    means = []
    for first, second in failures:
        speech = Speech.of_corpus(space, {"second": first, "first": second, "either": 100 - first - second})
        means.append(
            float(simulator.final_weights(speech, INPUTS, RUNS, np.random.default_rng(0))[:, 0].mean())
        )
    return {"weights": means}
