"""Symbolic verdicts against those on the listed space, with counterexamples replayed on the real learners."""

import os

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.rule_spaces import designs, rule_spaces, selections
from support import cvc5_status

from learnability.learners import load_learner
from learnability.learners.designs import Design
from learnability.spaces.symbolic import product
from learnability.verify import prove
from learnability.verify.families import proving
from learnability.verify.smt.queries import Solver

EXAMPLES = int(os.environ.get("EXAMPLES", "12"))


def both(space, reference, learner, data):
    """The two proofs, once they agree. Most spaces fail somewhere, so the targets learned are asked too."""
    options = {"target": data.draw(selections(reference)), "accept_supersets": data.draw(st.booleans())}
    listed = prove(
        reference, **{"design" if isinstance(learner, Design) else "learner": learner}, jobs=1, **options
    )
    solver = Solver(saved=[])
    proof = proving.prove(space, learner, symbolic=True, solver=solver, **options)
    assert proof.verdict == listed.verdict
    if learned := [verdict.target for verdict in listed.targets if verdict.learnable]:
        assert (
            proving.prove(space, learner, symbolic=True, **options | {"target": learned}).verdict == "proved"
        )
    assert {cvc5_status(script) for _, script in solver.saved[-1:] if ":status unsat" in script} <= {"unsat"}
    if failure := proof.counterexample:
        assert failure.target in [verdict.target for verdict in listed.failing]
        target = reference.index(failure.target)
        assert {event.form for event in failure.run} <= {None, *reference.language(target)}
    return proof, listed, options["accept_supersets"]


def check_trap(reference, learner, failure, accept_supersets):
    moves, target = learner.moves(reference), reference.index(failure.target)
    held = {reference.index(failure.start)}
    assert learner.starts(reference)[list(held)].all()
    for event in failure.run:
        options = [moves.options(g, reference.parsers(event.form)) for g in held]
        held = {int(h) for neighbours, chances in options for h in neighbours[chances > 0]}
    (end,) = map(reference.index, failure.ends)
    assert end in held and moves.maxima(target, accept_supersets)[end]


@settings(max_examples=EXAMPLES)
@given(rule_spaces())
def test_listing_follows_the_rule(spaces):
    symbolic, reference = spaces
    assert symbolic.tabulate() == reference
    for g in range(0, len(reference), 3):
        assert [
            f for f in reference.forms if symbolic.generates(reference.grammar(g), f)
        ] == reference.language(g)


@settings(max_examples=2 * EXAMPLES)
@given(rule_spaces(), st.sampled_from(["tla", "tla", "random-walk", "super-greedy"]), st.data())
def test_search(spaces, name, data):
    symbolic, reference = spaces
    learner = load_learner(name, start=data.draw(selections(reference)))
    proof, _, accept_supersets = both(symbolic, reference, learner, data)
    if proof.counterexample:
        check_trap(reference, learner, proof.counterexample, accept_supersets)


@settings(max_examples=EXAMPLES)
@given(rule_spaces(), st.data())
def test_olfo(spaces, data):
    symbolic, reference = spaces
    proof, _, accept_supersets = both(symbolic, reference, learner := load_learner("olfo"), data)
    if failure := proof.counterexample:
        target, forms = reference.index(failure.target), [event.form for event in failure.run]
        steps = list(learner.run(reference, forms + reference.language(target), rng=np.random.default_rng(0)))
        assert steps[len(forms)].holds.tolist() == steps[-1].holds.tolist()
        assert {reference.index(end) for end in failure.ends} <= set(steps[-1].holds.tolist())
        assert not reference.goals(target, accept_supersets)[reference.index(failure.ends[-1])]


@settings(max_examples=2 * EXAMPLES)
@given(rule_spaces(), st.data())
def test_designs(spaces, data):
    symbolic, reference = spaces
    proof, _, accept_supersets = both(symbolic, reference, data.draw(designs(reference)), data)
    if failure := proof.counterexample:
        goals = reference.goals(reference.index(failure.target), accept_supersets)
        assert not any(goals[reference.index(end)] for end in failure.ends)


@settings(max_examples=EXAMPLES // 2)
@given(rule_spaces(), rule_spaces(), st.sampled_from(["tla", "olfo"]), st.data())
def test_products(one, other, name, data):
    space = product(a=one[0], b=other[1])
    reference = space.tabulate()
    learner = load_learner(name, start=data.draw(selections(reference)) if name == "tla" else None)
    proof, _, accept_supersets = both(space, reference, learner, data)
    if proof.counterexample and name == "tla":
        check_trap(reference, learner, proof.counterexample, accept_supersets)
