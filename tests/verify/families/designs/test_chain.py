from fractions import Fraction
from math import ceil, comb, log

import numpy as np
import pytest
from support import run_json, sampled

from learnability.learners.designs import Branch, Design, Step, write_design
from learnability.spaces import InputError, Space, load_space
from learnability.verify import prove
from learnability.verify.core.problem import pose
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.designs import chain as timing
from learnability.verify.families.designs.pair_cue_waits import Groups, PairCueSurvival
from learnability.verify.families.designs.waits import waiting


def either(name, cue):
    return Step(name, [Branch(seen=cue, set={name: "yes"}), Branch(otherwise=True, set={name: "no"})])


def rare(**weights):
    """Each parameter adds one form, of this weight, to a common one of weight 100."""
    return Space.from_rule(
        dict.fromkeys(weights, ("no", "yes")),
        lambda g: [("common", 100), *((p + "!", w) for p, w in weights.items() if g[p] == "yes")],
    )


def test_one_conjecture_follows_the_geometric_law():
    problem = pose(rare(a=1), Design([either("a", "'a!'")], wait=250))
    absent, present = timing.statistics(problem)
    assert (absent.success, absent.inputs) == (1, 250)
    assert (present.success, present.inputs) == pytest.approx(
        (1 - (100 / 101) ** 250, 101 * present.success), 1e-12
    )
    assert waiting(problem).shortest.waits == {"a": ceil(log(0.001) / log(100 / 101))}
    assert timing.statistics(problem, MarkovOptions(exact=True))[1].success == 1 - Fraction(100, 101) ** 250
    assert timing.statistics(problem, MarkovOptions(quantile=0.5))[1].quantile == ceil(
        log(0.5) / log(100 / 101)
    )


def test_no_one_of_the_shortest_waits_can_be_shortened():
    space, design = rare(a=1, b=30, c=2), Design([either(p, f"'{p}!'") for p in "abc"])
    waits = waiting(pose(space, design), 0.99).shortest.waits

    def lowest(waits):
        return min(figures.success for figures in timing.statistics(pose(space, design.waiting(waits))))

    assert lowest(waits) >= 0.99 > lowest(max(waits.values()) - 1)
    assert all(lowest(waits | {step: wait - 1}) < 0.99 for step, wait in waits.items())


def test_no_waits_save_a_wrong_design():
    problem = pose(rare(a=1), Design([either("a", "common")]))
    assert waiting(problem).shortest is None and "No waits give 99.9%" in str(waiting(problem))
    with pytest.raises(InputError, match="confidence"):
        waiting(problem, 1)


