"""One run, step by step."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Unpack

import numpy as np

from learnability.learners.catalog import DesignLike, LearnerLike, load_learner
from learnability.learners.options import LearnerOptions
from learnability.spaces.catalog import SpaceLike, load_space
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.grammars import Grammar, Selection, alternatives, show, tidy
from learnability.spaces.speech import Speech
from learnability.verify.core.results import Result
from learnability.verify.core.text import count
from learnability.verify.families.analysis import Standing
from learnability.verify.families.registry import analysis_of

MAX_INPUTS = 1_000_000
OUTCOMES: dict[Standing, str] = {
    "safe": "It has reached a goal",
    "learning": "It has not reached a goal",
    "right": "That is right, but it may still go wrong",
    "doomed": "It is doomed: it can no longer settle on a goal",
}


@dataclass(frozen=True)
class Moment:
    """One step of a run."""

    input: int  # how many inputs have been heard
    form: str | None
    event: str
    grammar: Grammar | None  # the grammar held, if it is just one
    grammars: int  # how many are held
    on_goal: bool


@dataclass(frozen=True)
class JudgedMoment(Moment):
    """One step of a learner whose states are known. It is `on_goal` only in a safe state."""

    standing: Standing


@dataclass(frozen=True)
class Trace(Result):
    """A run. One run proves nothing, so the exit code is 0 however it ends."""

    learner: str
    target: Grammar
    steps: list[Moment]

    def __str__(self) -> str:
        lines = [f"Learner: {self.learner}", f"Target: {show(self.target)}"]
        for eventful, group in groupby(self.steps, lambda step: bool(step.event)):
            steps = list(group)
            for step in steps if eventful else steps[:5]:
                heard = f"“{step.form}”: " if step.form else ""
                lines.append(f"{step.input:6}  {heard}{step.event or 'no change'}")
            if not eventful and len(steps) > 5:
                lines.append(f"{'…':>6}  no change for {count(len(steps) - 5, 'more input')}")
        last = self.steps[-1]
        held = show(last.grammar) if last.grammar else count(last.grammars, "grammar")
        outcome = OUTCOMES["safe" if last.on_goal else "learning"]
        if isinstance(last, JudgedMoment):
            outcome = OUTCOMES[last.standing]
        return "\n".join([*lines, f"After {count(last.input, 'input')} it holds {held}. {outcome}."])


def trace(
    space: SpaceLike,
    learner: LearnerLike | None = None,
    *,
    design: DesignLike | None = None,
    target: Selection,
    forms: Sequence[str] = (),
    inputs: int = 1000,
    seed: int = 0,
    accept_supersets: bool = False,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
    **options: Unpack[LearnerOptions],
) -> Trace:
    """Run a learner on the given forms, or on random forms of the target until it has settled on goals.

    >>> run = trace("gibson-wexler", "olfo", target="spec=first,comp=final,v2=no", forms=["Adv S V O"])
    >>> run.steps[-1].event
    'sets spec=first, sets comp=final, sets v2=no'
    """
    runner = load_learner(learner, design, encoding=encoding, **options)
    listed = load_space(space, encoding=encoding, format=format, parameters=parameters)
    if not alternatives(target):
        example = shlex.quote(show(listed.grammar(0)))
        raise InputError(f"a run needs a target. Add, for example, --target {example}.")
    if seed < 0 or not 0 <= inputs <= MAX_INPUTS:
        raise InputError(f"the seed cannot be negative, and the inputs must number 0 to {MAX_INPUTS:,}.")
    chosen = listed.index(target)
    given = [tidy(form) for form in ([forms] if isinstance(forms, str) else forms)]
    if not given:
        listed.require_complete("unless --form gives the inputs, trace draws forms by their chances")
    for form in given:
        if not listed.parsers(form)[chosen]:
            raise unknown_name("form of the target", form, listed.witnesses(chosen))
    goals, (speaker, hearer) = listed.goals(chosen, accept_supersets), np.random.default_rng(seed).spawn(2)
    steps, heard = list[Moment](), 0
    analysis = analysis_of(runner)
    judge = analysis.standing(listed, chosen, accept_supersets)
    stops = (analysis.stays_on_goals or judge is not None) and not given
    stream_heard = given or islice(Speech.of(listed, chosen).stream(speaker), inputs)
    for step in analysis.run(
        listed, stream_heard, rng=hearer, target=chosen, accept_supersets=accept_supersets
    ):
        heard += step.form is not None
        grammar = listed.grammar(step.holds[0]) if len(step.holds) == 1 else None
        facts = (heard, step.form, step.event, grammar, len(step.holds))
        if judge is None:
            steps.append(Moment(*facts, bool(len(step.holds) and goals[step.holds].all())))
        else:
            standing = judge(step)
            steps.append(JudgedMoment(*facts, standing == "safe", standing))
        if steps[-1].on_goal and stops:
            break
    return Trace(runner.name, listed.grammar(chosen), steps)
