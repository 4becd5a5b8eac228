"""Saves what a verdict rests on in a folder: solver queries or a certificate, and a manifest of them."""

import json
import logging
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from learnability.learners.options import LEARNERS
from learnability.spaces.catalog import BUILT_IN, modules
from learnability.spaces.errors import InputError
from learnability.verify.core.results import Proof, to_jsonable
from learnability.verify.evidence.manifest import (
    CERTIFICATE,
    MANIFEST,
    Manifest,
    SavedOptions,
    SavedProof,
    SavedQuestion,
    digest,
    parameters_of,
    read_manifest,
    versions,
)

Queries: TypeAlias = Sequence[tuple[str, str]]  # the name and SMT-LIB script of each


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
    options: Mapping[str, object],
    base: Path,
) -> None:
    """Save a verdict of `prove`. `named` holds its space, learner and design as the user gave them."""
    files = query_files(queries)
    if proof.problem and proof.problem.certificate:
        files[CERTIFICATE] = json.dumps(to_jsonable(proof.problem.certificate), separators=(",", ":"))
    if isinstance(weights := options.get("weights"), str | os.PathLike):
        options = {**options, "weights": _reference(Path(weights), base, folder)}
    question = SavedQuestion(
        **{role: _reference(given, base, folder) for role, given in named.items()},
        options=SavedOptions.model_validate(dict(sorted(to_jsonable(options).items())), strict=False),
        parameters=parameters_of(proof.problem.space) if proof.problem else None,
        space_digest=proof.problem.space.fingerprint if proof.problem else None,
        proof=SavedProof.of(proof),
    )
    _save(folder, files, question)


def _reference(given: object, base: Path, folder: Path) -> str | None:
    """How the manifest names a space, learner or design. A path is relative to the folder if it can be."""
    if isinstance(given, str) and len(parts := modules(given, base)) > 1:
        return " x ".join(str(_reference(part, base, folder)) for part in parts)
    if isinstance(given, str) and (given.partition(":")[0] in BUILT_IN or given.lower() in LEARNERS):
        return given
    if not isinstance(given, str | os.PathLike):
        return None
    if (path := Path(given)).is_absolute():
        return path.as_posix()
    real = (base / path).parent.resolve() / path.name  # a link keeps its name, which is the space's
    try:
        return Path(os.path.relpath(real, folder.resolve())).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return real.as_posix()


def _save(folder: Path, files: dict[str, str], question: SavedQuestion | None) -> None:
    """Replace any earlier evidence in the folder, and leave every other file as it is."""
    earlier = [MANIFEST, *read_manifest(folder).files] if os.path.exists(folder / MANIFEST) else []
    digests = {name: digest(text.encode()) for name, text in files.items()}
    for name in files:
        path = folder / name
        if name not in earlier and os.path.isfile(path) and digest(path.read_bytes()) != digests[name]:
            raise InputError("this is not part of earlier evidence, so it was kept. Name a new folder.", path)
    if files or question:
        manifest = Manifest(made_with=versions(), question=question, files=digests).sealed()
        files = files | {MANIFEST: manifest.model_dump_json(indent=1) + "\n"}
    if files or earlier:
        try:
            _replace_files(folder, earlier, files)
        except OSError as error:
            message = f"cannot be written ({error.strerror}), so it is as it was. Choose another folder."
            raise InputError(message, folder) from error


def _replace_files(folder: Path, earlier: Sequence[str], files: Mapping[str, str]) -> None:
    """Replace some files of a folder by others, all or nothing.

    Everything is first written to a scratch folder. After that files are only renamed, and each renaming is
    undone if a later one fails.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".saving-", dir=folder) as scratch, ExitStack() as undo:
        for name, text in files.items():
            Path(scratch, f"{name}.new").write_text(text, encoding="utf-8", newline="")
        present = [name for name in dict.fromkeys([*earlier, *files]) if os.path.isfile(folder / name)]
        renamings = [(folder / name, Path(scratch, f"{name}.old")) for name in present]
        renamings += [(Path(scratch, f"{name}.new"), folder / name) for name in files]
        for source, destination in renamings:
            source.replace(destination)
            undo.callback(destination.replace, source)
        undo.pop_all()
