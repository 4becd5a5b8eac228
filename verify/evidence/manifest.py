"""`evidence.json`: the question, the verdict, and a digest of each file beside it.

Every later release must read what this one writes: tests/verify/evidence/stored holds samples. A change
that this release could not read needs a new `format`.
"""

import hashlib
import json
from collections import Counter
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from learnability.learners.catalog import given_options
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar
from learnability.spaces.space import Space
from learnability.verify.core.results import Counterexample, Event, Proof

MANIFEST = "evidence.json"
CERTIFICATE = "certificate.json"

Program: TypeAlias = Literal["learnability", "z3-solver", "source"]


class Record(BaseModel):
    """A part of the manifest. It takes no unknown key, and no value of another type than its own."""

    model_config = ConfigDict(extra="forbid", strict=True)


class SavedOptions(Record):
    """The options that were given to `prove`. Any further keys are the learner's."""

    model_config = ConfigDict(extra="allow")
    target: str | dict[str, Any] | list[str | dict[str, Any]] | None = None
    accept_supersets: bool = False
    symbolic: bool = False
    encoding: str | None = None
    format: str | None = None
    parameters: str | list[str] | None = None
    unheard: str | list[str] | None = None
    weights: str | dict[str, Any] | list[str] | None = None  # a path is relative to the folder
    missing_weight: float | None = None
    budget: float = Field(gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _check_learner_options(self) -> Self:
        saved = self.model_extra or {}
        if unseen := saved.keys() - given_options(saved).keys():  # which the learner could not refuse
            raise ValueError(f"the key {min(unseen)!r} is unknown or has no value")
        return self


class SavedTarget(Record):
    """The verdict on one target. `learnable` is None if that is unknown."""

    target: Grammar
    learnable: bool | None


class SavedEvent(Record):
    """One line of a counterexample's run. See `Event`."""

    form: str | None
    event: str


class SavedCounterexample(Record):
    """A run that fails. See `Counterexample`."""

    target: Grammar
    run: list[SavedEvent]
    ends: list[Grammar]
    reason: str
    form: str | None
    start: Grammar | None
    step: str | None

    @classmethod
    def of(cls, counterexample: Counterexample) -> Self:
        """The saved form of a counterexample."""
        fields = {name: getattr(counterexample, name) for name in cls.model_fields}
        fields["run"] = [SavedEvent(form=event.form, event=event.event) for event in counterexample.run]
        return cls(**fields)

    def restored(self) -> Counterexample:
        """The counterexample that was saved."""
        run = [Event(event.form, event.event) for event in self.run]
        return Counterexample(self.target, run, self.ends, self.reason, self.form, self.start, self.step)


class SavedProof(Record):
    """The parts of a `Proof` that `replay` checks. Nothing else of it is saved."""

    verdict: Literal["proved", "refuted", "unknown"]
    space: str
    learner: str
    scope: str
    targets: list[SavedTarget]
    counterexample: SavedCounterexample | None

    @classmethod
    def of(cls, proof: Proof) -> Self:
        """The saved form of a proof."""
        fields = {name: getattr(proof, name) for name in cls.model_fields}
        fields["targets"] = [{"target": t.target, "learnable": t.learnable} for t in proof.targets]
        fields["counterexample"] = proof.counterexample and SavedCounterexample.of(proof.counterexample)
        return cls.model_validate(fields, strict=False)


class SavedQuestion(Record):
    """What was asked of `prove`, and what it answered."""

    space: str | None  # as it was named, with paths relative to the folder; None for a Python object
    learner: str | None
    design: str | None
    options: SavedOptions
    space_digest: str | None  # None for an unlisted space, which is known by its name
    parameters: list[tuple[str, list[str]]] | None  # of a listed space; their order numbers its grammars
    proof: SavedProof


class Manifest(Record):
    """The contents of a folder of evidence."""

    format: Literal[1] = 1
    made_with: dict[Program, str]
    question: SavedQuestion | None  # None for the queries behind a theorem or a search
    files: dict[str, str]
    digest: str = ""

    def sealed(self) -> "Manifest":
        """This manifest, with `digest` set to the digest of everything else in it.

        Keys at their defaults are left out, so that a later release may add keys and still get this digest.
        """
        contents = json.dumps(self.model_dump(exclude={"digest"}, exclude_defaults=True), sort_keys=True)
        return self.model_copy(update={"digest": digest(contents.encode())})


def digest(contents: bytes) -> str:
    """The SHA-256 digest of a file, which is the same with Windows and Unix line ends."""
    return hashlib.sha256(contents.replace(b"\r\n", b"\n")).hexdigest()


@cache
def versions() -> dict[Program, str]:
    """The versions of this package and z3, and a digest of the source, since commits can share a version."""
    roots = [import_module(f"learnability.{name}").__path__[0] for name in ("spaces", "learners", "verify")]
    code = sorted(digest(path.read_bytes()) for root in roots for path in Path(root).rglob("*.py"))
    return {
        "learnability": version("learnability"),
        "z3-solver": version("z3-solver"),
        "source": digest("".join(code).encode())[:16],
    }


def parameters_of(space: Space) -> list[tuple[str, list[str]]]:
    """The parameters of a space with their values, in the order that numbers its grammars."""
    return [(name, list(values)) for name, values in space.parameters.items()]


def parse_json(text: str | bytes) -> Any:
    """Parse JSON. A repeated key is a `ValueError`, since a person might read the other value."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            (repeated, _), *_ = Counter(key for key, _ in pairs).most_common(1)
            raise ValueError(f"the key {repeated!r} is given twice")
        return members

    return json.loads(text, object_pairs_hook=without_repeats)


def read_manifest(folder: Path) -> Manifest:
    """Read the manifest of a folder. It may name only queries and a certificate, and only in that folder."""
    path = folder / MANIFEST
    try:
        contents = path.read_bytes()
        _check_format(parse_json(contents), path)
        manifest = Manifest.model_validate_json(contents)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.", path) from None
    except (ValueError, RecursionError) as error:
        message = f"this is damaged, or is not evidence ({_fault(error)}). Remove it, or name another folder."
        raise InputError(message, path) from None
    for name in manifest.files:
        if Path(name).name != name or not (name.endswith(".smt2") or name == CERTIFICATE):
            raise InputError("this names a file that is not evidence. Make the evidence again.", path)
    return manifest


def _check_format(data: object, path: Path) -> None:
    stated = data.get("format") if isinstance(data, dict) else None
    if isinstance(stated, int) and stated > 1:
        raise InputError(f"this version reads evidence of format 1, not {stated}. Install a later one.", path)


def _fault(error: Exception) -> str:
    """The first thing that is wrong with a manifest, with the path of keys that leads to it."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
