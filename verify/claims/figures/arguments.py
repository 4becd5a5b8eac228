"""Chooses the folder that a figure function runs in, so that its paths are relative to the claim.

Arguments are passed as they are written, since any text may or may not be a path.
"""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, chdir, nullcontext
from os.path import exists, samefile
from pathlib import Path

from learnability.spaces.errors import InputError


def folder_for(arguments: Mapping[str, object], folder: Path) -> AbstractContextManager[None]:
    """A block that runs in the claim's folder if the arguments name files there, or else in the working one.

    A function that needs a file that only the working folder has stays there too.
    """
    paths = list(_possible_paths(arguments))
    beside = [path for path in paths if exists(folder / path)]
    working = [path for path in paths if exists(path)]
    doubled = [path for path in beside if path in working and not samefile(path, folder / path)]
    only_beside = [path for path in beside if path not in working]
    only_working = [path for path in working if path not in beside]
    if doubled and only_working:
        raise InputError(
            f"in arguments, {only_working[0]} is only in the working folder, but {doubled[0]} is both there "
            "and beside this claim. Write each path relative to the claim's file."
        )
    return chdir(folder) if (doubled or only_beside) and not only_working else nullcontext()


def _possible_paths(value: object) -> Iterator[str]:
    """Each text in a value, and its part before any options or name, as in `g.fcfg:length=6`."""
    if isinstance(value, str):
        yield from (text for text in (value, value.rpartition(":")[0]) if text.strip(". "))
    elif isinstance(value, list | Mapping):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _possible_paths(part)
