"""Installs the last commit outside the checkout, from a wheel and from a git URL.

It takes minutes and needs a package index, so only `.ci/run` asks for it: `pytest tests/install.py`.
"""

import json
import os
import subprocess
import sys

import pytest
from support import ROOT

# Item 0 waits until another process has taken item 1.
TWO_PROCESSES = """
import os, pathlib, time
from learnability.verify.parallel import local

def task(item):
    if item == 1:
        pathlib.Path("taken").touch()
    while not pathlib.Path("taken").exists():
        time.sleep(0.05)
    return os.getpid()

local.SHORT_JOB = 0
print(len(set(local.on_cores((task, [0, 1]), 2, False, lambda done: None, may_copy=True))))
"""


def call(*command, cwd, **options):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_check_works_from_any_folder(source, tmp_path):
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, learnability = tmp_path / "env/bin/pip", tmp_path / "env/bin/learnability"
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call(pip, "wheel", "--no-deps", package, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    call(pip, "install", package, cwd=tmp_path)
    claims = json.loads(call(learnability, "check", "--json", cwd=tmp_path))["claims"]
    assert claims and all(claim["as_expected"] for claim in claims)
    slim = os.environ | {"PATH": str(tmp_path / "env/bin")}  # no pgrep, and no extra to make up for it
    assert (
        call(tmp_path / "env/bin/python", "-c", TWO_PROCESSES, cwd=tmp_path, env=slim, timeout=120) == "2\n"
    )
    call(learnability, "init", "mine", cwd=tmp_path)
    call(pip, "install", "pytest", cwd=tmp_path)
    assert "3 passed" in call(tmp_path / "env/bin/pytest", cwd=tmp_path / "mine")
    names = "from importlib.util import *; print([*map(find_spec, 'spaces verify learners proofs'.split())])"
    assert call(tmp_path / "env/bin/python", "-c", names, cwd=tmp_path).strip() == str([None] * 4)
