"""Seeded runs of a state learner, which jump from one change of state to the next.

A run succeeds when it first stands on a safe state. To hold a goal that it may leave again is not enough.
Noise can take it from a safe state too, and it must then be in one after its last input.
"""

from functools import partial

import numpy as np

from learnability.learners.states import StateLearner
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.simulation.sampler import Batch, Sampler
from learnability.verify.families.states.graph import state_graph
from learnability.verify.families.states.table import TransitionTable
from learnability.verify.families.states.transitions import chain_for, chain_under


def sampler(space: Space, learner: StateLearner) -> Sampler:
    """The sampler of a state learner."""
    return Sampler(partial(_sample, TransitionTable(learner, space)), 2**18)


def _sample(table: TransitionTable, batch: Batch) -> Indices:
    """Each state is held for a geometric number of inputs, and then left by one of its moves."""
    if batch.noisy:
        chain, _ = chain_under(table, batch.speech, batch.target, batch.accept_supersets)
    else:
        chain = chain_for(state_graph(table, batch.target, batch.accept_supersets))
    leaving, rng = np.bincount(chain.source, chain.probability, len(chain)), batch.rng
    final = leaving == 0 if batch.noisy else chain.stopped
    indptr = np.searchsorted(chain.source, np.arange(len(chain) + 1))
    # The moves from a state share a stretch of length 1 on this line, each by its chance of being next.
    line = np.r_[0, np.cumsum(chain.probability / leaving[chain.source])]
    state, heard = rng.choice(len(chain), batch.runs, p=chain.initial), np.zeros(batch.runs)
    needed, runs = np.where(chain.goal[state], 0, FAILED), np.flatnonzero(~final[state])
    while len(runs):
        old = state[runs]
        heard[runs] += rng.geometric(leaving[old].clip(max=1))
        move = np.searchsorted(line, line[indptr[old]] + rng.random(len(runs)), side="right") - 1
        state[runs] = chain.destination[move.clip(max=indptr[old + 1] - 1)]
        runs = runs[heard[runs] <= batch.inputs]
        since = np.where(needed[runs] == FAILED, heard[runs], needed[runs])
        needed[runs] = np.where(chain.goal[state[runs]], since, FAILED)
        runs = runs[~final[state[runs]] & (heard[runs] < batch.inputs)]
    return needed
