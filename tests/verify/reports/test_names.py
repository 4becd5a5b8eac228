"""Grammars keep their names, and the order in which they were asked for."""

from pathlib import Path

import pytest
from support import run

from learnability.spaces import load_space
from learnability.verify import markov, prove

ROWS = [("no", "no", "S V"), ("no", "yes", "S V"), ("no", "yes", "V"), ("yes", "no", "V S")]


def table(path, heading, labels):
    lines = [f"{label},{','.join(row)}" for label, row in zip(labels, ROWS, strict=True)]
    Path(path).write_text("\n".join([f"{heading},v2,drop,form", *reversed(lines)]), encoding="utf-8")
    return path


def test_a_label_column_names_the_grammars(tmp_path):
    path = table(tmp_path / "t.csv", "language", ["English", "Español", "", "Deutsch"])
    frame = prove(path, "olfo", target=["DEUTSCH", "drop=yes", "english"]).to_frame()
    assert frame[["target", "v2", "drop"]].values.tolist() == [
        ["Deutsch", "yes", "no"],
        ["Español", "no", "yes"],
        ["English", "no", "no"],
    ]
    assert load_space(path) == load_space(table(tmp_path / "u.csv", "no.", "1234"))


@pytest.mark.parametrize(
    ("heading", "labels", "names"),
    [
        ("no.", "1234", []),
        ("language", ["Germanic", "Romance", "Romance", "germanic"], ["Romance"]),
        ("name", ["v2=yes", "b", "b", "c"], ["b", "c"]),
    ],
)
def test_a_label_that_could_select_the_wrong_grammar_is_no_name(tmp_path, heading, labels, names):
    assert sorted(load_space(table(tmp_path / "t.csv", heading, labels)).names) == names


def test_named_targets_are_shown_by_name_and_id_in_the_order_asked_for():
    shown = run("markov", "colag", "--learner", "tla", "--target", "english", "--target", "french").stdout
    assert 0 < shown.index("english (611)") < shown.index("french (584)")


@pytest.mark.parametrize("command", [prove, markov])
def test_the_order_changes_no_target_s_result(command):
    asked = ["spec=final,v2=yes", "spec=first,comp=final,v2=no"]
    together = command("gibson-wexler", "tla", target=asked)
    apart = [each for one in asked for each in command("gibson-wexler", "tla", target=one).targets]
    assert together.targets == apart
    space = together.problem.space
    assert [space.grammar(g) for g in together.problem.targets] == [each.target for each in apart]
