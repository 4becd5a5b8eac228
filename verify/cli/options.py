"""Options that several commands share. Each has the name of the public functions' keyword argument."""

import json
from collections.abc import Callable
from functools import partial, reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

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
learner_options = together(
    once(
        "--learner",
        metavar="NAME",
        help="tla, random-walk, yoked, super-greedy, enumerate, variational, olfo, unique-parse, upfs "
        "or module.py:name.",
    ),
    once("--design", metavar="FILE", help="A cue design, in place of --learner."),
    click.option(
        "--propose", type=click.Choice(["neighbour", "parameter"]), help="How the TLA picks a change."
    ),
    click.option(
        "--start", metavar="VALUES", multiple=True, help="Start only from grammars with these values."
    ),
    click.option(
        "--barrier", metavar="VALUES", multiple=True, help="Hold these values until the learner matures."
    ),
    click.option("--rate", type=float, help="variational: the learning rate."),
    click.option("--penalty", is_flag=True, help="variational: also punish a grammar that fails."),
    click.option(
        "--tolerance", type=float, help="variational: how near a goal's values the weights must be."
    ),
    click.option("--parses", is_flag=True, help="olfo: work from the supergrammar's parses."),
    click.option("--inconsistent", is_flag=True, help="Allow parses that use two values of one parameter."),
    click.option(
        "--stalled",
        type=click.Choice(["arbitrary", "gibson", "walk"]),
        help="What a stalled deductive learner does.",
    ),
    click.option("--threshold", type=int, help="Deductive learners: the evidence needed to drop a value."),
    click.option("--wait", type=int, help="Designs and --stalled: the inputs to wait for news."),
)
epsilon_option = once("--epsilon", metavar="E", help="The chance of keeping a change that does not parse.")
target_options = together(
    click.option(
        "--target", metavar="VALUES", multiple=True, help="Keep the targets with these values. Repeatable."
    ),
    click.option("--accept-supersets", is_flag=True, help="Count a superset of the target as a goal."),
)
weights_options = together(
    once("--weights", type=PATH, metavar="FILE", help="Corpus counts to draw the inputs by."),
    click.option(
        "--missing-weight", type=float, metavar="W", help="The weight of a form that the corpus lacks."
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
# `reporting` takes these three for itself; the command's function never sees them.
output_options = together(
    click.option("--html", "save_html", type=PATH, metavar="FILE", help="Also write a self-contained page."),
    click.option(
        "--figure", "save_figure", type=PATH, metavar="FILE", help="Also write the figure: .svg or .pdf."
    ),
    click.option(
        "--table",
        "save_table",
        type=PATH,
        metavar="FILE",
        help="Also write the table: .csv, .tsv, .xlsx or .tex.",
    ),
)


def reporting(function: Callable[..., "Result"]) -> Callable[..., None]:
    """Make a command of a function that returns a result: add `--json`, print it, and exit with its code."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    @wraps(function)
    def command(as_json: bool, **options: Any) -> None:
        from learnability.spaces.files.guard import guarding
        from learnability.verify.parallel.progress import showing

        outputs = {
            key: path for key in list(options) if key.startswith("save_") and (path := options.pop(key))
        }
        with guarding(), showing():
            result = function(**options)
            try:
                if outputs:
                    from learnability.verify import reports

                    for key, path in outputs.items():
                        getattr(reports, key)(result, path)
            finally:
                click.echo(json.dumps(result.to_json(), allow_nan=False) if as_json else str(result))
        click.get_current_context().exit(result.exit_code)

    return command
