"""A design and one target as a plain Markov chain, for exact fractions and the figures beyond the means.

It has a state for each input of each wait, so it suits small designs only.
"""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from learnability.learners.designs.cues import PairCue, Relation
from learnability.learners.designs.occurrence import due
from learnability.learners.designs.stages import Case
from learnability.spaces.errors import LimitError
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.families.designs.paths import Node
from learnability.verify.families.designs.propagation import Flow

MOST_MOVES = 300_000


class Listening(NamedTuple):
    """A step under way. `memory` holds the refuted absences, a pair cue's table or a competition's losers."""

    node: Node
    heard: int
    memory: frozenset[Any]


State: TypeAlias = Listening | bool  # a run that has ended is just whether it succeeded
Masses: TypeAlias = dict[Any, Fraction]


def chain_for(flow: Flow, row: int, exact: bool) -> Chain:
    """The chain for one of the flow's targets."""
    walk = _Walk(flow, row)
    states = [walk.enter(flow.nodes[0])]
    numbers, moves = {states[0]: 0}, []
    for source, state in enumerate(states):
        for other, rate in walk.moves(state) if isinstance(state, Listening) else ():
            if numbers.setdefault(other, len(states)) == len(states):
                states.append(other)
            moves.append((source, numbers[other], rate))
        if len(moves) > MOST_MOVES:
            raise LimitError(
                f"those figures need a chain with over {MOST_MOVES:,} moves for this design. "
                "Ask for success and inputs alone, shorten the waits, or use simulate."
            )
    source_of, other_of = (np.array([move[i] for move in moves], np.intp) for i in (0, 1))
    rates = np.array([move[2] for move in moves], object if exact else float)
    goal, end = np.array([s is True for s in states]), np.array([isinstance(s, bool) for s in states])
    return Chain(source_of, other_of, rates, np.arange(len(states)) == 0, goal, end)


class _Walk:
    """The moves of the learner for one target."""

    def __init__(self, flow: Flow, row: int):
        self.flow, self.target, self.occurrence = flow, flow.targets[row], flow.occurrence
        self.space, (self.forms, weights) = flow.occurrence.space, flow.samples[row]
        self.weights = [Fraction(str(weight)) for weight in weights.tolist()]
        self.goals = self.space.goals(self.target, flow.goals.accept_supersets)
        self.inputs = cache(self._inputs)

    def _inputs(self, node: Node) -> Masses:
        """What an input can mean at this node, with its chance."""
        meanings: list[Hashable]
        if node.case is None:
            fails = ~self.space.generates(node.known.remaining)[:, self.space.form_class[self.forms]]
            meanings = [frozenset(node.known.remaining[column].tolist()) for column in fails.T]
        elif isinstance(cue := node.case.cues[0], Relation):
            raise LimitError("those figures are not computed for a function of two forms. Use simulate.")
        elif isinstance(cue, PairCue):
            same, different = (reading.tolist() for reading in self.occurrence.pairing(cue, self.forms))
            contour = dict(zip(same, different, strict=True))
            contested = {s for s, d in zip(same, different, strict=True) if s >= 0 and contour[s] != d}
            meanings = [pair if pair[0] in contested else None for pair in zip(same, different, strict=True)]
        else:
            kinds, shows = self.occurrence.kinds(node.case)
            meanings = [frozenset(np.flatnonzero(shown).tolist()) for shown in shows[kinds[self.forms]]]
        masses, total = dict.fromkeys(meanings, Fraction(0)), sum(self.weights)
        for meaning, weight in zip(meanings, self.weights, strict=True):
            masses[meaning] += weight / total
        return masses

    def enter(self, node: Node | None, heard: int = 0, memory: frozenset[Any] = frozenset()) -> State:
        """The state at a node, once everything that needs no input has happened."""
        if node is None or self.target not in node.targets:
            return False
        if node.case and not node.case.cues:
            return self.enter(node.children.get(node.case.rules[0]))
        left, waiting = node.known.remaining, node.stage is not None and heard < node.stage.wait
        if node.stage and node.stage.compete:
            left = np.setdiff1d(left, list(memory))
            going_on = waiting and len(set(self.space.language_of[left])) > 1
        else:
            going_on = node.case is not None and self._can_fire(node.case, memory, waiting)
        return Listening(node, heard, memory) if going_on else bool(self.goals[left].all())

    def _can_fire(self, case: Case, memory: frozenset[Any], waiting: bool) -> bool:
        enabled = self.occurrence.enabled(case)
        seen = any(rule.kind == "seen" and enabled[rule][self.target] for rule in case.rules)
        return seen or (waiting and bool(due(case, _shown(case, memory), over=True).any()))

    def moves(self, state: Listening) -> Iterator[tuple[State, Fraction]]:
        """Where one input leads."""
        node, heard, memory = state
        assert node.stage
        over = heard + 1 == node.stage.wait
        later = min(heard + 1, node.stage.wait) if node.stage.conjectures else 0
        for meaning, chance in self.inputs(node).items():
            if (case := node.case) is None:
                yield self.enter(node, later, memory | meaning), chance
                continue
            after = _paired(case, memory, meaning) if isinstance(case.cues[0], PairCue) else memory | meaning
            branches = np.flatnonzero(due(case, _shown(case, after), over))
            for branch in branches:
                yield self.enter(node.children.get(case.rules[branch])), chance / len(branches)
            if not len(branches):
                yield self.enter(node, later, after), chance


def _shown(case: Case, memory: frozenset[Any]) -> Any:
    return np.array([branch in memory for branch in range(len(case.rules))])


def _paired(case: Case, table: frozenset[Any], form: tuple[int, int] | None) -> frozenset[Any]:
    """The table with one more form or, once it holds a pair, the branches whose cue has shown."""
    if form is None or 0 in table:
        return table
    conflict = any(same == form[0] and different != form[1] for same, different in table)
    return frozenset(range(len(case.rules))) if conflict else table | {form}
