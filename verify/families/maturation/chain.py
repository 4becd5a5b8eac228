"""Success and inputs under a schedule's own times.

The chances of being on each grammar are carried through the stages, and are then the start of the mature
learner's chain. Time stops on a goal, or where no goal can be reached in the stages that are left.

In floating point, only the chance of staying put involves a subtraction. If it is never small, each input
adds a few roundings to the relative error of every chance. Otherwise an input puts an error of at most δ on
each unit of chance that is still running, and later inputs do not enlarge it, so the total is at most δ
times the expected inputs. Where the bound is too large, the matrix is squared in ball arithmetic.
"""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import inf, lcm, log10
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnability.learners.maturation import Maturational, Stage
from learnability.spaces.bits import Mask
from learnability.spaces.errors import LimitError
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.absorption import AbsorptionSolver, Number
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR, UNIT_ROUNDOFF, Chain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics, statistics_of
from learnability.verify.engines.markov.targets import for_each_target
from learnability.verify.engines.markov.transient import TransientSolver
from learnability.verify.families.maturation.waits import one_input
from learnability.verify.families.search.transitions import chain_for

STEPPED = 100_000  # the most inputs that are taken one at a time
SQUARED = 400  # the most grammars in a matrix that is squared
TINY = 1e-300  # stands for any smaller chance that is not 0
UNDERFLOW = 1e-290  # more than all the chance that can be lost to it, or gained by TINY
DIGITS = 2500  # the most that waiting may add to an exact fraction


class Carried(NamedTuple):
    """Where the learner stands after a stage, and the inputs that it is expected to have used in it."""

    chances: NDArray[Any]
    inputs: Number
    absolute: float = 0.0  # bounds the sum of the errors in `chances`, beyond `relative`
    relative: float = 0.0  # bounds the error in `inputs`, and in each chance


def statistics(problem: Problem[Maturational], wanted: MarkovOptions | None = None) -> list[TargetStatistics]:
    """The figures for each target."""
    wanted = wanted or MarkovOptions()
    space, learner = problem.space, problem.learner
    task = partial(_target, learner.stages(space), learner.starts(space), problem.accept_supersets, wanted)
    return for_each_target(problem, partial(problem.executor.map, task, label="targets"))


def _target(
    stages: list[Stage], starts: Mask, accept_supersets: bool, wanted: MarkovOptions, target: int
) -> TargetStatistics:
    waits = [stage.wait for stage in stages if stage.wait]
    for fractions in [True] if wanted.exact else [False, True]:
        with suppress(Uncertified):
            return _timed(
                _chains(stages, starts, target, accept_supersets, fractions), waits, wanted, fractions
            )
    return TargetStatistics({}, None, None, None)


def _chains(
    stages: list[Stage], starts: Mask, target: int, accept_supersets: bool, fractions: bool
) -> list[Chain]:
    """A chain for each stage."""
    chains = [chain_for(stages[-1].moves, target, starts, accept_supersets, fractions)]
    hopeful = chains[0].goal | ~chains[0].stopped
    for stage in reversed(stages[:-1]):
        chain = chain_for(stage.moves, target, starts, accept_supersets, fractions)
        hopeful = chain.reaching(hopeful, chain.moving)
        chains.insert(0, replace(chain, end=~hopeful))
    return chains


def _timed(chains: list[Chain], waits: list[int], wanted: MarkovOptions, fractions: bool) -> TargetStatistics:
    starts, carry = chains[0].start, partial(_squared, exact=wanted.exact) if fractions else _stepped
    stages = [Carried(starts * (Fraction(1, int(starts.sum())) if wanted.exact else 1 / starts.sum()), 0)]
    for chain, wait in zip(chains, waits, strict=False):
        stages.append(carry(chain, wait, stages[-1].chances))
    begun = [replace(chain, start=stage.chances) for chain, stage in zip(chains, stages, strict=True)]
    mature = AbsorptionSolver(begun[-1], wanted.exact).solution
    if mature.success is None or mature.inputs is None or mature.inputs_from is None:
        raise Uncertified
    inputs, bound = sum(stage.inputs for stage in stages) + mature.inputs, mature.error_bound or 0.0
    if absolute := sum(stage.absolute for stage in stages):
        certain = begun[-1 if fractions else 0]  # the last chain whose start is 0 only where it truly is
        hopeless = not certain.start[certain.goal | ~certain.stopped].any()
        if not (hopeless or mature.success):
            raise Uncertified
        later = sum(waits) + mature.inputs_from.max()
        bound += absolute * max(0 if hopeless else 2 / mature.success, 2 * later / inputs if inputs else 0)
    if not wanted.exact:
        bound = 1.01 * (
            bound + 2 * sum(stage.relative for stage in stages) + (len(stages) + 4) * UNIT_ROUNDOFF
        )
    if not bound <= MAX_RELATIVE_ERROR:
        raise Uncertified
    found = TargetStatistics({}, mature.success, inputs if wanted.exact else float(inputs), float(bound))
    return _with_course(found, begun, waits, wanted)


