"""The OLFO on a symbolic space: the natural-class condition of section 6.2.

The learner holds a *box*, the values still open. A form of the target *drops* a value if no legal grammar in
the box has the value and generates the form. What drops a value in one box drops it in any smaller one, so
every order of inputs ends in the same box: the largest in which nothing can be dropped. The learner fails
exactly if some such *stalled* box holds the target and a grammar that is no goal.

"No grammar in the box" is universal, but a stalled box denies it, so each guess at a dropping form adds only
one more unknown grammar to a quantifier-free query.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TypeAlias

from learnability.spaces.errors import Disagreement
from learnability.spaces.grammars import Grammar, show
from learnability.spaces.limits import within
from learnability.spaces.symbolic.space import spell
from learnability.spaces.symbolic.terms import TRUE, Choices, Term, Variable, all_of, any_of, implies
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.core.text import count
from learnability.verify.engines.symbolic.exists_forall import ForAllExists, for_all_exists, skolem_functions
from learnability.verify.engines.symbolic.question import Finding, Question, point_of, values_at
from learnability.verify.engines.symbolic.solving import Constraints, Point, holds

Box: TypeAlias = dict[str, list[str]]
UnknownBox: TypeAlias = dict[str, dict[str, Term]]  # whether each value is open


def settle(question: Question) -> Finding:
    """Prove that the OLFO learns every target, or find one on which it stalls.

    The learner is first run on one target. Then a lemma is tried for each parameter, in the order in which
    that run set them. One query for a stalled box covers whatever the lemmas leave.
    """
    target = question.target
    first = Constraints(question.budget, "target", question.asked).solve(target.variables)
    assert first is not None
    run = Run(question, values_at(target, first))
    if failure := run.failure():
        return failure
    settled: list[str] = []
    for parameter in run.order:
        with question.budget.attempt(0.1):
            if _always_set(question, parameter, settled):
                settled.append(parameter)
    if len(settled) < len(target):
        box, other = _unknown_box(question, settled, target), question.grammar("other")
        premise = question.legal(other) & _inside(other, box) & question.wrong(other, target)
        unsettled = [p for p in box if p not in settled]
        if stall := _stall(question, "olfo-no-stalled-box", box, premise, unsettled):
            stalling = values_at(target, stall)
            if not (failure := Run(question, stalling).failure()):
                raise Disagreement(f"the OLFO learns {show(stalling)}, but a stalled box was found.")
            return failure
    return Finding(_method(len(settled), len(target)))


def _method(lemmas: int, parameters: int) -> str:
    """How a proof went in which this many of the parameters had a lemma."""
    method = "the natural-class condition, by z3: a lemma sets"
    among = count(parameters, "parameter")
    if lemmas == parameters:
        return f"{method} each of {among}"
    return f"{method} {lemmas} of {among}, and no stalled class of grammars holds a wrong one"


def _always_set(question: Question, parameter: str, settled: list[str]) -> bool:
    """Whether every target drops the other values of a parameter, once those in `settled` are set."""
    box, choice = _unknown_box(question, settled, [parameter]), question.target[parameter]
    unset = any_of(is_open & (choice != value) for value, is_open in box[parameter].items())
    return _stall(question, f"olfo-lemma-{len(settled) + 1}", box, unset, [parameter]) is None


def _unknown_box(question: Question, settled: Iterable[str], unknown: Iterable[str]) -> UnknownBox:
    """A box that holds the target, in which the settled parameters are set and the others open or unknown."""
    target, values = question.target, question.space.parameters
    box = {p: dict.fromkeys(values[p], TRUE) for p in values}
    for p in unknown:
        box[p] = {v: (target[p] == v) | Term((Variable(f"open {v}", p, 2), 1)) for v in values[p]}
    return box | {p: {v: target[p] == v for v in values[p]} for p in settled}


def _inside(grammar: Choices, box: UnknownBox) -> Term:
    """The term that says that the grammar is in the unknown box."""
    return all_of(implies(grammar[p] == v, is_open) for p in box for v, is_open in box[p].items())


def _stall(
    question: Question, name: str, box: UnknownBox, premise: Term, parameters: list[str]
) -> Point | None:
    """Find a target and a box that meet the premise, in which no value of these parameters can be dropped.

    This is CEGIS: a candidate in which some form drops a value is refuted, with all others like it.
    """
    target, form = question.target, question.space.any_form
    stalled, guesses = Constraints(question.budget, name, question.asked, premise), 0

    def survives(parameter: str, value: str, guess: Choices) -> None:
        """Require that this guess at a form does not drop the value."""
        nonlocal guesses
        guesses += 1
        rival = question.grammar(f"rival {guesses}").changed({parameter: value})
        saved = question.legal(rival) & _inside(rival, box) & question.generates(rival, guess)
        stalled.require(implies(box[parameter][value] & question.generates(target, guess), saved))

    for p in parameters:
        for v in box[p]:
            for hint in question.hints(target, target.changed({p: v}), p):
                survives(p, v, hint)
    opened = [v for p in box for t in box[p].values() for v in t.variables]
    while (point := stalled.solve(dict.fromkeys([*target.variables, *opened]), evidence=True)) is not None:
        grammar, before = values_at(target, point), guesses
        known = {p: [v for v in box[p] if holds(box[p][v], point)] for p in box}
        for p, v in _droppable(grammar, {p: known[p] for p in parameters}):
            if (found := _dropping(question, grammar, known, p, v).counterexample) is not None:
                nearest = target.changed({p: v})
                nearest_parses = question.legal(nearest) & question.generates(nearest, form)
                telling = question.generates(target, form) & ~nearest_parses
                guess = skolem_functions(telling, [form], point | found)
                survives(p, v, form.changed({feature.name: choice for feature, choice in guess.items()}))
        if guesses == before:
            return point
    return None


def _droppable(target: Grammar, box: Box) -> Iterator[tuple[str, str]]:
    """The open values that the target does not have."""
    return ((p, v) for p, values in box.items() for v in values if v != target[p])


def among(grammar: Choices, box: Box) -> Term:
    """The term that says that the grammar is in the box."""
    return all_of(
        grammar[p].among(*values) for p, values in box.items() if len(values) < len(grammar[p].values)
    )


def without(box: Box, lost: Collection[tuple[str, str]]) -> Box:
    """The box once some values are dropped."""
    return {p: [v for v in values if (p, v) not in lost] for p, values in box.items()}


def _settings(box: Box) -> Grammar:
    """The parameters that have one value left, with that value."""
    return {p: values[0] for p, values in box.items() if len(values) == 1}


def _member(question: Question, box: Box) -> tuple[Choices, Term]:
    """An unknown grammar with the box's settings, and the term that says that it is legal and in the box."""
    grammar = question.space.any_grammar.changed(_settings(box))
    return grammar, question.legal(grammar) & among(grammar, box)


