import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, needs_shared, run, run_json

from learnability.spaces import InputError, Space, load_space
from learnability.spaces.files.corpus import load_corpus
from learnability.spaces.files.sheet_writer import write_rows
from learnability.spaces.files.weights import reweighted
from learnability.verify import acquire, fit, markov, trace
from learnability.verify.strategies import spaces

ORDERS, STRESS = "gibson-wexler", "stress-two-level:syllables=3"
COUNTS = {"": {"S V": 2, "S V O": 1}}
TWO = {"a": {"S V": 2, "S V O": 1}, "b": {"S V": 3}}
WORDS = {"x": {"L1 L": 1, "L H1": 1}, "H": {"L L1": 1, "L2 H1": 1}}
CODES = ["hr", "sr", "ur"]
LAYOUTS = [
    (ORDERS, "S V\nS V O\n\n S  V \n", COUNTS),
    (ORDERS, "Forms\nS V\nS V O\nS V\n", COUNTS),
    (ORDERS, "Notes from the field\n\nS V\nS V O\nS V\n", COUNTS),
    (ORDERS, '"S V",\n"S V O",\n"S V",\n', COUNTS),
    (ORDERS, "S V\t2\nS V O\t1\nV S\t0\n", COUNTS),
    (ORDERS, "2;S V\n1,0;S V O\n", COUNTS),
    (ORDERS, "      2 S V\n      1 S V O\n", COUNTS),
    (ORDERS, "S V 2\nS V O 1\n", COUNTS),
    (ORDERS, "A title\nFrequency,Sentence,gloss\n2,S V,he sleeps\n1,S V O,\n3,Total,\n", COUNTS),
    (ORDERS, "form,count\nS V,2\nS V O,1\nGrand Total,3\n", COUNTS),
    (ORDERS, ",form\n0,S V\n1,S V O\n2,S V\n", COUNTS),
    (ORDERS, "Unnamed: 0,form,count\n7,S V,2\n3,S V O,1\n", COUNTS),
    (ORDERS, '"","form","a","b"\n"1","S V",2,3\n"2","S V O",1,0\n', TWO),
    (ORDERS, "id,form,count\n#1,S V,2\n#2,S V O,1\n", COUNTS),
    *[(ORDERS, f"form,a,{code}\nS V,2,3\nS V O,1,\n", {"a": TWO["a"], code: TWO["b"]}) for code in CODES],
    *[(ORDERS, f"en,{code}\nS V,V S\n", {"en": {"S V": 1}, code: {"V S": 1}}) for code in CODES],
    (STRESS, "UR,SR,p,FtBin,Weight\n|L L|,[L1 L],1,0,1\n|L L|,[L L1],0,1,2\n", {"": {"L1 L": 1}}),
    (STRESS, "UR,SR,prob,FtBin,Iamb\n|L L|,[L1 L],1,0,1\n|L L|,[L L1],0,1,0\n", {"": {"L1 L": 1}}),
    (STRESS, "input,output,frequency,FtBin\n|L L|,[L1 L],1,0\n,[L L1],,1\n", {"": {"L1 L": 1}}),
    (ORDERS, "order,count\nS V,2\nS V O,1\n", COUNTS),
    (ORDERS, "form\nFoo V\nS V\n", {"": {"Foo V": 1, "S V": 1}}),
    (ORDERS, "Foo V,4\nS V,1\n", {"": {"Foo V": 4, "S V": 1}}),
    (ORDERS, "language,form,count\nHopi,S V,2\nhopi,S V O,1\n", {"Hopi": TWO["a"]}),
    (ORDERS, "a\tS V\t2\nb\tS V\t3\na\tS V O\t1\n", TWO),
    (ORDERS, "form,a,b\nS V,2,3\nS V O,1,\n", TWO),
    (ORDERS, "a,b\nS V,S V\nS V,S V\nS V O,S V\n", TWO),
    (ORDERS, "a,b\nFoo V,Foo V\nS V,S V\n", {name: {"Foo V": 1, "S V": 1} for name in "ab"}),
    (ORDERS, "no.,form,a,b,total\n1,S V,2,3,5\n2,S V O,1,0,1\n", TWO),
    (ORDERS, "form,count\nS V,1\nV S,2\nS V O,3\n", {"": {"S V": 1, "V S": 2, "S V O": 3}}),
    (ORDERS, "S V\t1.200\nV S\t0.5\n", {"": {"S V": 1.2, "V S": 0.5}}),
    (STRESS, "[L1 L]\n/(L H1)/\nL0.L1\nL2H1\n", {"": {**WORDS["x"], **WORDS["H"]}}),
    ("stress-one-level:syllables=3", "L1 L2 L2\n", {"": {"L1 L2 L2": 1}}),
    (STRESS, "UR,x,H\n[L L],[L1 L],[L L1]\n[L H],[L H1],[L2 H1]\n", WORDS),
    (STRESS, ",x,H\n[L L],[L1 L],[L L1]\n[L H],[L H1],\n[L H],,[L2 H1]\n", WORDS),
    (STRESS, "x\t[L L]\t[L1 L]\nx\t[L H]\t[L H1]\nH\t[L L]\t[L L1]\nH\t[L H]\t[L2 H1]\n", WORDS),
    (STRESS, "[L1 L]\t[L L]\tx\n[L H1]\t[L H]\tx\n[L L1]\t[L L]\tH\n[L2 H1]\t[L H]\tH\n", WORDS),
    (STRESS, "word,stress\nkata,[L1 L]\nkataa,[L H1]\n", {"": WORDS["x"]}),
    (STRESS, "UR,x,flat\n[L L],[L1 L],[L L]\n", {"x": {"L1 L": 1}, "flat": {"L L": 1}}),
]


