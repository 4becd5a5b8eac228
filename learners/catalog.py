"""From a learner's name and options to the learner."""

import inspect
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeAlias, Unpack, cast

import numpy as np

from learnability.learners.options import LEARNERS, OPTIONS, LearnerOptions
from learnability.learners.runs import Learner
from learnability.spaces.arguments import require_flag
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.python import load_object, needs_arguments
from learnability.spaces.grammars import Selection, alternatives, spelled
from learnability.spaces.user_code import is_users, running

LearnerLike: TypeAlias = Learner | str
DesignLike: TypeAlias = Learner | str | os.PathLike[str]

_COMMA = re.compile(r",(?!0\d)")  # the one in 0,01 is a decimal comma, and separates nothing


def load_learner(
    learner: LearnerLike | None = None,
    design: DesignLike | None = None,
    *,
    base: Path = Path(),
    encoding: str | None = None,
    **options: Unpack[LearnerOptions],
) -> Learner:
    """The learner or cue design that a user named. Paths are relative to `base`."""
    given = given_options(options)
    for name in _compared(given):
        if isinstance(given[name], list | tuple):
            raise InputError(f"a learner takes one {name}. Only markov and simulate compare several.")
    return _factory(learner, design, base, encoding).build(given)


def load_learners(
    learners: LearnerLike | Sequence[LearnerLike] | None = None,
    design: DesignLike | None = None,
    *,
    base: Path = Path(),
    encoding: str | None = None,
    **options: Unpack[LearnerOptions],
) -> list[Learner]:
    """The learners of a comparison: each one named, with each combination of the compared options.

    A learner that does not take a compared option goes without it, provided that another does take it.

    >>> [learner.name for learner in load_learners("tla,olfo", epsilon=[0, 0.1])]
    ['tla', 'tla (epsilon 0.1)', 'olfo']
    """
    factories = [_factory(learner, None, base, encoding) for learner in _several(learners)]
    if design is not None or not factories:
        factories.append(_factory(None, design, base, encoding))
    given = given_options(options)
    compared = {name: [_typed(name, each) for each in _several(given.pop(name))] for name in _compared(given)}
    taken = {name for factory in factories for name in factory.options}
    found = []
    for factory in factories:
        names = [name for name in compared if name in factory.options or name not in taken]
        for values in product(*(compared[name] for name in names)):
            found.append(factory.build(given | dict(zip(names, values, strict=True))))
    return found


@dataclass(frozen=True)
class _Factory:
    """A function that makes a learner, with the name by which the user knows it."""

    name: str
    function: Callable[..., object]
    takes_barriers: bool = True

    @property
    def options(self) -> list[str]:
        """The options that it takes: its keyword-only arguments, and any other that is named as one."""
        return [
            p.name
            for p in inspect.signature(self.function).parameters.values()
            if p.kind is p.KEYWORD_ONLY or (p.kind is p.POSITIONAL_OR_KEYWORD and p.name in OPTIONS)
        ]

    def build(self, given: Mapping[str, object]) -> Learner:
        """The learner with these options, behind any barriers."""
        options = dict(given)
        barrier = options.pop("barrier", None) if self.takes_barriers else None
        for option, value in list(options.items()):
            if option in OPTIONS and OPTIONS[option].kind is bool:
                require_flag(option, value)
            if option in self.options:
                options[option] = _standard(option, value) if is_users(self.function) else value
            elif value is False:  # it has no such flag to turn off
                del options[option]
            else:
                choices = ", ".join(self.options) or "none"
                problem = f"{self.name} does not take the option {option}. It takes: {choices}."
                advice = f" To take it, add the argument {option}." if is_users(self.function) else ""
                raise InputError(problem + advice)
        with running(self.function):
            learner = self.function(**options)
            if not (isinstance(learner, Learner) and isinstance(learner.name, str) and callable(learner.run)):
                raise InputError(
                    f"{self.name} is not a learner. Name one of {', '.join(LEARNERS)}, "
                    "or an object with a name and a run method."
                )
        learner = _without_caches(learner)
        if barrier is None:
            return learner
        return _resolve("maturation:maturational")(learner, barrier)


