"""`evidence.json`: the question, the verdict, and a digest of each file beside it."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from learnability.spaces.errors import InputError

MANIFEST = "evidence.json"
CERTIFICATE = "certificate.json"


class Question(BaseModel):
    """What was asked of `prove`, and what it answered."""

    model_config = ConfigDict(extra="forbid")
    space: str | None  # as it was named, with paths relative to the folder; None for a Python object
    learner: str | None
    design: str | None
    options: dict[str, Any]
    space_digest: str | None  # None for an unlisted space, which its queries identify
    proof: dict[str, Any]


class Manifest(BaseModel):
    """The contents of a folder of evidence."""

    model_config = ConfigDict(extra="forbid")
    format: Literal[1] = 1
    made_with: dict[str, str]
    question: Question | None  # None for the queries behind a theorem or a search
    files: dict[str, str]
    digest: str = ""

    def sealed(self) -> "Manifest":
        """With the digest of everything else."""
        contents = json.dumps(self.model_dump(exclude={"digest"}), sort_keys=True)
        return self.model_copy(update={"digest": digest(contents.encode())})


def digest(contents: bytes) -> str:
    """SHA-256, whatever a version control system has done to the line ends."""
    return hashlib.sha256(contents.replace(b"\r\n", b"\n")).hexdigest()


def versions() -> dict[str, str]:
    """The programs that decide which queries are asked."""
    return {name: version(name) for name in ("learnability", "z3-solver")}


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a folder. It may only name files in that folder."""
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(
            f"this is not evidence that this version reads: {where} {problem['msg']}.", folder / MANIFEST
        ) from None
    if any(
        Path(name).name != name or not (name.endswith(".smt2") or name == CERTIFICATE)
        for name in manifest.files
    ):
        raise InputError(
            "this names a file that is not evidence. Make the evidence again.", folder / MANIFEST
        )
    return manifest
