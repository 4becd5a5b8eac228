"""The `export` command, which writes a space as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from learnability.spaces.arguments import command
from learnability.spaces.catalog import SpaceLike, least_size, open_space
from learnability.spaces.files.guard import guarding
from learnability.spaces.files.table_writer import check_rows, listed_for_table, write_table
from learnability.verify.core.results import Result
from learnability.verify.core.tables import Part, Table
from learnability.verify.core.text import count


@dataclass(frozen=True)
class Exported(Result):
    """The table that was written."""

    file: Path
    grammars: int
    rows: int

    def contents(self) -> Iterator[Part]:
        yield f"Wrote {count(self.rows, 'row')} for {count(self.grammars, 'grammar')} to {self.file}."

    def appendices(self) -> Iterator[Table]:
        yield Table("files", ["file", "grammars", "rows"], [[str(self.file), self.grammars, self.rows]])


@guarding()
@command
def export(
    space: SpaceLike,
    output: str | PathLike[str],
    *,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
) -> Exported:
    """Write a CSV, TSV or xlsx table that reads back as the same space."""
    check_rows(least_size(space).pairs, Path(output))
    listed = listed_for_table(open_space(space, encoding=encoding, format=format, parameters=parameters))
    listed.require_complete("export writes a row for each form")
    write_table(listed, Path(output))
    return Exported(Path(output), len(listed), int(listed.language_size[listed.language_of].sum()))
