"""The simplest schedule of barriers under which a search learner learns every target.

A stage allows some values of each parameter, and the next allows those and more. The simplest schedule
has the fewest stages and, among those, bars the fewest values.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from shlex import quote
from typing import Literal

import numpy as np

from learnability.learners.maturation import maturational, require_search_learner
from learnability.learners.runs import Learner
from learnability.learners.search import SearchLearner
from learnability.spaces.bits import Mask
from learnability.spaces.errors import Disagreement, InputError
from learnability.spaces.space import Space
from learnability.verify.core.figures import Plot
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import HIDDEN, Proof, Result
from learnability.verify.core.tables import Table
from learnability.verify.core.text import count
from learnability.verify.families.analysis import IN_THE_LIMIT
from learnability.verify.families.maturation.waits import SUCCESS, waiting
from learnability.verify.families.proof_figures import proof_figures
from learnability.verify.families.registry import analysis_of
from learnability.verify.synthesis.barriers.cegis import ScheduleSearch


@dataclass(frozen=True)
class Schedule(Result):
    """The result of `synthesize barriers`: the simplest schedule that was found, or that there is none."""

    verdict: Literal["found", "none", "unknown"]
    space: str
    learner: str
    scope: str
    stages: int  # of the schedule; without one, the most stages within which there is proved to be none
    barriers: list[str] = field(default_factory=list)  # each is a value of --barrier
    barred: int = 0  # the values that the first stage bars
    simplest: bool = False  # whether every simpler schedule is proved to fail
    timed: bool = False  # whether the barriers have times, which then give every target 99.9% success
    proof: Proof | None = field(default=None, metadata=HIDDEN, compare=False)

    def appendices(self) -> Iterator[Table]:
        yield Table("barriers", ["stage", "barrier"], list(enumerate(self.barriers, 1)), title="The barriers")

    def figures(self) -> Iterator[Plot]:
        if self.proof:
            yield from proof_figures(self.proof)

    def contents(self) -> Iterator[str]:
        learns, stages = f"{self.learner} learns every target of {self.space}", count(self.stages, "stage")
        if self.verdict == "none":
            lines = [f"none: there is no schedule of up to {stages} under which {learns}."]
        elif self.verdict == "unknown":
            lines = [f"unknown: the budget ran out in the search for a schedule under which {learns}."]
            if self.stages:
                lines.append(f"There is none of up to {stages}.")
            lines.append("Try a larger --budget.")
        elif not self.barriers:
            lines = [f"found: no barrier is needed, since {learns}."]
        else:
            lines = [f"found: {learns} behind {stages} of barriers:"]
            lines += [f"  --barrier {quote(barrier)}" for barrier in self.barriers]
            if self.timed:
                lines.append(f"With these times, every target has at least {SUCCESS:.1%} success.")
            if self.simplest:
                barred = count(self.barred, "value")
                lines.append(f"It bars {barred}. None has fewer stages, or as many and bars fewer.")
            else:
                lines.append("The budget ran out before a simpler one was found or ruled out.")
        yield "\n".join([*lines, f"Scope: {self.scope}."])


def synthesize_barriers(problem: Problem[Learner], *, stages: int = 2) -> Schedule:
    """Search the schedules of up to `stages` stages before maturity. One that is found has been proved."""
    if type(stages) is not int or stages < 1:
        raise InputError(f"stages must be a whole number of at least 1, not {stages!r}.")
    searching = problem.with_learner(require_search_learner(problem.learner))
    space, search = problem.space, ScheduleSearch(searching)
    scope = problem.scope("each stage allows some values of each parameter", IN_THE_LIMIT)
    answer = Schedule("none", space.name, problem.learner.name, scope, stages)
    if not search.needed():
        proof = _proved(problem)
        return replace(answer, verdict="found", scope=proof.scope, stages=0, simplest=True, proof=proof)
    barrable = sum(len(values) - 1 for values in space.parameters.values())  # each stage must lift one
    for number in range(1, min(stages, barrable) + 1):
        schedule, complete = search.simplest(number)
        if schedule is not None:
            return replace(_found(searching, answer, schedule), simplest=complete)
        if not complete:
            return replace(answer, verdict="unknown", stages=number - 1)
    return answer


def _found(problem: Problem[SearchLearner], answer: Schedule, schedule: Mask) -> Schedule:
    """The schedule as barriers that have been proved, with the times that they need."""
    conditions = list(_conditions(problem.space, schedule))
    in_order = [f"{condition}@{k}" for k, condition in enumerate(conditions, 1)]  # a name may hold an @
    waits = []
    if problem.space.complete:  # otherwise forms have no chances, and so waits have no meaning
        waits = waiting(problem.with_learner(maturational(problem.learner, in_order))).waits
    timed = bool(waits) and waits[-1].falls is not None
    barriers = [f"{wait.barrier}@{wait.falls}" for wait in waits] if timed else conditions
    proof = _proved(problem.with_learner(maturational(problem.learner, barriers)))
    found = replace(answer, verdict="found", stages=len(barriers), barriers=barriers, proof=proof)
    return replace(found, barred=int((~schedule[0]).sum()), timed=timed)


def _proved(problem: Problem[Learner]) -> Proof:
    proof = analysis_of(problem.learner).prove(problem)
    if proof.verdict != "proved":
        raise Disagreement(f"the search found that {proof.learner} works, but it is {proof.verdict}.")
    return proof


def _conditions(space: Space, schedule: Mask) -> Iterator[str]:
    """For each stage, the condition that is lifted at its end, in the fewest values."""
    cuts = np.cumsum([len(values) for values in space.parameters.values()])[:-1]
    for now, then in zip(schedule, [*schedule[1:], np.ones_like(schedule[0])], strict=True):
        parts = []
        rows = zip(space.parameters.items(), np.split(now, cuts), np.split(then & ~now, cuts), strict=True)
        for (parameter, values), allowed, lifted in rows:
            kept, barred = np.array(values)[allowed], np.array(values)[lifted]
            if any("/" in value for value in values):
                parts += [f"{parameter}!={value}" for value in barred]
            elif len(barred):
                sign, named = ("=", kept) if len(kept) <= len(barred) else ("!=", barred)
                parts.append(parameter + sign + "/".join(named))
        yield ",".join(parts)
