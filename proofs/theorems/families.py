"""The TLA on special spaces: disjoint languages (4.1, 4.4), Clark's (5.4) and clauses (footnote 45)."""

from functools import partial

from hypothesis import strategies as st

from learnability.spaces import Space, load_space
from learnability.verify.strategies import spaces
from learnability.verify.strategies.cases import numbered
from learnability.verify.theorems import (
    Form,
    Grammar,
    Model,
    Parameter,
    Statement,
    Truth,
    all_of,
    memoized,
    provided,
    theorem,
)
from learnability.verify.theorems.finding.properties import disjoint, form_cue

SMALL = spaces(max_grammars=9, max_forms=6)


def _made_disjoint(space: Space) -> Space:
    settings = map(tuple, space.settings.tolist())
    return numbered(
        {v: [f"{form} g{g}" for form in space.language(g)] for g, v in enumerate(settings)}, "random"
    )


def _with_family(name: str) -> st.SearchStrategy[Space]:
    return SMALL | st.sampled_from([f"{name}:n=2", f"{name}:n=3"]).map(load_space)


@theorem(spaces=SMALL | SMALL.map(_made_disjoint))
def disjoint_languages_trap(s: Model, t: Grammar) -> Statement:
    def as_stated(g: Grammar) -> Truth:
        last_step = s.every(lambda h: s.moves(t, g, h).iff((h == t) & s.neighbours(g, t)))
        return last_step & s.maximum(t, g).iff((g != t) & ~s.neighbours(g, t))

    return provided(disjoint=disjoint(s)).then(s.every(as_stated))


def _picks_natural_class(s: Model, f: Form) -> Truth:
    """The form shows some values and hides the rest: its grammars make a natural class."""

    def fits(g: Grammar) -> Truth:
        return s.every_parameter(lambda p: s.some(lambda h: s.generates(h, f) & s.agree(g, h, p)))

    return s.every(lambda g: fits(g).implies(s.generates(g, f)))


@theorem(spaces=_with_family("clark"))
def clark_moves_only_forward(s: Model, t: Grammar) -> Statement:
    premises = provided(
        binary=s.binary(), forms_show_values=s.every_form(lambda f: _picks_natural_class(s, f))
    )
    return premises.then(s.every(lambda g: s.every(lambda h: s.moves(t, g, h).implies(s.closer(t, h, g)))))


@theorem(spaces=_with_family("clark"))
def clark_can_always_move_forward(s: Model, t: Grammar) -> Statement:
    shown = s.every_parameter(lambda p: s.has_form(lambda g: s.agree(g, t, p), lambda g: ~s.agree(g, t, p)))
    s.induct(lambda g: ~s.maximum(t, g), lambda h, g: s.closer(t, h, g))
    forward = s.every_link(lambda g, h: s.closer(t, h, g).implies(s.moves(t, g, h)))
    return provided(complete=s.complete(), each_value_shown_alone=shown).then(forward & s.learns(t))


@memoized
def _is_clause(s: Model, f: Form, g: Grammar, p: Parameter, q: Parameter) -> Truth:
    """The form is "p or q is not as in g"."""
    return s.every(lambda h: s.generates(h, f).iff(~(s.agree(g, h, p) & s.agree(g, h, q))))


@theorem(spaces=_with_family("clauses"))
def tla_learns_clauses(s: Model, t: Grammar) -> Statement:
    def has_clause(g: Grammar, p: Parameter, q: Parameter) -> Truth:
        def denied(h: Grammar) -> Truth:
            return s.agree(g, h, p) & s.agree(g, h, q)

        return (p == q) | s.has_form(lambda h: ~denied(h), denied)

    two = s.every_parameter(lambda p: s.some_parameter(lambda q: p != q))
    clauses = s.every(lambda g: s.every_parameter(lambda p: s.every_parameter(lambda q: has_clause(g, p, q))))
    s.lemma(s.every_link(lambda g, h: s.closer(t, h, g).implies(s.moves(t, g, h))))
    s.induct(lambda g: ~s.maximum(t, g), lambda h, g: s.closer(t, h, g))
    return provided(complete=s.complete(), two_parameters=two, every_clause=clauses).then(s.learns(t))


@theorem(spaces=_with_family("clauses"))
def no_clause_is_a_cue(s: Model) -> Statement:
    def clause(f: Form) -> Truth:
        return s.some_parameter(
            lambda p: s.some_parameter(lambda q: (p != q) & s.some(lambda g: _is_clause(s, f, g, p, q)))
        )

    def differs(g: Grammar, p: Parameter, other: Grammar) -> Truth:
        return ~s.agree(other, g, p)

    def misses_no_value(g: Grammar, p: Parameter, q: Parameter, h: Grammar, r: Parameter) -> Truth:
        def met(f: Form) -> Truth:
            return s.some(lambda k: s.agree(k, h, r) & s.generates(k, f))

        return s.every_form(lambda f: ((p != q) & _is_clause(s, f, g, p, q)).implies(met(f)))

    def two_ways(g: Grammar, p: Parameter, q: Parameter, h: Grammar, r: Parameter) -> Truth:
        """There are two ways to make `h` meet the clause, and one leaves its value of `r` alone."""
        return all_of(s.can_take_value(h, unlike(g, each), each) for each in (p, q))

    unlike = s.witness(differs)
    s.lemma(misses_no_value, because=two_ways)
    varied = s.every_parameter(lambda p: s.every(lambda g: s.some(partial(differs, g, p))))
    return provided(full_product=s.complete() & varied, only_clauses=s.every_form(clause)).then(~form_cue(s))
