"""The deductive learners' verdicts, figures and runs, against plain references on random spaces."""

from fractions import Fraction
from functools import cache
from itertools import islice
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.supergrammars import supergrammar_spaces
from support import cvc5_status, sampled

from learnability import verify
from learnability.learners import load_learner
from learnability.spaces.catalog import load_space
from learnability.spaces.errors import Disagreement
from learnability.spaces.speech import Speech
from learnability.spaces.supergrammars import superparser_of
from learnability.verify.core.problem import pose
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.deduction import chain as timing
from learnability.verify.families.deduction import explicit as verdicts
from learnability.verify.families.deduction import fixed_point
from learnability.verify.families.deduction.as_design import as_design
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies import spaces


class Reference:
    """The definitions, on sets of grammars."""

    def __init__(self, space, rule="olfo", parses=False, inconsistent=False):
        self.rule, self.all = rule, frozenset(range(len(space)))
        self.values = [set(space.grammar(g).items()) for g in self.all]
        self.languages = [set(space.language(g)) for g in self.all]
        self.parameters, self.parses = list(space.parameters), None
        if parses or inconsistent or rule != "olfo":
            parser = superparser_of(space, inconsistent=inconsistent)
            self.parses = {form: [parse.values for parse in parser.parses(form)] for form in space.forms}

    def goals(self, target, supersets):
        language = self.languages[target]
        return {
            g
            for g in self.all
            if (language <= self.languages[g] if supersets else language == self.languages[g])
        }

    def hear(self, remaining, form):
        if self.parses is None:
            kept = set().union(*(self.values[g] for g in remaining if form in self.languages[g]))
        else:
            kept = set().union(*(self.values[g] for g in remaining))
            parses = [used for used in self.parses[form] if used <= kept]
            if len({"olfo": [0], "unique-parse": parses, "upfs": self.parses[form]}[self.rule]) != 1:
                return remaining
            kept = {(p, v) for p, v in kept if not all(any(q == p and w != v for q, w in u) for u in parses)}
        return frozenset(g for g in remaining if self.values[g] <= kept) or remaining

    def vote(self, remaining, form):
        voters = [g for g in remaining if form in self.languages[g]]
        for parameter in self.parameters:
            value = {g: dict(self.values[g])[parameter] for g in self.all}
            votes = {g: sum(value[voter] == value[g] for voter in voters) for g in remaining}
            remaining = frozenset(g for g in remaining if votes[g] == max(votes.values()))
        return remaining

    def ends(self, step, start, target):
        """Where every order of inputs can end."""
        seen, stack, ends = {start}, [start], set()
        while stack:
            state = stack.pop()
            following = {step(state, form) for form in self.languages[target]}
            ends |= {state} if following == {state} else set()
            stack += following - seen
            seen |= following
        return ends

    def learns(self, target, stalled, supersets):
        [remaining], goals = self.ends(self.hear, self.all, target), self.goals(target, supersets)
        if stalled == "gibson":
            return remaining, all(end <= goals for end in self.ends(self.vote, remaining, target))
        if stalled == "walk":
            movers = remaining - self.goals(target, True)
            for _ in remaining:
                near = goals & remaining
                goals = goals | {g for g in movers for h in near if len(self.values[g] - self.values[h]) == 1}
        return remaining, remaining <= goals


def hold(space, rule, stalled, supersets, threshold=1, **options):
    proof = verify.prove(
        space, rule, stalled=stalled, accept_supersets=supersets, threshold=threshold, jobs=1, **options
    )
    reference = Reference(space, rule, **options)
    for target, verdict in enumerate(proof.targets):
        assert (set(verdict.ends), verdict.learnable) == reference.learns(target, stalled, supersets)
    if proof.failing:
        assert all(stall.causes for stall in proof.report.stalls)
        assert sum(len(stall.targets) for stall in proof.report.stalls) == len(proof.failing)


PARSING = st.sampled_from(["unique-parse", "upfs"])
STALLED = st.sampled_from([None, "arbitrary", "gibson", "walk"])


@settings(max_examples=150)
@given(spaces(), STALLED, st.booleans(), st.integers(1, 3))
def test_olfo_verdicts_match_every_order_of_inputs(space, stalled, supersets, threshold):
    hold(space, "olfo", stalled, supersets, threshold)


