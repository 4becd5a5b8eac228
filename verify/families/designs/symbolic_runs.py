"""One run of a cue design on one target of a symbolic space, checked step by step and told as a story."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from learnability.learners.designs.checking import END
from learnability.learners.designs.stages import Case, Knowledge, Region, Rule, Stage, meet
from learnability.spaces.errors import Disagreement
from learnability.spaces.grammars import Grammar, show
from learnability.spaces.symbolic.space import spell
from learnability.spaces.symbolic.terms import Choices, Term, all_of, any_of
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.engines.symbolic.exists_forall import for_all_exists
from learnability.verify.engines.symbolic.question import Question, point_of, values_at
from learnability.verify.engines.symbolic.solving import holds
from learnability.verify.families.designs.symbolic_cues import SymbolicCueOccurrence

Route: TypeAlias = Iterator[tuple[Stage, Case | None, Rule | None]]


def route(stages: Sequence[Stage], fired: Collection[Rule]) -> Route:
    """The steps that the learner takes if these branches fire. It ends at the first in which none does."""
    known = Knowledge({}, np.empty(0, np.intp))
    for stage in stages:
        if known.takes(stage):
            case = known.case(stage)
            rule = next((rule for rule in (case.rules if case else ()) if rule in fired), None)
            yield stage, case, rule
            if rule is None:
                return
            known = Knowledge(meet(known.settings, rule.keeps), known.remaining)


def within(grammar: Choices, region: Region) -> Term:
    """The term that says that the grammar is in the region."""
    return all_of(grammar[p].among(*sorted(values)) for p, values in region.items())


def spares(grammar: Choices, rules: Iterable[Rule]) -> Term:
    """The term that says that none of these branches rules the grammar out."""
    return all_of(
        within(grammar, r.keeps) & ~any_of(within(grammar, out) for out in r.removes) for r in rules
    )


def _flawless(question: Question, name: str, premise: Term, flaw: Term) -> dict[str, str] | None:
    """Find a legal grammar that meets the premise, and for which no form makes `flaw` true."""
    grammar, legal = question.space.any_grammar, question.space.legal
    found = for_all_exists(
        question.budget, name, grammar.variables, legal & premise, question.form("flaw"), flaw
    )
    return None if found.counterexample is None else values_at(grammar, found.counterexample)


def survivor(
    question: Question, target: Grammar, rules: Sequence[Rule], competed: bool, wrong: bool = False
) -> Grammar | None:
    """A grammar that is left after these branches and any competition; with `wrong`, one that is no goal."""
    grammar, known, form = question.space.any_grammar, question.target.changed(target), question.form("flaw")
    premise = spares(grammar, rules)
    if wrong:
        premise &= question.wrong(grammar, known)
    loses = question.generates(known, form) & ~question.generates(grammar, form) & competed
    return _flawless(question, "design-nothing-remains", premise, loses)


def keeps_a_goal(question: Question, target: Grammar, rules: Sequence[Rule]) -> bool:
    """Whether some goal is left once these branches have fired."""
    grammar = question.space.any_grammar
    if holds(spares(grammar, rules), point_of(grammar, target)):
        return True
    wrong = question.wrong(grammar, question.target.changed(target))
    flaw = wrong.substitute(question.form("flaw").substitution_for(question.difference))
    return _flawless(question, "design-no-goal-remains", spares(grammar, rules), flaw) is not None


def replayed(
    question: Question, occurrence: SymbolicCueOccurrence, target: Grammar, steps: Route
) -> Counterexample:
    """Follow a route with the learner's own way of matching cues, and say what goes wrong."""
    events, rules = list[Event](), list[Rule]()
    step, ending, competed = END, "The steps run out", False
    lost = None  # the step that rules out the last goal
    for stage, case, rule in steps:
        if case is None or rule is None:
            _check(case is None or not may_fire(occurrence, case, target, case.rules), target, stage)
            step, competed = stage.name, stage.compete
            if competed:
                ending = f"The competition at “{step}” ends"
            else:
                ending = f"“{step}” finds no cue, so the run ends"
            break
        events += _events(question, occurrence, stage, case, rule, target)
        rules.append(rule)
        if lost is None and not keeps_a_goal(question, target, rules):
            lost = stage.name
    if lost is not None:
        step, ending = lost, f"“{lost}” rules out the last goal, and the run ends"
    if (left := survivor(question, target, rules, competed, wrong=True)) is None:
        _check(survivor(question, target, rules, competed) is None, target, None)
        return Counterexample(target, events, [], f"{ending} with no grammar left.", step=step)
    form, how = question.shown_wrong(target, left)
    reason = f"{ending} with a wrong grammar among those left. It {how}."
    return Counterexample(target, events, [left], reason, form, step=step)


def may_fire(occurrence: SymbolicCueOccurrence, case: Case, target: Grammar, rules: Iterable[Rule]) -> bool:
    """Whether any of these branches is enabled."""

    def enabled(rule: Rule) -> bool:
        if rule.cue is None:
            return not any(enabled(other) for other in case.rules if other.cue)
        return occurrence.absent(rule.cue, target) == (rule.kind == "unseen")

    return any(map(enabled, rules))


def _events(
    question: Question,
    occurrence: SymbolicCueOccurrence,
    stage: Stage,
    case: Case,
    rule: Rule,
    target: Grammar,
) -> list[Event]:
    """The events of a step in which this branch fires, checked against the target."""
    if rule.cue is None or rule.kind == "unseen":
        _check(may_fire(occurrence, case, target, [rule]), target, stage)
        grounds = rule.grounds if rule.cue else "no other branch fires"
        return [Event(None, f"at “{stage.name}”, {grounds}, so {rule.effect}")]
    forms, hears = (occurrence.example(rule.cue, target) or []) * rule.at_least, rule.cue.listener()
    shown = [hears(spell(form)) for form in forms]
    _check(any(shown) and all(question.space.generates(target, form) for form in forms), target, stage)
    words = ["notes it"] * (len(forms) - 1) + [f"at “{stage.name}”, {rule.grounds}, so {rule.effect}"]
    return [Event(spell(form), question.gloss(form) + text) for form, text in zip(forms, words, strict=True)]


def _check(agrees: bool, target: Grammar, stage: Stage | None) -> None:
    if not agrees:
        place = stage.name if stage else END
        raise Disagreement(f"the solver's run on {show(target)} does not replay at “{place}”.")
