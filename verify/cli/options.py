"""Options that several commands share. Each has the name of the public functions' keyword argument."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial, reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from learnability.learners.options import LEARNERS, OPTIONS

if TYPE_CHECKING:
    from learnability.verify.core.results import Result

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator."""
    return lambda function: reduce(lambda inner, outer: outer(inner), reversed(decorators), function)


def _only(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
    if len(values) > 1:
        raise click.BadParameter(f"{context.info_name} takes it once. Run it again for each.")
    return values[0] if values else None


once = partial(click.option, multiple=True, callback=_only)  # click would silently keep the last
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The code page of files that are not Unicode, such as cp1250."
)
format_option = click.option("--format", type=click.Choice(["colag"]), help="Read the CoLAG lab's files.")
parameters_option = once(
    "--parameters",
    metavar="A,B,C",
    help="The columns of a table that are its parameters.",
)
space_options = together(click.argument("space"), encoding_option, format_option, parameters_option)


def learner_option(name: str, comparing: bool = False) -> Decorator:
    """The command line's form of one of `LearnerOptions`. A command that is `comparing` may repeat more."""
    option = OPTIONS[name]
    if option.kind is bool:
        return click.option(f"--{name}", is_flag=True, help=option.help)
    kind = option.kind if option.kind in (int, float) else str
    declare = (
        partial(click.option, multiple=True) if option.repeatable or (comparing and option.compared) else once
    )
    return declare(
        f"--{name}",
        type=click.Choice(option.choices) if option.choices else kind,
        metavar=option.metavar,
        help=option.help,
    )


def learner_options(comparing: bool = False) -> Decorator:
    """The learner or design, with every option of a learner."""
    declare = partial(click.option, multiple=True) if comparing else once
    return together(
        declare("--learner", metavar="NAME", help=f"{', '.join(LEARNERS)} or module.py:name."),
        once("--design", metavar="FILE", help="A cue design, in place of --learner."),
        *(learner_option(name, comparing) for name in OPTIONS),
    )


target_option = click.option(
    "--target", metavar="VALUES", multiple=True, help="Keep the targets with these values. Repeatable."
)
target_options = together(
    target_option,
    click.option("--accept-supersets", is_flag=True, help="Count a superset of the target as a goal."),
)
hearing_options = together(
    click.option(
        "--unheard", metavar="PATTERN", multiple=True, help="Forms that match never occur. Repeatable."
    ),
    once("--weights", type=PATH, metavar="FILE", help="Corpus counts to draw the inputs by."),
    click.option(
        "--missing-weight",
        type=float,
        metavar="W",
        help="The weight of a form that the corpus lacks; 0 is never.",
    ),
)
executor_options = together(
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="The number of cores. [default: all]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)
budget_option = click.option(
    "--budget",
    type=float,
    default=60.0,
    show_default=True,
    help="Solver work for each query, in about seconds.",
)
evidence_option = click.option("--evidence", type=PATH, metavar="DIR", help="Save what the verdict rests on.")
# `reporting` takes these for itself; the command's function never sees them.
table_options = together(
    click.option(
        "--table", type=PATH, metavar="FILE", help="Also write the tables: .csv, .tsv, .xlsx or .tex."
    ),
    click.option("--html", type=PATH, metavar="FILE", help="Also write a self-contained page."),
)
output_options = together(
    table_options,
    click.option("--figure", type=PATH, metavar="FILE", help="Also write a figure: .svg, .pdf or .png."),
    click.option("--draw", metavar="NAME", help="Which figure to write, if not the first."),
)
log_axis_option = click.option("--log-axis", is_flag=True, help="Draw the inputs on a logarithmic axis.")
show_forms_option = click.option(
    "--show-forms", is_flag=True, help="Label each move of a small graph with a form that causes it."
)


@dataclass(frozen=True)
class _Outputs:
    """The files for readers that were asked for, and how to draw their figures."""

    table: Path | None = None
    html: Path | None = None
    figure: Path | None = None
    draw: str | None = None
    log_axis: bool = False
    show_forms: bool = False

    def __post_init__(self) -> None:
        if self.draw and not self.figure:
            raise click.UsageError("--draw chooses what --figure writes. Add --figure FILE.")
        if (self.log_axis or self.show_forms) and not (self.figure or self.html):
            raise click.UsageError("--log-axis and --show-forms change a figure. Add --figure or --html.")

    def save(self, result: "Result") -> None:
        """Write each file."""
        if not (self.table or self.html or self.figure):
            return
        from learnability.verify import reports

        drawing = {"log_axis": self.log_axis, "show_forms": self.show_forms}
        if self.table:
            reports.save_table(result, self.table)
        if self.html:
            reports.save_html(result, self.html, **drawing)
        if self.figure:
            reports.save_figure(result, self.figure, self.draw, **drawing)


def reporting(function: Callable[..., "Result"]) -> Callable[..., None]:
    """Make a command of a function that returns a result: add `--json`, print it, and exit with its code."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @wraps(function)
    def command(as_json: bool, **options: Any) -> None:
        from learnability.spaces.files.guard import guarding
        from learnability.verify.parallel.progress import showing

        outputs = _Outputs(**{f.name: options.pop(f.name) for f in fields(_Outputs) if f.name in options})
        with guarding(), showing():
            result = function(**options)
            try:
                outputs.save(result)
            finally:
                click.echo(json.dumps(result.to_json(), allow_nan=False) if as_json else str(result))
        click.get_current_context().exit(result.exit_code)

    return command
