"""What a simulation is asked to do, and what it found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from numbers import Integral
from statistics import fmean
from typing import Any, TypeAlias

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import Grammar, NamedWeights, label
from learnability.verify.core.figures import Curves, Plot, Strips
from learnability.verify.core.results import HIDDEN, OPTIONAL, Report, Result, to_jsonable
from learnability.verify.core.tables import Interval, Part, Table, Value, percent
from learnability.verify.core.text import count
from learnability.verify.engines.simulation.weights import Ending, WeightCourse, WeightedRuns

FAILED = -1  # in place of the inputs that a run needed
MAX_SIZES = {"runs": 10**8, "inputs": 10**12}
TARGETS_SHOWN, WEIGHTS_SHOWN, FAILURES_SHOWN = 40, 80, 12  # rows of a table in the text
ROUND_NUMBERS = sorted({k * 10**power // 10 for k in (10, 15, 20, 30, 40, 50, 60, 80) for power in range(12)})

# What a sampler gives for some runs: the inputs that each needed, alone or with a record of their weights.
Outcomes: TypeAlias = Indices | WeightedRuns
Rows: TypeAlias = Callable[["TargetRuns"], Iterable[Sequence[Value]]]  # of a table, for one target


def checkpoints(inputs: int) -> list[int]:
    """The numbers of inputs at which the course of runs with up to so many is recorded.

    >>> checkpoints(25)
    [0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 25]
    """
    return [time for time in [0, *ROUND_NUMBERS] if time < inputs] + [int(inputs)]


def joined(parts: Sequence[Outcomes | int]) -> Outcomes:
    """The outcomes of several batches, or of single runs, as one."""
    if weighted := [part for part in parts if isinstance(part, WeightedRuns)]:
        return WeightedRuns.joined(weighted)
    return np.hstack([part for part in parts if not isinstance(part, WeightedRuns)])


def clopper_pearson(wins: int, runs: int, confidence: float) -> tuple[float, float]:
    """The exact interval for a chance, given the runs in which the event happened."""
    from scipy.special import betaincinv

    losses, tail = runs - wins, (1 - confidence) / 2
    low = float(betaincinv(wins, losses + 1, tail)) if wins else 0.0
    high = float(betaincinv(wins + 1, losses, 1 - tail)) if losses else 1.0
    return low, high


@dataclass(frozen=True)
class TargetRuns:
    """How the learners of one target did. A run succeeds if it settles on a goal within its inputs."""

    target: Grammar
    success: float
    runs: int
    success_interval: tuple[float, float]  # Clopper–Pearson
    inputs: float | None  # the mean that the successful runs needed; None if there were none
    inputs_interval: tuple[float, float] | None  # Student's t; None with fewer than two successes
    median_inputs: float | None
    succeeded: Floats = field(metadata=HIDDEN, compare=False, repr=False)  # the share, by each checkpoint
    # The rest is for learners with weights: means over all runs as they ended, and where the failed ones did.
    weights: NamedWeights | None = field(default=None, metadata=OPTIONAL)
    goal_chance: float | None = field(default=None, metadata=OPTIONAL)
    failures: list[Ending] | None = field(default=None, metadata=OPTIONAL)
    course: WeightCourse | None = field(default=None, metadata=HIDDEN, compare=False, repr=False)


@dataclass(frozen=True)
class Plan:
    """The size of a simulation: for each target, `runs` learners hear up to `inputs` forms each."""

    runs: int
    inputs: int
    seed: int
    confidence: float = 0.95
    noise: float = field(default=0.0, metadata=HIDDEN)  # the share of inputs from outside the target

    def __post_init__(self) -> None:
        for name, least in [("runs", 1), ("inputs", 0), ("seed", 0)]:
            value = getattr(self, name)
            if not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
            if name in MAX_SIZES and int(value) > MAX_SIZES[name]:
                raise LimitError(
                    f"this asks for {value:,} {name}, and the limit is {MAX_SIZES[name]:,}. Use fewer."
                )
            object.__setattr__(self, name, int(value))  # a NumPy integer could overflow
        if not 0 < self.confidence < 1:
            raise InputError(f"the confidence must lie between 0 and 1, like 0.95, not {self.confidence}.")

    def rng(self, *key: int) -> np.random.Generator:
        """The random numbers for one piece of work. They depend on the seed and the key alone."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def summary(self, target: Grammar, outcomes: Outcomes) -> TargetRuns:
        """The statistics of some runs."""
        from scipy.special import stdtrit

        needed = outcomes.needed if isinstance(outcomes, WeightedRuns) else outcomes
        done, tail = needed[needed != FAILED], (1 - self.confidence) / 2
        runs, wins = len(needed), len(done)
        low, high = clopper_pearson(wins, runs, self.confidence)
        mean = median = interval = None
        if wins:
            mean, median = float(done.mean()), float(np.median(done))
            if wins > 1:
                margin = float(stdtrit(wins - 1, 1 - tail) * done.std(ddof=1) / sqrt(wins))
                interval = (max(0.0, mean - margin), mean + margin)
        succeeded = np.searchsorted(np.sort(done), checkpoints(self.inputs), side="right") / runs
        found = TargetRuns(target, wins / runs, runs, (low, high), mean, interval, median, succeeded)
        if not isinstance(outcomes, WeightedRuns):
            return found
        course = outcomes.course()
        weights, goal_chance = course.weights(-1), course.goal_chance(-1)
        return replace(
            found, weights=weights, goal_chance=goal_chance, failures=outcomes.endings(), course=course
        )


