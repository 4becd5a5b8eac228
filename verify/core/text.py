"""Tables, counts and line breaks in the text of a result."""

import re
from collections.abc import Sequence

WIDTH = 100  # the columns that text must fit
MIN_COLUMN_WIDTH = 16  # a table's column is not folded to less
GAP = 2  # between a table's columns


class Verbatim(str):
    """Text whose layout matters, such as a drawn tree or a file's contents. It is never folded."""


def fold(line: str, width: int = WIDTH, indent: str = "") -> list[str]:
    """A line as several that fit the width, with `indent` before all but the first.

    It is broken at spaces. A grammar that is too long for any line is broken after its commas.

    >>> fold("ends on spec=final,comp=final,v2=no", 22)
    ['ends on spec=final,', 'comp=final,v2=no']
    """
    if len(line) <= width:
        return [line]
    pieces: list[str] = []
    for word in re.findall(r" *[^ ]+", line):
        too_long = len(indent) + len(word.lstrip()) > width
        pieces += re.split(r"(?<=,)(?=[^,=]+=)", word) if too_long else [word]
    lines = pieces[:1]
    for piece in pieces[1:]:
        if len(lines[-1]) + len(piece) <= width:
            lines[-1] += piece
        else:
            lines.append(indent + piece.lstrip())
    return lines


def folded(text: str, width: int = WIDTH) -> str:
    """Text with its long lines folded. The rest of an indented line is indented a little further."""
    if isinstance(text, Verbatim):
        return text
    lines = []
    for line in text.split("\n"):
        margin = len(line) - len(line.lstrip(" "))
        lines += fold(line, width, " " * (margin + 2) if margin else "")
    return "\n".join(lines)


def fitted_table(rows: Sequence[Sequence[str]], headers: Sequence[str], keys: int = 1) -> str:
    """Rows as aligned text that fits `WIDTH`.

    The widest columns are folded. If that is not enough, the table goes on below, where the first `keys`
    columns are repeated.
    """
    columns = [[header, *(row[k] for row in rows)] for k, header in enumerate(headers)]
    widths = [max(len(column[0]) + 2, *map(len, column)) for column in columns]  # tabulate pads a heading
    least = [_least_width(column, width) for column, width in zip(columns, widths, strict=True)]

    def span(chosen: Sequence[int], sizes: Sequence[int]) -> int:
        return sum(sizes[k] + GAP for k in chosen) - GAP

    blocks = [list(range(min(keys, len(columns))))]
    for k in range(keys, len(columns)):
        if len(blocks[-1]) > keys and span([*blocks[-1], k], least) > WIDTH:
            blocks.append(list(range(keys)))
        blocks[-1].append(k)
    texts = []
    for block in blocks:
        sizes = list(widths)
        while span(block, sizes) > WIDTH and (loose := [k for k in block if sizes[k] > least[k]]):
            # Headings give way first, since a folded heading costs only one line.
            widest = max(loose, key=lambda k: (all(len(c) < sizes[k] for c in columns[k][1:]), sizes[k]))
            sizes[widest] -= 1
        heading = ["\n".join(fold(headers[k], sizes[k] - 2)) for k in block]
        texts.append(table([["\n".join(fold(row[k], sizes[k])) for k in block] for row in rows], heading))
    return "\n\n".join(texts)


def _least_width(column: Sequence[str], width: int) -> int:
    """How narrow a column can be made by folding its heading and its long cells."""
    heading = max(map(len, fold(column[0], 1)), default=0) + 2
    cells = (len(line) for cell in column[1:] for line in fold(cell, MIN_COLUMN_WIDTH))
    return min(width, max(heading, max(cells, default=0)))


def table(rows: Sequence[Sequence[object]], headers: Sequence[str] = (), style: str = "simple") -> str:
    """Rows as aligned text. Cells are shown as they are: `01` stays `01`."""
    from tabulate import tabulate

    return tabulate(rows, headers, tablefmt=style, disable_numparse=True)


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun.

    >>> count(1, "form"), count(2016, "local maximum", "local maxima")
    ('1 form', '2,016 local maxima')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
