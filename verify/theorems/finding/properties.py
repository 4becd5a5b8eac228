"""The built-in properties of a space, which a formula for `find` may name."""

from collections.abc import Callable
from typing import TypeAlias

from learnability.verify.theorems.logic.model import Model
from learnability.verify.theorems.logic.truth import Truth, Truthy

Property: TypeAlias = Callable[[Model], Truthy]


def tla(s: Model) -> Truth:
    """The TLA learns every target."""
    return s.every(s.learns)


def probabilistic_tla(s: Model) -> Truth:
    """The TLA with a positive epsilon learns every target."""
    return s.every(lambda t: s.learns(t, True))


def maturational_tla(s: Model) -> Truth:
    """Kept at first to some values of one parameter, the TLA learns every target."""
    return s.some_barrier(lambda c: s.every(lambda t: s.learns_behind(t, c)))


def olfo(s: Model) -> Truth:
    """The OLFO learns every target."""
    return s.every(s.olfo_learns)


def maxima_cycle(s: Model) -> Truth:
    """For some target, the TLA can go round a cycle of local maxima."""
    return s.some(s.maxima_cycle)


def subset_free(s: Model) -> Truth:
    """No language is a proper subset of another."""
    return s.every(lambda g: s.every(lambda h: ~s.proper_subset(g, h)))


def distinct(s: Model) -> Truth:
    """No two grammars are equivalent."""
    return s.every(lambda g: s.every(lambda h: (g == h) | ~s.equivalent(g, h)))


def unique_forms(s: Model) -> Truth:
    """Each grammar has a form of its own."""
    return s.every(s.has_own_form)


def disjoint(s: Model) -> Truth:
    """No form is shared."""
    return s.every(lambda g: s.every(lambda h: (g == h) | ~s.has_form([g, h])))


def form_cue(s: Model) -> Truth:
    """Some form rules out a value before any parameter is set."""
    return s.some(lambda g: s.some_parameter(lambda p: s.has_form([], lambda h: s.agree(g, h, p))))


def complete(s: Model) -> Truth:
    """Every combination of values is legal."""
    return s.complete()


PROPERTIES: dict[str, Property] = {
    "tla": tla,
    "probabilistic-tla": probabilistic_tla,
    "maturational-tla": maturational_tla,
    "olfo": olfo,
    "maxima-cycle": maxima_cycle,
    "subset-free": subset_free,
    "distinct": distinct,
    "unique-forms": unique_forms,
    "disjoint": disjoint,
    "form-cue": form_cue,
    "complete": complete,
}
