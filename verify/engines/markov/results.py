"""The result of `markov`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from statistics import fmean
from typing import Any, Literal

from learnability.verify.core.problem import Problem
from learnability.verify.core.results import HIDDEN, Result, plain
from learnability.verify.engines.markov.statistics import TargetFigures, Wanted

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
        from learnability.verify.engines.markov.text import text

        return text(self)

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
    return "unknown" if value is None else f"{value:,}" if isinstance(value, int) else str(plain(value))


def _given(name: str, value: object) -> bool:
    return name in ALWAYS or not (value is None or (name in ("bounds", "unknown", "more") and not value))
