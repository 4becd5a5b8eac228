"""Evaluating a statement on one known space, by running the real learners.

This is the reference against which every model that z3 finds is confirmed.
"""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from learnability.learners.deductive import Belief, olfo
from learnability.learners.enumeration import Enumeration, enumeration
from learnability.learners.maturation import maturational
from learnability.learners.moves import Moves
from learnability.learners.runs import Learner
from learnability.learners.search import tla
from learnability.spaces.bits import Mask
from learnability.spaces.cubes import ValueSet
from learnability.spaces.grammars import show
from learnability.spaces.space import Space
from learnability.verify.core.problem import pose
from learnability.verify.families.registry import analysis_of
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.logic.finite import FiniteModel
from learnability.verify.theorems.logic.model import memoized
from learnability.verify.theorems.logic.truth import TRUE, Form, Grammar, Parameter, Subspace, Truth, truth

EPSILON = "1/10"  # every positive epsilon allows the same moves


def concrete_model(case: Case) -> "ConcreteModel":
    """The model of a known space, or of a known space before and after an edit."""
    forms = [
        Form(f"f{f}", f, [list(map(truth, space.parsers(form).tolist())) for space in case.spaces])
        for f, form in enumerate(case.forms)
    ]
    model = ConcreteModel(case.space, forms, side=0)
    if case.after is not None:
        after = ConcreteModel(case.after, forms, side=1)
        if len(case.changes) == 1:
            ((g, form),) = case.changes
            model.set_edit(after, model.combinations[g], forms[case.forms.index(form)])
        else:
            model.set_edit(after)
    return model


class ConcreteModel(FiniteModel):
    """A model of one known space, in which every truth value is `TRUE` or `FALSE`."""

    known = True

    def __init__(self, space: Space, forms: Sequence[Form], side: int) -> None:
        settings = list(map(tuple, space.settings.tolist()))
        super().__init__(settings, [TRUE] * len(space), forms, side)
        self._space, self._olfo = space, olfo()

    @property
    def space(self) -> Space:
        return self._space

    def goal(self, t: Grammar, g: Grammar) -> Truth:
        return truth(self.space.goals(int(t))[int(g)])

    @memoized
    def _tla(self, probabilistic: bool) -> Moves:
        return tla(epsilon=EPSILON if probabilistic else 0).moves(self.space)

    @memoized
    def _possible(self, t: Grammar, probabilistic: bool) -> set[tuple[int, int]]:
        moves = self._tla(probabilistic)
        graph = moves.unyoked_graph(int(t))
        return set(zip(graph.source.tolist(), graph.destination.tolist(), strict=True))

    def moves(self, t: Grammar, g: Grammar, h: Grammar, probabilistic: bool = False) -> Truth:
        return truth((g.number, h.number) in self._possible(t, probabilistic))

    @memoized
    def _maxima(self, t: Grammar, probabilistic: bool) -> Mask:
        return self._tla(probabilistic).maxima(int(t))

    def maximum(self, t: Grammar, g: Grammar, probabilistic: bool = False) -> Truth:
        return truth(self._maxima(t, probabilistic)[int(g)])

    def _learned(self, learner: Learner) -> list[bool]:
        return [bool(v.learnable) for v in analysis_of(learner).prove(pose(self.space, learner)).targets]

    @memoized
    def _learned_behind(self, barrier: str) -> list[bool]:
        return self._learned(maturational(tla(), barrier))

    def barrier_works(self, t: Grammar, like: Grammar, *held: Parameter) -> Truth:
        if not held:
            return self.learns(t)
        values = list(self.space.grammar(int(like)).items())
        barrier = show(dict(values[p] for p in held))
        return truth(self._learned_behind(barrier)[t])

    def learns_behind(self, t: Grammar, c: Subspace) -> Truth:
        if not self.some(lambda g: self.within(c, g)):
            return TRUE  # there is no start from which to fail
        barred = [
            f"{name}!={value}"
            for (name, values), kept in zip(self.space.parameters.items(), c.values, strict=True)
            for v, value in enumerate(values)
            if v not in kept
        ]
        return truth(self._learned_behind(",".join(barred))[t]) if barred else self.learns(t)

    def _held_after(self, learner: Learner, t: Grammar, passes: int) -> list[int]:
        """What a learner holds after that many passes through the target's language."""
        language = self.space.language(int(t))
        forms = islice(cycle(language), passes * len(language))
        *_, last = learner.run(self.space, forms, rng=np.random.default_rng(0))
        return [int(g) for g in last.holds]

    def enumerates(self, t: Grammar, smaller_first: bool = False) -> Truth:
        learner = enumeration() if smaller_first else Enumeration(lambda space: np.arange(len(space)))
        (end,) = self._held_after(learner, t, len(self.space))
        return self.goal(t, self.combinations[end])

    @memoized
    def _olfo_successors(self, t: Grammar, c: Subspace) -> set[ValueSet]:
        """The open values with which the OLFO is left, after each form of the target."""
        learner, before = self._olfo, Belief(self._value_set(c))
        observer = learner.observer(self.space)
        supported = (observer.supported(before.values, kind) for kind in observer.kinds_of(int(t)))
        return {learner.hear(observer, before, kept).values for kept in supported}

    def _value_set(self, c: Subspace) -> ValueSet:
        bit = self._olfo.observer(self.space).cubes.bit
        named = zip(self.space.parameters.items(), c.values, strict=True)
        return sum(bit[name, values[v]] for (name, values), kept in named for v in kept)

    def olfo_moves(self, t: Grammar, c: Subspace, d: Subspace) -> Truth:
        return truth(self._value_set(d) in self._olfo_successors(t, c))

    @memoized
    def _remaining_grammars(self, t: Grammar) -> list[int]:
        return self._held_after(self._olfo, t, sum(self.sizes) - len(self.sizes))

    def remains(self, t: Grammar, g: Grammar) -> Truth:
        return truth(int(g) in self._remaining_grammars(t))
