"""The one place where a user's bytes become text."""

import codecs
import logging
from dataclasses import dataclass
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import reading
from learnability.spaces.limits import LIMITS, within

WINDOWS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp949", "cp950", "gb18030"]
WINDOWS += [f"cp{page}" for page in (1250, 1251, 1252, 1253, 1254, 1255, 1256)]
BLOCK = 2**20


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

    def text(self, encoding: str) -> TextIOWrapper:
        """Its text, from the start, with every kind of line end as `\\n`."""
        return TextIOWrapper(self.binary(), "utf-8-sig" if encoding == "utf-8" else encoding)

    def encoding(self, given: str | None) -> str:
        """An encoding in which the whole file is text: the one given, else UTF-8, else a Windows one."""
        name = "utf-8" if given is None else _codec(given)
        if (fault := self._fault(name)) and given is None and (guess := _guess(fault[1])):
            name, fault = guess, self._fault(guess)
            if not fault and not name.startswith("utf"):
                notice(f"read as {name}. If its letters look wrong, give --encoding.", self.path)
        if fault:
            remedy = "Save it as UTF-8, or name its encoding with --encoding."
            raise InputError(f"this is not {name} text. {remedy}", self.path, fault[0])
        return name

    def _fault(self, encoding: str) -> tuple[int, bytes] | None:
        """The first line that is not text in this encoding, and a block of bytes that holds it."""
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        with self.binary() as file:
            for block in chain(iter(partial(file.read, BLOCK), b""), [b""]):
                try:
                    text = decoder.decode(block, final=not block)
                except UnicodeError as error:
                    return line + block[: getattr(error, "start", 0)].count(b"\n"), block
                if "\0" in text:
                    return line + text.partition("\0")[0].count("\n"), block
                line += text.count("\n")
        return None


def _codec(name: str) -> str:
    try:
        "".encode(name), b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {name!r}. Give a name such as utf-8, utf-16 or cp1252.") from None
    return codecs.lookup(name).name.removesuffix("-sig")


def _guess(sample: bytes) -> str | None:
    """The likeliest Windows encoding. A few accents fit several equally, and Western is the commonest."""
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=WINDOWS, threshold=0.5, enable_fallback=False)
    best = min(matches, key=lambda m: (m.chaos, "cp1252" not in m.could_be_from_charset), default=None)
    if best is None:
        return None
    return "cp1252" if "cp1252" in best.could_be_from_charset else best.encoding


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, without a byte-order mark, and with `\\n` for every line end."""
    source = Source.of(path)
    within("bytes of text", source.size, "Split it into smaller files.", path)
    with source.text(source.encoding(encoding)) as file:
        return file.read().removeprefix("\ufeff")
