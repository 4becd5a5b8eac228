"""Seeded runs of a variational learner on a listed space, in a compiled loop."""

from functools import partial

import numpy as np

from learnability.learners.variational import Variational, even_weights
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.guide_table import guide_table
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.simulation.sampler import SLICE, Batch, Sampler
from learnability.verify.families.variational import sampling_kernel as kernels


def sampler(space: Space, learner: Variational) -> Sampler:
    """The sampler of a variational learner."""
    return Sampler(partial(_sample, learner, _trie(space)), 2**8, compiled=True)


def _sample(learner: Variational, trie: Indices, batch: Batch) -> Indices:
    """For each run, the input after which its weights settled on a goal, or `FAILED`."""
    even, sizes = even_weights(batch.space)
    weights = np.tile(even, (batch.runs, 1, 1))
    needed = np.full(batch.runs, 0 if sizes.max() == 1 else FAILED)  # a lone grammar starts settled
    state = (batch.keys(), weights, needed, guide_table(batch.speech), batch.goals())
    grammars = (sizes, np.ascontiguousarray(batch.space.settings), trie)
    options = (float(learner.rate), bool(learner.penalty), float(learner.tolerance))
    heard = 0
    while heard < batch.inputs and len(runs := np.flatnonzero(needed == FAILED)):
        end = min(batch.inputs, heard + SLICE // len(runs))
        kernels.advance(runs, heard, end, *state, *grammars, *options)
        heard = end
    return needed


def _trie(space: Space) -> Indices:
    """The legal grammars as a trie, nodes × values. The last parameter leads to a grammar's number."""
    width = max(map(len, space.parameters.values()))
    node = np.zeros(len(space), np.intp)  # of each grammar, numbered within the current level
    levels, next_level = [], 0
    for depth, column in enumerate(space.settings.T, 1):
        level = np.full((node[-1] + 1, width), -1)
        child = np.cumsum(np.r_[0, np.diff(node * width + column) != 0])  # the grammars are sorted
        next_level += len(level)
        level[node, column] = child if depth == len(space.parameters) else next_level + child
        levels.append(level)
        node = child
    return np.concatenate(levels)
