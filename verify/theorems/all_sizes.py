"""Proving a theorem, or the steps of its induction, for spaces of every size."""

from dataclasses import replace

from learnability.spaces.user_code import running
from learnability.verify.smt.queries import Solver
from learnability.verify.theorems.logic.first_order import every_space
from learnability.verify.theorems.logic.truth import TRUE, truth
from learnability.verify.theorems.statement import Step, Theorem

# For each query of an attempt. A first-order proof that z3 can find, it nearly always finds at once.
BUDGETS = (0.02, 0.2)


def prove_statement(theorem: Theorem, solver: Solver) -> bool:
    """Whether z3 proves the theorem. False says nothing against it."""
    return any(attempt(theorem, replace(solver, budget=min(solver.budget, budget))) for budget in BUDGETS)


def attempt(theorem: Theorem, solver: Solver, without: str | None = None) -> bool:
    """One try at the theorem, or at the theorem less one premise."""
    s = every_space(solver.query(f"{theorem.name} for all sizes", "UF"), theorem.edit)
    statement = theorem.stated(s, [s.theory.constant(sort) for sort in theorem.variables.values()])
    return s.proves(statement.met(without), statement.conclusion)


def prove_step(theorem: Theorem, step: Step, solver: Solver) -> bool:
    """Whether z3 proves one step of an induction."""
    s = every_space(solver.query(f"{theorem.name} {getattr(step, '__name__', 'step')}", "ALL"), theorem.edit)
    with running(step):
        claim = truth(step(s))
    return s.proves(TRUE, claim)
