"""Stating a theorem: the `@theorem` decorator, premises, and grounding on a finite model."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby, product
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, overload

from learnability.spaces.arguments import require_flag
from learnability.spaces.errors import InputError
from learnability.spaces.inspection import Opaque, Watch
from learnability.spaces.space import Space
from learnability.spaces.user_code import running
from learnability.verify.strategies.cases import Edit, edit_named
from learnability.verify.theorems.logic.finite import FiniteModel
from learnability.verify.theorems.logic.first_order import FirstOrder
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import (
    Element,
    Grammar,
    NeedsSpace,
    Truth,
    Truthy,
    all_of,
    any_of,
    sort_of,
    truth,
)

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

InductionStep: TypeAlias = Callable[[FirstOrder], Truth]
Draws: TypeAlias = "Mapping[str, Callable[[Space], SearchStrategy[Any]]]"


@dataclass(frozen=True, eq=False)
class Statement(Opaque):
    """An implication from named premises to a conclusion."""

    premises: Mapping[str, Truth]
    conclusion: Truth

    def _misuse(self) -> str:
        return (
            "a statement cannot be tested, compared or joined with and, or, not, all or any. Write one "
            "theorem for each, or join truth values, as in a.implies(b) & c.implies(d)."
        )

    def premises_hold(self, without: str | None = None) -> Truth:
        """All the premises hold, leaving out the one named `without`."""
        return all_of(premise for name, premise in self.premises.items() if name != without)

    def fails(self, without: str | None = None) -> Truth:
        """The premises hold, leaving out the one named `without`, and the conclusion does not."""
        return self.premises_hold(without) & ~self.conclusion


@dataclass(frozen=True, eq=False)
class Premises(Opaque):
    """Named premises that are waiting for their conclusion."""

    named: Mapping[str, Truth]

    def _misuse(self) -> str:
        return "premises cannot be tested, compared or joined. Give them all at once: provided(a=…, b=…)."

    def then(self, conclusion: Truthy) -> Statement:
        """The statement that these premises imply the conclusion."""
        return Statement(self.named, truth(conclusion))


def provided(**premises: Truthy) -> Premises:
    """Start a statement with its premises, and finish it with `.then(conclusion)`."""
    return Premises({name.replace("_", "-"): truth(premise) for name, premise in premises.items()})


class Instance(NamedTuple):
    """A theorem's statement for one assignment to its variables."""

    legal: Truth  # whether the assigned grammars are all legal
    assignment: Sequence[Element]
    statement: Statement


@dataclass(frozen=True, eq=False)
class Grounding:
    """A theorem on one finite model: an instance for each assignment to its variables."""

    instances: list[Instance]

    @property
    def premises(self) -> list[str]:
        """The names of the premises, in order."""
        return list(dict.fromkeys(name for each in self.instances for name in each.statement.premises))

    def split(self) -> list[Grounding]:
        """The instances in groups, one for each value of the first variable."""
        groups = groupby(self.instances, lambda each: [element.name for element in each.assignment[:1]])
        return [Grounding(list(group)) for _, group in groups]

    def premises_hold(self) -> Truth:
        """Some legal assignment meets the premises."""
        return any_of(each.legal & each.statement.premises_hold() for each in self.instances)

    def fails(self, without: str | None = None) -> Truth:
        """Some legal assignment refutes the theorem, leaving out the premise named `without`."""
        return any_of(each.legal & each.statement.fails(without) for each in self.instances)


