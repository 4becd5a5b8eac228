"""A table for a paper, in LaTeX with the packages array, booktabs and longtable.

A short table is a `tabular`, which can float. A long one is a `longtable`, which runs over pages. If the
columns would not fit a line, each gets a share of `\\linewidth`, and its text is folded.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, floor, isfinite, log10

from learnability.verify.core.tables import Interval, Table, Value
from learnability.verify.core.text import GAP, column_widths

LINE = 76  # the characters of small type that fit a line of an article
SAFE_LINE = 64  # those that fit even if many are wide
LONGEST_WORD = 20  # beyond which a word may break anywhere
MAX_PARAMETER_COLUMNS = 6
MAX_FLOATING_LINES = 20
DIGITS, MAX_DECIMALS, HUGE = 3, 4, 1e9
PREAMBLE = (
    r"% Needs \usepackage{array,booktabs,longtable}. For Greek or IPA, use XeLaTeX and a font that has them."
)

# `[` and `*` would be read as options of the line break before them.
ESCAPES = {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"{{{c}}}" for c in "[]*"}
ESCAPES |= {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "−": "$-$",
}
# Text fonts lack these.
SYMBOLS = {
    "≈": "approx",
    "×": "times",
    "→": "to",
    "⊂": "subset",
    "⊆": "subseteq",
    "≤": "leq",
    "≥": "geq",
    "∅": "emptyset",
    "∞": "infty",
}
ESCAPES |= {symbol: f"$\\{name}$" for symbol, name in SYMBOLS.items()}
POWER_OF_TEN = re.compile(r"(\d\.\d+)×10\^(-?\d+)")
BREAK = re.compile(r"(?<=,)(?=[^,=]+=)|(?<=\w\w-)(?=\w\w)")  # after a value of a grammar, or a hyphen


def as_latex(table: Table) -> str:
    """The text of a file that a paper can `\\input`."""
    table = _rounded(table.for_readers())
    keys, spread = table.keys(), _with_parameter_columns(table)
    blocks = _blocks(table, keys)
    added = len(spread.columns) - len(table.columns)
    if added < MAX_PARAMETER_COLUMNS and len(_blocks(spread, keys + added)) <= len(blocks):
        table, blocks = spread, _blocks(spread, keys + added)
    rows, numeric = table.texts(), table.numeric()
    fits = _natural_width(table) <= SAFE_LINE
    lines = [PREAMBLE, r"\begingroup\small\setlength{\tabcolsep}{4pt}"]
    for block in blocks:
        total = max(SAFE_LINE, sum(size + GAP for size in block.values()))
        columns = [_column(numeric[k], None if fits else (size + GAP) / total) for k, size in block.items()]
        heading = " & ".join(_cell(table.columns[k], False) for k in block) + r" \\"
        body = [" & ".join(_cell(row[k], numeric[k]) for k in block) + r" \\" for row in rows]
        height = sum(max(ceil(len(row[k]) / size) for k, size in block.items()) or 1 for row in rows)
        lines += _environment("".join(columns), heading, body, long=height > MAX_FLOATING_LINES)
    return "\n".join([*lines, r"\endgroup", ""])


def _blocks(table: Table, keys: int) -> list[dict[int, int]]:
    """The columns of each block that fits a line, with their widths in characters."""
    breakable = [[BREAK.sub(" ", text) for text in row] for row in table.texts()]
    return column_widths(breakable, table.columns, keys, LINE, LONGEST_WORD)


def _environment(columns: str, heading: str, body: list[str], long: bool) -> list[str]:
    top = [r"\toprule", heading, r"\midrule"]
    if long:
        repeated = [*top, r"\endhead", r"\bottomrule", r"\endfoot"]
        return [rf"\begin{{longtable}}{{@{{}}{columns}@{{}}}}", *repeated, *body, r"\end{longtable}"]
    opening = rf"\par\noindent\begin{{tabular}}{{@{{}}{columns}@{{}}}}"
    return [opening, *top, *body, r"\bottomrule", r"\end{tabular}\par\medskip"]


def _column(numeric: bool, share: float | None) -> str:
    """A column's type: as wide as its text, or else this share of the line."""
    if share is None:
        return "r" if numeric else "l"
    ragged = r"\raggedleft" if numeric else r"\raggedright"
    return rf">{{{ragged}\arraybackslash}}p{{\dimexpr {floor(share * 1000) / 1000}\linewidth-2\tabcolsep}}"


