"""Cue designs on a symbolic space.

A flag stands for "the target shows this cue". First each step is decided alone: for the targets that meet
its `when`, does some branch fire, and does each that can fire keep the target? Those lemmas are facts about
the target and the flags, so they hold however the step is reached. Then one query follows the whole design,
with a few gates for each branch, and asks for a run that ends wrongly. If the lemmas do not suffice, that
run's flags are checked against its target, and corrected until the run is real or there is none.
"""

from collections.abc import Sequence
from itertools import count as counter

from learnability.learners.designs import Design
from learnability.learners.designs.stages import Case, Rule, Stage
from learnability.spaces.symbolic.terms import Choices, Term, Variable, all_of, any_of, implies, when
from learnability.verify.core.results import count
from learnability.verify.engines.symbolic.exists_forall import witness
from learnability.verify.engines.symbolic.question import Finding, Question, read
from learnability.verify.engines.symbolic.solving import Constraints, Point, holds
from learnability.verify.families.designs.steps import RunEncoding
from learnability.verify.families.designs.symbolic_cues import Sightings, tokens
from learnability.verify.families.designs.symbolic_runs import replayed, route, spares, survivor, within
from learnability.verify.smt.abbreviations import Abbreviations

EMPTY = Term((Variable("failure", "no grammar remains", 2), 1))


def stages_of(question: Question, design: Design) -> tuple[Stage, ...]:
    """The steps, checked against the space."""
    space = question.space
    return design.stages(
        question.values, [token for position in tokens(space.any_form) for token in position]
    )


def settle(question: Question, stages: Sequence[Stage]) -> Finding:
    """Look for a target and an order of inputs on which the design ends wrongly."""
    sightings = Sightings(question, (cue for stage in stages for case in stage.cases for cue in case.cues))
    lemmas: list[Term] = []
    decided = 0
    for number, stage in enumerate(stages, 1):
        with question.effort.attempt(0.1):
            outcomes = [_decide(question, sightings, number, stage, case, lemmas) for case in stage.cases]
            decided += all(outcomes)
    runs = Runs(question, sightings, stages, lemmas)
    while (point := runs.wrong.solve(runs.variables, evidence=True)) is not None:
        if not (facts := runs.corrections(point)):
            failure = replayed(
                question, sightings, read(question.target, point), route(stages, runs.rules(point))
            )
            return Finding(
                "z3 found a run that ends wrongly, and separate queries confirm each step", failure
            )
        runs.wrong.require(*facts)
    return Finding(f"z3: no run ends wrongly; {decided} of {count(len(stages), 'step')} had a lemma")


def _enabled(sightings: Sightings, case: Case) -> list[Term]:
    """When each branch may fire."""
    watching = {
        rule: sightings.flag(rule.cue) if rule.kind == "seen" else ~sightings.flag(rule.cue)
        for rule in case.rules
        if rule.cue
    }
    return [watching.get(rule, ~any_of(watching.values())) for rule in case.rules]


def _decide(
    question: Question, sightings: Sightings, number: int, stage: Stage, case: Case, lemmas: list[Term]
) -> bool:
    """Add to `lemmas` those that hold of one case of a step, and say whether all do."""
    target, enabled = question.target, _enabled(sightings, case)
    applies = any_of(within(target, region) for region in stage.when) & within(target, case.when)
    claims = [implies(e, spares(target, [rule])) for e, rule in zip(enabled, case.rules, strict=True)]
    definitions = map(sightings.definition, case.cues)
    step = Constraints(question.effort, f"design-step-{number}", question.asked, applies, *definitions)
    unknowns = target.variables + [v for cue in case.cues for v in sightings.flag(cue).variables]
    before = len(lemmas)
    for claim in [*claims, any_of(enabled)]:
        while point := step.solve(unknowns, ~claim, evidence=True):
            if not (facts := sightings.corrections(case.cues, point)):
                break
            step.require(*facts)
        else:
            lemmas.append(implies(applies, claim))
    return len(lemmas) - before == len(claims) + 1


class Runs:
    """Every run of a design that ends wrongly: with a wrong grammar or, if `EMPTY` holds, with none."""

    def __init__(self, question: Question, sightings: Sightings, stages: Sequence[Stage], lemmas: list[Term]):
        self.question, self.sightings, self.stages, self.guesses = question, sightings, stages, counter()
        self.wrong = wrong = Constraints(question.effort, "design-run", question.asked, *lemmas)
        steps = RunEncoding(
            Abbreviations(wrong.query), question.values, stages, lambda c: wrong.written(sightings.flag(c))
        )
        self.fired = {rule: wrong.adopted(symbol) for rule, symbol in steps.fired.items()}
        self.open = {p: {v: wrong.adopted(symbol) for v, symbol in steps.open[p].items()} for p in steps.open}
        self.competed, self.other = wrong.adopted(steps.competed), question.grammar("other")
        stray = self.remains(self.other) & question.wrong(self.other, question.target)
        wrong.require(when(EMPTY, ~self.remains(question.target), stray))
        flags = [sightings.flag(rule.cue) for rule in self.fired if rule.cue]
        self.variables = question.target.variables + self.other.variables
        self.variables += [
            v for term in (EMPTY, self.competed, *flags, *self.fired.values()) for v in term.variables
        ]

    def remains(self, grammar: Choices) -> Term:
        """No branch that fired has ruled the grammar out."""
        spared = (implies(fires, spares(grammar, [rule])) for rule, fires in self.fired.items())
        return self.question.legal(grammar) & all_of(spared)

    def rules(self, point: Point) -> list[Rule]:
        """The branches that fire in one run."""
        return [rule for rule, fires in self.fired.items() if holds(fires, point)]

    def corrections(self, point: Point) -> list[Term]:
        """True facts that rule a point out. There are none if it is a run that ends wrongly."""
        cues = [cue for _, case, _ in route(self.stages, self.rules(point)) if case for cue in case.cues]
        if facts := self.sightings.corrections(cues, point):
            return facts
        return self._survivors(point) if holds(EMPTY, point) else self._outcompeted(point)

    def _loses(self, grammar: Choices, form: Choices) -> Term:
        generates = self.question.generates
        return self.competed & generates(self.question.target, form) & ~generates(grammar, form)

    def _outcompeted(self, point: Point) -> list[Term]:
        """If a competition would drop the wrong grammar, that those which remain do not lose in that way."""
        if not holds(self.competed, point):
            return []
        form = self.question.form("lost")
        loses = self._loses(self.other, form)
        found = Constraints(self.question.effort, "competition", loses).solve(form.variables, at=point)
        return [] if found is None else [EMPTY | ~loses.substitute(witness(loses, [form], found))]

    def _survivors(self, point: Point) -> list[Term]:
        """If a grammar does remain, that it and others like it cannot when none is to."""
        target = self.question.target
        found = survivor(self.question, read(target, point), self.rules(point), holds(self.competed, point))
        if found is None:
            return []
        kept = {p: any_of((target[p] == v) & is_open for v, is_open in self.open[p].items()) for p in target}
        guesses = [
            target.changed(found),
            target.changed({p: when(kept[p], target[p], found[p]) for p in target}),
        ]
        return [
            ~EMPTY
            | ~self.remains(guess)
            | self._loses(guess, self.question.form(f"lost {next(self.guesses)}"))
            for guess in guesses
        ]
