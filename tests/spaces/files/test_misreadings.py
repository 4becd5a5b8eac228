"""Files that invite a wrong reading. Each gives the right result, or an error whose advice works."""

import csv
import json
import logging
import re
import shlex
import zipfile
from contextlib import nullcontext
from fractions import Fraction
from itertools import product
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from support import run, run_json

from learnability.spaces import InputError, Space, load_space
from learnability.spaces.files.corpus import load_corpus
from learnability.spaces.files.sheet_writer import write_rows
from learnability.spaces.files.weights import reweighted
from learnability.verify import export, fit, markov, prove

CASES = Path(__file__).with_name("cases")
CLEAN = (CASES / "clean.csv").read_text()
ORDERS, STRESS = "gibson-wexler", "stress-two-level:syllables=3"


@pytest.fixture(scope="module")
def colag():
    return load_space("colag")


def with_column(heading, cells):
    return "".join(f"{row},{cell}\n" for row, cell in zip(CLEAN.split(), [heading, *cells], strict=True))


def advice(error):
    """The values of `--parameters` that an error offers."""
    return [shlex.split(text)[0] for text in re.findall(r"--parameters (.+?)\.(?: |$)", str(error))]


@pytest.mark.parametrize(
    "name, verdict, targets",
    [
        ("clean.csv", "proved", 4),
        ("label-column.csv", "proved", 4),
        ("carriage-return.xlsx", "refuted", 2),
        ("plus-reference.xlsx", "refuted", 2),
    ],
)
def test_tables_with_a_verdict(name, verdict, targets):
    proof = prove(CASES / name, "tla")
    assert (proof.verdict, len(proof.targets)) == (verdict, targets)


@pytest.mark.parametrize(
    "name, line, words",
    [
        ("misnamed-weights.csv", 1, "'prob' could hold weights"),
        ("one-point-zero.csv", 9, "'1.0' may be a slip for '1'"),
        ("typo.csv", 5, "'yse' may be a slip for 'yes'"),
        ("row-above-header.csv", 1, "Move the header"),
        ("uncomputed-formulas.xlsx", 2, "Recalculate"),
    ],
)
def test_tables_that_are_refused(name, line, words):
    with pytest.raises(InputError, match=words) as caught:
        load_space(CASES / name)
    assert caught.value.line == line


def test_repeated_weights_add_exactly(saved):
    figures = markov(CASES / "repeated-weights.csv", "tla", target="p=yes", exact=True).targets[0]
    assert figures.inputs == Fraction(5, 3)
    space = Space.from_rule({"p": ["a"]}, lambda g: [("b", 0.1), ("b", 0.2)])
    assert space.form_weights(0).tolist() == [0.3]
    for text in ["form,count\nb,0.1\nb,0.2\n", "language,form,count\nx,b,0.1\nx,b,0.2\n"]:
        assert reweighted(space, saved(text)).space.form_weights(0).tolist() == [0.3]
    assert reweighted(space, {"b": 0.1, " b": 0.2}).space.form_weights(0).tolist() == [0.3]


LABELS = ["Norse", "Norse", "Latin", "Latin", "Dutch", "Dutch", "Irish", "Irish"]
SCORES = [3, 5, 3, 3, 5, 5, 3, 5]


@pytest.mark.parametrize(
    "heading, cells",
    [
        ("variety", LABELS),
        ("code", [1, 1, 2, 2, 3, 3, 4, 4]),
        ("family", ["old", "old", "new", "new", "new", "new", "old", "old"]),
        ("row", range(8)),
        *[(heading, SCORES) for heading in ["Frequencies", "wieght", "freq.", "score", "p", "Weight (%)"]],
        *[(heading, "abaabbab") for heading in ["ntoes", "my comments", "Sentence type", "sources"]],
        ("checked", ["yes", "no"] * 4),
        ("aside", "abcdabce"),
        ("misc", ["ok", "ok", "ok", "see", "ok", "ok", "ok", "ok"]),
        ("nots", "yn" * 4),
        ("", SCORES),
    ],
)
def test_a_column_that_may_not_be_a_parameter(saved, heading, cells):
    path = saved(
        "\n".join(",".join(row.split(",")[::-1]) for row in with_column(heading, cells).splitlines())
    )
    with pytest.raises(InputError, match=re.escape(heading or "column 1")) as caught:
        load_space(path)
    passing_over, *keeping = advice(caught.value)
    assert load_space(path, parameters=passing_over) == load_space(CASES / "clean.csv")
    assert all(heading in load_space(path, parameters=names).parameters for names in keeping)