@dataclass(frozen=True)
class Simulation(Result):
    """Estimates of how often, and how fast, a learner learns each target.

    With several learners, the fields describe the first.
    """

    space: str
    learner: str
    scope: str
    plan: Plan
    targets: list[TargetRuns]
    corpus: Report | None = field(default=None, metadata=OPTIONAL)  # how much of one a target does not hear
    comparison: list[Simulation] = field(default_factory=list, metadata=HIDDEN)  # every learner, if several
    curve: bool = field(default=False, metadata=HIDDEN)  # whether the course over time is listed

    @property
    def learners(self) -> list[Simulation]:
        """The result for each learner, be there one or several."""
        return self.comparison or [self]

    @property
    def mean_success(self) -> float:
        """The mean over the targets of the share of runs that succeeded."""
        return fmean(target.success for target in self.targets)

    @property
    def mean_inputs(self) -> float | None:
        """The mean inputs of all the successful runs, if there were any."""
        if not self.mean_success:
            return None
        return fmean([t.inputs or 0 for t in self.targets], [t.success for t in self.targets])

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        data = super().to_json()
        if self.curve:
            for own, target in zip(data["targets"], self.targets, strict=True):
                own["curve"] = to_jsonable(list(_points(self.plan, target)))
        if self.comparison:
            data["comparison"] = [each.to_json() for each in self.comparison]
        return data

    @property
    def headline(self) -> str:
        if self.comparison:
            return f"This is how {count(len(self.comparison), 'learner')} compare on {self.space}."
        return f"On {self.space}, {self.learner} succeeded in {percent(self.mean_success)} of its runs."

    def contents(self) -> Iterator[Part]:
        plan = self.plan
        subject = count(len(self.comparison), "learner") if self.comparison else self.learner
        size = f"{count(plan.runs, 'run')} of up to {count(plan.inputs, 'input')} for each target"
        yield "\n".join([f"{subject} on {self.space}: {size}, with seed {plan.seed}.", *_scopes(self)])
        if self.comparison and len(self.targets) > 1:
            yield _learners_table(self)
        yield _targets_table(self)
        if not self.comparison and len(self.targets) > 1:
            yield f"Mean success: {percent(self.mean_success)}."
        weighted = any(each.targets[0].course for each in self.learners)
        if weighted:
            yield _failures_table(self)
        if self.curve:
            yield _curve_table(self)
        if len(self.targets) == 1:
            yield from _weights_tables(self)
        elif weighted:
            yield "For the weights, name one target, or use --json."
        if self.corpus:
            yield from self.corpus.contents()

    def appendices(self) -> Iterator[Table]:
        if len(self.targets) > 1:
            yield from _weights_tables(self)

    def figures(self) -> Iterator[Plot]:
        curves = {each.learner: _mean_curve(each) for each in self.learners}
        title = f"Success on {self.space}, {_over_targets(self)}."
        yield Curves("curves", title, "inputs", "share of runs that have succeeded", curves)
        weighted = [each for each in self.learners if each.targets[0].course]
        for number, each in enumerate(weighted, 1):
            yield _weights_figure("weights" if number == 1 else f"weights-{number}", each)
        panels = {
            "success": {each.learner: [t.success for t in each.targets] for each in self.learners},
            "inputs if successful": {
                each.learner: [t.inputs for t in each.targets if t.inputs is not None]
                for each in self.learners
            },
        }
        yield Strips("targets", f"Success and inputs on {self.space}.", panels)


