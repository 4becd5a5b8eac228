"""Curves, bars and strips, drawn with Matplotlib."""

from collections.abc import Sequence
from functools import singledispatch
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from learnability.verify.core.figures import Bars, Curves, Graph, Plot, Strips
from learnability.verify.core.tables import number_text
from learnability.verify.reports.graphs import graph_figure
from learnability.verify.reports.style import (
    BLUE,
    COLOURS,
    GREY,
    LINE_HEIGHT,
    RED,
    Choices,
    lines_in,
    titled_figure,
    wrapped,
)

DASHES: list[Any] = ["-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5))]
MARKERS = "os^DvPX*"
HATCHES = ["", "/////", ".....", "xxxxx", "\\\\\\\\\\", "-----"]
MAX_STROKES, MAX_BARS, MAX_LINES = 150, 40, 12
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
LEGEND_WIDTH = 66  # characters
SMALL_SHARE = 0.25
WIDE_RANGE = 2000  # beyond which a strip's axis is logarithmic without being asked


@singledispatch
def figure_of(plot: Plot, choices: Choices) -> Figure:
    """The figure that a description stands for. Each kind of description registers its own function."""
    raise NotImplementedError(type(plot))


figure_of.register(Graph, graph_figure)


@figure_of.register
def _curves(plot: Curves, choices: Choices) -> Figure:
    names = list(plot.lines)[:MAX_LINES]
    labels = [wrapped(name, LEGEND_WIDTH, 3) for name in names]
    columns = max(1, min(len(labels), LEGEND_WIDTH // (max(map(len, labels), default=0) + 9)))
    legend_height = 1.3 * LINE_HEIGHT * sum(map(lines_in, labels)) / columns
    figure = titled_figure(plot.title + _left_out(len(plot.lines), MAX_LINES), 3.2 + legend_height)
    axes = figure.add_subplot(xlabel=plot.x, ylabel=plot.y)
    log = choices.log_axis or plot.log
    first = 1 if log else -np.inf  # a logarithmic axis has no place for 0

    def visible(points: Any) -> Any:
        array = np.array(points, np.float64).reshape(len(points), -1)
        return array[array[:, 0] >= first]

    axes.add_collection(LineCollection(list(map(visible, plot.faint)), colors=GREY, lw=0.3, alpha=0.35))
    handles, across = [], [np.empty(0)]
    for n, name in enumerate(names):
        (x, y), colour = visible(plot.lines[name]).T, COLOURS[n % len(COLOURS)]
        style = {"color": colour, "linestyle": DASHES[n % len(DASHES)], "linewidth": 1.3}
        if (
            len(names) > 1 or len(x) == 1
        ):  # markers are staggered, so that equal curves do not hide each other
            spacing = None if len(x) <= 21 else (0.16 * (n + 0.5) / len(names), 0.16)
            style |= {"marker": MARKERS[n % len(MARKERS)], "markersize": 4, "markevery": spacing}
        handles += axes.plot(x, y, **style, clip_on=False, zorder=3)
        across.append(x)
        if name in plot.bands:
            rows = [(point[0], *band) for point, band in zip(plot.lines[name], plot.bands[name], strict=True)]
            axes.fill_between(*visible(rows).T, color=colour, alpha=0.15, linewidth=0)
    _scale_x(axes, log)
    if len(known := np.unique(np.concatenate(across))) > 1:
        axes.set_xlim(known[0], known[-1])
    if not log and (known == known.round()).all():
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if plot.shares:
        axes.set_ylim(-0.01, 1.01)
    if any(labels):
        _legend(figure, handles, labels, columns)
    return figure


@figure_of.register
def _bars(plot: Bars, choices: Choices) -> Figure:
    every = list(dict.fromkeys(name for values in plot.series.values() for name in values))
    names, several = every[:MAX_BARS], len(plot.series) > 1
    labels, abreast = [wrapped(name, 44, 4) for name in names], 1 if plot.stacked else len(plot.series)
    pitch = max(0.16 * abreast, LINE_HEIGHT * max(map(lines_in, labels), default=1)) + 0.1
    height = 0.8 + pitch * len(names) + (1.3 * LINE_HEIGHT * len(plot.series) if several else 0)
    figure = titled_figure(plot.title + _left_out(len(every), MAX_BARS), height)
    axes = figure.add_subplot(xlabel=plot.x)
    thickness, starts, handles = min(0.8 / abreast, 0.2 / pitch), np.zeros(len(names)), []
    for n, values in enumerate(plot.series.values()):
        lengths = np.array([values.get(name, 0) for name in names], np.float64)
        offset = 0 if plot.stacked else (n - (abreast - 1) / 2) * thickness
        fill: dict[str, Any] = {"facecolor": "white" if n else BLUE, "edgecolor": COLOURS[n % len(COLOURS)]}
        fill |= {"hatch": HATCHES[n % len(HATCHES)], "linewidth": 0.6}
        handles.append(axes.barh(np.arange(len(names)) + offset, lengths, thickness, starts, **fill))
        if plot.stacked:
            starts = starts + lengths
        else:
            numbers = [_tick(values[name], digits=3) if name in values else "" for name in names]
            axes.bar_label(handles[-1], numbers, padding=3, size=8)
    axes.set_yticks(range(len(names)), labels, parse_math=False)
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.margins(x=0.15)
    _scale_x(axes, log=False)
    everything = [value for values in plot.series.values() for value in values.values()]
    if plot.shares and not 0 < max(everything, default=0) < SMALL_SHARE:
        axes.set_xlim(0, 1)
    else:
        whole = all(isinstance(value, int) for value in everything)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10]))
        axes.set_xlim(left=0)
    if several:
        _legend(figure, handles, [wrapped(name, LEGEND_WIDTH, 2) for name in plot.series], columns=1)
    return figure


