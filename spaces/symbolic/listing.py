"""Listing a symbolic space. The rule is evaluated on 64 grammars at a time, as packed bits."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from math import prod
from operator import and_, or_
from typing import TYPE_CHECKING, Any

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices
from learnability.spaces.building import from_members
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.symbolic.terms import Atom, Term, Variable

if TYPE_CHECKING:
    from learnability.spaces.symbolic.space import SymbolicSpace

REMEDY = "Only prove and simulate work without listing the space. For anything else, use fewer parameters."
ONES = ~np.uint64(0)
STRIP = 2**15  # words in each intermediate array


def tabulate(space: SymbolicSpace) -> Space:
    """The same space as a list."""
    parameters, features = space.any_grammar.variables, space.any_form.variables
    settings = _candidates(space.legal, parameters, "grammars")
    forms = _candidates(space.rule, features, "forms")
    within("grammars × forms", len(settings) * len(forms), REMEDY)
    columns = zip(parameters, settings.T, strict=True)
    having = {(p, k): bits.pack(column == k) for p, column in columns for k in range(p.size)}
    everyone = bits.pack(np.ones(len(settings), np.bool_))

    def atom(strip: Indices, atom: Atom) -> Bits:
        if atom in having:
            return having[atom]
        return np.where(strip[:, [features.index(atom[0])]] == atom[1], ONES, np.uint64(0))

    members, rows = bits.empty(len(forms), len(settings)), max(1, STRIP // max(1, len(everyone)))
    for first in range(0, len(forms), rows):
        truth = space.rule.evaluate(partial(atom, forms[first : first + rows]), ONES)
        members[first : first + rows] = truth & everyone
    tokens = [np.array([f"{f}={v}" for v in values], object) for f, values in space.features.items()]
    words = zip(*(token[column] for token, column in zip(tokens, forms.T, strict=True)), strict=True)
    texts = [" ".join(row) for row in words]
    return from_members(
        space.parameters, settings.astype(np.intp), texts, members, name=space.name, scope=space.scope
    )


def _candidates(term: Term, variables: Sequence[Variable], what: str) -> Indices:
    """In order, the values of `variables` that leave the term a chance. Dead ends are cut as they appear."""
    mentioned = set(term.variables)
    within(what, prod(v.size for v in variables if v not in mentioned), REMEDY)
    rows: Any = np.zeros((1, 0), np.min_scalar_type(max(v.size for v in variables)))
    for variable in variables:
        within(what, len(rows) * variable.size // 2, REMEDY)  # half may yet be cut
        values = np.tile(np.arange(variable.size, dtype=rows.dtype), len(rows))
        rows = np.column_stack([np.repeat(rows, variable.size, axis=0), values])
        if variable in mentioned or variable == variables[0]:
            rows = rows[_possible(term, dict(zip(variables, rows.T, strict=False)), len(rows))]
        within(what, len(rows), REMEDY)
    return np.asarray(rows)


def _possible(term: Term, columns: dict[Variable, Indices], size: int) -> bits.Mask:
    """The rows in which the term is not yet false, in three-valued logic: (may be true, may be false)."""

    def atom(atom: Atom) -> tuple[Any, Any]:
        if atom[0] not in columns:
            return ONES, ONES
        truth = bits.pack(columns[atom[0]] == atom[1])
        return truth, ~truth

    def both(parts: list[tuple[Any, Any]]) -> tuple[Any, Any]:
        return reduce(and_, (p[0] for p in parts), ONES), reduce(or_, (p[1] for p in parts), ~ONES)

    chance, _ = term.fold(atom, both, lambda pair: (pair[1], pair[0]))
    return bits.unpack(bits.empty(1, size)[0] | chance, size)
