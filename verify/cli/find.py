"""`learnability find`."""

from typing import TYPE_CHECKING, Any

import click

from learnability import verify
from learnability.verify.cli import help, options

if TYPE_CHECKING:
    from learnability.verify.core.results import Result


@click.command(
    "find",
    cls=help.Command,
    heading="The search",
    example="learnability find 'olfo and not tla' -o found.csv",
)
@click.argument("formula")
@help.option(
    help.OUTPUT, "-o", "--output", type=options.PATH, metavar="FILE", help="Write the space as a table."
)
@click.option("--values", default="2", show_default=True, metavar="N,…", help="Values of each parameter.")
@click.option("--min-parameters", type=int, default=1, show_default=True, help="The fewest to search.")
@click.option("--max-parameters", type=int, help="The most to search.  [default: 3]")
@click.option("--max-forms", type=int, help="The most forms to search.")
@click.option("--illegal", is_flag=True, help="Let some combinations of values be illegal.")
@click.option(
    "--edit",
    type=click.Choice(["add-form", "remove-form", "add-fresh", "any"]),
    help="Find a pair of spaces. “after X” then says that X holds after the edit.",
)
@click.option(
    "--property", "properties", metavar="MODULE.py:NAME", multiple=True, help="A property of your own."
)
@options.evidence_option
@options.budget_option
@options.reporting
def command(**given: Any) -> "Result":
    """Find the smallest space with the given properties.

    \b
    FORMULA joins these with not, and, or, implies, iff and parentheses:
      tla, probabilistic-tla, olfo   the learner learns every target
      maturational-tla               it does behind some one-parameter barrier
      maxima-cycle                   the TLA can cycle among local maxima
      subset-free                    no language is a proper subset of another
      distinct                       no two grammars are equivalent
      unique-forms                   each grammar has a form of its own
      disjoint                       no form is shared
      form-cue                       some form alone rules out a value
      complete                       every combination of values is legal
    """
    return verify.find(**given)
