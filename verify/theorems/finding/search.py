"""The search for the smallest space that meets a condition: model finding by iterative deepening.

For each shape, one query first asks whether any number of forms will do. Then the number of forms grows from
one. A property in plain Python cannot be encoded, so z3 proposes candidates and the real learners judge them.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from learnability.spaces.errors import Disagreement, InputError
from learnability.verify.core.text import count
from learnability.verify.smt.queries import Solver, Status
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.logic.bounded import BoundedEncoding, Shape
from learnability.verify.theorems.logic.concrete import concrete_model
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import NotApplicable, OutOfBudget, Truth

MAX_UNDECIDED_SIZES = 3  # sizes of one shape that may run out of budget before the shape is given up
CANDIDATES_PER_UNIT = 20  # candidates of one size that are tried, for each unit of budget


@dataclass
class SpaceSearch:
    """A search for a space that meets `condition`, with a record of the sizes that gave nothing."""

    condition: Callable[[Model], Truth]
    solver: Solver
    max_forms: int | None = None
    searched: list[str] = field(default_factory=list)  # a line for each shape
    undecided: bool = False  # some size ran out of budget
    cut_short: bool = False  # some shape was searched only up to a number of forms that the user did not set
    guessed: bool = False  # spaces were tried one by one, so only in one spelling

    def smallest(self, shapes: Iterable[Shape]) -> Case | None:
        """The space with the fewest forms in the first shape that has any."""
        for shape in shapes:
            status, known = self._any_number(shape)
            if status == "unsat":
                self._record(shape, "none, with any number of forms")
            elif case := self.fewest_forms(shape, known):
                return case
            elif not self.max_forms:
                self.cut_short = True
                if status == "unknown":
                    self.undecided = True
        return None

    def fewest_forms(self, shape: Shape, known: Case | None) -> Case | None:
        """The space of this shape with the fewest forms. `known` is one with any number, if there is one."""
        limit = self.max_forms or (len(known.forms) if known else max(8, shape.grammars + 4))
        fallback = known if known and len(known.forms) <= limit else None
        case, forms = None, 0
        undecided: list[int] = []
        while not case and forms < limit and len(undecided) < MAX_UNDECIDED_SIZES:
            forms += 1
            try:
                status, case = self._solve(self._encode(shape, forms))
            except NotApplicable as error:
                raise InputError(f"z3 cannot search for a property that {error}. Restate it.") from None
            except OutOfBudget:
                status = "unknown"
            if status == "unknown":
                undecided.append(forms)
        if fallback and not (case or undecided):
            raise Disagreement(f"z3's two encodings disagree about this space:\n{fallback}")
        if undecided:
            excluded = undecided[0] - 1
        elif case:
            excluded = forms - 1
        else:
            excluded = forms
        if excluded:
            self._record(shape, f"none with up to {count(excluded, 'form')}")
        if undecided:
            self.undecided = True
            self._record(shape, f"out of budget at {count(undecided[0], 'form')}")
        return case or fallback

    def confirmed(self, encoding: BoundedEncoding) -> Case | None:
        """The space that z3 just found, if the real learners agree. They must, unless z3 had to guess."""
        for case in encoding.cases():
            if self.condition(concrete_model(case)):
                return case
        if not encoding.guessing:
            raise Disagreement(f"the real learners disagree with z3 about this space:\n{case}")
        return None

    def _record(self, shape: Shape, finding: str) -> None:
        values = f" with {shape} values" if max(shape.values) > 2 else ""
        self.searched.append(f"{count(len(shape.values), 'parameter')}{values}: {finding}")

    def _encode(self, shape: Shape, forms: int | None) -> BoundedEncoding:
        encoding = BoundedEncoding(self.solver.query(f"{shape} with {forms or 'any'} forms"), shape, forms)
        encoding.require(self.condition(encoding.model))
        return encoding

    def _solve(self, encoding: BoundedEncoding) -> tuple[Status, Case | None]:
        self.guessed |= encoding.guessing
        for _ in range(max(1, round(self.solver.budget * CANDIDATES_PER_UNIT))):
            if (status := encoding.check()) != "sat":
                return status, None
            if case := self.confirmed(encoding):
                return status, case
            encoding.block_solution()
        return "unknown", None

    def _any_number(self, shape: Shape) -> tuple[Status | None, Case | None]:
        """Whether a space of this shape with any number of forms meets the condition, and one that does.

        The status is None if the encoding by sets cannot tell.
        """
        try:
            encoding = self._encode(shape, None)
        except NotApplicable:
            return None, None
        except OutOfBudget:
            return "unknown", None
        if encoding.guessing:
            return ("unsat", None) if encoding.check() == "unsat" else (None, None)
        return self._solve(encoding)
