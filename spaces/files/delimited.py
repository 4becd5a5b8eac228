"""Text files cut at a separator.

The standard library's reader defines what a file means. Arrow reads large ones faster, and hands
back any file in which the two could differ.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.files.grids import HEAD, Column, Grid, Irregular, Row
from learnability.spaces.limits import LIMITS, within

LARGE = 2**21  # bytes from which importing Arrow pays for itself
BAD_QUOTE = (
    "a cell that begins with a quotation mark must end with one, and be under 131,072 characters. "
    'To begin a form with ", write it like """ta ta".'
)


@dataclass(frozen=True)
class Delimited(Grid):
    """A text file whose separator is `name`. If that is empty, each line is one cell."""

    encoding: str

    def rows(self) -> Iterator[Row]:
        with self.source.text(self.encoding) as file:
            if self.name:
                yield from self._cut(file)
            else:
                yield from (Row(line, [text.strip()]) for line, text in enumerate(file, 1) if text.strip())

    def point_is_decimal(self, cells: Sequence[str], what: str) -> bool:
        """Tabs and semicolons are what countries with a decimal comma save, and 1.2 is an odd count."""
        return self.name == "," and what == "weight" and "," not in "".join(cells)

    def _cut(self, lines: Iterable[str]) -> Iterator[Row]:
        padded = re.compile(rf'("(?:[^"]|"")*+")(?: +(?={self.name}|$))?')  # spaces after a closing quote
        lines = (padded.sub(r"\1", text) if '" ' in text else text for text in lines)
        reader, line = csv.reader(lines, delimiter=self.name, skipinitialspace=True, strict=True), 1
        try:
            for cells in reader:
                if len(cells) > LIMITS["columns"]:
                    within("columns", len(cells), "Check the line ends.", self.path, line)
                if reader.line_num > line and any(self.name in cell.partition("\n")[2] for cell in cells):
                    raise csv.Error("this cell has swallowed the rows below it")
                if "".join(cells).strip():
                    yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(BAD_QUOTE, self.path, line) from None

    def quick_pieces(self, skip: int, width: int, keep: Sequence[int]) -> Iterator[list[Column]]:
        if self.source.size < LARGE or not self.name or len(self.head) <= skip:
            yield from self.pieces(skip, width, keep)
            return
        from pyarrow import ArrowException

        try:
            for batch in self._batches(skip):
                extra = range(width, batch.num_columns)
                cells = {k: batch.column(k).dictionary.to_pylist() for k in [*keep, *extra]}
                text = "".join(map("".join, cells.values()))
                if any(mark in text for mark in '"\r\n') or any("".join(cells[k]).strip() for k in extra):
                    raise Irregular
                pieces = [Column(cells[k], batch.column(k).indices.to_numpy()) for k in keep]
                yield _without_empty_rows(pieces, whole=len(keep) == width)
        except (ArrowException, IndexError) as error:
            raise Irregular from error

    def _batches(self, skip: int) -> Iterator[Any]:
        import pyarrow as arrow
        from pyarrow import csv as arrow_csv

        first, *_ = islice(self.rows(), skip, HEAD)
        with self.source.text(self.encoding) as file:
            quoted = any('"' in text for text in islice(file, first.line - 1, self.head[-1].line))
        names = [str(k) for k in range(len(first.cells))]
        encoding = "utf8" if self.encoding == "utf-8" else self.encoding
        reading = arrow_csv.ReadOptions(
            use_threads=False,
            block_size=2**22,
            skip_rows=first.line - 1,
            column_names=names,
            encoding=encoding,
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.name,
            quote_char='"' if quoted else False,
            newlines_in_values=quoted,
            invalid_row_handler=lambda row: "error" if row.text.strip(f" \t{self.name}") else "skip",
        )
        kinds = dict.fromkeys(names, arrow.dictionary(arrow.int32(), arrow.string()))
        held = self.source.held
        file = arrow.OSFile(str(self.path)) if held is None else arrow.BufferReader(held)
        yield from arrow_csv.open_csv(file, reading, parsing, arrow_csv.ConvertOptions(column_types=kinds))


def _without_empty_rows(pieces: list[Column], whole: bool) -> list[Column]:
    """Arrow keeps rows of bare separators. Unless it has read `whole` rows, we cannot tell them."""
    if all(map(str.strip, min(pieces, key=lambda piece: len(piece.values)).values)):
        return pieces
    if not whole:
        raise Irregular
    filled = np.any([np.array([bool(v.strip()) for v in values])[codes] for values, codes in pieces], axis=0)
    return [piece.only(filled) for piece in pieces]
