"""Success and inputs under a schedule's own times.

The chances of being on each grammar are carried through the stages, and are then the start of the mature
learner's chain. Time stops on a goal, or where no goal can be reached in the stages that are left.
Many targets go through `batched.stages` side by side. The rest of this module takes one target at a time.

In floating point, only the chance of staying put involves a subtraction. If it is never small, each input
adds a few roundings to the relative error of every chance. Otherwise an input puts an error of at most δ on
each unit of chance that is still running, and later inputs do not enlarge it, so the total is at most δ
times the expected inputs. Where the bound is too large, the matrix is squared in ball arithmetic.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import inf, lcm, log10
from typing import NamedTuple

import numpy as np

from learnability.learners.maturation import Maturational, Stage
from learnability.learners.moves import Moves
from learnability.spaces.bits import Mask
from learnability.spaces.class_distribution import Numbers
from learnability.spaces.errors import LimitError
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.absorption import AbsorptionSolver, Number
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR, UNIT_ROUNDOFF, Chain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.process import ProcessBuilder
from learnability.verify.engines.markov.statistics import (
    MarkovOptions,
    TargetStatistics,
    is_reached,
    statistics_of,
)
from learnability.verify.engines.markov.targets import followed, for_each_target, rest_singly
from learnability.verify.engines.markov.transient import Chance, TransientSolver, quantile_error
from learnability.verify.families.maturation.waits import transition_matrix
from learnability.verify.families.search.chain import repays_batching
from learnability.verify.families.search.lumping import chain_states
from learnability.verify.families.search.transitions import chain_for, staged_process

MAX_STEPPED = 100_000  # the most inputs that are taken one at a time
MAX_SQUARED = 400  # the most states in a matrix that is squared
TINY = 1e-300  # stands for any smaller chance that is not 0
UNDERFLOW = 1e-290  # more than all the chance that can be lost to it, or gained by TINY
MAX_DIGITS = 2500  # the most that waiting may add to an exact fraction


class AfterStage(NamedTuple):
    """Where the learner stands after a stage, and the inputs that it is expected to have used in it."""

    chances: Numbers
    inputs: Number
    absolute: float = 0.0  # bounds the sum of the errors in `chances`, beyond `relative`
    relative: float = 0.0  # bounds the error in `inputs`, and in each chance


def process(space: Space, learner: Maturational) -> ProcessBuilder:
    """The learner's process for any speech."""
    stages = learner.stages(space)
    tables, waits = [stage.moves for stage in stages], [stage.wait for stage in stages if stage.wait]
    return partial(staged_process, tables, waits, learner.starts(space))


def statistics(problem: Problem[Maturational], wanted: MarkovOptions | None = None) -> list[TargetStatistics]:
    """The figures for each target."""
    wanted = wanted or MarkovOptions()
    space, learner = problem.space, problem.learner
    stages, starts = learner.stages(space), learner.starts(space)
    if wanted.noise:
        curves = partial(_curves_in_batches, problem, stages, wanted)
        return followed(problem, wanted, partial(statistics, problem), process(space, learner), curves)
    in_batches = partial(_solve_in_batches, problem, stages, wanted)
    solve_one = partial(_solve_target, stages, starts, problem.accept_supersets, wanted)
    return for_each_target(problem, partial(rest_singly, problem, in_batches, solve_one, "targets"))


def _solve_in_batches(
    problem: Problem[Maturational], stages: list[Stage], wanted: MarkovOptions, targets: list[int]
) -> dict[int, TargetStatistics]:
    """The statistics by the SIMD solver if it suits, for those of the targets that it can certify."""
    if not (wanted.suits_batches and repays_batching(stages[-1].moves, len(targets), followed=True)):
        return {}
    from learnability.verify.engines.markov.batched.statistics import statistics_in_batches
    from learnability.verify.families.maturation.batched_transitions import builder
    from learnability.verify.families.search.batched_transitions import alike_together

    targets = alike_together(problem.space, targets)
    return statistics_in_batches(problem.executor, builder(problem, stages), wanted, targets)


def _curves_in_batches(
    problem: Problem[Maturational], stages: list[Stage], wanted: MarkovOptions, targets: list[int]
) -> dict[int, list[Chance]]:
    """The chance of being on a goal under noise, for the targets that the SIMD solver suits and bounds."""
    moves = stages[-1].moves
    if not (isinstance(moves, Moves) and repays_batching(moves, len(targets), followed=True)):
        return {}
    from learnability.verify.engines.markov.batched.statistics import curves_in_batches
    from learnability.verify.families.maturation.batched_transitions import builder

    build = builder(problem, stages, wanted.noise or 0)
    return curves_in_batches(problem.executor, build, wanted.times, targets)


