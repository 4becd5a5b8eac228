"""A cue design as its author writes it. Each field holds what the same key holds in a design file."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from learnability.learners import runs
from learnability.learners.designs.checking import Checker, step_names
from learnability.learners.designs.occurrence import Occurrence
from learnability.learners.designs.running import follow
from learnability.learners.designs.stages import Rule, Stage
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.grammars import Parameters
from learnability.spaces.patterns import tokens_of
from learnability.spaces.space import Space

if TYPE_CHECKING:
    from learnability.spaces.files.toml import Document

Settings: TypeAlias = Mapping[str, str | Sequence[str]]
CueLike: TypeAlias = "str | Callable[[str], object] | Sequence[CueLike] | Mapping[str, Any]"
DEFAULT_WAIT = 100


@dataclass(frozen=True, kw_only=True)
class Branch:
    """One of `seen`, `unseen` and `otherwise`, and what the learner then concludes."""

    seen: CueLike | None = None
    unseen: CueLike | None = None
    otherwise: bool = False
    set: Settings = field(default_factory=dict)
    rule_out: Settings | Sequence[Settings] = ()


@dataclass(frozen=True)
class Step:
    """Some branches, or a closing competition. It is skipped unless the settings so far include `when`."""

    name: str = ""
    branches: Sequence[Branch] = ()
    when: Settings | Sequence[Settings] = field(default_factory=dict)
    wait: int | None = None
    compete: bool = False


@dataclass(frozen=True)
class Design:
    """An ordered list of steps, and the learner that follows them.

    >>> space = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])
    >>> branches = [Branch(seen="V", set={"drop": "yes"}), Branch(otherwise=True, set={"drop": "no"})]
    >>> run = Design([Step("subjects", branches)]).run(space, ["S V", "V"], rng=np.random.default_rng(0))
    >>> list(run)[-1].event
    'at “subjects”, finds “V”, so sets drop=yes'
    """

    steps: Sequence[Step]
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    meta: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    wait: int = DEFAULT_WAIT
    name: str = "design"
    source: Document | None = field(default=None, repr=False, compare=False)  # gives errors their lines
    _latest: list[Any] = field(default_factory=list, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not _all(self.steps, Step) or not all(_all(step.branches, Branch) for step in self.steps):
            raise InputError("a Design takes a list of Step objects, and each Step a list of Branch objects.")

    def stages(self, parameters: Parameters, tokens: Collection[str] | None = None) -> tuple[Stage, ...]:
        """The steps, checked against these parameters and, if they are given, tokens."""
        return Checker(self, parameters, None if tokens is None else set(tokens)).stages()

    def on(self, space: Space) -> tuple[Stage, ...]:
        """The steps, checked against a space."""
        return self._bound(space)[0]

    def occurrence(self, space: Space) -> Occurrence:
        """Where the cues occur in a space."""
        return self._bound(space)[1]

    def _bound(self, space: Space) -> tuple[tuple[Stage, ...], Occurrence]:
        latest = self._latest[:]
        if not latest or latest[1].space is not space:
            self._latest[:] = latest = [self.stages(space.parameters, tokens_of(space)), Occurrence(space)]
        return latest[0], latest[1]

    def waiting(self, waits: int | Mapping[str, int]) -> Design:
        """This design with one wait for every step, or with other waits for the steps named."""
        if isinstance(waits, Mapping):
            names = step_names(self.steps)
            for name in waits.keys() - names:
                raise unknown_name("step", name, names)
            steps = [
                replace(s, wait=waits.get(name, s.wait)) for name, s in zip(names, self.steps, strict=True)
            ]
            return replace(self, steps=steps)
        return replace(self, steps=[replace(step, wait=None) for step in self.steps], wait=waits)

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[runs.Step]:
        """See `Learner.run`. Among branches that are due on the same input, `rng` picks."""

        def choose(due: Sequence[Rule]) -> Rule:
            return due[int(rng.integers(len(due)))] if len(due) > 1 else due[0]

        return follow(space, self.on(space), iter(forms), choose)


def _all(items: object, kind: type) -> bool:
    return isinstance(items, Sequence) and all(isinstance(item, kind) for item in items)
