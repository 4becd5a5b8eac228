"""A z3 query in which the solver chooses a goal for each target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from learnability.spaces.bits import Indices
from learnability.verify.solver.queries import Query, Solver, Status
from learnability.verify.solver.terms import FALSE, TRUE, all_of, any_of, exactly_one, negated
from learnability.verify.synthesis.task import OPEN, Task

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
    entered: dict[int, list[list[str]]] = field(default_factory=dict)
    _paid: int = 0

    @staticmethod
    def start(task: Task, budget: Budget, name: str) -> "Choosing":
        """An empty query."""
        return Choosing(task, budget, Solver(budget.solver.budget).query(name))

    def values(self, target: int) -> list[list[str]]:
        """For each parameter and value, the term that says the target's chosen grammar has it."""
        if target not in self.entered:
            goals, terms = self.task.space.settings[self.task.goals[target]], []
            for p, size in enumerate(self.task.sizes):
                free = {v: f"has_{target}_{p}_{v}" for v in sorted(set(goals[:, p].tolist()))}
                if len(free) == 1:
                    free = dict.fromkeys(free, TRUE)
                else:
                    self.query.declare(*free.values())
                    self.query.require(exactly_one(list(free.values())))
                terms.append([free.get(v, FALSE) for v in range(size)])
            self.query.require(any_of(all_of(terms[p][v] for p, v in enumerate(g)) for g in goals.tolist()))
            self.entered[target] = terms
        return self.entered[target]

    def agree(self, targets: Iterable[int], parameter: int) -> str:
        """These targets have the same value."""
        return any_of(map(all_of, zip(*(self.values(t)[parameter] for t in targets), strict=True)))

    def clears(self, target: int, known: Sequence[str], obstacle: Indices) -> str:
        """The target's values for the `known` parameters rule out part of the obstacle."""
        terms = zip(known, self.values(target), obstacle.tolist(), strict=True)
        return any_of(all_of([set_, TRUE if v == OPEN else negated(has[v])]) for set_, has, v in terms)

    def possible(self) -> bool:
        """Solve. A query that has no solution is kept as evidence, since a verdict will rest on it."""
        query = self.query
        self.budget.spend(CHECK_COST + sum(map(len, query.lines[self._paid :])) / CHARACTERS_PER_UNIT)
        self._paid, query.solver.budget = len(query.lines), self.budget.left
        status: Status = query.check()
        if status == "unknown":
            raise OutOfBudget
        self.budget.left -= query.spent
        if status == "unsat" and self.budget.solver.saved is not None:
            self.budget.solver.saved.append((query.name, query.script(status=status)))
        return status == "sat"

    def which(self, terms: Sequence[str]) -> int | None:
        """The position of the first of these constants that is true in the solution."""
        true = (i for i, t in enumerate(terms) if t == TRUE or (t != FALSE and self.query.value(t)))
        return next(true, None)

    def settings(self, others: Indices) -> Indices:
        """The values of the chosen grammars. Targets outside the query keep those in `others`."""
        settings = others.copy()
        for target, terms in self.entered.items():
            settings[target] = [self.which(values) for values in terms]
        return settings
