"""Figures, drawn with Matplotlib. Labels are plain text: a `$` in one is a dollar sign."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from learnability.verify.reports.graphs import Arrow, Graph, placed

STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "learnability",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.min_exponent": 9,
}
FILLS = {"goal": "#b7e4c7", "safe": "#e3eefa", "step": "#e3eefa", "at risk": "#ffe8a3", "trap": "#f8b9b3"}
RED, GREY, BLUE = "#b3261e", "#6b7280", "#2563a8"


def wrapped(text: str, width: int, most: int = 7) -> str:
    """Printable text in a few short lines. A grammar is broken after a comma, and not inside a value.

    >>> print(wrapped("sets spec=final,comp=final", 20))
    sets spec=final,
    comp=final
    """
    printable = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    spaced = re.sub(r",(?=[^\s,=]+=)", ", ", printable).split("\n")
    lines = [short for line in spaced for short in wrap(line, width, break_on_hyphens=False)]
    return "\n".join(lines if len(lines) <= most else [*lines[: most - 1], "…"])


def graph_figure(graph: Graph) -> Figure:
    """Boxes in layers, with the marked arrows thick and red."""
    sizes, across = Counter(box.layer for box in graph.boxes.values()), placed(graph)
    row = {layer: n for n, layer in enumerate(sorted(sizes))}
    labels = {
        key: wrapped(box.label, 60 if max(sizes.values()) == 1 else 22) for key, box in graph.boxes.items()
    }
    width = 22 if max(sizes.values()) > 4 else 34
    captions = [wrapped(arrow.label, width, 6) for arrow in graph.arrows]
    entering = Counter(arrow.other for arrow in graph.arrows)
    tallest = [
        max((text.count("\n") + 1 for text in texts), default=0) for texts in (labels.values(), captions)
    ]
    pitch = (0.7 if any(captions) and max(sizes.values()) > 1 else 0.5) + 0.15 * sum(tallest)
    half = (0.075 * tallest[0] + 0.15) / pitch  # of a box with its arrowhead, in layers
    figure = Figure((max(7, 1.6 * max(sizes.values())), 0.9 + len(row) * pitch), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(len(row) - 0.6, -0.4), title=wrapped(graph.title, 80))
    axes.set_axis_off()
    at = {key: (across[key], row[box.layer]) for key, box in graph.boxes.items()}
    inches = {key: complex(x * figure.get_figwidth(), -y * pitch) for key, (x, y) in at.items()}
    frame = {"boxstyle": "round,pad=0.4", "edgecolor": GREY}
    texts = {
        key: axes.text(
            *at[key], labels[key], ha="center", va="center", bbox=frame | {"facecolor": FILLS[box.role]}
        )
        for key, box in graph.boxes.items()
    }
    for arrow, caption in zip(graph.arrows, captions, strict=True):
        (x, y), (other_x, other_y) = at[arrow.source], at[arrow.other]
        straight = other_y == y + 1 and bool(caption or not graph.legend)
        line: dict[str, Any] = {"color": RED if arrow.marked else GREY, "lw": 2.2 if arrow.marked else 0.8}
        share = 0.55 / max(1, other_y - y)
        start, middle = (x, float(y)), (x + (other_x - x) * share, y + (other_y - y) * min(share, 0.5))
        if straight and caption and max(sizes.values()) > 1 and entering[arrow.other] == 1:
            # An elbow puts each caption above its own box, where a wide fan has room for it.
            # The bars of neighbouring boxes are at different heights, so that they cannot merge.
            elbow = half + 0.06 * (int(x * sizes[graph.boxes[arrow.source].layer]) % 3) / pitch
            start, middle = (other_x, y + elbow), (other_x, y + (1 + elbow - half) / 2)
            axes.plot([x, x, other_x], [y, y + elbow, y + elbow], **line, zorder=1 + arrow.marked)
        style = {
            "arrowstyle": "-|>",
            "connectionstyle": f"arc3,rad={0 if straight else _bend(inches, arrow)}",
            "zorder": 1,
            "shrinkA": 0,
        }
        ends = {"patchA": texts[arrow.source].get_bbox_patch(), "patchB": texts[arrow.other].get_bbox_patch()}
        axes.annotate("", (other_x, other_y), start, arrowprops=style | ends | line)
        paper = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(*middle, caption, ha="center", va="center", size=7.5, bbox=paper, zorder=4)
    used = {box.role for box in graph.boxes.values()}
    if keys := [
        Patch(fc=FILLS[role], ec=GREY, label=words) for role, words in graph.legend.items() if role in used
    ]:
        figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def _bend(places: Mapping[Hashable, complex], arrow: Arrow) -> float:
    """The gentlest curve for an arrow that keeps clear of the other boxes, or else the one that does best."""
    start, end, t = places[arrow.source], places[arrow.other], np.linspace(0, 1, 21)[:, None]
    others = np.array([place for key, place in places.items() if key not in (arrow.source, arrow.other)])

    def clearance(bend: float) -> float:
        curve = start + (end - start) * (t - 2j * bend * t * (1 - t))
        return float(np.abs(curve - others).min(initial=0.55))

    return max([0.08, -0.08, 0.2, -0.2, 0.35, -0.35, 0.5, -0.5], key=clearance)


def curves_figure(title: str, curves: Mapping[str, Sequence[tuple[int, float]]]) -> Figure:
    """The chance of being on a goal, against the number of inputs."""
    figure = Figure((7, 3.6 + 0.2 * len(curves)), layout="constrained")
    axes = figure.add_subplot(xlabel="inputs", ylabel="≈ chance of being on a goal", ylim=(0, 1.02))
    axes.set_title(wrapped(title, 80))
    styles = ["-", "--", "-.", ":"]
    lines = [
        axes.plot(*zip(*curve, strict=True), styles[n % 4])[0] for n, curve in enumerate(curves.values())
    ]
    figure.legend(lines, [wrapped(name, 90) for name in curves], loc="outside lower center", frameon=False)
    return figure


def comparison_figure(title: str, learners: Mapping[str, Sequence[tuple[float, float]]]) -> Figure:
    """For each learner, (success, inputs) of every target side by side, since inputs alone mislead."""
    figure = Figure((7, 1.4 + 0.6 * len(learners)), layout="constrained")
    figure.suptitle(wrapped(title, 80))
    left, right = figure.subplots(1, 2, sharey=True)
    for n, figures in enumerate(learners.values()):
        for axes, values in zip((left, right), zip(*figures, strict=True), strict=False):
            shown = sorted(set(values))
            shown = [*shown[:: 1 + len(shown) // 150], shown[-1]]
            axes.plot(shown, [n] * len(shown), "|", color=BLUE, alpha=0.5, markersize=14)
            axes.plot(sum(values) / len(values), n, "D", color=RED, markersize=5)
    left.set_yticks(range(len(learners)), [wrapped(name, 24, 3) for name in learners])
    left.set(xlabel="success", xlim=(-0.03, 1.03), ylim=(len(learners) - 0.5, -0.5))
    right.set(xlabel="inputs")
    if max((inputs for figures in learners.values() for _, inputs in figures), default=0) > 2000:
        right.set_xscale("symlog")
        right.xaxis.set_major_formatter("{x:g}")
    else:
        right.set_xlim(left=0)
    return figure


def tally_figure(title: str, tally: Mapping[str, int]) -> Figure:
    """How many there are of each kind."""
    figure = Figure((7, 1 + 0.4 * len(tally)), layout="constrained")
    axes = figure.add_subplot(title=title, xticks=[])
    axes.bar_label(axes.barh(list(tally), list(tally.values()), color=BLUE), padding=3)
    axes.invert_yaxis()
    return figure
