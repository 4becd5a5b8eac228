"""The chains of each stage for several targets at once, one in each SIMD lane."""

from fractions import Fraction
from functools import partial

from learnability.learners.maturation import Maturational, Stage
from learnability.learners.moves import Moves
from learnability.spaces.bits import Mask
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.batched.stages import StagedBatch, StageRates
from learnability.verify.engines.markov.batched.statistics import Builder
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.families.search.batched_transitions import Prepared, goals_for, unyoked_rates


def builder(problem: Problem[Maturational], stages: list[Stage], noise: Fraction | int = 0) -> Builder:
    """What makes the batch of some targets, unless a stage is too long. The moves must be to neighbours."""
    prepared = [(Prepared.of(stage.moves), stage) for stage in stages if isinstance(stage.moves, Moves)]
    return partial(_batch, prepared, problem.learner.starts(problem.space), problem.accept_supersets, noise)


def _batch(
    stages: list[tuple[Prepared, Stage]],
    starts: Mask,
    accept_supersets: bool,
    noise: Fraction | int,
    targets: list[int],
) -> StagedBatch | None:
    rates = [
        StageRates(prepared.layout, *unyoked_rates(prepared, targets, noise), stage.allowed)
        for prepared, stage in stages
    ]
    waits = [stage.wait for _, stage in stages if stage.wait]
    goals = goals_for(stages[0][0].moves.space, targets, accept_supersets)
    try:
        return StagedBatch(rates, waits, goals, starts, absorbing=not noise)
    except Uncertified:
        return None
