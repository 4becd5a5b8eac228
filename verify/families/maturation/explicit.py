"""Does a schedule of barriers steer the learner to every target, as its waits grow without bound?"""

from functools import partial

import numpy as np

from learnability.learners.maturation import Maturational, Stage
from learnability.learners.moves import Moves
from learnability.spaces import bits
from learnability.spaces.bits import Indices, Mask
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Proof, TargetVerdict
from learnability.verify.families.analysis import IN_THE_LIMIT
from learnability.verify.families.maturation.certificates import certify
from learnability.verify.families.maturation.counterexamples import counterexample
from learnability.verify.families.search import reachability
from learnability.verify.families.search.isolation import isolated_grammars


def prove(problem: Problem[Maturational]) -> Proof:
    """The verdict on each target, with the local maxima of the mature learner."""
    space, learner = problem.space, problem.learner
    starts, stages = learner.starts(space), learner.stages(space)
    task = partial(learned_and_maxima, stages, starts, problem.accept_supersets)
    answers = problem.solve_once(partial(reachability.in_batches, problem.executor, stages[-1].moves, task))
    verdicts = [
        TargetVerdict(space.grammar(target), learnable, len(maxima), ends=maxima)
        for target, (learnable, maxima) in zip(problem.targets, answers, strict=True)
    ]
    if problem.certificate is not None:
        problem.certificate.update(certify(problem, stages))
    failing = problem.targets[[not verdict.learnable for verdict in verdicts]].tolist()
    shown = counterexample(problem, stages, failing[0]) if failing else None
    scope = [f"{starts.sum():,} of {len(starts):,} starts", IN_THE_LIMIT]
    method = "the terminal grammars of each stage"
    return Proof.of(problem, verdicts, shown, method, scope, isolated_grammars(stages[-1].moves))


def learned_and_maxima(
    stages: list[Stage], starts: Mask, accept_supersets: bool, targets: Indices
) -> list[tuple[bool, Indices]]:
    """For each of a batch of targets: whether every start is safe, and the mature local maxima."""
    maxima, unsafe = reachability.maxima_and_unsafe(stages[-1].moves, targets, accept_supersets)
    for stage in reversed(stages[:-1]):
        unsafe = _unsafe_in(stage, targets, unsafe & stage.allowed)
    return [(not row[starts].any(), np.flatnonzero(found)) for row, found in zip(unsafe, maxima, strict=True)]


def _unsafe_in(stage: Stage, targets: Indices, unsafe_next: Mask) -> Mask:
    """For each target, the grammars that are unsafe in a stage, given those that are in the next."""
    moves = stage.moves
    if not isinstance(moves, Moves):
        pairs = zip(map(moves.graph, targets), unsafe_next, strict=True)
        return np.array([graph.distances_to(row & graph.recurrent()) >= 0 for graph, row in pairs])
    possible, doomed = reachability.possible(moves, targets), unsafe_next.copy()
    for row, packed in zip(doomed, bits.transpose(possible, len(targets)), strict=True):
        if row.any():
            row &= moves.subgraph(bits.unpack(packed, len(possible))).recurrent()
    return bits.unpack(reachability.reaching(moves, possible, bits.pack(doomed.T)), len(targets)).T
