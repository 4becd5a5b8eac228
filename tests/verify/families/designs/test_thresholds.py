"""Branches that ask for their cue several times, and designs under noise."""

from fractions import Fraction
from functools import partial
from itertools import product
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.designs import Reference
from support import run, run_json

from learnability import verify
from learnability.learners.designs import Branch, Design, Step, load_design, to_toml, write_design
from learnability.learners.designs.running import follow
from learnability.spaces import InputError, Space, load_space
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import pose
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.designs import (
    acquisition,
    best_settings,
    chain,
    competitions,
    explicit,
    rechecking,
    subset_chain,
    success_bounds,
)
from learnability.verify.families.designs.propagation import Propagation
from learnability.verify.families.designs.subset_chain import OutOfReach
from learnability.verify.families.designs.success_bounds import Box, Setting, SuccessBounds

FORMS = ["a", "b", "a b", "a c", "b c"]
CUES = [".* a .*", ".* b .*", ".* c .*", ". ."]


def table(**languages):
    return Space.from_rule({"p": list(languages)}, lambda g: languages[g["p"]])


def either(cue, at_least=1, wait=None, name="p"):
    branches = [
        Branch(seen=cue, at_least=at_least, set={name: "yes"}),
        Branch(otherwise=True, set={name: "no"}),
    ]
    return Step(name, branches, wait=wait)


@st.composite
def counted_steps(draw):
    """One step whose cues overlap and have different thresholds, on three small languages."""
    languages = st.lists(st.sampled_from(FORMS), min_size=1, max_size=3, unique=True)
    space = table(x=draw(languages), y=draw(languages), z=["a c", "b"])
    effects = st.sampled_from("xyz").map(lambda value: {"p": value})
    branches = [
        Branch(**{draw(st.sampled_from(["seen", "seen", "unseen"])): cue}, at_least=n, set=draw(effects))
        for cue, n in draw(
            st.lists(st.tuples(st.sampled_from(CUES), st.integers(1, 3)), min_size=1, max_size=3)
        )
    ]
    if draw(st.booleans()):
        branches.append(Branch(otherwise=True, set=draw(effects)))
    return pose(space, Design([Step("s", branches)], wait=draw(st.integers(3, 5))))


@settings(max_examples=40)
@given(counted_steps(), st.sampled_from([Fraction(0), Fraction(1, 10)]))
def test_steps_with_several_thresholds_match_the_reference(problem, noise):
    reference, proof = Reference(problem.space, problem.learner), explicit.prove(problem)
    assert [verdict.step for verdict in proof.targets] == [reference.first_wrong(t) for t in range(3)]
    if proof.counterexample:
        rechecking.recheck_counterexample(problem, proof.counterexample)
    found = chain.statistics(problem, MarkovOptions(noise=noise))[0]
    success, inputs = reference.figures(0, noise)
    assert abs(found.success - success) <= found.error_bound * success
    assert abs(found.inputs - inputs) <= found.error_bound * inputs


@pytest.mark.parametrize(("at_least", "fires"), [(2, True), (3, True), (4, False)])
def test_a_high_threshold_wins_a_race_only_if_the_inputs_can_be_spread_over_its_rivals(at_least, fires):
    rivals = [Branch(seen=f".* {token}", at_least=2, set={"p": "x"}) for token in "bc"]
    design = Design([Step("s", [*rivals, Branch(seen="a .", at_least=at_least, set={"p": "y"})])])
    proof = verify.prove(table(x=["a b", "a c"], y=["a a"]), design=design)
    assert proof.verdict == ("refuted" if fires else "proved")
    if fires:
        assert len(proof.counterexample.run) == at_least and f"“a .” {at_least} times" in str(proof)


@settings(max_examples=20)
@given(counted_steps(), st.integers(0, 6))
def test_acquire_follows_thresholds(problem, inputs):
    children, odd = acquisition.DesignChildren(problem.learner), np.arange(len(problem.space.forms)) % 2
    for weights in odd, 1 - odd, 2 - 2 * odd:  # the last follows the paths of the one before
        speech = Speech.of_weights(problem.space, weights * np.arange(1.0, len(odd) + 1) ** weights)
        expected = passed_on(problem.learner, speech, inputs)
        assert children(speech, inputs).grammars == pytest.approx(expected, abs=1e-12)


def passed_on(design, speech, inputs):
    """The share of each grammar after a design of one step, by following every sequence of inputs."""
    space, chances = speech.space, speech.to_dict()
    (stage,) = design.on(space)
    expected = np.zeros(len(space))
    for forms in product(chances, repeat=inputs):
        due = []
        *_, last = follow(space, [stage], iter(forms), lambda rules, due=due: due.extend(rules) or rules[0])
        for held in [np.flatnonzero(rule.spares(space, np.arange(3))) for rule in due] or [last.holds]:
            expected[held] += np.prod([chances[form] for form in forms]) / len(held) / max(len(due), 1)
    return expected


