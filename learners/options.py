"""The names and options of the learners, from which the command line and claim files take theirs.

To add an option, describe it in `LearnerOptions`, and give the learner's function a keyword-only argument
of that name. This module imports nothing heavy, so that `--help` is quick.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypedDict

if TYPE_CHECKING:
    from learnability.spaces.grammars import Selection

Probability: TypeAlias = float | str | Fraction

# Each is a function in this package whose keyword-only arguments are the options that the learner takes.
LEARNERS = {
    "tla": "search:tla",
    "random-walk": "search:random_walk",
    "yoked": "search:yoked",
    "super-greedy": "search:super_greedy",
    "enumerate": "enumeration:enumeration",
    "variational": "variational:variational",
    "expectation-driven": "variational:expectation_driven",
    "olfo": "deductive:olfo",
    "unique-parse": "parsing:unique_parse",
    "upfs": "parsing:upfs",
}
PROPOSALS = ("neighbour", "parameter", "any")


@dataclass(frozen=True)
class Option:
    """How an option is written on the command line and in a claim."""

    help: str
    kind: type = str  # of one value: `bool` makes a flag, and `Fraction` a chance that is kept exact
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    repeatable: bool = False  # whether one learner takes several values
    compared: bool = False  # whether `markov` and `simulate` compare a learner with each of several values


class LearnerOptions(TypedDict, total=False):
    """The options of all learners. Each learner takes some of them, and refuses the rest."""

    epsilon: Annotated[
        Probability | Sequence[Probability] | None,
        Option("The chance of keeping a change that does not parse.", Fraction, "E", compared=True),
    ]
    propose: Annotated[
        str | Sequence[str] | None,
        Option("How a search learner picks a change.", choices=PROPOSALS, compared=True),
    ]
    start: Annotated[
        "Selection | None",
        Option("Start only from grammars with these values.", metavar="VALUES", repeatable=True),
    ]
    barrier: Annotated[
        str | Sequence[str] | None,
        Option("Hold these values until the learner matures.", metavar="VALUES", repeatable=True),
    ]
    rate: Annotated[
        float | Sequence[float] | None,
        Option("Learners with weights: the learning rate.", float, "R", compared=True),
    ]
    penalty: Annotated[
        bool | Sequence[bool] | None,
        Option("variational: also punish a grammar that fails.", bool, compared=True),
    ]
    tolerance: Annotated[
        float | Sequence[float] | None,
        Option("Learners with weights: the chance of missing a goal at success.", float, "T", compared=True),
    ]
    initial: Annotated[
        str | Sequence[str] | Mapping[str, Mapping[str, float]] | None,
        Option("Learners with weights: a weight at the start.", metavar="VALUES@W", repeatable=True),
    ]
    parses: Annotated[bool | None, Option("olfo: work from the supergrammar's parses.", bool)]
    inconsistent: Annotated[bool | None, Option("Allow parses that use two values of one parameter.", bool)]
    stalled: Annotated[
        str | None, Option("What a stalled deductive learner does.", choices=("arbitrary", "gibson", "walk"))
    ]
    threshold: Annotated[int | None, Option("Deductive learners: the evidence needed to drop a value.", int)]
    wait: Annotated[int | None, Option("Designs and --stalled: the inputs to wait for news.", int)]


OPTIONS: dict[str, Option] = {
    name: annotation.__metadata__[0] for name, annotation in LearnerOptions.__annotations__.items()
}
