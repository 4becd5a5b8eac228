"""Claims that a Python function computes stated figures.

The function returns a mapping from names to figures: numbers, text, Booleans, or lists and mappings of
them. The claim holds the expected ones, which the function never sees. To hold a whole printed table,
`figures` names a CSV file, `by` names the columns that identify a row, and the function returns a list
of rows.
"""

import csv
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from learnability.spaces.errors import InputError
from learnability.spaces.files.python import blaming, load_object
from learnability.spaces.files.text import read_text
from learnability.verify.claims.claim import Claim, Context, Outcome
from learnability.verify.results import plain


class Kind(Claim):
    """`proved` if every figure is as stated, and otherwise `refuted`."""

    expect: Literal["proved", "refuted"]
    compute: str  # module.py:function
    arguments: dict[str, Any] = Field(default_factory=dict)
    figures: dict[str, Any] | str
    by: list[str] = Field(default_factory=list)
    columns: list[str] | None = None  # of the table, those to compare; by default all
    within: float = Field(default=0, ge=0, allow_inf_nan=False)  # the absolute tolerance
    relative: float = Field(default=0, ge=0, allow_inf_nan=False)  # the relative one; either may be met
    found: dict[str, Any] = Field(default_factory=dict)  # for a refutation: the true figures
    scope: str = ""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if isinstance(self.figures, str) != bool(self.by):
            raise ValueError(
                "a table of figures needs `by`, the columns that identify a row, and only it does."
            )
        return self

    def evaluate(self, context: Context) -> Outcome:
        """See `Claim.evaluate`."""
        function = load_object(self.compute, context.folder)
        with blaming(context.folder / self.compute.rpartition(":")[0]):
            computed = plain(function(**self.arguments))
            if self.by:
                computed = {self._key(row): row for row in computed}
        stated = self._table(context) if isinstance(self.figures, str) else self.figures
        pairs = list(_paired("", stated, computed))
        if not pairs:
            raise InputError("this claim states no figure. Add one.")
        wrong = list(self._differences(pairs))
        shown = [f"{name} = {_shown(value)}" for name, _, value in pairs]
        agreed = "; ".join(shown) if len(shown) <= 12 else f"All {len(shown):,} figures match."
        mismatch = "; ".join(self._differences(list(_paired("", self.found, computed))))
        tolerance = [f"within {self.within:g}"] * bool(self.within) + [
            f"within {self.relative * 100:g}%"
        ] * bool(self.relative)
        scope = "; ".join(filter(None, [self.scope, " or ".join(tolerance)]))
        return Outcome("refuted" if wrong else "proved", scope, "\n".join(wrong[:20]) or agreed, mismatch)

    def _key(self, row: Mapping[str, Any]) -> str:
        return " ".join(str(row[column]) for column in self.by)

    def _table(self, context: Context) -> dict[str, Any]:
        path = context.folder / str(self.figures)
        reader = csv.DictReader(read_text(path, context.encoding).splitlines())
        header = list(reader.fieldnames or [])
        for column in {*self.by, *(self.columns or [])}.difference(header):
            raise InputError(f"there is no column {column!r}. Check the header.", path, 1)
        compared = self.columns or [column for column in header if column not in self.by]
        table: dict[str, Any] = {}
        for row in reader:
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
        try:
            wanted, got = Fraction(str(stated)), Fraction(str(computed))
        except (ValueError, ZeroDivisionError):
            return type(stated) is type(computed) and stated == computed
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


def _shown(figure: Any) -> str:
    return f"{figure:.6g}" if isinstance(figure, float) else str(figure)
