"""`learnability markov`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "markov",
    cls=help.Command,
    heading="What to measure",
    example=r"""
    learnability markov gibson-wexler --learner tla --learner random-walk \
      --curve --inputs 200 --figure curves.pdf --table targets.csv
    """,
)
@options.space_options
@options.learner_options(comparing=True, with_weights=False)
@options.target_options
@options.hearing_options
@click.option("--exact", is_flag=True, help="Give fractions.")
@click.option("--per-start", is_flag=True, help="Also give success and inputs from each start.")
@click.option("--sd", is_flag=True, help="Also give the standard deviation of the inputs.")
@click.option("--conditional", is_flag=True, help="Also give the inputs of the learners that succeed.")
@click.option(
    "--quantile",
    type=float,
    is_flag=False,
    flag_value=0.99,
    metavar="[SHARE]",
    help="Also give the inputs after which this share (0.99) is on a goal.",
)
@click.option(
    "--inputs", type=int, metavar="N", help="Also give the chance of being on a goal after N inputs."
)
@click.option("--curve", is_flag=True, help="Also give that chance on the way to N (1,000) inputs.")
@click.option(
    "--noise", metavar="P", help="For that chance, this share of inputs is from outside the target."
)
@click.option("--maxima", is_flag=True, help="Also list the local maxima, with their kind and error rate.")
@click.option("--bias", is_flag=True, help="Also give the bias toward the target, by distance.")
@help.option(
    help.OUTPUT,
    "--export",
    type=options.PATH,
    metavar="FILE",
    help="Write one target's chain: .drn or .prism.",
)
@click.option(
    "--confidence", type=float, help="Designs and barriers: the success that the shortest waits must give."
)
@options.executor_options
@options.output_options
@options.log_axis_option
@options.show_forms_option
@options.reporting
def command(**given: Any) -> "Result":
    """Success and inputs for every target, with error bounds.

    Repeat --learner, --epsilon or --propose to compare learners in one table.
    """
    return verify.markov(**given)
