"""Claims that some schedule of barriers lets a learner learn every target, or that none does."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from learnability.verify.claims.claim import EXISTENCE_VERDICTS, Claim, Context, Named, Outcome
from learnability.verify.claims.learner_keys import LearnerKeys
from learnability.verify.commands.synthesize import synthesize
from learnability.verify.core.text import count


class Simplest(Claim):
    """The keys that say how simple the simplest schedule is."""

    needs_stages: int | None = Field(default=None, ge=0)
    bars_values: int | None = Field(default=None, ge=0)


class Kind(Simplest, LearnerKeys):
    """A claim that is `proved` if there is a schedule within `stages`, and `refuted` if there is none.

    Its other keys are the arguments of `synthesize barriers`.
    """

    expect: Literal["proved", "refuted"]
    space: str
    parameters: str | list[str] | None = None
    stages: int
    learner: str = "tla"
    target: Named | None = None
    accept_supersets: bool = False

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.expect == "refuted" and (self.needs_stages, self.bars_values) != (None, None):
            raise ValueError('needs_stages and bars_values describe a schedule. Write expect = "proved".')
        return self

    def evaluate(self, context: Context) -> Outcome:
        """Search for the simplest schedule, and compare it with what is stated of it."""
        arguments: dict[str, Any] = self.model_dump(exclude=set(Simplest.model_fields), exclude_none=True)
        arguments |= {"budget": context.budget, "evidence": context.evidence, "encoding": context.encoding}
        found = synthesize("barriers", base=context.folder, **arguments)
        verdict, wrong = EXISTENCE_VERDICTS[found.verdict], []
        if verdict == "proved":
            if self.bars_values is not None and not found.simplest:
                verdict = "unknown"
            elif self.bars_values not in (None, found.barred):
                wrong.append(
                    f"the simplest schedule bars {count(found.barred, 'value')}, not {self.bars_values}"
                )
            if self.needs_stages not in (None, found.stages):
                wrong.append(
                    f"the simplest schedule has {count(found.stages, 'stage')}, not {self.needs_stages}"
                )
        scope = f"{found.scope}; up to {count(self.stages, 'stage')}"
        return Outcome(verdict, scope, found, "; ".join(wrong), found)
