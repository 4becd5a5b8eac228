"""Barriers: verdicts, figures and synthesis, against plain references that work on forms and sets."""

import copy
import json
import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, islice, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cvc5_status, run, run_json

from learnability import verify
from learnability.learners import load_learner
from learnability.learners.maturation import grammars_meeting, maturational
from learnability.learners.search import SearchLearner, super_greedy, tla
from learnability.spaces import Space, load_space
from learnability.spaces.digraphs import EdgeList
from learnability.spaces.errors import Disagreement, InputError, LimitError
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import pose
from learnability.verify.engines.markov.batched.statistics import batch_statistics
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.maturation import certificates
from learnability.verify.families.maturation import chain as timing
from learnability.verify.families.maturation import explicit as verdicts
from learnability.verify.families.maturation.batched_transitions import builder
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies import spaces
from learnability.verify.synthesis.barriers.schedules import synthesize_barriers

SERIAL = Executor(1)
GW, HARD = "gibson-wexler", "spec=first,comp=final,v2=no"
CAUTIOUS = SearchLearner("cautious", lambda parses, parsing, choices: parses and parsing == 1)
NEIGHBOURLY = [tla(), tla(), super_greedy(), super_greedy(epsilon="1/2"), CAUTIOUS]
LEARNERS = st.sampled_from(NEIGHBOURLY + [replace(learner, propose="any") for learner in NEIGHBOURLY[1:]])


def candidates(space, learner, g):
    """The grammars that the learner may propose."""
    changes = (space.settings != space.settings[g]).sum(axis=1)
    return set(np.flatnonzero(changes > 0 if learner.propose == "any" else changes == 1).tolist())


def matrix(space, learner, target, allowed):
    """For each allowed grammar, the exact chance of each move."""
    language, weights = space.language(target), [Fraction(w) for w in space.form_weights(target)]
    languages, rows = [set(space.language(g)) for g in range(len(space))], {}
    for g in allowed:
        near = sorted(candidates(space, learner, g).intersection(allowed))
        rows[g] = dict.fromkeys(near, Fraction(0))
        for form, weight in zip(language, weights, strict=True):
            parsing = sum(form in languages[h] for h in near)
            for h in near * (form not in languages[g]):
                rows[g][h] += weight / sum(weights) * learner.chance(form in languages[h], parsing, len(near))
    return rows


def closure(rows, start):
    found = [start]
    for g in found:
        found += [h for h, chance in rows[g].items() if chance and h not in found]
    return set(found)


def judge(space, learner):
    """A function that says whether a target is learned through stages that allow these grammars."""
    languages = [set(space.language(g)) for g in range(len(space))]
    near = [candidates(space, learner, g) for g in range(len(space))]
    chance = cache(learner.chance)

    @cache
    def ends(target, allowed):
        rows = {g: {} for g in allowed}
        for g in allowed:
            for form in languages[target] - languages[g]:
                parses = {h: form in languages[h] for h in near[g].intersection(allowed)}
                rows[g] |= {h: 1 for h in parses if chance(parses[h], sum(parses.values()), len(parses))}
        reach = {g: closure(rows, g) for g in allowed}
        return {g: {h for h in reach[g] if all(h in reach[k] for k in reach[h])} for g in allowed}

    def learns(target, stages):
        here = stages[0]
        for allowed in [*stages, range(len(space))]:
            here = {h for g in here for h in ends(target, tuple(allowed))[g]}
        return all(languages[g] == languages[target] for g in here)

    return learns


@st.composite
def schedules(draw, learners=LEARNERS, **features):
    """A space, a learner behind barriers, and the grammars of each stage."""
    space = draw(spaces(min_parameters=2, **features))
    kept, barriers, sets = space.grammar(draw(st.integers(0, len(space) - 1))), [], []
    for time in range(1, draw(st.integers(1, 3)) + 1):
        parameter = draw(st.sampled_from(list(space.parameters)))
        values = sorted({kept[parameter], draw(st.sampled_from(space.parameters[parameter]))})
        barriers.append(f"{parameter}={'/'.join(values)}@{time * time}")
        sets.append({g for g in range(len(space)) if space.grammar(g)[parameter] in values})
    stages = [sorted(set.intersection(*sets[k:])) for k in range(len(sets))]
    return space, maturational(draw(learners), barriers), stages


