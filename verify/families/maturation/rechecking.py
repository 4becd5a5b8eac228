"""Checks that a saved counterexample is a run of a maturational learner that longer waits do not prevent."""

from learnability.learners.maturation import Maturational
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.families.rechecking import require
from learnability.verify.families.search.rechecking import follow, require_local_maximum, require_start


def recheck_counterexample(problem: Problem[Maturational], stated: Counterexample) -> None:
    """Replay the run. An event without an input lifts a barrier, and must find it on a terminal grammar."""
    space, learner = problem.space, problem.learner
    stages, target = learner.stages(space), space.index(stated.target)
    runs: list[list[Event]] = [[]]  # one for each stage
    for event in stated.run:
        if event.form is None:
            runs.append([])
        else:
            runs[-1].append(event)
    require(len(runs) == len(stages), "it does not pass through each stage")
    held = require_start(learner.starts(space), stages[0].moves, stated)
    for stage, run in zip(stages, runs, strict=True):
        held = follow(stage.moves, held, run, stage.moves.stops(target))
        if stage is not stages[-1]:
            terminal = stage.moves.graph(target).recurrent()
            held = {grammar for grammar in held if terminal[grammar]}
    require_local_maximum(stages[-1].moves, held, stated, problem.accept_supersets)
