"""What `find` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from learnability.spaces.space import Space
from learnability.verify.core.results import HIDDEN, Result
from learnability.verify.core.tables import Part, Table
from learnability.verify.core.text import count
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
        """The space after the edit, if one was asked for."""
        return None if self.case is None else self.case.after

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return super().to_json() | {"space": _languages(self.space), "after": _languages(self.after)}

    def contents(self) -> Iterator[Part]:
        searched = [f"  {line}" for line in self.searched]
        if self.case is None:
            outcome = {"none": "no space within the scope satisfies", "unknown": "no space was found for"}
            advice = ["Raise --budget, or search fewer sizes."] if self.verdict == "unknown" else []
            heading = f"{self.verdict}: {outcome[self.verdict]} “{self.formula}”."
            yield "\n".join([heading, f"Scope: {self.scope}.", *searched, *advice])
            yield Table("grammars", ["grammar", "forms"], [])
            return
        size = f"{count(self.parameters or 0, 'parameter')} and {count(self.forms or 0, 'form')}"
        yield f"found: a space of {size} satisfies “{self.formula}”.\nScope: {self.scope}."
        yield self.case.table()
        lines = ["The real learners agree."]
        if not self.minimal:
            lines.append("Smaller sizes were not all proved impossible:")
        elif searched:
            lines.append("Every smaller size was proved impossible:")
        else:
            lines.append("No size in the scope is smaller.")
        yield "\n".join([*lines, *searched, *(f"Wrote {path}." for path in self.files)])


def _languages(space: Space | None) -> list[dict[str, object]] | None:
    if space is None:
        return None
    return [{"grammar": space.grammar(g), "forms": space.language(g)} for g in range(len(space))]