@dataclass(frozen=True, eq=False)
class Theorem(Opaque):
    """A function that states something of every space, with the options that `theorem` describes."""

    function: Callable[..., Statement | Premises | Truthy]
    edit: Edit | None = None
    spaces: SearchStrategy[Space] | None = None
    draws: Draws = field(default_factory=dict)
    steps: Sequence[InductionStep] = ()
    all_sizes: bool = True

    def __post_init__(self) -> None:
        require_flag("all_sizes", self.all_sizes)
        if not (isinstance(self.steps, Collection) and all(map(callable, self.steps))):
            raise InputError("`steps` must be a list of functions. Write steps=[step].")
        if not (isinstance(self.draws, Mapping) and all(map(callable, self.draws.values()))):
            raise InputError(
                '`draws` must give a function for each name. Write draws={"x": lambda space: …}.'
            )
        if not (self.spaces is None or hasattr(self.spaces, "flatmap")):
            raise InputError("`spaces` must be a strategy of Hypothesis. Write spaces=spaces(…).")

    def _misuse(self) -> str:
        return "a theorem cannot be tested, compared or joined with another. Check each by itself."

    @property
    def name(self) -> str:
        """The function's name, with hyphens."""
        return str(getattr(self.function, "__name__", "theorem")).replace("_", "-")

    @cached_property
    def variables(self) -> dict[str, type[Element]]:
        """The sort of each universally quantified argument: those that are not drawn and have no default."""
        with running(self.function):
            arguments = list(inspect.signature(self.function).parameters.values())[1:]
            return {
                a.name: sort_of(a) for a in arguments if a.name not in self.draws and a.default is a.empty
            }

    @cached_property
    def _covered(self) -> set[tuple[int, ...]]:
        """The shapes on whose unknown space the statement has been read to its end, under a `Watch`.

        Such a reading cannot branch on the space, so it runs all the code that a known space of the
        shape would. Watching is slow, and so is left out for those.
        """
        return set()

    def instantiate(
        self,
        model: Model,
        assignment: Sequence[Element],
        drawn: Mapping[str, Any] = {},
        *,
        watched: bool = True,
    ) -> Statement:
        """The statement for one assignment to the variables, and one value of each drawn argument."""
        variables = dict(zip(self.variables, assignment, strict=True))
        with running(self.function):
            if self.draws.keys() - drawn.keys():
                raise NeedsSpace("draws more than a space")
            with Watch(self.function) if watched else nullcontext():
                result = self.function(model, **variables, **drawn)
            if isinstance(result, Premises):
                raise InputError("these premises have no conclusion. Add .then(conclusion).")
            if isinstance(result, Statement):
                return Statement({n: truth(p) for n, p in result.premises.items()}, truth(result.conclusion))
            return Statement({}, truth(result))

    def ground(
        self, model: FiniteModel, drawn: Mapping[str, Any] = {}, *, symmetric: bool = False
    ) -> Grounding:
        """The statement for every assignment. If `symmetric`, the first grammar variable is fixed at 0."""
        sorts = list(self.variables.values())
        domains = [model.elements(sort) for sort in sorts]
        if symmetric and Grammar in sorts:
            domains[sorts.index(Grammar)] = model.combinations[:1]
        shape, instances = tuple(sorted(model.sizes)), []
        watched = not (model.known and shape in self._covered)
        for assignment in product(*domains):
            legal = all_of(model.legal[each.number] for each in assignment if isinstance(each, Grammar))
            statement = self.instantiate(model, assignment, drawn, watched=watched)
            instances.append(Instance(legal, assignment, statement))
        if not model.known:
            self._covered.add(shape)
        return Grounding(instances)


TheoremFunction: TypeAlias = Callable[..., Statement | Truthy]


@overload
def theorem(function: TheoremFunction, /) -> Theorem: ...
@overload
def theorem(
    *,
    edit: Edit | None = None,
    spaces: SearchStrategy[Space] | None = None,
    draws: Draws = ...,
    steps: Sequence[InductionStep] = (),
    all_sizes: bool = True,
) -> Callable[[TheoremFunction], Theorem]: ...
def theorem(
    function: TheoremFunction | None = None, /, **options: Any
) -> Theorem | Callable[[TheoremFunction], Theorem]:
    """Make a theorem of a function of a `Model`, whose other arguments range over grammars.

    An argument that is annotated `Parameter`, `Module` or `Subspace` ranges over those instead.

    `edit` makes it a statement about a space before and after an edit. `spaces` is the strategy for
    random tests, and `draws` gives the strategy of any further argument, as a function of the space.
    `steps` are the steps of an induction, each to be proved for all sizes. `all_sizes=False` skips the
    attempt to prove the statement itself for all sizes.
    """
    options["edit"] = edit_named(options.get("edit"))
    if function is None:
        return partial(Theorem, **options)
    return Theorem(function, **options)
