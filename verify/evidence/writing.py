"""Saving evidence."""

import json
import logging
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from learnability.learners.catalog import LEARNERS
from learnability.spaces.catalog import BUILT_IN, modules
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import write_text
from learnability.verify.core.results import Proof, plain
from learnability.verify.evidence.manifest import (
    CERTIFICATE,
    MANIFEST,
    Answer,
    Manifest,
    Options,
    Question,
    digest,
    parameters_of,
    read_manifest,
    versions,
)

Queries = Sequence[tuple[str, str]]


def query_files(queries: Queries) -> dict[str, str]:
    """The file name and text of each query."""
    return {
        f"{n:04}-{re.sub(r'[^A-Za-z0-9]+', '-', name)[:60]}.smt2": text
        for n, (name, text) in enumerate(queries, 1)
    }


def save_queries(folder: Path, queries: Queries) -> None:
    """Save the solver's queries behind a theorem or a search."""
    if not queries:
        logging.getLogger("learnability").warning("%s: no solver query was needed, so none is saved.", folder)
    _save(folder, query_files(queries), None)


def save_evidence(
    folder: Path,
    proof: Proof,
    queries: Queries,
    named: Mapping[str, object],
    options: Mapping[str, Any],
    base: Path,
) -> None:
    """Save a verdict of `prove`. `named` holds its space, learner and design as the user gave them."""
    files = query_files(queries)
    if proof.problem and proof.problem.certificate:
        files[CERTIFICATE] = json.dumps(plain(proof.problem.certificate), separators=(",", ":"))
    question = Question(
        **{role: _reference(given, base, folder) for role, given in named.items()},
        options=Options(
            **{k: v for k, v in sorted(plain(options).items()) if v is not False and v not in (None, [])}
        ),
        parameters=parameters_of(proof.problem.space) if proof.problem else None,
        space_digest=proof.problem.space.fingerprint if proof.problem else None,
        proof=Answer.of(proof),
    )
    _save(folder, files, question)


def _reference(given: object, base: Path, folder: Path) -> str | None:
    if isinstance(given, str) and len(parts := modules(given, base)) > 1:
        return " x ".join(str(_reference(part, base, folder)) for part in parts)
    if isinstance(given, str) and (given.partition(":")[0] in BUILT_IN or given.lower() in LEARNERS):
        return given
    if not isinstance(given, str | os.PathLike):
        return None
    if (path := Path(given)).is_absolute():
        return path.as_posix()
    real = (base / path).parent.resolve() / path.name  # a link keeps its name, which is the space's
    return Path(os.path.relpath(real, folder.resolve())).as_posix()


def _save(folder: Path, files: dict[str, str], question: Question | None) -> None:
    """Earlier evidence in the folder is replaced, and nothing else is. The manifest comes last."""
    earlier = read_manifest(folder).files.keys() if os.path.exists(folder / MANIFEST) else set()
    for name, text in files.items():
        path = folder / name
        if (
            name not in earlier
            and os.path.isfile(path)
            and digest(path.read_bytes()) != digest(text.encode())
        ):
            raise InputError("this is not part of earlier evidence, so it was kept. Name a new folder.", path)
    for name, text in files.items():
        write_text(folder / name, text)
    digests = {name: digest(text.encode()) for name, text in files.items()}
    manifest = Manifest(made_with=versions(), question=question, files=digests).sealed()
    if files or question:
        write_text(folder / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
    elif earlier:
        (folder / MANIFEST).unlink()
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
