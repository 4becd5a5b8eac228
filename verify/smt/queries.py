"""Queries to z3 that repeat exactly, stop on Ctrl-C, and can be saved for another solver."""

import re
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from learnability.spaces.errors import InputError
from learnability.verify.smt.terms import all_of

if TYPE_CHECKING:
    import z3

Status: TypeAlias = Literal["sat", "unsat", "unknown"]
BOOLEAN = "propositional"  # not an SMT-LIB logic: it selects z3's SAT engine
DEFAULT_BUDGET = 60.0
STEPS_PER_UNIT = 5_000_000  # of z3's resource counter: about a second's work


@dataclass
class Solver:
    """The budget for each check, and the checks that a verdict rests on.

    A budget counts z3's own steps, so the answer does not depend on the machine. A clock, ten times as
    generous, stands behind it.
    """

    budget: float = DEFAULT_BUDGET
    saved: list[tuple[str, str]] | None = None  # (name, script) of each kept check; None if not wanted

    def __post_init__(self) -> None:
        if not 0 < self.budget < float("inf"):
            raise InputError(f"the budget must be a positive number, not {self.budget}.")

    def keep(self, query: "Query", status: Status, *assumptions: str) -> None:
        """Save a check as evidence, if evidence is wanted."""
        if self.saved is not None:
            self.saved.append((query.name, query.script(*assumptions, status=status)))

    def query(self, name: str, logic: str = BOOLEAN) -> "Query":
        """An empty query with a context of its own. `name` becomes part of a file name."""
        return Query(self, name, logic)


@dataclass
class Query:
    """A growing SMT-LIB script.

    >>> query = Solver().query("example")
    >>> query.declare("a", "b")
    >>> query.require("(or a b)")
    >>> query.check("(not a)"), query.value("b"), query.check("(not a)", "(not b)")
    ('sat', True, 'unsat')
    """

    solver: Solver
    name: str
    logic: str
    lines: list[str] = field(default_factory=list)
    _sent: int = 0
    _z3: "z3.Solver | None" = None
    _checks: int = 0
    _model: "z3.ModelRef | None" = None
    _constants: dict[str, "z3.FuncDeclRef"] = field(default_factory=dict)

    def declare(self, *symbols: str, sort: str = "Bool") -> None:
        """Declare constants."""
        self.lines += [f"(declare-const {symbol} {sort})" for symbol in symbols]

    def define(self, symbol: str, term: str) -> str:
        """Name a Boolean term, and return the name."""
        self.lines.append(f"(declare-const {symbol} Bool) (assert (= {symbol} {term}))")
        return symbol

    def require(self, *terms: str) -> None:
        """Assert terms."""
        self.lines += [f"(assert {term})" for term in terms]

    def check(self, *assumptions: str, keep: bool = True) -> Status:
        """Solve what is asserted so far, with terms that are assumed for this check alone.

        `keep=False` leaves a check that the verdict does not rest on out of the evidence.
        """
        import z3

        if self._z3 is None:
            self._z3 = _engine(self.logic == BOOLEAN)
        self._checks += 1
        unsent, guard = self.lines[self._sent :], f"assumed!{self._checks}"
        if assumptions:  # z3 assumes only literals, so a fresh one implies the terms
            unsent.append(f"(declare-const {guard} Bool) (assert (=> {guard} {all_of(assumptions)}))")
        self._z3.from_string("\n".join(unsent))
        self._sent = len(self.lines)
        # Made even if it is not used: z3 numbers its terms, and which model it finds depends on the numbers.
        literals = [z3.Bool(guard, self._z3.ctx)]
        if not assumptions:
            literals.clear()
        status = _decide(self._z3, self.logic == BOOLEAN, self.solver.budget, *literals)
        self._model = self._z3.model() if status == "sat" else None
        if keep:
            self.solver.keep(self, status, *assumptions)
        return status

    @property
    def spent(self) -> float:
        """The budget that all the checks so far have used."""
        return 0.0 if self._z3 is None else _steps(self._z3) / STEPS_PER_UNIT

    def value(self, symbol: str) -> bool:
        """The value of a Boolean constant in the last model. One that the solver did not need is false."""
        import z3

        assert self._model is not None, "the last check found no model"
        # z3's C functions, because its Python wrappers take ten times as long.
        if symbol not in self._constants:
            self._constants[symbol] = z3.Bool(symbol, self._model.ctx).decl()
        context = self._model.ctx.ref()
        found = z3.Z3_model_get_const_interp(context, self._model.model, self._constants[symbol].ast)
        return bool(found and z3.Z3_get_bool_value(context, found) == z3.Z3_L_TRUE)

    def number(self, symbol: str) -> int:
        """The value of an integer constant in the last model."""
        import z3

        assert self._model is not None, "the last check found no model"
        return int(self._model.eval(z3.Int(symbol, self._model.ctx), model_completion=True).as_long())

    def script(self, *assumptions: str, status: Status = "unknown") -> str:
        """One check as a file that any SMT-LIB solver reads."""
        header = [
            f"(set-logic {'QF_UF' if self.logic == BOOLEAN else self.logic})",
            f"(set-info :status {status})",
        ]
        return "\n".join(
            [*header, *self.lines, *(f"(assert {term})" for term in assumptions), "(check-sat)\n"]
        )


