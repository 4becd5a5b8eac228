"""A failing path as inputs, replayed on the running learner and told for a linguist."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from learnability.learners.designs.cues import FormCue
from learnability.learners.designs.occurrence import Occurrence
from learnability.learners.designs.running import follow
from learnability.learners.designs.stages import Case, Knowledge, Rule, Stage, varying
from learnability.spaces.bits import Indices
from learnability.spaces.errors import Disagreement
from learnability.spaces.grammars import show
from learnability.spaces.space import Space
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.families.designs.paths import Failure, Paths


@dataclass(frozen=True)
class Scene:
    """The inputs that one step hears, and the branch that they fire, if any."""

    stage: Stage
    forms: list[str]
    rule: Rule | None

    @property
    def observes(self) -> bool:
        """Whether it ends on a cue that is seen."""
        return self.rule is not None and self.rule.kind == "seen"


def counterexample(paths: Paths, target: int, failure: Failure) -> Counterexample:
    """The run that goes wrong there. To conclude absence, the learner hears the whole language."""
    space, scenes = paths.goals.space, list(_scenes(paths, target, failure.route(target)))
    events, ends = _replay(space, paths.stages, scenes)
    goals = space.goals(target, paths.goals.accept_supersets)
    if len(ends) and goals[ends].all():
        raise Disagreement(f"the running design learns {show(space.grammar(target))} on its counterexample.")
    form, difference = _difference(space, target, ends[~goals[ends]])
    reason = f"{_cause(paths, target, failure)} {difference}"
    return Counterexample(
        space.grammar(target), events, [space.grammar(g) for g in ends], reason, form, step=failure.step
    )


def _scenes(paths: Paths, target: int, route: Sequence[Rule]) -> Iterator[Scene]:
    """Follow the route, and after it the first branch that is enabled."""
    space, occurrence = paths.goals.space, paths.occurrence
    known = Knowledge({}, np.arange(len(space)))
    for stage in paths.stages:
        if not (len(known.remaining) and known.takes(stage)):
            continue
        case = known.case(stage)
        enabled = [rule for rule, mask in occurrence.enabled(case).items() if mask[target]] if case else []
        if not (case and enabled):
            yield Scene(stage, space.language(target), None)
            return
        rule = next((rule for rule in enabled if rule in route), enabled[0])
        yield Scene(stage, [space.forms[f] for f in _inputs(occurrence, case, rule, target)], rule)
        known = known.after(space, rule)


def _inputs(occurrence: Occurrence, case: Case, rule: Rule, target: int) -> Indices:
    """Forms of the target on which this branch is due, and if possible no other."""
    forms = quiet = occurrence.space.form_numbers(target)
    for rival in case.rules:
        if rival is not rule and rival.kind == "seen" and isinstance(rival.cue, FormCue):
            quiet = quiet[~occurrence.forms(rival.cue)[quiet]]
    if rule.cue and rule.kind == "seen":
        ordered = np.concatenate([quiet, forms])
        return ordered[occurrence.showing(rule.cue, ordered)]
    return forms[:0] if not case.cues else quiet if len(quiet) else forms[:1]


def _replay(space: Space, stages: Sequence[Stage], scenes: Sequence[Scene]) -> tuple[list[Event], Indices]:
    """Run the real learner on the scenes. Each wait lasts as long as its scene."""
    waits = {scene.stage: len(scene.forms) + scene.observes for scene in scenes}
    timed = [replace(stage, wait=waits.get(stage, stage.wait)) for stage in stages]
    playing = [scenes[0]] if scenes else []

    def forms() -> Iterator[str]:
        for playing[0] in scenes:
            yield from playing[0].forms

    def choose(due: Sequence[Rule]) -> Rule:
        if (rule := playing[0].rule) is None or rule not in due:
            raise Disagreement(f"the running design leaves its counterexample at “{playing[0].stage.name}”.")
        return rule

    steps, events = follow(space, timed, forms(), choose), []
    ends = next(steps).holds
    for step in steps:
        ends = step.holds
        if step.form and playing[0].observes:
            events.append(Event(step.form, step.event or "keeps it for comparison"))
        elif step.event:
            events.append(Event(step.form if playing[0].stage.compete else None, step.event))
    return events, ends


def _cause(paths: Paths, target: int, failure: Failure) -> str:
    node, rule, space = failure.node, failure.rule, paths.goals.space
    if node.stage is None:
        unset = varying(space, node.known.remaining)
        return f"The steps run out with {', '.join(unset)} still open."
    if node.stage.compete:
        return f"The competition at “{failure.step}” cannot remove a superset of the target."
    if node.case is None:
        return f"The run ends at “{failure.step}”, whose meta-cues have no case for the settings so far."
    if rule is None:
        return f"The run is stuck at “{failure.step}”: for this target, none of its branches can fire."
    cause = f"The step “{failure.step}” goes wrong: it {rule.effect}, "
    if node.children[rule].known.contradictory:
        cause += "against an earlier setting."
    else:
        cause += "and then no grammar with the target's language remains."
    rivals = [r for r, mask in paths.occurrence.enabled(node.case).items() if mask[target] and r is not rule]
    return cause + (f" The branch {rivals[0].condition} races with it, and may lose." if rivals else "")


def _difference(space: Space, target: int, wrong: Indices) -> tuple[str | None, str]:
    """A form that tells the target from a wrong grammar that remains, and a sentence about it."""
    if not len(wrong):
        return None, "No legal grammar is left."
    has, other = space.generates(target), space.generates(wrong[0])
    missing = bool((has & ~other).any())
    form, name = (
        space.forms[space.class_form[(has & ~other if missing else other & ~has).argmax()]],
        show(space.grammar(wrong[0])),
    )
    if missing:
        return form, f"The target has “{form}”, which {name} does not generate."
    return form, f"{name} generates “{form}”, which the target does not have."
