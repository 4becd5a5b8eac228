"""Chains that change on a timetable, one in each SIMD lane: their means, and the chance of being on a goal.

The start is carried through each stage by `uniformization`, whose notation this module uses.

Only the chance of staying put involves a subtraction, and λ is chosen to keep that chance from being small.
Each step then adds a few roundings to the relative error of every chance, however tiny it is. If λ would have
to pass 1, the stage is followed twice, with that chance rounded down and up, and the truth lies in between.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import exp
from typing import NamedTuple

import numpy as np

from learnability.spaces.bits import Floats, Mask
from learnability.verify.engines.markov.batched import kernels
from learnability.verify.engines.markov.batched.kernels import JumpMatrix, LaneMasks
from learnability.verify.engines.markov.batched.simd import LANES, empty_vectors
from learnability.verify.engines.markov.batched.solve import Batch, Layout, Means, unpack_lanes
from learnability.verify.engines.markov.batched.transient import (
    Expansion,
    Recurrence,
    leaving_chances,
    uniformized,
)
from learnability.verify.engines.markov.chain import MAX_RELATIVE_ERROR
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.transient import ROUNDING, Chance
from learnability.verify.engines.markov.uniformization import (
    MIN_RATE,
    TAIL,
    WEIGHT_ROUNDINGS,
    enough_steps,
    step_weights,
)

MIN_STAYING = 0.2  # in X
UNDERFLOW = 1e-290  # more than all the chance that can be lost to it


class StageRates(NamedTuple):
    """The chains of one stage, as `Batch` takes them. The learner is only ever on `allowed` states."""

    layout: Layout
    rates: Floats
    roundings: int
    allowed: Mask


class Carried(NamedTuple):
    """Where the learner stands in each chain, and the inputs that it is expected to have used."""

    chances: Floats
    inputs: Floats
    relative: Floats  # bounds the error in `inputs`, and in each chance
    absolute: Floats  # bounds the sum of the errors in `chances`, beyond `relative`


class StagedBatch:
    """The chains that follow each stage for its wait, and the last for good. It may raise `Uncertified`.

    Time stops on a goal, or where no goal can be reached in the stages that are left. `start` has the chance
    of each state, in one column for all chains or in one for each. The other arguments are those of `Batch`.
    """

    def __init__(
        self,
        stages: Sequence[StageRates],
        waits: Sequence[int],
        goals: LaneMasks,
        start: Floats,
        absorbing: bool = True,
    ):
        self.goals, self.begins, self.batches = goals, [0, *accumulate(waits)], list[Batch]()
        hopeful, starts = goals, np.asarray(start.any(axis=1))
        for layout, rates, roundings, allowed in reversed(stages):
            is_final = absorbing and not self.batches
            batch = Batch(layout, rates, hopeful * allowed, starts, roundings, absorbing=is_final)
            hopeful = np.zeros_like(goals)
            hopeful[batch.kept] = batch.reaches_goal
            self.batches.insert(0, batch)
        chances = unpack_lanes(hopeful) * start
        self.begun = [Carried(chances, np.zeros(LANES), np.full(LANES, ROUNDING), np.zeros(LANES))]
        for batch, wait in zip(self.batches, waits, strict=False):
            self.begun.append(_carry(batch, wait, goals, self.begun[-1]))

    def means(self, accuracy: float = 1) -> list[Means | None]:
        """The success and inputs of each chain with their bound, or None where they are not certified."""
        last, (chances, spent, relative, absolute) = self.batches[-1], self.begun[-1]
        running = chances[last.kept] * unpack_lanes(last.transient)
        later, later_bound, slowest = last.sums_from(running, accuracy / 8)
        on_goal = (chances * unpack_lanes(self.goals)).sum(axis=0)
        success, inputs = on_goal + later[0], spent + later[1]
        in_success = later_bound * np.abs(later[0]) + absolute
        in_inputs = later_bound * np.abs(later[1]) + absolute * (self.begins[-1] + 2 * slowest)
        is_idle = ~(self.begun[0].chances * ~unpack_lanes(self.goals)).any(axis=0)  # time stops at once
        with np.errstate(all="ignore"):
            bounds = np.where(
                is_idle, 0, np.maximum(in_success / np.abs(success), in_inputs / np.abs(inputs))
            )
        bounds = 1.01 * (bounds + relative + (len(chances) + 4) * ROUNDING)
        success = np.where([last.certain >> lane & 1 for lane in range(LANES)], 1, np.minimum(success, 1))
        found = zip(success.tolist(), inputs.tolist(), bounds.tolist(), strict=True)
        return [means if means[2] <= MAX_RELATIVE_ERROR else None for means in found]


class StagedExpansion(NamedTuple):
    """One chain's chance of being on a goal, as an `Expansion` for each stage from the time it `begins`."""

    parts: list[Expansion]
    begins: list[int]
    error: float

    def chance(self, inputs: int) -> float:
        """The chance after so many inputs."""
        stage = bisect_right(self.begins, inputs) - 1
        return self.parts[stage].chance(inputs - self.begins[stage])


