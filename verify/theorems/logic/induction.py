"""Fixed points, their induction principles, and the search for a proof that uses them.

A least or greatest fixed point is not first-order. The theory gets the rules that it obeys, and each use of
its induction principle is a `Lemma`: z3 proves the steps, and only then is the conclusion assumed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, NamedTuple, TypeAlias

from learnability.spaces.errors import InputError
from learnability.verify.theorems.logic.model import Hint
from learnability.verify.theorems.logic.theory import Formula, Theory, for_all, mentioned
from learnability.verify.theorems.logic.truth import (
    FALSE,
    TRUE,
    Element,
    Equivalence,
    Grammar,
    OpaqueTest,
    Truth,
    Truthy,
    all_of,
    truth,
)

Test: TypeAlias = Callable[[Any], Truthy]


class Lemma(NamedTuple):
    """A conclusion that follows, in every finite space, from some steps."""

    steps: list[Truth]
    conclusion: Truth

    def implication(self) -> Truth:
        """The lemma as one sentence, which is true whether or not its steps are."""
        return all_of(self.steps).implies(self.conclusion)

    def for_all(self, variables: Sequence[Element]) -> Lemma:
        """The lemma with each of its sentences said of all values of these variables."""
        *steps, conclusion = (
            for_all(mentioned(variables, sentence.term), sentence)
            for sentence in (*self.steps, self.conclusion)
        )
        return Lemma(steps, conclusion)


@dataclass(frozen=True, eq=False)
class Inductive(OpaqueTest):
    """The least set that holds `base`, and holds `x` if it holds `y` and `link(x, y)`, as a test."""

    theory: Theory
    sort: type[Element]
    holds: Formula
    base: Formula
    link: Formula
    variables: list[Element]  # those of the enclosing quantifiers on which it depends

    def __call__(self, element: Element) -> Truth:
        return self.holds(element)

    def closure_rules(self, claim: Test) -> list[Truth]:
        """That a claim holds of the base, and that it passes along links."""
        every, sort = self.theory.every, self.sort
        return [
            every(lambda x: self.base(x).implies(claim(x)), sort),
            every(lambda x, y: (truth(claim(y)) & self.link(x, y)).implies(claim(x)), sort, sort),
        ]

    def induction(self, claim: Test) -> Lemma:
        """Rule induction: a claim that holds of the base and passes along links holds of the whole set."""
        every, sort = self.theory.every, self.sort
        base = every(lambda x: self.base(x).implies(claim(x)), sort)
        step = every(lambda x, y: (self(y) & claim(y) & self.link(x, y)).implies(claim(x)), sort, sort)
        return Lemma([base, step], every(lambda x: self(x).implies(claim(x)), sort))

    def unfolding(self) -> Truth:
        """A member is in the base, or has a link."""
        every, some = self.theory.every, self.theory.some

        def has_a_reason(x: Element) -> Truth:
            return self.base(x) | some(self.sort, lambda y: self.link(x, y))

        return for_all(self.variables, every(lambda x: self(x).implies(has_a_reason(x)), self.sort))


@dataclass(frozen=True, eq=False)
class Coinductive(OpaqueTest):
    """The greatest set of grammars that is `consistent`, as a test.

    Any union of consistent sets must be consistent, so that there is a greatest.
    """

    theory: Theory
    holds: Formula
    consistent: Callable[[Test], Truth]
    variables: list[Element]  # those of the enclosing quantifiers on which it depends

    def __call__(self, g: Grammar) -> Truth:
        return self.holds(g)

    def coinduction(self, members: Test) -> Lemma:
        """Coinduction: a consistent set lies within the greatest."""
        inside = self.theory.every(lambda g: truth(members(g)).implies(self(g)), Grammar)
        return Lemma([self.consistent(members)], inside)


@dataclass
class Prover:
    """A theory with the lemmas that may help a proof."""

    theory: Theory
    hints: dict[Hint, Lemma] = field(default_factory=dict)
    inductives: list[Inductive] = field(default_factory=list)
    coinductives: list[Coinductive] = field(default_factory=list)

    def hint(self, lemma: Lemma, using: Sequence[Hint] = ()) -> Hint:
        """Note a lemma to try."""
        if not all(isinstance(cited, Hint) and cited in self.hints for cited in using):
            raise InputError("`using` must list what earlier hints returned. Correct it.")
        hint = Hint(tuple(using))
        self.hints[hint] = lemma.for_all(self.theory.bound)
        return hint

    def inclusions(self) -> Iterator[Lemma]:
        """For each two fixed points of one kind, the lemma that the first lies within the second."""
        for inner, outer in permutations(self.inductives, 2):
            if inner.sort is outer.sort and _nested(inner.variables, outer.variables):
                yield inner.induction(outer).for_all(inner.variables + outer.variables)
        for smaller, larger in permutations(self.coinductives, 2):
            if _nested(smaller.variables, larger.variables):
                yield larger.coinduction(smaller).for_all(smaller.variables + larger.variables)

    def proves(self, premises: Truth, conclusion: Truth) -> bool:
        """Whether z3 derives the conclusion from the premises, or each direction if it is an equivalence."""
        self.theory.assume(premises, "premise")
        unproved = self._try_hints()
        return all(self._refutes(~goal, unproved) for goal in _directions(conclusion))

    def _try_hints(self) -> list[Lemma]:
        """Try each hint in turn, and return the lemmas that z3 did not prove.

        One that it proves becomes an axiom. But one that others cite is shown to them alone, as every
        needless axiom makes a proof harder to find.
        """
        cited = {earlier for hint in self.hints for earlier in hint.using}
        proved: dict[Hint, Truth] = {}
        for hint, lemma in self.hints.items():
            with self.theory.supposing(*(proved.get(earlier, TRUE) for earlier in hint.using)):
                if all(self.theory.entails(step, insist=True) for step in lemma.steps):
                    proved[hint] = lemma.conclusion
            if hint in proved and hint not in cited:
                self.theory.assume(lemma.conclusion)
        return [lemma for hint, lemma in self.hints.items() if hint not in proved]

    def _refutes(self, denial: Truth, unproved: list[Lemma]) -> bool:
        """Whether z3 finds the denial contradictory, as it is or with more and more lemmas."""
        theory = self.theory
        with theory.supposing(denial):
            if theory.entails(FALSE, insist=bool(self.hints)):
                return True
            conditional = []
            for lemma in [*unproved, *self.inclusions()]:
                if not self._establishes(lemma):
                    conditional.append(lemma.implication())
                elif theory.entails(FALSE):
                    return True
            for more in ([each.unfolding() for each in self.inductives], conditional):
                theory.assume(all_of(more))
                if theory.entails(FALSE, insist=True):
                    return True
        return False

    def _establishes(self, lemma: Lemma) -> bool:
        """Whether z3 proves each step. If it does, the conclusion is assumed."""
        if not all(map(self.theory.entails, lemma.steps)):
            return False
        self.theory.assume(lemma.conclusion)
        return True


def _nested(variables: list[Element], others: list[Element]) -> bool:
    """Whether one list of variables includes the other. If not, two fixed points are hardly related."""
    one, other = ({variable.name for variable in each} for each in (variables, others))
    return one <= other or other <= one


def _directions(sentence: Truth) -> list[Truth]:
    """The two implications that make up an equivalence, or else the sentence alone."""
    if isinstance(sentence, Equivalence):
        return [one.implies(other) for one, other in permutations(sentence.sides)]
    return [sentence]
