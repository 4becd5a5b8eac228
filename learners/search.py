"""Learners that hold one grammar, and may move to a neighbour after an error (Chapters 4 and 5).

Each is one rule, `chance(parses, parsing, choices)`: the chance of moving to one given neighbour
after an error. Runs, verdicts, Markov chains and simulations all read that rule.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from learnability.learners.moves import Moves, Rule, tabulate
from learnability.learners.options import Probability
from learnability.learners.runs import Step
from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Selection, alternatives, show, spelled
from learnability.spaces.space import Space


@dataclass(frozen=True)
class SearchLearner:
    """A search learner, defined by `chance(parses, parsing, choices)`.

    `parses` says whether the neighbour parses the input, `parsing` is how many neighbours do, and
    1 / `choices` is the chance of proposing this one. `choices` is the number of neighbours, unless
    `propose` is "parameter".

    >>> cautious = SearchLearner("cautious", lambda parses, parsing, choices: parses and parsing == 1)
    """

    name: str
    chance: Rule
    start: Selection | None = None
    propose: str = "neighbour"
    yoked: bool = False  # moves as often as the rule says, but blindly, and stops on the rule's local maxima

    def starts(self, space: Space) -> Mask:
        """The grammars on which it may start."""
        return space.select(self.start)

    def moves(self, space: Space, within: Mask | None = None) -> Moves:
        """The rule, tabulated on a space. Grammars outside `within` count as illegal."""
        by_parameter = spelled("way to propose", self.propose, ["neighbour", "parameter"]) == "parameter"
        return tabulate(space, self.chance, within, by_parameter, self.yoked)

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
        moves = self.moves(space)
        stops = moves.stops(target, accept_supersets)
        grammar = int(rng.choice(np.flatnonzero(self.starts(space))))
        yield Step(None, np.array([grammar]), f"starts on {show(space.grammar(grammar))}")
        for form in forms:
            grammar, event = (grammar, "") if stops[grammar] else hear(moves, grammar, form, rng)
            yield Step(form, np.array([grammar]), event)


def hear(moves: Moves, grammar: int, form: str, rng: np.random.Generator) -> tuple[int, str]:
    """The grammar that is held after one input, and what happened."""
    parsers = moves.space.parsers(form)
    if parsers[grammar]:
        return grammar, ""
    neighbours, chances = moves.options(grammar, parsers)
    drawn = np.searchsorted(np.cumsum(chances), rng.random(), side="right")
    if drawn == len(neighbours):
        return grammar, "cannot parse it, and stays"
    return int(neighbours[drawn]), moved(moves.space, grammar, int(neighbours[drawn]), form)


def moved(space: Space, old: int, new: int, form: str) -> str:
    """A move, in words."""
    change = show(dict(space.grammar(new).items() - space.grammar(old).items()))
    return (
        f"cannot parse it, and sets {change}, which {'can' if space.parsers(form)[new] else 'cannot either'}"
    )


def tla(
    *, epsilon: Probability = 0, propose: str = "neighbour", start: Selection | None = None
) -> SearchLearner:
    """The Triggering Learning Algorithm: propose a neighbour, and keep it if it parses the input.

    With probability `epsilon` it also keeps one that does not (5.3.1).
    """
    lapse = probability(epsilon, "epsilon")

    def chance(parses: bool, parsing: int, choices: int) -> Fraction:
        return Fraction(1 if parses else lapse, choices)

    return SearchLearner(_name("tla", lapse and epsilon, propose, start), chance, start, propose)


def random_walk(*, propose: str = "neighbour", start: Selection | None = None) -> SearchLearner:
    """The TLA without greed: every proposal is kept (section 5.3)."""
    return SearchLearner(_name("random-walk", 0, propose, start), tla(epsilon=1).chance, start, propose)


def yoked(
    *, epsilon: Probability = 0, propose: str = "neighbour", start: Selection | None = None
) -> SearchLearner:
    """A random walk that moves as often as the TLA, and stops on its local maxima (section 5.3)."""
    name = _name("yoked", probability(epsilon, "epsilon") and epsilon, propose, start)
    return SearchLearner(name, tla(epsilon=epsilon).chance, start, propose, yoked=True)


def super_greedy(*, epsilon: Probability = 0, start: Selection | None = None) -> SearchLearner:
    """Move to any neighbour that parses the input; if none does, to any with probability `epsilon` (5.5)."""
    lapse = probability(epsilon, "epsilon")

    def chance(parses: bool, parsing: int, choices: int) -> Fraction:
        return Fraction(parses, parsing) if parsing else lapse / choices

    return SearchLearner(_name("super-greedy", lapse and epsilon, "neighbour", start), chance, start)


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
    options = [f"epsilon {epsilon}"] * bool(epsilon) + [f"propose {propose}"] * (propose != "neighbour")
    if starts := [s if isinstance(s, str) else show(s) for s in alternatives(start)]:
        options.append(f"start {' or '.join(starts)}")
    return f"{learner} ({'; '.join(options)})" if options else learner
