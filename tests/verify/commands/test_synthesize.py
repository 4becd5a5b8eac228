"""`synthesize` as its users meet it."""

import numpy as np
import pytest
from support import run, run_json

from learnability.learners.designs import Branch, Design, Step
from learnability.spaces import Space
from learnability.spaces.errors import InputError, LimitError
from learnability.verify import check, markov, prove, synthesize
from learnability.verify.synthesis.cues import families

NO_DESIGN = 'expect = "refuted"\nfamily = "forms"\npositive = true\none_per_value = true\n'


def one_parameter(*languages):
    return Space.from_rule({"p": [str(n) for n in range(len(languages))]}, lambda g: languages[int(g["p"])])


def test_the_written_design_is_proved_and_reliable(tmp_path):
    file = tmp_path / "cues.toml"
    found = run_json("synthesize", "cues", "gibson-wexler", "--minimize", "cues", "-o", file)
    assert (found["verdict"], found["cues"], found["smallest"]) == ("found", 3, True)
    assert file.read_text() == found["toml"]
    assert run("prove", "gibson-wexler", "--design", file).exit_code == 0
    assert min(target.success for target in markov("gibson-wexler", design=file).targets) >= 0.999


@pytest.mark.parametrize("options", [{}, {"competition": 4}, {"minimize": "cues", "competition": 4}])
def test_the_waits_are_long_enough_and_little_more(options):
    found = synthesize("cues", "gibson-wexler", **options)
    least = min(target.success for target in markov("gibson-wexler", design=found.design).targets)
    assert 0.999 <= least == found.success < 0.9999


def test_none_exits_with_1_and_writes_nothing(tmp_path):
    result = run("synthesize", "cues", "six-parameter", "--positive", "-o", tmp_path / "cues.toml")
    assert result.exit_code == 1 and result.stdout.startswith("none") and not list(tmp_path.iterdir())


def test_positive_evidence_cannot_tell_a_subset_from_its_superset():
    space = one_parameter(["c"], ["a"], ["a", "b"])
    assert synthesize("cues", space, positive=True).witnesses == [{"p": "1"}, {"p": "2"}]
    assert synthesize("cues", space, positive=True, accept_supersets=True, minimize="cues").cues == 2
    assert synthesize("cues", space, minimize="cues").cues == 2


def test_the_scope_leaves_out_steps_that_leave_a_target_undecided():
    space = Space.from_rule(
        {"verb": ["no", "yes"], "place": ["first", "last"]},
        lambda g: ["n"] if g["verb"] == "no" else ["v", g["place"]],
    )
    verb = [Branch(seen="n", set={"verb": "no"}), Branch(seen="v", set={"verb": "yes"})]
    place = [Branch(seen=value, set={"place": value}) for value in ("first", "last")]
    assert prove(space, design=Design([Step("verb", verb), Step("place", place)])).verdict == "proved"
    result = synthesize("cues", space, positive=True, independent=True, one_per_value=True)
    assert result.verdict == "none" and "sort every target they apply to" in result.scope


def test_a_step_that_gives_everyone_one_value_counts_as_a_cue():
    found = synthesize("cues", "gibson-wexler", minimize="cues", target="v2=no", independent=True)
    assert (found.cues, found.toml.count('seen = ".+"')) == (3, 1) and "each with a cue" in found.scope


def test_a_class_of_tokens_can_make_a_design_smaller():
    space = Space.from_rule(
        {"order": ["first", "last"], "word": ["a", "b"]},
        lambda g: [f"x x {g['word']} x" if g["order"] == "first" else f"x x {g['word']}"],
    )
    options = {"family": "properties", "positive": True, "minimize": "cues"}
    with_class = synthesize("cues", space, classes={"word": ["a", "b"]}, **options)
    assert (synthesize("cues", space, **options).cues, with_class.cues) == (5, 4)
    assert 'word = ["a", "b"]' in with_class.toml


def test_tokens_and_names_with_special_characters_survive_the_file(tmp_path):
    languages = {'it\'s "a"': ["S[+WH] . *", "A'"], "b\\": ["S[+WH] (x)", "{0} !"], "#c": ["| . *"]}
    space = Space.from_rule({"wh move": list(languages)}, lambda g: languages[g["wh move"]])
    for family in families.FAMILIES:
        synthesize("cues", space, family=family, output=tmp_path / "cues.toml")
        assert prove(space, design=tmp_path / "cues.toml").verdict == "proved"


def test_a_space_with_one_language_needs_no_cue():
    found = synthesize("cues", one_parameter(["a"], ["a"]), minimize="cues")
    assert (found.verdict, found.cues, found.smallest) == ("found", 0, True)


