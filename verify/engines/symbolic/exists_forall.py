"""Settling "for every x there is a y" with quantifier-free queries.

The solver proposes an x that no witness so far serves, and a second query finds a y for it. One y seldom
serves many x, so it is made into a *function* of x: wherever one change to x breaks it and one change to y
mends it, the function makes that change. Such a function is a guess, like an author's hint. Both enter a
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
from learnability.verify.engines.symbolic.solving import Constraints, Effort, Point


@dataclass(frozen=True)
class Answer:
    """An x that has no y, or None if every x has one. Each instance is the statement for one witness."""

    exception: Point | None
    instances: list[Term]


def always_some(
    effort: Effort,
    name: str,
    x: Sequence[Variable],
    premise: Term,
    y: Choices,
    statement: Term,
    hints: Iterable[Choices] = (),
    evidence: bool = True,
) -> Answer:
    """Whether every `x` that meets the premise has a `y` that makes the statement true."""
    instances = [statement.substitute(hint.substitution_for(y)) for hint in hints]
    unserved, served = Constraints(effort, name, premise, ~any_of(instances)), None
    while (point := unserved.solve(x, evidence=evidence)) is not None:
        served = served or Constraints(effort, name, statement)
        if (found := served.solve(y.variables, at=point)) is None:
            return Answer(point, instances)
        instances.append(statement.substitute(witness(statement, [y], found)))
        unserved.require(~instances[-1])
    return Answer(None, instances)


def witness(statement: Term, unknowns: Sequence[Choices], point: Point) -> dict[Variable, Choice]:
    """The unknowns as functions of the statement's other variables. At the point they keep their values."""
    choices = {v: unknown[v.name] for unknown in unknowns for v in unknown.variables}
    changes = [(v, k) for v in statement.variables for k in range(v.size) if k != point[v]]
    mends = [change for change in changes if change[0] in choices]
    outer = [change for change in changes if change[0] not in choices]
    breaks = [
        change for change, row in zip(outer, _grid(statement, point, outer, []), strict=True) if not row
    ]
    found = {v: constant(choice, point[v]) for v, choice in choices.items()}
    for change, row in zip(breaks, _grid(statement, point, breaks, mends), strict=True):
        if row:
            variable, k = mends[row.bit_length() - 1]
            found[variable] = when(Term(change), constant(choices[variable], k), found[variable])
    return found


def constant(choice: Choice, position: int) -> Choice:
    """The same choice, made."""
    return Choice(
        choice.name, choice.values, [TRUE if k == position else FALSE for k in range(len(choice.values))]
    )


def _grid(term: Term, point: Point, rows: Sequence[Atom], columns: Sequence[Atom]) -> list[int]:
    """For each change in `rows`, the bits of the changes in `columns` with which the term holds.

    With no columns there is one bit, for no further change. All cells are evaluated at once, as one integer.
    """
    width = max(len(columns), 1)
    row, every = (1 << width) - 1, (1 << width * len(rows)) - 1
    cells = {change: row << width * i for i, change in enumerate(rows)}
    cells |= {change: every // row << j for j, change in enumerate(columns)}
    for (variable, _), changed in list(cells.items()):
        kept = (variable, point[variable])
        cells[kept] = cells.get(kept, every) ^ changed
    truth = term.evaluate(lambda atom: cells.get(atom, every * (point[atom[0]] == atom[1])), every)
    return [truth >> width * i & row for i in range(len(rows))]
