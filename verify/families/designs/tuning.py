"""What `markov --noise` reports on a design: how its own waits and thresholds do, and which do best."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from math import isnan

from learnability.learners.designs import Design
from learnability.learners.designs.stages import Stage
from learnability.spaces.grammars import label
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Report
from learnability.verify.families.designs.best_settings import (
    MAX_WAIT,
    TOLERANCE,
    Optimum,
    best_settings,
    counted_branches,
    highest_threshold,
)
from learnability.verify.families.designs.propagation import Propagation
from learnability.verify.families.designs.subset_chain import OutOfReach
from learnability.verify.families.designs.success_bounds import Setting
from learnability.verify.families.designs.waits import CONFIDENCE, WaitSummary, check_confidence, summary

HOW_GOOD: dict[Optimum, str] = {
    "overall": "No other waits and thresholds do better.",
    "for each step": "No change to one step does better, but changes to several together might.",
    "among those tried": "The search could not rule out that others do better.",
}


@dataclass(frozen=True)
class BestSettings(WaitSummary):
    """The waits and thresholds that do best, with the design's success and inputs when it has them."""

    at_least: dict[str, list[int]]  # for each step that can count a cue, the threshold of each branch
    optimum: Optimum

    def apply(self, design: Design) -> Design:
        """The design with these waits and thresholds."""
        return design.waiting(self.waits).counting(self.at_least)


@dataclass(frozen=True)
class Tuning(Report):
    """How a design does under noise as it is written, and with the waits and thresholds that do best."""

    confidence: float
    noise: float
    given: WaitSummary | None  # None if it is unknown
    best: BestSettings | None  # likewise
    changes: list[str]  # what to write in the design, with a line for each step
    note: str = ""

    def contents(self) -> Iterator[str]:
        lines = [f"With its own waits and thresholds, {self.given}."] if self.given else []
        if self.given and self.given.success < self.confidence:
            lines.append(f"The hardest target is {label(self.given.hardest)}.")
        if self.best and self.changes:
            wanted = f"{100 * self.confidence:.10g}% on every target"
            if self.best.success >= self.confidence - TOLERANCE:
                lines.append(f"The shortest waits, with their thresholds, that give {wanted} at this noise:")
            else:
                lines.append(f"No waits and thresholds were found to give {wanted}. These come closest:")
            lines += [f"  {change}" for change in self.changes]
            lines += [f"With those, {self.best}.", HOW_GOOD[self.best.optimum]]
        yield "\n".join([*lines, self.note]).rstrip()


def tuning(problem: Problem[Design], noise: Fraction, confidence: float = CONFIDENCE) -> Tuning:
    """Find how the design does at this noise, and the waits and thresholds with which it does best."""
    check_confidence(confidence)
    given = None
    try:
        propagation = Propagation(problem, strict=True, noise=noise)
        given = summary(problem, propagation, {s.name: s.wait for s in propagation.stages if s.conjectures})
        settings, optimum = best_settings(propagation, confidence)
        waits = {stage.name: each.wait for stage, each in settings.items() if stage.conjectures}
        at_least = {s.name: list(each.thresholds) for s, each in settings.items() if counted_branches(s)}
        found = summary(problem, propagation, waits, at_least)
    except OutOfReach as error:
        note = f"The best waits and thresholds are unknown: {error}. Use simulate."
        return Tuning(confidence, float(noise), given, None, [], note)
    if isnan(found.mean_inputs):  # the search ranked them by a lower bound on success
        optimum = "among those tried"
    best = BestSettings(**vars(found), at_least=at_least, optimum=optimum)
    if all(each == (stage.wait, stage.thresholds) for stage, each in settings.items()):
        note = f"No other waits and thresholds were found that do better. {_range(settings)}"
        return Tuning(confidence, float(noise), given, best, [], note)
    changes = [f"“{stage.name}”: {keys}" for stage, each in settings.items() if (keys := _keys(stage, each))]
    return Tuning(confidence, float(noise), given, best, changes, _range(settings))


def _keys(stage: Stage, setting: Setting) -> str:
    """What to write in a step, and in which of its branches."""
    keys = [f"wait = {setting.wait}"] if stage.conjectures else []
    numbers = defaultdict[int, list[str]](list)
    for branch in sorted(chain(*counted_branches(stage))):
        numbers[setting.thresholds[branch]].append(str(branch + 1))
    for threshold, own in numbers.items():
        keys.append(f"at_least = {threshold} in {'branches' if len(own) > 1 else 'branch'} {', '.join(own)}")
    return "; ".join(keys)


def _range(stages: Iterable[Stage]) -> str:
    """The waits and thresholds that the search covers, in words."""
    highest = sorted({highest_threshold(stage) for stage in stages if counted_branches(stage)})
    text = f"The search covers waits up to {MAX_WAIT:,}"
    if highest:
        text += f" and thresholds up to {highest[-1]:,}"
    if len(highest) > 1:
        text += f", but only up to {highest[0]:,} in the step with the most cues"
    return f"{text}."
