"""Supergrammar files and the deductive learners, as users meet them."""

import subprocess
import sys
from dataclasses import replace

import pytest
from support import run, run_json

from learnability import verify
from learnability.spaces.catalog import load_space
from learnability.spaces.errors import InputError

GOOD = """#% parameter comp first final
#% parameter drop no yes
S -> 'S' VP
S[SETS=[drop=yes]] -> VP
VP[SETS=[comp=first]] -> 'O' 'V'
VP[SETS=[comp=final]] -> 'V' 'O'
"""
RECURSIVE = GOOD + "VP -> VP 'Adv'\n"


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (path := tmp_path / "mine.fcfg").write_bytes(text.encode(encoding))
        return path

    return write


def test_parse_draws_trees_and_says_what_is_forced():
    result = run("parse", "gibson-wexler", "V S")
    assert result.exit_code == 0 and "Forced: spec=final,v2=no" in result.stdout and "┴" in result.stdout
    found = run_json("parse", "six-parameter", "Subj Verb Obj", "--given", "v2=no", "--trees", "1")
    assert (found["parses"], len(found["trees"])) == (4, 1)
    assert found["forced"] == {"spec_final": "no", "comp_final": "yes", "v_fronting": "no", "v2": "no"}
    assert run("parse", "six-parameter", "Subj Verb Verb").exit_code == 1


def test_a_supergrammar_is_a_space_for_every_command(file):
    path = file(GOOD)
    assert run_json("describe", path)["proper_subset_pairs"] == 2
    for learner in ("olfo", "unique-parse", "upfs"):
        proof = run_json("prove", path, "--learner", learner)
        assert [target["learnable"] for target in proof["targets"]] == [False, True, False, True]
        assert proof["report"]["stalls"][0]["causes"] == ["a subset"]
        assert run("prove", path, "--learner", learner, "--accept-supersets").exit_code == 0
        figures = run_json("markov", path, "--learner", learner)["targets"]
        assert [t[key] for t in figures for key in ("success", "inputs")] == pytest.approx([0, 1, 1, 2] * 2)
        runs = run_json("simulate", path, "--learner", learner, "--runs", "20", "--inputs", "100")["targets"]
        assert [target["success"] for target in runs] == [0, 1, 0, 1]


def test_a_recursive_supergrammar_needs_a_length_which_joins_the_scope(file):
    path = file(RECURSIVE)
    refused = run("prove", path, "--learner", "upfs")
    assert refused.exit_code == 2 and "line 7" in refused.stderr and "mine.fcfg:length=" in refused.stderr
    assert "at most 5 words" in run_json("prove", f"{path}:length=5", "--learner", "upfs")["scope"]
    assert max(len(form.split()) for form in load_space(f"{path}:length=5").forms) == 5
    assert verify.parse(path, "V O" + " Adv" * 98).forced == {"comp": "final", "drop": "yes"}


def test_recursion_that_features_bound_or_the_start_never_uses_is_finite(file):
    text = GOOD + "Loop -> 'x' | Loop Loop\nS -> A[n=2]\nA[n=2] -> A[n=1] 'x'\nA[n=1] -> 'x'"
    assert "x x" in load_space(file(text)).forms


def test_the_olfo_written_as_a_design_proves(tmp_path):
    design = tmp_path / "olfo.toml"
    assert run("prove", "gibson-wexler", "--learner", "olfo", "--as-design", design).exit_code == 0
    assert run("prove", "gibson-wexler", "--design", design).exit_code == 0


