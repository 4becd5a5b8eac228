"""What learners with weights pass on: each a grammar that is drawn by its final weights."""

from functools import partial

import numpy as np

from learnability.learners.variational import WeightLearner
from learnability.learners.weights import log_products, normalized
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.engines.acquisition.children import Acquirer, Children
from learnability.verify.families.variational.sampling import Simulator

SCOPE = "each learner passes on one grammar, drawn by its final weights"


def acquirer(space: Space, learner: WeightLearner) -> Acquirer:
    """The way to sample the children of a learner with weights."""
    return Acquirer(partial(_children, Simulator(learner, space)), scope=(SCOPE,), batch=2**7, compiled=True)


def _children(
    simulator: Simulator, speech: Speech, inputs: int, runs: int, rng: np.random.Generator
) -> Children:
    grammars = simulator.grammars.values
    counts = np.zeros(len(grammars))
    for weights in simulator.final_weights(speech, inputs, runs, rng):
        counts[rng.choice(len(grammars), p=normalized(log_products(weights, grammars)))] += 1
    return Children(counts)
