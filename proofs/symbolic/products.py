"""Chapter 2: parameters that fall into modules, each of which can be learned on its own."""

from collections.abc import Callable
from itertools import product as pairs

from learnability.spaces import Grammar as Settings
from learnability.spaces import Space
from learnability.spaces.symbolic import product
from learnability.verify.commands.prove import prove
from learnability.verify.strategies import spaces
from learnability.verify.theorems import (
    FirstOrder,
    Form,
    Grammar,
    Model,
    Parameter,
    Statement,
    Truth,
    provided,
    theorem,
)


class Modules:
    """A space whose parameters are split in two: module `True` has those that pass a test."""

    def __init__(self, s: Model, first: Callable[[Parameter], Truth]):
        self.s, self.first = s, first
        self._alike: dict[tuple[bool, str, str], Truth] = {}

    def alike(self, module: bool, g: Grammar, h: Grammar) -> Truth:
        """Two grammars agree on every parameter of one module."""
        key = (module, g.name, h.name)
        if key not in self._alike:
            same = self.s.every_parameter(lambda p: self.first(p).iff(module).implies(self.s.agree(g, h, p)))
            self._alike[key] = same
        return self._alike[key]

    def spliced(self, k: Grammar, g: Grammar, h: Grammar) -> Truth:
        """`k` has the first module of `g` and the second of `h`."""
        return self.alike(True, k, g) & self.alike(False, k, h)

    def local(self, module: bool, f: Form) -> Truth:
        """One module decides whether the form is generated."""
        s = self.s
        return s.every(
            lambda g: s.every(
                lambda h: (self.alike(module, g, h) & s.generates(g, f)).implies(s.generates(h, f))
            )
        )

    def independent(self) -> Truth:
        """Every form is local to one of the two modules."""
        return self.s.every_form(lambda f: self.local(True, f) | self.local(False, f))

    def free(self) -> Truth:
        """Any grammar of one module goes with any of the other."""
        s = self.s
        return s.every(lambda g: s.every(lambda h: s.some(lambda k: self.spliced(k, g, h))))


def _arbitrary(s: FirstOrder, grammars: int) -> tuple[Modules, list[Grammar]]:
    """An arbitrary split of the parameters into two modules, and so many arbitrary grammars."""
    modules = Modules(s, s.theory.relation("first", Parameter))
    return modules, [s.theory.constant(Grammar) for _ in range(grammars)]


def moves_ignore_the_other_module(s: FirstOrder) -> Truth:
    """A move within one module is possible whatever the other module's values are.

    So a path in the product is two paths, one in each module, shuffled together.
    """
    m, (t, g, h, g2, h2) = _arbitrary(s, 5)
    shifted = m.alike(False, g, h) & m.alike(True, g, g2) & m.spliced(h2, h, g2)
    given: Truth = m.independent() & shifted & s.moves(t, g, h)
    return given.implies(s.moves(t, g2, h2))


def moves_stay_in_one_module(s: FirstOrder) -> Truth:
    """Neighbours differ within one module only."""
    m, (g, h) = _arbitrary(s, 2)
    return s.neighbours(g, h).implies(m.alike(True, g, h) | m.alike(False, g, h))


def goals_are_pairs_of_goals(s: FirstOrder) -> Truth:
    """A grammar is a goal exactly if each of its halves, completed by the target's other half, is one."""
    m, (t, g, one, other) = _arbitrary(s, 4)
    halves = m.spliced(one, g, t) & m.spliced(other, t, g)
    return (m.independent() & halves).implies(s.goal(t, g).iff(s.goal(t, one) & s.goal(t, other)))


def parsers_ignore_the_other_module(s: FirstOrder) -> Truth:
    """A grammar that generates a form of the target still does with the target's second module.

    So the OLFO drops a value in the product exactly when it would in the value's own module.
    """
    m, (t, g, k) = _arbitrary(s, 3)
    f = s.theory.constant(Form)
    given = m.independent() & m.spliced(k, g, t) & s.generates(t, f) & s.generates(g, f)
    return given.implies(s.generates(k, f))


@theorem(
    steps=[moves_ignore_the_other_module, moves_stay_in_one_module, goals_are_pairs_of_goals], all_sizes=False
)
def tla_learns_module_by_module(s: Model, t: Grammar, p: Parameter) -> Statement:
    """The TLA learns a target of two free, independent modules exactly if it learns each on its own.

    One module here is the single parameter `p`, which covers every split of up to three parameters. The
    steps are for any split.
    """
    m = Modules(s, lambda q: q == p)

    def learns(module: bool) -> Truth:
        def held(g: Grammar) -> Truth:
            return m.alike(not module, g, t)

        reaches = s.reach(lambda g: held(g) & s.goal(t, g), lambda g, h: held(g) & held(h) & s.moves(t, g, h))
        return s.every(lambda g: held(g).implies(reaches(g)))

    return provided(independent=m.independent(), free=m.free()).then(
        s.learns(t).iff(learns(True) & learns(False))
    )


@theorem(
    spaces=spaces(max_parameters=2),
    draws={"other": lambda _: spaces(max_parameters=2)},
    steps=[parsers_ignore_the_other_module, goals_are_pairs_of_goals],
)
def products_follow_their_modules(s: Model, other: Space) -> bool:
    """The TLA and the OLFO learn a target of a product exactly if they learn both of its factors.

    This tests `product` itself and the real learners, with and without supersets as goals.
    """

    def learned(space: Space, learner: str, supersets: bool) -> list[bool | None]:
        return [t.learnable for t in prove(space, learner, accept_supersets=supersets, jobs=1).targets]

    whole = product(a=s.space, b=other).tabulate()
    for learner, supersets in pairs(["tla", "olfo"], [False, True]):
        factors = pairs(learned(s.space, learner, supersets), learned(other, learner, supersets))
        if learned(whole, learner, supersets) != [a and b for a, b in factors]:
            return False
    return True


def _stress(grammar: Settings) -> list[str]:
    return ["L1 L" if grammar["head"] == "left" else "L L1"]


def _syntax(grammar: Settings) -> list[str]:
    return ["O V" if grammar["comp"] == "first" else "V O"]


stress = Space.from_rule({"head": ["left", "right"]}, _stress, name="stress")
syntax = Space.from_rule({"comp": ["first", "final"]}, _syntax, name="syntax")
apart = product(stress, syntax)
paired = Space.from_rule(
    stress.parameters | syntax.parameters,
    lambda grammar: map(" ".join, pairs(_stress(grammar), _syntax(grammar))),
    name="stress paired with syntax",
)