def solve_again(script: str, budget: float) -> bool | None:
    """Whether a saved script has the answer that it states, or None if either answer is `unknown`.

    A script with any command that we do not write is rejected unsolved, since z3 would obey a command that
    writes or reads a file.
    """
    import z3

    parts = re.fullmatch(
        r"(?s)\(set-logic (\w+)\)\n\(set-info :status (sat|unsat|unknown)\)\n(.*)\(check-sat\)\n", script
    )
    if not parts or not _only_declares_and_asserts(body := re.sub(";.*", "", parts[3])):
        return False
    boolean = parts[1] == "QF_UF" and not re.search(r"\((declare-(?!const \S+ Bool\))|define-)", body)
    solver = _engine(boolean)
    try:
        solver.from_string(body)
        found = "unknown" if parts[2] == "unknown" else _decide(solver, boolean, budget)
    except z3.Z3Exception:
        return False
    return None if found == "unknown" else found == parts[2]


def _only_declares_and_asserts(body: str) -> bool:
    """Whether every command declares, defines or asserts."""
    text = np.frombuffer(body.encode(), np.uint8)
    brackets = np.flatnonzero((text == ord("(")) | (text == ord(")")))
    opens = text[brackets] == ord("(")
    depth = np.cumsum(np.where(opens, 1, -1))
    commands = (text[at : at + 9].tobytes() for at in brackets[opens & (depth == 1)].tolist())
    allowed = all(command.startswith((b"(assert ", b"(declare-", b"(define-")) for command in commands)
    return allowed and not re.search(r'["|#]', body) and not (depth < 0).any()


def _engine(boolean: bool) -> "z3.Solver":
    """A z3 solver in a fresh context: the SAT engine for a Boolean query, or else the general one."""
    import z3

    return z3.SolverFor("QF_FD", ctx=z3.Context()) if boolean else z3.Solver(ctx=z3.Context())


def _steps(solver: "z3.Solver") -> int:
    """How far z3's resource counter has run."""
    return int(dict(list(solver.statistics())).get("rlimit count", 0))


def _decide(solver: "z3.Solver", boolean: bool, budget: float, *assumptions: "z3.BoolRef") -> Status:
    """Run one check within a budget, and raise `KeyboardInterrupt` if the user interrupted it.

    z3 catches Ctrl-C itself. Its SAT engine reports that. The other engines may report only a cancellation,
    which we take for Ctrl-C if it came before both the step limit and the time limit.
    """
    import z3

    steps = min(max(1, int(budget * STEPS_PER_UNIT)), 2**32 - 1)
    seconds = min(10 * budget + 10, 4e6)
    solver.set(rlimit=steps, timeout=int(1000 * seconds))
    before, began = 0 if boolean else _steps(solver), monotonic()
    answer = solver.check(*assumptions)
    if answer != z3.unknown:
        return "sat" if answer == z3.sat else "unsat"
    early = _steps(solver) - before < steps and monotonic() - began < 0.9 * seconds
    if "interrupted" in (reason := solver.reason_unknown()) or (reason == "canceled" and early):
        raise KeyboardInterrupt
    return "unknown"
