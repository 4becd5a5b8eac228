"""Generations of every finite family against a plain brute force, and their stated errors."""

from decimal import Decimal, localcontext
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import generations as brute
from reference import heard as plain
from reference.learners import CASES as SHARED

from learnability import verify
from learnability.learners import load_learner
from learnability.learners.designs import Branch, Design, Step
from learnability.learners.designs.running import follow
from learnability.spaces import Space, load_space
from learnability.verify.strategies import spaces
from learnability.verify.strategies.random_designs import designs

SPACES = spaces(max_grammars=6, max_forms=5, tokens=("a", "b"))
CASES = SHARED | {
    "super-greedy": lambda space: (load_learner("super-greedy"), brute.SuperGreedy(space)),
    "super-greedy, any grammar": lambda space: (
        load_learner("super-greedy", propose="any"),
        brute.SuperGreedy(space, anywhere=True),
    ),
    "by parameter": lambda space: (
        load_learner("tla", propose="parameter", epsilon=0.5),
        brute.ByParameter(space),
    ),
}


@st.composite
def sources(draw, space):
    """Speakers or a corpus, which may have a form of no grammar, with the chance of each form."""
    if draw(st.booleans()):
        forms = st.sampled_from([*space.forms, " ".join(space.forms[-1].split() * 2)])
        corpus = draw(st.dictionaries(forms, st.integers(1, 5), min_size=1, max_size=4))
        return {"corpus": corpus}, {form: count / sum(corpus.values()) for form, count in corpus.items()}
    shares = draw(st.dictionaries(st.integers(0, len(space) - 1), st.integers(1, 5), min_size=1, max_size=3))
    speakers = [(space.grammar(g), share) for g, share in shares.items()]
    return {"speakers": speakers}, brute.speech(space, [shares.get(g, 0) for g in range(len(space))])


def shares_of(space, result):
    found = np.zeros((len(result.generations), len(space)))
    for row, generation in zip(found, result.generations, strict=True):
        for each in generation:
            row[space.index(each.grammar)] = each.share
    return found


def assert_agrees(space, learner, source, inputs, holdings, count=3):
    options, chances = source
    result = verify.acquire(space, learner, inputs=inputs, generations=count, jobs=1, **options)
    found, expected = shares_of(space, result), np.array(brute.generations(space, holdings, chances, count))
    assert result.verdict == "certified" and found.shape == expected.shape
    assert (np.abs(found - expected).sum(axis=1) <= np.array(result.accuracy.errors) + 1e-14).all()
    assert result.none == pytest.approx(1 - expected.sum(axis=1), abs=1e-12)
    several = sum(chance for held, chance in holdings(chances) if len(held) > 1)
    assert result.several[0] == pytest.approx(float(several), abs=1e-12)


@pytest.mark.parametrize("case", [case for case in CASES if "yoked" not in case])  # which needs a target
@settings(max_examples=12)
@given(SPACES, st.integers(0, 6), st.data())
def test_learners_with_states(case, space, inputs, data):
    learner, reference = CASES[case](space)
    holdings = partial(brute.by_states, reference, inputs)
    assert_agrees(space, learner, data.draw(sources(space)), inputs, holdings)


@settings(max_examples=80)
@given(spaces(max_grammars=6, max_forms=4, tokens=("a", "b")), st.sampled_from([4, 3, 2, 1, 0]), st.data())
def test_designs(space, inputs, data):
    design = data.draw(designs(space, python=False))
    holdings = partial(brute.by_streams, partial(follow, space, design.on(space)), inputs)
    assert_agrees(space, design, data.draw(sources(space)), inputs, holdings, count=2)


@pytest.mark.parametrize("kinds", ["s", "u", "so", "su", "uo"])
@pytest.mark.parametrize("wait", [1, 3, 9])
def test_a_pair_cue_before_a_competition(kinds, wait):
    languages = {("0", "0"): ["a b", "b"], ("0", "1"): ["a b", "a"], ("1", "0"): ["a b", "b a"]}
    space = Space.from_rule(
        {"p": ["0", "1"], "q": ["0", "1"]}, lambda g: languages.get((g["p"], g["q"]), ["a"])
    )
    pair = {"same": ["."], "different": ["a"]}
    conditions = {"s": {"seen": pair}, "u": {"unseen": pair}, "o": {"otherwise": True}}
    branches = [Branch(**conditions[kind], set={"p": str(value)}) for value, kind in enumerate(kinds)]
    design = Design([Step("pair", branches, wait=wait), Step("rest", compete=True, wait=2)])
    corpus = {"a b": 0.4, "b a": 0.1, "a": 0.3, "b": 0.2}
    holdings = partial(brute.by_streams, partial(follow, space, design.on(space)), 4)
    assert_agrees(space, design, ({"corpus": corpus}, corpus), 4, holdings, count=1)


@pytest.mark.parametrize("name", ["upfs", "unique-parse"])
@settings(max_examples=3)
@given(st.integers(1, 2), st.data())
def test_learners_that_parse(name, threshold, data):
    space, learner = load_space("gibson-wexler"), load_learner(name, threshold=threshold)
    holdings = partial(brute.by_streams, lambda forms, _: learner.run(space, forms, rng=None), 2)
    assert_agrees(space, learner, data.draw(sources(space)), 2, holdings, count=1)


def in_decimals(space, speaker, inputs, count):
    """The TLA's generations to 100 digits, by squaring its matrix."""
    tla, found = plain.Search(space), []
    steps = {form: np.full((len(space), len(space)), Decimal(0)) for form in space.forms}
    with localcontext(prec=100):
        for form, step in steps.items():
            for g in tla.all:
                for h, chance in tla.step(g, form).items():
                    step[g, h] = Decimal(chance.numerator) / chance.denominator
        heard = [sum(steps[form] for form in forms) / len(forms) for forms in tla.languages]
        shares = [Decimal(g == speaker) for g in tla.all]
        for _ in range(count):
            step = sum(matrix * share for matrix, share in zip(heard, shares, strict=True))
            shares = np.linalg.matrix_power(step, inputs).sum(axis=0)
            shares = shares / shares.sum()
            found.append(shares.astype(float))
    return np.array(found)


@pytest.mark.parametrize("inputs, count", [(128, 30), (8, 100), (3000, 8)])
def test_the_bound_covers_the_error_that_generations_inherit(inputs, count):
    space, speakers = load_space("gibson-wexler"), "spec=final,comp=final,v2=no"
    result = verify.acquire(space, "tla", inputs=inputs, speakers=speakers, generations=count, jobs=1)
    errors = np.abs(shares_of(space, result) - in_decimals(space, space.index(speakers), inputs, count))
    assert result.verdict == "certified" and (errors.sum(axis=1) <= result.accuracy.errors).all()
