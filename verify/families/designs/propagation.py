"""Success and inputs of a whole design with finite waits.

A *cell* is a target in one situation of the learner. With finite waits, absence may be concluded of a cue
that is only rare, so there are more cells than in the limit. Chance flows from cell to cell, one step at a
time. A run stops counting when the design ends, when no branch can fire, or when no goal remains.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.stages import Case, Rule, Stage
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.verify.core.problem import Problem
from learnability.verify.families.designs.competitions import Figures, competition
from learnability.verify.families.designs.goals import Goals
from learnability.verify.families.designs.outcomes import ROUNDING, Sample, outcomes
from learnability.verify.families.designs.paths import Node, unfold
from learnability.verify.families.designs.subset_chain import OutOfReach


@dataclass(frozen=True)
class Totals:
    """An entry for each target. What is unknown is NaN. Where inputs is, success is only a lower bound."""

    success: Floats
    inputs: Floats
    error_bound: Floats


def timed_as(problem: Problem[Design]) -> Indices:
    """For each target, the grammar whose figures it has. Without weights, equivalents share theirs."""
    space, targets = problem.space, problem.targets
    return targets if space.weights is not None else space.language_grammar[space.language_of[targets]]


class Flow:
    """The cells of a problem. If it must be `whole`, an unknown success is `OutOfReach` rather than NaN."""

    def __init__(self, problem: Problem[Design], whole: bool = False):
        space, self.whole = problem.space, whole
        stages, occurrence = problem.learner.on(space), problem.learner.occurrence(space)
        goals = Goals(space, problem.accept_supersets)
        self.stages, self.occurrence, self.goals = stages, occurrence, goals
        self.targets, self.row_of = np.unique(timed_as(problem), return_inverse=True)

        @cache
        def possible(case: Case) -> dict[Rule, Mask]:
            enabled = occurrence.enabled(case).items()
            return {rule: mask | (rule.kind != "seen") for rule, mask in enabled}

        paths = unfold(stages, occurrence, goals, self.targets, possible, hopeful=True)
        if not paths.complete:
            raise OutOfReach("the design has too many paths")
        self.nodes = paths.nodes
        self.samples = [Sample(space.form_numbers(t), space.form_weights(t)) for t in self.targets]
        sizes = [len(node.targets) for node in self.nodes]
        self._first = dict(zip(self.nodes, np.cumsum([0, *sizes]).tolist(), strict=False))
        self.rows = self.targets.searchsorted(np.concatenate([node.targets for node in self.nodes]))
        self.wins = np.concatenate([goals.reached(node.known.remaining, node.targets) for node in self.nodes])
        self._at: dict[Case | Stage | None, list[Node]] = defaultdict(list)
        for node in self.nodes:
            self._at[node.case or (node.stage if node.stage and node.stage.compete else None)].append(node)
        cases = [case for stage in stages for case in stage.cases if self._at[case]]
        self.outcomes = {case: outcomes(occurrence, case, self.samples, whole) for case in cases}
        self._cells, self._moves = cache(self._cells_at), cache(self._moves_from)
        self._competitions, self._competed = cache(self._competitions_at), cache(self._compete)

    def cell(self, node: Node, targets: Indices) -> Indices:
        """The numbers of the cells of these targets at a node."""
        return np.asarray(self._first[node] + node.targets.searchsorted(targets))

    def _cells_at(self, place: Case | Stage | None) -> Indices:
        return np.concatenate([np.empty(0, np.intp), *(self.cell(n, n.targets) for n in self._at[place])])

    def _moves_from(self, case: Case) -> Indices:
        """Rows for: the cell that a move leaves, its branch, and the cell that it enters."""
        moves = [np.empty((3, 0), np.intp)]
        for node in self._at[case]:
            for rule, child in node.children.items():
                targets, branch = child.arrivals[node, rule], case.rules.index(rule)
                moves.append(
                    np.array(
                        [self.cell(node, targets), np.full(len(targets), branch), self.cell(child, targets)]
                    )
                )
        return np.concatenate(moves, axis=1)

    def _competitions_at(self, stage: Stage) -> list[Figures]:
        """The competition in each cell of a step."""
        space, competitions = self.occurrence.space, []
        for node in self._at[stage]:
            for t, row in zip(node.targets, self.targets.searchsorted(node.targets), strict=True):
                goals = space.goals(t, self.goals.accept_supersets)
                competitions.append(
                    competition(space, node.known.remaining, goals, self.samples[row], self.whole)
                )
        return competitions

    def _compete(self, stage: Stage, wait: int) -> Floats:
        return np.array([figures(wait) for figures in self._competitions(stage)]).reshape(-1, 3).T

    def totals(self, waits: Mapping[str, int]) -> Totals:
        """The figures, with other waits for the steps named."""
        (success, inputs), roundings = self.weigh(waits)
        upper = self.weigh(waits, upper=True)[0]
        lower = np.array([success, inputs])
        slack = np.divide(
            upper - lower, np.where(lower > 0, lower, upper), out=0 * lower, where=upper > lower
        )
        errors = (roundings + 4 * len(self.stages) * np.bincount(self.rows)) * ROUNDING
        bound = np.expm1(np.minimum(errors, 700)) + slack.max(axis=0)
        return Totals(*(figure[self.row_of] for figure in (np.minimum(success, 1), inputs, bound)))

    def weigh(self, waits: Mapping[str, int], upper: bool = False) -> tuple[Floats, Floats]:
        """(success and inputs, roundings), by row. `upper` adds what was left out as negligible."""
        (reach, won, spent), roundings = np.zeros((3, len(self.rows))), np.zeros(len(self.targets))
        reach[: len(self.targets)], won[self._cells(None)] = 1, self.wins[self._cells(None)]
        for stage in self.stages:
            wait = waits.get(stage.name, stage.wait)
            if stage.compete:
                won[self._cells(stage)], spent[self._cells(stage)], errors = self._competed(stage, wait)
                np.add.at(roundings, self.rows[self._cells(stage)], errors)
            for case in filter(self.outcomes.__contains__, stage.cases):
                chances, inputs, error, slack = self.outcomes[case](wait)
                if upper:
                    absent = [rule.kind != "seen" for rule in case.rules] + [False]
                    chances, inputs = chances + np.outer(slack, absent), inputs + slack
                cells, (source, branch, other) = self._cells(case), self._moves(case)
                won[cells], spent[cells] = (
                    chances[self.rows[cells], -1] * self.wins[cells],
                    inputs[self.rows[cells]],
                )
                np.add.at(reach, other, reach[source] * chances[self.rows[source], branch])
                roundings += error
        return np.array([np.bincount(self.rows, reach * value) for value in (won, spent)]), roundings