@pytest.mark.parametrize(
    "heading, cells",
    [("Languages", LABELS), ("name", ["Norse", ""] * 4), ("ID", range(8)), ("Glosses", "abcdefgh")],
)
def test_labels_and_notes_are_passed_over_and_named(saved, caplog, heading, cells):
    assert load_space(saved("My table\n" + with_column(heading, cells))) == load_space(CASES / "clean.csv")
    if heading == "Languages":
        assert "named by Languages. Passed over: line 1 ('My table')." in caplog.text
    else:
        assert f"Passed over: line 1 ('My table'), column {heading!r}." in caplog.text


HEADS = (
    "spec,comp,form\nfirst,first,S O V\nfirst,first,S V\nfirst,first,S O O V\nfirst,final,S V O\n"
    "first,final,S V\nfinal,first,O V S\nfinal,first,V S\nfinal,final,V O S\nfinal,final,V S\n"
)


@pytest.mark.parametrize(
    "cells, position",
    [
        ("yes no yes yes no yes no yes no", 3),
        ("yes no yes yes no yes no yes no", 0),
        ("tr intr tr tr intr tr intr tr intr", 2),
        ("1 1 1 1 0 1 1 1 1", 2),
        ("yes yes yes yes yes no no yes yes", 3),
    ],
)
def test_a_remark_that_is_written_like_a_parameter(saved, cells, position):
    rows = [line.split(",") for line in HEADS.splitlines()]
    for row, cell in zip(rows, ["seen", *cells.split()], strict=True):
        row.insert(position, cell)
    with pytest.raises(InputError, match="the column 'seen'") as caught:
        load_space(path := saved("\n".join(map(",".join, rows))))
    assert load_space(path, parameters=advice(caught.value)[0]) == load_space(saved(HEADS, "clean.csv"))


def test_a_remark_that_singles_out_a_few_forms(saved):
    space = load_space(ORDERS)
    rows = [(*space.grammar(g).values(), form) for g in range(8) for form in space.language(g)]
    text = "".join(f"{a},{b},{c},{'yes' if form.count(' ') > 1 else 'no'},{form}\n" for a, b, c, form in rows)
    with pytest.raises(InputError, match="'plus' could hold remarks") as caught:
        load_space(path := saved(f"spec,comp,v2,plus,form\n{text}"))
    assert load_space(path, parameters=advice(caught.value)[0]) == space


@pytest.mark.parametrize(
    "text, line",
    [
        (HEADS.replace("final,final,V O S", "final,last,V O S"), 9),
        (HEADS.replace("final,final,", "final,last,"), 9),
        ("head,form\nfirst,V O\nfirst,P N\nfinal,O V\nfinal,O Aux\nright,N P\n", 6),
    ],
)
def test_a_synonym_does_not_make_a_grammar(saved, text, line):
    with pytest.raises(InputError, match=rf"line {line}: .* slip for ('final'|another)") as caught:
        load_space(path := saved(text))
    assert load_space(path, parameters=advice(caught.value)[0])


def test_a_small_language_within_the_others_is_no_slip(saved):
    assert len(load_space(saved("depth,form\nnone,N\none,N\none,A N\ntwo,N\ntwo,A N\ntwo,A A N\n"))) == 3


STRUCK = CellRichText("S ", TextBlock(InlineFont(strike=True), "V"))


@pytest.mark.parametrize(
    "place, attribute, value, words",
    [
        (3, "hidden", True, "line 3: this row is hidden"),
        ("A", "hidden", True, "line 1: column A is hidden"),
        ("B3", "font", Font(strike=True), "line 3: cell B3 is struck"),
        ("B3", "value", STRUCK, "line 3: cell B3 is struck"),
        (9, "hidden", True, None),
        ("C", "hidden", True, None),
        ("C3", "font", Font(strike=True), None),
    ],
)
def test_what_a_workbook_conceals_is_not_read_unseen(tmp_path, place, attribute, value, words):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    sheet = book.active
    for row in [["language", "form", "notes"], ["x", "V", "a"], ["y", "S V", "b"]]:
        sheet.append(row)
    parts = sheet.row_dimensions if isinstance(place, int) else sheet.column_dimensions
    setattr(sheet[place] if place in ("B3", "C3") else parts[place], attribute, value)
    book.save(path)
    for read in (load_space, lambda path: load_corpus(path, load_space(ORDERS))):
        with pytest.raises(InputError, match=words) if words else nullcontext():
            assert len(read(path)) == 2


