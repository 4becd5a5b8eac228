"""Section 6.2: what the OLFO needs of a space."""

from collections.abc import Callable
from itertools import chain

import numpy as np
from hypothesis import strategies as st

from learnability.learners.deductive import olfo
from learnability.spaces import Space
from learnability.verify import prove
from learnability.verify.core.problem import pose
from learnability.verify.families.deduction.as_design import as_design
from learnability.verify.theorems import (
    FirstOrder,
    Form,
    Grammar,
    Model,
    Parameter,
    Statement,
    Subspace,
    Truth,
    memoized,
    provided,
    theorem,
)
from learnability.verify.theorems.finding.properties import olfo as olfo_learns_all

Grammars = Callable[[Grammar], Truth]


def _only_itself_remains(s: Model, t: Grammar) -> Truth:
    return s.every(lambda g: s.remains(t, g).implies(g == t))


@theorem
def unique_forms_suffice(s: Model, t: Grammar) -> Statement:
    return provided(own_form=s.has_own_form(t)).then(_only_itself_remains(s, t))


# The induction on the inputs that have been heard. It holds for any order.


def _one_input(s: FirstOrder) -> tuple[Grammar, Grammars, Grammars, Truth]:
    """The OLFO hears one arbitrary form, in an arbitrary state.

    Returns the target, the grammars left before, those left after, and whether the target has the form.
    """
    t, f, before = s.theory.constant(Grammar), s.theory.constant(Form), s.any_set()

    def after(g: Grammar) -> Truth:
        return before(g) & s.every_parameter(
            lambda p: s.some(lambda h: before(h) & s.agree(g, h, p) & s.generates(h, f))
        )

    return t, before, after, s.generates(t, f)


def _stalled(s: Model, t: Grammar, grammars: Grammars) -> Truth:
    """No form of the target rules out a value that one of these grammars has."""
    return ~s.some(lambda g: grammars(g) & s.some_parameter(lambda p: s.cue(t, grammars, g, p)))


def _the_target_survives(s: FirstOrder) -> Truth:
    t, before, after, heard = _one_input(s)
    return (heard & before(t)).implies(after(t))


def _a_stalled_set_survives(s: FirstOrder) -> Truth:
    """An input drops no grammar of a stalled set that the OLFO still holds whole.

    So every run keeps every stalled set, and one that ends stalled ends on the largest.
    """
    t, before, after, heard = _one_input(s)
    kept = s.any_set()
    inside = s.every(lambda g: kept(g).implies(before(g)))
    still = s.every(lambda g: kept(g).implies(after(g)))
    return (heard & _stalled(s, t, kept) & inside).implies(still)


STEPS = [_the_target_survives, _a_stalled_set_survives]


def _orders(space: Space) -> st.SearchStrategy[list[list[str]]]:
    return st.lists(st.permutations(space.forms), min_size=1, max_size=2)


@theorem(draws={"orders": _orders}, steps=STEPS)
def order_does_not_matter(s: Model, t: Grammar, orders: list[list[str]]) -> Truth:
    passes = sum(len(values) - 1 for values in s.space.parameters.values())
    forms = [form for form in chain(*orders * passes) if s.space.parsers(form)[int(t)]]
    *_, last = olfo().run(s.space, forms, rng=np.random.default_rng(0))
    return s.every(lambda g: s.remains(t, g).iff(int(g) in last.holds))


# Natural classes


def _is_proper_subspace(d: Subspace, c: Subspace) -> bool:
    return d.name != c.name and all(map(frozenset.issubset, d.values, c.values))


def _narrows(s: Model, t: Grammar, c: Subspace, exactly: bool) -> Truth:
    """Within `c`, the grammars with some form of `t` lie in a smaller natural class, or are exactly one."""

    def picks(d: Subspace) -> Truth:
        def rest(g: Grammar) -> Truth:
            return s.within(c, g) & ~s.within(d, g)

        return s.some(rest) & s.has_form((lambda g: s.within(d, g)) if exactly else [t], rest)

    return s.some_subspace(lambda d: _is_proper_subspace(d, c) and bool(s.within(d, t)) and picks(d))


def _natural_class_condition(s: Model, t: Grammar, unwanted: Grammars, exactly: bool = False) -> Truth:
    """Every subspace that holds the target and an unwanted grammar can be narrowed."""

    def can_go_on(c: Subspace) -> Truth:
        return s.some(lambda g: s.within(c, g) & unwanted(g)).implies(_narrows(s, t, c, exactly))

    return s.every_subspace(lambda c: not s.within(c, t) or can_go_on(c))


@theorem(steps=STEPS)
def natural_classes(s: Model, t: Grammar) -> Truth:
    return _only_itself_remains(s, t).iff(_natural_class_condition(s, t, lambda g: g != t))


@theorem(steps=STEPS)
def natural_classes_with_equivalents(s: Model, t: Grammar) -> Truth:
    return s.olfo_learns(t).iff(_natural_class_condition(s, t, lambda g: ~s.goal(t, g)))


@theorem
def exact_natural_classes_suffice(s: Model, t: Grammar) -> Statement:
    return provided(exact=_natural_class_condition(s, t, lambda g: g != t, exactly=True)).then(
        _only_itself_remains(s, t)
    )


@theorem
def exact_natural_classes_are_necessary(s: Model) -> Statement:
    premises = provided(complete=s.complete(), identified=s.every(lambda t: _only_itself_remains(s, t)))
    return premises.then(s.every(lambda t: _natural_class_condition(s, t, lambda g: g != t, exactly=True)))


# Parametric learners with form cues


@memoized
def _cues_end_as_the_olfo(s: Model, t: Grammar, c: Subspace) -> Truth:
    """Dropping from `c` one cued value after another, in any order, leaves the OLFO's grammars."""

    def inside(g: Grammar) -> Truth:
        return s.within(c, g)

    def onward(g: Grammar, p: Parameter) -> Truth | bool:
        if not inside(g) or s.agree(g, t, p):
            return True
        return s.cue(t, inside, g, p).implies(_cues_end_as_the_olfo(s, t, s.without(c, g, p)))

    ends_well = _stalled(s, t, inside).implies(s.every(lambda g: inside(g).iff(s.remains(t, g))))
    return ends_well & s.every(lambda g: s.every_parameter(lambda p: onward(g, p)))


@theorem(steps=STEPS)
def olfo_matches_sound_form_cues(s: Model, t: Grammar) -> Truth:
    return _cues_end_as_the_olfo(s, t, s.whole())


@theorem
def olfo_is_a_cue_design(s: Model) -> Truth:
    verdicts = prove(s.space, design=as_design(pose(s.space, olfo())), jobs=1).targets
    return s.every(lambda t: s.olfo_learns(t).iff(bool(verdicts[t].learnable)))


@theorem
def olfo_matches_form_cues_as_printed(s: Model) -> Statement:
    """The OLFO learns whatever form cues can, as the thesis states it.

    By footnote 17 a cue may choose among equivalents, so a form that only they have settles it.
    """
    cued = s.every(lambda t: s.has_form([t], lambda g: ~s.equivalent(t, g)))
    return provided(complete=s.complete(), one_cue_each=cued).then(olfo_learns_all(s))
