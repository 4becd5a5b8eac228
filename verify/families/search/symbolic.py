"""The TLA and its relatives on a symbolic space.

A learner never leaves a goal. It learns if, from every other grammar that it can reach, some inputs lead to a
goal or lower a *measure*: by default, the number of parameters that differ from the target's. It fails if it
can reach a *trap*, a set of grammars with no goal in it and no move out.

A lemma for each parameter says that some form sets it right whenever it is wrong. What the lemmas leave is
settled one target and grammar at a time, each answer being generalised to as many others as it serves.
"""

from collections.abc import Mapping, Sequence

from learnability.learners.search import SearchLearner
from learnability.spaces.grammars import Grammar, alternatives, read_values
from learnability.spaces.symbolic.space import spell
from learnability.spaces.symbolic.terms import (
    TRUE,
    Choice,
    Choices,
    Term,
    all_of,
    any_of,
    condition,
    unary_count,
)
from learnability.spaces.user_code import running
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.core.text import count
from learnability.verify.engines.symbolic.exists_forall import for_all_exists, skolem_functions
from learnability.verify.engines.symbolic.question import Finding, Question, having, point_of, values_at
from learnability.verify.engines.symbolic.solving import Constraints, Point, holds
from learnability.verify.families.search.symbolic_moves import Move, SymbolicMoves, is_greedy


def settle(question: Question, learner: SearchLearner) -> Finding:
    """Prove that the measure can always be lowered, or find a trap."""
    return Descent(question, learner).settle()


class Measure:
    """A ranking function: the number of some conditions on the target and a grammar that hold."""

    def __init__(self, question: Question, grammar: Choices):
        self.target, self.grammar, given = question.target, grammar, question.space.measure
        self.name = "the distance to the target" if given is None else "the space's measure"
        if given is None:
            self.terms = [self.target[p] != grammar[p] for p in grammar]
        else:
            with running(given):
                self.terms = [condition(term) for term in given(self.target, grammar)]
        # For each parameter, the positions of the terms that mention it.
        self.touching: dict[str, list[int]] = {p: [] for p in grammar}
        for k, term in enumerate(self.terms):
            for variable in set(term.variables).intersection(grammar.variables):
                self.touching[variable.name].append(k)

    def _touched(self, changes: Mapping[str, object]) -> list[Term]:
        return [self.terms[k] for k in sorted({k for p in changes for k in self.touching[p]})]

    def lowered(self, changes: Mapping[str, str | Choice]) -> Term:
        """The term that says that these changes to the grammar lower the measure."""
        before, changed = self._touched(changes), self.grammar.changed(changes).substitution_for(self.grammar)
        at_least_before = unary_count(before, len(before))
        at_least_after = unary_count((term.substitute(changed) for term in before), len(before))
        return any_of(old & ~new for old, new in zip(at_least_before, at_least_after, strict=True))

    def rise(self, point: Point, changes: Mapping[str, str]) -> int:
        """How much these changes to the grammar add to the measure, at a point."""
        new = {
            v: self.grammar[v.name].values.index(changes[v.name])
            for v in self.grammar.variables
            if v.name in changes
        }
        after = point | new
        return sum(holds(term, after) - holds(term, point) for term in self._touched(changes))