def test_a_race_that_thresholds_decide_is_unknown_unless_the_space_can_be_listed():
    step = Step("s", [Branch(seen=".*", set={"p1": "0"}), Branch(seen=".*", at_least=2, set={"p1": "1"})])
    proof = verify.prove("clark:n=21", design=Design([step]))
    assert proof.verdict == "unknown" and "differ in at_least" in proof.method


def test_a_counterexample_that_shows_its_cue_too_seldom_is_rejected():
    space = table(no=["a", "b"], yes=["b"])
    stated = explicit.prove(pose(space, Design([either("b", 2)]))).counterexample
    rechecking.recheck_counterexample(pose(space, Design([either("b", 2)])), stated)
    with pytest.raises(Exception, match="do not lead"):
        rechecking.recheck_counterexample(pose(space, Design([either("b", 3)])), stated)


@pytest.mark.parametrize(("wait", "at_least"), [(40, 3), (2000, 75), (2000, 400)])
def test_one_threshold_follows_the_binomial_law(wait, at_least):
    space, noise = table(no=["a"], yes=[*"abcdefghij"]), Fraction(1, 4)
    design = Design([either("b", at_least, wait)])
    found = chain.statistics(pose(space, design), MarkovOptions(noise=noise))

    def under(ways):  # the cue has a chance of one in so many
        return Fraction(sum(comb(wait, k) * (ways - 1) ** (wait - k) for k in range(at_least)), ways**wait)

    for figures, exact in zip(found, [under(36), 1 - under(10)], strict=True):
        assert abs(figures.success / exact - 1) <= figures.error_bound < 1e-7


def test_a_threshold_tells_languages_apart_by_frequency_though_not_in_the_limit():
    space = table(no=[("a", 99), ("b", 1)], yes=[("a", 1), ("b", 1), ("c", 1)])
    design = Design([either("b", 12)])
    assert verify.prove(space, design=design).verdict == "refuted"
    assert min(target.success for target in verify.markov(space, design=design).targets) > 0.999


@pytest.mark.parametrize(
    ("branches", "message"),
    [
        ([Branch(seen="a", at_least=0)], "whole number"),
        ([Branch(seen="a", at_least="3")], "whole number"),
        ([Branch(seen="a", at_least=True)], "whole number"),
        ([Branch(seen="a", at_least=10**6)], "from 1 to 10,000"),
        ([Branch(otherwise=True, at_least=2)], "no cue to count"),
        ([Branch(seen={"same": ["."]}, at_least=2)], "pair cue is not counted"),
        ([Branch(unseen="a", at_least=101)], "within a wait of 100"),
    ],
)
def test_a_threshold_that_means_nothing_is_refused_at_its_line(branches, message, tmp_path):
    text = to_toml(Design([Step("s", branches)]))
    (path := tmp_path / "d.toml").write_text(
        text if "at_least" in text else f"{text}at_least = {str(branches[0].at_least).lower()}\n"
    )
    with pytest.raises(InputError, match=message) as caught:
        verify.prove(table(x=["a"], y=["b"]), design=path)
    lines = path.read_text().splitlines()
    assert lines[caught.value.line - 1].startswith("at_least")


@pytest.mark.parametrize("wait", [1, 4, 30])
def test_the_three_ways_to_solve_a_noisy_competition_agree(wait, monkeypatch):
    space = load_space("all-but-self:n=2")
    arguments = space, np.arange(4), space.goals(0), Speech.of(space, 0, 0.05)
    exact = Reference(space, Design([Step("all", compete=True)], wait=wait)).figures(0, Fraction(1, 20))
    assert competitions.competition(*arguments, quick=False)(wait)[:2] == pytest.approx(exact)

    def refuse(*_):
        raise OutOfReach

    monkeypatch.setattr(competitions, "_by_subset_chain", refuse)
    assert competitions.competition(*arguments, quick=False)(wait)[:2] == pytest.approx(exact)
    bound = competitions.competition(*arguments, quick=True)(wait).success
    assert exact[0] / 2 <= bound <= exact[0]


