"""What is the smallest space with these properties?"""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

from learnability.spaces.arguments import command
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.files.guard import guarding
from learnability.spaces.files.python import load_object
from learnability.spaces.inspection import Watch
from learnability.spaces.user_code import running
from learnability.verify.core.text import count
from learnability.verify.smt.queries import DEFAULT_BUDGET, Solver
from learnability.verify.strategies.cases import edit_named
from learnability.verify.theorems.finding.formulas import KEYWORDS, NAME, parse
from learnability.verify.theorems.finding.properties import PROPERTIES, Property
from learnability.verify.theorems.finding.result import Finding
from learnability.verify.theorems.finding.search import SpaceSearch
from learnability.verify.theorems.logic.bounded import BoundedModel, Shape
from learnability.verify.theorems.logic.model import Model, memoized
from learnability.verify.theorems.logic.truth import NeedsSpace, Truth, truth

MAX_GRAMMARS, MAX_FORMS = 32, 64


@guarding()
@command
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
    known = PROPERTIES | _user_properties(properties, base)
    watches = {name: Watch(definition) for name, definition in known.items()}
    parsed, kind = parse(formula, known), edit_named(edit)
    shapes = [Shape(sizes, illegal, kind) for sizes in _sizes(values, min_parameters, max_parameters)]
    if max_forms is not None and not 1 <= max_forms <= MAX_FORMS:
        raise InputError(f"the most forms to search must be from 1 to {MAX_FORMS}, not {max_forms}.")

    @memoized
    def meaning(model: Model, name: str) -> Truth:
        """Whether a property holds. z3 cannot see into plain Python, so it may guess that one's value."""
        try:
            with running(known[name]), watches[name]:
                holds = truth(known[name](model))
        except NeedsSpace as error:
            if not isinstance(model, BoundedModel):
                raise InputError(
                    f"the property {name} cannot be checked, as it {error}. Restate it."
                ) from None
            return model.encoding.guess()
        return model.abbreviated(holds) if isinstance(model, BoundedModel) else holds

    solver = Solver(budget, saved=None if evidence is None else [])
    search = SpaceSearch(lambda model: parsed.evaluate(model, meaning), solver, max_forms)
    case = search.smallest(shapes)
    if evidence is not None:
        from learnability.verify.evidence.writing import save_queries

        save_queries(Path(evidence), solver.saved or [])
    verdict: Literal["found", "none", "unknown"] = "unknown" if search.undecided else "none"
    return Finding(
        verdict="found" if case else verdict,
        formula=" ".join(formula.split()),
        scope=_scope(shapes, search, found=bool(case)),
        parameters=len(case.space.parameters) if case else None,
        forms=len(case.forms) if case else None,
        minimal=not (search.undecided or search.cut_short) if case else None,
        searched=search.searched,
        files=case.write(output) if case and output is not None else [],
        case=case,
    )


def _user_properties(properties: Mapping[str, Property] | Sequence[str], base: Path) -> dict[str, Property]:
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
    given: Sequence[int | str]
    if isinstance(values, str):
        given = values.split(",")
    elif isinstance(values, int):
        given = [values]
    else:
        given = values
    numbers = [int(text) if re.fullmatch(r"\s*[0-9]{1,9}\s*", text) else 0 for text in map(str, given)]
    if min(numbers, default=0) < 2:
        raise InputError(f"a parameter needs 2 values or more, not {values!r}. Write them like 3, or 3,2,2.")
    most = max(3, fewest, len(numbers)) if most is None else most
    if not 1 <= fewest <= most:
        raise InputError(f"there are no spaces of {fewest} to {most} parameters. Give a range from 1 up.")
    shapes = []
    for parameters in range(1, most + 1):
        sizes = tuple(numbers[min(p, len(numbers) - 1)] for p in range(parameters))
        shapes.append(sizes)
        if (shape := Shape(sizes)).grammars > MAX_GRAMMARS:
            raise LimitError(
                f"a space of {shape} values has {shape.grammars:,} grammars, and the limit is "
                f"{MAX_GRAMMARS}. Use fewer values, or a lower --max-parameters."
            )
    return shapes[fewest - 1 :]


def _scope(shapes: list[Shape], search: SpaceSearch, found: bool) -> str:
    """The spaces that the verdict covers, in words."""
    fewest, largest = len(shapes[0].values), shapes[-1]
    noun = "binary parameter" if max(largest.values) == 2 else "parameter"
    sizes = (f"{fewest} to " if len(shapes) > 1 else "") + count(len(largest.values), noun)
    parts = [sizes if max(largest.values) == 2 else f"{sizes} with {' or '.join(map(str, shapes))} values"]
    parts.append("combinations may be illegal" if largest.illegal else "every combination legal")
    if search.max_forms:
        parts.append(f"up to {count(search.max_forms, 'form')}")
    elif search.cut_short:
        limited = "; ".join(line for line in search.searched if "any number" not in line)
        parts.append(f"a limited number of forms ({limited})")
    elif not (found or search.undecided):
        parts.append("any number of forms")
    if search.guessed:
        parts.append("forms spelled a, b, c, … in one order, without weights")
    if largest.edit:
        parts.append(f"the edit {largest.edit}")
    return "; ".join(parts)