def _solve_target(
    stages: list[Stage], starts: Mask, accept_supersets: bool, wanted: MarkovOptions, target: int
) -> TargetStatistics:
    """One target's statistics: from chains of floats if they can be certified, and else from Fractions."""
    waits = [stage.wait for stage in stages if stage.wait]
    attempts = [True] if wanted.exact else [False, True]
    for fractions in attempts:
        with suppress(Uncertified):
            chains = _stage_chains(stages, starts, target, accept_supersets, fractions)
            return _solve_stages(chains, waits, wanted, fractions)
    return TargetStatistics({}, None, None, None)


def _stage_chains(
    stages: list[Stage], starts: Mask, target: int, accept_supersets: bool, fractions: bool
) -> list[Chain]:
    """A chain for each stage, all on the same states. Time stops where no later stage can reach a goal."""
    tables = [stage.moves for stage in stages]
    space = tables[0].space
    states = chain_states(tables, space.heard(target), space.goals(target, accept_supersets))
    chains = [chain_for(moves, target, starts, accept_supersets, fractions, states) for moves in tables]
    reaches_goal = chains[-1].goal | ~chains[-1].stopped
    for number in reversed(range(len(chains) - 1)):
        reaches_goal = chains[number].reaching(reaches_goal, chains[number].moving)
        chains[number] = replace(chains[number], end=~reaches_goal)
    return chains


def _solve_stages(
    chains: list[Chain], waits: list[int], wanted: MarkovOptions, fractions: bool
) -> TargetStatistics:
    """Carry the starts through the stages, solve the mature chain from there, and bound the errors."""
    starts = chains[0].start
    each_start = Fraction(1, int(starts.sum())) if wanted.exact else 1 / starts.sum()
    carry = partial(_carry_by_squaring, exact=wanted.exact) if fractions else _carry_by_steps
    stages = [AfterStage(starts * each_start, 0)]
    for chain, wait in zip(chains, waits, strict=False):
        stages.append(carry(chain, wait, stages[-1].chances))
    begun = [replace(chain, start=stage.chances) for chain, stage in zip(chains, stages, strict=True)]
    mature = AbsorptionSolver(begun[-1], wanted.exact).solution
    if mature.success is None or mature.inputs is None or mature.inputs_from is None:
        raise Uncertified
    inputs, bound = sum(stage.inputs for stage in stages) + mature.inputs, mature.error_bound or 0.0
    if absolute := sum(stage.absolute for stage in stages):
        certain = begun[-1 if fractions else 0]  # the last chain whose start is 0 only where it truly is
        always_fails = not certain.start[certain.goal | ~certain.stopped].any()
        if not (always_fails or mature.success):
            raise Uncertified
        # The relative change in each figure for a unit of misplaced chance.
        in_success = 0 if always_fails else 2 / mature.success
        in_inputs = 2 * (sum(waits) + mature.inputs_from.max()) / inputs if inputs else 0
        bound += absolute * max(in_success, in_inputs)
    if not wanted.exact:
        carried = 2 * sum(stage.relative for stage in stages)
        bound = 1.01 * (bound + carried + (len(stages) + 4) * UNIT_ROUNDOFF)
    if not bound <= MAX_RELATIVE_ERROR:
        raise Uncertified
    found = TargetStatistics({}, mature.success, inputs if wanted.exact else float(inputs), float(bound))
    on_goal = partial(_on_goal, begun, waits, absolute + 2 * sum(stage.relative for stage in stages))
    if wanted.quantile is not None:
        try:
            # The mature chain takes its start as exact, so only the whole bound can justify "never".
            share = Fraction(str(wanted.quantile))
            is_never = not wanted.exact and not is_reached(share, mature.success, bound)
            quantile = "never" if is_never else _quantile(begun, waits, wanted.quantile)
            error = quantile_error(on_goal, quantile, wanted.quantile) if isinstance(quantile, int) else 0
            found = replace(found, quantile=quantile, bounds={"quantile": error})
        except Uncertified:
            found = replace(found, unknown=["quantile"])
    if wanted.inputs is None:
        return found
    try:
        return found.with_chances(list(on_goal(wanted.times)), wanted)
    except Uncertified:
        return found.with_chances(None, wanted)


