import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, run

from learnability.spaces import BUILT_IN, InputError, LimitError, load_space
from learnability.spaces.builtin import stress
from learnability.spaces.catalog import built_in, defaults, least_size, open_space
from learnability.spaces.files.corpus import load_corpus
from learnability.spaces.limits import LIMITS
from learnability.spaces.patterns import matching
from learnability.spaces.symbolic import SymbolicSpace
from learnability.spaces.symbolic.counting import least_pairs
from learnability.verify import export
from learnability.verify.theorems.finding import formulas
from learnability.verify.theorems.finding.properties import PROPERTIES

DEEP = "(" * 1000 + "V" + ")" * 1000
SIZES = [
    f"{name}:{option}={size}"
    for name in BUILT_IN
    for option, default in defaults(built_in(name)).items()
    if isinstance(default, int)
    for size in (40, 999_999_999)
]


@pytest.mark.parametrize(
    "command",
    [
        *(["export", space, "-o", "out.csv"] for space in SIZES),
        ["describe", "gibson-wexler", "--pattern", DEEP],
        ["describe", "gibson-wexler", "--pattern", "((V{1000}){1000}){1000}"],
        ["find", DEEP, "-o", "out.csv"],
        ["check", "deep.toml"],
        ["prove", "gibson-wexler", "--design", "deep.toml"],
    ],
    ids=lambda command: " ".join(command)[:50],
)
def test_too_much_is_refused_before_it_is_allocated(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "deep.toml").write_text("a = " + "[" * 1000 + "]" * 1000)
    result = run(*command)
    assert (
        result.exit_code == 2 and result.stderr.startswith("error: ") and not (tmp_path / "out.csv").exists()
    )
    tracemalloc.start()  # on a second run, so that imports are not counted
    try:
        run(*command)
        assert tracemalloc.get_traced_memory()[1] < 2**26
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["clauses:n=20", "all-but-self:n=16", "clauses:n=16 x gibson-wexler"])
def test_a_table_that_is_too_long_is_refused_before_listing(name, tmp_path, monkeypatch):
    monkeypatch.setattr(SymbolicSpace, "tabulate", None)
    with pytest.raises(LimitError, match="grammar–form pairs"):
        export(name, tmp_path / "out.csv")


@pytest.mark.parametrize(
    "command, words",
    [
        (["markov", "clauses:n=17", "--learner", "tla", "--exact"], "grammars for exact search"),
        (["markov", "clauses:n=17", "--learner", "tla", "--per-start"], "rows in a report"),
        (["export", "stress-two-level:syllables=11", "-o", "out.xlsx"], "rows in a worksheet"),
        (["markov", "stress-two-level:syllables=11 x six-parameter", "--learner", "tla"], "pairs"),
        (["prove", "word-order:n=250", "--learner", "olfo"], "parameters in a deduction"),
    ],
)
def test_what_is_asked_of_a_large_space_is_refused_before_it_is_built(command, words, monkeypatch):
    monkeypatch.setattr(SymbolicSpace, "tabulate", None)
    monkeypatch.setattr(stress, "MAX_SYLLABLES", 1)
    result = run(*command)
    assert result.exit_code == 2 and words in result.stderr


@pytest.mark.parametrize("name", ["dresher:syllables=3", "stress-backward:syllables=2 x dresher:syllables=1"])
def test_the_size_of_a_stress_space_is_known_beforehand(name):
    space = load_space(name)
    assert least_size(name) == (len(space), space.language_size[space.language_of].sum())


@pytest.mark.parametrize("name, pairs", [("clauses:n=9", 2**9 * 108), ("clark:n=6", 4**6)])
def test_the_estimate_of_a_tables_length_is_a_little_low(name, pairs):
    assert 0.8 * pairs < least_pairs(open_space(name)) <= pairs


@pytest.mark.parametrize(
    "what", ["bytes in a file", "columns", "forms", "grammars", "grammars × forms", "rows in a table"]
)
def test_readers_keep_the_limits(tmp_path, monkeypatch, what):
    (path := tmp_path / "t.csv").write_text("p,form\na,S V\nb,V S\n")
    space = load_space(path)
    monkeypatch.setitem(LIMITS, what, 1)
    with pytest.raises(LimitError, match=f"t.csv.* {what}, and the limit is 1"):
        load_space(path)
    if not what.startswith("grammars"):
        with pytest.raises(InputError, match=r"t\.csv"):
            load_corpus(path, space)


def test_every_limit_is_stated():
    page = (ROOT / "docs" / "reference" / "limits.md").read_text(encoding="utf-8").lower()
    assert not [what for what, most in LIMITS.items() if f"| {what} | {most:,} |" not in page]


def soup(*words):
    pieces = st.sampled_from(words) | st.text(max_size=2) | st.sampled_from(["(" * 60, ")" * 60, "9" * 5000])
    return st.lists(pieces, max_size=10).map("".join) | st.text()


@settings(max_examples=300)
@given(soup("S", "V", *" .|()*+?!{},'\\0²٣", "{2}", "{1,3}"))
def test_any_text_is_a_pattern_or_bad_input(text):
    try:
        assert matching(load_space("gibson-wexler"), text).shape == (72,)
    except InputError as error:
        assert error.message


@settings(max_examples=300)
@given(soup("tla", "olfo", " and ", " or ", "not ", "not " * 1100, " implies ", *" ()&|!-"))
def test_any_text_is_a_formula_or_bad_input(text):
    try:
        assert formulas.parse(text, PROPERTIES).head
    except InputError as error:
        assert error.message
