"""Checks on the files of a folder of evidence that need neither its space nor its learner."""

from collections.abc import Mapping
from pathlib import Path

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import reading
from learnability.verify.evidence.manifest import CERTIFICATE, MANIFEST, Manifest, digest, read_manifest
from learnability.verify.families.rechecking import Rejected
from learnability.verify.smt.queries import solve_again


def read_intact(folder: Path) -> tuple[Manifest, dict[str, str]]:
    """The manifest and the text of each file, if all have their digests and no query is missing."""
    try:
        manifest = read_manifest(folder)
        contents = {name: reading(folder / name).read_bytes() for name in manifest.files}
    except InputError as error:
        raise Rejected(str(error)) from None
    for name, stated in manifest.files.items():
        if digest(contents[name]) != stated:
            raise Rejected(f"{name} was altered after it was written.")
    if manifest.sealed() != manifest:
        raise Rejected(f"{MANIFEST} was altered after it was written.")
    files = {name: text.decode(errors="replace").replace("\r\n", "\n") for name, text in contents.items()}
    for number, name in enumerate(queries_among(files), 1):
        if not name.startswith(f"{number:04}-"):
            raise Rejected(f"its queries are not numbered in order: {name} stands in place {number}.")
    return manifest, files


def queries_among(files: Mapping[str, str]) -> dict[str, str]:
    """The files that are solver queries, in the order in which they were asked."""
    names = sorted(files.keys() - {CERTIFICATE}, key=lambda name: (name.find("-"), name))  # 9999 before 10000
    return {name: files[name] for name in names}


def solve_saved(queries: Mapping[str, str], budget: float) -> int:
    """Solve each query, and reject one whose answer is not as stated. Returns how many have no answer."""
    unanswered = 0
    for name, script in queries.items():
        agrees = solve_again(script, budget)
        if agrees is None:
            unanswered += 1
        elif not agrees:
            raise Rejected(f"{name} does not have the answer that it states.")
    return unanswered
