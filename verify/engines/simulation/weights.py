"""What the runs of a learner with weights record, and the means that are reported of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learnability.spaces.bits import Floats, Indices
from learnability.spaces.grammars import Grammar, NamedWeights, Parameters, named_weights
from learnability.spaces.symbolic.space import named

MAX_ENDINGS = 10  # that are reported for one target
End = tuple[tuple[int, ...], bool]  # the position of each value of a grammar, and whether it is a goal


@dataclass(frozen=True)
class Ending:
    """The failed runs that ended with the same grammar as their likeliest."""

    grammar: Grammar
    runs: int
    chance: float  # the mean chance that their final weights draw it
    is_goal: bool


@dataclass(frozen=True, eq=False)
class WeightCourse:
    """The means over some runs at each checkpoint. A run that has ended counts with its final weights."""

    parameters: Parameters
    means: Floats  # a row for each checkpoint: each value's weight, and then the chance of drawing a goal

    def weights(self, checkpoint: int) -> NamedWeights:
        """The mean weights at the checkpoint in this position."""
        return named_weights(self.parameters, self.means[checkpoint])

    def goal_chance(self, checkpoint: int) -> float:
        """The mean chance of drawing a goal at the checkpoint in this position."""
        return float(self.means[checkpoint, -1])


@dataclass(frozen=True, eq=False)
class WeightedRuns:
    """The record of some runs of a learner with weights."""

    needed: Indices  # for each run, the input after which it had succeeded, or `FAILED`
    parameters: Parameters
    sums: Floats  # over the runs, of what `WeightCourse.means` has the means of
    ends: Counter[End]  # how many failed runs ended with each grammar as their likeliest
    end_chances: dict[End, float]  # the sum over those runs of its chance

    @staticmethod
    def joined(parts: Sequence["WeightedRuns"]) -> "WeightedRuns":
        """The record of all the runs of several records."""
        ends, end_chances = Counter[End](), defaultdict[End, float](float)
        for part in parts:
            ends.update(part.ends)
            for end, chance in part.end_chances.items():
                end_chances[end] += chance
        needed, sums = (
            np.concatenate([part.needed for part in parts]),
            np.sum([p.sums for p in parts], axis=0),
        )
        return WeightedRuns(needed, parts[0].parameters, sums, ends, end_chances)

    def course(self) -> WeightCourse:
        """The course of the mean weights."""
        return WeightCourse(self.parameters, np.minimum(self.sums / len(self.needed), 1))

    def endings(self) -> list[Ending]:
        """Where the most failed runs ended."""
        return [
            Ending(named(self.parameters, end[0]), runs, min(self.end_chances[end] / runs, 1.0), end[1])
            for end, runs in self.ends.most_common(MAX_ENDINGS)
        ]
