"""A question about a symbolic space, and the terms that every method states it in."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from learnability.spaces.errors import Disagreement, InputError
from learnability.spaces.grammars import Grammar, Selection, alternatives, read_values, show
from learnability.spaces.symbolic.space import SymbolicSpace, spell
from learnability.spaces.symbolic.terms import TRUE, Choices, Term, all_of, any_of
from learnability.spaces.user_code import running, wrong_value
from learnability.verify.core.results import Counterexample
from learnability.verify.engines.symbolic.exists_forall import for_all_exists
from learnability.verify.engines.symbolic.solving import Budget, Constraints, Point, holds


@dataclass(frozen=True)
class Finding:
    """The method that settled a `Question`, with a counterexample if the learner fails."""

    method: str
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class Question:
    """A symbolic space with the targets to be learned, which are what a symbolic method is asked about.

    It makes the unknown grammars and forms that the methods share. Each member that gives a `Term` gives the
    one that says what its docstring states.
    """

    space: SymbolicSpace
    budget: Budget
    targets: Selection | None = None
    accept_supersets: bool = False

    def grammar(self, role: str) -> Choices:
        """An unknown grammar. The same role gives the same variables."""
        return Choices.unknown("parameter", role, self.space.parameters)

    def form(self, role: str) -> Choices:
        """An unknown form. Its role must differ from every grammar's."""
        return Choices.unknown("feature", role, self.space.features)

    @cached_property
    def target(self) -> Choices:
        """The unknown target."""
        return self.grammar("target")

    @cached_property
    def difference(self) -> Choices:
        """The unknown form that shows a grammar to be no goal."""
        return self.form("difference")

    @cached_property
    def asked(self) -> Term:
        """The target is legal, and among those selected."""
        return self.legal(self.target) & self.selected(self.target, self.targets)

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The values that some legal grammar has. A listed space drops the rest, so learners ignore them."""
        grammar, parameters = self.space.any_grammar, self.space.parameters
        legal = Constraints(self.budget, "values", self.space.legal)
        unseen = [(v.name, value) for v in self.space.legal.variables for value in parameters[v.name]]
        while unseen:
            point = legal.solve(grammar.variables, any_of(grammar[p] == v for p, v in unseen))
            if point is None:
                break
            unseen = [(p, v) for p, v in unseen if not holds(grammar[p] == v, point)]
        return {p: [v for v in values if (p, v) not in unseen] for p, values in parameters.items()}

    def legal(self, grammar: Choices) -> Term:
        """This combination of values is a legal grammar."""
        return self.space.legal.substitute(grammar.substitution_for(self.space.any_grammar))

    def generates(self, grammar: Choices, form: Choices) -> Term:
        """The grammar generates the form, by the space's rule."""
        space = self.space
        substitution = grammar.substitution_for(space.any_grammar) | form.substitution_for(space.any_form)
        return space.rule.substitute(substitution)

    def wrong(self, grammar: Choices, target: Choices) -> Term:
        """The form `difference` shows that the grammar is no goal."""
        theirs, ours = self.generates(target, self.difference), self.generates(grammar, self.difference)
        return theirs & ~ours if self.accept_supersets else theirs ^ ours

    def selected(self, grammar: Choices, selection: Selection | None) -> Term:
        """The grammar meets one of the alternatives, if there are any. Each must be met by a legal one."""
        terms = []
        for values in alternatives(selection):
            settings = read_values(self.space.parameters, values)
            terms.append(having(grammar, settings))
            if Constraints(self.budget, "selection", self.legal(grammar), terms[-1]).solve() is None:
                raise InputError(
                    f"no legal grammar of {self.space.name} has {show(settings)}. Choose other values."
                )
        return any_of(terms) if terms else TRUE

    def validate(self) -> None:
        """Refuse a space with no grammar, or with an empty language."""
        space, grammar = self.space, self.space.any_grammar
        if Constraints(self.budget, "some-grammar", space.legal).solve() is None:
            raise InputError("the space has no legal grammar. It needs at least one.")
        hints = self.hints(grammar, grammar, next(iter(space.parameters)))
        silent = for_all_exists(
            self.budget,
            "no-empty-language",
            x=grammar.variables,
            premise=space.legal,
            y=space.any_form,
            statement=space.rule,
            hints=hints,
        ).counterexample
        if silent is not None:
            shown = show(values_at(grammar, silent))
            raise InputError(f"{shown} has an empty language. Give it a form, or make it illegal.")

    def hints(self, target: Choices, other: Choices, parameter: str) -> list[Choices]:
        """The forms that the author suggests. A feature that a hint leaves out may have any value."""
        if self.space.hints is None:
            return []
        with running(self.space.hints):
            forms = [self.form("free").changed(hint) for hint in self.space.hints(target, other, parameter)]
            return [form.changed({feature: form[feature].one_hot() for feature in form}) for form in forms]

    def gloss(self, form: Mapping[str, str]) -> str:
        """A form's words in brackets, if the space has words for it."""
        if self.space.gloss is None:
            return ""
        with running(self.space.gloss):
            words = self.space.gloss(dict(form))
            if not isinstance(words, str):
                raise wrong_value(words, "Return the form's words as a string")
        return f"({words}) "

    def shown_wrong(self, target: Grammar, grammar: Grammar) -> tuple[str, str]:
        """A form that shows a grammar to be no goal, and how. A form of the target is preferred."""
        known, unknown = self.target.changed(target), self.difference
        wrong = Constraints(self.budget, "difference", self.wrong(known.changed(grammar), known))
        point = wrong.solve(unknown.variables, self.generates(known, unknown))
        if point is None:
            point = wrong.solve(unknown.variables)
        form = values_at(unknown, point) if point else {}
        if not form or (theirs := self.space.generates(target, form)) == self.space.generates(grammar, form):
            raise Disagreement(f"no form tells {show(grammar)} from the target {show(target)}.")
        verb = "cannot parse the target's" if theirs else "goes beyond the target in generating"
        return spell(form), f"{verb} “{spell(form)}” {self.gloss(form)}".strip()


def having(grammar: Choices, settings: Mapping[str, str]) -> Term:
    """The term that says that the grammar has these values."""
    return all_of(grammar[name] == value for name, value in settings.items())


def values_at(unknown: Choices, point: Point) -> dict[str, str]:
    """The grammar or form that an unknown is at a point."""
    return {v.name: unknown[v.name].values[point[v]] for v in unknown.variables}


def point_of(unknown: Choices, values: Mapping[str, str]) -> Point:
    """The point at which an unknown is this grammar or form."""
    return {v: unknown[v.name].values.index(values[v.name]) for v in unknown.variables}
