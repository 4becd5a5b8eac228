"""The result of `acquire`: its data, its tables and its figures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from heapq import nlargest
from math import ceil, floor, log10
from typing import Any, Literal, NamedTuple

from learnability.spaces.grammars import Grammar, label
from learnability.verify.core.figures import Bars, Curves, Plot
from learnability.verify.core.results import HIDDEN, Result, to_jsonable
from learnability.verify.core.tables import Interval, Part, Table, Value, percent
from learnability.verify.core.text import count
from learnability.verify.engines.simulation.results import Plan

MAX_ERROR = 1e-6  # the error that a certified generation may have
MAX_DOUBT = 1e-3  # the most that one step may err, or that the test of stability may move a generation
LEAST_SHOWN = 0.00005  # a smaller share rounds to 0 in the text
LEADING = 8  # the grammars that text and figures show


class GrammarShare(NamedTuple):
    """The share of a generation that passes on one grammar, with its interval if it is simulated."""

    grammar: Grammar
    share: float
    interval: Interval | None = None


class ValueShare(NamedTuple):
    """The share of a generation that passes on a grammar with one value."""

    parameter: str
    value: str
    share: float
    interval: Interval | None = None


@dataclass(frozen=True)
class CorpusSummary:
    """The corpus that the first children hear."""

    forms: int  # that are distinct
    foreign: float  # the share of the inputs that no grammar generates
    foreign_forms: list[str]


@dataclass(frozen=True)
class Accuracy:
    """How far computed shares can be trusted. Each list has a sum over the grammars for each generation."""

    step_errors: list[float]  # a bound on the error, if the generation before it is taken as exact
    errors: list[float | None]  # a bound with all the inherited error, or None if none is known
    sensitivity: list[float] | None = None  # the change in the test of stability, if that was needed
    could_certify: bool = field(default=False, metadata=HIDDEN)  # whether that is possible, and was not tried

    @property
    def certified(self) -> int:
        """How many generations, from the first on, have a small bound."""
        small = [error is not None and error <= MAX_ERROR for error in self.errors]
        return [*small, False].index(False)

    @property
    def unstable(self) -> int | None:
        """The first generation that fails the test of stability, if one does."""
        moved = enumerate(self.sensitivity or [], 1)
        return next((number for number, distance in moved if distance > MAX_DOUBT), None)

    @property
    def too_coarse(self) -> bool:
        """Whether even a single generation has no useful bound."""
        return max(self.step_errors) > MAX_DOUBT

    def __str__(self) -> str:
        if self.too_coarse:
            bound = _rounded_up(max(self.step_errors))
            return f"With so many inputs, rounding errors may add up to {bound} in a generation. Use fewer."
        known = [error or 0 for error in self.errors[: max(self.certified, 1)]]
        bound = _rounded_up(max(known))
        if len(known) == len(self.errors):
            return f"The shares are computed. In each generation their errors add up to at most {bound}."
        first = "the first generation" if len(known) == 1 else f"generations 1 to {len(known):,}"
        sentences = [
            f"The shares are computed. Their errors add up to at most {bound} in {first}, and each later one "
            f"is within {_rounded_up(max(self.step_errors))} of what its parents, as computed, would give."
        ]
        if self.unstable:
            sentences.append(
                f"The change is unstable: the slightest difference grows, so from generation "
                f"{self.unstable:,} on the shares may depend on rounding. Tilt the speakers' shares a little "
                "to see each way that it can go."
            )
        elif self.sensitivity:
            sentences.append(
                f"A test of stability moved no generation by over {_rounded_up(max(self.sensitivity))}."
            )
            if self.could_certify:
                sentences.append("--certify seeks a bound for them all.")
        return " ".join(sentences)


@dataclass(frozen=True)
class Acquisition(Result):
    """What learners come to hold. Each list has an entry for each generation, from the first children on."""

    space: str
    learner: str
    scope: str
    inputs: int
    speakers: list[GrammarShare] | None  # whom the first children hear, unless it is a corpus
    corpus: CorpusSummary | None
    generations: list[list[GrammarShare]]  # the grammars that have a share, the largest first
    values: list[list[ValueShare]]
    several: list[float]  # the share that holds several grammars, and passes on any one of them
    none: list[float]  # the share that holds no grammar, and passes nothing on
    accuracy: Accuracy | None  # None if the shares are simulated
    plan: Plan | None  # None if they are computed
    # For each of the last generation's grammars, the share of the first children's inputs that it generates.
    coverage: Sequence[float] = field(default=(), metadata=HIDDEN)
    speakers_values: Sequence[ValueShare] = field(default=(), metadata=HIDDEN)

    @property
    def verdict(self) -> Literal["certified", "computed", "simulated", "unknown"]:
        """Whether every generation has a small bound on its error, or else how its shares were found."""
        if self.accuracy is None:
            return "simulated"
        if self.accuracy.unstable or self.accuracy.too_coarse:
            return "unknown"
        return "certified" if self.accuracy.certified == len(self.generations) else "computed"

    @property
    def exit_code(self) -> int:
        """3 if the shares depend on rounding."""
        return 3 if self.verdict == "unknown" else 0

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Only simulated shares have an `interval`."""
        data: dict[str, Any] = {"verdict": self.verdict}
        for name in (each.name for each in fields(self) if each.metadata.get("json", True)):
            value = getattr(self, name)
            if name in ("generations", "values"):
                data[name] = [list(map(_as_json, shares)) for shares in value]
            elif name == "speakers" and value is not None:
                data[name] = list(map(_as_json, value))
            else:
                data[name] = to_jsonable(value)
        return data

    @property
    def headline(self) -> str:
        after = count(self.inputs, "input")
        if len(self.generations) > 1:
            after = f"{len(self.generations):,} generations of {after}"
        if self.verdict == "unknown":
            return f"It is unknown what {self.learner} holds on {self.space} after {after}."
        outcome = "no learner holds a grammar"
        if last := self.generations[-1]:
            outcome = f"the leading grammar is {label(last[0].grammar)}, with {percent(last[0].share)}"
        return f"With {self.learner} on {self.space}, after {after}, {outcome}."

    def contents(self) -> Iterator[Part]:
        yield "\n".join([self.headline, self._source(), *([f"Scope: {self.scope}."] if self.scope else [])])
        yield self._last_table()
        yield self._values_table() if len(self.generations) == 1 else self._course_table()
        yield "\n".join([*self._undecided(), self._method()])

    def appendices(self) -> Iterator[Table]:
        """Every share of every generation, which the text has no room for."""
        grammars = [(number, *each) for number, shares in enumerate(self.generations, 1) for each in shares]
        columns, title = ["generation", "grammar", "share"], "The grammars of each generation"
        yield self._table("generations", columns, grammars, title=title, main=True)
        if len(self.generations) > 1:
            values = [(number, *each) for number, shares in enumerate(self.values, 1) for each in shares]
            columns, title = ["generation", "parameter", "value", "share"], "The values of each generation"
            yield self._table("values", columns, values, title=title)

    def _source(self) -> str:
        """What the first children hear, as a sentence."""
        who = "The first learners" if len(self.generations) > 1 else "Learners"
        if self.corpus:
            heard = f"{who} hear a corpus of {count(self.corpus.forms, 'distinct form')}."
            if not self.corpus.foreign_forms:
                return heard
            examples = ", ".join(f"“{form}”" for form in self.corpus.foreign_forms[:3])
            return f"{heard} No grammar generates {percent(self.corpus.foreign)} of it, such as {examples}."
        speakers = self.speakers or []
        if len(speakers) > 3:
            return f"{who} hear speakers of {len(speakers):,} grammars."
        return f"{who} hear {' and '.join(f'{percent(s.share)} {label(s.grammar)}' for s in speakers)}."

    def _table(self, name: str, columns: list[str], rows: Sequence[Sequence[Value]], **options: Any) -> Table:
        """A table whose last column has the intervals, which is left out unless the shares are simulated."""
        if self.plan:
            columns = [*columns, f"{100 * self.plan.confidence:g}% interval"]
        else:
            rows = [row[:-1] for row in rows]
        return Table(
            name, columns, rows, formats=dict.fromkeys(set(columns) - {"generation"}, _share_text), **options
        )

    def _last_table(self) -> Table:
        parsed = "corpus parsed" if self.corpus else "speech parsed"
        pairs = zip(self.generations[-1], self.coverage, strict=True)
        rows = [(each.grammar, generated, each.share, each.interval) for each, generated in pairs]
        title = f"The grammars of generation {len(self.generations):,}" if len(self.generations) > 1 else ""
        return self._table("grammars", ["grammar", parsed, "share"], rows, title=title, shown=LEADING)

    def _values_table(self) -> Table:
        return self._table("values", ["parameter", "value", "share"], self.values[0], shown=None)

    def _course_table(self) -> Table:
        """Each value's share in some of the generations, side by side."""
        last = len(self.values)
        stride = ceil(last / 6)
        chosen = sorted({1, *range(stride, last, stride), last})
        columns = {"speakers": self.speakers_values} if self.speakers_values else {}
        columns |= {f"{number:,}": self.values[number - 1] for number in chosen}
        rows = [
            (f"{shares[0].parameter}={shares[0].value}", *(each.share for each in shares))
            for shares in zip(*columns.values(), strict=True)
        ]
        title, formats = "Each value's share, by generation", dict.fromkeys(columns, _share_text)
        return Table("course", ["value", *columns], rows, title=title, shown=None, formats=formats)

    def _undecided(self) -> Iterator[str]:
        """Sentences on the learners that do not hold just one grammar."""
        who = "the learners of some generation" if len(self.generations) > 1 else "the learners"
        if (several := max(self.several)) >= LEAST_SHOWN:
            yield f"{percent(several)} of {who} hold several grammars, and pass on any one of them."
        if (none := max(self.none)) >= LEAST_SHOWN:
            yield f"{percent(none)} of {who} hold no grammar. They have no share, and do not speak."
        if not self.generations[-1]:
            yield f"Generation {len(self.generations):,} has no speaker, so none follows it."

    def _method(self) -> str:
        if self.plan is None:
            return str(self.accuracy)
        text = f"The shares are simulated, with {count(self.plan.runs, 'learner')} and seed {self.plan.seed}."
        if len(self.generations) > 1:
            text += (
                " Each interval takes the generation before it as it was simulated, and so leaves out the"
                " drift of earlier ones. Compare several seeds."
            )
        return text

    def figures(self) -> Iterator[Plot]:
        grammars = [{label(each.grammar): each for each in shares} for shares in self._leading()]
        values = [
            {f"{each.parameter}={each.value}": each for each in shares} for shares in self._all_values()
        ]
        yield self._plot("grammars", "The leading grammars", grammars)
        yield self._plot("values", "Each value's share", values, by_change=True)

    def _all_values(self) -> list[Sequence[ValueShare]]:
        """The shares of the values from generation 0, which is empty for a corpus."""
        return [self.speakers_values, *self.values]

    def _leading(self) -> list[list[GrammarShare]]:
        """From generation 0, the shares of the grammars that have the largest shares at any time."""
        generations = [self.speakers or [], *self.generations]
        peaks: dict[tuple[str, ...], float] = defaultdict(float)
        for shares in generations[1:] if len(self.generations) == 1 else generations:
            for each in shares[:LEADING]:
                key = tuple(each.grammar.values())
                peaks[key] = max(peaks[key], each.share)
        leaders = set(nlargest(LEADING, peaks, key=peaks.__getitem__))
        return [
            [each for each in shares if tuple(each.grammar.values()) in leaders] for shares in generations
        ]

    def _plot(
        self,
        name: str,
        subject: str,
        series: Sequence[Mapping[str, GrammarShare | ValueShare]],
        by_change: bool = False,
    ) -> Plot:
        """Bars for one generation, and curves for several. `series` begins with generation 0."""
        title = f"{subject}: {self.learner} on {self.space}, after {count(self.inputs, 'input')}"
        if len(self.generations) == 1:
            return Bars(
                name, title, "share", {"": {key: each.share for key, each in series[1].items()}}, shares=True
            )
        numbers = range(0 if self.speakers else 1, len(series))
        names = list(dict.fromkeys(key for shares in reversed(series) for key in shares))
        absent = GrammarShare({}, 0.0)
        if by_change:  # since a figure may have no room for them all
            changes = {key: [shares[key].share for shares in series if shares] for key in names}
            names.sort(key=lambda key: round(min(changes[key]) - max(changes[key]), 9))
        found = {key: [series[number].get(key, absent) for number in numbers] for key in names}
        lines = {
            key: [(n, each.share) for n, each in zip(numbers, row, strict=True)] for key, row in found.items()
        }
        bands = {
            key: [each.interval or (each.share, each.share) for each in row] for key, row in found.items()
        }
        return Curves(name, title, "generation", "share", lines, bands=bands if self.plan else {})


def _as_json(share: GrammarShare | ValueShare) -> dict[str, Any]:
    data = share._asdict()
    if interval := data.pop("interval"):
        data["interval"] = list(interval)
    return data


def _share_text(share: float) -> str:
    """A share to four places, which is 0 or 1 only if the share is.

    >>> [_share_text(share) for share in (0, 1e-9, 0.86041, 0.99999)]
    ['0.0000', '<0.0001', '0.8604', '>0.9999']
    """
    if 0 < share < LEAST_SHOWN:
        return "<0.0001"
    return ">0.9999" if 1 - LEAST_SHOWN <= share < 1 - 1e-12 else f"{share:.4f}"


def _rounded_up(bound: float) -> str:
    """A bound, to one digit.

    >>> _rounded_up(3.2e-11)
    '4e-11'
    """
    unit = 10.0 ** floor(log10(bound)) if bound else 1.0
    return f"{ceil(bound / unit) * unit:.0e}"