@pytest.mark.parametrize("effect", [{"b": True}, {"i": True}, {"u": "single"}, {"vertAlign": "superscript"}])
def test_forms_that_differ_only_in_their_fonts(tmp_path, effect):
    book, path, marked = openpyxl.Workbook(), tmp_path / "t.xlsx", TextBlock(InlineFont(**effect), "ta")
    for row in [
        ["foot", "form"],
        ["trochee", CellRichText(marked, "ta")],
        ["iamb", CellRichText(marked, "ta")],
    ]:
        book.active.append(row)
    book.save(path)
    assert load_space(path).forms == ("tata",)
    book.active["B3"] = CellRichText("ta", marked)
    book.save(path)
    with pytest.raises(InputError, match="line 3: cell B3 differs from cell B2 only in its fonts"):
        load_space(path)


@pytest.mark.parametrize(
    "row",
    [
        *[
            f"first,{value},V\nfinal,{value},V"
            for value in ["*", "any", "either", "both", "-", "first/final", "first or final", "first & final"]
        ],
        *[f"first,final,{form}" for form in ["*V S", "?V S", "S (O) V", "“S V”", "S V;"]],
    ],
)
def test_a_linguists_shorthand_is_not_taken_literally(saved, row):
    with pytest.raises(InputError, match="line 11") as caught:
        load_space(path := saved(HEADS + row))
    assert load_space(path, parameters=advice(caught.value)[0]) != load_space(saved(HEADS, "clean.csv"))


@pytest.mark.parametrize(
    "text, grammars",
    [
        ("order,v2,form\nsvo,no,A\nsov,no,B\nvso,yes,C\nsvo,yes,D\nsvo,yes,A\n", 4),
        ("foot type,edge,form\niamb,left,A\niamb,right,B\ntrochee,left,C\ntrochee,right,D\n", 4),
        ("feet,form\nyes,(L L) (H)\nno,L L H\n", 2),
        ("v2,form,drop\nno,S V,no\nno,S V,yes\nno,V,yes\nyes,V S,no\n", 3),
    ],
)
def test_sound_tables_that_resemble_faulty_ones(saved, text, grammars):
    assert len(load_space(saved(text))) == grammars


@pytest.mark.parametrize("slip", ["yse", "ye", "yess", "YSE", "y", "TRUE", "1"])
def test_a_slip_in_a_value(saved, slip):
    path = saved(CLEAN.replace("no,yes,Byes", f"no,{slip},Byes"))
    for parameters in (None, "v2,drop"):
        with pytest.raises(InputError, match=r"line 5: .* for 'yes'") as caught:
            load_space(path, parameters=parameters)
    assert len(load_space(path, parameters=advice(caught.value)[0])) == 5
    with pytest.raises(InputError, match=r"line 5: .* not among"):
        load_space(path, parameters="v2,drop=no/yes")


@pytest.mark.parametrize(
    "parameters, legal",
    [
        (dict.fromkeys("abc", ("no", "yes")), lambda g: (g["c"] == "yes") == (g["a"] == g["b"] == "yes")),
        (dict.fromkeys("ab", ("0", "1")), lambda g: g["a"] == g["b"]),
        (dict.fromkeys("ab", ("left", "right")), lambda g: g["a"] != g["b"]),
        ({"order": ["SVO", "SOV", "VSO"], "v2": ["+V2", "-V2"]}, lambda g: [*g.values()] != ["VSO", "+V2"]),
        ({"syllable": ["cv", "cvc", "cvv"], "head": ["first", "final"]}, None),
        (
            {"foot": ["type1", "type2", "type3"], "qs": ["no", "yes"]},
            lambda g: [*g.values()] != ["type3", "no"],
        ),
        ({"weight-sensitive": ["no", "yes"], "height": ["low", "high"]}, None),
        ({"language": ["Norse", "Latin"]}, None),
    ],
)
@pytest.mark.parametrize("shared", [[], ["V"]])
def test_a_sound_table_opens_without_options(tmp_path, caplog, parameters, legal, shared):
    space = Space.from_rule(parameters, lambda g: [" ".join(g.values()), *shared], legal=legal)
    export(space, tmp_path / "t.csv")
    assert load_space(tmp_path / "t.csv") == space and "--parameters" not in caplog.text


