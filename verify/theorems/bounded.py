"""Bounded model checking: proving a theorem for every space up to a size, with any number of forms."""

from collections.abc import Callable
from dataclasses import dataclass, field

from learnability.spaces.errors import Disagreement
from learnability.verify.smt.queries import Solver, Status
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.finding.search import SpaceSearch
from learnability.verify.theorems.logic.bounded import BoundedEncoding, BoundedModel, Shape
from learnability.verify.theorems.logic.concrete import concrete_model
from learnability.verify.theorems.logic.finite import FiniteModel
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import FALSE, OutOfBudget, Truth
from learnability.verify.theorems.statement import Grounding, Theorem

# Binary shapes come first, so that a counterexample is binary if one can be.
SHAPES = [(2,), (2, 2), (2, 2, 2), (3,), (3, 2)]
THOROUGH_SHAPES = [*SHAPES, (4,), (4, 2), (3, 3)]


@dataclass
class BoundedCheck:
    """The bounded check of one theorem, and what z3 has shown of each shape so far.

    In every shape, combinations of values may be illegal.
    """

    theorem: Theorem
    solver: Solver
    proved: list[tuple[BoundedEncoding, Grounding]] = field(default_factory=list)
    undecided: list[Shape] = field(default_factory=list)
    counterexample: Case | None = None
    minimal: bool = False
    vacuous: bool = False  # no space of the proved shapes was shown to meet the premises

    def run(self, thorough: bool) -> None:
        """Check each shape in turn, and stop at the first that has a counterexample."""
        for values in THOROUGH_SHAPES if thorough else SHAPES:
            shape = Shape(values, illegal=True, edit=self.theorem.edit)
            encoding = BoundedEncoding(self.solver.query(f"{self.theorem.name} for {shape}"), shape)
            try:
                grounding = self._ground(encoding.model)
            except OutOfBudget:
                self.undecided.append(shape)
                continue
            match _check_any(encoding, [part.fails() for part in grounding.split()]):
                case "unsat":
                    self.proved.append((encoding, grounding))
                case "unknown":
                    self.undecided.append(shape)
                case "sat":
                    search = SpaceSearch(self._fails, self.solver)
                    self.counterexample = search.fewest_forms(shape, search.confirmed(encoding))
                    self.minimal = not (self.undecided or search.undecided)
                    return

    def _ground(self, model: FiniteModel) -> Grounding:
        """Ground the theorem, with symmetry breaking if the statement allows it.

        Renaming values takes any grammar to the first, so the first can stand for all.
        """
        if isinstance(model, BoundedModel) and model.encoding.symmetric:
            grounding = self.theorem.ground(model, symmetric=True)
            if model.encoding.symmetric:  # a statement that uses `earlier` has just broken the symmetry
                return grounding
        return self.theorem.ground(model)

    def _fails(self, model: Model) -> Truth:
        assert isinstance(model, FiniteModel)
        return self._ground(model).fails()

    def premises_can_hold(self) -> bool:
        """Whether some space of a proved shape meets all the premises."""
        return self._has_witness(Grounding.premises_hold)

    def needs(self, premise: str) -> bool:
        """Whether the theorem fails without this premise on some space of a proved shape."""
        return self._has_witness(lambda grounding: grounding.fails(without=premise))

    def _has_witness(self, condition: Callable[[Grounding], Truth]) -> bool:
        for encoding, grounding in self.proved:
            if encoding.check(condition(grounding)) == "sat":
                case = encoding.case()
                if not condition(self.theorem.ground(concrete_model(case))):
                    raise Disagreement(f"the real learners disagree with z3 about this space:\n{case}")
                return True
        return False


def _check_any(encoding: BoundedEncoding, conditions: list[Truth]) -> Status:
    """Whether any of the conditions is satisfiable.

    z3 refutes them far faster one by one than as a disjunction.
    """
    for condition in conditions:
        if condition is not FALSE and (status := encoding.check(condition)) != "unsat":
            return status
    return "unsat"