@given(schedules())
@settings(max_examples=80)
def test_verdicts_and_certificates_match_the_definition(case):
    space, learner, stages = case
    problem = pose(space, learner, certificate={}, executor=SERIAL)
    learns = judge(space, learner.base)
    expected = [learns(target, stages) for target in range(len(space))]
    assert [target.learnable for target in verdicts.prove(problem).targets] == expected
    assert certificates.recheck(problem, json.loads(json.dumps(problem.certificate))) == expected


@given(schedules(), st.data())
@settings(max_examples=40)
def test_no_altered_certificate_gives_a_wrong_verdict(case, data):
    space, learner, _ = case
    problem = pose(space, learner, certificate={}, executor=SERIAL)
    truth = [target.learnable for target in verdicts.prove(problem).targets]
    forged = copy.deepcopy(problem.certificate)
    entry = data.draw(st.sampled_from(list(forged["targets"].values())))
    for part in entry:
        if part.pop("path", None) is None:
            part["path"] = data.draw(st.lists(st.integers(0, len(space) - 1), min_size=1, max_size=2))
        if data.draw(st.booleans()):
            part["rank"] = [data.draw(st.integers(-1, 2)) for _ in part["rank"]]
    with pytest.raises(InputError):
        assert certificates.recheck(problem, forged) == truth


def test_a_counterexample_that_the_learner_does_not_follow_is_not_shown(monkeypatch):
    monkeypatch.setattr(EdgeList, "recurrent", lambda graph: np.ones(graph.size, bool))
    with pytest.raises(Disagreement):
        verify.prove(GW, "tla", barrier="v2=no", jobs=1)


def test_gibson_and_wexlers_barrier_works_and_its_opposite_does_not():
    proved = run_json("prove", GW, "--learner", "tla", "--barrier", "v2=no")
    assert proved["verdict"] == "proved" and "as waits grow without bound" in proved["scope"]
    refuted = run("prove", GW, "--learner", "tla", "--barrier", "v2!=no@5")
    assert refuted.exit_code == 1 and "v2!=no is lifted" in refuted.stdout


def test_evidence_replays(tmp_path):
    for barrier, verdict in [("v2=no", 0), ("v2=yes", 1)]:
        folder = tmp_path / barrier
        assert (
            run("prove", GW, "--learner", "tla", "--barrier", barrier, "--evidence", folder).exit_code
            == verdict
        )
        assert run("replay", folder).exit_code != 2


def test_the_learner_stays_behind_each_barrier_for_exactly_its_time():
    space, learner = load_space(GW), load_learner("random-walk", barrier=["v2=no@7", "spec=first@3"])
    target, first = space.index("spec=final,comp=first,v2=yes"), {"v2": set(), "spec": set()}
    for seed in range(200):
        rng = np.random.default_rng(seed)
        steps = [
            s for s in learner.run(space, islice(Speech.of(space, target).stream(rng), 20), rng=rng) if s.form
        ]
        for parameter, value in [("v2", "yes"), ("spec", "final")]:
            held = [space.grammar(step.holds[0])[parameter] == value for step in steps]
            first[parameter].add(held.index(True) + 1 if any(held) else 99)
    assert (min(first["spec"]), min(first["v2"])) == (4, 8)


def test_conditions():
    space = load_space("stress-backward:syllables=2")
    assert grammars_meeting(space, "edge!=none").sum() == 108
    assert grammars_meeting(space, " Edge = lll/RRR , qs != left / right").sum() == 12
    slashed = Space.from_rule({"order": ["S/V", "V/S"]}, lambda g: [g["order"]])
    assert grammars_meeting(slashed, "order!=S/V").tolist() == [False, True]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--barrier", "v2"], "not a barrier"),
        (["--barrier", "v3=no"], "Did you mean 'v2'"),
        (["--barrier", "v2=maybe"], "unknown value"),
        (["--barrier", "v2=no@0"], "from 1"),
        (["--barrier", "v2=no@5,spec=first@9"], "own option"),
        (["--barrier", "v2!=no/yes"], "no legal grammar"),
        (["--barrier", "v2=no", "--barrier", "v2=yes"], "no start"),
        (["--barrier", "v2=no", "--start", "v2=yes"], "no start"),
        (["--barrier", "v2=no", "--learner", "yoked"], "cannot have barriers"),
        (["--barrier", "v2=no", "--learner", "olfo"], "cannot have barriers"),
    ],
)
def test_bad_barriers(options, words):
    result = run("prove", GW, *["--learner", "tla"] * ("--learner" not in options), *options)
    assert result.exit_code == 2 and words in result.stderr