def test_an_export_says_which_option_reads_it_back(tmp_path, caplog):
    space = Space.from_rule({"size": ["1", "01"], "depth": ["2", "3"]}, lambda g: [" ".join(g.values())])
    export(space, tmp_path / "t.csv")
    assert load_space(tmp_path / "t.csv", parameters=advice(caplog.messages[0])[0]) == space


def test_parameters_reach_claims_evidence_and_products(saved, tmp_path):
    path = saved(with_column("variety", LABELS))
    result = run("prove", path, "--learner", "tla", "--parameters", "V2, drop", "--evidence", tmp_path / "e")
    assert result.exit_code == run("replay", tmp_path / "e").exit_code == 0
    claim = "name = 'a'\nspace = 't.csv'\nlearner = 'tla'\nparameters = ['v2', 'drop']\nexpect = 'proved'"
    assert run("check", saved(f"[[claim]]\n{claim}", "claims.toml")).exit_code == 0
    other = saved("a,form\nx,S\ny,V\n", "u.csv")
    assert len(load_space(f"{path} x {other}", parameters="v2,drop")) == 8
    for space, parameters, words in [(path, "v2,dorp", "mean 'drop'"), (ORDERS, "v2", "Leave it out")]:
        with pytest.raises(InputError, match=words):
            load_space(space, parameters=parameters)


@pytest.mark.parametrize("name", ["repeated-weights", "typo"])
def test_evidence_that_the_first_release_saved_on_such_tables(name):
    assert run("replay", CASES / f"{name}-evidence").exit_code == 0


def test_the_run_says_how_it_read_the_file(caplog):
    with caplog.at_level(logging.INFO, "learnability"):
        result = run("prove", CASES / "clean.csv", "--learner", "tla", "--json")
    assert json.loads(result.stdout)["verdict"] == "proved"
    assert caplog.messages == [f"{CASES / 'clean.csv'}: read 4 grammars of v2 (no, yes), drop (no, yes)."]


@pytest.mark.parametrize(
    "text, words",
    [
        (CLEAN.replace("no,yes,Byes", "no,?,Byes"), "line 5: in drop, '.' may stand for other values"),
        (CLEAN.replace("no,yes,Byes", "on,yes,Byes"), "line 5: in v2, 'on' may be a slip"),
        (CLEAN.replace("no,yes,", "no,yse,"), "line 4: in drop, 'yse' may be a slip for 'yes'"),
        (CLEAN.replace("no,yes,", "no,(yes),"), "line 4: .* may be a slip for 'yes'"),
        ("head,form\ninitial,A\ninitial,B\ninital,C\ninital,D\nfinal,E\n", "line 4: .* for 'initial'"),
        (CLEAN.replace("yes,no,Ayes", "v2,drop,sentence\nyes,no,Ayes"), "line 6: .* second header"),
    ],
)
def test_rows_that_would_make_a_grammar_of_their_own(saved, text, words):
    with pytest.raises(InputError, match=words):
        load_space(saved(text))


@pytest.mark.parametrize("slip", ["Final", "finl"])
def test_a_slip_in_a_label_of_a_supergrammar(saved, slip):
    rules = "".join(f"S[SETS=[comp={value}]] -> '{value}'\n" for value in ["first", "final", slip])
    with pytest.raises(InputError, match=f"line 3: .* final and {slip}") as caught:
        load_space(saved(rules, "g.fcfg"))
    declaration = re.search("#%.*", str(caught.value))[0]
    assert len(load_space(saved(f"{declaration}\n{rules}", "g.fcfg"))) == 3


