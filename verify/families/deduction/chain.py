"""Success and inputs of a deductive learner, from the Markov chain of its beliefs.

Time stops when only goals remain, or when the learner can go no further. A wait is folded into the
state that it is spent in: if each input leaves that state with chance q, the learner stalls there with
chance (1 − q)ᵂ, after (1 − (1 − q)ᵂ) / q inputs on average. Rates with the same exits and the same mean
stay give the same success and mean inputs, though not the same spread. So the chance of being on
a goal at a given time comes from the learner's process, in which the wait is a timeout.
"""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import partial
from statistics import median_low

import numpy as np
from scipy.sparse import csr_array

from learnability.learners.deductive import Belief, Deductive
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.limits import LIMITS, within
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.absorption import EXACT_STATES
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.exploration import Exploration
from learnability.verify.engines.markov.process import Process, ProcessBuilder, Timeout, holding
from learnability.verify.engines.markov.statistics import (
    PLAIN,
    MarkovOptions,
    TargetStatistics,
    statistics_of,
)
from learnability.verify.engines.markov.targets import followed, for_each_target
from learnability.verify.families.deduction import lattice
from learnability.verify.families.deduction.belief_process import BeliefProcess, BeliefState

NEGLIGIBLE = Decimal("1e-100")
MAX_EXACT_WAIT = 1_000  # a fraction gains digits with each input of the wait
SAMPLE_SIZE = 5  # targets whose median work stands for that of each of the others
TOTAL_WORK = "states × kinds of input over all targets"


def scope(problem: Problem[Deductive]) -> list[str]:
    """The assumptions under which the statistics hold, in words."""
    if not problem.learner.stalled:
        return []
    wait = f"it stalls after {problem.learner.patience:,} inputs without news"
    return [f"{wait}, and in floating point a chance of that below {NEGLIGIBLE:e} counts as 0"]


