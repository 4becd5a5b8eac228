"""How much of a corpus each target does not hear, when the corpus only weighs the target's own forms."""

from collections.abc import Iterator
from dataclasses import dataclass

from learnability.spaces.grammars import Grammar, label
from learnability.verify.core.results import Report
from learnability.verify.core.tables import Part, Table, percent


@dataclass(frozen=True)
class LeftOut:
    """The share of a corpus's count that is on forms which one target lacks, or which are unheard."""

    target: Grammar
    share: float


@dataclass(frozen=True)
class CorpusUse(Report):
    """The share of the corpus that each target does not hear."""

    unheard: list[LeftOut]

    @property
    def warning(self) -> str | None:
        """What the user is told if some of the corpus is left out."""
        worst = max(self.unheard, key=lambda each: each.share)
        if not worst.share:
            return None
        return (
            f"A target hears only its own forms, so {label(worst.target)} does not hear "
            f"{percent(worst.share)} of the corpus. "
            "To learn from the corpus as it stands, use acquire --corpus."
        )

    def contents(self) -> Iterator[Part]:
        yield self.warning or "Each target hears all of the corpus."
        if not self.warning or len(self.unheard) == 1:
            return
        yield Table(
            "corpus",
            ["target", "not heard"],
            [[each.target, each.share] for each in self.unheard],
            title="The share of the corpus that each target does not hear",
            rank=lambda row: -row[1],
            formats={"not heard": percent},
        )
