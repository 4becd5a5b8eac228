"""Paragraphs and tables as HTML, for notebooks and pages. All text is escaped here."""

from collections.abc import Iterable
from html import escape
from itertools import groupby

from learnability.spaces.views import in_notebook
from learnability.verify.core.tables import Part, Table
from learnability.verify.core.text import Verbatim
from learnability.verify.core.truncation import and_more

NOTEBOOK_ROWS = 20
SHORT = 32  # characters


def as_html(parts: Iterable[Part]) -> str:
    """The view in a notebook, which shows the first rows of each table."""
    blocks = [part_html(part, NOTEBOOK_ROWS, "; to_frame({name!r}) has them all") for part in parts]
    return in_notebook("\n".join(filter(None, blocks)))


def part_html(part: Part, most: int, ending: str) -> str:
    """A paragraph, or at most `most` rows of a table, followed by `ending` if some are left out."""
    return _table(part, most, ending) if isinstance(part, Table) else _paragraph(part, 2 * most)


def _paragraph(text: str, most: int) -> str:
    """A paragraph, whose indented lines are a list of at most so many items."""
    if isinstance(text, Verbatim):
        return f"<pre>{escape(text)}</pre>"
    blocks = []
    for indented, group in groupby(filter(None, text.split("\n")), lambda line: line.startswith(" ")):
        lines = [_breakable(line.strip()) for line in group]
        if indented:
            lines = [*lines[:most], *and_more(len(lines), most, "")]
            blocks.append(f'<ul style="list-style: none"><li>{"</li><li>".join(lines)}</li></ul>')
        else:
            blocks.append(f"<p>{'<br>'.join(lines)}</p>")
    return "\n".join(blocks)


def _table(table: Table, most: int, ending: str) -> str:
    if not table.rows:
        return ""
    cut = table.for_readers(most)
    sides = ["right" if numeric else "left" for numeric in cut.numeric()]

    def cells(tag: str, texts: Iterable[str]) -> str:
        return "".join(_cell(tag, side, text) for side, text in zip(sides, texts, strict=True))

    lines = [f'<p class="title"><strong>{_breakable(table.title)}</strong></p>'] if table.title else []
    lines.append('<div style="overflow-x: auto"><table>')
    lines += [f"<thead><tr>{cells('th', cut.columns)}</tr></thead>", "<tbody>"]
    for row, texts in zip(table.first_rows(most), cut.texts(), strict=True):
        opening = '<tr class="marked">' if table.marked and table.marked(row) else "<tr>"
        lines.append(f"{opening}{cells('td', texts)}</tr>")
    lines.append("</tbody></table></div>")
    left_out = and_more(len(table.rows), most, ending.format(name=table.name))
    return "\n".join([*lines, *(f"<p>{escape(line)}</p>" for line in left_out)])


def _cell(tag: str, side: str, text: str) -> str:
    """One cell. A short value stays on one line, and a long one is not squeezed on a narrow screen."""
    if tag == "td" and len(text) <= SHORT:
        return f'<td style="text-align: {side}; white-space: nowrap">{escape(text)}</td>'
    room = "; min-width: 16em" if len(text) > SHORT else ""
    return f'<{tag} style="text-align: {side}{room}">{_breakable(text)}</{tag}>'


def _breakable(text: str) -> str:
    """Escaped text, in which a line may break between the values of a grammar."""
    return escape(text).replace(",", ",<wbr>") if "=" in text else escape(text)
