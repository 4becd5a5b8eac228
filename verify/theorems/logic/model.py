"""The vocabulary of statements about a space.

A subclass supplies the quantifiers, `generates`, `agree` and `reach`. The rest is defined from them,
here. Throughout, `t` is the target, `g` and `h` are grammars, `p` is a parameter and `f` is a form.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from inspect import isfunction
from typing import Any, Concatenate, NoReturn, ParamSpec, Self, TypeAlias, TypeVar

from learnability.spaces.errors import InputError
from learnability.spaces.inspection import Opaque, Symbol, unwatched
from learnability.spaces.space import Space
from learnability.spaces.user_code import is_users, running
from learnability.verify.theorems.logic.sorts import checked
from learnability.verify.theorems.logic.tallies import refusing_tallies
from learnability.verify.theorems.logic.truth import (
    FALSE,
    Element,
    Form,
    Grammar,
    Module,
    NeedsSpace,
    NotApplicable,
    OpaqueFunction,
    Parameter,
    Subspace,
    Truth,
    Truthy,
    all_of,
    truth,
)

GrammarTest: TypeAlias = Callable[[Grammar], Truthy]
LinkTest: TypeAlias = Callable[[Grammar, Grammar], Truthy]
Condition: TypeAlias = Callable[..., Truthy]  # of grammars, or of what its arguments' annotations say
FormTest: TypeAlias = Callable[[Form], Truthy]
SubspaceTest: TypeAlias = Callable[[Subspace], Truthy]
Grammars: TypeAlias = Sequence[Grammar] | GrammarTest  # some grammars: listed, or those that pass a test
M = TypeVar("M", bound="Model")
P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Hint(Opaque):
    """A name for one step of a proof, by which later steps can cite it."""

    using: Sequence[Hint]

    def _misuse(self) -> str:
        return "a hint claims nothing, so it cannot be tested or compared. Put it on a line of its own."


def memoized(definition: Callable[Concatenate[M, P], R]) -> Callable[Concatenate[M, P], R]:
    """Cache a function of a model and some of its elements, for as long as the model lives."""
    users = is_users(definition)

    @wraps(definition)
    def cached(model: M, /, *arguments: P.args, **options: P.kwargs) -> R:
        key = (definition, *[a.name if isinstance(a, Element) else a for a in arguments], *options.items())
        if (known := model.cache.get(key)) is None:
            # A value that rests on a swallowed signal must not be kept for other statements.
            with running(definition) if users else unwatched():
                known = model.evaluate(definition, *arguments, **options)
            model.cache[key] = known
        return known

    return cached


def _part_of_edit(name: str, part: R | None) -> R:
    if part is None:
        raise InputError(f"`{name}` needs an edit, and cannot be nested. Give the edit add-form, say.")
    return part


class Model(Symbol, ABC):
    """What a statement is about: a space, known or unknown, and perhaps the same space after an edit."""

    known = False  # whether there is just one space that this can be

    def __init_subclass__(cls) -> None:
        """Have each method of the vocabulary check its arguments, in every encoding."""
        for name in vars(Model):
            if not name.startswith("_") and isfunction(declaration := getattr(Model, name)):
                method = getattr(cls, name)
                if name in vars(cls) or method is declaration:  # any other is inherited with its check
                    setattr(cls, name, checked(refusing_tallies(method, declaration), declaration))
        super().__init_subclass__()

    def __init__(self) -> None:
        self.cache: dict[Hashable, Any] = {}
        self._after: Self | None = None
        self._edited: Grammar | None = None
        self._form: Form | None = None

    def __bool__(self) -> bool:
        return True  # as is every known space

    def _misuse(self) -> str:
        return "two spaces cannot be compared with ==. Compare what their grammars generate."

    def set_edit(self, after: Self, edited: Grammar | None = None, form: Form | None = None) -> None:
        """Give the model its space after an edit and, if just one pair changes, that grammar and form."""
        self._after, self._edited, self._form = after, edited, form

    def evaluate(self, definition: Callable[..., R], /, *arguments: Any, **options: Any) -> R:
        """The value of a memoized function. An encoding may give it a symbol of its own."""
        return definition(self, *arguments, **options)

    # Quantifiers

    @abstractmethod
    def some(self, test: GrammarTest) -> Truth:
        """Some legal grammar passes the test."""

    @abstractmethod
    def some_parameter(self, test: Callable[[Parameter], Truthy]) -> Truth:
        """Some parameter passes the test."""

    @abstractmethod
    def some_form(self, test: FormTest) -> Truth:
        """Some form of this space passes the test."""

    @abstractmethod
    def _some_subspace(self, test: SubspaceTest) -> Truth:
        """Some natural class passes the test."""

    def some_subspace(self, test: SubspaceTest, where: SubspaceTest = lambda c: True) -> Truth:
        """Some natural class passes both tests. It may hold no legal grammar.

        `test` is not run on a class that is known to fail `where`, which saves time.
        """

        def passes(c: Subspace) -> Truth:
            chosen = truth(where(c))
            return FALSE if chosen is FALSE else chosen & test(c)

        return self._some_subspace(passes)

    def some_barrier(self, test: SubspaceTest) -> Truth:
        """Some natural class that restricts only one parameter passes the test.

        A parameter that has a single value counts as restricted.
        """

        def restricts_only(c: Subspace, p: Parameter) -> Truth:
            def is_open(q: Parameter) -> Truth:
                return self.every(lambda g: self.allows(c, g, q))

            single = self.every(lambda g: self.every(lambda h: self.agree(g, h, p)))
            restricted = self.some(lambda g: self.allows(c, g, p)) & (single | ~is_open(p))
            decides = self.every(
                lambda g: self.allows(c, g, p).implies(self.within(c, g))
            )  # spares z3 a step
            return restricted & decides & self.every_parameter(lambda q: (q == p) | is_open(q))

        return self.some_subspace(test, lambda c: self.some_parameter(partial(restricts_only, c)))

    def some_link(self, test: LinkTest) -> Truth:
        """Some ordered pair of neighbours passes the test."""
        return self.some(lambda g: self.some(lambda h: self.neighbours(g, h) & test(g, h)))

    def every(self, test: GrammarTest) -> Truth:
        """Every legal grammar passes the test."""
        return ~self.some(lambda g: ~truth(test(g)))

    def every_parameter(self, test: Callable[[Parameter], Truthy]) -> Truth:
        """Every parameter passes the test."""
        return ~self.some_parameter(lambda p: ~truth(test(p)))

    def every_form(self, test: FormTest) -> Truth:
        """Every form of this space passes the test."""
        return ~self.some_form(lambda f: ~truth(test(f)))

    def every_subspace(self, test: SubspaceTest, where: SubspaceTest = lambda c: True) -> Truth:
        """Every natural class that passes `where` passes the test."""
        return ~self.some_subspace(lambda c: ~truth(test(c)), where)

    def every_link(self, test: LinkTest) -> Truth:
        """Every ordered pair of neighbours passes the test."""
        return ~self.some_link(lambda g, h: ~truth(test(g, h)))

    def at_least(self, number: int, test: FormTest) -> Truth:
        """At least `number` forms pass the test."""
        raise NotApplicable("counts forms")

    @abstractmethod
    def fewer(self, test: FormTest, other: FormTest) -> Truth:
        """Fewer forms pass the first test than pass the other."""

    @abstractmethod
    def reach(self, ends: GrammarTest, link: LinkTest) -> Callable[[Grammar], Truth]:
        """The test for grammars from which a chain of links between neighbours leads to one of `ends`."""

    @abstractmethod
    def descend(self, link: Callable[[Subspace, Subspace], Truthy]) -> Callable[[Subspace], Truth]:
        """The test for natural classes to which links lead from the whole space, each to a class within."""

    # Hints for the proof for all sizes. z3 uses one only if it proves it. A hint that others are `using`
    # serves only them.

    def lemma(
        self, claim: Truth | Condition, using: Sequence[Hint] = (), because: Condition = lambda *_: True
    ) -> Hint:
        """Try to derive this from the premises first. A function is claimed of all its arguments.

        `because` is a step on the way, as a function of the same arguments.
        """
        return Hint(using)

    def induct(self, claim: GrammarTest, before: LinkTest, using: Sequence[Hint] = ()) -> Hint:
        """Try to prove `claim` of every grammar, by induction along the strict order `before`."""
        return Hint(using)

    def induct_over(
        self, reached: Callable[[Any], Truth], claim: Callable[..., Truthy], using: Sequence[Hint] = ()
    ) -> Hint:
        """Try to prove `claim` of all that pass a test from `reach` or `descend`, by induction on the links.

        Any further arguments of the claim stay fixed throughout the induction.
        """
        return Hint(using)

    def coinduct(self, remaining: GrammarTest, grammars: GrammarTest, using: Sequence[Hint] = ()) -> Hint:
        """Try to prove that some grammars pass a test from `remaining`, because they are stalled."""
        return Hint(using)

    def witness(self, condition: Callable[..., Truthy], using: Sequence[Hint] = ()) -> Callable[..., Any]:
        """Try to prove that some last argument always meets the condition, and give a function to pick it.

        That is a Skolem function of the other arguments. Only hints may call it.
        """

        def only_in_hints(*_: object) -> NoReturn:
            raise InputError(
                "a witness can be used only in a hint. Call it in a function that you give to one."
            )

        return OpaqueFunction(only_in_hints)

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

    @abstractmethod
    def in_module(self, m: Module, p: Parameter) -> Truth:
        """`p` is one of the module's parameters."""

    @abstractmethod
    def allows(self, c: Subspace, g: Grammar, p: Parameter) -> Truth:
        """The natural class keeps the value that `g` has for `p`."""

    def within(self, c: Subspace, g: Grammar) -> Truth:
        """`g` is in the natural class."""
        return self.every_parameter(partial(self.allows, c, g))

    def includes(self, c: Subspace, d: Subspace) -> Truth:
        """`c` keeps every value that `d` keeps."""
        return self.every(
            lambda g: self.every_parameter(lambda p: self.allows(d, g, p).implies(self.allows(c, g, p)))
        )

    @abstractmethod
    def without(self, c: Subspace, g: Grammar, p: Parameter) -> Subspace:
        """The natural class less the value that `g` has for `p`."""

    @abstractmethod
    def hull(self, grammars: GrammarTest) -> Subspace:
        """The smallest natural class that holds these grammars: it keeps the values that they have."""

    @abstractmethod
    def whole(self) -> Subspace:
        """The natural class in which every value is open."""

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
            lambda g: self.every(lambda h: self.every_parameter(partial(self.can_take_value, g, h)))
        )

    @memoized
    def can_take_value(self, g: Grammar, h: Grammar, p: Parameter) -> Truth:
        """It is legal to change the value that `g` has for `p` to the one that `h` has."""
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

    def _some_generated_form(self, test: FormTest) -> Truth:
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
        settles = self.settles(t, allowed)
        return self.every(lambda g: allowed(g).implies(settles(g)))

    def settles(self, t: Grammar, allowed: Callable[[Grammar], Truth]) -> Callable[[Grammar], Truth]:
        """The test for grammars from which the TLA can get, among the allowed, out of reach of all maxima."""
        return self.reach(
            lambda g: allowed(g) & ~self._reaches_maximum(t)(g),
            lambda g, h: allowed(g) & allowed(h) & self.moves(t, g, h),
        )

    # Other learners

    def enumerates(self, t: Grammar, smaller_first: bool = False) -> Truth:
        """Stepping down the list on each error, a learner comes to rest on a goal.

        With `smaller_first` the list is sorted by the number of forms, as that of `enumerate` is.
        """

        def before(g: Grammar, h: Grammar) -> Truth:
            if not smaller_first:
                return self.earlier(g, h)
            return self._smaller(g, h) | (~self._smaller(h, g) & self.earlier(g, h))

        def rests(g: Grammar) -> Truth:
            return self.subset(t, g) & ~self.some(lambda h: before(h, g) & self.subset(t, h))

        return self.every(lambda g: rests(g).implies(self.goal(t, g)))

    @memoized
    def _smaller(self, g: Grammar, h: Grammar) -> Truth:
        return self.fewer(partial(self.generates, g), partial(self.generates, h))

    def cue(self, t: Grammar, remaining: GrammarTest, g: Grammar, p: Parameter) -> Truth:
        """A form of `t` rules out `g`'s value of `p`: no remaining grammar with it generates the form."""
        return self.has_form([t], lambda h: self.agree(h, g, p) & remaining(h))

    def stalled(self, t: Grammar, grammars: GrammarTest) -> Truth:
        """No form of `t` rules out a value that one of these grammars has."""
        return ~self.some(lambda g: grammars(g) & self.some_parameter(partial(self.cue, t, grammars, g)))

    def olfo_moves(self, t: Grammar, c: Subspace, d: Subspace) -> Truth:
        """Some input from `t` takes the OLFO from the open values `c` to the open values `d`.

        It keeps the values of the grammars in `c` that generate the form. If none does, it keeps all.
        """

        def leads_there(f: Form) -> Truth:
            def parses(h: Grammar) -> Truth:
                return self.within(c, h) & self.generates(h, f)

            def as_in_d(g: Grammar, p: Parameter) -> Truth:
                return self.allows(d, g, p).iff(self.some(lambda h: self.agree(g, h, p) & parses(h)))

            narrows = self.some(parses) & self.every(lambda g: self.every_parameter(partial(as_in_d, g)))
            return self.generates(t, f) & (narrows | (~self.some(parses) & (c == d)))

        return self._some_generated_form(leads_there)

    @abstractmethod
    def remaining(self, t: Grammar, among: GrammarTest) -> Callable[[Grammar], Truth]:
        """The test for the greatest stalled set within `among`: what the OLFO leaves, if `t` is one."""

    @memoized
    def _remaining_of_all(self, t: Grammar) -> Callable[[Grammar], Truth]:
        return self.remaining(t, lambda g: True)

    def remains(self, t: Grammar, g: Grammar) -> Truth:
        """The OLFO still holds `g` when it can go no further."""
        return self._remaining_of_all(t)(g)

    def olfo_learns(self, t: Grammar) -> Truth:
        """The OLFO is left with goals alone."""
        return self.every(lambda g: self.remains(t, g).implies(self.goal(t, g)))