@pytest.mark.parametrize("space, text, expected", LAYOUTS)
def test_each_layout(saved, space, text, expected):
    assert load_corpus(saved(text), load_space(space)) == expected


LONG = pd.DataFrame({"language": [*"aab"], "form": ["S V", "S V O", "S V"], "count": [2, 1, 3]})
HEARD = pd.Series(["S V", "S V O", "S V"])


@pytest.mark.parametrize(
    "frame, expected",
    [
        (LONG, TWO),
        (LONG.groupby(["language", "form"])["count"].sum(), TWO),
        (LONG.pivot(index="form", columns="language", values="count"), TWO),
        (LONG[["form", "count"]][:2], COUNTS),
        (pd.DataFrame([["S V", 2], ["S V O", 1]]), COUNTS),
        *[(frame, COUNTS) for frame in (HEARD, HEARD.value_counts(), HEARD.to_frame())],
        (pd.Series({"S V": 1.125}), {"": {"S V": 1.125}}),
    ],
)
def test_pandas_tables_are_read_as_files_are(frame, expected):
    assert load_corpus(frame, load_space(ORDERS)) == expected


def test_each_argument_that_takes_forms_reads_or_refuses_a_pandas_table():
    frame, counts = pd.DataFrame({"form": ["S V", "V"], "count": [9, 1]}), {"S V": 9, "V": 1}
    assert markov(drop(), "tla", target="drop=yes", weights=frame).targets[0].inputs == pytest.approx(5)
    first, second = (acquire(drop(), "tla", inputs=3, corpus=corpus) for corpus in (frame, counts))
    assert first.generations == second.generations
    for call in [
        lambda: fit(drop(), frame[:0]),
        lambda: markov(drop(), "tla", unheard=frame["form"]),
        lambda: acquire(drop(), "tla", inputs=3, speakers=frame),
        lambda: trace(drop(), "tla", target="drop=yes", forms=frame, noise=0.1),
    ]:
        with pytest.raises(InputError):
            call()


def test_a_corpus_in_a_workbook(tmp_path):
    write_rows(tmp_path / "c.xlsx", ["form", "a", "b"], [["S V", 2, 3], ["S V O", 1, None]])
    assert load_corpus(tmp_path / "c.xlsx", load_space(ORDERS)) == TWO


