"""Tables, counts and line breaks in the text of a result."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import inf

WIDTH = 100  # the columns that text must fit
MIN_COLUMN_WIDTH = 13  # a table's column is not folded to less
GAP = 2  # between a table's columns
HEADING_PAD = 2  # which tabulate leaves after a heading


class Verbatim(str):
    """Text whose layout matters, such as a drawn tree or a file's contents. It is never folded."""


def fold(line: str, width: int = WIDTH, indent: str = "") -> list[str]:
    """A line as several that fit the width, with `indent` before all but the first.

    It is broken at spaces, but not within a short quotation. A grammar that is too long for any line is
    broken after its commas.

    >>> fold("ends on spec=final,comp=final,v2=no", 22)
    ['ends on spec=final,', 'comp=final,v2=no']
    >>> fold("it lacks “S V O”", 12)
    ['it lacks', '“S V O”']
    """
    if len(line) <= width:
        return [line]
    pieces: list[str] = []
    for word in re.findall(r" *(?:“[^”]{1,40}”|[^ ])+", line):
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


def fitted_table(rows: Sequence[Sequence[str]], headers: Sequence[str], keys: int, width: int = WIDTH) -> str:
    """Rows as aligned text that fits a width. See `column_widths`."""
    texts = []
    for block in column_widths(rows, headers, keys, width):
        heading = ["\n".join(fold(headers[k], size - HEADING_PAD)) for k, size in block.items()]
        cells = [["\n".join(fold(row[k], size)) for k, size in block.items()] for row in rows]
        texts.append(table(cells, heading))
    return "\n\n".join(texts)


def column_widths(
    rows: Sequence[Sequence[str]], headers: Sequence[str], keys: int, width: int, longest_word: float = inf
) -> list[dict[int, int]]:
    """How a table fits a width: for each block of columns, the characters that each column gets.

    The widest columns are folded. If that is not enough, the table goes on in another block, which repeats
    the first `keys` columns. The caller must be able to break any word that is longer than `longest_word`.
    """
    columns = [{row[k] for row in rows} for k in range(len(headers))]
    lengths = [Counter(len(row[k]) for row in rows) for k in range(len(headers))]
    longest = [max(own, default=0) for own in lengths]
    natural = [max(len(header) + HEADING_PAD, size) for header, size in zip(headers, longest, strict=True)]
    least = [int(min(longest_word, _least_width(*pair))) for pair in zip(headers, columns, strict=True)]
    blocks = [list(range(min(keys, len(headers))))]
    for k in range(keys, len(headers)):
        if len(blocks[-1]) > keys and _span(least[n] for n in [*blocks[-1], k]) > width:
            blocks.append(list(range(keys)))
        blocks[-1].append(k)
    fitted = [{k: natural[k] for k in block} for block in blocks]
    for sizes in fitted:
        while _span(sizes.values()) > width and (loose := [k for k in sizes if sizes[k] > least[k]]):
            # The column that gains the fewest lines gives way. A folded heading costs next to nothing.
            _, _, k = min((_lines_gained(lengths[k], sizes[k]), -sizes[k], k) for k in loose)
            sizes[k] -= 1
    return fitted


def _lines_gained(lengths: Counter[int], width: int) -> float:
    """About how many lines cells of these lengths gain if a column of this width loses a character."""
    return sum(length * cells for length, cells in lengths.items() if length >= width) / width**2


def _span(widths: Iterable[int]) -> int:
    """The width of these columns side by side."""
    return sum(width + GAP for width in widths) - GAP


def _least_width(header: str, cells: Iterable[str]) -> int:
    """How narrow a column can be made by folding its heading and its long cells."""
    lines = (line for cell in cells for line in fold(cell, MIN_COLUMN_WIDTH))
    return max(max(map(len, fold(header, 1)), default=0) + HEADING_PAD, max(map(len, lines), default=0))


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