def _without_caches(learner: Learner) -> Learner:
    """A copy of a built-in learner that has forgotten what earlier commands computed with it.

    A Python cue may read a variable, or call a function, that the user has changed since.
    """
    if is_users(type(learner)) or not is_dataclass(learner) or all(field.init for field in fields(learner)):
        return learner
    return replace(learner)


def _factory(learner: object, design: DesignLike | None, base: Path, encoding: str | None) -> _Factory:
    """What makes the learner, or else the design."""
    if (learner is None) == (design is None):
        raise InputError(
            f"give either a learner (--learner {', '.join(LEARNERS)}) or a design (--design), and not both."
        )
    if design is not None:
        if isinstance(design, str) and design.lower() in LEARNERS and not (base / design).exists():
            raise InputError(f"{design} is a learner, and not a design's file. Give it as --learner.")
        read = partial(_resolve("designs:load_design"), design, base, encoding)
        return _Factory("a design", read, takes_barriers=False)
    found = _named(learner, base) if isinstance(learner, str) else learner
    with running(type(learner)):
        name = str(getattr(learner, "name", learner))
    is_instance = isinstance(found, Learner) and not isinstance(found, type)
    if callable(found) and not is_instance and not needs_arguments(found):
        return _Factory(name, found)
    return _Factory(name, lambda: found)


def _named(name: str, base: Path) -> object:
    """What a name on the command line stands for: a learner, or a function that makes one."""
    if ".py" in name:
        return load_object(name, base)
    if name.lower().endswith(".toml"):
        raise InputError(f"{name} is a design's file, and not a learner. Give it as --design.")
    if name.lower() not in LEARNERS:
        raise unknown_name("learner", name, LEARNERS)
    return _resolve(LEARNERS[name.lower()])


def _resolve(reference: str) -> Callable[..., Learner]:
    """A function of this package, imported only now that it is needed."""
    function: Callable[..., Learner] = resolve_name(f"learnability.learners.{reference}")
    return function


def given_options(options: Mapping[str, object]) -> dict[str, object]:
    """The options that have a value, with NumPy's values as Python's. False is a value only of a flag."""
    given = {}
    for name, value in options.items():
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if name == "start":
            alternatives(cast("Selection | None", value))  # an empty list is an error
        is_flag = name in OPTIONS and OPTIONS[name].kind is bool
        if value is not None and (value is not False or is_flag) and value not in ((), []):
            given[name] = value
    return given


def _compared(given: Mapping[str, object]) -> list[str]:
    """The given options of which a comparison may have several values."""
    return [name for name, option in OPTIONS.items() if option.compared and name in given]


def _typed(name: str, value: object) -> object:
    """The value of an option, as a number if it is the text of one that takes numbers."""
    if OPTIONS[name].kind is not float or not isinstance(value, str):
        return value
    try:
        return float(value)
    except ValueError:
        raise InputError(f"the {name} must be a number, written like 0.02, and not {value!r}.") from None


def _standard(name: str, value: Any) -> object:
    """An option as a user's function gets it, which is the same from the command line, a claim and Python."""
    if name not in OPTIONS:
        return value
    option = OPTIONS[name]
    if option.kind is Fraction:
        return resolve_name("learnability.learners.search:probability")(value, name)
    if option.choices:
        return spelled(f"value of {name}", str(value), option.choices)
    if option.repeatable and isinstance(value, str | list):
        return (value,) if isinstance(value, str) else tuple(value)
    if option.kind not in (bool, int, float):
        return value
    try:
        return bool(value) if option.kind is bool else option.kind(str(value))
    except ValueError:
        kind = "a whole number" if option.kind is int else "a decimal number"
        raise InputError(f"the {name} must be {kind}, and not {value!r}.") from None


def _several(given: object) -> list[object]:
    """One value, several, or text with commas, as a list."""
    if given is None:
        return []
    values: list[object] = []
    for item in given if isinstance(given, list | tuple | np.ndarray) else [given]:
        if isinstance(item, str) and ".py" not in item:
            values += [part.strip() for part in _COMMA.split(item)]
        else:
            values.append(item)
    return values