def plain_figures(space, learner, target, stages):
    """Success and inputs, by carrying exact chances through the stages and then solving for maturity."""
    every, goals = range(len(space)), set(np.flatnonzero(space.goals(target)).tolist())
    matrices = [matrix(space, learner.base, target, allowed) for allowed in [*stages, every]]
    hopeful = [goals]
    for rows in reversed(matrices):
        hopeful.insert(0, hopeful[0] | {g for g in rows if closure(rows, g) & hopeful[0]})
    chances, inputs, now = {g: Fraction(g in stages[0], len(stages[0])) for g in every}, 0, 0
    for barrier, rows, live in zip(learner.barriers, matrices, hopeful, strict=False):
        for _ in range(barrier.falls - now):
            inputs += sum(chances[g] for g in live - goals)
            flows = [(g, h, chances[g] * p) for g in rows for h, p in rows[g].items()]
            for g, h, flow in flows:
                chances[g], chances[h] = chances[g] - flow, chances[h] + flow
        now = barrier.falls
    live, rows = sorted(hopeful[-2] - goals), matrices[-1]
    system = [[sum(rows[g].values()) if g == h else -rows[g].get(h, 0) for g in live] for h in live]
    visits = (
        np.linalg.solve(np.array(system, float), np.array([chances[g] for g in live], float)) if live else []
    )
    arrivals = sum(v * rows[g].get(h, 0) for g, v in zip(live, visits, strict=True) for h in goals)
    return float(sum(chances[g] for g in goals) + arrivals), float(inputs + sum(visits))


@given(schedules(max_grammars=9), st.booleans())
@settings(max_examples=30)
def test_figures_match_the_definition(case, exact):
    space, learner, stages = case
    found = timing.statistics(pose(space, learner, executor=SERIAL), MarkovOptions(exact=exact))
    for target, figures in enumerate(found):
        assert figures.error_bound <= 1e-9 and isinstance(figures.success, Fraction) == exact
        expected = plain_figures(space, learner, target, stages)
        assert (float(figures.success), float(figures.inputs)) == pytest.approx(
            expected, rel=1e-11, abs=1e-14
        )


@given(schedules(LEARNERS | st.just(load_learner("random-walk")), max_grammars=9), st.data())
@settings(max_examples=30)
def test_batched_figures_are_within_their_bounds_of_exact_ones(case, data):
    """The longer waits make uniformization leave out a tail. The random walk may never stay put."""
    space, learner, stages = case
    longer = data.draw(st.sampled_from([1, 1, 30]))
    learner = replace(learner, barriers=tuple(b._replace(falls=b.falls * longer) for b in learner.barriers))
    problem, targets = pose(space, learner, executor=SERIAL), list(range(len(space)))[:8]
    wanted = MarkovOptions(inputs=300, curve=True, quantile=0.4321)
    found = batch_statistics(builder(problem, learner.stages(space)), wanted, targets)
    plain = batch_statistics(builder(problem, learner.stages(space)), MarkovOptions(), targets)
    for target, mine, means in zip(targets, found, plain, strict=True):
        success, inputs = plain_figures(space, learner, target, stages)
        assert means or success < 1e-6
        if means:
            assert (means.success, means.inputs) == pytest.approx(
                (success, inputs), rel=means.error_bound + 1e-14, abs=0
            )
        if mine:
            alone = timing._solve_target(learner.stages(space), learner.starts(space), False, wanted, target)
            slack = mine.bounds["on_goal"] + alone.bounds["on_goal"]
            assert dict(mine.curve) == pytest.approx(dict(alone.curve), abs=slack)
            assert mine.quantile == alone.quantile