def test_a_competition_may_be_larger_than_the_space():
    assert synthesize("cues", "gibson-wexler", competition=10**20).cues == 0


def test_a_parameter_with_many_values():
    patterns = np.random.default_rng(0).permutation(255)[:70] + 1
    space = one_parameter(*([f"t{bit}" for bit in range(8) if number >> bit & 1] for number in patterns))
    assert synthesize("cues", space, family="forms", minimize="cues", budget=2).proof.verdict == "proved"


def test_a_stress_space_gets_a_design_with_classes_of_syllables():
    found = synthesize("cues", "stress-backward:syllables=5", minimize="cues", budget=2)
    assert found.proof.verdict == "proved" and found.design.classes


def test_a_family_that_is_too_large_is_refused_if_named_and_else_left_out(monkeypatch):
    monkeypatch.setattr(families, "MAX_CUES", 200)
    with pytest.raises(LimitError, match="conjunctions"):
        synthesize("cues", "gibson-wexler", minimize="cues", family="conjunctions")
    assert (
        "properties, forms (too many to search: windows, conjunctions)"
        in synthesize("cues", "gibson-wexler", minimize="cues").scope
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--class", "finite=V,Auxx"], "Did you mean 'Aux'"),
        (["--class", "V=V,Aux"], "cannot name a class"),
        (["--class", "finite"], "needs a list of tokens"),
        (["--class", "x=V", "--class", "x=S"], "same name"),
        (["--competition", "1"], "2 or more"),
        (["--competition", "4", "--positive"], "Keep one"),
        (["--budget", "0"], "positive number"),
        (["--target", "v2=maybe"], "unknown value"),
    ],
)
def test_bad_options(arguments, words):
    result = run("synthesize", "cues", "gibson-wexler", *arguments)
    assert result.exit_code == 2 and words in result.stderr


def test_bad_arguments_in_python():
    with pytest.raises(InputError, match="Did you mean 'cues'"):
        synthesize("cue", "gibson-wexler")
    with pytest.raises(InputError, match="does not take the option stages"):
        synthesize("cues", "gibson-wexler", stages=2)
    with pytest.raises(InputError, match="Did you mean 'forms'"):
        synthesize("cues", "gibson-wexler", family="form")


def test_the_space_is_never_written_over(tmp_path):
    table = tmp_path / "space.csv"
    table.write_text(text := "p,form\nx,a\ny,b\n")
    assert run("synthesize", "cues", table, "-o", table).exit_code == 2
    assert table.read_text() == text


def test_evidence_replays(tmp_path):
    options = ["--family", "properties", "--positive", "--one-per-value", "--evidence", tmp_path / "evidence"]
    assert run("synthesize", "cues", "gibson-wexler", *options).exit_code == 1
    assert list((tmp_path / "evidence").glob("*.smt2"))
    assert run("replay", tmp_path / "evidence").exit_code == 0


def test_barriers():
    schedule = run_json("synthesize", "barriers", "gibson-wexler")
    assert schedule["verdict"] == "found"
    assert prove("gibson-wexler", "tla", barrier=schedule["barriers"]).verdict == "proved"


@pytest.mark.parametrize(
    ("keys", "as_expected"),
    [
        ('expect = "proved"\ncues = 3', True),
        ('expect = "proved"\ncues = 4', False),
        ('expect = "refuted"', False),
        ('expect = "proved"\nminimize = "inputs"\nmax_inputs = 10', True),
        ('expect = "proved"\nminimize = "inputs"\nmax_inputs = 1', False),
        (
            NO_DESIGN + 'fails_for = "spec=final"',
            True,
        ),
        (
            NO_DESIGN + 'fails_for = "spec=final,comp=final,v2=no"',
            False,
        ),
    ],
)
def test_claims(tmp_path, keys, as_expected):
    file = tmp_path / "claims.toml"
    file.write_text(f'[[claim]]\nname = "c"\nkind = "synthesis"\nspace = "gibson-wexler"\n{keys}\n')
    assert check(file, jobs=1).exit_code == (0 if as_expected else 1)


@pytest.mark.parametrize(("cues", "verdict", "code"), [(7, "unknown", 3), (500, "proved", 1)])
def test_a_size_that_the_budget_leaves_open_is_no_pass(tmp_path, cues, verdict, code):
    file = tmp_path / "claims.toml"
    keys = f'kind = "synthesis"\nspace = "six-parameter"\nexpect = "proved"\ncues = {cues}'
    file.write_text(f'[[claim]]\nname = "c"\n{keys}\n')
    checked = check(file, budget=0.5, jobs=1)
    assert (checked.claims[0].verdict, checked.exit_code) == (verdict, code)
    assert "only known to be from" in checked.claims[0].mismatch
