"""Success and inputs of a deductive learner, from the Markov chain of its beliefs.

Time stops when only goals remain, or when the learner can go no further. A wait is folded into the
state that it is spent in: if each input leaves that state with chance q, the learner stalls there with
chance (1 − q)ᵂ, after (1 − (1 − q)ᵂ) / q inputs on average. Rates with the same exits and the same mean
stay give the same success and mean inputs, though not the same spread.
"""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import partial

import numpy as np

from learnability.learners.deductive import Deductive
from learnability.spaces.errors import InputError
from learnability.spaces.limits import within
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.exploration import Exploration
from learnability.verify.engines.markov.statistics import (
    PLAIN,
    MarkovOptions,
    TargetStatistics,
    statistics_of,
)
from learnability.verify.engines.markov.targets import for_each_target
from learnability.verify.families.deduction import lattice
from learnability.verify.families.deduction.belief_process import Course, State

NEGLIGIBLE = Decimal("1e-100")
EXACT_WAIT = 1_000  # a fraction gains digits with each input of the wait


def scope(problem: Problem[Deductive]) -> list[str]:
    """What the figures are limited to."""
    if not problem.learner.stalled:
        return []
    wait = f"it stalls after {problem.learner.patience:,} inputs without news"
    return [f"{wait}, and in floating point a chance of that below {NEGLIGIBLE:e} counts as 0"]


def statistics(problem: Problem[Deductive], wanted: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """The figures for each target."""
    learner = problem.learner
    if wanted.exact and learner.stalled and learner.patience > EXACT_WAIT:
        raise InputError(
            f"--exact takes a wait of at most {EXACT_WAIT:,}. Lower the wait, or leave out --exact."
        )
    learner.observer(problem.space)  # built once, before the work is shared out
    task = partial(_figures, problem, wanted)
    return for_each_target(problem, partial(problem.executor.map, task, label="targets"))


def _figures(problem: Problem[Deductive], wanted: MarkovOptions, target: int) -> TargetStatistics:
    course = Course(problem.learner, problem.space, target, problem.goals(target))
    noisy = chain_for(replace(course, noise=wanted.noise)) if wanted.noise else None
    return statistics_of(chain_for(course, wanted.exact), problem.space.grammar(target), wanted, noisy)


def chain_for(course: Course, exact: bool = False) -> Chain:
    """The states that the learner can reach, from its start."""
    if not exact and lattice.suits(course):
        return lattice.lattice_chain(course)

    def successors(state: State) -> Iterable[tuple[State, Fraction | float]]:
        return () if course.has_learned(state) else _rates(course, state, exact)

    def check(found: Sized) -> None:
        within("states of a deductive learner", len(found), "Use simulate, or a lower threshold.")

    found = Exploration([course.start], successors, check)
    states, source = found.states, found.source
    chain = Chain(
        source,
        found.destination,
        np.array(found.labels, object if exact else np.float64),
        np.arange(len(states)) == 0,
        np.array([course.has_learned(state) for state in states]),
        roundings=4,
    )
    walking = np.array([state.mode == "walk" for state in states])
    return replace(chain, end=~np.isin(np.arange(len(states)), source) | (walking & chain.stopped))


def _rates(course: Course, state: State, exact: bool) -> Iterator[tuple[State, Fraction | float]]:
    exits, stalls = course.exits(state), course.stalls(state)
    for following, weight in exits.items():
        yield following, Fraction(weight, course.total) if exact else float(weight / course.total)
    if stalls:
        rate = _stalling(Fraction(sum(exits.values()), course.total), course.learner.patience, exact)
        yield from ((following, rate / len(stalls)) for following in stalls if rate)


def _stalling(leaving: Fraction, wait: int, exact: bool) -> Fraction | float:
    """The chance of stalling in a state, divided by the mean stay there."""
    if not leaving:
        return Fraction(1, wait) if exact else 1 / wait
    if exact:
        return leaving * (quiet := (1 - leaving) ** wait) / (1 - quiet)
    with localcontext(prec=400):  # more digits than any float's smallness can cancel
        chance = Decimal(leaving.numerator) / leaving.denominator
        silent = (1 - chance) ** wait
        return float(chance * silent / (1 - silent)) if silent > NEGLIGIBLE else 0.0
