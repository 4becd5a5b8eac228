"""The `SymbolicSpace` type: a space that is given by one rule, and need never be listed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from learnability.spaces.bits import Indices, Mask
from learnability.spaces.building import checked
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, Parameters, Values, read_values, show
from learnability.spaces.inspection import Watch
from learnability.spaces.space import Space, phrases
from learnability.spaces.symbolic.listing import tabulate
from learnability.spaces.symbolic.terms import (
    FALSE,
    TRUE,
    Choice,
    Choices,
    Condition,
    Term,
    condition,
    flatten,
    unflatten,
)
from learnability.spaces.user_code import require_argument_order, running
from learnability.spaces.views import parameters_view

Sampler: TypeAlias = Callable[[Grammar, int, np.random.Generator], ArrayLike]
Hints: TypeAlias = Callable[[Choices, Choices, str], Iterable[Mapping[str, str | Choice]]]
Measure: TypeAlias = Callable[[Choices, Choices], Iterable[Condition]]

# Past these sizes a space is not listed unless it must be.
MAX_LISTED_GRAMMARS = 2**10  # combinations of parameters' values
MAX_LISTED_FORMS = 2**18  # combinations of features' values
MAX_LISTED_CELLS = 2**26  # the product of the two


class SymbolicSpace:
    """The space in which a grammar generates a form if `rule(grammar, form)` holds.

    A form has one value for each feature, and is written as the tokens `feature=value`.

    - `legal(grammar)` says which combinations are grammars.
    - `sampler(grammar, size, rng)` draws forms uniformly from a language: `size` rows, with the position of
      a value for each feature.
    - `hints(target, other, parameter)` suggests forms of the target that show another grammar to be wrong
      about a parameter. The solver checks them.
    - `measure(target, grammar)` gives conditions, of which a search learner can always make fewer hold.
      By default they say that a parameter is wrong. The solver checks this too.
    - `gloss(form)` puts a form's features into words, for counterexamples.

    >>> space = SymbolicSpace(
    ...     {"comp": ["first", "final"]},
    ...     {"object": ["none", "first", "final"]},
    ...     lambda grammar, form: (form["object"] == "none") | (form["object"] == grammar["comp"]),
    ... )
    >>> space.generates("comp=first", "object=final"), space.tabulate().language(0)
    (False, ['object=first', 'object=none'])
    """

    def __init__(
        self,
        parameters: Parameters,
        features: Parameters,
        rule: Callable[[Choices, Choices], Condition],
        *,
        legal: Callable[[Choices], Condition] | None = None,
        sampler: Sampler | None = None,
        hints: Hints | None = None,
        measure: Measure | None = None,
        gloss: Callable[[dict[str, str]], str] | None = None,
        name: str = "space",
        scope: str | Sequence[str] = (),
    ):
        self.parameters, self.features = checked(parameters), _features(features)
        self.sampler, self.hints, self.measure, self.gloss = sampler, hints, measure, gloss
        self.name, self.scope = name, phrases(scope)
        self._make_unknowns()
        with running(rule), Watch(rule):
            require_argument_order(rule, ("grammar", "form"), "the rule")
            self.rule = condition(rule(self.any_grammar, self.any_form))
        self.legal = TRUE
        if legal is not None:
            with running(legal), Watch(legal):
                self.legal = condition(legal(self.any_grammar))

    def _make_unknowns(self) -> None:
        self.any_grammar = Choices.unknown("parameter", "grammar", self.parameters)
        self.any_form = Choices.unknown("feature", "form", self.features)

    def _inputs(self) -> list[Term]:
        """The constants and atoms that its circuits are built on."""
        choices = [*self.any_grammar.values(), *self.any_form.values()]
        return [TRUE, FALSE, *(term for choice in choices for term in choice.terms)]

    def __getstate__(self) -> tuple[dict[str, Any], Any]:
        """Its attributes, with the circuits as a flat list, since they can be too deep to pickle.

        The rule is not run again, since a variable that it reads may have changed.
        """
        rebuilt = ("any_grammar", "any_form", "rule", "legal", "_listed")
        attributes = {name: value for name, value in vars(self).items() if name not in rebuilt}
        return attributes, flatten([self.rule, self.legal], self._inputs())

    def __setstate__(self, state: tuple[dict[str, Any], Any]) -> None:
        attributes, (gates, outputs) = state
        vars(self).update(attributes)
        self._make_unknowns()
        self.rule, self.legal = unflatten(gates, outputs, self._inputs())

    def _repr_html_(self) -> str:
        return parameters_view(self, self.parameters)

    def __repr__(self) -> str:
        return (
            f"<SymbolicSpace {self.name}: {len(self.parameters)} parameters, {len(self.features)} features>"
        )

    @property
    def listable(self) -> bool:
        """See `Unlisted.listable`."""
        grammars, forms = (prod(map(len, domains.values())) for domains in (self.parameters, self.features))
        return (
            grammars <= MAX_LISTED_GRAMMARS
            and forms <= MAX_LISTED_FORMS
            and grammars * forms <= MAX_LISTED_CELLS
        )

    def tabulate(self) -> Space:
        """See `Unlisted.tabulate`."""
        return self._listed

    @cached_property
    def _listed(self) -> Space:
        return tabulate(self.any_grammar, self.any_form, self.rule, self.legal, self.name, self.scope)

    def generates(self, grammar: Values, form: Values) -> bool:
        """Whether one grammar generates one form. An illegal combination generates nothing."""
        named = ",".join(form.split()) if isinstance(form, str) else form
        settings, features = positions(self.parameters, grammar), positions(self.features, named)
        return bool(self.allows(settings) & self.parses(settings, features))

    def parses(self, settings: Indices, forms: Indices) -> Mask:
        """Whether each grammar generates each form, on arrays that broadcast.

        The last axis holds the position of a value for each parameter or feature.
        """
        return self._on_arrays(self.rule, settings, forms)

    def allows(self, settings: Indices) -> Mask:
        """Whether each row of settings is a legal grammar."""
        return self._on_arrays(self.legal, settings, np.zeros(len(self.features), np.intp))

    def _on_arrays(self, term: Term, settings: Indices, forms: Indices) -> Mask:
        columns = dict(zip(self.any_grammar.variables, np.moveaxis(settings, -1, 0), strict=True))
        columns |= zip(self.any_form.variables, np.moveaxis(forms, -1, 0), strict=True)
        truth = term.evaluate(lambda atom: columns[atom[0]] == atom[1])
        return np.broadcast_to(truth, np.broadcast_shapes(settings.shape[:-1], forms.shape[:-1]))

    def sample(self, grammar: Grammar, size: int, rng: np.random.Generator) -> Indices:
        """Draw forms of a grammar with the space's sampler, and check each against the rule."""
        if self.sampler is None:
            raise InputError(f"{self.name} is too large to list, and has no sampler. Give it sampler=….")
        with running(self.sampler):
            forms = np.asarray(self.sampler(dict(grammar), size, rng))
            self._check_sample(forms, grammar, size)
        return forms

    def _check_sample(self, forms: Indices, grammar: Grammar, size: int) -> None:
        sizes = [len(values) for values in self.features.values()]
        if (
            forms.shape != (size, len(sizes))
            or forms.dtype.kind not in "biu"
            or not ((forms.min(axis=0) >= 0) & (forms.max(axis=0) < sizes)).all()
        ):
            raise InputError(
                f"the sampler must give {size:,} rows of {len(sizes)} whole numbers: for each feature, the "
                "position of its value, from 0."
            )
        if not (fits := self.parses(positions(self.parameters, grammar), forms)).all():
            raise InputError(
                f"the sampler drew “{spell(named(self.features, forms[fits.argmin()]))}”, which "
                f"{show(grammar)} does not generate. Make the sampler follow the rule."
            )


