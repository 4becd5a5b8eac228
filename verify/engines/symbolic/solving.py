"""Solving the terms of a symbolic space as propositional queries, within one budget for the whole verdict.

A variable with k values has the order encoding: a ladder of k − 1 Booleans, each implying the one before. Its
value is the number that are true. A *point* gives a value to each of some variables.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from time import monotonic
from typing import TypeAlias

from learnability.spaces.symbolic.terms import FALSE, TRUE, Atom, Term, Variable
from learnability.verify.smt import terms as smt
from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.queries import Solver

Point: TypeAlias = dict[Variable, int]

WORK_PER_UNIT = 100_000  # gates in the queries checked, for each unit of budget: about a second's work
WORK_PER_CHECK = 300


class Undecided(Exception):
    """A method ran out of budget, or does not apply. The message says which."""


@dataclass
class Budget:
    """The work that all the queries of one verdict may do, and have done.

    Work is counted in gates, so it does not depend on the machine. A generous clock stands behind the count.
    """

    solver: Solver
    work: int = 0
    checks: int = 0
    began: float = field(default_factory=monotonic)
    ceiling: float = float("inf")  # on `work`, while an `attempt` lasts

    def spend(self, gates: int) -> None:
        """Charge for one check of this many gates, and raise `Undecided` if the budget is then gone."""
        self.work += gates + WORK_PER_CHECK
        self.checks += 1
        late = monotonic() - self.began > 10 * self.solver.budget + 10
        if late or self.work > min(self.solver.budget * WORK_PER_UNIT, self.ceiling):
            raise Undecided(f"the budget ran out after {self.checks - 1:,} queries")

    @contextmanager
    def attempt(self, share: float) -> Iterator[None]:
        """Give a shortcut at most this share of the budget, and go on without it if that is too little."""
        outer = self.ceiling
        self.ceiling = min(outer, self.work + share * self.solver.budget * WORK_PER_UNIT)
        try:
            yield
        except Undecided:
            pass
        finally:
            self.ceiling = outer


class Constraints:
    """A growing set of terms that must all hold. `name` becomes the name of a file of evidence."""

    def __init__(self, budget: Budget, name: str, *terms: Term):
        self.budget, self.query = budget, budget.solver.query(name)
        self._ladders: dict[Variable, list[str]] = {}
        self._abbreviate = Abbreviations(self.query, "g")
        self._texts: dict[int, str] = {}  # of the terms encoded so far, by their `id`
        self._alive: list[Term] = []  # those terms, kept so that no `id` is used again
        self._charged = 0  # the lines of the query that the budget has been charged for
        self.require(*terms)

    def require(self, *terms: Term) -> None:
        """Add terms that must hold."""
        self.query.require(*[self.encode(term) for term in terms])

    def solve(
        self,
        wanted: Iterable[Variable] = (),
        *assumed: Term,
        at: Mapping[Variable, int] | None = None,
        evidence: bool = False,
    ) -> Point | None:
        """Values of the wanted variables in a solution, or None if there is none.

        `assumed` and the values in `at` hold for this check alone. With `evidence`, the verdict rests on
        there being no solution, so the query is kept if there is none.
        """
        assumptions = [self.encode(term) for term in assumed]
        assumptions += [self._atom(atom) for atom in (at or {}).items() if atom[0] in self._ladders]
        size = len(self.query.lines)
        self.budget.spend(size - self._charged + size // 10)
        self._charged = size
        status = self.query.check(*assumptions, keep=False)
        if status == "unknown":
            raise Undecided(f"the solver did not settle the query “{self.query.name}” within the budget")
        if status == "sat":
            return {v: self._value(v) for v in wanted} | dict(at or {})
        if evidence:
            self.budget.solver.keep(self.query, status, *assumptions)
        return None

    def _value(self, variable: Variable) -> int:
        """A variable's value in the last model: the position of its first rung that is false."""
        return bisect_left(self._ladders.get(variable, []), True, key=lambda b: not self.query.value(b))

    def adopt(self, symbol: str) -> Term:
        """The term that stands for a Boolean that another encoding has declared in `query`."""
        variable = Variable("symbol", symbol, 2)
        self._ladders[variable] = [symbol]
        return {smt.TRUE: TRUE, smt.FALSE: FALSE}.get(symbol, Term((variable, 1)))

    def encode(self, term: Term) -> str:
        """Define a term in `query`, and return the SMT-LIB literal that stands for it."""
        self._alive.append(term)
        return term.fold(self._atom, lambda parts: self._gate(smt.all_of(parts)), smt.negated, self._texts)

    def _gate(self, text: str) -> str:
        return self._abbreviate(text) if text.startswith("(and") else text

    def _atom(self, atom: Atom) -> str:
        """The literal that says that a variable has a value. Its ladder is declared at first use."""
        variable, k = atom
        if variable not in self._ladders:
            rungs = self._ladders[variable] = [f"v{len(self._ladders)}_{i}" for i in range(1, variable.size)]
            self.query.declare(*rungs)
            self.query.require(*(smt.implies(higher, lower) for lower, higher in pairwise(rungs)))
        rungs = self._ladders[variable]
        at_least = rungs[k - 1] if k > 0 else smt.TRUE
        more = rungs[k] if k < len(rungs) else smt.FALSE
        return self._gate(smt.all_of([at_least, smt.negated(more)]))


def holds(term: Term, point: Mapping[Variable, int]) -> bool:
    """Whether a term is true at a point. The solver is not used."""
    return bool(term.evaluate(lambda atom: point[atom[0]] == atom[1]))
