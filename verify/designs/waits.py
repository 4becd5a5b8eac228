"""How long a learner must wait before it concludes absence, which the thesis leaves out (footnote 20)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import floor

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.checking import LONGEST_WAIT
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, show
from learnability.verify.designs.flow import Flow
from learnability.verify.designs.survivors import OutOfReach
from learnability.verify.problem import Problem

CONFIDENCE = 0.999


@dataclass(frozen=True)
class Pace:
    """How a design does with certain waits."""

    waits: dict[str, int]  # of the steps that can conclude absence
    success: float  # of the target on which it is lowest
    hardest: Grammar  # that target
    mean_inputs: float
    most_inputs: float  # the most that any one target expects

    def __str__(self) -> str:
        share = _percent(self.success) if self.waits or self.success < 1 - 1e-9 else "100%"
        return (
            f"success is {share} on the hardest target, and inputs are "
            f"{self.mean_inputs:,.1f} on average and {self.most_inputs:,.1f} on the slowest"
        )


@dataclass(frozen=True)
class Waiting:
    """The design's own waits, and the shortest that give `confidence` on every target."""

    confidence: float
    given: Pace | None  # None if it is unknown
    shortest: Pace | None  # None if no waits are long enough, or if that is unknown
    note: str = ""

    def __str__(self) -> str:
        if self.given and not self.given.waits:
            return f"It never concludes absence, so it needs no waits: {self.given}."
        lines = [f"With its own waits, {self.given}."] if self.given else []
        if self.given and self.given.success < self.confidence:
            lines.append(f"The hardest target is {show(self.given.hardest)}.")
        if self.shortest:
            lines.append(f"The shortest waits that give {100 * self.confidence:.10g}% on every target:")
            lines += [f"  “{step}”: wait = {wait}" for step, wait in self.shortest.waits.items()]
            lines.append(f"With those, {self.shortest}.")
        return "\n".join([*lines, *filter(None, [self.note])])


def waiting(problem: Problem[Design], confidence: float = CONFIDENCE) -> Waiting:
    """How the design does with its own waits, and the shortest that give `confidence` on every target."""
    if not 0 < confidence <= 1 - 1e-9:
        raise InputError(f"the confidence is a chance above 0 and below 1, such as 0.999, not {confidence}.")
    given = None
    try:
        flow = Flow(problem, whole=True)
        given = _pace(problem, flow, {stage.name: stage.wait for stage in flow.stages if stage.conjectures})
        if (waits := _shortest(flow, list(given.waits), confidence)) is None:
            return Waiting(
                confidence, given, None, f"No waits give {100 * confidence:.10g}% on every target."
            )
        return Waiting(confidence, given, _pace(problem, flow, waits))
    except OutOfReach as error:
        return Waiting(confidence, given, None, f"The waits are unknown: {error}. Use simulate.")


def _pace(problem: Problem[Design], flow: Flow, waits: Mapping[str, int]) -> Pace:
    totals = flow.totals(waits)
    hardest = problem.space.grammar(problem.targets[totals.success.argmin()])
    inputs = float(totals.inputs.mean()), float(totals.inputs.max())
    return Pace(dict(waits), float(totals.success.min()), hardest, *inputs)


def _shortest(flow: Flow, steps: Sequence[str], confidence: float) -> dict[str, int] | None:
    """Find the shortest wait that serves for all the steps together, and then shorten each in turn."""
    waits: dict[str, int] = {}

    def serves(changed: Sequence[str], wait: int) -> bool:
        (success, _), _ = flow.weigh(waits | dict.fromkeys(changed, wait))
        return bool(np.min(success) >= confidence)

    long = 1
    while not serves(steps, long):
        if long == LONGEST_WAIT:
            return None
        long = min(8 * long, LONGEST_WAIT)
    waits |= dict.fromkeys(steps, _least(partial(serves, steps), long))
    for step in steps:
        waits[step] = _least(partial(serves, [step]), waits[step])
    return waits


def _least(serves: Callable[[int], bool], enough: int) -> int:
    """A wait that serves while the one below it does not, by bisection."""
    short = 0
    while enough - short > 1:
        middle = (short + enough) // 2
        short, enough = (short, middle) if serves(middle) else (middle, enough)
    return enough


def _percent(chance: float) -> str:
    """Rounded down, so that it promises no more than it should."""
    return f"{min(floor(round(chance * 10**5, 7)), 99_999) / 1000:g}%"
