"""The columns of a corpus, and what each holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.errors import InputError
from learnability.spaces.files.columns import Column, combinations
from learnability.spaces.files.corpora.spelling import Spelling
from learnability.spaces.files.sheets import Sheet


@dataclass
class Layout:
    """The positions of a corpus's columns. Several `forms`, or several `counts`, are a language each."""

    sheet: Sheet  # with every column
    roles: list[str | None]  # what each heading stands for, if it is a usual one
    is_tableau: bool = False  # whether the rows are candidates, as under `UR,SR,p,HR` and constraints
    forms: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    language: list[int] = field(default_factory=list)
    force: list[int] = field(default_factory=list)  # a column with each form's first token, as CoLAG has
    rivals: list[int] = field(default_factory=list)  # other columns that could give a tableau's chances
    ignored: list[int] = field(default_factory=list)  # known by other means than a heading to be of no use

    @property
    def header(self) -> Sequence[str]:
        """The headings, of which none is filled in if there is no header."""
        return self.sheet.header

    @cached_property
    def _distinct_rows(self) -> Indices:
        """The rows that do not repeat an earlier one."""
        return np.sort(combinations(list(self.sheet.columns.values()))[0])

    @property
    def has_header(self) -> bool:
        """Whether a row names the columns."""
        return any(self.header)

    @property
    def used(self) -> list[int]:
        """The columns that are read."""
        return [*self.forms, *self.counts, *self.language, *self.force]

    @property
    def is_colag(self) -> bool:
        """Whether the rows are the CoLAG lab's: a number, a force and a pattern, with no header."""
        return not self.has_header and (self.force, self.forms) == ([1], [2])

    def error(self, message: str) -> InputError:
        """An error that names the line of the header or, if there is none, of the first row."""
        return self.sheet.header_error(message)

    def headed(self, *headings: str) -> list[int]:
        """The columns with one of these headings, in any letter case."""
        return [k for k, heading in enumerate(self.header) if heading.casefold() in headings]

    def cells(self, k: int) -> list[str]:
        """The cells of column `k` in the distinct rows."""
        values, codes = self.sheet.columns[k]
        return Column(values, codes[self._distinct_rows]).cells()

    def unassigned(self, role: str | None) -> list[int]:
        """The columns not yet accounted for whose heading has this role; for None, that have no usual one."""
        taken = {*self.used, *self.ignored}
        return [k for k, found in enumerate(self.roles) if k not in taken and found == role]

    def often(self, k: int, test: Callable[[str], bool]) -> bool:
        """Whether at least a third of the distinct, filled cells of a column pass a test."""
        cells = list(filter(None, self.sheet.columns[k].values))
        return bool(cells) and 3 * sum(map(test, cells)) >= len(cells)

    def is_like_forms(self, k: int, spelling: Spelling) -> bool:
        """Whether a column looks like observed forms, and not like words without their stress."""
        return self.often(k, spelling.resembles) and not all(map(spelling.is_shape, self.cells(k)))
