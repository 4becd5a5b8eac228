"""The first-order encoding of a statement, which covers every finite space.

Each axiom is true of every space, so what follows from them is true of all. Reachability is not
first-order: it gets its closure rules, and inductions whose steps z3 proves one query at a time. That
is sound, but may be too weak to prove a true statement.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, permutations
from typing import NamedTuple, TypeVar

from learnability.verify.smt.queries import Query
from learnability.verify.strategies.cases import Edit
from learnability.verify.theorems.logic.model import GrammarTest, LinkTest, Model, memoized
from learnability.verify.theorems.logic.truth import (
    FALSE,
    TRUE,
    Element,
    Form,
    Grammar,
    NotApplicable,
    Parameter,
    Truth,
    Truthy,
    all_of,
    truth,
)

E = TypeVar("E", bound=Element)
Predicate = Callable[[Grammar], Truth]
VARIABLE = re.compile(r"\bx\d+\b")


class Reachability(NamedTuple):
    """An inductive predicate: `reaches` is the least set that holds `ends` and whatever links into it."""

    reaches: Predicate
    ends: GrammarTest
    link: LinkTest


@dataclass
class Theory:
    """A first-order theory under construction. A space shares it with its edited version."""

    axioms: Query  # never solved itself
    numbers: Iterator[int] = field(default_factory=count)
    bound: list[str] = field(default_factory=list)  # the variables of the enclosing quantifiers
    constants: list[Element] = field(default_factory=list)
    reachabilities: list[Reachability] = field(default_factory=list)
    lemmas: list[tuple[list[Truth], Truth]] = field(default_factory=list)  # what to prove, and what follows

    def constant(self, sort: type[E]) -> E:
        """Declare an uninterpreted constant, which stands for an arbitrary element."""
        name = f"c{next(self.numbers)}"
        self.axioms.declare(name, sort=sort.__name__)
        self.constants.append(constant := sort(name))
        return constant

    def relation(self, name: str, *sorts: type[Element]) -> Callable[..., Truth]:
        """Declare an uninterpreted relation."""
        symbol = f"{name}{next(self.numbers)}"
        self.axioms.lines.append(f"(declare-fun {symbol} ({' '.join(s.__name__ for s in sorts)}) Bool)")
        return lambda *elements: Truth(f"({symbol} {' '.join(e.name for e in elements)})")

    def some(self, sort: type[E], test: Callable[[E], Truthy]) -> Truth:
        """Some element of the sort passes the test. No sort is empty."""
        self.bound.append(name := f"x{next(self.numbers)}")
        body = truth(test(sort(name)))
        self.bound.pop()
        if body is TRUE or body is FALSE:
            return body
        binder = f"(exists (({name} {sort.__name__})"
        if body.term.startswith("(exists ("):  # z3 instantiates one block better than nested ones
            return Truth(f"{binder} {body.term.removeprefix('(exists (')}")
        return Truth(f"{binder}) {body.term})")

    def frozen(self, test: Callable[..., Truthy], grammars: int) -> Callable[..., Truth]:
        """Evaluate a test of that many grammars to a term now, and return a test that substitutes into it.

        The Python variables that the test reads may change later.
        """
        names = [f"x{next(self.numbers)}" for _ in range(grammars)]
        self.bound += names
        body = truth(test(*map(Grammar, names)))
        del self.bound[-grammars:]

        def applied(*chosen: Grammar) -> Truth:
            given = dict(zip(names, (g.name for g in chosen), strict=True))
            term = VARIABLE.sub(lambda found: given.get(found[0], found[0]), body.term)
            return body if term == body.term else Truth(term)

        return applied

    def closed(self, sentence: Truth) -> Truth:
        """The sentence, which must not depend on a variable that is bound further out."""
        if set(self.bound).intersection(VARIABLE.findall(sentence.term)):
            raise NotApplicable("needs induction inside a quantifier")
        return sentence

    def assume(self, axiom: Truth) -> None:
        """Add an axiom."""
        self.axioms.require(self.closed(axiom).term)

    def entails(self, sentence: Truth) -> bool:
        """Whether z3 derives a sentence from the axioms. Only a derivation is kept as evidence."""
        solver = self.axioms.solver
        query = solver.query(self.axioms.name, self.axioms.logic)
        query.lines += self.axioms.lines
        query.require((~sentence).term)
        derived = query.check(keep=False) == "unsat"
        if derived and solver.saved is not None:
            solver.saved.append((query.name, query.script(status="unsat")))
        return derived


class FirstOrder(Model):
    """A model of an arbitrary finite space, whose truth values are first-order formulas."""

    def __init__(self, theory: Theory, generates: Callable[[Grammar, Form], Truth]) -> None:
        super().__init__()
        self.theory, self._generates = theory, generates
        theory.assume(self.every(lambda g: self.has_form([g])))

    def some(self, test: GrammarTest) -> Truth:
        return self.theory.some(Grammar, test)

    def some_parameter(self, test: Callable[[Parameter], Truthy]) -> Truth:
        return self.theory.some(Parameter, test)

    def some_form(self, test: Callable[[Form], Truthy]) -> Truth:
        return self.theory.some(Form, lambda f: self.some(lambda g: self.generates(g, f)) & test(f))

    def _some_generated_form(self, test: Callable[[Form], Truthy]) -> Truth:
        return self.theory.some(Form, test)

    def generates(self, g: Grammar, f: Form) -> Truth:
        return self._generates(g, f)

    def agree(self, g: Grammar, h: Grammar, p: Parameter) -> Truth:
        return Truth(f"(= (value {g.name} {p.name}) (value {h.name} {p.name}))")

    def earlier(self, g: Grammar, h: Grammar) -> Truth:
        return Truth(f"(earlier {g.name} {h.name})")

    def neighbours(self, g: Grammar, h: Grammar) -> Truth:
        return Truth(f"(neighbours {g.name} {h.name})")

    def complete(self) -> Truth:
        """An uninterpreted atom, whose consequence `proves` assumes only for the constants.

        The quantified definition sends z3 into a matching loop.
        """
        return Truth("complete")

    def any_set(self) -> Predicate:
        """An arbitrary set of grammars, for an induction step."""
        return self.theory.relation("set", Grammar)

    def reach(self, ends: GrammarTest, link: LinkTest) -> Predicate:
        reachability = Reachability(
            self.theory.relation("reaches", Grammar),
            self.theory.frozen(ends, 1),
            self.theory.frozen(lambda g, h: self.neighbours(g, h) & link(g, h), 2),
        )
        for rule in self._closure_rules(reachability, reachability.reaches):
            self.theory.assume(rule)
        self.theory.reachabilities.append(reachability)
        return reachability.reaches

    def _closure_rules(self, reachability: Reachability, claim: GrammarTest) -> list[Truth]:
        """The two rules that `claim` is closed under: it holds at the ends, and passes back along links."""
        onward = self.every(
            lambda g: self.every(lambda h: (truth(claim(h)) & reachability.link(g, h)).implies(claim(g)))
        )
        return [self.every(lambda g: truth(reachability.ends(g)).implies(claim(g))), onward]

    def lemma(self, claim: Truth) -> None:
        self.theory.lemmas.append(([self.theory.closed(claim)], claim))

    def induct(self, claim: GrammarTest, before: LinkTest) -> None:
        """Add well-founded induction as a lemma. Any strict partial order on a finite set is well founded."""

        def transitive(g: Grammar, h: Grammar) -> Truth:
            return self.every(lambda k: (truth(before(g, h)) & before(h, k)).implies(before(g, k)))

        g = self.theory.constant(Grammar)
        strict = self.every(lambda g: ~truth(before(g, g)) & self.every(lambda h: transitive(g, h)))
        step = self.every(lambda h: truth(before(h, g)).implies(claim(h))).implies(claim(g))
        self.theory.lemmas.append(([self.theory.closed(strict), self.theory.closed(step)], self.every(claim)))

    @memoized
    def _remaining(self, t: Grammar) -> Predicate:
        """The grammars that the OLFO ends with.

        All that is assumed is that the target is one of them, and that no cue narrows them.
        """
        remains = self.theory.relation("remains", Grammar)
        narrows = self.some(lambda g: remains(g) & self.some_parameter(lambda p: self.cue(t, remains, g, p)))
        self.theory.assume(remains(t) & ~narrows)
        return remains

    def remains(self, t: Grammar, g: Grammar) -> Truth:
        return self._remaining(t)(g)

    def _inclusion(self, reachability: Reachability, other: Reachability) -> tuple[list[Truth], Truth]:
        """The lemma that one inductive predicate implies the other, after the steps that prove it."""
        included = self.every(lambda g: reachability.reaches(g).implies(other.reaches(g)))
        return self._closure_rules(
            reachability, lambda g: reachability.reaches(g) & other.reaches(g)
        ), included

    def _first_step(self, reachability: Reachability) -> Truth:
        """A grammar that reaches an end is one, or has a link."""
        return self.every(
            lambda g: reachability.reaches(g).implies(
                reachability.ends(g) | self.some(lambda h: reachability.link(g, h))
            )
        )

    def _steps_towards(self, g: Grammar, h: Grammar) -> Truth:
        return self.some(lambda k: self.neighbours(g, k) & self.closer(h, k, g))

    def proves(self, premises: Truth, conclusion: Truth) -> bool:
        """Whether z3 finds that the premises contradict the conclusion's denial.

        The lemmas are tried one at a time: the user's hints, and then that one inductive predicate implies
        another. Each that z3 proves becomes an axiom.
        """
        theory = self.theory
        theory.assume(premises & ~conclusion)
        for g, h in permutations([c for c in theory.constants if isinstance(c, Grammar)], 2):
            theory.assume((self.complete() & (g != h)).implies(self._steps_towards(g, h)))
        lemmas = [
            *theory.lemmas,
            *(self._inclusion(*pair) for pair in permutations(theory.reachabilities, 2)),
        ]
        unproved = []
        for steps, lemma in lemmas:
            if not all(map(theory.entails, steps)):
                unproved.append(all_of(steps).implies(lemma))
                continue
            theory.assume(lemma)
            if theory.entails(FALSE):
                return True
        # Try the axioms as they stand; then unfold each predicate once; then add the conditional lemmas.
        unfoldings = [self._first_step(each) for each in theory.reachabilities]
        for more in ([TRUE], unfoldings, unproved):
            theory.assume(all_of(more))
            if more and theory.entails(FALSE):
                return True
        return False


def every_space(query: Query, edit: Edit | None = None) -> FirstOrder:
    """Declare an arbitrary finite space in the query, with what it becomes if there is an edit."""
    query.lines += [f"(declare-sort {sort} 0)" for sort in ("Grammar", "Parameter", "Value", "Form")]
    query.declare("complete")
    query.lines.append("(declare-fun value (Grammar Parameter) Value)")
    query.lines += [f"(declare-fun {name} (Grammar Grammar) Bool)" for name in ("earlier", "neighbours")]
    theory = Theory(query)
    s = FirstOrder(theory, theory.relation("generates", Grammar, Form))
    theory.assume(
        s.every(lambda g: s.every(lambda h: (g == h) | s.some_parameter(lambda p: ~s.agree(g, h, p))))
    )
    theory.assume(s.every(lambda g: s.every(lambda h: s.neighbours(g, h).iff(Model.neighbours(s, g, h)))))
    if edit in ("add-form", "remove-form"):
        edited, form = theory.constant(Grammar), theory.constant(Form)
        theory.assume(s.generates(edited, form).iff(edit == "remove-form"))
        after = FirstOrder(theory, lambda g, f: s.generates(g, f) != ((g == edited) & (f == form)))
        s.set_edit(after, edited, form)
    elif edit:
        after = FirstOrder(theory, theory.relation("generates", Grammar, Form))
        s.set_edit(after)
        if edit == "add-fresh":
            theory.assume(
                s.every_form(lambda f: s.every(lambda g: s.generates(g, f).iff(after.generates(g, f))))
            )
    return s
