"""What the text in one cell means, and how to write text so that a spreadsheet never runs it.

A spreadsheet runs a cell of a text file that begins with `=`, `+`, `-` or `@`. Such a cell is written
behind an apostrophe, which reading removes. The same goes after a semicolon, where some spreadsheets
begin a new cell.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from unicodedata import category, normalize

from learnability.spaces.grammars import tidy

# What the workbook reader puts for a cell that holds a date, and for a formula that was never computed.
DATE, UNCOMPUTED = "#DATE", "#UNCOMPUTED"
COMMENT_MARKS = ("#", "%", "//")  # how people comment a row out

_FORMULA = re.compile(r"(?:^|(?<=;))(?='*[-=+@\t\r])")
_ESCAPED = re.compile(r"(?:^|(?<=;))'(?='*[-=+@])")
_JOINERS = "\u200c\u200d\u180e"  # invisible, but they spell words in some scripts
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")
_ERROR_VALUE = re.compile(r"#[¡¿]?[A-ZÀ-ÞА-Я][A-ZÀ-ÞА-Я0/_]{2,}[!?]|#N/?[ADV]|#GETTING_DATA|Err:\d{3}")
_LOOKALIKES = str.maketrans(
    "АВСЕНКМОРТХЅІасеорхΑΒΕΗΚΜΝΟΡΤΧɡǝә∫εγφӕșț", "ABCEHKMOPTXSIaceopxABEHKMNOPTXgəəʃɛɣɸæşţ"
)
_LOOKALIKE_MARKS = {"'": "‘’‛′‵ʹʻʼʽˈˊ´`ꞌ׳", "''": '"“”„″ʺ', "-": "−˗", ":": "ː꞉∶˸։"}
_NOT_A_LETTER = re.compile(r"[\W_]+")
_DECIMAL_POINT = re.compile(r"0?\.|\d{4,}\.|\d*\.(?!\d{3})|\d*\.\d{4}")  # it cannot mark thousands


def escaped(text: str) -> str:
    """Text that a spreadsheet shows and does not run.

    >>> escaped("+V2"), cleaned(escaped("+V2")), cleaned("'ta ta")
    ("'+V2", '+V2', "'ta ta")
    """
    return _FORMULA.sub("'", text)


def cleaned(cell: str) -> str:
    """What a cell says, without stray spaces, invisible characters or an escape.

    Inner line breaks stay. A tab or a wide gap between phrases becomes one, since it may part two forms.
    """
    if "\t" in cell or "   " in cell:
        parts = re.split(r"\t|   ", cell)
        parts = list(filter(None, map(str.strip, parts)))
        if any(" " in part for part in parts) and not any(map(is_number, parts)):
            cell = "\n".join(parts)
    if "\n" in cell:
        return "\n".join(filter(None, map(cleaned, cell.split("\n"))))
    text = tidy(cell if cell.isascii() else "".join(filter(_is_kept, cell)))
    return _ESCAPED.sub("", text) if "'" in text else text


@cache
def _is_kept(character: str) -> bool:
    """Whether a character is anything but one of Unicode's invisible format characters."""
    return category(character) != "Cf" or character in _JOINERS


def appearance(text: str) -> str:
    """A key that is the same for texts that differ only in case, width, script or the style of a mark.

    >>> appearance("N’ aː"), appearance("N′ a:")
    ("n' a:", "n' a:")
    """
    return normalize("NFKC", "".join(map(_plain, text))).translate(_LOOKALIKES).casefold()


@cache
def _plain(character: str) -> str:
    """The ASCII mark that a character looks like, nothing if it is invisible, or else itself."""
    if category(character) == "Cf" or re.match("[\u034f\ufe00-\ufe0f]", character):
        return ""
    if character in "ʰʲʷˠˤⁿ":  # these are sounds of their own, which NFKC would make into letters
        return f"^{character}"
    if category(character) == "Pd":
        return "-"
    return next((mark for mark, alike in _LOOKALIKE_MARKS.items() if character in alike), character)


def is_recased(text: str, other: str) -> bool:
    """Whether two texts that differ in case do so only in whole words, in the usual ways.

    >>> is_recased("Yes", "YES"), is_recased("V-raising", "v-raising"), is_recased("VP", "vP")
    (True, False, False)
    """
    pairs = zip(re.findall(r"\w+", text), re.findall(r"\w+", other), strict=False)
    words = [word for pair in pairs if pair[0] != pair[1] for word in pair]
    are_words = all(re.match(r"[^\W\d]{2}|[Vv]2", word) for word in words)
    return are_words and all(word in (word.lower(), word.upper(), word.capitalize()) for word in words)