@settings(max_examples=80)
@given(
    supergrammar_spaces(),
    st.sampled_from(["olfo", "unique-parse", "upfs"]),
    STALLED,
    st.booleans(),
    st.booleans(),
)
def test_parsing_verdicts_match_every_order_of_inputs(space, rule, stalled, supersets, inconsistent):
    hold(
        space,
        rule,
        stalled,
        supersets,
        inconsistent=inconsistent,
        **({"parses": True} if rule == "olfo" else {}),
    )


def test_gibsons_tie_break_on_the_thesis_space_matches_the_reference():
    hold(load_space("six-parameter"), "olfo", "gibson", False)


@settings(max_examples=30)
@given(supergrammar_spaces())
def test_the_olfo_runs_alike_from_parses_and_from_the_table(space):
    forms = list(islice(Speech.of(space, len(space) - 1).stream(np.random.default_rng(0)), 10))
    table, parsing = (load_learner("olfo", parses=on).run(space, forms, rng=None) for on in (False, True))
    assert [step.holds.tolist() for step in table] == [step.holds.tolist() for step in parsing]


@settings(max_examples=40)
@given(spaces(), st.data())
def test_a_subset_of_targets_gets_the_same_verdicts(space, data):
    target = data.draw(st.integers(0, len(space) - 1))
    [alone] = verify.prove(space, "olfo", target=space.grammar(target), jobs=1).targets
    assert alone == verify.prove(space, "olfo", jobs=1).targets[target]


@pytest.mark.parametrize(
    "name, options", [("olfo", {}), ("unique-parse", {}), ("upfs", {}), ("olfo", {"stalled": "walk"})]
)
def test_cvc5_solves_the_evidence_again(name, options):
    solver = Solver(saved=[])
    verdicts.prove(pose(load_space("six-parameter"), load_learner(name, **options), solver=solver))
    assert [(name, cvc5_status(script)) for name, script in solver.saved] == [
        ("no-stuck-class", "unsat"),
        ("stuck-class", "sat"),
    ]


@pytest.mark.parametrize("fault", ["never drops", "drops too much"])
def test_z3_catches_a_learner_whose_rule_is_wrong(monkeypatch, fault):
    def faulty(self, values, kind):
        first = self.cubes.grammars(values) & self.members[kind]
        return values if fault == "never drops" or not first else self.cubes.hull(first & -first)

    monkeypatch.setattr("learnability.learners.observers.Observer.supported", faulty)
    space = "gibson-wexler" if fault == "never drops" else "clauses:n=2"
    with pytest.raises(Disagreement, match="z3"):
        verify.prove(space, "olfo", target=load_space(space).grammar(0), jobs=1)


def test_running_out_of_budget_is_unknown():
    assert verify.prove("six-parameter", "olfo", target="v2=yes", budget=1e-9).verdict == "unknown"


@settings(max_examples=40)
@given(spaces(), st.booleans())
def test_the_written_design_learns_what_the_olfo_learns(space, supersets):
    design = as_design(pose(space, load_learner("olfo")))
    cued, own = (
        verify.prove(space, accept_supersets=supersets, jobs=1, **who)
        for who in ({"design": design}, {"learner": "olfo"})
    )
    assert [t.learnable for t in cued.targets] == [t.learnable for t in own.targets]


@settings(max_examples=40)
@given(spaces(), st.sampled_from([None, "arbitrary"]))
def test_figures_match_a_recursion_that_counts_every_input(space, stalled):
    reference, target, wait = Reference(space), len(space) - 1, 3
    weights = list(map(Fraction, space.form_weights(target)))
    chances = {
        form: weight / sum(weights) for form, weight in zip(space.language(target), weights, strict=True)
    }
    goals = reference.goals(target, False)

    @cache
    def expected(remaining, quiet):
        if remaining <= goals or quiet == wait:
            return np.array([Fraction(len(remaining & goals), len(remaining)), 0])
        moves = [
            (p, after)
            for form, p in chances.items()
            if (after := reference.hear(remaining, form)) != remaining
        ]
        leaving = sum(p for p, _ in moves)
        total = np.array([0, 1]) + sum(p * expected(after, 0) for p, after in moves)
        if stalled:
            return total + (1 - leaving) * expected(remaining, quiet + 1)
        return total / leaving if moves else np.array([0, 0])

    learner = load_learner("olfo", stalled=stalled, wait=wait if stalled else None)
    problem, truth = pose(space, learner, space.grammar(target)), list(expected(reference.all, 0))
    [exact], [rounded] = timing.statistics(problem, MarkovOptions(exact=True)), timing.statistics(problem)
    assert [exact.success, exact.inputs] == truth
    assert [rounded.success, rounded.inputs] == pytest.approx(truth, rel=1e-9)


