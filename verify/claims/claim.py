"""The base class of all kinds of claim, and the outcome of evaluating one."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from learnability.verify.core.results import Result, Verdict
from learnability.verify.smt.queries import DEFAULT_BUDGET


def _require_filled(value: object) -> object:
    """Refuse an empty or blank value, or a list with one in it."""
    parts = value if isinstance(value, list) else [value]
    if not parts or not all(part.strip() if isinstance(part, str) else part for part in parts):
        raise ValueError("this is empty. Give it a value, or remove it.")
    return value


# An empty value would select every grammar or match any text, and so pass for a condition that is met.
Filled = AfterValidator(_require_filled)
Named = Annotated[str | dict[str, str] | list[str | dict[str, str]], Filled]  # a selection of grammars

# The verdict on a claim that something exists, from the verdict of the search for it.
EXISTENCE_VERDICTS: dict[str, Verdict] = {"found": "proved", "none": "refuted", "unknown": "unknown"}


@dataclass(frozen=True)
class Context:
    """Where and how a claim is checked."""

    folder: Path  # of the claim's file: its paths are relative to this
    thorough: bool = False
    budget: float = DEFAULT_BUDGET
    evidence: Path | None = None  # a folder for this claim alone, if evidence was asked for
    encoding: str | None = None


@dataclass(frozen=True)
class Outcome:
    """The result of evaluating a claim, before it is compared with the verdict that the claim expects."""

    verdict: Verdict
    scope: str = ""
    detail: str | Result = ""  # the counterexample or the figures; a result is worded only if it is shown
    mismatch: str = ""  # how the claim's particulars differ from the truth, such as its failing targets
    result: Result | None = None  # for reports to draw
    warning: str = ""  # what the user must be told even if the claim is as expected


class Claim(BaseModel):
    """One `[[claim]]`. A kind of claim is a subclass with more keys, and an `evaluate`."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    name: Annotated[str, Filled]
    kind: str = "learnability"
    expect: Literal["proved", "bounded", "tested", "refuted"]
    statement: str = ""  # the claim in one sentence
    source: str = ""  # where it comes from, such as "4.3, Table 4.3.5"
    finding: Literal["holds", "mistake", "settled", "beyond"] | None = None  # what it shows about its source
    correction: str = ""  # for a refutation: what is true instead, with its counterexample
    thorough: bool = False  # slow, so checked only under --thorough

    @property
    def chapter(self) -> str:
        """The first number in `source`."""
        number = re.search(r"\d+", self.source)
        return number[0] if number else ""

    def evaluate(self, context: Context) -> Outcome:
        """Find out what is true. The expected verdict and figures must play no part in that."""
        raise NotImplementedError
