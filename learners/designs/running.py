"""The learner that follows a design on a real stream (Definitions 3.2.7 and 3.2.8)."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from learnability.learners.designs.stages import Case, Knowledge, Rule, Stage
from learnability.learners.runs import Step
from learnability.spaces.bits import Indices
from learnability.spaces.space import Space

Choose: TypeAlias = Callable[[Sequence[Rule]], Rule]  # picks among the branches that are due together


def follow(space: Space, stages: Iterable[Stage], forms: Iterator[str], choose: Choose) -> Iterator[Step]:
    """Run a design's stages on some forms, until the stages, the forms or the grammars run out."""
    known = Knowledge({}, np.arange(len(space)))
    yield Step(None, known.remaining, "starts with every value open")
    for stage in stages:
        if not known.takes(stage):
            continue
        if stage.compete:
            yield from compete(space, stage, known.remaining, forms)
            return
        if (case := known.case(stage)) is None:
            yield Step(None, known.remaining, f"“{stage.name}” has no meta-cue for the settings so far")
            return
        fired = yield from watch(stage, case, known.remaining, forms, choose)
        if fired is None:
            return
        form, rule = fired
        known = known.after(space, rule)
        yield Step(form, known.remaining, _event(stage, case, rule, known))
        if not len(known.remaining):
            return


def watch(
    stage: Stage, case: Case, remaining: Indices, forms: Iterator[str], choose: Choose
) -> Generator[Step, None, tuple[str | None, Rule] | None]:
    """Listen until a branch is due. Returns it with the last form heard, or None if the forms run out."""
    if not case.cues:
        return None, case.rules[0]
    listeners = [rule.cue.listener() if rule.cue else None for rule in case.rules]
    showings = Counter[Rule]()
    for heard, form in enumerate(forms, 1):
        pairs = zip(case.rules, listeners, strict=True)
        showings.update(rule for rule, hears in pairs if hears and hears(form))
        shown = {rule for rule, times in showings.items() if times >= rule.at_least}
        due = [rule for rule in case.rules if rule.kind == "seen" and rule in shown]
        if heard == stage.wait:
            due += [rule for rule in case.rules if rule.kind == "unseen" and rule not in shown]
            due = due or [rule for rule in case.rules if rule.kind == "otherwise"]
        if due:
            return form, choose(due)
        yield Step(form, remaining)
    return None


def compete(space: Space, stage: Stage, remaining: Indices, forms: Iterator[str]) -> Iterator[Step]:
    """Drop each grammar that fails on an input, until one language is left or the wait is over."""
    yield Step(None, remaining, f"“{stage.name}”: starts a competition among {len(remaining):,}")
    for _ in range(stage.wait):
        languages = set(space.language_of[remaining].tolist())
        if len(languages) < 2 or (form := next(forms, None)) is None:
            return
        before = len(remaining)
        remaining = remaining[space.parsers(form)[remaining]]
        event = f"“{stage.name}”: drops {before - len(remaining):,}, leaving {len(remaining):,}"
        yield Step(form, remaining, event if len(remaining) < before else "")


def _event(stage: Stage, case: Case, rule: Rule, known: Knowledge) -> str:
    """Say in words why a branch fires, and what it does."""
    if rule.cue:
        grounds = f"{rule.grounds}, so "
    else:
        grounds = "no other branch fires within the wait, so " if case.cues else ""
    clash = ", against an earlier setting" if known.contradictory else ""
    return f"at “{stage.name}”, {grounds}{rule.effect}{clash}"
