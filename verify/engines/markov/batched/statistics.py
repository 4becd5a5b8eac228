"""The statistics of the chains of a batch. One that falls short of any bound is left to another solver."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import log1p

from learnability.verify.engines.markov.batched.solve import Batch, Means
from learnability.verify.engines.markov.batched.transient import Recurrence
from learnability.verify.engines.markov.linear_system import Uncertified
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics, is_reached
from learnability.verify.engines.markov.transient import Chance, quantile_error

MOMENT_ACCURACY = 1 / 8  # a variance is a difference, so its terms need a smaller error
MAX_STEPPED = 128  # the inputs that are taken one at a time, which keeps early, tiny chances accurate
MAX_ERROR = 1e-6  # in a chance of being on a goal


def batch_statistics(
    build: Callable[[list[int]], Batch | None], options: MarkovOptions, targets: list[int]
) -> list[TargetStatistics | None]:
    """The statistics of the targets whose chains `build` puts in one batch, or None for the uncertified."""
    found: list[TargetStatistics | None] = [None] * len(targets)
    if (batch := build(targets)) is None:
        return found
    wants_moments = options.sd or options.conditional
    all_means = batch.means(MOMENT_ACCURACY if wants_moments else 1)
    if wants_moments:
        moments, bounds = (each.T.tolist() for each in batch.second_moments(MOMENT_ACCURACY))
    if options.quantile is not None or options.inputs is not None:
        late = Recurrence(batch)
    if options.inputs is not None:
        early = Recurrence(batch, plain=True)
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


def _chances(early: Recurrence, late: Recurrence, lane: int, times: list[int]) -> list[Chance]:
    """One chain's chance of being on a goal at each of these times."""
    stepped = [time for time in times if time <= MAX_STEPPED]
    chances = early.stepped(lane, stepped) if stepped else []
    if later := times[len(stepped) :]:
        expansion = late.expansion(lane, later[-1])
        chances += [Chance(expansion.chance(time), expansion.error) for time in later]
    if not chances[-1].error <= MAX_ERROR:
        raise Uncertified
    return [Chance(min(max(value, 0.0), 1.0), error) for value, error in chances]


def _quantile(recurrence: Recurrence, lane: int, means: Means, share: float) -> tuple[int | str, int]:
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
