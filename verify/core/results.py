"""What commands return. A result knows its exit code and its JSON object, and declares what it shows.

What it shows is plain data: `contents` yields paragraphs and tables, `appendices` the tables that text has no
room for, and `figures` describes plots. Its text, its `repr`, its view in a notebook, `to_frame`, `--table`,
`--figure` and `--html` all follow from those.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from fractions import Fraction
from math import isfinite
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from learnability.learners.runs import Learner
from learnability.spaces.bits import Indices
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.grammars import Grammar, in_full, label
from learnability.verify.core.figures import Plot
from learnability.verify.core.markup import as_html
from learnability.verify.core.problem import Problem
from learnability.verify.core.tables import Part, Table, as_text, number_text
from learnability.verify.core.text import count
from learnability.verify.core.truncation import and_more

if TYPE_CHECKING:
    from pandas import DataFrame

Verdict: TypeAlias = Literal["proved", "refuted", "unknown", "bounded", "tested"]
EXIT_CODES = {"proved": 0, "bounded": 0, "tested": 0, "found": 0, "refuted": 1, "none": 1, "unknown": 3}
MAX_FAILURES_SHOWN = 12
HIDDEN = {"json": False}  # the metadata of a field that `--json` leaves out
OPTIONAL = {"optional": True}  # that of a field that it leaves out if it is None


def to_jsonable(value: Any) -> Any:
    """A value as strict JSON data. A fraction becomes text, and a number that is not finite becomes null."""
    if value is None or isinstance(value, (str, int)):
        return value
    if type(value) is list and set(map(type, value)) <= {str, int}:
        return value.copy()
    if type(value) is dict and set(map(type, [*value, *value.values()])) == {str}:  # such as a grammar
        return value.copy()
    if isinstance(value, np.ndarray | np.generic):
        return to_jsonable(value.tolist())
    if isinstance(value, float):
        return value if isfinite(value) else None
    if is_dataclass(value):
        return {name: to_jsonable(item) for name, item in json_fields(value).items()}
    if isinstance(value, Mapping):
        named = {str(key): to_jsonable(item) for key, item in value.items()}
        if len(named) < len(value):
            raise InputError("two keys of a table are written alike, as 1 and '1' are. Rename one.")
        return named
    if isinstance(value, Fraction):
        return number_text(value)
    if isinstance(value, PathLike):
        return fspath(value)
    return [to_jsonable(item) for item in (sorted(value) if isinstance(value, set | frozenset) else value)]


def json_fields(value: Any) -> dict[str, Any]:
    """The fields of a dataclass that its JSON has, by name."""
    return {
        f.name: getattr(value, f.name)
        for f in fields(value)
        if f.metadata.get("json", True) and not ("optional" in f.metadata and getattr(value, f.name) is None)
    }


class Shown:
    """Something that is shown to a reader as paragraphs and tables. A subclass defines `contents`."""

    def __init_subclass__(cls) -> None:
        if "__repr__" not in vars(cls):  # or `dataclass` would write one that lists every field
            cls.__repr__ = Shown.__repr__  # type: ignore[method-assign]

    @abstractmethod
    def contents(self) -> Iterator[Part]:
        """The paragraphs and tables, in the order of reading. The first line sums up the rest."""
        raise NotImplementedError

    def appendices(self) -> Iterator[Table]:
        """More tables, for pages, notebooks and files. Text leaves them out, and does not pay for them."""
        yield from ()

    @property
    def headline(self) -> str:
        """The sentence that sums it up."""
        return str(next(self.contents(), "")).partition("\n")[0].rstrip(".:") + "."

    def tables(self) -> list[Table]:
        """The tables, with the main one first, and each with a name of its own."""
        tables = [part for part in self.contents() if isinstance(part, Table)]
        tables = sorted([*tables, *self.appendices()], key=lambda table: not table.main)
        seen: Counter[str] = Counter()  # several learners may each bring a table of one name
        for n, table in enumerate(tables):
            seen[table.name] += 1
            if seen[table.name] > 1:
                tables[n] = replace(table, name=f"{table.name}-{seen[table.name]}")
        return tables

    def __str__(self) -> str:
        return as_text(self.contents())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline.removesuffix('.')}>"

    def _repr_html_(self) -> str:
        return as_html([*self.contents(), *self.appendices()])


class Report(Shown):
    """The base of what one family of learners adds to a result."""

    @property
    def warning(self) -> str | None:
        """Why the verdict may not mean what it seems to, which `check` shows too."""
        return None

    def lead(self) -> Iterator[Part]:
        """What a reader should see straight after the verdict, ahead of any counterexample."""
        yield from ()


@dataclass(frozen=True)
class Section:
    """A part of a page that a reader can fold away."""

    title: str
    status: str  # a word for the badge before the title
    contents: Iterable[Part]
    figures: Iterable[Plot]
    open: bool


class Result(Shown):
    """The base of every command's result. Subclasses are dataclasses."""

    def figures(self) -> Iterator[Plot]:
        """What can be drawn, the most telling first. Each is worked out only when it is asked for."""
        yield from ()

    def sections(self) -> Iterator[Section]:
        """What a page shows below the contents, such as the details of each claim."""
        yield from ()

    @property
    def status(self) -> str:
        """The verdict in a word, for the badge on a page, or "" if there is none."""
        return str(getattr(self, "verdict", ""))

    def to_frame(self, table: str | None = None) -> DataFrame:
        """The main table, or the one with this name, for pandas. Each parameter has a column of its own."""
        tables = {each.name: each for each in self.tables()}
        if not tables:
            raise InputError("this result has no table. Read its fields, or call to_json().")
        if table is not None and table not in tables:
            raise unknown_name("table", table, list(tables))
        return tables[table or next(iter(tables))].to_frame()

    @property
    def exit_code(self) -> int:
        """What the command line exits with."""
        return EXIT_CODES[getattr(self, "verdict", "proved")]

    def __bool__(self) -> bool:
        """Whether it exits with 0, so that `assert prove(...)` fails on a refutation."""
        return self.exit_code == 0

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        data: dict[str, Any] = to_jsonable(self)
        return data