def test_a_count_that_a_workbook_holds_as_text_may_have_thousands(tmp_path):
    write_rows(tmp_path / "c.xlsx", ["form", "count"], [["S V", 3], ["S V O", "4.500"]])
    with pytest.raises(InputError, match=r"line 3: .* 4.5 or 4500"):
        load_corpus(tmp_path / "c.xlsx", load_space(ORDERS))


def test_a_token_that_is_a_number_is_not_a_count(saved):
    space = Space.from_rule({"p": ["a"]}, lambda g: ["x 1", "x 2"])
    assert load_corpus(saved("x 1\nx 2\n"), space) == {"": {"x 1": 1, "x 2": 1}}


@pytest.mark.parametrize(
    "text, line, words",
    [
        ("form,count\nS V,2\nV S,-1\n", 3, "positive"),
        ("form,count\nS V,2\nV S,\n", 3, "count is empty"),
        ("S V,2\nS V O\n", 2, "count is empty"),
        ("form,length\nS V,2\nS V O,3\n", 2, "'length' holds"),
        ("order,how often\nS V,2\nS V O,1\n", 2, "call it language or count"),
        ("17,S V\n23,S V O\n40,O V S\n", 1, "number the rows"),
        ("17 S V\n23 S V O\n40 O V S\n", 1, "number the rows"),
        ("Italian\nS V\n", 1, "any total, heading, title"),
        ("S V\n# S V O\n", 2, "no token '#'"),
        *[(f"form,count\nS V,1\n{form},2\n", 3, "placeholder") for form in ["-", "n/a", "none"]],
        *[
            (f"form\nS V\n{form}\n", 3, "Remove the mark")
            for form in ["[S V]", "S V (rare)", "S V / V", "S V/O"]
        ],
        ("1. S V O\n2. S V\n", 1, "no token '1.'"),
        ("S V O 12\nS V\n", 1, "a number, a remark"),
        ("form\nS V\n*V S\n", 3, "Remove the mark"),
        ("form,count\nS V,1\nS V O.,2\n", 3, "Remove the mark"),
        ("count\n12\n7\n", 1, "any total, heading, title"),
        ("form,count\nS V,2\n,1\n", 3, "form is empty"),
        ("S V,0,5\nV S,1,5\n", 1, "which column"),
        ("a,A\nS V,V S\n", 1, "which column"),
        ("1,S V\n2,S V O\n3,O V S\n", 1, "number the rows"),
        ("1 S V\n2 S V O\n3 O V S\n", 1, "number the rows"),
        ("1,S V\n1,S V O\n2,O V S\n", 1, "or the languages"),
        (",form\n7,S V\n3,S V O\n", 2, "column 1 holds.* or id"),
        (",form,count\n1,S V,2\n1,S V O,3\n2,V S,1\n", 2, "column 1 holds"),
        *[(f"form,count\n{row},8\nS V,5\nV S,3\n", 2, "any total") for row in ["Total", "Gesamt", "Other"]],
        ("language,form,count\na,S V,5\na,Total,5\nb,V S,3\n", 3, "any total"),
        ("form\nS V\nS v O\n", 3, "slip for 'V'"),
        ("form,a,b,All\nS V,5,0,5\nV S,0,3,3\n", 1, "'All' may hold the sum"),
        ("form,a,b,ab,c\nS V,5,0,5,1\nV S,0,3,3,7\n", 1, "'ab' may hold the sum"),
        ("form,a,b,m\nS V,5,0,2.5\nV S,0,3,1.5\n", 1, "'m' may hold a summary"),
        ("form,a,b,r\nS V,5,3,1.67\nV S,1,3,0.33\n", 1, "'r' may hold shares"),
        ("form,a,b,pc\nS V,1,0,33\nV S,2,3,67\n", 1, "'pc' may hold shares"),
        ("form,size,a,b\nS V,2,5,0\nS V O,3,0,9\n", 1, "'size' may hold the lengths"),
        ("form,a,b,X\nS V,5,0,1\nS V O,0,9,2\nV S,1,1,3\n", 1, "'X' may hold numbers or ranks"),
        ("X,form,a,b\n1,S V,5,0\n2,S V O,0,9\n", 1, "'X' may number the rows"),
        ("form,months,slips\nS V,24,0\nS V,30,1\n", 1, "several rows"),
        ("candidate,Align,Stay\nS V,1,0\nV S,0,1\n", 1, "head the forms form"),
        ("form,en,de,id\nS V,5,3,0\nV S,0,0,4\n", 1, "'id' looks like those"),
        ("en,id\nS V,S V\nS V O,V S\n", 1, "'id' looks like those"),
        ("w1,w2,w3\nS,V,O\nAdv,S,V\n", 1, "one token"),
        ("grammatical,ungrammatical\nS V,V S\n", 1, "which column"),
        *[(f"form\nS V\n{form}\n", 3, "a number, a remark") for form in ["S V 3", "S V or V S", "S V 0O"]],
        ("form\nS V\nS VO\n", 3, "slip for 'S V O'"),
        *[
            (f"language,form\na,S V\nb,V S\n{x},S V O\n", 4, "stand for others")
            for x in ["-", "a/b", "Total"]
        ],
        ("language,form\nEnglish,S V\nEnglsh,V S\nEnglish,S V O\n", 3, "slip for 'English'"),
        ("S V,y\nV S,n\nS V O,y\n", 1, "column 2 holds"),
        ("form,total,percent\nS V,10,50\nV S,10,0\n", 1, "which column"),
        ("form,a,b\nS V,30,2\nV S,1,200,\n", 3, "split a number"),
        ("form,,a\nS V,30,2\nV S,1,7\n", 1, "which column"),
        ("a,b,count\nS V,V S,3\n", 1, "which column"),
        ("UR,SR\nS V,V S\n", 1, "which column"),
        ("form,sentence\nS V,V S\n", 1, "'sentence' looks like those"),
        ("id,form\n1,S V\n#2,V S\n", 3, "commented out"),
        ("language,form\na,S V\n// b,V S\n", 3, "commented out"),
        ("form,count,notes\nS V,30\nV S,1,200\n", 3, "split a number"),
        ("english,S V,3\ngerman,O V S,4\n", 1, "column 1 holds"),
        ("form,grammatical\nS V,yes\nV S,no\n", 2, "'grammatical' holds"),
        ("S V,ok\nS V O,ok\nV S,*\n", 1, "column 2 holds"),
        ("a,b\nS V,foo\nS V O,bar\n", 2, "'b' holds"),
        ("S V\t35\nV S\t1.200\n", 2, "1.2 or 1200"),
        ("S V,35\nV S,1.200\n", 2, "1.2 or 1200"),
        ("form,count\nS V,0\n", None, "add up to nothing"),
        ("form\n", 1, "no rows"),
    ],
)
def test_a_fault_names_its_line(saved, text, line, words):
    with pytest.raises(InputError, match=words) as caught:
        load_corpus(saved(text), load_space(ORDERS))
    assert (caught.value.file.name, caught.value.line) == ("t.csv", line)


