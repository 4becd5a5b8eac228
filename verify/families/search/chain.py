"""Success and inputs of a search learner, for every target."""

from dataclasses import replace
from functools import partial

import numpy as np

from learnability.learners.moves import Jumps, Moves, MoveTable
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Mask
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.factored import factored_statistics
from learnability.verify.engines.markov.process import ProcessBuilder
from learnability.verify.engines.markov.statistics import (
    PLAIN,
    Bias,
    MarkovOptions,
    Maximum,
    TargetStatistics,
)
from learnability.verify.engines.markov.targets import analysed, followed, for_each_target, grammar_starts
from learnability.verify.families.search import measures
from learnability.verify.families.search.lumping import chain_states, lumped_chain
from learnability.verify.families.search.reachability import batches, local_maxima
from learnability.verify.families.search.transitions import chain_for, staged_process

MIN_BATCHED_WORK = 2_000_000  # moves × targets from which compiled loops repay their import
TARGET_OVERHEAD = 4000  # the fixed cost of solving one target alone, in moves
CLASSES_PER_MOVE = 1000  # so many classes of forms double the cost of a move


def process(space: Space, learner: SearchLearner) -> ProcessBuilder:
    """The learner's process for any speech."""
    return partial(staged_process, [learner.move_table(space)], [], learner.starts(space))


def statistics(problem: Problem[SearchLearner], wanted: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """The statistics of each target.

    Many targets are solved in batches, if the options allow. Any that this leaves uncertified are solved one
    by one.
    """
    space, accept_supersets = problem.space, problem.accept_supersets
    if wanted.noise:
        return followed(problem, wanted, partial(statistics, problem), process(space, problem.learner))
    moves, starts = problem.learner.move_table(space), problem.learner.starts(space)
    _require_few_rows(problem, moves, starts, wanted)
    from_chain = replace(wanted, maxima=False, bias=False)

    def solve(targets: list[int]) -> list[TargetStatistics]:
        found = {}
        if wanted.suits_batches and isinstance(moves, Moves) and _repays_batching(moves, len(targets)):
            found = _solve_in_batches(problem, moves, starts, wanted, targets)
        rest = [target for target in targets if target not in found]
        task = partial(_solve_one, moves, starts, accept_supersets, wanted)
        found |= zip(rest, problem.executor.map(task, rest, label="targets"), strict=True)
        return [found[target] for target in targets]

    solved = for_each_target(problem, solve)
    if from_chain == wanted:
        return solved
    task = partial(_maxima_and_bias, moves, accept_supersets, wanted)
    parts = problem.executor.map(task, problem.equivalents(weighted=True), label="details")
    measured = {target: pair for part in parts for target, pair in part.items()}
    return [
        replace(each, maxima=measured[target][0], bias=measured[target][1])
        for target, each in zip(problem.targets.tolist(), solved, strict=True)
    ]


def _require_few_rows(
    problem: Problem[SearchLearner], moves: MoveTable, starts: Mask, wanted: MarkovOptions
) -> None:
    """Refuse to list more starts and local maxima than a report can hold."""
    remedy = "Choose fewer targets with --target."
    rows = len(problem.targets) * int(starts.sum()) if wanted.per_start else 0
    within("rows in a report", rows, remedy)
    if wanted.maxima:
        for batch in batches(moves, problem.targets):
            rows += int(local_maxima(moves, batch, problem.accept_supersets).sum())
            within("rows in a report", rows, remedy)


def _repays_batching(moves: Moves, targets: int) -> bool:
    words = 1 + len(moves.space.classes) // CLASSES_PER_MOVE
    work = targets * (len(moves.source) * words + TARGET_OVERHEAD)
    return targets > 2 and len(moves.source) > 0 and work >= MIN_BATCHED_WORK


def _solve_in_batches(
    problem: Problem[SearchLearner], moves: Moves, starts: Mask, wanted: MarkovOptions, targets: list[int]
) -> dict[int, TargetStatistics]:
    """The statistics by the SIMD solver, for those of the targets that it can certify."""
    from learnability.verify.engines.markov.batched.simd import LANES
    from learnability.verify.engines.markov.batched.statistics import batch_statistics
    from learnability.verify.families.search.batched_transitions import Prepared, alike_together, batch_for

    build = partial(batch_for, Prepared.of(moves), starts, problem.accept_supersets)

    def solve(targets: list[int], options: MarkovOptions) -> dict[int, TargetStatistics]:
        batched = [targets[first : first + LANES] for first in range(0, len(targets), LANES)]
        task = partial(batch_statistics, build, options)
        parts = problem.executor.map(task, batched, label="targets", threads=True)
        found = [each for part in parts for each in part]
        return {target: each for target, each in zip(targets, found, strict=True) if each}

    targets = alike_together(moves.space, targets)
    if wanted.quantile is not None:  # a batch takes as long as its slowest chain, so slow ones go together
        means = solve(targets, PLAIN)
        targets = sorted(means, key=lambda target: -(means[target].inputs or 0))
    return solve(targets, wanted)


def _solve_one(
    moves: MoveTable, starts: Mask, accept_supersets: bool, wanted: MarkovOptions, target: int
) -> TargetStatistics:
    space, goals = moves.space, moves.space.goals(target, accept_supersets)
    states = chain_states([moves], space.heard(target), goals)
    if isinstance(moves, Jumps) and wanted.only_moments:
        inputs, stops = Speech.of(space, target).by_class(), moves.stops(target, accept_supersets)
        if found := factored_statistics(lumped_chain(moves, inputs, states, starts, goals, stops), wanted):
            return found

    def build(target: int, exact: bool) -> Chain:
        return chain_for(moves, target, starts, accept_supersets, exact, states)

    per_start = partial(grammar_starts, space, np.where(starts, states.block_of, -1))
    return analysed(space, build, wanted, target, per_start)


def _maxima_and_bias(
    moves: MoveTable, accept_supersets: bool, wanted: MarkovOptions, equivalents: list[int]
) -> dict[int, tuple[list[Maximum] | None, list[Bias] | None]]:
    """The local maxima and the bias of each of some targets that give the same inputs, if they are wanted."""
    maxima = measures.maxima(moves, equivalents[0], accept_supersets, wanted.exact) if wanted.maxima else None
    if not wanted.bias:
        return dict.fromkeys(equivalents, (maxima, None))
    biases = measures.biases(moves, equivalents, accept_supersets, wanted.exact)
    return {target: (maxima, bias) for target, bias in zip(equivalents, biases, strict=True)}
