"""Rules that no grammar can use are refused, and spare ones and those of long forms are not."""

from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from reference.supergrammars import supergrammar_files

from learnability import verify
from learnability.spaces import InputError, load_space
from learnability.spaces.building import every_setting
from learnability.spaces.cubes import Cubes
from learnability.spaces.supergrammars import read_supergrammar
from learnability.spaces.supergrammars.chart import Chart
from learnability.spaces.supergrammars.languages import generated_forms, longest_form
from learnability.spaces.supergrammars.rules import Symbol
from learnability.spaces.supergrammars.useless_rules import usage

CLAUSES = """#% parameter comp first final
#% parameter drop no yes
S -> Su[case=nom] VP
Su[case=nom] -> 'she'
VP[SETS=[comp=first]] -> 'it' V[num=sg]
VP[SETS=[comp=final]] -> V[num=sg] 'it'
V[num=sg, agr=[person=3]] -> 'sees'
% start S
"""
NESTING = "\nVP[depth=[s=?n]] -> VP[depth=?n] 'again'"


@pytest.mark.parametrize("more, option", [("", ""), ("", ":length=3"), (NESTING, ":length=4")])
@pytest.mark.parametrize(
    "rules, reason",
    [
        ("SU[SETS=[drop=yes]] ->", "Did you mean Su"),
        ("Vp -> 'rains'", "Did you mean VP"),
        ("Pro[SETS=[drop=yes]] ->", "does not lead to Pro"),
        ("S[SETS=[drop=yes]] -> V[num=sing]", "nothing fits"),
        ("S[SETS=[drop=yes]] -> V[num=n]", "nothing fits"),
        ("S -> V[agr=[person=third]]", "nothing fits"),
        ("S -> Su[case=?x] V[num=?x]", "nothing fits"),
        ("S -> Su[case=nom] VP/Su", "nothing fits"),
        ("VP[SETS=[comp=first]] -> 'it' V[num=sing]", "nothing fits"),
        ("A -> V[num=sing]\nS[SETS=[drop=yes]] -> A", "nothing fits"),
        ("S[SETS=[drop=yes]] -> A\nA[SETS=[drop=no]] -> 'rains'", "nothing fits"),
        ("Su[SETS=[drop=yes], case=nominative] ->", "every use of Su"),
        ("Su[case=nominative] -> 'the' V", "every use of Su"),
    ],
)
def test_a_useless_rule_is_refused(saved, rules, reason, more, option):
    with pytest.raises(InputError, match=f"line 9: no grammar can use this rule: .*{reason}"):
        load_space(f"{saved(CLAUSES + rules + more, 'g.fcfg')}{option}")


def test_names_are_still_checked_where_long_forms_have_too_many_features(saved):
    shared = ", ".join(f"f{i}=?v{i}" for i in range(16))
    words = " ".join(f"X[f=?v{i}]" for i in range(16))
    text = f"{CLAUSES}S -> H[{shared}] H[{shared}]\nH[{shared}] -> {words}\nX[+f] -> 'w'\nX[-f] -> 'w'\n"
    assert len(load_space(f"{saved(text, 'g.fcfg')}:length=3").forms) == 2
    with pytest.raises(InputError, match=r"line 13: .* Did you mean Su"):
        load_space(f"{saved(text + 'SU[SETS=[drop=yes]] ->', 'g.fcfg')}:length=3")


def test_parse_takes_a_file_with_a_useless_rule(saved):
    assert verify.parse(saved(CLAUSES + "S -> V[num=sing]", "g.fcfg"), "she sees it").parses == 1


@pytest.mark.parametrize(
    "rules, note",
    [
        ("S[SETS=[drop=yes]] -> 'she' 'says' 'that' S", ""),
        ("S[SETS=[drop=yes]] -> 'a' 'very' 'long' A\nA -> 'form'", ""),
        ("VP[depth=[s=?n]] -> VP[depth=?n] 'once' 'more'\nS -> 'and' 'so' VP[depth=[s=[s=[s=0]]]]", ""),
        ("VP[tree=[l=?a, r=?b]] -> VP[tree=?a] 'and' VP[tree=?b]", ""),
        ("S[SETS=[drop=yes]] -> Su[case=nom] VP", ""),
        ("S -> Su[case=?c] VP", ""),
        ("Su[case=acc] -> 'her' | 'him'\nV[num=pl] -> 'see'", "clash: 9, 10."),
        ("PP -> P Su\nP -> 'on'", "no rule uses PP"),
        ("VP[SETS=[comp=first]] -> A\nA[SETS=[comp=final]] -> 'sees' 'it'", "clash: 9, 10."),
    ],
)
def test_a_rule_that_is_spare_or_adds_no_short_form_passes(saved, caplog, rules, note):
    caplog.set_level("WARNING", "learnability")  # without the line that says how each file was read
    space = load_space(f"{saved(CLAUSES + rules, 'g.fcfg')}:length=3")
    assert space == load_space(saved(CLAUSES, "plain.fcfg"))
    assert note in caplog.text and bool(note) == bool(caplog.text)


@settings(max_examples=60)
@given(supergrammar_files())
def test_a_rule_is_used_just_if_marking_it_adds_a_form(path):
    grammar = read_supergrammar(path)
    assume(all(rule.left not in rule.right for rule in grammar.rules))
    cubes, chart = Cubes(grammar.parameters, every_setting(grammar.parameters)), Chart(grammar)
    roots = chart.unbounded()
    used = usage(
        chart, roots, roots, lambda r: cubes.having[cubes.bit[r.label]] if r.label else cubes.legal
    ).used
    for number, rule in enumerate(grammar.rules):
        last = len(rule.graph.nodes)
        graph = rule.graph._replace(roots=(*rule.graph.roots, last), nodes=(*rule.graph.nodes, ()))
        with_mark = replace(rule, right=(*rule.right, Symbol("mark", True)), graph=graph)
        marked = replace(grammar, rules=(*grammar.rules, with_mark))
        forms = generated_forms(marked, cubes, longest_form(marked))
        assert (number in used) == any("mark" in form for form in forms)