def test_advice_works_for_names_with_commas_and_slashes(saved):
    text = CLEAN.replace("v2,", '"v2, root",').replace("no,no,", 'no,"n/a, so far",')
    path = saved(text.replace("no,yes,Byes", "no,yse,Byes"))
    with pytest.raises(InputError, match="a value of its own") as caught:
        load_space(path, parameters='"v2, root",drop')
    assert len(load_space(path, parameters=advice(caught.value)[0])) == 5


def test_advice_on_a_value_does_not_declare_a_stray_column(saved):
    path = saved(with_column("variety", LABELS).replace("no,yes,Byes", "no,yse,Byes"))
    with pytest.raises(InputError, match="the column 'variety'"):
        load_space(path)


def test_ticks_and_judgements_are_not_parameters(saved):
    with pytest.raises(InputError, match="ticks off its forms") as caught:
        load_space(path := saved("form,English,German\nS V,1,1\nV S,0,1\nS V O,1,0\n"))
    assert len(load_space(path, parameters=advice(caught.value)[0])) == 3
    cells = product(enumerate(["S V", "V S", "V"]), (0, 1), (0, 1))
    judged = "".join(f"{form},{a},{b},{int((a + b + k) % 3 > 0)}\n" for (k, form), a, b in cells)
    with pytest.raises(InputError, match="'fine' could hold remarks"):
        load_space(saved(f"form,v2,drop,fine\n{judged}"))


def test_a_second_header(saved):
    joined = CLEAN.replace("yes,no,Ayes", "V2,Drop,FORM\nyes,no,Ayes")
    assert load_space(saved(joined)) == load_space(CASES / "clean.csv")
    with pytest.raises(InputError, match=r"line 6: .* second header"):
        load_space(saved(joined.replace("V2,Drop", "drop,v2")))


@pytest.mark.parametrize(
    "text, line, words",
    [
        ('notes,a,form\n"one\ntwo",,S\n', 3, "a is empty"),
        ('notes,a,form\n"one,x,S\ntwo",y,V\n', 2, "quotation mark"),
        ('a,form\nx,S\nx,V\ny,"S, V"\n', 4, "several forms"),
        ('a,form\nx,S\nx,V\ny,"S\nO"\n', 4, "several forms"),
        ("a,form\nx,S V\ny,V S.\n", 3, "'S.', which may be a slip for 'S'"),
        ("a,form\nx,S V\ny,V Ｓ\n", 3, "may be a slip for 'S'"),
        ("language,a,form\nEn,x,S\n#Old,y,V\n", 3, "commented out"),
        ("a,form\nx,S\nx,V\n#z,V\n#z,O\n", 4, "commented out"),
        ("a,form,weight,notes\nx,S,3,\ny,V,1,200\n", 3, "split a number"),
        ("a,form\nx,S V\ny,V\nTotal,2\n", 4, "placeholder"),
        ("form,a\nS V,x\n//V S,x\nV,y\n", 3, "commented out"),
        ("a,pattern\nx,N\ny,Det + N\n", 3, "space before"),
        ("x,S,\na,form,notes\ny,V,fine\n", 1, "Move the header"),
        *[(f"a,form\nx,S\ny,{value}\n", 3, "turned") for value in ("#SPILL!", "#WERT!", "#N/A", "Err:502")],
    ],
)
def test_an_error_names_the_line_of_its_cell(saved, text, line, words):
    with pytest.raises(InputError, match=words) as caught:
        load_space(saved(text))
    assert caught.value.line == line


@pytest.mark.parametrize("rows", [2, 150_000])
def test_a_stray_quote_is_refused_at_any_size(saved, rows):
    text = "form,count,notes\n" + "S V O,1,heard\n" * rows + 'S V,1,"odd\nV S,1,fine\n'
    with pytest.raises(InputError, match="quotation mark") as caught:
        load_corpus(saved(text), load_space(ORDERS))
    assert caught.value.line == rows + 2


