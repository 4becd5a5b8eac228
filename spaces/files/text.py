"""The one place where a user's bytes become text: chardet names the encoding, and Python decodes it."""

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

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# The others need --encoding: the bytes of Western "tête" are also Central European "tęte".
CODE_PAGES = ["cp1252", "cp932", "cp949", "gb18030"]
REMEDY = "Save it as UTF-8 (“CSV UTF-8” in Excel), or name its code page, such as --encoding cp1250."


def notice(message: str, path: Path, level: int = logging.WARNING) -> None:
    """Tell the user how something in a file was taken."""
    logging.getLogger("learnability").log(level, "%s: %s", path, message)


@dataclass(frozen=True)
class Source:
    """A file that can be read more than once. A pipe cannot, so its bytes are held."""

    path: Path
    held: bytes | None = None

    @staticmethod
    def of(path: Path) -> "Source":
        """The file at `path`, which is noted as an input of the command."""
        if reading(path).is_file():
            return Source(path)
        with path.open("rb") as pipe:
            held = pipe.read(LIMITS["bytes of text"] + 1)
        within("bytes of text", len(held), "Save it as a file first.", path)
        return Source(path, held)

    def binary(self) -> BinaryIO:
        """Open the file's bytes, from the start."""
        return self.path.open("rb") if self.held is None else BytesIO(self.held)

    @contextmanager
    def text(self, encoding: str) -> Iterator[TextIOWrapper]:
        """Open the file's text, without a byte-order mark, and with `\\n` for every line end."""
        try:
            with TextIOWrapper(self.binary(), "utf-8-sig" if encoding == "utf-8" else encoding) as file:
                yield file
        except UnicodeError as error:
            line = None
            with suppress(UnicodeError), TextIOWrapper(self.binary(), encoding, "replace") as file:
                line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), None)
            raise InputError(f"this is not {encoding} text. {REMEDY}", self.path, line) from error

    def encoding(self, code_page: str | None) -> str:
        """The file's encoding. The `code_page` that a user names applies unless the file is Unicode."""
        from chardet import detect

        try:
            named = TextIOWrapper(BytesIO(), code_page or "utf-8").encoding
        except (LookupError, ValueError):
            raise InputError(f"unknown encoding {code_page!r}. Give a name like utf-8 or cp1252.") from None
        with self.binary() as file:
            data = file.read()
        if not data[-4:].isascii():
            data += b"\n\n"  # or a last é passes for UTF-8 that was cut short
        candidates = UNICODE if code_page else UNICODE + CODE_PAGES
        found = detect(data, max_bytes=len(data) + 1, include_encodings=candidates, no_match_encoding=None)
        name = codecs.lookup(found["encoding"] or named).name.removesuffix("-sig")
        if not code_page and not name.startswith(("ascii", "utf")):
            notice(f"read as {name}, which is a guess. If it is wrong, give --encoding.", self.path)
        return name


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a whole file."""
    source = Source.of(path)
    within("bytes of text", path.stat().st_size, "Split it into smaller files.", path)
    with source.text(source.encoding(encoding)) as file:
        return file.read().removeprefix("\ufeff")