@settings(max_examples=40)
@given(counted_steps(), st.data())
def test_the_bound_on_a_box_holds_throughout_it_and_is_exact_on_one_setting(problem, data):
    target = data.draw(st.sampled_from("xyz"))
    problem = pose(problem.space, problem.learner, {"p": target})
    propagation = Propagation(problem, strict=True, noise=Fraction(1, 10))
    (stage,), bounds = propagation.stages, SuccessBounds(propagation)
    given = {stage: Setting(stage.wait, stage.thresholds)}
    low = Setting(data.draw(st.integers(1, 5)), stage.thresholds)
    high = Setting(
        low.wait + data.draw(st.integers(0, 2)), tuple(n + data.draw(st.integers(0, 1)) for n in low[1])
    )
    thresholds = product(*(range(a, b + 1) for a, b in zip(low[1], high[1], strict=True)))
    for at in map(Setting._make, product(range(low.wait, high.wait + 1), thresholds)):
        (success,) = propagation.totals({"s": at.wait}, {"s": at.thresholds}).success
        for bound in (bounds.jointly(given), bounds.in_context(stage, given)):
            assert bound({stage: Box(at, at)}) == pytest.approx(success, abs=1e-12)
            assert bound({stage: Box(low, high)}) >= success - 1e-12


def test_a_bound_from_the_watched_targets_holds_for_all(monkeypatch):
    monkeypatch.setattr(success_bounds, "MAX_ALL_WATCHED", 0)
    monkeypatch.setattr(success_bounds, "FIRST_WATCHED", 1)
    space, design = two_cues(), Design([either("b", wait=4), either("c", wait=3, name="q")])
    propagation = Propagation(pose(space, design), strict=True, noise=Fraction(1, 10))
    given = {stage: Setting(stage.wait, stage.thresholds) for stage in propagation.stages}
    first, loose = propagation.stages[0], 0
    bound = SuccessBounds(propagation).in_context(first, given)
    for wait, at_least in (9, 1), (4, 3), (2, 2), (5, 2), (5, 1):
        reference = Reference(space, design.waiting({"p": wait}).counting({"p": [at_least, 1]}))
        lowest = min(reference.figures(target, Fraction(1, 10))[0] for target in range(len(space)))
        point = {first: Box(*[Setting(wait, (at_least, 1))] * 2)}
        before = bound(point, quick=True)
        assert before >= lowest - 1e-12
        assert [bound(point), bound(point, quick=True)] == pytest.approx([lowest] * 2, abs=1e-12)
        loose += before > lowest + 1e-6
    assert loose


def test_a_competition_with_many_states_gives_the_same_by_steps_and_by_squaring(monkeypatch):
    space = load_space("all-but-self:n=3")
    solve = partial(competitions.competition, space, np.arange(8), space.goals(0), Speech.of(space, 0), False)
    stepped = solve()
    found = [stepped(wait)[:2] for wait in (20, 9, 33)]
    monkeypatch.setattr(subset_chain, "MAX_SQUARED_FIRST", 500)
    assert np.array(found) == pytest.approx(np.array([solve()(wait)[:2] for wait in (20, 9, 33)]), 1e-12)


def two_cues():
    forms = {"p": [("b", 5)], "q": [("c", 4)]}
    return Space.from_rule(
        dict.fromkeys(forms, ("no", "yes")),
        lambda g: [("a", 1), *(form for name in forms if g[name] == "yes" for form in forms[name])],
    )


def yes_or_no(**second):
    return Design([Step("p", [Branch(seen="b", set={"p": "yes"}), Branch(**second, set={"p": "no"})])])


SMALL = {
    "otherwise": (table(no=["a"], yes=["a", "b"]), yes_or_no(otherwise=True), 0.1, 0.9),
    "unseen": (table(no=["a"], yes=["a", "b"]), yes_or_no(unseen="b"), 0.1, 0.9),
    "race": (table(no=["a", "c"], yes=["a", "b"]), yes_or_no(seen="c"), 0.15, 0.9),
    "absence": (table(no=["a"], yes=["b"]), yes_or_no(unseen="b | a a"), 0.1, 0.97),
    "two steps": (two_cues(), Design([either("b"), either("c", name="q")]), 0.15, 0.65),
    "competition": (
        table(no=["a"], yes=["b", "c"], also=["b", "d"]),
        Design(
            [
                Step("p", [Branch(seen="a", set={"p": "no"}), Branch(otherwise=True, rule_out={"p": "no"})]),
                Step("rest", compete=True),
            ]
        ),
        0.1,
        0.78,
    ),
}


