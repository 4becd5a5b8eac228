"""The report on a design. Each part is worked out when it is first read."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from learnability.learners.designs import Design
from learnability.spaces.grammars import Grammar, show
from learnability.verify.core.problem import Problem
from learnability.verify.core.results import count, table
from learnability.verify.core.truncation import and_more, listing
from learnability.verify.families.designs.costs import Costs, Property, costs, properties
from learnability.verify.families.designs.cue_properties import CueFacts, Dead, Facts, Race
from learnability.verify.families.designs.paths import Failure, Paths
from learnability.verify.families.designs.waits import CONFIDENCE, Waiting, brief_waiting

PARTS = ("complete", "failures", "cues", "dead", "races", "costs", "properties", "waiting", "warning")
LACKS = {
    "sufficient": "not sufficient: it fires wrongly for",
    "available": "not generally available: it cannot fire for",
    "independent": "dependent: with nothing set, it would fire wrongly for",
}


class DesignReport(Mapping[str, Any]):
    """Its parts by name, as `--json` prints them. If not `complete`, it has only the failures."""

    def __init__(self, problem: Problem[Design], paths: Paths, failures: Mapping[int, Failure]):
        self._problem, self._paths, self._failures = problem, paths, failures
        self.complete = paths.complete

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self._paths)

    @cached_property
    def failures(self) -> dict[str, list[Grammar]]:
        """The failing targets, by the first step that goes wrong."""
        groups: dict[str, list[Grammar]] = {failure.step: [] for failure in self._failures.values()}
        for target, failure in sorted(self._failures.items()):
            groups[failure.step].append(self._problem.space.grammar(target))
        return groups

    @cached_property
    def cues(self) -> list[CueFacts] | None:
        """Each branch that concludes something."""
        return self._facts.cues() if self.complete else None

    @cached_property
    def dead(self) -> list[Dead] | None:
        """The branches that can never fire."""
        return self._facts.dead() if self.complete else None

    @cached_property
    def races(self) -> list[Race] | None:
        """The branches that race."""
        return self._facts.races() if self.complete else None

    @cached_property
    def costs(self) -> Costs | None:
        """The costs of section 3.4."""
        return costs(self._paths) if self.complete else None

    @cached_property
    def properties(self) -> dict[str, Property] | None:
        """The properties of (3.3.1), by letter."""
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

    def __getitem__(self, part: str) -> Any:
        if part not in PARTS:
            raise KeyError(part)
        return getattr(self, part)

    def __iter__(self) -> Iterator[str]:
        return iter(PARTS)

    def __len__(self) -> int:
        return len(PARTS)

    def __str__(self) -> str:
        return "\n\n".join(filter(None, self._sections()))

    def _sections(self) -> Iterator[str]:
        yield self.warning or ""
        yield _listing(
            "Failing targets, by the first step that goes wrong:",
            [
                f"“{step}”: {count(len(ts), 'target')}, such as {show(ts[0])}"
                for step, ts in self.failures.items()
            ],
        )
        if not (self.costs and self.properties):
            yield "The design has too many paths to report on its cues. Remove branches that race."
            return
        if len(self._problem.targets) < len(self._problem.space):
            yield "Apart from independence and interactivity, what follows covers only the chosen targets."
        yield _cue_table(self.cues or [])
        yield _listing(
            "Where cues fall short:",
            [
                f"{c} is {LACKS[lacks]} {c.witnesses[lacks]}"
                for lacks in LACKS
                for c in self.cues or []
                if _shows(c, lacks)
            ],
        )
        yield _listing(
            "Never fires:", [f"{d if d.branch else f'“{d.step}”'}: {d.reason}" for d in self.dead or []]
        )
        yield _listing("Races:", [_race(r) for r in sorted(self.races or [], key=lambda r: not r.harmful)])
        yield _costs(self.costs, self.properties)
        yield str(self.waiting or "")


def _shows(cue: CueFacts, lacks: str) -> bool:
    return lacks in cue.witnesses and not (lacks == "independent" and cue.sufficient is False)


def _listing(title: str, items: Sequence[str], most: int = 8) -> str:
    return listing(title, items, most) if items else ""


def _cue_table(cues: Sequence[CueFacts], most: int = 30) -> str:
    words = {True: "yes", False: "no", None: "-"}
    rows = [
        [
            _cut(cue.step, 32),
            cue.branch,
            _cut(cue.effect, 36),
            *(
                words[None if cue.degree is None else fact]
                for fact in (cue.sufficient, cue.available, cue.independent)
            ),
            {None: "-", 0: "disjunctive"}.get(cue.degree, cue.degree),
        ]
        for cue in cues[:most]
    ]
    headers = ["step", "branch", "effect", "sufficient", "available", "independent", "interactivity"]
    return "\n".join([table(rows, headers), *and_more(len(cues), most)]) if rows else ""


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _race(race: Race) -> str:
    first, second = race.branches
    outcome = "and one is wrong" if race.harmful else "and both leave a goal"
    return f"“{race.step}”: branches {first} and {second} are enabled for {show(race.target)}, {outcome}"


def _costs(costs: Costs, properties: Mapping[str, Property]) -> str:
    parts = [
        f"{count(costs.cues, 'cue')} stored",
        f"depth {costs.depth}",
        f"a tree of {count(costs.nodes, 'node')}",
    ]
    parts += [f"at most {count(costs.competition, 'grammar')} in a competition"] * bool(costs.competition)
    kept = ", ".join(letter for letter, checked in properties.items() if checked.kept)
    lines = [f"Costs: {', '.join(parts)}.", f"Of the properties in (3.3.1) it keeps {kept or 'none'}."]
    for letter, broken in properties.items():
        some = ", ".join(broken.exceptions[:4]) + ", …" * (len(broken.exceptions) > 4)
        lines += [f"  Not {letter} ({broken.statement}): {some}"] * (not broken.kept)
    return "\n".join(lines)