def _scopes(result: Simulation) -> list[str]:
    """The scope, which is given for each learner if they differ."""
    if all(each.scope == result.scope for each in result.learners):
        return [f"Scope: {result.scope}."]
    return [f"Scope for {each.learner}: {each.scope}." for each in result.learners]


def _over_targets(result: Simulation) -> str:
    """Which targets a mean is about."""
    if len(result.targets) == 1:
        return f"for the target {label(result.targets[0].target)}"
    return "as a mean over the targets"


def _difficulty(success: float, inputs: float | None) -> tuple[float, float]:
    """A key that sorts the least success first, and then the most inputs."""
    return success, -(inputs or 0)


def _times(result: Simulation) -> list[int]:
    """The checkpoints, up to the first by which every run of every learner had ended."""
    times = checkpoints(result.plan.inputs)
    least = np.min([target.succeeded for each in result.learners for target in each.targets], axis=0)
    return times if result.plan.noise else times[: np.count_nonzero(least < 1) + 1]


def _mean_curve(result: Simulation) -> list[tuple[int, float]]:
    """The share of all runs that had succeeded by each checkpoint."""
    shares = np.mean([target.succeeded for target in result.targets], axis=0).tolist()
    return list(zip(_times(result), shares, strict=False))


def _points(plan: Plan, target: TargetRuns) -> Iterator[dict[str, Any]]:
    """What is known of a target's runs at each checkpoint."""
    for k, time in enumerate(checkpoints(plan.inputs)):
        point = {"inputs": time, "success": float(target.succeeded[k])}
        if target.course:
            yield point | {"goal_chance": target.course.goal_chance(k), "weights": target.course.weights(k)}
        else:
            yield point


def _inputs_text(inputs: float) -> str:
    return f"{inputs:,.1f}"


def _weight_text(weight: float) -> str:
    return f"{weight:.3f}"


def _learners_table(result: Simulation) -> Table:
    columns = ["learner", "mean success", "least success", "inputs if successful"]
    rows: list[list[Value]] = [
        [each.learner, each.mean_success, min(t.success for t in each.targets), each.mean_inputs]
        for each in result.comparison
    ]
    formats = {"mean success": percent, "least success": percent, "inputs if successful": _inputs_text}
    return Table("learners", columns, rows, shown=None, formats=formats)


def _by_target(result: Simulation, name: str, columns: Sequence[str], rows: Rows) -> Table:
    """A table with the rows of every target and learner, after their names."""
    pairs = [(each.targets[n], each.learner) for n in range(len(result.targets)) for each in result.learners]
    named = [[runs.target, learner, *row] for runs, learner in pairs for row in rows(runs)]
    unsaid = [] if result.comparison else ["learner"]
    if len(result.targets) == 1 and name != "targets":
        unsaid.append("target")
    return Table(name, ["target", "learner", *columns], named, for_programs=unsaid)


