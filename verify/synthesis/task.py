"""The designs that are searched.

One goal is *chosen* for each target language (footnote 17 lets a design pick among equivalents). A step
*decides* one parameter: for every chosen grammar that meets the step's `when`, some branch is enabled,
and every enabled branch gives that grammar's value. So each cue is sufficient in the context of `when`
(Definition 3.2.3), and races do no harm. A design *works* if each target ends with only goals left or, if a
competition of n grammars is allowed, with at most n of which only goals generate the whole target.

The *size* of a design is the number of its branches that have a cue; `otherwise` is free.

Targets, parameters, values and cues are numbers here. A *cube* is a row of values, with OPEN for any.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.synthesis.families import Cues

OPEN = -1
When: TypeAlias = tuple[tuple[int, int], ...]  # (parameter, value)


class Step(NamedTuple):
    """One step of a design."""

    when: When
    parameter: int
    branches: tuple[tuple[int, int], ...]  # (cue, value)
    otherwise: int | None


def size(steps: Sequence[Step]) -> int:
    """The number of cues."""
    return sum(len(step.branches) for step in steps)


def hull(settings: Indices) -> Indices:
    """The smallest cube that holds these grammars.

    >>> hull(np.array([[0, 1], [0, 2]])).tolist()
    [0, -1]
    """
    return np.where((settings == settings[0]).all(axis=0), settings[0], OPEN)


def meets(settings: Indices, when: When) -> Mask:
    """Which of these grammars have all the values."""
    return np.asarray((settings[:, [p for p, _ in when]] == [v for _, v in when]).all(axis=1))


@dataclass(frozen=True)
class Task:
    """What is to be learned, with which cues, and under which restrictions."""

    space: Space
    targets: Indices  # a grammar for each target language
    cues: Cues
    positive: bool = False  # no `unseen` and no `otherwise`
    one_per_value: bool = False  # no value is set by two branches
    independent: bool = False  # no `when`
    competition: int | None = None
    accept_supersets: bool = False

    @cached_property
    def sizes(self) -> list[int]:
        """The number of values of each parameter."""
        return [len(values) for values in self.space.parameters.values()]

    @cached_property
    def goals(self) -> Mask:
        """Targets × grammars."""
        return np.stack([self.space.goals(target, self.accept_supersets) for target in self.targets])

    @cached_property
    def wrong(self) -> Mask:
        """For each target, the grammars that the steps must rule out."""
        if self.competition is None:
            return ~self.goals
        return np.stack([self.space.supersets(target) for target in self.targets]) & ~self.goals

    @cached_property
    def _valued(self) -> list[list[Bits]]:
        columns = zip(self.space.settings.T, self.sizes, strict=True)
        return [[bits.pack(column == value) for value in range(size)] for column, size in columns]

    def inside(self, cube: Indices) -> Mask:
        """The legal grammars of a cube."""
        rows = [self._valued[p][v] for p, v in enumerate(cube.tolist()) if v != OPEN]
        if not rows:
            return np.ones(len(self.space), np.bool_)
        return bits.unpack(np.bitwise_and.reduce(rows), len(self.space))

    def ends_well(self, targets: Indices | int, cube: Indices) -> bool:
        """Whether the steps may leave these targets with the grammars of this cube."""
        left = self.inside(cube)
        crowded = self.competition is not None and left.sum() > self.competition
        return not crowded and not (self.wrong[targets] & left).any()

    def obstacles(self, target: int, cube: Indices) -> list[Indices]:
        """Cubes within this one, none of which the steps may leave whole for this target."""
        left, settings = self.inside(cube), self.space.settings
        found = list(settings[left & self.wrong[target]])
        if self.competition is not None and left.sum() > self.competition:
            found.append(hull(settings[left][: self.competition + 1]))
        return found

    def holds(self, cues: int | Indices | slice = slice(None)) -> Mask:
        """The targets of which a cue is true; for several cues, a row each."""
        return bits.unpack(self.cues.holds[cues], len(self.targets))

    def decides(self, step: Step, targets: Indices, settings: Indices) -> Mask:
        """For each target with its grammar, whether the step is right. It is if `when` is not met."""
        value, right = settings[:, step.parameter], np.ones(len(targets), np.bool_)
        fired = ~right
        for cue, given in step.branches:
            enabled = self.holds(cue)[targets]
            right &= ~enabled | (value == given)
            fired |= enabled
        default = OPEN if step.otherwise is None else step.otherwise
        return np.asarray(~meets(settings, step.when) | (right & (fired | (value == default))))

    def choices(self, steps: Sequence[Step]) -> tuple[Indices, Indices, Indices]:
        """Each target and goal for which every step is right, with the cube that the steps leave."""
        targets, grammars = np.nonzero(self.goals)
        for step in steps:
            right = self.decides(step, targets, self.space.settings[grammars])
            targets, grammars = targets[right], grammars[right]
        return targets, grammars, outcome(steps, self.space.settings[grammars])

    def chosen(self, steps: Sequence[Step]) -> Indices:
        """For each target, a goal with which the design works, or OPEN if there is none."""
        chosen = np.full(len(self.targets), OPEN)
        for target, grammar, cube in zip(*self.choices(steps), strict=True):
            if chosen[target] == OPEN and self.ends_well(target, cube):
                chosen[target] = grammar
        return chosen


def outcome(steps: Sequence[Step], settings: Indices) -> Indices:
    """The cube that steps, if they are right, leave for each of these grammars."""
    known = np.full_like(settings, OPEN)
    for step in steps:
        reached = meets(known, step.when)
        known[reached, step.parameter] = settings[reached, step.parameter]
    return known
