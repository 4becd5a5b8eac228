"""Counterexample-guided inductive synthesis (CEGIS) of a schedule of barriers.

z3 proposes a candidate, and the learner's moves are followed under it. If some target is lost, the formula
gains clauses that say why. If none is, it must next bar fewer values. The search ends when no candidate is
left. A schedule is a mask of stages × values, true where the value is allowed.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from learnability.learners.maturation import Stage
from learnability.learners.moves import Moves, MoveTable, is_possible
from learnability.learners.search import SearchLearner
from learnability.spaces import bits
from learnability.spaces.bits import Indices, Mask
from learnability.verify.core.problem import Problem
from learnability.verify.families.maturation.explicit import learned_and_maxima
from learnability.verify.families.search import reachability as reach
from learnability.verify.smt.terms import negated
from learnability.verify.synthesis.barriers.encoding import ScheduleEncoding, Trap

CANDIDATES = 50  # for each unit of the budget and each number of stages
COMPARED = 16  # failing targets are compared, and the one that fails soonest is added to the formula
MAX_DEGREE = 300  # the most choices for which every case of a rule that proposes any grammar is tried


class ScheduleSearch:
    """The search for a schedule under which one search learner learns the targets of one problem."""

    def __init__(self, problem: Problem[SearchLearner]):
        space, self.problem = problem.space, problem
        self.moves, self.starts = problem.learner.move_table(space), problem.learner.starts(space)
        self.targets = np.array([group[0] for group in space.by_language(problem.targets)])
        self.traps = sorted(self._traps(), key=lambda trap: -int(trap.maxima.sum()))

    @cached_property
    def only_removes_moves(self) -> bool:
        """Whether barriers only remove moves. With many values that is slow to tell, and often not needed."""
        return _barriers_only_remove_moves(self.problem.learner, self.moves)

    def needed(self) -> bool:
        """Whether the learner fails without barriers."""
        return any(trap.unsafe[self.starts].any() for trap in self.traps)

    def simplest(self, stages: int) -> tuple[Mask | None, bool]:
        """Of the schedules with this many stages, one that bars fewest values; and whether that is proved."""
        encoding = ScheduleEncoding(
            self.problem.solver.query(f"barriers-{stages}"), self.moves, self.starts, stages
        )
        if self.only_removes_moves:
            encoding.forbid_starts(np.logical_or.reduce([trap.maxima for trap in self.traps]))
        best: Mask | None = None
        at_least: list[str] = []
        bound: list[str] = []
        for _ in range(max(1, int(CANDIDATES * self.problem.solver.budget))):
            status = encoding.query.check(*bound, keep=False)
            if status == "unknown":
                return best, False
            if status == "unsat":  # the verdict rests on this check, so it is made again and kept
                return best, encoding.query.check(*bound) == "unsat"
            schedule = encoding.schedule()
            if not self._refuted(encoding, schedule):
                best, barred = schedule, int((~schedule[0]).sum())
                if not at_least:
                    at_least = encoding.barring_at_least(barred)
                bound = [negated(at_least[barred])]
        return best, False

    def _traps(self) -> Iterator[Trap]:
        """The targets that have a local maximum for the mature learner."""
        for batch in reach.batches(self.moves, self.targets):
            maxima, unsafe = reach.maxima_and_unsafe(self.moves, batch, self.problem.accept_supersets)
            some = np.flatnonzero(maxima.any(axis=1))
            if len(some):
                possible = bits.empty(len(some), 0)
                if isinstance(self.moves, Moves):
                    possible = bits.transpose(reach.possible(self.moves, batch[some]), len(some))
                yield from map(Trap, batch[some].tolist(), possible, maxima[some], unsafe[some])

    def _refuted(self, encoding: ScheduleEncoding, schedule: Mask) -> bool:
        """Whether a candidate fails. If so, the formula no longer admits it."""
        allowed = np.asarray(schedule[:, encoding.has].all(axis=2))
        moves = self.moves
        if not (self.only_removes_moves and isinstance(moves, Moves)):
            encoding.exclude(schedule)
            return not self._works(allowed)
        starts = self.starts & allowed[0]
        inside = allowed[:, moves.source] & allowed[:, moves.destination]

        def failures(traps: list[Trap]) -> Iterator[tuple[Trap, list[list[Mask]]]]:
            runs = ((trap, _failure(moves, trap, starts, inside)) for trap in traps)
            return ((trap, run) for trap, run in runs if run is not None)

        failing = list(failures(encoding.targets))
        if not failing and (fresh := list(islice(failures(self.traps), COMPARED))):
            failing = [min(fresh, key=lambda failure: len(failure[1]))]
            encoding.add_target(failing[0][0])
        for trap, run in failing:
            for stage, ends in enumerate(run):
                for grammars in ends:
                    encoding.add_recurrent_class(trap, stage, grammars)
        return bool(failing)

    def _works(self, allowed: Mask) -> bool:
        """Whether every target is learned if each stage allows these grammars, by the learner's verdict."""
        space, learner = self.problem.space, self.problem.learner
        stages = [Stage(within, learner.move_table(space, within), 1, "") for within in allowed]
        stages.append(Stage(np.ones(len(space), np.bool_), self.moves, None, ""))
        targets: Indices = np.array([trap.target for trap in self.traps])
        return all(
            learned
            for batch in reach.batches(self.moves, targets)
            for learned, _ in learned_and_maxima(
                stages, self.starts & allowed[0], self.problem.accept_supersets, batch
            )
        )


def _failure(moves: Moves, trap: Trap, here: Mask, inside: Mask) -> list[list[Mask]] | None:
    """How a schedule loses a target, or None if the target is learned.

    The learner starts on the grammars in `here`, and `inside` has the moves that each stage allows. For each
    stage before the target is lost, the result lists the unsafe recurrent classes of several grammars that
    the learner can end the stage in.
    """
    mature, run = trap.possible(moves), []
    for allowed in inside:
        graph = moves.subgraph(mature & allowed)
        here = graph.reachable_from(here)
        if trap.maxima[here].any():
            break
        label, recurrent = graph.recurrent_classes()
        here &= recurrent & trap.unsafe
        if not here.any():
            return None
        run.append([label == one for one in np.flatnonzero(np.bincount(label[here]) > 1)])
    return run


def _barriers_only_remove_moves(learner: SearchLearner, moves: MoveTable) -> bool:
    """Whether a barrier leaves the learner's moves among the allowed grammars as they are.

    It does if a move's being possible depends on nothing but whether the new grammar parses the input.
    """
    degree = int(moves.degree.max()) if isinstance(moves, Moves) else len(moves.space) - 1
    if degree > MAX_DEGREE and not isinstance(moves, Moves):
        return False  # not known to hold, which is the safe answer
    others = [len(values) - 1 for values in moves.space.parameters.values() if len(values) > 1]
    if learner.proposal == "parameter":
        cases = [(parsing, len(others) * size) for size in others for parsing in range(degree)]
    else:
        cases = [(parsing, choices) for choices in range(1, degree + 1) for parsing in range(choices)]
    return all(
        len({is_possible(learner.chance, parses, parsing + parses, choices) for parsing, choices in cases})
        <= 1
        for parses in (False, True)
    )
