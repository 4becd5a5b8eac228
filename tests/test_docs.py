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
from xml.etree import ElementTree
from zlib import crc32

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.M | re.S)
# Whether progress is shown depends on the clock and on what has been compiled before.
PROGRESS = re.compile(r"^(Compiling the fast loops\..*|working: \d+ s|.*: +\d+%\|.*)\n", re.M)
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
        matches = doctest.OutputChecker().check_output(expected, PROGRESS.sub("", done.stdout), FLAGS)
        assert matches or not expected.strip(), f"$ {command}\n{done.stdout}"


def run_python(text, namespace, page):
    if ">>> " not in text:
        source = Path(f"example_{crc32(text.encode())}.py").absolute()  # Hypothesis reads a test's source
        source.write_text(text, encoding="utf-8")
        exec(compile(text, source, "exec"), namespace)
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


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_to_sections(page):
    links = re.findall(r"\]\(([\w./-]+\.md)?#([^)]+)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if link[1] not in anchors(page.parent / (link[0] or page.name))] == []


def test_the_architecture_names_files_that_exist():
    text = (ROOT / "docs/explanation/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`((?:spaces|learners|verify|tests)/[\w/.]*)`", text)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / target for target in re.findall(r"\]\(([^)#]+)", PAGES[0].read_text(encoding="utf-8"))}
    assert [page for page in PAGES[1:] if page not in linked] == []


def words_and_colours(path):
    """What an SVG shows, apart from its layout, which varies with the fonts and with Matplotlib's version."""
    texts = ElementTree.parse(path).iterfind(".//{*}text")
    words = sorted(word for text in texts for word in "".join(text.itertext()).split())
    colours = set(re.findall(r"(?:fill|stroke): ?(#\w{6})", path.read_text(encoding="utf-8")))
    return words, colours - {"#000000", "#ffffff"}


def test_the_readme_shows_the_picture_that_its_command_draws(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fences = FENCE.findall(PAGES[0].read_text(encoding="utf-8"))
    (example,) = (text for language, _, text in fences if language == "console" and "traps.svg" in text)
    run_console(example)
    words, colours = words_and_colours(tmp_path / "traps.svg")
    assert "maximum" in words and colours
    assert words_and_colours(ROOT / "docs/traps.svg") == (words, colours), "Run its command in docs/."
