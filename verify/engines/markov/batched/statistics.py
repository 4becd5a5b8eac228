"""The statistics of the chains of a batch. One that falls short of any bound is left to another solver."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import log1p
from typing import TypeAlias, TypeVar

from learnability.verify.engines.markov.batched.simd import LANES
from learnability.verify.engines.markov.batched.solve import Batch, Means
from learnability.verify.engines.markov.batched.stages import StagedBatch, StagedRecurrence
from learnability.verify.engines.markov.batched.transient import Recurrence
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.statistics import PLAIN, MarkovOptions, TargetStatistics, is_reached
from learnability.verify.engines.markov.transient import Chance, quantile_error
from learnability.verify.parallel.executor import Executor

MOMENT_ACCURACY = 1 / 8  # a variance is a difference, so its terms need a smaller error
MAX_STEPPED = 128  # the inputs that are taken one at a time, which keeps early, tiny chances accurate
MAX_ERROR = 1e-6  # in a chance of being on a goal
Builder: TypeAlias = Callable[[list[int]], Batch | StagedBatch | None]  # the chains of some targets
AnyRecurrence: TypeAlias = Recurrence | StagedRecurrence
Found = TypeVar("Found")


def statistics_in_batches(
    executor: Executor, build: Builder, options: MarkovOptions, targets: list[int]
) -> dict[int, TargetStatistics]:
    """The statistics of those of the targets for which they can be certified."""
    if options.quantile is not None:  # a batch takes as long as its slowest chain, so slow ones go together
        means = statistics_in_batches(executor, build, PLAIN, targets)
        targets = sorted(means, key=lambda target: -(means[target].inputs or 0))
    return _in_batches(executor, partial(batch_statistics, build, options), targets, "targets")


def curves_in_batches(
    executor: Executor, build: Builder, times: list[int], targets: list[int]
) -> dict[int, list[Chance]]:
    """The chance of being on a goal at these times, for those of the targets for which it has a bound."""
    return _in_batches(executor, partial(_batch_curves, build, times), targets, "following")


def _in_batches(
    executor: Executor, task: Callable[[list[int]], list[Found | None]], targets: list[int], label: str
) -> dict[int, Found]:
    batched = [targets[first : first + LANES] for first in range(0, len(targets), LANES)]
    found = [each for part in executor.map(task, batched, label=label, threads=True) for each in part]
    return {target: each for target, each in zip(targets, found, strict=True) if each}


def _batch_curves(build: Builder, times: list[int], targets: list[int]) -> list[list[Chance] | None]:
    found: list[list[Chance] | None] = [None] * len(targets)
    if (batch := _built(build, targets)) is not None:
        early, late = _recurrence(batch, plain=True), _recurrence(batch)
        for lane in range(len(targets)):
            with suppress(Uncertified):
                found[lane] = _chances(early, late, lane, times)
    return found


def _built(build: Builder, targets: list[int]) -> Batch | StagedBatch | None:
    with suppress(Uncertified):
        return build(targets)
    return None


def _recurrence(batch: Batch | StagedBatch, plain: bool = False) -> AnyRecurrence:
    return Recurrence(batch, plain) if isinstance(batch, Batch) else StagedRecurrence(batch, plain)


def batch_statistics(
    build: Builder, options: MarkovOptions, targets: list[int]
) -> list[TargetStatistics | None]:
    """The statistics of the targets whose chains `build` puts in one batch, or None for the uncertified."""
    found: list[TargetStatistics | None] = [None] * len(targets)
    if (batch := _built(build, targets)) is None:
        return found
    wants_moments = options.sd or options.conditional
    all_means = batch.means(MOMENT_ACCURACY if wants_moments else 1)
    if wants_moments:
        assert isinstance(batch, Batch)
        moments, bounds = (each.T.tolist() for each in batch.second_moments(MOMENT_ACCURACY))
    if options.quantile is not None or options.inputs is not None:
        late = _recurrence(batch)
    if options.inputs is not None:
        early = _recurrence(batch, plain=True)
    for lane, means in enumerate(all_means[: len(targets)]):
        if means is None:
            continue
        with suppress(Uncertified):
            each = TargetStatistics({}, *means)
            if wants_moments:
                each = each.with_moments(moments[lane], bounds[lane], options)
            if options.quantile is not None:
                quantile, error = _quantile(late, lane, means, options.quantile)
                each = replace(each, quantile=quantile, bounds=each.bounds | {"quantile": error})
            if options.inputs is not None:
                each = each.with_chances(_chances(early, late, lane, options.times), options)
            found[lane] = each
    return found


def _chances(early: AnyRecurrence, late: AnyRecurrence, lane: int, times: list[int]) -> list[Chance]:
    """One chain's chance of being on a goal at each of these times."""
    stepped = [time for time in times if time <= MAX_STEPPED]
    chances = early.stepped(lane, stepped) if stepped else []
    if later := times[len(stepped) :]:
        expansion = late.expansion(lane, later[-1])
        chances += [Chance(expansion.chance(time), expansion.error) for time in later]
    if not chances[-1].error <= MAX_ERROR:
        raise Uncertified
    return [Chance(min(max(value, 0.0), 1.0), error) for value, error in chances]


def _quantile(recurrence: AnyRecurrence, lane: int, means: Means, share: float) -> tuple[int | str, int]:
    """The fewest inputs after which `share` of the runs are on a goal, and by how many it may be off."""
    success, inputs, bound = means
    if not is_reached(Fraction(str(share)), success, bound):
        return "never", 0
    horizon = 16 + int(-inputs * log1p(-share / success))  # as if the inputs were exponentially distributed
    while True:
        horizon += horizon // 8
        expansion = recurrence.expansion(lane, horizon)
        if not expansion.error <= MAX_ERROR:
            raise Uncertified
        if expansion.chance(horizon) - 2 * expansion.error > share:
            break
    # The slack is for a share that is reached exactly. No later time is looked at than the horizon.
    quantile = bisect_left(range(horizon), share * (1 - 1e-13), key=expansion.chance)

    def on_goal(times: list[int]) -> Iterator[Chance]:
        return (Chance(expansion.chance(min(time, horizon)), expansion.error) for time in times)

    return quantile, quantile_error(on_goal, quantile, share)
