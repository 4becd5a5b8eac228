"""What the learner of a design holds after some inputs of any speech.

The learner is a semi-Markov process on the design's paths. The distribution of the time at which it arrives
in a situation is that of its arrival in the one before, convolved with the firing times of the branch between
them. So no state has to count the inputs of a wait.
"""

from collections.abc import Iterator, Sized
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from learnability.learners.designs import Design
from learnability.learners.designs.stages import Case, Rule
from learnability.spaces import bits
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.errors import LimitError
from learnability.spaces.speech import Speech
from learnability.verify.engines.acquisition.children import Children
from learnability.verify.engines.markov.exploration import Exploration
from learnability.verify.families.designs.firing_times import FiringTimes, firing_times
from learnability.verify.families.designs.goals import Goals
from learnability.verify.families.designs.occurrence import occurrence_of
from learnability.verify.families.designs.outcomes import ROUNDING, weight_roundings
from learnability.verify.families.designs.paths import Paths, unfold
from learnability.verify.families.designs.subset_chain import OutOfReach, as_bits

MAX_WORK = 2e10  # multiplications
MAX_RIVAL_MOVES = 2_000_000  # sets of rivals × kinds of input, in one competition
STEP_OVERHEAD = 20_000  # one input of a competition takes as long as so many multiplications


class DesignChildren:
    """Computes what a design's learners pass on. A `LimitError` says that this is out of reach.

    It keeps the design's paths, which serve every speech under which the same branches can fire.
    """

    def __init__(self, design: Design):
        self.design = design
        self._latest: tuple[Paths, dict[Case, list[bool]]] | None = None

    def __reduce__(self) -> tuple[type["DesignChildren"], tuple[Design]]:
        return DesignChildren, (self.design,)

    def __call__(self, speech: Speech, inputs: int) -> Children:
        try:
            process = _SemiMarkovProcess(self.design, speech, inputs)
            shares, several, none = np.zeros(len(speech.space)), 0.0, 0.0
            for held, chance in process.holdings(self._paths(process)):
                if len(held):
                    shares[held] += chance / len(held)
                several += chance if len(held) > 1 else 0
                none += 0 if len(held) else chance
        except OutOfReach as error:
            raise LimitError(f"{error}.") from None
        return Children(shares, several, none, process.error)

    def _paths(self, process: "_SemiMarkovProcess") -> Paths:
        """The paths along the branches that can fire in time."""
        if self._latest:
            paths, followed = self._latest
            if paths.stages == process.stages and all(process.can_fire(c) == followed[c] for c in followed):
                return paths
        followed = {}

        @cache
        def possible(case: Case) -> dict[Rule, Mask]:
            followed[case] = process.can_fire(case)
            return {rule: np.array([fires]) for rule, fires in zip(case.rules, followed[case], strict=True)}

        goals, anyone = Goals(process.space, False), np.zeros(1, np.intp)
        paths = unfold(process.stages, process.occurrence, goals, anyone, possible)
        if not paths.complete:
            raise OutOfReach("the design has too many paths")
        self._latest = paths, followed
        return paths


class _Delayed(NamedTuple):
    """The chances of some consecutive times, of which the first is `delay`. Other times have none."""

    delay: int
    chances: Floats

    @staticmethod
    def of(chances: Floats) -> "_Delayed":
        """The chances of the times from 0, without the zeros at either end."""
        (times,) = chances.nonzero()
        if not len(times):
            return _Delayed(0, chances[:0])
        return _Delayed(int(times[0]), chances[times[0] : times[-1] + 1])