class Hearing:
    """Applies the OLFO's rule to one form at a time, by asking the solver for the grammars that parse it."""

    def __init__(self, question: Question):
        self.space = question.space
        self._parsers = Constraints(question.budget, "olfo-hear", self.space.legal, self.space.rule)

    def lost(self, box: Box, form: Mapping[str, str], values: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Those of the values that no parser of the form in the box has."""
        grammar, at = self.space.any_grammar, point_of(self.space.any_form, form)
        inside = among(grammar, box)
        while values:
            saved = any_of(grammar[p] == v for p, v in values)
            if (point := self._parsers.solve(grammar.variables, inside, saved, at=at)) is None:
                break
            parser = values_at(grammar, point)
            values = [(p, v) for p, v in values if parser[p] != v]
        return values


def _dropping(question: Question, target: Grammar, box: Box, parameter: str, value: str) -> ForAllExists:
    """Decide whether a value survives every form of the target. A counterexample is a form that drops it."""
    space = question.space
    rival, inside = _member(question, box | {parameter: [value]})
    heard = question.generates(question.target.changed(target), space.any_form)
    saved = inside & question.generates(rival, space.any_form)
    forms = space.any_form.variables
    return for_all_exists(
        question.budget, "olfo-drop", forms, heard, space.any_grammar, saved, evidence=False
    )


class Run:
    """A run of the OLFO on one target, which hears forms that drop values until there are none."""

    def __init__(self, question: Question, target: Grammar):
        within("parameters in a deduction", len(target), "Use fewer parameters.")
        self.question, self.target, self._hearing = question, target, Hearing(question)
        self.box = {p: list(values) for p, values in question.space.parameters.items()}
        self.events: list[Event] = []
        self.order = [p for p in self.box if len(self.box[p]) == 1]  # the parameters, as they are set
        # For each form heard: the box before it, the form, and the values that it dropped.
        self.steps: list[tuple[Box, dict[str, str], list[tuple[str, str]]]] = []
        self.safe: list[Term] = []  # for each value that is left, the term that says a form keeps it
        while self._sweep():
            pass

    def _sweep(self) -> bool:
        """Try to drop each value once, and say whether any was dropped."""
        self.safe, before = [], len(self.steps)
        for p, v in list(_droppable(self.target, self.box)):
            if v in self.box[p]:
                answer = _dropping(self.question, self.target, self.box, p, v)
                if answer.counterexample is None:
                    self.safe.append(any_of(answer.instances))
                else:
                    self._hear(values_at(self.question.space.any_form, answer.counterexample))
        return len(self.steps) > before

    def _hear(self, form: dict[str, str]) -> None:
        """Drop each value that no remaining parser of the form has."""
        lost = self._hearing.lost(self.box, form, list(_droppable(self.target, self.box)))
        if not lost or not self.question.space.generates(self.target, form):
            raise Disagreement(f"“{spell(form)}” was to drop a value for {show(self.target)}, and does not.")
        self.steps.append((self.box, form, lost))
        self.box = without(self.box, lost)
        now_set = [p for p in dict(lost) if len(self.box[p]) == 1]
        self.order += now_set
        changes = [f"sets {p}={self.target[p]}" for p in now_set]
        changes += [f"drops {p}={v}" for p, v in lost if p not in now_set]
        self.events.append(Event(spell(form), self.question.gloss(form) + ", ".join(changes)))

    def failure(self) -> Finding | None:
        """The refutation, if a grammar that is no goal is left."""
        question, target = self.question, self.question.target.changed(self.target)
        grammar, inside = _member(question, self.box)
        unknown = question.space.any_grammar
        wrong = Constraints(question.budget, "olfo-left", inside, question.wrong(grammar, target))
        point = wrong.solve(unknown.variables)
        if point is None:
            return None
        self._confirm()
        left = values_at(unknown, point) | _settings(self.box)
        form, how = question.shown_wrong(self.target, left)
        unset = [p for p, values in self.box.items() if len(values) > 1]
        shown = ", ".join([*unset[:8], "…"] if len(unset) > 8 else unset)
        reason = (
            "No form of the target drops another value, so the learner is stuck with "
            f"{count(len(unset), 'parameter')} unset: {shown}. "
            f"Two of the grammars that remain are shown. One {how}."
        )
        return Finding(
            "the natural-class condition, by z3: one target stalls, which a separate query confirms",
            Counterexample(self.target, self.events, [self.target, left], reason, form),
        )

    def _confirm(self) -> None:
        """Confirm in fresh, simpler queries that each drop is forced, and that no form forces another."""
        question, checks = self.question, []
        for number, (box, form, lost) in enumerate(self.steps, 1):
            grammar, inside = _member(question, box)
            parses = inside & question.generates(grammar, question.space.any_form.changed(form))
            checks.append((f"olfo-input-{number}", parses & any_of(grammar[p] == v for p, v in lost)))
        heard = question.generates(question.target.changed(self.target), question.space.any_form)
        for name, term in [*checks, ("olfo-stuck", heard & ~all_of(self.safe))]:
            if Constraints(question.budget, name, term).solve(evidence=True) is not None:
                raise Disagreement(f"the OLFO's run on {show(self.target)} fails the check {name}.")
