"""One self-contained page: verdicts first, then counterexamples, figures and the table."""

import re
from importlib.resources import files
from os import PathLike
from typing import Any

from jinja2 import Environment, StrictUndefined

from learnability.spaces.files.guard import write_text
from learnability.verify.claims.checking import Checks
from learnability.verify.core.results import Proof, Result
from learnability.verify.engines.markov.results import Markov
from learnability.verify.reports.figures import NEEDS_PLOT, can_draw, figures
from learnability.verify.reports.tables import rows_of, shown

MOST_ROWS, MOST_DRAWN_CLAIMS = 5000, 12


def save_html(result: Result, path: str | PathLike[str]) -> None:
    """Write the page for a result of `check`, `prove` or `markov`. It has no script, and loads nothing."""
    header, rows = rows_of(result)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(
        (files("learnability.verify.reports") / "page.html").read_text("utf-8")
    )
    parts: dict[str, Any] = {"checks": None, "proof": None, "markov": None, "claims": [], "pictures": []}
    if isinstance(result, Checks):
        ordered = sorted(result.claims, key=lambda claim: (claim.as_expected, claim.verdict != "refuted"))
        drawn = [claim.name for claim in ordered if isinstance(claim.result, Proof)][:MOST_DRAWN_CLAIMS]
        parts |= {
            "checks": result,
            "claims": [(c, _pictures(c.result) if c.name in drawn else []) for c in ordered],
        }
    else:
        parts |= {"markov" if isinstance(result, Markov) else "proof": result, "pictures": _pictures(result)}
    cells = [[shown(value) for value in row] for row in rows[:MOST_ROWS]]
    marked = [t.learnable is not True for t in result.targets] if isinstance(result, Proof) else []
    notice = "" if can_draw() else NEEDS_PLOT
    parts |= {"header": header, "rows": cells, "marked": marked, "left": len(rows) - len(cells)}
    write_text(path, template.render(parts, notice=notice))


def _pictures(result: Result | None) -> list[str]:
    """Each figure as an `svg` element. Matplotlib has escaped the text in it."""
    drawn = (svg.decode() for svg in figures(result, "svg")) if result is not None and can_draw() else ()
    return [re.sub(r"(?s)<metadata>.*?</metadata>", "", svg[svg.index("<svg") :]) for svg in drawn]