def _targets_table(result: Simulation) -> Table:
    def rows(runs: TargetRuns) -> Iterator[list[Value]]:
        inputs_interval = runs.inputs_interval and Interval(*runs.inputs_interval)
        yield [
            runs.success,
            Interval(*runs.success_interval),
            runs.inputs,
            inputs_interval,
            runs.median_inputs,
        ]

    level = f"{100 * result.plan.confidence:g}%"
    formats = dict.fromkeys(["success", f"{level} interval"], percent)
    counts = dict.fromkeys(["inputs if successful", f"their {level} interval", "median"], _inputs_text)
    table = _by_target(result, "targets", [*formats, *counts], rows)
    table = replace(table, main=True, shown=TARGETS_SHOWN, formats={**formats, **counts})
    if result.comparison:
        return table
    return replace(
        table, ranking="least success, and then the most inputs", rank=lambda row: _difficulty(row[2], row[4])
    )


def _failures_table(result: Simulation) -> Table:
    def rows(runs: TargetRuns) -> Iterator[list[Value]]:
        for end in runs.failures or []:
            yield [end.grammar, end.runs, end.chance, end.is_goal]

    return replace(
        _by_target(result, "failures", ["likeliest grammar", "runs", "its chance", "a goal"], rows),
        title="Where failed runs ended",
        shown=FAILURES_SHOWN,
        rank=lambda row: -row[3],
        formats={"its chance": percent},
    )


def _curve_table(result: Simulation) -> Table:
    return Table(
        "curve",
        ["learner", "inputs", "success"],
        [[each.learner, *point] for each in result.learners for point in _mean_curve(each)],
        title=f"The runs that have succeeded, {_over_targets(result)}",
        shown=None,
        formats={"success": percent},
        for_programs=[] if result.comparison else ["learner"],
    )


def _weights_tables(result: Simulation) -> Iterator[Table]:
    """The final weights of the learners that have any and, if it was asked for, their course."""
    courses = [course for each in result.learners if (course := each.targets[0].course)]
    if not courses:
        return
    times = _times(result)
    values = [f"{parameter}={value}" for parameter, own in courses[0].parameters.items() for value in own]

    def final_rows(runs: TargetRuns) -> Iterator[list[Value]]:
        for parameter, own in (runs.weights or {}).items():
            for value, weight in own.items():
                yield [f"{parameter}={value}", weight]

    def course_rows(runs: TargetRuns) -> Iterator[list[Value]]:
        if runs.course:
            for time, (*weights, chance) in zip(times, runs.course.means.tolist(), strict=False):
                yield [time, chance, *weights]

    yield replace(
        _by_target(result, "weights", ["value", "weight"], final_rows),
        title="The final weights, as a mean over the runs",
        shown=WEIGHTS_SHOWN,
        formats={"weight": _weight_text},
    )
    if result.curve:
        yield replace(
            _by_target(result, "course", ["inputs", "chance of a goal", *values], course_rows),
            title="The mean weights over time",
            shown=None,
            formats={"chance of a goal": percent, **dict.fromkeys(values, _weight_text)},
        )


def _weights_figure(name: str, result: Simulation) -> Curves:
    """The course of the mean weights of the hardest target's own values, the least settled first."""
    hardest = min(result.targets, key=lambda runs: _difficulty(runs.success, runs.inputs))
    points = list(_points(result.plan, hardest))[: len(_times(replace(result, targets=[hardest])))]
    values = sorted(hardest.target.items(), key=lambda pair: points[-1]["weights"][pair[0]][pair[1]])
    lines = {"chance of drawing a goal": [(point["inputs"], point["goal_chance"]) for point in points]}
    for parameter, value in values:
        lines[f"{parameter}={value}"] = [
            (point["inputs"], point["weights"][parameter][value]) for point in points
        ]
    title = f"{result.learner} on {result.space}, for the target {label(hardest.target)}."
    return Curves(name, title, "inputs", "mean weight", lines)
