"""The keys of a claim that are a learner's options. They are made from `LearnerOptions`."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, create_model

from learnability.learners.options import OPTIONS, Option
from learnability.verify.claims.claim import Named


def _field(option: Option) -> Any:
    """The type that an option has in TOML, and its default."""
    if option.repeatable:
        return Named | None, None
    if option.kind is Fraction:
        return float | str | None, None
    return option.kind | None, None


if TYPE_CHECKING:
    LearnerKeys = BaseModel  # a type checker cannot follow a class that is made at run time
else:
    LearnerKeys = create_model("LearnerKeys", **{name: _field(option) for name, option in OPTIONS.items()})