class _SemiMarkovProcess:
    """A design under one speech. `error` bounds the sum of the errors in the `holdings` given so far.

    No step enlarges the sum of the errors that arrive at it, so each adds its own, times its chance.
    """

    def __init__(self, design: Design, speech: Speech, inputs: int):
        self.space, self.speech, self.inputs = speech.space, speech, inputs
        self.stages, self.occurrence = design.on(self.space), occurrence_of(design, self.space)
        self.waits = {case: stage.wait for stage in self.stages for case in stage.cases}
        self.times = cache(self._times)
        self.firing = cache(
            lambda case, rule: _Delayed.of(self.times(case).chances[:, case.rules.index(rule)])
        )
        self.error, self.work = ROUNDING, 0.0

    def _times(self, case: Case) -> FiringTimes:
        return firing_times(self.occurrence, case, self.waits[case], self.speech, self.inputs)

    def can_fire(self, case: Case) -> list[bool]:
        """For each branch, whether it can fire in time."""
        return [total > 0 for total in self.times(case).chances.sum(axis=0).tolist()]

    def _spend(self, work: float) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise OutOfReach("the design has too many inputs to follow")

    def holdings(self, paths: Paths) -> Iterator[tuple[Indices, float]]:
        """Sets of grammars that the learner may be left with, each with a chance. A set may come again."""
        arrivals = {paths.nodes[0]: np.ones(1)}  # by the inputs heard till then
        for node in paths.nodes:
            arriving, remaining = arrivals.pop(node), node.known.remaining
            total = float(arriving.sum())
            self.error += (len(arriving) + len(paths.nodes)) * ROUNDING * total
            if node.stage and node.stage.compete:
                lasting = np.bincount(self._inputs_left(arriving, node.stage.wait), arriving)
                yield from self._competition(remaining, lasting.astype(np.float64))
            elif node.case is None:
                yield remaining, total
            else:
                chances, listening, error = self.times(node.case)
                yield remaining, float(arriving @ listening[self._inputs_left(arriving, len(listening) - 1)])
                self.error += 2 * (error + len(chances) * ROUNDING) * total
                start = _Delayed.of(arriving)
                for rule, child in node.children.items():
                    later = self._convolved(start, self.firing(node.case, rule))
                    arrivals[child] = _added(arrivals[child], later) if child in arrivals else later
        self.error *= 1.01  # for the errors in the chances of taking each step

    def _inputs_left(self, arriving: Floats, most: int) -> Indices:
        """For each time of arrival, the inputs that are still to come, but no more than `most`."""
        return np.minimum(np.arange(self.inputs, self.inputs - len(arriving), -1), most)

    def _convolved(self, first: _Delayed, second: _Delayed) -> Floats:
        """The distribution of the sum of two times, as far as the inputs go."""
        if not len(first.chances) or not len(second.chances):
            return np.zeros(1)
        self._spend(len(first.chances) * len(second.chances))
        parts = np.zeros(first.delay + second.delay), np.convolve(first.chances, second.chances)
        return np.concatenate(parts)[: self.inputs + 1]

    def _competition(self, remaining: Indices, lasting: Floats) -> Iterator[tuple[Indices, float]]:
        """The outcomes of a competition, given the chance that it may last for each number of inputs."""
        space = self.space
        languages, language = np.unique(space.language_of[remaining], return_inverse=True)
        parses = space.generates(space.language_grammar[languages])[:, self.speech.classes].T
        firsts, kinds = bits.distinct(parses)
        keeps, kind_chances = (
            list(map(as_bits, parses[firsts])),
            np.bincount(kinds, self.speech.class_chances),
        )

        def successors(rivals: int) -> list[tuple[int, None]]:
            return [(rivals & kept if rivals.bit_count() > 1 else rivals, None) for kept in keeps]

        def check(found: Sized) -> None:
            if len(found) * len(keeps) > MAX_RIVAL_MOVES:
                raise OutOfReach("a competition has too many rival grammars to follow")

        found = Exploration([2 ** len(languages) - 1], successors, check)
        step = csr_array(
            (np.tile(kind_chances, len(found)), (found.destination, found.source)), (len(found),) * 2
        )
        self._spend(len(lasting) * (step.nnz + STEP_OVERHEAD))
        chances = np.zeros(len(found))
        for chance in lasting[::-1]:  # Horner's rule
            chances = np.asarray(step @ chances)
            chances[0] += chance
        roundings = weight_roundings([self.speech]) + 2 * len(parses) + len(found) + 4
        self.error += (len(lasting) + 1) * roundings * ROUNDING * float(lasting.sum())
        for rivals, chance in zip(found.states, chances.tolist(), strict=True):
            left = np.array([rivals >> rival & 1 for rival in range(len(languages))], np.bool_)
            yield remaining[left[language]], chance


def _added(first: Floats, second: Floats) -> Floats:
    """The sum of two vectors, the shorter of which is taken to go on with zeros."""
    total = np.zeros(max(len(first), len(second)))
    total[: len(first)] += first
    total[: len(second)] += second
    return total
