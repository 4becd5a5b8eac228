"""The one place where a user's bytes become text."""

import codecs
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import reading
from learnability.spaces.limits import LIMITS, within

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp949", "cp950"]
ENCODINGS += ["gb18030", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"]
REMEDY = "Save it as UTF-8, or name its encoding with --encoding."


def notice(message: str, path: Path) -> None:
    """Tell the user how something in a file was taken."""
    logging.getLogger("learnability").warning("%s: %s", path, message)


@dataclass(frozen=True)
class Source:
    """A file that can be read more than once. A pipe cannot, so its bytes are held."""

    path: Path
    held: bytes | None = None

    @staticmethod
    def of(path: Path) -> "Source":
        """The file at `path`, which is noted as an input."""
        if reading(path).is_file():
            return Source(path)
        with path.open("rb") as pipe:
            held = pipe.read(LIMITS["bytes of text"] + 1)
        within("bytes of text", len(held), "Save it as a file first.", path)
        return Source(path, held)

    @property
    def size(self) -> int:
        """Its length in bytes."""
        return self.path.stat().st_size if self.held is None else len(self.held)

    def binary(self) -> BinaryIO:
        """Its bytes, from the start."""
        return self.path.open("rb") if self.held is None else BytesIO(self.held)

    @contextmanager
    def text(self, encoding: str) -> Iterator[TextIOWrapper]:
        """Its text, from the start, without a byte-order mark, and with `\\n` for every line end."""
        try:
            with TextIOWrapper(self.binary(), "utf-8-sig" if encoding == "utf-8" else encoding) as file:
                yield file
        except UnicodeError as error:
            raise InputError(f"this is not {encoding} text. {REMEDY}", self.path) from error

    def encoding(self, given: str | None) -> str:
        """The encoding that is given, or else the one that charset-normalizer finds."""
        if given is not None:
            try:
                return codecs.lookup(TextIOWrapper(BytesIO(), given).encoding).name.removesuffix("-sig")
            except (LookupError, ValueError):
                raise InputError(
                    f"unknown encoding {given!r}. Give a name such as utf-8 or cp1252."
                ) from None
        from charset_normalizer import from_bytes

        matches = from_bytes(
            self._sample(), cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False
        )
        if not matches:
            raise InputError(f"this is not text. {REMEDY}", self.path)
        names = min(matches, key=_unlikeliness).could_be_from_charset
        if not (name := codecs.lookup(min(names, key=ENCODINGS.index)).name).startswith("utf"):
            notice(f"read as {name}. If its letters look wrong, give --encoding.", self.path)
        return name

    def _sample(self) -> bytes:
        """The first megabyte or so that is not plain ASCII, so that a large file is never held whole."""
        with self.binary() as file:
            while (block := file.read(2**20)).isascii() and b"\0" not in block and block:
                pass
            return block if b"\0" in block else block + file.readline()


def _unlikeliness(match: "CharsetMatch") -> tuple[bool, bool, float, bool]:
    """IPA looks like noise, and a few accents fit many code pages, so UTF-8 and then Western come first."""
    names = match.could_be_from_charset
    return "\0" in str(match)[:4], "utf_8" not in names, match.chaos, "cp1252" not in names


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a whole file."""
    source = Source.of(path)
    within("bytes of text", source.size, "Split it into smaller files.", path)
    with source.text(source.encoding(encoding)) as file:
        return file.read().removeprefix("\ufeff")
