"""The result of `markov` as text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from itertools import islice
from math import floor, log10
from statistics import fmean

from learnability.spaces.grammars import show
from learnability.verify.core.results import count, table
from learnability.verify.core.truncation import and_more
from learnability.verify.engines.markov.results import Markov, cell
from learnability.verify.engines.markov.statistics import TargetFigures

SHOWN = 40  # targets in a table; twice as many starts or maxima
DIRECTIONS = ["stay", "sideways", "forward", "backward"]


def text(result: Markov) -> str:
    """For one learner or a comparison."""
    parts = _compared(result) if result.comparison else _alone(result)
    return "\n\n".join([*parts, "\n".join(_accuracy(result))])


def _alone(result: Markov) -> Iterator[str]:
    yield f"{result.learner} on {result.space}.\nScope: {result.scope}."
    targets, columns, order = result.targets, result.columns(), list(range(len(result.targets)))
    if len(targets) > SHOWN:
        order.sort(key=lambda i: _rank(targets[i]))
        yield "The targets with the least success, and then the most inputs:"
    rows = ([show(targets[i].target), *(values[i] for values in columns.values())] for i in order)
    yield _table(["target", *columns], rows, len(targets), SHOWN)
    if len(targets) > 1 and result.summary.success is not None:
        success, inputs = cell(result.summary.success), cell(result.summary.inputs)
        yield f"Mean over {count(len(targets), 'target')}: success {success}, inputs {inputs}."
    yield from _details(result)


def _compared(result: Markov) -> Iterator[str]:
    compared, inputs = result.comparison, result.wanted.inputs
    yield f"{count(len(compared), 'learner')} on {result.space}.\nScope: {result.scope}."
    headers = ["mean success", "mean inputs", "least success", "most inputs"]
    headers += [] if inputs is None else [f"≈ on a goal after {inputs:,}"]
    yield _table(
        ["learner", *headers], ([each.learner, *astuple(each.summary)[: len(headers)]] for each in compared)
    )
    columns = [each.columns() for each in compared]
    names = list(dict.fromkeys(name for each in columns for name in each))
    rows = (
        [show(target.target), each.learner, *(mine[name][i] if name in mine else "" for name in names)]
        for i, target in enumerate(result.targets)
        for each, mine in zip(compared, columns, strict=True)
    )
    yield _table(["target", "learner", *names], rows, len(result.targets) * len(compared), SHOWN)
    yield from (f"{each.learner}. {part}" for each in compared for part in _details(each))


def _details(result: Markov) -> Iterator[str]:
    targets = result.targets
    if total := sum(len(target.starts or []) for target in targets):
        starts = (
            [show(t.target), show(s.start), s.success, s.inputs] for t in targets for s in t.starts or []
        )
        yield "From each start:\n" + _table(
            ["target", "start", "success", "inputs"], starts, total, 2 * SHOWN
        )
    if result.wanted.maxima:
        yield _maxima(targets)
    if result.wanted.bias:
        yield "What one input does, as a mean over the targets:\n" + _table(
            ["distance", *DIRECTIONS], _bias(targets)
        )
    if result.summary.curve:
        yield "Convergence, as a mean over the targets:\n" + _table(
            ["inputs", "≈ on a goal"], result.summary.curve
        )
    if result.waiting:
        yield str(result.waiting)


def _maxima(targets: list[TargetFigures]) -> str:
    rows = (
        [show(t.target), show(m.grammar), "attracting" if m.attracting else "isolated", m.error_rate]
        for t in targets
        for m in t.maxima or []
    )
    if total := sum(len(target.maxima or []) for target in targets):
        return "Local maxima:\n" + _table(["target", "maximum", "kind", "error rate"], rows, total, 2 * SHOWN)
    return "There are no local maxima."


def _bias(targets: list[TargetFigures]) -> Iterator[list[float]]:
    biases = [bias for target in targets for bias in target.bias or []]
    for distance in sorted({bias.distance for bias in biases}):
        yield [
            distance,
            *(fmean(getattr(b, way) for b in biases if b.distance == distance) for way in DIRECTIONS),
        ]


def _accuracy(result: Markov) -> Iterator[str]:
    targets = [target for each in result.comparison or [result] for target in each.targets]
    for words, bounds in {
        "Success and inputs are": [target.error_bound for target in targets],
        "The sd is": [target.bounds.get("sd") for target in targets],
        "Inputs if success are": [target.bounds.get("inputs_if_success") for target in targets],
    }.items():
        if (worst := max((bound for bound in bounds if bound is not None), default=None)) == 0:
            yield f"{words} exact."
        elif worst:
            yield f"{words} certified to a relative error below 1e{floor(log10(worst)) + 1}."
    if result.wanted.quantile is not None or result.wanted.inputs is not None:
        yield "Figures marked ≈ are computed in floating point, with no bound."
    if unknown := sum(target.error_bound is None or bool(target.unknown) for target in targets):
        yield f"unknown: some figures for {count(unknown, 'target')} could not be certified or computed."


def _table(
    headers: list[str], rows: Iterable[Sequence[object]], total: int = 0, most: int | None = None
) -> str:
    shown = [[cell(value) for value in row] for row in islice(rows, most)]
    return "\n".join([table(shown, headers), *and_more(total, len(shown))])


def _rank(target: TargetFigures) -> tuple[float, float]:
    if target.success is None or target.inputs is None:
        return -1, 0
    return round(float(target.success), 9), -float(target.inputs)
