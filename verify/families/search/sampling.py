"""Seeded runs of a search learner on a listed space, in a compiled loop."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from learnability.learners.moves import Jumps, Moves, MoveTable
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.engines.simulation.guide_table import guide_table
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.engines.simulation.sampler import SLICE, Batch, Sampler
from learnability.verify.families.search import sampling_kernel as kernels

BATCH_RUNS = 2**14
MOVES_PER_SLICE = 2**15  # finding the idle grammars costs as much as one slice for every so many moves
STALLED_SHARE = 0.9  # a slice has stalled if more than this share of its runs are still going


class _Stage(NamedTuple):
    """The moves that a learner has for `wait` inputs, or for good."""

    moves: MoveTable
    wait: int | None
    method: int  # of drawing a move between neighbours


def sampler(space: Space, learner: SearchLearner) -> Sampler:
    """The sampler of a learner that has the same moves throughout."""
    return staged_sampler(learner.starts(space), [(learner.move_table(space), None)])


def staged_sampler(starts: Mask, stages: list[tuple[MoveTable, int | None]]) -> Sampler:
    """The sampler of a learner that has each set of moves for so many inputs, and the last for good."""
    prepared = [_Stage(moves, wait, _drawing_method(moves)) for moves, wait in stages]
    return Sampler(partial(_sample, starts, prepared), BATCH_RUNS, compiled=True)


def _sample(starts: Mask, stages: list[_Stage], batch: Batch) -> Indices:
    """The inputs that each run of a batch takes to reach a goal, or `FAILED`.

    Runs on an *idle* grammar cannot change their outcome in this stage, and are skipped. Finding those
    grammars takes a search, so it is put off until stalled slices have cost as much. Under noise, goals and
    local maxima can be left, and so are not idle.
    """
    goals, inputs, keys = batch.goals(), guide_table(batch.speech), batch.keys()
    grammar = batch.rng.choice(np.flatnonzero(starts), batch.runs)
    needed, heard = np.where(goals[grammar], 0, FAILED), 0
    for stage in stages:
        moves = stage.moves
        last = batch.inputs if stage.wait is None else min(batch.inputs, heard + stage.wait)
        idle = moves.stops(batch.target, batch.accept_supersets)
        if not batch.noisy:
            idle = idle | goals
        kernel, table = _kernel(stage, batch.speech)
        patience = len(moves.source) // MOVES_PER_SLICE if isinstance(moves, Moves) else 0
        while heard < last and len(runs := np.flatnonzero(~idle[grammar])):
            end = min(last, heard + SLICE // len(runs))
            kernel(runs, heard, end, keys, grammar, needed, inputs, goals, idle, *table)
            stalled = end < last and (needed[runs] == FAILED).mean() > STALLED_SHARE
            if stalled and not (moves.yoked or batch.noisy):
                if patience == 0:
                    idle = goals | _idle_grammars(stage, batch)
                patience -= 1
            heard = end
        heard = last
    return needed


def _kernel(stage: _Stage, speech: Speech) -> tuple[Callable[..., None], tuple[object, ...]]:
    """The compiled loop for a stage, and the arguments that tell it the learner's rule."""
    moves = stage.moves
    if isinstance(moves, Jumps):
        rows = moves.row[speech.classes]
        return kernels.jump, (np.flatnonzero(moves.allowed), moves.parsing[rows], moves.chances[rows])
    assert isinstance(moves, Moves)
    table = moves.indptr, moves.destination, moves.row, moves.chances, stage.method, moves.yoked
    return kernels.search, table


def _drawing_method(moves: MoveTable) -> int:
    """The quickest of the methods of `kernels.search` that gives this rule's chances."""
    if not isinstance(moves, Moves):
        return kernels.SORTING
    degrees = [int(moves.degree[moves.source[moves.row == row]].max()) for row in range(len(moves.table))]
    at_most_uniform = all(row.max() * degree <= 1 for row, degree in zip(moves.table, degrees, strict=True))
    if moves.ignores_parsing and at_most_uniform:
        return kernels.PROPOSING
    one_row_for_each_grammar = (moves.row == moves.row[moves.indptr[moves.source]]).all()
    return kernels.SORTING if one_row_for_each_grammar else kernels.SUMMING


def _idle_grammars(stage: _Stage, batch: Batch) -> Mask:
    """In the last stage, the local maxima. In an earlier one, the grammars from which no move is possible."""
    if stage.wait is None:
        return stage.moves.maxima(batch.target, batch.accept_supersets)
    return stage.moves.unyoked_graph(batch.target).sinks()