def _carry_by_steps(chain: Chain, wait: int, chances: Numbers) -> AfterStage:
    """Carry the chances through a stage one input at a time, in floating point."""
    if wait > MAX_STEPPED:
        raise Uncertified
    step, visits = transition_matrix(chain, chain.running).T.tocsr(), np.zeros(len(chain))
    for _ in range(wait):
        visits += chances
        chances = step @ chances
    inputs = float(visits[~chain.stopped].sum())
    delta = 2 * (chain.roundings + int(np.bincount(chain.source).max(initial=0)) + 3) * UNIT_ROUNDOFF
    relative, stay = delta * wait / 2 + len(chain) * UNIT_ROUNDOFF, float(step.diagonal().min())
    if stay >= 0.25:
        return AfterStage(chances, inputs, UNDERFLOW, relative * (1 + 1 / stay))
    return AfterStage(chances, inputs, delta * inputs + UNDERFLOW, relative)


def _carry_by_squaring(chain: Chain, wait: int, chances: Numbers, exact: bool) -> AfterStage:
    """Carry the chances through a stage by a power of its matrix, in fractions or in balls.

    One more state, the clock, counts the inputs.
    """
    from flint import arb_mat, ctx, fmpq, fmpq_mat

    entries = np.flatnonzero(chain.running).tolist()
    states = np.union1d(
        np.flatnonzero(chances), np.r_[chain.source[entries], chain.destination[entries]]
    ).tolist()
    digits = wait * log10(lcm(*(rate.denominator for rate in chain.probability[entries])))
    if exact and (len(states) > MAX_SQUARED or digits > MAX_DIGITS):
        raise LimitError(
            f"exact fractions are limited to {MAX_SQUARED} grammars and {MAX_DIGITS:,} digits in a stage, "
            f"and this has {len(states):,} and {digits:,.0f}. Use an earlier time, like @20, or leave out "
            "--exact."
        )
    if len(states) > MAX_SQUARED:
        raise Uncertified
    number, clock = {state: i for i, state in enumerate(states)}, len(states)
    step = fmpq_mat(clock + 1, clock + 1)
    for i, state in enumerate(states):
        step[i, i], step[i, clock] = 1, int(not chain.stopped[state])
    step[clock, clock] = 1
    for m in entries:
        row, rate = number[chain.source[m]], fmpq(*chain.probability[m].as_integer_ratio())
        step[row, row] -= rate
        step[row, number[chain.destination[m]]] += rate
    before = fmpq_mat([[*(fmpq(*chance.as_integer_ratio()) for chance in chances[states].tolist()), 0]])
    after = np.zeros_like(chances)
    if exact:
        *fractions, inputs = [Fraction(int(v.p), int(v.q)) for v in (before * step**wait).entries()]
        after[states] = fractions
        return AfterStage(after, inputs)
    with ctx.workprec(192):
        balls = (arb_mat(before) * arb_mat(step) ** wait).entries()
    *values, used = [0.0 if ball.is_zero() else max(float(ball.mid()), TINY) for ball in balls]
    after[states] = values
    loose = sum(float(ball.rad()) for ball in balls if ball.rel_accuracy_bits() < 60)
    return AfterStage(after, used, loose + UNDERFLOW, 4 * UNIT_ROUNDOFF)


def _quantile(chains: list[Chain], waits: list[int], share: float) -> int | str:
    """The inputs after which `share` of the runs are on a goal, or "never".

    Each chain starts where the learners stand when its stage begins.
    """
    begins = [0, *accumulate(waits)]
    for chain, following, begin in zip(chains, chains[1:], begins, strict=False):
        if following.initial @ following.goal >= share:
            return begin + TransientSolver(chain, chain.running).quantile(share)
    mature = statistics_of(chains[-1], {}, MarkovOptions(quantile=share)).quantile
    if mature is None:
        raise Uncertified
    return begins[-1] + mature if isinstance(mature, int) else mature


def _on_goal(chains: list[Chain], waits: list[int], inherited: float, times: list[int]) -> Iterator[Chance]:
    """The chance of being on a goal at each of these times, from the chain of the stage in which it falls.

    `inherited` bounds the error in each chain's start.
    """
    begins = [0, *accumulate(waits)]
    for chain, begin, end in zip(chains, begins, [*begins[1:], inf], strict=True):
        if during := [time - begin for time in times if begin <= time < end]:
            yield from TransientSolver(chain, chain.running, inherited).on_goal(during)