def cheaper(design, waits, thresholds):
    """Every design with a smaller sum of waits, or the same sum and a smaller one of thresholds."""
    options = []
    for step in design.steps:
        cues = list(dict.fromkeys(b.seen or b.unseen for b in step.branches if not b.otherwise))
        timed = step.compete or any(not branch.seen for branch in step.branches)
        options.append([])
        for wait in range(1, waits + 1) if timed else [0]:
            for counts in product(range(1, (wait or thresholds) + 1), repeat=len(cues)):
                by_cue = dict(zip(cues, counts, strict=True))
                options[-1].append((wait, [by_cue.get(b.seen or b.unseen, 1) for b in step.branches]))
    for chosen in product(*options):
        counted = [counts for _, counts in chosen]
        if (sum(wait for wait, _ in chosen), sum(map(sum, counted))) < (waits, thresholds):
            names = [step.name for step in design.steps]
            timed = {name: wait for name, (wait, _) in zip(names, chosen, strict=True) if wait}
            yield design.waiting(timed).counting(dict(zip(names, counted, strict=True)))


@pytest.mark.parametrize("name", SMALL)
def test_no_cheaper_waits_and_thresholds_reach_the_confidence(name, monkeypatch):
    monkeypatch.setattr(success_bounds, "MAX_ALL_WATCHED", 0)
    monkeypatch.setattr(success_bounds, "FIRST_WATCHED", 1)
    monkeypatch.setattr(success_bounds, "NEWLY_WATCHED", 1)
    space, design, noise, confidence = SMALL[name]
    best = verify.markov(space, design=design, noise=noise, confidence=confidence).waiting.best
    share = Fraction(str(noise))

    def lowest(design):
        return min(each.success for each in chain.statistics(pose(space, design), MarkovOptions(noise=share)))

    reference = Reference(space, best.apply(design))
    assert best.success == pytest.approx(min(reference.figures(t, share)[0] for t in range(len(space))))
    assert best.optimum == "overall" and best.success >= confidence
    others = list(cheaper(design, sum(best.waits.values()), sum(map(sum, best.at_least.values()))))
    assert others and max(map(lowest, others)) < confidence


def test_when_noise_mimics_the_cue_no_settings_reach_the_confidence(monkeypatch):
    monkeypatch.setattr(best_settings, "MAX_SEARCH_WORK", 1e5)
    space = table(no=["a"], yes=["a", "b"])
    waiting = verify.markov(space, design=yes_or_no(otherwise=True), noise=0.5).waiting
    assert waiting.best.success == pytest.approx(0.47, abs=0.031) and "These come closest" in str(waiting)
    assert waiting.best.optimum == "among those tried"


@pytest.mark.parametrize(
    ("space", "wait"),  # the second wait is shorter than is best for the step by itself
    [(table(no=["a"], yes=["a", "b"], other=["c"]), 100), (two_cues(), 3)],
)
def test_a_design_that_no_settings_help_keeps_its_own(space, wait):
    waiting = verify.markov(space, design=yes_or_no(otherwise=True).waiting({"p": wait}), noise=0.01).waiting
    assert (waiting.best.success, waiting.best.waits) == (0, {"p": wait})
    assert "No other waits and thresholds were found" in str(waiting)


def test_one_design_is_timed_afresh_for_other_targets_and_other_noise():
    space, design = (
        table(no=["a"], yes=["a", "b"]),
        Design([either({"same": ["."], "different": ["a", "b"]}, wait=4)]),
    )
    for target, noise in (0, 10), (0, 5), (1, 5):
        problem = pose(space, design, space.grammar(target))
        (found,) = chain.statistics(problem, MarkovOptions(noise=Fraction(1, noise)))
        exact = Reference(space, design).figures(target, Fraction(1, noise))
        assert (found.success, found.inputs) == pytest.approx(exact, rel=found.error_bound)


def test_the_best_settings_go_back_into_the_design_and_simulate_agrees(tmp_path):
    path, asked = tmp_path / "d.toml", ["gibson-wexler", "--noise", 0.05, "--design"]
    v2 = Step(
        "v2", [Branch(seen=". !(V | Aux) .*", set={"v2": "no"}), Branch(otherwise=True, set={"v2": "yes"})]
    )
    write_design(Design([v2, Step("rest", compete=True)]), path)
    best = run_json("markov", *asked, path, "--confidence", 0.8)["waiting"]["best"]
    assert (
        f"at_least = {best['at_least']['v2'][0]} in branch 1"
        in run("markov", *asked, path, "--confidence", 0.8).output
    )
    write_design(load_design(path).waiting(best["waits"]).counting(best["at_least"]), path)
    exact = [target["success"] for target in run_json("markov", *asked, path, "--confidence", 0.8)["targets"]]
    assert min(exact) == pytest.approx(best["success"]) and min(exact) >= 0.8
    sampled = run_json("simulate", *asked, path, "--runs", 20000, "--seed", 1)["targets"]
    assert [target["success"] for target in sampled] == pytest.approx(exact, abs=0.015)
