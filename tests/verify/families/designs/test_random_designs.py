"""Every construct, on random spaces, against the brute-force reference and the running learner."""

from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st
from reference.designs import Reference
from support import cvc5_status

from learnability.learners.designs import load_design, write_design
from learnability.spaces.speech import Speech
from learnability.verify.core.problem import pose
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.engines.simulation.sampler import Batch
from learnability.verify.families.designs import chain as timing
from learnability.verify.families.designs import explicit as verdicts
from learnability.verify.families.designs import paths, sampling
from learnability.verify.families.designs.encoding import Encoding
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies import spaces
from learnability.verify.strategies.random_designs import designs

NOISES = st.sampled_from([Fraction(0), Fraction(1, 5)])


@st.composite
def problems(draw, python=True, **sizes):
    space = draw(spaces(**{"max_grammars": 9, "max_forms": 6, "tokens": ("a", "b"), **sizes}))
    return pose(
        space,
        draw(designs(space, python=python)),
        accept_supersets=draw(st.booleans()),
        solver=Solver(saved=[]),
    )


def reference(problem):
    return Reference(problem.space, problem.learner, problem.accept_supersets)


@settings(max_examples=120)
@given(problems())
def test_verdicts_steps_and_dead_branches_match_the_reference(problem):
    proof, expected = verdicts.prove(problem), reference(problem)
    event(f"{proof.verdict}, some learned: {len(proof.failing) < len(proof.targets)}")
    assert [verdict.step for verdict in proof.targets] == [expected.first_wrong(t) for t in problem.targets]
    runs = [list(expected.runs(t)) for t in problem.targets]
    for verdict, own in zip(proof.targets, runs, strict=True):
        assert verdict.learnable == (verdict.step is None)
        assert verdict.learnable or set(verdict.ends.tolist()) in [run[-1][2] for run in own]
    fired = {(step.name, id(branch)) for own in runs for run in own for step, branch, _ in run if branch}
    if all(len(stage.cases) < 2 for stage in problem.learner.on(problem.space)):
        dead = {(d.step, d.branch) for d in proof.report.dead}
        for step in problem.learner.steps:
            for number, branch in enumerate(step.branches, 1):
                assert ((step.name, id(branch)) in fired) != ((step.name, number) in dead)
    assert str(proof) and proof.to_json()["report"]["complete"]


@settings(max_examples=80)
@given(problems())
def test_the_encoding_alone_finds_exactly_the_failing_targets(problem):
    space, query = problem.space, Solver().query("design")
    encoding = Encoding(
        query, paths.explore(space, problem.learner, problem.targets, problem.accept_supersets)
    )
    for target in problem.targets:
        status = query.check(encoding.among(np.arange(len(space)) == target))
        assert status == ("sat" if reference(problem).first_wrong(target) else "unsat")


@settings(max_examples=25)
@given(problems())
def test_z3_finds_the_failures_when_the_paths_are_too_many_and_cvc5_agrees(problem):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paths, "MAX_WORK", 1)
        proof = verdicts.prove(problem)
    assert [v.learnable for v in proof.targets] == [
        not reference(problem).first_wrong(t) for t in problem.targets
    ]
    assert "too many paths" in str(proof)
    for _, script in problem.solver.saved:
        assert f"(set-info :status {cvc5_status(script)})" in script


@settings(max_examples=40)
@given(problems(weights=False))
def test_with_long_waits_the_running_learner_takes_one_of_the_runs(problem):
    space, design, rng = problem.space, problem.learner.waiting(200), np.random.default_rng(0)
    expected = reference(problem)
    for target in problem.targets[:3]:
        *_, last = design.run(space, islice(Speech.of(space, target).stream(rng), 1200), rng=rng)
        left, runs = set(last.holds.tolist()), list(expected.runs(target))
        # A competition stops early once one language is left, even a wrong one.
        assert any(
            left == run[-1][2] or (run[-1][0] and run[-1][0].compete and not run[-1][2]) for run in runs
        )


@settings(max_examples=80)
@given(problems(max_grammars=6, max_forms=5), NOISES)
def test_figures_match_exact_arithmetic_within_their_bound(problem, noise):
    rounded, exact = (timing.statistics(problem, MarkovOptions(e, noise=noise)) for e in (False, True))
    for target, near, fractions in zip(problem.targets[:3], rounded, exact, strict=False):
        success, inputs = reference(problem).figures(target, noise)
        event(f"partial success: {0 < success < 1}")
        assert (fractions.success, fractions.inputs) == (success, inputs)
        assert abs(near.success - success) <= near.error_bound * success
        assert abs(near.inputs - inputs) <= near.error_bound * inputs
        assert near.error_bound < 1e-8


@settings(max_examples=40)
@given(problems(), NOISES)
def test_both_simulations_match_the_figures(problem, noise):
    space, design, rng = problem.space, problem.learner, np.random.default_rng(0)
    figures = timing.statistics(problem, MarkovOptions(noise=noise))
    target = max(problem.targets, key=lambda t: figures[t].success * (1.01 - figures[t].success))
    goals, success = problem.goals(target), figures[target].success
    speech, sample = Speech.of(space, target, noise), sampling.sampler(space, design).sample
    fast = sample(Batch(space, target, problem.accept_supersets, 4000, 10**6, rng, speech)) >= 0
    assert abs(fast.mean() - success) <= 5 * np.sqrt(success * (1 - success) / 4000 + 1e-7)
    cut, forms = (
        sample(Batch(space, target, problem.accept_supersets, 4000, 3, rng, speech)),
        speech.stream(rng),
    )
    slow = np.array([needed(design.run(space, islice(forms, 3), rng=rng), goals) for _ in range(300)])
    for inputs in range(-1, 4):
        share = (cut == inputs).mean()
        assert abs((slow == inputs).mean() - share) <= 5 * np.sqrt(share * (1 - share) / 300) + 0.01


def needed(steps, goals):
    heard, since = 0, -1
    for step in steps:
        heard += step.form is not None
        since = (heard if since < 0 else since) if len(step.holds) and goals[step.holds].all() else -1
    return since


@settings(max_examples=25)
@given(problem=problems(python=False))
def test_a_written_design_reads_back(problem, tmp_path_factory):
    write_design(problem.learner, path := tmp_path_factory.mktemp("designs") / "design.toml", "one\ntwo")
    read = pose(problem.space, load_design(path), accept_supersets=problem.accept_supersets)
    assert verdicts.prove(read).targets == verdicts.prove(problem).targets
    assert timing.statistics(read) == timing.statistics(problem)
