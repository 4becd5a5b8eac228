import json
import shutil
from pathlib import Path

import pytest
from support import cvc5_status, run

from learnability.spaces import InputError, load_space
from learnability.verify import init, prove, replay
from learnability.verify.evidence.manifest import digest, read_manifest

LEARNERS = [
    ("--learner", "tla"),
    ("--learner", "enumerate"),
    ("--learner", "olfo"),
    ("--design", "cues.toml"),
]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner[1])


@pytest.fixture(autouse=True)
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    init()


def saved(*learner):
    assert run("prove", "space.csv", *learner, "--evidence", "out").exit_code in (0, 1)
    return Path("out")


def reseal(folder):
    """What someone would do who altered evidence on purpose."""
    manifest = read_manifest(folder)
    manifest.files = {name: digest((folder / name).read_bytes()) for name in manifest.files}
    (folder / "evidence.json").write_text(manifest.sealed().model_dump_json())


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@each_learner
def test_evidence_replays_from_anywhere_and_repeats_exactly(learner, monkeypatch):
    first = {path.name: path.read_bytes() for path in saved(*learner).iterdir()}
    assert first == {path.name: path.read_bytes() for path in saved(*learner).iterdir()}
    monkeypatch.chdir(".github")
    assert run("replay", "../out").exit_code == 0


@pytest.mark.parametrize("learner", LEARNERS[2:])
def test_another_solver_gives_the_same_answers(learner):
    scripts = [path.read_text() for path in saved(*learner).glob("*.smt2")]
    assert scripts and all(f":status {cvc5_status(script)})" in script for script in scripts)


@each_learner
def test_any_altered_or_missing_file_is_rejected(learner):
    for path in list(saved(*learner).iterdir()):
        before = path.read_text()
        path.write_text(before.replace("1", "2").replace("s", "z", 1))
        assert run("replay", "out").exit_code == 1
        path.unlink()
        assert run("replay", "out").exit_code in (1, 2)
        path.write_text(before)


@each_learner
def test_a_forged_verdict_is_rejected(learner):
    manifest = json.loads((saved(*learner) / "evidence.json").read_text())
    proof = manifest["question"]["proof"]
    proof["verdict"] = {"proved": "refuted", "refuted": "proved"}[proof["verdict"]]
    for target in proof["targets"]:
        target["learnable"] = proof["verdict"] == "proved"
    Path("out/evidence.json").write_text(json.dumps(manifest))
    reseal(Path("out"))
    assert "does not support" in run("replay", "out").stdout


def test_a_forged_query_is_rejected():
    query = next(saved("--design", "cues.toml").glob("*.smt2"))
    edit(query, "(check-sat)", "(assert false)(check-sat)")
    reseal(Path("out"))
    assert run("replay", "out").exit_code == 1


@each_learner
def test_evidence_for_another_space_is_rejected(learner):
    saved(*learner)
    shutil.copy("space.csv", "same.csv")
    edit("space.csv", "final,yes,V O\n", "final,yes,V O\nfinal,yes,V O S\n")
    assert "another space" in run("replay", "out").stdout
    assert run("replay", "out", "--space", "same.csv").exit_code == 0


def test_evidence_for_another_design_is_rejected():
    saved("--design", "cues.toml")
    edit("cues.toml", '"!S+"', '"O V"')
    assert run("replay", "out").exit_code == 1


def test_code_runs_only_if_it_is_named():
    Path("mine.py").write_text(
        "from learnability.spaces import load_space\nspace = load_space('gibson-wexler')"
    )
    run("prove", "mine.py:space", "--learner", "tla", "--evidence", "out")
    assert run("replay", "out").exit_code == 2
    assert run("replay", "out", "--space", "mine.py:space").exit_code == 0


def test_a_python_object_is_passed_again():
    prove(load_space("gibson-wexler"), "tla", start="v2=no", epsilon=0.5, evidence="out")
    with pytest.raises(InputError, match="Python object"):
        replay("out")
    assert [one.verdict for one in replay("out", space="gibson-wexler").evidence] == ["proved"]


def test_each_claim_has_a_folder():
    assert run("check", ".", "--evidence", "out").exit_code == 0
    assert sorted(one.verdict for one in replay("out").evidence) == ["proved", "proved", "refuted"]


def test_only_earlier_evidence_is_replaced():
    (saved("--learner", "olfo") / "notes.txt").write_text("mine")
    assert {path.name for path in saved("--learner", "tla").iterdir()} == {
        "notes.txt",
        "evidence.json",
        "certificate.json",
    }
    Path("other").mkdir()
    Path("other/certificate.json").write_text("mine")
    assert run("prove", "space.csv", "--learner", "tla", "--evidence", "other").exit_code == 2
    assert Path("other/certificate.json").read_text() == "mine"
