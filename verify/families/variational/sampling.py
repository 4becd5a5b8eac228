"""Seeded runs of a learner with weights on a listed space, in a compiled loop."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from learnability.learners.variational import WeightLearner
from learnability.learners.weights import first_values, value_numbers
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.engines.simulation.guide_table import guide_table
from learnability.verify.engines.simulation.results import FAILED, checkpoints
from learnability.verify.engines.simulation.sampler import SLICE, Batch, Sampler
from learnability.verify.engines.simulation.weights import WeightedRuns
from learnability.verify.families.variational import sampling_kernel as kernels
from learnability.verify.families.variational.criterion import Criterion
from learnability.verify.families.variational.diagrams import diagram_of


def sampler(space: Space, learner: WeightLearner) -> Sampler:
    """The sampler of a learner with weights. One run can be long, so even a few are shared among cores."""
    return Sampler(Simulator(learner, space).sample, 2**12, compiled=True, batches=16)


class Simulator:
    """A learner with weights on one space, with the tables that all its runs share."""

    def __init__(self, learner: WeightLearner, space: Space):
        self.learner, self.parameters = learner, space.parameters
        self.grammars = kernels.Grammars(first_values(space.parameters), value_numbers(space), _trie(space))
        self.legal = diagram_of(self.grammars.values)

    def sample(self, batch: Batch) -> WeightedRuns:
        """Simulate a batch. A run ends on its first success, unless there is noise that could undo it."""
        runs, criterion, advance = self.begin(batch.speech, batch.goals(), batch.keys(), not batch.noisy)
        times = checkpoints(batch.inputs)
        course = [criterion.sums(runs.weights)]
        for begin, end in pairwise(times):
            course.append(criterion.sums(runs.weights) if advance(begin, end) else course[-1])
        return criterion.ended(self.parameters, runs.needed, runs.weights, np.array(course))

    def final_weights(self, speech: Speech, inputs: int, runs: int, rng: np.random.Generator) -> Floats:
        """A row for each run: its weights after exactly so many inputs of any speech, with no target."""
        keys, no_goals = (
            rng.integers(2**64, size=runs, dtype=np.uint64),
            np.zeros(len(speech.space), np.bool_),
        )
        state, _, advance = self.begin(speech, no_goals, keys, stops=False)
        advance(0, inputs)
        return state.weights

    def begin(
        self, speech: Speech, goals: Mask, keys: Bits, stops: bool
    ) -> tuple[kernels.Runs, Criterion, Callable[[int, int], bool]]:
        """Start a run for each key.

        The function takes them through the inputs from one number to another, and says whether any went on.
        """
        learner, values = self.learner, self.grammars.values
        criterion = Criterion.of(learner, self.parameters, diagram_of(values[goals]), self.legal)
        runs = kernels.Runs(keys, *criterion.start(learner, self.parameters, len(keys)))
        shared = (runs, guide_table(speech), self.grammars, criterion, stops, learner.rate)
        if learner.rule == "expectation-driven":
            diagrams = [diagram_of(values[speech.space.generators(c)]) for c in speech.classes]
            nodes, starts = np.concatenate(diagrams), np.cumsum([0, *map(len, diagrams)])
            kernel = partial(kernels.advance_expectation, nodes=nodes, starts=starts)
        else:
            kernel = partial(kernels.advance_variational, penalty=learner.rule == "reward–penalty")

        def advance(begin: int, end: int) -> bool:
            heard = begin
            while heard < end and len(going := np.flatnonzero((runs.needed == FAILED) | (not stops))):
                until = min(end, heard + 1 + SLICE // len(going))
                kernel(going, heard, until, *shared)
                heard = until
            return heard > begin

        return runs, criterion, advance


def _trie(space: Space) -> Indices:
    """The legal grammars as a trie in one array. The last parameter leads to a grammar's number."""
    node = np.zeros(len(space), np.intp)  # of each grammar, numbered within the current level
    widths = [len(values) for values in space.parameters.values()]
    levels, next_level = [], 0
    for p, column in enumerate(space.settings.T):
        level = np.full((node[-1] + 1, widths[p]), -1)
        child = np.cumsum(np.r_[0, np.diff(node * widths[p] + column) != 0])  # the grammars are sorted
        next_level += level.size
        level[node, column] = child if p == len(widths) - 1 else next_level + child * widths[p + 1]
        levels.append(level.ravel())
        node = child
    return np.concatenate(levels)
