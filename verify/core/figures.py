"""What a result's figures show, as plain data. `learnability.verify.reports` draws them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypeAlias

from learnability.spaces.grammars import called, name_and_id

Role: TypeAlias = Literal["goal", "safe", "at risk", "trap", "step"]
Points: TypeAlias = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Plot:
    """The base of the descriptions of figures."""

    name: str  # one word, by which a user chooses it
    title: str


@dataclass(frozen=True)
class Curves(Plot):
    """Lines through points (x, y), each under its name. Give the most important first."""

    x: str  # what the horizontal axis counts, such as "inputs"
    y: str
    lines: Mapping[str, Points]
    _: KW_ONLY
    shares: bool = True  # whether y runs from 0 to 1
    bands: Mapping[str, Sequence[tuple[float, float]]] = field(
        default_factory=dict
    )  # y's range at each point
    log: bool = False  # whether x is logarithmic even if that was not asked for
    faint: Sequence[Points] = ()  # many more lines, which are drawn thin and have no names


@dataclass(frozen=True)
class Bars(Plot):
    """Horizontal bars. Each series, such as a learner, has a value for some of the labels."""

    x: str  # what the length of a bar measures
    series: Mapping[str, Mapping[str, float]]  # a lone series may be named ""
    _: KW_ONLY
    shares: bool = False  # whether x runs from 0 to 1, unless all the bars would then be tiny
    stacked: bool = False  # whether the series are parts of one bar


@dataclass(frozen=True)
class Strips(Plot):
    """Panels side by side, with a row for each learner: a stroke for each of its values, and their mean."""

    panels: Mapping[str, Mapping[str, Sequence[float]]]  # by measure, and then by learner
    _: KW_ONLY
    shares: Sequence[str] = ("success",)  # the measures that run from 0 to 1


@dataclass(frozen=True)
class Box:
    """A node of a graph. Layer 0 is drawn at the top."""

    label: str
    layer: int
    role: Role


@dataclass(frozen=True)
class Arrow:
    """An edge between the boxes with these keys."""

    source: Hashable
    other: Hashable
    label: str = ""
    marked: bool = False
    form: str = ""  # an input that causes this move, which is drawn on request


@dataclass(frozen=True)
class Graph(Plot):
    """Boxes in layers and arrows between them, with the words for each role that the legend explains."""

    boxes: dict[Hashable, Box]
    arrows: list[Arrow]
    legend: dict[Role, str]


def grammar_lines(grammar: Mapping[str, str]) -> str:
    """A grammar as the text of a box: what it is called, and then its values unless they are too many."""
    values = [f"{parameter}={value}" for parameter, value in grammar.items()]
    name, id = name_and_id(grammar)
    if len(values) > 6:
        values = [] if name else [", ".join(values)]
    heading = f"id {id}" if id and not name else called(grammar)
    return "\n".join(filter(None, [heading, *values]))
