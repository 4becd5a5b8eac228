"""The search for a small repair: a beam search through the author's steps, in order.

A step that is right for every run that reaches it is kept. For one that is not, each change is scored by its
size and by how much it leaves the learner not knowing, since the smallest change is often to conclude
nothing. Where the steps would leave wrong grammars, further steps are added.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import unified_diff
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learnability.learners.designs import Design, Step
from learnability.learners.designs.checking import listed
from learnability.learners.designs.files import read_design
from learnability.learners.designs.stages import Knowledge, Region, Stage, show_region, varying
from learnability.spaces.errors import Disagreement
from learnability.spaces.files.toml import Document, parse_toml
from learnability.verify.core.problem import Problem
from learnability.verify.families.designs.goals import Goals
from learnability.verify.families.designs.waits import CONFIDENCE, waiting
from learnability.verify.synthesis.cues.budget import OutOfBudget, SearchBudget
from learnability.verify.synthesis.cues.covering import PatternFinder
from learnability.verify.synthesis.cues.families import Classes
from learnability.verify.synthesis.cues.finishing import finished
from learnability.verify.synthesis.cues.frequencies import Frequencies
from learnability.verify.synthesis.cues.repair.mending import (
    MAX_DEFAULTS,
    NOTHING,
    Edited,
    Mender,
    Tools,
    as_written,
    changes,
)
from learnability.verify.synthesis.cues.repair.rewriting import rewritten
from learnability.verify.synthesis.cues.repair.situations import Follower, Situation
from learnability.verify.synthesis.cues.result import Synthesis

BEAM = 4  # drafts that are kept after each step
BIT_SIZE = 8  # to leave every learner one more bit to find counts as this many changed lines
HURRY = 0.5  # the share of the budget after which only the best draft is kept
TIMING_COST = 0.000_003  # the budget that waits take, for each target and each pair of steps


class _Draft(NamedTuple):
    """The steps of a repair so far, and the situations after them."""

    steps: tuple[Edited, ...]
    situations: list[Situation]
    forgone: float = 0  # what is left to closing competitions to find, in lines

    @property
    def size(self) -> float:
        return sum(edited.size for edited in self.steps)


def repair(
    problem: Problem[Design], document: Document, families: Sequence[str], classes: Classes
) -> Synthesis:
    """Find a small change that makes the design in a document learn every target, and prove the result."""
    design, space = problem.learner, problem.space
    budget = SearchBudget(problem.solver, problem.solver.budget)
    draft = Synthesis("unknown", space.name, problem.scope(), minimize="changes")
    try:
        with budget.stage("listing patterns"):
            tools = _tools(problem, families, classes, budget)
        with budget.stage("repairing steps"):
            steps = _repaired(tools, design)
    except OutOfBudget:
        return replace(draft, out_of_budget=True)
    if steps is None:
        return draft
    text, repaired = document.text, design
    if any(edited.size for edited in steps):
        cues = [
            cue for edited in steps if edited.size for b in edited.step.branches for cue in listed(b.seen)
        ]
        used = tools.finder.classes_in([cue for cue in cues if isinstance(cue, str)])
        added = {name: tokens for name, tokens in used.items() if name not in design.classes}
        repaired = replace(
            design, steps=[edited.step for edited in steps], classes={**design.classes, **added}
        )
        with budget.stage("choosing waits"):
            repaired = _with_longer_waits(replace(problem, learner=repaired), budget)
        steps = [edited._replace(step=step) for edited, step in zip(steps, repaired.steps, strict=True)]
        text = rewritten(document.text, design, steps, added)
        # What is proved is what the new file says.
        if (written := read_design(parse_toml(text, document.path))) != replace(repaired, name=written.name):
            raise Disagreement(f"the repaired file does not say what was meant.\n{text}")
        repaired = written
    draft = replace(
        draft,
        toml=text,
        diff=_difference(document.text, text, document.path),
        out_of_budget=budget.used > HURRY,
    )
    found, _ = finished(replace(problem, learner=repaired), draft, budget)
    return replace(found, scope=found.proof.scope) if found.proof else found


def _tools(
    problem: Problem[Design], families: Sequence[str], classes: Classes, budget: SearchBudget
) -> Tools:
    """What mending needs. New patterns may name the author's classes, and those that the finder adds."""
    design, space = problem.learner, problem.space
    design.on(space)  # any mistake in the file is reported with its line
    own: dict[str, list[str]] = {}
    for name, members in design.classes.items():
        own[name] = [token for member in members for token in own.get(member, [member])]
    taken = {*own, *design.meta}
    usable = {name: tokens for name, tokens in own.items() if name.isidentifier()}
    usable |= {name: list(tokens) for name, tokens in classes.items() if name not in taken}
    finder = PatternFinder(space, usable, families, budget.charge, taken - set(usable), room=budget.left / 4)
    frequencies = Frequencies.of(problem)
    budget.spend(frequencies.cost)
    vocabulary = replace(design, classes={**design.classes, **finder.classes})
    return Tools(Follower(vocabulary, Goals(space, problem.accept_supersets), budget), frequencies, finder)


