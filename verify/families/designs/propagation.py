"""Success and inputs of a whole design with finite waits, by propagating probability through its paths.

A *cell* is a target in one situation of the learner. With finite waits, absence may be concluded of a cue
that is only rare, and noise may show one that is absent, so there are more cells than in the limit.
Probability moves from cell to cell, one step at a time.
A run stops counting when the design ends, when no branch can fire, or when no goal remains.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from types import MappingProxyType

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.stages import Case, Rule, Stage
from learnability.spaces.bits import Floats, Indices, Mask
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import Problem
from learnability.verify.families.designs.competitions import Competition, competition
from learnability.verify.families.designs.counting import CountingStep, CueRates
from learnability.verify.families.designs.goals import Goals
from learnability.verify.families.designs.noise import noisy_speeches
from learnability.verify.families.designs.occurrence import occurrence_of
from learnability.verify.families.designs.outcomes import ROUNDING, BranchChances, outcomes
from learnability.verify.families.designs.paths import Node, unfold
from learnability.verify.families.designs.subset_chain import OutOfReach, tolerate_out_of_reach
from learnability.verify.parallel.progress import counting

CACHED_OUTCOMES = 2000  # that are kept while waits and thresholds are searched
NO_NOISE = Fraction(0)
AS_WRITTEN: Mapping[str, Sequence[int]] = MappingProxyType({})


@dataclass(frozen=True)
class Totals:
    """Success, expected inputs and a bound on their relative error, with an entry for each target.

    What is unknown is NaN. Where only the inputs are unknown, success is a lower bound.
    """

    success: Floats
    inputs: Floats
    error_bound: Floats


def representatives(problem: Problem[Design]) -> Indices:
    """For each target, a grammar with the same success and inputs. Without weights, equivalents share one."""
    space, targets = problem.space, problem.targets
    return targets if space.weights is not None else space.language_grammar[space.language_of[targets]]


class Propagation:
    """The cells of a problem, through which probability is propagated for any waits.

    There is a *row* for each distinct target. If `strict`, an unknown success raises `OutOfReach` rather
    than being NaN.
    """

    def __init__(self, problem: Problem[Design], strict: bool = False, noise: Fraction = NO_NOISE):
        space = problem.space
        self.strict, self.noise = strict, noise
        self.stages = problem.learner.on(space)
        self.occurrence = occurrence_of(problem.learner, space)
        self.goals = Goals(space, problem.accept_supersets)
        self.targets, self.row_of = np.unique(representatives(problem), return_inverse=True)
        self.nodes = self._reachable_nodes()

        # The cells are numbered node by node. Each has a row, and says whether a run that ends there wins.
        sizes = [len(node.targets) for node in self.nodes]
        self._first_cell = dict(zip(self.nodes, np.cumsum([0, *sizes]).tolist(), strict=False))
        self.rows = self.targets.searchsorted(np.concatenate([node.targets for node in self.nodes]))
        wins = [self.goals.reached(node.known.remaining, node.targets) for node in self.nodes]
        self.wins = np.concatenate(wins)

        # Nodes are grouped by their case or their competition. Under None are those where the run ends.
        self._nodes_at: dict[Case | Stage | None, list[Node]] = defaultdict(list)
        for node in self.nodes:
            competes = node.stage is not None and node.stage.compete
            self._nodes_at[node.stage if competes else node.case].append(node)
        cases = [case for stage in self.stages for case in stage.cases if self._nodes_at[case]]
        self.cases = dict.fromkeys(cases)  # those that some target reaches

        self.speeches: Sequence[Speech]
        if noise:
            self.speeches = noisy_speeches(problem.learner, space, self.targets, noise)
        else:
            self.speeches = [Speech.of(space, t) for t in self.targets]
        self._outcomes = cache(lambda case: outcomes(self.occurrence, case, self.speeches, strict))
        self.rates = cache(lambda case: CueRates(self.occurrence, case, self.speeches))
        self._counting = lru_cache(32)(
            lambda case, counts, rows: CountingStep(case, self.rates(case).only(rows), counts)
        )
        self._counted = lru_cache(CACHED_OUTCOMES)(
            lambda case, wait, counts, rows: self._counting(case, counts, rows).outcome(wait)
        )
        self.cells = cache(self._cells_at)
        self.moves = cache(self._moves_from)
        self._competitions = cache(self._competitions_at)
        self.competition_results = cache(self._compete)

    def _reachable_nodes(self) -> list[Node]:
        """The situations with a goal left, given that any absence may be concluded by chance."""

        @cache
        def possible(case: Case) -> dict[Rule, Mask]:
            anyone = np.ones(len(self.occurrence.space), np.bool_)
            needs_cue = {} if self.noise else {r: r.cue for r in case.rules if r.cue and r.kind == "seen"}
            return {
                r: self.occurrence.present(needs_cue[r]) if r in needs_cue else anyone for r in case.rules
            }

        paths = unfold(self.stages, self.occurrence, self.goals, self.targets, possible, only_with_goals=True)
        if not paths.complete:
            raise OutOfReach("the design has too many paths")
        return paths.nodes

    def cell(self, node: Node, targets: Indices) -> Indices:
        """The numbers of the cells of these targets at a node."""
        return np.asarray(self._first_cell[node] + node.targets.searchsorted(targets))

    def _cells_at(self, place: Case | Stage | None) -> Indices:
        cells = [self.cell(node, node.targets) for node in self._nodes_at[place]]
        return np.concatenate([np.empty(0, np.intp), *cells])

    def _moves_from(self, case: Case) -> Indices:
        """The moves of a case, in three rows: the cell that each leaves, its branch, and the cell entered."""
        moves = [np.empty((3, 0), np.intp)]
        for node in self._nodes_at[case]:
            for rule, child in node.children.items():
                targets = child.arrivals[node, rule]
                branch = np.full(len(targets), case.rules.index(rule))
                moves.append(np.array([self.cell(node, targets), branch, self.cell(child, targets)]))
        return np.concatenate(moves, axis=1)

    def outcome(self, case: Case, wait: int, thresholds: tuple[int, ...]) -> BranchChances:
        """What a case of a step does with this wait and these thresholds."""
        if max(thresholds) == 1:
            return self._outcomes(case)(wait)
        rows = len(self.targets)
        with tolerate_out_of_reach(self.strict):
            return self._counted(case, wait, thresholds, range(rows))
        return BranchChances(np.full((rows, len(thresholds) + 1), np.nan), np.full(rows, np.nan), 0)

    def chances(self, case: Case, wait: int, thresholds: tuple[int, ...], rows: tuple[int, ...]) -> Floats:
        """The chances in `outcome` for some rows. With thresholds, only those are computed."""
        if max(thresholds) == 1:
            return self._outcomes(case)(wait).chances[list(rows)]
        return self._counted(case, wait, thresholds, rows).chances

    def _competitions_at(self, stage: Stage) -> list[Competition]:
        """The competition in each cell of a step."""
        rivals = [node.known.remaining for node in self._nodes_at[stage] for _ in node.targets]
        cells_of = defaultdict[int, list[int]](list)
        for cell, row in enumerate(self.rows[self.cells(stage)].tolist()):
            cells_of[row].append(cell)
        space, found = self.occurrence.space, dict[int, Competition]()
        with counting(len(cells_of), "competitions") as advance:
            for row, cells in cells_of.items():  # a noisy speech is built just once for all its cells
                speech = self.speeches[row]
                goals = space.goals(self.targets[row], self.goals.accept_supersets)
                for cell in cells:
                    found[cell] = competition(space, rivals[cell], goals, speech, self.strict)
                advance(1)
        return [found[cell] for cell in range(len(rivals))]

    def _compete(self, stage: Stage, wait: int) -> Floats:
        """The results of a step's competitions, in three rows: success, inputs and roundings."""
        return np.array([result(wait) for result in self._competitions(stage)]).reshape(-1, 3).T

    def totals(self, waits: Mapping[str, int], at_least: Mapping[str, Sequence[int]] = AS_WRITTEN) -> Totals:
        """Success and inputs for each target, with other waits and thresholds for the steps named."""
        lower, roundings = self.propagate(waits, at_least)
        upper, _ = self.propagate(waits, at_least, upper=True)
        scale = np.where(lower > 0, lower, upper)
        slack = np.divide(upper - lower, scale, out=0 * lower, where=upper > lower)  # NaN stays NaN
        errors = (roundings + 4 * len(self.stages) * np.bincount(self.rows)) * ROUNDING
        bound = np.expm1(np.minimum(errors, 700)) + slack.max(axis=0)  # past 709, expm1 overflows
        success, inputs = lower
        return Totals(np.minimum(success, 1)[self.row_of], inputs[self.row_of], bound[self.row_of])

    def propagate(
        self,
        waits: Mapping[str, int],
        at_least: Mapping[str, Sequence[int]] = AS_WRITTEN,
        upper: bool = False,
    ) -> tuple[Floats, Floats]:
        """Success stacked on inputs, and a bound on their rounding errors, for each row.

        `upper` adds what was left out as negligible.
        """
        # For each cell: the chance of getting there, that of then ending on goals, and the inputs spent.
        reach, won, spent = np.zeros((3, len(self.rows)))
        roundings = np.zeros(len(self.targets))
        reach[: len(self.targets)] = 1
        ends = self.cells(None)
        won[ends] = self.wins[ends]
        for stage in self.stages:
            wait = waits.get(stage.name, stage.wait)
            if stage.compete:
                cells = self.cells(stage)
                won[cells], spent[cells], errors = self.competition_results(stage, wait)
                np.add.at(roundings, self.rows[cells], errors)
            for case in stage.cases:
                if case not in self.cases:
                    continue
                thresholds = tuple(at_least.get(stage.name, case.thresholds))
                chances, inputs, error, slack = self.outcome(case, wait, thresholds)
                if upper:
                    on_absence = [rule.kind != "seen" for rule in case.rules] + [False]
                    chances = chances + np.outer(slack, on_absence)
                    inputs = inputs + slack
                cells = self.cells(case)
                won[cells] = chances[self.rows[cells], -1] * self.wins[cells]
                spent[cells] = inputs[self.rows[cells]]
                source, branch, destination = self.moves(case)
                np.add.at(reach, destination, reach[source] * chances[self.rows[source], branch])
                roundings += error
        return np.array([np.bincount(self.rows, reach * value) for value in (won, spent)]), roundings
