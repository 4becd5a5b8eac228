"""`learnability synthesize cues` and `learnability synthesize barriers`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.group("synthesize")
def command() -> None:
    """Find a cue design or a maturation schedule, or prove that none exists."""


def _classes(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    parts = [text.partition("=") for text in given]
    classes = {name.strip(): tokens.replace(",", " ").split() for name, _, tokens in parts}
    if len(classes) < len(given):
        raise click.BadParameter("two classes have the same name. Give each its own.")
    return classes


@command.command(
    cls=help.Command, heading="The search", example="learnability synthesize cues gibson-wexler -o cues.toml"
)
@options.space_options
@help.option(
    help.OUTPUT, "-o", "--output", type=options.PATH, metavar="FILE", help="Write the design to this file."
)
@click.option(
    "--minimize",
    type=click.Choice(["inputs", "cues"]),
    help="What to make small: the expected inputs, or the number of cues. [default: inputs]",
)
@click.option("--from", "start_from", metavar="DESIGN", help="Repair this design with a small change.")
@click.option(
    "--family",
    type=click.Choice(["properties", "windows", "forms", "conjunctions"]),
    multiple=True,
    help="The cues to search. Repeatable. [default: all]",
)
@click.option(
    "--class",
    "classes",
    metavar="NAME=TOKENS",
    multiple=True,
    callback=_classes,
    help="A token class that cues may use, such as finite=V,Aux. Repeatable.",
)
@click.option("--positive", is_flag=True, help="Conclude nothing from absence.")
@click.option("--one-per-value", is_flag=True, help="Set each value in at most one branch.")
@click.option("--independent", is_flag=True, help="Let no step depend on earlier settings.")
@click.option(
    "--competition", type=int, metavar="N", help="Close with a competition among at most N grammars."
)
@options.target_options
@options.evidence_option
@help.option(
    help.RESOURCES,
    "--budget",
    type=float,
    default=60.0,
    show_default=True,
    help="Work for the whole search, in about seconds.",
)
@options.output_options
@options.reporting
def cues(space: str, **given: Any) -> "Result":
    """Find a cue design that needs few inputs or few cues, and prove it."""
    return verify.synthesize("cues", space, **given)


@command.command(
    cls=help.Command, heading="The search", example="learnability synthesize barriers gibson-wexler"
)
@options.space_options
@click.option("--learner", metavar="NAME", default="tla", show_default=True, help="A search learner.")
@options.together(*map(options.learner_option, ["epsilon", "propose", "start"]))
@click.option("--stages", type=int, default=2, show_default=True, help="The most stages before maturity.")
@options.target_options
@options.evidence_option
@options.budget_option
@options.executor_options
@options.output_options
@options.reporting
def barriers(space: str, **given: Any) -> "Result":
    """Find the simplest maturation schedule under which a search learner learns every target."""
    return verify.synthesize("barriers", space, **given)
