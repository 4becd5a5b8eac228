"""The result of `markov`: its data, its tables, and the figures that need nothing more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import partial
from math import floor, log10
from statistics import fmean
from typing import Any, Literal, TypeAlias

from learnability.learners.runs import Learner
from learnability.spaces.grammars import label
from learnability.verify.core.figures import Curves, Plot, Strips
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import HIDDEN, Report, Result, to_jsonable
from learnability.verify.core.tables import Part, Table, Value, number_text, percent
from learnability.verify.core.text import count
from learnability.verify.engines.markov.statistics import Curve, MarkovOptions, TargetStatistics

TARGETS_SHOWN, DETAILS_SHOWN = 40, 80  # rows of a table in the text
DIRECTIONS = ["stay", "sideways", "forward", "backward"]
CURVE_COLUMNS = ["inputs", "on a goal"]
ON_GOAL = "chance of being on a goal"
KEYS_EVEN_IF_NULL = {"target", "success", "inputs", "error_bound"}
KEYS_UNLESS_EMPTY = {"bounds", "unknown", "more"}
Rows: TypeAlias = Callable[["Markov"], Iterable[Sequence[Value]]]  # of a table, for one learner


@dataclass(frozen=True)
class Summary:
    """Means over the targets, and the worst of them. All are None if some target is unknown."""

    success: float | None = None
    inputs: float | None = None
    least_success: float | Fraction | None = None
    most_inputs: float | Fraction | None = None
    on_goal: float | None = None
    curve: Curve | None = None

    @staticmethod
    def of(targets: Sequence[TargetStatistics]) -> Summary:
        """The summary of these targets."""
        success = [target.success for target in targets if target.success is not None]
        inputs = [target.inputs for target in targets if target.inputs is not None]
        on_goal = [target.on_goal for target in targets if target.on_goal is not None]
        if len(success) < len(targets):
            return Summary()
        mean_on_goal = fmean(on_goal) if len(on_goal) == len(targets) else None
        return Summary(
            fmean(success), fmean(inputs), min(success), max(inputs), mean_on_goal, mean_curve(targets)
        )


def mean_curve(targets: Sequence[TargetStatistics]) -> Curve | None:
    """The mean of the targets' curves, or None unless each has one."""
    curves = [target.curve for target in targets if target.curve is not None]
    if len(curves) < len(targets):
        return None
    return [(points[0][0], fmean([chance for _, chance in points])) for points in zip(*curves, strict=True)]


def difficulty(success: float | Fraction | None, inputs: float | Fraction | None) -> tuple[float, float]:
    """A key that sorts the unknown first, then the least success, and then the most inputs."""
    if success is None or inputs is None:
        return -1, 0
    return round(float(success), 9), -float(inputs)


