"""The result of `markov`, as data and as text."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field, fields
from fractions import Fraction
from math import floor, fsum, log10
from typing import Any, Literal

from learnability.spaces.grammars import show
from learnability.verify.chains.figures import TargetFigures, Wanted
from learnability.verify.problem import Problem
from learnability.verify.results import HIDDEN, Result, count, plain, table

SHOWN = 40  # rows of a table in the text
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
    def of(targets: Sequence[TargetFigures]) -> "Summary":
        """For these targets."""
        success, inputs, on_goal, curves = (
            [value for target in targets if (value := getattr(target, name)) is not None]
            for name in ("success", "inputs", "on_goal", "curve")
        )
        if len(success) < len(targets):
            return Summary()
        points = zip(*curves, strict=True) if len(curves) == len(targets) else []
        curve = [(same[0][0], _mean([chance for _, chance in same])) for same in points]
        last = _mean(on_goal) if len(on_goal) == len(targets) else None
        return Summary(_mean(success), _mean(inputs), min(success), max(inputs), last, curve or None)


@dataclass(frozen=True)
class Markov(Result):
    """How likely and how fast learning is. With several learners, the fields describe the first."""

    verdict: Literal["certified", "unknown"]
    space: str
    learner: str
    scope: str
    summary: Summary
    targets: list[TargetFigures]
    wanted: Wanted = field(metadata=HIDDEN)
    waiting: Any = None  # for a design or barriers: the shortest waits, as a dataclass with `__str__`
    comparison: list["Markov"] = field(default_factory=list)  # every learner, if there are several
    problem: Problem[Any] | None = field(default=None, metadata=HIDDEN, compare=False, repr=False)

    @property
    def exit_code(self) -> int:
        """3 if any figure is unknown."""
        return 3 if self.verdict == "unknown" else 0

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Extras that were not asked for are left out."""
        data = {
            name: plain(getattr(self, name)) for name in ("verdict", "space", "learner", "scope", "summary")
        }
        data["targets"] = [
            {f.name: plain(value) for f in fields(target) if _given(f.name, value := getattr(target, f.name))}
            for target in self.targets
        ]
        more = {"waiting": plain(self.waiting), "comparison": [each.to_json() for each in self.comparison]}
        return data | {name: value for name, value in more.items() if value}

    def __str__(self) -> str:
        return "\n\n".join(self._compared() if self.comparison else self._alone())

    def _alone(self) -> Iterator[str]:
        yield f"{self.learner} on {self.space}.\nScope: {self.scope}."
        columns = self.columns()
        rows = [
            [show(t.target), *(cell(values[i]) for values in columns.values())]
            for i, t in enumerate(self.targets)
        ]
        if len(rows) > SHOWN:
            worst = sorted(range(len(rows)), key=lambda i: _rank(self.targets[i]))
            rows = [rows[i] for i in worst]
            yield "The targets with the least success, and then the most inputs:"
        yield _table(rows, ["target", *columns])
        if len(rows) > 1 and self.summary.success is not None:
            success, inputs = cell(self.summary.success), cell(self.summary.inputs)
            yield f"Mean over {count(len(rows), 'target')}: success {success}, inputs {inputs}."
        yield from self._details()
        yield from [str(self.waiting)] if self.waiting else []
        yield self._accuracy([self])

    def _compared(self) -> Iterator[str]:
        yield f"{count(len(self.comparison), 'learner')} on {self.space}.\nScope: {self.scope}."
        headers = ["learner", "mean success", "mean inputs", "least success", "most inputs"]
        headers += [f"≈ on a goal after {self.wanted.inputs:,}"] if self.wanted.inputs is not None else []
        rows = [
            [each.learner, *map(cell, astuple(each.summary)[: len(headers) - 1])] for each in self.comparison
        ]
        yield table(rows, headers)
        columns = [each.columns() for each in self.comparison]
        names = list(dict.fromkeys(name for each in columns for name in each))
        rows = [
            [show(target.target), each.learner, *(cell(mine[n][i]) if n in mine else "" for n in names)]
            for i, target in enumerate(self.targets)
            for each, mine in zip(self.comparison, columns, strict=True)
        ]
        yield _table(rows, ["target", "learner", *names])
        for each in self.comparison:
            parts = [*each._details(), *([str(each.waiting)] if each.waiting else [])]
            yield from (f"{each.learner}. {part}" for part in parts)
        yield self._accuracy(self.comparison)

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

    def _details(self) -> Iterator[str]:
        targets = self.targets
        if starts := [(t, start) for t in targets for start in t.starts or []]:
            rows = [
                [show(t.target), show(s.start), cell(s.success), cell(s.inputs)]
                for t, s in starts[: SHOWN * 2]
            ]
            yield "From each start:\n" + _table(rows, ["target", "start", "success", "inputs"], len(starts))
        if maxima := [(t, maximum) for t in targets for maximum in t.maxima or []]:
            rows = [
                [
                    show(t.target),
                    show(m.grammar),
                    "attracting" if m.attracting else "isolated",
                    cell(m.error_rate),
                ]
                for t, m in maxima[: SHOWN * 2]
            ]
            yield "Local maxima:\n" + _table(rows, ["target", "maximum", "kind", "error rate"], len(maxima))
        elif self.wanted.maxima:
            yield "There are no local maxima."
        if self.wanted.bias:
            biases, moves = (
                [bias for t in targets for bias in t.bias or []],
                ["stay", "sideways", "forward", "backward"],
            )
            rows = [
                [
                    str(d),
                    *(cell(_mean([getattr(b, move) for b in biases if b.distance == d])) for move in moves),
                ]
                for d in sorted({bias.distance for bias in biases})
            ]
            yield "What one input does, as a mean over the targets:\n" + table(rows, ["distance", *moves])
        if self.summary.curve:
            rows = [[cell(inputs), cell(chance)] for inputs, chance in self.summary.curve]
            yield "Convergence, as a mean over the targets:\n" + table(rows, ["inputs", "≈ on a goal"])

    def _accuracy(self, results: Sequence["Markov"]) -> str:
        targets = [target for result in results for target in result.targets]
        bounds = [target.error_bound for target in targets if target.error_bound is not None]
        lines = [f"Success and inputs are {_within(max(bounds))}."] if bounds else []
        for name, words in [("sd", "The sd is"), ("inputs_if_success", "Inputs if success are")]:
            bounds = [target.bounds[name] for target in targets if name in target.bounds]
            lines += [f"{words} {_within(max(bounds))}."] if bounds else []
        if self.wanted.quantile is not None or self.wanted.inputs is not None:
            lines.append("Figures marked ≈ are computed in floating point, with no bound.")
        if unknown := sum(target.error_bound is None or bool(target.unknown) for target in targets):
            lines.append(
                f"unknown: some figures for {count(unknown, 'target')} could not be certified or computed."
            )
        return "\n".join(lines)