@pytest.mark.parametrize(
    "cell, form",
    [
        ('t="str"><f>+A2</f><v>x</v>', "x"),
        ("><f>-A2</f><v>0</v>", "0"),
        ("><f>+V2</f><v>0</v>", "+V2"),
        ('t="e"><f>-wh</f><v>#NAME?</v>', "-wh"),
        ('t="str"><f>A2</f><v>S_x000D_</v>', "S"),
        ('t="e"><v>#BLOCKED!</v>', None),
        ('t="e"><f>+A2</f><v>#I/T</v>', None),
    ],
)
def test_cells_as_excel_saves_them(tmp_path, cell, form):
    book = openpyxl.Workbook()
    book.calculation.fullCalcOnLoad = None
    book.active.append(["a", "form"])
    book.active.append(["x", 7])
    book.save(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b't="n"><v>7</v>', cell.encode()))
    if form:
        assert load_space(tmp_path / "b.xlsx").forms == (form,)
    else:
        with pytest.raises(InputError, match="line 2: a spreadsheet has turned"):
            load_space(tmp_path / "b.xlsx")


@pytest.mark.parametrize(
    "cells, is_refused", [("B3:C3", True), ("B3:B4", True), ("A1:C1", False), ("A8:C9", False)]
)
def test_merged_cells_are_not_read_as_gaps(tmp_path, cells, is_refused):
    book = openpyxl.Workbook()
    for row in [["A title"], ["form", "a", "b"], ["S V", 3, 1], ["V S", 1, 5]]:
        book.active.append(row)
    book.active.merge_cells(cells)
    book.save(tmp_path / "c.xlsx")
    with pytest.raises(InputError, match=f"line 3: the cells {cells}") if is_refused else nullcontext():
        assert len(load_corpus(tmp_path / "c.xlsx", load_space(ORDERS))) == 2


def test_a_comment_on_a_cell_is_named_or_refused(tmp_path, caplog):
    workbook, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in [("drop", "form"), ("no", "S V"), ("yes", "S V"), ("yes", "V")]:
        workbook.active.append(row)
    workbook.active["B4"].comment = Comment("Editor:\nas in Italian", "Editor")
    workbook.save(path)
    assert len(load_space(path)) == 2 and "Passed over: the comments on B4" in caplog.text
    workbook.active["B4"].comment = Comment("Editor:\nungrammatical", "Editor")
    workbook.save(path)
    with pytest.raises(InputError, match=r"line 4: .* a comment on B4"):
        load_space(path)


def test_text_that_looks_like_an_escape_reads_back(tmp_path):
    write_rows(tmp_path / "t.xlsx", ["a", "form"], [["x", "S_x0041_"]])
    assert load_space(tmp_path / "t.xlsx").forms == ("S_x0041_",)


@st.composite
def altered_tables(draw):
    """A table of two or three binary parameters, and the same with one change."""
    names = ["v2", "drop", "head"][: draw(st.integers(2, 3))]
    languages = st.sets(st.sampled_from(["S V", "V S", "V", "S V O"]), min_size=1).map(sorted)
    body = [[*values, form] for values in product("01", repeat=len(names)) for form in draw(languages)]
    table = [[*names, "form"], *body]
    altered = [list(row) for row in table]
    change = draw(st.sampled_from(["move", "add", "remark", "respell"]))
    if change == "move":
        positions = st.integers(0, len(body))
        altered.insert(draw(positions), altered.pop(draw(positions)))
    elif change == "remark":  # a few values, in any style, that follow from the form or from nothing
        marks = st.sampled_from(draw(st.sampled_from([["yes", "no"], "01", "+-", ["main", "sub", "wh"]])))
        of_form = {form: draw(marks) for form in ["S V", "V S", "V", "S V O"]}
        cells = draw(st.sampled_from([[of_form[row[-1]] for row in body], [draw(marks) for _ in body]]))
        for row, cell in zip(altered, ["heard", *cells], strict=True):
            row.append(cell)
    elif change == "add":
        score = st.sampled_from(["0.25", "2", "17"])
        cells = draw(
            st.sampled_from(
                [
                    ["L" + "".join(row[:-1]) for row in body],
                    [str(2 + int("".join(row[:-1]), 2)) for row in body],
                    [str(number) for number in range(len(body))],
                    [f"seen on day {number}" for number in range(len(body))],
                    [draw(score) for _ in body],
                ]
            )
        )
        heading = draw(st.sampled_from(["lang", "variety", "prob", "Notes", "id", "x", "wieghts", ""]))
        position = draw(st.integers(0, len(names) + 1))
        for row, cell in zip(altered, [heading, *cells], strict=True):
            row.insert(position, cell)
    else:
        row, k = draw(st.sampled_from(altered[1:])), draw(st.integers(0, len(names) - 1))
        row[k] = draw(st.sampled_from(["{}.0", "{},00", "0{}", "+{}", "{}e0", " {} ", "{}."])).format(row[k])
    return table, altered, names


