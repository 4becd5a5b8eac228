"""A z3 query in which the solver chooses a goal for each target."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from learnability.spaces.bits import Indices, Mask
from learnability.verify.smt.cardinality import exactly_one
from learnability.verify.smt.queries import Query, Solver
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of
from learnability.verify.synthesis.cues.task import Task

CHECK_COST = 0.02  # the budget that a check takes even if the solver has nothing to do
CHARACTERS_PER_UNIT = 2_000_000  # of text written and parsed


class OutOfBudget(Exception):
    """The search has used up its budget."""


@dataclass
class Budget:
    """What is left for all the queries of one search. It counts work, not time, so results repeat."""

    solver: Solver
    left: float

    def spend(self, work: float) -> None:
        """Take some, or raise `OutOfBudget`."""
        self.left -= work
        if self.left <= 0:
            raise OutOfBudget


@dataclass
class Choosing:
    """Only the targets that a constraint mentions enter the query."""

    task: Task
    budget: Budget
    query: Query
    entered: dict[int, list[str]] = field(default_factory=dict)
    _paid: int = 0

    @staticmethod
    def start(task: Task, budget: Budget, name: str) -> "Choosing":
        """An empty query."""
        return Choosing(task, budget, Solver(budget.solver.budget).query(name))

    def has(self, target: int) -> list[str]:
        """For each place in a region, the term that says the target's chosen grammar has that value."""
        if target not in self.entered:
            goals = self.task.places(self.task.space.settings[self.task.goals[target]])
            terms = [FALSE] * len(self.task.everything)
            for places in (sorted(set(column)) for column in goals.T.tolist()):
                for place in places:
                    terms[place] = f"has_{target}_{place}" if len(places) > 1 else TRUE
                if len(places) > 1:
                    self.query.declare(*(terms[place] for place in places))
                    self.query.require(exactly_one([terms[place] for place in places]))
            self.query.require(any_of(all_of(terms[place] for place in goal) for goal in goals.tolist()))
            self.entered[target] = terms
        return self.entered[target]

    def possible(self) -> bool:
        """Solve. A query that has no solution is kept as evidence, since a verdict will rest on it."""
        query = self.query
        self.budget.spend(CHECK_COST + sum(map(len, query.lines[self._paid :])) / CHARACTERS_PER_UNIT)
        self._paid, query.solver.budget = len(query.lines), self.budget.left
        before, status = query.spent, query.check()
        if status == "unknown":
            raise OutOfBudget
        self.budget.left -= query.spent - before
        if status == "unsat" and self.budget.solver.saved is not None:
            self.budget.solver.saved.append((query.name, query.script(status=status)))
        return status == "sat"

    def true(self, terms: Sequence[str]) -> Mask:
        """Which of these constants are true in the solution."""
        return np.array([term == TRUE or (term != FALSE and self.query.value(term)) for term in terms])

    def settings(self, others: Indices) -> Indices:
        """The values of the chosen grammars. Targets outside the query keep those in `others`."""
        settings = others.copy()
        for target, terms in self.entered.items():
            settings[target] = np.flatnonzero(self.true(terms)) - [span.start for span in self.task.spans]
        return settings
