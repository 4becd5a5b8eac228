"""Runs every example in the manual, each page in a fresh folder.

A fence with `title="name"` writes that file. `python` fences run in one namespace, as doctests if they
have prompts. In a `console` fence each `$` line runs, and the lines after it must match its output, with
`...` for anything.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.M | re.S)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_console(text):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        done = subprocess.run(
            command,
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=environment,
        )
        assert done.returncode in ((2,) if "error: " in expected else (0, 1, 3)), f"{command}\n{done.stdout}"
        matches = doctest.OutputChecker().check_output(expected, done.stdout, FLAGS)
        assert matches or not expected.strip(), f"$ {command}\n{done.stdout}"


def run_python(text, namespace, page):
    if ">>> " not in text:
        exec(compile(text, str(page), "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    test.globs = namespace
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed


@each_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, title, text in FENCE.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text, encoding="utf-8")
        elif language == "console":
            run_console(text)
        elif language == "python":
            run_python(text, namespace, page)


@each_page
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_architecture_names_files_that_exist():
    text = (ROOT / "docs/explanation/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`((?:spaces|learners|verify|tests)/[\w/.]*)`", text)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []
