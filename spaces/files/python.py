"""Objects from users' Python files, named as `module.py:name`."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from runpy import run_path
from threading import RLock
from typing import Any

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import reading
from learnability.spaces.files.imports import allow_imports_from, fresh_imports
from learnability.spaces.user_code import running

_loaded: ContextVar[dict[Path, dict[str, Any]] | None] = ContextVar("loaded", default=None)
_loading = RLock()  # threads share the import path
_refusing = ContextVar("refusing", default=False)


@contextmanager
def refusing_code(refuse: bool = True) -> Iterator[None]:
    """Within this block, no Python file is run, and no design that names one is read."""
    token = _refusing.set(refuse)
    try:
        yield
    finally:
        _refusing.reset(token)


@contextmanager
def loading_once(anew: bool = False) -> Iterator[dict[Path, dict[str, Any]]]:
    """Within this block each file runs once. Unless it starts `anew`, it shares the files of an outer one."""
    outer = _loaded.get()
    loaded = {} if anew or outer is None else outer
    token = _loaded.set(loaded)
    try:
        yield loaded
    finally:
        _loaded.reset(token)


def require_permission(file: Path) -> None:
    """Refuse a file that is or names Python code, if it is being read within `refusing_code`."""
    if _refusing.get():
        raise InputError(
            "this evidence names Python code, which is not run unasked. "
            "Pass --run-code, or name it yourself with --space, --learner or --design.",
            file,
        )


def load_object(reference: str, base: Path = Path()) -> Any:
    """What `module.py:name` names. The path is relative to `base`. See `loading_once`."""
    file, separator, name = reference.rpartition(".py:")
    if not separator:
        raise InputError(f"{reference!r} does not name a Python object. Write it as module.py:name.")
    require_permission(base / f"{file}.py")
    path = reading(base / f"{file}.py")
    with loading_once() as loaded:
        if path.resolve() not in loaded:
            with _loading, fresh_imports(keep_earlier_path=True), running(path):
                allow_imports_from(path.resolve().parent)
                loaded[path.resolve()] = run_path(str(path))
        names = loaded[path.resolve()]
    if name not in names:
        raise unknown_name("name", name, [n for n in names if not n.startswith("_")]).at(path)
    return names[name]


def needs_arguments(function: Callable[..., object]) -> bool:
    """Whether a function has a positional argument without a default, as a rule does."""
    parameters = inspect.signature(function).parameters.values()
    return any(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