def test_a_proof_that_is_interrupted_leaves_an_older_design_as_it_was(tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    (design := tmp_path / "olfo.toml").write_text("older")
    monkeypatch.setattr("learnability.verify.families.proving.prove", interrupt)
    with pytest.raises(KeyboardInterrupt):
        verify.prove("gibson-wexler", "olfo", as_design=design)
    assert list(tmp_path.iterdir()) == [design] and design.read_text() == "older"


def test_evidence_replays(tmp_path):
    assert run("prove", "gibson-wexler", "--learner", "upfs", "--evidence", tmp_path / "proof").exit_code == 0
    assert run("replay", tmp_path / "proof").exit_code == 0


def test_a_file_as_windows_saves_it_reads_the_same(file):
    clean = load_space(file(GOOD))
    assert load_space(file(GOOD.replace("\n", " \r\n").replace(" -> ", "\t->\xa0"), "utf-16")) == clean
    path = file(GOOD.replace("'O'", "'Ж'"), "koi8-r")
    assert verify.prove(path, "upfs", target="drop=yes", encoding="koi8-r").verdict == "proved"


@pytest.mark.parametrize(
    "line, message",
    [
        ("VP => 'V'", "NLTK cannot read"),
        ("VP -> 'V' # intransitive", "no comment after it"),
        ("VP -> ‘V’", "straight quotes"),
        ("VP[SETS=[comp=head-first]] -> 'V'", "Quote a value"),
        ("VP -> Vp", "Did you mean 'VP'"),
        ("VP -> 'V O'", "not one word"),
        ("VP[SETS=[comp=last]] -> 'V'", "unknown value of comp"),
        ("VP[SETS=[cmp=first]] -> 'V'", "Did you mean 'comp'"),
        ("VP[SETS=[comp=first, drop=no]] -> 'V'", "exactly one value"),
        ("VP[SET=[comp=first]] -> 'V'", "names a parameter"),
        ("VP[comp=first] -> 'V'", "names a parameter"),
        ("VP[agr=[SETS=[comp=first]]] -> 'V'", "inside another feature"),
        ("S -> VP[SETS=[comp=first]]", "on the right of the arrow"),
        ("VP[sem=<walk(x)>] -> 'V'", "not an atom"),
        ("#% parameter drop no yes", "declared twice"),
        ("% start Sentence", "unknown category"),
        ("VP -> VP", "endless parses"),
        ("VP[n=[s=?n]] -> VP[n=?n]", "nests a feature without end"),
    ],
)
def test_a_bad_line_is_named_with_a_remedy(file, line, message):
    result = run("describe", f"{file(GOOD + line)}:length=4")
    assert result.exit_code == 2 and "mine.fcfg, line 7" in result.stderr and message in result.stderr


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "no rules"),
        ("S -> 'a'", "no rule expresses"),
        ("S -> 'a'\nS[SETS=[p=yes]] -> 'b'", "only the value yes"),
        ("#% parameter p no yes\nS[SETS=[p=yes]] -> 'b'", "p=no has an empty language"),
        (GOOD + "S -> " + "A " * 30 + "\nA -> 'a' | 'b'", "forms, and the limit is"),
        (GOOD + "S ->", "a form is empty"),
        ("".join(f"#% parameter p{i} no yes\n" for i in range(40)) + "S -> 'a'", "the limit is"),
    ],
)
def test_a_bad_file_is_refused(file, text, message):
    result = run("describe", file(text))
    assert result.exit_code == 2 and "mine.fcfg" in result.stderr and message in result.stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["parse", "six-parameter", "subj Verb"], "Did you mean 'Subj'"),
        (["parse", "six-parameter", "Subj " * 101], "the limit is 100"),
        (["prove", "clauses:n=2", "--learner", "upfs"], "has no supergrammar"),
        (["prove", "gibson-wexler", "--learner", "olfo", "--threshold", "0"], "from 1 to"),
        (["prove", "gibson-wexler", "--learner", "olfo", "--wait", "5"], "stalled"),
        (["prove", "gibson-wexler", "--learner", "olfo", "--threshold", "10001"], "to 10,000"),
        (["markov", "clauses:n=2", "--learner=olfo", "--stalled=walk", "--wait=1001", "--exact"], "at most"),
        (["markov", "gibson-wexler", "--learner", "olfo", "--stalled", "walk", "--sd"], "does not apply"),
    ],
)
def test_a_bad_request_is_refused(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_supergrammar_that_differs_from_its_space_is_refused():
    wrong = replace(
        load_space("six-parameter"), supergrammar=load_space("six-parameter:adverbs=verb-side").supergrammar
    )
    with pytest.raises(InputError, match="differ on which grammars generate"):
        verify.prove(wrong, "upfs")


def test_both_values_are_forced_if_every_parse_uses_both(file):
    path = file("S -> A A\nA[SETS=[p=no]] -> 'a'\nA[SETS=[p=yes]] -> 'b'")
    assert verify.parse(path, "a b").parses == 0
    assert verify.parse(path, "a b", inconsistent=True).forced == {"p": "no/yes"}


def test_nltk_is_imported_only_to_read_a_supergrammar():
    script = (
        "import sys; from learnability import verify; verify.prove('gibson-wexler', 'olfo');"
        "print('nltk' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize(
    "declaration, on, off, values",
    [
        ("#% parameter p no yes  # is the head first?", "+p", "-p", ["no", "yes"]),
        ("# % parameter p no yes", "+p", "-p", ["no", "yes"]),
        ("#% parameter p - +", "+p", "-p", ["-", "+"]),
        ("#% parameter p False True", "p=True", "p=False", ["False", "True"]),
        ("#% parameter p None head-first", "p='head-first'", "p=None", ["None", "head-first"]),
    ],
)
def test_declarations_and_labels_read_as_they_were_meant(file, declaration, on, off, values):
    space = load_space(file(f"{declaration}\nS -> A\nA[SETS=[{on}]] -> 'on'\nA[SETS=[{off}]] -> 'off'"))
    assert list(space.parameters["p"]) == values
    assert [space.language(0), space.language(1)] == [["off"], ["on"]]


def test_a_category_that_nothing_uses_gets_a_note(file, caplog):
    load_space(file(GOOD + "PP -> 'P'"))
    assert "line 7: no rule uses PP" in caplog.text
