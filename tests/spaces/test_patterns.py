import pickle
import re
from itertools import compress, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.designs import matches

from learnability.spaces import InputError, LimitError, Space, load_space
from learnability.spaces.gaps import with_gaps
from learnability.spaces.patterns import are_disjoint, generating, literal, matching, parse, quote, readings
from learnability.verify.strategies.random_designs import patterns


def space_of(*forms):
    return Space.from_rule({"p": ["x"]}, lambda _: forms)


WORDS = space_of(*(" ".join(tokens) for n in range(1, 6) for tokens in product("abc", repeat=n)))


@settings(max_examples=200)
@given(patterns(["a", "b", "c"]))
def test_both_matchers_agree_with_python_re(text):
    expected, pattern = [matches(text, form, {}) for form in WORDS.forms], parse(text)
    assert matching(WORDS, text).tolist() == expected == [pattern.matches(form) for form in WORDS.forms]


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("a b|c", {"a b", "c"}),
        ("a.", {"a a", "a b", "a c"}),
        ("!(a|b)b?", {"c", "c b"}),
        ("!(!a | b)", {"a"}),
        ("a{ 2 , 3 }", {"a a", "a a a"}),
        ("b a{,1}", {"b", "b a"}),
        ("b a{0}", {"b"}),
        ("(b) a {2}", {"b a a"}),
        ("( a | b ) ? c", {"c", "a c", "b c"}),
        ("a{4} ( b ) *", {"a a a a", "a a a a b"}),
        ("a{5} . *", {"a a a a a"}),
        ("a{3} (b + | c)", {"a a a b", "a a a b b", "a a a c"}),
        ("a{4} b +", {"a a a a b"}),
        ("(a*)*  'b'{5}", {"b b b b b"}),
        ("!.", set()),
    ],
)
def test_syntax(text, forms):
    assert set(np.array(WORDS.forms)[matching(WORDS, text)]) == forms


@given(st.text("ab'.|()*{}+?![]é\\\",", min_size=1, max_size=6))
def test_any_token_can_be_quoted(token):
    assert parse(quote(token)).matches(token) and not parse(quote(token)).matches(token + "a")
    assert matching(space_of(f"{token} x", "y"), literal(f"{token} x")).tolist() == [False, True]


def test_accents_match_however_they_were_typed():
    assert matching(space_of("é"), "e\u0301").all()


@settings(max_examples=300)
@given(st.text("ab '.|()*{}+?!,012", max_size=12) | st.text(max_size=8))
def test_any_text_is_a_pattern_or_an_input_error(text):
    try:
        assert matching(WORDS, text).shape == (len(WORDS.forms),)
    except InputError as error:
        assert error.message.endswith(".")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a token at its end"),
        ("* V", r"needs a token before \*"),
        ("V || V", r"needs a token before \|"),
        ("(V", "never closed"),
        ("V)", "closes nothing"),
        ("'V", "quote that is never closed"),
        ("V{3,2}", "smaller number first"),
        ("V{1 2}", "bad repeat"),
        ("Aux * V", r"“Aux\* V” if .* “Aux \.\* V” if"),
        ("Aux + V", r"“Aux\+ V” if .* “Aux V” if"),
        ("'S[+WH]' ? V", r"“'S\[\+WH\]'\? V” if .* “'S\[\+WH\]' \. V” if"),
        ("( Aux | V ) + V", "space before"),
        ("(Aux | V) *", "space before"),
        (".+? V", r"Write \+ alone .* \(X\+\)\?"),
        ("V{2,3}?", "a regex reads"),
        ("V?+", "a regex reads"),
        ("V{2}+", "a regex reads"),
        ("!(V V)", "more than one token"),
        (".* aux", "Did you mean 'Aux'"),
        ("S[+WH] V", r"needs single quotes: 'S\[\+WH\]'"),
    ],
)
def test_errors_say_what_to_do(text, message):
    with pytest.raises(InputError, match=message):
        matching(space_of("S[+WH] Aux V"), text)


