"""Does a schedule of barriers steer the learner to every target, as its waits grow without bound?"""

from dataclasses import replace
from functools import partial

import numpy as np

from learnability.learners.maturation import Maturational, Stage
from learnability.learners.moves import Moves
from learnability.spaces import bits
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.errors import Disagreement
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Event, Proof, TargetVerdict
from learnability.verify.families.analysis import IN_THE_LIMIT
from learnability.verify.families.maturation.certificates import certify
from learnability.verify.families.maturation.terminals import graphs, only, recurrent_classes
from learnability.verify.families.search import counterexamples
from learnability.verify.families.search import reachability as reach
from learnability.verify.families.search.isolation import isolated_grammars


def prove(problem: Problem[Maturational]) -> Proof:
    """The verdict on each target, with the local maxima of the mature learner."""
    space, learner = problem.space, problem.learner
    starts, stages = learner.starts(space), learner.stages(space)
    task = partial(judge, stages, starts, problem.accept_supersets)
    judged = problem.solve_once(partial(reach.in_batches, problem.executor, stages[-1].moves, task))
    verdicts = [
        TargetVerdict(space.grammar(target), learnable, len(maxima), ends=maxima)
        for target, (learnable, maxima) in zip(problem.targets, judged, strict=True)
    ]
    if problem.certificate is not None:
        problem.certificate.update(certify(problem, stages))
    failing = problem.targets[[not verdict.learnable for verdict in verdicts]].tolist()
    shown = _counterexample(problem, stages, failing[0]) if failing else None
    scope = [f"{starts.sum():,} of {len(starts):,} starts", IN_THE_LIMIT]
    method = "the terminal grammars of each stage"
    return Proof.of(problem, verdicts, shown, method, scope, isolated_grammars(stages[-1].moves))


def judge(
    stages: list[Stage], starts: Mask, accept_supersets: bool, targets: Indices
) -> list[tuple[bool, Indices]]:
    """For each of a batch of targets: whether every start is safe, and the mature local maxima."""
    maxima, unsafe = reach.traps(stages[-1].moves, targets, accept_supersets)
    for stage in reversed(stages[:-1]):
        possible, doomed = reach.possible(stage.moves, targets), unsafe & stage.allowed
        for row, mine in zip(doomed, bits.transpose(possible, len(targets)), strict=True):
            if row.any():
                row &= recurrent_classes(stage.moves, bits.unpack(mine, len(possible)))[1]
        unsafe = bits.unpack(reach.reaching(stage.moves, possible, bits.pack(doomed.T)), len(targets)).T
    return [(not row[starts].any(), np.flatnonzero(found)) for row, found in zip(unsafe, maxima, strict=True)]


def _counterexample(problem: Problem[Maturational], stages: list[Stage], target: int) -> Counterexample:
    """A run that waits out each barrier on a doomed grammar, and then meets a local maximum."""
    space, here, firsts, run = problem.space, problem.learner.starts(problem.space), [], []
    for stage, graph in zip(stages[:-1], graphs(stages, target, problem.goals(target)), strict=False):
        first, events, last = counterexamples.path(stage.moves, target, here, graph.doomed)
        here = only(stage.moves, last)
        among = _replay_wait(stage.moves, target, graph.possible, here)
        wait = f"wanders among {among:,} grammars, and may be here" if among > 1 else "stays here"
        run += [*events, Event(None, f"however long it waits, it {wait} when {stage.lifted} is lifted")]
        firsts.append(first)
    mature = counterexamples.counterexample(stages[-1].moves, target, here, problem.accept_supersets)
    return replace(mature, start=space.grammar(firsts[0]), run=run + mature.run)


def _replay_wait(moves: Moves, target: int, possible: Mask, here: Mask) -> int:
    """The number of grammars among which the learner waits. Each input is tried on each of them."""
    around = counterexamples.reached(moves, possible, here)
    parsers = moves.space.generators(np.flatnonzero(moves.space.generates(target)))
    taken = np.zeros_like(possible)
    for grammar in np.flatnonzero(around).tolist():
        for row in parsers:
            taken[moves.first[grammar] : moves.first[grammar + 1]] |= moves.options(grammar, row)[1] > 0
    if not around[moves.other[taken]].all() or (moves.ranks(taken, here)[around] < 0).any():
        raise Disagreement("a grammar was found to be terminal, but the learner can leave it for good.")
    return int(around.sum())