def _features(features: Parameters) -> dict[str, tuple[str, ...]]:
    """Check the features, and that no two forms could be written alike."""
    try:
        found = checked(features)
    except InputError as error:
        raise InputError(error.message.replace("parameter", "feature")) from None
    for name, values in found.items():
        if "=" in name or any(" " in text or "," in text for text in (name, *values)):
            raise InputError(
                f"feature {name!r} is written as one token, feature=value. Leave spaces and commas out of "
                "its name and values, and = out of its name."
            )
    return found


def positions(domains: Mapping[str, Sequence[str]], values: Values) -> Indices:
    """Encode a whole grammar or form as the position of each of its values."""
    found = read_values(domains, values)
    if missing := [name for name in domains if name not in found]:
        raise InputError(f"no value is given for {missing[0]}. Give one for each of: {', '.join(domains)}.")
    return np.array([domains[name].index(found[name]) for name in domains], np.intp)


def named(domains: Mapping[str, Sequence[str]], row: Iterable[int]) -> dict[str, str]:
    """Decode a grammar or form from the position of each of its values."""
    return {name: values[int(k)] for (name, values), k in zip(domains.items(), row, strict=True)}


def spell(form: Mapping[str, str]) -> str:
    """Write a form as its tokens, `feature=value`."""
    return " ".join(f"{feature}={value}" for feature, value in form.items())
