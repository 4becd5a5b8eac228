"""Boxes in layers and the arrows between them, drawn with Matplotlib.

A place is a complex number, in inches from the top left, with the imaginary part upward. An arrow is a
quadratic Bézier curve with some *bend*, as in Matplotlib's connection style `arc3`.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from learnability.verify.core.figures import Arrow, Graph, Role
from learnability.verify.reports.style import (
    GREY,
    LINE_HEIGHT,
    RED,
    TITLE_WIDTH,
    WIDTH,
    Choices,
    NotebookFigure,
    lines_in,
    wrapped,
)

FRAMES: dict[Role, dict[str, Any]] = {
    "goal": {"facecolor": "#b7e4c7", "edgecolor": "black", "linewidth": 2},
    "safe": {"facecolor": "white", "edgecolor": GREY},
    "step": {"facecolor": "white", "edgecolor": GREY},
    "at risk": {"facecolor": "#fff1c2", "edgecolor": "black", "linestyle": "--"},
    "trap": {"facecolor": RED, "edgecolor": RED},
}
BENDS = [0.13, 0.22, -0.13, -0.22, 0.35, -0.35, 0.5, -0.5]  # the gentlest first
ALONG = sorted(
    np.linspace(0.2, 0.8, 21), key=lambda t: abs(t - 0.5)
)  # where a caption may stand on its arrow
BOX_SIZE, CAPTION_SIZE = 9, 7.5  # of type, in points
COLUMN, LEGEND_HEIGHT = 1.5, 0.4


def graph_figure(graph: Graph, choices: Choices) -> Figure:
    """Boxes in layers, with the marked arrows thick and red."""
    sizes = Counter(box.layer for box in graph.boxes.values())
    widest, row = max(sizes.values()), {layer: n for n, layer in enumerate(sorted(sizes))}
    labels = {key: wrapped(box.label, 60 if widest == 1 else 22) for key, box in graph.boxes.items()}
    captions = [wrapped(_caption(arrow, choices), 22 if widest > 4 else 34, 6) for arrow in graph.arrows]
    box_height = LINE_HEIGHT * max(map(lines_in, labels.values())) + 0.1
    pitch = box_height + 0.4 + LINE_HEIGHT * max(map(lines_in, captions), default=0)
    if any(captions) and widest > 1:
        pitch += 0.25
    width = max(WIDTH, COLUMN * widest)
    title = wrapped(graph.title, int(TITLE_WIDTH * width / WIDTH))
    top = LINE_HEIGHT * lines_in(title) + 0.4 + box_height / 2
    height = top + (len(row) - 1) * pitch + box_height / 2 + 0.25 + (LEGEND_HEIGHT if graph.legend else 0)

    figure = NotebookFigure((width, height))
    figure.suptitle(title, y=1 - 0.08 / height)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(-height, 0))
    axes.set_axis_off()
    places = {
        key: complex(share * width, -top - row[graph.boxes[key].layer] * pitch)
        for key, share in _across(graph).items()
    }
    canvas = _Canvas(axes, places)
    for key, box in graph.boxes.items():
        canvas.box(key, labels[key], box.role)
    entering = Counter(arrow.other for arrow in graph.arrows)
    is_tree = all(number == 1 for number in entering.values())
    for arrow, caption in zip(graph.arrows, captions, strict=True):
        source, other = graph.boxes[arrow.source], graph.boxes[arrow.other]
        is_branch = row[other.layer] == row[source.layer] + 1 and entering[arrow.other] == 1
        if widest == 1 and is_tree:
            canvas.curve(arrow, caption, bend=0)
        elif is_branch and lines_in(arrow.label) > 1:
            # The bars of neighbouring boxes are at different heights, so that they cannot merge.
            stagger = int(places[arrow.source].real / width * sizes[source.layer]) % 3
            canvas.elbow(arrow, caption, box_height / 2 + 0.1 + 0.06 * stagger, box_height / 2 + 0.1)
        else:
            canvas.curve(arrow, caption, canvas.clear_bend(arrow))
    canvas.place_captions()
    used = {box.role for box in graph.boxes.values()}
    if keys := [Patch(**FRAMES[role], label=words) for role, words in graph.legend.items() if role in used]:
        figure.legend(handles=keys, loc="lower center", ncols=len(keys), frameon=False)
    return figure


def _caption(arrow: Arrow, choices: Choices) -> str:
    return f"{arrow.label}\n“{arrow.form}”" if choices.show_forms and arrow.form else arrow.label


def _across(graph: Graph) -> dict[Hashable, float]:
    """Where each box stands across the page, from 0 to 1: near the boxes above it that it is joined to."""
    across: dict[Hashable, float] = {}

    def pull(key: Hashable) -> float:
        joined = [a.source if a.other == key else a.other for a in graph.arrows if key in (a.source, a.other)]
        return float(np.mean([across[k] for k in joined if k in across] or [0.5]))

    for layer, size in sorted(Counter(box.layer for box in graph.boxes.values()).items()):
        row = sorted((key for key, box in graph.boxes.items() if box.layer == layer), key=pull)
        across.update({key: (n + 0.5) / size for n, key in enumerate(row)})
    return across


class _Canvas:
    """Draws boxes and arrows, and keeps each caption clear of what is already there."""

    def __init__(self, axes: Axes, places: Mapping[Hashable, complex]):
        self.axes, self.places = axes, places
        self.frames: dict[Hashable, Any] = {}
        self.taken: list[tuple[complex, complex]] = []  # the centre and the size of each text
        self.curves: list[tuple[Arrow, str, float]] = []  # each with its caption and its bend

    def box(self, key: Hashable, label: str, role: Role) -> None:
        place, frame = self.places[key], FRAMES[role] | {"boxstyle": "round,pad=0.4"}
        colour = "white" if role == "trap" else "black"
        text = self.axes.text(
            place.real, place.imag, label, ha="center", va="center", color=colour, bbox=frame
        )
        self.frames[key] = text.get_bbox_patch()
        self.taken.append((place, _size(label, BOX_SIZE) + 0.25 + 0.25j))

    def curve(self, arrow: Arrow, caption: str, bend: float) -> None:
        """An arrow from box to box. Its caption waits for `place_captions`."""
        self._arrow(arrow, self.places[arrow.source], bend)
        self.curves.append((arrow, caption, bend))

    def place_captions(self) -> None:
        """Put each curve's caption on it, where it hides the least text, and then the fewest curves."""
        traces = [self._points(arrow, bend, np.linspace(0, 1, 101)) for arrow, _, bend in self.curves]
        for n, (arrow, caption, bend) in enumerate(self.curves):
            size, others = _size(caption, CAPTION_SIZE), np.array(traces[:n] + traces[n + 1 :]).ravel()
            spots = self._points(arrow, bend, ALONG)
            gaps = spots[:, None] - others
            crossed = ((abs(gaps.real) < size.real / 2) & (abs(gaps.imag) < size.imag / 2)).sum(axis=1)
            best = np.lexsort((crossed, [self._overlap(spot, size) for spot in spots]))[0]
            self._caption(caption, spots[best])

    def elbow(self, arrow: Arrow, caption: str, drop: float, clearance: float) -> None:
        """An arrow that goes down by `drop`, across, and down again. A wide fan has room for its caption."""
        start, end = self.places[arrow.source], self.places[arrow.other]
        corner = complex(end.real, start.imag - drop)
        bar = [start.real, start.real, end.real], [start.imag, corner.imag, corner.imag]
        self.axes.plot(*bar, **_line(arrow), zorder=2 if arrow.marked else 1)
        self._arrow(arrow, corner, bend=0)
        self._caption(caption, (corner + end + 1j * clearance) / 2)

    def clear_bend(self, arrow: Arrow) -> float:
        """The gentlest bend that keeps an arrow clear of the other boxes, or else the one that does best."""
        others = np.array([p for key, p in self.places.items() if key not in (arrow.source, arrow.other)])

        def clearance(bend: float) -> float:
            curve = self._points(arrow, bend, np.linspace(0, 1, 21))
            return float(np.abs(curve[:, None] - others).min(initial=0.6))

        # With the opposite bend, it would lie on top of the arrow that goes the other way.
        taken = [
            -bend for back, _, bend in self.curves if (back.other, back.source) == (arrow.source, arrow.other)
        ]
        return max((bend for bend in BENDS if bend not in taken), key=clearance)

    def _points(self, arrow: Arrow, bend: float, along: Any) -> Any:
        """The places on an arrow at these shares of the way."""
        start, end, t = self.places[arrow.source], self.places[arrow.other], np.array(along)
        return start + (end - start) * (t - 2j * bend * t * (1 - t))

    def _overlap(self, centre: complex, size: complex) -> float:
        """The area that a text would share with those already placed."""
        area = 0.0
        for other, other_size in self.taken:
            gap, reach = centre - other, (size + other_size) / 2
            area += max(0, reach.real - abs(gap.real)) * max(0, reach.imag - abs(gap.imag))
        return area

    def _arrow(self, arrow: Arrow, start: complex, bend: float) -> None:
        end = self.places[arrow.other]
        shape = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "shrinkA": 0}
        ends = {"patchA": self.frames[arrow.source], "patchB": self.frames[arrow.other]}
        self.axes.annotate(
            "", (end.real, end.imag), (start.real, start.imag), arrowprops=shape | ends | _line(arrow)
        )

    def _caption(self, caption: str, place: complex) -> None:
        if caption:
            paper = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            self.axes.text(
                place.real,
                place.imag,
                caption,
                ha="center",
                va="center",
                size=CAPTION_SIZE,
                bbox=paper,
                zorder=4,
            )
            self.taken.append((place, _size(caption, CAPTION_SIZE)))


def _line(arrow: Arrow) -> dict[str, Any]:
    return {"color": RED, "linewidth": 2.2} if arrow.marked else {"color": GREY, "linewidth": 0.8}


def _size(text: str, points: float) -> complex:
    """About how wide and high a text is."""
    longest = max(map(len, text.splitlines()), default=0)
    return complex(0.6 * longest + 0.5, 1.2 * lines_in(text) + 0.3) * points / 72
