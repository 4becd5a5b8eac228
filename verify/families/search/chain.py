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
from learnability.verify.engines.markov.targets import (
    analysed,
    followed,
    for_each_target,
    grammar_starts,
    rest_singly,
)
from learnability.verify.engines.markov.transient import Chance
from learnability.verify.families.search import measures
from learnability.verify.families.search.lumping import chain_states, lumped_chain
from learnability.verify.families.search.reachability import batches, local_maxima
from learnability.verify.families.search.transitions import chain_for, staged_process

MIN_BATCHED_WORK = 2_000_000  # moves × targets from which compiled loops repay their import
TARGET_OVERHEAD = 4000  # the fixed cost of solving one target alone, in moves
CLASSES_PER_MOVE = 1000  # so many classes of forms double the cost of a move
FOLLOWING_COST = 6  # how much more a target alone costs if it is followed for some thousand inputs


def process(space: Space, learner: SearchLearner) -> ProcessBuilder:
    """The learner's process for any speech."""
    return partial(staged_process, [learner.move_table(space)], [], learner.starts(space))


def statistics(problem: Problem[SearchLearner], wanted: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """The statistics of each target.

    Many targets are solved in batches, if the options allow. Any that this leaves uncertified are solved one
    by one.
    """
    space, accept_supersets = problem.space, problem.accept_supersets
    moves, starts = problem.learner.move_table(space), problem.learner.starts(space)
    if wanted.noise:
        curves = partial(_curves_in_batches, problem, moves, starts, wanted)
        return followed(
            problem, wanted, partial(statistics, problem), process(space, problem.learner), curves
        )
    _require_few_rows(problem, moves, starts, wanted)
    from_chain = replace(wanted, maxima=False, bias=False)
    in_batches = partial(_solve_in_batches, problem, moves, starts, wanted)
    solve_one = partial(_solve_one, moves, starts, accept_supersets, wanted)
    solved = for_each_target(problem, partial(rest_singly, problem, in_batches, solve_one, "targets"))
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


def repays_batching(moves: MoveTable, targets: int, followed: bool = False) -> bool:
    """Whether the SIMD solver is the quicker for so many chains, which may be `followed` input by input."""
    if targets <= 2 or not (isinstance(moves, Moves) or followed):
        return False
    words = 1 + len(moves.space.classes) // CLASSES_PER_MOVE
    work = targets * ((len(moves.source) if isinstance(moves, Moves) else 0) * words + TARGET_OVERHEAD)
    return work * (FOLLOWING_COST if followed else 1) >= MIN_BATCHED_WORK


def _solve_in_batches(
    problem: Problem[SearchLearner], moves: MoveTable, starts: Mask, wanted: MarkovOptions, targets: list[int]
) -> dict[int, TargetStatistics]:
    """The statistics by the SIMD solver if it suits, for those of the targets that it can certify."""
    if not (wanted.suits_batches and repays_batching(moves, len(targets), not wanted.only_moments)):
        return {}
    from learnability.verify.engines.markov.batched.statistics import Builder, statistics_in_batches
    from learnability.verify.families.search.batched_lumping import lumped_batch
    from learnability.verify.families.search.batched_transitions import Prepared, alike_together, batch_for

    build: Builder
    if isinstance(moves, Moves):
        build = partial(batch_for, Prepared.of(moves), starts, problem.accept_supersets)
    elif isinstance(moves, Jumps) and not (wanted.sd or wanted.conditional):
        build = partial(lumped_batch, [moves], [], starts, problem.accept_supersets)
    else:
        return {}
    return statistics_in_batches(problem.executor, build, wanted, alike_together(moves.space, targets))


def _curves_in_batches(
    problem: Problem[SearchLearner], moves: MoveTable, starts: Mask, wanted: MarkovOptions, targets: list[int]
) -> dict[int, list[Chance]]:
    """The chance of being on a goal under noise, for the targets that the SIMD solver suits and bounds."""
    if not (isinstance(moves, Moves) and repays_batching(moves, len(targets), followed=True)):
        return {}
    from learnability.verify.engines.markov.batched.statistics import curves_in_batches
    from learnability.verify.families.search.batched_transitions import Prepared, batch_for

    build = partial(batch_for, Prepared.of(moves), starts, problem.accept_supersets, noise=wanted.noise or 0)
    return curves_in_batches(problem.executor, build, wanted.times, targets)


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
