"""Claims that a Python function computes stated figures.

The function returns a mapping from names to figures: numbers, text, Booleans, or lists and mappings of
them. The claim holds the expected ones, which the function never sees. To hold a whole printed table,
`figures` names a CSV file, `by` names the columns that identify a row, and the function returns a list
of rows.
"""

import csv
from collections.abc import Iterator, Mapping
from fractions import Fraction
from io import StringIO
from math import isnan
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from learnability.spaces.errors import InputError
from learnability.spaces.files.python import load_object
from learnability.spaces.files.text import read_text
from learnability.spaces.user_code import running
from learnability.verify.claims.claim import Claim, Context, Filled, Outcome
from learnability.verify.core.results import Verdict, plain
from learnability.verify.core.truncation import and_more


class Kind(Claim):
    """`proved` if every figure is as stated, and `refuted` if one is not. None and NaN are `unknown`."""

    expect: Literal["proved", "tested", "refuted"]
    compute: str  # module.py:function
    arguments: dict[str, Any] = Field(default_factory=dict)
    figures: dict[str, Any] | str
    by: list[str] = Field(default_factory=list)
    columns: Annotated[list[str], Filled] | None = None  # of the table, those to compare; by default all
    within: float = Field(default=0, ge=0, allow_inf_nan=False)  # the absolute tolerance
    relative: float = Field(default=0, ge=0, allow_inf_nan=False)  # the relative one; either may be met
    found: dict[str, Any] = Field(default_factory=dict)  # for a refutation: the true figures
    scope: str = ""
    sampled: bool = False  # the figures come from random runs, so agreement is only `tested`

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if isinstance(self.figures, str) != bool(self.by):
            raise ValueError(
                "a table of figures needs `by`, the columns that identify a row, and only it does."
            )
        if self.columns and (not self.by or set(self.columns) & set(self.by)):
            raise ValueError("columns is for a table of figures, and names other columns than `by` does.")
        if self.found and self.expect != "refuted":
            raise ValueError('found describes a refutation. Remove it, or write expect = "refuted".')
        return self

    def evaluate(self, context: Context) -> Outcome:
        """See `Claim.evaluate`."""
        function = load_object(self.compute, context.folder)
        with running(function):
            computed = plain(function(**self.arguments), keep=(float, Fraction))
            if self.by:
                computed = self._keyed(computed)
        stated = self._table(context) if isinstance(self.figures, str) else self.figures
        pairs = list(_paired("", stated, computed))
        if not pairs:
            raise InputError("this claim states no figure. Add one.")
        found = list(_paired("", self.found, computed))
        missing = [f"{name} could not be computed" for name, _, value in pairs + found if _missing(value)]
        wrong = list(self._differences([pair for pair in pairs if not _missing(pair[2])]))
        mismatch = "; ".join(self._differences(found))
        settled = not any(_missing(value) for _, _, value in (found if wrong else pairs))
        agreement: Verdict = "tested" if self.sampled else "proved"
        verdict: Verdict = "unknown" if not settled else "refuted" if wrong else agreement
        faults = wrong + missing
        faults[20:] = and_more(len(faults), 20, ending="")
        shown = [f"{name} = {_shown(value)}" for name, _, value in pairs]
        agreed = "; ".join(shown) if len(shown) <= 12 else f"All {len(shown):,} figures match."
        tolerance = [f"within {self.within:g}"] * bool(self.within) + [
            f"within {self.relative * 100:g}%"
        ] * bool(self.relative)
        scope = "; ".join(filter(None, [self.scope, " or ".join(tolerance)]))
        return Outcome(verdict, scope, "\n".join(faults) or agreed, mismatch)

    def _key(self, row: Mapping[str, Any]) -> str:
        return " ".join(str(row[column]) for column in self.by)

    def _keyed(self, rows: list[dict[str, Any]]) -> dict[str, Any]:
        keyed: dict[str, Any] = {}
        for row in rows:
            if keyed.setdefault(self._key(row), row) != row:
                raise InputError(f"the function computes two rows {self._key(row)}. Add a column to `by`.")
        return keyed

    def _table(self, context: Context) -> dict[str, Any]:
        path = context.folder / str(self.figures)
        reader = csv.DictReader(StringIO(read_text(path, context.encoding)))
        header = list(reader.fieldnames or [])
        compared = self.columns or [column for column in header if column not in self.by]
        for column in [*self.by, *compared]:
            if header.count(column) != 1:
                how_many = "more than one" if column in header else "no"
                raise InputError(f"there is {how_many} column {column!r}. Check the header.", path, 1)
        table: dict[str, Any] = {}
        for row in reader:
            if None in row or None in row.values():
                message = f"this row does not have {len(header)} cells. Check its commas."
                raise InputError(message, path, reader.line_num)
            if self._key(row) in table:
                raise InputError(f"the row {self._key(row)} is here twice. Keep one.", path, reader.line_num)
            table[self._key(row)] = {column: row[column] for column in compared if row[column]}
        return table

    def _differences(self, pairs: list[tuple[str, Any, Any]]) -> Iterator[str]:
        for name, stated, computed in pairs:
            if not self._agree(stated, computed):
                yield f"{name} is {_shown(computed)}, not {_shown(stated)}"

    def _agree(self, stated: Any, computed: Any) -> bool:
        if isinstance(stated, list) and isinstance(computed, list):
            return len(stated) == len(computed) and all(map(self._agree, stated, computed))
        if isinstance(stated, dict) and isinstance(computed, dict):
            return stated.keys() == computed.keys() and all(
                self._agree(v, computed[k]) for k, v in stated.items()
            )
        if isinstance(computed, str):  # text is not a number: the stress pattern 010 is not 10
            return type(stated) in (str, int) and str(stated) == computed
        try:
            wanted, got = (
                Fraction(str(stated)),
                computed if type(computed) is Fraction else Fraction(str(computed)),
            )
        except (ValueError, ZeroDivisionError):  # Booleans and infinity, which a table holds as text
            return not isinstance(computed, list | dict) and str(stated).lower() == str(computed).lower()
        return abs(got - wanted) <= max(
            Fraction(str(self.within)), Fraction(str(self.relative)) * abs(wanted)
        )


def _paired(name: str, stated: Any, computed: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each figure: (name, stated, computed). A misspelt name is an error, not a refutation."""
    if not isinstance(stated, dict):
        yield name, stated, computed
        return
    for key, figure in stated.items():
        if not isinstance(computed, dict) or key not in computed:
            raise InputError(f"the function computes no figure {f'{name} {key}'.strip()!r}. Check the name.")
        yield from _paired(f"{name} {key}".strip(), figure, computed[key])


def _missing(figure: Any) -> bool:
    if isinstance(figure, list | dict):
        return any(map(_missing, figure.values() if isinstance(figure, dict) else figure))
    return figure is None or (isinstance(figure, float) and isnan(figure))


def _shown(figure: Any) -> str:
    if isinstance(figure, list):
        return f"[{', '.join(map(_shown, figure))}]"
    return f"{figure:.6g}" if isinstance(figure, float) else str(plain(figure))
