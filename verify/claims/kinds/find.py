"""Claims that some space satisfies a formula, or that none within a scope does."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from learnability.verify.claims.claim import EXISTENCE_VERDICTS, Claim, Context, Outcome
from learnability.verify.commands.find import find


class Size(BaseModel):
    """The keys that say how small the smallest space is."""

    parameters: int | None = None
    forms: int | None = None

    def size_mismatches(self, parameters: int | None, forms: int | None, minimal: bool) -> list[str]:
        """How the smallest space differs from what is stated."""
        stated = [("parameters", self.parameters, parameters), ("forms", self.forms, forms)]
        if not minimal and any(number is not None for _, number, _ in stated):
            return ["the space was not proved to be the smallest"]
        return [f"the smallest space has {key} = {n}, not {m}" for key, m, n in stated if m not in (None, n)]


class Kind(Claim, Size):
    """A claim that is `proved` if a space is found, and `refuted` if there is none within the scope.

    Its other keys are the arguments of `find`.
    """

    expect: Literal["proved", "refuted"]
    formula: str
    values: int | list[int] = 2
    min_parameters: int = 1
    max_parameters: int | None = None
    max_forms: int | None = None
    illegal: bool = False
    edit: str | None = None
    properties: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.expect == "refuted" and (keys := self.model_fields_set & Size.model_fields.keys()):
            raise ValueError(f'{min(keys)} describes the space found. Remove it, or write expect = "proved".')
        return self

    def evaluate(self, context: Context) -> Outcome:
        """Search for the space, and compare its size with any that is stated."""
        arguments: dict[str, Any] = self.model_dump(exclude={*Claim.model_fields, *Size.model_fields})
        found = find(**arguments, budget=context.budget, evidence=context.evidence, base=context.folder)
        wrong = self.size_mismatches(found.parameters, found.forms, bool(found.minimal)) if found.case else []
        return Outcome(EXISTENCE_VERDICTS[found.verdict], found.scope, found, "; ".join(wrong), found)
