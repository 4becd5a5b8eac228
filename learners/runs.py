"""What every learner has in common: it runs on a stream of forms, one step at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from inspect import getattr_static
from types import FunctionType
from typing import Protocol, TypeGuard, TypeVar, runtime_checkable

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.space import Space

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Step:
    """A learner after one input."""

    form: str | None  # None at the start, and for a step that uses no input
    holds: Indices  # a search learner's one grammar, or those that a deductive learner has left
    event: str = ""  # what happened, in words; empty if nothing did

    def __post_init__(self) -> None:
        holds: object = self.holds
        if isinstance(holds, list):  # a user's learner may change it before this step is read
            object.__setattr__(self, "holds", holds.copy())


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
