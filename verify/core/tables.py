"""A result's tables as plain data, and the two shapes that every output starts from.

For a reader, `Table.texts` has a grammar in one cell and numbers rounded. For a program, `Table.flat`
has a column for each parameter and every digit.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from heapq import nsmallest
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from learnability.spaces.errors import InputError
from learnability.spaces.grammars import label, name_and_id
from learnability.verify.core.text import WIDTH, fitted_table, folded
from learnability.verify.core.truncation import and_more

if TYPE_CHECKING:
    from pandas import DataFrame

NEEDS_PANDAS = 'to_frame needs the extra `pandas`: in a clone of learnability, run pip install ".[pandas]".'


class Interval(NamedTuple):
    """A range of numbers in one cell. For a program it is two columns."""

    low: float
    high: float


Scalar: TypeAlias = str | bool | int | float | Fraction | None
Value: TypeAlias = Scalar | Interval | Mapping[str, str]  # a mapping is a grammar, or part of one


@dataclass(frozen=True)
class Table:
    """Rows of values under some headings. It holds every row, however few a terminal shows."""

    name: str  # one word, for its sheet, its file and `to_frame(name)`
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]
    _: KW_ONLY
    title: str = ""  # a phrase that says what the rows are
    main: bool = False  # whether `--table` and `to_frame()` take it before any earlier one
    optional: bool = False  # whether `--table` leaves it out if it has no rows
    shown: int | None = 40  # the rows that text shows, or None for all
    rank: Callable[[Sequence[Any]], Any] | None = None  # if text cannot show all rows, the least come first
    ranking: str = ""  # what `rank` puts first, in words that can follow "The targets with the"
    formats: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)  # for the numbers of a column
    missing: str = ""  # the word for None, such as "unknown"; without one a reader sees a dash
    for_programs: Collection[str] = ()  # columns that text, pages and papers leave out
    marked: Callable[[Sequence[Any]], bool] | None = None  # picks the rows that a page highlights

    def for_readers(self, most: int | None = None) -> Table:
        """At most this many rows, without the columns that are for programs."""
        kept = [k for k, column in enumerate(self.columns) if column not in self.for_programs]
        rows = [[row[k] for k in kept] for row in self.first_rows(most)]
        return replace(self, columns=[self.columns[k] for k in kept], rows=rows, for_programs=())

    def first_rows(self, most: int | None) -> Sequence[Sequence[Value]]:
        """All the rows if they are at most so many, and otherwise those that rank first."""
        if self.rank and most is not None and len(self.rows) > most:
            return nsmallest(most, self.rows, key=self.rank)
        return self.rows[:most]

    def cell_text(self, column: str, value: Value) -> str:
        """One cell for a reader."""
        if value is None:
            return self.missing or "–"
        if isinstance(value, str):
            return value
        if isinstance(value, Interval):
            return " to ".join(self.cell_text(column, end) for end in value)
        if isinstance(value, Mapping):
            return label(value)
        return self.formats.get(column, number_text)(value)

    def texts(self) -> list[list[str]]:
        """Every cell for a reader."""
        return [list(map(self.cell_text, self.columns, row)) for row in self.rows]

    def keys(self) -> int:
        """How many of the first columns tell the rows apart, and are repeated if a wide table is split."""
        rows = self.texts()
        return next((n for n in (1, 2, 3) if len({tuple(row[:n]) for row in rows}) == len(rows)), 1)

    def numeric(self) -> list[bool]:
        """Whether each column holds numbers, and so is aligned on the right."""
        return [any(is_number(row[k]) for row in self.rows) for k in range(len(self.columns))]

    def flat(self, missing: str | None = None) -> dict[str, list[Scalar]]:
        """The columns for a program, by heading. No cell is nested, and `missing` stands for None.

        A column of grammars becomes one for each parameter, after their names and ids if they have any. In
        a second such column the parameters follow its heading, as in `start v2`.
        """
        flat: dict[str, list[Scalar]] = {}
        taken = set(self.columns)
        for k, heading in enumerate(self.columns):
            cells: list[Any] = [row[k] for row in self.rows]
            example = next((cell for cell in cells if cell is not None), None)
            if isinstance(example, Interval):
                flat[f"{heading} low"] = [cell and cell.low for cell in cells]
                flat[f"{heading} high"] = [cell and cell.high for cell in cells]
            elif isinstance(example, Mapping):
                grammars = [cell or {} for cell in cells]
                names, ids = zip(*map(name_and_id, grammars), strict=True)
                for own, known in [(heading, names), (f"{heading} id", ids)]:
                    if any(known):
                        flat[own] = [text or None for text in known]
                for parameter in dict.fromkeys(parameter for grammar in grammars for parameter in grammar):
                    own = f"{heading} {parameter}" if parameter in taken else parameter
                    taken.add(own)
                    flat[own] = [grammar.get(parameter) for grammar in grammars]
            else:
                flat[heading] = [missing if cell is None else cell for cell in cells]
        return flat

    def to_frame(self) -> DataFrame:
        """The flat columns as a pandas table."""
        try:
            from pandas import DataFrame
        except ImportError:
            raise InputError(NEEDS_PANDAS) from None
        return DataFrame(self.flat())

    def text(self, width: int = WIDTH) -> str:
        """The title and the first rows, as a terminal shows them."""
        cut = self.for_readers(self.shown)
        lines = [folded(f"{self.title}:", width)] if self.title else []
        if self.ranking and len(cut.rows) < len(self.rows):
            lines.append(folded(f"The {self.name} with the {self.ranking}:", width))
        lines.append(fitted_table(cut.texts(), cut.columns, cut.keys(), width))
        return "\n".join([*lines, *and_more(len(self.rows), len(cut.rows))])

    __str__ = text


Part: TypeAlias = str | Table  # a paragraph, whose indented lines are a list, or a table


def as_text(parts: Iterable[Part], width: int = WIDTH) -> str:
    """Paragraphs and tables as the text that a terminal shows."""
    shown = filter(_in_text, parts)
    return "\n\n".join(folded(part, width) if isinstance(part, str) else part.text(width) for part in shown)


def _in_text(part: Part) -> bool:
    return bool(part if isinstance(part, str) else part.rows)


def is_number(value: Value) -> bool:
    """Whether a cell holds a number or a range of them."""
    return isinstance(value, int | float | Fraction | Interval) and not isinstance(value, bool)


def number_text(value: bool | int | float | Fraction, digits: int = 6) -> str:
    """A number for a reader. One that is not quite 1 is never rounded up to it.

    >>> [number_text(value) for value in (0.4, Fraction(2, 5), 1234567, 0.99999999, True)]
    ['0.4', '2/5', '1,234,567', '0.99999999', 'yes']
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Fraction):  # `str` refuses an integer of more than 4,300 digits
        return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")
    if isinstance(value, float):
        text = f"{value:,.{digits}g}"
        return f"{value:,.12g}" if text == "1" and value < 1 else text
    return f"{value:,}"


def percent(share: float) -> str:
    """A share as a percentage, which is 0 or 100 only if the share is.

    >>> [percent(share) for share in (0, 0.0001, 0.25, 0.9999)]
    ['0.0%', '<0.1%', '25.0%', '>99.9%']
    """
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{float(share):.1%}"