@dataclass(frozen=True)
class Markov(Result):
    """How likely and how fast learning is. With several learners, the fields describe the first."""

    verdict: Literal["certified", "unknown"]
    space: str
    learner: str
    scope: str
    summary: Summary
    targets: list[TargetStatistics]
    options: MarkovOptions = field(metadata=HIDDEN)
    waiting: Report | None = None  # for a design or barriers: the shortest waits
    comparison: list[Markov] = field(default_factory=list)  # every learner, if there are several
    problem: Problem[Learner] | None = field(default=None, metadata=HIDDEN, compare=False)
    fine_curve: Curve | None = field(default=None, metadata=HIDDEN)  # the mean, with more early points
    # What works out the figures that take the learner's family, of which this layer knows nothing.
    draw: Callable[[Markov], Iterator[Plot]] | None = field(default=None, metadata=HIDDEN, compare=False)
    corpus: Report | None = None  # with weights: how much of the corpus each target does not hear

    @property
    def exit_code(self) -> int:
        """3 if any number is unknown."""
        return 3 if self.verdict == "unknown" else 0

    @property
    def learners(self) -> list[Markov]:
        """The result for each learner, be there one or several."""
        return self.comparison or [self]

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Measures that were not asked for are left out."""
        keys = ("verdict", "space", "learner", "scope", "summary")
        data = {key: to_jsonable(getattr(self, key)) for key in keys}
        data["targets"] = [_target_json(target) for target in self.targets]
        if self.waiting:
            data["waiting"] = to_jsonable(self.waiting)
        if self.corpus:
            data["corpus"] = to_jsonable(self.corpus)
        if self.comparison:
            data["comparison"] = [each.to_json() for each in self.comparison]
        return data

    @property
    def headline(self) -> str:
        if self.comparison:
            return f"This is how {count(len(self.comparison), 'learner')} compare on {self.space}."
        success, inputs = self.summary.success, self.summary.inputs
        if success is None or inputs is None:
            return f"It is unknown how well {self.learner} learns some targets of {self.space}."
        return (
            f"On {self.space}, {self.learner} succeeds in {percent(success)} of its runs, "
            f"and a run takes {inputs:,.1f} inputs on average."
        )

    def contents(self) -> Iterator[Part]:
        subject = count(len(self.comparison), "learner") if self.comparison else self.learner
        yield f"{subject} on {self.space}.\nScope: {self.scope}."
        if self.comparison:
            yield _learners_table(self)
        yield _targets_table(self)
        success, inputs = self.summary.success, self.summary.inputs
        if not self.comparison and len(self.targets) > 1 and success is not None and inputs is not None:
            means = f"success {number_text(success)}, inputs {number_text(inputs)}"
            yield f"Mean over {count(len(self.targets), 'target')}: {means}."
        yield from _details(self)
        for each in self.learners:
            if each.waiting and self.comparison:
                yield f"For {each.learner}:"
            if each.waiting:
                yield from each.waiting.contents()
        if self.corpus:
            yield from self.corpus.contents()
        yield "\n".join(_accuracy(self))

    def appendices(self) -> Iterator[Table]:
        """Each target's own numbers, where the text has only their mean."""
        if len(self.targets) > 1 and self.options.bias:
            columns = ["target", "distance", "grammars", *DIRECTIONS]
            yield _table(self, "target-bias", "What one input does for each target", columns, _bias_rows)
        if len(self.targets) > 1 and self.options.curve:
            columns = ["target", *CURVE_COLUMNS]
            yield _table(self, "target-curves", "Convergence on each target", columns, _curve_rows)

    def figures(self) -> Iterator[Plot]:
        if curves := {each.learner: each.fine_curve for each in self.learners if each.fine_curve}:
            title = f"Convergence on {self.space}, {_over_targets(self)}."
            yield Curves("curves", title, "inputs", ON_GOAL, curves)
        panels = {
            measure: {each.learner: _known(each.targets, measure) for each in self.learners}
            for measure in ("success", "inputs")
        }
        title = f"Success and inputs on {self.space}."
        if self.verdict == "unknown":
            title += " Targets whose numbers are unknown are left out."
        yield Strips("targets", title, panels)
        if self.draw:
            yield from self.draw(self)


def _target_json(target: TargetStatistics) -> dict[str, Any]:
    data = {}
    for key in (f.name for f in fields(target)):
        value = getattr(target, key)
        is_absent = not value if key in KEYS_UNLESS_EMPTY else value is None
        if key in KEYS_EVEN_IF_NULL or not is_absent:
            data[key] = to_jsonable(value)
    return data


def _known(targets: Sequence[TargetStatistics], measure: str) -> list[float]:
    values = (getattr(target, measure) for target in targets)
    return [float(value) for value in values if value is not None]


def _over_targets(result: Markov) -> str:
    """Which targets a mean is about."""
    if len(result.targets) == 1:
        return f"for the target {label(result.targets[0].target)}"
    return "as a mean over the targets"


def _on_goal_heading(options: MarkovOptions) -> str:
    return f"on a goal after {options.inputs:,}"


def _learners_table(result: Markov) -> Table:
    columns = ["learner", "mean success", "mean inputs", "least success", "most inputs"]
    if result.options.inputs is not None:
        columns.append(_on_goal_heading(result.options))
    rows = []
    for each in result.comparison:
        mean = each.summary
        row = [each.learner, mean.success, mean.inputs, mean.least_success, mean.most_inputs, mean.on_goal]
        rows.append(row[: len(columns)])
    return Table("learners", columns, rows, shown=None, missing="unknown")


def _measures(target: TargetStatistics, options: MarkovOptions) -> dict[str, Value]:
    """Each measure that is one number for a target, by its heading."""
    measures: dict[str, Value] = {"success": target.success, "inputs": target.inputs}
    if options.sd:
        measures["sd"] = target.sd
    if options.conditional:
        measures["inputs if success"] = "none succeed" if target.success == 0 else target.inputs_if_success
    if options.quantile is not None:
        measures[f"{options.quantile * 100:.10g}% by"] = target.quantile
    if options.inputs is not None:
        measures[_on_goal_heading(options)] = target.on_goal
    return measures | target.more


