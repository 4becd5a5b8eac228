"""Proving a theorem for every space up to a size, with any number of forms."""

from dataclasses import dataclass, field

from learnability.spaces.errors import Disagreement
from learnability.verify.smt.queries import Solver, Status
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.finding.search import Search
from learnability.verify.theorems.logic.bounded import Shape, Sketch, Unknown
from learnability.verify.theorems.logic.concrete import observe
from learnability.verify.theorems.logic.finite import Finite
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import FALSE, Truth
from learnability.verify.theorems.statement import Reading, Theorem

# Binary shapes come first, so that a counterexample is binary if one can be.
SHAPES = [(2,), (2, 2), (2, 2, 2), (3,), (3, 2)]
THOROUGH_SHAPES = [*SHAPES, (4,), (4, 2), (3, 3)]


@dataclass
class Bounded:
    """What z3 showed of each shape. Combinations of values may be illegal in all of them."""

    theorem: Theorem
    solver: Solver
    proved: list[tuple[Sketch, Reading]] = field(default_factory=list)
    undecided: list[Shape] = field(default_factory=list)
    counterexample: Case | None = None
    minimal: bool = False
    vacuous: bool = False  # no space of the proved shapes was shown to meet the premises

    def attempt(self, thorough: bool) -> None:
        """Go through the shapes, until one holds a counterexample."""
        for values in THOROUGH_SHAPES if thorough else SHAPES:
            shape = Shape(values, illegal=True, edit=self.theorem.edit)
            sketch = Sketch(self.solver.query(f"{self.theorem.name} for {shape}"), shape)
            reading = self._read(sketch.model)
            match _some(sketch, [part.fails() for part in reading.parts()]):
                case "unsat":
                    self.proved.append((sketch, reading))
                case "unknown":
                    self.undecided.append(shape)
                case "sat":
                    search = Search(self._fails, self.solver)
                    self.counterexample = search.fewest_forms(shape, search.confirmed(sketch))
                    self.minimal = not (self.undecided or search.undecided)
                    return

    def _read(self, model: Finite) -> Reading:
        """Renaming values takes any grammar to the first, so one choice can stand for all."""
        if isinstance(model, Unknown) and model.sketch.symmetric:
            reading = self.theorem.read(model, symmetric=True)
            if model.sketch.symmetric:  # still, now that the statement has been read
                return reading
        return self.theorem.read(model)

    def _fails(self, model: Model) -> Truth:
        assert isinstance(model, Finite)
        return self._read(model).fails()

    def shows(self, needed: str | None) -> bool:
        """Whether some space shows that a premise is needed or, given None, meets all the premises."""

        def shown(reading: Reading) -> Truth:
            return reading.met() if needed is None else reading.fails(needed)

        for sketch, reading in self.proved:
            if sketch.check(shown(reading)) == "sat":
                if not shown(self.theorem.read(observe(case := sketch.case()))):
                    raise Disagreement(f"the real learners disagree with z3 about this space:\n{case}")
                return True
        return False


def _some(sketch: Sketch, conditions: list[Truth]) -> Status:
    """Whether one of them can be met. z3 refutes them far faster one by one than as a disjunction."""
    for condition in conditions:
        if condition is not FALSE and (status := sketch.check(condition)) != "unsat":
            return status
    return "unsat"