def _stepped(chain: Chain, wait: int, chances: NDArray[Any]) -> Carried:
    """One input at a time, in floating point."""
    if wait > STEPPED:
        raise Uncertified
    step, visits = one_input(chain, chain.running).T.tocsr(), np.zeros(len(chain))
    for _ in range(wait):
        visits += chances
        chances = step @ chances
    inputs = float(visits[~chain.stopped].sum())
    delta = 2 * (chain.roundings + int(np.bincount(chain.source).max(initial=0)) + 3) * UNIT_ROUNDOFF
    relative, stay = delta * wait / 2 + len(chain) * UNIT_ROUNDOFF, float(step.diagonal().min())
    if stay >= 0.25:
        return Carried(chances, inputs, UNDERFLOW, relative * (1 + 1 / stay))
    return Carried(chances, inputs, delta * inputs + UNDERFLOW, relative)


def _squared(chain: Chain, wait: int, chances: NDArray[Any], exact: bool) -> Carried:
    """By a power of the matrix, in fractions or in balls. One more state counts the inputs."""
    from flint import arb_mat, ctx, fmpq, fmpq_mat

    entries = np.flatnonzero(chain.running).tolist()
    states = np.union1d(
        np.flatnonzero(chances), np.r_[chain.source[entries], chain.destination[entries]]
    ).tolist()
    digits = wait * log10(lcm(*(rate.denominator for rate in chain.probability[entries])))
    if exact and (len(states) > SQUARED or digits > DIGITS):
        raise LimitError(
            f"exact fractions are limited to {SQUARED} grammars and {DIGITS:,} digits in a stage, and this "
            f"has {len(states):,} and {digits:,.0f}. Use an earlier time, like @20, or leave out --exact."
        )
    if len(states) > SQUARED:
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
        return Carried(after, inputs)
    with ctx.workprec(192):
        balls = (arb_mat(before) * arb_mat(step) ** wait).entries()
    *values, used = [0.0 if ball.is_zero() else max(float(ball.mid()), TINY) for ball in balls]
    after[states] = values
    loose = sum(float(ball.rad()) for ball in balls if ball.rel_accuracy_bits() < 60)
    return Carried(after, used, loose + UNDERFLOW, 4 * UNIT_ROUNDOFF)


def _with_course(
    found: TargetStatistics, begun: list[Chain], waits: list[int], wanted: MarkovOptions
) -> TargetStatistics:
    """The figures with the quantile and the curve, each taken from the stage in which it falls."""
    begins = [0, *accumulate(waits)]
    if wanted.quantile is not None:
        quantile: int | str | None
        stage = next(
            (k for k, c in enumerate(begun[1:]) if c.initial @ c.goal >= wanted.quantile), len(waits)
        )
        try:
            if stage < len(waits):
                quantile = TransientSolver(begun[stage], begun[stage].running).quantile(wanted.quantile)
            else:
                quantile = statistics_of(begun[-1], {}, MarkovOptions(quantile=wanted.quantile)).quantile
        except Uncertified:
            quantile = None
        found = replace(
            found,
            quantile=quantile + begins[stage] if isinstance(quantile, int) else quantile,
            unknown=["quantile"] * (quantile is None),
        )
    if wanted.inputs is None:
        return found
    curve: list[tuple[int, float]] = []
    try:
        for chain, begin, end in zip(begun, begins, [*begins[1:], inf], strict=True):
            if times := [time for time in wanted.times if begin <= time < end]:
                chances = TransientSolver(chain, chain.running).on_goal([time - begin for time in times])
                curve += zip(times, chances, strict=True)
    except Uncertified:
        return replace(found, unknown=[*found.unknown, "on_goal"])
    return replace(found, on_goal=curve[-1][1], curve=curve if wanted.curve else None)