def _targets_table(result: Markov) -> Table:
    """A row for each target and learner."""
    pairs = [(each.targets[n], each.learner) for n in range(len(result.targets)) for each in result.learners]
    measures = [_measures(target, result.options) for target, _ in pairs]
    headings = list(dict.fromkeys(heading for own in measures for heading in own))
    rows = [
        [target.target, learner, *(own.get(heading, "") for heading in headings), target.error_bound]
        for (target, learner), own in zip(pairs, measures, strict=True)
    ]
    columns = ["target", "learner", *headings, "error bound"]
    table = Table("targets", columns, rows, main=True, shown=TARGETS_SHOWN, missing="unknown")
    if result.comparison:
        return replace(table, for_programs=["error bound"])
    return replace(
        table,
        ranking="least success, and then the most inputs",
        rank=lambda row: difficulty(row[2], row[3]),
        for_programs=["learner", "error bound"],
    )


def _table(result: Markov, name: str, title: str, columns: list[str], rows: Rows) -> Table:
    """The rows of every learner, each after the learner's name."""
    named = [[each.learner, *row] for each in result.learners for row in rows(each)]
    unsaid = [] if result.comparison else ["learner"]
    return Table(name, ["learner", *columns], named, title=title, shown=DETAILS_SHOWN, for_programs=unsaid)


def _details(result: Markov) -> Iterator[Part]:
    """The tables of the measures that are more than one number for a target."""
    options = result.options
    if options.per_start:
        firsts = (target.starts[0] for each in result.learners for target in each.targets if target.starts)
        keys = list(dict.fromkeys(key for start in firsts for key in start.cells()))
        columns = ["target", *keys, "success", "inputs"]
        yield _table(result, "starts", "From each start", columns, partial(_start_rows, keys))
    if options.maxima:
        columns = ["target", "maximum", "kind", "error rate"]
        maxima = _table(result, "maxima", "Local maxima", columns, _maximum_rows)
        yield maxima
        if not maxima.rows:
            yield "There are no local maxima."
    if options.bias:
        title = f"What one input does, {_over_targets(result)}"
        yield _table(result, "bias", title, ["distance", *DIRECTIONS], _mean_bias_rows)
    if options.curve:
        title = f"Convergence, {_over_targets(result)}"
        curve = _table(result, "curve", title, CURVE_COLUMNS, lambda each: each.summary.curve or [])
        yield replace(curve, shown=None)


def _start_rows(keys: list[str], result: Markov) -> Iterator[list[Value]]:
    for target in result.targets:
        for start in target.starts or []:
            yield [target.target, *map(start.cells().get, keys), start.success, start.inputs]


def _maximum_rows(result: Markov) -> Iterator[list[Value]]:
    for target in result.targets:
        for maximum in target.maxima or []:
            kind = "attracting" if maximum.attracting else "isolated"
            yield [target.target, maximum.grammar, kind, maximum.error_rate]


def _bias_rows(result: Markov) -> Iterator[list[Value]]:
    for target in result.targets:
        for bias in target.bias or []:
            yield [target.target, bias.distance, bias.grammars, *(getattr(bias, way) for way in DIRECTIONS)]


def _mean_bias_rows(result: Markov) -> Iterator[list[Value]]:
    biases = [bias for target in result.targets for bias in target.bias or []]
    for distance in sorted({bias.distance for bias in biases}):
        there = [bias for bias in biases if bias.distance == distance]
        yield [distance, *(fmean(getattr(bias, way) for bias in there) for way in DIRECTIONS)]


def _curve_rows(result: Markov) -> Iterator[list[Value]]:
    for target in result.targets:
        for inputs, chance in target.curve or []:
            yield [target.target, inputs, chance]


def _accuracy(result: Markov) -> Iterator[str]:
    """The sentences that say how far the numbers can be trusted."""
    targets = [target for each in result.learners for target in each.targets]
    bounds_by_subject = {
        "Success and inputs are": [target.error_bound for target in targets],
        "The sd is": [target.bounds.get("sd") for target in targets],
        "Inputs if success are": [target.bounds.get("inputs_if_success") for target in targets],
    }
    for subject, bounds in bounds_by_subject.items():
        worst = max((bound for bound in bounds if bound is not None), default=None)
        if worst == 0:
            yield f"{subject} exact."
        elif worst is not None:
            yield f"{subject} certified to a relative error below 1e{floor(log10(worst)) + 1}."
    if errors := [target.bounds["on_goal"] for target in targets if "on_goal" in target.bounds]:
        digits = floor(log10(max(errors))) + 1
        yield f"The chance of being on a goal is certified to an absolute error below 1e{digits}."
    if margins := [int(target.bounds["quantile"]) for target in targets if "quantile" in target.bounds]:
        how = f"certified to within {count(max(margins), 'input')}" if any(margins) else "exact"
        yield f"The quantile is {how}."
    if unknown := sum(target.error_bound is None or bool(target.unknown) for target in targets):
        yield f"unknown: some numbers for {count(unknown, 'target')} could not be certified or computed."
