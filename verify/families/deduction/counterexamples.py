"""Explains where a deductive learner stalls and why, with a run that shows it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from learnability.learners.deductive import Deductive
from learnability.learners.observers import Observer
from learnability.learners.parse_observer import ParseObserver
from learnability.spaces.bits import Mask
from learnability.spaces.cubes import ValueSet, as_set
from learnability.spaces.errors import Disagreement
from learnability.spaces.grammars import Grammar, show
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Event, Report
from learnability.verify.core.tables import Table
from learnability.verify.core.text import count
from learnability.verify.families.deduction.fixed_point import Limit, traps

# The causes of a stall.
SUBSET = "a subset"
UNNATURAL = "equivalents that are no natural class"
GAP = "a gap in what is heard"
AMBIGUITY = "plain ambiguity"


@dataclass(frozen=True)
class Stall:
    """A subspace in which the learner stalls, for the same causes, on some targets that it does not learn."""

    subspace: dict[str, str]  # the parameters that have lost a value, with what is left of each
    grammars: int
    causes: list[str]
    targets: list[Grammar]


@dataclass(frozen=True)
class Stalls(Report):
    """The report on a deductive learner that fails: every subspace in which it stalls."""

    stalls: list[Stall]

    def contents(self) -> Iterator[Table]:
        rows = [
            (show(s.subspace) or "nothing", s.grammars, len(s.targets), "; ".join(s.causes))
            for s in self.stalls
        ]
        yield Table("stalls", ["Stalls having set", "Grammars left", "Targets", "Why"], rows, shown=12)


def _natural_class(observer: Observer, grammars: Mask) -> Mask:
    """The smallest natural class that holds these grammars: all that use only values that they have."""
    return observer.cubes.mask(observer.cubes.hull(as_set(grammars)))


def causes(problem: Problem[Deductive], target: int, values: ValueSet) -> dict[str, Mask]:
    """The reasons why the learner stalls with grammars that are no goals, each with the grammars it keeps.

    No form of the target tells against a superset, nor against a value that some goal has. No form that
    is heard tells against a grammar that lacks only unheard ones. Any other grammar remains only because
    the forms are ambiguous.
    """
    observer, goals = problem.learner.observer(problem.space), problem.goals(target)
    supersets, consistent = problem.space.supersets(target), problem.space.consistent(target)
    found = {
        SUBSET: supersets & ~goals,
        UNNATURAL: _natural_class(observer, goals) & ~goals,
        GAP: consistent & ~supersets,
        AMBIGUITY: observer.cubes.mask(values) & ~_natural_class(observer, consistent),
    }
    return {cause: grammars for cause, grammars in found.items() if grammars.any()}


def report(problem: Problem[Deductive], failures: list[tuple[list[int], Limit]]) -> Stalls:
    """Group the failing languages, each given by its targets, by where and why the learner stalls."""
    cubes = problem.learner.observer(problem.space).cubes
    by_stall: dict[tuple[ValueSet, tuple[str, ...]], list[int]] = {}
    for group, end in failures:
        why = tuple(causes(problem, group[0], end.values))
        by_stall.setdefault((end.values, why), []).extend(group)
    stalls = []
    for (values, why), group in by_stall.items():
        targets = [problem.space.grammar(target) for target in group]
        stalls.append(Stall(cubes.fixed(values), cubes.grammars(values).bit_count(), list(why), targets))
    return Stalls(stalls)


def counterexample(problem: Problem[Deductive], target: int, end: Limit) -> Counterexample:
    """A failing run of the real learner, checked by then playing it all that can be heard."""
    space, learner = problem.space, problem.learner
    observer = learner.observer(space)
    examples = observer.examples(target)
    forms = [examples[kind] for kind, _ in end.drops for _ in range(learner.threshold)]
    language = space.heard_witnesses(target)
    if voting := learner.stalled == "gibson":
        forms += language[:1] * learner.patience + [examples[kind] for kind in end.votes]
    runner = learner if voting else replace(learner, stalled=None, wait=None)
    steps = list(runner.run(space, forms + language, rng=np.random.default_rng(0)))[1:]
    heard, after = steps[: -len(language)], steps[-len(language) :]
    holds = steps[-1].holds
    stalled = voting or np.array_equal(holds, np.flatnonzero(observer.cubes.mask(end.values)))
    if not stalled or any(step.event for step in after) or problem.goals(target)[holds].all():
        raise Disagreement(f"{learner.name} does not fail on {show(space.grammar(target))} when it is run.")
    reason, form = _reason(problem, target, end.values)
    reason += _ending(problem, target, np.isin(np.arange(len(space)), holds))
    run = [Event(step.form, step.event) for step in heard if step.event]
    return Counterexample(space.grammar(target), run, [space.grammar(g) for g in holds], reason, form)


def _reason(problem: Problem[Deductive], target: int, values: ValueSet) -> tuple[str, str]:
    """The stall in words, and the form that shows its first cause."""
    space, observer = problem.space, problem.learner.observer(problem.space)
    fixed = show(observer.cubes.fixed(values))
    where = f"in the subspace {fixed}" if fixed else "before it drops any value"
    sentences = [f"It stalls {where}."]
    forms = []
    for cause, grammars in causes(problem, target, values).items():
        other = int(grammars.argmax())
        in_target, in_other = space.generates(target), space.generates(other)
        verb, classes = "lacks", in_target & ~in_other
        if not classes.any():
            verb, classes = "also generates", in_other & ~in_target
        if (errors := classes & space.heard(target)).any():
            classes = errors
        form = space.forms[space.heard_examples(target)[classes.argmax()]]
        differs = f"{show(space.grammar(other))}, which {verb} “{form}”"
        forms.append(form)
        if cause == SUBSET:
            sentences.append(f"The target is a subset of {differs}, so no input tells against that grammar.")
        elif cause == GAP:
            sentences.append(f"Every form that is heard is generated by {differs}.")
        elif cause == UNNATURAL:
            goals = "goals" if problem.accept_supersets else "weak equivalents"
            sentences.append(
                f"The target's {goals} are no natural class: the smallest one with them also has {differs}."
            )
        else:
            sentences.append(f"Plain ambiguity keeps {differs}: {_ambiguity(observer, values, form)}.")
    return " ".join(sentences), forms[0]


def _ambiguity(observer: Observer, values: ValueSet, form: str) -> str:
    """Say in words why an ambiguous form drops none of the open values."""
    if not isinstance(observer, ParseObserver):
        return "for each open value, some remaining grammar with that value generates the form"
    allowed = observer.cubes.everything if observer.rule == "upfs" else values
    parses, kept = observer.diagram.summary(observer.parses[observer.kind(form) or 0], allowed)
    if kept & values == values:
        return f"that form has {count(parses, 'parse')}, and no open value is contradicted by all of them"
    return f"that form has {count(parses, 'parse')}, and the learner needs there to be just one"


def _ending(problem: Problem[Deductive], target: int, holds: Mask) -> str:
    """A sentence on why the learner's rule for stalling fails too. Empty if it has no such rule."""
    space, wrong = problem.space, holds & ~problem.goals(target)
    if problem.learner.stalled == "arbitrary":
        return f" An arbitrary choice is wrong {wrong.sum():,} times in {holds.sum():,}."
    if problem.learner.stalled == "gibson":
        return f" After these votes it is left with {show(space.grammar(wrong.argmax()))}, which is no goal."
    if problem.learner.stalled == "walk":
        trap = show(space.grammar(traps(problem, target, holds).argmax()))
        return f" A walk that starts from {trap} never reaches a goal."
    return ""
