"""Deciding "for every x there is a y" by CEGIS, with quantifier-free queries.

The solver proposes an x that no witness so far serves, and a second query finds a y for it. One y seldom
serves many x, so it is made into a *Skolem function* of x: wherever one change to x breaks it and one change
to y mends it, the function makes that change. Such a function is a guess, like an author's hint. Both enter a
query only as an instance of the statement, so a bad one costs time and never changes a verdict.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from learnability.spaces.symbolic.terms import (
    FALSE,
    TRUE,
    Atom,
    Choice,
    Choices,
    Term,
    Variable,
    any_of,
    when,
)
from learnability.verify.engines.symbolic.solving import Budget, Constraints, Point


@dataclass(frozen=True)
class ForAllExists:
    """Whether every x has a y, and the guesses at y that were made on the way."""

    counterexample: Point | None  # an x that has no y, or None if every x has one
    instances: list[Term]  # the statement with each hint and each Skolem function in place of y


def for_all_exists(
    budget: Budget,
    name: str,
    x: Sequence[Variable],
    premise: Term,
    y: Choices,
    statement: Term,
    hints: Iterable[Choices] = (),
    evidence: bool = True,
) -> ForAllExists:
    """Whether every `x` that meets the premise has a `y` that makes the statement true."""
    instances = [statement.substitute(hint.substitution_for(y)) for hint in hints]
    unserved = Constraints(budget, name, premise, ~any_of(instances))
    served: Constraints | None = None  # built only if the hints leave some x
    while (point := unserved.solve(x, evidence=evidence)) is not None:
        if served is None:
            served = Constraints(budget, name, statement)
        if (found := served.solve(y.variables, at=point)) is None:
            return ForAllExists(point, instances)
        instances.append(statement.substitute(skolem_functions(statement, [y], found)))
        unserved.require(~instances[-1])
    return ForAllExists(None, instances)


def skolem_functions(statement: Term, unknowns: Sequence[Choices], point: Point) -> dict[Variable, Choice]:
    """Guess the unknowns as functions of the statement's other variables, from a point at which it holds.

    At the point, each function has its unknown's value. It takes another value where one change to the other
    variables makes the statement false, and that value makes it true again.
    """
    choices = {v: unknown[v.name] for unknown in unknowns for v in unknown.variables}
    changes = [(v, k) for v in statement.variables for k in range(v.size) if k != point[v]]
    mends = [change for change in changes if change[0] in choices]
    outer = [change for change in changes if change[0] not in choices]
    still_true = _truth_table(statement, point, outer, [])
    breaks = [change for change, true in zip(outer, still_true, strict=True) if not true]
    found = {v: _constant(choice, point[v]) for v, choice in choices.items()}
    for change, row in zip(breaks, _truth_table(statement, point, breaks, mends), strict=True):
        if row:
            variable, k = mends[row.bit_length() - 1]
            found[variable] = when(Term(change), _constant(choices[variable], k), found[variable])
    return found


def _constant(choice: Choice, position: int) -> Choice:
    """A choice among the same values that always takes the one at this position."""
    taken = [TRUE if k == position else FALSE for k in range(len(choice.values))]
    return Choice(choice.name, choice.values, taken)


def _truth_table(term: Term, point: Point, rows: Sequence[Atom], columns: Sequence[Atom]) -> list[int]:
    """For each change in `rows`, the bits of the changes in `columns` with which the term holds.

    With no columns there is one bit, for no further change. All cells are evaluated at once, as one integer.
    """
    width = max(len(columns), 1)
    row = (1 << width) - 1  # the cells of the first row
    every = (1 << width * len(rows)) - 1
    column = every // row  # the cells of the first column
    # For each atom that differs between cells, those in which it is true.
    cells = {change: row << width * i for i, change in enumerate(rows)}
    cells |= {change: column << j for j, change in enumerate(columns)}
    for (variable, _), changed in list(cells.items()):
        kept = (variable, point[variable])
        cells[kept] = cells.get(kept, every) ^ changed
    truth = term.evaluate(lambda atom: cells.get(atom, every if point[atom[0]] == atom[1] else 0), every)
    return [truth >> width * i & row for i in range(len(rows))]
