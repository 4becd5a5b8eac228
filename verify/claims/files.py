"""Finding and reading claim files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module, util
from pathlib import Path
from pkgutil import iter_modules

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import reading
from learnability.spaces.files.toml import Document, read_toml
from learnability.verify.claims import kinds
from learnability.verify.claims.claim import Claim
from learnability.verify.claims.recognizing import holds_claims

FORMAT = 1  # also that of a file that states no format, in every later release


@dataclass(frozen=True)
class LocatedClaim:
    """A claim, with the file and line at which it is written."""

    claim: Claim
    file: Path
    folder: Path  # absolute, since a claim may be checked in another process
    line: int


def shipped() -> Path:
    """The folder of the proofs that come with the product."""
    found = util.find_spec("learnability.proofs")
    assert found and found.submodule_search_locations
    return Path(next(iter(found.submodule_search_locations)))


def read_claims(document: Document) -> list[LocatedClaim]:
    """The claims of one file."""
    if (format := document.data.get("format", FORMAT)) != FORMAT:
        message = f"this version reads claims of format {FORMAT}, not {format!r}. Install a later one."
        raise document.error(message, ["format"])
    for key in document.data:
        if key not in ("claim", "format"):
            raise document.error(f"unknown key {key!r}. Begin each claim with the line [[claim]].", [key])
    entries = document.data.get("claim")
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise document.error(
            "there is no list of claims here. Begin each claim with the line [[claim]].", ["claim"]
        )
    known = [module.name for module in iter_modules(kinds.__path__)]
    located = []
    for number, entry in enumerate(entries):
        place: list[str | int] = ["claim", number]
        if (kind := entry.get("kind", "learnability")) not in known:
            raise document.error(unknown_name("kind of claim", str(kind), known).message, [*place, "kind"])
        model = import_module(f"{kinds.__name__}.{kind}").Kind
        for key in entry:
            if key not in model.model_fields:
                raise document.error(unknown_name("key", key, model.model_fields).message, [*place, key])
        claim = document.validate(model, entry, place)
        located.append(
            LocatedClaim(claim, document.path, document.path.absolute().parent, document.line(place))
        )
    return located


def collect(paths: Sequence[Path], encoding: str | None = None) -> list[LocatedClaim]:
    """The claims in these files, and in the claim files under these folders."""
    files: dict[Path, list[LocatedClaim]] = {}
    for path in paths:
        wanted = [path]
        if path.is_dir():
            wanted = [file for file in _toml_files(path) if holds_claims(reading(file))]
        if not wanted:
            raise InputError(
                "there is no claim file in this folder. `learnability init` writes an example.", path
            )
        files |= {file.resolve(): read_claims(read_toml(file, encoding)) for file in wanted}
    named: dict[str, LocatedClaim] = {}
    for located in (located for claims in files.values() for located in claims):
        if (first := named.setdefault(located.claim.name, located)) is not located:
            place = f"{first.file}, line {first.line}"
            message = f"the name {located.claim.name!r} is taken in {place}. Choose another."
            raise InputError(message, located.file, located.line)
    return list(named.values())


def _toml_files(folder: Path) -> Iterator[Path]:
    """The TOML files in and under a folder.

    Hidden folders and virtual environments are left out. Links are followed, to each folder once.
    """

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
