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
from learnability.verify.core.text import count
from learnability.verify.engines.symbolic.exists_forall import skolem_functions
from learnability.verify.engines.symbolic.question import Finding, Question, values_at
from learnability.verify.engines.symbolic.solving import Constraints, Point, Undecided, holds
from learnability.verify.families.designs.steps import RunEncoding
from learnability.verify.families.designs.symbolic_cues import SymbolicCueOccurrence, tokens
from learnability.verify.families.designs.symbolic_runs import replayed, route, spares, survivor, within
from learnability.verify.smt.abbreviations import Abbreviations

EMPTY = Term((Variable("failure", "no grammar remains", 2), 1))  # the run ends with no grammar


def stages_of(question: Question, design: Design) -> tuple[Stage, ...]:
    """The design's steps, checked against the space's values and tokens."""
    space = question.space
    return design.stages(
        question.values, [token for position in tokens(space.any_form) for token in position]
    )


def require_even_races(stages: Sequence[Stage]) -> None:
    """Raise `Undecided` if thresholds decide a race, which the flags of the cues do not show."""
    for stage in stages:
        if any(case.quicker_than(rule) for case in stage.cases for rule in case.rules):
            raise Undecided(
                f"the seen branches of “{stage.name}” differ in at_least, "
                "which the symbolic methods do not follow"
            )


def settle(question: Question, stages: Sequence[Stage]) -> Finding:
    """Look for a target and an order of inputs on which the design ends wrongly."""
    require_even_races(stages)
    occurrence = SymbolicCueOccurrence(
        question, (cue for stage in stages for case in stage.cases for cue in case.cues)
    )
    lemmas: list[Term] = []
    decided = 0
    for number, stage in enumerate(stages, 1):
        with question.budget.attempt(0.1):
            outcomes = [
                _prove_lemmas(question, occurrence, number, stage, case, lemmas) for case in stage.cases
            ]
            decided += all(outcomes)
    runs = WrongRuns(question, occurrence, stages, lemmas)
    while (point := runs.wrong.solve(runs.variables, evidence=True)) is not None:
        if not (facts := runs.corrections(point)):
            failure = replayed(
                question, occurrence, values_at(question.target, point), route(stages, runs.rules(point))
            )
            return Finding(
                "z3 found a run that ends wrongly, and separate queries confirm each step", failure
            )
        runs.wrong.require(*facts)
    return Finding(f"z3: no run ends wrongly; {decided} of {count(len(stages), 'step')} had a lemma")


def _enabled(occurrence: SymbolicCueOccurrence, case: Case) -> list[Term]:
    """For each branch, the term over the cues' flags that says that it may fire."""
    watching = {
        rule: occurrence.flag(rule.cue) if rule.kind == "seen" else ~occurrence.flag(rule.cue)
        for rule in case.rules
        if rule.cue
    }
    return [watching.get(rule, ~any_of(watching.values())) for rule in case.rules]


def _prove_lemmas(
    question: Question,
    occurrence: SymbolicCueOccurrence,
    number: int,
    stage: Stage,
    case: Case,
    lemmas: list[Term],
) -> bool:
    """Add to `lemmas` those that hold of one case of a step, and say whether all do."""
    target, enabled = question.target, _enabled(occurrence, case)
    applies = any_of(within(target, region) for region in stage.when) & within(target, case.when)
    claims = [implies(e, spares(target, [rule])) for e, rule in zip(enabled, case.rules, strict=True)]
    definitions = map(occurrence.definition, case.cues)
    step = Constraints(question.budget, f"design-step-{number}", question.asked, applies, *definitions)
    unknowns = target.variables + [v for cue in case.cues for v in occurrence.flag(cue).variables]
    before = len(lemmas)
    for claim in [*claims, any_of(enabled)]:
        while point := step.solve(unknowns, ~claim, evidence=True):
            if not (facts := occurrence.corrections(case.cues, point)):
                break  # the flags are right, so the claim is false
            step.require(*facts)
        else:
            lemmas.append(implies(applies, claim))
    return len(lemmas) - before == len(claims) + 1