class StagedRecurrence:
    """A `Recurrence` for each stage, which begins where the stages before it leave the learner."""

    def __init__(self, staged: StagedBatch, plain: bool = False):
        self.begins, self.inherited = staged.begins, staged.begun[-1].relative + staged.begun[-1].absolute
        self.parts = [
            Recurrence(batch, plain, begun.chances[batch.kept], staged.goals[batch.kept])
            for batch, begun in zip(staged.batches, staged.begun, strict=True)
        ]

    def stepped(self, lane: int, times: list[int]) -> list[Chance]:
        """See `Recurrence.stepped`."""
        found = list[Chance]()
        for part, begin, end in zip(self.parts, self.begins, [*self.begins[1:], times[-1] + 1], strict=True):
            if during := [time - begin for time in times if begin <= time < end]:
                found += part.stepped(lane, during)
        return [Chance(value, error + self.inherited.item(lane)) for value, error in found]

    def expansion(self, lane: int, horizon: int) -> StagedExpansion:
        """See `Recurrence.expansion`."""
        begins = [begin for begin in self.begins if begin <= horizon]
        spans = zip(self.parts, begins, [*begins[1:], horizon], strict=False)
        parts = [part.expansion(lane, end - begin) for part, begin, end in spans]
        return StagedExpansion(parts, begins, max(part.error for part in parts) + self.inherited.item(lane))


def _carry(batch: Batch, wait: int, goals: LaneMasks, before: Carried) -> Carried:
    """Carry the learner through a stage. The batch's own goals are the states that matter afterwards."""
    leaving = leaving_chances(batch)
    rate = min(max(float(leaving.max(initial=0)) / (1 - MIN_STAYING), MIN_RATE), 1.0)
    steps = enough_steps(wait, rate)
    in_staying = (batch.roundings + batch.max_terms + 6) * ROUNDING
    from_staying = 1.001 * steps * in_staying / MIN_STAYING
    relative = (
        from_staying
        + (steps * (batch.roundings + batch.max_terms + 4 + WEIGHT_ROUNDINGS) + len(goals) + 8) * ROUNDING
    )
    if relative > MAX_RELATIVE_ERROR:
        raise Uncertified
    moves, staying = uniformized(batch, leaving / rate)
    start, running = before.chances[batch.kept], batch.reaches_goal & ~goals[batch.kept]
    weights, hopeful = step_weights(wait, rate), unpack_lanes(batch.reaches_goal)
    if rate < 1:
        chances, moved = _mixed(moves, staying, running, start, weights)
        absolute = np.zeros(LANES)
    else:
        slack = in_staying * (leaving > 0)
        chances, moved = _mixed(moves, staying + slack, running, start, weights)
        least, least_moved = _mixed(moves, np.maximum(staying - slack, 0), running, start, weights)
        absolute = (np.maximum(chances - least * (1 + from_staying), 0) * hopeful).sum(axis=0)
        relative += ((moved - least_moved) / np.maximum(least_moved, UNDERFLOW)).max()
    if steps < wait:  # the tail is no more hopeful than the result, since hope that is lost never returns
        absolute += 2 * exp(-TAIL) / wait * (chances * hopeful).sum(axis=0)
    after = np.zeros_like(before.chances)
    after[batch.kept] = chances * unpack_lanes(batch.goals)
    return Carried(
        after,
        before.inputs + moved / rate,
        before.relative + relative,
        before.absolute + absolute + UNDERFLOW,
    )


def _mixed(
    moves: JumpMatrix, staying: Floats, running: LaneMasks, start: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """The mean of Xᵏ `start` over k with these weights, and that of the steps made from `running` states."""
    last, spare, mean, term = empty_vectors(4, len(start))
    last[:], spare[:], mean[:] = start, 0, weights[0] * start
    sums = np.empty((len(weights), 2, LANES))
    sums[0, 0] = (start * unpack_lanes(running)).sum(axis=0)
    for step, weight in enumerate(weights[1:].tolist(), 1):
        kernels.recur(moves, staying, running, last, spare, 0.0, sums[step : step + 1])
        last, spare = spare, last
        if weight:
            mean += np.multiply(last, weight, out=term)
    beyond = np.cumsum(weights[::-1])[::-1][1:]  # the chance of more than k steps
    return mean, np.asarray(beyond @ sums[:-1, 0])