@pytest.mark.parametrize("token", ["S[+WH]", "S[+WH][+WA]", "N(pl)"])
def test_the_advice_to_quote_names_the_token_that_was_written(token):
    with pytest.raises(InputError) as caught:
        matching(space_of("Q N S S[+WA] S[+WH] S[+WH][+WA] N(pl)"), f"Q {token} .*")
    assert str(caught.value).endswith(f"The token needs single quotes: '{token}'.")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 4000 + "a" + ")" * 4000,
        "!" * 9000 + "a",
        "a" + "*" * 9000,
        "a " * 6000,
        "(a{999}){999}",
        "a{999999999}",
    ],
    ids=lambda text: text[:12],
)
def test_limits(text):
    with pytest.raises(LimitError):
        parse(text)


def test_the_deepest_nesting_is_accepted():
    assert parse("(" * 49 + "a" + " b?|c)*" * 49).matches("a")


def test_what_would_make_a_backtracking_matcher_hang():
    long = space_of(" ".join("a" * 2000), " ".join("a" * 2000 + "b"))
    assert matching(long, "((a | a a)+)+ (a?){30} a{30} b").tolist() == [False, True]


def test_generating_and_readings():
    space = load_space("gibson-wexler")
    assert (generating(space, matching(space, ". !(V | Aux) .*")) == space.having("v2=no")).all()
    assert not generating(space, matching(space, "V V")).any()
    numbers = readings(WORDS, lambda token: token.replace("b", "a"))
    merged = [form.replace("b", "a") for form in WORDS.forms]
    assert len(set(numbers)) == len(set(merged)) == len(set(zip(numbers, merged, strict=True)))


def test_a_used_pattern_can_go_to_a_worker():
    assert (pattern := parse("a+")).matches("a a") and pickle.loads(pickle.dumps(pattern)).matches("a")


ODD = space_of("V+I H* !H ( H ) | V I . ?", "(s V")


@pytest.mark.parametrize(
    ("text", "token"),
    [
        (".* V+I .*", "V+I"),
        ("(V+I|V) .*", "V+I"),
        ("V+I? .*", "V+I"),
        ("!V+I .*", "V+I"),
        ("'V+I' H* .*", "H*"),
        ("'H*' H* .*", "H*"),
        (".* !H .*", "!H"),
        (".* ( H ) .*", "("),
        (".* | V .*", "|"),
        ("(s V)", "(s"),
        (".* . ?", "?"),
    ],
)
def test_a_token_is_not_read_as_operators(text, token):
    for read in (matching, with_gaps):
        with pytest.raises(InputError) as caught:
            read(ODD, text)
        assert str(caught.value).endswith(f"needs single quotes: '{token}'.")


@pytest.mark.parametrize(
    "text",
    ["'V+I' 'H*' .*", ". 'H'* .* '?'", "!'H' .* V+ I .*", ".* '(' ( H|V ) ')' .*", ".* (H|I)+ . '?' I?"],
)
def test_operators_still_serve_where_tokens_have_their_signs(text):
    assert [form for form, matched in zip(ODD.forms, matching(ODD, text), strict=True) if matched] == [
        "V+I H* !H ( H ) | V I . ?"
    ]


@settings(max_examples=200)
@given(st.lists(patterns(["a", "b"], 1), min_size=2, max_size=2))
def test_patterns_are_disjoint_if_no_short_word_matches_both(texts):
    shared = any(all(matches(text, form, {}) for text in texts) for form in WORDS.forms)
    assert are_disjoint(list(map(parse, texts))) != shared


def test_patterns_that_are_too_hard_to_compare_are_not_called_disjoint():
    assert not are_disjoint([parse(".* a .{30}"), parse(".* b .{31}"), parse(".{2000}")])


@pytest.mark.parametrize("text", ["V*?", "V*+", "V??", "V++", "V{0,2}?", "V{2,}+", "(V+)?", "(V{2})+"])
def test_stacked_repeats_that_pass_mean_what_they_do_in_a_regex(text):
    forms = ["S" + " V" * times for times in range(6)]
    expected = {form for form in forms if re.fullmatch(f"S{text}", form.replace(" ", ""))}
    space = space_of(*forms)
    assert set(compress(space.forms, matching(space, f"S {text}"))) == expected
