"""What every learner has in common: it runs on a stream of forms, one step at a time."""

from collections.abc import Iterable, Iterator, MutableSequence
from copy import copy
from dataclasses import dataclass
from inspect import getattr_static
from types import FunctionType
from typing import Protocol, TypeGuard, TypeVar, runtime_checkable

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.space import Space
from learnability.spaces.user_code import wrong_value

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Step:
    """A learner after one input."""

    form: str | None  # None at the start, and for a step that uses no input
    holds: Indices  # a search learner's one grammar, or those that a deductive learner has left
    event: str = ""  # what happened, in words; empty if nothing did

    def __post_init__(self) -> None:
        if isinstance(self.holds, np.ndarray | MutableSequence):  # a learner may go on to change it
            object.__setattr__(self, "holds", copy(self.holds))


def require_no_mask(numbers: list[int] | Indices, grammars: int) -> None:
    """Refuse a 0 or 1 for each grammar, which would be read as the grammars with those two numbers."""
    if len(numbers) == grammars > 2 and max(numbers) <= 1:  # with two, [1, 0] may well be both
        raise wrong_value(numbers, "That may be a 0 or 1 for each grammar. Give the numbers of those held")


@runtime_checkable
class Learner(Protocol):
    """Anything with a name that can be run on forms, which is enough for `trace` and `simulate`."""

    @property
    def name(self) -> str:
        """Its name and options, for reports."""

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[Step]:
        """The start, and then a step for each form, until the forms or the learner end.

        Any other step has None as its form. Only a control such as `yoked` looks at the target.
        """


def behaves_as(learner: object, kind: type[Kind]) -> TypeGuard[Kind]:
    """Whether the learner is an instance of `kind` that replaces none of its methods.

    What is proved of a kind of learner need not be true of a subclass with another `run`.
    """
    if not isinstance(learner, kind):
        return False
    data = {"name", *getattr(kind, "__dataclass_fields__", ())}
    return all(
        getattr_static(learner, name) is member
        for name, member in vars(kind).items()
        if isinstance(member, FunctionType | property) and name not in data and not name.startswith("__")
    )
