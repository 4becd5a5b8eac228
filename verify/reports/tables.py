"""The table of a result: a row for each claim or target."""

import re
from os import PathLike
from pathlib import Path

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import write_text
from learnability.spaces.files.sheets import SEPARATORS, Cell, write_rows
from learnability.verify.claims.checking import Checks
from learnability.verify.core.results import Proof, Result
from learnability.verify.core.text import table
from learnability.verify.engines.markov.results import Markov, cell

ANSWERS = {True: "yes", False: "no", None: "unknown"}
# `tabulate`'s own escapes leave out `[` and `*`, which LaTeX reads as options of the line break before them.
LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"{{{c}}}" for c in "[]*"}
LATEX |= {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "≈": r"$\approx$", "−": "$-$"}


def rows_of(result: Result) -> tuple[list[str], list[list[Cell]]]:
    """The header and rows."""
    rows: list[list[Cell]]
    if isinstance(result, Checks):
        rows = [
            [c.name, c.verdict, c.expect, ANSWERS[c.as_expected], c.source, c.scope] for c in result.claims
        ]
        rows += [[name, "skipped", None, None, None, None] for name in result.skipped]
        return ["claim", "verdict", "expected", "as expected", "source", "scope"], rows
    if isinstance(result, Proof) and result.targets:
        more = [
            name
            for name in ("local_maxima", "step")
            if any(getattr(t, name) is not None for t in result.targets)
        ]
        rows = [
            [*t.target.values(), ANSWERS[t.learnable], *(getattr(t, n) for n in more)] for t in result.targets
        ]
        return [*result.targets[0].target, "learnable", *(name.replace("_", " ") for name in more)], rows
    if isinstance(result, Proof):
        return ["space", "learner", "verdict", "scope"], [
            [result.space, result.learner, result.verdict, result.scope]
        ]
    if not isinstance(result, Markov):
        raise InputError("only results of check, prove and markov have a report.")
    results = [(each, each.columns()) for each in result.comparison or [result]]
    names = list(dict.fromkeys(name for _, columns in results for name in columns))
    rows = [
        [
            *t.target.values(),
            each.learner,
            *(_figure(columns[name][n]) if name in columns else None for name in names),
            _figure(t.error_bound),
        ]
        for each, columns in results
        for n, t in enumerate(each.targets)
    ]
    return [*result.targets[0].target, "learner", *names, "error bound"], rows


def _figure(value: object) -> Cell:
    return value if isinstance(value, int | float) else cell(value)


def shown(value: Cell) -> str:
    """A cell for a reader."""
    return "" if value is None else value if isinstance(value, str) else cell(value)


def save_table(result: Result, path: str | PathLike[str]) -> None:
    """Write the table of a result of `check`, `prove` or `markov`, as .csv, .tsv, .xlsx or .tex."""
    header, rows = rows_of(result)
    if (suffix := Path(path).suffix.lower()) in SEPARATORS:
        write_rows(path, header, rows)
    elif suffix == ".tex":
        cells = [[_latex(shown(value)) for value in row] for row in rows]
        write_text(path, table(cells, list(map(_latex, header)), "latex_raw") + "\n")
    else:
        raise InputError("the name does not say what to write. End it with .csv, .tsv, .xlsx or .tex.", path)


def _latex(text: str) -> str:
    escaped = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).translate(str.maketrans(LATEX))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # or two hyphens would make a dash
