"""An unknown space of a known shape, as Boolean variables. There are two encodings.

**Sets.** A form matters only through the set of grammars that generate it. So a variable for each
such set covers every space of the shape, with any number of forms, for a statement that does not count
them. One that does raises `NotApplicable`.

**Matrix.** A variable for each form and grammar, with the rows in order, covers the spaces with that
many forms.

The vocabulary cannot tell one value of a parameter from another, so the grammar that an edit changes
is taken to be the first. Plain Python can, so it is shown each renaming of the values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise, product
from math import prod

from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.queries import Query, Status
from learnability.verify.strategies.cases import Case, Edit, numbered
from learnability.verify.theorems.logic.finite import Finite
from learnability.verify.theorems.logic.truth import (
    FALSE,
    TRUE,
    Form,
    Grammar,
    NotApplicable,
    Truth,
    all_of,
    any_of,
    truth,
)

MOST_GRAMMARS_FOR_SETS = 10


@dataclass(frozen=True)
class Shape:
    """How many values each parameter has, whether combinations may be illegal, and the edit if any."""

    values: tuple[int, ...]
    illegal: bool = False
    edit: Edit | None = None

    def __str__(self) -> str:
        return "×".join(map(str, self.values))

    @property
    def grammars(self) -> int:
        """The number of combinations."""
        return prod(self.values)


class Unknown(Finite):
    """The model of a sketch."""

    def __init__(self, sketch: "Sketch", side: int) -> None:
        super().__init__(sketch.settings, sketch.legal, sketch.forms, side, sketch.named)
        self.sketch = sketch

    def _note_closed(self, reaches: list[Truth], successors: list[list[tuple[int, Truth]]]) -> None:
        """That follows by a pigeonhole argument, which a solver is very slow to find."""
        for here, links in zip(reaches, successors, strict=True):
            self.sketch.require(all_of((linked & reaches[h]).implies(here) for h, linked in links))

    def earlier(self, g: Grammar, h: Grammar) -> Truth:
        if self.sketch.shape.edit in ("add-form", "remove-form"):
            raise NotApplicable("orders the grammars of an edited space")
        self.sketch.symmetric = False
        return super().earlier(g, h)


class Sketch:
    """Every space of a shape that has exactly `forms` forms or, if that is None, any number."""

    def __init__(self, query: Query, shape: Shape, forms: int | None = None) -> None:
        if forms is None and shape.grammars > MOST_GRAMMARS_FOR_SETS:
            raise NotApplicable(f"is about more than {MOST_GRAMMARS_FOR_SETS} grammars")
        self.query, self.shape, self.guessing = query, shape, False
        self._numbers, self._unknowns = count(), list[Truth]()
        self._abbreviate = Abbreviations(query, "d", self._numbers)
        self.settings = list(product(*map(range, shape.values)))
        self.legal = self._variables(shape.grammars) if shape.illegal else [TRUE] * shape.grammars
        single = [self._edited_form()] if shape.edit in ("add-form", "remove-form") else []
        self.symmetric = not single  # nothing so far tells one grammar from another
        self.forms = [*(self._sets() if forms is None else self._matrix(forms - len(single))), *single]
        self.models = [Unknown(self, side) for side in range(1 + bool(shape.edit))]
        self.model = self.models[0]
        for model in self.models:
            self._require_a_space(model)
        if shape.edit:
            self.model.edit["after"] = self.models[1]
        if single:
            self.model.edit |= {"edited": self.model.combinations[0], "form": single[0]}
        if shape.edit == "add-fresh":
            self.require(self.models[1].some_form(lambda f: ~any_of(f.generators[0] or ())))

    def named(self, value: Truth) -> Truth:
        """A symbol for a term, or the term if it is a literal. Equal terms share one."""
        if value.term.count(" ") < 2:
            return value
        return Truth(self._abbreviate(value.term))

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

    def exclude(self) -> None:
        """Rule out the space that the last check found."""
        self.require(any_of(~v if self._value(v) else v for v in self._unknowns))

    def cases(self) -> Iterator[Case]:
        """The space that the last check found and, if z3 guessed, its copies with another grammar edited."""
        moved = self.guessing and "edited" in self.model.edit
        return map(self.case, range(len(self.settings) if moved else 1))

    def case(self, first: int = 0) -> Case:
        """The space that the last check found, with values swapped to take grammar 0 to `first`."""
        found = [f for f in self.forms if self._value(f.present)]
        found.sort(key=lambda f: [not self._value(m) for side in f.generators[::-1] for m in side or ()])
        spelling = {f.name: chr(ord("a") + n % 26) + str(n // 26 or "") for n, f in enumerate(found)}

        def language(g: int, side: int) -> list[str]:
            return [spelling[f.name] for f in found if (by := f.generators[side]) and self._value(by[g])]

        def setting(g: int) -> tuple[int, ...]:
            pairs = zip(self.settings[g], self.settings[first], strict=True)
            return tuple({0: other, other: 0}.get(value, value) for value, other in pairs)

        legal = [g for g, is_legal in enumerate(self.legal) if self._value(is_legal)]
        return Case(
            *(numbered({setting(g): language(g, m.side) for g in legal}, "found") for m in self.models)
        )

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

    def _form(self, *generators: Sequence[Truth] | None, present: Truth = TRUE) -> Form:
        number = next(self._numbers)
        return Form(f"f{number}", number, generators, present, many=present is not TRUE)

    def _edited_form(self) -> Form:
        others = self._variables(self.shape.grammars - 1)
        adds = truth(self.shape.edit == "add-form")
        return self._form([~adds, *others], [adds, *others])

    def _sets(self) -> Iterator[Form]:
        nobody = [FALSE] * self.shape.grammars
        for members in list(product([FALSE, TRUE], repeat=self.shape.grammars))[1:]:
            sides: dict[Edit | None, list[tuple[Sequence[Truth] | None, ...]]] = {
                "any": [(members, None), (None, members)],
                "add-fresh": [(members, members), (nobody, members)],
            }
            for generators in sides.get(self.shape.edit, [(members, members)]):
                yield self._form(*generators, present=self._variables(1)[0])

    def _matrix(self, forms: int) -> Iterator[Form]:
        size, edit = self.shape.grammars, self.shape.edit
        rows = [
            self._variables({"any": 2 * size, "add-fresh": size + 1}.get(edit or "", size))
            for _ in range(forms)
        ]
        for row, following in pairwise(rows):
            self.require(self._in_order(row, following))
        for row in rows:
            self.require(any_of(row if edit == "any" else row[:size]))
            if edit == "add-fresh":
                yield self._form([self.named(member & row[size]) for member in row[:size]], row[:size])
            else:
                yield self._form(row[:size], row[-size:])

    def _in_order(self, row: Sequence[Truth], following: Sequence[Truth]) -> Truth:
        """The first is lexicographically at least the second."""
        ordered = TRUE
        for a, b in zip(row[::-1], following[::-1], strict=True):
            ordered = self.named((a | ~b) & ((a & ~b) | ordered))
        return ordered

    def _require_a_space(self, model: Finite) -> None:
        """Exactly the legal grammars have forms, and every value is in use."""
        for g in model.combinations:
            self.require(self.legal[g.number].iff(model.has_form([g])))
        for p, size in enumerate(self.shape.values):
            having = (
                any_of(legal for legal, g in zip(self.legal, self.settings, strict=True) if g[p] == v)
                for v in range(size)
            )
            self.require(all_of(having))
