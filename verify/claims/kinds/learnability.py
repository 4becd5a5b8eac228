"""Claims that a learner learns every target of a space, or that it fails in a stated way."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field, model_validator

from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import show
from learnability.spaces.space import Space
from learnability.verify.claims.claim import Claim, Context, Filled, Named, Outcome
from learnability.verify.claims.learner_keys import LearnerKeys
from learnability.verify.commands.prove import prove
from learnability.verify.core.results import Proof, TargetVerdict
from learnability.verify.families.registry import analysis_of


class Ends(BaseModel):
    """The statement that, for each selected `target`, the learner can end `at` exactly these grammars."""

    model_config = Claim.model_config
    target: Named
    at: Named | Annotated[list[str], Field(max_length=0)]  # an empty list is no grammar


class Failure(BaseModel):
    """The keys that say how a refutation must go."""

    fails_on: Named | None = None  # exactly the targets that are not learned
    fails_for: Named | None = None  # some of them
    learns: int | None = Field(default=None, ge=0)  # how many targets are learned
    fails_at: Annotated[str | list[str], Filled] | None = None  # exactly the steps that first go wrong
    local_maxima: list[Ends] | None = None  # every local maximum of every target
    remaining: Annotated[list[Ends], Filled] | None = None  # a deductive learner's ends, for some targets
    reason: Annotated[str, Filled] | None = None  # words of the counterexample's reason


class Kind(Claim, Failure, LearnerKeys):
    """A claim whose verdict is that of `prove`. Its other keys are the arguments of `prove`."""

    expect: Literal["proved", "refuted"]
    space: str
    learner: str | None = None
    design: str | None = None
    target: Named | None = None
    accept_supersets: bool = False
    unheard: Named | None = None
    weights: str | None = None
    missing_weight: float | None = None
    symbolic: bool = False
    format: Literal["colag"] | None = None
    parameters: str | list[str] | None = None

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.expect == "proved" and (keys := self.model_fields_set & Failure.model_fields.keys()):
            raise ValueError(f'{min(keys)} describes a failure. Remove it, or write expect = "refuted".')
        return self

    def evaluate(self, context: Context) -> Outcome:
        """Run `prove`, and compare any refutation with what is stated of it."""
        arguments: dict[str, Any] = self.model_dump(exclude={*Claim.model_fields, *Failure.model_fields})
        means: dict[str, Any] = {
            "budget": context.budget,
            "evidence": context.evidence,
            "encoding": context.encoding,
        }
        proof = prove(**arguments, **means, base=context.folder)
        warning = " ".join(
            filter(None, [part.warning for part in (proof.report, proof.corpus) if part is not None])
        )
        outcome = Outcome(proof.verdict, proof.scope, proof, result=proof, warning=warning)
        if proof.verdict != "refuted":
            return outcome
        if self._rests_on_unknown_targets(proof):
            detail = f"It is refuted, but too many targets are unknown to say if it fails as stated.\n{proof}"
            return replace(outcome, verdict="unknown", detail=detail)
        return replace(outcome, mismatch="; ".join(self._mismatches(proof)))

    def _rests_on_unknown_targets(self, proof: Proof) -> bool:
        """Whether what the claim says of the failure depends on a target whose verdict is unknown."""
        is_unknown = [verdict.learnable is None for verdict in proof.targets]
        if proof.problem is None or not any(is_unknown):
            return False
        if self.model_fields_set & {"fails_on", "learns", "fails_at"}:
            return True
        named = [ends.target for ends in self.remaining or []]
        if self.fails_for:
            named.append(self.fails_for)
        unknown = proof.problem.targets[is_unknown]
        return any(proof.problem.space.select(selection)[unknown].any() for selection in named)

    def _mismatches(self, proof: Proof) -> Iterator[str]:
        """Each way in which a refutation differs from what the claim says of it."""
        assert proof.counterexample
        if self.reason is not None and self.reason not in proof.counterexample.reason:
            yield f"the reason does not say {self.reason!r}"
        if self.fails_at:
            if proof.counterexample.step is None:
                raise InputError(
                    f"fails_at names a step of a design, and {proof.learner} has none. Remove it."
                )
            steps = {verdict.step for verdict in proof.failing if verdict.step} or {proof.counterexample.step}
            if steps != set([self.fails_at] if isinstance(self.fails_at, str) else self.fails_at):
                yield f"it fails at the steps {sorted(steps)}"
        if proof.problem is None:
            if keys := (self.model_fields_set & Failure.model_fields.keys()) - {"reason", "fails_at"}:
                raise InputError(f"{min(keys)} needs a listed space. Use target, fails_at or reason instead.")
            return
        verdicts = dict(zip(proof.problem.targets.tolist(), proof.targets, strict=True))
        yield from self._target_mismatches(proof.problem.space, verdicts)
        for key, stated in [("local_maxima", self.local_maxima), ("remaining", self.remaining)]:
            if stated is not None:
                if analysis_of(proof.problem.learner).ends != key:
                    raise InputError(f"{key} does not apply to {proof.learner}. Remove it.")
                yield from _end_mismatches(proof.problem.space, verdicts, key, stated)

    def _target_mismatches(self, space: Space, verdicts: Mapping[int, TargetVerdict]) -> Iterator[str]:
        """How the failing targets differ from `learns`, `fails_on` and `fails_for`."""
        learned = sum(verdict.learnable is True for verdict in verdicts.values())
        if self.learns not in (None, learned):
            yield f"it learns {learned} targets, not {self.learns}"
        failing = _mask(space, [t for t, verdict in verdicts.items() if verdict.learnable is False])
        if self.fails_on:
            yield from _differences(space, "a failing target", failing, space.select(self.fails_on))
        if self.fails_for:
            some = space.select(self.fails_for)
            yield from _differences(space, "a failing target", failing & some, some)


def _end_mismatches(
    space: Space, verdicts: Mapping[int, TargetVerdict], key: str, stated: list[Ends]
) -> Iterator[str]:
    """How the grammars on which the learner ends differ from those under `local_maxima` or `remaining`."""
    nothing = _mask(space, [])
    expected = dict.fromkeys(verdicts, nothing) if key == "local_maxima" else {}  # which covers every target
    for ends in stated:
        grammars = space.select(ends.at) if ends.at else nothing
        for target in np.flatnonzero(space.select(ends.target)).tolist():
            expected[target] = expected.get(target, nothing) | grammars
    for target, grammars in expected.items():
        found = verdicts[target].ends if target in verdicts else None
        if found is None:
            raise InputError(f"{key} does not apply to this learner and target. Remove it.")
        role = f"among the {key.replace('_', ' ')} for {show(space.grammar(target))}"
        yield from _differences(space, role, _mask(space, found), grammars)


def _mask(space: Space, numbers: ArrayLike) -> Mask:
    return np.isin(np.arange(len(space)), numbers)


def _differences(space: Space, role: str, found: Mask, expected: Mask) -> Iterator[str]:
    """The first few grammars that have a role and should not, or should and do not."""
    for g in np.flatnonzero(found != expected)[:3]:
        yield f"{show(space.grammar(g))} is {'also' if found[g] else 'not'} {role}"
