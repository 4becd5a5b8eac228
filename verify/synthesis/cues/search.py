"""The search for a cue design: find a fast or a small one, give it waits, and prove it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from learnability.learners.designs import Design, to_toml
from learnability.spaces.bits import Floats
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import Selection, spelled
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem, pose
from learnability.verify.smt.queries import Solver
from learnability.verify.synthesis.cues.baselines import least_inputs, olfo_beside
from learnability.verify.synthesis.cues.budget import OutOfBudget, SearchBudget
from learnability.verify.synthesis.cues.covering import PatternFinder
from learnability.verify.synthesis.cues.families import FAMILIES, Classes, list_cues, named_families
from learnability.verify.synthesis.cues.fastest import fast_design, with_frequent_cues
from learnability.verify.synthesis.cues.finishing import finished, finishing_cost
from learnability.verify.synthesis.cues.frequencies import Frequencies
from learnability.verify.synthesis.cues.frequent_cues import SEARCH_SHARE
from learnability.verify.synthesis.cues.result import Synthesis
from learnability.verify.synthesis.cues.smallest import any_design, counting_bound, hopeless, smallest
from learnability.verify.synthesis.cues.task import NumberedStep, Task, size
from learnability.verify.synthesis.cues.waits import with_waits
from learnability.verify.synthesis.cues.writing import as_design

OVERDRAFT = 15.0  # the work beyond the budget that it may take to time and prove the best design so far
BASELINE_SHARE = 0.2  # of the budget: the most that the figures beside a design's may take


def synthesize_cues(
    space: Space,
    solver: Solver,
    *,
    minimize: str | None = None,
    family: str | Sequence[str] = (),
    classes: Classes | None = None,
    positive: bool = False,
    one_per_value: bool = False,
    independent: bool = False,
    competition: int | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
) -> Synthesis:
    """Search for a design, with the options of `synthesize`, in the solver's budget in all."""
    if competition is not None and (not isinstance(competition, int) or competition < 2):
        raise InputError(f"a competition is among 2 or more grammars, not {competition!r}. Give its size.")
    if competition is not None and positive:
        raise InputError("a competition ends by concluding absence, so it cannot be --positive. Keep one.")
    fast = (
        space.complete
        if minimize is None
        else spelled("--minimize", minimize, ["inputs", "cues"]) == "inputs"
    )
    if fast:
        space.require_complete("--minimize inputs needs the chance of each form")
    named = named_families(family)
    problem = pose(space, Design([]), target, accept_supersets=accept_supersets, solver=solver)
    targets = np.array([group[0] for group in problem.equivalents(weighted=fast)])
    task = Task(
        space,
        targets,
        positive=positive,
        one_per_value=one_per_value,
        independent=independent,
        competition=competition,
        accept_supersets=accept_supersets,
    )
    search = _Search(
        problem, task, SearchBudget(solver, solver.budget), named, classes or {}, "inputs" if fast else "cues"
    )
    try:
        return search.fastest() if fast else search.smallest()
    except OutOfBudget:
        return search.result("unknown")