def letters(text: str) -> str:
    """The letters and digits of a text, in lower case."""
    return _NOT_A_LETTER.sub("", text).casefold()


def lookalikes(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The pairs of names that look alike, but for a full stop or the # of a row that is commented out."""
    seen: dict[str, str] = {}
    for name in names:
        if (key := appearance(name).removesuffix(".").lstrip("# ")) in seen:
            yield seen[key], name
        seen[key] = name


def near_spellings(word: str) -> set[str]:
    """A word, and the word without each letter in turn. Two words a typo apart have one of these in common.

    >>> sorted(near_spellings("yes") & near_spellings("yse"))
    ['ye', 'ys']
    """
    return {word} | {word[:k] + word[k + 1 :] for k in range(min(len(word), 100))}


def fault(text: str) -> str | None:
    """Why a cleaned cell cannot be what its author typed, or None if it can."""
    if text.startswith(UNCOMPUTED):
        cell = text.removeprefix(UNCOMPUTED).strip()
        return f"the formula in {cell} has no saved result. Recalculate it in a spreadsheet, and save."
    if text.startswith(DATE) or _ERROR_VALUE.fullmatch(text):
        return f"a spreadsheet has turned this cell into {text}. Format it as text, and type it again."
    if control := _CONTROL.search(text):
        return f"{text[:80]!r} holds the control character U+{ord(control[0]):04X}. Remove it."
    return None


def readings(cell: str) -> dict[str, float]:
    """The number that a cell holds under each decimal mark with which it is one.

    >>> readings("0,5"), readings("1 200.5"), readings("1,200"), readings("many")
    ({',': 0.5}, {'.': 1200.5}, {'.': 1200.0, ',': 1.2}, {})
    """
    if re.search("[¹²³⁰⁴-⁹]", cell):  # a power or a footnote, which would pass for a digit
        return {}
    text, found = normalize("NFKC", cell).replace("−", "-"), {}
    for decimal, thousands in ((".", "[, '’]"), (",", "[. '’]")):
        fraction = rf"([{decimal}]\d*)?"
        grouped = rf"[1-9]\d{{0,2}}({thousands}\d{{3}})+{fraction}"
        if re.fullmatch(rf"[-+]?({grouped}|\d*{fraction}([eE][-+]?\d+)?)", text):
            with suppress(ValueError):
                found[decimal] = float(re.sub(thousands, "", text).replace(decimal, "."))
    return found


def is_number(cell: str) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    return cell.isdecimal() or (any(map(str.isdigit, cell)) and bool(readings(cell)))


def are_plain_numbers(cells: Sequence[str]) -> bool:
    """Whether some cells hold only the characters of numbers like `-1.5e3`. Millions are checked at once."""
    return bool(re.fullmatch("[-+.0-9eE]*", "".join(cells)))


def numbers(cells: Sequence[str], point_is_decimal: bool) -> list[float]:
    """A column's numbers. `1,200` and `1.200` are read only if other cells show what their mark is for.

    With `point_is_decimal`, `1.200` is 1.2 unless they show otherwise. A `ValueError` has the cell at
    fault and the reason.
    """
    if are_plain_numbers(cells):
        points = [cell for cell in cells if "." in cell]
        if point_is_decimal or not points or any(map(_DECIMAL_POINT.match, points)):
            with suppress(ValueError):
                return list(map(float, cells))
    possible = {cell: readings(cell) for cell in cells}
    # What the decimal mark is in the cells that have a point or a comma, and only one reading.
    clear = [(cell, *by_mark) for cell, by_mark in possible.items() if len(by_mark) == 1]
    shown = {sign: {mark for cell, mark in clear if sign in cell} for sign in ".,"}
    if point_is_decimal and not shown["."]:
        shown["."] = {"."}
    found = []
    for cell in cells:
        if not (by_mark := possible[cell]):
            raise ValueError(cell, "is not a number. Write it like 12 or 0.5.")
        choices = {by_mark[mark] for mark in by_mark.keys() & shown["," if "," in cell else "."] or by_mark}
        if len(choices) > 1:
            either = " or ".join(f"{number:.15g}" for number in by_mark.values())
            raise ValueError(cell, f"could be {either}. Drop the thousands mark, or add a 4th decimal.")
        found.append(choices.pop())
    return found


def unambiguous(number: float) -> str:
    """A number, written so that its point cannot be taken for a thousands mark.

    >>> unambiguous(1.125), unambiguous(0.125)
    ('1.1250', '0.125')
    """
    text = repr(number)
    return text + "0" if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) else text
