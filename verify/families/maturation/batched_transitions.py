"""The chains of each stage for several targets at once, one in each SIMD lane."""

from fractions import Fraction
from functools import partial

from learnability.learners.maturation import Maturational, Stage
from learnability.learners.moves import Jumps, Moves
from learnability.spaces.bits import Mask
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.batched.stages import StagedBatch, StageRates
from learnability.verify.engines.markov.batched.statistics import Builder
from learnability.verify.families.search.batched_lumping import lumped_batch
from learnability.verify.families.search.batched_transitions import Prepared, goals_for, unyoked_rates


def builder(problem: Problem[Maturational], stages: list[Stage], noise: Fraction | int = 0) -> Builder:
    """What makes the batch of some targets. There can be noise only if the moves are to neighbours."""
    starts, waits = problem.learner.starts(problem.space), [stage.wait for stage in stages if stage.wait]
    if jumps := [stage.moves for stage in stages if isinstance(stage.moves, Jumps)]:
        assert not noise
        return partial(lumped_batch, jumps, waits, starts, problem.accept_supersets)
    prepared = [
        (Prepared.of(stage.moves), stage.allowed) for stage in stages if isinstance(stage.moves, Moves)
    ]
    return partial(_batch, prepared, waits, starts, problem.accept_supersets, noise)


def _batch(
    stages: list[tuple[Prepared, Mask]],
    waits: list[int],
    starts: Mask,
    accept_supersets: bool,
    noise: Fraction | int,
    targets: list[int],
) -> StagedBatch:
    rates = [StageRates(*unyoked_rates(prepared, targets, noise), allowed) for prepared, allowed in stages]
    goals = goals_for(stages[0][0].moves.space, targets, accept_supersets)
    return StagedBatch(rates, waits, goals, starts[:, None] / starts.sum(), absorbing=not noise)
