"""Learners that hold one grammar, and may move to another after an error (Chapters 4 and 5).

Each is one rule, `chance(parses, parsing, choices)`: the chance of moving to one given candidate after an
error. Under the Single Value Constraint the candidates are the grammar's neighbours; with `propose="any"`
they are all the other legal grammars. Runs, verdicts, Markov chains and simulations all read that rule.
"""

from collections.abc import Iterable, Iterator
from dataclasses import MISSING, dataclass, fields
from decimal import Decimal
from fractions import Fraction
from inspect import isdatadescriptor

import numpy as np

from learnability.learners.moves import Jumps, Moves, MoveTable, Rule
from learnability.learners.options import PROPOSALS, Probability
from learnability.learners.runs import Step
from learnability.spaces.arguments import require_flag
from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Grammar, Selection, alternatives, show, spelled
from learnability.spaces.space import Space
from learnability.spaces.user_code import require_argument_order

RULE_ARGUMENTS = ("parses", "parsing", "choices")


@dataclass(frozen=True)
class SearchLearner:
    """A search learner, defined by `chance(parses, parsing, choices)`.

    `parses` says whether the candidate parses the input, `parsing` is how many candidates do, and
    1 / `choices` is the chance of proposing this one. `choices` is the number of candidates, unless
    `propose` is "parameter".

    >>> cautious = SearchLearner("cautious", lambda parses, parsing, choices: parses and parsing == 1)
    """

    name: str
    chance: Rule
    start: Selection | None = None
    propose: str = "neighbour"
    yoked: bool = False  # moves as often as the rule says, but blindly, and stops on the rule's local maxima

    def __post_init__(self) -> None:
        for field in fields(self):
            default = getattr(type(self), field.name, MISSING)
            if default is not field.default and not isdatadescriptor(default):
                raise InputError(
                    f"{field.name} has no effect as an attribute of the class {type(self).__name__}. "
                    f"Give it as an argument: {type(self).__name__}(…, {field.name}=…)."
                )
        require_flag("yoked", self.yoked)
        require_argument_order(self.chance, RULE_ARGUMENTS, f"the rule of {self.name}")

    def starts(self, space: Space) -> Mask:
        """The grammars on which it may start."""
        return space.select(self.start)

    @property
    def proposal(self) -> str:
        """`propose` in its standard spelling."""
        return spelled("way to propose", self.propose, PROPOSALS)

    def move_table(self, space: Space, within: Mask | None = None) -> MoveTable:
        """The rule, tabulated on a space. Grammars outside `within` count as illegal."""
        if self.proposal == "any":
            return Jumps.of(space, self.chance, within, self.yoked)
        return self.moves(space, within)

    def moves(self, space: Space, within: Mask | None = None) -> Moves:
        """The `move_table` of a learner that keeps to neighbours, which lists its moves one by one."""
        if self.proposal == "any":
            raise InputError(f"{self.name} does not keep to neighbours. Leave out --propose any.")
        return Moves.of(space, self.chance, within, self.proposal == "parameter", self.yoked)

    def run(
        self,
        space: Space,
        forms: Iterable[str],
        *,
        rng: np.random.Generator,
        target: int | None = None,
        accept_supersets: bool = False,
    ) -> Iterator[Step]:
        """See `Learner.run`."""
        moves = self.move_table(space)
        stops = moves.stops(target, accept_supersets)
        grammar = int(rng.choice(np.flatnonzero(self.starts(space))))
        yield Step(None, np.array([grammar]), f"starts on {show(space.grammar(grammar))}")
        for form in forms:
            event = ""
            if not stops[grammar]:
                grammar, event = hear(moves, grammar, form, rng)
            yield Step(form, np.array([grammar]), event)


