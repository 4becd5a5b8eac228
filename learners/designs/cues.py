"""Cues: what a step watches the input for (Definition 3.2.2)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np

from learnability.spaces.accents import other_spellings, refuse_spelling
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.pattern_syntax import Tokens
from learnability.spaces.patterns import Pattern, readings
from learnability.spaces.repeatability import (
    REPEATED_CALLS,
    Memory,
    Repeats,
    is_checkpoint,
    require_repeatable,
    require_steady,
)
from learnability.spaces.space import Space
from learnability.spaces.user_code import running, truth_value, wrong_value

if TYPE_CHECKING:
    from learnability.spaces.symbolic.features import Features

T = TypeVar("T")
Listener: TypeAlias = Callable[[str], bool]  # hears forms in turn, and says whether this one shows the cue
Condition: TypeAlias = "Pattern | Features | CueFunction | FormCue"  # on one form


@dataclass(frozen=True)
class CueFunction:
    """A user's Python function of a form, as a predicate or as a way to read forms."""

    function: Callable[..., object]
    text: str

    def read(self, form: str) -> Hashable:
        """The function's value on a form, in a form that can be hashed."""
        with running(self.function):
            return _reading(self.function(form))

    def matches(self, *forms: str) -> bool:
        """Whether the function is true of the form, or of the two."""
        with running(self.function):
            return truth_value(self.function(*forms))

    def require_complete(self, space: Space) -> None:
        """Refuse a space in which the function cannot be tried on every form."""
        space.require_complete(f"{self.text} is in Python, so unlike a pattern it must be tried on each form")

    def mask(self, space: Space) -> Mask:
        """The forms of the space of which the function is true."""
        self.require_complete(space)
        memory, forms = Memory(self.function), space.forms
        with running(self.function):
            values = []
            for form in forms:
                values.append(truth_value(self.function(form)))
                if is_checkpoint(len(values)):
                    memory.note_changes()
        memory.note_changes()
        self._require_same(self.matches, forms, values)
        trials = [(partial(self.matches, forms[k]), values[k]) for k in _sample(len(forms))]
        memory.require_unused(trials, " on the same form")
        self.require_any_spelling(space, self.matches)
        return np.array(values, np.bool_)

    def readings(self, space: Space) -> Indices:
        """A number for each form of the space, shared by the forms on which the function has one value."""
        self.require_complete(space)
        numbers: dict[Hashable, int] = {}
        values = [self.read(form) for form in space.forms]
        self._require_same(self.read, space.forms, values)
        numbered = [numbers.setdefault(value, len(numbers)) for value in values]
        self._require_same_groups(space, numbered)
        return np.array(numbered)

    def require_any_spelling(self, space: Space, call: Callable[[str], object]) -> None:
        """Refuse the function if `call` gives another value for a form whose accents are written apart."""
        for form, other in other_spellings(space.forms, self.function, space.decomposed).items():
            if call(other) != call(form):
                refuse_spelling(self.function, form)

    def _require_same_groups(self, space: Space, numbered: list[int]) -> None:
        """Refuse the function if other forms read the same when their accents are written apart."""
        if others := other_spellings(space.forms, self.function, space.decomposed):
            numbers: dict[Hashable, int] = {}
            for form, number in zip(space.forms, numbered, strict=True):
                if numbers.setdefault(self.read(others.get(form, form)), len(numbers)) != number:
                    refuse_spelling(self.function, form)

    def _require_same(
        self, call: Callable[[T], object], cases: Sequence[T], values: Sequence[object]
    ) -> None:
        """Refuse the function unless `call` gives these values again, in another order of the cases."""
        chosen = _sample(len(cases))[::-1]
        first = [values[k] for k in chosen]
        require_repeatable(
            self.function, lambda: [call(cases[k]) for k in chosen], first, " on the same forms"
        )
        trials = [(partial(call, cases[k]), values[k]) for k in chosen]
        require_steady(self.function, trials, " on the same form")


