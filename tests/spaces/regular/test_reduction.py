"""Regular spaces against long listed ones, whose forms come from trying every string."""

import pickle
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.regular import LONG, STRINGS, patterns, regular_and_listed

from learnability.spaces import InputError, LimitError, Space, from_patterns, load_space
from learnability.spaces.patterns import generating, matching, parse
from learnability.spaces.regular import refinement

ORDER = {"order": ["AN", "NA"]}


def adjectives(before="A* N", after="N A*", parameters=ORDER):
    return from_patterns(parameters, lambda g: [before if g["order"] == "AN" else after])


def short(forms):
    return [form for form in forms if form.count(" ") < LONG]


@given(regular_and_listed())
def test_the_witnesses_are_the_shortest_forms_of_the_listed_classes(spaces):
    regular, listed = spaces
    assert np.array_equal(regular.classes, listed.classes)
    assert [regular.forms[f] for f in regular.class_form] == [listed.forms[f] for f in listed.class_form]
    assert [regular.class_of(form) for form in STRINGS] == [listed.class_of(form) for form in STRINGS]
    assert regular.up_to(LONG) == listed
    longer = regular.up_to(LONG + 3)
    for c, only in enumerate(np.eye(len(listed.classes), dtype=bool)):
        if (size := regular.count_forms(only)) is None:
            assert longer.class_size[c] > regular.up_to(regular.settled_length).class_size[c]
        else:
            assert size == longer.class_size[c]


@given(regular_and_listed(), st.lists(patterns.map(parse), min_size=1, max_size=3))
def test_refinement_lists_the_shortest_form_of_each_part(spaces, tests):
    regular, listed = spaces
    refined = refinement.refined(regular, tests)

    def shortest(space):
        parts = {}
        for form in short(space.forms):
            parts.setdefault((space.class_of(form), *(test.matches(form) for test in tests)), form)
        return parts

    assert shortest(refined) == shortest(listed)
    assert refined == regular and set(regular.forms) <= set(refined.forms)
    forms, count = refinement.matching_forms(regular, tests[0])
    matched = [form for form in listed.forms if tests[0].matches(form)]
    assert set(map(regular.class_of, short(forms))) == set(map(listed.class_of, matched))
    assert count is None or count >= len(matched)


@given(
    regular_and_listed(),
    st.lists(st.lists(patterns.map(parse), min_size=1, max_size=2), min_size=1, max_size=4),
    st.lists(patterns.map(parse), max_size=1),
)
def test_a_cue_has_a_heard_witness_in_each_language_that_has_it(spaces, cues, unheard):
    regular, listed = spaces
    refined = refinement.with_cues(refinement.with_unheard(regular, unheard), cues)
    for cue in cues:

        def having(space, cue=cue):
            shows = [
                all(p.matches(f) for p in cue) and not any(p.matches(f) for p in unheard) for f in space.forms
            ]
            return generating(space, np.array(shows))

        assert (having(refined) >= having(listed)).all()
    assert all(listed.class_of(form) == refined.class_of(form) for form in short(refined.forms))


@given(regular_and_listed(), patterns.map(parse), st.booleans())
def test_each_language_lists_its_shortest_pair(spaces, both, negated):
    regular, listed = spaces

    def eligible(form):
        return both.matches(form) != negated

    def shortest_pair(space, g):
        lengths = [form.count(" ") for form in short(space.witnesses(g)) if eligible(form)]
        return next((a for a, b in pairwise(lengths) if a == b), None)

    refined = refinement.with_pairs(regular, lambda token: 0, str, eligible, [both], "pair")
    assert [shortest_pair(refined, g) for g in range(4)] == [shortest_pair(listed, g) for g in range(4)]


def test_the_digest_pins_the_whole_languages_and_nothing_else():
    space = adjectives()
    assert space == adjectives("N | A+ N", "N | N A (A A)* | N (A A)+", {"order": ["NA", "AN"]})
    assert space == pickle.loads(pickle.dumps(refinement.refined(space, [parse("A A .*")])))
    others = [adjectives("A{0,40} N"), adjectives("A{0,40} N | A{42,} N"), load_space(space.up_to(2))]
    assert all(other.forms == space.forms for other in others)
    assert all(one != other for one, other in combinations([space, *others], 2))


def test_finite_patterns_give_an_ordinary_space():
    space = adjectives("A{0,2} N", "N .?")
    expected = {"AN": ["N", "A N", "A A N"], "NA": ["N", "N A", "N N"]}
    assert (
        space.complete
        and space.scope == ()
        and space == Space.from_rule(ORDER, lambda g: expected[g["order"]])
    )
    huge = adjectives(".{60}", "N A")
    assert huge.count_forms(np.ones(len(huge.classes), bool)) == 2**60 + 1


@pytest.mark.parametrize(
    "ask",
    [
        lambda space: space.language(0),
        lambda space: space.form_weights(0),
        lambda space: space.class_size,
        lambda space: space.language_size,
        lambda space: matching(space, "A A N"),
    ],
)
def test_what_needs_every_form_is_refused(ask):
    with pytest.raises(InputError, match=r"infinitely many forms\. Give a length, as in space\.up_to"):
        ask(adjectives())


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        (lambda g: "A* N", {}, "Yield each form"),
        (lambda g: [("A* N", 2)], {}, "takes no weight"),
        (lambda g: ["A* N"] if g["order"] == "AN" else [], {}, "order=NA has an empty language"),
        (lambda g: ["N{0}"], {}, "name no token"),
        (lambda g: ["A* (N"], {}, "never closed"),
        (lambda g: ["A* M"], {"tokens": ["A", "N"]}, "unknown token 'M'"),
        (lambda g: ["A* N"], {"tokens": "A N"}, "list of tokens"),
        (lambda g: ["A* N"], {"legal": lambda g: False}, "no legal grammar"),
    ],
)
def test_bad_rules_are_refused(rule, options, message):
    with pytest.raises(InputError, match=message):
        from_patterns(ORDER, rule, **options)


def test_too_many_states_or_forms_are_refused():
    with pytest.raises(LimitError, match="automaton states"):
        adjectives(".* A .{30}")
    with pytest.raises(LimitError, match="Choose a shorter length"):
        adjectives(".+").up_to(10**8)
