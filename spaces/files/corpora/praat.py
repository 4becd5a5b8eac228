"""Praat's PairDistributions, in its long or short text format, as a grid with a header.

In either format the data are the quoted strings and the free-standing numbers. Anything else is a
label, and `!` begins a comment. The data are the number of pairs, and then each pair's input, output
and weight.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from learnability.spaces.errors import InputError
from learnability.spaces.files.grids import Grid

_TOKEN = re.compile(r'"(?:[^"]|"")*+"|!.*|\S+')


def is_praat(grid: Grid) -> bool:
    """Whether a grid begins as Praat's text files do."""
    return "ooTextFile" in grid.head[0].cell(0)


@dataclass(frozen=True)
class PairDistribution(Grid):
    """The pairs in a Praat file. `lines` is the same file, with each line as one cell."""

    lines: Grid

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        if not any("PairDistribution" in row.cell(0) for row in self.lines.head[:2]):
            raise InputError("this Praat object is not a PairDistribution. Save one as text.", self.path, 1)
        data = [
            (line, token)
            for line, (text, *_) in self.lines.rows()
            for token in _TOKEN.findall(text)
            if re.match(r'"(?!ooTextFile|PairDistribution)|[-+.\d]', token)
        ]
        line, stated = data[0] if data else (1, "0")
        yield line, ["input", "output", "weight"]
        for k in range(1, len(data), 3):
            pair = [token for _, token in data[k : k + 3]]
            if [token.startswith('"') for token in pair] != [True, True, False]:
                raise InputError(
                    "a pair is two quoted strings and a weight. Complete it.", self.path, data[k][0]
                )
            yield data[k + 1][0], [pair[0], pair[1][1:-1].replace('""', '"'), pair[2]]
        if stated != str(len(data) // 3):
            problem = (
                f"the file says that it has {stated} pairs, but it has {len(data) // 3}. Correct the number."
            )
            raise InputError(problem, self.path, line)
