"""Which unheard forms would have freed a learner that is refuted on a space with gaps.

Nothing here knows a family. It puts forms back, and asks the family for its verdict again. So each statement
that it makes is itself a verdict, even for a learner that more data can mislead.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.gaps import FormSet, without_gaps
from learnability.spaces.space import Space
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Counterexample, Proof, TargetVerdict
from learnability.verify.core.text import count
from learnability.verify.families.registry import analysis_of

MAX_NAMED = 4  # forms that are searched for, and named
MAX_TRIED_ALONE = 24

Forms = tuple[str, ...]


@dataclass(frozen=True)
class GapCounterexample(Counterexample):
    """A run that fails where some forms are unheard. Hearing all of `freed_by` would have prevented it."""

    freed_by: Forms = ()  # empty if it fails even when every form is heard, or if that is unknown


def explained(problem: Problem[Learner], proof: Proof) -> Proof:
    """The proof, with a counterexample that says what the gaps have to do with it, if there are any.

    A target that fails only because of the gaps is shown in preference to one that fails anyway.
    """
    if proof.counterexample is None or not problem.space.has_gaps:
        return proof
    failing = problem.targets[[verdict.learnable is False for verdict in proof.targets]]
    quiet = replace(problem, targets=failing, solver=replace(problem.solver, saved=None), certificate=None)
    analysis = analysis_of(problem.learner)
    whole = analysis.prove(replace(quiet, space=analysis.reduced(without_gaps(problem.space))))
    verdicts = dict(zip(failing.tolist(), whole.targets, strict=True))
    shown = problem.space.index(proof.counterexample.target)
    target = next((t for t in [shown, *verdicts] if verdicts[t].learnable), shown)
    alone = replace(quiet, targets=np.array([target]))
    stated = proof.counterexample if target == shown else analysis.prove(alone).counterexample
    assert stated is not None
    forms, sentence = _explanation(alone, stated, verdicts[target])
    stated = replace(stated, reason=f"{stated.reason} {sentence}".rstrip())
    return replace(proof, counterexample=GapCounterexample(**vars(stated), freed_by=forms))


def _explanation(
    problem: Problem[Learner], stated: Counterexample, whole: TargetVerdict
) -> tuple[Forms, str]:
    """The forms that free the learner, and a sentence on them. `whole` is the verdict without gaps."""
    space, target, analysis = problem.space, problem.targets[0], analysis_of(problem.learner)
    heard = set(space.heard_witnesses(target))
    unheard = tuple(form for form in space.witnesses(target) if form not in heard)
    gapless = without_gaps(space)
    traps = [end for end in map(space.index, stated.ends) if not problem.goals(target)[end]]

    @cache
    def verdict(restored: Forms) -> TargetVerdict:
        still_unheard = FormSet(frozenset(unheard).difference(restored))
        trial: Space = replace(gapless, unheard=(still_unheard,))
        return analysis.prove(replace(problem, space=trial)).targets[0]

    def escapes(found: TargetVerdict) -> bool:
        has_maxima = analysis.ends == "local_maxima" and found.ends is not None
        return has_maxima and bool(traps) and set(traps).isdisjoint(np.asarray(found.ends).tolist())

    if escapes(whole):
        forms = _few(unheard, lambda restored: escapes(verdict(restored)))
        then = "and it would learn the target" if verdict(forms).learnable else "though it could still fail"
        return forms, f"Hearing {_named(forms)} would have freed it, {then}."
    if whole.learnable is None:
        return (), ""
    if not whole.learnable:
        return (), "It fails on this target even when every form is heard."
    if not space.complete and analysis.compares_forms(space):  # a pair may need a form that is not listed
        return (), "If every form were heard, it would learn the target."
    forms = _few(unheard, lambda restored: bool(verdict(restored).learnable))
    return forms, f"Hearing {_named(forms)} would have freed it, and it would learn the target."


def _few(forms: Forms, suffice: Callable[[Forms], bool]) -> Forms:
    """A few forms that suffice, given that all of them do and none do not. Earlier ones are preferred.

    Bisection finds a prefix that just suffices. Its last form is kept, and the search goes on before it.
    """
    kept: Forms = ()
    rest = forms
    while rest and len(kept) < MAX_NAMED and not (kept and suffice(kept)):
        last = bisect_left(range(1, len(rest)), True, key=lambda size: suffice(rest[:size] + kept))
        kept, rest = (rest[last], *kept), rest[:last]
    if not suffice(kept):
        kept = rest + kept
    if len(kept) == 1:
        return kept
    return next(((form,) for form in forms[:MAX_TRIED_ALONE] if suffice((form,))), kept)


def _named(forms: Forms) -> str:
    """Some unheard forms in words.

    >>> _named(("V",)), _named(("V", "S V"))
    ('the unheard form “V”', 'the unheard forms “V” and “S V”')
    """
    *others, last = [f"“{form}”" for form in forms[:MAX_NAMED]]
    if not others:
        return f"the unheard form {last}"
    if len(forms) > MAX_NAMED:
        others, last = [*others, last], count(len(forms) - MAX_NAMED, "other")
    return f"the unheard forms {', '.join(others)} and {last}"