@dataclass
class _Search:
    """One search. Its `task` gains a table of cues when those are listed."""

    problem: Problem[Design]
    task: Task
    budget: SearchBudget
    families: list[str]  # those that the user named
    classes: Classes
    minimize: Literal["inputs", "cues"]
    listed: bool = False

    @cached_property
    def frequencies(self) -> Frequencies:
        frequencies = Frequencies.of(self.problem)
        self.budget.charge(frequencies.cost)
        return frequencies

    def smallest(self) -> Synthesis:
        """The design with the fewest cues that the budget finds."""
        steps, mattered = self._any_design()
        if steps is None:
            return self._none(mattered)
        with self.budget.keeping(finishing_cost(self.problem, len(steps), size(steps))):
            steps, at_least = smallest(self.task, self.budget, steps, mattered)
        if self.task.cues.unaffordable:  # a family that was left out may hold a smaller design
            at_least = min(at_least, counting_bound(self.task))
        found, _ = self._finished(self.task, steps)
        if found.verdict != "found":
            return found
        # With nothing to decide, the design's one step is only for form's sake.
        return replace(found, cues=size(steps), at_least=at_least, smallest=size(steps) == at_least)

    def fastest(self) -> Synthesis:
        """The fastest design that the budget finds, with the figures that it is held against."""
        budget, space = self.budget, self.task.space
        with budget.stage("listing patterns"):
            finder = PatternFinder(space, self.classes, self.families, budget.charge, room=budget.left / 4)
            frequencies = self.frequencies
        if (fast := fast_design(self.task, frequencies, finder, budget)) is None:
            steps, mattered = self._any_design()
            if steps is None:
                return self._none(mattered)
            fast = with_frequent_cues(self.task, steps, frequencies, finder, budget)
        found, inputs = self._finished(*fast)
        if found.verdict != "found":
            return found
        if not fast[1]:
            found = replace(found, cues=0)
        budget.left = min(budget.left, BASELINE_SHARE * budget.solver.budget)
        with suppress(OutOfBudget, LimitError), budget.stage("comparing with other learners"):
            found = replace(found, inputs_at_least=least_inputs(self.task, frequencies, budget))
            if found.inputs is not None:
                found = replace(found, olfo=olfo_beside(self.problem, inputs, budget))
        return found

    def _any_design(self) -> tuple[list[NumberedStep] | None, list[int]]:
        """List the cues, and find some design from them, or None with the targets that show there is none."""
        task = self.task
        with self.budget.stage("listing cues"):
            cues = list_cues(
                task.space, task.targets, self.families, self.classes, not task.positive, self.budget
            )
        self.task, self.listed = replace(task, cues=cues), True
        return any_design(self.task, self.budget)

    def _none(self, mattered: list[int]) -> Synthesis:
        if self.task.cues.unaffordable:  # a family that was left out may hold a design
            return self.result("unknown")
        targets = self.task.targets[hopeless(self.task, self.budget, mattered)]
        return replace(self.result("none"), witnesses=[self.task.space.grammar(g) for g in targets])

    def _finished(self, task: Task, steps: Sequence[NumberedStep]) -> tuple[Synthesis, Floats]:
        """The result with these steps, once they have waits and a proof, and their inputs on each target."""
        if finishing_cost(self.problem, len(steps), size(steps)) > self.budget.left + OVERDRAFT:
            raise OutOfBudget
        draft, problem = self.result("found"), replace(self.problem, learner=as_design(task, steps))
        if (
            problem.space.complete
        ):  # infinite languages give forms no chances, so there the default wait stays
            with self.budget.stage("choosing waits"):
                problem = replace(problem, learner=with_waits(problem, self.frequencies, self.budget))
        return finished(problem, replace(draft, toml=to_toml(problem.learner)), self.budget)

    def result(self, verdict: Literal["found", "none", "unknown"]) -> Synthesis:
        """A result with this verdict, and with the scope of the search so far."""
        spent = self.budget.used >= (SEARCH_SHARE if self.minimize == "inputs" else 0.99)
        return Synthesis(
            verdict,
            self.task.space.name,
            self.problem.scope(
                self._cues_searched(verdict),
                *_restrictions(self.task, verdict == "found" and self.minimize == "inputs"),
            ),
            minimize=self.minimize,
            out_of_budget=verdict == "unknown" or (verdict == "found" and spent),
        )

    def _cues_searched(self, verdict: str) -> str:
        """The phrase of the scope that says which cues were searched."""
        table, wanted = self.task.cues, self.families or FAMILIES
        names = list(table.families if self.listed else self.families or ["forms"])
        if self.minimize == "inputs" and not self.families and verdict != "none":
            names.insert(0, "up to three short patterns")
        phrase = f"cues: {', '.join(names) or 'none'}"
        if self.classes:
            phrase += f", with the classes {', '.join(self.classes)}"
        skipped = [name for name in wanted if name not in (*table.families, *table.unaffordable)]
        if self.listed and skipped:
            phrase += f" (too many to search: {', '.join(skipped)})"
        if table.unaffordable:
            phrase += f" (too many for the budget: {', '.join(table.unaffordable)})"
        return phrase


def _restrictions(task: Task, free_steps: bool) -> list[str]:
    """The phrases of the scope that say which steps were searched. Those with no cue are `free_steps`."""
    steps = "any number of steps" if free_steps else "any number of steps, each with a cue,"
    phrases = [
        "one goal for each target language",
        f"{steps} that sort every target they apply to by one parameter",
    ]
    if task.positive:
        phrases.append("positive evidence only")
    if task.one_per_value:
        phrases.append("one cue per value")
    if task.independent:
        phrases.append("independent cues")
    if task.competition:
        phrases.append(f"a closing competition among at most {task.competition}")
    else:
        phrases.append("no competition")
    return phrases
