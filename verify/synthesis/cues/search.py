"""The search for a smallest cue design: find one, make it smaller, give it waits, and prove it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Literal

import numpy as np

from learnability.learners.designs import Design, to_toml
from learnability.spaces.bits import Indices
from learnability.spaces.errors import Disagreement, InputError
from learnability.spaces.grammars import Grammar, Selection, show
from learnability.spaces.space import Space
from learnability.verify.core.problem import pose
from learnability.verify.core.results import HIDDEN, Proof, Result
from learnability.verify.core.text import count
from learnability.verify.core.truncation import listing
from learnability.verify.families.registry import analysis_of
from learnability.verify.smt.queries import Solver
from learnability.verify.synthesis.cues import greedy
from learnability.verify.synthesis.cues.budget import OutOfBudget, SearchBudget
from learnability.verify.synthesis.cues.existence import workable
from learnability.verify.synthesis.cues.families import FAMILIES, Classes, list_cues
from learnability.verify.synthesis.cues.goal_choice import GoalQuery
from learnability.verify.synthesis.cues.shrinking import shrunk
from learnability.verify.synthesis.cues.slots import design_within
from learnability.verify.synthesis.cues.task import NumberedStep, Task, size
from learnability.verify.synthesis.cues.writing import as_design, with_waits

SHRINKING_BUDGET = 3.0  # for finding few targets that show there is no design
SHOWN = 12  # of those targets
MAX_SLOTS = 16  # z3 is not asked to beat a design with more cues than this: it would not finish


@dataclass(frozen=True)
class Synthesis(Result):
    """The result of `synthesize cues`: the smallest design that was found, or that there is none."""

    verdict: Literal["found", "none", "unknown"]
    space: str
    scope: str
    cues: int | None = None  # the branches that have a cue; `otherwise` has none
    steps: int | None = None
    smallest: bool = False  # whether no design in the scope has fewer cues
    at_least: int | None = None  # no design in the scope has fewer cues than this
    toml: str | None = None  # the design, as a file
    witnesses: list[Grammar] = field(default_factory=list)  # for `none`: no design learns even these targets
    design: Design | None = field(default=None, metadata=HIDDEN, repr=False, compare=False)
    proof: Proof | None = field(default=None, metadata=HIDDEN, repr=False, compare=False)

    def __str__(self) -> str:
        if self.verdict == "unknown":
            return (
                f"unknown: the budget ran out before a design for {self.space} was found or ruled out. "
                f"Raise --budget.\nScope: {self.scope}."
            )
        if self.verdict == "none":
            title = f"None learns even these {len(self.witnesses):,}:"
            lines = [f"none: no design in this scope learns every target of {self.space}."]
            lines += [f"Scope: {self.scope}.", listing(title, list(map(show, self.witnesses)), SHOWN)]
            return "\n".join(lines)
        assert self.toml and self.cues is not None and self.steps is not None
        claim = "No design in this scope has fewer cues."
        if not self.smallest:
            claim = (
                f"This is the best so far, and may not be the smallest: that has at least {self.at_least}."
            )
        head = f"found: {count(self.cues, 'cue')} in {count(self.steps, 'step')}, proved on {self.space}."
        return f"{head}\n{claim}\nScope: {self.scope}.\n\n{self.toml.rstrip()}"


def synthesize_cues(
    space: Space,
    solver: Solver,
    *,
    family: str | Sequence[str] = (),
    classes: Classes | None = None,
    positive: bool = False,
    one_per_value: bool = False,
    independent: bool = False,
    competition: int | None = None,
    target: Selection | None = None,
    accept_supersets: bool = False,
) -> Synthesis:
    """Search for a smallest design, with the options of `synthesize`, in the solver's budget in all."""
    if competition is not None and (not isinstance(competition, int) or competition < 2):
        raise InputError(f"a competition is among 2 or more grammars, not {competition!r}. Give its size.")
    if competition is not None and positive:
        raise InputError("a competition ends by concluding absence, so it cannot be --positive. Keep one.")
    problem = pose(space, Design([]), target, accept_supersets=accept_supersets, solver=solver)
    targets = np.array([equivalents[0] for equivalents in problem.equivalents()])
    families = [family] if isinstance(family, str) else family
    cues = list_cues(space, targets, families, classes or {}, absence=not positive)
    task = Task(space, targets, cues, positive, one_per_value, independent, competition, accept_supersets)
    scope = problem.scope(*_restrictions(task, bool(family), classes or {}))
    budget = SearchBudget(solver, solver.budget)
    try:
        steps, mattered = _any_design(task, budget)
    except OutOfBudget:
        return Synthesis("unknown", space.name, scope)
    if steps is None:
        witnesses = [space.grammar(g) for g in targets[_hopeless(task, budget, mattered)]]
        return Synthesis("none", space.name, scope, witnesses=witnesses)
    steps, at_least = _smallest(task, budget, steps, mattered)
    design = with_waits(replace(problem, learner=as_design(task, steps)))
    analysis = analysis_of(design)
    proof = analysis.prove(replace(problem, space=analysis.reduced(space), learner=design))
    if proof.verdict == "refuted":
        raise Disagreement(f"a synthesized design was refuted.\n{to_toml(design)}\n{proof}")
    if proof.verdict != "proved":
        return Synthesis("unknown", space.name, scope)
    cued = [branch for step in design.steps for branch in step.branches if not branch.otherwise]
    found = len(cued) if steps else 0  # with nothing to decide, the design's one step is only for form's sake
    return Synthesis(
        "found",
        space.name,
        scope,
        cues=found,
        steps=len(design.steps),
        smallest=found == at_least,
        at_least=at_least,
        toml=to_toml(design),
        design=design,
        proof=proof,
    )


