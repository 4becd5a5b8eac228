"""The lumped chains of several targets at once, one in each SIMD lane, for following them input by input.

Each target has its own blocks. A lane with fewer than the others is filled up with goals that nothing enters.
"""

from collections.abc import Sequence

import numpy as np

from learnability.learners.moves import Jumps
from learnability.spaces.bits import Mask
from learnability.spaces.speech import Speech
from learnability.verify.engines.markov.batched.simd import LANES, empty_vectors
from learnability.verify.engines.markov.batched.solve import Layout, pack_lanes
from learnability.verify.engines.markov.batched.stages import StagedBatch, StageRates
from learnability.verify.families.search.lumping import chain_states, lumped_chain

MAX_BLOCKS = 1024  # the matrices of one stage then take 64 MB


def lumped_batch(
    tables: Sequence[Jumps], waits: Sequence[int], starts: Mask, accept_supersets: bool, targets: list[int]
) -> StagedBatch | None:
    """The chains of a learner that moves by each table for its wait, or None if they are too large."""
    space = tables[0].space
    goals = [space.goals(target, accept_supersets) for target in targets]
    blocks = [chain_states(tables, space.heard(t), goal) for t, goal in zip(targets, goals, strict=True)]
    size = max(map(len, blocks))
    if size > MAX_BLOCKS:
        return None
    is_goal, chances, stages = np.ones((size, LANES), np.bool_), np.zeros((size, LANES)), []
    for jumps in tables:
        matrices, roundings = np.zeros((LANES, size, size)), 0
        for lane, (target, goal, states) in enumerate(zip(targets, goals, blocks, strict=True)):
            inputs, stops = Speech.of(space, target).by_class(), jumps.stops(target, accept_supersets)
            chain, own = lumped_chain(jumps, inputs, states, starts, goal, stops), slice(len(states))
            matrices[lane, own, own], in_lane = chain.multiplied()
            is_goal[own, lane], chances[own, lane] = chain.goal, chain.start / chain.start.sum()
            roundings = max(roundings, in_lane)
        source, destination = np.nonzero(matrices.any(axis=0) & ~np.eye(size, dtype=np.bool_))
        layout, rates = Layout.of(source, destination, size), empty_vectors(len(source))
        rates[:] = matrices.reshape(LANES, -1).take((source * size + destination)[layout.entry], axis=1).T
        stages.append(StageRates(layout, rates, roundings, np.ones(size, np.bool_)))
    return StagedBatch(stages, waits, pack_lanes(is_goal), chances)
