"""Objects from users' Python files, named as `module.py:name`."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from runpy import run_path
from typing import Any

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import reading
from learnability.spaces.user_code import running

_loaded: dict[tuple[Path, bytes], dict[str, Any]] = {}
_refusing = ContextVar("refusing", default=False)


@contextmanager
def refusing_code(refuse: bool = True) -> Iterator[None]:
    """Within this block, no Python file is run, and no design that names one is read."""
    token = _refusing.set(refuse)
    try:
        yield
    finally:
        _refusing.reset(token)


def require_permission(file: Path) -> None:
    """Refuse a file that is or names Python code, if it is being read within `refusing_code`."""
    if _refusing.get():
        raise InputError(
            "this evidence names Python code, which is not run unasked. "
            "Pass --run-code, or name it yourself with --space, --learner or --design.",
            file,
        )


def load_object(reference: str, base: Path = Path()) -> Any:
    """What `module.py:name` names. The path is relative to `base`, and an unchanged file runs once."""
    file, separator, name = reference.rpartition(".py:")
    if not separator:
        raise InputError(f"{reference!r} does not name a Python object. Write it as module.py:name.")
    require_permission(base / f"{file}.py")
    path = reading(base / f"{file}.py")
    key = (path.resolve(), path.read_bytes())
    if key not in _loaded:
        with running(path):
            _loaded[key] = run_path(str(path))
    if name not in _loaded[key]:
        raise unknown_name("name", name, [n for n in _loaded[key] if not n.startswith("_")]).at(path)
    return _loaded[key][name]


def needs_arguments(function: Callable[..., object]) -> bool:
    """Whether a function has a positional argument without a default, as a rule does."""
    parameters = inspect.signature(function).parameters.values()
    return any(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
