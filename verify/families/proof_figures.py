"""The figure of a verdict: the family's own graph, or else one run of the learner."""

from collections.abc import Hashable, Iterator
from itertools import islice

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.grammars import label
from learnability.spaces.speech import Speech
from learnability.verify.core.figures import Arrow, Box, Graph, Role, grammar_lines
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Event, Proof
from learnability.verify.families.registry import analysis_of

MAX_EVENTS = 9
MAX_INPUTS = 10_000


def proof_figures(proof: Proof) -> Iterator[Graph]:
    """The picture for the counterexample's target, or else for the first target."""
    problem, failed = proof.problem, proof.counterexample
    if problem is not None:
        target = problem.space.index(failed.target if failed else proof.targets[0].target)
        if graph := analysis_of(problem.learner).graph(problem, target):
            yield graph
        elif not failed:
            yield _sample_run(problem, target)
    if failed:
        yield _failing_run(failed)


def _failing_run(failed: Counterexample) -> Graph:
    end = grammar_lines(failed.ends[0]) if len(failed.ends) == 1 else "stuck, or left with a wrong grammar"
    run = [Event(None, f"starts on {label(failed.start)}"), *failed.run] if failed.start else failed.run
    return _run_graph(f"A run that fails on {label(failed.target)}.", run, end, "trap")


def _sample_run(problem: Problem[Learner], target: int) -> Graph:
    space, goals, rng = problem.space, problem.goals(target), np.random.default_rng(0)
    title, run = f"One run on {label(space.grammar(target))}.", []
    forms = islice(Speech.of(space, target).stream(rng), MAX_INPUTS)
    for step in problem.learner.run(space, forms, rng=rng, target=target):
        if step.event:
            run.append(Event(step.form, step.event))
        if len(step.holds) and goals[step.holds].all():
            return _run_graph(title, run, grammar_lines(space.grammar(step.holds[0])), "goal")
    return _run_graph(title, run, "still learning", "step")


def _run_graph(title: str, run: list[Event], end: str, role: Role) -> Graph:
    """A column of events, each below the input that caused it, and then where the run ends."""
    if not run or run[0].form is not None:
        run = [Event(None, "start"), *run]
    if len(run) > MAX_EVENTS:
        run = [*run[:4], Event(None, f"… {len(run) - 8:,} more steps …"), *run[-4:]]
    boxes: dict[Hashable, Box] = {n: Box(event.event, n, "step") for n, event in enumerate(run)}
    boxes[len(run)] = Box(end, len(run), role)
    forms = [f"“{event.form}”" if event.form else "" for event in run[1:]]
    arrows = [Arrow(n, n + 1, form, role == "trap") for n, form in enumerate([*forms, ""])]
    return Graph("run", title, boxes, arrows, {})