def statistics(problem: Problem[Deductive], options: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """Success, inputs and the other statistics that are asked for, for each target."""
    learner = problem.learner
    if options.exact and learner.stalled and learner.patience > MAX_EXACT_WAIT:
        raise InputError(
            f"--exact takes a wait of at most {MAX_EXACT_WAIT:,}. Lower the wait, or leave out --exact."
        )
    if options.noise or (learner.stalled and options.inputs is not None):
        return followed(problem, options, partial(statistics, problem), process(problem.space, learner))
    learner.observer(problem.space)  # built once, before the work is shared out
    return for_each_target(problem, partial(_solve_sample_first, problem, options))


def _solve_sample_first(
    problem: Problem[Deductive], options: MarkovOptions, targets: list[int]
) -> list[TargetStatistics]:
    """Solve a few of the targets before the others, so that a job past the limits is refused early.

    The states can be exponentially many, and are counted only by finding them. The sample runs from the
    target with the most classes of forms, which is likeliest to have too many, to that with the fewest.
    """
    threads = options == PLAIN and lattice.suits(problem.learner, problem.space)
    solve = partial(problem.executor.map, partial(_target_statistics, problem, options), threads=threads)
    ranked = sorted(targets, key=lambda target: -np.count_nonzero(problem.space.heard(target)))
    ranks = np.unique(np.linspace(0, len(targets) - 1, SAMPLE_SIZE, dtype=int))
    sample = [ranked[rank] for rank in ranks]
    solved = dict(zip(sample, solve(sample, label="first targets"), strict=True))
    if others := [target for target in targets if target not in solved]:
        _require_little_work(len(targets), [work for _, work in solved.values()])
        solved |= zip(others, solve(others, label="targets"), strict=True)
    return [solved[target][0] for target in targets]


def _require_little_work(targets: int, sampled: list[int]) -> None:
    """Refuse so many targets if the work on a sample of them suggests that they would pass the limit."""
    estimate = targets * median_low(sampled)
    if estimate > LIMITS[TOTAL_WORK]:
        raise LimitError(
            f"judging by {len(sampled)} targets, this would take about {estimate:,} {TOTAL_WORK}, "
            f"and the limit is {LIMITS[TOTAL_WORK]:,}. Use simulate, or fewer targets."
        )


def _target_statistics(
    problem: Problem[Deductive], options: MarkovOptions, target: int
) -> tuple[TargetStatistics, int]:
    """The statistics of one target, and the work that they took: its states times its kinds of input."""
    beliefs = BeliefProcess(problem.learner, Speech.of(problem.space, target), problem.goals(target))
    if options == PLAIN and _suits_lattice(beliefs):
        from learnability.verify.engines.markov.acyclic import acyclic_means

        chain, values = lattice.lattice_chain(beliefs)
        order = np.argsort(np.bitwise_count(values).sum(axis=1))  # each move drops a value
        if means := acyclic_means(chain, order):
            return TargetStatistics({}, *means), len(chain) * len(beliefs.weights)
    chain = chain_for(beliefs, options.exact)
    return statistics_of(chain, problem.space.grammar(target), options), len(chain) * len(beliefs.weights)


def process(space: Space, learner: Deductive) -> ProcessBuilder:
    """The learner's process for any speech."""
    learner.observer(space)  # built once, before the work is shared out
    return partial(_process, learner)


def _process(
    learner: Deductive, speech: Speech, target: int | None = None, accept_supersets: bool = False
) -> Process:
    space = speech.space
    goals = np.zeros(len(space), np.bool_) if target is None else space.goals(target, accept_supersets)
    beliefs = BeliefProcess(learner, speech, goals, noisy=True)
    if lattice.suits(learner, space):
        chain, values = lattice.lattice_chain(beliefs)
        states = [BeliefState("deduce", Belief(int.from_bytes(row.tobytes(), "little"))) for row in values]
        return Process([chain], partial(_holdings, beliefs, states))

    def successors(state: BeliefState) -> Iterator[tuple[BeliefState, float]]:
        """Each move with its chance per input, and each stall with NaN."""
        if not beliefs.has_learned(state):
            yield from ((new, float(weight / beliefs.total)) for new, weight in beliefs.exits(state).items())
            yield from ((new, np.nan) for new in beliefs.stalls(state))

    found = Exploration([beliefs.start], successors, _require_few)
    chances = np.array(found.labels, np.float64)
    stalls, start = np.isnan(chances), np.arange(len(found)) == 0
    on_goals = np.array([beliefs.is_on_goals(state) for state in found.states])
    chain = Chain(found.source[~stalls], found.destination[~stalls], chances[~stalls], start, on_goals)
    timeout = Timeout(learner.patience, found.source[stalls], found.destination[stalls])
    return Process(
        [chain], partial(_holdings, beliefs, found.states), timeout=timeout if stalls.any() else None
    )


def _holdings(beliefs: BeliefProcess, states: list[BeliefState]) -> "csr_array[np.bool_]":
    """The grammars that remain in each state, or the one that the learner has picked."""
    cubes = beliefs.observer.cubes
    held = [
        np.flatnonzero(cubes.mask(state.belief.values))
        if state.grammar is None
        else np.array([state.grammar])
        for state in states
    ]
    return holding(held, len(beliefs.space))


def _require_few(states: Sized) -> None:
    within("states of a deductive learner", len(states), "Use simulate, or a lower threshold.")


def _suits_lattice(process: BeliefProcess) -> bool:
    """Whether the compiled loop can build the chain, with the few roundings that it states."""
    return lattice.suits(process.learner, process.space) and process.total <= lattice.MAX_TOTAL


def chain_for(process: BeliefProcess, exact: bool = False) -> Chain:
    """The Markov chain on the states that the learner can reach from its start."""
    if not exact and _suits_lattice(process):
        return lattice.lattice_chain(process)[0]

    transient = 0  # counted here so that too many are refused before all are found

    def successors(state: BeliefState) -> Iterable[tuple[BeliefState, Fraction | float]]:
        nonlocal transient
        rates = [] if process.has_learned(state) else list(_rates(process, state, exact))
        if exact and rates and state.mode != "walk":
            transient += 1
            within(EXACT_STATES, transient, "Leave out --exact.")
        return rates

    found = Exploration([process.start], successors, _require_few)
    states, source = found.states, found.source
    chain = Chain(
        source,
        found.destination,
        np.array(found.labels, object if exact else np.float64),
        np.arange(len(states)) == 0,
        np.array([process.has_learned(state) for state in states]),
        roundings=4,
    )
    walking = np.array([state.mode == "walk" for state in states])
    return replace(chain, end=~np.isin(np.arange(len(states)), source) | (walking & chain.stopped))


def _rates(
    process: BeliefProcess, state: BeliefState, exact: bool
) -> Iterator[tuple[BeliefState, Fraction | float]]:
    """The states that can follow this one, each with its chance per input."""
    exits, stalls = process.exits(state), process.stalls(state)
    for following, weight in exits.items():
        yield following, Fraction(weight, process.total) if exact else float(weight / process.total)
    if stalls:
        rate = _stalling_rate(Fraction(sum(exits.values()), process.total), process.learner.patience, exact)
        if rate:
            for following in stalls:
                yield following, rate / len(stalls)


def _stalling_rate(leaving: Fraction, wait: int, exact: bool) -> Fraction | float:
    """The chance of stalling in a state, divided by the mean stay there."""
    if not leaving:
        return Fraction(1, wait) if exact else 1 / wait
    if exact:
        quiet = (1 - leaving) ** wait
        return leaving * quiet / (1 - quiet)
    with localcontext(prec=400):  # more digits than any float's smallness can cancel
        chance = Decimal(leaving.numerator) / leaving.denominator
        silent = (1 - chance) ** wait
        return float(chance * silent / (1 - silent)) if silent > NEGLIGIBLE else 0.0
