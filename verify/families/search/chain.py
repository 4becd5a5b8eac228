"""Success and inputs of a search learner, for every target."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from learnability.learners.moves import Moves
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Mask
from learnability.spaces.limits import within
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.statistics import PLAIN, MarkovOptions, TargetStatistics
from learnability.verify.engines.markov.targets import analysed, for_each_target
from learnability.verify.families.search import measures as details
from learnability.verify.families.search.reachability import batches, local_maxima
from learnability.verify.families.search.transitions import chain_for, mixed, rates, yoke

COMPILED_WORK = 2_000_000  # moves × targets from which compiled loops repay their import


def statistics(problem: Problem[SearchLearner], wanted: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """Many plain targets are solved together. Any that this leaves uncertified are solved one by one."""
    space, accept = problem.space, problem.accept_supersets
    moves, starts = problem.learner.moves(space), problem.learner.starts(space)
    if wanted.per_start or wanted.maxima:
        _within_limit(problem, moves, starts, wanted)
    solved = replace(wanted, maxima=False, bias=False)

    def solve(targets: list[int]) -> list[TargetStatistics]:
        work = len(targets) * (len(moves.source) + 4000)
        many = len(targets) > 2 and len(moves.source) > 0 and work >= COMPILED_WORK
        found = _together(problem, moves, starts, targets) if many and solved == PLAIN else {}
        rest = [target for target in targets if target not in found]
        one = partial(_one, moves, starts, accept, wanted)
        found |= zip(rest, problem.executor.map(one, rest, label="targets"), strict=True)
        return [found[target] for target in targets]

    figures = for_each_target(problem, solve)
    if solved == wanted:
        return figures
    groups = problem.equivalents(weighted=True)
    parts = problem.executor.map(partial(_details, moves, starts, accept, wanted), groups, label="details")
    extras = {target: extra for part in parts for target, extra in part.items()}
    return [replace(each, **extras[t]) for t, each in zip(problem.targets.tolist(), figures, strict=True)]


def _within_limit(problem: Problem[SearchLearner], moves: Moves, starts: Mask, wanted: MarkovOptions) -> None:
    remedy, rows = (
        "Choose fewer targets with --target.",
        len(problem.targets) * int(starts.sum()) * wanted.per_start,
    )
    within("rows in a report", rows, remedy)
    for batch in batches(moves, problem.targets) if wanted.maxima else []:
        rows += int(local_maxima(moves, batch, problem.accept_supersets).sum())
        within("rows in a report", rows, remedy)


def _together(
    problem: Problem[SearchLearner], moves: Moves, starts: Mask, targets: list[int]
) -> dict[int, TargetStatistics]:
    from learnability.verify.engines.markov.batched.simd import LANES
    from learnability.verify.families.search.batched_transitions import Prepared, means

    task = partial(means, Prepared.of(moves), starts, problem.accept_supersets)
    lanes = np.split(np.array(targets), range(LANES, len(targets), LANES))
    found = (
        each for batch in problem.executor.map(task, lanes, label="targets", threads=True) for each in batch
    )
    return {target: TargetStatistics({}, *each) for target, each in zip(targets, found, strict=True) if each}


def _one(
    moves: Moves, starts: Mask, accept_supersets: bool, wanted: MarkovOptions, target: int
) -> TargetStatistics:
    def build(target: int, exact: bool) -> Chain:
        return chain_for(moves, target, starts, accept_supersets, exact)

    noisy = partial(_noisy, moves, starts, accept_supersets, wanted.noise or Fraction(0))
    return analysed(moves.space, build, noisy, wanted, target)


def _details(
    moves: Moves, starts: Mask, accept_supersets: bool, wanted: MarkovOptions, group: list[int]
) -> dict[int, dict[str, Any]]:
    """Equivalent targets share their chain and its maxima, but distance is to the named one."""
    chain = chain_for(moves, group[0], starts, accept_supersets, wanted.exact)
    maxima = details.maxima(moves, chain, group[0]) if wanted.maxima else None
    return {
        t: {"maxima": maxima, "bias": details.bias(moves, chain, t) if wanted.bias else None} for t in group
    }


def _noisy(moves: Moves, starts: Mask, accept_supersets: bool, noise: Fraction, target: int) -> Chain:
    rate = mixed(moves.space, target, noise, lambda inputs: rates(moves, inputs)[0])
    if moves.yoked:
        rate = yoke(moves, rate, moves.stops(target, accept_supersets))
    return Chain(moves.source, moves.other, rate, starts, moves.space.goals(target, accept_supersets))
