"""What counts as a design in the search for cues, when it works, and what its size is.

One goal is *chosen* for each target language (footnote 17 lets a design pick among equivalents). A step is
about one parameter. Each of its branches narrows that to a *block* of values, and two blocks are the same or
disjoint. The step is *right* if, for every chosen grammar that meets its `when`, some branch is enabled and
every enabled branch keeps that grammar's value. So each cue is sufficient in the context of `when`
(Definition 3.2.3), and races do no harm. A design *works* if its steps are right and each target ends with
only goals left or, if a competition of n is allowed, with at most n grammars of which only goals generate
the whole target.

The *size* of a design is the number of its branches that have a cue; `otherwise` is free. Every step has
a cue, if only `ANY_FORM`: were steps without one free, a "smallest" design could hold any number of them.

Targets, parameters, values and cues are numbers here. A *region* is what the learner knows: a row with a
Boolean for each value of each parameter, true while the value is open.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.spaces.space import Space
from learnability.verify.synthesis.cues.families import ANY_FORM, CueTable

Block: TypeAlias = tuple[int, ...]  # values of one parameter, in order
When: TypeAlias = tuple[tuple[int, Block], ...]  # these parameters are narrowed to within these blocks
NO_CUES = CueTable([ANY_FORM], bits.empty(1, 0), [], {})


class NumberedStep(NamedTuple):
    """One step of a design, with numbers for its parameter, values and cues."""

    when: When
    parameter: int
    branches: tuple[tuple[int, Block], ...]  # (cue, block)
    otherwise: Block = ()  # empty if the step has none

    @property
    def blocks(self) -> list[Block]:
        """The distinct blocks of its branches and its `otherwise`, in order."""
        blocks = [block for _, block in self.branches] + [self.otherwise]
        return list(dict.fromkeys(block for block in blocks if block))


def size(steps: Sequence[NumberedStep]) -> int:
    """The size of a design: the number of its branches that have a cue."""
    return sum(len(step.branches) for step in steps)


@dataclass(frozen=True)
class Task:
    """What is to be learned, with which cues, and under which restrictions."""

    space: Space
    targets: Indices  # a grammar for each target language or, for speed, for each weighting of one
    cues: CueTable = NO_CUES  # the search for speed finds its own
    positive: bool = False  # no `unseen` and no `otherwise`
    one_per_value: bool = False  # each branch sets one value, and no two set the same
    independent: bool = False  # no `when`
    competition: int | None = None
    accept_supersets: bool = False

    # Regions

    @cached_property
    def spans(self) -> list[range]:
        """For each parameter, the places of its values in a region."""
        ends = accumulate(map(len, self.space.parameters.values()), initial=0)
        return [range(start, stop) for start, stop in pairwise(ends)]

    @cached_property
    def everything(self) -> Mask:
        """The region in which every value is open."""
        return np.ones(self.spans[-1].stop, np.bool_)

    def places(self, settings: Indices) -> Indices:
        """Where the values of some grammars stand in a region."""
        return np.asarray(settings + np.array([span.start for span in self.spans]))

    def region(self, when: When) -> Mask:
        """The region that a `when` describes."""
        region = self.everything.copy()
        for parameter, block in when:
            span = self.spans[parameter]
            region[span.start : span.stop] = [value in block for value in range(len(span))]
        return region

    def when(self, region: Mask) -> When:
        """The `when` that describes a region."""
        blocks = ((p, region[span]) for p, span in enumerate(self.spans))
        return tuple((p, tuple(np.flatnonzero(open_).tolist())) for p, open_ in blocks if not open_.all())

    def hull(self, settings: Indices) -> Mask:
        """The smallest region that holds these grammars."""
        return np.bincount(self.places(settings).ravel(), minlength=len(self.everything)) > 0

    def meets(self, settings: Indices, when: When) -> Mask:
        """Which of these grammars meet a `when`."""
        return np.asarray(self.region(when)[self.places(settings)].all(axis=1))

    @cached_property
    def _grammars_having(self) -> Bits:
        """For each place in a region, the grammars that have its value."""
        places = self.places(self.space.settings).T
        return np.stack(
            [bits.pack(places[p] == place) for p, span in enumerate(self.spans) for place in span]
        )

    def inside(self, region: Mask) -> Mask:
        """The legal grammars of a region."""
        return ~bits.unpack(np.bitwise_or.reduce(self._grammars_having[~region]), len(self.space))

    # Ends

    @cached_property
    def goals(self) -> Mask:
        """For each target, which grammars are its goals."""
        return np.stack([self.space.goals(target, self.accept_supersets) for target in self.targets])

    @cached_property
    def wrong(self) -> Mask:
        """For each target, the grammars that the steps must rule out."""
        if self.competition is None:
            return ~self.goals
        return np.stack([self.space.supersets(target) for target in self.targets]) & ~self.goals

    def ends_well(self, targets: Indices | int, region: Mask) -> bool:
        """Whether the steps may leave these targets with the grammars of this region."""
        left = self.inside(region)
        crowded = self.competition is not None and left.sum() > self.competition
        return not crowded and not (self.wrong[targets] & left).any()

    def obstacles(self, target: int, region: Mask) -> list[Indices]:
        """What keeps a target from ending in this region, as sets of places.

        The steps must rule out a value in each set. A set is a wrong grammar, or the hull of more grammars
        than the competition allows.
        """
        left, settings = self.inside(region), self.space.settings
        found = list(self.places(settings[left & self.wrong[target]]))
        if self.competition is not None and left.sum() > self.competition:
            found.append(np.flatnonzero(self.hull(settings[left][: self.competition + 1])))
        return found

    # Steps

    def holds(self, cues: int | Indices | slice = slice(None)) -> Mask:
        """The targets of which a cue is true; for several cues, a row each."""
        return bits.unpack(self.cues.holds[cues], len(self.targets))

    def right(self, step: NumberedStep, targets: Indices, settings: Indices) -> Mask:
        """For each target with its grammar, whether the step is right. It is if `when` is not met."""
        value = settings[:, step.parameter]
        safe, fired = np.ones(len(targets), np.bool_), np.zeros(len(targets), np.bool_)
        for cue, block in step.branches:
            enabled = self.holds(cue)[targets]
            safe &= ~enabled | np.isin(value, block)
            fired |= enabled
        served = fired | np.isin(value, step.otherwise)
        return np.asarray(~self.meets(settings, step.when) | (safe & served))

    def narrowing(self, step: NumberedStep, settings: Indices, known: Mask) -> list[tuple[Indices, Mask]]:
        """For each block of a right step: the grammars that take it, if they know `known`, and its region."""
        reached = np.flatnonzero(~known[:, ~self.region(step.when)].any(axis=1))
        places = self.spans[step.parameter].start + settings[reached, step.parameter]
        regions = (self.region(((step.parameter, block),)) for block in step.blocks)
        return [(reached[region[places]], region) for region in regions]

    def regions_after(self, steps: Sequence[NumberedStep], settings: Indices) -> Mask:
        """The region that steps, if they are right, leave for each of these grammars."""
        known = np.tile(self.everything, (len(settings), 1))
        for step in steps:
            for grammars, region in self.narrowing(step, settings, known):
                known[grammars] &= region
        return known

    def chosen(self, steps: Sequence[NumberedStep]) -> dict[int, int]:
        """For each target on which the design works, in order, a goal with which it does."""
        targets, grammars = np.nonzero(self.goals)
        for step in steps:
            right = self.right(step, targets, self.space.settings[grammars])
            targets, grammars = targets[right], grammars[right]
        chosen: dict[int, int] = {}
        regions = self.regions_after(steps, self.space.settings[grammars])
        for target, grammar, region in zip(targets.tolist(), grammars.tolist(), regions, strict=True):
            if target not in chosen and self.ends_well(target, region):
                chosen[target] = grammar
        return chosen
