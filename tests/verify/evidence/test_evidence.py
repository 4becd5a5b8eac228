import errno
import json
import ntpath
import os
import shutil
from contextlib import suppress
from itertools import count, product
from pathlib import Path

import pytest
from support import cvc5_status, run, unfolded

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
    assert "does not support" in unfolded(run("replay", "out").stdout)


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
    assert "another space" in unfolded(run("replay", "out").stdout)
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


def forge(change, folder=Path("out"), *options):
    """Change the manifest, seal it again, and replay."""
    manifest = json.loads((folder / "evidence.json").read_text(encoding="utf-8"))
    change(manifest)
    (folder / "evidence.json").write_text(json.dumps(manifest))
    with suppress(InputError):
        reseal(folder)
    return run("replay", folder, *options)


def stating(**parts):
    return lambda manifest: manifest["question"]["proof"].update(parts)


def asking(**options):
    return lambda manifest: manifest["question"]["options"].update(options)


def extra_query(manifest):
    Path("out/0009-more.smt2").write_text("(set-logic QF_UF)\n(set-info :status sat)\n(check-sat)\n")
    manifest["files"]["0009-more.smt2"] = ""


INVENTED = {
    "target": {"comp": "first", "drop": "yes"},
    "run": [],
    "ends": [{"comp": "final", "drop": "yes"}],
    "reason": "It cannot parse “O V”.",
    "form": "O V",
    "start": {"comp": "final", "drop": "yes"},
    "step": None,
}
FORGERIES = {
    "space": stating(space="colag"),
    "learner": stating(learner="yoked"),
    "scope": stating(scope="all 400 targets"),
    "a limit added": stating(scope="all 4 targets; every start; 3 of 4 starts"),
    "counterexample": stating(counterexample=INVENTED),
    "malformed counterexample": stating(counterexample={"reason": "made up"}),
    "unknown verdict": stating(verdict="unknown", counterexample=None),
    "unknown key": stating(method="by hand"),
    "unknown option": asking(colour="red"),
    "empty option": asking(colour=None),
    "unknown target": asking(target="colour=red"),
    "no targets": stating(targets=[]),
    "malformed targets": stating(targets=[1]),
    "fewer targets": asking(target="drop=yes"),
    "supersets": asking(accept_supersets=True),
    "malformed option": asking(barrier=7),
    "malformed budget": asking(budget="x"),
    "another query": extra_query,
    "a file dropped": lambda manifest: manifest["files"].pop(min(manifest["files"])),
    "all dropped": lambda manifest: manifest.update(question=None, files={}),
}


def as_another_version(manifest):
    manifest["made_with"].update(learnability="0.1.0", source="earlier")


def assert_every_forgery_is_rejected(names):
    shutil.copytree("out", "real")
    for name, disguise in product(names, [lambda manifest: None, as_another_version]):
        shutil.copytree("real", "out", dirs_exist_ok=True)
        assert (
            forge(lambda m, name=name, disguise=disguise: (disguise(m), FORGERIES[name](m))).exit_code == 1
        ), name


@each_learner
def test_every_part_of_the_evidence_is_checked_whatever_version_it_claims(learner):
    saved(*learner)
    assert_every_forgery_is_rejected(FORGERIES)


def test_every_part_of_symbolic_evidence_is_checked():
    prove("clauses:n=2", "olfo", symbolic=True, evidence="out")
    assert replay("out").exit_code == 0
    assert_every_forgery_is_rejected(["space", "scope", "counterexample", "supersets", "another query"])


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("evidence.json", '"verdict": ', '"verdict": "proved", "verdict": '),
        ("evidence.json", '"learnable": false', '"learnable": false, "note": 1'),
        ("evidence.json", '"learnable": false', '"learnable": "no"'),
        ("evidence.json", '"reason": ', '"note": 1, "reason": '),
        ("evidence.json", '"source": ', '"note": "1", "source": '),
        ("certificate.json", '"rank":', '"rank":[],"rank":'),
        ("certificate.json", '"rank":', '"note":[],"rank":'),
        ("certificate.json", '{"targets":', '{"note":[],"targets":'),
    ],
)
def test_unknown_and_repeated_keys_are_rejected(file, old, new):
    edit(saved("--learner", "tla") / file, old, new)
    if file == "certificate.json":
        reseal(Path("out"))
    result = run("replay", "out")
    assert result.exit_code == 1 and "altered" not in result.stdout


def test_swapped_queries_are_rejected():
    first, second = sorted(saved("--learner", "olfo").glob("*.smt2"))
    texts = first.read_text(), second.read_text()
    first.write_text(texts[1]), second.write_text(texts[0])
    assert forge(lambda manifest: None).exit_code == 1


def test_another_version_may_word_choose_and_ask_differently():
    other = prove("space.csv", "olfo", target="comp=final,drop=no").to_json()["counterexample"]
    other["reason"] = f"Nothing rules out “{other['form']}”."
    edit(next(saved("--learner", "olfo").glob("*.smt2")), "(check-sat)", "(assert true)\n(check-sat)")
    reworded = stating(scope="each of 4 targets", counterexample=other)
    assert forge(reworded).exit_code == 1
    result = forge(as_another_version)
    assert result.exit_code == 0 and "word for word: scope, counterexample, queries" in unfolded(
        result.stdout
    )
    assert forge(stating(verdict="proved")).exit_code == 1


def test_another_version_may_have_run_out_of_budget():
    prove("gibson-wexler", "olfo", budget=1e-9, evidence="out")
    assert forge(asking(budget=60)).exit_code == 1
    result = forge(as_another_version)
    assert result.exit_code == 3 and "settles it as proved" in unfolded(result.stdout)


def test_what_the_first_release_saved_is_accepted():
    """The samples stand for users' files, so they are never made again."""
    shutil.copytree(Path(__file__).with_name("stored_families"), "old")
    result = replay("old", run_code=True)
    assert result.exit_code == 0 and len(result.evidence) == 10, str(result)
    for folder in (one.folder for one in result.evidence if one.verdict == "refuted"):
        assert forge(reworded_reason, folder, "--run-code").exit_code == 0, folder
        assert forge(ending_on_the_target, folder, "--run-code").exit_code == 1, folder


def reworded_reason(manifest):
    manifest["question"]["proof"]["counterexample"]["reason"] += " So it fails."


def ending_on_the_target(manifest):
    counterexample = manifest["question"]["proof"]["counterexample"]
    counterexample["ends"] = [counterexample["target"]]


@pytest.mark.parametrize("method", ["write_text", "replace"])
def test_a_failed_write_leaves_earlier_evidence_whole(method, monkeypatch):
    before = {path.name: path.read_bytes() for path in saved("--learner", "olfo").iterdir()}
    real = getattr(Path, method)
    for failing_call in range(2 if method == "write_text" else 5):
        calls = count()

        def fail_once(*arguments, calls=calls, failing_call=failing_call, **options):
            if next(calls) == failing_call:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **options)

        with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
            patch.setattr(Path, method, fail_once)
            prove("space.csv", "tla", evidence="out")
        assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == before


def test_evidence_can_be_saved_on_another_drive(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", lambda path, start: ntpath.relpath("C:/space", "D:/out"))
        prove("space.csv", "tla", evidence="out")
    assert Path(read_manifest(Path("out")).question.space).is_absolute() and replay("out").exit_code == 0


def test_a_later_format_is_named_as_such():
    saved("--learner", "tla")
    result = forge(lambda manifest: manifest.update(format=2, news=1))
    assert result.exit_code == 1 and "Install a later one" in unfolded(result.stdout)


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
