"""Tables with a `pattern` column."""

import pytest
from openpyxl import Workbook

from learnability.spaces import InputError, Space, from_patterns, load_space
from learnability.verify import prove

ROWS = [
    ["order", "stacking", "pattern"],
    ["AN", "no", "A? N"],
    ["AN", "yes", "N"],
    ["AN", "yes", "A{1,} N"],
    ["NA", "no", "N !N?"],
    ["NA", "yes", "N A*"],
]


def meant(grammar):
    adjectives = "A*" if grammar["stacking"] == "yes" else "A?"
    return [f"{adjectives} N" if grammar["order"] == "AN" else f"N {adjectives}"]


SPACE = from_patterns({"order": ["AN", "NA"], "stacking": ["no", "yes"]}, meant)


def table(tmp_path, rows):
    path = tmp_path / "space.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
    return path


def test_a_table_gives_the_space_that_python_does(tmp_path):
    assert load_space(table(tmp_path, ROWS)) == SPACE
    book = Workbook()
    for row in [["order", "stacking", "Pattern"], *ROWS[1:]]:
        book.active.append(row)
    book.save(tmp_path / "space.xlsx")
    assert load_space(tmp_path / "space.xlsx") == SPACE


def test_a_length_lists_a_table_or_a_python_space(tmp_path):
    listed = load_space(f"{table(tmp_path, ROWS)}:length=3")
    assert listed.language(1) == ["N", "A N", "A A N"] and listed.scope == ("forms of 1 to 3 tokens",)
    code = (
        f"from learnability.spaces import load_space\nspace = load_space({str(tmp_path / 'space.tsv')!r})\n"
    )
    (tmp_path / "mine.py").write_text(code + "def made(): return space\n")
    assert load_space("mine.py:space:length=3", base=tmp_path) == listed
    assert load_space("mine.py:made:length=3", base=tmp_path) == listed
    for length, message in [("0", "at least 1"), ("any", "whole number")]:
        with pytest.raises(InputError, match=message):
            load_space(f"space.tsv:length={length}", base=tmp_path)


def test_beside_forms_a_pattern_column_is_a_parameter(tmp_path):
    space = load_space(table(tmp_path, [["pattern", "form"], ["head-first", "V O"], ["head-last", "O V"]]))
    assert space == Space.from_rule(space.parameters, lambda g: ["V O" if "first" in g["pattern"] else "O V"])
    with pytest.raises(InputError, match="takes no length"):
        load_space("space.tsv:length=3", base=tmp_path)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("N (A", "never closed"),
        ("N (A)", "optional part"),
        ("N[+PL] A", "single quotes"),
        ("N A.", "single quotes"),
        ("N A, A N", "several patterns"),
        ("N [A]", "square brackets"),
        ("[A N]* N", "square brackets"),
        ("N A\u2217", "another notation"),
        ("N A\u207a", "another notation"),
        *[(f"N {dots} A", r"Write \.\* for") for dots in ["…", "...", "..", ". . ."]],
        *[(pattern, "another notation") for pattern in ["A/B N", "A* N # note", "∅", "n/a", "“N”", "N & A"]],
        ("a* N", "slip for 'A'"),
        *[(pattern, "placeholder") for pattern in ["-", "none"]],
        ("N A|B N", "parts the whole pattern"),
        ("'A N'", "space inside"),
        ("\u2018N\u2019 A", "another notation"),
        ("^N A*", "another notation"),
        ("A* N$", "another notation"),
        ("N (A | ε)", "another notation"),
    ],
)
def test_a_pattern_that_may_be_misread_is_refused_at_its_line(tmp_path, pattern, message):
    with pytest.raises(InputError, match=f"line 7: .*{message}"):
        load_space(table(tmp_path, [*ROWS, ["NA", "yes", pattern]]))


def test_quotes_and_groups_are_not_doubted(tmp_path):
    space = load_space(table(tmp_path, [*ROWS, ["NA", "yes", "'N[+PL]' (A N)+ !(A) (A | N){1, 2} .*"]]))
    assert space.parsers("N[+PL] A N N A").tolist() == [False, False, False, True]


def test_a_choice_in_a_table_without_options_may_be_an_option(tmp_path):
    rows = [["p", "pattern"], ["a", "S"]]
    with pytest.raises(InputError, match=r"line 3: .* may be optional"):
        load_space(table(tmp_path, [*rows, ["b", "(Adv | Aux) S"]]))
    for pattern in ["(Adv | Aux){1} S", "Adv S | Aux S"]:
        assert load_space(table(tmp_path, [*rows, ["b", pattern]])).language(1) == ["Adv S", "Aux S"]


def test_columns_are_judged_by_the_languages_and_not_by_the_number_of_patterns(tmp_path):
    rows = [["order", "stacking", "pattern"], ["AN", "no", "A? N"], ["NA", "no", "N A?"]]
    rows += [["AN", "yes", text] for text in ["N", "A N", "A A+ N"]]
    rows += [["NA", "yes", text] for text in ["N", "N A", "N A A+"]]
    assert load_space(table(tmp_path, rows)) == SPACE


def test_features_and_quoted_signs_are_tokens(tmp_path):
    space = load_space(table(tmp_path, [*ROWS, ["NA", "yes", "N[-PL] '[A]' 'ε' 'a' 'A/N'"]]))
    assert space.parsers("N[-PL] [A] ε a A/N").tolist() == [False, False, False, True]


def test_weights_are_refused(tmp_path):
    with pytest.raises(InputError, match="takes no weight"):
        load_space(table(tmp_path, [[*ROWS[0], "weight"], *([*row, "1"] for row in ROWS[1:])]))


@pytest.mark.parametrize(
    "rows, verdict",
    [
        ("first,before,V A* N\nfirst,after,V N A*\nfinal,before,A* N V\nfinal,after,N A* V", "proved"),
        ("first,no,S V O+\nfirst,yes,S? V O+\nfinal,no,S O+ V\nfinal,yes,S? O+ V", "refuted"),
        (
            "first,no,Adv* S V O\nfirst,yes,Adv V S Adv* O\nfinal,no,Adv* S O V\nfinal,yes,Adv V S O Adv*",
            "refuted",
        ),
        ("first,no,S V O Adv*\nfirst,yes,S? V O Adv*\nfinal,no,S O V Adv*\nfinal,yes,S? O V Adv*", "refuted"),
        ("no,req,(C V)+\nyes,req,(C V | C V C)+\nno,opt,(C? V)+\nyes,opt,(C? V C?)+", "refuted"),
    ],
)
def test_columns_are_checked_without_counting_infinite_languages(saved, rows, verdict):
    proof = prove(saved("head,extra,pattern\n" + rows), "tla")
    assert proof.verdict == verdict


@pytest.mark.parametrize("pattern", ["(CVC?)+", "(CV C?)+", "N-PL?", "V(-Caus)*-T", "(σ́σ)+σ?"])
def test_a_pattern_whose_tokens_are_run_together(saved, pattern):
    with pytest.raises(InputError, match=r"line 3.*(space between|one token)"):
        load_space(saved(f"coda,pattern\nno,(C V)+\nyes,{pattern}\n"))
