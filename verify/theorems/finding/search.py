"""The search for the smallest space of which a statement is true."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from learnability.spaces.errors import Disagreement, InputError
from learnability.verify.core.results import count
from learnability.verify.smt.queries import Solver, Status
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.logic.bounded import Shape, Sketch
from learnability.verify.theorems.logic.concrete import observe
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import NotApplicable, Truth

PATIENCE = 3  # sizes of one shape that may run out of budget before the shape is given up
CANDIDATES_PER_UNIT = 20  # of budget: spaces of one size that are tried on a property in plain Python


@dataclass
class Search:
    """A search, and what it has learned about the sizes that it passed."""

    question: Callable[[Model], Truth]
    solver: Solver
    max_forms: int | None = None
    passed: list[str] = field(default_factory=list)  # a line for each shape
    undecided: bool = False  # some size ran out of budget
    cut_short: bool = False  # some shape was searched only up to a number of forms that the user did not set
    guessed: bool = False  # spaces were tried one by one, so only in one spelling

    def smallest(self, shapes: Iterable[Shape]) -> Case | None:
        """The space with the fewest forms in the first shape that has any."""
        for shape in shapes:
            status, large = self._any_number(shape)
            if status == "unsat":
                self._pass(shape, "none, with any number of forms")
            elif case := self.fewest_forms(shape, large):
                return case
            elif not self.max_forms:
                self.cut_short = True
                self.undecided |= status == "unknown"
        return None

    def fewest_forms(self, shape: Shape, large: Case | None) -> Case | None:
        """Try one form, then two, and so on. `large` is a space that will do, if one is known."""
        most = self.max_forms or (len(large.forms) if large else max(8, shape.grammars + 4))
        fallback = large if large and len(large.forms) <= most else None
        case, forms, undecided = None, 0, list[int]()
        while not case and forms < most and len(undecided) < PATIENCE:
            forms += 1
            try:
                status, case = self._solve(self._sketch(shape, forms))
            except NotApplicable as error:
                raise InputError(f"z3 cannot search for a property that {error}. Restate it.") from None
            undecided += [forms] * (status == "unknown")
        if fallback and not (case or undecided):
            raise Disagreement(f"z3's two encodings disagree about this space:\n{fallback}")
        if excluded := undecided[0] - 1 if undecided else forms - bool(case):
            self._pass(shape, f"none with up to {count(excluded, 'form')}")
        if undecided:
            self.undecided = True
            self._pass(shape, f"out of budget at {count(undecided[0], 'form')}")
        return case or fallback

    def confirmed(self, sketch: Sketch) -> Case | None:
        """The space that z3 just found, if the real learners agree. They must, unless z3 had to guess."""
        for case in sketch.cases():
            if self.question(observe(case)):
                return case
        if not sketch.guessing:
            raise Disagreement(f"the real learners disagree with z3 about this space:\n{case}")
        return None

    def _pass(self, shape: Shape, finding: str) -> None:
        values = f" with {shape} values" * (max(shape.values) > 2)
        self.passed.append(f"{count(len(shape.values), 'parameter')}{values}: {finding}")

    def _sketch(self, shape: Shape, forms: int | None) -> Sketch:
        sketch = Sketch(self.solver.query(f"{shape} with {forms or 'any'} forms"), shape, forms)
        sketch.require(self.question(sketch.model))
        return sketch

    def _solve(self, sketch: Sketch) -> tuple[Status, Case | None]:
        self.guessed |= sketch.guessing
        for _ in range(max(1, round(self.solver.budget * CANDIDATES_PER_UNIT))):
            if (status := sketch.check()) != "sat":
                return status, None
            if case := self.confirmed(sketch):
                return status, case
            sketch.exclude()
        return "unknown", None

    def _any_number(self, shape: Shape) -> tuple[Status | None, Case | None]:
        """The status is None if a query about sets cannot settle the matter."""
        try:
            sketch = self._sketch(shape, None)
        except NotApplicable:
            return None, None
        if sketch.guessing:
            return "unsat" if sketch.check() == "unsat" else None, None
        return self._solve(sketch)