@dataclass(frozen=True)
class Event:
    """One line of a run: an input, or None for a step without one, and what the learner did."""

    form: str | None
    event: str


@dataclass(frozen=True)
class Counterexample:
    """A run that fails, told for a linguist. Whoever builds one replays it on the real learner first."""

    target: Grammar
    run: list[Event]
    ends: list[Grammar]  # the grammar held at the end, or those that remain (a sample, if they are unlisted)
    reason: str  # why that is wrong or stuck, in a sentence or two
    form: str | None = None  # the form that shows it
    start: Grammar | None = None
    step: str | None = None  # the first step of a design that goes wrong

    def __str__(self) -> str:
        lines = [f"Target: {in_full(self.target)}"]
        lines += [f"Start: {in_full(self.start)}"] if self.start else []
        for number, event in enumerate(self.run, 1):
            lines.append(f"  {number}. " + (f"hears “{event.form}”: " if event.form else "") + event.event)
        if len(self.ends) == 1:
            lines.append(f"The learner ends on {in_full(self.ends[0])}.")
        else:
            lines.append(
                f"The learner ends with {count(len(self.ends), 'grammar')}{':' if self.ends else '.'}"
            )
            lines += [f"  {label(grammar)}" for grammar in self.ends[:6]]
            if len(self.ends) > 6:
                lines.append("  …")
        return "\n".join([*lines, self.reason])


@dataclass(frozen=True)
class TargetVerdict:
    """Whether one target is learned. `learnable` is None if that is unknown."""

    target: Grammar
    learnable: bool | None
    local_maxima: int | None = None  # for search learners: how many grammars are local maxima
    step: str | None = None  # for designs: the first step that goes wrong
    # The numbers of the local maxima, or of the grammars that a deductive learner is left with.
    ends: Indices | None = field(default=None, metadata=HIDDEN, compare=False)


