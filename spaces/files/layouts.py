"""Which column of a corpus is which. A header says so where it can, and the cells say the rest.

A column whose role is in doubt is an error: passed over or guessed at, it could change the verdict.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from learnability.spaces.errors import InputError
from learnability.spaces.files.cells import is_number
from learnability.spaces.files.columns import only_worksheet
from learnability.spaces.files.grids import Grid, Row
from learnability.spaces.files.spelling import Spelling
from learnability.spaces.files.text import notice

HEADINGS = {
    **dict.fromkeys(["form", "sentence", "pattern", "word", "output", "surface", "sr", "stress"], "form"),
    **dict.fromkeys(["count", "frequency", "freq", "weight", "n", "token", "occurrence"], "count"),
    **dict.fromkeys(["language", "lang", "grammar"], "language"),
    **dict.fromkeys(["ur", "input", "shape", "id", "no.", "#", "rank", "total", "percent", "%"], "other"),
    **dict.fromkeys(["gloss", "translation", "note", "comment", "remark", "source", "example"], "other"),
}
REMEDY = "Give it a header with a column form and, if you need them, one count and one language."


@dataclass
class Layout:
    """The positions of a corpus's columns. Several `forms`, or several `counts`, are a language each."""

    grid: Grid
    skip: int  # the rows above the first form
    header: list[str]  # empty if there is none
    forms: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    language: list[int] = field(default_factory=list)
    force: list[int] = field(default_factory=list)  # a column with each form's first token, as CoLAG has
    shapes: list[int] = field(default_factory=list)  # a column of words without their stress

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.header) or max(len(row.cells) for row in self.grid.head[self.skip :])

    @property
    def used(self) -> list[int]:
        """The columns that have a role."""
        return [*self.forms, *self.counts, *self.language, *self.force, *self.shapes]

    def sample(self, k: int) -> list[str]:
        """The cells of column `k` in the first rows."""
        return [row.cells[k] if k < len(row.cells) else "" for row in self.grid.head[self.skip :]]

    def headed(self, role: str | None) -> list[int]:
        """The columns without a role so far whose heading stands for this one."""
        headings = [heading(name) for name in self.header] or [None] * self.width
        used = set(self.used)
        return [k for k, found in enumerate(headings) if found == role and k not in used]

    def mostly(self, k: int, test: Callable[[str], bool]) -> bool:
        """Whether at least a third of a column's first cells pass a test."""
        cells = list(filter(None, self.sample(k)))
        return bool(cells) and 3 * sum(map(test, cells)) >= len(cells)


def heading(cell: str) -> str | None:
    """What a column of this name holds, if the name is a usual one."""
    return HEADINGS.get(cell.casefold(), HEADINGS.get(cell.casefold().removesuffix("s")))


def layout_of(grids: Sequence[Grid], spelling: Spelling) -> Layout:
    """The layout under which the most cells are forms of the space, or say that forms are below."""

    def sense(grid: Grid) -> int:
        cells = (cell for row in grid.head for cell in row.cells)
        return sum(spelling.resembles(cell) or heading(cell) == "form" for cell in cells)

    only_worksheet([grid for grid in grids if sense(grid)] or grids)
    grid = max(grids, key=sense)
    layout = Layout(grid, *_start(grid, spelling))
    _find_forms(layout, spelling)
    _find_counts_and_language(layout)
    several = [k for group in (layout.forms, layout.counts) if len(group) > 1 for k in group]
    names = {layout.header[k].casefold() for k in several if layout.header and layout.header[k]}
    splits = (len(layout.forms) > 1) + (len(layout.counts) > 1) + len(layout.language)
    if not layout.forms or splits > 1 or len(names) < len(several) or "count" in map(heading, names):
        problem = "it is not clear which column holds what, or two languages have one name."
        raise InputError(f"{problem} {REMEDY}", grid.path, grid.head[layout.skip - bool(layout.header)].line)
    lab = layout.force and not layout.header  # the CoLAG lab's files go on with a tree and ids
    for k in [] if lab else layout.headed(None):
        if any(layout.sample(k)):
            problem = f"it is not clear what column {k + 1} holds, such as {max(layout.sample(k))!r}."
            remedy = "In a header, call it language or count, or notes to pass it over."
            raise InputError(f"{problem} {remedy}", grid.path, grid.head[layout.skip].line)
    return layout


