"""Rules with a test that cannot vary are refused, and sound ones that resemble them are not."""

import random
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnability.spaces import InputError, Space, from_patterns
from learnability.spaces.constant_tests import idle_parameters

PARAMETERS = {"drop": ["no", "yes"], "v2": ["no", "yes"], "edge": ["none", "first", "final"], "n": ["1", "2"]}


def function(body, preamble=""):
    """A function of `g` in a file of its own, so that it sees no strings of other cases."""
    names = {"__name__": "mine"}
    exec(f"{preamble}\ndef function(g): return {body}", names)
    return names["function"]


def rule_testing(test, preamble=""):
    return function(f"['S V', 'V'] if {test} else ['S V']", preamble)


CONSTANT = [
    ("g['drop'] == 'Yes'", "drop being 'Yes'"),
    ("g['drop'] != 'Yes'", "drop being 'Yes'"),
    ("g['drop'] == True", "drop being True"),
    ("g['drop'] is True", "drop being True"),
    ("g['drop']", "drop being False"),
    ("g.get('drop')", "drop being False"),
    ("g['n'] == 2", "n being 2"),
    ("g['drop'] in {'YES', 'optional'}", "drop being 'YES'"),
    ("g['edge'] in ('first', 'finl')", "edge being 'finl'"),
    ("g['v2'] == 'yes' and g['n'] == '2' and g['drop'] == 'Yes'", "drop being 'Yes'"),
    ("g.get('Drop') == 'yes'", "looks up 'Drop'"),
    ("'V2' in g and g.get('V2') == 'yes'", "looks up 'V2'"),
    ("g == {'drop': 'yes'}", "lacks a parameter"),
]


@pytest.mark.parametrize("test, message", CONSTANT)
def test_a_constant_test_is_refused_in_a_rule_and_in_legal(test, message):
    with pytest.raises(InputError, match=f"in function: .*{message}"):
        Space.from_rule(PARAMETERS, rule_testing(test))
    with pytest.raises(InputError, match=f"in function: .*{message}"):
        Space.from_rule(PARAMETERS, function("['V']"), legal=function(f"not ({test}) or g['edge'] == 'none'"))


@pytest.mark.parametrize(
    "test, preamble",
    [
        ("g['drop'] == 'true'", ""),
        ("g['drop'] == 'first'", ""),
        ("g['drop'].startswith('Y')", ""),
        ("g['drop'] == ON", "ON = 'on'"),
        ("DROPS.get(g['drop'])", "DROPS = {'on': True, 'off': False}"),
        ("drops(**g)", "def drops(drop, **others): return drop == 'always'"),
    ],
)
def test_any_stranger_is_found_if_its_parameter_makes_no_difference(test, preamble):
    for build in (Space.from_rule, from_patterns):
        with pytest.raises(InputError, match="case for drop being"):
            build(PARAMETERS, rule_testing(test, preamble))


@pytest.mark.parametrize(
    "test, preamble",
    [
        ("g['drop'] == g['v2']", ""),
        ("g['drop'] in ('yes', 'Yes', 'optional', True)", ""),
        ("g['drop'] in {'no', 'yes', 'optional'}", ""),
        ("g['drop'].upper() == 'YES'", ""),
        ("g['edge'] == 'both' or g['edge'] == 'first'", ""),
        ("g['edge'] == 'nonfinal' or g['edge'] == 'final'", ""),
        ("g.get('topic', 'no') == 'yes'", ""),
        ("g.get('Drop', g['drop']) == 'yes'", ""),
        ("int(g['n']) > 0", ""),
        ("g['edge'] in 'first or final'", ""),
        ("g['drop'] < g['v2']", ""),
        ("SIZE[g['edge']] < 2", "SIZE = {'none': 0, 'first': 1, 'final': 1, 'both': 2}"),
        ("SIZE.get(g['drop'], 0) == 1", "SIZE = {'no': 1, 'yes': 1, 'optional': 2}"),
        ("tuple(g.values()) in SOME", "SOME = {('no', 'no', 'none', '1')}"),
        ("g != {'drop': 'no', 'v2': 'no', 'edge': 'none', 'n': '1'}", ""),
        ("known(g['drop'])", "import sys\ndef known(value): return value in ('no', 'yes') or sys.exit(1)"),
        ("g['drop'] == 'yes'", "HEADINGS = ['Drop', 'Yes', 'No', 'Final']"),
    ],
)
def test_a_sound_test_passes(test, preamble):
    holds = function(f"bool({test})", preamble)
    grammars = [dict(zip(PARAMETERS, values, strict=True)) for values in product(*PARAMETERS.values())]
    space = Space.from_rule(PARAMETERS, rule_testing(test, preamble))
    assert space.parsers("V").tolist() == list(map(holds, grammars))
    legal = function(f"bool({test}) or g['n'] == '1'", preamble)
    assert len(Space.from_rule(PARAMETERS, function("['V']"), legal=legal)) == sum(map(legal, grammars))


def test_values_may_be_put_into_forms():
    rule = function("['Yes ' + g['drop'], f\"Final {g['edge']}\", 'Yes', 'Final']")
    assert len(Space.from_rule(PARAMETERS, rule).forms) == 7


def test_functions_may_serve_a_space_with_fewer_values():
    rule, legal = rule_testing("g['drop'] == 'yes'"), function("g['edge'] != 'final'")
    assert len(Space.from_rule({"drop": ["no"], "edge": ["none", "first"]}, rule, legal=legal)) == 2


@pytest.mark.parametrize("seed", range(20))
def test_a_random_draw_is_not_taken_for_a_test(seed):
    rng = random.Random(seed)
    assert len(Space.from_rule({"p": ["a", "b"]}, lambda g: [rng.choice(["x", "y", g["p"][:0] + "x"])])) == 2


def test_a_rule_without_a_sign_of_a_slip_is_called_once_for_each_grammar():
    rule = function("calls.append(1) or [' '.join(g.values())]", "calls = []")
    space = Space.from_rule(PARAMETERS, rule)
    assert len(rule.__globals__["calls"]) == len(space) + 1  # the first is repeated


@given(st.dictionaries(st.integers(0, 11), st.integers(-1, 0), min_size=1))
def test_idle_parameters_are_those_of_the_definition(answers):
    parameters = {"a": "xy", "b": "xyz", "c": "x", "d": "xy"}
    grammars, agreements = list(product(*parameters.values())), {name: set() for name in parameters}
    for g, h in combinations(answers, 2):
        differing = [name for name, v, w in zip(parameters, grammars[g], grammars[h], strict=True) if v != w]
        if len(differing) == 1:
            agreements[differing[0]].add(answers[g] == answers[h])
    expected = [name for name in parameters if agreements[name] == {True}]
    assert idle_parameters(parameters, list(answers), list(answers.values())) == expected