@pytest.mark.parametrize(("groups", "other", "inputs"), [(3, 0, 30), (40, 900, 300), (5, 4000, 2500)])
def test_birthdays_match_a_closed_form(groups, other, inputs):
    """A group of two single forms has the generating function 2 exp(x) - 1."""
    survival = PairCueSurvival(Groups((((1.0, 1.0), groups),), other))
    quiet, slack = survival.up_to(inputs)
    for n in (0, 1, 2, inputs // 2, inputs):
        terms = (comb(groups, k) * 2**k * (-1) ** (groups - k) * (k + other) ** n for k in range(groups + 1))
        exact = Fraction(sum(terms), (2 * groups + other) ** n)
        assert not slack and abs(quiet[n] / exact - 1) <= min(survival.roundings * 2.0**-52, 1e-11)


def test_a_long_wait_on_a_pair_is_bounded_and_a_rare_pair_is_unknown():
    def figures(weight):
        forms = {"no": [("a", 1), ("c c", weight)], "yes": [("a", 1), ("b", 1), ("c c", weight)]}
        space = Space.from_rule({"p": ["no", "yes"]}, lambda g: forms[g["p"]])
        return timing.statistics(pose(space, Design([either("p", {"same": ["."]})], wait=10**7)))[1]

    common = figures(8)
    assert (common.success, common.inputs) == pytest.approx((1, 15), 1e-12) and common.error_bound < 1e-9
    assert figures(10**6).success is None


def test_a_stress_design_with_a_pair_cue_and_a_competition_agrees_with_the_running_learner():
    space = load_space("stress-backward:syllables=4")
    pair = {"same": ["."], "different": ["L | H", "L1 | H1"]}
    branches = [Branch(seen=pair, rule_out={"qs": "none"}), Branch(otherwise=True, set={"qs": "none"})]
    design = Design([Step("quantity", branches, wait=5), Step("rest", compete=True, wait=6)])
    problem, rng = pose(space, design, "qs=none,edge=LLL,icc=from-left,head=left"), np.random.default_rng(0)
    (figures,), (target,) = timing.statistics(problem), problem.targets
    runs = [list(design.run(space, rng.choice(space.language(target), 11), rng=rng)) for _ in range(600)]
    assert 0.1 < figures.success < 0.999
    assert np.mean([space.goals(target)[run[-1].holds].all() for run in runs]) == pytest.approx(
        figures.success, abs=0.06
    )
    assert np.mean([sum(step.form is not None for step in run) for run in runs]) == pytest.approx(
        figures.inputs, abs=0.3
    )


def test_markov_and_simulate_agree_on_the_command_line(tmp_path):
    v2 = Step(
        "v2", [Branch(seen=". !(V | Aux) .*", set={"v2": "no"}), Branch(otherwise=True, set={"v2": "yes"})]
    )
    write_design(Design([v2, Step("rest", compete=True)]), path := tmp_path / "d.toml")
    exact = run_json("markov", "gibson-wexler", "--design", path, "--wait", 3)["targets"]
    sampled = run_json(
        "simulate", "gibson-wexler", "--design", path, "--wait", 3, "--runs", 20000, "--seed", 1
    )["targets"]
    assert [t["success"] for t in sampled] == pytest.approx([t["success"] for t in exact], abs=0.015)
    assert all(0.3 < t["success"] < 1 for t in exact)


def test_a_competition_with_many_states_is_sieved_or_bounded():
    """Each of 15 forms removes one rival, so success is the coupon collector's."""

    def collected(wait):
        return sum((-1) ** k * comb(15, k) * Fraction(15 - k, 15) ** wait for k in range(16))

    space, design = load_space("all-but-self:n=4"), Design([Step("all", compete=True)])
    proof = prove(space, design=design)
    given, enough = proof.report.waiting.given, proof.report.waiting.shortest.waits["all"]
    assert (
        proof.verdict == "proved" and "may be too short" in proof.report.warning and "at least" in str(proof)
    )
    assert collected(100) - 0.001 < given.success <= collected(100)
    assert collected(enough) >= 0.999 > collected(enough - 2)
    exact, short = (timing.statistics(pose(space, design.waiting(wait)))[0] for wait in (100, 14))
    assert abs(exact.success / collected(100) - 1) <= exact.error_bound < 1e-6
    assert abs(exact.inputs / sum(1 - collected(n) for n in range(100)) - 1) <= exact.error_bound
    assert short.success is None  # it is 0, which the sieve cannot tell from a rounding
    larger = pose(load_space("all-but-self:n=5"), design)
    assert {figures.success for figures in timing.statistics(larger)} == {None}


def test_a_wait_that_is_too_short_is_told_before_the_rest_of_the_report():
    space, design = rare(a=0.1), Design([either("a", "'a!'")])
    proof = prove(space, design=design)
    after_the_verdict = " ".join(str(proof).split("\n\n")[1].split())
    assert proof.verdict == "proved" and after_the_verdict == proof.to_json()["report"]["warning"]
    assert "too short. With them, only 9.511% of learners succeed on a=yes" in proof.report.warning
    assert prove(space, design=design.waiting(proof.report.waiting.shortest.waits)).report.warning is None


@pytest.mark.parametrize("weight", [1e-3, 1e-9])
def test_a_pair_whose_chance_is_lost_to_rounding_is_unknown(weight):
    forms = {"no": [("c c", 1)], "yes": [("a", weight), ("b", weight), ("c c", 1)]}
    space = Space.from_rule({"p": ["no", "yes"]}, lambda g: forms[g["p"]])
    absent, present = timing.statistics(pose(space, Design([either("p", {"same": ["."]})], wait=2)))
    assert absent.success == 1 and absent.error_bound < 1e-12
    if weight < 1e-8:
        assert present.success is None
    else:
        assert abs(present.success / (2 * (weight / (1 + 2 * weight)) ** 2) - 1) <= present.error_bound


def test_any_function_of_two_forms_is_a_cue():
    forms = {"no": ["a", "b c", "c"], "yes": [("a", 1), ("a b", 2), ("c", 5)]}
    space = Space.from_rule(
        {"p": ["no", "yes"]}, lambda g: [(f, 1) if g["p"] == "no" else f for f in forms[g["p"]]]
    )
    design = Design([either("p", {"pair": str.startswith})], wait=4)
    proof = prove(space, design=design)
    assert proof.verdict == "proved" and "does not show" in proof.report.warning
    assert (
        prove(space, design=Design([either("p", {"pair": str.startswith, "both": "."})])).verdict == "refuted"
    )
    wrong = prove(space, design=Design([either("p", {"pair": str.endswith})])).counterexample
    assert (wrong.target, [event.form for event in wrong.run]) == ({"p": "no"}, ["c", "b c"])
    needed = sampled(pose(space, design), 1, runs=4000, inputs=9, rng=np.random.default_rng(0))
    assert np.mean(needed >= 0) == pytest.approx(1 - (7**4 + 6**4 - 5**4) / 8**4, abs=0.025)
    assert timing.statistics(pose(space, design))[1].success is None
    with pytest.raises(InputError, match="simulate"):
        timing.statistics(pose(space, design), MarkovOptions(exact=True))
    many = Space.from_rule({"p": ["no", "yes"]}, lambda g: map(str, range(4000)))
    with pytest.raises(InputError, match="pairs of forms"):
        prove(many, design=design)


def test_a_large_space_leaves_its_waits_to_markov():
    names = "abcdefghij"
    space, design = rare(**dict.fromkeys(names, 1)), Design([either(p, f"'{p}!'") for p in names])
    proof = prove(space, design=design)
    assert (proof.verdict, proof.report.costs.nodes) == ("proved", 2047) and "run markov" in str(proof)
    assert "waits are too short" in proof.report.warning
    assert timing.statistics(pose(space, design))[-1].success == pytest.approx(
        (1 - (109 / 110) ** 100) ** 10, 1e-12
    )
