"""One self-contained page: a result's headline, its figures, and then its paragraphs and tables."""

import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from os import PathLike

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from learnability.spaces.files.guard import write_text
from learnability.verify.core.figures import Plot
from learnability.verify.core.markup import part_html
from learnability.verify.core.results import Result
from learnability.verify.core.tables import Part, Table
from learnability.verify.core.text import count
from learnability.verify.reports.figures import NEEDS_PLOT, can_draw, encoded, render

MAX_ROWS, MAX_OPEN_ROWS = 5000, 64
MIN_PIXELS_PER_INCH = 58  # a figure that would be smaller than this scrolls instead


def save_html(
    result: Result, path: str | PathLike[str], *, log_axis: bool = False, show_forms: bool = False
) -> None:
    """Write the page for a result. It has no script, and loads nothing. The options are those of `draw`."""

    def pictures(plots: Iterable[Plot]) -> Iterator[Markup]:
        """Each figure, with its `svg` element. Matplotlib has escaped the text in it."""
        for plot in plots if can_draw() else ():
            figure = render(plot, log_axis, show_forms)
            svg = encoded(figure, "svg").decode()
            element = Markup(re.sub(r"(?s)<metadata>.*?</metadata>", "", svg[svg.index("<svg") :]))
            least = round(MIN_PIXELS_PER_INCH * figure.get_figwidth())
            yield Markup('<figure><div style="min-width: {}px">{}</div></figure>').format(least, element)

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    parts = [*result.contents(), *result.appendices()]
    opening, *rest = parts
    if isinstance(opening, str):
        first_line, _, others = opening.partition("\n")
        if _words(first_line) <= _words(result.headline):  # the heading says all that it does
            opening = others
    page = template.render(
        status=result.status,
        heading=result.headline.removeprefix(f"{result.status}: "),
        opening=opening,
        rest=rest,
        result=result,
        html=_html,
        pictures=pictures,
        notice="" if can_draw() else NEEDS_PLOT,
    )
    write_text(path, page)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _html(part: Part) -> Markup:
    """A paragraph or a table. A long table is folded away."""
    html = Markup(part_html(part, MAX_ROWS, "; --table writes them all"))
    if isinstance(part, Table) and len(part.rows) > MAX_OPEN_ROWS:
        summary = f"{part.title or part.name.capitalize()} ({count(len(part.rows), 'row')})"
        return Markup('<details class="long"><summary>{}</summary>\n{}</details>').format(summary, html)
    return html
