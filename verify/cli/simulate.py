"""`learnability simulate`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "simulate",
    cls=help.Command,
    heading="The runs",
    example=r"""
    learnability simulate gibson-wexler --learner variational \
      --target v2=no --runs 100
    """,
    context_settings={"show_default": True},
)
@options.space_options
@options.learner_options(comparing=True)
@options.target_options
@click.option("--runs", default=1000, help="The learners for each target.")
@click.option("--inputs", default=10_000, help="The most inputs that a learner hears.")
@click.option("--seed", default=0, help="The same seed gives the same result.")
@click.option("--confidence", default=0.95, help="The level of the intervals.")
@click.option("--curve", is_flag=True, help="Also give success, and any weights, over time.")
@options.hearing_options
@help.option(help.HEARD, "--noise", metavar="P", help="This share of the inputs is from outside the target.")
@options.executor_options
@options.output_options
@options.log_axis_option
@options.reporting
def command(**given: Any) -> "Result":
    """Run many seeded learners, and estimate how they do.

    Repeat --learner, or an option such as --rate, to compare learners in one table.
    """
    return verify.simulate(**given)
