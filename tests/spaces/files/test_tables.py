import csv
import datetime
import os
import re
import zipfile
from unicodedata import normalize

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, needs_shared, run

from learnability.spaces import InputError, LimitError, Space, limits, load_space
from learnability.spaces.files.sheet_writer import write_rows
from learnability.spaces.files.table import read_table
from learnability.spaces.files.table_writer import write_table
from learnability.spaces.files.text import read_text
from learnability.verify.strategies import spaces

CLEAN = "v2,tête,form,weight\n+V2,01,S V,1.5\n+V2,01,é V S,1200.25\n-V2,NA,S V,2\n-V2,2,V S,0.25\n"
LANGUAGES = {
    ("+V2", "01"): {"S V": 1.5, "é V S": 1200.25},
    ("-V2", "NA"): {"S V": 2},
    ("-V2", "2"): {"V S": 0.25},
}
SEMICOLONS = CLEAN.replace(",", ";")
HEADER, BODY = CLEAN.split("\n", 1)


def languages(space):
    return {
        tuple(space.grammar(g).values()): dict(zip(space.language(g), space.form_weights(g), strict=True))
        for g in range(len(space))
    }


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_space(tmp_path / "t.csv", **options)

    return read


SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "decomposed": normalize("NFD", CLEAN),
    "title": "Word order, form\n,,,\n\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("S V", "S \u00a0V\u200b"),
    "quotes and spaces": "".join('"' + '" , "'.join(line.split(",")) + '"\n' for line in CLEAN.splitlines()),
    "capitals": CLEAN.replace("form,weight", "FORM,Weight").replace("+V2,01,é", "+v2,01,é"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "a repeated row": CLEAN.replace("S V,2\n", "S V,0.5\n-V2,NA,S  V,1.5\n"),
    "two files joined": CLEAN.replace("-V2,NA", HEADER + "\n-V2,NA"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "pandas index": f",{HEADER}\n" + "".join(f"{k},{row}\n" for k, row in enumerate(BODY.splitlines())),
    "notes": HEADER + ",Notes\n" + BODY.replace("1.5", "1.5,check this"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it(read, way):
    space = read(SAVED[way])
    assert list(space.parameters) == ["v2", "tête"] and languages(space) == LANGUAGES


FAULTS = [
    ("a,form\nx,S\n\n,,\n,V\n", 5, "a is empty"),
    ('title\n\na,form\n"x\ny",S\nx,\n', 6, "form is empty"),
    ("a,form\nyes,S\nyes,O\nYes,V\n", 4, "look like one value"),
    ("a,form\n-V2,S\n−V2,V\n", 3, "look like one value"),
    ("a,form\nx,S\n#NAME?,V\n", 3, "a spreadsheet has turned"),
    ("a,form\nx,S\ny,V\x1b\n", 3, "control character"),
    ("a,form,weight\nx,S,1\nx,V,0,5\n", 3, "more cells"),
    ("a;form;weight\nx;S;3\nx;V;1,200\n", 3, "could be 1200 or 1.2"),
    ("a;form;weight\nx;S;3\nx;V;1.200\n", 3, "could be 1.2 or 1200"),
    ("a\tform\tweight\nx\tS\t3\nx\tV\t1.200\n", 3, "could be 1.2 or 1200"),
    ("a\tform\tweight\nx\tS\t0,5\nx\tV\t1.125\n", 3, "could be 1.125 or 1125"),
    *[(f"a,form,weight\nx,S,1\nx,V,{w}\n", 3, "positive") for w in ("0", "-1", "1e999")],
    *[(f"a,form,weight\nx,S,1\nx,V,{w}\n", 3, "not a number") for w in ("nan", "1_0", "many")],
    ("a,form,weight\nx,S,1\nx,V,\n", 3, "weight is empty"),
    ('a,form\nx,V\ny,"S V, S V O"\n', 3, "several forms"),
    ('a,form\nx,V\ny,"S V\nS V O"\n', 3, "several forms"),
    ("a,form\nx,S\n#x,O\ny,V\n", 3, "look like one value"),
    ("Language,a,form\nEnglish,x,S\nItalian,x,V\n", 1, "could hold labels"),
    ("a,form,Frequency\nx,S,3\nx,V,4\n", 1, "could hold weights"),
    ("row,a,form\n1,x,S\n2,x,V\n3,y,S\n4,y,O\n5,y,V\n", 1, "'row' has another value for each grammar"),
    ('a,form\nx,"S\ny,V\n', 2, "quotation mark"),
    ('a,form\nx,"S\ny,V"\n', 2, "quotation mark"),
    ('a\tform\nx\t"ta ta "ta\n', 2, "quotation mark"),
    ("a,A,form\nx,y,S\n", 1, "two columns"),
    (",a,form\n7,x,S\n3,x,V\n", 1, "column 1 has no name"),
    ("form\nS\n", 1, "no parameter"),
    ("a,sentence\nx,S\n", 1, "no column is called 'form'"),
    ("a,form\n", 1, "no rows"),
    ("\n \n", None, "empty"),
    (b"\xd0\xcf\x11\xe0....", None, "old .xls"),
    (b"PK\x03\x04....", None, "not a readable xlsx"),
]


@pytest.mark.parametrize("content, line, words", FAULTS)
def test_a_fault_names_its_line(read, content, line, words):
    with pytest.raises(InputError, match=words) as caught:
        read(content)
    assert (caught.value.file.name, caught.value.line) == ("t.csv", line)


def test_other_weights_settle_a_doubtful_one(read):
    assert languages(read("a;form;weight\nx;S;0,5\nx;V;1,200\n")) == {("x",): {"S": 0.5, "V": 1.2}}
    assert languages(read('a,form,weight\nx,S,"1,000.5"\nx,V,"1,200"\n')) == {
        ("x",): {"S": 1000.5, "V": 1200}
    }
    assert languages(read("a,form,weight\nx,S,3\nx,V,1.200\n")) == {("x",): {"S": 3, "V": 1.2}}


def test_tokens_keep_their_case_and_a_repeat_counts_once(read):
    space = read("a,form\nx,S v\nx,S V\nx,S V\n", parameters="a,form")
    assert space.forms == ("S V", "S v") and space.weights is None


def test_merged_spellings_are_announced(read, caplog):
    assert read("a,form\nYes,S\nyes,V\nyes,O\nno,S\n").parameters == {"a": ("yes", "no")}
    assert "'Yes' is read as 'yes'" in caplog.text


@pytest.mark.parametrize(
    "word, page",
    [
        ("tête", "cp1252"),
        ("é", "cp1252"),
        ("tęte", "cp1250"),
        ("глагол", "cp1251"),
        ("όχι", "cp1253"),
        ("ファイル", "cp932"),
        ("動詞", "big5"),
        ("Präfix", "mac-roman"),
    ],
)
@pytest.mark.parametrize("end", ["", "\r\n"])
def test_a_code_page_is_found_or_named(read, word, page, end):
    text = f"a,form\r\nx,S\r\nx,{word}{end}"
    if page in ("cp1252", "cp932"):
        assert set(read(text.encode(page)).forms) == {"S", word}
    for saved_as in (page, "utf-8", "utf-16"):  # the option reaches every file of a command
        assert set(read(text.encode(saved_as), encoding=page).forms) == {"S", word}


@pytest.mark.parametrize(
    "name, words", [("utf-8", "line 2: this is not utf-8"), ("klingon", "unknown"), ("hex", "unknown")]
)
def test_a_wrong_encoding(read, name, words):
    with pytest.raises(InputError, match=words):
        read("a,form\nx,głowa\n".encode("cp1250"), encoding=name)


def test_examples_are_no_parameter(read):
    assert list(read("a,form,Example\nx,S V,she runs\nx,V,run\n").parameters) == ["a"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@given(st.text("ˈˌːʃʒŋθðəɪ˥˩ʰ\u0303\u0325σμ±−é中 ,\n[]aS"))
def test_utf8_is_never_taken_for_anything_else(folder, text):
    (folder / "ipa.txt").write_bytes(text.encode())
    assert read_text(folder / "ipa.txt") == text


def test_an_accent_far_down_a_large_file_is_seen(folder):
    text = "plain\n" * 400_000 + "tête\n"
    for encoding in ("utf-8", "cp1252"):
        (folder / "late.txt").write_bytes(text.encode(encoding))
        assert read_text(folder / "late.txt") == text


@given(st.binary(max_size=40), st.sampled_from([b"", b"a,form\n", b"a;form;weight\nx;S;", b"\xff\xfe"]))
def test_any_bytes_are_read_or_refused(folder, tail, start):
    (folder / "any.csv").write_bytes(start + tail)
    try:
        assert len(read_table(folder / "any.csv"))
    except InputError as error:
        assert error.file == folder / "any.csv"


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")
def test_a_table_may_come_through_a_pipe():
    out, into = os.pipe()
    os.write(into, CLEAN.encode())
    os.close(into)
    assert languages(load_space(f"/dev/fd/{out}")) == LANGUAGES
    os.close(out)


@needs_shared
def test_the_thesis_table_is_the_built_in():
    assert load_space(SHARED / "thesis" / "table-3.9.2.csv") == load_space("gibson-wexler")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook_as_excel_keeps_it(tmp_path):
    rows = [["My space"], [], [None, "v2", "n", "form", "weight"]]
    rows += [
        [None, "=+V2", 1, "S V", 1.125],
        [],
        [None, "=-V2", 2.0, "V S", "0,5"],
        [None, True, "NA", "V", 3],
    ]
    book = workbook(tmp_path / "t.xlsx", about=[["Collected in 1996"]], data=rows)
    book["data"]["C4"].number_format = "00"
    book.save(tmp_path / "t.xlsx")
    found = languages(load_space(tmp_path / "t.xlsx", parameters="v2=+V2/-V2/TRUE,n"))
    assert found == {("+V2", "01"): {"S V": 1.125}, ("-V2", "2"): {"V S": 0.5}, ("TRUE", "NA"): {"V": 3}}


def test_a_formula_gives_its_saved_result(tmp_path):
    workbook(tmp_path / "a.xlsx", data=[["a", "form", "weight"], ["x", "S", 1], ["x", "V", "=1+2"]])
    with pytest.raises(InputError, match=r"line 3: .* C3 has no saved result"):
        read_table(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(b"</f><v ?(/>|></v>)", b"</f><v>3</v>", old.read(name)))
    assert languages(read_table(tmp_path / "b.xlsx")) == {("x",): {"S": 1, "V": 3}}


def test_faults_in_workbooks(tmp_path, monkeypatch):
    path, table = tmp_path / "t.xlsx", [["a", "form"], ["x", "S"]]
    workbook(path, data=[*table, [], [datetime.date(2020, 1, 2), "V"]])
    with pytest.raises(InputError, match="line 4: a spreadsheet has turned"):
        read_table(path)
    workbook(path, old=table, new=table)
    with pytest.raises(InputError, match="'old' and 'new'"):
        read_table(path)
    monkeypatch.setitem(limits.LIMITS, "bytes in a file", path.stat().st_size)
    with pytest.raises(LimitError, match="unpacked"):
        read_table(path)


AWKWARD = [
    "=1+1",
    "+V2",
    "-V2",
    "@x",
    "'=x",
    "''+x",
    "'ta",
    "a;=b",
    'say "a" , b',
    '"',
    "01",
    "NA",
    "ʃ",
    "form",
]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".XLSX"])
def test_awkward_text_never_runs_and_reads_back(tmp_path, suffix):
    space = Space.from_rule({"=p": AWKWARD}, lambda g: {g["=p"]: 0.1 + 0.2, "-a " + g["=p"]: 1e-9})
    write_table(space, path := tmp_path / f"t{suffix}")
    assert read_table(path, declared={"=p": AWKWARD, "form": []}) == space
    if suffix == ".XLSX":
        assert {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row} == {"s", "n"}
        return
    for separator in ({".csv": ",", ".tsv": "\t"}[suffix], ";"):
        rows = csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_weight_with_three_decimals_reads_back(tmp_path, suffix):
    space = Space.from_rule({"p": ["a"]}, lambda g: {"S": 1.125, "V": 200.375})
    write_table(space, path := tmp_path / f"t{suffix}")
    assert read_table(path) == space


@given(spaces(), st.sampled_from([".csv", ".tsv", ".xlsx"]))
def test_any_space_reads_back(folder, space, suffix):
    write_table(space, folder / f"t{suffix}")
    assert read_table(folder / f"t{suffix}") == space


@given(st.lists(st.text("a=+'\";, \\é#", min_size=1).filter(str.strip), min_size=2, max_size=2))
def test_any_text_reads_back(folder, texts):
    space = Space.from_rule({"p": texts[:1]}, lambda g: texts)
    for suffix in (".csv", ".tsv"):
        write_table(space, folder / f"t{suffix}")
        assert read_table(folder / f"t{suffix}", declared={"form": []}) == space


@pytest.mark.parametrize(
    "parameters, form",
    [
        ({"Weight": ["a"]}, "S"),
        ({"id": ["a"], "p": ["b"]}, "S"),
        ({"p": ["L", "l"]}, "S"),
        ({"p": ["a"]}, "S\u200bV"),
    ],
)
def test_what_would_not_read_back_is_not_written(tmp_path, parameters, form):
    with pytest.raises(InputError):
        write_table(Space.from_rule(parameters, lambda g: [form]), tmp_path / "t.csv")
    assert not list(tmp_path.iterdir())


def test_an_export_says_when_its_forms_are_to_be_taken_as_typed(tmp_path, caplog):
    write_table(space := Space.from_rule({"p": ["a", "b"]}, lambda g: ["S, V"]), tmp_path / "t.csv")
    assert "--parameters p,form." in caplog.text
    assert load_space(tmp_path / "t.csv", parameters="p,form") == space


def test_rows_keep_their_numbers(tmp_path):
    write_rows(tmp_path / "r.csv", ["a", "b", "c"], [["-1", -1.5, None]])
    assert (tmp_path / "r.csv").read_bytes() == b"a,b,c\r\n'-1,-1.5,\r\n"
    write_rows(tmp_path / "r.xlsx", ["a", "b", "c"], [["-1", -1.5, 2]])
    assert list(openpyxl.load_workbook(tmp_path / "r.xlsx").active.values)[1] == ("-1", -1.5, 2)
    assert run("export", "gibson-wexler", "-o", tmp_path / "r.xls").exit_code == 2
