"""What is the smallest space with these properties?"""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.files.guard import guarding
from learnability.spaces.files.python import load_object
from learnability.spaces.user_code import running
from learnability.verify.core.results import count
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver
from learnability.verify.strategies.cases import edit_named
from learnability.verify.theorems.finding.formulas import KEYWORDS, NAME, parse
from learnability.verify.theorems.finding.properties import PROPERTIES, Property
from learnability.verify.theorems.finding.result import Finding
from learnability.verify.theorems.finding.search import Search
from learnability.verify.theorems.logic.bounded import Shape, Unknown
from learnability.verify.theorems.logic.model import Model, remembered
from learnability.verify.theorems.logic.truth import NeedsSpace, Truth, truth

MOST_GRAMMARS, MOST_FORMS = 32, 64


@guarding()
def find(
    formula: str,
    output: str | PathLike[str] | None = None,
    *,
    values: int | str | Sequence[int] = 2,
    min_parameters: int = 1,
    max_parameters: int | None = None,
    max_forms: int | None = None,
    illegal: bool = False,
    edit: str | None = None,
    properties: Mapping[str, Property] | Sequence[str] = (),
    budget: float = DEFAULT_BUDGET,
    evidence: str | PathLike[str] | None = None,
    base: Path = Path(),
) -> Finding:
    """Find a space that satisfies a formula, with the fewest parameters and then the fewest forms.

    `values` is how many each parameter has; the last number given serves the remaining parameters.
    With an `edit`, a pair of spaces is found, and `after X` says that X holds of the second.
    `properties` adds to those that the formula may name: by name, or as `module.py:name` under `base`.

    >>> found = find("tla and not olfo and subset-free")
    >>> found.verdict, found.parameters, found.forms, found.minimal
    ('found', 2, 2, True)
    >>> find("tla and not subset-free").verdict
    'none'
    """
    known = PROPERTIES | _added(properties, base)
    parsed, kind = parse(formula, known), edit_named(edit)
    shapes = [Shape(sizes, illegal, kind) for sizes in _sizes(values, min_parameters, max_parameters)]
    if max_forms is not None and not 1 <= max_forms <= MOST_FORMS:
        raise InputError(f"the most forms to search must be from 1 to {MOST_FORMS}, not {max_forms}.")

    @remembered
    def meaning(model: Model, name: str) -> Truth:
        try:
            with running(known[name]):
                holds = truth(known[name](model))
        except NeedsSpace as error:
            if not isinstance(model, Unknown):
                raise InputError(
                    f"the property {name} cannot be checked, as it {error}. Restate it."
                ) from None
            return model.sketch.guess()
        return model.named(holds) if isinstance(model, Unknown) else holds

    solver = Solver(budget, saved=None if evidence is None else [])
    search = Search(lambda model: parsed.evaluate(model, meaning), solver, max_forms)
    case = search.smallest(shapes)
    if evidence is not None:
        from learnability.verify.evidence.writing import save_queries

        save_queries(Path(evidence), solver.saved or [])
    return Finding(
        verdict="found" if case else "unknown" if search.undecided else "none",
        formula=" ".join(formula.split()),
        scope=_scope(shapes, search, found=bool(case)),
        parameters=len(case.space.parameters) if case else None,
        forms=len(case.forms) if case else None,
        minimal=not (search.undecided or search.cut_short) if case else None,
        searched=search.passed,
        files=case.write(output) if case and output is not None else [],
        case=case,
    )


def _added(properties: Mapping[str, Property] | Sequence[str], base: Path) -> dict[str, Property]:
    if not isinstance(properties, Mapping):
        references = [properties] if isinstance(properties, str) else properties
        properties = {r.rpartition(":")[2].replace("_", "-"): load_object(r, base) for r in references}
    for name, definition in properties.items():
        if name.lower() in (*KEYWORDS, *PROPERTIES) or not re.fullmatch(NAME, name):
            raise InputError(f"{name!r} cannot name a new property. Use a new word, like my-property.")
        if not callable(definition):
            raise InputError(f"the property {name} is not a function. Write it as a function of the model.")
    return dict(properties)


def _sizes(values: int | str | Sequence[int], fewest: int, most: int | None) -> list[tuple[int, ...]]:
    """The numbers of values in each shape to search."""
    given = values.split(",") if isinstance(values, str) else [values] if isinstance(values, int) else values
    numbers = [int(text) if re.fullmatch(r"\s*[0-9]{1,9}\s*", text) else 0 for text in map(str, given)]
    if min(numbers, default=0) < 2:
        raise InputError(f"a parameter needs 2 values or more, not {values!r}. Write them like 3, or 3,2,2.")
    most = max(3, fewest, len(numbers)) if most is None else most
    if not 1 <= fewest <= most:
        raise InputError(f"there are no spaces of {fewest} to {most} parameters. Give a range from 1 up.")
    shapes: list[tuple[int, ...]] = [()]
    while len(shapes) <= most:
        shapes.append((*shapes[-1], numbers[min(len(shapes), len(numbers)) - 1]))
        if (shape := Shape(shapes[-1])).grammars > MOST_GRAMMARS:
            raise LimitError(
                f"a space of {shape} values has {shape.grammars:,} grammars, and the limit is "
                f"{MOST_GRAMMARS}. Use fewer values, or a lower --max-parameters."
            )
    return shapes[fewest:]


def _scope(shapes: list[Shape], search: Search, found: bool) -> str:
    fewest, largest = len(shapes[0].values), shapes[-1]
    noun = "binary parameter" if max(largest.values) == 2 else "parameter"
    sizes = (f"{fewest} to " if len(shapes) > 1 else "") + count(len(largest.values), noun)
    parts = [sizes if max(largest.values) == 2 else f"{sizes} with {' or '.join(map(str, shapes))} values"]
    parts.append("combinations may be illegal" if largest.illegal else "every combination legal")
    if search.max_forms:
        parts.append(f"up to {count(search.max_forms, 'form')}")
    elif search.cut_short:
        parts.append(
            f"a limited number of forms ({'; '.join(p for p in search.passed if 'any number' not in p)})"
        )
    elif not (found or search.undecided):
        parts.append("any number of forms")
    parts += ["forms spelled a, b, c, … in one order, without weights"] * search.guessed
    return "; ".join(parts + [f"the edit {largest.edit}"] * bool(largest.edit))