@given(altered_tables(), st.sampled_from(",;\t"))
def test_one_change_gives_the_same_space_or_an_error(tmp_path_factory, tables, separator):
    path, names = tmp_path_factory.getbasetemp() / "altered.csv", tables[2]

    def languages(rows):
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
        space = load_space(path)
        found = [([space.grammar(g)[name] for name in names], space.language(g)) for g in range(len(space))]
        return sorted(found), len(space.neighbours.source)

    original = languages(tables[0])
    try:
        assert languages(tables[1]) == original
    except InputError as error:
        assert error.file == path and error.line


def test_counts_after_the_labs_rows(colag):
    options = {"weights": CASES / "colag-counts.txt", "missing_weight": 0.01}
    assert markov(colag, "tla", target="english", **options).targets[0].inputs == pytest.approx(164.456, 1e-5)


def test_the_labs_sentences_are_one_corpus(colag):
    found = fit(colag, CASES / "colag-sentence-ids.txt", jobs=1)
    assert (found.verdict, [one.best[0].coverage for one in found.languages]) == ("none", [0.5])


@pytest.mark.parametrize(
    "space, name, grammars",
    [
        ("colag", "colag-numbered.txt", 416),
        ("stress-two-level", "tableau.csv", 216),
        ("stress-two-level", "praat-pairs.txt", 216),
    ],
)
def test_corpora_as_the_field_saves_them(space, name, grammars):
    found = run_json("fit", space, CASES / name, "--jobs", 1)
    assert [len(one["grammars"]) for one in found["languages"]] == [grammars]


def test_a_corpus_in_another_notation():
    with pytest.raises(InputError, match="'Ll' is mostly made of tokens that the space lacks"):
        fit("stress-one-level", CASES / "other-notation.txt")


ONE = {"DEC S Verb": 4, "IMP Verb": 2}


@pytest.mark.parametrize(
    "text, expected",
    [
        ("816\tDEC\tS Verb\t4\n8400\tIMP\tVerb\t2\n", {"": ONE}),
        ("611\tDEC\tS Verb\t611\t7\t9\t4\n611\tIMP\tVerb\t611\t8\t10\t2\n", {"611": ONE}),
        ("611\tDEC\tS Verb\t(CP)\t611\t7\t9\t4\n611\tIMP\tVerb\t(CP)\t611\t8\t10\t2\n", {"611": ONE}),
        ("count\tforce\tform\n4\tDEC\tS Verb\n2\tIMP\tVerb\n", {"": ONE}),
        ("611\tdec\tS Verb\t4\n611\timp\tVerb\t2.000E+00\n", {"611": ONE}),
        ("611\tDEC\tS Verb\n611\tEXCL\tVerb\n", "no force 'EXCL'"),
        ("611\tDEC\tS Verb\n611.0\tIMP\tVerb\n", "not an id"),
        ("611\tDEC\tS Verb\n584\tIMP\tVerb\n", "ids, languages or counts"),
        ("40\tDEC\tS Verb\n6\tIMP\tVerb\n", "ids, languages or counts"),
        ("611\tDEC\tS Verb\t4\t5\n611\tIMP\tVerb\t2\t3\n", "only be a count"),
    ],
)
def test_numbers_round_the_labs_rows(saved, colag, text, expected):
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            load_corpus(saved(text), colag)
    else:
        assert load_corpus(saved(text), colag) == expected


def test_the_labs_format_for_a_space_takes_counts_and_no_list_of_sentences(saved):
    space = load_space(saved("611\tDEC\tS Verb\t4\n611\tIMP\tVerb\t2\n"), format="colag")
    assert dict(zip(space.language(0), space.form_weights(0), strict=True)) == ONE
    with pytest.raises(InputError, match="list of sentences"):
        load_space(CASES / "colag-sentence-ids.txt", format="colag")


PRAAT = """File type = "ooTextFile"
Object class = "PairDistribution"

pairs: size = 2
pairs [1]:
    string1 = "|L L|"
    string2 = "[L1 L]" ! 3 speakers
    weight = 0.125
pairs [2]:
    string1 = "|L L|"
    string2 = "[L L1]"
    weight = 0
"""


