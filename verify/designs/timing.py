"""Waiting times, which the thesis leaves out (footnote 20)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.checking import LONGEST_WAIT
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, show
from learnability.verify.chains.figures import TargetFigures, Wanted
from learnability.verify.designs.flow import Flow
from learnability.verify.designs.goals import Goals
from learnability.verify.designs.survivors import OutOfReach
from learnability.verify.problem import Problem

CONFIDENCE = 0.999


@dataclass(frozen=True)
class Pace:
    """How a design does with certain waits."""

    waits: dict[str, int]  # of the steps that can conclude absence
    success: float  # of the target on which it is lowest
    hardest: Grammar
    mean_inputs: float
    most_inputs: float  # the most that any one target expects

    def __str__(self) -> str:
        inputs = (
            f"{self.mean_inputs:,.1f} inputs on average, and {self.most_inputs:,.1f} for the slowest target"
        )
        return (
            f"success is at least {_percent(self.success)} ({show(self.hardest)}), in {inputs}"
            if self.success < 0.9995
            else (f"success is at least {_percent(self.success)}, in {inputs}")
        )


@dataclass(frozen=True)
class Waiting:
    """The design's own waits, and the shortest that give `confidence` on every target.

    Of the shortest, the longest is as short as it can be, and then none can be shortened alone.
    """

    confidence: float
    given: Pace | None  # None if it is unknown
    shortest: Pace | None  # None if no waits are long enough, or if that is unknown
    note: str = ""

    def __str__(self) -> str:
        lines = [f"With its own waits, {self.given}."] if self.given and self.given.waits else []
        if self.shortest and self.shortest.waits:
            lines.append(f"The shortest waits that give {_percent(self.confidence)} on every target:")
            lines += [f"  “{step}”: wait = {wait}" for step, wait in self.shortest.waits.items()]
            lines.append(f"With those, {self.shortest}.")
        elif self.given and not self.given.waits:
            lines.append(f"It never concludes absence, so it needs no waits: {self.given}.")
        return "\n".join([*lines, *filter(None, [self.note])])


def figures(problem: Problem[Design], wanted: Wanted | None = None) -> list[TargetFigures]:
    """Success and inputs for each target, with the design's own waits."""
    wanted, space = wanted or Wanted(), problem.space
    wanted.refuse("a design", but=["exact", "sd", "conditional", "quantile", "inputs", "curve", "export"])
    try:
        flow = _flow(problem)
    except OutOfReach:
        return [TargetFigures(space.grammar(t), None, None, None) for t in problem.targets]
    totals = flow.totals({})
    rows = zip(totals.success.tolist(), totals.inputs.tolist(), totals.error_bound.tolist(), strict=True)
    plain = [
        TargetFigures(space.grammar(t), *(row if isfinite(sum(row)) else (None, None, None)))
        for t, row in zip(problem.targets, rows, strict=True)
    ]
    if wanted == Wanted():
        return plain
    from learnability.verify.chains.figures import figures_of
    from learnability.verify.designs.chains import chain_for

    each = {row: chain_for(flow, row, wanted.exact) for row in dict.fromkeys(flow.row_of.tolist())}
    found = {row: figures_of(chain, {}, wanted) for row, chain in each.items()}
    return [replace(found[row], target=p.target) for row, p in zip(flow.row_of.tolist(), plain, strict=True)]


def scope(problem: Problem[Design]) -> list[str]:
    """The waits that the figures rest on."""
    waits = sorted({stage.wait for stage in problem.learner.on(problem.space) if stage.conjectures})
    span = " to ".join(f"{wait:,}" for wait in dict.fromkeys(waits[:1] + waits[-1:]))
    return [f"waits of {span} inputs"] if waits else []


def waiting(problem: Problem[Design], confidence: float = CONFIDENCE) -> Waiting:
    """How the design does with its own waits, and the shortest that give `confidence` on every target."""
    if not 0 < confidence <= 1 - 1e-9:
        raise InputError(f"the confidence is a chance above 0 and below 1, such as 0.999, not {confidence}.")
    given = None
    try:
        flow = _flow(problem)
        given = _pace(problem, flow, {stage.name: stage.wait for stage in flow.stages if stage.conjectures})
        if (waits := _shortest(flow, list(given.waits), confidence)) is None:
            return Waiting(confidence, given, None, f"No waits give {_percent(confidence)} on every target.")
        return Waiting(confidence, given, _pace(problem, flow, waits))
    except OutOfReach:
        return Waiting(confidence, given, None, "The waits are too intricate to work out. Use simulate.")


def _flow(problem: Problem[Design]) -> Flow:
    space = problem.space
    goals = Goals(space, problem.accept_supersets)
    return Flow(problem.learner.on(space), problem.learner.occurrence(space), goals, problem.targets)


def _pace(problem: Problem[Design], flow: Flow, waits: Mapping[str, int]) -> Pace:
    totals = flow.totals(waits)
    if np.isnan(totals.success + totals.inputs).any():
        raise OutOfReach
    hardest = problem.space.grammar(problem.targets[totals.success.argmin()])
    inputs = float(totals.inputs.mean()), float(totals.inputs.max())
    return Pace(dict(waits), float(totals.success.min()), hardest, *inputs)


def _shortest(flow: Flow, steps: list[str], confidence: float) -> dict[str, int] | None:
    """Find the shortest wait that serves for all the steps, and then shorten each in turn."""

    def suffice(waits: Mapping[str, int]) -> bool:
        if np.isnan(lowest := flow.weigh(waits)[0][0].min()):
            raise OutOfReach
        return bool(lowest >= confidence)

    long = 1
    while not suffice(dict.fromkeys(steps, long)):
        if long == LONGEST_WAIT:
            return None
        long = min(8 * long, LONGEST_WAIT)
    waits = dict.fromkeys(steps, _least(lambda wait: suffice(dict.fromkeys(steps, wait)), long))
    for step in steps:
        waits[step] = _least(lambda wait, step=step: suffice(waits | {step: wait}), waits[step])  # type: ignore[misc]
    return waits


def _least(serves: Callable[[int], bool], enough: int) -> int:
    """A wait that serves while the one below it does not, by bisection."""
    short = 0
    while enough - short > 1:
        middle = (short + enough) // 2
        short, enough = (short, middle) if serves(middle) else (middle, enough)
    return enough


def _percent(chance: float) -> str:
    """Rounded down, so that a lower bound stays one."""
    digits = 2 if chance < 0.9999 else 7
    return (
        f"{np.floor(round(chance * 10 ** (digits + 2), 4)) / 10**digits:.10g}%"
        if chance >= 1e-4
        else f"{100 * chance:.2g}%"
    )
