"""The result of checking a theorem."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from learnability.verify.core.results import HIDDEN, Result, Verdict
from learnability.verify.core.tables import Part, Table
from learnability.verify.strategies.cases import Case

# A way of checking that succeeded: random tests, a proof up to a size, proofs of the listed induction steps,
# or a proof for all sizes.
Earned: TypeAlias = Literal["tested", "bounded", "steps", "all-sizes"]


@dataclass(frozen=True)
class TheoremReport(Result):
    """The verdict on a theorem, and the ways in which it was checked."""

    name: str
    verdict: Verdict
    scope: str
    earned: list[Earned]
    methods: list[str]  # a sentence on each way of checking
    tried: int = 0  # random cases
    met: int = 0  # those of them that met the premises
    needed: dict[str, bool] = field(
        default_factory=dict
    )  # for each premise, whether it was shown to be needed
    minimal: bool = False  # whether the counterexample was proved to be the smallest
    files: list[Path] = field(default_factory=list)
    counterexample: Case | None = field(default=None, metadata=HIDDEN)

    @property
    def spare(self) -> list[str]:
        """The premises that were not shown to be needed."""
        return [name for name, needed in self.needed.items() if not needed]

    def appendices(self) -> Iterator[Table]:
        yield Table("premises", ["premise", "shown to be needed"], list(self.needed.items()))

    def contents(self) -> Iterator[Part]:
        lines = [f"{self.verdict}: {self.name}.", f"Scope: {self.scope}.", *self.methods]
        if needed := [name for name in self.needed if self.needed[name]]:
            lines.append(f"Premises that it fails without: {', '.join(needed)}.")
        if self.spare:
            lines.append(f"Premises not shown to be needed: {', '.join(self.spare)}.")
        yield "\n".join(lines)
        if self.counterexample:
            yield self.counterexample.table()
        yield "\n".join(f"Wrote {path}." for path in self.files)
