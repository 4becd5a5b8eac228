"""A z3 query in which the solver chooses a goal for each target."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from learnability.spaces.bits import Indices, Mask
from learnability.verify.smt.cardinality import exactly_one
from learnability.verify.smt.queries import Query, Solver
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of
from learnability.verify.synthesis.cues.budget import SearchBudget
from learnability.verify.synthesis.cues.task import Task

CHECK_COST = 0.02  # the budget that a check takes even if the solver has nothing to do
SLICE = 5.0  # of the budget, after which z3 pauses so that progress can be shown
CHARACTERS_PER_UNIT = 2_000_000  # of text written and parsed


@dataclass
class GoalQuery:
    """A query about an unknown choice of one goal for each target, which is paid for from a budget.

    A target enters the query when a constraint first mentions it, by calling `has`.
    """

    task: Task
    budget: SearchBudget
    query: Query
    entered: dict[int, list[str]] = field(default_factory=dict)
    decisive: bool = True  # whether a verdict rests on its having no solution
    _paid: int = 0  # the lines of the query that the budget has been charged for
    _prepaid: int = 0  # and the characters of later ones

    @staticmethod
    def start(task: Task, budget: SearchBudget, name: str, decisive: bool = True) -> "GoalQuery":
        """A new query, which no target has entered."""
        return GoalQuery(task, budget, Solver(budget.solver.budget).query(name), decisive=decisive)

    def has(self, target: int) -> list[str]:
        """For each place in a region, the term that says the target's chosen grammar has that value."""
        if target not in self.entered:
            self.entered[target] = self._declare_goal(target)
        return self.entered[target]

    def _declare_goal(self, target: int) -> list[str]:
        """Declare an unknown grammar that is one of the target's goals."""
        goals = self.task.places(self.task.space.settings[self.task.goals[target]])
        terms = [FALSE] * len(self.task.everything)
        for column in goals.T.tolist():
            places = sorted(set(column))
            if len(places) == 1:  # all the goals agree on this parameter
                terms[places[0]] = TRUE
                continue
            for place in places:
                terms[place] = f"has_{target}_{place}"
            symbols = [terms[place] for place in places]
            self.query.declare(*symbols)
            self.query.require(exactly_one(symbols))
        self.query.require(any_of(all_of(terms[place] for place in goal) for goal in goals.tolist()))
        return terms

    def prepay(self, term: str) -> None:
        """Pay now for a term that the query will hold, so that a long query stops with the budget."""
        self._prepaid += len(term)
        self.budget.spend(len(term) / CHARACTERS_PER_UNIT)

    def satisfiable(self) -> bool:
        """Whether the query has a solution. If not, and it is `decisive`, it is kept as evidence."""
        query = self.query
        unpaid = sum(map(len, query.lines[self._paid :])) - self._prepaid
        self._paid, self._prepaid = len(query.lines), 0
        self.budget.spend(CHECK_COST + unpaid / CHARACTERS_PER_UNIT)
        while True:
            query.solver.budget, before = min(self.budget.left, SLICE), query.spent
            if (status := query.check()) != "unknown":
                break
            self.budget.spend(query.solver.budget)
        self.budget.charge(query.spent - before)
        if status == "unsat" and self.decisive:
            self.budget.solver.keep(query, status)
        return status == "sat"

    def model(self, terms: Sequence[str]) -> Mask:
        """Which of these constants are true in the solution."""
        return np.array([term == TRUE or (term != FALSE and self.query.value(term)) for term in terms])

    def chosen_settings(self, others: Indices) -> Indices:
        """The values of the grammars that the solution chooses. Other targets keep those in `others`."""
        settings = others.copy()
        for target, terms in self.entered.items():
            settings[target] = np.flatnonzero(self.model(terms)) - [span.start for span in self.task.spans]
        return settings
