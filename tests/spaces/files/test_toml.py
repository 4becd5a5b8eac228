from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import run

from learnability.spaces import InputError
from learnability.spaces.files.toml import read_toml

SPACE = "Tête,form\nDébut,é V\nfin,V é\n"
DESIGN = """\
[[step]]
name = "où?"
[[step.branch]]
seen = "é V"
set = { "Tête" = "Début" }
[[step.branch]]
seen = "V é"
set = { "Tête" = "fin" }
"""
CLAIMS = '[[claim]]\nname = "été"\nspace = "space.csv"\ndesign = "cues.toml"\nexpect = "proved"\n'
SAVED = {
    "clean": str.encode,
    "Windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "decomposed": lambda text: normalize("NFD", text).encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "capitals": lambda text: (
        text.replace("step.branch", "Step.Branch", 1)
        .replace("[claim", "[CLAIM")
        .replace("seen", "Seen")
        .replace('expect = "proved', 'Expect = "Proved')
        .replace("fin", "FIN")
        .encode()
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_designs_and_claims_as_people_save_them(tmp_path, way):
    (tmp_path / "space.csv").write_bytes(SPACE.encode())
    (tmp_path / "cues.toml").write_bytes(SAVED[way](DESIGN))
    (tmp_path / "claims.toml").write_bytes(SAVED[way](CLAIMS))
    result = run("check", tmp_path)
    assert result.exit_code == 0 and "été" in result.stdout


@pytest.mark.parametrize(
    "line, words",
    [
        ("name = “a”", "straight quotes"),
        ("```toml", "backticks"),
        (r'space = "C:\Users\me.csv"', "with /"),
        ("epsilon = 0,5", "decimal point"),
        ("thorough = True", "lower case"),
        ("My claims", "with #"),
        ("learner = tla", "quotes round"),
        ('set = { null subject = "no" }', "spaces or accents"),
        ('set = { v2 = "no", tête = "fin" }', "spaces or accents"),
        ('set = { v2: "no" }', "without a colon"),
        ("[claim]", "double brackets"),
        ('Kind = "b"', "given twice"),
    ],
)
def test_a_fault_names_its_line_and_cause(tmp_path, line, words):
    (tmp_path / "c.toml").write_text(f'[[claim]]\nkind = "a"\n{line}\n', encoding="utf-8")
    with pytest.raises(InputError, match=words) as caught:
        read_toml(tmp_path / "c.toml")
    assert caught.value.line in ((2, 3) if "twice" in words else (3,))


def test_places_have_lines(tmp_path):
    (tmp_path / "d.toml").write_text(DESIGN * 2, encoding="utf-8")
    places = [("step", 1), ("step", 0, "branch", 1, "set", "x"), ("step", 1, "branch", 1, "seen"), ("none",)]
    assert list(map(read_toml(tmp_path / "d.toml").line, places)) == [9, 8, 15, 1]


@given(st.text("[]{}=.,\"'a1 \n\\#", max_size=20) | st.text(max_size=10))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "any.toml").write_bytes(f"[[claim]]\n{text}".encode())
    try:
        assert "claim" in read_toml(path).data
    except InputError as error:
        assert error.file == path
