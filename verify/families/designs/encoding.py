"""The question for z3: does some run of the design, for some target of a listed space, end wrongly?

A run ends wrongly if no goal remains, or if some *survivor* is not a goal. The target and the survivor are
each a choice of one value for every parameter. A set of grammars, such as those in whose language a cue
occurs, is a decision diagram over those values, so a regular space gives a short formula.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from learnability.learners.designs.stages import Case, Rule, inside
from learnability.spaces.bits import Mask
from learnability.verify.families.designs.paths import Paths
from learnability.verify.families.designs.steps import RunEncoding, Values
from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.cardinality import declare_exclusive
from learnability.verify.smt.diagrams import decision_diagram
from learnability.verify.smt.queries import Query
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, iff, implies, negated


class Encoding:
    """A query whose models are the runs of a design that end wrongly.

    Check it under `among` or `is_target` to say which targets are in question. Each method that returns a
    string returns the term that says what its docstring states.
    """

    def __init__(self, query: Query, paths: Paths):
        self.query, self.abbreviate = query, Abbreviations(query)
        self.space, self.goals = paths.goals.space, paths.goals
        self.target, self.survivor = self._grammar("target"), self._grammar("survivor")
        present = cache(lambda cue: self.among(paths.occurrence.present(cue)))

        def occurs(case: Case, rule: Rule) -> str:
            if case.quicker_than(rule):
                return self.among(paths.occurrence.enabled(case)[rule])
            return present(rule.cue)

        self.steps = RunEncoding(self.abbreviate, self.space.parameters, paths.stages, occurs)
        goal = self._goal_terms(self.goals.accept_supersets)
        query.require(any_of([negated(self._goal_remains(goal)), self._wrong_survivor(goal)]))

    def among(self, grammars: Mask) -> str:
        """The target is one of these."""
        return self._some([TRUE if g else FALSE for g in grammars.tolist()], self.target)

    def is_target(self, g: int) -> str:
        """The target is this one."""
        return all_of(self.target[p][value] for p, value in self.space.grammar(g).items())

    def found(self) -> tuple[int, list[Rule]]:
        """The target and the branches that fire, in the solver's last model."""
        value = self.query.value
        grammar = {
            p: v for p, symbols in self.target.items() for v, symbol in symbols.items() if value(symbol)
        }
        return self.space.index(grammar), [rule for rule, fired in self.steps.fired.items() if value(fired)]

    def _grammar(self, role: str) -> Values:
        """Declare an unknown grammar, with exactly one value of each parameter."""
        grammar = {
            parameter: {value: f"{role}{p}_{v}" for v, value in enumerate(values)}
            for p, (parameter, values) in enumerate(self.space.parameters.items())
        }
        self.query.require(
            *[declare_exclusive(self.abbreviate, list(symbols.values())) for symbols in grammar.values()]
        )
        return grammar

    def _goal_remains(self, goal: Sequence[str]) -> str:
        """The target remains, or another goal does. A competition never removes a goal."""
        leaves = [[term] for term in goal]
        candidates = np.flatnonzero([term != FALSE for term in goal])
        for rule, fired in self.steps.fired.items():
            for region in rule.removes:
                for g in candidates[inside(self.space, region, candidates)].tolist():
                    leaves[g].append(negated(fired))
        consistent = [any_of(values.values()) for values in self.steps.open.values()]
        other = self._some([self.abbreviate(all_of(leaf)) for leaf in leaves], self.steps.open)
        return any_of([self.steps.remains(self.target), all_of([*consistent, other])])

    def _wrong_survivor(self, goal: Sequence[str]) -> str:
        """A legal grammar remains, outlasts any competition, and is neither the target nor another goal."""
        survivor, competed = self.survivor, self.steps.competed
        same = all_of(
            iff(symbol, survivor[p][v]) for p in self.target for v, symbol in self.target[p].items()
        )
        covers = TRUE if competed == FALSE else self._some(self._consistent_terms(), survivor)
        legal = self._some([TRUE] * len(self.space), survivor)
        right = any_of([same, self._some(goal, survivor)])
        return all_of([legal, self.steps.remains(survivor), implies(competed, covers), negated(right)])

    def _goal_terms(self, supersets: bool) -> list[str]:
        """For each grammar, that the target has its language or, with `supersets`, part of its language.

        Where only the grammar itself could be such a target, the term is false: callers cover that case.
        """
        space = self.space
        members = space.by_language(range(len(space)))
        below = [[language] if len(grammars) > 1 else [] for language, grammars in enumerate(members)]
        if supersets:
            for language, above in enumerate(self.goals.above):
                for larger in above[above != language].tolist():
                    below[larger].append(language)
        speaks = cache(lambda language: self.abbreviate(any_of(map(self.is_target, members[language]))))
        terms = [self.abbreviate(any_of(map(speaks, languages))) for languages in below]
        return [terms[language] for language in space.language_of.tolist()]

    def _consistent_terms(self) -> list[str]:
        """For each grammar, that it generates all that is heard from the target, and so never loses."""
        space = self.space
        if not space.has_gaps:
            return self._goal_terms(supersets=True)
        below: list[list[str]] = [[] for _ in space.language_grammar]
        for sample, languages in enumerate(self.goals.consistent):
            members = np.flatnonzero(space.sample_of == sample).tolist()
            is_heard = self.abbreviate(any_of(map(self.is_target, members)))
            for language in languages.tolist():
                below[language].append(is_heard)
        terms = [self.abbreviate(any_of(samples)) for samples in below]
        return [terms[language] for language in space.language_of.tolist()]

    def _some(self, leaves: Sequence[str], allowed: Values) -> str:
        """Some legal grammar has a true leaf and only allowed values. Each parameter must allow a value."""
        tests = [list(values.values()) for values in allowed.values()]

        def branch(parameter: int, children: list[str]) -> str:
            return self.abbreviate(any_of(map(all_of, zip(tests[parameter], children, strict=True))))

        return decision_diagram(self.space.settings, list(map(len, tests)), leaves, FALSE, branch)
