"""Claims that a Python function computes stated figures.

The function returns a mapping from names to figures: numbers, text, Booleans, or lists and mappings of
them. The claim holds the expected ones, which the function never sees. To hold a whole printed table,
`figures` names a CSV file, `by` names the columns that identify a row, and the function returns a list
of rows.
"""

from collections.abc import Mapping, Sized
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from learnability.spaces.errors import InputError
from learnability.spaces.files.python import load_object
from learnability.spaces.user_code import running, wrong_value
from learnability.verify.claims.claim import Claim, Context, Filled, Outcome
from learnability.verify.claims.figures.arguments import folder_for
from learnability.verify.claims.figures.comparison import Comparer, Comparison
from learnability.verify.claims.figures.tables import computed_rows, stated_rows
from learnability.verify.claims.figures.values import comparable
from learnability.verify.core.results import Verdict
from learnability.verify.core.truncation import and_more

MAX_FAULTS_SHOWN, MAX_AGREEMENTS_SHOWN = 20, 12


class Kind(Claim):
    """A claim that is `proved` if every figure is as stated, and `refuted` if one is not.

    It is `unknown` if that rests on a figure that the function gives as None or NaN.
    """

    expect: Literal["proved", "tested", "refuted"]
    compute: str  # module.py:function
    arguments: dict[str, object] = Field(default_factory=dict)
    figures: dict[str, object] | str
    by: list[str] = Field(default_factory=list)
    columns: Annotated[list[str], Filled] | None = None  # of a CSV file, those to compare; by default all
    partial: bool = False  # whether a table among the figures may leave out entries
    within: float | None = Field(default=None, ge=0, allow_inf_nan=False)  # the absolute tolerance
    relative: float | None = Field(default=None, ge=0, allow_inf_nan=False)  # either may be met
    found: Annotated[dict[str, object], Filled] | None = None  # for a refutation: the true figures
    scope: str = ""
    sampled: bool = False  # the figures come from random runs, so agreement is only `tested`

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if isinstance(self.figures, str) != bool(self.by):
            raise ValueError(
                "a CSV file of figures needs `by`, the columns that identify a row, and only it does."
            )
        if self.columns and (not self.by or set(self.columns) & set(self.by)):
            raise ValueError("columns is for a CSV file of figures, and names other columns than `by` does.")
        if self.found and self.expect != "refuted":
            raise ValueError('found describes a refutation. Remove it, or write expect = "refuted".')
        if self.relative is not None and self.relative >= 1:
            raise ValueError(
                f"relative is a share, so {self.relative:g} allows {self.relative:.0%}. "
                f"For {self.relative:g}%, write {self.relative / 100:g}."
            )
        return self

    def evaluate(self, context: Context) -> Outcome:
        """Call the function, and compare its figures with those stated."""
        function = load_object(self.compute, context.folder)
        with folder_for(self.arguments, context.folder), running(function):
            returned = function(**self.arguments)
            computed = comparable(returned)
            if self.by:
                computed = computed_rows(computed, self.by)
            elif not isinstance(computed, dict):
                raise wrong_value(returned, "Return a mapping from names to figures")
        stated: Mapping[str, object]
        if isinstance(self.figures, str):  # a printed table seldom has every row and column
            stated = stated_rows(context.folder / self.figures, self.by, self.columns, context.encoding)
            comparer, coverage = Comparer(self.within, self.relative, partial=True), _rows(stated, computed)
        else:
            stated, comparer = self.figures, Comparer(self.within, self.relative, self.partial)
            coverage = "only the entries stated" if self.partial else ""
        found = list(comparer.compare(self.found or {}, computed))
        comparer = replace(comparer, corrected=frozenset(figure.name for figure in found))
        comparisons = list(comparer.compare(stated, computed))
        if not comparisons:
            raise InputError("this claim states no figure. Add one.")
        scope = "; ".join(filter(None, [self.scope, coverage, self._tolerance()]))
        return self._outcome(comparisons, found, scope)

    def _outcome(self, stated: list[Comparison], found: list[Comparison], scope: str) -> Outcome:
        """The verdict on the stated figures, and how any under `found` differ from the computed ones."""
        wrong = [figure for figure in stated if figure.agrees is False]
        unknown = [figure for figure in stated + found if figure.agrees is None]
        verdict: Verdict
        if any(figure.agrees is None for figure in (found if wrong else stated)):
            verdict = "unknown"
        elif wrong:
            verdict = "refuted"
        else:
            verdict = "tested" if self.sampled else "proved"
        if faults := wrong + unknown:
            lines = [
                *map(str, faults[:MAX_FAULTS_SHOWN]),
                *and_more(len(faults), MAX_FAULTS_SHOWN, ending=""),
            ]
            detail = "\n".join(lines)
        elif len(stated) <= MAX_AGREEMENTS_SHOWN:
            detail = "; ".join(map(str, stated))
        else:
            detail = f"All {len(stated):,} figures match."
        mismatch = "; ".join(str(figure) for figure in found if figure.agrees is False)
        return Outcome(verdict, scope, detail, mismatch)

    def _tolerance(self) -> str:
        tolerances = []
        if self.within:
            tolerances.append(f"within {self.within:g}")
        if self.relative:
            tolerances.append(f"within {self.relative * 100:g}%")
        return " or ".join(tolerances)


def _rows(stated: Sized, computed: Sized) -> str:
    """How much of the computed table a CSV file states, unless it has every row."""
    return f"{len(stated):,} of the {len(computed):,} computed rows" if len(stated) < len(computed) else ""
