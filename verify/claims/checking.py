"""Evaluates claims, and compares each outcome with what its claim expects."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from textwrap import indent
from typing import Any

from learnability.spaces.errors import InputError
from learnability.verify.claims.claim import Context
from learnability.verify.claims.files import LocatedClaim
from learnability.verify.core.results import HIDDEN, Result, Verdict, to_jsonable
from learnability.verify.core.text import count


@dataclass(frozen=True)
class Checked:
    """One claim and its verdict."""

    name: str
    verdict: Verdict
    as_expected: bool
    expect: str
    statement: str
    correction: str
    source: str
    scope: str
    mismatch: str
    warning: str
    file: Path
    line: int
    seconds: float = field(metadata=HIDDEN, compare=False)
    result: Result | None = field(metadata=HIDDEN, compare=False, repr=False)
    account: str | Result = field(metadata=HIDDEN, compare=False, repr=False)

    @cached_property
    def detail(self) -> str:
        """The counterexample or the figures, as text. It is worded on first use, since that can be slow."""
        return str(self.account)

    @property
    def complaint(self) -> str:
        """In one line, how this is not as expected."""
        return (
            f"expected {self.expect}, but it is {self.verdict}"
            if self.verdict != self.expect
            else self.mismatch
        )

    def explained(self) -> str:
        """Everything that a reader needs to know if this is not as expected."""
        parts = [f"{self.file}, line {self.line}: {self.complaint}", self.statement, self.detail]
        return "\n".join(filter(None, parts))


@dataclass(frozen=True)
class Checks(Result):
    """The claims that were checked, and the names of those that wait for `--thorough`."""

    claims: list[Checked]
    skipped: list[str]
    verbose: bool = field(default=False, metadata=HIDDEN)

    @property
    def exit_code(self) -> int:
        """0 if every claim is as expected, 3 if all the others are unknown, and otherwise 1."""
        verdicts = {claim.verdict for claim in self.claims if not claim.as_expected}
        if not verdicts:
            return 0
        return 3 if verdicts == {"unknown"} else 1

    @property
    def summary(self) -> str:
        """The outcome in one line."""
        expected = sum(claim.as_expected for claim in self.claims)
        summary = f"{expected:,} of {count(len(self.claims), 'claim')} as expected"
        if self.skipped:
            verb = "needs" if len(self.skipped) == 1 else "need"
            summary += f"; {len(self.skipped):,} more {verb} --thorough"
        return f"{summary}."

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "claims": [to_jsonable(c) | {"detail": c.detail} for c in self.claims],
            "skipped": self.skipped,
        }

    def __str__(self) -> str:
        lines = []
        for claim in self.claims:
            lines.append(f"{'ok' if claim.as_expected else 'FAIL':5}{claim.verdict:9}{claim.name}")
            about = [
                claim.statement,
                claim.correction and f"In fact: {claim.correction}",
                claim.scope and f"Scope: {claim.scope}",
                claim.detail if self.verbose else claim.warning,
            ]
            text = "\n".join(filter(None, about)) if claim.as_expected else claim.explained()
            if text:
                lines.append(indent(text, " " * 14))
        lines += [f"{'':5}{'skipped':9}{name}" for name in self.skipped]
        return "\n".join([*lines, "", self.summary])


def check_claim(located: LocatedClaim, context: Context) -> Checked:
    """Evaluate one claim, and compare the outcome with what it expects."""
    claim, began = located.claim, time.perf_counter()
    try:
        outcome = claim.evaluate(context)
    except InputError as error:
        raise error.at(located.file, located.line) from None
    return Checked(
        name=claim.name,
        verdict=outcome.verdict,
        as_expected=outcome.verdict == claim.expect and not outcome.mismatch,
        expect=claim.expect,
        statement=claim.statement,
        correction=claim.correction,
        source=claim.source,
        scope=outcome.scope,
        mismatch=outcome.mismatch,
        warning=outcome.warning,
        file=located.file,
        line=located.line,
        seconds=time.perf_counter() - began,
        result=outcome.result,
        account=outcome.detail,
    )
