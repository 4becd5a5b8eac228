"""The report that `prove` gives on a design. Each part is computed when it is first read."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from learnability.learners.designs import Design
from learnability.spaces.grammars import Grammar, label
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Report
from learnability.verify.core.tables import Part, Table, Value
from learnability.verify.core.text import count
from learnability.verify.core.truncation import listing
from learnability.verify.families.designs.costs import Costs, Property, costs, properties
from learnability.verify.families.designs.cue_properties import CueFacts, CueInspector, DeadBranch, Race
from learnability.verify.families.designs.paths import Failure, Paths
from learnability.verify.families.designs.waits import CONFIDENCE, Waiting, brief_waiting

PARTS = ("complete", "failures", "cues", "dead", "races", "costs", "properties", "waiting", "warning")
LACKS = {
    "sufficient": "not sufficient: it fires wrongly for",
    "available": "not generally available: it cannot fire for",
    "independent": "dependent: with nothing set, it would fire wrongly for",
}


class DesignReport(Report, Mapping[str, object]):
    """The parts of the report on a design, as attributes and as the mapping that `--json` prints.

    If the design has too many paths to list, the report is not `complete`, and has only the failures.
    """

    def __init__(self, problem: Problem[Design], paths: Paths, failures: Mapping[int, Failure]):
        self._problem, self._paths, self._failures = problem, paths, failures
        self.complete = paths.complete

    @cached_property
    def _inspector(self) -> CueInspector:
        return CueInspector(self._paths)

    @cached_property
    def failures(self) -> dict[str, list[Grammar]]:
        """The failing targets, by the first step that goes wrong."""
        groups: dict[str, list[Grammar]] = {failure.step: [] for failure in self._failures.values()}
        for target, failure in sorted(self._failures.items()):
            groups[failure.step].append(self._problem.space.grammar(target))
        return groups

    @cached_property
    def cues(self) -> list[CueFacts] | None:
        """The facts about the cue of each branch that concludes something."""
        return self._inspector.cues() if self.complete else None

    @cached_property
    def dead(self) -> list[DeadBranch] | None:
        """The branches that can never fire."""
        return self._inspector.dead() if self.complete else None

    @cached_property
    def races(self) -> list[Race] | None:
        """The pairs of branches that are both enabled for some target."""
        return self._inspector.races() if self.complete else None

    @cached_property
    def costs(self) -> Costs | None:
        """How much the learner must store and do (section 3.4)."""
        return costs(self._paths) if self.complete else None

    @cached_property
    def properties(self) -> dict[str, Property] | None:
        """Which of Dresher and Kaye's properties (3.3.1) the design keeps, by letter."""
        return None if self.cues is None else properties(self._paths, self.cues)

    @cached_property
    def waiting(self) -> Waiting | None:
        """The waiting times of a design that learns every target."""
        return None if self._failures or not self.complete else brief_waiting(self._problem)

    @cached_property
    def warning(self) -> str | None:
        """Why a real learner may fail, with the design's own waits, although no run fails in the limit."""
        if self._failures or not any(stage.conjectures for stage in self._paths.stages):
            return None
        unknown = Waiting(CONFIDENCE, None, None, "Use simulate.")
        return (self.waiting or unknown).warning or None

    def __getitem__(self, part: str) -> object:
        if part not in PARTS:
            raise KeyError(part)
        return getattr(self, part)

    def __iter__(self) -> Iterator[str]:
        return iter(PARTS)

    def __len__(self) -> int:
        return len(PARTS)

    def contents(self) -> Iterator[Part]:
        return (part for part in self._sections() if part)

    def _sections(self) -> Iterator[Part]:
        """The paragraphs and the table of cues. A paragraph with nothing to say is empty."""
        yield self.warning or ""
        failures = [
            f"“{step}”: {count(len(targets), 'target')}, such as {label(targets[0])}"
            for step, targets in self.failures.items()
        ]
        yield _listing("Failing targets, by the first step that goes wrong:", failures)
        if not (self.costs and self.properties):
            yield "The design has too many paths to report on its cues. Remove branches that race."
            return
        if len(self._problem.targets) < len(self._problem.space):
            yield "Apart from independence and interactivity, what follows covers only the chosen targets."
        yield _cue_table(self.cues or [])
        yield _listing("Where cues fall short:", list(_shortfalls(self.cues or [])))
        yield _listing("Never fires:", [_dead(branch) for branch in self.dead or []])
        harmful_first = sorted(self.races or [], key=lambda race: not race.harmful)
        yield _listing("Races:", [_race(race) for race in harmful_first])
        yield _costs(self.costs, self.properties)
        if self.waiting:
            yield from self.waiting.contents()


def _shortfalls(cues: Sequence[CueFacts]) -> Iterator[str]:
    """A line for each property that a cue lacks. That an insufficient cue is dependent goes unsaid."""
    for name, wording in LACKS.items():
        for cue in cues:
            implied = name == "independent" and cue.sufficient is False
            if name in cue.witnesses and not implied:
                yield f"{cue} is {wording} {cue.witnesses[name]}"


def _dead(dead: DeadBranch) -> str:
    where = str(dead) if dead.branch else f"“{dead.step}”"
    return f"{where}: {dead.reason}"


def _listing(title: str, items: Sequence[str], most: int = 8) -> str:
    return listing(title, items, most) if items else ""


def _cue_table(cues: Sequence[CueFacts]) -> Table:
    columns = ["step", "branch", "effect", "sufficient", "available", "independent", "interactivity"]
    return Table("cues", columns, [_cue_row(cue) for cue in cues], shown=30, missing="-")


def _cue_row(cue: CueFacts) -> list[Value]:
    branch: list[Value] = [cue.step, cue.branch, cue.effect]
    if cue.degree is None:  # the cue never holds
        return [*branch, None, None, None, None]
    return [*branch, cue.sufficient, cue.available, cue.independent, cue.degree or "disjunctive"]


def _race(race: Race) -> str:
    first, second = race.branches
    outcome = "and one is wrong" if race.harmful else "and both leave a goal"
    return f"“{race.step}”: branches {first} and {second} are enabled for {label(race.target)}, {outcome}"


def _costs(costs: Costs, properties: Mapping[str, Property]) -> str:
    parts = [
        f"{count(costs.cues, 'cue')} stored",
        f"depth {costs.depth}",
        f"a tree of {count(costs.nodes, 'node')}",
    ]
    if costs.competition:
        parts.append(f"at most {count(costs.competition, 'grammar')} in a competition")
    kept = ", ".join(letter for letter, checked in properties.items() if checked.kept)
    lines = [f"Costs: {', '.join(parts)}.", f"Of the properties in (3.3.1) it keeps {kept or 'none'}."]
    for letter, checked in properties.items():
        if not checked.kept:
            shown = checked.exceptions[:4]
            if len(checked.exceptions) > 4:
                shown.append("…")
            lines.append(f"  Not {letter} ({checked.statement}): {', '.join(shown)}")
    return "\n".join(lines)
