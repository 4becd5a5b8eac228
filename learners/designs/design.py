"""The learner that follows a cue design."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from learnability.learners import runs
from learnability.learners.designs.checking import Checker, step_names
from learnability.learners.designs.running import follow
from learnability.learners.designs.stages import Rule, Stage
from learnability.learners.designs.syntax import Branch, WrittenDesign
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.grammars import Parameters
from learnability.spaces.patterns import tokens_of
from learnability.spaces.space import Space
from learnability.spaces.views import view


@dataclass(frozen=True, repr=False)
class Design(WrittenDesign):
    """An ordered list of steps, and the learner that follows them.

    >>> from learnability.learners.designs import Branch, Step
    >>> languages = {"no": ["S V"], "yes": ["S V", "V"]}
    >>> space = Space.from_rule({"drop": ["no", "yes"]}, lambda grammar: languages[grammar["drop"]])
    >>> branches = [Branch(seen="V", set={"drop": "yes"}), Branch(otherwise=True, set={"drop": "no"})]
    >>> run = Design([Step("subjects", branches)]).run(space, ["S V", "V"], rng=np.random.default_rng(0))
    >>> list(run)[-1].event
    'at “subjects”, finds “V”, so sets drop=yes'
    """

    _latest: list[tuple[Space, tuple[Stage, ...]]] = field(
        default_factory=list, init=False, repr=False, compare=False
    )

    def __repr__(self) -> str:
        cues = sum(not branch.otherwise for step in self.steps for branch in step.branches)
        return f"<Design {self.name}: {_counted(len(self.steps), 'step')}, {_counted(cues, 'cue')}>"

    def _repr_html_(self) -> str:
        rows = []
        for name, step in zip(step_names(self.steps), self.steps, strict=True):
            when = _text(step.when)
            rows += [[name, when, _condition(branch), _conclusion(branch)] for branch in step.branches]
            if step.compete:
                rows.append([name, when, "", "the remaining grammars compete"])
        return view(self, ["step", "when", "if", "then"], rows)

    def stages(self, parameters: Parameters, tokens: Collection[str] | None = None) -> tuple[Stage, ...]:
        """Compile the steps, checking them against these parameters and, if they are given, tokens."""
        return Checker(self, parameters, None if tokens is None else set(tokens)).stages()

    def on(self, space: Space) -> tuple[Stage, ...]:
        """Compile the steps for a listed space. The stages for the latest space are kept."""
        for latest, stages in self._latest:
            if latest is space:
                return stages
        stages = self.stages(space.parameters, tokens_of(space))
        self._latest[:] = [(space, stages)]
        return stages

    def waiting(self, waits: int | Mapping[str, int]) -> Design:
        """This design with one wait for every step, or with other waits for the steps named."""
        if not isinstance(waits, Mapping):
            return replace(self, steps=[replace(step, wait=None) for step in self.steps], wait=waits)
        steps = dict(zip(step_names(self.steps), self.steps, strict=True))
        for name, wait in waits.items():
            if name not in steps:
                raise unknown_name("step", name, list(steps))
            steps[name] = replace(steps[name], wait=wait)
        return replace(self, steps=list(steps.values()))

    def counting(self, at_least: Mapping[str, Sequence[int]]) -> Design:
        """This design with other thresholds in the steps named: one for each branch, 1 for `otherwise`."""
        steps = dict(zip(step_names(self.steps), self.steps, strict=True))
        for name, thresholds in at_least.items():
            if name not in steps:
                raise unknown_name("step", name, list(steps))
            branches = steps[name].branches
            if not isinstance(thresholds, Sequence) or len(thresholds) != len(branches):
                raise InputError(f"“{name}” needs a list of {_counted(len(branches), 'threshold')}.")
            counted = [replace(branch, at_least=n) for branch, n in zip(branches, thresholds, strict=True)]
            steps[name] = replace(steps[name], branches=counted)
        return replace(self, steps=list(steps.values()))

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[runs.Step]:
        """Follow the design on some forms. Among branches that are due on the same input, `rng` picks."""

        def choose(due: Sequence[Rule]) -> Rule:
            return due[int(rng.integers(len(due)))] if len(due) > 1 else due[0]

        return follow(space, self.on(space), iter(forms), choose)


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def _condition(branch: Branch) -> str:
    if branch.otherwise:
        return "otherwise"
    cue = f"seen {_text(branch.seen)}" if branch.unseen is None else f"unseen {_text(branch.unseen)}"
    return cue if branch.at_least == 1 else f"{cue}, at_least={branch.at_least}"


def _conclusion(branch: Branch) -> str:
    effects = {"set": branch.set, "rule out": branch.rule_out}
    return "; ".join(f"{verb} {_text(settings)}" for verb, settings in effects.items() if settings)


def _text(written: object) -> str:
    """A cue or some settings, much as a design file has them."""
    if isinstance(written, Mapping):
        return ", ".join(f"{key}={_text(value)}" for key, value in written.items())
    if isinstance(written, list | tuple):
        return f"[{'; '.join(map(_text, written))}]" if written else ""
    return str(getattr(written, "__name__", written))
