"""What all figures share. Labels are plain text: a `$` in one is a dollar sign.

No figure relies on colour alone. Lines differ in their dashes and markers, bars in their hatching, and boxes
in their darkness and borders.
"""

import re
from io import BytesIO
from textwrap import wrap
from typing import Any, NamedTuple

from matplotlib.figure import Figure

STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.titlesize": 9,
    "savefig.dpi": 300,
    "svg.fonttype": "none",
    "svg.hashsalt": "learnability",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.6,
}
WIDTH = 6.0  # inches, which is about a page's text
TITLE_WIDTH = 84  # characters
LINE_HEIGHT = 0.16  # inches
RED, GREY, BLUE = "#9c1c14", "#6b7280", "#1f5a9e"
COLOURS = ["#12395e", "#d9730d", "#2f8f5b", "#9c1c14", "#8a6bbf", "#4aa3c7", "#6b5a2e", "#c95d9e"]


class Choices(NamedTuple):
    """How the user wants figures drawn."""

    log_axis: bool = False
    show_forms: bool = False


class NotebookFigure(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png", dpi=110)
        return file.getvalue()


def titled_figure(title: str, height: float) -> Figure:
    """An empty figure with this much height below its title."""
    text = wrapped(title, TITLE_WIDTH)
    figure = NotebookFigure((WIDTH, height + LINE_HEIGHT * lines_in(text)), layout="constrained")
    figure.suptitle(text)
    return figure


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


def lines_in(text: str) -> int:
    """How many lines a text has."""
    return len(text.splitlines())
