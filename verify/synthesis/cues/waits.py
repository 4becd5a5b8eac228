"""Choosing waits that give a synthesized design 99.9% success on every target, in few inputs.

A run of a proved design goes wrong only by a *miss*: for a whole wait it hears no form that would have shown
a cue, or dropped a rival. The chances of a target's misses add up to a bound on its failure. Each wait starts
at the least that its own misses allow. Then, while some target's bound is too high, the wait grows that
lowers it most for each input that it adds to the mean.
"""

from collections.abc import Iterator
from math import log

import numpy as np

from learnability.learners.designs import Design
from learnability.learners.designs.checking import LONGEST_WAIT
from learnability.learners.designs.cues import FormCue
from learnability.learners.designs.stages import Case, Stage
from learnability.spaces.bits import Floats, Indices
from learnability.verify.core.problem import Problem
from learnability.verify.families.designs.paths import Node, Paths, explore
from learnability.verify.families.designs.waits import CONFIDENCE
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT, SearchBudget
from learnability.verify.synthesis.cues.frequencies import Frequencies, log_missed

ALLOWED = (1 - CONFIDENCE) * (1 - 1e-6)  # the chance of failure, with room for rounding
GROWTH, HURRIED_GROWTH = 1.01, 1.2  # of a wait at a time; the latter once the budget is spent


def with_waits(problem: Problem[Design], frequencies: Frequencies, budget: SearchBudget) -> Design:
    """The design with a wait for each step that concludes absence. Its cues must be over single forms."""
    design = problem.learner
    paths = explore(problem.space, design, frequencies.targets, problem.accept_supersets)
    nodes: dict[Stage | None, list[Node]] = {}
    for node in paths.nodes:
        nodes.setdefault(node.stage, []).append(node)
    stages = [stage for stage in paths.stages if stage.conjectures]
    waiting = np.full(len(stages), 1e-9)  # the share of the targets that sit out each wait
    misses = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
    for number, stage in enumerate(stages):
        if not (here := nodes.get(stage)):
            continue
        targets = np.unique(np.concatenate([node.targets for node in here]))
        rows = frequencies.targets.searchsorted(targets)
        if stage.compete:
            waiting[number] += frequencies.shares[rows].sum()
            found = _surviving_rivals(paths, frequencies, here)
        else:
            enabled = paths.occurrence.enabled(stage.cases[0])
            seen = [mask[targets] for rule, mask in enabled.items() if rule.kind == "seen"]
            waiting[number] += frequencies.shares[rows] @ ~np.any([rows < 0, *seen], axis=0)
            found = _missed_cues(paths, frequencies, stage.cases[0], rows)
        misses += [(own, np.full(len(own), number), log_missed(rates)) for own, rates in found]
    row, step, logs = map(np.concatenate, zip(*misses, strict=True))
    waits = _shortest(row, step, logs, waiting, budget)
    return design.waiting({stage.name: int(wait) for stage, wait in zip(stages, waits, strict=True)})


def _missed_cues(
    paths: Paths, frequencies: Frequencies, case: Case, rows: Indices
) -> Iterator[tuple[Indices, Floats]]:
    """For each branch that fires on absence: the rows that it can mislead, and the rates that prevent it."""
    occurrence, targets = paths.occurrence, frequencies.targets[rows]
    enabled = {rule: mask[targets] for rule, mask in occurrence.enabled(case).items()}
    for rule in case.rules:
        if rule.kind == "seen":
            continue
        safe = [mask for other, mask in enabled.items() if other.keeps == rule.keeps]
        cues = [rule.cue]
        if rule.kind == "otherwise":  # it is never due while an `unseen` branch is
            safe += [mask for other, mask in enabled.items() if other.kind == "unseen"]
            cues = [other.cue for other in case.rules if other.kind == "seen"]
        if len(misled := rows[~np.any(safe, axis=0)]):
            shows = np.any([occurrence.forms(cue) for cue in cues if isinstance(cue, FormCue)], axis=0)
            yield misled, frequencies.forms[misled] @ shows.astype(float)


def _surviving_rivals(
    paths: Paths, frequencies: Frequencies, nodes: list[Node]
) -> Iterator[tuple[Indices, Floats]]:
    """For the targets that enter a competition: a row for each wrong rival, and the rate that drops it."""
    space = frequencies.space
    for node in nodes:
        rivals = space.language_grammar[np.unique(space.language_of[node.known.remaining])]
        rows = frequencies.targets.searchsorted(node.targets)
        rates = frequencies.classes[rows] @ (~space.generates(rivals)).T.astype(float)
        wrong = np.nonzero(
            rates > 0
        )  # a rival that generates every form is a goal, since the design is proved
        yield rows[wrong[0]], rates[wrong]


def _shortest(row: Indices, step: Indices, logs: Floats, waiting: Floats, budget: SearchBudget) -> Floats:
    """Short waits that keep each row's bound low enough. `logs` has each miss's log chance for one input."""
    waits = np.ones(len(waiting))
    np.maximum.at(waits, step, np.minimum(np.ceil(log(ALLOWED) / logs), LONGEST_WAIT))
    while len(row):
        budget.charge(0.000_05 + len(row) / WORDS_PER_UNIT)
        chances = np.exp(waits[step] * logs) * (waits[step] < LONGEST_WAIT)
        bounds = np.bincount(row, chances)
        if bounds.max() <= ALLOWED:
            break
        own = row == bounds.argmax()
        best = (np.bincount(step[own], -logs[own] * chances[own], len(waits)) / waiting).argmax()
        growth = GROWTH if budget.left > 0 else HURRIED_GROWTH
        waits[best] = min(np.ceil(waits[best] * growth), LONGEST_WAIT)
    return waits
