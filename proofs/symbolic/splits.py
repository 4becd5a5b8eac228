"""What the product theorems share: a space whose parameters are split between two independent modules."""

from collections.abc import Callable
from functools import partial
from operator import eq

from learnability.verify.theorems import (
    Form,
    Grammar,
    Hint,
    Model,
    Module,
    Truth,
    memoized,
    provided,
)
from learnability.verify.theorems.logic.truth import TRUE

Grammars = Callable[[Grammar], Truth]
Link = Callable[[Grammar, Grammar], Truth]
Pair = Callable[[Grammar, Grammar], tuple[Grammar, Grammar]]
SIDES = (True, False)  # the parameters that are in the module `m`, and the others


@memoized
def alike(s: Model, m: Module, side: bool, g: Grammar, h: Grammar) -> Truth:
    """The two grammars have the same values on one side."""
    return s.every_parameter(lambda p: s.in_module(m, p).iff(side).implies(s.agree(g, h, p)))


@memoized
def independent(s: Model, m: Module) -> Truth:
    """Each form comes from one side, which alone decides whether it is generated."""

    def local(side: bool, f: Form) -> Truth:
        def passed_on(g: Grammar, h: Grammar) -> Truth:
            return (alike(s, m, side, g, h) & s.generates(g, f)).implies(s.generates(h, f))

        return s.every(lambda g: s.every(lambda h: passed_on(g, h)))

    return s.every_form(lambda f: local(True, f) | local(False, f))


@memoized
def free(s: Model, m: Module) -> Truth:
    """Any grammar's values on one side go with any grammar's on the other."""
    return s.every(
        lambda g: s.every(lambda h: s.some(lambda k: alike(s, m, True, k, g) & alike(s, m, False, k, h)))
    )


class Split:
    """A space whose parameters are split in two, as the learner of one target meets it.

    A module on its own is a **section** of the space: the grammars whose other side is as in the target. The
    **part** of a grammar on one side is the grammar of that section with the same values on that side.
    """

    def __init__(self, s: Model, m: Module, t: Grammar, supersets: bool) -> None:
        self.s, self.t, self.alike = s, t, partial(alike, s, m)
        self.goal = partial(s.subset if supersets else s.goal, t)
        self.premises = provided(independent=independent(s, m), free=free(s, m))
        self._same = s.lemma(lambda g, h: self.alike_on_both(g, h).implies(g == h))
        self.goal_lemmas = self._goals_are_pairs_of_goals()
        self._spliced = s.witness(lambda g, h, k: self.alike(True, k, g) & self.alike(False, k, h))

    def alike_on_both(self, g: Grammar, h: Grammar) -> Truth:
        """The two grammars have the same values on each side."""
        return self.alike(True, g, h) & self.alike(False, g, h)

    def held(self, side: bool, g: Grammar) -> Truth:
        """`g` is in the section for this side."""
        return self.alike(not side, g, self.t)

    def is_part(self, side: bool, a: Grammar, g: Grammar) -> Truth:
        """`a` is the part of `g` on this side."""
        return self.alike(side, a, g) & self.held(side, a)

    # The rest is for hints alone.

    def spliced(self, side: bool, g: Grammar, h: Grammar) -> Grammar:
        """The grammar that is like `g` on this side and like `h` on the other."""
        spliced: Grammar = self._spliced(g, h) if side else self._spliced(h, g)
        return spliced

    def part(self, side: bool, g: Grammar) -> Grammar:
        """The part of `g` on this side."""
        return self.spliced(side, g, self.t)

    def equal(self, pair: Pair, given: Link = lambda g, h: TRUE) -> Hint:
        """The lemma that two grammars, which are made from any `g` and `h`, are one."""
        return self.s.lemma(
            lambda g, h: given(g, h).implies(eq(*pair(g, h))),
            using=[self._same],
            because=lambda g, h: given(g, h).implies(self.alike_on_both(*pair(g, h))),
        )

    def _goals_are_pairs_of_goals(self) -> list[Hint]:
        s, goal, is_part = self.s, self.goal, self.is_part

        def joined(g: Grammar, a: Grammar, b: Grammar) -> Truth:
            return (is_part(True, a, g) & is_part(False, b, g) & goal(a) & goal(b)).implies(goal(g))

        def parted(side: bool) -> Hint:
            return s.lemma(lambda g, a: (goal(g) & is_part(side, a, g)).implies(goal(a)))

        return [s.lemma(joined), *map(parted, SIDES)]
