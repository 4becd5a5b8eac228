"""The superparser against NLTK's FeatureChartParser, and its packing."""

import re
from collections import Counter
from itertools import islice, product

import pytest
from hypothesis import given, settings
from nltk import Tree
from nltk.featstruct import TYPE
from reference.supergrammars import nltk_parser, supergrammar_files, supergrammar_spaces
from support import ROOT

from learnability import verify
from learnability.spaces.catalog import load_space
from learnability.spaces.cubes import Cubes
from learnability.spaces.supergrammars import Superparser, read_supergrammar, superparser_of
from learnability.spaces.supergrammars.chart import Chart
from learnability.spaces.supergrammars.languages import _forms_lower_bound


def brackets(tree):
    if not isinstance(tree, Tree):
        return tree
    label = "".join(f"[{p}={v}]" for p, v in tree.label().get("SETS", {}).items())
    return f"({' '.join([tree.label()[TYPE] + label, *map(brackets, tree)])})"


def with_features(tree):
    """A tree with all its features, whatever the names of its variables."""
    if not isinstance(tree, Tree):
        return tree
    names = {}
    label = re.sub(r"\?\w+", lambda name: f"?{names.setdefault(name[0], len(names))}", repr(tree.label()))
    return label, *map(with_features, tree)


def values_of(tree):
    return {value for part in tree.subtrees() for value in part.label().get("SETS", {}).items()}


def consistent(values):
    return len(dict(values)) == len(values)


def written(tmp_path, text):
    (path := tmp_path / "grammar.fcfg").write_text(text)
    return path


@pytest.mark.parametrize("name, step", [("gibson-wexler", 6), ("six-parameter", 160)])
def test_the_built_in_supergrammars_give_nltks_trees(name, step):
    space = load_space(name)
    theirs, ours = nltk_parser(space.supergrammar), superparser_of(space, inconsistent=True)
    for words in [*map(str.split, space.forms[::step]), space.forms[0].split() * 2]:
        found = Counter(parse.brackets for parse in ours.parses(" ".join(words)))
        assert found == Counter(map(brackets, theirs.parse(words)))


@settings(max_examples=50)
@given(supergrammar_files())
def test_random_supergrammars_give_nltks_distinct_trees(path):
    theirs, grammar = nltk_parser(path), read_supergrammar(path)
    careless, careful = Superparser(grammar, inconsistent=True), Superparser(grammar)
    for words in (words for size in (1, 2, 3) for words in product(grammar.words, repeat=size)):
        every = list({with_features(tree): tree for tree in theirs.parse(words)}.values())
        possible = [tree for tree in every if consistent(values_of(tree))]
        for parser, expected in [(careless, every), (careful, possible)]:
            found = Counter(parse.brackets for parse in parser.parses(" ".join(words)))
            assert found == Counter(map(brackets, expected))
            assert parser.count(" ".join(words)) == len(expected)


@settings(max_examples=40)
@given(supergrammar_spaces())
def test_a_grammar_generates_just_the_strings_that_it_parses(space):
    parser = superparser_of(space)
    for form in (" ".join(words) for size in (1, 2, 3) for words in product("ab", repeat=size)):
        used = [parse.values for parse in parser.parses(form)]
        expected = [any(values <= space.grammar(g).items() for values in used) for g in range(len(space))]
        assert space.parsers(form).tolist() == expected


@settings(max_examples=30)
@given(supergrammar_spaces())
def test_the_early_check_on_size_refuses_nothing_within_the_limit(space):
    grammar, cubes = read_supergrammar(space.supergrammar), Cubes(space.parameters, space.settings)
    chart = Chart(grammar)
    roots = [root for length in (1, 2, 3) for root in chart.forests((None,) * length)]
    assert all(
        0 < _forms_lower_bound(chart, roots, cubes, 1 << g) <= len(space.language(g))
        for g in range(len(space))
    )


SLASHES = """% start S
S[SETS=[wh=yes]] -> 'who' S/NP
S[SETS=[wh=no]] -> NP[agr=?a] VP[agr=?a]
S/?x -> NP[agr=?a] VP[agr=?a]/?x
VP[agr=?a] -> V[agr=?a] NP
VP[agr=?a]/?x -> V[agr=?a] NP/?x
NP/NP ->
NP[agr=[+plural, person=3]] -> 'they'
NP[agr=[-plural, person=3]] -> 'she'
V[agr=[+plural]] -> 'see'
"""


def test_slashes_and_nested_agreement_work_as_in_nltk(tmp_path):
    path = written(tmp_path, SLASHES)
    theirs, ours = nltk_parser(path), Superparser(read_supergrammar(path), inconsistent=True)
    strings = [words for size in (2, 3) for words in product(ours.grammar.words, repeat=size)]
    accepted = {" ".join(words) for words in strings if list(theirs.parse(words))}
    assert accepted == {" ".join(words) for words in strings if ours.count(" ".join(words))}
    assert accepted == set(load_space(path).forms) == {"who they see", "they see she", "they see they"}


def test_ambiguity_in_sixty_parameters_stays_packed(tmp_path):
    rules = [f"X{i}[SETS=[p{i}={value}]] -> 'w' | 'w' 'w' 'w'" for i in range(60) for value in ("no", "yes")]
    start = "S -> " + " ".join(f"X{i}" for i in range(60))
    path = written(tmp_path, "\n".join([start, *rules, "X0[SETS=[p0=yes]] -> 'first'"]))
    parser = Superparser(read_supergrammar(path))
    assert parser.count("w " * 60) == 2**60 and len(parser.diagram.nodes) < 60**3
    assert len({parse.brackets for parse in islice(parser.parses("w " * 60), 5)}) == 5
    found = verify.parse(path, "first" + " w" * 59, trees=1)
    assert (found.parses, found.forced) == (2**59, {"p0": "yes"})


def test_structural_ambiguity_is_counted_without_building_trees(tmp_path):
    path = written(tmp_path, "S -> S S\nS[SETS=[+p]] -> 'a'\nS[SETS=[-p]] -> 'b'")
    assert verify.parse(path, "a " * 31, trees=1).parses == 3_814_986_502_092_304  # the 30th Catalan number
    assert verify.parse(path, "a b").parses == 0 and verify.parse(path, "a b", inconsistent=True).parses == 1


def test_the_three_six_parameter_files_differ_only_as_they_say(tmp_path):
    repaired = load_space("six-parameter")
    full, verb_side = (
        [(rule.left, rule.right, rule.label) for rule in read_supergrammar(space.supergrammar).rules]
        for space in (repaired, load_space("six-parameter:adverbs=verb-side"))
    )
    assert verb_side == [rule for number, rule in enumerate(full, 1) if number not in (44, 47, 50, 53)]
    text = (ROOT / "proofs/chapter6/appendix_as_printed.fcfg").read_text()
    for old, new in [
        ("SpecA[SETS=[v2=no], ", "SpecA["),
        ("T[SETS=[v_fronting=no], ", "T[SETS=[v_fronting=no], aux=0, verb=0, "),
        ("A[SETS=[v_to_agr=no], ", "A[SETS=[v_to_agr=no], aux=0, verb=0, "),
    ]:
        assert text.count(old) == 1
        text = text.replace(old, new)
    mended = Superparser(read_supergrammar(written(tmp_path, text)), inconsistent=True)
    shipped = superparser_of(repaired)
    for form in repaired.forms:
        assert list(mended.diagram.combinations(mended.parse_counts(form))) == list(
            shipped.diagram.combinations(shipped.parse_counts(form))
        )
