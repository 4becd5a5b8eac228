import csv
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from openpyxl import load_workbook
from pandas import read_csv
from support import ROOT, run

from learnability.spaces import Space
from learnability.verify import init, markov, prove
from learnability.verify.reports import draw, save_figure, save_html, save_table

NASTY = ["</svg><script>alert(1)</script>", r"=1+1 $\frac$ 50% a_b &amp;"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.text += data


def proof_graph(proof):
    return next(proof.figures())


def nasty():
    return Space.from_rule(
        {"<p>": NASTY}, lambda g: ["<i>", g["<p>"]][: 1 + NASTY.index(g["<p>"])], name="<b>"
    )


@pytest.mark.parametrize(
    ("command", "figures"),
    [
        ("prove gibson-wexler --learner tla", 2),
        ("prove stress-backward --learner tla", 2),
        ("prove gibson-wexler --learner tla --barrier v2=no", 1),
        ("prove gibson-wexler --learner olfo", 1),
        ("prove six-parameter --learner olfo", 1),
        ("prove clauses:n=4 --learner olfo --symbolic", 1),
        ("prove space.csv --design cues.toml", 1),
        ("markov gibson-wexler --learner tla --learner olfo --exact", 3),
        ("markov gibson-wexler --learner tla --curve --sd --inputs 50", 4),
        ("check .", 4),
    ],
)
def test_a_page_has_its_figures_and_needs_nothing_else(command, figures):
    init()
    result = run(*command.split(), "--html", "p.html", "--figure", "f.svg", "--table", "t.csv")
    assert result.exit_code in (0, 1), result.stderr
    page = Page(Path("p.html").read_text(encoding="utf-8"))
    assert page.tags.count("svg") == figures and page.tags.index("h1") < page.tags.index("svg")
    assert all(link.startswith("#") for link in page.links) and "script" not in page.tags
    assert ElementTree.parse("f.svg").getroot().tag.endswith("svg")
    assert len(Path("t.csv").read_text(encoding="utf-8").splitlines()) > 1


@pytest.mark.parametrize("name", ["gibson-wexler", "stress-one-level"])
def test_the_graph_accounts_for_every_grammar_and_maximum(name):
    proof = prove(name, "tla")
    boxes = proof_graph(proof).boxes.values()

    def grammars(boxes):
        return sum(int(box.label.split()[0]) if box.label[0].isdigit() else 1 for box in boxes)

    (shown,) = (target for target in proof.failing if target.target == proof.counterexample.target)
    assert grammars(boxes) == len(proof.targets)
    assert grammars(box for box in boxes if box.role == "trap") == shown.local_maxima


def test_the_failing_path_is_marked():
    init()
    Path("cues.toml").write_text(Path("cues.toml").read_text().replace('"!S+"', '"O V"'))
    graph = proof_graph(prove("space.csv", design="cues.toml"))
    marked = [arrow for arrow in graph.arrows if arrow.marked]
    assert [arrow.label.split()[-1] for arrow in marked] == ["comp=final", "drop=no"]
    assert [key for key, box in graph.boxes.items() if box.role == "trap"] == [marked[-1].other]


@pytest.mark.parametrize("command", [prove, markov])
def test_text_stays_text(command):
    result = command(nasty(), "tla")
    save_html(result, "p.html")
    page = Page(Path("p.html").read_text(encoding="utf-8"))
    assert not {"script", "b", "i"} & set(page.tags) and all(text in page.text for text in NASTY)
    save_table(result, "t.csv")
    with open("t.csv", encoding="utf-8") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]
    save_table(result, "t.tex")
    assert r"\$\textbackslash{}frac\$ 50\% a\_b \&amp;" in Path("t.tex").read_text(encoding="utf-8")
    save_figure(result, "f.pdf")
    first = Path("f.pdf").read_bytes()
    save_figure(result, "f.pdf")
    assert first.startswith(b"%PDF") and first == Path("f.pdf").read_bytes()


