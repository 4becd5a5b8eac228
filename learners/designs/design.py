"""The learner that follows a cue design."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from learnability.learners import runs
from learnability.learners.designs.checking import Checker, step_names
from learnability.learners.designs.running import follow
from learnability.learners.designs.stages import Rule, Stage
from learnability.learners.designs.syntax import WrittenDesign
from learnability.spaces.errors import unknown_name
from learnability.spaces.grammars import Parameters
from learnability.spaces.patterns import tokens_of
from learnability.spaces.space import Space


@dataclass(frozen=True)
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

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[runs.Step]:
        """Follow the design on some forms. Among branches that are due on the same input, `rng` picks."""

        def choose(due: Sequence[Rule]) -> Rule:
            return due[int(rng.integers(len(due)))] if len(due) > 1 else due[0]

        return follow(space, self.on(space), iter(forms), choose)
