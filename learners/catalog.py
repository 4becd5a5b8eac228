"""From a learner's name and options to the learner."""

import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.python import load_object, needs_arguments
from learnability.spaces.grammars import Selection

LearnerLike: TypeAlias = Learner | str
DesignLike: TypeAlias = Learner | str | os.PathLike[str]

# Each is a function whose keyword arguments are the options that the learner takes.
LEARNERS = {
    "tla": "search:tla",
    "random-walk": "search:random_walk",
    "yoked": "search:yoked",
    "super-greedy": "search:super_greedy",
    "enumerate": "enumeration:enumeration",
    "variational": "variational:variational",
    "olfo": "deductive:olfo",
    "unique-parse": "parsing:unique_parse",
    "upfs": "parsing:upfs",
}


class LearnerOptions(TypedDict, total=False):
    """The options of all learners. Each learner takes some of them, and refuses the rest."""

    epsilon: float | str | None
    propose: str | None
    start: Selection | None
    barrier: str | Sequence[str] | None
    rate: float | None
    penalty: bool | None
    tolerance: float | None
    parses: bool | None
    inconsistent: bool | None
    stalled: str | None
    threshold: int | None
    wait: int | None


def load_learner(
    learner: LearnerLike | None = None,
    design: DesignLike | None = None,
    *,
    base: Path = Path(),
    encoding: str | None = None,
    **options: Unpack[LearnerOptions],
) -> Learner:
    """The learner or cue design that a user named. Paths are relative to `base`."""
    if (learner is None) == (design is None):
        raise InputError(
            f"give either a learner (--learner {', '.join(LEARNERS)}) or a design (--design), and not both."
        )
    if isinstance(design, str) and design.lower() in LEARNERS and not (base / design).exists():
        raise InputError(f"{design} is a learner, and not a design's file. Give it as --learner.")
    plain = {k: v.tolist() if isinstance(v, np.generic | np.ndarray) else v for k, v in options.items()}
    given = {k: v for k, v in plain.items() if v is not None and v is not False and v not in ((), [])}
    if design is not None:
        read = resolve_name("learnability.learners.designs:load_design")
        return _built(read, "a design", given, design, base, encoding)
    barrier = given.pop("barrier", None)
    found = _named(learner, base)
    build = found if callable(found) and not needs_arguments(found) else lambda: found
    built = _built(build, str(getattr(learner, "name", learner)), given)
    if barrier is None:
        return built
    return _built(resolve_name("learnability.learners.maturation:maturational"), "", {}, built, barrier)


def _named(learner: object, base: Path) -> Any:
    if not isinstance(learner, str):
        return learner
    if ".py" in learner:
        return load_object(learner, base)
    if learner.lower().endswith(".toml"):
        raise InputError(f"{learner} is a design's file, and not a learner. Give it as --design.")
    if learner.lower() not in LEARNERS:
        raise unknown_name("learner", learner, LEARNERS)
    return resolve_name(f"learnability.learners.{LEARNERS[learner.lower()]}")


def _built(build: Callable[..., object], name: str, options: dict[str, Any], *arguments: object) -> Learner:
    taken = [p.name for p in inspect.signature(build).parameters.values() if p.kind is p.KEYWORD_ONLY]
    for option in options:
        if option not in taken:
            raise InputError(
                f"{name} does not take the option {option}. It takes: {', '.join(taken) or 'none'}."
            )
    learner = build(*arguments, **options)
    if not isinstance(learner, Learner):
        raise InputError(f"{name} is not a learner. Name one of {', '.join(LEARNERS)}, or a learner object.")
    return learner
