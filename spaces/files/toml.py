"""TOML files checked against a schema, with errors that name the line."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from unicodedata import normalize

from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.files.text import read_text
from learnability.spaces.grammars import tidy
from learnability.spaces.limits import LIMITS

if TYPE_CHECKING:
    from pydantic import BaseModel

Model = TypeVar("Model", bound="BaseModel")
Place = Sequence[str | int]

GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")  # as 3072 is written in much of Europe
_SECTIONS: dict[str, Any] = {"claim": {}, "step": {"branch": {}}}
_HEADER = re.compile(r"^[ \t]*\[\[? *(claim|step(\.branch)?)(?= *[].])", re.IGNORECASE | re.MULTILINE)
_SPACES = {0xA0: " ", 0x202F: " ", 0x3000: " ", 0x200B: None, 0xFEFF: None}  # pasted from a web page
_TOO_DEEP = f"this nests deeper than the limit of {LIMITS['levels of nesting']} levels. Use fewer brackets."
_REMEDIES = {  # by what the faulty line holds
    r"[=\[{,]\s*[“”„‘’]|[”“]\s*$": "Use straight quotes, and not the curly ones of a word processor.",
    r"^\s*```": "Delete the line with the backticks.",
    r'"[^"]*\\': "Write a path with / between folders, or in 'single quotes'.",
    r"=\s*\d+,\d": "Write a number with a decimal point, as in 0.5.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"^\s*[^\s=\[\]{}\"'][^=]*$": "Write key = value, or begin a title or a comment with #.",
    r"(^|[{,])\s*[\w-]*([^\x00-\x7f]| +\w)[^=\"']*=": "Put quotes round a name with spaces or accents.",
    r"[{,]\s*\"?[\w -]+\"?:": "Write name = value, without a colon.",
    r"(?i)^\s*\[(claim|step|step\.branch)\]": "Write this header in double brackets.",
    r"=\s*(?!true|false)[^\W\d]": "Put quotes round text.",
    "": "Check the quotes and brackets there, and that no key is given twice.",
}


class MaybeGrouped(float):
    """A number such as 1.200, whose point may have been meant to mark thousands."""


def _number(text: str) -> float:
    return MaybeGrouped(text) if GROUPED.fullmatch(text) else float(text)


@dataclass(frozen=True)
class Document:
    """A parsed TOML file. A *place* in it is a path of keys and positions: `("step", 2, "when")`."""

    path: Path
    text: str
    data: dict[str, Any]

    def line(self, place: Place) -> int:
        """The line of the nearest header or key on the way to `place`."""
        keys = tuple(str(part).lower() for part in place)
        return next((self._lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in self._lines), 1)

    @cached_property
    def _lines(self) -> dict[tuple[str, ...], int]:
        """The first line of each place that has a header or a key of its own."""
        lines: dict[tuple[str, ...], int] = {}
        counts: dict[tuple[str, ...], int] = {}
        table: tuple[str, ...] = ()
        for number, text in enumerate(self.text.lower().split("\n"), 1):
            if header := re.match(r"\s*(\[\[?)\s*([\w.-]+)\s*\]", text):
                table = ()
                for position, key in enumerate(keys := header[2].split("."), 1):
                    lines.setdefault(table := (*table, key), number)
                    if header[1] == "[[" and position == len(keys):
                        counts[table] = counts.get(table, -1) + 1
                    if table in counts:
                        lines.setdefault(table := (*table, str(counts[table])), number)
            elif assigned := re.match(r"""\s*["']?([\w-]+)["']?\s*[=.]""", text):
                lines.setdefault((*table, assigned[1]), number)
        return lines

    def error(self, message: str, place: Place = ()) -> InputError:
        """An error at a place in this file."""
        return InputError(message, self.path, self.line(place))

    def validate(self, model: type[Model], data: Any, place: Place = ()) -> Model:
        """Check `data`, which stands at `place`, against a model. Keywords may be in any letter case."""
        from pydantic import ValidationError

        try:
            return model.model_validate(data)
        except ValidationError as error:
            first = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
            if first["type"] == "literal_error" and isinstance(typed := first["input"], str):
                keyword = tidy(typed).lower()
                if keyword != typed and data.get(first["loc"][0]) == typed:
                    return self.validate(model, {**data, first["loc"][0]: keyword}, place)
            keys = _keys_along(data, first["loc"])
            key = first["loc"][-1] if first["type"] == "missing" else next(reversed(keys), "")
            message = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                message = f"unknown key {key!r}. Check its spelling, or remove it."
            elif first["type"] == "missing":
                message = f"the key {key!r} is missing. Add it."
            elif key:
                message = f"{key}: {message}"
            raise self.error(message, [*place, *first["loc"]]) from None


def _keys_along(data: Any, location: Place) -> list[str]:
    """The user's own keys in the location of a pydantic error, which also names the members of unions."""
    keys = []
    for part in location:
        if isinstance(data, dict) and part in data:
            keys.append(str(part))
            data = data[part]
        elif isinstance(data, list) and isinstance(part, int):
            data = data[part]
    return keys


def read_toml(path: Path, encoding: str | None = None) -> Document:
    """Parse a TOML file. The headers and keys of claims, steps and branches may be in any letter case."""
    return parse_toml(read_text(path, encoding), path)


def parse_toml(text: str, path: Path) -> Document:
    """Parse some text as `read_toml` would if it were in this file."""
    text = normalize("NFC", text).translate(_SPACES)
    text = _HEADER.sub(lambda header: header[0].lower(), text)
    try:
        document = Document(path, text, tomllib.loads(text, parse_float=_number))
    except RecursionError:
        raise LimitError(_TOO_DEEP, path) from None
    except ValueError as error:
        found = re.search(r"line (\d+)", str(error))
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        faulty = text.split("\n")[line - 1]
        remedy = next(remedy for sign, remedy in _REMEDIES.items() if re.search(sign, faulty))
        raise InputError(f"this is not valid TOML: {error}. {remedy}", path, line) from None
    _check_depth(document)
    return Document(path, text, _folded(document, document.data, _SECTIONS, ()))


def _check_depth(document: Document) -> None:
    """Refuse a document whose tables and arrays nest past the limit."""
    level: list[Any] = [document.data]
    for _ in range(LIMITS["levels of nesting"]):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise LimitError(_TOO_DEEP, document.path)


def _folded(
    document: Document, table: dict[str, Any], sections: dict[str, Any], place: Place
) -> dict[str, Any]:
    """A table with its keys in lower case, and likewise the `sections` in it. Users' own names stay."""
    folded: dict[str, Any] = {}
    for spelled, value in table.items():
        if (key := spelled.lower()) in folded:
            raise document.error(f"the key {key!r} is given twice. Keep one.", [*place, key])
        if key in sections and isinstance(value, list) and all(isinstance(item, dict) for item in value):
            value = [_folded(document, v, sections[key], [*place, key, k]) for k, v in enumerate(value)]
        folded[key] = value
    return folded