@figure_of.register
def _strips(plot: Strips, choices: Choices) -> Figure:
    learners = list(dict.fromkeys(name for rows in plot.panels.values() for name in rows))
    figure = titled_figure(plot.title, 1.1 + 0.5 * len(learners))
    panels = figure.subplots(1, len(plot.panels), sharey=True, squeeze=False)[0]
    handles: list[Artist] = []
    for axes, (measure, rows) in zip(panels, plot.panels.items(), strict=True):
        for learner, values in rows.items():
            if values:
                row, strokes = learners.index(learner), _thinned(values)
                handles = axes.plot(
                    strokes, [row] * len(strokes), "|", color=BLUE, alpha=0.6, markersize=14, clip_on=False
                )
                handles += axes.plot(fmean(values), row, "D", color=RED, markersize=5, clip_on=False)
        axes.set_xlabel(measure)
        everything = [value for values in rows.values() for value in values]
        if measure in plot.shares:
            axes.set_xlim(-0.03, 1.03)
        elif choices.log_axis or max(everything, default=0) > WIDE_RANGE:
            positive = [value for value in everything if value > 0] or [1]
            low, high = 10 ** np.floor(np.log10(min(positive))), 10 ** np.floor(np.log10(max(positive)) + 1)
            axes.set_xlim(low, high)
            _scale_x(axes, log=True)
            if len(positive) < len(everything):  # this scale is linear next to 0
                axes.set_xscale("symlog", linthresh=low)
                axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))
                axes.set_xlim(0, high)
        else:
            _scale_x(axes, log=False)
            axes.set_xlim(0, 1.05 * max([1, *everything]))
    panels[0].set_yticks(range(len(learners)), [wrapped(name, 22, 3) for name in learners], parse_math=False)
    panels[0].set_ylim(len(learners) - 0.5, -0.5)
    if handles:
        _legend(figure, handles, ["a target", "the mean"], columns=2)
    return figure


def _thinned(values: Sequence[float]) -> list[float]:
    """Some of the values, evenly by rank, with the least and the greatest."""
    distinct = sorted(set(values))
    return [*distinct[:-1][:: 1 + len(distinct) // MAX_STROKES], distinct[-1]]


def _scale_x(axes: Axes, log: bool) -> None:
    """Give the horizontal axis its scale, and labels that are plain numbers."""
    if log:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=6))
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))


def _tick(value: float, digits: int = 6) -> str:
    """A number on an axis or beside a bar."""
    if abs(value) >= 10**5 and float(f"{value:.1e}") == value:
        mantissa, exponent = f"{value:.1e}".split("e")
        power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
        return power if mantissa == "1.0" else f"{float(mantissa):g}×{power}"
    if abs(value) >= 10 ** min(digits, 3):
        return f"{round(value):,}"
    return number_text(float(value), digits)


def _legend(figure: Figure, handles: Sequence[Any], labels: Sequence[str], columns: int) -> None:
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False, handlelength=3)


def _left_out(total: int, most: int) -> str:
    """The sentence that a title needs if only the first of its lines or bars are drawn."""
    return f" (The first {most} of {total:,} are drawn.)" if total > most else ""
