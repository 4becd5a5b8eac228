"""The vocabulary of statements about a space.

A subclass supplies the quantifiers, `generates`, `agree` and `reach`. The rest is defined from them,
here. Throughout, `t` is the target, `g` and `h` are grammars, `p` is a parameter and `f` is a form.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeAlias, TypeVar

from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.spaces.user_code import is_users, running
from learnability.verify.theorems.logic.truth import (
    Form,
    Grammar,
    NeedsSpace,
    NotApplicable,
    Parameter,
    Subspace,
    Truth,
    Truthy,
    all_of,
    truth,
)

GrammarTest: TypeAlias = Callable[[Grammar], Truthy]
LinkTest: TypeAlias = Callable[[Grammar, Grammar], Truthy]
Grammars: TypeAlias = Sequence[Grammar] | GrammarTest  # some grammars: listed, or those that pass a test
M = TypeVar("M", bound="Model")
P = ParamSpec("P")
R = TypeVar("R")


def memoized(definition: Callable[Concatenate[M, P], R]) -> Callable[Concatenate[M, P], R]:
    """Cache a function of a model and some of its elements, for as long as the model lives."""
    users = is_users(definition)

    @wraps(definition)
    def cached(model: M, /, *arguments: P.args, **options: P.kwargs) -> R:
        key = (definition, *[getattr(a, "name", a) for a in arguments], *options.items())
        if (known := model.cache.get(key)) is None:
            # A value that rests on a swallowed signal must not be kept for other statements.
            with running(definition) if users else nullcontext():
                known = definition(model, *arguments, **options)
            model.cache[key] = known
        return known

    return cached


def _part_of_edit(name: str, part: R | None) -> R:
    if part is None:
        raise InputError(f"`{name}` needs an edit, and cannot be nested. Give the edit add-form, say.")
    return part


class Model(ABC):
    """What a statement is about: a space, known or unknown, and perhaps the same space after an edit."""

    def __init__(self) -> None:
        self.cache: dict[Hashable, Any] = {}
        self._after: Self | None = None
        self._edited: Grammar | None = None
        self._form: Form | None = None

    def set_edit(self, after: Self, edited: Grammar | None = None, form: Form | None = None) -> None:
        """Give the model its space after an edit and, if just one pair changes, that grammar and form."""
        self._after, self._edited, self._form = after, edited, form

    # Quantifiers

    @abstractmethod
    def some(self, test: GrammarTest) -> Truth:
        """Some legal grammar passes the test."""

    @abstractmethod
    def some_parameter(self, test: Callable[[Parameter], Truthy]) -> Truth:
        """Some parameter passes the test."""

    @abstractmethod
    def some_form(self, test: Callable[[Form], Truthy]) -> Truth:
        """Some form of this space passes the test."""

    def some_subspace(self, test: Callable[[Subspace], Truthy]) -> Truth:
        """Some natural class passes the test. It may hold no legal grammar."""
        raise NotApplicable("ranges over subspaces")

    def some_barrier(self, test: Callable[[Subspace], Truthy]) -> Truth:
        """Some natural class that restricts only one parameter passes the test."""
        raise NotApplicable("ranges over subspaces")

    def some_link(self, test: LinkTest) -> Truth:
        """Some ordered pair of neighbours passes the test."""
        return self.some(lambda g: self.some(lambda h: self.neighbours(g, h) & test(g, h)))

    def every(self, test: GrammarTest) -> Truth:
        """Every legal grammar passes the test."""
        return ~self.some(lambda g: ~truth(test(g)))

    def every_parameter(self, test: Callable[[Parameter], Truthy]) -> Truth:
        """Every parameter passes the test."""
        return ~self.some_parameter(lambda p: ~truth(test(p)))

    def every_form(self, test: Callable[[Form], Truthy]) -> Truth:
        """Every form of this space passes the test."""
        return ~self.some_form(lambda f: ~truth(test(f)))

    def every_subspace(self, test: Callable[[Subspace], Truthy]) -> Truth:
        """Every natural class passes the test."""
        return ~self.some_subspace(lambda c: ~truth(test(c)))

    def every_link(self, test: LinkTest) -> Truth:
        """Every ordered pair of neighbours passes the test."""
        return ~self.some_link(lambda g, h: ~truth(test(g, h)))

    def at_least(self, number: int, test: Callable[[Form], Truthy]) -> Truth:
        """At least `number` forms pass the test."""
        raise NotApplicable("counts forms")

    @abstractmethod
    def reach(self, ends: GrammarTest, link: LinkTest) -> Callable[[Grammar], Truth]:
        """The test for grammars from which a chain of links between neighbours leads to one of `ends`."""

    def lemma(self, claim: Truth) -> None:  # noqa: B027
        """A hint for the proof for all sizes: try to derive this from the premises first."""

    def induct(self, claim: GrammarTest, before: LinkTest) -> None:  # noqa: B027
        """A hint for the proof for all sizes: try induction on `claim` along the strict order `before`."""

    # The space

    @property
    def space(self) -> Space:
        """The space itself. A statement that uses it can be tested, but not proved."""
        raise NeedsSpace("computes on the space itself")

    @property
    def after(self) -> Self:
        """The space after the edit."""
        return _part_of_edit("after", self._after)

    @property
    def edited(self) -> Grammar:
        """The grammar that gains or loses one form."""
        return _part_of_edit("edited", self._edited)

    @property
    def form(self) -> Form:
        """The one form that is added or removed."""
        return _part_of_edit("form", self._form)

    @abstractmethod
    def generates(self, g: Grammar, f: Form) -> Truth:
        """`f` is in the language of `g`."""

    @abstractmethod
    def agree(self, g: Grammar, h: Grammar, p: Parameter) -> Truth:
        """`g` and `h` have the same value of `p`."""

    @abstractmethod
    def earlier(self, g: Grammar, h: Grammar) -> Truth:
        """`g` comes before `h` in the space's list of grammars, which is in the order of their values."""

    def within(self, c: Subspace, g: Grammar) -> Truth:
        """`g` is in the natural class."""
        raise NotApplicable("ranges over subspaces")

    def without(self, c: Subspace, g: Grammar, p: Parameter) -> Subspace:
        """The natural class less the value that `g` has for `p`."""
        raise NotApplicable("ranges over subspaces")

    def whole(self) -> Subspace:
        """The natural class in which every value is open."""
        raise NotApplicable("ranges over subspaces")

    def neighbours(self, g: Grammar, h: Grammar) -> Truth:
        """`g` and `h` differ in exactly one parameter."""
        return self.some_parameter(lambda p: ~self.agree(g, h, p) & self._agree_except(g, h, p))

    def _agree_except(self, g: Grammar, h: Grammar, p: Parameter) -> Truth:
        return self.every_parameter(lambda q: (q == p) | self.agree(g, h, q))

    @memoized
    def closer(self, t: Grammar, h: Grammar, g: Grammar) -> Truth:
        """`h` has every value of `t` that `g` has, and more."""
        keeps = self.every_parameter(lambda p: self.agree(g, t, p).implies(self.agree(h, t, p)))
        return keeps & self.some_parameter(lambda p: self.agree(h, t, p) & ~self.agree(g, t, p))

    def complete(self) -> Truth:
        """Every combination of values is legal: any grammar can take any value from any other."""
        return self.every(
            lambda g: self.every(lambda h: self.every_parameter(partial(self._can_take_value, g, h)))
        )

    def _can_take_value(self, g: Grammar, h: Grammar, p: Parameter) -> Truth:
        return self.some(lambda k: self.agree(k, h, p) & self._agree_except(k, g, p))

    def binary(self) -> Truth:
        """No parameter has more than two values."""

        def two_at_most(p: Parameter, g: Grammar, h: Grammar) -> Truth:
            return self.agree(g, h, p) | self.every(lambda k: self.agree(k, g, p) | self.agree(k, h, p))

        return self.every_parameter(
            lambda p: self.every(lambda g: self.every(lambda h: two_at_most(p, g, h)))
        )

    # Languages

    def has_form(self, by: Grammars, but_not: Grammars = ()) -> Truth:
        """Some form is generated by all the grammars `by`, and by none of the others.

        Each is a list of grammars, or a test that picks them.
        """

        def all_are(grammars: Grammars, test: Callable[[Grammar], Truth]) -> Truth:
            if callable(grammars):
                return self.every(lambda g: truth(grammars(g)).implies(test(g)))
            return all_of(map(test, grammars))

        def fits(f: Form) -> Truth:
            generated = all_are(by, lambda g: self.generates(g, f))
            return generated & all_are(but_not, lambda g: ~self.generates(g, f))

        if callable(by) or not by:  # `by` may hold no grammar
            return self.some_form(fits)
        return self._some_generated_form(fits)

    def _some_generated_form(self, test: Callable[[Form], Truthy]) -> Truth:
        """`some_form`, for a test that only a form of this space can pass."""
        return self.some_form(test)

    @memoized
    def subset(self, g: Grammar, h: Grammar) -> Truth:
        """`h` generates every form of `g`."""
        return ~self.has_form([g], [h])

    def equivalent(self, g: Grammar, h: Grammar) -> Truth:
        """`g` and `h` have the same language."""
        return self.subset(g, h) & self.subset(h, g)

    def proper_subset(self, g: Grammar, h: Grammar) -> Truth:
        """`h` generates every form of `g`, and more."""
        return self.subset(g, h) & ~self.subset(h, g)

    def has_own_form(self, g: Grammar) -> Truth:
        """`g` generates a form that no other grammar does."""
        return self.has_form([g], lambda h: h != g)

    def goal(self, t: Grammar, g: Grammar) -> Truth:
        """`g` is a goal for the target: it has the same language."""
        return self.equivalent(t, g)

    # The TLA. With `probabilistic`, epsilon is positive.

    @memoized
    def moves(self, t: Grammar, g: Grammar, h: Grammar, probabilistic: bool = False) -> Truth:
        """Some input from `t` can move the learner from `g` to `h`."""
        return self.neighbours(g, h) & self.has_form([t] if probabilistic else [t, h], [g])

    @memoized
    def _reaches_goal(self, t: Grammar, probabilistic: bool) -> Callable[[Grammar], Truth]:
        return self.reach(lambda g: self.goal(t, g), lambda g, h: self.moves(t, g, h, probabilistic))

    def maximum(self, t: Grammar, g: Grammar, probabilistic: bool = False) -> Truth:
        """`g` is a local maximum: no goal can be reached from it."""
        return ~self._reaches_goal(t, probabilistic)(g)

    @memoized
    def learns(self, t: Grammar, probabilistic: bool = False) -> Truth:
        """From every start the learner reaches a goal with probability 1: there is no local maximum."""
        return self.every(lambda g: ~self.maximum(t, g, probabilistic))

    def maxima_cycle(self, t: Grammar) -> Truth:
        """The learner can go round a cycle of local maxima."""
        raise NotApplicable("speaks of cycles")

    @memoized
    def _reaches_maximum(self, t: Grammar) -> Callable[[Grammar], Truth]:
        return self.reach(lambda g: self.maximum(t, g), lambda g, h: self.moves(t, g, h))

    def barrier_works(self, t: Grammar, like: Grammar, *held: Parameter) -> Truth:
        """The TLA learns `t` if it must at first keep the values that `like` has for these parameters."""
        return self._matures(t, lambda g: all_of(self.agree(g, like, p) for p in held))

    def learns_behind(self, t: Grammar, c: Subspace) -> Truth:
        """The TLA learns `t` if it must at first stay in the natural class."""
        return self._matures(t, partial(self.within, c))

    def _matures(self, t: Grammar, allowed: Callable[[Grammar], Truth]) -> Truth:
        """Whether a barrier works, as the wait grows (section 4.4).

        It does if from every allowed grammar the learner can get, behind the barrier, to one from which
        no local maximum can be reached.
        """
        settles = self.reach(
            lambda g: allowed(g) & ~self._reaches_maximum(t)(g),
            lambda g, h: allowed(g) & allowed(h) & self.moves(t, g, h),
        )
        return self.every(lambda g: allowed(g).implies(settles(g)))

    # Other learners

    def enumerates(self, t: Grammar) -> Truth:
        """Stepping down the list on each error, a learner comes to rest on a goal."""

        def rests(g: Grammar) -> Truth:
            return self.subset(t, g) & ~self.some(lambda h: self.earlier(h, g) & self.subset(t, h))

        return self.every(lambda g: rests(g).implies(self.goal(t, g)))

    def cue(self, t: Grammar, remaining: GrammarTest, g: Grammar, p: Parameter) -> Truth:
        """A form of `t` rules out `g`'s value of `p`: no remaining grammar with it generates the form."""
        return self.has_form([t], lambda h: self.agree(h, g, p) & remaining(h))

    @abstractmethod
    def remains(self, t: Grammar, g: Grammar) -> Truth:
        """The OLFO still holds `g` when it can go no further."""

    def olfo_learns(self, t: Grammar) -> Truth:
        """The OLFO is left with goals alone."""
        return self.every(lambda g: self.remains(t, g).implies(self.goal(t, g)))
