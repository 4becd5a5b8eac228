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
from operator import getitem, index
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable
from unicodedata import normalize

import numpy as np

from learnability.spaces import bits, building
from learnability.spaces.bits import Bits, Floats, Indices, Mask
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
from learnability.spaces.rules import Language
from learnability.spaces.views import parameters_view

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Neighbours(NamedTuple):
    """Ordered pairs of legal grammars that differ in one parameter, sorted by `source`."""

    source: Indices
    destination: Indices
    parameter: Indices
    indptr: Indices  # the pairs of grammar g are indptr[g]:indptr[g + 1]


class GrammarMask(np.ndarray[Any, np.dtype[np.bool_]]):
    """An array with a Boolean for each grammar. It refuses `g in mask`, which compares g with 0 and 1."""

    def __contains__(self, item: object) -> bool:
        if self.dtype == np.bool_ and not isinstance(item, bool | np.bool_):
            raise InputError(
                "space.parsers(form) has True or False for each grammar, and is not a set of their numbers. "
                "Write space.parsers(form)[g] in place of “g in”."
            )
        return super().__contains__(item)

    def __array_wrap__(self, array: Any, context: object = None, return_scalar: bool = False, /) -> Any:
        """The result of a NumPy function, which is a mask again only if it is a row of Booleans."""
        if return_scalar:
            return array[()]
        return array.view(GrammarMask if array.dtype == np.bool_ and array.ndim == 1 else np.ndarray)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class FormTest(Protocol):
    """A set of forms, such as those that match a pattern."""

    @property
    def text(self) -> str:
        """The set as it was written."""

    def matches(self, form: str) -> bool:
        """Whether a form is in the set."""

    def listed_mask(self, space: Space) -> Mask:
        """Which of a space's listed forms are in the set."""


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
    weights: csr_array[np.float64] | None = None  # grammars × forms; a form of weight 0 is never heard
    name: str = "space"
    scope: tuple[str, ...] = ()  # what a verdict on this space is limited to
    names: Mapping[str, int] = field(default_factory=dict)  # what grammars are called; an id has no letter
    supergrammar: Path | None = None  # the rules that parse this space's forms, if it has them
    encoding: str | None = None  # of the supergrammar, if the user named one
    float_sums: csr_array[np.float64] | None = None  # the weights with repeats added as floats, if any repeat
    unheard: tuple[FormTest, ...] = ()  # forms that stay in their languages, but never occur
    decomposed: bool = False  # whether a form was given with an accent apart from its letter

    def __post_init__(self) -> None:
        settings = self.settings.view()  # or a learner that changes a row would change the space
        settings.flags.writeable = False
        object.__setattr__(self, "settings", settings)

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

    def _repr_html_(self) -> str:
        return parameters_view(self, self.parameters)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Space) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        """A hash that tells equal spaces apart if they number their grammars differently.

        A user's `@cache` on a space and a grammar's number would otherwise answer for another grammar.
        """
        return hash((self.fingerprint, self._numbering))

    @cached_property
    def _numbering(self) -> bytes:
        """A digest of the order of the parameters, their values and the grammars."""
        order = json.dumps([*self.parameters.items()]).encode()
        return hashlib.sha256(order + self.settings.tobytes()).digest()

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
        return self._with_gaps(digest.hexdigest())

    def _with_gaps(self, digest: str) -> str:
        """A digest of the space's languages, changed by its unheard forms if it has any."""
        if not self.unheard:
            return digest
        return hashlib.sha256(
            json.dumps([digest, *(test.text for test in self.unheard)]).encode()
        ).hexdigest()

    # Grammars

    def grammar(self, g: int | np.integer[Any]) -> Grammar:
        """Grammar number `g`, by parameter and value. It carries its name and id, if it has them."""
        g = index(g)  # a theorem's grammar has a number, but is not one
        settings: Iterable[Any] = map(getitem, self._named_values, self.settings[g].tolist())
        return NamedGrammar(settings, *self._called[g]) if g in self._called else dict(settings)

    @cached_property
    def _named_values(self) -> list[list[tuple[str, str]]]:
        """For each parameter, each of its values together with its name."""
        return [[(name, value) for value in values] for name, values in self.parameters.items()]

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
        f = self.form_index.get(normalize("NFC", form))
        return None if f is None else int(self.form_class[f])

    def count_forms(self, classes: Mask) -> int | None:
        """The number of forms in these classes, or None if there are infinitely many."""
        return int(self.class_size[classes].sum())

    def parsers(self, form: str) -> Mask:
        """For each grammar, whether it generates a form. None does if the form is foreign to the space."""
        found = self.class_of(form)
        mask = np.zeros(len(self), np.bool_) if found is None else self.generators(found)
        return mask.view(GrammarMask)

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

    # What can be heard from each grammar: its language, less any gaps. `Speech` gives the chances.

    @cached_property
    def unheard_forms(self) -> Mask:
        """The forms that are heard from no grammar, since they pass a test of `unheard`."""
        masks = [test.listed_mask(self) for test in self.unheard]
        return np.asarray(np.logical_or.reduce([np.zeros(len(self.forms), np.bool_), *masks]))

    @cached_property
    def _with_weightless_forms(self) -> list[int]:
        """The grammars that give some form the weight 0."""
        if self.weights is None:
            return []
        zeros = np.flatnonzero(self.weights.data == 0)
        grammars: list[int] = np.unique(np.searchsorted(self.weights.indptr, zeros, "right") - 1).tolist()
        return grammars

    @property
    def has_gaps(self) -> bool:
        """Whether a grammar may have a form that is never heard."""
        return bool(self.unheard or self._with_weightless_forms)

    def heard_forms(self, g: int | np.integer[Any]) -> Indices:
        """The numbers of the forms that can be heard from grammar `g`."""
        forms = self.form_numbers(g)
        if self._with_weightless_forms:
            forms = forms[self.form_weights(g) > 0]
        return forms[~self.unheard_forms[forms]] if self.unheard else forms

    def heard_witnesses(self, g: int | np.integer[Any]) -> list[str]:
        """The `witnesses` that can be heard from grammar `g`. Each class that can be heard has one."""
        return [self.forms[f] for f in self.heard_forms(g).tolist()]

    def heard_examples(self, g: int | np.integer[Any]) -> Indices:
        """For each class, its shortest form that can be heard from grammar `g`, if it has one."""
        if not self.has_gaps:
            return self.class_form
        forms, examples = self.heard_forms(g), self.class_form.copy()
        classes, firsts = np.unique(self.form_class[forms], return_index=True)
        examples[classes] = forms[firsts]
        return examples

    def is_heard(self, g: int | np.integer[Any], form: str) -> bool:
        """Whether a form can be heard from grammar `g`."""
        if form in self.form_index:
            return self.form_index[form] in self.heard_forms(g)
        return bool(self.parsers(form)[g]) and not any(test.matches(form) for test in self.unheard)

    @cached_property
    def heard_classes(self) -> Bits:
        """For each grammar, the classes of which some form can be heard from it."""
        if not self.has_gaps:
            return self.generated
        heard = self.generated & bits.pack(self._classes_of(~self.unheard_forms))
        for g in self._with_weightless_forms:
            heard[g] = bits.pack(self._classes_of(self.heard_forms(g)))
        return heard

    def _classes_of(self, forms: Mask | Indices) -> Mask:
        return np.bincount(self.form_class[forms], minlength=len(self.classes)) > 0

    def heard(self, grammars: int | np.integer[Any] | Indices | slice = slice(None)) -> Mask:
        """Which classes can be heard from a grammar; for several grammars, a row each."""
        return bits.unpack(self.heard_classes[grammars], len(self.classes))

    def speakers(self, forms: Mask) -> Mask:
        """The grammars from which at least one of these forms can be heard."""
        forms = forms & ~self.unheard_forms
        if self.weights is not None and self._with_weightless_forms:
            return np.asarray(self.weights @ forms > 0)
        return bits.unpack(np.bitwise_or.reduce(self.classes[self._classes_of(forms)]), len(self))

    def consistent(self, g: int | np.integer[Any]) -> Mask:
        """The grammars that generate all that is heard from `g`. Without gaps, they are its supersets."""
        return bits.unpack(np.bitwise_and.reduce(self.classes[self.heard(g)]), len(self))

    @cached_property
    def sample_of(self) -> Indices:
        """A number for each grammar, shared by equivalents from which the same forms can be heard."""
        if not self._with_weightless_forms:
            return self.language_of
        gaps, seen = np.zeros(len(self), np.intp), dict[bytes, int]()
        for g in self._with_weightless_forms:
            gaps[g] = seen.setdefault(self.heard_forms(g).tobytes(), len(seen) + 1)
        return bits.distinct(np.column_stack([self.language_of, gaps]))[1]

    @cached_property
    def sample_grammar(self) -> Indices:
        """The first grammar with each number of `sample_of`."""
        return np.unique(self.sample_of, return_index=True)[1]

    def require_heard(self, grammars: Indices, role: str) -> None:
        """Refuse if nothing can be heard from one of these grammars. `role` is what to call it."""
        if len(silent := grammars[~self.heard_classes[grammars].any(axis=1)]):
            raise InputError(
                f"no form of the {role} {show(self.grammar(silent[0]))} is left to hear. "
                f"Leave out fewer forms, or choose other {role}s."
            )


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