class Descent:
    """A proof that the measure can be lowered from every grammar that is no goal, or a search for a trap.

    The solutions of `open` are the pairs of a target and such a grammar that the proof has yet to cover. To
    *close* a pair is to rule it out of `open`.
    """

    def __init__(self, question: Question, learner: SearchLearner):
        space, self.question, self.grammar = question.space, question, question.space.any_grammar
        self.starts = [read_values(space.parameters, values) for values in alternatives(learner.start)]
        self.is_start = question.selected(self.grammar, learner.start)
        self.moves = SymbolicMoves(
            question, is_greedy(learner, [len(values) for values in question.values.values()])
        )
        self.measure = Measure(question, self.grammar)
        self.premise = question.asked & space.legal & question.wrong(self.grammar, question.target)
        self.open = Constraints(question.budget, "search-descent", self.premise, self._reachable())
        self.unknowns = question.target.variables + self.grammar.variables

    def _reachable(self) -> Term:
        """A term that holds of any grammar that can be reached: it is a start, or a move leaves them."""
        if not self.starts:
            return TRUE
        from_start = any_of(having(self.moves.source, start) for start in self.starts)
        to_start = any_of(having(self.moves.other, start) for start in self.starts)
        return self.is_start | (self.moves.possible & from_start & ~to_start)

    def settle(self) -> Finding:
        """Try the lemmas, then the plainest trap (a start that never moves), and then each open pair."""
        lemmas = 0
        for number, parameter in enumerate(self.grammar, 1):
            with self.question.budget.attempt(0.1):
                lemmas += self._lemma(number, parameter)
        stuck = None
        with self.question.budget.attempt(0.3):
            stuck = self._stuck_start()
        while (point := stuck or self.open.solve(self.unknowns, evidence=True)) is not None:
            if not self._close_if_lowered(point) and (failure := self._explore(point)):
                return Finding("a trap, found by z3 and confirmed by a separate query", failure)
            stuck = None
        return Finding(
            f"z3: from every grammar that is no goal, some input leads towards one, by {self.measure.name}; "
            f"{count(lemmas, 'parameter')} of {len(self.grammar)} had a lemma"
        )

    def _lemma(self, number: int, parameter: str) -> bool:
        """Whether some form sets a parameter right whenever it is wrong. Close the pairs where one does."""
        question, target, form = self.question, self.question.target, self.question.space.any_form
        change = {parameter: target[parameter]}
        closer, differs = self.grammar.changed(change), self.grammar[parameter] != target[parameter]
        applies, lowers = differs & question.legal(closer), self.measure.lowered(change)
        answer = for_all_exists(
            question.budget,
            f"search-lemma-{number}",
            target.variables + self.grammar.variables,
            question.asked & question.space.legal & applies,
            form,
            self.moves.trigger(target, self.grammar, form, closer),
            question.hints(target, self.grammar, parameter),
        )
        served = TRUE if answer.counterexample is None else any_of(answer.instances)
        self.open.require(~(applies & lowers & served))
        return answer.counterexample is None

    def _stuck_start(self) -> Point | None:
        """Find a target and a start that is no goal and has no move at all, if there is such a pair."""
        moving: list[Term] = []
        while (point := self.open.solve(self.unknowns, self.is_start, *moving)) is not None:
            if not self._close_if_lowered(point):
                target, grammar = self._pair(point)
                if (move := self.moves.find(target, grammar, self.moves.changes(grammar))) is None:
                    return point
                moving.append(~self._generalised(point, [move], lowering=False))
        return None

    def _pair(self, point: Point) -> tuple[Grammar, Grammar]:
        """The target and the grammar at a point."""
        return values_at(self.question.target, point), values_at(self.grammar, point)

    def _close_if_lowered(self, point: Point) -> bool:
        """Close a point and those like it if one move lowers the measure there, and return whether so."""
        target, grammar = self._pair(point)
        lowering = [(p, v) for p, v in self.moves.changes(grammar) if self.measure.rise(point, {p: v}) < 0]
        if move := self.moves.find(target, grammar, lowering):
            self.open.require(~self._generalised(point, [move]))
        return move is not None

    def _generalised(self, point: Point, path: Sequence[Move], lowering: bool = True) -> Term:
        """A term that holds of the points from which moves like those of `path` can be made.

        The moves make the same changes, and their forms are Skolem functions guessed from the path's. With
        `lowering`, they must also lower the measure.
        """
        target, grammar, point = self.question.target, self.grammar, dict(point)
        forms = [self.question.form(f"input {k}") for k in range(len(path))]
        changes: dict[str, str | Choice] = {}
        steps = []
        for move, form in zip(path, forms, strict=True):
            p, value = move.change
            changes[p] = target[p] if value == values_at(target, point)[p] else value
            source, grammar = grammar, grammar.changed({p: changes[p]})
            steps += [source[p] != grammar[p], self.moves.trigger(target, source, form, grammar)]
            point |= point_of(form, move.form)
        statement = all_of([*steps, self.measure.lowered(changes) if lowering else TRUE])
        return statement.substitute(skolem_functions(statement, forms, point))

    def _explore(self, point: Point) -> Counterexample | None:
        """Follow the moves from a point, and close it unless it lies in a trap that a start leads to.

        Returns the counterexample if it does.
        """
        target, grammar = self._pair(point)
        unknown = self.question.target
        no_goal = self.question.wrong(self.grammar, unknown.changed(target))
        wrong = Constraints(self.question.budget, "search-goal", no_goal)

        def rise(other: Grammar) -> int:
            return self.measure.rise(point, dict(other.items() - grammar.items()))

        def is_goal(other: Grammar) -> bool:
            return wrong.solve(at=point_of(self.grammar, other), evidence=True) is None

        ahead = self.moves.explore(target, grammar, lambda other: rise(other) < 0 or is_goal(other), rise)
        if ahead.path and rise(ahead.path[-1].other) < 0:
            self.open.require(~self._generalised(point, ahead.path))
            return None
        if ahead.path is None:
            behind = self.moves.explore(
                target,
                grammar,
                lambda g: not self._distance_from_start(g),
                self._distance_from_start,
                backward=True,
            )
            if behind.path is not None:
                return self._counterexample(point, behind.path, ahead.seen)
            closed = behind.seen
        else:
            closed = [move.source for move, _ in self.moves.replayed(target, ahead.path)]
        self.open.require(~(having(unknown, target) & any_of(having(self.grammar, g) for g in closed)))
        return None

    def _distance_from_start(self, grammar: Grammar) -> int:
        """How many parameters keep a grammar from being a start."""
        return min((len(start.items() - grammar.items()) for start in self.starts), default=0)

    def _counterexample(self, point: Point, path: list[Move], trap: list[Grammar]) -> Counterexample:
        """The run along `path` from a start into the trap, in words."""
        question = self.question
        target, grammar = self._pair(point)
        run = [
            Event(
                spell(move.form),
                f"{question.gloss(move.form)}cannot parse it, and sets {'='.join(move.change)}, "
                f"which {'can' if parses else 'cannot either'}",
            )
            for move, parses in self.moves.replayed(target, path)
        ]
        form, how = question.shown_wrong(target, grammar)
        if len(trap) == 1:
            stays = "no form of the target can move the learner from it"
        else:
            stays = f"the target's forms move the learner only among {len(trap):,} grammars, none a goal"
        reason = f"That grammar {how}. It is a local maximum: {stays}."
        return Counterexample(target, run, [grammar], reason, form, path[0].source if path else grammar)
