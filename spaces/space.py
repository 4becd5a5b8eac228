"""The `Space` type: parameters, legal grammars, and a language for each.

Grammars are numbered in the order of their values, and forms from the shortest up. Forms that the
same grammars generate make one *class*; classes are numbered by their first form. *Languages* are
numbered by their first grammar. Nothing here depends on the order in which a space was written down,
apart from the order of its parameters and values.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from learnability.spaces import bits, building
from learnability.spaces.bits import Bits, Floats, Indices, Mask
from learnability.spaces.building import Language
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import (
    Grammar,
    NamedGrammar,
    Parameters,
    Selection,
    Values,
    alternatives,
    read_values,
    show,
    tidy,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Neighbours(NamedTuple):
    """Ordered pairs of legal grammars that differ in one parameter, sorted by `source`."""

    source: Indices
    destination: Indices
    parameter: Indices
    indptr: Indices  # the pairs of grammar g are indptr[g]:indptr[g + 1]


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """A listed space. Build one with `Space.from_rule`, or load one with `load_space`.

    >>> space = Space.from_rule({"comp": ["first", "final"]}, lambda g: ["V", g["comp"] + " V"])
    >>> len(space), space.grammar(1), space.language(1)
    (2, {'comp': 'final'}, ['V', 'final V'])
    """

    parameters: dict[str, tuple[str, ...]]
    settings: Indices  # grammars × parameters: the position of each value
    forms: tuple[str, ...]
    form_class: Indices
    classes: Bits  # for each class, the grammars that generate it
    weights: csr_array[np.float64] | None = None  # grammars × forms
    name: str = "space"
    scope: tuple[str, ...] = ()  # what a verdict on this space is limited to
    names: Mapping[str, int] = field(default_factory=dict)  # what grammars are called; an id has no letter
    supergrammar: Path | None = None  # the rules that parse this space's forms, if it has them
    encoding: str | None = None  # of the supergrammar, if the user named one
    float_sums: csr_array[np.float64] | None = None  # the weights with repeats added as floats, if any repeat

    @staticmethod
    def from_rule(
        parameters: Parameters,
        rule: Callable[[Grammar], Language],
        *,
        legal: Callable[[Grammar], bool] | None = None,
        name: str = "space",
        scope: str | Sequence[str] = (),
    ) -> Space:
        """The space in which `rule(grammar)` gives each legal grammar's forms, or (form, weight) pairs."""
        return Space(
            **building.from_rule(parameters, rule, legal=legal)._asdict(), name=name, scope=phrases(scope)
        )

    @staticmethod
    def from_pairs(
        parameters: Parameters,
        settings: Indices,
        forms: Sequence[str],
        grammar: Indices,
        form: Indices,
        weights: Floats | None = None,
        **details: Any,
    ) -> Space:
        """The space in which `settings[grammar[i]]` generates `forms[form[i]]`. See `building`."""
        return Space(
            **building.from_pairs(parameters, settings, forms, grammar, form, weights)._asdict(), **details
        )

    @staticmethod
    def from_members(
        parameters: Parameters, settings: Indices, forms: Sequence[str], members: Bits, **details: Any
    ) -> Space:
        """The space in which the grammars `members[f]` generate `forms[f]`. See `building`."""
        return Space(**building.from_members(parameters, settings, forms, members)._asdict(), **details)

    def __len__(self) -> int:
        return len(self.settings)

    def __repr__(self) -> str:
        return f"<Space {self.name}: {len(self):,} grammars, {len(self.forms):,} forms>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Space) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def _canonical_grammars(self) -> tuple[list[str], list[int]]:
        """The grammars as text and as numbers, in an order that ignores that of parameters and values."""
        keys = [json.dumps(sorted(self.grammar(g).items())) for g in range(len(self))]
        return sorted(keys), sorted(range(len(self)), key=keys.__getitem__)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the grammars, languages and weights, whatever the order of parameters and values."""
        keys, order = self._canonical_grammars()
        digest = hashlib.sha256(json.dumps([keys, self.forms, self.form_class.tolist()]).encode())
        digest.update(self.generated[order].astype("<u8").tobytes())
        if self.weights is not None:
            digest.update(self.weights[order].sorted_indices().data.astype("<f8").tobytes())
        return digest.hexdigest()

    # Grammars

    def grammar(self, g: int | np.integer[Any]) -> Grammar:
        """Grammar number `g`, by parameter and value. It carries its name and id, if it has them."""
        settings = zip(self.parameters.items(), self.settings[g].tolist(), strict=True)
        grammar = {parameter: values[v] for (parameter, values), v in settings}
        return NamedGrammar(grammar, *self._called[g]) if g in self._called else grammar

    @cached_property
    def _called(self) -> dict[int | np.integer[Any], list[str]]:
        """The first name and the first id of each grammar that has either."""
        called: dict[int | np.integer[Any], list[str]] = {}
        for text, g in reversed(list(self.names.items())):
            is_id = not any(map(str.isalpha, text))
            called.setdefault(g, ["", ""])[is_id] = text
        return called

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {tidy(name).casefold(): g for name, g in self.names.items()}

    def having(self, values: Values) -> Mask:
        """The grammars with these values, or with this name. There may be none."""
        if isinstance(values, str) and (named := self._by_name.get(tidy(values).casefold())) is not None:
            return np.asarray(np.arange(len(self)) == named)
        mask, columns = np.ones(len(self), np.bool_), list(self.parameters)
        for parameter, value in read_values(self.parameters, values).items():
            mask &= self.settings[:, columns.index(parameter)] == self.parameters[parameter].index(value)
        return mask

    def select(self, selection: Selection | None) -> Mask:
        """The grammars that meet any of the alternatives; all, if there is none. Each must be met."""
        chosen = alternatives(selection)
        mask = np.full(len(self), not chosen)
        for values in chosen:
            if not (found := self.having(values)).any():
                named = values if isinstance(values, str) else show(values)
                raise InputError(f"no legal grammar of {self.name} has {named}. Choose other values.")
            mask |= found
        return mask

    def index(self, values: Selection) -> int:
        """The number of the one grammar with these values."""
        found = np.flatnonzero(self.select(values))
        if len(found) > 1:
            example = show(self.grammar(found[0]))
            raise InputError(f"that fits {len(found):,} grammars, and one is needed, such as {example}.")
        return int(found[0])

    @cached_property
    def neighbours(self) -> Neighbours:
        """Every ordered pair of neighbours."""
        pairs = [np.empty((3, 0), np.intp)]
        for p, values in enumerate(self.parameters.values()):
            rest = np.delete(self.settings, p, axis=1)
            order = np.lexsort((self.settings[:, p], *rest.T))
            line = np.cumsum(np.r_[0, np.diff(rest[order], axis=0).any(axis=1)])
            for gap in range(1, len(values)):
                (at,) = np.nonzero(line[gap:] == line[:-gap])
                low, high, which = order[at], order[at + gap], np.full(len(at), p)
                pairs += [np.stack([low, high, which]), np.stack([high, low, which])]
        source, other, parameter = np.concatenate(pairs, axis=1)
        order = np.argsort(source * len(self) + other)
        first = np.searchsorted(source[order], np.arange(len(self) + 1))
        return Neighbours(source[order], other[order], parameter[order], first)

    # Forms and classes

    @cached_property
    def generated(self) -> Bits:
        """For each grammar, the classes that it generates."""
        return bits.transpose(self.classes, len(self))

    @cached_property
    def class_size(self) -> Indices:
        """The number of forms in each class."""
        return np.bincount(self.form_class)

    @cached_property
    def class_form(self) -> Indices:
        """The first, and so the shortest, form of each class."""
        return np.unique(self.form_class, return_index=True)[1]

    @cached_property
    def form_index(self) -> dict[str, int]:
        """The number of each form."""
        return {form: f for f, form in enumerate(self.forms)}

    def generates(self, grammars: int | np.integer[Any] | Indices | slice = slice(None)) -> Mask:
        """Which classes a grammar generates; for several grammars, a row each."""
        return bits.unpack(self.generated[grammars], len(self.classes))

    def generators(self, classes: int | np.integer[Any] | Indices | slice = slice(None)) -> Mask:
        """Which grammars generate a class; for several classes, a row each."""
        return bits.unpack(self.classes[classes], len(self))

    def class_of(self, form: str) -> int | None:
        """The class of a form, or None if no grammar generates it."""
        f = self.form_index.get(form)
        return None if f is None else int(self.form_class[f])

    def count_forms(self, classes: Mask) -> int | None:
        """The number of forms in these classes, or None if there are infinitely many."""
        return int(self.class_size[classes].sum())

    def parsers(self, form: str) -> Mask:
        """Which grammars generate a form. None does if it is foreign to the space."""
        found = self.class_of(form)
        return np.zeros(len(self), np.bool_) if found is None else self.generators(found)

    def form_numbers(self, g: int | np.integer[Any]) -> Indices:
        """The numbers of the forms that grammar `g` generates."""
        return np.flatnonzero(self.generates(g)[self.form_class])

    def language(self, g: int | np.integer[Any]) -> list[str]:
        """The forms that grammar `g` generates, shortest first."""
        return self.witnesses(g)

    def witnesses(self, g: int | np.integer[Any]) -> list[str]:
        """The listed forms of grammar `g`, shortest first. Even if it is infinite, each class has one."""
        return [self.forms[f] for f in self.form_numbers(g).tolist()]

    def form_weights(self, g: int | np.integer[Any]) -> Floats:
        """The weights of `form_numbers(g)`: all 1 unless the space has weights."""
        if self.weights is None:
            return np.ones(len(self.form_numbers(g)))
        return self.weights.data[self.weights.indptr[g] : self.weights.indptr[g + 1]]

    # What differs in a `RegularSpace`, which lists only some of its forms

    @property
    def complete(self) -> bool:
        """Whether `forms` holds every form."""
        return True

    def require_complete(self, reason: str) -> None:
        """Refuse unless every form is listed. `reason` says what needs them, as in "markov needs chances"."""

    def require_refined(self, test: Hashable, text: str) -> None:
        """Refuse unless the listed forms are enough to tell in which languages some form passes this test."""

    def up_to(self, length: int) -> Space:
        """The space with only its forms of at most this many tokens, if it has been given by patterns."""
        raise InputError(f"{self.name} lists all its forms, so it takes no length. Leave that out.")

    # Languages

    @cached_property
    def language_of(self) -> Indices:
        """The number of each grammar's language. Grammars with the same number are equivalent."""
        return bits.distinct(self.generated)[1]

    @cached_property
    def language_grammar(self) -> Indices:
        """The first grammar of each language."""
        return np.unique(self.language_of, return_index=True)[1]

    @cached_property
    def language_size(self) -> Indices:
        """The number of forms in each language."""
        return np.array([self.class_size[self.generates(g)].sum() for g in self.language_grammar])

    def supersets(self, g: int | np.integer[Any]) -> Mask:
        """The grammars that generate every form of `g`, its equivalents among them."""
        return bits.unpack(np.bitwise_and.reduce(self.classes[self.generates(g)]), len(self))

    def goals(self, target: int | np.integer[Any], accept_supersets: bool = False) -> Mask:
        """The grammars on which a learner may end."""
        return self.supersets(target) if accept_supersets else self.language_of == self.language_of[target]

    def by_language(self, grammars: Iterable[int]) -> list[list[int]]:
        """These grammars, with equivalents together."""
        groups: dict[int, list[int]] = {}
        for g in grammars:
            groups.setdefault(int(self.language_of[g]), []).append(int(g))
        return list(groups.values())


@runtime_checkable
class Unlisted(Protocol):
    """A space that is given by a rule, and may be too large to list."""

    @property
    def listable(self) -> bool:
        """Whether it is small enough that listing it is the better way to a verdict."""

    def tabulate(self) -> Space:
        """The same space as a list, or a `LimitError`."""


def phrases(scope: str | Sequence[str]) -> tuple[str, ...]:
    """A scope as a user gives it: one phrase, or several."""
    return (scope,) if isinstance(scope, str) else tuple(scope)
