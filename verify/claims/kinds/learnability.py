"""Claims that a learner learns every target of a space, or that it fails in a stated way."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import show
from learnability.spaces.space import Space
from learnability.verify.claims.claim import Claim, Context, Filled, Named, Outcome
from learnability.verify.commands.prove import prove
from learnability.verify.core.results import Proof

# The families of learners that each list of ends is for.
ENDS = {"local_maxima": {"search", "maturational", "enumeration"}, "remaining": {"deductive", "design"}}


class Ends(BaseModel):
    """For each of these targets, exactly these grammars."""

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


class Kind(Claim, Failure):
    """The other keys are the arguments of `prove`."""

    expect: Literal["proved", "refuted"]
    space: str
    learner: str | None = None
    design: str | None = None
    target: Named | None = None
    accept_supersets: bool = False
    symbolic: bool = False
    format: Literal["colag"] | None = None
    parameters: str | list[str] | None = None
    epsilon: float | str | None = None
    propose: str | None = None
    start: Named | None = None
    barrier: Annotated[str | list[str], Filled] | None = None
    parses: bool | None = None
    inconsistent: bool | None = None
    stalled: str | None = None
    threshold: int | None = None

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.expect == "proved" and (keys := self.model_fields_set & Failure.model_fields.keys()):
            raise ValueError(f'{min(keys)} describes a failure. Remove it, or write expect = "refuted".')
        return self

    def evaluate(self, context: Context) -> Outcome:
        """See `Claim.evaluate`."""
        arguments: dict[str, Any] = self.model_dump(exclude={*Claim.model_fields, *Failure.model_fields})
        means: dict[str, Any] = {
            "budget": context.budget,
            "evidence": context.evidence,
            "encoding": context.encoding,
        }
        proof = prove(**arguments, **means, base=context.folder)
        if proof.verdict != "refuted":
            return Outcome(proof.verdict, proof.scope, proof, "", proof)
        if self._undecided(proof):
            detail = f"It is refuted, but too many targets are unknown to say if it fails as stated.\n{proof}"
            return Outcome("unknown", proof.scope, detail, "", proof)
        return Outcome("refuted", proof.scope, proof, "; ".join(self._mismatches(proof)), proof)

    def _undecided(self, proof: Proof) -> bool:
        """Whether the particulars rest on a target whose verdict is unknown."""
        unknown = [verdict.learnable is None for verdict in proof.targets]
        if proof.problem is None or not any(unknown):
            return False
        if self.model_fields_set & {"fails_on", "learns", "fails_at"}:
            return True
        named = [*filter(None, [self.fails_for]), *(ends.target for ends in self.remaining or [])]
        return any(proof.problem.space.select(some)[proof.problem.targets[unknown]].any() for some in named)

    def _mismatches(self, proof: Proof) -> Iterator[str]:
        assert proof.counterexample
        if self.reason is not None and self.reason not in proof.counterexample.reason:
            yield f"the reason does not say {self.reason!r}"
        steps = {verdict.step or "" for verdict in proof.failing} or {proof.counterexample.step or ""}
        if self.fails_at and steps != (
            {self.fails_at} if isinstance(self.fails_at, str) else set(self.fails_at)
        ):
            yield f"it fails at the steps {sorted(steps)}"
        if proof.problem is None:
            for key in sorted(self.model_fields_set & Failure.model_fields.keys() - {"reason", "fails_at"}):
                raise InputError(f"{key} needs a listed space. Use target, fails_at or reason instead.")
            return
        space, verdicts = (
            proof.problem.space,
            dict(zip(proof.problem.targets.tolist(), proof.targets, strict=True)),
        )
        if (
            self.learns is not None
            and (learned := sum(bool(v.learnable) for v in proof.targets)) != self.learns
        ):
            yield f"it learns {learned} targets, not {self.learns}"
        failing = _mask(space, [t for t, verdict in verdicts.items() if verdict.learnable is False])
        if self.fails_on:
            yield from _differences(space, "a failing target", failing, space.select(self.fails_on))
        if self.fails_for:
            some = space.select(self.fails_for)
            yield from _differences(space, "a failing target", failing & some, some)
        for key, listed in [("local_maxima", self.local_maxima), ("remaining", self.remaining)]:
            if listed is not None and proof.problem.learner.family not in ENDS[key]:
                raise InputError(f"{key} does not apply to {proof.learner}. Remove it.")
            expected = {t: _mask(space, []) for t in verdicts if key == "local_maxima" and listed is not None}
            for ends in listed or []:
                at = space.select(ends.at) if ends.at else _mask(space, [])
                for t in np.flatnonzero(space.select(ends.target)).tolist():
                    expected[t] = expected.get(t, False) | at
            for t, grammars in expected.items():
                if t not in verdicts or verdicts[t].ends is None:
                    raise InputError(f"{key} does not apply to this learner and target. Remove it.")
                role = f"among the {key.replace('_', ' ')} for {show(space.grammar(t))}"
                yield from _differences(space, role, _mask(space, verdicts[t].ends), grammars)


def _mask(space: Space, numbers: Any) -> Mask:
    return np.isin(np.arange(len(space)), numbers)


def _differences(space: Space, role: str, found: Mask, expected: Mask) -> Iterator[str]:
    for g in np.flatnonzero(found != expected)[:3]:
        yield f"{show(space.grammar(g))} is {'also' if found[g] else 'not'} {role}"
