"""Choosing a result's figure, and saving it. Matplotlib is imported only when one is drawn."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import writing
from learnability.verify.core.figures import Plot
from learnability.verify.core.results import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NEEDS_PLOT = 'Figures need the extra `plot`: in a clone of learnability, run pip install ".[plot]".'
# For each format, the metadata that would make two files of one figure differ.
UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
    "png": {"Software": None},
}


def can_draw() -> bool:
    """Whether the extra `plot` is installed."""
    return find_spec("matplotlib") is not None


def draw(
    result: Result, name: str | None = None, *, log_axis: bool = False, show_forms: bool = False
) -> "Figure":
    """A result's first figure, or the one with this name, as a Matplotlib `Figure`.

    `log_axis` puts the inputs on a logarithmic axis. `show_forms` labels each move of a small transition
    graph with a form that can cause it.
    """
    if not can_draw():
        raise InputError(NEEDS_PLOT)
    return render(_chosen(result, name), log_axis, show_forms)


def save_figure(
    result: Result,
    path: str | PathLike[str],
    name: str | None = None,
    *,
    log_axis: bool = False,
    show_forms: bool = False,
) -> None:
    """Write the figure that `draw` gives, as .svg, .pdf or .png."""
    if (format := Path(path).suffix.lower()[1:]) not in UNDATED:
        raise InputError("the name does not say what to write. End it with .svg, .pdf or .png.", path)
    data = encoded(draw(result, name, log_axis=log_axis, show_forms=show_forms), format)
    with writing(path) as scratch:
        scratch.write_bytes(data)


def render(plot: Plot, log_axis: bool, show_forms: bool) -> "Figure":
    """Draw one description of a figure."""
    from learnability.verify.reports.charts import figure_of
    from learnability.verify.reports.style import Choices

    with _style():
        return figure_of(plot, Choices(log_axis, show_forms))


def encoded(figure: "Figure", format: str) -> bytes:
    """A figure as the bytes of a file, which are the same each time."""
    with _style():
        figure.savefig(file := BytesIO(), format=format, metadata=UNDATED[format])
    return file.getvalue()


def _chosen(result: Result, name: str | None) -> Plot:
    names = []
    for plot in result.figures():
        if name in (None, plot.name):
            return plot
        names.append(plot.name)
    if not names:
        raise InputError("this result has no figure. Leave out --figure.")
    raise InputError(f"this result has no figure called {name!r}. Choose from {', '.join(names)}.")


@contextmanager
def _style() -> Iterator[None]:
    from matplotlib import rc_context

    from learnability.verify.reports.style import STYLE

    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG keeps the text, for the reader's fonts
        yield
