"""TOML files checked against a schema, with errors that name the line."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from learnability.spaces.errors import InputError
from learnability.spaces.files.text import read_text

Model = TypeVar("Model", bound=BaseModel)
Place = Sequence[str | int]


@dataclass(frozen=True)
class Document:
    """A parsed TOML file. A *place* in it is a path of keys and positions: `("step", 2, "when")`."""

    path: Path
    text: str
    data: dict[str, Any]

    def line(self, place: Place) -> int:
        """The line of the nearest header or key on the way to `place`."""
        best, depth = 1, 0
        table: list[str | int] = []
        counts: dict[tuple[str | int, ...], int] = {}
        for number, text in enumerate(self.text.split("\n"), 1):
            if header := re.match(r"\s*(\[\[?)\s*([\w.-]+)\s*\]", text):
                table = []
                for position, key in enumerate(keys := header[2].split("."), 1):
                    here = (*table, key)
                    if header[1] == "[[" and position == len(keys):
                        counts[here] = counts.get(here, -1) + 1
                    table = [*here, counts[here]] if here in counts else [*here]
            assigned = re.match(r"\s*([\w-]+)\s*=", text)
            found = [*table, assigned[1]] if assigned else table
            if len(found) > depth and found == list(place[: len(found)]):
                best, depth = number, len(found)
        return best

    def error(self, message: str, place: Place = ()) -> InputError:
        """An error at a place in this file."""
        return InputError(message, self.path, self.line(place))

    def validate(self, model: type[Model], data: Any, place: Place = ()) -> Model:
        """`data`, which stands at `place`, as an instance of `model`."""
        try:
            return model.model_validate(data)
        except ValidationError as error:
            first = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
            key = next((part for part in reversed(first["loc"]) if re.fullmatch(r"[a-z_]\w*", str(part))), "")
            message = {
                "extra_forbidden": f"unknown key {key!r}. Check its spelling, or remove it.",
                "missing": f"the key {key!r} is missing. Add it.",
            }.get(first["type"], f"{key}: " * bool(key) + first["msg"].removeprefix("Value error, "))
            raise self.error(message, [*place, *first["loc"]]) from None


def read_toml(path: Path, encoding: str | None = None) -> Document:
    """Parse a TOML file."""
    text = read_text(path, encoding)
    try:
        return Document(path, text, tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        message = f"this is not valid TOML: {error}. Check the quotes and brackets there."
        raise InputError(message, path, int(line[1]) if line else text.count("\n") + 1) from None
