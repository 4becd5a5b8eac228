"""Proving a theorem, or the steps of its induction, for spaces of every size."""

from dataclasses import replace

from learnability.spaces.inspection import Watch
from learnability.spaces.user_code import running
from learnability.verify.smt.queries import Solver
from learnability.verify.theorems.logic.first_order import every_space
from learnability.verify.theorems.logic.truth import TRUE, truth
from learnability.verify.theorems.statement import InductionStep, Theorem

# The budget for each query, in the first attempt and the second. Both are small, because z3 nearly always
# finds a first-order proof at once or not at all. The second is there because the cost of a query can change
# by half with as little as one unused term in z3's context.
BUDGETS = (0.02, 0.2)


def prove_statement(theorem: Theorem, solver: Solver) -> bool:
    """Whether z3 proves the theorem for every finite space. Failing to is not a refutation."""
    return any(attempt(theorem, replace(solver, budget=min(solver.budget, budget))) for budget in BUDGETS)


def attempt(theorem: Theorem, solver: Solver, without: str | None = None) -> bool:
    """Whether z3 proves the theorem within the solver's budget, leaving out the premise named `without`."""
    s = every_space(solver.query(f"{theorem.name} for all sizes", "UF"), theorem.edit)
    statement = theorem.instantiate(s, [s.arbitrary(sort) for sort in theorem.variables.values()])
    return s.proves(statement.premises_hold(without), statement.conclusion)


def prove_step(theorem: Theorem, step: InductionStep, solver: Solver) -> bool:
    """Whether z3 proves one step of an induction."""
    s = every_space(solver.query(f"{theorem.name} {getattr(step, '__name__', 'step')}", "ALL"), theorem.edit)
    with running(step), Watch(step):
        claim = truth(step(s))
    return s.proves(TRUE, claim)