@pytest.mark.parametrize(
    "text",
    [
        PRAAT,
        '"ooTextFile" "PairDistribution"\n1\n"|L L|" "[L1 L]" 0.125\n',
        "input\toutput\tweight\n|L-L|\t[L1-L]\t0.125\n",
        "UR,SR,p,HR,Trochee\n[L L],[L1 L],0.125,[(L1 L)],0\n,,,[(L1) L],1\n,[L L1],0,[(L L1)],1\n",
        "form,Probability\nL1 L,0.125\n",
    ],
)
def test_chances_of_outputs(saved, text):
    assert load_corpus(saved(text), load_space(STRESS)) == {"": {"L1 L": 0.125}}


@pytest.mark.parametrize(
    "space, text, line, words",
    [
        (STRESS, PRAAT.replace("size = 2", "size = 3"), 4, "3 pairs, but it has 2"),
        (STRESS, PRAAT.replace("weight = 0.125", ""), 6, "two quoted strings and a weight"),
        (STRESS, PRAAT.replace("PairDistribution", "OTGrammar"), 1, "not a PairDistribution"),
        (STRESS, "UR,SR,p,HR\n[L L],[L1 L],1,[(L1 L)]\n[L L],[L1 L],1,[(L1) L]\n", 3, "once or twice"),
        *[
            (STRESS, f"UR,SR,{columns}\n|L L|,[L1 L],1,0\n|L L|,[L L1],0,1\n", 1, "which candidates occur")
            for columns in ["FtBin,Iamb", "winner,FtBin", "FtBin,Weight", "Weight,FtBin"]
        ],
        (ORDERS, "7,S V\n7,S V O\n3,V S\n3,O V S\n", 1, "or the languages"),
        (ORDERS, "0,S V\n1,S V O\n", 1, "number the rows"),
        (ORDERS, "a,S V\nlanguage,form\na,V S\n", 2, "any total, heading"),
        (ORDERS, "Foo,3\nform,count\nS V,1\n", 1, "header is below"),
        (ORDERS, "form,wieght,frequncy\nS V,1,2\n", 1, "which column"),
        (ORDERS, "S V\t1\n" * 300 + "V S\t1\t4\n", 301, "more cells"),
    ],
)
def test_corpora_that_are_refused(saved, space, text, line, words):
    with pytest.raises(InputError, match=words) as caught:
        load_corpus(saved(text), load_space(space))
    assert caught.value.line == line


JUDGED = "yes,yes,O V S\nyes,yes,S V O\nno,yes,S V O\nno,yes,Adv S V\nno,no,O V S\n"


@pytest.mark.parametrize(
    "heading, more", [("grammatical?", ""), ("allowed", ""), ("Possible:", ""), ("geht", "yes,no,Adv S V\n")]
)
def test_judgements_are_no_parameter(saved, heading, more):
    with pytest.raises(InputError, match=f"{re.escape(repr(heading))} could hold remarks"):
        load_space(saved(f"v2,{heading},form\n{JUDGED}{more}"))


def test_a_parameter_called_weight(saved):
    path = saved("weight,edge,form\nqs,left,L H1\nqs,right,H1 L\nflat,left,L1 H\nflat,right,H L1\n")
    with pytest.raises(InputError, match="rename it") as caught:
        load_space(path)
    assert list(load_space(path, parameters=advice(caught.value)[0]).parameters) == ["weight", "edge"]


def test_a_column_of_utterances_can_be_called_notes(saved):
    rows = ",form\nJohn sleeps,S V\nJohn eats cake,S V O\n"
    with pytest.raises(InputError, match="count or notes"):
        load_corpus(saved("utterance" + rows), load_space(ORDERS))
    assert load_corpus(saved("notes" + rows), load_space(ORDERS)) == {"": {"S V": 1, "S V O": 1}}


def test_values_may_differ_in_a_category_alone(saved):
    rows = "movement,form\nV-to-T,S V Adv\nV-to-C,Adv V S\nnone,S Adv V\n"
    assert len(load_space(saved(rows))) == 3
    with pytest.raises(InputError, match="may be a slip"):
        load_space(saved(rows.replace("V-to-C", "V-ot-T")))
