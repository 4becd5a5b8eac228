from collections import defaultdict

import numpy as np
import pytest
from support import SHARED, needs_shared, run, run_json

from learnability.spaces import InputError, load_space
from learnability.spaces.builtin.colag import LANGUAGES

LAB = SHARED / "colag"


@pytest.fixture(scope="module")
def colag():
    return load_space("colag")


def rows(name):
    return [[cell.strip(' "') for cell in line.split("\t")] for line in (LAB / name).read_text().splitlines()]


def bits_of(space, g):
    return "".join(space.grammar(g).values())


def test_grammars_are_named_by_id_and_language(colag):
    assert bits_of(colag, colag.index("English")) == f"{611:013b}"
    assert all(int(bits_of(colag, g), 2) == int(n) for n, g in colag.names.items() if n.isdecimal())
    assert (len(colag), len(colag.forms), len(colag.classes)) == (3072, 48077, 2126)
    assert "Q O3[+WH] Aux S Verb P" in colag.language(colag.index("611"))
    assert run("prove", "colag", "--learner", "tla", "--target", "8191").exit_code == 2


@needs_shared
def test_the_patterns_are_the_labs(colag):
    assert sorted(colag.forms) == sorted(f"{force} {text}" for _, force, text in rows("COLAG_2011_sents.txt"))


@needs_shared
def test_every_relevance_string_is_the_labs(colag):
    ids = np.array([int(bits_of(colag, g), 2) for g in range(len(colag))])
    position = np.full(2**13, -1)
    position[ids] = np.arange(len(ids))
    generate, letters = colag.generators(), []
    for bit in 1 << np.arange(13)[::-1]:
        one, neighbour = ids & bit > 0, position[ids ^ bit]
        matters = (generate & ~generate[:, neighbour] & (neighbour >= 0)).any(axis=1)
        cases = [~generate[:, one].any(axis=1), ~generate[:, ~one].any(axis=1), matters]
        letters.append(np.select(cases, ["0", "1", "*"], "~"))
    strings = list(map("".join, zip(*letters, strict=True)))
    ours = {
        number: strings[colag.form_class[colag.form_index[f"{force} {text}"]]]
        for number, force, text in rows("COLAG_2011_sents.txt")
    }
    assert ours == dict(map(str.split, (LAB / "irrelevance-output.txt").read_text().splitlines()))


@needs_shared
@pytest.mark.parametrize("name, base", [("EngFrJapGerm.txt", 10), ("orig4.txt", 2)])
def test_the_four_languages_are_the_labs(colag, name, base):
    theirs = defaultdict(set)
    for grammar, force, text, *_ in rows(name):
        theirs[int(grammar, base)].add(f"{force} {text}")
    for space in (colag, load_space(LAB / name, format="colag")):
        assert {n: set(space.language(space.index(language))) for language, n in LANGUAGES.items()} == theirs
    fits = run_json("fit", "colag", LAB / name)["languages"]
    assert len(fits) == 4
    assert all(colag.grammar(colag.index(str(int(fit["language"], base)))) in fit["exact"] for fit in fits)


PAIRS = [
    (611, "DEC", "S Verb", 7),
    (611, "DEC", "S Verb", 7),
    (611, "Q", "Aux S Verb", 9),
    (584, "Q", "S Verb ka", 12),
]
FORMS = {
    "short": "{id}\t{force}\t{text}\n",
    "short, by bits": "{id:013b}\t{force:3}\t{text}\n",
    "quoted": '"{id:013b}"\t"{force}"\t"{text}"\t{id}\t{sentence}\t{tree}\r\n',
    "flat": '{id:013b}\t{force:3}\t{text:50}\t(CP, (C "x")){tree:20}\t{id:<5}\t{sentence:<5}\t{tree}\r\n',
    "ids": "{id}\t{sentence}\t{tree}\r\n",
}


def write_lab(folder, form):
    lines = [form.format(id=g, force=f, text=t, sentence=s, tree=k) for k, (g, f, t, s) in enumerate(PAIRS)]
    (folder / "lab.txt").write_text("".join(lines), newline="")
    return folder / "lab.txt"


@pytest.mark.parametrize("form", FORMS)
def test_each_of_the_labs_formats(tmp_path, form):
    (tmp_path / "COLAG_2011_sents.txt").write_text(
        "".join(f"{s}\t{f:3}\t{t:50}\n" for _, f, t, s in PAIRS[1:])
    )
    space = load_space(write_lab(tmp_path, FORMS[form]), format="colag")
    assert space.language(space.index("english")) == ["DEC S Verb", "Q Aux S Verb"]
    assert space.language(space.index("584")) == ["Q S Verb ka"]
    assert space.weights is None and bits_of(space, 0) == f"{584:013b}"


def test_ids_without_the_list_of_sentences(tmp_path, caplog):
    space = load_space(write_lab(tmp_path, FORMS["ids"]), format="colag")
    assert space.language(space.index("611")) == ["7", "9"] and "COLAG_2011_sents.txt" in caplog.text


@pytest.mark.parametrize(
    "text, line, words",
    [
        ("611\tDEC\tS Verb\n9000\tDEC\tS Verb\n", 2, "below 8,192"),
        ("611\tDEC\tS Verb\n\n611\tEXCL\tS Verb\n", 3, "not a force"),
        ("A title\nx611\tDEC\tS Verb\n611\tDEC\tS Verb\n", 2, "below 8,192"),
        ("611\t1\t1\n611\tx\t1\n", 2, "sentence id"),
        ("v2,form\nno,S V\n", 1, "Leave out --format"),
    ],
)
def test_faults_in_the_labs_files(tmp_path, text, line, words):
    (tmp_path / "lab.txt").write_text(text)
    with pytest.raises(InputError, match=words) as caught:
        load_space(tmp_path / "lab.txt", format="colag")
    assert caught.value.line == line


def test_a_lab_file_without_the_format_suggests_it(tmp_path):
    assert "--format colag" in run("describe", write_lab(tmp_path, FORMS["short"])).stderr
