"""`evidence.json`: the question, the verdict, and a digest of each file beside it.

Every later release must read what this one writes: tests/verify/evidence/stored holds samples. A change
that this release could not read needs a new `format`.
"""

import hashlib
import json
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.verify.core.results import Proof, plain

MANIFEST = "evidence.json"
CERTIFICATE = "certificate.json"


class Options(BaseModel):
    """The options of `prove`. Any further keys are the learner's."""

    model_config = ConfigDict(extra="allow")
    target: str | dict[str, Any] | list[str | dict[str, Any]] | None = None
    accept_supersets: bool = False
    symbolic: bool = False
    encoding: str | None = None
    format: str | None = None
    parameters: str | list[str] | None = None
    budget: float = Field(gt=0, allow_inf_nan=False)


class Target(BaseModel):
    """The verdict on one target."""

    target: dict[str, str]
    learnable: bool | None


class Answer(BaseModel):
    """The part of a `Proof` that `replay` checks. Nothing else of it is saved."""

    verdict: Literal["proved", "refuted", "unknown"]
    space: str
    learner: str
    scope: str
    targets: list[Target]
    counterexample: dict[str, Any] | None

    @classmethod
    def of(cls, proof: Proof) -> "Answer":
        """That part."""
        return cls(**{name: plain(getattr(proof, name)) for name in cls.model_fields})


class Question(BaseModel):
    """What was asked of `prove`, and what it answered."""

    model_config = ConfigDict(extra="forbid")
    space: str | None  # as it was named, with paths relative to the folder; None for a Python object
    learner: str | None
    design: str | None
    options: Options
    space_digest: str | None  # None for an unlisted space, which its queries identify
    parameters: list[tuple[str, list[str]]] | None  # of a listed space; their order numbers its grammars
    proof: Answer


class Manifest(BaseModel):
    """The contents of a folder of evidence."""

    model_config = ConfigDict(extra="forbid")
    format: Literal[1] = 1
    made_with: dict[str, str]
    question: Question | None  # None for the queries behind a theorem or a search
    files: dict[str, str]
    digest: str = ""

    def sealed(self) -> "Manifest":
        """With the digest of everything else. Defaults are left out, so that a later release may add keys."""
        contents = json.dumps(self.model_dump(exclude={"digest"}, exclude_defaults=True), sort_keys=True)
        return self.model_copy(update={"digest": digest(contents.encode())})


def digest(contents: bytes) -> str:
    """SHA-256, whatever a version control system has done to the line ends."""
    return hashlib.sha256(contents.replace(b"\r\n", b"\n")).hexdigest()


@cache
def versions() -> dict[str, str]:
    """The programs that decide which queries are asked. Two commits can share a version number."""
    roots = [import_module(f"learnability.{name}").__path__[0] for name in ("spaces", "learners", "verify")]
    code = sorted(digest(path.read_bytes()) for root in roots for path in Path(root).rglob("*.py"))
    numbers = {name: version(name) for name in ("learnability", "z3-solver")}
    return numbers | {"source": digest("".join(code).encode())[:16]}


def parameters_of(space: Space) -> list[tuple[str, list[str]]]:
    """For `Question.parameters`."""
    return [(name, list(values)) for name, values in space.parameters.items()]


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a folder. It may only name files in that folder."""
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.", folder / MANIFEST) from None
    except ValidationError as error:
        for problem in error.errors():
            if problem["loc"] == ("format",) and type(problem["input"]) is int and problem["input"] > 1:
                message = (
                    f"this version reads evidence of format 1, not {problem['input']}. Install a later one."
                )
                raise InputError(message, folder / MANIFEST) from None
        fault = f"{'.'.join(map(str, error.errors()[0]['loc']))} {error.errors()[0]['msg']}".strip()
        message = f"this is damaged, or is not evidence ({fault}). Remove it, or name another folder."
        raise InputError(message, folder / MANIFEST) from None
    if any(
        Path(name).name != name or not (name.endswith(".smt2") or name == CERTIFICATE)
        for name in manifest.files
    ):
        raise InputError(
            "this names a file that is not evidence. Make the evidence again.", folder / MANIFEST
        )
    return manifest
