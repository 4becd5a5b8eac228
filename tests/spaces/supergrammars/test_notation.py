"""The start category, identical trees and plain grammars, each against NLTK where it can read the file."""

import re
import sys
from itertools import product

import nltk
import pytest
from reference.supergrammars import nltk_parser
from support import ROOT, run

from learnability import verify
from learnability.spaces import InputError, load_space
from learnability.spaces.supergrammars import read_space

ORDERS = "S[SETS=[order=a]] -> N 'runs'\nS[SETS=[order=b]] -> 'runs' N\n"
NOUNS = "N -> 'owl' | 'cat'\n"


@pytest.mark.parametrize(
    "text, reason",
    [
        (NOUNS + ORDERS, "no labelled rule can be reached"),
        ("N[SETS=[n=a]] -> 'owl'\nN[SETS=[n=b]] -> 'cat'\n" + ORDERS, "rule on line 3 cannot be reached"),
        (ORDERS + NOUNS + "CP -> 'that' S", "only a part of CP"),
        ("N -> 'owl' | 'that' S\n" + ORDERS, "also a category S"),
        ("S[num=sg] -> 'it'\nS[num=pl] -> 'they'\n" + ORDERS + NOUNS, "differ from those on line 2"),
    ],
)
def test_a_start_that_may_not_be_the_one_meant_is_refused(saved, text, reason):
    result = run("prove", saved(text, "g.fcfg"), "--learner", "tla")
    assert result.exit_code == 2 and "line 1: the file names no start" in result.stderr
    assert reason in result.stderr
    advice = result.stderr.rpartition(": ")[2]
    assert "owl runs" in load_space(f"{saved(advice + text, 'g.fcfg')}:length=2").forms


def test_an_arrow_that_touches_its_category_gets_advice_that_works(saved):
    with pytest.raises(InputError, match=r"line 3: .* a space on each side of ->"):
        load_space(saved(ORDERS + "N->'owl'", "g.fcfg"))
    assert "owl runs" in load_space(saved(ORDERS + "N -> 'owl'", "g.fcfg")).forms


def test_a_named_start_must_reach_a_labelled_rule(saved):
    with pytest.raises(InputError, match="line 1: no labelled rule can be reached from the start, N"):
        load_space(saved("% start N\n" + NOUNS + ORDERS, "g.fcfg"))


@pytest.mark.parametrize("first", ["", "ROOT -> S\n", "S[num=?n] -> N[num=?n] 'runs'\n"])
def test_the_first_rule_gives_a_start_that_is_not_in_doubt(saved, first):
    assert set(load_space(saved(first + ORDERS + NOUNS, "g.fcfg")).forms) == {
        "owl runs",
        "cat runs",
        "runs owl",
        "runs cat",
    }


PLURAL = "% start S\nS[SETS=[order=sv]] -> NP 'fly'\nS[SETS=[order=vs]] -> 'fly' NP\nN[NUM=pl] -> 'owls'\n"


@pytest.mark.parametrize(
    "rules, parses",
    [
        ("NP[NUM=?n] -> N[NUM=?n]\nNP[NUM=pl] -> N[NUM=pl]", 1),
        ("NP[NUM=pl] -> N\nNP[NUM=pl] -> N[NUM=pl]", 1),
        ("NP -> N E\nNP -> N E[NUM=pl]\nE ->", 1),
        ("NP -> N | N", 1),
        ("NP[CASE=nom] -> N\nNP[CASE=acc] -> N", 2),
    ],
)
def test_a_tree_is_one_parse_however_many_rules_build_it(saved, rules, parses):
    path = saved(PLURAL + rules, "g.fcfg")
    theirs = {str(tree) for tree in nltk_parser(path).parse(["owls", "fly"])}
    found = verify.parse(path, "owls fly")
    assert found.parses == len(found.trees) == len(theirs) == parses
    assert verify.prove(path, "unique-parse").verdict == ("proved" if parses == 1 else "refuted")


