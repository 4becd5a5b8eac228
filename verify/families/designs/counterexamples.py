"""Turns a failing path into inputs, replays them on the running learner, and explains the failure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from learnability.learners.designs.cues import FormCue
from learnability.learners.designs.running import follow
from learnability.learners.designs.stages import Case, Knowledge, Rule, Stage, varying
from learnability.spaces.bits import Indices
from learnability.spaces.errors import Disagreement
from learnability.spaces.grammars import show
from learnability.spaces.space import Space
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.families.designs.occurrence import CueOccurrence
from learnability.verify.families.designs.paths import Failure, Paths


@dataclass(frozen=True)
class StepInputs:
    """The inputs that one step hears, and the branch that they fire, if any."""

    stage: Stage
    forms: list[str]
    rule: Rule | None

    @property
    def ends_on_cue(self) -> bool:
        """Whether the step ends because a cue is seen, and not because its wait is over."""
        return self.rule is not None and self.rule.kind == "seen"


def counterexample(paths: Paths, target: int, failure: Failure) -> Counterexample:
    """A run of the real learner with this failure. To conclude absence, it hears all that it can."""
    space = paths.goals.space
    script = list(_script(paths, target, failure.route(target)))
    events, ends = _replay(space, paths.stages, script)
    goals = space.goals(target, paths.goals.accept_supersets)
    if len(ends) and goals[ends].all():
        raise Disagreement(f"the running design learns {show(space.grammar(target))} on its counterexample.")
    form, difference = _difference(space, target, ends[~goals[ends]])
    reason = f"{_cause(paths, target, failure)} {difference}"
    left = [space.grammar(grammar) for grammar in ends]
    return Counterexample(space.grammar(target), events, left, reason, form, step=failure.step)


def _script(paths: Paths, target: int, route: Sequence[Rule]) -> Iterator[StepInputs]:
    """The inputs for each step of a run that follows the route, and after it the first enabled branch."""
    space, occurrence = paths.goals.space, paths.occurrence
    known = Knowledge({}, np.arange(len(space)))
    for stage in paths.stages:
        if not (len(known.remaining) and known.takes(stage)):
            continue
        case = known.case(stage)
        enabled = [rule for rule, mask in occurrence.enabled(case).items() if mask[target]] if case else []
        if not (case and enabled):
            forms = space.heard_forms(target)
            heard = _refuting(occurrence, case, forms) if case else forms
            yield StepInputs(stage, [space.forms[f] for f in heard], None)
            return
        rule = next((rule for rule in enabled if rule in route), enabled[0])
        yield StepInputs(stage, [space.forms[f] for f in _inputs(occurrence, case, rule, target)], rule)
        known = known.after(space, rule)


def _inputs(occurrence: CueOccurrence, case: Case, rule: Rule, target: int) -> Indices:
    """Forms of the target on which this branch is due, and if possible no other."""
    forms = quiet = occurrence.space.heard_forms(target)
    for rival in case.rules:
        if rival is not rule and rival.kind == "seen" and isinstance(rival.cue, FormCue):
            quiet = quiet[~occurrence.forms(rival.cue)[quiet]]
    if rule.cue and rule.kind == "seen":
        if case.quicker_than(rule) and not len(occurrence.showing(rule.cue, quiet)):
            winning = occurrence.winning_forms(case, rule, target)
            return forms[:0] if winning is None else winning
        ordered = np.concatenate([quiet, forms])
        return np.tile(ordered[occurrence.showing(rule.cue, ordered)], rule.at_least)
    if not case.cues:
        return forms[:0]
    return _refuting(occurrence, case, quiet if len(quiet) else forms[:1])


def _refuting(occurrence: CueOccurrence, case: Case, forms: Indices) -> Indices:
    """These forms, with enough repeats to refute each `unseen` branch whose cue they show."""
    repeats = [
        np.tile(forms[occurrence.showing(rule.cue, forms)], rule.at_least - 1)
        for rule in case.rules
        if rule.cue and rule.kind == "unseen" and rule.at_least > 1
    ]
    return np.concatenate([forms, *repeats])


def _replay(
    space: Space, stages: Sequence[Stage], script: Sequence[StepInputs]
) -> tuple[list[Event], Indices]:
    """Run the real learner on the script, and return what happens and the grammars that are left.

    Each wait is over with its step's last input, unless the step is to end on a cue before that.
    """
    waits = {part.stage: len(part.forms) + (1 if part.ends_on_cue else 0) for part in script}
    timed = [replace(stage, wait=waits.get(stage, stage.wait)) for stage in stages]
    position = 0  # of the part of the script that the learner is hearing

    def forms() -> Iterator[str]:
        nonlocal position
        for number, part in enumerate(script):
            position = number
            yield from part.forms

    def choose(due: Sequence[Rule]) -> Rule:
        part = script[position]
        if part.rule is None or part.rule not in due:
            raise Disagreement(f"the running design leaves its counterexample at “{part.stage.name}”.")
        return part.rule

    steps = follow(space, timed, forms(), choose)
    ends, events = next(steps).holds, []
    for step in steps:
        ends = step.holds
        if step.form and (part := script[position]).ends_on_cue:
            counts = part.rule is not None and part.rule.at_least > 1
            events.append(
                Event(step.form, step.event or ("counts it" if counts else "keeps it for comparison"))
            )
        elif step.event:
            events.append(Event(step.form if script[position].stage.compete else None, step.event))
    return events, ends


def _cause(paths: Paths, target: int, failure: Failure) -> str:
    """Say in words what goes wrong at the failing step."""
    node, rule, space = failure.node, failure.rule, paths.goals.space
    if node.stage is None:
        unset = varying(space, node.known.remaining)
        return f"The steps run out with {', '.join(unset)} still open."
    if node.stage.compete:
        rival = "a grammar that generates all that is heard" if space.has_gaps else "a superset of the target"
        return f"The competition at “{failure.step}” cannot remove {rival}."
    if node.case is None:
        return f"The run ends at “{failure.step}”, whose meta-cues have no case for the settings so far."
    if rule is None:
        return f"The run is stuck at “{failure.step}”: for this target, none of its branches can fire."
    cause = f"The step “{failure.step}” goes wrong: it {rule.effect}, "
    if node.children[rule].known.contradictory:
        cause += "against an earlier setting."
    else:
        cause += "and then no grammar with the target's language remains."
    if rule.kind == "seen" and rule.at_least > 1:
        cause += " A cue that occurs at all meets its threshold once the wait is long enough."
    rivals = [r for r, mask in paths.occurrence.enabled(node.case).items() if mask[target] and r is not rule]
    if rivals:
        cause += f" The branch {rivals[0].condition} races with it, and may lose."
    return cause


def _difference(space: Space, target: int, wrong: Indices) -> tuple[str | None, str]:
    """A form that tells the target from a wrong grammar that remains, and a sentence about it."""
    if not len(wrong):
        return None, "No legal grammar is left."
    name = show(space.grammar(wrong[0]))
    in_target, in_wrong = space.generates(target), space.generates(wrong[0])
    missing, extra = in_target & ~in_wrong, in_wrong & ~in_target
    if missing.any():
        form = space.forms[space.class_form[missing.argmax()]]
        return form, f"The target has “{form}”, which {name} does not generate."
    form = space.forms[space.class_form[extra.argmax()]]
    return form, f"{name} generates “{form}”, which the target does not have."