def cell(value: object) -> str:
    """A figure in a table.

    >>> [cell(value) for value in (0.4, Fraction(2, 5), 1234567, 0.99999999, None)]
    ['0.4', '2/5', '1,234,567', '0.99999999', 'unknown']
    """
    if isinstance(value, float):
        return f"{value:,.12g}" if 1 - 1e-6 < value < 1 else f"{value:,.6g}"
    return "unknown" if value is None else f"{value:,}" if isinstance(value, int) else str(plain(value))


def _within(bound: float) -> str:
    if not bound:
        return "exact"
    return f"certified to a relative error below 1e{floor(log10(bound)) + 1}"


def _table(rows: list[list[str]], headers: list[str], total: int | None = None) -> str:
    shown = rows if total else rows[:SHOWN]
    left = (total or len(rows)) - len(shown)
    return table(shown, headers) + f"\n… and {left:,} more; --json lists them" * bool(left)


def _given(name: str, value: object) -> bool:
    return name in ALWAYS or not (value is None or (name in ("bounds", "unknown", "more") and not value))


def _rank(target: TargetFigures) -> tuple[float, float]:
    return (
        (-1, 0) if target.success is None else (round(float(target.success), 9), -float(target.inputs or 0))
    )


def _mean(values: list[Any]) -> float:
    return fsum(values) / len(values)
