import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from support import cvc5_status, run

from learnability.spaces import InputError, load_space
from learnability.verify import find, init, prove, replay
from learnability.verify.evidence.manifest import digest, read_manifest
from learnability.verify.evidence.writing import save_queries

LEARNERS = [
    ("--learner", "tla"),
    ("--barrier", "drop=no", "--learner", "tla"),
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


@pytest.mark.parametrize("learner", LEARNERS[3:])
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
    assert run("replay", "out", "--run-code").exit_code == 0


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


def forge(change, folder=Path("out")):
    """Change the manifest, seal it again, and replay."""
    manifest = json.loads((folder / "evidence.json").read_text(encoding="utf-8"))
    change(manifest)
    (folder / "evidence.json").write_text(json.dumps(manifest))
    with suppress(InputError):
        reseal(folder)
    return run("replay", folder)


def stating(**parts):
    return lambda manifest: manifest["question"]["proof"].update(parts)


def asking(**options):
    return lambda manifest: manifest["question"]["options"].update(options)


def extra_query(manifest):
    Path("out/0009-more.smt2").write_text("(set-logic QF_UF)\n(set-info :status sat)\n(check-sat)\n")
    manifest["files"]["0009-more.smt2"] = ""


FORGERIES = {
    "space": stating(space="colag"),
    "learner": stating(learner="yoked"),
    "scope": stating(scope="all 400 targets"),
    "counterexample": stating(counterexample={"reason": "made up"}),
    "no targets": stating(targets=[]),
    "malformed targets": stating(targets=[1]),
    "fewer targets": asking(target="drop=yes"),
    "supersets": asking(accept_supersets=True),
    "malformed option": asking(barrier=7),
    "malformed budget": asking(budget="x"),
    "another query": extra_query,
    "a file dropped": lambda manifest: manifest["files"].popitem(),
    "all dropped": lambda manifest: manifest.update(question=None, files={}),
}


@each_learner
@pytest.mark.parametrize("name", FORGERIES)
def test_every_part_of_the_evidence_is_checked(learner, name):
    saved(*learner)
    assert forge(FORGERIES[name]).exit_code in ((1, 2) if name == "malformed option" else (1,))


@pytest.mark.parametrize("name", ["space", "scope", "counterexample", "supersets", "another query"])
def test_every_part_of_symbolic_evidence_is_checked(name):
    prove("clauses:n=3", "olfo", symbolic=True, evidence="out")
    assert replay("out").exit_code == 0 and forge(FORGERIES[name]).exit_code == 1


def test_swapped_queries_are_rejected():
    first, second = sorted(saved("--learner", "olfo").glob("*.smt2"))
    texts = first.read_text(), second.read_text()
    first.write_text(texts[1]), second.write_text(texts[0])
    assert forge(lambda manifest: None).exit_code == 1


def test_another_version_is_held_to_the_verdict_and_not_the_wording():
    saved("--learner", "olfo")
    forge(lambda manifest: manifest["made_with"].update(source="earlier"))
    result = forge(extra_query)
    assert result.exit_code == 0 and "its queries could not be confirmed" in result.stdout
    assert forge(stating(verdict="proved")).exit_code == 1


def test_a_later_format_is_named_as_such():
    saved("--learner", "tla")
    result = forge(lambda manifest: manifest.update(format=2, news=1))
    assert result.exit_code == 1 and "Install a later one" in result.stdout


def test_the_first_format_still_opens():
    """The samples stand for users' files, so they are never made again."""
    stored = Path(__file__).with_name("stored")
    assert run("check", stored).exit_code == 0
    verdicts = [one.verdict if one.accepted else one.detail for one in replay(stored).evidence]
    assert verdicts == ["refuted", "proved", "proved", "refuted", None, "proved", "refuted"]


def test_a_renamed_design_and_an_exported_space_are_the_same():
    saved("--design", "cues.toml")
    Path("cues.toml").rename("new.toml")
    assert replay("out", design="new.toml").exit_code == 0
    prove("stress-one-level:syllables=2", "tla", evidence="out")
    run("export", "stress-one-level:syllables=2", "-o", "stress.csv")
    assert replay("out", space="stress.csv").exit_code == 0


def test_a_reordered_space_is_explained():
    saved("--learner", "tla")
    header, *rows = Path("space.csv").read_text().splitlines()
    Path("space.csv").write_text("\n".join([header, *sorted(rows)]))
    assert "in another order" in str(replay("out"))


def test_a_lost_manifest_is_noticed():
    run("check", ".", "--evidence", "out")
    Path("out/cues-learn-every-target/evidence.json").unlink()
    assert run("replay", "out").exit_code == 1


def test_queries_alone_show_no_more_than_they_do():
    find("tla and not olfo and distinct", evidence="out")
    assert replay("out").exit_code == 0
    assert replay("out", space="space.csv").exit_code == 1
    assert replay("out", budget=1e-9).exit_code == 3
    save_queries(Path("out"), [])
    assert not list(Path("out").iterdir())


def test_evidence_on_linked_files_replays():
    Path("linked.csv").symlink_to("space.csv"), Path("linked.toml").symlink_to("cues.toml")
    prove("linked.csv", design="linked.toml", evidence="out")
    assert replay("out").exit_code == 0
