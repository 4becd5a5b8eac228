"""Keeping the modules that one user's file imports apart from those of the next.

Python has one table of modules and one import path for a whole process. So two folders that each have a
`helpers.py` would share whichever came first, and a module would keep its caches from claim to claim.
Installed libraries, and whatever the calling program has imported, are left alone.
"""

import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

import numpy as np

NOT_USERS = ("learnability", "__main__", "__mp_main__")  # wherever their files are

_added: list[str] = []  # the entries that users' code has put on `sys.path`
_settled: set[str] = set()  # the modules that were loaded when the last `fresh_imports` ended
_is_fresh = ContextVar("is_fresh", default=False)  # within `fresh_imports`


@contextmanager
def fresh_imports(keep_earlier_path: bool) -> Iterator[None]:
    """A block that sees nothing that earlier ones imported, or put on the import path.

    The users' modules that it imports then leave `sys.modules`. They live on in the objects that use them,
    and are therefore pickled by value. Its entries stay on the path, since a function may import when it is
    called. With `keep_earlier_path`, those of earlier blocks go back behind them.
    """
    own, earlier = import_path()
    sys.path[:] = own
    if folders := _folders(earlier) - _folders(own):
        _forget(set(sys.modules) - _settled, folders.__contains__)
    loaded = set(sys.modules)
    if _SOURCE_FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _SOURCE_FINDER)
    token = _is_fresh.set(True)
    try:
        yield
    finally:
        _is_fresh.reset(token)
        _forget(set(sys.modules) - loaded, lambda folder: not _is_installed(folder))
        if keep_earlier_path:
            sys.path.extend([entry for entry in earlier if entry not in sys.path])
        _added[:] = _without(sys.path, own)
        _settled.clear()
        _settled.update(sys.modules)


def allow_imports_from(folder: Path) -> None:
    """Put a folder on the import path, within `fresh_imports`. It comes last, so it shadows no library."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


class ImportPath(NamedTuple):
    """The entries of `sys.path`: the program's own, and those that users' files have added."""

    own: list[str]
    added: list[str]


def import_path() -> ImportPath:
    """This process's import path, as it is now."""
    return ImportPath(_without(sys.path, _added), _among(sys.path, _added))


def adopt_import_path(path: ImportPath) -> None:
    """Give this process the import path of another."""
    sys.path[:], _added[:] = path.own + path.added, path.added


def users_packages() -> frozenset[str]:
    """The names of the loaded top-level modules that are the user's own, and not installed libraries."""
    names = [name for name in list(sys.modules) if "." not in name and name not in NOT_USERS]
    return frozenset(name for name in names if not all(map(_is_installed, _found_in(name))))


class _SourceLoader(SourceFileLoader):
    """A loader that neither reads nor writes cached bytecode.

    Python trusts that cache if the file has the same size and was changed in the same second.
    """

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _SourceFinder:
    """An import finder that has the modules that users' files import compiled from their source."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] in NOT_USERS or not (_is_fresh.get() or _added):
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is not None and type(spec.loader) is SourceFileLoader and _is_helper(spec.loader.path):
            spec.loader = _SourceLoader(name, spec.loader.path)
        return spec


_SOURCE_FINDER = _SourceFinder()


def _is_helper(file: str) -> bool:
    """Whether a module that is now being imported is for a user's file, or for a function of one."""
    folder = _folder_of(file)
    if _is_installed(folder):
        return False
    return _is_fresh.get() or any(map(folder.is_relative_to, _folders(_added)))


def _among(entries: list[str], others: list[str]) -> list[str]:
    """The entries that are the very objects in `others`, since the caller may have equal ones."""
    return [entry for entry in entries if any(entry is other for other in others)]


def _without(entries: list[str], others: list[str]) -> list[str]:
    return [entry for entry in entries if not _among([entry], others)]


def _folders(entries: list[str]) -> set[Path]:
    return {Path(entry).resolve() for entry in entries}


def _forget(names: set[str], is_users: Callable[[Path], bool]) -> None:
    """Unload each of these modules whose top-level package is among them, and is from a user's folder."""
    packages = {name for name in names if "." not in name and any(map(is_users, _found_in(name)))}
    for name in names:
        if name.partition(".")[0] in packages:
            sys.modules.pop(name, None)


def _found_in(name: str) -> list[Path]:
    """The folders that hold a top-level module, unless it is compiled and so cannot be loaded twice."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None or not (spec.origin is None or spec.origin.endswith(".py")):
        return []
    places = spec.submodule_search_locations or [spec.origin]
    return [_folder_of(place) for place in places if place]


@cache
def _folder_of(place: str) -> Path:
    return Path(place).resolve().parent


@cache
def _is_installed(folder: Path) -> bool:
    """Whether a folder is among those of installed libraries, or within one."""
    if not {"site-packages", "dist-packages"}.isdisjoint(folder.parts):
        return True
    if folder.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve()):
        return True
    beside_numpy = str(Path(np.__file__).parents[1])  # as after `pip install --target`
    return folder in _folders([beside_numpy, *site.getsitepackages()])
