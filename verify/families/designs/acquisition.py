"""What the learner of a design holds after some inputs of any speech.

The learner is a semi-Markov process on the design's paths. The distribution of the time at which it arrives
in a situation is that of its arrival in the one before, convolved with the firing times of the branch between
them. So no state has to count the inputs of a wait.
"""

from collections import defaultdict
from collections.abc import Iterator, Sized
from functools import cache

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
from learnability.verify.families.designs.paths import unfold
from learnability.verify.families.designs.subset_chain import OutOfReach, as_bits

MAX_WORK = 2e10  # multiplications
MAX_RIVAL_MOVES = 2_000_000  # sets of rivals × kinds of input, in one competition
STEP_OVERHEAD = 20_000  # one input of a competition takes as long as so many multiplications


def children(design: Design, speech: Speech, inputs: int) -> Children:
    """What the learners pass on. A `LimitError` says that this is out of reach."""
    try:
        process = _SemiMarkovProcess(design, speech, inputs)
        shares, several, none = np.zeros(len(speech.space)), 0.0, 0.0
        for held, chance in process.holdings():
            if len(held):
                shares[held] += chance / len(held)
            several += chance if len(held) > 1 else 0
            none += 0 if len(held) else chance
    except OutOfReach as error:
        raise LimitError(f"{error}.") from None
    return Children(shares, several, none, process.error)


class _SemiMarkovProcess:
    """A design under one speech. `error` bounds the sum of the errors in the `holdings` given so far.

    No step enlarges the sum of the errors that arrive at it, so each adds its own, times its chance.
    """

    def __init__(self, design: Design, speech: Speech, inputs: int):
        self.space, self.speech, self.inputs = speech.space, speech, inputs
        self.stages, self.occurrence = design.on(self.space), occurrence_of(design, self.space)
        self.waits = {case: stage.wait for stage in self.stages for case in stage.cases}
        self.times = cache(self._times)
        self.error, self.work = ROUNDING, 0.0

    def _times(self, case: Case) -> FiringTimes:
        return firing_times(self.occurrence, case, self.waits[case], self.speech, self.inputs)

    def _possible(self, case: Case) -> dict[Rule, Mask]:
        """The branches that can fire in time, as `unfold` takes them for a single target."""
        totals = self.times(case).chances.sum(axis=0).tolist()
        return {rule: np.array([total > 0]) for rule, total in zip(case.rules, totals, strict=True)}

    def _spend(self, work: float) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise OutOfReach("the design has too many inputs to follow")

    def holdings(self) -> Iterator[tuple[Indices, float]]:
        """Sets of grammars that the learner may be left with, each with a chance. A set may come again."""
        paths = unfold(
            self.stages, self.occurrence, Goals(self.space, False), np.zeros(1, np.intp), self._possible
        )
        if not paths.complete:
            raise OutOfReach("the design has too many paths")
        arrivals = defaultdict(
            lambda: np.zeros(0), {paths.nodes[0]: np.ones(1)}
        )  # by the inputs heard till then
        for node in paths.nodes:
            arriving, remaining = arrivals.pop(node), node.known.remaining
            left = self.inputs - np.arange(len(arriving))  # the inputs that are still to come
            self.error += (len(arriving) + len(paths.nodes)) * ROUNDING * float(arriving.sum())
            if node.stage and node.stage.compete:
                lasting = np.bincount(np.minimum(left, node.stage.wait), arriving)
                yield from self._competition(remaining, lasting.astype(np.float64))
            elif node.case is None:
                yield remaining, float(arriving.sum())
            else:
                chances, listening, error = self.times(node.case)
                yield remaining, float(arriving @ listening[np.minimum(left, len(listening) - 1)])
                self.error += 2 * (error + len(chances) * ROUNDING) * float(arriving.sum())
                for rule, child in node.children.items():
                    firing = chances[:, node.case.rules.index(rule)]
                    arrivals[child] = _added(arrivals[child], self._convolved(arriving, firing))
        self.error *= 1.01  # for the errors in the chances of taking each step

    def _convolved(self, first: Floats, second: Floats) -> Floats:
        """The distribution of the sum of two times, as far as the inputs go."""
        parts = [np.trim_zeros(each, "b") for each in (first, second)]
        cores = [np.trim_zeros(each, "f") for each in parts]
        if not all(map(len, cores)):
            return np.zeros(1)
        self._spend(len(cores[0]) * len(cores[1]))
        delay = sum(map(len, parts)) - sum(map(len, cores))
        return np.pad(np.convolve(cores[0], cores[1]), (delay, 0))[: self.inputs + 1]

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
