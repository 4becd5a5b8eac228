"""The `init` command, which writes a small working example."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.metadata import distribution
from importlib.resources import files
from os import PathLike
from os.path import lexists
from pathlib import Path
from shlex import quote

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import write_text
from learnability.verify.core.results import Result
from learnability.verify.core.tables import Part, Table
from learnability.verify.core.text import Verbatim

# Where each file of `verify/example` goes.
DESTINATIONS = {
    "space.csv": "space.csv",
    "cues.toml": "cues.toml",
    "claims.toml": "claims.toml",
    "workflow.yml": ".github/workflows/learnability.yml",
}


@dataclass(frozen=True)
class Initialized(Result):
    """The files that `init` wrote."""

    folder: Path
    files: list[Path]
    source: str | None  # what the workflow gives pip, or None if the user must fill that in

    def contents(self) -> Iterator[Part]:
        lines = [f"Wrote {file}" for file in self.files]
        if self.source is None:
            lines.append(
                "In the workflow, set LEARNABILITY_SOURCE to where pip can install learnability from."
            )
        yield Verbatim("\n".join([*lines, f"Try: learnability check {quote(str(self.folder))}"]))

    @property
    def headline(self) -> str:
        return f"Wrote an example to {self.folder}."

    def appendices(self) -> Iterator[Table]:
        yield Table("files", ["file"], [[str(file)] for file in self.files])


def init(folder: str | PathLike[str] = ".") -> Initialized:
    """Write a space, a cue design, claims and a CI workflow. It writes all of them, or none."""
    paths = {name: Path(folder, place) for name, place in DESTINATIONS.items()}
    for path in paths.values():
        if lexists(path):
            raise InputError("this exists already, so nothing was written. Name a new folder.", path)
    source = installed_source()
    with ExitStack() as undo:
        for name, path in paths.items():
            text = (files("learnability.verify") / "example" / name).read_text(encoding="utf-8")
            write_text(
                path, text.replace('LEARNABILITY_SOURCE: ""', f'LEARNABILITY_SOURCE: "{source or ""}"')
            )
            undo.callback(path.unlink)
        undo.pop_all()
    return Initialized(Path(folder), list(paths.values()), source)


def installed_source() -> str | None:
    """The pip requirement for this very commit, if it was installed from a git repository over HTTPS.

    pip records that in `direct_url.json` (PEP 610). An address with a user name or password is not taken,
    since the workflow is published.
    """
    origin = json.loads(distribution("learnability").read_text("direct_url.json") or "{}")
    checkout = origin.get("vcs_info", {})
    if checkout.get("vcs") != "git" or not re.fullmatch(r"https://[\w.:/~%+-]+", origin["url"]):
        return None
    subdirectory = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    return f"git+{origin['url']}@{checkout['commit_id']}{subdirectory}"
