"""The one place where a user's bytes become text."""

import codecs
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import BinaryIO

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import reading
from learnability.spaces.limits import LIMITS, within

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# The others need --encoding: the bytes of Western "tête" are also Central European "tęte".
CODE_PAGES = ["cp1252", "cp932", "cp949", "gb18030"]
REMEDY = "Save it as UTF-8 (“CSV UTF-8” in Excel), or name its code page, such as --encoding cp1250."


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
            raise InputError(
                f"this is not {encoding} text. {REMEDY}", self.path, self._line(encoding)
            ) from error

    def _line(self, encoding: str) -> int | None:
        """The first line that an encoding cannot read."""
        with suppress(UnicodeError), TextIOWrapper(self.binary(), encoding, "replace") as file:
            return next((line for line, text in enumerate(file, 1) if "\ufffd" in text), None)
        return None

    def encoding(self, given: str | None) -> str:
        """The encoding that chardet finds. `given` is for a file that is not Unicode."""
        from chardet import detect

        try:
            other = TextIOWrapper(BytesIO(), given or "utf-8").encoding
        except (LookupError, ValueError):
            raise InputError(f"unknown encoding {given!r}. Give a name such as utf-8 or cp1252.") from None
        candidates = UNICODE if given else UNICODE + CODE_PAGES
        found = detect(self._sample(), include_encodings=candidates, no_match_encoding=None)["encoding"]
        name = codecs.lookup(found or other).name.removesuffix("-sig")
        if not (given or name.startswith("utf")):
            notice(f"read as {name}. If its letters look wrong, give --encoding.", self.path)
        return name

    def _sample(self) -> bytes:
        """The first block that is not plain ASCII, so that a large file is never held whole."""
        with self.binary() as file:
            blocks = iter(lambda: file.read(2**16), b"")
            block = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
            return block + (file.read(2**10) or b"\n\n")  # or a last é would pass for UTF-8 cut short


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a whole file."""
    source = Source.of(path)
    within("bytes of text", source.size, "Split it into smaller files.", path)
    with source.text(source.encoding(encoding)) as file:
        return file.read().removeprefix("\ufeff")
