"""The first-order encoding of a statement, which covers every finite space.

Each axiom is true of every finite space, so what follows from them is true of all. That is sound, but may be
too weak to prove a true statement. An axiom is one of these:

- part of what a space is: a grammar has a form, and is fixed by its values;
- a definition: of neighbours, of an edit, of a natural class and the operations on one, of an inductive set,
  or of what the OLFO leaves, which is the greatest set of grammars that no form of the target narrows;
- a general principle: induction, coinduction, choice, or that a proper subset of a finite set is smaller.

`tests/verify/theorems/logic/test_first_order.py` evaluates the text of each on every small space.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import Any, TypeVar, cast

from learnability.spaces.errors import InputError
from learnability.verify.smt.queries import Query
from learnability.verify.strategies.cases import Edit
from learnability.verify.theorems.logic import natural_classes
from learnability.verify.theorems.logic.induction import Coinductive, Inductive, Lemma, Prover
from learnability.verify.theorems.logic.model import (
    Condition,
    FormTest,
    GrammarTest,
    Hint,
    LinkTest,
    Model,
    SubspaceTest,
    memoized,
)
from learnability.verify.theorems.logic.natural_classes import is_natural_class
from learnability.verify.theorems.logic.sorts import of_sorts
from learnability.verify.theorems.logic.theory import NAME, Formula, Theory, applied, mentioned
from learnability.verify.theorems.logic.truth import (
    TRUE,
    Element,
    Form,
    Grammar,
    Module,
    OpaqueFunction,
    Parameter,
    Subspace,
    Truth,
    Truthy,
    sort_of,
    truth,
)

R = TypeVar("R")
Predicate = Callable[[Grammar], Truth]


class FirstOrder(Model):
    """A model of an arbitrary finite space, whose truth values are first-order formulas."""

    def __init__(self, prover: Prover, generates: Callable[[Grammar, Form], Truth]) -> None:
        super().__init__()
        self.prover, self.theory, self._generates = prover, prover.theory, generates
        self._olfo_ends: list[
            tuple[Grammar, Formula, Coinductive]
        ] = []  # the target, the start and what remains
        self.theory.assume(self.every(lambda g: self.has_form([g])))

    def arbitrary(self, sort: type[Element]) -> Element:
        """A constant for an argument of a theorem."""
        constant = self.theory.constant(sort)
        if isinstance(constant, Subspace):
            self._define_subspaces()
            self.theory.assume(is_natural_class(constant))
        return constant

    def any_set(self) -> Predicate:
        """An arbitrary set of grammars, for an induction step."""
        return OpaqueFunction(self.theory.relation("set", Grammar))

    def evaluate(self, definition: Callable[..., R], /, *arguments: Any, **options: Any) -> R:
        """Give a formula a symbol, which is the same whatever terms the arguments are."""
        terms = {
            n: a for n, a in enumerate(arguments) if isinstance(a, Element) and not NAME.fullmatch(a.name)
        }
        variables = {n: self.theory.variable(type(term)) for n, term in terms.items()}
        with self.theory.binding(list(variables.values())):
            value = definition(self, *(variables.get(n, a) for n, a in enumerate(arguments)), **options)
            if isinstance(value, Truth):
                atom = Formula(list(variables.values()), self.theory.defined(value))
                return cast(R, atom(*terms.values()))
        return definition(self, *arguments, **options) if terms else value

    def proves(self, premises: Truth, conclusion: Truth) -> bool:
        """Whether z3 derives the conclusion from the premises."""
        self.close_theory()
        return self.prover.proves(premises, conclusion)

    def close_theory(self) -> None:
        """Add the axioms that depend on what the whole statement mentions."""
        for g, h in permutations([c for c in self.theory.constants if isinstance(c, Grammar)], 2):
            self.theory.assume(
                (Truth("complete") & (g != h)).implies(self._steps_towards(g, h)), about="complete"
            )
        if self.theory.declares("allows"):
            for s in (self, self._after) if self._after else (self,):
                for t, start, remains in s._olfo_ends:
                    s._relate_to_subspaces(t, start, remains)

    # Grammars, parameters and forms

    def some(self, test: GrammarTest) -> Truth:
        return self.theory.some(Grammar, test)

    def some_parameter(self, test: Callable[[Parameter], Truthy]) -> Truth:
        return self.theory.some(Parameter, test)

    def some_form(self, test: FormTest) -> Truth:
        return self.theory.some(Form, lambda f: self._occurs(f) & test(f))

    def _some_generated_form(self, test: FormTest) -> Truth:
        return self.theory.some(Form, test)

    def _occurs(self, f: Form) -> Truth:
        return self.some(lambda g: self.generates(g, f))

    def generates(self, g: Grammar, f: Form) -> Truth:
        return self._generates(g, f)

    def agree(self, g: Grammar, h: Grammar, p: Parameter) -> Truth:
        return Truth(f"(= {applied('value', g, p)} {applied('value', h, p)})")

    def earlier(self, g: Grammar, h: Grammar) -> Truth:
        return Truth(applied("earlier", g, h))

    def neighbours(self, g: Grammar, h: Grammar) -> Truth:
        return Truth(applied("neighbours", g, h))

    def in_module(self, m: Module, p: Parameter) -> Truth:
        return Truth(applied("in_module", m, p))

    @memoized
    def complete(self) -> Truth:
        """An atom. Its definition can lead z3 astray, so `close_theory` states what most proofs need."""
        self.theory.assume(Truth("complete").iff(Model.complete(self)), "witness", "complete")
        return Truth("complete")

    def _steps_towards(self, g: Grammar, h: Grammar) -> Truth:
        return self.some(lambda k: self.neighbours(g, k) & self.closer(h, k, g))

    def fewer(self, test: FormTest, other: FormTest) -> Truth:
        """Compare two numbers, of which all that is assumed is that a subset's is no greater.

        A proper subset's is less.
        """
        theory = self.theory
        if theory.signature.logic == "UF":
            theory.signature.logic = "UFLIA"

        def counted(passes: FormTest) -> tuple[Formula, str]:
            forms = theory.formula(lambda f: self._occurs(f) & passes(f), Form)
            symbol, parameters, _ = theory.symbol_for("count", [forms], result="Int")
            return forms, applied(symbol, *parameters)

        def subset(forms: Formula, others: Formula) -> Truth:
            return theory.every(lambda f: forms(f).implies(others(f)), Form)

        first, second = counted(test), counted(other)
        for (forms, number), (others, their_number) in ((first, second), (second, first)):
            at_most, less = (Truth(f"({order} {number} {their_number})") for order in ("<=", "<"))
            theory.assume(subset(forms, others).implies(at_most & (subset(others, forms) | less)))
        return Truth(f"(< {first[1]} {second[1]})")

    # Natural classes

    def _define_subspaces(self) -> None:
        """Add the axioms of natural classes when they are first needed."""
        if not self.theory.declares("allows"):
            natural_classes.define(self, self.theory)

    def _some_subspace(self, test: SubspaceTest) -> Truth:
        self._define_subspaces()
        return self.theory.some(Subspace, lambda c: is_natural_class(c) & test(c))

    def allows(self, c: Subspace, g: Grammar, p: Parameter) -> Truth:
        self._define_subspaces()
        return Truth(f"(allows {c.name} {p.name} {applied('value', g, p)})")

    def within(self, c: Subspace, g: Grammar) -> Truth:
        self._define_subspaces()
        return Truth(applied("within", c, g))

    def includes(self, c: Subspace, d: Subspace) -> Truth:
        self._define_subspaces()
        return Truth(applied("includes", c, d))

    def whole(self) -> Subspace:
        self._define_subspaces()
        return Subspace("whole")

    def without(self, c: Subspace, g: Grammar, p: Parameter) -> Subspace:
        self._define_subspaces()
        return Subspace(applied("without", c, g, p))

    def hull(self, grammars: GrammarTest) -> Subspace:
        hull, definition = self._hull(grammars)
        self.theory.assume(definition, "definition")
        return hull

    def _hull(self, grammars: GrammarTest) -> tuple[Subspace, Truth]:
        """A term for the hull of some grammars, and its definition, of which two consequences are assumed."""
        members = self.theory.formula(grammars, Grammar)
        symbol, parameters, _ = self.theory.symbol_for("hull", [members], result="Subspace")
        hull = Subspace(applied(symbol, *parameters))

        def keeps_their_values(g: Grammar, p: Parameter) -> Truth:
            return self.allows(hull, g, p).iff(self.some(lambda h: members(h) & self.agree(g, h, p)))

        self.theory.assume(self.every(lambda g: members(g).implies(self.within(hull, g))))
        self.theory.assume(self.some(members).implies(is_natural_class(hull)))
        return hull, self.theory.every(keeps_their_values, Grammar, Parameter)

    # Fixed points

    def _inductive(
        self, sort: type[Element], base: Callable[..., Truthy], link: Callable[..., Truthy]
    ) -> Inductive:
        theory = self.theory
        rules = theory.formula(base, sort), theory.formula(link, sort, sort)
        symbol, parameters, _ = theory.symbol_for("least", rules, sort)
        holds = theory.formula(lambda x: Truth(applied(symbol, *parameters, x)), sort)
        for known in self.prover.inductives:
            if known.sort is sort and known(holds.places[0]).term == holds.body.term:
                return known
        inductive = Inductive(theory, sort, holds, *rules, mentioned(theory.bound, holds.body.term))
        for rule in inductive.closure_rules(inductive):
            theory.assume(rule, about=symbol)
        self.prover.inductives.append(inductive)
        return inductive

    def reach(self, ends: GrammarTest, link: LinkTest) -> Predicate:
        return self._inductive(Grammar, ends, lambda g, h: self.neighbours(g, h) & link(g, h))

    def descend(self, link: Callable[[Subspace, Subspace], Truthy]) -> Callable[[Subspace], Truth]:
        def step_down(d: Subspace, c: Subspace) -> Truth:
            return is_natural_class(d) & self.includes(c, d) & link(c, d)

        return self._inductive(Subspace, lambda c: c == self.whole(), step_down)

    def remaining(self, t: Grammar, among: GrammarTest) -> Predicate:
        theory = self.theory
        start = theory.formula(among, Grammar)
        languages = [
            theory.formula(partial(self.generates, t), Form),
            theory.formula(self.generates, Grammar, Form),
        ]
        symbol, parameters, _ = theory.symbol_for("greatest", [start, *languages], Grammar)
        holds = theory.formula(lambda g: Truth(applied(symbol, *parameters, g)), Grammar)
        for known in self.prover.coinductives:
            if known.holds(*holds.places).term == holds.body.term:
                return known

        def consistent(grammars: GrammarTest) -> Truth:
            return self.every(lambda g: truth(grammars(g)).implies(start(g))) & self.stalled(t, grammars)

        remains = Coinductive(theory, holds, consistent, mentioned(theory.bound, holds.body.term))
        theory.assume(consistent(remains), "definition", symbol)
        theory.assume(
            start(t).implies(remains(t)), about=symbol
        )  # by coinduction, as the target alone is stalled
        self.prover.coinductives.append(remains)
        self._olfo_ends.append((t, start, remains))
        return remains

    def _relate_to_subspaces(self, t: Grammar, start: Formula, remains: Coinductive) -> None:
        """Add coinduction for each natural class, and name the hull of what remains as a witness."""
        with self.theory.binding(remains.variables):
            stalled_or_narrowed = partial(natural_classes.coinduction, self, t, start, remains)
            self.theory.assume(self.theory.every(stalled_or_narrowed, Subspace), "witness")
            hull, definition = self._hull(remains)
            defined = self.prover.hint(Lemma([], definition))  # no other query needs it
            self.coinduct(remains, lambda g: self.within(hull, g) & start(g), [defined])

    # Hints

    def lemma(
        self, claim: Truth | Condition, using: Sequence[Hint] = (), because: Condition = lambda *_: True
    ) -> Hint:
        variables = list(map(self.theory.variable, _sorts(claim))) if callable(claim) else []
        with self.theory.binding(variables):
            claimed = truth(claim(*variables) if callable(claim) else claim)
            reason = truth(because(*variables))
            steps = [step for step in (reason, reason.implies(claimed)) if step is not TRUE]
            return self.prover.hint(Lemma(steps, claimed), using)

    def witness(self, condition: Callable[..., Truthy], using: Sequence[Hint] = ()) -> Callable[..., Any]:
        theory = self.theory
        *given, chosen = _sorts(condition)
        meets = theory.formula(condition, *given, chosen)
        symbol, parameters, _ = theory.symbol_for("witness", [meets], *given, result=chosen.__name__)

        def pick(*arguments: Element) -> Element:
            return chosen(applied(symbol, *parameters, *of_sorts(arguments, given)))

        exists = theory.every(lambda *arguments: theory.some(chosen, partial(meets, *arguments)), *given)
        picked = theory.every(lambda *arguments: meets(*arguments, pick(*arguments)), *given)
        self.prover.hint(Lemma([exists], picked), using)
        return OpaqueFunction(pick)

    def induct(self, claim: GrammarTest, before: LinkTest, using: Sequence[Hint] = ()) -> Hint:
        """Try well-founded induction. Any strict partial order on a finite set is well founded."""

        def transitive(g: Grammar, h: Grammar) -> Truth:
            return self.every(lambda k: (truth(before(g, h)) & before(h, k)).implies(before(g, k)))

        strict = self.every(lambda g: ~truth(before(g, g)) & self.every(lambda h: transitive(g, h)))
        # With a constant, `proves` can say what `complete` means for the grammar of the step.
        g = self.theory.constant(Grammar)
        step = self.every(lambda h: truth(before(h, g)).implies(claim(h))).implies(claim(g))
        return self.prover.hint(Lemma([strict, step], self.every(claim)), using)

    def induct_over(
        self, reached: Callable[[Any], Truth], claim: Callable[..., Truthy], using: Sequence[Hint] = ()
    ) -> Hint:
        if not isinstance(reached, Inductive):
            raise InputError(
                "induct_over needs a test that `reach` or `descend` gave. Pass that test itself."
            )
        fixed = list(map(self.theory.variable, _sorts(claim)[1:]))
        with self.theory.binding(fixed):
            return self.prover.hint(reached.induction(lambda x: claim(x, *fixed)), using)

    def coinduct(self, remaining: GrammarTest, grammars: GrammarTest, using: Sequence[Hint] = ()) -> Hint:
        if not isinstance(remaining, Coinductive):
            raise InputError("coinduct needs a test that `remaining` gave. Pass that test itself.")
        return self.prover.hint(remaining.coinduction(grammars), using)


def _sorts(function: Callable[..., Truthy]) -> list[type[Element]]:
    """What each argument of a hint ranges over. One with a default keeps it."""
    arguments = inspect.signature(function).parameters.values()
    return [sort_of(argument) for argument in arguments if argument.default is argument.empty]


def every_space(query: Query, edit: Edit | None = None) -> FirstOrder:
    """Declare an arbitrary finite space in the query, with what it becomes if there is an edit."""
    sorts = ("Grammar", "Parameter", "Value", "Form", "Subspace", "Module")
    query.lines += [f"(declare-sort {sort} 0)" for sort in sorts]
    theory = Theory(query)
    theory.declare("complete", [])
    theory.declare("value", ["Grammar", "Parameter"], "Value")
    theory.declare("earlier", ["Grammar", "Grammar"])
    theory.declare("neighbours", ["Grammar", "Grammar"])
    theory.declare("in_module", ["Module", "Parameter"])
    prover = Prover(theory)
    s = FirstOrder(prover, theory.relation("generates", Grammar, Form))
    theory.assume(
        s.every(lambda g: s.every(lambda h: (g == h) | s.some_parameter(lambda p: ~s.agree(g, h, p)))),
        "definition",
    )
    theory.assume(
        s.every(lambda g: s.every(lambda h: s.neighbours(g, h).iff(Model.neighbours(s, g, h)))),
        "definition",
        "neighbours",
    )
    if edit in ("add-form", "remove-form"):
        edited, form = theory.constant(Grammar), theory.constant(Form)
        theory.assume(s.generates(edited, form).iff(edit == "remove-form"))
        after = FirstOrder(prover, lambda g, f: s.generates(g, f) != ((g == edited) & (f == form)))
        s.set_edit(after, edited, form)
    elif edit:
        after = FirstOrder(prover, theory.relation("generates", Grammar, Form))
        s.set_edit(after)
        if edit == "add-fresh":
            theory.assume(
                s.every_form(lambda f: s.every(lambda g: s.generates(g, f).iff(after.generates(g, f))))
            )
    return s
