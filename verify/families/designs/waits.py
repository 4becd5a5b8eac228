"""How long a learner must wait before it concludes absence, which the thesis leaves out (footnote 20)."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import floor, isnan

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.checking import LONGEST_WAIT
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, label
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Report
from learnability.verify.families.designs.propagation import AS_WRITTEN, Propagation, representatives
from learnability.verify.families.designs.subset_chain import OutOfReach

CONFIDENCE = 0.999
MAX_TIMED = 1000  # the most languages whose waits the report of `prove` finds
SAMPLED = 100  # how many it samples from a space with more


@dataclass(frozen=True)
class WaitSummary:
    """A design's success and expected inputs with certain waits, summarized over the targets."""

    waits: dict[str, int]  # of the steps that can conclude absence
    success: float  # of the target on which it is lowest
    hardest: Grammar  # that target
    mean_inputs: float  # NaN after a large competition, and then `success` is a lower bound
    most_inputs: float  # the most that any one target expects

    def __str__(self) -> str:
        share = _percent(self.success) if self.waits or self.success < 1 - 1e-9 else "100%"
        if isnan(self.mean_inputs):
            return f"success is at least {share} on every target; for the inputs, use simulate"
        return (
            f"success is {share} on the hardest target, and inputs are "
            f"{self.mean_inputs:,.1f} on average and {self.most_inputs:,.1f} on the slowest"
        )


@dataclass(frozen=True)
class Waiting(Report):
    """The design's own waits, and the shortest that give `confidence` on every target."""

    confidence: float
    given: WaitSummary | None  # None if it is unknown
    shortest: WaitSummary | None  # None if no waits are long enough, or if that is unknown
    note: str = ""

    @property
    def warning(self) -> str:
        """The warning that the design's own waits are, or may be, too short. Empty if they are not."""
        if self.given is None:
            return f"Warning: the proof does not show that this design's waits are long enough. {self.note}"
        if self.given.success >= self.confidence:
            return ""
        only_a_bound = isnan(self.given.mean_inputs)
        are, only = ("may be", "perhaps only") if only_a_bound else ("are", "only")
        remedy = "Raise wait."
        if self.shortest:
            waits = ", ".join(f"{wait} in “{step}”" for step, wait in self.shortest.waits.items())
            remedy = f"It is enough to wait {waits}."
        return (
            f"Warning: this design's waits {are} too short. With them, {only} {_percent(self.given.success)} "
            f"of learners succeed on {label(self.given.hardest)}. {remedy}"
        )

    def contents(self) -> Iterator[str]:
        if self.given and not self.given.waits:
            yield f"It never concludes absence, so it needs no waits: {self.given}. {self.note}".rstrip()
            return
        lines = [f"With its own waits, {self.given}."] if self.given else []
        if self.given and self.given.success < self.confidence:
            lines.append(f"The hardest target is {label(self.given.hardest)}.")
        if self.shortest:
            kind = "Waits" if isnan(self.shortest.mean_inputs) else "The shortest waits"
            lines.append(f"{kind} that give {100 * self.confidence:.10g}% on every target:")
            lines += [f"  “{step}”: wait = {wait}" for step, wait in self.shortest.waits.items()]
            if self.given and self.given.waits == self.shortest.waits:
                lines.append("Those are its own waits.")
            else:
                lines.append(f"With those, {self.shortest}.")
        if self.note:
            lines.append(self.note)
        yield "\n".join(lines)


def brief_waiting(problem: Problem[Design]) -> Waiting:
    """The waiting times for the report of `prove`: on a large space, only the given waits on a sample."""
    _, firsts = np.unique(representatives(problem), return_index=True)
    if len(firsts) <= MAX_TIMED:
        return waiting(problem)
    sample = np.sort(np.random.default_rng(0).choice(firsts, SAMPLED, replace=False))
    found = waiting(replace(problem, targets=problem.targets[sample]), search=False)
    note = f"That covers a sample of {SAMPLED} targets. For them all, and the waits needed, run markov."
    return replace(found, note=note) if found.given else found


def check_confidence(confidence: float) -> None:
    """Refuse a confidence that is no chance, or is too near 1 for floats to settle."""
    if not 0 < confidence <= 1 - 1e-9:
        raise InputError(f"the confidence is a chance above 0 and below 1, such as 0.999, not {confidence}.")


def waiting(problem: Problem[Design], confidence: float = CONFIDENCE, *, search: bool = True) -> Waiting:
    """How the design does with its own waits, and the shortest that give `confidence` on every target."""
    check_confidence(confidence)
    if not problem.space.complete:
        return Waiting(confidence, None, None, "Waits depend on the chances of forms: give markov a length.")
    given = None
    try:
        propagation = Propagation(problem, strict=True)
        given = summary(
            problem,
            propagation,
            {stage.name: stage.wait for stage in propagation.stages if stage.conjectures},
        )
        if not search:
            return Waiting(confidence, given, None)
        if (waits := _shortest(propagation, list(given.waits), confidence)) is None:
            note = f"No waits give {100 * confidence:.10g}% on every target, of those tried up to 10^12."
            return Waiting(confidence, given, None, note)
        return Waiting(confidence, given, summary(problem, propagation, waits))
    except OutOfReach as error:
        return Waiting(confidence, given, None, f"The waiting times are unknown: {error}. Use simulate.")


def summary(
    problem: Problem[Design],
    propagation: Propagation,
    waits: Mapping[str, int],
    at_least: Mapping[str, Sequence[int]] = AS_WRITTEN,
) -> WaitSummary:
    """How the design does with these waits and thresholds in the steps named."""
    totals = propagation.totals(waits, at_least)
    hardest = problem.space.grammar(problem.targets[totals.success.argmin()])
    inputs = float(totals.inputs.mean()), float(totals.inputs.max())
    return WaitSummary(dict(waits), float(totals.success.min()), hardest, *inputs)


def _shortest(propagation: Propagation, steps: Sequence[str], confidence: float) -> dict[str, int] | None:
    """Find the shortest wait that suffices for all the steps together, and then shorten each in turn."""
    waits: dict[str, int] = {}
    least = {stage.name: max(stage.thresholds, default=1) for stage in propagation.stages}

    def suffices(changed: Sequence[str], wait: int) -> bool:
        if any(wait < least[step] for step in changed):
            return False
        (success, _), _ = propagation.propagate(waits | dict.fromkeys(changed, wait))
        return bool(np.min(success) >= confidence)

    long = 1
    while not suffices(steps, long):
        if long == LONGEST_WAIT:
            return None
        long = min(8 * long, LONGEST_WAIT)
    waits |= dict.fromkeys(steps, _bisect(partial(suffices, steps), long))
    for step in steps:
        waits[step] = _bisect(partial(suffices, [step]), waits[step])
    return waits


def _bisect(suffices: Callable[[int], bool], enough: int) -> int:
    """Find a wait that suffices while the one below it does not, given one that is `enough`."""
    short = 0
    while enough - short > 1:
        middle = (short + enough) // 2
        if suffices(middle):
            enough = middle
        else:
            short = middle
    return enough


def _percent(chance: float) -> str:
    """A chance as a percentage below 100, rounded down so that it promises no more than it should."""
    return f"{min(floor(round(chance * 10**5, 7)), 99_999) / 1000:g}%"