def _restrictions(task: Task, named: bool, classes: Classes) -> list[str]:
    """The phrases of the scope that say which designs were searched. `named` is whether families were."""
    skipped = [family for family in FAMILIES if family not in task.cues.families and not named]
    cues = f"cues: {', '.join(task.cues.families)}"
    if classes:
        cues += f", with the classes {', '.join(classes)}"
    if skipped:
        cues += f" (too many to search: {', '.join(skipped)})"
    phrases = [
        cues,
        "one goal for each target language",
        "any number of steps, each with a cue, that sort every target they apply to by one parameter",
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


def _any_design(task: Task, budget: SearchBudget) -> tuple[list[NumberedStep] | None, list[int]]:
    """Some design, or None with the targets that show there is none."""
    goals = GoalQuery.start(task, budget, "a design of any size")
    if (settings := workable(goals)) is None:
        return None, sorted(goals.entered)
    steps, mattered = greedy.build(task, budget, settings), list[int]()
    if task.one_per_value and not _one_per_value(steps):
        found = design_within(task, budget, len(task.everything), mattered)
        if not found:
            return found, mattered
        return greedy.simplified(task, found), mattered
    return steps, mattered


def _hopeless(task: Task, budget: SearchBudget, mattered: list[int]) -> Indices:
    """Few targets that no design learns, found among some that none does. This is only for the reader."""
    fewest, spare = np.sort(mattered), SearchBudget(Solver(), min(budget.left, SHRINKING_BUDGET))

    def still(targets: Indices) -> bool:
        nonlocal fewest
        if not len(targets):
            return False
        fewer = replace(task, targets=task.targets[targets], cues=task.cues.among(targets))
        if _any_design(fewer, spare)[0] is not None:
            return False
        fewest = targets  # kept here, since the budget may run out before `shrunk` returns
        return True

    with suppress(OutOfBudget):
        shrunk(fewest, still)
    return fewest


def _one_per_value(steps: Sequence[NumberedStep]) -> bool:
    """Whether each branch sets one value, and no two set the same."""
    given = [(step.parameter, block) for step in steps for _, block in step.branches]
    given += [(step.parameter, step.otherwise) for step in steps if step.otherwise]
    return len(set(given)) == len(given) and all(len(block) == 1 for _, block in given)


def _smallest(
    task: Task, budget: SearchBudget, steps: list[NumberedStep], mattered: list[int]
) -> tuple[list[NumberedStep], int]:
    """The smallest design that the budget finds, and the fewest cues that one could have."""
    # Targets that must end apart differ in some cue, and n cues are true or false in 2^n ways.
    together = len(task.targets) if task.accept_supersets else task.competition or 1
    groups = ceil(len(task.targets) / together)
    at_least = max(1 if steps else 0, (groups - 1).bit_length())
    with suppress(OutOfBudget):
        while at_least < size(steps) <= MAX_SLOTS + 1:
            if (smaller := design_within(task, budget, size(steps) - 1, mattered)) is None:
                return steps, size(steps)
            steps = greedy.simplified(task, smaller)
    return steps, at_least
