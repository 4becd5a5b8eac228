"""Finding and reading claim files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module, util
from pathlib import Path
from pkgutil import iter_modules

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.toml import Document, read_toml
from learnability.verify.claims import kinds
from learnability.verify.claims.claim import Claim
from learnability.verify.claims.recognizing import names_claims

FORMAT = 1  # of a file that states none, in every release


@dataclass(frozen=True)
class Filed:
    """A claim, and where it stands."""

    claim: Claim
    file: Path
    folder: Path  # absolute, since a claim may be checked in another process
    line: int


def shipped() -> Path:
    """The folder of the proofs that come with the product."""
    found = util.find_spec("learnability.proofs")
    assert found and found.submodule_search_locations
    return Path(next(iter(found.submodule_search_locations)))


def read_claims(document: Document) -> list[Filed]:
    """The claims of one file."""
    if (format := document.data.get("format", FORMAT)) != FORMAT:
        message = f"this version reads claims of format {FORMAT}, not {format!r}. Install a later one."
        raise document.error(message, ["format"])
    for key in (key for key in document.data if key not in ("claim", "format")):
        raise document.error(f"unknown key {key!r}. Begin each claim with the line [[claim]].", [key])
    entries = document.data.get("claim")
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise document.error(
            "there is no list of claims here. Begin each claim with the line [[claim]].", ["claim"]
        )
    known = [module.name for module in iter_modules(kinds.__path__)]
    filed = []
    for number, entry in enumerate(entries):
        place: list[str | int] = ["claim", number]
        if (kind := entry.get("kind", "learnability")) not in known:
            raise document.error(unknown_name("kind of claim", str(kind), known).message, [*place, "kind"])
        claim = document.validate(import_module(f"{kinds.__name__}.{kind}").Kind, entry, place)
        filed.append(Filed(claim, document.path, document.path.absolute().parent, document.line(place)))
    return filed


def collect(paths: Sequence[Path], encoding: str | None = None) -> list[Filed]:
    """The claims in these files, and in the claim files under these folders."""
    files: dict[Path, list[Filed]] = {}
    for path in paths:
        documents = [read_toml(file, encoding) for file in (_toml_files(path) if path.is_dir() else [path])]
        wanted = [document for document in documents if not path.is_dir() or names_claims(document.data)]
        if not wanted:
            raise InputError(
                "there is no claim file in this folder. `learnability init` writes an example.", path
            )
        files |= {document.path.resolve(): read_claims(document) for document in wanted}
    named: dict[str, Filed] = {}
    for filed in (filed for claims in files.values() for filed in claims):
        if (first := named.setdefault(filed.claim.name, filed)) is not filed:
            message = (
                f"the name {filed.claim.name!r} is taken in {first.file}, line {first.line}. Choose another."
            )
            raise InputError(message, filed.file, filed.line)
    return list(named.values())


def _toml_files(folder: Path) -> Iterator[Path]:
    """Hidden folders and virtual environments are left out. Links are followed, to each folder once."""

    def refuse(error: OSError) -> None:
        raise InputError(
            "this folder cannot be read, and may hold claims. Check its permissions.", error.filename
        )

    seen = set[Path]()
    for root, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(root).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            f for f in folders if f[0] != "." and not os.path.exists(Path(root, f, "pyvenv.cfg"))
        )
        yield from (
            Path(root, name) for name in sorted(names) if name.lower().endswith(".toml") and name[0] != "."
        )
