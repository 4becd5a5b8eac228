"""The propositional encoding of an unknown space of a known shape. It comes in two kinds.

**Sets.** A form matters only through the set of grammars that generate it. So a variable for each
such set covers every space of the shape, with any number of forms, for a statement that does not count
them. One that does raises `NotApplicable`.

**Matrix.** A variable for each form and grammar, with the rows in lexicographic order to break symmetry,
covers the spaces with that many forms.

The vocabulary cannot tell one value of a parameter from another, so the grammar that an edit changes
is taken to be the first. Plain Python can, so it is shown each renaming of the values.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise, product
from math import prod
from string import ascii_lowercase
from typing import TypeVar

from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.queries import Query, Status
from learnability.verify.strategies.cases import Case, Edit, numbered
from learnability.verify.theorems.logic.finite import FiniteModel, Successors
from learnability.verify.theorems.logic.model import FormTest
from learnability.verify.theorems.logic.truth import (
    FALSE,
    TRUE,
    Form,
    Grammar,
    NotApplicable,
    OutOfBudget,
    Truth,
    Truthy,
    all_of,
    any_of,
    truth,
)

T = TypeVar("T")

MAX_GRAMMARS_FOR_SETS = 10
NESTED_CASES_PER_UNIT = 100_000  # of budget: the cases to write out within two quantifiers over forms


@dataclass(frozen=True)
class Shape:
    """A kind of space: how many values each parameter has, whether grammars may be illegal, and any edit."""

    values: tuple[int, ...]
    illegal: bool = False
    edit: Edit | None = None

    def __str__(self) -> str:
        return "×".join(map(str, self.values))

    @property
    def grammars(self) -> int:
        """The number of combinations of values, legal or not."""
        return prod(self.values)


class BoundedModel(FiniteModel):
    """A model whose truth values are terms over the variables of a `BoundedEncoding`."""

    def __init__(self, encoding: "BoundedEncoding", side: int) -> None:
        super().__init__(encoding.settings, encoding.legal, encoding.forms, side)
        self.encoding = encoding

    def abbreviated(self, value: Truth) -> Truth:
        return self.encoding.abbreviated(value)

    def _any(self, parts: Iterable[Truthy]) -> Truth:
        return super()._any(map(self.encoding.charged, parts) if self.encoding.form_depth > 1 else parts)

    def _passes(self, f: Form, test: FormTest) -> Truth:
        self.encoding.form_depth += 1
        try:
            passes = super()._passes(self.encoding.member(f), test)
            return self.encoding.charged(passes) if self.encoding.form_depth > 1 else passes
        finally:
            self.encoding.form_depth -= 1

    def _assert_closure(self, reaches: list[Truth], successors: Successors) -> None:
        """Add the redundant constraint that whatever links to a grammar that reaches an end also reaches one.

        It follows by a pigeonhole argument, which a solver is very slow to find.
        """
        for here, links in zip(reaches, successors, strict=True):
            self.encoding.require(all_of((linked & reaches[h]).implies(here) for h, linked in links))

    def earlier(self, g: Grammar, h: Grammar) -> Truth:
        if self.encoding.shape.edit in ("add-form", "remove-form"):
            raise NotApplicable("orders the grammars of an edited space")
        self.encoding.symmetric = False
        return super().earlier(g, h)


class BoundedEncoding:
    """A query whose solutions are the spaces of a shape with that many forms, or with None any number."""

    def __init__(self, query: Query, shape: Shape, forms: int | None = None) -> None:
        if forms is None and shape.grammars > MAX_GRAMMARS_FOR_SETS:
            raise NotApplicable(f"is about more than {MAX_GRAMMARS_FOR_SETS} grammars")
        self.query, self.shape = query, shape
        self.guessing = False  # whether `guess` was used, so that a solution is only a candidate
        self.form_depth = 0  # how many quantifiers over forms enclose what is being written out
        self._cases_left, self._members = query.solver.budget * NESTED_CASES_PER_UNIT, count()
        self._numbers, self._unknowns = count(), list[Truth]()
        self._abbreviate = Abbreviations(query, "d", self._numbers)
        self.settings = list(product(*map(range, shape.values)))
        self.legal = self._variables(shape.grammars) if shape.illegal else [TRUE] * shape.grammars
        edited_forms = [self._edited_form()] if shape.edit in ("add-form", "remove-form") else []
        self.symmetric = not edited_forms  # nothing so far tells one grammar from another
        other_forms = self._sets() if forms is None else self._matrix(forms - len(edited_forms))
        self.forms = [*other_forms, *edited_forms]
        self.model = BoundedModel(self, side=0)
        self.models = [self.model, BoundedModel(self, side=1)] if shape.edit else [self.model]
        for model in self.models:
            self._require_a_space(model)
        if edited_forms:
            self.model.set_edit(self.models[1], self.model.combinations[0], edited_forms[0])
        elif shape.edit:
            self.model.set_edit(self.models[1])
        if shape.edit == "add-fresh":
            self.require(self.models[1].some_form(lambda f: ~any_of(f.generators[0] or ())))

    def abbreviated(self, value: Truth) -> Truth:
        """A symbol for a term, or the term if it is a literal. Equal terms share one."""
        if value.term.count(" ") < 2:
            return value
        return Truth(self._abbreviate(value.term))

    def member(self, f: Form) -> Form:
        """What a quantifier binds its variable to: the form itself or, for a class, a new member of it.

        Neither a container nor `memoized` takes two members for one form, as they are distinct objects with
        distinct names.
        """
        if not f.is_class:
            return f
        return Form(f"{f.name}.{next(self._members)}", f.number, f.generators, f.present, is_class=True)

    def charged(self, case: T) -> T:
        """One case of a quantifier, which is counted against the budget."""
        self._cases_left -= 1
        if self._cases_left < 0:
            raise OutOfBudget
        return case

    def require(self, condition: Truth) -> None:
        """Keep only the spaces that meet a condition."""
        if condition is not TRUE:
            self.query.require(condition.term)

    def check(self, *conditions: Truth, keep: bool = True) -> Status:
        """Whether one of the spaces meets these conditions."""
        return self.query.check(*(condition.term for condition in conditions), keep=keep)

    def guess(self) -> Truth:
        """A truth value that the solver is free to choose. What it then finds is only a candidate."""
        self.guessing = True
        return Truth(self._declared(1)[0])

    def block_solution(self) -> None:
        """Add a blocking clause, which rules out the space that the last check found."""
        self.require(any_of(~v if self._value(v) else v for v in self._unknowns))

    def cases(self) -> Iterator[Case]:
        """The space that the last check found and, if z3 guessed, its copies with another grammar edited."""
        if self.guessing and self.shape.edit in ("add-form", "remove-form"):
            return map(self.case, range(len(self.settings)))
        return iter([self.case()])

    def case(self, first: int = 0) -> Case:
        """The space that the last check found, with values swapped to take grammar 0 to `first`."""
        found = [f for f in self.forms if self._value(f.present)]
        found.sort(key=lambda f: [not self._value(m) for side in f.generators[::-1] for m in side or ()])
        spelling = {f.name: _spelling(n) for n, f in enumerate(found)}

        def language(g: int, side: int) -> list[str]:
            return [spelling[f.name] for f in found if (row := f.generators[side]) and self._value(row[g])]

        def setting(g: int) -> tuple[int, ...]:
            pairs = zip(self.settings[g], self.settings[first], strict=True)
            return tuple({0: other, other: 0}.get(value, value) for value, other in pairs)

        legal = [g for g, is_legal in enumerate(self.legal) if self._value(is_legal)]
        tables = [{setting(g): language(g, model.side) for g in legal} for model in self.models]
        return Case(*(numbered(table, "found") for table in tables))

    def _value(self, symbol: Truth) -> bool:
        return symbol is TRUE or (symbol is not FALSE and self.query.value(symbol.term))

    def _declared(self, how_many: int) -> list[str]:
        symbols = [f"v{next(self._numbers)}" for _ in range(how_many)]
        self.query.declare(*symbols)
        return symbols

    def _variables(self, how_many: int) -> list[Truth]:
        variables = list(map(Truth, self._declared(how_many)))
        self._unknowns += variables
        return variables

    def _new_form(self, *generators: Sequence[Truth] | None, present: Truth = TRUE) -> Form:
        number = next(self._numbers)
        return Form(f"f{number}", number, generators, present, is_class=present is not TRUE)

    def _edited_form(self) -> Form:
        """The form that grammar 0 gains or loses. Any other grammar may generate it."""
        others = self._variables(self.shape.grammars - 1)
        adds = truth(self.shape.edit == "add-form")
        return self._new_form([~adds, *others], [adds, *others])

    def _sets(self) -> Iterator[Form]:
        """A class of forms for each nonempty set of grammars, with a variable for whether it is present."""
        nobody = [FALSE] * self.shape.grammars
        for members in list(product([FALSE, TRUE], repeat=self.shape.grammars))[1:]:
            classes: list[tuple[Sequence[Truth] | None, Sequence[Truth] | None]]
            if self.shape.edit == "any":  # the two spaces have unrelated forms
                classes = [(members, None), (None, members)]
            elif self.shape.edit == "add-fresh":  # old forms, and fresh ones
                classes = [(members, members), (nobody, members)]
            else:
                classes = [(members, members)]
            for before, after in classes:
                yield self._new_form(before, after, present=self._variables(1)[0])

    def _matrix(self, forms: int) -> Iterator[Form]:
        """A row of variables for each form, which say which grammars generate it."""
        size, edit = self.shape.grammars, self.shape.edit
        if edit == "any":
            width = 2 * size  # before the edit, and after it
        elif edit == "add-fresh":
            width = size + 1  # the last says that the form is old
        else:
            width = size
        rows = [self._variables(width) for _ in range(forms)]
        for row, following in pairwise(rows):
            self.require(self._lexicographic(row, following))
        for row in rows:
            self.require(any_of(row if edit == "any" else row[:size]))
            if edit == "add-fresh":
                yield self._new_form(
                    [self.abbreviated(member & row[size]) for member in row[:size]], row[:size]
                )
            else:
                yield self._new_form(row[:size], row[-size:])

    def _lexicographic(self, row: Sequence[Truth], following: Sequence[Truth]) -> Truth:
        """`row` is lexicographically at least `following`."""
        ordered = TRUE
        for a, b in zip(row[::-1], following[::-1], strict=True):
            ordered = self.abbreviated((a | ~b) & ((a & ~b) | ordered))
        return ordered

    def _require_a_space(self, model: FiniteModel) -> None:
        """Require that exactly the legal grammars have forms, and that every value is in use."""
        for g in model.combinations:
            self.require(self.legal[g.number].iff(model.has_form([g])))
        for p, size in enumerate(self.shape.values):
            having = (
                any_of(legal for legal, g in zip(self.legal, self.settings, strict=True) if g[p] == v)
                for v in range(size)
            )
            self.require(all_of(having))


def _spelling(number: int) -> str:
    """The text of a found form: a to z, then a1 to z1, and so on."""
    cycle, position = divmod(number, 26)
    return ascii_lowercase[position] + (str(cycle) if cycle else "")
