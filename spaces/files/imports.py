"""Keeping the modules that one user's file imports apart from those of the next.

Python has one table of modules and one import path for a whole process. So two folders that each have a
`helpers.py` would share whichever came first, and a module would keep its caches from claim to claim.
Installed libraries, and whatever the calling program has imported, are left alone.
"""

import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_added: list[str] = []  # the entries that users' code has put on `sys.path`
_settled: set[str] = set()  # the modules that were loaded when the last `fresh_imports` ended


@contextmanager
def fresh_imports(keep_earlier_path: bool) -> Iterator[None]:
    """A block that sees nothing that earlier ones imported, or put on the import path.

    The users' modules that it imports then leave `sys.modules`. They live on in the objects that use them,
    and are therefore pickled by value. Its entries stay on the path, since a function may import when it is
    called. With `keep_earlier_path`, those of earlier blocks go back behind them.
    """
    earlier = _among(sys.path, _added)
    sys.path[:] = own = _without(sys.path, _added)
    if folders := _folders(earlier) - _folders(own):
        _forget(set(sys.modules) - _settled, folders.__contains__)
    loaded = set(sys.modules)
    try:
        yield
    finally:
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
    return [Path(place).resolve().parent for place in places if place]


def _is_installed(folder: Path) -> bool:
    libraries = _folders([sysconfig.get_path("stdlib"), *site.getsitepackages()])
    return folder in libraries or not {"site-packages", "dist-packages"}.isdisjoint(folder.parts)
