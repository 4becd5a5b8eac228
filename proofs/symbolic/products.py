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
        """They are the same within one module."""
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
        """Each form comes from one module."""
        return self.s.every_form(lambda f: self.local(True, f) | self.local(False, f))

    def free(self) -> Truth:
        """Any grammar of one module goes with any of the other."""
        s = self.s
        return s.every(lambda g: s.every(lambda h: s.some(lambda k: self.spliced(k, g, h))))


def _any(s: FirstOrder, grammars: int) -> tuple[Modules, list[Grammar]]:
    return Modules(s, s.theory.relation("first", Parameter)), [
        s.theory.constant(Grammar) for _ in range(grammars)
    ]


def moves_ignore_the_other_module(s: FirstOrder) -> Truth:
    """So a path in the product is two paths, one in each module, shuffled together."""
    m, (t, g, h, g2, h2) = _any(s, 5)
    shifted = m.alike(False, g, h) & m.alike(True, g, g2) & m.spliced(h2, h, g2)
    given: Truth = m.independent() & shifted & s.moves(t, g, h)
    return given.implies(s.moves(t, g2, h2))


def moves_stay_in_one_module(s: FirstOrder) -> Truth:
    m, (g, h) = _any(s, 2)
    return s.neighbours(g, h).implies(m.alike(True, g, h) | m.alike(False, g, h))


def goals_are_pairs_of_goals(s: FirstOrder) -> Truth:
    m, (t, g, one, other) = _any(s, 4)
    halves = m.spliced(one, g, t) & m.spliced(other, t, g)
    return (m.independent() & halves).implies(s.goal(t, g).iff(s.goal(t, one) & s.goal(t, other)))


def parsers_ignore_the_other_module(s: FirstOrder) -> Truth:
    """So the OLFO drops a value in the product exactly when it would in the value's own module."""
    m, (t, g, k) = _any(s, 3)
    f = s.theory.constant(Form)
    given = m.independent() & m.spliced(k, g, t) & s.generates(t, f) & s.generates(g, f)
    return given.implies(s.generates(k, f))


@theorem(
    steps=[moves_ignore_the_other_module, moves_stay_in_one_module, goals_are_pairs_of_goals], all_sizes=False
)
def tla_learns_module_by_module(s: Model, t: Grammar, p: Parameter) -> Statement:
    """Up to three parameters, one of two modules has a single parameter. The steps are for any split."""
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
    """On `product` itself and the real learners, with and without supersets as goals."""

    def learned(space: Space, learner: str, supersets: bool) -> list[bool | None]:
        return [t.learnable for t in prove(space, learner, accept_supersets=supersets, jobs=1).targets]

    whole = product(a=s.space, b=other).tabulate()
    return all(
        learned(whole, *how) == [a and b for a, b in pairs(learned(s.space, *how), learned(other, *how))]
        for how in pairs(["tla", "olfo"], [False, True])
    )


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
