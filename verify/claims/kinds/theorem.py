"""Claims that a theorem holds, or that it fails on a stated counterexample."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from learnability.spaces.errors import InputError
from learnability.spaces.files.python import load_object
from learnability.verify.claims.claim import Claim, Context, Outcome
from learnability.verify.strategies.cases import read_case
from learnability.verify.theorems import Theorem, TheoremReport, check_theorem
from learnability.verify.theorems.logic.concrete import concrete_model
from learnability.verify.theorems.report import Earned

FAILURES = Path("counterexamples")  # in the working folder


class Kind(Claim):
    """A claim about a theorem, whose verdict is that of `check_theorem`.

    A counterexample that was not expected is saved.
    """

    theorem: str  # module.py:name
    earns: list[Earned] = Field(default_factory=list)  # ways of checking that must succeed
    spare: list[str] = Field(default_factory=list)  # premises that are kept though not shown to be needed
    counterexample: str | None = None  # a table that refutes it, and is as small as z3's
    examples: int | None = Field(default=None, ge=1)
    seed: int = 0

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        foreign = {"earns", "spare"} if self.expect == "refuted" else {"counterexample"}
        if keys := self.model_fields_set & foreign:
            raise ValueError(f'{min(keys)} does not go with expect = "{self.expect}". Remove one.')
        return self

    def evaluate(self, context: Context) -> Outcome:
        """See `Claim.evaluate`."""
        theorem = load_object(self.theorem, context.folder)
        report = check_theorem(
            theorem,
            thorough=context.thorough,
            examples=self.examples,
            seed=self.seed,
            budget=context.budget,
            evidence=context.evidence,
        )
        if report.counterexample and self.expect != "refuted":
            name = re.sub(r"[^\w-]+", "-", self.name)[:100]
            report = replace(
                report, files=report.counterexample.write((context.evidence or FAILURES) / f"{name}.csv")
            )
        if report.counterexample:
            wrong = self._check_counterexample(theorem, report, context)
        else:
            wrong = self._shortfalls(report)
        advice = []
        if (self.expect, report.verdict) == ("proved", "bounded"):
            advice = [
                'It is proved only up to a size. If that is all that you claim, write expect = "bounded".'
            ]
        if self.expect in ("bounded", "tested") and report.verdict == "proved":
            advice = ['That is more than you claim: write expect = "proved".']
        detail = replace(report, methods=[*report.methods, *advice])
        return Outcome(report.verdict, report.scope, detail, "; ".join(wrong), report)

    def _shortfalls(self, report: TheoremReport) -> Iterator[str]:
        """How a theorem that holds falls short of what the claim says of it."""
        yield from (f"it has not earned {way}" for way in self.earns if way not in report.earned)
        for name in sorted(set(report.spare) - set(self.spare)):
            yield f"the premise {name} was not shown to be needed: drop it, or list it under spare"
        yield from (f"{name} is not a spare premise" for name in self.spare if name not in report.spare)

    def _check_counterexample(
        self, theorem: Theorem, report: TheoremReport, context: Context
    ) -> Iterator[str]:
        """What is wrong with the counterexample that the claim names, if it names one."""
        if self.counterexample is None or report.counterexample is None:
            return
        if theorem.draws:
            raise InputError("a table cannot hold what this theorem draws. Remove the key counterexample.")
        stated = read_case(context.folder / self.counterexample, theorem.edit, context.encoding)
        refutes = bool(theorem.ground(concrete_model(stated)).fails())
        sizes = [(len(case.space.parameters), len(case.forms)) for case in (stated, report.counterexample)]
        if not refutes:
            yield f"{self.counterexample} does not refute it"
        elif report.minimal and sizes[0] > sizes[1]:
            yield f"{self.counterexample} is not the smallest counterexample"
