"""Refusing a theorem or a property that draws at random, or that remembers its earlier calls.

z3 is given one reading of a statement, which must stand for every other. To read it again in the same
encoding would change the query, so it is repeated on a small encoding that is never solved.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from learnability.spaces.errors import InputError
from learnability.spaces.inspection import unwatched
from learnability.spaces.repeatability import Repeats, require_repeatable, require_steady
from learnability.spaces.user_code import is_users, running
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies.cases import Edit
from learnability.verify.theorems.logic.bounded import BoundedEncoding, BoundedModel, Shape
from learnability.verify.theorems.logic.finite import FiniteModel
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import NotApplicable, OutOfBudget, Truth, Truthy, truth


def require_one_reading(function: object, read: Callable[[FiniteModel], Truth], edit: Edit | None) -> None:
    """Raise `InputError` unless `read`, which calls `function`, always gives one term on an unknown space."""
    if not is_users(function):
        return
    model = BoundedEncoding(Solver().query("trial"), Shape((2, 2), illegal=True, edit=edit), forms=2).model
    try:
        first = read(model).term
    except (InputError, NotApplicable):  # if this matters, the reading that z3 is given will raise it too
        return
    with suppress(OutOfBudget):
        _require_same(function, lambda: read(model).term, first)


def _require_same(function: object, call: Callable[[], str], first: str) -> None:
    require_repeatable(function, call, first)
    require_steady(function, [(call, first)])


@dataclass
class PropertyTrials:
    """The repeated calls of one property during a search."""

    definition: Callable[[Model], Truthy]
    _repeats: Repeats = field(default_factory=Repeats)
    _has_one_reading: bool = False

    def require_repeatable(self, model: Model, holds: Truth) -> None:
        """Raise `InputError` if the property, which gave `holds` on this model, might have given another."""
        if isinstance(model, BoundedModel):
            if not self._has_one_reading:
                require_one_reading(self.definition, self._read, model.encoding.shape.edit)
                self._has_one_reading = True
        elif is_users(self.definition) and self._repeats.is_due():
            _require_same(self.definition, lambda: self._read(model).term, holds.term)

    def _read(self, model: Model) -> Truth:
        with running(self.definition), unwatched():
            return truth(self.definition(model))