def test_many_targets_behind_a_barrier_need_no_single_solver(monkeypatch):
    asked = {"barrier": ["v2=no@9", "spec=first@700"], "inputs": 800, "quantile": 0.6, "jobs": 1}
    alone = verify.markov(GW, "tla", **asked).targets
    monkeypatch.setattr("learnability.verify.families.search.chain.MIN_BATCHED_WORK", 0)
    monkeypatch.setattr(timing, "_solve_target", lambda *_: pytest.fail("a target was left out"))
    for one, batched in zip(alone, verify.markov(GW, "tla", **asked).targets, strict=True):
        assert (batched.success, batched.inputs) == pytest.approx((one.success, one.inputs), rel=1e-10, abs=0)
        assert (batched.quantile, batched.on_goal) == (one.quantile, pytest.approx(one.on_goal, abs=1e-9))


def test_rounding_in_a_stage_cannot_make_a_quantile_never():
    """A shade over 70% of the learners take the way to the goal, and in floats a shade under."""
    languages = {"00": {"z": 1}, "10": {"b": 1, "c": 1}, "01": {"a": 1}, "20": {"a": 3, "b": 1e-30, "c": 7}}
    space = Space.from_rule(
        {"p": ["0", "1", "2"], "q": ["0", "1"]},
        lambda grammar: list(languages[grammar["p"] + grammar["q"]].items()),
        legal=lambda grammar: grammar["p"] + grammar["q"] in languages,
    )
    asked = {"start": "p=0,q=0", "barrier": "p!=2@1000000", "target": "p=2", "jobs": 1}
    found = [verify.markov(space, "tla", quantile=share, **asked).targets[0] for share in (0.7, 0.71)]
    assert [(each.quantile, each.unknown) for each in found] == [(None, ["quantile"]), ("never", [])]


def figures(barrier, target=HARD, **wanted):
    problem = pose(load_space(GW), maturational(tla(), barrier), target, executor=SERIAL)
    return timing.statistics(problem, MarkovOptions(**wanted))


@pytest.mark.parametrize("learner", ["tla", "random-walk"])
def test_the_error_bound_covers_the_exact_figures(learner):
    both = (verify.markov(GW, learner, barrier="v2=no@300", exact=e, jobs=1).targets for e in (False, True))
    for rounded, exact in zip(*both, strict=True):
        assert abs(Fraction(rounded.inputs) / exact.inputs - 1) <= rounded.error_bound <= 1e-9
        assert abs(Fraction(rounded.success) / exact.success - 1) <= rounded.error_bound


def test_a_slow_learner_on_a_space_too_large_to_square_is_certified():
    options = {"epsilon": "1e-6", "barrier": "edge!=none@100", "target": "0 0 0 0 0 0", "jobs": 1}
    (found,) = verify.markov("stress-two-level:syllables=4", "tla", **options).targets
    assert found.error_bound <= 1e-9 and found.success == 1 and found.inputs > 1e4


def test_a_very_long_wait_is_certified():
    (short,), (long,) = (figures(f"v2=no@{n}", "spec=first,comp=final,v2=yes") for n in (2000, 10**12))
    assert long.error_bound <= 1e-9 and long.inputs == pytest.approx(short.inputs + 10**12 - 2000, abs=0.01)
    with pytest.raises(LimitError, match="digits"):
        figures("v2=no@1000000", exact=True)


@pytest.mark.parametrize(("forms", "wait", "success"), [("x", 1, 0), ("xxxxxxxxxy", 200, 1e-200 * 10 / 19)])
def test_success_that_is_nil_or_tiny_is_certified(forms, wait, success):
    """From p=a,q=a, an x leads to a trap behind the barrier. Only those who have heard none can succeed."""
    target = {form: forms.count(form) for form in forms}
    languages = {"aa": {"w": 1}, "ba": {"x": 1, "w": 1}, "ab": target}
    space = Space.from_rule(
        {"p": ["a", "b"], "q": ["a", "b"]},
        lambda g: languages[g["p"] + g["q"]],
        legal=lambda g: g["p"] + g["q"] in languages,
    )
    options = {"barrier": f"q=a@{wait}", "start": "p=a", "target": "q=b", "jobs": 1}
    (found,) = verify.markov(space, "tla", **options).targets
    assert found.error_bound <= 1e-9 and found.success == pytest.approx(success, rel=1e-9, abs=0)


