"""What `find` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from learnability.spaces.space import Space
from learnability.verify.core.results import HIDDEN, Result, count
from learnability.verify.strategies.cases import Case


@dataclass(frozen=True)
class Finding(Result):
    """The smallest space that satisfies a formula, or that there is none within the scope."""

    verdict: Literal["found", "none", "unknown"]
    formula: str
    scope: str
    parameters: int | None
    forms: int | None
    minimal: bool | None  # whether every smaller size within the scope was proved impossible
    searched: list[str]  # what is known of the sizes that gave nothing
    files: list[Path]
    case: Case | None = field(metadata=HIDDEN)

    @property
    def space(self) -> Space | None:
        """The space that was found."""
        return None if self.case is None else self.case.space

    @property
    def after(self) -> Space | None:
        """That space after the edit, if one was asked for."""
        return None if self.case is None else self.case.after

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        languages = {
            key: None
            if space is None
            else [{"grammar": space.grammar(g), "forms": space.language(g)} for g in range(len(space))]
            for key, space in [("space", self.space), ("after", self.after)]
        }
        return super().to_json() | languages

    def __str__(self) -> str:
        searched = [f"  {line}" for line in self.searched]
        if self.case is None:
            outcome = {"none": "no space within the scope satisfies", "unknown": "no space was found for"}
            advice = ["Raise --budget, or search fewer sizes."] * (self.verdict == "unknown")
            heading = f"{self.verdict}: {outcome[self.verdict]} “{self.formula}”."
            return "\n".join([heading, f"Scope: {self.scope}.", *searched, *advice])
        size = f"{count(self.parameters or 0, 'parameter')} and {count(self.forms or 0, 'form')}"
        lines = [f"found: a space of {size} satisfies “{self.formula}”.", f"Scope: {self.scope}."]
        lines += ["", str(self.case), "", "The real learners agree."]
        if not self.minimal:
            lines.append("Smaller sizes were not all proved impossible:")
        else:
            lines.append(
                "Every smaller size was proved impossible:"
                if searched
                else "No size in the scope is smaller."
            )
        return "\n".join([*lines, *searched, *(f"Wrote {path}." for path in self.files)])
