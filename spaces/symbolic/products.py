"""Products: independent modules, such as stress and syntax, as one space (Chapter 2)."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from pathlib import PurePath
from typing import TypeAlias

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.symbolic.counting import least_pairs
from learnability.spaces.symbolic.listing import candidates
from learnability.spaces.symbolic.space import MAX_LISTED_CELLS, MAX_LISTED_GRAMMARS, SymbolicSpace
from learnability.spaces.views import parameters_view

Module: TypeAlias = "Space | SymbolicSpace | Product"
REMEDY = "Only prove, for the TLA and the OLFO, works without listing a product. Use smaller modules."


@dataclass(frozen=True, eq=False)
class Product:
    """The product of some spaces, which are called its modules.

    A grammar has one grammar of each module. An input is a form of one module, chosen uniformly.
    Parameter `p` of module `m` is called `m.p`, and its forms start with the token `m:`.
    """

    modules: Mapping[str, Module]

    def __repr__(self) -> str:
        return f"<Product {self.name}: {len(self.modules)} modules, {len(self.parameters)} parameters>"

    def _repr_html_(self) -> str:
        return parameters_view(self, self.parameters)

    @property
    def name(self) -> str:
        """The modules' names, joined by ` x `."""
        return " x ".join(module.name for module in self.modules.values())

    @property
    def parameters(self) -> dict[str, tuple[str, ...]]:
        """The parameters of all the modules, each prefixed with its module."""
        return {f"{m}.{p}": vs for m, module in self.modules.items() for p, vs in module.parameters.items()}

    @property
    def scope(self) -> tuple[str, ...]:
        """The limits that a verdict on the product has: those of its modules."""
        return tuple(f"{m}: {limit}" for m, module in self.modules.items() for limit in module.scope)

    @property
    def listable(self) -> bool:
        """See `Unlisted.listable`."""
        if not all(isinstance(module, Space) or module.listable for module in self.modules.values()):
            return False
        return prod(map(len, self._parts)) <= 4 * MAX_LISTED_GRAMMARS and self._pairs <= MAX_LISTED_CELLS

    def part(self, module: str, grammar: Mapping[str, str]) -> Grammar:
        """The settings that belong to one module, under its own names."""
        own = {f"{module}.{p}": p for p in self.modules[module].parameters}
        return {own[name]: value for name, value in grammar.items() if name in own}

    def whole(self, parts: Mapping[str, Grammar]) -> Grammar:
        """The grammar of the product that has these parts, one for each module."""
        return {f"{m}.{p}": value for m in self.modules for p, value in parts[m].items()}

    def tabulate(self) -> Space:
        """See `Unlisted.tabulate`."""
        return self._listed

    @cached_property
    def _parts(self) -> list[Space]:
        return [m if isinstance(m, Space) else m.tabulate() for m in self.modules.values()]

    @property
    def _pairs(self) -> int:
        grammars = prod(map(len, self._parts))
        return sum(int(p.language_size[p.language_of].sum()) * grammars // len(p) for p in self._parts)

    def _refuse_before_listing(self) -> None:
        """Refuse a product that is certain to be too large, before its symbolic modules are listed."""
        grammars, pairs = [], []  # lower bounds, for each module
        for module in self.modules.values():
            if isinstance(module, SymbolicSpace) and not module.listable:
                grammars.append(len(candidates(module.legal, module.any_grammar.variables, "grammars")))
                pairs.append(least_pairs(module))
            else:
                grammars.append(len(module if isinstance(module, Space) else module.tabulate()))
                pairs.append(grammars[-1])
        within("grammars", prod(grammars), REMEDY)
        for own_grammars, own_pairs in zip(grammars, pairs, strict=True):
            others = prod(grammars) // max(own_grammars, 1)
            within("grammar–form pairs", own_pairs * others, f"That is a low estimate. {REMEDY}")

    @cached_property
    def _listed(self) -> Space:
        self._refuse_before_listing()
        sizes = [len(part) for part in self._parts]
        within("grammar–form pairs", self._pairs, REMEDY)
        own = np.unravel_index(np.arange(prod(sizes)), sizes)  # each grammar's part in each module
        forms: list[str] = []
        pairs = []
        for module, part, members in zip(self.modules, self._parts, own, strict=True):
            for g in range(len(part)):
                numbers, weights = part.form_numbers(g) + len(forms), part.form_weights(g)
                block = np.broadcast_arrays(
                    np.flatnonzero(members == g)[:, None], numbers, weights / weights.sum()
                )
                pairs.append([column.ravel() for column in block])
            forms += [f"{module}: {form}" for form in part.forms]
        settings = np.hstack([part.settings[members] for part, members in zip(self._parts, own, strict=True)])
        listed = Product(dict(zip(self.modules, self._parts, strict=True)))  # without values that none has
        grammar, form, weight = map(np.concatenate, zip(*pairs, strict=True))
        return Space.from_pairs(
            listed.parameters, settings, forms, grammar, form, weight, name=self.name, scope=self.scope
        )


def product(*unnamed: Module, **named: Module) -> Product:
    """The product of some spaces. One without a keyword is called by its own name, less any options.

    >>> from learnability.spaces import load_space, open_space
    >>> both = product(syntax=load_space("gibson-wexler"), other=open_space("clark:n=2")).tabulate()
    >>> len(both), list(both.parameters)[2:], both.forms[0]
    (32, ['syntax.v2', 'other.p1', 'other.p2'], 'other: p1=0 p2=0')
    """
    for module in (*unnamed, *named.values()):
        if not isinstance(module, Space | SymbolicSpace | Product):
            raise InputError(f"{module!r} is not a space. Open it with open_space first.")
        if isinstance(module, Space):
            module.require_complete("a product lists the forms of its modules")
    stems = [_stem(module.name) for module in unnamed]
    modules: dict[str, Module] = {}
    for k, (stem, module) in enumerate(zip(stems, unnamed, strict=True)):
        copy = stems[: k + 1].count(stem)
        modules[f"{stem}-{copy}" if stems.count(stem) > 1 else stem] = module
    modules |= named
    distinct = len(modules) == len(unnamed) + len(named)
    if len(modules) < 2 or not distinct or not all(re.fullmatch(r"[\w-]+", name) for name in modules):
        raise InputError("a product needs two modules or more, each with its own name of letters and digits.")
    return Product(modules)


def _stem(name: str) -> str:
    """A space's name as one word, without its options, folder or suffix."""
    words = re.findall(r"[\w-]+", PurePath(name.partition(":")[0]).stem)
    return "-".join(words) or "space"