@given(
    st.text('SVO12,;\t\n" .', max_size=30) | st.text(max_size=10),
    st.sampled_from(["", "form,count\n", "S V\n"]),
)
def test_any_text_is_read_or_refused(tmp_path_factory, text, start):
    (path := tmp_path_factory.getbasetemp() / "any.txt").write_bytes((start + text).encode())
    try:
        assert all(load_corpus(path, load_space(ORDERS)).values())
    except InputError as error:
        assert error.file == path


def check_against_brute_force(space, counts):
    (found,) = fit(space, counts, jobs=1).languages
    languages = [(space.grammar(g), set(space.language(g))) for g in range(len(space))]
    assert found.grammars == [g for g, forms in languages if forms >= counts.keys()]
    assert found.exact == [g for g, forms in languages if forms == counts.keys()]
    if found.grammars:
        assert not found.best and not found.conflict
        return
    scores = [sum(counts[form] for form in forms & counts.keys()) for _, forms in languages]
    best = [
        (g, counts.keys() - forms)
        for (g, forms), s in zip(languages, scores, strict=True)
        if s == max(scores)
    ]
    listed = [(g, set(near.missed)) for near in found.best for g in near.grammars]
    assert len(listed) == len(best) and all(pair in listed for pair in best)
    assert found.best[0].coverage == pytest.approx(max(scores) / sum(counts.values()))

    def generated(subset):
        return any(forms.issuperset(subset) for _, forms in languages)

    assert counts.keys() >= set(found.conflict) and not generated(found.conflict)
    assert all(map(generated, combinations(counts, len(found.conflict) - 1)))
    assert found.conflict_at_least == len(found.conflict)


