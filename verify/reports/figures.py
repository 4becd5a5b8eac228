"""Which figures a result has, and saving them."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from io import BytesIO
from math import ceil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import writing
from learnability.spaces.grammars import show
from learnability.verify.claims.checking import Checks
from learnability.verify.commands.markov import markov
from learnability.verify.core.results import Proof, Result
from learnability.verify.engines.markov.results import Markov
from learnability.verify.families.registry import analysis_of
from learnability.verify.reports.graphs import proof_graph, transition_graph

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NEEDS_PLOT = 'Figures need the extra `plot`: in a clone of learnability, run pip install ".[plot]".'


def can_draw() -> bool:
    """Whether the extra `plot` is installed."""
    return find_spec("matplotlib") is not None


def figures(result: Result, format: str) -> Iterator[bytes]:
    """The figures of a result as SVG or PDF, the most telling first. Each is drawn when it is asked for."""
    drawn = _drawn(result)
    while True:
        with _style():
            if (figure := next(drawn, None)) is None:
                return
            undated = {"Date": None, "Creator": None} if format == "svg" else {"CreationDate": None}
            figure.savefig(file := BytesIO(), format=format, metadata=undated)
        yield file.getvalue()


def save_figure(result: Result, path: str | PathLike[str]) -> None:
    """Write the first figure of a result of `check`, `prove` or `markov`, as .svg or .pdf."""
    if (format := Path(path).suffix.lower()[1:]) not in ("svg", "pdf"):
        raise InputError("the name does not say what to write. End it with .svg or .pdf.", path)
    if not can_draw():
        raise InputError(NEEDS_PLOT)
    if (figure := next(figures(result, format), None)) is None:
        raise InputError("this result has no figure. Leave out --figure.")
    with writing(path) as scratch:
        scratch.write_bytes(figure)


@contextmanager
def _style() -> Iterator[None]:
    from matplotlib import rc_context

    from learnability.verify.reports.drawing import STYLE

    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG keeps the text, for the reader's fonts
        yield


def _drawn(result: Result) -> Iterator["Figure"]:
    from learnability.verify.reports import drawing

    if isinstance(result, Checks):
        kinds = (f"{c.verdict}, {'as' if c.as_expected else 'NOT as'} expected" for c in result.claims)
        yield drawing.tally_figure("Claims", Counter(sorted(kinds)) + Counter(skipped=len(result.skipped)))
    elif isinstance(result, Proof) and (graph := proof_graph(result)):
        yield drawing.graph_figure(graph)
    elif isinstance(result, Markov):
        yield from _timings(result)


def _timings(result: Markov) -> Iterator["Figure"]:
    from learnability.verify.reports import drawing

    results = result.comparison or [result]
    known = {
        each.learner: [
            (float(t.success), float(t.inputs))
            for t in each.targets
            if t.success is not None and t.inputs is not None
        ]
        for each in results
    }
    means = {each.learner: each.summary.curve for each in results if each.summary.curve}
    if means:
        yield drawing.curves_figure(f"Convergence on {result.space}, as a mean over the targets", means)
    title = f"{result.space}: a stroke for each target, and ◆ for the mean"
    title += ". Targets whose figures are unknown are left out." * (result.verdict == "unknown")
    yield drawing.comparison_figure(title, known)
    if result.problem is None or result.verdict == "unknown":
        return
    mine = known[result.learner]
    worst = min(range(len(mine)), key=lambda n: (round(mine[n][0], 9), -mine[n][1]))
    horizon = min(10**9, 50 * ceil(max(1.0, *(each[worst][1] for each in known.values())) / 10))
    hardest = f"{show(result.targets[worst].target)}, the hardest target for {result.learner}"
    if not means and (curves := dict(_curves(results, worst, horizon))):
        yield drawing.curves_figure(f"Convergence on {hardest}", curves)
    if analysis_of(result.problem.learner).graph == "transitions":
        yield drawing.graph_figure(transition_graph(result.problem, int(result.problem.targets[worst])))


def _curves(
    results: list[Markov], position: int, inputs: int
) -> Iterator[tuple[str, list[tuple[int, float]]]]:
    """One target's curve for each learner that has one."""
    for each in results:
        if problem := each.problem:
            with suppress(InputError):
                target, supersets = each.targets[position].target, problem.accept_supersets
                found = markov(
                    problem.space,
                    problem.learner,
                    target=target,
                    accept_supersets=supersets,
                    curve=True,
                    inputs=inputs,
                )
                yield from [(each.learner, curve)] if (curve := found.summary.curve) else []
