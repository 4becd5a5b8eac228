"""The product theorem for the OLFO: what it leaves of a split space pairs what it leaves of each module."""

from functools import partial

from learnability.proofs.symbolic.splits import SIDES, Grammars, Split
from learnability.verify.theorems import (
    Form,
    Grammar,
    Hint,
    Model,
    Module,
    Parameter,
    Statement,
    Truth,
    all_of,
    theorem,
)


def _parts_remain(split: Split, side: bool, remains: Grammars, remains_in: Grammars) -> Hint:
    """The lemma that the part of a grammar that remains also remains in its section."""
    s, t, part = split.s, split.t, partial(split.part, side)

    def is_a_part(a: Grammar) -> Truth:
        return s.some(lambda g: remains(g) & (a == part(g)))

    def parses_too(g: Grammar) -> Truth:
        return s.every_form(
            lambda f: (s.generates(t, f) & s.generates(g, f)).implies(s.generates(part(g), f))
        )

    def shares_value(g: Grammar, p: Parameter) -> Truth:
        def parsed(f: Form) -> Truth:
            return s.some(lambda h: remains(h) & s.agree(part(h), part(g), p) & s.generates(h, f))

        return remains(g).implies(s.every_form(lambda f: s.generates(t, f).implies(parsed(f))))

    kept = s.coinduct(remains_in, is_a_part, using=[s.lemma(parses_too), s.lemma(shares_value)])
    return s.lemma(lambda g: remains(g).implies(remains_in(part(g))), using=[kept])


def _olfo_by_modules(s: Model, m: Module, t: Grammar, supersets: bool) -> Statement:
    """The OLFO is left with goals alone just when it is in both sections."""
    split = Split(s, m, t, supersets)
    remains = s.remaining(t, lambda g: True)
    remains_in = {side: s.remaining(t, partial(split.held, side)) for side in SIDES}

    def only_goals(left: Grammars) -> Truth:
        return s.every(lambda g: left(g).implies(split.goal(g)))

    both = all_of(map(only_goals, remains_in.values()))
    parts = [_parts_remain(split, side, remains, remains_in[side]) for side in SIDES]
    s.lemma(both.implies(only_goals(remains)), using=[*parts, *split.goal_lemmas])
    for side in SIDES:
        s.coinduct(remains, remains_in[side])
    return split.premises.then(only_goals(partial(s.remains, t)).iff(both))


@theorem
def olfo_learns_module_by_module(s: Model, m: Module, t: Grammar) -> Statement:
    return _olfo_by_modules(s, m, t, supersets=False)


@theorem
def olfo_learns_supersets_module_by_module(s: Model, m: Module, t: Grammar) -> Statement:
    return _olfo_by_modules(s, m, t, supersets=True)
