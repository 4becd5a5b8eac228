"""Success and inputs of enumeration. Its chain is a path down its list."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import fsum, sqrt

import numpy as np

from learnability.learners.enumeration import Enumeration
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.engines.markov.chain import UNIT_ROUNDOFF, Chain
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.process import Process, ProcessBuilder, holding_one
from learnability.verify.engines.markov.statistics import PLAIN, MarkovOptions, TargetStatistics
from learnability.verify.engines.markov.targets import analysed, followed, for_each_target
from learnability.verify.engines.markov.transient import Chance

MIN_COMPILED_WORK = 20_000  # targets × grammars from which a compiled loop repays its import


def statistics(problem: Problem[Enumeration], wanted: MarkovOptions = PLAIN) -> list[TargetStatistics]:
    """The figures for each target."""
    if wanted.noise:
        return followed(
            problem, wanted, partial(statistics, problem), process(problem.space, problem.learner)
        )
    order = problem.learner.order(problem.space)
    is_large = len(problem.targets) * len(order) >= MIN_COMPILED_WORK
    in_closed_form = wanted.only_moments or (wanted.suits_batches and is_large)
    task = partial(_solve_target, problem.space, order, problem.accept_supersets, wanted, in_closed_form)
    return for_each_target(problem, partial(problem.executor.map, task, label="targets"))


def _solve_target(
    space: Space,
    order: Indices,
    accept_supersets: bool,
    wanted: MarkovOptions,
    in_closed_form: bool,
    target: int,
) -> TargetStatistics:
    speech, goals = Speech.of(space, target), space.goals(target, accept_supersets)
    if in_closed_form:
        with suppress(Uncertified):
            return _closed_form(order, speech, goals, wanted)
    return analysed(space, lambda _, exact: _chain(order, speech, goals, exact), wanted, target)


def _closed_form(order: Indices, speech: Speech, goals: Mask, wanted: MarkovOptions) -> TargetStatistics:
    """The statistics in closed form, with no subtraction.

    The learner ends on the first grammar that parses all that it hears. If that is no goal, time stops at
    once. Otherwise the inputs are a sum of independent geometric waits, one for each grammar before it.
    """
    inputs = speech.by_class()
    generates = inputs.generates(speech.space)[order]
    end = int(generates.all(axis=1).argmax())
    success = float(goals[order[end]])
    passed = generates[: end if success else 0]
    errors, roundings = inputs.mass(~passed), inputs.roundings
    mean = fsum((1 / errors).tolist())
    found = TargetStatistics({}, success, mean, (roundings + 3) * UNIT_ROUNDOFF)
    if wanted.sd:
        variance = fsum((inputs.mass(passed) / errors / errors).tolist())
        found = replace(found, sd=sqrt(variance), bounds={"sd": (2 * roundings + 4) * UNIT_ROUNDOFF})
    if wanted.conditional and success:
        bounds = found.bounds | {"inputs_if_success": (roundings + 3) * UNIT_ROUNDOFF}
        found = replace(found, inputs_if_success=found.inputs, bounds=bounds)
    if wanted.only_moments:
        return found
    from learnability.verify.families.enumeration.arrival import Arrival

    arrival = Arrival(errors, inputs.mass(passed), roundings)
    if wanted.quantile is not None:
        quantile, error = arrival.quantile(wanted.quantile, 2 * mean) if success else ("never", 0)
        found = replace(found, quantile=quantile, bounds=found.bounds | {"quantile": error})
    if wanted.inputs is None:
        return found
    times = wanted.times
    return found.with_chances(arrival.on_goal(times) if success else [Chance(0.0, 0.0)] * len(times), wanted)


def process(space: Space, learner: Enumeration) -> ProcessBuilder:
    """The learner's process for any speech."""
    return partial(_process, learner.order(space))


def _process(
    order: Indices, speech: Speech, target: int | None = None, accept_supersets: bool = False
) -> Process:
    goals = np.zeros(len(order), np.bool_) if target is None else speech.space.goals(target, accept_supersets)
    return Process([_chain(order, speech, goals, exact=False)], partial(holding_one, np.arange(len(order))))


def _chain(order: Indices, speech: Speech, goals: Mask, exact: bool) -> Chain:
    """The chain in which each grammar but the last is left for the next, on an input that it cannot parse."""
    inputs, head = speech.by_class(exact), np.arange(len(order)) == order[0]
    errors = inputs.mass(~inputs.generates(speech.space)[order[:-1]])
    return Chain(order[:-1], order[1:], errors, head, goals, roundings=inputs.roundings)
