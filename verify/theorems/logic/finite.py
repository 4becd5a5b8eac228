"""Models whose grammars and forms can be listed, so that a quantifier expands to a disjunction.

A fixed point is unrolled for as many rounds as it can need. That defines it exactly, so a statement
may assert it or deny it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, pairwise, product
from math import prod
from operator import ne

from learnability.spaces.errors import LimitError
from learnability.verify.theorems.logic.model import (
    FormTest,
    Grammars,
    GrammarTest,
    LinkTest,
    Model,
    SubspaceTest,
    memoized,
)
from learnability.verify.theorems.logic.sorts import of_sort
from learnability.verify.theorems.logic.truth import (
    FALSE,
    TRUE,
    Element,
    Form,
    Grammar,
    Module,
    NotApplicable,
    OpaqueFunction,
    Parameter,
    Subspace,
    Truth,
    Truthy,
    all_of,
    any_of,
    truth,
)

MAX_VALUES_FOR_BARRIERS = 6

Setting = tuple[int, ...]
Successors = list[list[tuple[int, Truth]]]  # for each grammar, its neighbours and whether it links to each


class FiniteModel(Model):
    """A model with a finite list of the grammars and forms that its space may have.

    Grammar `g` has the values `settings[g]`, and is legal if `legal[g]`. Every value is in use.
    `side` is 0 before an edit and 1 after it. An illegal grammar generates nothing. The lists of
    combinations and forms hold what the space may have, so a statement must use the quantifiers instead.
    """

    def __init__(
        self,
        settings: Sequence[Setting],
        legal: Sequence[Truth],
        forms: Sequence[Form],
        side: int,
    ) -> None:
        super().__init__()
        self.settings, self.legal, self.side = settings, legal, side
        self.sizes = [max(column) + 1 for column in zip(*settings, strict=True)]
        self.combinations = [Grammar(f"g{g}", g, known=self.known) for g in range(len(settings))]
        self.parameters = [Parameter(f"p{p}", p, known=self.known) for p in range(len(self.sizes))]
        self._forms = [f for f in forms if any(member is not FALSE for member in f.generators[side] or ())]

    def elements(self, sort: type[Element]) -> Sequence[Element]:
        """What an argument of a theorem may stand for. Some of the grammars may be illegal."""
        if sort is Module:
            return [Module(f"m{bits}", bits) for bits in range(2 ** len(self.parameters))]
        if sort is Subspace:
            return self._subspaces
        return self.combinations if sort is Grammar else self.parameters

    def abbreviated(self, value: Truth) -> Truth:
        """A short term with the same truth value, which keeps a query from growing exponentially."""
        return value

    def _any(self, parts: Iterable[Truthy]) -> Truth:
        return self.abbreviated(any_of(parts))

    def _generators(self, f: Form) -> Sequence[Truth]:
        if (generators := f.generators[self.side]) is None:
            raise NotApplicable("follows a form from one space to an unrelated one")
        return generators

    def _occurs(self, f: Form) -> Truth:
        return f.present & self._any(self._generators(f))

    def some(self, test: GrammarTest) -> Truth:
        return self._any(legal & test(g) for g, legal in zip(self.combinations, self.legal, strict=True))

    def some_parameter(self, test: Callable[[Parameter], Truthy]) -> Truth:
        return self._any(map(test, self.parameters))

    def some_form(self, test: FormTest) -> Truth:
        return self._any(self._passes(f, test) for f in self._forms)

    def _passes(self, f: Form, test: FormTest) -> Truth:
        """The space has this form, and it passes the test."""
        return self._occurs(f) & test(f)

    def some_link(self, test: LinkTest) -> Truth:
        return self._any(self.legal[g.number] & self.legal[h.number] & test(g, h) for g, h in self._links)

    def some_barrier(self, test: SubspaceTest) -> Truth:
        if max(self.sizes) > MAX_VALUES_FOR_BARRIERS:
            raise LimitError(
                f"a parameter has {max(self.sizes)} values, and the limit for trying every barrier is "
                f"{MAX_VALUES_FOR_BARRIERS}. Use fewer values."
            )
        return self._any(map(test, self._barriers()))

    def _barriers(self) -> Iterator[Subspace]:
        """The natural classes that keep only some values of one parameter."""
        for p, size in enumerate(self.sizes):
            for how_many in range(1, max(size, 2)):
                for kept in combinations(range(size), how_many):
                    yield _subspace(kept if q == p else range(n) for q, n in enumerate(self.sizes))

    def _some_subspace(self, test: SubspaceTest) -> Truth:
        return self._any(map(test, self._subspaces))

    def at_least(self, number: int, test: FormTest) -> Truth:
        return self._counter(test, min(number, len(self._forms) + 1))[-1]

    def fewer(self, test: FormTest, other: FormTest) -> Truth:
        ours, theirs = (self._counter(each, len(self._forms)) for each in (test, other))
        return self._any(~reached & reached_too for reached, reached_too in zip(ours, theirs, strict=True))

    def _counter(self, test: FormTest, limit: int) -> list[Truth]:
        """A sequential counter: for each number up to the limit, whether at least so many forms pass."""
        if any(f.is_class for f in self._forms):
            raise NotApplicable("counts forms")
        counts = [TRUE] + [FALSE] * limit
        for f in self._forms:
            passes = self.abbreviated(self._passes(f, test))
            counts = [TRUE] + [self.abbreviated(more | (fewer & passes)) for fewer, more in pairwise(counts)]
        return counts

    @cached_property
    def _links(self) -> list[tuple[Grammar, Grammar]]:
        return [(g, h) for g, h in product(self.combinations, repeat=2) if self.neighbours(g, h)]

    @cached_property
    def _subspaces(self) -> list[Subspace]:
        choices = [[c for k in range(n) for c in combinations(range(n), k + 1)] for n in self.sizes]
        return [_subspace(values) for values in product(*choices)]

    def generates(self, g: Grammar, f: Form) -> Truth:
        return self._generators(f)[g.number]

    def agree(self, g: Grammar, h: Grammar, p: Parameter) -> Truth:
        return TRUE if self.settings[g.number][p.number] == self.settings[h.number][p.number] else FALSE

    def earlier(self, g: Grammar, h: Grammar) -> Truth:
        return truth(g.number < h.number)

    def in_module(self, m: Module, p: Parameter) -> Truth:
        return truth(m.number >> p.number & 1 == 1)

    def allows(self, c: Subspace, g: Grammar, p: Parameter) -> Truth:
        return TRUE if self.settings[g.number][p.number] in c.values[p.number] else FALSE

    def includes(self, c: Subspace, d: Subspace) -> Truth:
        return truth(all(map(frozenset.issuperset, c.values, d.values)))

    def within(self, c: Subspace, g: Grammar) -> Truth:
        return truth(
            all(value in kept for value, kept in zip(self.settings[g.number], c.values, strict=True))
        )

    def without(self, c: Subspace, g: Grammar, p: Parameter) -> Subspace:
        return _subspace(
            vs - {self.settings[g.number][q]} if q == p.number else vs for q, vs in enumerate(c.values)
        )

    def hull(self, grammars: GrammarTest) -> Subspace:
        members = self._picked(grammars, only_legal=True)
        if any(member is not TRUE for member in members.values()):
            raise NotApplicable("takes the hull of grammars that depend on the space")
        return _subspace({self.settings[g][p.number] for g in members} for p in self.parameters)

    def whole(self) -> Subspace:
        return _subspace(map(range, self.sizes))

    def neighbours(self, g: Grammar, h: Grammar) -> Truth:
        differences = sum(map(ne, self.settings[g.number], self.settings[h.number]))
        return TRUE if differences == 1 else FALSE

    def complete(self) -> Truth:
        return all_of(self.legal) & (len(self.settings) == prod(self.sizes))

    def binary(self) -> Truth:
        return truth(max(self.sizes) <= 2)

    @cached_property
    def _masks(self) -> list[tuple[int, int]]:
        """For each form, as bits: the grammars that may generate it, and those that certainly do."""
        return [
            (
                _bits(member is not FALSE for member in self._generators(f)),
                _bits(member is TRUE for member in self._generators(f)),
            )
            for f in self._forms
        ]

    def has_form(self, by: Grammars, but_not: Grammars = ()) -> Truth:
        inside, outside = self._picked(by, only_legal=True), self._picked(but_not, only_legal=False)
        key = tuple(tuple((g, picked.term) for g, picked in side.items()) for side in (inside, outside))
        if key not in self.cache:
            # As bits, the grammars that certainly must generate the form, and those that certainly must not.
            required, forbidden = (sum(1 << g for g in side if side[g] is TRUE) for side in (inside, outside))
            self.cache[key] = self._any(
                self._fits(f, inside, outside, bool(required))
                for f, (may, must) in zip(self._forms, self._masks, strict=True)
                if may & required == required and not must & forbidden
            )
        found: Truth = self.cache[key]
        return found

    def _picked(self, grammars: Grammars, only_legal: bool) -> dict[int, Truth]:
        """Whether each grammar is among `grammars`, leaving out those that certainly are not."""
        if not callable(grammars):
            return {g.number: TRUE for g in grammars}
        picks = [(self.legal[g.number] if only_legal else TRUE) & grammars(g) for g in self.combinations]
        return {g: self.abbreviated(picked) for g, picked in enumerate(picks) if picked is not FALSE}

    def _fits(self, f: Form, inside: dict[int, Truth], outside: dict[int, Truth], occurs: bool) -> Truth:
        """All of `inside` generate the form and none of `outside` does.

        `occurs` says that `inside` is certainly not empty.
        """
        members = self._generators(f)
        parts = [picked.implies(members[g]) for g, picked in inside.items() if members[g] is not TRUE]
        parts += [~(picked & members[g]) for g, picked in outside.items() if members[g] is not FALSE]
        return all_of([f.present if occurs else self._occurs(f), *parts])

    def _fixed_point(
        self, state: list[Truth], step: Callable[[list[Truth]], list[Truth]], rounds: int
    ) -> list[Truth]:
        """Apply `step` that many times, or until the terms stop changing."""
        for _ in range(rounds):
            state, before = [self.abbreviated(value) for value in step(state)], state
            if [value.term for value in state] == [value.term for value in before]:
                break
        return state

    def _successors(self, link: LinkTest) -> Successors:
        successors: Successors = [[] for _ in self.combinations]
        for g, h in self._links:
            if (linked := self.legal[g.number] & self.legal[h.number] & link(g, h)) is not FALSE:
                successors[g.number].append((h.number, self.abbreviated(linked)))
        return successors

    def reach(self, ends: GrammarTest, link: LinkTest) -> Callable[[Grammar], Truth]:
        start, successors = (
            [self.abbreviated(truth(ends(g))) for g in self.combinations],
            self._successors(link),
        )

        def step(state: list[Truth]) -> list[Truth]:
            onward = (any_of(linked & state[h] for h, linked in links) for links in successors)
            return [here | there for here, there in zip(start, onward, strict=True)]

        # A shortest path passes only through grammars that have a link and may not be ends.
        rounds = sum(bool(links) and end is not TRUE for links, end in zip(successors, start, strict=True))
        reaches = self._fixed_point(start, step, min(rounds, len(start) - 1))
        self._assert_closure(reaches, successors)
        return _lookup(reaches)

    def _assert_closure(self, reaches: list[Truth], successors: Successors) -> None:
        """Tell a solver, if there is one, that one more round of `reach` would change nothing."""

    def descend(self, link: Callable[[Subspace, Subspace], Truthy]) -> Callable[[Subspace], Truth]:
        whole, *others = sorted(self._subspaces, key=lambda c: -sum(map(len, c.values)))
        found = [(whole, TRUE)]
        for d in others:  # each comes after all the classes that include it
            reached = self._any(above & link(c, d) for c, above in found if self.includes(c, d))
            if reached is not FALSE:
                found.append((d, reached))
        by_name = {c.name: reached for c, reached in found}
        return OpaqueFunction(lambda c: by_name.get(of_sort(c, Subspace).name, FALSE))

    def maxima_cycle(self, t: Grammar) -> Truth:
        successors = self._successors(lambda g, h: self.moves(t, g, h))

        def step(state: list[Truth]) -> list[Truth]:
            """Keep the maxima that have a move to one that was kept."""
            return [
                state[g] & any_of(linked & state[h] for h, linked in links)
                for g, links in enumerate(successors)
            ]

        maxima = [self.maximum(t, g) for g in self.combinations]
        endless = self._fixed_point(maxima, step, len(successors) - 1)
        return self.some(_lookup(endless))

    def olfo_moves(self, t: Grammar, c: Subspace, d: Subspace) -> Truth:
        kept = [v in d.values[p] for p, size in enumerate(self.sizes) for v in range(size)]

        def leads_there(f: Form, supported: list[Truth]) -> Truth:
            parsed = any_of(supported)
            exactly = all_of(map(Truth.iff, supported, kept))
            return f.present & self.generates(t, f) & ((parsed & exactly) | (~parsed & (c == d)))

        return self._any(map(leads_there, self._forms, self._supported_values(c)))

    @memoized
    def _supported_values(self, c: Subspace) -> list[list[Truth]]:
        """For each form and each value, whether a grammar in the class with that value generates the form."""
        inside = [g for g in self.combinations if self.within(c, g)]
        having = [
            [g for g in inside if self.settings[g.number][p] == v]
            for p, size in enumerate(self.sizes)
            for v in range(size)
        ]
        return [[self._any(self.generates(g, f) for g in some) for some in having] for f in self._forms]

    def remaining(self, t: Grammar, among: GrammarTest) -> Callable[[Grammar], Truth]:
        """Each round drops every value that some form rules out, so there are no more rounds than values.

        If the target is there at the start, none of its values is ever dropped.
        """
        start = [self.abbreviated(truth(among(g))) for g in self.combinations]
        has_target = start[t.number] is TRUE

        def step(state: list[Truth]) -> list[Truth]:
            def dropped(g: Grammar, p: Parameter) -> Truth:
                return FALSE if has_target and self.agree(g, t, p) else self.cue(t, _lookup(state), g, p)

            return [
                all_of(chain([start[g.number]], (~dropped(g, p) for p in self.parameters)))
                for g in self.combinations
            ]

        rounds = sum(self.sizes) - (len(self.sizes) if has_target else 0)
        return _lookup(self._fixed_point(start, step, rounds))


def _lookup(values: Sequence[Truth]) -> Callable[[Grammar], Truth]:
    return OpaqueFunction(lambda g: values[of_sort(g, Grammar).number])


def _subspace(values: Iterable[Iterable[int]]) -> Subspace:
    sets = tuple(map(frozenset, values))
    return Subspace(str([sorted(open_values) for open_values in sets]), 0, sets)


def _bits(flags: Iterable[bool]) -> int:
    return sum(flag << position for position, flag in enumerate(flags))
