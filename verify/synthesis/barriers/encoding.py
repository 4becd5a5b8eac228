"""Schedules as a propositional formula that is tightened by each candidate that fails.

`open_k_v` says that value v is allowed in stage k. Every clause is true of every schedule that works, so
if the clauses have no model, no schedule works.

A target that has refuted a candidate is added. It gets a symbol `at_t_k_g` for each grammar g that is
unsafe at maturity, which a working schedule makes true if g can be reached in stage k. The starts are
reached, and so is whatever an open move leads to. A local maximum is not, and nothing unsafe is once the
learner is mature. Lastly, a learner that reaches a set of grammars with no open way out is still in that set
when the next stage begins. There are too many sets to say this of all, so it is said of single grammars,
and of each recurrent class that a candidate brings to light.

This needs a barrier to remove moves and never to add one, and each move to set one value. For other learners,
`exclude` is all there is.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learnability.learners.moves import Moves, MoveTable
from learnability.spaces import bits
from learnability.spaces.bits import Bits, Indices, Mask
from learnability.verify.smt.cardinality import sequential_counter
from learnability.verify.smt.queries import Query
from learnability.verify.smt.terms import FALSE, TRUE, all_of, any_of, implies, negated


class Trap(NamedTuple):
    """A target that the mature learner can fail on."""

    target: int
    packed: Bits  # the possible moves, if they are listed
    maxima: Mask
    unsafe: Mask

    def possible(self, moves: Moves) -> Mask:
        """The mature learner's possible moves."""
        return bits.unpack(self.packed, len(moves.source))


class ScheduleEncoding:
    """A query for a schedule with a given number of stages. Values are numbered across all parameters."""

    def __init__(self, query: Query, moves: MoveTable, starts: Mask, stages: int):
        space, self.query, self.table, self.starts, self.stages = moves.space, query, moves, starts, stages
        sizes = [len(values) for values in space.parameters.values()]
        self.values = range(sum(sizes))
        self.has: Indices = space.settings + np.cumsum([0, *sizes[:-1]])  # grammars × parameters
        self.targets: list[Trap] = []
        self._cycles: set[tuple[int, int, bytes]] = set()
        for k in range(stages):
            query.declare(*(self.open(k, v) for v in self.values))
            if k > 0:
                query.require(*(implies(self.open(k - 1, v), self.open(k, v)) for v in self.values))
        self.start = {
            g: query.define(f"start_{g}", all_of(self.open(0, v) for v in self.has[g].tolist()))
            for g in np.flatnonzero(starts).tolist()
        }
        query.require(any_of(self.start.values()))

    @property
    def moves(self) -> Moves:
        """The mature learner's moves. Clauses about targets need them listed."""
        assert isinstance(self.table, Moves)
        return self.table

    @cached_property
    def gains(self) -> Indices:
        """The value that each move sets."""
        return np.asarray(self.has[self.moves.destination, self.moves.space.neighbours.parameter])

    def open(self, stage: int, value: int) -> str:
        """The term that says that the value is allowed in the stage. At maturity all are."""
        return f"open_{stage}_{value}" if stage < self.stages else TRUE

    def schedule(self) -> Mask:
        """The schedule in the last model, as stages × values."""
        return np.array(
            [[self.query.value(self.open(k, v)) for v in self.values] for k in range(self.stages)]
        )

    def exclude(self, schedule: Mask) -> None:
        """Rule out one schedule."""
        terms = [(self.open(k, v), allowed) for (k, v), allowed in np.ndenumerate(schedule)]
        self.query.require(any_of(negated(term) if allowed else term for term, allowed in terms))

    def forbid_starts(self, maxima: Mask) -> None:
        """Require that the first stage allows no start among these grammars."""
        self.query.require(*(negated(start) for g, start in self.start.items() if maxima[g]))

    def add_target(self, trap: Trap) -> None:
        """Add the clauses that say that the schedule does not lose this target."""
        self.targets.append(trap)
        moves, possible = self.moves, trap.possible(self.moves)
        risky = np.flatnonzero(trap.unsafe & ~trap.maxima).tolist()
        at = [[self._at(trap, k, g) for g in range(len(self.starts))] for k in range(self.stages + 1)]
        self.query.declare(*(at[k][g] for k in range(self.stages) for g in risky))
        for g in risky:
            self.query.require(implies(self.start.get(g, FALSE), at[0][g]))
            mine = moves.indptr[g] + np.flatnonzero(possible[moves.indptr[g] : moves.indptr[g + 1]])
            exits = list(zip(self.gains[mine].tolist(), moves.destination[mine].tolist(), strict=True))
            for k in range(self.stages):
                onward = all_of(implies(self.open(k, v), at[k][h]) for v, h in exits if trap.unsafe[h])
                self.query.require(implies(at[k][g], onward))
                self._require_stays(trap, k, [g], (v for v, _ in exits))

    def add_recurrent_class(self, trap: Trap, stage: int, grammars: Mask) -> None:
        """Add the clause for a set of unsafe grammars that the learner could not leave under a candidate."""
        members = np.flatnonzero(grammars)
        if len(members) > 1 and (key := (trap.target, stage, members.tobytes())) not in self._cycles:
            self._cycles.add(key)
            exits = (
                trap.possible(self.moves) & grammars[self.moves.source] & ~grammars[self.moves.destination]
            )
            self._require_stays(trap, stage, members.tolist(), np.unique(self.gains[exits]).tolist())

    def barring_at_least(self, most: int) -> list[str]:
        """For each n up to `most`, a term that is true if the first stage bars n values or more."""
        barred = (negated(self.open(0, v)) for v in self.values)
        return sequential_counter(self.query, "barred", barred, most)

    def _at(self, trap: Trap, stage: int, grammar: int) -> str:
        """The term that says that the learner can reach this unsafe grammar in this stage."""
        if stage == self.stages or trap.maxima[grammar]:
            return FALSE
        return f"at_{trap.target}_{stage}_{grammar}"

    def _require_stays(self, trap: Trap, stage: int, grammars: list[int], exits: Iterable[int]) -> None:
        """Require that a learner on these grammars stays for the next stage, unless an exit is open."""
        inside, still = (any_of(self._at(trap, k, g) for g in grammars) for k in (stage, stage + 1))
        self.query.require(implies(inside, any_of([*(self.open(stage, v) for v in exits), still])))
