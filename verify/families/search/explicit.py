"""Does a search learner learn every target?

Goals see no errors, so a learner stays on them. In a finite chain it therefore ends among goals with
probability 1 exactly when no local maximum can be reached from a start.
"""

from functools import partial

import numpy as np

from learnability.learners.moves import MoveTable
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Indices, Mask
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Proof, TargetVerdict
from learnability.verify.families.search.certificates import certify
from learnability.verify.families.search.counterexamples import counterexample
from learnability.verify.families.search.isolation import isolated_grammars
from learnability.verify.families.search.reachability import in_batches, maxima_and_unsafe


def prove(problem: Problem[SearchLearner]) -> Proof:
    """The verdict on each target, with its local maxima."""
    space, learner = problem.space, problem.learner
    moves, starts = learner.move_table(space), learner.starts(space)
    task = partial(_learned_and_maxima, moves, starts, problem.accept_supersets)
    answers = problem.solve_once(partial(in_batches, problem.executor, moves, task))
    verdicts = [
        TargetVerdict(space.grammar(target), learnable, len(maxima), ends=maxima)
        for target, (learnable, maxima) in zip(problem.targets, answers, strict=True)
    ]
    if problem.certificate is not None:
        problem.certificate.update(certify(problem, moves))
    failing = [
        target for target, verdict in zip(problem.targets, verdicts, strict=True) if not verdict.learnable
    ]
    shown = counterexample(moves, failing[0], starts, problem.accept_supersets) if failing else None
    method = "reachability over the learner's possible moves"
    return Proof.of(problem, verdicts, shown, method, scope(problem), isolated_grammars(moves))


def scope(problem: Problem[SearchLearner]) -> list[str]:
    """The starts that an answer covers."""
    starts = problem.learner.starts(problem.space)
    return ["every start" if starts.all() else f"{starts.sum():,} of {len(starts):,} starts"]


def _learned_and_maxima(
    moves: MoveTable, starts: Mask, accept_supersets: bool, targets: Indices
) -> list[tuple[bool, Indices]]:
    """For each of a batch of targets: whether it is learned from every start, and its local maxima."""
    return [
        (not (unsafe & starts).any(), np.flatnonzero(maxima))
        for maxima, unsafe in zip(*maxima_and_unsafe(moves, targets, accept_supersets), strict=True)
    ]
