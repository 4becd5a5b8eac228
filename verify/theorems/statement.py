"""How a theorem is stated."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, product
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.spaces.user_code import running
from learnability.verify.strategies.cases import Edit, edit_named
from learnability.verify.theorems.logic.finite import Finite
from learnability.verify.theorems.logic.first_order import FirstOrder
from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import (
    TRUE,
    Element,
    Grammar,
    NeedsSpace,
    Parameter,
    Truth,
    Truthy,
    all_of,
    any_of,
    truth,
)

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Step: TypeAlias = Callable[[FirstOrder], Truth]
Draws: TypeAlias = "Mapping[str, Callable[[Space], SearchStrategy[Any]]]"


@dataclass(frozen=True, eq=False)
class Statement:
    """Named premises, and what follows from them."""

    premises: Mapping[str, Truth]
    conclusion: Truth

    def met(self, but: str | None = None) -> Truth:
        """All the premises hold, apart from one that is left out."""
        return all_of(premise for name, premise in self.premises.items() if name != but)

    def fails(self, without: str | None = None) -> Truth:
        """The premises hold and the conclusion does not."""
        return self.met(without) & ~self.conclusion


@dataclass(frozen=True, eq=False)
class Premises:
    """The first half of a statement."""

    named: Mapping[str, Truth]

    def then(self, conclusion: Truthy) -> Statement:
        """These premises with their conclusion."""
        return Statement(self.named, truth(conclusion))


def provided(**premises: Truthy) -> Premises:
    """Start a statement with its premises, and finish it with `.then(conclusion)`."""
    return Premises({name.replace("_", "-"): truth(premise) for name, premise in premises.items()})


@dataclass(frozen=True, eq=False)
class Reading:
    """A theorem on one finite model: its statement for each choice of its variables."""

    instances: list[tuple[Truth, Sequence[Element], Statement]]  # whether the choice is legal, and the choice

    @property
    def premises(self) -> list[str]:
        """Their names."""
        return list(dict.fromkeys(name for _, _, statement in self.instances for name in statement.premises))

    def parts(self) -> list[Reading]:
        """A reading for each value of the first variable."""
        groups = groupby(self.instances, lambda instance: [e.name for e in instance[1][:1]])
        return [Reading(list(group)) for _, group in groups]

    def met(self) -> Truth:
        """Some choice meets the premises."""
        return any_of(legal & statement.met() for legal, _, statement in self.instances)

    def fails(self, without: str | None = None) -> Truth:
        """Some choice refutes the theorem, or would if one premise were left out."""
        return any_of(legal & statement.fails(without) for legal, _, statement in self.instances)


@dataclass(frozen=True, eq=False)
class Theorem:
    """See `theorem`."""

    function: Callable[..., Statement | Premises | Truthy]
    edit: Edit | None = None
    spaces: SearchStrategy[Space] | None = None
    draws: Draws = field(default_factory=dict)
    steps: Sequence[Step] = ()
    all_sizes: bool = True

    @property
    def name(self) -> str:
        """The function's name, with hyphens."""
        return str(getattr(self.function, "__name__", "theorem")).replace("_", "-")

    @cached_property
    def variables(self) -> dict[str, type[Grammar] | type[Parameter]]:
        """The arguments after the model that range over the space. One with a default keeps it."""
        with running(self.function):
            arguments = list(inspect.signature(self.function).parameters.values())[1:]
            return {a.name: _sort(a) for a in arguments if a.name not in self.draws and a.default is a.empty}

    def stated(self, model: Model, choice: Sequence[Element], drawn: Mapping[str, Any] = {}) -> Statement:
        """The statement for one choice of the variables."""
        variables = dict(zip(self.variables, choice, strict=True))
        with running(self.function):
            if self.draws.keys() - drawn.keys():
                raise NeedsSpace("draws more than a space")
            result = self.function(model, **variables, **drawn)
            if isinstance(result, Premises):
                raise InputError("these premises have no conclusion. Add .then(conclusion).")
            if isinstance(result, Statement):
                return Statement({n: truth(p) for n, p in result.premises.items()}, truth(result.conclusion))
            return Statement({}, truth(result))

    def read(self, model: Finite, drawn: Mapping[str, Any] = {}, *, symmetric: bool = False) -> Reading:
        """The statement for every choice. If `symmetric`, the first grammar chosen is always number 0."""
        return Reading(
            [
                (legal, choice, self.stated(model, choice, drawn))
                for legal, choice in self._choices(model, symmetric)
            ]
        )

    def _choices(self, model: Finite, symmetric: bool) -> Iterator[tuple[Truth, Sequence[Element]]]:
        ranges = [
            model.combinations if sort is Grammar else model.parameters for sort in self.variables.values()
        ]
        if symmetric and Grammar in (sorts := list(self.variables.values())):
            ranges[sorts.index(Grammar)] = model.combinations[:1]
        for choice in product(*ranges):
            yield all_of(model.legal[e.number] if isinstance(e, Grammar) else TRUE for e in choice), choice


def _sort(argument: inspect.Parameter) -> type[Grammar] | type[Parameter]:
    """What an argument of a theorem ranges over, by its annotation, which may be a string."""
    name = str(getattr(argument.annotation, "__name__", argument.annotation)).rpartition(".")[2]
    if argument.annotation is argument.empty or name == "Grammar":
        return Grammar
    if name == "Parameter":
        return Parameter
    raise InputError(f"{argument.name} must be a Grammar or a Parameter, or be listed in `draws`.")


Function: TypeAlias = Callable[..., Statement | Truthy]


@overload
def theorem(function: Function, /) -> Theorem: ...
@overload
def theorem(
    *,
    edit: Edit | None = None,
    spaces: SearchStrategy[Space] | None = None,
    draws: Draws = ...,
    steps: Sequence[Step] = (),
    all_sizes: bool = True,
) -> Callable[[Function], Theorem]: ...
def theorem(function: Function | None = None, /, **options: Any) -> Theorem | Callable[[Function], Theorem]:
    """Make a theorem of a function of a `Model`, whose other arguments range over grammars or parameters.

    `edit` makes it a statement about a space before and after an edit. `spaces` is the strategy for
    random tests, and `draws` gives the strategy of any further argument, as a function of the space.
    `steps` are the steps of an induction, each to be proved for all sizes. `all_sizes=False` skips the
    attempt to prove the statement itself for all sizes.

    >>> from learnability.verify.theorems import check_theorem, provided, theorem
    >>> @theorem
    ... def supersets_trap(s, t, g):
    ...     return provided(superset=s.proper_subset(t, g)).then(s.maximum(t, g))
    >>> check_theorem(supersets_trap).earned
    ['tested', 'bounded', 'all-sizes']
    """
    options["edit"] = edit_named(options.get("edit"))
    return Theorem(function, **options) if function else lambda function: Theorem(function, **options)