class WrongRuns:
    """A query, `wrong`, whose solutions include every run of a design that ends wrongly.

    Such a run leaves the wrong grammar `other` or, if `EMPTY` holds, no grammar. A solution may be spurious,
    and `corrections` then refines the query.
    """

    def __init__(
        self,
        question: Question,
        occurrence: SymbolicCueOccurrence,
        stages: Sequence[Stage],
        lemmas: list[Term],
    ):
        self.question, self.occurrence, self.stages = question, occurrence, stages
        self.guesses = counter()  # numbers the unknown forms that corrections bring in
        self.wrong = wrong = Constraints(question.budget, "design-run", question.asked, *lemmas)

        def occurs(_: Case, rule: Rule) -> str:
            assert rule.cue
            return wrong.encode(occurrence.flag(rule.cue))

        steps = RunEncoding(Abbreviations(wrong.query), question.values, stages, occurs)
        self.fired = {rule: wrong.adopt(symbol) for rule, symbol in steps.fired.items()}
        self.open = {p: {v: wrong.adopt(symbol) for v, symbol in steps.open[p].items()} for p in steps.open}
        self.competed, self.other = wrong.adopt(steps.competed), question.grammar("other")
        stray = self.remains(self.other) & question.wrong(self.other, question.target)
        wrong.require(when(EMPTY, ~self.remains(question.target), stray))
        flags = [occurrence.flag(rule.cue) for rule in self.fired if rule.cue]
        self.variables = question.target.variables + self.other.variables
        self.variables += [
            v for term in (EMPTY, self.competed, *flags, *self.fired.values()) for v in term.variables
        ]

    def remains(self, grammar: Choices) -> Term:
        """The term that says that the grammar is legal, and that no branch that fired has ruled it out."""
        spared = (implies(fires, spares(grammar, [rule])) for rule, fires in self.fired.items())
        return self.question.legal(grammar) & all_of(spared)

    def rules(self, point: Point) -> list[Rule]:
        """The branches that fire in one run."""
        return [rule for rule, fires in self.fired.items() if holds(fires, point)]

    def corrections(self, point: Point) -> list[Term]:
        """True facts that rule a point out. There are none if it is a run that ends wrongly."""
        cues = [cue for _, case, _ in route(self.stages, self.rules(point)) if case for cue in case.cues]
        if facts := self.occurrence.corrections(cues, point):
            return facts
        return self._correct_emptiness(point) if holds(EMPTY, point) else self._correct_competition(point)

    def _loses(self, grammar: Choices, form: Choices) -> Term:
        """The term that says that this form of the target drops the grammar from a competition."""
        generates = self.question.generates
        return self.competed & generates(self.question.target, form) & ~generates(grammar, form)

    def _correct_competition(self, point: Point) -> list[Term]:
        """Correct a point whose wrong grammar would lose the competition.

        The fact is that a wrong grammar that is left does not lose on a form like the one that drops this.
        """
        if not holds(self.competed, point):
            return []
        form = self.question.form("lost")
        loses = self._loses(self.other, form)
        found = Constraints(self.question.budget, "competition", loses).solve(form.variables, at=point)
        return [] if found is None else [EMPTY | ~loses.substitute(skolem_functions(loses, [form], found))]

    def _correct_emptiness(self, point: Point) -> list[Term]:
        """Correct a point that says that no grammar remains, if in truth one does.

        The facts are that under `EMPTY` two guesses at a survivor are each ruled out or lose the competition:
        the grammar that was found, and the target with that grammar's values wherever its own are closed.
        """
        target = self.question.target
        found = survivor(
            self.question, values_at(target, point), self.rules(point), holds(self.competed, point)
        )
        if found is None:
            return []
        kept = {p: any_of((target[p] == v) & is_open for v, is_open in self.open[p].items()) for p in target}
        guesses = [
            target.changed(found),
            target.changed({p: when(kept[p], target[p], found[p]) for p in target}),
        ]
        facts = []
        for guess in guesses:
            form = self.question.form(f"lost {next(self.guesses)}")
            facts.append(~EMPTY | ~self.remains(guess) | self._loses(guess, form))
        return facts
