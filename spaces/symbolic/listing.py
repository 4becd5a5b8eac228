"""Listing a symbolic space. The rule is evaluated on 64 grammars at a time, as packed bits."""

from collections.abc import Sequence
from functools import partial, reduce
from math import prod
from operator import and_, or_
from typing import Any

import numpy as np

from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.symbolic.terms import Atom, Choices, Term, Variable

REMEDY = "Only prove and simulate work without listing the space. For anything else, use fewer parameters."
ONES = ~np.uint64(0)
BLOCK_WORDS = 2**15  # words in each intermediate array


def tabulate(
    grammar: Choices, form: Choices, rule: Term, legal: Term, name: str, scope: Sequence[str]
) -> Space:
    """The listed space in which `legal` and `rule` hold, where both are terms over `grammar` and `form`."""
    parameters, features = grammar.variables, form.variables
    settings = candidates(legal, parameters, "grammars")
    forms = candidates(rule, features, "forms")
    within("grammars × forms", len(settings) * len(forms), REMEDY)
    columns = zip(parameters, settings.T, strict=True)
    having = {(p, k): bits.pack(column == k) for p, column in columns for k in range(p.size)}
    everyone = bits.pack(np.ones(len(settings), np.bool_))

    def atom(block: Indices, atom: Atom) -> Bits:
        if atom in having:
            return having[atom]
        column = block[:, [features.index(atom[0])]]
        if (column == column[0]).all():  # as the leading features are, so that one row serves the block
            column = column[:1]
        return np.where(column == atom[1], ONES, np.uint64(0))

    members, rows = bits.empty(len(forms), len(settings)), max(1, BLOCK_WORDS // max(1, len(everyone)))
    for first in range(0, len(forms), rows):
        truth = rule.evaluate(partial(atom, forms[first : first + rows]), ONES)
        members[first : first + rows] = truth & everyone
    tokens = [np.array([f"{f}={v}" for v in form[f].values], object) for f in form]
    words = zip(*(token[column] for token, column in zip(tokens, forms.T, strict=True)), strict=True)
    texts = [" ".join(row) for row in words]
    domains = {p: grammar[p].values for p in grammar}
    return Space.from_members(domains, settings.astype(np.intp), texts, members, name=name, scope=scope)


def candidates(term: Term, variables: Sequence[Variable], what: str) -> Indices:
    """The assignments to `variables` under which the term may still be true, in lexicographic order.

    They are extended one variable at a time, and each partial one that makes the term false is pruned.
    """
    mentioned = set(term.variables)
    within(what, prod(v.size for v in variables if v not in mentioned), REMEDY)
    rows: Any = np.zeros((1, 0), np.min_scalar_type(max(v.size for v in variables)))
    for variable in variables:
        within(what, len(rows) * variable.size // 2, REMEDY)  # half may yet be pruned
        values = np.tile(np.arange(variable.size, dtype=rows.dtype), len(rows))
        rows = np.column_stack([np.repeat(rows, variable.size, axis=0), values])
        if variable in mentioned or variable == variables[0]:
            rows = rows[_possible(term, dict(zip(variables, rows.T, strict=False)), len(rows))]
        within(what, len(rows), REMEDY)
    return np.asarray(rows)


def _possible(term: Term, columns: dict[Variable, Indices], size: int) -> bits.Mask:
    """Which partial assignments do not yet make the term false.

    It is evaluated in Kleene's three-valued logic, on pairs of bits: (may be true, may be false).
    """

    def atom(atom: Atom) -> tuple[Any, Any]:
        if atom[0] not in columns:
            return ONES, ONES
        truth = bits.pack(columns[atom[0]] == atom[1])
        return truth, ~truth

    def both(parts: list[tuple[Any, Any]]) -> tuple[Any, Any]:
        return reduce(and_, (p[0] for p in parts), ONES), reduce(or_, (p[1] for p in parts), ~ONES)

    may_be_true, _ = term.fold(atom, both, lambda pair: (pair[1], pair[0]))
    return bits.unpack(bits.empty(1, size)[0] | may_be_true, size)
