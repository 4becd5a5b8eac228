"""The result of `markov`, as data and as text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, fields
from fractions import Fraction
from itertools import islice
from math import floor, log10
from statistics import fmean
from typing import Any, Literal

from learnability.learners.runs import Learner
from learnability.spaces.grammars import show
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import HIDDEN, Report, Result, to_jsonable
from learnability.verify.core.text import count, table
from learnability.verify.core.truncation import and_more
from learnability.verify.engines.markov.statistics import MarkovOptions, TargetStatistics

SHOWN = 40  # targets in a table; twice as many starts or maxima
DIRECTIONS = ["stay", "sideways", "forward", "backward"]
ALWAYS = {"target", "success", "inputs", "error_bound"}


@dataclass(frozen=True)
class Summary:
    """Means over the targets, and the worst of them. All are None if some target is unknown."""

    success: float | None = None
    inputs: float | None = None
    least_success: float | Fraction | None = None
    most_inputs: float | Fraction | None = None
    on_goal: float | None = None
    curve: list[tuple[int, float]] | None = None

    @staticmethod
    def of(targets: Sequence[TargetStatistics]) -> "Summary":
        """For these targets."""
        success, inputs, on_goal, curves = (
            [value for target in targets if (value := getattr(target, name)) is not None]
            for name in ("success", "inputs", "on_goal", "curve")
        )
        if len(success) < len(targets):
            return Summary()
        points = zip(*curves, strict=True) if len(curves) == len(targets) else []
        curve = [(same[0][0], fmean([chance for _, chance in same])) for same in points]
        last = fmean(on_goal) if len(on_goal) == len(targets) else None
        return Summary(fmean(success), fmean(inputs), min(success), max(inputs), last, curve or None)


@dataclass(frozen=True)
class Markov(Result):
    """How likely and how fast learning is. With several learners, the fields describe the first."""

    verdict: Literal["certified", "unknown"]
    space: str
    learner: str
    scope: str
    summary: Summary
    targets: list[TargetStatistics]
    wanted: MarkovOptions = field(metadata=HIDDEN)
    waiting: Report | None = None  # for a design or barriers: the shortest waits
    comparison: list["Markov"] = field(default_factory=list)  # every learner, if there are several
    problem: Problem[Learner] | None = field(default=None, metadata=HIDDEN, compare=False, repr=False)

    @property
    def exit_code(self) -> int:
        """3 if any figure is unknown."""
        return 3 if self.verdict == "unknown" else 0

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Extras that were not asked for are left out."""
        data = {
            name: to_jsonable(getattr(self, name))
            for name in ("verdict", "space", "learner", "scope", "summary")
        }
        data["targets"] = [
            {
                f.name: to_jsonable(value)
                for f in fields(target)
                if _given(f.name, value := getattr(target, f.name))
            }
            for target in self.targets
        ]
        more = {
            "waiting": to_jsonable(self.waiting),
            "comparison": [each.to_json() for each in self.comparison],
        }
        return data | {name: value for name, value in more.items() if value}

    def __str__(self) -> str:
        parts = _compared(self) if self.comparison else _alone(self)
        return "\n\n".join([*parts, "\n".join(_accuracy(self))])

    def columns(self) -> dict[str, list[Any]]:
        """Each figure that is one number per target, by its heading."""
        wanted, targets = self.wanted, self.targets
        named = {"success": "success", "inputs": "inputs"}
        named |= {"sd": "sd"} if wanted.sd else {}
        named |= {"inputs_if_success": "inputs if success"} if wanted.conditional else {}
        named |= {"quantile": f"≈ {wanted.quantile * 100:.10g}% by"} if wanted.quantile is not None else {}
        named |= {"on_goal": f"≈ on a goal after {wanted.inputs:,}"} if wanted.inputs is not None else {}
        columns = {header: [getattr(target, name) for target in targets] for name, header in named.items()}
        if wanted.conditional:
            columns["inputs if success"] = [
                "none succeed" if t.success == 0 else t.inputs_if_success for t in targets
            ]
        more = dict.fromkeys(name for target in targets for name in target.more)
        return columns | {name: [target.more.get(name, "") for target in targets] for name in more}


def cell(value: object) -> str:
    """A figure in a table.

    >>> [cell(value) for value in (0.4, Fraction(2, 5), 1234567, 0.99999999, None)]
    ['0.4', '2/5', '1,234,567', '0.99999999', 'unknown']
    """
    if isinstance(value, float):
        return f"{value:,.12g}" if 1 - 1e-6 < value < 1 else f"{value:,.6g}"
    return "unknown" if value is None else f"{value:,}" if isinstance(value, int) else str(to_jsonable(value))


def _given(name: str, value: object) -> bool:
    return name in ALWAYS or not (value is None or (name in ("bounds", "unknown", "more") and not value))


