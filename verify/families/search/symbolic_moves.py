"""The moves of a search learner on a symbolic space: as terms, and one grammar at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import NamedTuple

from learnability.learners.moves import chance_row
from learnability.learners.search import SearchLearner
from learnability.spaces.errors import Disagreement
from learnability.spaces.grammars import Grammar, show
from learnability.spaces.symbolic.terms import Choices, Term, all_of, any_of, unary_count
from learnability.verify.engines.symbolic.question import Question, having, point_of, values_at
from learnability.verify.engines.symbolic.solving import Constraints, Undecided

MAX_EXPLORED = 300


class Move(NamedTuple):
    """One possible move: on hearing `form`, the learner may go from `source` to `other`."""

    source: Grammar
    form: dict[str, str]
    other: Grammar

    @property
    def change(self) -> tuple[str, str]:
        """The parameter that it sets, and the value."""
        return next((p, v) for p, v in self.other.items() if v != self.source[p])


def by_parameter(learner: SearchLearner) -> bool:
    """Whether the learner proposes a parameter first."""
    return learner.proposal == "parameter"


def is_greedy(learner: SearchLearner, sizes: Sequence[int]) -> bool:
    """True if after an error the learner may move to just the neighbours that parse, and False if to any.

    `sizes` are the numbers of values of the parameters. Any other learner raises `Undecided`.
    """
    if learner.proposal == "any":
        raise Undecided(
            f"the symbolic methods follow moves between neighbours, and {learner.name} makes others"
        )
    others = [size - 1 for size in sizes if size > 1]
    choices = {len(others) * k for k in others} if by_parameter(learner) else range(1, sum(others) + 1)
    rows = [chance_row(learner.chance, k, sum(others), by_parameter(learner)) for k in choices]
    # Whether a move is possible, in each situation, to a neighbour that fails or parses the input.
    unparsed, parsed = ({chance > 0 for row in rows for chance in row[parses]} for parses in (0, 1))
    if learner.yoked or False in parsed or len(unparsed) > 1:
        raise Undecided(
            "the symbolic method takes a search learner that may move to any neighbour that parses the "
            f"input, and to all or none of the rest, which {learner.name} is not"
        )
    return True not in unparsed


@dataclass(frozen=True)
class Explored:
    """The result of following moves from one grammar in search of another."""

    path: list[Move] | None  # None if no wanted grammar can be reached
    seen: list[Grammar]  # without a path, these are all the grammars that can be reached


class SymbolicMoves:
    """The moves that a target's forms make possible, which the solver finds as they are needed.

    `possible` says that on hearing the unknown `form`, the learner may go from `source` to `other`.
    """

    def __init__(self, question: Question, greedy: bool):
        self.question, self.greedy = question, greedy
        self.source, self.other = question.grammar("source"), question.grammar("next")
        self.form = question.form("input")
        differences = unary_count((self.source[p] != self.other[p] for p in self.source), 2)
        self.possible = all_of(
            [
                question.legal(self.source) & differences[1] & ~differences[2],
                self.trigger(question.target, self.source, self.form, self.other),
            ]
        )
        self._moves = Constraints(question.budget, "moves", self.possible)

    def trigger(self, target: Choices, source: Choices, form: Choices, other: Choices) -> Term:
        """The term that says that the form may take the learner from a grammar to its neighbour."""
        generates = self.question.generates
        error = generates(target, form) & ~generates(source, form) & self.question.legal(other)
        return error & generates(other, form) if self.greedy else error

    def find(
        self, target: Grammar, grammar: Grammar, changes: Iterable[tuple[str, str]], backward: bool = False
    ) -> Move | None:
        """A move from the grammar, or with `backward` to it, whose other end has one of these values."""
        near, far = (self.other, self.source) if backward else (self.source, self.other)
        at = point_of(self.question.target, target) | point_of(near, grammar)
        allowed = any_of(far[p] == v for p, v in changes)
        point = self._moves.solve(far.variables + self.form.variables, allowed, at=at)
        if point is None:
            return None
        return Move(values_at(self.source, point), values_at(self.form, point), values_at(self.other, point))

    def changes(self, grammar: Grammar) -> list[tuple[str, str]]:
        """The values that a grammar does not have."""
        return [
            (p, v) for p, values in self.question.space.parameters.items() for v in values if v != grammar[p]
        ]

    def explore(
        self,
        target: Grammar,
        first: Grammar,
        wanted: Callable[[Grammar], bool],
        priority: Callable[[Grammar], int],
        backward: bool = False,
    ) -> Explored:
        """Best-first search from a grammar for a wanted one, along moves or with `backward` against them."""
        paths: dict[tuple[str, ...], list[Move]] = {_key(first): []}
        seen = [first]
        frontier = [(0, 0)]  # a heap of (priority, position in `seen`)
        if wanted(first):
            return Explored([], seen)
        while frontier:
            grammar = seen[frontier[0][1]]
            fresh = [(p, v) for p, v in self.changes(grammar) if _key(grammar | {p: v}) not in paths]
            if (move := self.find(target, grammar, fresh, backward)) is None:
                heappop(frontier)
                continue
            found = move.source if backward else move.other
            before = paths[_key(grammar)]
            paths[_key(found)] = [move, *before] if backward else [*before, move]
            if wanted(found):
                return Explored(paths[_key(found)], seen)
            if len(seen) == MAX_EXPLORED:
                raise Undecided(f"a search of the moves round one grammar stopped at {MAX_EXPLORED} grammars")
            heappush(frontier, (priority(found), len(seen)))
            seen.append(found)
        self._confirm_closed(target, seen, backward)
        return Explored(None, seen)

    def _confirm_closed(self, target: Grammar, grammars: list[Grammar], backward: bool) -> None:
        """Confirm in a fresh query that no move leaves these grammars or, with `backward`, enters them."""
        near, far = (self.other, self.source) if backward else (self.source, self.other)
        unknown = self.question.target
        crossing = [
            self.possible.substitute(unknown.changed(target).substitution_for(unknown)),
            any_of(having(near, grammar) for grammar in grammars),
            ~any_of(having(far, grammar) for grammar in grammars),
        ]
        name = "search-unreachable" if backward else "search-trap"
        if Constraints(self.question.budget, name, *crossing).solve(evidence=True) is not None:
            raise Disagreement(f"a set of grammars for the target {show(target)} is not closed after all.")

    def replayed(self, target: Grammar, path: Iterable[Move]) -> Iterator[tuple[Move, bool]]:
        """Each move, checked against the rule without the solver, and whether its end parses the form."""
        space = self.question.space
        for move in path:
            heard, before, after = (space.generates(g, move.form) for g in (target, move.source, move.other))
            apart = sum(move.source[p] != move.other[p] for p in target)
            if not heard or before or (self.greedy and not after) or apart != 1:
                raise Disagreement(
                    f"the move from {show(move.source)} to {show(move.other)} does not replay."
                )
            yield move, after


def _key(grammar: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(grammar.values())
