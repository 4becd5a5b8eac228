"""What the runs on one target share: a stream of its forms, random grammars, and which grammars are goals."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod
from typing import TypeAlias

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar
from learnability.spaces.symbolic.space import SymbolicSpace, named, positions
from learnability.verify.engines.simulation.weights import WeightedRuns
from learnability.verify.engines.symbolic.question import Question
from learnability.verify.engines.symbolic.solving import Budget, Constraints
from learnability.verify.smt.queries import Solver

BLOCK = 2**20  # feature values that are drawn at once
PROPOSALS = 2**12  # combinations that are drawn at once
MAX_EMPTY_ROUNDS = 250  # of proposals without a legal one: about a million combinations
UNLIMITED = 1e9  # a simulation's size is set by its runs and inputs


class Teacher:
    """The stream of one target's forms, and the test of whether a grammar is one of its goals.

    Inputs are independent, so each run takes up the stream where the last one left it.
    """

    def __init__(
        self, space: SymbolicSpace, target: Grammar, accept_supersets: bool, rng: np.random.Generator
    ):
        self.space, self.target, self.rng = space, target, rng
        self.settings = positions(space.parameters, target)
        self.question = Question(space, Budget(Solver(UNLIMITED)), target, accept_supersets)
        self.wrong = self.question.wrong(space.any_grammar, self.question.target.changed(target))
        self._wrong = Constraints(self.question.budget, "goal", self.wrong)
        self._goals = {self.settings.tobytes(): True}
        self._forms: Indices = np.empty((0, len(space.features)), np.intp)
        self._drawn = 2**10

    def ahead(self, most: int) -> Indices:
        """Peek at the next forms, as rows of feature values: at least one, and no more than `most`."""
        if not len(self._forms):
            self._drawn = min(2 * self._drawn, max(2**10, BLOCK // len(self.space.features)))
            self._forms = np.ascontiguousarray(self.space.sample(self.target, self._drawn, self.rng), np.intp)
        return self._forms[:most]

    def used(self, count: int) -> None:
        """Move past forms that a learner has heard."""
        self._forms = self._forms[count:]

    def forms(self, count: int) -> Iterator[dict[str, str]]:
        """Up to `count` forms, one at a time."""
        for _ in range(count):
            form = named(self.space.features, self.ahead(1)[0].tolist())
            self.used(1)
            yield form

    def is_goal(self, grammar: Indices) -> bool:
        """Whether a combination is a goal. The solver decides, since no sample could."""
        if (key := grammar.tobytes()) not in self._goals:
            at = dict(zip(self.space.any_grammar.variables, grammar.tolist(), strict=True))
            self._goals[key] = bool(self.space.allows(grammar)) and self._wrong.solve(at=at) is None
        return self._goals[key]


# Given the most inputs that a run may hear, it yields for run after run the inputs needed, or `FAILED`.
# For a learner with weights it yields the whole record of each run.
SymbolicSampler: TypeAlias = Callable[[Teacher, int], Iterator[int | WeightedRuns]]


def combinations(space: SymbolicSpace, settings: Grammar) -> int:
    """How many combinations have these values."""
    return prod(len(values) for p, values in space.parameters.items() if p not in settings)


def every_grammar(space: SymbolicSpace, selection: Sequence[Grammar]) -> Indices:
    """The legal grammars that meet any of the alternatives, in order."""
    fitting: list[tuple[int, ...]] = []
    for settings in selection:
        columns = [
            [values.index(settings[p])] if p in settings else range(len(values))
            for p, values in space.parameters.items()
        ]
        fitting += product(*columns)
    rows = np.unique(fitting, axis=0)
    return np.asarray(rows[space.allows(rows)])


def random_grammars(
    space: SymbolicSpace, selection: Sequence[Grammar], rng: np.random.Generator
) -> Iterator[Indices]:
    """An endless uniform sample of the legal grammars that meet any alternative, by rejection sampling."""
    sizes = [len(values) for values in space.parameters.values()]
    weights = [combinations(space, settings) for settings in selection]
    # For each alternative, the value that it gives each parameter, or −1.
    fixed = np.array(
        [[vs.index(s[p]) if p in s else -1 for p, vs in space.parameters.items()] for s in selection]
    )
    empty_rounds = 0
    while empty_rounds < MAX_EMPTY_ROUNDS:
        chosen = rng.choice(len(selection), PROPOSALS, p=[weight / sum(weights) for weight in weights])
        rows = np.where(fixed[chosen] < 0, rng.integers(sizes, size=(PROPOSALS, len(sizes))), fixed[chosen])
        first = np.array([((rows == own) | (own < 0)).all(axis=1) for own in fixed]).argmax(axis=0)
        rows = rows[(first == chosen) & space.allows(rows)]  # so that an overlap counts once
        empty_rounds = 0 if len(rows) else empty_rounds + 1
        yield from rows
    raise InputError(
        f"none of a million random combinations of {space.name} was legal, so none can be drawn. "
        "Give more values in the target and the start."
    )
