"""`--unheard`, `--weights` and `--noise` as a user meets them."""

import json
from pathlib import Path

import pytest
from support import run, run_json

from learnability import verify
from learnability.learners.designs import Branch, Design, Step
from learnability.spaces import InputError, LimitError, Space, from_patterns

GW, ENGLISH = "gibson-wexler", "spec=first,comp=final,v2=no"
DROP = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("counts.csv").write_text("form,count\nS V O,1\nO V S,6\nV V V,1\n")


@pytest.mark.parametrize("learner", ["tla", "enumerate", "olfo"])
def test_a_refutation_names_the_form_that_would_have_freed_the_learner(learner):
    stated = verify.prove(DROP, learner, unheard="V").counterexample
    assert stated.target == {"drop": "yes"} and stated.freed_by == ("V",)
    assert "Hearing the unheard form “V” would have freed it, and it would learn the target" in stated.reason


def test_a_failure_that_the_gaps_do_not_cause_says_so():
    stated = verify.prove(DROP, "tla", unheard="V", target="drop=no").counterexample
    assert stated.freed_by == () and "even when every form is heard" in stated.reason


@pytest.mark.parametrize("command", ["prove", "markov", "simulate", "trace"])
def test_each_command_states_the_share_of_the_corpus_that_is_not_heard(command):
    asked = [command, GW, "--learner", "olfo", "--target", ENGLISH, "--weights", "counts.csv"]
    (left_out,) = run_json(*asked, "--missing-weight", 0)["corpus"]["unheard"]
    assert left_out["share"] == 7 / 8 and left_out["target"]["v2"] == "no"
    text = " ".join(run(*asked, "--missing-weight", 0).stdout.split())
    assert "87.5% of the corpus" in text and "acquire" in text
    assert "corpus" not in run_json(*asked[:-2])


@pytest.mark.parametrize("command", [verify.prove, verify.markov, verify.simulate, verify.trace])
@pytest.mark.parametrize(
    "options, words",
    [
        ({"unheard": "S .*"}, "no form of the target drop=no is left to hear"),
        ({"weights": {"V": 1, "S V": 0}, "missing_weight": 0}, "of a target|left to hear"),
        ({"unheard": "S"}, "must match a whole form"),
        ({"unheard": "Aux"}, "Aux"),
        ({"unheard": 3}, "takes patterns as text"),
        ({"missing_weight": 0}, "Give the corpus"),
    ],
)
def test_gaps_that_make_no_sense_are_refused(command, options, words):
    with pytest.raises(InputError, match=words):
        command(DROP, "tla", target="drop=no", **options)


def test_a_corpus_need_not_count_the_forms_that_are_unheard():
    assert not verify.prove(DROP, "olfo", unheard="V", weights={"S V": 2})


def test_equivalents_with_different_corpora_get_their_own_verdicts():
    space = Space.from_rule({"p": ["a", "b", "c"]}, lambda g: ["S V", "O"] if g["p"] == "a" else ["S V", "V"])
    Path("each.csv").write_text("form,p=a,p=b,p=c\nS V,1,1,1\nV,,1,\nO,1,,\n")
    for learner in ["tla", "olfo", "enumerate"]:
        proof = verify.prove(space, learner, weights="each.csv", missing_weight=0, evidence=learner)
        assert [verdict.learnable for verdict in proof.targets] == [True, True, False]
        assert verify.replay(learner, space=space)


def test_a_symbolic_space_is_listed_or_refused():
    with pytest.raises(InputError, match="Leave out --symbolic"):
        verify.prove("clark:n=3", "tla", unheard=".", symbolic=True)
    with pytest.raises(LimitError, match="need the space to be listed"):
        verify.prove("clark:n=40", "tla", unheard=".")
    with pytest.raises(LimitError, match="takes no noise"):
        verify.simulate("clark:n=40", "tla", noise=0.1)


def test_gaps_in_infinite_languages_count_at_every_length():
    space = from_patterns({"max": ["3", "none"]}, lambda g: ["A{0,3} N" if g["max"] == "3" else "A* N"])
    branches = [Branch(seen="A{4,} N", set={"max": "none"}), Branch(otherwise=True, set={"max": "3"})]
    for who in [{"learner": "enumerate"}, {"design": Design([Step("length", branches)])}]:
        assert verify.prove(space, **who, unheard="A{4,20} N", evidence="saved")
        assert verify.replay("saved", space=space, **who)
        assert verify.prove(space, **who, unheard="A{4,} N").counterexample.freed_by == ("A A A A N",)


def test_evidence_is_bound_to_its_gaps_and_corpus():
    asked = ["prove", GW, "--learner", "tla", "--target", ENGLISH, "--evidence", "out/saved"]
    run(*asked, "--unheard", "Adv .*", "--weights", "counts.csv", "--missing-weight", 0)
    options = json.loads(Path("out/saved/evidence.json").read_text())["question"]["options"]
    assert (options["unheard"], options["weights"]) == (["Adv .*"], "../../counts.csv")
    assert run("replay", "out").exit_code == 0
    Path("counts.csv").write_text("form,count\nS V O,1\nS V,1\n")
    assert "the space has changed" in run("replay", "out").stdout


def test_trace_hears_no_unheard_form_and_goes_on_under_noise():
    asked = {"target": "drop=yes", "unheard": "V", "inputs": 50}
    assert {step.form for step in verify.trace(DROP, "olfo", **asked).steps} == {None, "S V"}
    with pytest.raises(InputError, match="never heard"):
        verify.trace(DROP, "olfo", **asked, forms=["V"])
    steps = verify.trace(DROP, "enumerate", target="drop=no", noise=0.5, inputs=50).steps
    assert steps[0].on_goal and not steps[-1].on_goal and steps[-1].input == 50
    assert (
        verify.trace(DROP, "olfo", target="drop=no", noise=0.5, forms=["V"]).steps[-1].event
        == "sets drop=yes"
    )


def test_a_learners_own_simulation_is_not_trusted_with_gaps_or_noise():
    from learnability.learners.enumeration import enumeration

    class Own:
        name, run = "own", staticmethod(enumeration().run)

        def simulate(self, space, target, goals, *, runs, inputs, rng):
            return [0] * runs

    asked = {"runs": 5, "inputs": 40, "jobs": 1}
    assert [t.success for t in verify.simulate(DROP, Own(), **asked, unheard="V").targets] == [1, 0]
    assert [t.success for t in verify.simulate(DROP, Own(), **asked, noise=0.5).targets] == [0, 1]
