import errno
import importlib
import sys

import pytest
from numba.core.caching import IndexDataCacheFile

from learnability.verify.engines.jit import compiled
from learnability.verify.parallel import progress

SOURCES = {
    "kernel": """
from learnability.verify.engines.jit import compiled
from kernels_on_trial import settings
from kernels_on_trial.helper import helper

@compiled
def kernel():
    return helper() + settings.OFFSET
""",
    "helper": """
from learnability.verify.engines.jit import inlined
from kernels_on_trial.constants import SCALE
from kernels_on_trial.plain import plain

@inlined
def helper():
    return SCALE * _plain()

_plain = inlined(plain)
""",
    "plain": "def plain():\n    return 1\n",
    "constants": "SCALE = 10\n",
    "settings": "OFFSET = 100\n",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "kernels_on_trial"
    folder.mkdir()
    for name, source in SOURCES.items():
        (folder / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.core.config.CACHE_DIR", str(tmp_path / "cache"))
    return folder


def run_afresh():
    """The kernel's result as a new process would get it, and whether its code came from the cache."""
    try:
        kernel = importlib.import_module("kernels_on_trial.kernel").kernel
        return kernel(), bool(kernel._cache_hits)
    finally:
        for name in [name for name in sys.modules if name.startswith("kernels_on_trial")]:
            del sys.modules[name]


def test_a_kernel_is_cached_until_anything_compiled_into_it_changes(package):
    assert run_afresh() == (110, False)
    assert run_afresh() == (110, True)
    for name, source, result in [
        ("plain", "def plain():\n    return 2\n", 120),
        ("constants", "SCALE = 20\n", 140),
        ("settings", "OFFSET = 200\n", 240),
    ]:
        (package / f"{name}.py").write_text(source)
        assert run_afresh() == (result, False)


def test_a_kernel_runs_where_there_is_no_folder_for_a_cache():
    assert compiled(eval("lambda: 7"))() == 7  # it has no file, so Numba finds no folder


def test_a_kernel_runs_on_a_full_disk(package, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", refuse)
    assert run_afresh() == (110, False)


def test_a_kernel_runs_though_its_cache_is_damaged(package):
    run_afresh()
    files = list((package.parent / "cache").rglob("*.nb[ic]"))
    assert files
    for file in files:
        file.write_bytes(b"")
    assert run_afresh() == (110, False)


def test_compiling_is_announced_once_to_those_who_see_progress(package, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_said", set())
    run_afresh()
    with progress.showing():
        run_afresh()  # from the cache
        assert not capsys.readouterr().err
        for offset in (1, 22):
            (package / "settings.py").write_text(f"OFFSET = {offset}\n")
            with progress.showing(False):  # as inside a task
                run_afresh()
    assert capsys.readouterr().err.count("Compiling") == 1
