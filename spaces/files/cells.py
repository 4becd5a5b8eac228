"""What the text in one cell means, and how to write text so that a spreadsheet never runs it.

A spreadsheet runs a cell of a text file that begins with `=`, `+`, `-` or `@`. Such a cell is written
behind an apostrophe, which reading removes. The same goes after a semicolon, where some spreadsheets
begin a new cell.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from unicodedata import normalize

from learnability.spaces.grammars import tidy

_FORMULA = re.compile(r"(?:^|(?<=;))(?='*[-=+@\t\r])")
_ESCAPED = re.compile(r"(?:^|(?<=;))'(?='*[-=+@])")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")
_LOOKALIKES = {0xFEE0 + c: c for c in range(0x21, 0x7F)} | dict.fromkeys(map(ord, "−–‐‑"), ord("-"))
_POINTED = re.compile(r"0?\.|\d{4,}\.|\d*\.(?!\d{3})|\d*\.\d{4}")  # surely a decimal point
DATE = "#DATE"  # how a cell begins if a spreadsheet holds it as a date
_SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#N/A"}


def escaped(text: str) -> str:
    """Text that a spreadsheet shows and does not run.

    >>> escaped("+V2"), cleaned(escaped("+V2")), cleaned("'ta ta")
    ("'+V2", '+V2', "'ta ta")
    """
    return _FORMULA.sub("'", text)


def cleaned(cell: str) -> str:
    """What a cell says, without stray spaces, invisible characters or an escape."""
    text = tidy(cell if cell.isascii() else _INVISIBLE.sub("", cell))
    return _ESCAPED.sub("", text) if "'" in text else text


def look(text: str) -> str:
    """A key that is the same for values that a reader would take for one another."""
    return text.translate(_LOOKALIKES).casefold().removesuffix(".").lstrip("# ")  # a row commented out


def fault(text: str) -> str | None:
    """Why a cleaned cell cannot be what its author typed, if so."""
    if text in _SPREADSHEET_ERRORS or text.startswith(DATE):
        return (
            f"a spreadsheet has turned this cell into {text}. Format the column as text, and type it again."
        )
    if control := _CONTROL.search(text):
        return f"{text[:80]!r} holds the control character U+{ord(control[0]):04X}. Remove it."
    return None


def readings(cell: str) -> tuple[float | None, float | None]:
    """The number in a cell if the decimal mark is a point, and if it is a comma.

    >>> readings("0,5"), readings("1 200.5"), readings("1,200"), readings("many")
    ((None, 0.5), (1200.5, None), (1200.0, 1.2), (None, None))
    """
    text = normalize("NFKC", cell).replace("−", "-")
    return _number(text, ".", ","), _number(text, ",", ".")


def _number(text: str, mark: str, group: str) -> float | None:
    whole = rf"(\d*|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)"
    if re.fullmatch(rf"[-+]?{whole}([{mark}]\d*)?([eE][-+]?\d+)?", text):
        with suppress(ValueError):
            return float(re.sub(f"[{group} '’]", "", text).replace(mark, "."))
    return None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    return readings(cell) != (None, None)


def bare(cells: Sequence[str]) -> bool:
    """Whether some cells hold only the characters of numbers like `-1.5e3`."""
    return bool(re.fullmatch("[-+.0-9eE]*", "".join(cells)))


class Unreadable(ValueError):
    """The cell at position `args[0]` is not a number, for the reason `args[1]`."""


def numbers(cells: Sequence[str], point_is_decimal: bool) -> list[float]:
    """A column's numbers. `1,200` and `1.200` are read only if other cells show what their mark is for.

    With `point_is_decimal`, `1.200` is 1.2 unless they show otherwise.
    """
    if bare(cells) and (point_is_decimal or "." not in "".join(cells) or any(map(_POINTED.match, cells))):
        with suppress(ValueError):
            return list(map(float, cells))
    both = [readings(cell) for cell in cells]
    if (None, None) in both:
        raise Unreadable(both.index((None, None)), "is not a number. Write it like 12 or 0.5.")
    sure = [(cell, pair.index(None)) for cell, pair in zip(cells, both, strict=True) if None in pair]
    ruled_out = {mark: {reading for cell, reading in sure if mark in cell} for mark in ".,"}
    ruled_out["."] = ruled_out["."] or ({1} if point_is_decimal else set())
    found = []
    for position, (cell, pair) in enumerate(zip(cells, both, strict=True)):
        choices, wrong = [n for n in pair if n is not None], ruled_out["," if "," in cell else "."]
        if len(set(choices)) > 1:
            if len(wrong) != 1:
                either = " or ".join(f"{number:.15g}" for number in choices)
                raise Unreadable(
                    position, f"could be {either}. Drop the thousands mark, or add a 4th decimal."
                )
            del choices[min(wrong)]
        found.append(choices[0])
    return found


def unambiguous(number: float) -> str:
    """A number whose point cannot be taken for a thousands mark.

    >>> unambiguous(1.125), unambiguous(0.125)
    ('1.1250', '0.125')
    """
    text = repr(number)
    return text + "0" * (text[-4:-3] == "." and text[-3:].isdecimal() and not _POINTED.match(text))
