"""What a simulation is asked to do, and what it found."""

from dataclasses import dataclass, field
from math import sqrt
from numbers import Integral

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import Grammar, show
from learnability.verify.core.results import HIDDEN, OPTIONAL, Report, Result
from learnability.verify.core.text import count, table

FAILED = -1  # in place of the inputs that a run needed
MAX_SIZES = {"runs": 10**8, "inputs": 10**12}
SHOWN = 40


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
        if not 0 < self.confidence < 1:
            raise InputError(f"the confidence must lie between 0 and 1, like 0.95, not {self.confidence}.")

    def rng(self, *key: int) -> np.random.Generator:
        """The random numbers for one piece of work. They depend on the seed and the key alone."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def summary(self, target: Grammar, needed: Indices) -> TargetRuns:
        """The statistics of runs that needed these numbers of inputs, or `FAILED`."""
        from scipy.special import stdtrit

        done, tail = needed[needed != FAILED], (1 - self.confidence) / 2
        wins = len(done)
        low, high = clopper_pearson(wins, len(needed), self.confidence)
        mean = median = interval = None
        if wins:
            mean, median = float(done.mean()), float(np.median(done))
            if wins > 1:
                margin = float(stdtrit(wins - 1, 1 - tail) * done.std(ddof=1) / sqrt(wins))
                interval = (max(0.0, mean - margin), mean + margin)
        return TargetRuns(target, wins / len(needed), len(needed), (low, high), mean, interval, median)


@dataclass(frozen=True)
class Simulation(Result):
    """Estimates of how often, and how fast, a learner learns each target."""

    space: str
    learner: str
    scope: str
    plan: Plan
    targets: list[TargetRuns]
    corpus: Report | None = field(
        default=None, metadata=OPTIONAL
    )  # how much of one each target does not hear

    def __str__(self) -> str:
        plan, worst = self.plan, sorted(self.targets, key=lambda t: (t.success, -(t.inputs or 0)))
        within = f"{100 * plan.confidence:g}% interval"
        rows = [_row(target) for target in (self.targets if len(worst) <= SHOWN else worst[:SHOWN])]
        lines = [
            f"{self.learner} on {self.space}: {count(plan.runs, 'run')} of up to "
            f"{count(plan.inputs, 'input')} for each target, with seed {plan.seed}.",
            f"Scope: {self.scope}.",
            "",
            table(rows, ["target", "success", within, "inputs if successful", within, "median"]),
        ]
        if len(worst) > SHOWN:
            lines.append(f"These are the {SHOWN} hardest of {len(worst):,} targets; --json lists them all.")
        if len(worst) > 1:
            lines += ["", f"Mean success: {_percent(sum(t.success for t in worst) / len(worst))}."]
        if self.corpus:
            lines += ["", str(self.corpus)]
        return "\n".join(lines)


def _percent(share: float) -> str:
    """A percentage that is 0 or 100 only if the share is."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}"


def _row(runs: TargetRuns) -> list[str]:
    def number(value: float | None) -> str:
        return "–" if value is None else f"{value:,.1f}"

    return [
        show(runs.target),
        _percent(runs.success),
        " to ".join(map(_percent, runs.success_interval)),
        number(runs.inputs),
        " to ".join(map(number, runs.inputs_interval or [None])),
        number(runs.median_inputs),
    ]