@pytest.mark.parametrize("option", ["--figure", "--table"])
def test_an_unknown_format_is_refused_and_the_verdict_is_not_lost(option):
    result = run("prove", "gibson-wexler", "--learner", "tla", option, "x.doc")
    assert result.exit_code == 2 and result.stdout.startswith("refuted") and not os.listdir()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(tmp_path):
    save_html(prove(nasty(), "tla"), "p.html")
    # The frame lets a script of the test's own measure the page, which allows no script itself.
    Path("frame.html").write_text(
        "<iframe src='p.html' width=1000 onload=\"const d = this.contentDocument;"
        "document.body.textContent = ['figure', d.querySelector('svg').getBoundingClientRect().width > 300,"
        "'scripts', d.scripts.length, 'fits', d.documentElement.scrollWidth <= 1000,"
        "d.querySelector('h1').innerText].join(' ')\"></iframe>"
    )
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
    flags += ["disable-component-update", "disable-sync", "allow-file-access-from-files", "dump-dom"]
    flags += [f"user-data-dir={tmp_path / 'profile'}", "host-resolver-rules=MAP * ~NOTFOUND"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags), (tmp_path / "frame.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert (
        "figure true scripts 0 fits true refuted tla does not learn every target of <b>." in Page(shown).text
    )


def design(*steps):
    """Write cues.toml from (name, (pattern, settings), ...) for each step."""
    branch = '[[step.branch]]\nseen = "{}"\nset = {{ {} }}\n'.format
    text = "".join(
        f'[[step]]\nname = "{name}"\n' + "".join(branch(*b) for b in rest) for name, *rest in steps
    )
    Path("cues.toml").write_text(text)
    return proof_graph(prove("space.csv", design="cues.toml"))


def test_the_tree_blames_the_right_step_and_no_wrong_end_is_green():
    init()
    graph = design(
        ("first", (".*", 'comp = "first"')), ("second", ("S V", 'drop = "no"'), ("V", 'drop = "yes"'))
    )
    assert [box.role for box in graph.boxes.values()] == ["step", "trap", "trap", "trap"]
    assert list(graph.boxes.values())[1].label.startswith("wrong after “first”")


def test_the_captions_of_a_wide_fan_do_not_overlap():
    proof = prove("gibson-wexler", design=ROOT / "proofs/chapter3/eight-forms.toml")
    figure = draw(proof)
    figure.draw_without_rendering()
    frames = [text.get_window_extent() for text in figure.axes[0].texts if text.get_text()]
    assert len(frames) == 17 and not any(a.overlaps(b) for a, b in combinations(frames, 2))


def test_a_page_of_claims_is_coloured_by_what_was_expected():
    init()
    Path("claims.toml").write_text(Path("claims.toml").read_text().replace('"proved"', '"refuted"', 1))
    run("check", ".", "--html", "p.html")
    badges = re.findall('class="verdict (\\w+)"', Path("p.html").read_text(encoding="utf-8"))
    assert badges[:4] == ["failed", "failed", "ok", "ok"]


@pytest.mark.parametrize("ending", ["csv", "tex", "xlsx"])
def test_every_table_that_was_asked_for_is_written(ending):
    asked = ["--per-start", "--maxima", "--curve", "--table", f"t.{ending}"]
    assert run("markov", "gibson-wexler", "--learner", "tla", *asked).exit_code == 0
    sizes = {"targets": 8, "starts": 64, "maxima": 6, "curve": 51, "target-curves": 408}
    if ending == "xlsx":
        assert {sheet.title: sheet.max_row - 1 for sheet in load_workbook("t.xlsx")} == sizes
        return
    files = {name: f"t.{name}.{ending}".replace("targets.", "") for name in sizes}
    assert sorted(os.listdir()) == sorted(files.values())
    if ending == "csv":
        assert {name: len(read_csv(file)) for name, file in files.items()} == sizes
        more = ["on a goal after 1,000", "error bound"]
        assert list(read_csv("t.csv")) == ["spec", "comp", "v2", "learner", "success", "inputs", *more]


def test_a_table_beside_the_one_named_never_replaces_an_input():
    run("export", "gibson-wexler", "-o", "t.starts.csv")
    before = Path("t.starts.csv").read_bytes()
    result = run("markov", "t.starts.csv", "--learner", "tla", "--per-start", "--table", "t.csv")
    assert result.exit_code == 2 and Path("t.starts.csv").read_bytes() == before


def test_branches_with_one_outcome_do_not_hide_each_other():
    init()
    (arrow,) = design(("object", ("S V O", 'comp = "final"'), ("V O", 'comp = "final"'))).arrows
    assert "“S V O”" in arrow.label and "“V O”" in arrow.label