def test_a_learner_that_proposes_any_grammar_gets_its_shortest_wait():
    space = Space.from_rule({"p": list("abcde")}, lambda g: {"a": ["x"], "e": ["x", "y"]}.get(g["p"], ["y"]))

    def analysed(time):
        return verify.markov(space, "tla", propose="any", barrier=f"p!=e@{time}", target="p=a", jobs=1)

    wait = analysed(1).waiting.waits[0].falls
    assert analysed(wait - 1).targets[0].success < 0.999 <= analysed(wait).targets[0].success


def test_a_lone_barrier_gets_its_shortest_wait():
    wait = verify.markov(GW, "tla", barrier="v2=no", target=HARD).waiting.waits[0].falls
    assert figures(f"v2=no@{wait - 1}")[0].success < 0.999 <= figures(f"v2=no@{wait}")[0].success
    assert "However long" in run("markov", GW, "--learner", "tla", "--barrier", "v2=yes").stdout


def test_the_curve_and_the_quantile_agree_across_stages():
    for share in (0.3, 0.6, 0.9):
        barriers = ["comp=first@2", "v2=no@9"]
        at = figures(barriers, "spec=final,comp=final,v2=no", quantile=share)[0].quantile
        before, after = (figures(barriers, "spec=final,comp=final,v2=no", inputs=n)[0] for n in (at - 1, at))
        assert before.on_goal < share <= after.on_goal
    (found,) = figures("v2=no@5", inputs=2000, curve=True, quantile=0.9999)
    assert found.curve[0] == (0, 0.25) and found.curve[-1][1] == pytest.approx(found.success)
    assert found.quantile == "never"


def simplest_by_trying_all(space, learner, most):
    """(stages, barred values) of the simplest schedule."""
    values, learns = [(p, v) for p, vs in space.parameters.items() for v in vs], judge(space, learner)

    @cache
    def allowed(barred):
        return [g for g in range(len(space)) if not set(space.grammar(g).items()) & barred]

    for number in range(most + 1):
        for barred in (chosen for size in range(len(values)) for chosen in combinations(values, size)):
            for lasts in product(range(number), repeat=len(barred)) if allowed(frozenset(barred)) else []:
                pairs = list(zip(barred, lasts, strict=True))
                stages = [allowed(frozenset(v for v, last in pairs if last >= k)) for k in range(number + 1)]
                if all(learns(target, stages) for target in space.language_grammar):
                    return number, len(barred)
    return None


def crowded(seed):
    """A space whose languages are the same size and overlap by chance, so that barriers often matter."""
    rng = random.Random(seed)
    sizes = rng.choice([(2, 2, 2), (3, 3), (3, 2, 2), (2, 2, 2, 2)])
    forms, size = [f"f{i}" for i in range(rng.randint(5, 9))], rng.randint(2, 4)
    parameters = {f"p{i}": [str(v) for v in range(n)] for i, n in enumerate(sizes)}
    space = Space.from_rule(
        parameters, lambda g: rng.sample(forms, size), legal=lambda g: rng.random() < 0.93
    )
    return space, rng.choice([tla(), tla(), tla(), tla(), super_greedy(), CAUTIOUS])


def synthesized_like_the_reference(space, learner):
    found = synthesize_barriers(pose(space, learner, executor=SERIAL), stages=2)
    expected = simplest_by_trying_all(space, learner, 2)
    assert found.verdict == ("found" if expected else "none")
    if expected:
        assert (found.stages, found.barred, found.simplest) == (*expected, True)
        timed = verify.markov(space, learner, barrier=found.barriers, jobs=1)
        assert min(target.success for target in timed.targets) >= 0.999
    return expected and expected[0]


