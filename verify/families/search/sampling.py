"""Seeded runs of a search learner on a listed space, in a compiled loop."""

from functools import partial

import numpy as np

from learnability.learners.moves import Moves
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.engines.simulation.inputs import inputs_of
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.simulation.sampler import SLICE, Batch, Sampler
from learnability.verify.families.search import sampling_kernel as kernels


def sampler(space: Space, learner: SearchLearner) -> Sampler:
    """The sampler of a learner that has the same moves throughout."""
    return staged_sampler(learner.starts(space), [(learner.moves(space), None)])


def staged_sampler(starts: Mask, stages: list[tuple[Moves, int | None]]) -> Sampler:
    """The sampler of a learner that has each set of moves for so many inputs, and the last for good."""
    prepared = [(moves, wait, _way(moves)) for moves, wait in stages]
    return Sampler(partial(_search, starts, prepared), 2**14, compiled=True)


def _search(starts: Mask, stages: list[tuple[Moves, int | None, int]], batch: Batch) -> Indices:
    goals, inputs, keys = batch.goals(), inputs_of(batch.space, batch.target), batch.keys()
    grammar = batch.rng.choice(np.flatnonzero(starts), batch.runs)
    needed, heard = np.where(goals[grammar], 0, FAILED), 0
    for moves, wait, way in stages:
        last = batch.inputs if wait is None else min(batch.inputs, heard + wait)
        idle = moves.stops(batch.target, batch.accept_supersets)
        table = (moves.first, moves.other, moves.kind, moves.chances, way, moves.yoked)
        patience = len(moves.source) // 2**15  # slices that cost as much as finding the idle grammars
        while heard < last and len(runs := np.flatnonzero((needed == FAILED) & ~idle[grammar])):
            end = min(last, heard + SLICE // len(runs))
            kernels.search(runs, heard, end, keys, grammar, needed, inputs, goals, idle, *table)
            stalling = end < last and not moves.yoked and (needed[runs] == FAILED).mean() > 0.9
            if stalling and patience == 0:
                idle = _still(moves, batch) if wait else moves.maxima(batch.target, batch.accept_supersets)
            heard, patience = end, patience - stalling
        heard = last
    return needed


def _way(moves: Moves) -> int:
    """The quickest of the kernel's ways to draw a move that gives this rule's chances."""
    widest = [int(moves.degree[moves.source[moves.kind == kind]].max()) for kind in range(len(moves.table))]
    if moves.linear and all(row.max() * degree <= 1 for row, degree in zip(moves.table, widest, strict=True)):
        return kernels.PROPOSING
    return kernels.SORTING if (moves.kind == moves.kind[moves.first[moves.source]]).all() else kernels.SUMMING


def _still(moves: Moves, batch: Batch) -> Mask:
    """The grammars from which no move is possible."""
    return np.isin(np.arange(len(batch.space)), moves.source[moves.licensed(batch.target)], invert=True)
