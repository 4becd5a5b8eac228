"""`learnability acquire`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "acquire",
    cls=help.Command,
    heading="Speakers and generations",
    example=r"""
    learnability acquire gibson-wexler --learner tla --inputs 100 \
      --speakers v2=yes 0.7 --speakers v2=no 0.3 --generations 5
    """,
    context_settings={"show_default": True},
)
@options.space_options
@options.learner_options()
@click.option("--inputs", type=int, required=True, metavar="N", help="The inputs that each learner hears.")
@click.option(
    "--speakers",
    nargs=2,
    multiple=True,
    metavar="VALUES SHARE",
    help="The grammars with these values have this share of the speakers. Repeatable.",
)
@click.option("--corpus", type=options.PATH, metavar="FILE", help="Hear this corpus, in place of speakers.")
@click.option("--language", metavar="NAME", help="The language to hear, if the corpus has several.")
@click.option(
    "--generations", default=1, metavar="K", help="How often the learners become the next speakers."
)
@click.option(
    "--certify/--no-certify",
    default=None,
    help="Bound the error that generations inherit. [default: in spaces of up to 16 grammars]",
)
@click.option("--runs", default=1000, help="The learners of each generation, if it is simulated.")
@click.option("--seed", default=0, help="The same seed gives the same simulation.")
@click.option("--confidence", default=0.95, help="The level of a simulation's intervals.")
@options.executor_options
@options.output_options
@options.reporting
def command(**given: Any) -> "Result":
    """Find what learners acquire from mixed speakers or a corpus."""
    return verify.acquire(**given)
