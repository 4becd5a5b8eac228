"""Refusing a worksheet whose formatting says something that its values do not.

openpyxl drops hidden rows, merged cells, comments and the fonts within a cell when it streams a workbook, so
those are read from the worksheet's XML.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.cell import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.xml.constants import COMMENTS_NS

from learnability.spaces.errors import InputError
from learnability.spaces.files.cells import is_number
from learnability.spaces.files.doubts.words import is_rejection
from learnability.spaces.limits import LIMITS

_DATE_PART = r"(\d+|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[ap]m)"
_NEEDS_ESCAPE = re.compile(rf"[-=+@#']|(true|false|{_DATE_PART}([-/.:, ]+{_DATE_PART})+)$", re.IGNORECASE)
_UNDO = "but would be read. Delete it or, if it is meant to count, undo that and save."
_EMPHASES = ("b", "i", "u", "vertAlign")  # bold, italics, underlining, and raised or lowered text


class _Cell(NamedTuple):
    """A filled cell of a worksheet. `hidden` says what hides it, and is empty if nothing does."""

    line: int
    column: int
    xml: Element
    hidden: str

    @property
    def name(self) -> str:
        """What a message calls the cell."""
        return f"cell {get_column_letter(self.column + 1)}{self.line}"


def rich_strings(shared_strings: bytes) -> dict[str, Element]:
    """The XML of each of a workbook's shared strings that has fonts of its own, by its number."""
    if b"rPr" not in shared_strings:
        return {}
    texts = enumerate(fromstring(shared_strings))
    return {str(number): text for number, text in texts if text.find("{*}r") is not None}


def comments(sheet: Any) -> dict[str, str]:
    """The text of each comment in a worksheet, by the name of its cell."""
    archive = sheet.parent._archive
    links = get_rels_path(sheet._worksheet_path)  # type: ignore[no-untyped-call]
    parts = get_dependents(archive, links).find(COMMENTS_NS) if links in archive.namelist() else []
    found = (
        each for part in parts for each in fromstring(archive.read(part.target)).iterfind(".//{*}comment")
    )
    return {each.attrib["ref"]: "".join(each.itertext()) for each in found}


def check_comments(sheet: Any, first_line: int) -> None:
    """Refuse a comment, from a line on, that says that its row's form does not occur."""
    for cell, text in comments(sheet).items():
        line, _ = coordinate_to_tuple(cell)
        if line >= first_line and any(is_rejection(each.strip()) for each in text.splitlines()):
            problem = f"this row's form would be read as grammatical, though a comment on {cell} rejects it."
            raise InputError(f"{problem} Delete the row, or the comment.", line=line)


def check_formatting(
    sheet: Any, rich: Mapping[str, Element], first_line: int, columns: Collection[int]
) -> None:
    """Refuse a cell of these columns, from a line on, if its formatting may change what it means."""
    styled = cache(lambda style: ReadOnlyCell(sheet, 1, 1, None, style_id=int(style)))
    is_struck = cache(lambda style: styled(style).font.strike)
    first_with_text: dict[tuple[int, str], tuple[_Cell, list[set[str]]]] = {}
    merged: list[str] = []
    last_line = 0
    with sheet._get_source() as xml:
        for cell in _filled_cells(xml, merged):
            last_line = cell.line
            if cell.line < first_line or cell.column not in columns:
                continue
            style, text = cell.xml.get("s", 0), _text(sheet, cell.xml)
            runs = rich.get(cell.xml.findtext("{*}v", ""), cell.xml) if cell.xml.get("t") == "s" else cell.xml
            if cell.hidden:
                raise InputError(f"{cell.hidden}, {_UNDO}", line=cell.line)
            if is_struck(style) or _is_on(runs, "strike"):
                raise InputError(f"{cell.name} is struck through, {_UNDO}", line=cell.line)
            if text and styled(style).style_array.quotePrefix and not _needs_apostrophe(sheet.parent, text):
                remedy = "Type two if it marks stress, or else clear the cell's format."
                problem = f"the spreadsheet hides the apostrophe that begins {cell.name}."
                raise InputError(f"{problem} {remedy}", line=cell.line)
            if _is_on(runs, "vertAlign") and is_number(text):
                raise InputError(f"{cell.name} has a raised digit. Give a plain number.", line=cell.line)
            emphasis = _emphasis(runs)
            twin, twins_emphasis = first_with_text.setdefault((cell.column, text), (cell, emphasis))
            if emphasis != twins_emphasis:
                problem = f"{cell.name} differs from {twin.name} only in its fonts, which are not read."
                remedy = "Mark stress or focus with characters, or else format the two alike."
                raise InputError(f"{problem} {remedy}", line=cell.line)
    for cells in merged:  # only the first of these holds the value, and the rest would be read as gaps
        left, top, right, bottom = (bound or 1 for bound in range_boundaries(cells))
        width = sum(left <= k + 1 <= right for k in columns)
        height = min(bottom, last_line) - max(top, first_line) + 1
        if width * height > 1:
            raise InputError(f"the cells {cells} are merged. Unmerge them, and fill in each.", line=top)