def test_a_cycle_is_reported_at_the_rule_that_closes_it(saved):
    with pytest.raises(InputError, match="line 3: A derives itself"):
        verify.parse(saved("S -> A\nA[f=0] -> A[f=2]\nA[f=1] -> A[f=1]\nA[f=1] -> 'a'", "g.fcfg"), "a")


PLAIN = """# Names that the notation with features would read otherwise, or not at all.
S -> NP-SBJ VP^S | 'who' S/NP
S/NP -> NP-SBJ "see"
NP-SBJ -> 'owls' | NP-SBJ \\
    PP
VP^S -> 'see' NP-SBJ | VP^S PP |
PP -> 'on' NP-SBJ
"""


@pytest.mark.parametrize("name", ["plain.cfg", "PLAIN.CFG"])
def test_a_plain_grammar_gives_nltks_trees(saved, name):
    path, theirs = saved(PLAIN, name), nltk.ChartParser(nltk.CFG.fromstring(PLAIN))
    strings = [
        *product(["who", "owls", "see"], repeat=3),
        ["owls", "see", "owls", "on", "owls", "on", "owls"],
    ]
    for words in strings:
        expected = sorted(tree.pformat(margin=sys.maxsize).replace(" )", ")") for tree in theirs.parse(words))
        assert sorted(tree.brackets for tree in verify.parse(path, " ".join(words)).trees) == expected
    assert len(expected) == 5


@pytest.mark.parametrize("name", ["plain.cfg", "plain.fcfg"])
def test_a_grammar_without_parameters_serves_only_parse(saved, name):
    path = saved("S -> N V\nN -> 'owls'\nV -> 'fly'\n", name)
    assert run("parse", path, "owls fly").stdout.startswith("“owls fly” has 1 parse.\n\nParse 1\n")
    assert "has no parameters" in run("parse", path, "owls fly", "--given", "a=b").stderr
    with pytest.raises(InputError, match="only `parse` can use this file"):
        read_space(path)


def test_features_in_a_plain_grammar_are_refused(saved):
    with pytest.raises(InputError, match=r"line 1: .* end the file's name in \.fcfg"):
        verify.parse(saved(ORDERS + NOUNS, "grammar.cfg"), "owl runs")


def test_nltk_parses_with_the_manuals_file_unchanged(saved):
    page = (ROOT / "docs/reference/supergrammars.md").read_text(encoding="utf-8")
    path = saved(re.search(r'title="clauses.fcfg"\n(.*?)```', page, re.DOTALL)[1], "g.fcfg")
    strings = [words for size in (1, 2, 3) for words in product(["she", "it", "sees"], repeat=size)]
    theirs = nltk_parser(path)
    assert {" ".join(words) for words in strings if list(theirs.parse(words))} == set(load_space(path).forms)


@pytest.mark.parametrize("values", ["a b (word order)", "a | b", "a or b", "a b -- word order"])
def test_a_remark_or_a_separator_is_no_value(saved, values):
    with pytest.raises(InputError, match=r"line 1: .* would be a value of order"):
        load_space(saved(f"#% parameter order {values}\n{ORDERS}{NOUNS}", "g.fcfg"))


def test_the_run_says_which_values_were_read(saved, caplog):
    with caplog.at_level("INFO", "learnability"):
        load_space(saved(f"#% parameter order a b - # a (remark)\n{ORDERS}{NOUNS}N -> 'x'\nS -> N", "g.fcfg"))
    assert "read 3 grammars of order (a, b, -). Values with no rule of their own: order=-." in caplog.text


@pytest.mark.parametrize(
    "feature", ["Num=pl", "NMU=pl", "NUMM=pl", "+Order", "AGR=[num=pl]", "SET=[Order=sv]"]
)
def test_a_feature_on_one_line_that_is_nearly_another_is_refused(saved, feature):
    rules = PLURAL + "NP -> N[NUM=pl]\n"
    assert len(load_space(saved(rules + "N[CASE=nom, NUM=?any] -> 'sheep'", "g.fcfg"))) == 2
    with pytest.raises(InputError, match="line 6: no other line has the feature"):
        load_space(saved(rules + f"N[{feature}] -> 'cats'", "g.fcfg"))
