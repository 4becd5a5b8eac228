"""Section 4.4: when a maturational barrier cannot work, and what breaks one that does."""

from functools import partial

from learnability.proofs.theorems.one_form import keeps_goals, keeps_moves, no_new_maxima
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
from learnability.verify.theorems.finding.properties import maturational_tla


@memoized
def _every_value_in_a_maximum(s: Model) -> Truth:
    def in_a_maximum(p: Parameter, g: Grammar) -> Truth:
        return s.some(lambda m: s.agree(m, g, p) & s.some(lambda t: s.maximum(t, m)))

    return s.every_parameter(lambda p: s.every(lambda g: in_a_maximum(p, g)))


@theorem
def no_barrier_admits_a_maximum(s: Model, t: Grammar, m: Grammar, p: Parameter) -> Statement:
    return provided(maximum=s.maximum(t, m)).then(~s.barrier_works(t, m, p))


@theorem
def no_solution_as_printed(s: Model, p: Parameter, q: Parameter) -> Statement:
    works = s.some(lambda g: s.every(lambda t: s.barrier_works(t, g, p, q)))
    return provided(complete=s.complete(), every_value=_every_value_in_a_maximum(s)).then(~works)


@theorem
def no_one_parameter_solution(s: Model) -> Statement:
    def admits_a_maximum(c: Subspace) -> Truth:
        return s.some(lambda m: s.within(c, m) & s.some(lambda t: s.maximum(t, m)))

    def fails_on_its_maxima(c: Subspace, t: Grammar, m: Grammar) -> Truth:
        s.induct_over(s.settles(t, partial(s.within, c)), lambda g: ~s.maximum(t, g))
        return (s.within(c, m) & s.maximum(t, m)).implies(~s.learns_behind(t, c))

    s.lemma(fails_on_its_maxima)
    s.lemma(lambda: ~s.some_barrier(lambda c: ~admits_a_maximum(c)))
    return provided(every_value=_every_value_in_a_maximum(s)).then(~maturational_tla(s))


# Properties for `find`


def breaks_a_barrier(s: Model) -> Truth:
    """A barrier that worked no longer does, though no goal is lost and no local maximum is new."""

    def broken(p: Parameter, g: Grammar) -> Truth:
        return s.every(lambda t: s.barrier_works(t, g, p)) & s.some(lambda t: ~s.after.barrier_works(t, g, p))

    harmless = s.every(lambda t: keeps_goals(s, s.after, t) & no_new_maxima(s, s.after, t))
    return harmless & s.some_parameter(lambda p: s.some(lambda g: broken(p, g)))


def loses_no_move(s: Model) -> Truth:
    return s.every(lambda t: keeps_moves(s, s.after, t))


def gains_no_move(s: Model) -> Truth:
    return s.every(lambda t: keeps_moves(s.after, s, t))
