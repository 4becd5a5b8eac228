"""Section 6.2: what the OLFO needs of a space."""

from collections.abc import Callable
from functools import partial

from learnability.learners.deductive import olfo
from learnability.verify import prove
from learnability.verify.core.problem import pose
from learnability.verify.families.deduction.as_design import as_design
from learnability.verify.theorems import (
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


@memoized
def _is_stalled(s: Model, t: Grammar, c: Subspace) -> Truth:
    return s.stalled(t, partial(s.within, c))


@theorem
def order_does_not_matter(s: Model, t: Grammar) -> Truth:
    """Any two runs that have stalled hold the same grammars.

    By induction on the inputs of one run, it keeps every stalled class, and so the end of the other.
    """
    visits = s.descend(partial(s.olfo_moves, t))

    def is_an_end(c: Subspace) -> Truth:
        return visits(c) & _is_stalled(s, t, c)

    def keeps_every_end(c: Subspace) -> Truth:
        return s.every_subspace(
            lambda d: s.every(lambda g: s.within(d, g).implies(s.within(c, g))), is_an_end
        )

    s.induct_over(visits, keeps_every_end)
    return s.every_subspace(keeps_every_end, where=is_an_end)


@theorem
def every_run_ends_on_what_remains(s: Model, t: Grammar) -> Truth:
    return _ends_as_the_olfo(s, t, s.descend(partial(s.olfo_moves, t)))


def _ends_as_the_olfo(s: Model, t: Grammar, visits: Callable[[Subspace], Truth]) -> Truth:
    """Wherever a learner that visits these classes stalls, it holds just the OLFO's grammars."""

    def ends_well(c: Subspace) -> Truth:
        return _is_stalled(s, t, c).implies(s.every(lambda g: s.within(c, g).iff(s.remains(t, g))))

    s.induct_over(visits, lambda c: s.every(lambda g: s.remains(t, g).implies(s.within(c, g))))
    return s.every_subspace(ends_well, where=visits)


# Natural classes


def _narrows(s: Model, t: Grammar, c: Subspace, exactly: bool) -> Truth:
    """Within `c`, the grammars with some form of `t` lie in a smaller natural class, or are exactly one."""

    def picks(d: Subspace) -> Truth:
        def rest(g: Grammar) -> Truth:
            return s.within(c, g) & ~s.within(d, g)

        return s.some(rest) & s.has_form((lambda g: s.within(d, g)) if exactly else [t], rest)

    return s.some_subspace(picks, where=lambda d: s.includes(c, d) & s.within(d, t))


def _natural_class_condition(s: Model, t: Grammar, unwanted: Grammars, exactly: bool = False) -> Truth:
    """Every subspace that holds the target and an unwanted grammar can be narrowed."""

    def can_go_on(c: Subspace) -> Truth:
        return s.some(lambda g: s.within(c, g) & unwanted(g)).implies(_narrows(s, t, c, exactly))

    return s.every_subspace(can_go_on, where=lambda c: s.within(c, t))


@theorem
def natural_classes(s: Model, t: Grammar) -> Truth:
    return _only_itself_remains(s, t).iff(_natural_class_condition(s, t, lambda g: g != t))


@theorem
def natural_classes_with_equivalents(s: Model, t: Grammar) -> Truth:
    return s.olfo_learns(t).iff(_natural_class_condition(s, t, lambda g: ~s.goal(t, g)))


@theorem
def exact_natural_classes_suffice(s: Model, t: Grammar) -> Statement:
    s.lemma(lambda: _natural_class_condition(s, t, lambda g: g != t))
    return provided(exact=_natural_class_condition(s, t, lambda g: g != t, exactly=True)).then(
        _only_itself_remains(s, t)
    )


@theorem
def exact_natural_classes_are_necessary(s: Model) -> Statement:
    premises = provided(complete=s.complete(), identified=s.every(lambda t: _only_itself_remains(s, t)))
    return premises.then(s.every(lambda t: _natural_class_condition(s, t, lambda g: g != t, exactly=True)))


# Parametric learners with form cues


@memoized
def _is_cued(s: Model, t: Grammar, c: Subspace, g: Grammar, p: Parameter) -> Truth:
    """Within `c`, a form of the target rules out a value that `g` has and the target lacks."""
    return s.within(c, g) & ~s.agree(g, t, p) & s.cue(t, partial(s.within, c), g, p)


@theorem
def olfo_matches_sound_form_cues(s: Model, t: Grammar) -> Truth:
    """Dropping one cued value after another, in any order, leaves the OLFO's grammars."""

    def drops_a_cued_value(c: Subspace, d: Subspace) -> Truth:
        return s.some(
            lambda g: s.some_parameter(lambda p: _is_cued(s, t, c, g, p) & (d == s.without(c, g, p)))
        )

    return _ends_as_the_olfo(s, t, s.descend(drops_a_cued_value))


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
