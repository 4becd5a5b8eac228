"""One run, step by step."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Unpack

import numpy as np

from learnability.learners.catalog import DesignLike, LearnerLike, load_learner
from learnability.learners.options import LearnerOptions, Probability
from learnability.learners.search import probability
from learnability.spaces.arguments import command
from learnability.spaces.catalog import SpaceLike, load_space
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.grammars import Grammar, Selection, alternatives, in_full, label, show, tidy
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.commands.hearing import Hearing, Weights
from learnability.verify.core.results import OPTIONAL, Report, Result
from learnability.verify.core.tables import Part, Table, Value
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
    heard: str | None = field(default=None, metadata=OPTIONAL)  # any gaps, weights and noise, in words
    corpus: Report | None = field(default=None, metadata=OPTIONAL)  # how much of one the target does not hear

    def contents(self) -> Iterator[Part]:
        lines = [f"Learner: {self.learner}", f"Target: {in_full(self.target)}"]
        if self.heard:
            lines.append(f"Heard: {self.heard}")
        if self.corpus:
            lines.append(str(self.corpus))
        for eventful, group in groupby(self.steps, lambda step: bool(step.event)):
            steps = list(group)
            for step in steps if eventful else steps[:5]:
                heard = f"“{step.form}”: " if step.form else ""
                lines.append(f"{step.input:6}  {heard}{step.event or 'no change'}")
            if not eventful and len(steps) > 5:
                lines.append(f"{'…':>6}  no change for {count(len(steps) - 5, 'more input')}")
        yield "\n".join([*lines, self._ending()])

    @property
    def headline(self) -> str:
        return (
            f"{self.learner} runs once on {label(self.target)}, for {count(self.steps[-1].input, 'input')}."
        )

    def appendices(self) -> Iterator[Table]:
        rows: list[list[Value]] = [
            [step.input, step.form, step.event, step.grammar, step.grammars, step.on_goal]
            for step in self.steps
        ]
        columns = ["input", "form", "event", "grammar", "grammars held", "on a goal"]
        yield Table("steps", columns, rows, title="The steps")

    def _ending(self) -> str:
        """What the learner holds at the end, and what that means."""
        last = self.steps[-1]
        held = in_full(last.grammar) if last.grammar else count(last.grammars, "grammar")
        outcome = OUTCOMES["safe" if last.on_goal else "learning"]
        if isinstance(last, JudgedMoment):
            outcome = OUTCOMES[last.standing]
        return f"After {count(last.input, 'input')} it holds {held}. {outcome}."


@command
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
    unheard: str | Sequence[str] | None = None,
    weights: Weights | None = None,
    missing_weight: float | None = None,
    noise: Probability | None = None,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
    **options: Unpack[LearnerOptions],
) -> Trace:
    """Run a learner on the given forms, or on random forms of the target until it has settled on goals.

    With `noise` it never settles, and the run goes on to its last input.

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
    chosen, share = listed.index(target), probability(noise or 0, "noise")
    limits = len(listed.scope)
    listed, corpus = Hearing(unheard, weights, missing_weight, encoding=encoding).applied(listed, target)
    heard_as = list(listed.scope[limits:])
    texts = [forms] if isinstance(forms, str) else list(forms)
    is_table = isinstance(forms, Mapping) or hasattr(forms, "columns")  # whose items are keys or headings
    if is_table or not all(isinstance(text, str) for text in texts):
        raise InputError("give the forms as a list of strings, in the order in which they are heard.")
    given = list(map(tidy, texts))
    if share and not given:
        heard_as.append(f"{float(share):g} of the inputs are noise")
    if not given:
        listed.require_complete("unless --form gives the inputs, trace draws forms by their chances")
    for form in given:
        _require_possible(listed, chosen, form, noisy=share > 0)
    goals, (speaker, hearer) = listed.goals(chosen, accept_supersets), np.random.default_rng(seed).spawn(2)
    steps, heard = list[Moment](), 0
    analysis = analysis_of(runner)
    judge = analysis.standing(listed, chosen, accept_supersets, noisy=share > 0)
    stops = (analysis.stays_on_goals or judge is not None) and not (given or share)
    stream_heard = given or islice(Speech.of(listed, chosen, share).stream(speaker), inputs)
    for step in analysis.run(
        listed, stream_heard, rng=hearer, target=chosen, accept_supersets=accept_supersets
    ):
        heard += step.form is not None
        grammar = listed.grammar(step.holds[0]) if len(step.holds) == 1 else None
        facts = (heard, step.form, step.event, grammar, len(step.holds))
        if judge is None:
            steps.append(Moment(*facts, bool(len(step.holds) and goals[step.holds].all())))
        elif share:  # noise can still save a doomed learner, or mislead a safe one
            steps.append(Moment(*facts, judge(step) == "safe"))
        else:
            standing = judge(step)
            steps.append(JudgedMoment(*facts, standing == "safe", standing))
        if steps[-1].on_goal and stops:
            break
    return Trace(runner.name, listed.grammar(chosen), steps, "; ".join(heard_as) or None, corpus)


def _require_possible(space: Space, target: int, form: str, noisy: bool) -> None:
    """Refuse a given input that the learner could not hear. Noise can be any grammar's form."""
    parsers = space.parsers(form)
    if not (parsers.any() if noisy else parsers[target]):
        raise unknown_name("form of the target", form, space.witnesses(target))
    if not space.is_heard(target, form) and (parsers[target] or any(t.matches(form) for t in space.unheard)):
        raise InputError(f"“{form}” is never heard here, so it cannot be an input. Give another form.")