def _filled_cells(xml: IO[bytes], merged: list[str]) -> Iterator[_Cell]:
    """Each filled cell of a worksheet. The ranges of merged cells are added to `merged`."""
    line = 0
    hidden: dict[int, str] = {}
    for _, part in iterparse(xml):
        if part.tag.endswith("}col") and _is_hidden(part):
            first, last = int(part.attrib["min"]), min(int(part.attrib["max"]), LIMITS["columns"])
            hidden |= {k: f"column {get_column_letter(k)} is hidden" for k in range(first, last + 1)}
        elif part.tag.endswith("}mergeCell"):
            merged.append(part.attrib["ref"])
        elif part.tag.endswith("}row"):
            line, column = int(float(part.get("r", line + 1))), 0
            of_row = "this row is hidden or filtered out" if _is_hidden(part) else ""
            for cell in part:
                column = coordinate_to_tuple(place)[1] if (place := cell.get("r")) else column + 1
                if "".join(cell.itertext()).strip():
                    yield _Cell(line, column - 1, cell, of_row or hidden.get(column, ""))
            part.clear()


def _is_hidden(row_or_column: Element) -> bool:
    """Whether a row or column is hidden, or has no extent."""
    extent = row_or_column.get("ht") or row_or_column.get("width") or 1
    return row_or_column.get("hidden") in ("1", "true") or float(extent) == 0


def _text(sheet: Any, cell: Element) -> str:
    """The text that was typed into a cell, which is empty for a number or a formula."""
    if cell.get("t") == "s":
        return str(sheet._shared_strings[int(cell.findtext("{*}v", ""))])
    return "".join(cell.itertext()) if cell.get("t") == "inlineStr" else ""


def _is_on(runs: Element, effect: str) -> bool:
    """Whether the font of some run of a text has an effect, such as `strike`."""
    settings = runs.iterfind(f".//{{*}}{effect}")
    return any(setting.get("val") not in ("0", "false", "none", "baseline") for setting in settings)


def _emphasis(runs: Element) -> list[set[str]]:
    """The kinds of emphasis on each letter of a text. There are none unless they vary within it."""
    by_letter = []
    for run in runs.iterfind(".//{*}r"):
        effects = {effect for effect in _EMPHASES if _is_on(run, effect)}
        by_letter += [effects for letter in run.findtext("{*}t", "") if not letter.isspace()]
    return by_letter if any(effects != by_letter[0] for effects in by_letter) else []


def _needs_apostrophe(workbook: Any, text: str) -> bool:
    """Whether a text must be typed behind an apostrophe to stay text."""
    # We escape every cell that has an apostrophe. A spreadsheet signs what it saves.
    is_ours = workbook.properties.creator == "openpyxl" and not workbook.properties.lastModifiedBy
    return is_number(text.rstrip("% ")) or bool(_NEEDS_ESCAPE.match(text)) or (is_ours and "'" in text)
