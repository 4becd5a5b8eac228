"""What goes wrong at a design's failing step, and what its author can try."""

from learnability.learners.designs.cues import FormCue
from learnability.learners.designs.stages import Case, Rule, varying
from learnability.spaces.grammars import label
from learnability.spaces.patterns import Pattern
from learnability.verify.families.designs.paths import Failure, Paths

TOOLS = (
    "`learnability triggers` lists the cues and defaults that each value allows, "
    "and `learnability synthesize cues --from DESIGN` looks for a repair."
)


def advice(paths: Paths, target: int, failure: Failure) -> tuple[str, str]:
    """A sentence that says what goes wrong for this target, and one that says what to try."""
    node, space = failure.node, paths.goals.space
    name = label(space.grammar(target))
    if node.stage is None:
        unset = ", ".join(varying(space, node.known.remaining))
        return f"For {name}, no step sets {unset}.", "Add a step for what is still open."
    if node.stage.compete:
        return (
            f"A grammar that is left generates all that is heard from {name}, so no input can remove it.",
            "Add an earlier step that waits for one of its further forms, and otherwise rules it out.",
        )
    if node.case is None:
        return (
            f"For {name}, no case of its meta-cues fits the earlier settings.",
            "Add a case, or give the step a `when` that skips it there.",
        )
    if failure.rule is None:
        return (
            f"For {name}, none of its branches can fire.{_unmatched(paths, node.case)}",
            "Add a cue that this language has, or a branch with `otherwise = true`.",
        )
    return _wrong_branch(
        paths, target, node.case, failure.rule, node.children[failure.rule].known.contradictory
    )


def _wrong_branch(paths: Paths, target: int, case: Case, rule: Rule, contradicts: bool) -> tuple[str, str]:
    name = label(paths.goals.space.grammar(target))
    branch = f"Branch {case.rules.index(rule) + 1} {rule.effect}"
    if contradicts:
        return (
            f"{branch}, against an earlier setting, for {name}.",
            "Give the step a `when` that skips it once that setting is made.",
        )
    if rule.kind == "seen" and rule.cue:
        forms = "” and “".join(paths.occurrence.witness(rule.cue, target))
        return (
            f"{branch}, but its cue also occurs in {name}, which has “{forms}”.",
            "Narrow the cue, or make it depend on an earlier step that sets what gives rise to such forms.",
        )
    return (
        f"{branch} when it hears no cue, but that is wrong for {name}, in which the cue never occurs."
        + _unmatched(paths, case),
        "Add a cue that this language has, or make its value the default.",
    )


def _unmatched(paths: Paths, case: Case) -> str:
    """Further sentences on a cue of this step that no form of the whole space shows, if it has one."""
    for cue in case.cues:
        if not isinstance(cue, FormCue) or cue.negated or paths.occurrence.forms(cue).any():
            continue
        for part in cue.wanted:
            if isinstance(part, Pattern) and not part.mask(paths.goals.space).any():
                return (
                    f" No form of any language matches “{part.text}”. "
                    "A pattern must match a whole form, so write .* for the rest of it."
                )
        if len(cue.wanted) > 1:
            return (
                f" No form of any language meets {cue.text} at once. For either of two patterns, write A | B."
            )
    return ""
