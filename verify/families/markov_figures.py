"""The figures of `markov` that look closely at the hardest target, and so take more work on its chain."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import ceil

from learnability.spaces.errors import InputError
from learnability.spaces.grammars import label
from learnability.verify.core.figures import Curves, Plot, Points
from learnability.verify.engines.markov.results import ON_GOAL, Markov, difficulty
from learnability.verify.engines.markov.statistics import MarkovOptions, StartStatistics, TargetStatistics
from learnability.verify.families.registry import analysis_of

MAX_NAMED_STARTS, MAX_FAINT_STARTS = 8, 200
MAX_INPUTS = 10**15
LONG = 10_000  # inputs, beyond which a linear axis would hide the early part of a curve


def hardest_target_figures(result: Markov) -> Iterator[Plot]:
    """For the target that the first learner finds hardest: its curves, its starts, and the family's graph."""
    if result.problem is None or result.verdict == "unknown":
        return
    targets, per_start = result.targets, result.options.per_start
    hardest = min(range(len(targets)), key=lambda n: difficulty(targets[n].success, targets[n].inputs))
    name = label(targets[hardest].target)
    if len(targets) > 1:
        name += f", the hardest target for {result.learner}"
    is_drawn = result.options.curve and len(targets) == 1  # its curve is then the mean
    if per_start or not is_drawn:
        inputs = result.options.inputs if result.options.curve else _horizon(result, hardest)
        options = MarkovOptions(inputs=inputs, curve=True, per_start=per_start, start_curves=per_start)
        chart = partial(Curves, x="inputs", y=ON_GOAL, log=not result.options.curve and (inputs or 0) > LONG)
        found = dict(_statistics(result, hardest, options))
        if result.options.noise:
            name += ", without noise"
        curves = {learner: each.curve for learner, each in found.items() if each.curve}
        if curves and not is_drawn:
            yield chart("hardest", f"Convergence on {name}.", lines=curves)
        starts = {learner: ranked for learner, each in found.items() if (ranked := _worst_first(each))}
        if result.learner in starts:
            title = f"Convergence of {result.learner} on {name}, from each start."
            yield _with_starts(chart("starts", title, lines={}), starts[result.learner])
        if starts:
            worst = {
                f"{learner} from {own[0].label()}": own[0].curve or [] for learner, own in starts.items()
            }
            yield chart("worst-start", f"Convergence on {name}, from the worst start.", lines=worst)
    if graph := analysis_of(result.problem.learner).graph(
        result.problem, int(result.problem.targets[hardest])
    ):
        yield graph


def _horizon(result: Markov, position: int) -> int:
    """A round number of inputs by which every learner's curve for a target has nearly levelled off."""
    means = [each.targets[position].inputs for each in result.learners]
    means += [start.inputs for each in result.learners for start in each.targets[position].starts or []]
    # Runs that fail at once can hide how long the others take.
    conditional = _statistics(result, position, MarkovOptions(conditional=True))
    means += [found.inputs_if_success for _, found in conditional]
    slowest = max(float(min(mean or 0, MAX_INPUTS)) for mean in means)
    return min(MAX_INPUTS, 50 * ceil(max(1.0, slowest) / 10))


def _statistics(
    result: Markov, position: int, options: MarkovOptions
) -> Iterator[tuple[str, TargetStatistics]]:
    """One target's statistics, for each learner that has a curve and is within the limits."""
    for each in result.learners:
        if each.problem and "curve" in (analysis := analysis_of(each.problem.learner)).measures():
            alone = replace(each.problem, targets=each.problem.targets[[position]])
            try:
                yield each.learner, analysis.statistics(alone, options)[0]
            except InputError:
                continue


def _worst_first(target: TargetStatistics) -> list[StartStatistics]:
    """The starts that have a curve."""
    starts = [start for start in target.starts or [] if start.curve]
    return sorted(starts, key=lambda start: difficulty(start.success, start.inputs))


def _with_starts(chart: Curves, starts: list[StartStatistics]) -> Curves:
    """A named curve for each start. Among many, only the worst and the median are named."""
    if len(starts) <= MAX_NAMED_STARTS:
        return replace(chart, lines={s.label(): s.curve or [] for s in starts})
    named = {"worst": starts[0], "median": starts[len(starts) // 2]}
    lines = {f"the {rank} start, {start.label()}": start.curve or [] for rank, start in named.items()}
    step = ceil(len(starts) / MAX_FAINT_STARTS)
    title = chart.title
    if step > 1:
        title += f" One start in {step} is drawn."
    faint: list[Points] = [start.curve or [] for start in starts[::step]]
    return replace(chart, title=title, lines=lines, faint=faint)
