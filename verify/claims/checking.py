"""Checking claims against what they expect."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from textwrap import indent
from typing import Any

from learnability.spaces.errors import InputError
from learnability.verify.claims.claim import Context
from learnability.verify.claims.files import Filed
from learnability.verify.core.results import HIDDEN, Result, Verdict, count, plain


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
    file: Path
    line: int
    seconds: float = field(metadata=HIDDEN, compare=False)
    result: Result | None = field(metadata=HIDDEN, compare=False, repr=False)
    account: str | Result = field(metadata=HIDDEN, compare=False, repr=False)

    @cached_property
    def detail(self) -> str:
        """The counterexample or the figures. A design's report takes time, so it waits until now."""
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
        """1 if a claim disagrees; failing that, 3 if one is unknown."""
        verdicts = {claim.verdict for claim in self.claims if not claim.as_expected}
        return 0 if not verdicts else 3 if verdicts == {"unknown"} else 1

    @property
    def summary(self) -> str:
        """The outcome in one line."""
        expected = sum(claim.as_expected for claim in self.claims)
        skipped = (
            f"; {len(self.skipped):,} more need{'s' * (len(self.skipped) == 1)} --thorough"
            if self.skipped
            else ""
        )
        return f"{expected:,} of {count(len(self.claims), 'claim')} as expected{skipped}."

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"claims": [plain(c) | {"detail": c.detail} for c in self.claims], "skipped": self.skipped}

    def __str__(self) -> str:
        lines = []
        for claim in self.claims:
            lines.append(f"{'ok' if claim.as_expected else 'FAIL':5}{claim.verdict:9}{claim.name}")
            about = [
                claim.statement,
                claim.correction and f"In fact: {claim.correction}",
                claim.scope and f"Scope: {claim.scope}",
                claim.detail if self.verbose else "",
            ]
            text = "\n".join(filter(None, about)) if claim.as_expected else claim.explained()
            lines += [indent(text, " " * 14)] if text else []
        lines += [f"{'':5}{'skipped':9}{name}" for name in self.skipped]
        return "\n".join([*lines, "", self.summary])


def check_claim(filed: Filed, context: Context) -> Checked:
    """Evaluate one claim, and compare."""
    claim, began = filed.claim, time.perf_counter()
    try:
        outcome = claim.evaluate(context)
    except InputError as error:
        raise error.at(filed.file, filed.line) from None
    except SystemExit:  # or its code, perhaps 0, would pass for that of `check`
        message = "the code that this claim names calls exit(). Remove the call."
        raise InputError(message, filed.file, filed.line) from None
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
        file=filed.file,
        line=filed.line,
        seconds=time.perf_counter() - began,
        result=outcome.result,
        account=outcome.detail,
    )
