"""Evaluates claims, and compares each outcome with what its claim expects."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from textwrap import indent
from typing import Any

from learnability.spaces.errors import InputError
from learnability.spaces.files.imports import fresh_imports
from learnability.spaces.files.python import loading_once
from learnability.verify.claims.advice import with_keys
from learnability.verify.claims.claim import Claim, Context
from learnability.verify.claims.files import LocatedClaim
from learnability.verify.core.figures import Bars, Plot
from learnability.verify.core.results import HIDDEN, Result, Section, Verdict, to_jsonable
from learnability.verify.core.tables import Part, Table, Value, as_text
from learnability.verify.core.text import WIDTH, count, folded

MARGIN = 14  # of the text below a claim's name
MAX_DRAWN_CLAIMS = 12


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
        return as_text(self.particulars(), WIDTH - MARGIN)

    def particulars(self) -> Iterator[Part]:
        """The counterexample or the figures, as paragraphs and tables."""
        if isinstance(self.account, Result):
            yield from self.account.contents()
        else:
            yield self.account

    def about(self) -> str:
        """What the claim says, and how far its verdict reaches."""
        correction = self.correction and f"In fact: {self.correction}"
        return "\n".join(filter(None, [self.statement, correction, self.scope and f"Scope: {self.scope}"]))

    @property
    def status(self) -> str:
        """Whether it is as expected, in a word."""
        if self.as_expected:
            return "ok"
        return "unknown" if self.verdict == "unknown" else "failed"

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

    @property
    def status(self) -> str:
        return {0: "ok", 1: "failed", 3: "unknown"}[self.exit_code]

    @property
    def headline(self) -> str:
        return self.summary.replace(" as expected", " came out as expected", 1)

    def contents(self) -> Iterator[Part]:
        yield self.summary
        if wrong := [f"{claim.name}: {claim.complaint}" for claim in self.claims if not claim.as_expected]:
            yield "\n  ".join(["These are not as expected:", *wrong])
        rows: list[list[Value]] = [
            [c.name, c.verdict, c.expect, c.as_expected, c.source, c.scope] for c in self.claims
        ]
        rows += [[name, "skipped", None, None, None, None] for name in self.skipped]
        columns = ["claim", "verdict", "expected", "as expected", "source", "scope"]
        yield Table("claims", columns, rows, for_programs=["expected"], marked=lambda row: row[3] is False)

    def figures(self) -> Iterator[Plot]:
        kinds = sorted(f"{c.verdict}, {'as' if c.as_expected else 'NOT as'} expected" for c in self.claims)
        tally = Counter(kinds) + Counter(skipped=len(self.skipped))
        yield Bars("verdicts", "The verdicts on the claims", "claims", {"": tally})

    def sections(self) -> Iterator[Section]:
        """Each claim, with those that disagree first, and then the refutations. The first have a figure."""
        drawn = 0
        for claim in sorted(self.claims, key=lambda claim: (claim.as_expected, claim.verdict != "refuted")):
            figures = []
            if claim.result is not None and drawn < MAX_DRAWN_CLAIMS:
                figures = list(islice(claim.result.figures(), 1))
                drawn += len(figures)
            about = claim.about()
            if not claim.as_expected:
                about = f"This is not as claimed: {claim.complaint}.\n{about}"
            parts = claim.particulars()
            title = f"{claim.name} is {claim.verdict}. {claim.statement}"
            yield Section(title, claim.status, [about, *parts], figures, open=not claim.as_expected)

    def __str__(self) -> str:
        lines = []
        for claim in self.claims:
            lines.append(f"{'ok' if claim.as_expected else 'FAIL':5}{claim.verdict:9}{claim.name}")
            about = "\n".join(filter(None, [claim.about(), claim.detail if self.verbose else claim.warning]))
            text = folded(about if claim.as_expected else claim.explained(), WIDTH - MARGIN)
            if text:
                lines.append(indent(text, " " * MARGIN))
        lines += [f"{'':5}{'skipped':9}{name}" for name in self.skipped]
        return "\n".join([*lines, "", self.summary])


def check_claim(located: LocatedClaim, context: Context) -> Checked:
    """Evaluate one claim, and compare the outcome with what it expects."""
    claim, began = located.claim, time.perf_counter()
    try:
        with loading_once(anew=True), fresh_imports(keep_earlier_path=False):
            outcome = claim.evaluate(context)
    except InputError as error:
        message = with_keys(error.message, type(claim).model_fields.keys() - Claim.model_fields.keys())
        reworded = type(error)(message, error.file, error.line, error.function)
        raise reworded.at(located.file, located.line) from None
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
