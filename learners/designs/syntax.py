"""A cue design as its author writes it. Each field holds what the same key holds in a design file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from learnability.spaces.errors import InputError

if TYPE_CHECKING:
    from learnability.spaces.files.toml import Document

Settings: TypeAlias = Mapping[str, str | Sequence[str]]
CueLike: TypeAlias = "str | Callable[[str], object] | Sequence[CueLike] | Mapping[str, object]"
DEFAULT_WAIT = 100


@dataclass(frozen=True, kw_only=True)
class Branch:
    """One way for a step to end: a condition, and what the learner concludes when it is met.

    The condition is exactly one of `seen`, `unseen` and `otherwise`. A cue over one form counts as seen once
    `at_least` inputs of the step have shown it, and as unseen until then.
    """

    seen: CueLike | None = None
    unseen: CueLike | None = None
    otherwise: bool = False
    at_least: int = 1
    set: Settings = field(default_factory=dict)
    rule_out: Settings | Sequence[Settings] = ()


@dataclass(frozen=True)
class Step:
    """One step of a design, with either some branches or a closing competition.

    It is skipped unless the settings so far include `when`.
    """

    name: str = ""
    branches: Sequence[Branch] = ()
    when: Settings | Sequence[Settings] = field(default_factory=dict)
    wait: int | None = None
    compete: bool = False


@dataclass(frozen=True)
class WrittenDesign:
    """The contents of a design, not yet checked against any space. `Design` makes a learner of them."""

    steps: Sequence[Step]
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    meta: Mapping[str, Sequence[Mapping[str, object]]] = field(default_factory=dict)
    wait: int = DEFAULT_WAIT
    name: str = "design"
    source: Document | None = field(default=None, repr=False, compare=False)  # gives errors their lines

    def __post_init__(self) -> None:
        if not _is_list_of(self.steps, Step) or not all(_is_list_of(s.branches, Branch) for s in self.steps):
            raise InputError("a Design takes a list of Step objects, and each Step a list of Branch objects.")


def _is_list_of(items: object, kind: type) -> bool:
    return isinstance(items, Sequence) and all(isinstance(item, kind) for item in items)