def test_synthesis_matches_trying_every_schedule():
    assert {synthesized_like_the_reference(*crowded(seed)) for seed in range(12, 36)} == {None, 0, 1, 2}


@given(spaces(max_grammars=6, max_parameters=2), st.sampled_from([tla(), CAUTIOUS]))
@settings(max_examples=25)
def test_synthesis_for_a_learner_that_proposes_any_grammar(space, learner):
    synthesized_like_the_reference(space, replace(learner, propose="any"))


def test_a_barrier_keeps_a_learner_that_proposes_any_grammar_off_a_superset():
    languages = {"a": ["x"], "b": ["y"], "c": ["x", "y"]}
    space = Space.from_rule({"p": list(languages)}, lambda grammar: languages[grammar["p"]])
    assert synthesized_like_the_reference(space, tla(propose="any")) == 1


def test_synthesis_finds_gibson_and_wexlers_barrier_with_a_time_that_suffices():
    found = run_json("synthesize", "barriers", GW)
    assert found["verdict"] == "found" and found["barriers"][0].startswith("v2=no@")
    assert min(target.success for target in figures(found["barriers"], None)) >= 0.999
    assert run_json("synthesize", "barriers", GW, "--learner", "random-walk")["barriers"] == []


@pytest.mark.parametrize("value", ["no, never", "no@all"])
def test_synthesis_with_punctuation_in_a_value(value):
    space = load_space(GW)
    renamed = Space.from_rule(
        {**space.parameters, "v2": [value, "yes"]},
        lambda g: space.language(space.index(g | {"v2": "yes" if g["v2"] == "yes" else "no"})),
    )
    assert synthesize_barriers(pose(renamed, tla(), executor=SERIAL)).barriers == [f"v2={value}@58"]


def test_a_time_can_be_written_as_markov_prints_it():
    assert maturational(tla(), "v2=no@4,892").barriers == (("v2=no", 4892),)
    with pytest.raises(InputError):
        maturational(tla(), "v2=no@4,8")


def test_two_stages_get_times_that_suffice():
    space = load_space("stress-backward")
    found = synthesize_barriers(pose(space, tla(), executor=SERIAL))
    assert (found.stages, found.simplest, found.timed) == (2, True, True)
    stressless = pose(space, maturational(tla(), found.barriers), "0 0 0 0", executor=SERIAL)
    assert timing.statistics(stressless)[0].success >= 0.999


def test_cvc5_agrees_that_there_is_no_schedule():
    solver = Solver(saved=[])
    found = synthesize_barriers(pose(load_space("stress-one-level"), tla(), solver=solver), stages=1)
    assert (found.verdict, found.exit_code) == ("none", 1)
    assert [cvc5_status(script) for _, script in solver.saved] == ["unsat"]


@pytest.mark.parametrize(
    ("keys", "code", "words"),
    [
        ('expect = "proved"\nneeds_stages = 1\nbars_values = 1', 0, "1 of 1"),
        ('expect = "proved"\nbars_values = 2', 1, "bars 1 value, not 2"),
        ('expect = "proved"\nneeds_stages = 0', 1, "has 1 stage, not 0"),
        ('expect = "refuted"', 1, "but it is proved"),
        ('expect = "refuted"\nstart = "v2=yes"', 0, "1 of 1"),
        ('expect = "refuted"\nbars_values = 1', 2, "describe a schedule"),
    ],
)
def test_claims_about_barriers(keys, code, words, tmp_path):
    file = tmp_path / "claims.toml"
    file.write_text(f'[[claim]]\nname = "x"\nkind = "barriers"\nspace = "{GW}"\nstages = 1\n{keys}\n')
    result = run("check", file)
    assert result.exit_code == code and words in result.stdout + result.stderr


def test_a_search_that_is_cut_short_is_unknown():
    result = run("synthesize", "barriers", "stress-one-level", "--budget", "0.1")
    assert result.exit_code == 3 and result.stdout.startswith("unknown")
    assert run("synthesize", "barriers", GW, "--stages", "0").exit_code == 2
    assert run("synthesize", "barriers", GW, "--learner", "olfo").exit_code == 2
