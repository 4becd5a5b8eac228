"""The question for z3: does some run of the design, for some target of a listed space, end wrongly?

A run ends wrongly if no goal remains, or if some *survivor* is not a goal. The target and the survivor are
each a choice of one value for every parameter. A set of grammars, such as those in whose language a cue
occurs, is a decision diagram over those values, so a regular space gives a short formula.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from learnability.learners.designs.stages import Rule, inside
from learnability.spaces.bits import Indices, Mask
from learnability.verify.families.designs.paths import Paths
from learnability.verify.families.designs.steps import Names, Steps, Values
from learnability.verify.smt.queries import Query
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, iff, implies, negated


class Encoding:
    """Asserts that the run ends wrongly. Say which targets are in question with `among`."""

    def __init__(self, query: Query, paths: Paths):
        self.query, self.name, self.space, self.goals = query, Names(query), paths.goals.space, paths.goals
        self.target, self.survivor = self._grammar("target"), self._grammar("survivor")
        occurs = cache(lambda cue: self.among(paths.occurrence.present(cue)))
        self.steps = Steps(self.name, self.space.parameters, paths.stages, occurs)
        goal = self._speaking(self.goals.accept_supersets)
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
        grammar = {
            parameter: {value: f"{role}{p}_{v}" for v, value in enumerate(values)}
            for p, (parameter, values) in enumerate(self.space.parameters.items())
        }
        self.query.require(*[self.name.at_most_one(list(symbols.values())) for symbols in grammar.values()])
        return grammar

    def _goal_remains(self, goal: Sequence[str]) -> str:
        """The target remains, or another goal does. A competition never removes a goal."""
        leaves, candidates = [[term] for term in goal], np.flatnonzero([term != FALSE for term in goal])
        for rule, fired in self.steps.fired.items():
            for region in rule.removes:
                for g in candidates[inside(self.space, region, candidates)].tolist():
                    leaves[g].append(negated(fired))
        consistent = [any_of(values.values()) for values in self.steps.open.values()]
        other = self._some([self.name(all_of(leaf)) for leaf in leaves], self.steps.open)
        return any_of([self.steps.remains(self.target), all_of([*consistent, other])])

    def _wrong_survivor(self, goal: Sequence[str]) -> str:
        """A legal grammar remains, outlasts any competition, and is neither the target nor another goal."""
        survivor, competed = self.survivor, self.steps.competed
        same = all_of(
            iff(symbol, survivor[p][v]) for p in self.target for v, symbol in self.target[p].items()
        )
        covers = TRUE if competed == FALSE else self._some(self._speaking(supersets=True), survivor)
        legal, right = (
            self._some([TRUE] * len(self.space), survivor),
            any_of([same, self._some(goal, survivor)]),
        )
        return all_of([legal, self.steps.remains(survivor), implies(competed, covers), negated(right)])

    def _speaking(self, supersets: bool) -> list[str]:
        """For each grammar: the target has its language, or part of it. False where only itself could."""
        space = self.space
        members = space.by_language(range(len(space)))
        below = [[language] * (len(grammars) > 1) for language, grammars in enumerate(members)]
        for language, above in enumerate(self.goals.above if supersets else []):
            for larger in above[above != language].tolist():
                below[larger].append(language)
        speaks = cache(lambda language: self.name(any_of(map(self.is_target, members[language]))))
        terms = [self.name(any_of(map(speaks, languages))) for languages in below]
        return [terms[language] for language in space.language_of.tolist()]

    def _some(self, leaves: Sequence[str], allowed: Values) -> str:
        """Some legal grammar has a true leaf and only allowed values. Each parameter must allow a value."""
        terms = {FALSE: 0}
        nodes: Indices = np.array([terms.setdefault(leaf, len(terms)) for leaf in leaves])
        rows = self.space.settings
        for p, values in reversed(list(enumerate(allowed.values()))):
            new = np.r_[True, (rows[1:, :p] != rows[:-1, :p]).any(axis=1)]
            children = np.zeros((new.sum(), len(values)), np.intp)
            children[np.cumsum(new) - 1, rows[:, p]] = nodes
            distinct, kind = np.unique(children, axis=0, return_inverse=True)
            named, tests = list(terms), list(values.values())
            made = [self._decision(tests, [named[child] for child in row]) for row in distinct.tolist()]
            nodes, rows = np.array([terms.setdefault(t, len(terms)) for t in made])[kind.ravel()], rows[new]
        return list(terms)[int(nodes[0])]

    def _decision(self, tests: Sequence[str], children: Sequence[str]) -> str:
        if len(set(children)) == 1:
            return children[0]
        return self.name(any_of(map(all_of, zip(tests, children, strict=True))))
