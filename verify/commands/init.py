"""A small working example."""

from contextlib import ExitStack
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from os.path import lexists
from pathlib import Path
from shlex import quote

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import write_text
from learnability.verify.core.results import Result

# Where each file of `verify/example` goes.
PLACES = {
    "space.csv": "space.csv",
    "cues.toml": "cues.toml",
    "claims.toml": "claims.toml",
    "workflow.yml": ".github/workflows/learnability.yml",
}


@dataclass(frozen=True)
class Initialized(Result):
    """The files that were written."""

    folder: Path
    files: list[Path]

    def __str__(self) -> str:
        return "\n".join(
            [*(f"Wrote {file}" for file in self.files), f"Try: learnability check {quote(str(self.folder))}"]
        )


def init(folder: str | PathLike[str] = ".") -> Initialized:
    """Write a space, a cue design, claims and a CI workflow. It writes all of them, or none."""
    paths = {name: Path(folder, place) for name, place in PLACES.items()}
    for path in filter(lexists, paths.values()):
        raise InputError("this exists already, so nothing was written. Name a new folder.", path)
    with ExitStack() as undo:
        for name, path in paths.items():
            write_text(path, (files("learnability.verify") / "example" / name).read_text(encoding="utf-8"))
            undo.callback(path.unlink)
        undo.pop_all()
    return Initialized(Path(folder), list(paths.values()))
