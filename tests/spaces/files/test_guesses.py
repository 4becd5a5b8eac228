"""Cells and headings with two readings are refused, and the sound files that resemble them are read."""

import re
import shlex

import openpyxl
import pytest

from learnability.spaces import InputError, load_space
from learnability.spaces.files.corpus import load_corpus
from learnability.spaces.files.weights import reweighted

STRESS = "stress-two-level:syllables=2"
DROP = "drop,form\nno,S V\nno,S V O\nyes,S V\nyes,{}\nyes,V\n"


def following_advice(path, match):
    """The space that the last `--parameters` in an error gives."""
    with pytest.raises(InputError, match=match) as error:
        load_space(path)
    option = re.findall(r"--parameters (.+?)\.(?: |$)", str(error.value))[-1]
    return load_space(path, parameters=shlex.split(option)[0])


@pytest.mark.parametrize("pair", ["V v", "VP vP", "Xx xX", "V0 v0", "V-raising v-raising", "N' N’", "aː a:"])
def test_lookalike_values_stay_apart_once_listed(saved, pair):
    one, other = pair.split()
    path = saved(f"verb,form\n{one},S V\n{one},S V O\n{other},V S\n{other},V S O\nT,O V\nT,O V S\n")
    assert following_advice(path, "look like one").parameters == {"verb": (one, other, "T")}


def test_a_minimal_pair_keeps_a_word_in_two_cases_apart(saved):
    path = saved("subject,form\npro,V\npro,V O\nPRO,V\nPRO,to V\novert,S V\novert,S V O\n")
    assert len(following_advice(path, "look like one")) == 3


@pytest.mark.parametrize(
    "values",
    [f"+V2 -V2 {value}" for value in ["±V2", "+/-V2", "[±V2]", "+/−", "V2", "n.a."]]
    + [f"yes no {value}" for value in ["Yes/No", "y/n", "yes/no", "n.a.", "whichever"]]
    + ["yes *", "yes both", "yes yes/no", "yes any"],
)
def test_wildcards(saved, values):
    rows = [f"{value},S V{k}\n{value},O V{k}\n" for k, value in enumerate(values.split())]
    path = saved("a,form\n" + "".join(rows))
    assert following_advice(path, "may stand for").parameters == {"a": tuple(values.split())}


def test_listing_two_values_does_not_allow_a_list_of_them(saved):
    with pytest.raises(InputError, match="not among"):
        load_space(saved("a,form\nyes,S\nno,V\nyes/no,O\n"), parameters="a=yes/no")


@pytest.mark.parametrize("form", ["S V O\u202c", "\u2066S V O\u2069", "S V\u061c O"])
def test_format_characters_are_dropped(saved, form):
    assert load_space(saved(DROP.format(form))) == load_space(saved(DROP.format("S V O")))


@pytest.mark.parametrize("form", ["S V O\u200d", "S V O\ufe0f", "S V O 3", "3 S V O"])
def test_doubtful_forms(saved, form):
    assert form in following_advice(saved(DROP.format(form)), "slip|count").forms


@pytest.mark.parametrize("prime", "’′ʹ´")
def test_primes(saved, prime):
    path = saved(f"a,form\nno,D N'\nno,A N'\nyes,D N{prime}\nyes,A N'\nyes,N' A\n")
    assert len(following_advice(path, "slip").forms) == 4


@pytest.mark.parametrize("heading", ["#", "No.", "examples"])
def test_weights_under_a_heading_to_pass_over(saved, heading):
    with pytest.raises(InputError, match="look like weights"):
        load_space(saved(f"drop,form,{heading}\nno,S V,12\nyes,S V,7\nyes,V,30\n"))


