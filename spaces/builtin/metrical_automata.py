"""The automata of stress grammars, which are composed from the tables of the rules in `metrical`.

A derivation is a grid, with a column for each junction and a row for each rule. A sweep ties each column only
to the next, so a nondeterministic automaton whose states are columns accepts exactly the derivations. Nothing
is inferred from sample words.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from learnability.spaces.builtin.metrical import (
    JUNCTIONS,
    NUMBER,
    Rules,
    bracketing,
    head_finding,
    head_table,
    level,
    weighted,
)
from learnability.spaces.regular.automata import Automata, Numbering, determinize


class Reading(NamedTuple):
    """How far one grammar has got in a word: the state of the automaton for each line of the grid."""

    heavy: str
    conflation: bool
    line0: int
    line1: int | None  # None if the grammar has no line 1


def stress_automata(grammars: Sequence[Rules], kinds: str) -> Automata:
    """An automaton for each grammar. A syllable's letter is 3 × its place in `kinds`, plus its stress."""
    ways = Numbering[tuple[str, str, str, str]]()
    lines0 = [ways[rules.qs, rules.edge, rules.icc, rules.head] for rules in grammars]
    lines1 = [ways["none", rules.edge1, "none", rules.head1] if rules.head1 else None for rules in grammars]
    lines = projections(ways.keys_in_order)
    first, marks = lines.starts.tolist(), cache(lines.moves)

    def moves(at: Reading) -> Iterator[tuple[int, Reading]]:
        for mark, line0 in marks(at.line0):
            is_heavy, stressed = mark >= 2, mark % 2 == 1
            above: Sequence[tuple[int, int | None]] = [(1, at.line1)]
            if stressed and at.line1 is not None:  # it is a light mark of line 1
                above = [(projects, line1) for projects, line1 in marks(at.line1) if projects < 2]
            for projects, line1 in above:
                stress = level(stressed, projects == 1, at.conflation)
                for place, kind in enumerate(kinds):
                    if (kind in at.heavy) == is_heavy:
                        yield 3 * place + stress, at._replace(line0=line0, line1=line1)

    def accepts(states: list[Reading]) -> bool:
        return any(lines.output[at.line0] and (at.line1 is None or lines.output[at.line1]) for at in states)

    starts = [
        [
            Reading(
                rules.heavy, rules.conflation == "yes", first[line0], None if line1 is None else first[line1]
            )
        ]
        for rules, line0, line1 in zip(grammars, lines0, lines1, strict=True)
    ]
    return determinize(3 * len(kinds), starts, moves, accepts)


class Column(NamedTuple):
    """One junction at each stage of a derivation: a state of the automaton that checks derivations."""

    way: int  # which rules are being followed
    heavy_after: bool
    last: bool
    stages: tuple[int, ...]  # the junction's number after weight, and after each sweep


def projections(ways: Sequence[tuple[str, str, str, str]]) -> Automata:
    """For each `qs`, `edge`, `icc` and `head`, the automaton of the lines that they give.

    The letter of a mark is 2 if it is heavy, plus 1 if it projects. The automaton reads from the left. So it
    computes what a sweep from the left writes, but guesses what one from the right has written, and checks
    each guess at the next junction.
    """
    rules = [
        [(start, table.tolist()) for start, table in [*bracketing(edge, icc), head_finding(head)]]
        for _, edge, icc, head in ways
    ]

    def columns(way: int, previous: Column | None) -> Iterator[Column]:
        """The columns that the rules allow after this one, or at the start of the line."""
        for heavy_after, last in [(False, False), (True, False), (False, True)]:
            heavy_before = previous is not None and previous.heavy_after
            first = NUMBER[weighted(ways[way][0], heavy_before, heavy_after, last or previous is None)]
            derivations: list[tuple[int, ...]] = [(first,)]
            for stage, (start, table) in enumerate(rules[way]):
                before = previous.stages[stage : stage + 2] if previous else None
                derivations = [
                    (*stages, written)
                    for stages in derivations
                    for written in _writes(start, table, before, stages[-1], last)
                ]
            yield from (Column(way, heavy_after, last, stages) for stages in derivations)

    def moves(column: Column) -> Iterator[tuple[int, Column]]:
        projects = head_table(ways[column.way][3])[column.stages[-1]]
        for after in () if column.last else columns(column.way, column):
            yield 2 * column.heavy_after + int(projects[after.stages[-1]]), after

    starts = [columns(way, None) for way in range(len(ways))]
    return determinize(4, starts, moves, lambda found: any(column.last for column in found)).minimized()


def _writes(
    start: str, table: list[list[int]], before: tuple[int, ...] | None, here: int, last: bool
) -> list[int]:
    """What a sweep may write at a junction. `before` is what it read and wrote at the one to the left."""
    if start == "left":
        return [table[before[1] if before else NUMBER[None]][here]]
    guesses = {table[NUMBER[None]][here]} if last else {row[here] for row in table[: len(JUNCTIONS)]}
    return [guess for guess in guesses if before is None or table[guess][before[0]] == before[1]]