def _alone(result: Markov) -> Iterator[str]:
    yield f"{result.learner} on {result.space}.\nScope: {result.scope}."
    targets, columns, order = result.targets, result.columns(), list(range(len(result.targets)))
    if len(targets) > SHOWN:
        order.sort(key=lambda i: _rank(targets[i]))
        yield "The targets with the least success, and then the most inputs:"
    rows = ([show(targets[i].target), *(values[i] for values in columns.values())] for i in order)
    yield _table(["target", *columns], rows, len(targets), SHOWN)
    if len(targets) > 1 and result.summary.success is not None:
        success, inputs = cell(result.summary.success), cell(result.summary.inputs)
        yield f"Mean over {count(len(targets), 'target')}: success {success}, inputs {inputs}."
    yield from _details(result)


def _compared(result: Markov) -> Iterator[str]:
    compared, inputs = result.comparison, result.wanted.inputs
    yield f"{count(len(compared), 'learner')} on {result.space}.\nScope: {result.scope}."
    headers = ["mean success", "mean inputs", "least success", "most inputs"]
    headers += [] if inputs is None else [f"≈ on a goal after {inputs:,}"]
    yield _table(
        ["learner", *headers], ([each.learner, *astuple(each.summary)[: len(headers)]] for each in compared)
    )
    columns = [each.columns() for each in compared]
    names = list(dict.fromkeys(name for each in columns for name in each))
    rows = (
        [show(target.target), each.learner, *(mine[name][i] if name in mine else "" for name in names)]
        for i, target in enumerate(result.targets)
        for each, mine in zip(compared, columns, strict=True)
    )
    yield _table(["target", "learner", *names], rows, len(result.targets) * len(compared), SHOWN)
    yield from (f"{each.learner}. {part}" for each in compared for part in _details(each))


def _details(result: Markov) -> Iterator[str]:
    targets = result.targets
    if total := sum(len(target.starts or []) for target in targets):
        starts = ([show(t.target), s.label(), s.success, s.inputs] for t in targets for s in t.starts or [])
        yield "From each start:\n" + _table(
            ["target", "start", "success", "inputs"], starts, total, 2 * SHOWN
        )
    if result.wanted.maxima:
        yield _maxima(targets)
    if result.wanted.bias:
        yield "What one input does, as a mean over the targets:\n" + _table(
            ["distance", *DIRECTIONS], _bias(targets)
        )
    if result.summary.curve:
        yield "Convergence, as a mean over the targets:\n" + _table(
            ["inputs", "≈ on a goal"], result.summary.curve
        )
    if result.waiting:
        yield str(result.waiting)


def _maxima(targets: list[TargetStatistics]) -> str:
    rows = (
        [show(t.target), show(m.grammar), "attracting" if m.attracting else "isolated", m.error_rate]
        for t in targets
        for m in t.maxima or []
    )
    if total := sum(len(target.maxima or []) for target in targets):
        return "Local maxima:\n" + _table(["target", "maximum", "kind", "error rate"], rows, total, 2 * SHOWN)
    return "There are no local maxima."


def _bias(targets: list[TargetStatistics]) -> Iterator[list[float]]:
    biases = [bias for target in targets for bias in target.bias or []]
    for distance in sorted({bias.distance for bias in biases}):
        yield [
            distance,
            *(fmean(getattr(b, way) for b in biases if b.distance == distance) for way in DIRECTIONS),
        ]


def _accuracy(result: Markov) -> Iterator[str]:
    targets = [target for each in result.comparison or [result] for target in each.targets]
    for words, bounds in {
        "Success and inputs are": [target.error_bound for target in targets],
        "The sd is": [target.bounds.get("sd") for target in targets],
        "Inputs if success are": [target.bounds.get("inputs_if_success") for target in targets],
    }.items():
        if (worst := max((bound for bound in bounds if bound is not None), default=None)) == 0:
            yield f"{words} exact."
        elif worst:
            yield f"{words} certified to a relative error below 1e{floor(log10(worst)) + 1}."
    if result.wanted.quantile is not None or result.wanted.inputs is not None:
        yield "Figures marked ≈ are computed in floating point, with no bound."
    if unknown := sum(target.error_bound is None or bool(target.unknown) for target in targets):
        yield f"unknown: some figures for {count(unknown, 'target')} could not be certified or computed."


def _table(
    headers: list[str], rows: Iterable[Sequence[object]], total: int = 0, most: int | None = None
) -> str:
    shown = [[cell(value) for value in row] for row in islice(rows, most)]
    return "\n".join([table(shown, headers), *and_more(total, len(shown))])


def _rank(target: TargetStatistics) -> tuple[float, float]:
    if target.success is None or target.inputs is None:
        return -1, 0
    return round(float(target.success), 9), -float(target.inputs)