def _natural_width(table: Table) -> int:
    columns = zip(table.columns, *table.texts(), strict=True)
    return sum(max(map(len, column)) + GAP for column in columns) - GAP


def _with_parameter_columns(table: Table) -> Table:
    """The table with a column for each parameter, if it has just one column of grammars."""
    holding = [k for k in range(len(table.columns)) if any(isinstance(r[k], Mapping) for r in table.rows)]
    if len(holding) != 1:
        return table
    (k,) = holding
    flat = Table(table.name, [table.columns[k]], [[row[k]] for row in table.rows]).flat()
    if not set(flat).isdisjoint([*table.columns[:k], *table.columns[k + 1 :]]):
        return table
    rows = [
        [*row[:k], *(cells[n] or "" for cells in flat.values()), *row[k + 1 :]]
        for n, row in enumerate(table.rows)
    ]
    return replace(table, columns=[*table.columns[:k], *flat, *table.columns[k + 1 :]], rows=rows)


def _rounded(table: Table) -> Table:
    """The table with the same number of decimals throughout each column, so that the points line up."""
    formats = dict(table.formats)
    for k, column in enumerate(table.columns):
        if column not in formats and (floats := _floats([row[k] for row in table.rows])):
            formats[column] = partial(_fixed, decimals=_decimals(floats))
    return replace(table, formats=formats)


def _floats(cells: Sequence[Value]) -> list[float]:
    ends = (end for cell in cells for end in (cell if isinstance(cell, Interval) else [cell]))
    return [abs(end) for end in ends if isinstance(end, float) and isfinite(end)]


def _decimals(values: list[float]) -> int:
    """Enough decimals for three digits of the largest value, and for two of the smallest if that is cheap."""
    ordinary = [value for value in values if 10.0**-MAX_DECIMALS <= value < HUGE]
    if not ordinary:
        return 0
    largest, smallest = max(ordinary), min(ordinary)
    needed = DIGITS if largest <= 1 else max(0, DIGITS - 1 - floor(log10(largest)))
    return min(MAX_DECIMALS, needed + 1, max(needed, 1 - floor(log10(smallest))))


def _fixed(value: float, decimals: int) -> str:
    """A number with so many decimals. It is rounded to 0 or up to 1 only if it is that."""
    text = f"{float(value):,.{decimals}f}"
    rounded = float(text.replace(",", ""))
    if abs(value) >= HUGE or (rounded == 0 and value != 0):
        digits, exponent = f"{float(value):.{DIGITS - 1}e}".split("e")
        return f"{digits}×10^{int(exponent)}"
    if rounded == 1 and value < 1:
        return f">{1 - 10.0**-decimals:.{decimals}f}"
    return text


def _cell(text: str, numeric: bool) -> str:
    """A cell's text, escaped, with places where a line may break."""
    if numeric and (match := POWER_OF_TEN.search(text)):
        before, after = _escaped(text[: match.start()]), _cell(text[match.end() :], numeric)
        return rf"{before}${{{match[1]}{{\times}}10^{{{match[2]}}}}}${after}"
    words = re.split(r"[\s\x00-\x1f\x7f]+", text)
    return " ".join(r"\allowbreak{}".join(map(_escaped, _pieces(word))) for word in words)


def _pieces(word: str) -> list[str]:
    """A word in the pieces between which a line may break. One that is still long is cut up."""
    pieces: list[str] = []
    for piece in BREAK.split(word):
        pieces += re.findall(r".{1,4}[\u0300-\u036f]*", piece) if len(piece) > LONGEST_WORD else [piece]
    return pieces


def _escaped(text: str) -> str:
    escaped = text.translate(str.maketrans(ESCAPES))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # or two hyphens would make a dash
