"""Test cases for statements: one space, or a space before and after an edit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias, cast, get_args

import numpy as np

from learnability.spaces.catalog import load_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.table_writer import write_table
from learnability.spaces.grammars import spelled
from learnability.spaces.rules import Language
from learnability.spaces.space import Space
from learnability.verify.core.tables import Table, Value

# add-form, remove-form: one grammar gains or loses one form. add-fresh: grammars gain forms that none had.
# any: the languages change in any way.
Edit: TypeAlias = Literal["add-form", "remove-form", "add-fresh", "any"]
EDITS: tuple[Edit, ...] = get_args(Edit)


def edit_named(name: str | None) -> Edit | None:
    """The kind of edit that a user named."""
    if name is None:
        return None
    return cast(Edit, spelled("edit", name, EDITS))


@dataclass(frozen=True)
class Case:
    """A space and, if there is an edit, the space after it, with the same grammars."""

    space: Space
    after: Space | None = None

    @property
    def spaces(self) -> list[Space]:
        """The space, followed by the space after the edit if there is one."""
        return [self.space] if self.after is None else [self.space, self.after]

    @cached_property
    def forms(self) -> list[str]:
        """The forms of either space."""
        return list(dict.fromkeys(form for space in self.spaces for form in space.forms))

    @cached_property
    def changes(self) -> list[tuple[int, str]]:
        """The pairs of a grammar and a form that the edit adds or removes."""
        first, last = self.spaces[0], self.spaces[-1]
        return [(int(g), f) for f in self.forms for g in np.flatnonzero(first.parsers(f) != last.parsers(f))]

    def is_edit(self, edit: Edit | None) -> bool:
        """Whether the second space comes from the first by this kind of edit."""
        if edit is None or self.after is None:
            return edit is None and self.after is None
        grammars = [[space.grammar(g) for g in range(len(space))] for space in self.spaces]
        if grammars[0] != grammars[1] or edit == "any":
            return grammars[0] == grammars[1]
        if edit == "add-fresh":
            return bool(self.changes) and not any(form in self.space.forms for _, form in self.changes)
        had = [bool(self.space.parsers(form)[g]) for g, form in self.changes]
        return had == [edit == "remove-form"]

    def table(self) -> Table:
        """A row for each grammar, with its language."""
        rows: list[list[Value]] = [
            [self.space.grammar(g), *(", ".join(space.language(g)) for space in self.spaces)]
            for g in range(len(self.space))
        ]
        languages = ["forms"] if self.after is None else ["before", "after"]
        return Table("grammars", ["grammar", *languages], rows, shown=None)

    def __str__(self) -> str:
        return str(self.table())

    def write(self, path: str | PathLike[str]) -> list[Path]:
        """Write the space as a table. The space after an edit goes beside `x.csv` as `x-after.csv`."""
        paths = _paths(Path(path))[: len(self.spaces)]
        for space, each in zip(self.spaces, paths, strict=True):
            write_table(space, each)
        return paths


def read_case(path: Path, edit: Edit | None, encoding: str | None = None) -> Case:
    """Read the table or tables that `Case.write` wrote, and check that they differ by this edit."""
    paths = _paths(path) if edit else [path]
    case = Case(*(load_space(each, encoding=encoding) for each in paths))
    if not case.is_edit(edit):
        raise InputError(f"this is not {path.name} after the edit {edit}. Correct it.", _paths(path)[1])
    return case


def _paths(path: Path) -> list[Path]:
    return [path, path.parent / f"{path.stem}-after{path.suffix}"]


def numbered(languages: Mapping[tuple[int, ...], Language], name: str) -> Space:
    """The space with these grammars and languages. Its parameters are p1, p2, … with values 0, 1, …."""
    columns: Sequence[Sequence[int]] = list(zip(*languages, strict=True))
    spelt = {tuple(map(str, setting)): language for setting, language in languages.items()}
    return Space.from_rule(
        {f"p{p + 1}": [str(v) for v in range(max(column) + 1)] for p, column in enumerate(columns)},
        lambda grammar: spelt[tuple(grammar.values())],
        legal=lambda grammar: tuple(grammar.values()) in spelt,
        name=name,
    )
