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
from learnability.verify.engines.markov.statistics import PLAIN, TargetFigures, Wanted
from learnability.verify.engines.markov.targets import alike, analysed, spread
from learnability.verify.families.search import measures as details
from learnability.verify.families.search.explicit import scope
from learnability.verify.families.search.reachability import batches, local_maxima
from learnability.verify.families.search.transitions import chain_for, mixed, rates, yoke

__all__ = ["figures", "scope"]

COMPILED_WORK = 2_000_000  # moves × targets from which compiled loops repay their import


def figures(problem: Problem[SearchLearner], wanted: Wanted = PLAIN) -> list[TargetFigures]:
    """Many plain targets are solved together. Any that this leaves uncertified are solved one by one."""
    space, accept = problem.space, problem.accept_supersets
    moves, starts = problem.learner.moves(space), problem.learner.starts(space)
    if wanted.per_start or wanted.maxima:
        _within_limit(problem, moves, starts, wanted)
    groups, solved = alike(problem), replace(wanted, maxima=False, bias=False)
    targets = [group[0] for group in groups]
    many = (
        len(targets) > 2 and len(targets) * (len(moves.source) + 4000) >= COMPILED_WORK and len(moves.source)
    )
    found = _together(problem, moves, starts, targets) if many and solved == PLAIN else {}
    rest = [target for target in targets if target not in found]
    one = partial(_one, moves, starts, accept, wanted)
    found |= zip(rest, problem.executor.map(one, rest, label="targets"), strict=True)
    figures = spread(problem, groups, [found[target] for target in targets])
    if solved == wanted:
        return figures
    parts = problem.executor.map(partial(_details, moves, starts, accept, wanted), groups, label="details")
    extras = {target: extra for part in parts for target, extra in part.items()}
    return [replace(each, **extras[t]) for t, each in zip(problem.targets.tolist(), figures, strict=True)]


def _within_limit(problem: Problem[SearchLearner], moves: Moves, starts: Mask, wanted: Wanted) -> None:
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
) -> dict[int, TargetFigures]:
    from learnability.verify.engines.markov.batched.simd import LANES
    from learnability.verify.families.search.batched_transitions import Prepared, means

    task = partial(means, Prepared.of(moves), starts, problem.accept_supersets)
    lanes = np.split(np.array(targets), range(LANES, len(targets), LANES))
    found = (
        each for batch in problem.executor.map(task, lanes, label="targets", threads=True) for each in batch
    )
    return {target: TargetFigures({}, *each) for target, each in zip(targets, found, strict=True) if each}


def _one(moves: Moves, starts: Mask, accept_supersets: bool, wanted: Wanted, target: int) -> TargetFigures:
    def build(target: int, exact: bool) -> Chain:
        return chain_for(moves, target, starts, accept_supersets, exact)

    noisy = partial(_noisy, moves, starts, accept_supersets, wanted.noise or Fraction(0))
    return analysed(moves.space, build, noisy, wanted, target)


def _details(
    moves: Moves, starts: Mask, accept_supersets: bool, wanted: Wanted, group: list[int]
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
