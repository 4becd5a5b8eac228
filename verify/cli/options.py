"""Options that several commands share. Each has the name of the public functions' keyword argument."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, fields
from functools import partial, reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from learnability.learners.options import LEARNERS, OPTIONS
from learnability.verify.cli import help

if TYPE_CHECKING:
    from learnability.verify.core.results import Result

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path)
LEARNER_GROUPS = {
    help.SEARCH: ["epsilon", "propose", "start", "barrier"],
    help.DEDUCTIVE: ["parses", "inconsistent", "stalled", "threshold", "wait"],
    help.WEIGHTS: ["rate", "penalty", "tolerance", "initial"],
}


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator."""
    return lambda function: reduce(lambda inner, outer: outer(inner), reversed(decorators), function)


encoding_option = help.option(
    help.FILES,
    "--encoding",
    metavar="NAME",
    help="The code page of files that are not Unicode, such as cp1250.",
)
format_option = help.option(
    help.FILES, "--format", type=click.Choice(["colag"]), help="Read the CoLAG lab's files."
)
parameters_option = help.option(
    help.FILES, "--parameters", metavar="A,B,C", help="The columns of a table that are its parameters."
)
space_options = together(click.argument("space"), encoding_option, format_option, parameters_option)


def learner_option(name: str, comparing: bool = False, with_weights: bool = True) -> Decorator:
    """The command line's form of one of `LearnerOptions`. See `learner_options`."""
    option = OPTIONS[name]
    group = next((title for title, names in LEARNER_GROUPS.items() if name in names), help.LEARNER)
    hidden = group == help.WEIGHTS and not with_weights
    declare = partial(help.option, group, f"--{name}", help=option.help, hidden=hidden)
    if option.kind is bool:
        return declare(is_flag=True)
    listed = comparing and option.compared  # and so may be several values with commas between them
    kind = option.kind if option.kind in (int, float) and not listed else str
    repeats = option.repeatable or listed
    return declare(
        type=click.Choice(option.choices) if option.choices else kind,
        metavar=option.metavar or ("N" if kind is int else None),
        multiple=repeats,
    )


def learner_options(comparing: bool = False, with_weights: bool = True) -> Decorator:
    """The learner or design, with every option of a learner.

    A command that is `comparing` takes some of them several times. One that is not for learners
    `with_weights` leaves them out of its help, and says why if it is given one.
    """
    names = [name for name, place in LEARNERS.items() if with_weights or not place.startswith("variational:")]
    return together(
        help.option(
            help.LEARNER,
            "--learner",
            metavar="NAME",
            help=f"{', '.join(names)} or module.py:name.",
            multiple=comparing,
        ),
        help.option(help.LEARNER, "--design", metavar="FILE", help="A cue design, in place of --learner."),
        *(learner_option(name, comparing, with_weights) for name in OPTIONS),
    )


target_option = help.option(
    help.TARGETS,
    "--target",
    metavar="VALUES",
    multiple=True,
    help="Keep the targets with these values, or the one with this name. Repeatable.",
)
target_options = together(
    target_option,
    help.option(
        help.TARGETS, "--accept-supersets", is_flag=True, help="Count a superset of the target as a goal."
    ),
)
hearing_options = together(
    help.option(
        help.HEARD,
        "--unheard",
        metavar="PATTERN",
        multiple=True,
        help="Forms that match never occur. Repeatable.",
    ),
    help.option(
        help.HEARD, "--weights", type=PATH, metavar="FILE", help="Corpus counts to draw the inputs by."
    ),
    help.option(
        help.HEARD,
        "--missing-weight",
        type=float,
        metavar="W",
        help="The weight of a form that the corpus lacks; 0 is never.",
    ),
)
executor_options = together(
    help.option(
        help.RESOURCES,
        "--jobs",
        type=click.IntRange(1),
        metavar="N",
        help="The number of cores. [default: all, but one for your own Python code]",
    ),
    help.option(
        help.RESOURCES, "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
    ),
)
budget_option = help.option(
    help.RESOURCES,
    "--budget",
    type=float,
    default=60.0,
    show_default=True,
    help="Solver work for each query, in about seconds.",
)
evidence_option = help.option(
    help.OUTPUT, "--evidence", type=PATH, metavar="DIR", help="Save what the verdict rests on."
)
# `reporting` takes these for itself; the command's function never sees them.
table_option = help.option(
    help.OUTPUT,
    "--table",
    type=PATH,
    metavar="FILE",
    help="Also write the tables: .csv, .tsv, .xlsx or .tex.",
)
output_options = together(
    table_option,
    help.option(help.OUTPUT, "--html", type=PATH, metavar="FILE", help="Also write a self-contained page."),
    help.option(
        help.OUTPUT, "--figure", type=PATH, metavar="FILE", help="Also write a figure: .svg, .pdf or .png."
    ),
    help.option(help.OUTPUT, "--draw", metavar="NAME", help="Which figure to write, if not the first."),
)
log_axis_option = help.option(
    help.OUTPUT, "--log-axis", is_flag=True, help="Draw the inputs on a logarithmic axis."
)
show_forms_option = help.option(
    help.OUTPUT,
    "--show-forms",
    is_flag=True,
    help="Label each move of a small graph with a form that causes it.",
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

    @help.option(help.OUTPUT, "--json", "as_json", is_flag=True, help="Print one JSON object.")
    @wraps(function)
    def command(as_json: bool, **options: Any) -> None:
        from learnability.spaces.files.guard import guarding
        from learnability.verify.parallel.progress import heartbeat, showing

        outputs = _Outputs(**{f.name: options.pop(f.name) for f in fields(_Outputs) if f.name in options})
        for name in options.keys() & {"target", *OPTIONS}:
            if options[name] is False or options[name] == ():  # click's values for an option that is left out
                options[name] = None
        stdout = sys.stdout
        with guarding(), showing(), redirect_stdout(sys.stderr):  # what a user's code prints is no result
            with heartbeat():
                result = function(**options)
            try:
                with heartbeat():
                    outputs.save(result)
            finally:
                text = json.dumps(result.to_json(), allow_nan=False) if as_json else str(result)
                with redirect_stdout(stdout):
                    click.echo(text)
        click.get_current_context().exit(result.exit_code)

    return command
