"""A deductive learner hearing some speech, as a finite process that skips the inputs that change nothing."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from learnability.learners.deductive import Belief, Deductive
from learnability.learners.observers import Observer
from learnability.learners.stalling import vote
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.cubes import GrammarSet, ValueSet, as_set
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech


class BeliefState(NamedTuple):
    """A state of the process: the learner's mode, its belief, and its grammar if it has picked one."""

    mode: Literal["deduce", "arbitrary", "gibson", "walk"]
    belief: Belief
    grammar: int | None = None


@dataclass(frozen=True, eq=False)
class BeliefProcess:
    """The Markov process of a deductive learner's beliefs, as it hears some speech.

    Chances are given as whole weights, out of `total`, so that they are exact.
    """

    learner: Deductive
    speech: Speech
    goals: Mask
    noisy: bool = False  # whether a goal may fail to parse an input

    @property
    def space(self) -> Space:
        """The space in which it learns."""
        return self.speech.space

    @cached_property
    def observer(self) -> Observer:
        """What each form tells the learner."""
        return self.learner.observer(self.space)

    @cached_property
    def weights(self) -> dict[int, int]:
        """The weight with which each kind of form is heard, as a whole number."""
        return self.speech.by_kind(self.observer.kinds)

    @cached_property
    def total(self) -> int:
        """The sum of the weights of all kinds of form."""
        return sum(self.weights.values())

    @cached_property
    def start(self) -> BeliefState:
        """The state in which every value is open."""
        return BeliefState("deduce", Belief(self.observer.cubes.everything))

    @cached_property
    def _wrong(self) -> GrammarSet:
        return as_set(~self.goals)

    def has_learned(self, state: BeliefState) -> bool:
        """Whether the learner stands on goals, and will for good. Noise can dislodge only one that walks."""
        return self.is_on_goals(state) and not (self.noisy and state.mode == "walk")

    def is_on_goals(self, state: BeliefState) -> bool:
        """Whether the learner holds only goals."""
        if state.grammar is not None:
            return bool(self.goals[state.grammar])
        return not self.observer.cubes.grammars(state.belief.values) & self._wrong

    def exits(self, state: BeliefState) -> dict[BeliefState, int | Fraction]:
        """Where one input can take the learner, other than to where it is, with the weight of each."""
        if state.grammar is not None:
            return self._walk_exits(state, state.grammar) if state.mode == "walk" else {}
        observer, values, voting = self.observer, state.belief.values, state.mode == "gibson"
        supported = partial(vote, observer) if voting else observer.supported
        outcomes: dict[ValueSet, int] = defaultdict(int)
        for kind, weight in self.weights.items():
            outcomes[supported(values, kind)] += weight
        outcomes.pop(values, None)
        exits: dict[BeliefState, int | Fraction] = {}
        for kept, weight in outcomes.items():
            belief = Belief(kept) if voting else self.learner.hear(observer, state.belief, kept)
            following = BeliefState(state.mode, belief)
            exits[following] = exits.get(following, 0) + weight
        return exits

    def _walk_exits(self, state: BeliefState, grammar: int) -> dict[BeliefState, int | Fraction]:
        """The exits of a walking learner, which moves to a remaining neighbour after each error."""
        observer, pairs = self.observer, self.space.neighbours
        others = pairs.destination[pairs.indptr[grammar] : pairs.indptr[grammar + 1]]
        others = others[observer.cubes.mask(state.belief.values)[others]].tolist()
        errors = sum(w for kind, w in self.weights.items() if not observer.members[kind] >> grammar & 1)
        return {state._replace(grammar=other): Fraction(errors, len(others)) for other in others if errors}

    def stalls(self, state: BeliefState) -> list[BeliefState]:
        """Where the learner may go, with equal chances, when its patience runs out."""
        mode, belief = self.learner.stalled, Belief(state.belief.values)
        if mode is None or state.mode != "deduce":
            return []
        if mode == "gibson":
            return [BeliefState("gibson", belief)]
        remaining = np.flatnonzero(self.observer.cubes.mask(belief.values)).tolist()
        if mode == "arbitrary":
            return [BeliefState("arbitrary", Belief(0), grammar) for grammar in remaining]
        return [BeliefState("walk", belief, grammar) for grammar in remaining]

    def sample(self, runs: int, inputs: int, rng: np.random.Generator) -> Indices:
        """For each of many runs, the input after which it stood on goals to the end, or −1.

        Runs that are in the same state move together.
        """
        needed, heard = np.full(runs, -1), np.zeros(runs, np.int64)
        exits_of = cache(self.exits)
        groups = {self.start: np.arange(runs)}
        while groups:
            arriving: dict[BeliefState, list[Indices]] = defaultdict(list)
            for state, group in groups.items():
                if self.is_on_goals(state):
                    needed[group] = np.where(needed[group] < 0, heard[group], needed[group])
                else:
                    needed[group] = -1
                if self.has_learned(state):
                    continue
                exits, stalls = exits_of(state), self.stalls(state)
                destinations = [*exits, *stalls]
                taken, spent = self._leave(exits, len(stalls), len(group), inputs, rng)
                heard[group] += spent
                taken[heard[group] > inputs] = -1
                for choice in set(taken.tolist()) - {-1}:
                    arriving[destinations[choice]].append(group[taken == choice])
            groups = {state: np.concatenate(parts) for state, parts in arriving.items()}
        return needed

    def _leave(
        self,
        exits: dict[BeliefState, int | Fraction],
        stalls: int,
        runs: int,
        inputs: int,
        rng: np.random.Generator,
    ) -> tuple[Indices, Indices]:
        """Draw for each run which exit or stall it takes, or −1 for none, and after how many inputs."""
        leaving = sum(exits.values())
        taken, spent = np.full(runs, -1), np.full(runs, inputs + 1)
        if chance := float(leaving / self.total):
            cumulative = np.cumsum([float(weight / leaving) for weight in exits.values()])
            taken = np.searchsorted(cumulative[:-1], rng.random(runs))
            spent = np.minimum(rng.geometric(chance, runs), spent)
        if stalls and self.learner.patience <= inputs:
            late = spent > self.learner.patience
            taken[late] = len(exits) + rng.integers(stalls, size=late.sum())
            spent[late] = self.learner.patience
        return taken, spent