def _start(grid: Grid, spelling: Spelling) -> tuple[int, list[str]]:
    """How many rows stand above the forms, and the header among them, if there is one."""
    head = grid.head
    first = next((k for k, row in enumerate(head) if _holds_forms(row, spelling)), len(head))
    if named := [k for k, row in enumerate(head[:first]) if "form" in map(heading, row.cells)]:
        position = max(named, key=lambda k: len(head[k].cells))
        return position + 1, head[position].cells
    if first in (0, len(head)):
        return 0, []
    width = sum(map(bool, head[first].cells))
    if len(head[first].cells) == 1:  # in a list, only a gap tells a title from a form that the space lacks
        foreign = [_foreign(row, spelling) for row in head[:first]]
        gaps = [k for k in range(1, first + 1) if head[k].line > head[k - 1].line + 1 and all(foreign[:k])]
        skip, header = max(gaps, default=0), list[str]()
    else:  # a title is narrower than the table
        skip = next(k for k, row in enumerate(head) if 2 * sum(map(bool, row.cells)) > width)
        above = [k for k in range(skip, first) if not _alike(head[k], head[first])]
        above = [k for k in above if _foreign(head[k], spelling)] or above[:1]  # not a row of odd forms
        skip, header = (above[-1] + 1, head[above[-1]].cells) if above else (skip, [])
    if skip and not any(map(heading, header)):
        notice(f"the forms are taken to begin on line {head[skip].line}.", grid.path)
    return skip, header


def _foreign(row: Row, spelling: Spelling) -> bool:
    return spelling.tokens.isdisjoint(" ".join(row.cells).split())


def _holds_forms(row: Row, spelling: Spelling) -> bool:
    """Whether a row is data. A header may well have a language that is called `H` or `S`."""
    forms = sum(map(spelling.resembles, row.cells))
    others = sum(bool(cell) and not is_number(cell) and not spelling.resembles(cell) for cell in row.cells)
    return bool(forms) and others <= 3 * forms and "form" not in map(str.casefold, row.cells)


def _alike(row: Row, other: Row) -> bool:
    """Whether two rows have the same text in some column, or both a number. A header and its data do not."""
    pairs = zip(row.cells, other.cells, strict=False)
    return any((a and a.casefold() == b.casefold()) or (is_number(a) and is_number(b)) for a, b in pairs)


def _find_forms(layout: Layout, spelling: Spelling) -> None:
    named = layout.headed("form")
    alike = [k for k in sorted(named + layout.headed(None)) if layout.mostly(k, spelling.resembles)]
    shapes = [
        k for k in alike[: 1 if layout.header else None] if all(map(spelling.is_shape, layout.sample(k)))
    ]
    if shapes and len(alike) > 1:  # one at most, since a language may be stressless
        layout.shapes = [alike.pop(alike.index(shapes[0]))]
        if layout.header and shapes[0] not in named:
            notice(f"the column {layout.header[shapes[0]]!r} is taken to hold word shapes.", layout.grid.path)
    exact = [k for k in named if layout.header[k].casefold() == "form"]
    layout.forms = (
        exact or [k for k in alike if k in named] or alike or named[:1] or [0] * (layout.width == 1)
    )
    if len(alike) == 2 and alike[1] in layout.forms:
        pairs, known = list(zip(*map(layout.sample, alike), strict=True)), spelling.space.form_index
        if sum(f"{a} {b}" in known for a, b in pairs) > sum(b in known for _, b in pairs):
            layout.force, layout.forms = alike[:1], alike[1:]


def _find_counts_and_language(layout: Layout) -> None:
    layout.counts, layout.language = layout.headed("count"), layout.headed("language")
    if layout.force and not layout.header and layout.force != [0]:  # the CoLAG lab's files
        layout.language = [0]
        return
    if not layout.counts:
        named = [k for k in layout.headed(None) if not layout.header or layout.header[k]]
        numeric = [k for k in named if layout.mostly(k, is_number)]
        # Under a heading of its own, a lone column of numbers may as well hold lengths or ratings.
        layout.counts = [] if layout.header and len(numeric) == 1 else numeric
        if len(layout.counts) == 1:
            refuse_numbering(layout.sample(numeric[0]), leading=numeric[0] == 0)
    if not layout.header:
        repeating = (k for k in layout.headed(None) if len(set(layout.sample(k))) < len(layout.sample(k)))
        layout.language = [k for k in repeating if all(layout.sample(k))]
        for k in layout.language:
            notice(f"column {k + 1} is taken to name languages.", layout.grid.path)


def refuse_numbering(cells: Sequence[str], leading: bool) -> None:
    """Numbers that go up may number the rows or the languages: by ones, or anyhow if they lead a row."""
    if len(cells) > 2 and all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        steps = {b - a for a, b in pairwise(map(int, cells))}
        if min(steps) >= 0 and (max(steps) == 1 or (leading and max(steps))):
            raise InputError(
                f"{', '.join(cells[:3])}, … could be counts, or could number the rows or the languages. "
                "Put them in a column with the heading count, id or language."
            )
