"""Every command's result, and every kind of space and design, has every output."""

import re
from pathlib import Path

import pytest
from pandas.api.types import is_scalar
from support import ROOT, run

from learnability import verify
from learnability.learners.designs import load_design
from learnability.spaces import open_space
from learnability.verify.core.text import WIDTH
from learnability.verify.reports import save_html, save_table

GW, STRESS, TARGET = "gibson-wexler", "stress-binary:syllables=3,levels=1", "spec=first,comp=final,v2=no"

DESIGN = ROOT / "proofs/chapter3/v2-first.toml"


def wordy(command, learner, **options):
    """A result about two grammars that are too long to write on one line."""
    space = open_space(STRESS)
    return command(space, learner, target=[space.grammar(0), space.grammar(1)], **options)


def replayed():
    verify.prove(GW, "tla", evidence="saved")
    return verify.replay("saved")


def checked():
    verify.init("example")
    return verify.check("example", verbose=True)


def fitted(*lines):
    Path("heard.csv").write_text("\n".join(lines))
    return verify.fit(GW, "heard.csv")


RESULTS = {
    "acquire": lambda: verify.acquire(GW, "tla", inputs=20, speakers=[("v2=no", 1)]),
    "acquire generations": lambda: verify.acquire(
        GW, "tla", inputs=20, speakers=[("v2=no", 1)], generations=9
    ),
    "check": checked,
    "describe": lambda: verify.describe("stress-backward:syllables=4"),
    "describe pattern": lambda: verify.describe(GW, pattern=".* O V"),
    "describe catalog": verify.describe,
    "export": lambda: verify.export(GW, "space.csv"),
    "find": lambda: verify.find("not tla"),
    "fit": lambda: fitted("form", "S V", "V S"),
    "fit several": lambda: fitted("language,form", "a,S V O", "b,S V", "b,V S"),
    "init": verify.init,
    "markov": lambda: wordy(verify.markov, ["tla", "yoked"], sd=True, maxima=True, inputs=9),
    "markov barrier": lambda: verify.markov(GW, "tla", barrier="v2=no@20"),
    "parse": lambda: verify.parse(GW, "S V O"),
    "prove": lambda: wordy(verify.prove, "olfo"),
    "prove design": lambda: verify.prove(GW, design=DESIGN),
    "prove unlisted": lambda: verify.prove("clauses:n=4", "olfo", symbolic=True),
    "replay": replayed,
    "simulate": lambda: wordy(verify.simulate, "olfo", runs=5, inputs=20),
    "synthesize cues": lambda: verify.synthesize("cues", GW),
    "synthesize barriers": lambda: verify.synthesize("barriers", GW),
    "trace": lambda: verify.trace(GW, "tla", target=TARGET),
    "triggers": lambda: verify.triggers(GW),
}


def test_no_command_is_left_out():
    assert {name.split()[0] for name in RESULTS} == set(verify.__all__)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_has_every_output(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = RESULTS[name]()
    assert len(repr(result)) < 200 and "\n" not in repr(result) and result.headline.endswith(".")
    assert "<table" in result._repr_html_() and len(result._repr_html_()) < 50_000
    assert max(map(len, str(result).splitlines())) <= WIDTH
    for table in result.tables():
        frame = result.to_frame(table.name)
        assert len(frame) == len(table.rows) and frame.map(is_scalar).all(axis=None)
        assert not any("=" in heading for heading in frame.columns)
    assert len(result.to_frame()) > 0
    for ending in "csv", "xlsx", "tex":
        assert all(path.stat().st_size for path in save_table(result, f"out.{ending}"))
    names = [plot.name for plot in result.figures()]
    save_html(result, "out.html")
    page = Path("out.html").read_text(encoding="utf-8")
    assert len(set(names)) == len(names) <= page.count("<svg") and "<table" in page and "-----" not in page
    assert set(re.findall(r"\w+", str(result).partition("\n")[0].lower())) <= set(
        re.findall(r"\w+", page.lower())
    )
    if names:
        offered = run(*name.split()[: 1 + name.startswith("synthesize")], "--help").stdout
        assert all(option in offered for option in ("--table", "--figure", "--html"))


@pytest.mark.parametrize("name", ["colag", "stress-one-level:syllables=any", "clauses:n=40"])
def test_a_space_has_a_short_repr_and_a_view(name):
    space = open_space(name)
    assert len(repr(space)) < 100 and all(f">{p}</td>" in space._repr_html_() for p in space.parameters)


def test_a_design_has_a_short_repr_and_a_view():
    design = load_design(DESIGN)
    assert repr(design) == "<Design V2 first: 5 steps, 9 cues>"
    assert design._repr_html_().count("<tr>") == 11 and "set v2=no" in design._repr_html_()
