"""The finder of short patterns, held against the pattern matcher."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnability.spaces import Space, bits
from learnability.spaces.catalog import load_space
from learnability.spaces.pattern_syntax import Tokens
from learnability.spaces.patterns import parse
from learnability.verify.synthesis.cues import covering
from learnability.verify.synthesis.cues.covering import PatternFinder

TOKENS = ["a", "a[+F]", "b[+F]", "c'"]


def matched(finder, patterns):
    names = {name: Tokens(frozenset(tokens)) for name, tokens in finder.classes_in(patterns).items()}
    parsed = [parse(pattern, None, names) for pattern in patterns]
    return [all(pattern.matches(form) for pattern in parsed) for form in finder.space.forms]


@settings(max_examples=15)
@given(
    st.lists(st.lists(st.sampled_from(TOKENS), min_size=1, max_size=5), min_size=1, max_size=25),
    st.sampled_from([(), (), ("windows", "forms"), ("conjunctions", "forms"), ("forms",)]),
    st.randoms(),
)
def test_a_cover_has_every_wanted_form_and_no_other(forms, families, random):
    space = Space.from_rule({"p": ["only"]}, lambda g: map(" ".join, forms))
    finder = PatternFinder(space, families=families)
    for pattern, passing in zip(finder.patterns, bits.unpack(finder.passing, len(space.forms)), strict=True):
        assert passing.tolist() == matched(finder, [pattern])
    wanted = np.array([random.random() < 0.5 for _ in space.forms])
    covered = np.zeros_like(wanted)
    for cue in finder.cover(wanted, ~wanted, most=len(forms)):
        assert cue.forms.tolist() == matched(finder, cue.patterns)
        covered |= cue.forms
    assert covered.tolist() == wanted.tolist()


@pytest.mark.parametrize("sample", [2, 256])
def test_unwanted_forms_outside_the_sample_are_avoided(monkeypatch, sample):
    monkeypatch.setattr(covering, "SAMPLE", sample)
    space = load_space("six-parameter")
    unwanted = space.generators(space.form_class)[:, space.having("v2=no")].any(axis=1)
    cues = PatternFinder(space).cover(~unwanted, unwanted)
    assert cues and not any((cue.forms & unwanted).any() for cue in cues)


def test_weights_decide_which_cue_comes_first():
    space = Space.from_rule({"p": ["only"]}, lambda g: ["a", "b", "c"])
    cues = PatternFinder(space, families=["forms"]).cover(np.array([1.0, 5.0, 0]), np.array([0, 0, 1], bool))
    assert [cue.written for cue in cues] == ["b", "a"]