@given(spaces(), st.data())
def test_fit_agrees_with_brute_force(space, data):
    forms = st.sampled_from([*space.forms, " ".join([space.forms[0]] * 9)])
    check_against_brute_force(space, data.draw(st.dictionaries(forms, st.integers(1, 4), min_size=1)))


def dense_space(seed):
    """Most grammars generate most forms, so conflicts are large, and a greedy one is often too large."""
    member = np.random.default_rng(seed).random((60, 13)) < 0.65
    rule = lambda g: ["all", *(f"f{f}" for f in np.flatnonzero(member[int(g["p"])]))]  # noqa: E731
    return Space.from_rule({"p": list(map(str, range(60)))}, rule)


def test_large_conflicts_are_smallest_unless_the_budget_ends():
    beaten = 0
    for space in map(dense_space, range(15)):
        check_against_brute_force(space, dict.fromkeys(space.forms, 1))
        exact, hurried = (fit(space, space.forms, budget=b).languages[0] for b in (60, 1e-9))
        beaten += len(hurried.conflict) > len(exact.conflict)
        assert hurried.grammars or (hurried.conflict_at_least == 2 and "smallest" not in str(hurried))
    assert beaten


def test_the_command(saved):
    assert run("fit", ORDERS, saved("S V O\nAdv S V\n")).exit_code == 0
    result = run("fit", ORDERS, saved("S V O\t5\nS O V\t1\nS V\t2\n"), "--json")
    (language,) = json.loads(result.stdout)["languages"]
    assert (result.exit_code, language["conflict"]) == (1, ["S O V", "S V O"])
    assert [(near["missed"], near["coverage"]) for near in language["best"]] == [(["S O V"], 7 / 8)]
    both = saved("a,b\nS V O,S V O\nS V,Neg V\n")
    assert "1 of 2 languages" in run("fit", ORDERS, both).stdout
    assert "never uses these tokens: Neg" in run("fit", ORDERS, both, "--language", "B").stdout
    assert run("fit", ORDERS, both, "--language", "c").exit_code == 2


def test_reasons_outside_the_grammars_are_named():
    too_long = str(fit(STRESS, ["[L1 L]", "[L1 L L L]"]))
    assert "syllables=4" in too_long and "1 more language would fit" in too_long
    one_level = "stress-one-level:syllables=3"
    assert "--any-stress" in str(fit(one_level, ["[L1 L L2]"]))
    assert fit(one_level, ["[L1 L L2]"], any_stress=True).verdict == "found"


@pytest.mark.parametrize(
    "observed",
    [
        [],
        [3],
        {"S V": -1},
        {"S V": "2"},
        {"S V": 0},
        [" "],
        ["S V O."],
        ["s v o"],
        ["S V", "Total"],
        ["S V\nV S"],
    ],
)
def test_bad_observations(observed):
    with pytest.raises(InputError):
        fit(ORDERS, observed)