def hear(moves: MoveTable, grammar: int, form: str, rng: np.random.Generator) -> tuple[int, str]:
    """The grammar that is held after one input, and what happened."""
    parsers = moves.space.parsers(form)
    if parsers[grammar]:
        return grammar, ""
    candidates, chances = moves.options(grammar, parsers)
    drawn = np.searchsorted(np.cumsum(chances), rng.random(), side="right")
    if drawn == len(candidates):
        return grammar, "cannot parse it, and stays"
    new = int(candidates[drawn])
    return new, describe_move(moves.space, grammar, new, form)


def describe_move(space: Space, old: int, new: int, form: str) -> str:
    """What a learner does in moving from one grammar to another after an error on `form`, in words."""
    outcome = "can" if space.parsers(form)[new] else "cannot either"
    return (
        f"cannot parse it, and sets {changed_values(space.grammar(old), space.grammar(new))}, which {outcome}"
    )


def changed_values(old: Grammar, new: Grammar) -> str:
    """The values that a move sets, in the order of the parameters."""
    return show({parameter: value for parameter, value in new.items() if old[parameter] != value})


def tla(
    *, epsilon: Probability = 0, propose: str = "neighbour", start: Selection | None = None
) -> SearchLearner:
    """The Triggering Learning Algorithm: propose a neighbour, and keep it if it parses the input.

    With probability `epsilon` it also keeps one that does not (5.3.1). With `propose="any"` it proposes any
    other legal grammar.
    """
    lapse = probability(epsilon, "epsilon")

    def chance(parses: bool, parsing: int, choices: int) -> Fraction:
        return Fraction(1 if parses else lapse, choices)

    return SearchLearner(_name("tla", epsilon, propose, start), chance, start, propose)


def random_walk(*, propose: str = "neighbour", start: Selection | None = None) -> SearchLearner:
    """The TLA without greed: every proposal is kept (section 5.3)."""
    return SearchLearner(_name("random-walk", 0, propose, start), tla(epsilon=1).chance, start, propose)


def yoked(
    *, epsilon: Probability = 0, propose: str = "neighbour", start: Selection | None = None
) -> SearchLearner:
    """A random walk that moves as often as the TLA, and stops on its local maxima (section 5.3)."""
    name = _name("yoked", epsilon, propose, start)
    return SearchLearner(name, tla(epsilon=epsilon).chance, start, propose, yoked=True)


def super_greedy(
    *, epsilon: Probability = 0, propose: str = "neighbour", start: Selection | None = None
) -> SearchLearner:
    """Move to any neighbour that parses the input; if none does, to any with probability `epsilon` (5.5)."""
    lapse = probability(epsilon, "epsilon")

    def chance(parses: bool, parsing: int, choices: int) -> Fraction:
        return Fraction(parses, parsing) if parsing else lapse / choices

    learner = SearchLearner(_name("super-greedy", epsilon, propose, start), chance, start, propose)
    if learner.proposal == "parameter":
        raise InputError(
            "super-greedy tries every change, so it cannot propose by parameter. Leave that out."
        )
    return learner


def probability(value: Probability, name: str) -> Fraction:
    """The exact number that a user wrote.

    >>> probability(0.1, "epsilon"), probability("1/3", "epsilon")
    (Fraction(1, 10), Fraction(1, 3))
    """
    text = str(value)
    try:
        number = Fraction(text) if "/" in text else Decimal(text)
        if number == 0 or Fraction(1, 10**100) <= number <= 1:
            return Fraction(number)
    except (ArithmeticError, ValueError):
        pass
    raise InputError(f"{name} must be 0 or from 1e-100 to 1, written like 0.01 or 1/3, and not {text!r}.")


def _name(learner: str, epsilon: Probability, propose: str, start: Selection | None) -> str:
    """A learner's name, with those of its options that differ from the defaults."""
    options = []
    if probability(epsilon, "epsilon") > 0:
        options.append(f"epsilon {epsilon}")
    if propose != "neighbour":
        options.append(f"propose {propose}")
    if starts := [s if isinstance(s, str) else show(s) for s in alternatives(start)]:
        options.append(f"start {' or '.join(starts)}")
    return f"{learner} ({'; '.join(options)})" if options else learner
