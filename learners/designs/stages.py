"""The compiled form of a design, and what its learner knows.

Compiling checks a design against a space's parameters and tokens. It turns each step into a `Stage`, which
has a `Case` for each way to fill in its meta-cues, and each branch into a `Rule`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal, TypeAlias

import numpy as np

from learnability.learners.designs.cues import Cue
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.space import Space

Region: TypeAlias = Mapping[str, frozenset[str]]  # the grammars with one of these values for each parameter
Kind: TypeAlias = Literal["seen", "unseen", "otherwise"]


def meet(left: Region, right: Region) -> Region:
    """The intersection of two regions."""
    return {**left, **{p: values & left.get(p, values) for p, values in right.items()}}


def implies(settings: Region, region: Region) -> bool:
    """Whether some settings narrow each parameter that a region names, to values within the region's."""
    return all(p in settings and settings[p] <= values for p, values in region.items())


def show_region(region: Region) -> str:
    """A region in words: `icc=left/right,head=left`."""
    return ",".join(f"{parameter}={'/'.join(sorted(values))}" for parameter, values in region.items())


def inside(space: Space, region: Region, grammars: Indices) -> Mask:
    """Which of these grammars are in the region."""
    mask, columns = np.ones(len(grammars), np.bool_), list(space.parameters)
    for parameter, values in region.items():
        allowed = np.array([value in values for value in space.parameters[parameter]])
        mask &= allowed[space.settings[grammars, columns.index(parameter)]]
    return mask


def varying(space: Space, grammars: Indices | slice = slice(None)) -> list[str]:
    """The parameters in which these grammars differ."""
    return list(compress(space.parameters, np.ptp(space.settings[grammars], axis=0)))


@dataclass(frozen=True, eq=False)
class Rule:
    """A compiled branch. When it fires, the learner `keeps` some values and `removes` some combinations."""

    kind: Kind
    cue: Cue | None
    keeps: Region
    removes: tuple[Region, ...]
    effect: str  # in words
    at_least: int = 1  # the threshold: how many inputs must show the cue for it to count as seen

    @property
    def condition(self) -> str:
        """The condition on which the branch fires, in words."""
        if self.cue is None:
            return self.kind
        if self.at_least == 1:
            return f"{self.kind} {self.cue.text}"
        return (
            f"seen {self.cue.text} {'at least' if self.kind == 'seen' else 'under'} {self.at_least:,} times"
        )

    @property
    def grounds(self) -> str:
        """What the learner has just done when a branch with a cue fires, in words."""
        assert self.cue
        if self.at_least == 1:
            return f"{'finds' if self.kind == 'seen' else 'waits in vain for'} {self.cue.text}"
        return f"finds {self.cue.text} {'' if self.kind == 'seen' else 'under '}{self.at_least:,} times"

    def spares(self, space: Space, grammars: Indices) -> Mask:
        """Which of these grammars remain after the branch fires."""
        mask = inside(space, self.keeps, grammars)
        for region in self.removes:
            mask &= ~inside(space, region, grammars)
        return mask


@dataclass(frozen=True, eq=False)
class Case:
    """The branches of a step, with its meta-cues filled in for some earlier settings."""

    when: Region
    rules: tuple[Rule, ...]

    @cached_property
    def cues(self) -> list[Cue]:
        """The distinct cues of these branches."""
        return list(dict.fromkeys(rule.cue for rule in self.rules if rule.cue))

    @cached_property
    def thresholds(self) -> tuple[int, ...]:
        """The threshold of each branch."""
        return tuple(rule.at_least for rule in self.rules)

    def quicker_than(self, rule: Rule) -> list[Rule]:
        """The `seen` branches with a lower threshold than this one. They may always fire before it can."""
        if rule.kind != "seen":
            return []
        return [other for other in self.rules if other.kind == "seen" and other.at_least < rule.at_least]


@dataclass(frozen=True, eq=False)
class Stage:
    """A compiled step. It is taken if any region of `when` is known, with its first case that is known."""

    name: str
    when: tuple[Region, ...]
    cases: tuple[Case, ...]
    wait: int
    compete: bool

    @property
    def conjectures(self) -> bool:
        """Whether the step can end by concluding that something is absent, so that its wait matters."""
        if self.compete:
            return True
        return any(rule.kind != "seen" for case in self.cases if case.cues for rule in case.rules)

    @property
    def thresholds(self) -> tuple[int, ...]:
        """The threshold of each branch, which is the same in every case."""
        return self.cases[0].thresholds if self.cases else ()


@dataclass(frozen=True, eq=False)
class Knowledge:
    """What a design's learner knows: the grammars that remain, and the settings so far.

    The settings are the values still open for each parameter that some branch has narrowed.
    """

    settings: Region
    remaining: Indices

    def knows(self, region: Region) -> bool:
        """Whether the settings so far include the region's."""
        return implies(self.settings, region)

    def takes(self, stage: Stage) -> bool:
        """Whether the step is taken rather than skipped."""
        return any(map(self.knows, stage.when))

    def case(self, stage: Stage) -> Case | None:
        """The case of the step that applies, if one does."""
        return next((case for case in stage.cases if self.knows(case.when)), None)

    def after(self, space: Space, rule: Rule) -> Knowledge:
        """What is known once a branch has fired."""
        return Knowledge(meet(self.settings, rule.keeps), self.remaining[rule.spares(space, self.remaining)])

    @property
    def key(self) -> object:
        """A hashable value that is equal for learners that know the same."""
        return frozenset(self.settings.items()), self.remaining.tobytes()

    @property
    def contradictory(self) -> bool:
        """Whether a parameter was set against an earlier setting."""
        return not all(self.settings.values())