@dataclass(frozen=True)
class Proof(Result):
    """The answer to: does this learner learn every target?"""

    verdict: Verdict
    space: str
    learner: str
    scope: str
    method: str  # how the verdict was reached or, if it is unknown, what was tried
    targets: list[TargetVerdict]  # empty for an unlisted space
    counterexample: Counterexample | None = None
    report: Report | None = None
    problem: Problem[Learner] | None = field(default=None, metadata=HIDDEN, compare=False, repr=False)
    # What works out the figures. That takes the learner's family, of which this layer knows nothing.
    draw: Callable[[Proof], Iterator[Plot]] | None = field(default=None, metadata=HIDDEN, compare=False)
    corpus: Report | None = field(
        default=None, metadata=OPTIONAL
    )  # how much of one each target does not hear
    verbose: bool = field(default=False, metadata=HIDDEN, compare=False)  # text has the report's appendices

    @staticmethod
    def of(
        problem: Problem[Learner],
        targets: list[TargetVerdict],
        counterexample: Counterexample | None,
        method: str,
        scope: Sequence[str] = (),
        report: Report | None = None,
    ) -> Proof:
        """The proof whose verdict follows from the verdicts on the problem's targets."""
        learnable = {target.learnable for target in targets}
        verdict: Verdict = "unknown"
        if False in learnable:
            verdict = "refuted"
        elif learnable == {True}:
            verdict = "proved"
        assert len(targets) == len(problem.targets) and (verdict == "refuted") == (counterexample is not None)
        space, learner = problem.space.name, problem.learner.name
        limits = problem.scope(*scope)
        return Proof(verdict, space, learner, limits, method, targets, counterexample, report, problem)

    @property
    def failing(self) -> list[TargetVerdict]:
        """The targets that are not learned."""
        return [target for target in self.targets if target.learnable is False]

    def figures(self) -> Iterator[Plot]:
        if self.draw:
            yield from self.draw(self)

    def contents(self) -> Iterator[Part]:
        outcome = {
            "proved": "learns every target of",
            "refuted": "does not learn every target of",
        }.get(self.verdict, "may or may not learn every target of")
        headline = f"{self.verdict}: {self.learner} {outcome} {self.space}."
        yield f"{headline}\nScope: {self.scope}.\nMethod: {self.method}."
        if self.report:
            yield from self.report.lead()
        if failing := self.failing:
            learned = sum(target.learnable is True for target in self.targets)
            title = f"It learns {learned:,} of {count(len(self.targets), 'target')}, and fails on:"
            lines = [_failure(target) for target in failing[:MAX_FAILURES_SHOWN]]
            yield "\n  ".join([title, *lines, *and_more(len(failing), len(lines))])
        if self.counterexample:
            yield str(self.counterexample)
        if self.report:
            yield from self.report.contents()
        if self.report and self.verbose:
            yield from self.report.appendices()
        if self.corpus:
            yield from self.corpus.contents()

    def appendices(self) -> Iterator[Table]:
        yield self._table()
        if self.report and not self.verbose:
            yield from self.report.appendices()

    def _table(self) -> Table:
        """A row for each target or, if the space is not listed, one for the verdict."""
        if not self.targets:
            row = [self.space, self.learner, self.verdict, self.scope]
            return Table("verdict", ["space", "learner", "verdict", "scope"], [row], main=True)
        more = [n for n in ("local_maxima", "step") if any(getattr(t, n) is not None for t in self.targets)]
        rows = [
            [t.target, "unknown" if t.learnable is None else t.learnable, *(getattr(t, n) for n in more)]
            for t in self.targets
        ]
        columns = ["target", "learnable", *(name.replace("_", " ") for name in more)]
        return Table(
            "targets",
            columns,
            rows,
            title="The verdict on each target",
            main=True,
            rank=lambda row: row[1] is True,
            marked=lambda row: row[1] is not True,
        )


def _failure(target: TargetVerdict) -> str:
    """A target that is not learned, with what goes wrong."""
    if target.local_maxima:
        return f"{label(target.target)}  ({count(target.local_maxima, 'local maximum', 'local maxima')})"
    return f"{label(target.target)}  (at “{target.step}”)" if target.step else label(target.target)
