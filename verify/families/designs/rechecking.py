"""Checks that a saved counterexample is a run of a cue design that ends with a wrong grammar, or with none.

A counterexample gives the inputs that fire cues, and not which branches fire. Where branches race, several
routes through the design fit those inputs, and one of them must end as stated.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.running import compete
from learnability.learners.designs.stages import Case, Knowledge, Rule, Stage, meet
from learnability.spaces.bits import Indices
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample
from learnability.verify.engines.symbolic.question import Question, point_of
from learnability.verify.engines.symbolic.solving import Constraints, holds
from learnability.verify.families.designs.occurrence import occurrence_of
from learnability.verify.families.designs.symbolic import require_even_races, stages_of
from learnability.verify.families.designs.symbolic_cues import SymbolicCueOccurrence
from learnability.verify.families.designs.symbolic_runs import keeps_a_goal, may_fire, spares, survivor
from learnability.verify.families.rechecking import (
    inputs,
    numbers,
    require,
    require_difference,
    require_symbolic_difference,
)


@dataclass(frozen=True)
class Route:
    """The branches that have fired so far, and the inputs that they have not used."""

    fired: tuple[tuple[Stage, Rule], ...]
    unused: Sequence[str]
    next_stage: Stage | None  # None once the steps have run out
    finished: bool  # whether no further branch can fire

    @property
    def rules(self) -> list[Rule]:
        """The branches, in order."""
        return [rule for _, rule in self.fired]

    @property
    def competes(self) -> bool:
        """Whether a competition comes next."""
        return self.next_stage is not None and self.next_stage.compete


def recheck_counterexample(problem: Problem[Design], stated: Counterexample) -> None:
    """Replay the run on a listed space."""
    space, design = problem.space, problem.learner
    stages, occurrence = design.on(space), occurrence_of(design, space)
    target, ends = space.index(stated.target), numbers(space, stated.ends)
    goals = problem.goals(target)

    def enabled(case: Case) -> list[Rule]:
        return [rule for rule, targets in occurrence.enabled(case).items() if targets[target]]

    def fits(route: Route) -> bool:
        remaining, wrong_step = np.arange(len(space)), None
        for stage, rule in route.fired:
            remaining = remaining[occurrence.spared(rule)[remaining]]
            if wrong_step is None and not goals[remaining].any():
                wrong_step = stage
        if len(remaining) and not route.finished:
            return False
        if route.next_stage is not None and route.competes and len(remaining):
            remaining = _competition(problem, route.next_stage, remaining, route.unused, target)
        elif route.unused:
            return False
        return np.array_equal(remaining, ends) and _blames(stated, stages, wrong_step or route.next_stage)

    routes = _routes(stages, inputs(stated), enabled, lambda rule: bool(occurrence.spared(rule)[ends].all()))
    require(stated.start is None, "a design has no start")
    _require_route(stated, filter(fits, routes))
    require(not len(ends) or not goals[ends].all(), "it ends among goals")
    require_difference(space, target, stated.form, ends[~goals[ends]])


def _competition(
    problem: Problem[Design], stage: Stage, rivals: Indices, forms: Sequence[str], target: int
) -> Indices:
    """The grammars that survive a competition on some forms, and then on all that can be heard."""
    heard = [*forms, *problem.space.heard_witnesses(target)]
    *_, last = compete(problem.space, replace(stage, wait=len(heard)), rivals, iter(heard))
    return last.holds


def recheck_symbolic_counterexample(question: Question, design: Design, stated: Counterexample) -> None:
    """Replay the run with z3. The stated ends are a sample of the grammars that remain."""
    space, target, stages = question.space, stated.target, stages_of(question, design)
    require_even_races(stages)
    occurrence = SymbolicCueOccurrence(
        question, (cue for stage in stages for case in stage.cases for cue in case.cues)
    )

    def enabled(case: Case) -> list[Rule]:
        return [rule for rule in case.rules if may_fire(occurrence, case, target, [rule])]

    def spares_ends(rule: Rule) -> bool:
        spared = spares(space.any_grammar, [rule])
        return all(holds(spared, point_of(space.any_grammar, end)) for end in stated.ends)

    def outcompeted(end: dict[str, str]) -> bool:
        heard = question.generates(question.target.changed(target), space.any_form)
        parsed = question.generates(space.any_grammar.changed(end), space.any_form)
        return Constraints(question.budget, "competition", heard & ~parsed).solve() is not None

    def fits(route: Route) -> bool:
        if not route.finished or route.unused:
            return False
        if route.competes and any(map(outcompeted, stated.ends)):
            return False
        if not stated.ends and survivor(question, target, route.rules, route.competes) is not None:
            return False
        rules = route.rules
        wrong_steps = (
            stage
            for k, (stage, _) in enumerate(route.fired, 1)
            if not keeps_a_goal(question, target, rules[:k])
        )
        return _blames(stated, stages, next(wrong_steps, route.next_stage))

    require(stated.start is None, "a design has no start")
    routes = _routes(stages, inputs(stated), enabled, spares_ends)
    _require_route(stated, filter(fits, routes))
    if stated.ends or stated.form is not None:
        require_symbolic_difference(question, stated)


def _require_route(stated: Counterexample, fitting: Iterator[Route]) -> None:
    """Require a route that ends as stated, and that makes the moves which the run and the reason tell of."""
    told = [move for event in stated.run for move in _moves(event.event)]
    fault = "its inputs do not lead through its step to its end"
    for route in fitting:
        made = [move for rule in route.rules for move in _moves(rule.effect)]
        later = iter(made)  # so that the moves are told in order, and each at most once
        if all(move in later for move in told) and set(_moves(stated.reason)) <= set(made):
            return
        fault = "it tells of a move that the design does not make"
    require(False, fault)


def _moves(text: str) -> list[str]:
    """Each "sets" and "rules out" in a text, with its values. Quoted names, cues and forms are left out."""
    return re.findall(r"\b(?:sets|rules out) [^=]+=\S*[^\s,.]", re.sub("“.*?”", "", text))


def _routes(
    stages: Sequence[Stage],
    forms: Sequence[str],
    enabled: Callable[[Case], list[Rule]],
    spares_ends: Callable[[Rule], bool],
) -> Iterator[Route]:
    """Every route that the inputs allow and that keeps the stated ends, finished or not, depth first."""
    nothing = np.empty(0, np.intp)  # routes depend on the settings alone, so no grammars are tracked
    pending = [(0, Knowledge({}, nothing), Route((), forms, None, False))]
    while pending:
        first, known, route = pending.pop()
        position = next((k for k in range(first, len(stages)) if known.takes(stages[k])), len(stages))
        stage = stages[position] if position < len(stages) else None
        case = None if stage is None else known.case(stage)
        rules = [] if case is None else enabled(case)
        yield replace(route, next_stage=stage, finished=not rules)
        for rule in filter(spares_ends, reversed(rules)):
            if stage is not None and (used := _inputs_to_fire(rule, route.unused)) is not None:
                longer = replace(route, fired=(*route.fired, (stage, rule)), unused=route.unused[used:])
                pending.append((position + 1, Knowledge(meet(known.settings, rule.keeps), nothing), longer))


def _inputs_to_fire(rule: Rule, forms: Sequence[str]) -> int | None:
    """How many of the forms a branch must hear before it fires, or None if too few show its cue."""
    if rule.cue is None or rule.kind != "seen":
        return 0
    hears = rule.cue.listener()
    showings = (heard for heard, form in enumerate(forms, 1) if hears(form))
    return next(islice(showings, rule.at_least - 1, None), None)


def _blames(stated: Counterexample, stages: Sequence[Stage], wrong_step: Stage | None) -> bool:
    """Whether the counterexample names this step. For the end of the design, it names none of its steps."""
    if wrong_step is None:
        return stated.step is not None and all(stated.step != stage.name for stage in stages)
    return stated.step == wrong_step.name