@pytest.mark.parametrize(
    "name, options",
    [
        ("olfo", {"stalled": "walk", "wait": 4}),
        ("upfs", {"stalled": "gibson", "wait": 3}),
        ("unique-parse", {"stalled": "arbitrary", "wait": 5, "threshold": 2}),
        ("upfs", {"threshold": 2}),
    ],
)
def test_the_chain_the_fast_simulator_and_real_runs_agree(name, options):
    space, target, rng = load_space("gibson-wexler"), 3, np.random.default_rng(1)
    learner, goals = load_learner(name, **options), space.goals(target)

    def needed():
        heard = 0
        for step in learner.run(space, islice(Speech.of(space, target).stream(rng), 100), rng=rng):
            heard += step.form is not None
            if goals[step.holds].all():
                return heard
        return -1

    real = np.array([needed() for _ in range(600)])
    fast = sampled(pose(space, learner), target, runs=20_000, inputs=100, rng=rng)
    [figures] = timing.statistics(pose(space, learner, space.grammar(target)))
    assert (fast >= 0).mean() == pytest.approx(figures.success, abs=0.015)
    assert (real >= 0).mean() == pytest.approx(figures.success, abs=0.07)
    assert (
        abs(real[real >= 0].mean() - fast[fast >= 0].mean())
        < 4 * real[real >= 0].std() / (real >= 0).sum() ** 0.5
    )
    if figures.success > 1 - 1e-9:
        assert fast.mean() == pytest.approx(figures.inputs, rel=0.03)


@given(st.data())
@settings(max_examples=40)
def test_fewer_noisy_inputs_than_the_threshold_never_mislead(data):
    space, target = load_space("gibson-wexler"), data.draw(st.integers(0, 7))
    noise = data.draw(st.lists(st.sampled_from([*space.forms, "foreign"]), min_size=2, max_size=2))
    forms = data.draw(st.permutations(noise + space.language(target))) + space.language(target) * 3
    *_, last = load_learner("olfo", threshold=3).run(space, forms, rng=None)
    assert last.holds.tolist() == [target]


def test_without_a_threshold_one_noisy_input_misleads_for_good():
    space = load_space("gibson-wexler")
    target = space.index("spec=first,comp=final,v2=no")
    *_, last = load_learner("olfo").run(space, ["V S", *space.language(target)], rng=None)
    assert len(last.holds) and target not in last.holds


def test_the_chain_under_noise_matches_noisy_runs():
    space, target, rng = load_space("gibson-wexler"), 2, np.random.default_rng(0)
    own = np.isin(space.forms, space.language(target))
    streams = rng.choice(
        space.forms, (500, 25), p=np.where(own, 0.8 / own.sum(), 0.2 / (~own).sum())
    ).tolist()
    learner, wanted = load_learner("olfo", threshold=2), MarkovOptions(inputs=25, noise=Fraction(1, 5))
    ends = [list(learner.run(space, forms, rng=rng))[-1].holds.tolist() for forms in streams]
    [figures] = timing.statistics(pose(space, learner, space.grammar(target)), wanted)
    assert 0.3 < figures.on_goal < 0.95
    assert ends.count([target]) / len(ends) == pytest.approx(figures.on_goal, abs=0.06)


def test_the_method_says_how_much_z3_confirmed(monkeypatch):
    space = load_space("six-parameter")
    assert "where each can stall" in verify.prove(space, "olfo").method
    assert "without z3" in verify.prove(space, "olfo", stalled="walk").method
    assert "z3 confirms" not in verify.prove(space, "olfo", budget=1e-9).method
    monkeypatch.setattr(verdicts, "MAX_CONFIRMING_WORK", 0)
    assert "17 of the 18" in verify.prove(space, "olfo").method


@settings(max_examples=40)
@given(st.one_of(spaces().map(lambda space: (space, "olfo")), st.tuples(supergrammar_spaces(), PARSING)))
def test_sifting_the_forms_leaves_the_verdicts_as_they_are(case):
    with patch.object(fixed_point, "MAX_UNSIFTED", 1):
        hold(*case, None, False)