@pytest.mark.parametrize(
    "space, text, message",
    [
        (STRESS, "input,output,frequency,Iamb,p\n[L L],[L1 L],10,1,0.95\n,[L L1],0,0,0.05", "disagree"),
        (STRESS, "input,output,seen,Iamb,p\n[L L],[L1 L],10,1,0.95\n,[L L1],0,0,0.05", "disagree"),
        (STRESS, "input,output\n[L L],[L1 L]\n,[L L1]", "which candidates"),
        (STRESS, "UR,SR\n[L L],[L1 L]\n[L L],[L L1]", "which candidates"),
        *[
            ("gibson-wexler", f"form,{heading}\nS V O,900\nS O V,1", "head it count")
            for heading in ["#", "No.", "Total number", "Total no.", "examples", "sentences"]
        ],
        *[
            ("gibson-wexler", f"{heading},form\nA,S V O\nA,S V\nB,S O V", "head it language")
            for heading in ["Dialect ID", "Variety no.", "id"]
        ],
        ("gibson-wexler", "S V O,Attested\nS V,Attested\nS O V,Unattested", "not clear"),
        ("gibson-wexler", "S V O,heard\nS V,heard\nS O V,invented", "not clear"),
        ("gibson-wexler", "form,log frequency\nS V O,3\nS V,0", "not clear"),
        ("gibson-wexler", "language,form\nA,S V\na,S V O", "look like one"),
        ("colag", "816 DEC S Verb O1\n12 DEC S O1 Verb", "CoLAG's ids"),
    ],
)
def test_corpora_with_two_readings(saved, space, text, message):
    with pytest.raises(InputError, match=message):
        load_corpus(saved(text), load_space(space))


@pytest.mark.parametrize(
    "text",
    ["form,%\nS V,40%\nS V O,60%", "     40 S V\n     60 S V O", "  40 S V\n  60 S V O"]
    + [f"form,{heading}\nS V,40\nS V O,60" for heading in ["Freq.", "Count (n)", "raw frequency"]],
)
def test_sound_counts(saved, text):
    assert load_corpus(saved(text), load_space("gibson-wexler")) == {"": {"S V": 40, "S V O": 60}}


@pytest.mark.parametrize("rows", [[["yes", "S V O"]], [["forms", "drop"], ["S O V", "yes"]], [["S V", "no"]]])
def test_a_table_that_continues_on_another_worksheet(tmp_path, rows):
    workbook = openpyxl.Workbook()
    for row in [["drop", "form"], ["no", "S V"], ["yes", "V"]]:
        workbook.active.append(row)
    sheet = workbook.create_sheet("more")
    for row in rows:
        sheet.append(row)
    workbook.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="each hold a table"):
        load_space(tmp_path / "t.xlsx")


def test_a_stress_mark_that_a_spreadsheet_hides(tmp_path):
    workbook, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in [["foot", "form"], ["trochee", "ta ta"], ["iamb", "ta 'ta"]]:
        workbook.active.append(row)
    workbook.active["B2"].quotePrefix = True
    workbook.save(path)
    with pytest.raises(InputError, match="hides the apostrophe"):
        load_space(path)
    workbook.active["B2"] = "'ta ta"
    workbook.save(path)
    assert set(load_space(path).forms) == {"'ta ta", "ta 'ta"}


def test_epsilon_is_no_word_of_a_supergrammar(saved):
    with pytest.raises(InputError, match="write nothing"):
        load_space(saved("S[SETS=[drop=no]] -> 'she'\nS[SETS=[drop=yes]] -> 'ε'\n", "g.fcfg"))


@pytest.mark.parametrize("text", ["tata", "ta'ta", "+ta", "=ta", "01", "1/2", "3-Mar", "TRUE", "'tata"])
def test_a_hidden_apostrophe_needs_a_purpose(tmp_path, text):
    workbook, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    workbook.properties.lastModifiedBy = "a spreadsheet"
    for row in [["foot", "form"], *[["iamb", "ta"]] * 250, ["trochee", text]]:
        workbook.active.append(row)
    workbook.active["B252"].data_type, workbook.active["B252"].quotePrefix = "s", True
    workbook.save(path)
    if text.startswith("ta"):
        with pytest.raises(InputError, match="apostrophe that begins cell B252"):
            load_space(path, parameters="foot,form")
    else:
        assert text in load_space(path, parameters="foot,form").forms


@pytest.mark.parametrize(
    "rows", [[["Columns"], ["drop"], ["form"]], [["column", "meaning"], ["drop", "if so"], ["form", "text"]]]
)
def test_a_list_of_headings_is_no_second_table(tmp_path, rows):
    workbook, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for line in DROP.format("V O").splitlines():
        workbook.active.append(line.split(","))
    key = workbook.create_sheet()
    for row in rows:
        key.append(row)
    workbook.save(path)
    assert len(load_space(path)) == 2