def _repaired(tools: Tools, design: Design) -> list[Edited] | None:
    """The steps of the smallest repair that is found."""
    follower, targets = tools.follower, tools.frequencies.targets

    def score(draft: _Draft) -> float:
        return draft.size + draft.forgone + BIT_SIZE * follower.ignorance(draft.situations) / len(targets)

    beam = [_Draft((), [Situation(Knowledge({}, np.arange(len(follower.goals.space))), targets)])]
    for origin, step in enumerate(design.steps):
        drafts = [longer for draft in beam for longer in _continued(tools, draft, step, origin)]
        distinct: dict[object, _Draft] = {}  # the best draft for each outcome
        for draft in sorted(drafts, key=score):
            outcome = frozenset((known.key, own.tobytes()) for known, own in draft.situations)
            distinct.setdefault(outcome, draft)
        beam = list(distinct.values())[: BEAM if follower.budget.used < HURRY else 1]
    complete: list[_Draft] = []
    try:
        for draft in beam:
            if whole := _completed(tools, draft, None):
                complete.append(whole)
    except OutOfBudget:
        if not complete:
            raise
    return list(min(complete, key=lambda draft: draft.size + draft.forgone).steps) if complete else None


def _continued(tools: Tools, draft: _Draft, step: Step, origin: int) -> Iterator[_Draft]:
    """The draft with the author's next step or, if that goes wrong, with each change that puts it right."""
    kept = [Edited.kept(step, origin)]
    if longer := _extended(tools, draft, kept):
        yield longer
    elif step.compete:
        if ready := _completed(tools, draft, tools.follower.compiled(step)):
            yield from filter(None, [_extended(tools, ready, kept)])
    else:
        yield from filter(
            None, (_extended(tools, draft, each) for each in changes(tools, draft.situations, step, origin))
        )


def _extended(tools: Tools, draft: _Draft, steps: Sequence[Edited]) -> _Draft | None:
    """The draft with these steps after it, if they are right."""
    follower, (_, situations, forgone) = tools.follower, draft
    for edited in steps:
        if (following := follower.after(situations, follower.compiled(edited.step))) is None:
            return None
        if edited.step.compete:
            found = follower.ignorance(situations) - follower.ignorance(following)
            forgone += BIT_SIZE * found / len(tools.frequencies.targets)
        situations = following
    return _Draft((*draft.steps, *steps), situations, forgone)


def _completed(tools: Tools, draft: _Draft, closing: Stage | None) -> _Draft | None:
    """The draft with enough new steps to leave only goals, at the end or after a `closing` competition."""
    follower = tools.follower
    while lacking := follower.ignorance(draft.situations, closing):
        unfinished = [each for each in draft.situations if follower.wrong(each, closing).any()]
        best, most = None, 1e-9
        for situation in sorted(unfinished, key=lambda each: -len(each.targets)):
            for parameter in varying(follower.goals.space, situation.known.remaining):
                for longer in _new_steps(tools, draft, situation, parameter, closing, lacking):
                    worth = (lacking - follower.ignorance(longer.situations, closing)) / longer.steps[-1].size
                    if worth > most:
                        best, most = longer, worth
            if best:
                break
        if best is None:
            return None
        draft = best
    return draft


def _new_steps(
    tools: Tools, draft: _Draft, situation: Situation, parameter: str, closing: Stage | None, lacking: float
) -> list[_Draft]:
    """The draft with each new step about a parameter that helps, under the shortest `when`s that have any."""
    space, settings = tools.follower.goals.space, situation.known.settings
    parameters = space.parameters
    column = space.settings[situation.known.remaining, list(parameters).index(parameter)]
    values = [frozenset([parameters[parameter][value]]) for value in np.unique(column)]
    divisions = [values]
    if len(values) > 2:
        divisions += [[value, frozenset(parameters[parameter]) - value] for value in values[:MAX_DEFAULTS]]
    levels: list[list[Region]] = [[{}], [{p: own} for p, own in settings.items()]]
    if len(settings) > 1:
        levels.append([settings])
    found: list[_Draft] = []
    for whens in levels:
        for when, blocks in product(whens, divisions):
            name = f"{parameter}, with {show_region(when)}" if len(when) == 1 else parameter
            step = Step(name, when=as_written(when, parameters))
            pool = [replace(NOTHING, set=as_written({parameter: block}, parameters)) for block in blocks]
            for edited in Mender(tools, draft.situations, step, pool).mended():
                longer = _extended(tools, draft, [edited.as_new()])
                if longer and tools.follower.ignorance(longer.situations, closing) < lacking - 1e-9:
                    found.append(longer)
        if found:
            break
    return found


def _with_longer_waits(problem: Problem[Design], budget: SearchBudget) -> Design:
    """The design with those waits raised that are too short for 99.9%, if the budget allows the search."""
    design = problem.learner
    cost = TIMING_COST * len(problem.targets) * len(design.steps) ** 2
    if cost > budget.left:
        return design
    budget.charge(cost)
    timed = waiting(problem)
    if not timed.given or not timed.shortest or timed.given.success >= CONFIDENCE:
        return design
    return design.waiting(
        {name: wait for name, wait in timed.shortest.waits.items() if wait > timed.given.waits[name]}
    )


def _difference(old: str, new: str, path: Path) -> str:
    """The changes from one text of a file to another, as a unified diff."""
    return "\n".join(
        unified_diff(old.splitlines(), new.splitlines(), path.name, "repaired", lineterm="", n=4)
    )
