"""What `synthesize cues` returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import floor
from typing import Literal

from learnability.learners.designs import Design
from learnability.spaces.grammars import Grammar
from learnability.verify.core.figures import Plot
from learnability.verify.core.results import HIDDEN, Proof, Result
from learnability.verify.core.tables import Part, Table, Value, percent
from learnability.verify.core.text import Verbatim, count
from learnability.verify.families.designs.waits import CONFIDENCE
from learnability.verify.families.proof_figures import proof_figures
from learnability.verify.synthesis.cues.baselines import OlfoComparison

SHOWN = 12  # of the targets that show there is no design


@dataclass(frozen=True)
class Synthesis(Result):
    """The result of `synthesize cues`: the best design that was found, or that there is none."""

    verdict: Literal["found", "none", "unknown"]
    space: str
    scope: str
    cues: int | None = None  # the branches that have a cue; `otherwise` has none
    steps: int | None = None
    smallest: bool = False  # whether it was shown that no design in the scope has fewer cues
    at_least: int | None = None  # no design in the scope has fewer cues than this
    toml: str | None = None  # the design, as a file
    witnesses: list[Grammar] = field(default_factory=list)  # for `none`: no design learns even these targets
    minimize: Literal["inputs", "cues", "changes"] = "cues"  # a repair minimizes changes
    inputs: float | None = None  # expected, with the design's waits, and averaged over the targets
    most_inputs: float | None = None  # those that the slowest target expects
    success: float | None = None  # with the design's waits, on the hardest target
    inputs_at_least: float | None = None  # no design with 99.9% success on every target averages fewer
    olfo: OlfoComparison | None = None
    out_of_budget: bool = False  # whether a larger budget might give a better result
    diff: str | None = None  # for a repair: the changes to the design's file
    # Each target with its success and inputs, if those are known.
    targets: list[tuple[Grammar, float, float]] = field(default_factory=list, metadata=HIDDEN)
    design: Design | None = field(default=None, metadata=HIDDEN, repr=False, compare=False)
    proof: Proof | None = field(default=None, metadata=HIDDEN, repr=False, compare=False)

    def contents(self) -> Iterator[Part]:
        scope = f"Scope: {self.scope}."
        if self.verdict == "unknown":
            yield f"unknown: {self._why_unknown}\n{scope}"
        elif self.verdict == "none":
            yield f"none: no design in this scope learns every target of {self.space}.\n{scope}"
            title = f"None learns even these {len(self.witnesses):,}"
            yield Table(
                "witnesses", ["target"], [[each] for each in self.witnesses], title=title, shown=SHOWN
            )
        else:
            yield "\n".join([*self._size(), *self._speed(), scope])
            if text := self.toml if self.diff is None else self.diff:
                yield Verbatim(text.rstrip())

    def appendices(self) -> Iterator[Table]:
        if self.proof:
            rows: Sequence[Sequence[Value]] = self.targets or [
                (each.target, None, None) for each in self.proof.targets
            ]
            columns, title = ["target", "success", "inputs"], "With the design's waits"
            yield Table("targets", columns, rows, title=title, main=True, formats={"success": percent})

    def figures(self) -> Iterator[Plot]:
        if self.proof:
            yield from proof_figures(self.proof)

    @property
    def _why_unknown(self) -> str:
        if self.minimize != "changes":
            return (
                f"the budget ran out before a design for {self.space} was found or ruled out. Raise --budget."
            )
        if self.out_of_budget:
            return f"the budget ran out before a repair for {self.space} was found. Raise --budget."
        return f"no repair was found. Leave out --from to see whether {self.space} has any design."

    def _size(self) -> Iterator[str]:
        """The first lines on a design that was found."""
        assert self.cues is not None and self.steps is not None
        if self.minimize != "changes":
            yield f"found: {count(self.cues, 'cue')} in {count(self.steps, 'step')}, proved on {self.space}."
        elif self.diff:
            marks = [line[:1] for line in self.diff.splitlines()[2:]]
            added, removed = count(marks.count("+"), "line"), marks.count("-")
            yield f"found: a repair that adds {added} and removes {removed:,}, proved on {self.space}."
        else:
            yield f"found: the design is already proved on {self.space}, and needs no change."
        if self.smallest:
            yield "No design in this scope has fewer cues."
        elif self.minimize == "cues":
            yield f"This is the best so far, and may not be the smallest: that has at least {self.at_least}."
        elif self.out_of_budget:
            yield "This is the best so far. A larger --budget may give a better one."

    def _speed(self) -> Iterator[str]:
        """The lines on how many inputs the design needs."""
        if self.success is not None and self.success < CONFIDENCE:
            share = floor(self.success * 10**4) / 100
            yield f"Warning: its waits are too short. On the hardest target, only {share:g}% succeed."
        elif self.success is None and self.minimize == "changes":
            yield "The proof does not show that its waits are long enough. Use markov or simulate."
        if self.inputs is not None:
            slowest = f"{self.most_inputs:,.1f} on the slowest target"
            yield f"It needs {self.inputs:,.1f} inputs on average, and {slowest}."
        if self.inputs_at_least:
            least = floor(self.inputs_at_least * 10) / 10
            yield f"No design with 99.9% success on every target averages fewer than {least:,.1f}."
        if self.olfo is None:
            return
        if self.olfo.inputs is None or self.proof is None:
            yield "The OLFO learns none of these targets."
        elif self.olfo.learns == len(self.proof.targets):
            yield f"The OLFO needs {self.olfo.inputs:,.1f} on average."
        else:
            yield (
                f"The OLFO learns only {count(self.olfo.learns, 'target')}. On those it needs "
                f"{self.olfo.inputs:,.1f} on average, and this design {self.olfo.design_inputs:,.1f}."
            )