def _sample(cases: int) -> list[int]:
    """Which of so many cases to try again: the first ones, and an even spread of the others."""
    spread = range(REPEATED_CALLS, cases, max(1, cases // REPEATED_CALLS))
    return [*range(min(cases, REPEATED_CALLS)), *spread]


def _reading(value: object) -> Hashable:
    """Return what a user's function made of a form, after checking that such values can be compared."""
    reading = _frozen(value)
    if reading is None or not _compares_by_value(reading):
        raise wrong_value(value, "Return a string, a number or a collection of them, on every path")
    return reading


def _frozen(value: object) -> object:
    """A hashable copy of any lists, sets and dictionaries. Two copies are equal if the originals are."""
    if isinstance(value, list) or type(value) is tuple:
        return tuple(map(_frozen, value))
    if isinstance(value, Counter):  # for which a count of 0 is as good as none
        return frozenset(item for item in value.items() if item[1])
    if type(value) is dict:
        return frozenset(map(_frozen, value.items()))
    return frozenset(value) if isinstance(value, set) else value


def _compares_by_value(value: object) -> bool:
    """Whether a value is hashable, and equals one that is computed alike. A generator or NaN never does."""
    if isinstance(value, str | int | Enum | None):
        return True
    if isinstance(value, tuple | frozenset):
        return all(map(_compares_by_value, value))
    if callable(value):  # such as `form.split`, which is equal only for the very same form
        return False
    return isinstance(value, Hashable) and type(value).__eq__ is not object.__eq__ and value == value


@dataclass(frozen=True)
class TokenMerger:
    """A way to read forms that does not tell apart the tokens within each group."""

    groups: tuple[Tokens, ...]
    text: str = field(compare=False)

    def _merged(self, token: str) -> str:
        return next((f" {n}" for n, group in enumerate(self.groups) if token in group), token)

    def read(self, form: str) -> Hashable:
        """The form's tokens, with each one that is in a group replaced by a mark for that group."""
        return tuple(map(self._merged, form.split()))

    def readings(self, space: Space) -> Indices:
        """A number for each form, shared by those that read the same."""
        return readings(space, self._merged)


@dataclass(frozen=True)
class FormCue:
    """A cue that one form shows by meeting every `wanted` condition or, if `negated`, by failing some."""

    wanted: tuple[Condition, ...]
    negated: bool = False

    @property
    def text(self) -> str:
        """The cue in words."""
        text = " and ".join(f"“{p.text}”" if isinstance(p, Pattern) else p.text for p in self.wanted)
        if not self.negated:
            return text
        return f"not ({text})" if len(self.wanted) > 1 else f"not {text}"

    def matches(self, form: str) -> bool:
        """Whether this form shows the cue."""
        return all(part.matches(form) for part in self.wanted) != self.negated

    def mask(self, space: Space) -> Mask:
        """The forms that show the cue."""
        mask = np.ones(len(space.forms), np.bool_)
        for part in self.wanted:
            mask &= part.mask(space)
        return ~mask if self.negated else mask

    def listener(self) -> Listener:
        """A function that says of each form in turn whether it shows the cue."""
        return self.matches


@dataclass(frozen=True)
class PairCue:
    """A cue that two forms show by reading the `same` in one way but `different` in another.

    Each of the two must also show the cue `both`.
    """

    same: TokenMerger | CueFunction
    different: TokenMerger | CueFunction
    both: FormCue

    @property
    def text(self) -> str:
        """The cue in words."""
        among = f", both {self.both.text}" if self.both.wanted else ""
        return f"a pair the same by {self.same.text} and different by {self.different.text}{among}"

    def listener(self) -> Listener:
        """A function that says of each form in turn whether it makes a pair with an earlier one.

        It keeps a table of the readings so far (section 3.6, Steps B and C).
        """
        table: dict[Hashable, Hashable] = {}

        def conflicts(form: str) -> bool:
            if not self.both.matches(form):
                return False
            contour = self.different.read(form)
            return table.setdefault(self.same.read(form), contour) != contour

        return conflicts


@dataclass(frozen=True)
class RelationCue(PairCue):
    """A cue that two different forms show if the function `same` is true of them in some order.

    Each of the two must also show the cue `both`.
    """

    same: CueFunction
    _repeats: Repeats = field(default_factory=Repeats, init=False, compare=False, repr=False)

    @property
    def text(self) -> str:
        """The cue in words."""
        among = f", both {self.both.text}" if self.both.wanted else ""
        return f"a pair related by {self.same.text}{among}"

    def relates(self, one: str, other: str, decomposed: bool = False) -> bool:
        """Whether the function is true of the two forms in some order. See `Space.decomposed`."""
        related = self._in_some_order(one, other)
        if self._repeats.is_due():
            again = partial(self._in_some_order, one, other)
            self._repeats.require(self.same.function, again, related, f" for “{one}” and “{other}”")
            apart = other_spellings([one, other], self.same.function, decomposed)
            if apart and self._in_some_order(apart.get(one, one), apart.get(other, other)) != related:
                refuse_spelling(self.same.function, next(iter(apart)))
        return related

    def _in_some_order(self, one: str, other: str) -> bool:
        return self.same.matches(one, other) or self.same.matches(other, one)

    def listener(self) -> Listener:
        """A function that says of each form in turn whether it is new, and related to an earlier one."""
        heard: dict[str, None] = {}

        def completes(form: str) -> bool:
            if form in heard or not self.both.matches(form):
                return False
            related = any(self.relates(earlier, form) for earlier in heard)
            heard[form] = None
            return related

        return completes


Cue: TypeAlias = FormCue | PairCue
