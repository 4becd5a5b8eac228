"""A statement read on one known space, where the real learners answer for themselves."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from learnability.learners.deductive import olfo
from learnability.learners.enumeration import Enumeration
from learnability.learners.maturation import maturational
from learnability.learners.moves import Moves
from learnability.learners.runs import Learner
from learnability.learners.search import tla
from learnability.spaces.bits import Mask
from learnability.spaces.grammars import show
from learnability.spaces.space import Space
from learnability.verify.core.problem import analysis, pose
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.logic.finite import Finite
from learnability.verify.theorems.logic.model import remembered
from learnability.verify.theorems.logic.truth import TRUE, Form, Grammar, Parameter, Subspace, Truth, truth

EPSILON = "1/10"  # every positive epsilon allows the same moves


def observe(case: Case) -> "Observed":
    """The model of a case."""
    forms = [
        Form(f"f{f}", f, [list(map(truth, space.parsers(form).tolist())) for space in case.spaces])
        for f, form in enumerate(case.forms)
    ]
    model, *after = (Observed(space, forms, side) for side, space in enumerate(case.spaces))
    if after:
        model.edit["after"] = after[0]
    if len(case.changes) == 1:
        ((g, form),) = case.changes
        model.edit |= {"edited": model.combinations[g], "form": forms[case.forms.index(form)]}
    return model


class Observed(Finite):
    """See `Model`."""

    known = True

    def __init__(self, space: Space, forms: Sequence[Form], side: int) -> None:
        settings = list(map(tuple, space.settings.tolist()))
        super().__init__(settings, [TRUE] * len(space), forms, side, lambda known: known)
        self._space = space

    @property
    def space(self) -> Space:
        return self._space

    def goal(self, t: Grammar, g: Grammar) -> Truth:
        return truth(self.space.goals(int(t))[int(g)])

    @remembered
    def _tla(self, probabilistic: bool) -> Moves:
        return tla(epsilon=EPSILON if probabilistic else 0).moves(self.space)

    @remembered
    def _possible(self, t: Grammar, probabilistic: bool) -> set[tuple[int, int]]:
        moves = self._tla(probabilistic)
        possible = moves.possible(int(t))
        return set(zip(moves.source[possible].tolist(), moves.other[possible].tolist(), strict=True))

    def moves(self, t: Grammar, g: Grammar, h: Grammar, probabilistic: bool = False) -> Truth:
        return truth((g.number, h.number) in self._possible(t, probabilistic))

    @remembered
    def _maxima(self, t: Grammar, probabilistic: bool) -> Mask:
        return self._tla(probabilistic).maxima(int(t))

    def maximum(self, t: Grammar, g: Grammar, probabilistic: bool = False) -> Truth:
        return truth(self._maxima(t, probabilistic)[int(g)])

    def _learned(self, learner: Learner) -> list[bool]:
        return [bool(v.learnable) for v in analysis(learner).prove(pose(self.space, learner)).targets]

    @remembered
    def _learned_behind(self, barrier: str) -> list[bool]:
        return self._learned(maturational(tla(), barrier))

    def barrier_works(self, t: Grammar, like: Grammar, *held: Parameter) -> Truth:
        values = list(self.space.grammar(int(like)).items())
        return truth(self._learned_behind(show(dict(values[p] for p in held)))[t]) if held else self.learns(t)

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

    def _ends(self, learner: Learner, t: Grammar, passes: int) -> list[int]:
        """What a learner holds after that many passes through the target's language."""
        language = self.space.language(int(t))
        forms = islice(cycle(language), passes * len(language))
        *_, last = learner.run(self.space, forms, rng=np.random.default_rng(0))
        return [int(g) for g in last.holds]

    def enumerates(self, t: Grammar) -> Truth:
        (end,) = self._ends(Enumeration(lambda space: np.arange(len(space))), t, len(self.space))
        return self.goal(t, self.combinations[end])

    @remembered
    def _left(self, t: Grammar) -> list[int]:
        return self._ends(olfo(), t, sum(self.sizes) - len(self.sizes))

    def remains(self, t: Grammar, g: Grammar) -> Truth:
        return truth(int(g) in self._left(t))