@needs_shared
@pytest.mark.parametrize("name, languages", [("fsa_winners.csv", 61), ("tesar_smolensky_124.tsv", 124)])
def test_attested_stress(name, languages):
    lines = (SHARED / "stress" / name).read_text().replace("[", "").replace("]", "").splitlines()
    if name.endswith(".csv"):
        theirs = {c[0]: set(c[1:]) for c in list(zip(*(line.split(",") for line in lines), strict=True))[1:]}
    else:
        theirs = {}
        for language, _, form in (line.split("\t") for line in lines):
            theirs.setdefault(language, set()).add(form)
    space = load_space("stress-two-level:syllables=7")
    ours = [set(space.language(g)) for g in space.language_grammar]
    fits = run_json("fit", "stress-two-level:syllables=7", SHARED / "stress" / name)["languages"]
    assert len(fits) == languages and any(one["grammars"] for one in fits)
    for one in fits:
        observed = theirs[one["language"]]
        most = max(len(observed & language) for language in ours)
        assert most == (len(observed) if one["grammars"] else one["best"][0]["covered"])
        assert bool(one["grammars"]) == (most == len(observed))


def drop():
    return Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])


def test_counts_become_the_input_distribution(saved):
    """From drop=no, the TLA waits for a V: 1 input in 10. The other start is the goal itself."""
    figures = markov(drop(), "tla", target="drop=yes", weights=saved("S V,9\nV,1\n")).targets[0]
    assert figures.inputs == pytest.approx(10 / 2)
    figures = markov(drop(), "tla", target="drop=yes", weights=saved("S V,9\n"), missing_weight=3).targets[0]
    assert figures.inputs == pytest.approx(4 / 2)


@pytest.mark.parametrize("command", ["markov", "simulate"])
@pytest.mark.parametrize("text", ["S V,9\n", "S V,9\nS V O,0\n"])
def test_a_missing_form_is_an_error(saved, command, text):
    result = run(command, ORDERS, "--learner", "tla", "--weights", saved(text))
    assert result.exit_code == 2 and "t.csv" in result.stderr and "--missing-weight" in result.stderr


def test_only_the_targets_forms_are_needed(caplog):
    assert reweighted(drop(), {"S V": 2, "V S": 1}, targets=np.array([0])).space.form_weights(0).tolist() == [
        2
    ]
    assert "such as 'V S'" in caplog.text


def test_each_target_may_have_counts_of_its_own(saved):
    space, _ = reweighted(drop(), saved("form,drop=no,drop=yes\nS V,2,3\nV,,4\n"))
    assert [space.form_weights(g).tolist() for g in range(2)] == [[2], [4, 3]]
    with pytest.raises(InputError, match="'b' is not a grammar"):
        reweighted(drop(), saved("form,drop=no,b\nS V,2,3\nV,,4\n"))


@pytest.mark.parametrize(
    "weights, missing",
    [({"V": 1}, -1), ({"V": 1}, float("nan")), ({"V": 1}, float("inf")), (None, 1), ({"O": 1}, 1)],
)
def test_weights_that_make_no_sense(weights, missing):
    with pytest.raises(InputError):
        reweighted(drop(), weights, missing_weight=missing)


@pytest.mark.parametrize(
    "word, page", [("głowa", "cp1250"), ("глагол", "cp1251"), ("όχι", "cp1253"), ("動詞", "big5")]
)
@pytest.mark.parametrize("misread", ["space.csv", "heard.csv"])
def test_a_wrongly_guessed_code_page_never_changes_a_fit(tmp_path, word, page, misread):
    for name, text in {"space.csv": f"p,form\na,S {word}\nb,V\n", "heard.csv": f"form\nS {word}\n"}.items():
        (tmp_path / name).write_text(text, page if name == misread else "utf-8")
    files = tmp_path / "space.csv", tmp_path / "heard.csv"
    with pytest.raises(InputError, match="another code page"):
        fit(*files)
    assert fit(*files, encoding=page).exit_code == 0


def test_a_stress_space_reaches_the_longest_word():
    found = fit("stress-one-level", ["L1 L L L L L L"])
    assert found.verdict == "found" and "any length" in found.scope
    assert fit("stress-one-level:syllables=6", ["L1 L L L L L L"]).verdict == "none"
    long = fit("stress-one-level", ["L1" + " L" * 299]).languages[0]
    assert long.grammars == found.languages[0].grammars and not long.exact
