"""Claims that a family of cues holds a design for a space, or that it holds none."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from learnability.verify.claims.claim import EXISTENCE_VERDICTS, Claim, Context, Named, Outcome
from learnability.verify.commands.synthesize import synthesize
from learnability.verify.core.results import Verdict
from learnability.verify.synthesis.cues.result import Synthesis


class Kind(Claim):
    """A claim that is `proved` if a design is found, and `refuted` if there is none.

    Its other keys are the arguments of `synthesize cues`.
    """

    expect: Literal["proved", "refuted"]
    space: str
    minimize: Literal["inputs", "cues"] = "cues"  # not the command's default: format 1 means this one
    family: str | list[str] = Field(default_factory=list)
    classes: dict[str, list[str]] | None = None
    positive: bool = False
    one_per_value: bool = False
    independent: bool = False
    competition: int | None = None
    target: Named | None = None
    accept_supersets: bool = False
    format: Literal["colag"] | None = None
    parameters: str | list[str] | None = None
    cues: int | None = None  # for a design: exactly the fewest cues that one can have
    max_inputs: float | None = Field(None, ge=0, allow_inf_nan=False)  # for a design: a bound on its mean
    fails_for: Named | None = None  # for a refutation: no design learns even these targets

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        for key, expect in {"cues": "proved", "max_inputs": "proved", "fails_for": "refuted"}.items():
            if getattr(self, key) is not None and self.expect != expect:
                raise ValueError(f'{key} goes with expect = "{expect}". Remove it, or expect that.')
        for key, minimize in {"cues": "cues", "max_inputs": "inputs"}.items():
            if getattr(self, key) is not None and self.minimize != minimize:
                raise ValueError(f'{key} goes with minimize = "{minimize}". Remove it, or minimize that.')
        return self

    def evaluate(self, context: Context) -> Outcome:
        """Search for the best design, and compare the result with what is stated of it."""
        found = self._search(context, evidence=context.evidence)
        verdict, mismatch = self._particulars(found, context)
        return Outcome(verdict, found.scope, str(found), mismatch, found)

    def _search(self, context: Context, **changes: Any) -> Synthesis:
        arguments: dict[str, Any] = self.model_dump(
            exclude={*Claim.model_fields, "space", "cues", "max_inputs", "fails_for"}
        )
        arguments |= {
            "budget": context.budget,
            "encoding": context.encoding,
            "base": context.folder,
            **changes,
        }
        return synthesize("cues", self.space, **arguments)

    def _particulars(self, found: Synthesis, context: Context) -> tuple[Verdict, str]:
        """The verdict, and how the result differs from `cues`, `max_inputs` or `fails_for`.

        The verdict is `unknown` if the budget leaves one of those open.
        """
        verdict = EXISTENCE_VERDICTS[found.verdict]
        if found.cues is not None and self.cues is not None:
            if not found.smallest:
                bounds = f"the fewest cues are only known to be from {found.at_least} to {found.cues}"
                return "unknown" if (found.at_least or 0) <= self.cues <= found.cues else verdict, bounds
            if found.cues != self.cues:
                return verdict, f"the fewest cues are {found.cues}, not {self.cues}"
        if found.verdict == "found" and self.max_inputs is not None:
            if found.inputs is None:
                return "unknown", "the inputs of the design that was found cannot be worked out"
            if found.inputs > self.max_inputs:  # a faster design may exist, unless the bound says not
                ruled_out = (found.inputs_at_least or 0) > self.max_inputs
                mismatch = f"the design that was found needs {found.inputs:,.1f} inputs on average"
                return verdict if ruled_out else "unknown", mismatch
        if found.verdict == "none" and self.fails_for is not None:
            alone = self._search(context, target=self.fails_for).verdict
            if alone != "none":
                mismatch = f"for the targets of fails_for alone, the search says {alone}"
                return "unknown" if alone == "unknown" else verdict, mismatch
        return verdict, ""
