"""The `acquire` command: its input, its results, and what it does when it cannot compute."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support import run, run_json, unfolded

from learnability import verify
from learnability.learners import StateLearner, Step
from learnability.learners.designs import Branch, Design
from learnability.learners.designs import Step as DesignStep
from learnability.spaces import InputError, LimitError, Space
from learnability.spaces.limits import LIMITS
from learnability.verify.core.figures import Bars, Curves

TLA = ["acquire", "gibson-wexler", "--learner", "tla", "--inputs", 20, "--jobs", 1]
VOS = "spec=final,comp=final,v2=no"
# Each grammar has one form of its own.
TWO = Space.from_rule({"order": ["VO", "OV"]}, lambda grammar: [" ".join(grammar["order"])])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def by_value(shares):
    return {"".join(each.grammar.values()): each.share for each in shares}


def majority(inputs):
    """A learner of `TWO` that takes the grammar of most of its inputs."""

    def step(space, lead, heard):
        return {max(-inputs, min(inputs, lead + (1 if heard.parsed_by(0) else -1))): 1}

    return StateLearner("majority", lambda space: [0], step, lambda space, lead: int(lead < 0))


class Holder:
    """A learner that is known only by its run, and always holds the same grammars."""

    name = "holder"

    def __init__(self, holds):
        self.holds = holds

    def run(self, space, forms, *, rng, target=None):
        assert target is None
        yield Step(None, self.holds)
        yield from (Step(form, self.holds) for form in forms)


def test_json_has_the_shares_of_each_generation_from_the_first_children_on():
    data = run_json(*TLA, "--speakers", VOS, 1, "--generations", 3)
    assert data["verdict"] == "certified" and len(data["generations"]) == 3
    for shares, values in zip(data["generations"], data["values"], strict=True):
        assert all(each.keys() == {"grammar", "share"} for each in shares)
        assert [each["share"] for each in shares] == sorted((each["share"] for each in shares), reverse=True)
        assert sum(each["share"] for each in shares) == pytest.approx(1)
        with_v2 = sum(each["share"] for each in shares if each["grammar"]["v2"] == "yes")
        assert values[-1] == {"parameter": "v2", "value": "yes", "share": pytest.approx(with_v2)}


@pytest.mark.parametrize("shares", [("0.75", "0.25"), ("75%", "25%"), ("3/4", "1/4"), ("3", "1")])
def test_grammars_that_fit_split_a_share_and_shares_add_up(shares):
    data = run_json(*TLA, "--speakers", "comp=final,v2=no", shares[0], "--speakers", VOS, shares[1])
    assert [(each["grammar"]["spec"], each["share"]) for each in data["speakers"]] == [
        ("final", 0.625),
        ("first", 0.375),
    ]


def test_a_corpus_is_heard_as_it_stands_and_only_by_the_first_children():
    Path("corpus.csv").write_text("form,count\nV O,5\nO V,3\nV V,2\n")
    found = verify.acquire(TWO, "olfo", inputs=1, corpus="corpus.csv", generations=2)
    assert by_value(found.generations[0]) == pytest.approx({"VO": 0.6, "OV": 0.4})
    assert found.several == pytest.approx([0.2, 0]) and found.coverage == pytest.approx([0.5, 0.3])
    assert "No grammar generates 20.0% of it, such as “V V”." in unfolded(str(found))


def test_a_corpus_of_several_languages_needs_a_choice():
    Path("corpus.csv").write_text("language,form\nEnglish,V O\nJapanese,O V\n")
    with pytest.raises(InputError, match="Choose one with --language"):
        verify.acquire(TWO, "tla", inputs=1, corpus="corpus.csv")
    found = verify.acquire(TWO, "tla", inputs=1, corpus="corpus.csv", language="japanese")
    assert by_value(found.generations[0]) == {"OV": 1}


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "either --speakers"),
        (["--speakers", VOS, 1, "--corpus", "corpus.csv"], "either --speakers"),
        (["--corpus", "missing.csv"], "missing.csv"),
        (["--speakers", VOS, 0], "no speaker has a share"),
        *((["--speakers", VOS, share], "a share is a number") for share in [-1, "nan", "inf", "0,5", "1/0"]),
        (["--speakers", "v2=maybe", 1], "maybe"),
        (["--speakers", "", 1], "does not name"),
        (["--speakers", VOS, 1, "--language", "x"], "--corpus"),
        (["--speakers", VOS, 1, "--generations", 0], "at least 1"),
        (["--speakers", VOS, 1, "--generations", 10**6], "the limit is"),
    ],
)
def test_bad_input_is_named(arguments, words):
    done = run(*TLA, *arguments)
    assert done.exit_code == 2 and words in done.stderr


@pytest.mark.parametrize("inputs, words", [(-1, "at least 0"), (10**10, "the limit is")])
def test_a_bad_number_of_inputs_is_named(inputs, words):
    done = run("acquire", "gibson-wexler", "--learner", "tla", "--speakers", VOS, 1, "--inputs", inputs)
    assert done.exit_code == 2 and words in done.stderr


def test_infinite_languages_need_a_length():
    with pytest.raises(InputError, match="acquire needs the chance of each form"):
        verify.acquire("stress-one-level:syllables=any", "tla", inputs=1, speakers="edge=none")


def test_learners_that_hold_nothing_do_not_speak():
    branches = [Branch(seen=form, set={"order": form.replace(" ", "")}) for form in ["V O", "O V"]]
    twice = Design([DesignStep("once", branches), DesignStep("again", branches)])
    found = verify.acquire(TWO, twice, inputs=2, speakers={"order=VO": 3, "order=OV": 1}, generations=2)
    assert by_value(found.generations[0]) == pytest.approx({"VO": 9 / 16, "OV": 1 / 16})
    assert by_value(found.generations[1]) == pytest.approx({"VO": 0.81, "OV": 0.01})
    assert found.none == pytest.approx([6 / 16, 0.18])


def test_a_generation_without_speakers_is_the_last():
    found = verify.acquire(TWO, Holder([]), inputs=1, speakers="order=VO", generations=3, runs=5, jobs=1)
    assert found.generations == [[]] and found.none == [1]
    assert "no learner holds a grammar" in repr(found) and "none follows it" in str(found)
    assert found.to_json()["generations"] == [[]]


def test_a_simulation_has_intervals_and_depends_on_the_seed_alone():
    def simulated(**options):
        return verify.acquire(
            TWO, Holder([0, 1]), inputs=1, speakers="order=VO", generations=2, runs=200, **options
        )

    found = simulated(jobs=1)
    assert found.verdict == "simulated" and found.several == [1, 1]
    assert all(each.interval.low < 0.5 < each.interval.high for each in found.generations[0])
    assert found.to_json()["values"][0][0]["interval"] == list(found.values[0][0].interval)
    assert simulated(jobs=2) == found != simulated(jobs=1, seed=1)
    with pytest.raises(LimitError, match="has to be simulated"):
        verify.acquire(TWO, Holder([0]), inputs=10**8, speakers="order=VO")


def test_a_chain_past_its_limit_is_simulated(monkeypatch):
    monkeypatch.setitem(LIMITS, "states of a learner", 3)
    found = verify.acquire(
        TWO, majority(5), inputs=5, speakers={"order=VO": 1, "order=OV": 1}, runs=50, jobs=1
    )
    assert found.verdict == "simulated" and "too large to compute" in found.scope


@pytest.mark.parametrize("certify", [True, False])
def test_an_unstable_balance_is_unknown_and_a_tilted_one_is_not(certify):
    def change(share):
        speakers = {"order=VO": share, "order=OV": 1 - share}
        return verify.acquire(
            TWO, majority(15), inputs=15, speakers=speakers, generations=30, certify=certify, jobs=1
        )

    balanced, tilted = change(0.5), change(0.51)
    assert (balanced.verdict, balanced.exit_code) == ("unknown", 3) and "unstable" in str(balanced)
    for shares, error in zip(balanced.generations, balanced.accuracy.errors, strict=True):
        assert error is None or 2 * abs(shares[0].share - 0.5) <= error
    assert tilted.verdict == ("certified" if certify else "computed") and tilted.exit_code == 0
    assert by_value(tilted.generations[-1])["VO"] == pytest.approx(1)


def test_a_negligible_share_that_would_spread_is_not_lost_in_silence():
    def step(space, slips, heard):  # one input of OV is enough, and so are two rare slips in a row
        rare = Fraction(1, 10**60)
        return {2: 1} if slips == 2 or heard.parsed_by(1) else {0: 1 - rare, slips + 1: rare}

    eager = StateLearner("eager", lambda space: [0], step, lambda space, slips: slips // 2)
    found = verify.acquire(TWO, eager, inputs=1000, speakers="order=VO", generations=45, jobs=1)
    assert found.verdict == "unknown"


def test_so_many_inputs_that_rounding_may_matter_are_unknown():
    many_forms = Space.from_rule(
        {"order": ["VO", "OV"], "idle": ["a", "b"]}, lambda g: [f"{g['order']} {n}" for n in range(30_000)]
    )
    # A learner that settles makes no more errors. One that hears both orders moves for ever.
    assert verify.acquire(many_forms, "tla", inputs=10**8, speakers="order=VO").exit_code == 0
    found = verify.acquire(many_forms, "tla", inputs=10**8, speakers="idle=a")
    assert found.exit_code == 3 and "With so many inputs" in str(found)


def test_tables_and_figures():
    one, several = (
        verify.acquire("gibson-wexler", "tla", inputs=20, speakers=VOS, generations=k) for k in (1, 3)
    )
    assert [type(plot) for plot in (*one.figures(), *several.figures())] == [Bars, Bars, Curves, Curves]
    grammars, values = several.figures()
    shares = [
        next(s.share for s in each if s.grammar == several.speakers[0].grammar)
        for each in several.generations
    ]
    assert grammars.lines[VOS] == list(enumerate([1, *shares]))
    assert values.lines["v2=yes"] == list(enumerate([0, *(each[-1].share for each in several.values)]))
    frame = several.to_frame()
    assert list(frame.columns) == ["generation", "spec", "comp", "v2", "share"]
    assert np.allclose(frame.groupby("generation")["share"].sum(), 1)
    files = ["--table", "t.csv", "--figure", "f.svg", "--html", "p.html"]
    assert run(*TLA, "--speakers", VOS, 1, "--generations", 2, *files).exit_code == 0
    assert all(Path(name).stat().st_size for name in files[1::2])
