"""Truth values that may depend on an unknown space, and the elements that statements quantify over."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self, TypeAlias, TypeVar

import numpy as np

from learnability.spaces.errors import InputError, Signal, Undetermined
from learnability.spaces.inspection import Opaque, Symbol
from learnability.spaces.user_code import wrong_value
from learnability.verify.smt import terms

T = TypeVar("T")


class NotApplicable(Signal):
    """An encoding cannot express a statement. The message completes "the statement …"."""


class NeedsSpace(NotApplicable):
    """The statement is plain Python, which only runs on a known space."""


class OutOfBudget(Signal):
    """Writing out a statement's quantifiers takes more work than the budget allows."""


class Truth(Symbol):
    """True, false, or an SMT-LIB term. Combine them with `&`, `|`, `~`, `implies` and `iff`.

    >>> (Truth("a") & ~Truth("b")).implies(False).term
    '(not (and a (not b)))'
    """

    __slots__ = ("term",)

    def __init__(self, term: str) -> None:
        self.term = term

    def __bool__(self) -> bool:
        if self is not TRUE and self is not FALSE:
            raise Undetermined("this depends on an unknown space. Use &, | and ~, not and, or, not and if.")
        return self is TRUE

    def __and__(self, other: Truthy) -> Truth:
        if type(other) is not Truth:
            other = truth(other)
        if self is FALSE:
            return FALSE
        return other if self is TRUE else all_of((self, other))

    def __or__(self, other: Truthy) -> Truth:
        if type(other) is not Truth:
            other = truth(other)
        if self is TRUE:
            return TRUE
        return other if self is FALSE else any_of((self, other))

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> Truth:
        if self is TRUE or self is FALSE:
            return FALSE if self is TRUE else TRUE
        if self.term.startswith("(not "):
            return Truth(self.term.removeprefix("(not ").removesuffix(")"))
        return Truth(terms.negated(self.term))

    def implies(self, other: Truthy) -> Truth:
        """The implication from this to the other."""
        return ~self | other

    def iff(self, other: Truthy) -> Truth:
        """The equivalence of this and the other."""
        other = truth(other)
        for known, rest in ((self, other), (other, self)):
            if known is TRUE or known is FALSE:
                return rest if known is TRUE else ~rest
        return Equivalence(self, other)

    def __eq__(self, other: Truthy) -> Truth:  # type: ignore[override]
        return self.iff(other)

    def __ne__(self, other: Truthy) -> Truth:  # type: ignore[override]
        return ~self.iff(other)


class Equivalence(Truth):
    """A term that says that two others are equivalent. It keeps them, so that a proof can go each way."""

    __slots__ = ("sides",)

    def __init__(self, one: Truth, other: Truth) -> None:
        super().__init__(terms.iff(one.term, other.term))
        self.sides = (one, other)


Truthy: TypeAlias = Truth | bool | np.bool_
TRUE, FALSE = Truth(terms.TRUE), Truth(terms.FALSE)


def truth(value: Truthy) -> Truth:
    """A Boolean as a `Truth`."""
    if isinstance(value, Truth):
        return value
    if not isinstance(value, bool | np.bool_):
        raise wrong_value(value, "A statement must give a truth value")
    return TRUE if value else FALSE


def _joined(operator: str, parts: Iterable[Truthy], neutral: Truth, absorbing: Truth) -> Truth:
    kept = []
    for part in map(truth, parts):
        if part is absorbing:
            return absorbing
        if part is not neutral:
            kept.append(part.term)
    if len(kept) > 1:
        return Truth(f"({operator} {' '.join(kept)})")
    return Truth(kept[0]) if kept else neutral


def all_of(parts: Iterable[Truthy]) -> Truth:
    """The conjunction of some truth values. It stops at the first that is false."""
    return _joined("and", parts, TRUE, FALSE)


def any_of(parts: Iterable[Truthy]) -> Truth:
    """The disjunction of some truth values. It stops at the first that is true."""
    return _joined("or", parts, FALSE, TRUE)


class OpaqueTest(Opaque):
    """The base class of the functions that the vocabulary returns, such as the test that `reach` gives."""

    def _misuse(self) -> str:
        return (
            "a test is a function, so and, or, not, if and == cannot see into it. Call it, and join the "
            "results with &, | and ~, as in lambda g: one(g) & other(g)."
        )


class OpaqueFunction(OpaqueTest, partial[T]):
    """A plain function as an `OpaqueTest`."""


@dataclass(frozen=True, eq=False, repr=False)
class Element(Symbol):
    """A grammar, parameter, module, subspace or form in a statement. `==` and `!=` give a `Truth`.

    Python's containers take an object to equal itself without asking it, so one object must never stand for
    two elements that may differ. An element has no hash and no order, so `==` is the only other comparison.
    """

    name: str
    number: int = -1  # negative for a first-order variable
    known: bool = field(default=False, kw_only=True)  # whether it belongs to a known space

    def __eq__(self, other: Self) -> Truth:  # type: ignore[override]
        if type(other) is not type(self):
            raise InputError(f"a {type(self).__name__.lower()} can only be compared with another.")
        if self.number < 0 and self.name != other.name:
            return Truth(f"(= {self.name} {other.name})")
        return TRUE if self.name == other.name else FALSE

    def __ne__(self, other: Self) -> Truth:  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> bool:
        raise InputError(f"a {type(self).__name__.lower()} stands for true or false. Check the arguments.")

    def __index__(self) -> int:
        if not self.known:  # the encodings rely on symmetry, which a number would break
            raise NeedsSpace("uses the numbers of grammars or parameters")
        return self.number


class Grammar(Element):
    """A legal grammar. Where `Model.space` exists, `int(g)` is its number there."""


class Parameter(Element):
    """A parameter. A value is named by a parameter and a grammar that has it."""


class Module(Element):
    """A set of parameters. In a finite model, its number has a bit for each."""


@dataclass(frozen=True, eq=False, repr=False)
class Subspace(Element):
    """A natural class: some values of each parameter, and the grammars that have only those."""

    listed: tuple[frozenset[int], ...] | None = None  # None for a first-order term

    @property
    def values(self) -> tuple[frozenset[int], ...]:
        """The numbers of the values that it keeps, for each parameter."""
        if self.listed is None:
            raise NotApplicable("reads the values of a natural class")
        return self.listed


@dataclass(frozen=True, eq=False, repr=False)
class Form(Element):
    """A form or, if `is_class`, any one of the forms that the same grammars generate.

    The members of a class share its number. Whether two of them are one form depends on the size of the
    class, which is left open.
    """

    # Before and after an edit, whether each grammar generates it; None where that is left open.
    generators: Sequence[Sequence[Truth] | None] = ()
    present: Truth = field(default_factory=lambda: TRUE)  # whether the space has it at all
    is_class: bool = False

    def __eq__(self, other: Self) -> Truth:  # type: ignore[override]
        same = super().__eq__(other)
        if self.is_class and (self.number == other.number or any(side is None for side in self.generators)):
            raise NotApplicable("counts forms")
        return same


SORTS: dict[str, type[Element]] = {sort.__name__: sort for sort in (Grammar, Parameter, Module, Subspace)}


def sort_of(argument: inspect.Parameter) -> type[Element]:
    """What an argument of a theorem or hint ranges over, by its annotation, which may be a string."""
    if argument.annotation is argument.empty:
        return Grammar
    name = str(getattr(argument.annotation, "__name__", argument.annotation)).rpartition(".")[2]
    if name not in SORTS:
        raise InputError(
            f"{argument.name} must be a Grammar, Parameter, Module or Subspace, or be listed in `draws`."
        )
    return SORTS[name]