@pytest.mark.parametrize("last", ["Total,,,4", "Source: my notes", ",,Total,4"])
def test_a_footer_is_to_be_deleted(saved, last):
    with pytest.raises(InputError, match=r"delete the row\.$"):
        load_space(saved(f"drop,v2,form,weight\nno,no,S V,3\nyes,no,V,1\n{last}\n"))


def test_a_plus_may_mark_a_repeat(saved):
    assert "Adv+ V" in following_advice(saved(DROP.format("Adv+ V")), "'Adv\\+'").forms


@pytest.mark.parametrize(
    "text",
    [
        "form,count,relative frequency\nS V O,3,0.6\nS V,2,0.4\n",
        "Row Labels,Count of form\nS V O,3\nS V,2\nGrand Total,5\n",
    ],
)
def test_counts_as_spreadsheets_head_them(saved, text):
    assert load_corpus(saved(text), load_space("gibson-wexler")) == {"": {"S V O": 3, "S V": 2}}


@pytest.mark.parametrize("headings", ["accepted,rejected", "yes,no", "mean,sd", "token no.,notes"])
def test_numbers_that_are_neither_languages_nor_ids(saved, headings):
    with pytest.raises(InputError, match=r"not clear which column|each form's count"):
        load_corpus(saved(f"form,{headings}\nS V O,30,4\nS V,2,9\n"), load_space("gibson-wexler"))


def test_a_lone_language_serves_only_the_grammar_that_it_names(saved):
    space = load_space(saved("language,adjective,form\nNorth,before,N\nNorth,before,Adj N\nSouth,after,N\n"))

    def weights(language, target):
        path = saved(f"language,form,count\n{language},N,9\n{language},Adj N,1\n", "w.csv")
        g = space.index(target)
        return sorted(reweighted(space, path, targets=[g]).space.form_weights(g))

    assert (weights("North", "North"), weights("East", "South")) == ([1, 9], [9])
    with pytest.raises(InputError, match="0 of the languages are for the target"):
        weights("North", "South")


@pytest.mark.parametrize(
    ("heading", "one", "other"),
    [("reference", "Li", "Bo"), ("corpus", "Brown", "Sachs"), ("checked", "yes", "no"), ("degree", 0, 1)],
)
def test_one_minimal_pair_does_not_clear_a_column_of_remarks(saved, heading, one, other):
    grammars = {"SVO,no": "S V O", "SVO,yes": "V O", "SOV,no": "S O V", "SOV,yes": "O V"}
    rows = [f"{g},{form},{one}\n{g},Adv {form},{other}\n" for g, form in grammars.items()]
    path = saved(f"order,drop,form,{heading}\n{''.join(rows)}SVO,no,S V O,{other}\n")
    with pytest.raises(InputError, match=f"column '{heading}'"):
        load_space(path)
    assert len(load_space(path, parameters="order,drop")) == 4


def test_a_typical_parameter_may_stand_after_the_forms(saved):
    rows = "SV,S V,no\nSV,S V,yes\nSV,V,yes\nVS,V S,no\nVS,V S,yes\nVS,V,yes\n"
    assert len(load_space(saved("order,form,drop\n" + rows))) == 4


@pytest.mark.parametrize("value", ["don't care", "Don’t care", "irrelevant", "unspecified"])
def test_words_for_any_value(saved, value):
    path = saved(f"order,form\nSVO,S V O\nSVO,S V\nSOV,S O V\nSOV,S V\n{value},S V\n{value},V\n")
    assert len(following_advice(path, "may stand for")) == 3


def test_unspecified_may_be_one_of_two_values(saved):
    assert len(load_space(saved("subject,form\nspecified,S V\nunspecified,S V\nunspecified,V\n"))) == 2


@pytest.mark.parametrize("value", ["yes?", "(yes)", "yes*"])
def test_a_minimal_pair_does_not_clear_a_value_with_marks(saved, value):
    path = saved(DROP.format("V O") + f"{value},V\n{value},O V\n")
    assert len(following_advice(path, "may be a slip for 'yes'")) == 3
