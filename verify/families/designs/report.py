"""The report that `prove` gives on a design. Each part is computed when it is first read."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from learnability.learners.designs import Design
from learnability.spaces.grammars import Grammar, label, show
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import Report
from learnability.verify.core.tables import Part, Table, Value
from learnability.verify.core.text import count
from learnability.verify.core.truncation import listing
from learnability.verify.families.designs.advice import TOOLS, advice
from learnability.verify.families.designs.costs import Costs, Property, costs, properties
from learnability.verify.families.designs.cue_properties import CueFacts, CueInspector, DeadBranch, Race
from learnability.verify.families.designs.paths import Failure, Paths
from learnability.verify.families.designs.waits import CONFIDENCE, Waiting, brief_waiting

PARTS = ("complete", "failures", "cues", "dead", "races", "costs", "properties", "waiting", "warning")
LACKS = {
    "sufficient": "fires wrongly",
    "available": "cannot fire, though it is needed",
    "independent": "would fire wrongly as the first step",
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

    def lead(self) -> Iterator[Part]:
        if self.warning:
            yield self.warning
        if not self._failures:
            return
        target, failure = next(iter(self._failures.items()))
        targets = count(len(self.failures[failure.step]), "target")
        if failure.node.stage is None:
            where = f"The steps run out too soon for {targets}."
        else:
            where = f"The first step that goes wrong is “{failure.step}”, for {targets}."
        fault, remedy = advice(self._paths, target, failure)
        yield f"{where} {fault}\nWhat to try: {remedy} {TOOLS}"

    def contents(self) -> Iterator[Part]:
        return (part for part in self._sections() if part)

    def _sections(self) -> Iterator[Part]:
        """The paragraphs. One with nothing to say is empty."""
        failures = [
            f"“{step}”: {count(len(targets), 'target')}, such as {label(targets[0])}"
            for step, targets in self.failures.items()
        ]
        if len(failures) > 1:
            yield _listing("Failing targets, by the first step that goes wrong:", failures)
        if not self.costs:
            yield "The design has too many paths to report on its cues. Remove branches that race."
            return
        if len(self._problem.targets) < len(self._problem.space):
            yield "What follows covers only the chosen targets."
        yield _listing("Never fires:", [_dead(branch) for branch in self.dead or []])
        harmful = [_race(race) for race in self.races or [] if race.harmful]
        yield _listing(
            "Races, in which the order of the inputs decides whether the learner is right:", harmful
        )
        yield _costs(self.costs)
        if self.waiting:
            yield from self.waiting.contents()

    def appendices(self) -> Iterator[Table]:
        if self.cues is None or self.properties is None:
            return
        yield _cue_table(self.cues)
        rows, title = list(_shortfalls(self.cues)), "Where cues fall short"
        yield Table("shortfalls", ["cue", "what it does", "for"], rows, title=title, optional=True)
        rows = [[race.step, *race.branches, race.target, race.harmful] for race in self.races or []]
        columns = ["step", "branch", "other branch", "target", "one is wrong"]
        yield Table("races", columns, rows, title="Branches that can both fire for one target", optional=True)
        rows = [
            [checked.statement, checked.kept, ", ".join(checked.exceptions) or None]
            for checked in self.properties.values()
        ]
        title = "What Dresher and Kaye ask of a cue learner"
        yield Table("properties", ["property", "holds", "exceptions"], rows, title=title)


def _shortfalls(cues: Sequence[CueFacts]) -> Iterator[list[Value]]:
    """A row for each property that a cue lacks. That an insufficient cue is dependent goes unsaid."""
    for name, wording in LACKS.items():
        for cue in cues:
            implied = name == "independent" and cue.sufficient is False
            if name in cue.witnesses and not implied:
                yield [str(cue), wording, str(cue.witnesses[name])]


def _dead(dead: DeadBranch) -> str:
    where = str(dead) if dead.branch else f"“{dead.step}”"
    return f"{where}: {dead.reason}"


def _listing(title: str, items: Sequence[str], most: int = 8) -> str:
    return listing(title, items, most) if items else ""


def _cue_table(cues: Sequence[CueFacts]) -> Table:
    columns = [
        "step",
        "branch",
        "effect",
        "never wrong",
        "fires when needed",
        "right anywhere",
        "fires only with",
    ]
    title = (
        "Each branch: whether it is never wrong where it stands, fires for every target that needs it, "
        "and would be right as the first step; and the values that all grammars have for which it can fire"
    )
    return Table("cues", columns, [_cue_row(cue) for cue in cues], title=title, shown=None)


def _cue_row(cue: CueFacts) -> list[Value]:
    branch: list[Value] = [cue.step, cue.branch, cue.effect]
    if cue.degree is None:  # the cue never holds
        return [*branch, None, None, None, None]
    return [*branch, cue.sufficient, cue.available, cue.independent, show(cue.explained_by) or "no one value"]


def _race(race: Race) -> str:
    first, second = race.branches
    return f"“{race.step}”: branches {first} and {second} can both fire for {label(race.target)}"


def _costs(costs: Costs) -> str:
    cues, steps = count(costs.cues, "distinct cue"), count(costs.depth, "step")
    text = f"The design has {cues}, and a learner takes at most {steps}."
    if costs.competition:
        text += f" A competition is among at most {count(costs.competition, 'grammar')}."
    return text
