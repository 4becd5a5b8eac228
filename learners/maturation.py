"""A search learner whose range of grammars widens on a timetable (sections 4.2 and 4.4).

A *barrier* is a condition that the learner's grammar must meet, such as `v2=no` or `edge!=none`. All
barriers are up at first, and each falls after its own number of inputs. A *stage* lasts from one fall
to the next. During it, barred grammars count as illegal.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from learnability.learners.moves import MoveTable
from learnability.learners.runs import Learner, Step, behaves_as
from learnability.learners.search import SearchLearner, hear
from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import show, spelled, tidy
from learnability.spaces.space import Space

DEFAULT_WAIT = 1000
MAX_WAIT = 10**12


class Barrier(NamedTuple):
    """A condition that the learner's grammar must meet, and the input after which it is lifted."""

    condition: str
    falls: int


class Stage(NamedTuple):
    """The time between two falls of barriers. The last stage, maturity, has no barrier and no end."""

    allowed: Mask
    moves: MoveTable
    wait: int | None  # the inputs that it lasts
    lifted: str  # the conditions that are lifted at its end


@dataclass(frozen=True)
class Maturational:
    """A search learner behind barriers."""

    name: str
    base: SearchLearner
    barriers: tuple[Barrier, ...]

    def stages(self, space: Space) -> list[Stage]:
        """The stages in order, maturity last."""
        meets = {barrier: grammars_meeting(space, barrier.condition) for barrier in self.barriers}
        stages, began = [], 0
        for falls in sorted({barrier.falls for barrier in meets}):
            allowed = np.logical_and.reduce([meets[b] for b in meets if b.falls >= falls])
            lifted = " and ".join(b.condition for b in meets if b.falls == falls)
            stages.append(Stage(allowed, self.base.move_table(space, allowed), falls - began, lifted))
            began = falls
        return [*stages, Stage(np.ones(len(space), np.bool_), self.base.move_table(space), None, "")]

    def starts(self, space: Space) -> Mask:
        """The base learner's starts that no barrier rules out."""
        meets = [grammars_meeting(space, barrier.condition) for barrier in self.barriers]
        starts: Mask = np.logical_and.reduce([self.base.starts(space), *meets])
        if not starts.any():
            raise InputError("no start meets every barrier, and all of them are up at first. Loosen one.")
        return starts

    def timetable(self) -> str:
        """When each barrier falls, in words."""
        return ", ".join(f"{b.condition} is lifted after input {b.falls:,}" for b in self.barriers)

    def run(
        self, space: Space, forms: Iterable[str], *, rng: np.random.Generator, target: int | None = None
    ) -> Iterator[Step]:
        """See `Learner.run`."""
        grammar, forms = int(rng.choice(np.flatnonzero(self.starts(space)))), iter(forms)
        yield Step(None, np.array([grammar]), f"starts on {show(space.grammar(grammar))}")
        for stage in self.stages(space):
            for heard, form in enumerate(islice(forms, stage.wait), 1):
                grammar, event = hear(stage.moves, grammar, form, rng)
                yield Step(form, np.array([grammar]), event)
                if heard == stage.wait:
                    yield Step(None, np.array([grammar]), f"matures: {stage.lifted} is lifted")


def grammars_meeting(space: Space, condition: str) -> Mask:
    """The grammars that meet a condition: `p=a`, `p=a/b` or `p!=a/b`, or several joined by commas."""
    meets = np.ones(len(space), np.bool_)
    for part in re.split(r",(?=[^,]*=)", condition):  # a value may hold a comma
        name, equals, listed = part.partition("=")
        if not equals:
            raise InputError(f"{condition!r} is not a barrier. Write it like v2=no, or edge!=none@500.")
        parameter = spelled("parameter", name.strip().removesuffix("!"), space.parameters)
        values = [listed] if tidy(listed) in space.parameters[parameter] else listed.split("/")
        has = np.logical_or.reduce([space.having({parameter: value}) for value in values])
        meets &= ~has if name.strip().endswith("!") else has
    if not meets.any():
        raise InputError(f"no legal grammar of {space.name} meets the barrier {condition}. Loosen it.")
    return meets


def maturational(base: Learner, barrier: str | Sequence[str]) -> Maturational:
    """The base learner behind barriers such as `v2=no@500`, which falls after input 500.

    One without a time falls `DEFAULT_WAIT` inputs after the one that is listed before it.

    >>> from learnability.learners.search import tla
    >>> maturational(tla(), ["spec=first@50", "v2=no"]).timetable()
    'spec=first is lifted after input 50, v2=no is lifted after input 1,050'
    """
    texts = barrier if isinstance(barrier, list | tuple) else [barrier]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"a barrier is text, such as v2=no@500, and not {barrier!r}.")
    given = [tidy(str(text)) for text in texts]
    if not given:
        raise InputError("a maturational learner needs a barrier, such as v2=no.")
    barriers: list[Barrier] = []
    for text in given:
        barriers.append(_parse_barrier(text, barriers[-1].falls if barriers else 0))
    return Maturational(
        f"{base.name} behind {' and '.join(given)}", require_search_learner(base), tuple(barriers)
    )


def require_search_learner(learner: Learner) -> SearchLearner:
    """The learner itself if it can have barriers, which only a search learner that is not yoked can."""
    if not behaves_as(learner, SearchLearner) or learner.yoked:
        raise InputError(f"{learner.name} cannot have barriers. Use tla, random-walk or super-greedy.")
    return learner


def _parse_barrier(text: str, previous: int) -> Barrier:
    """Read `CONDITION` or `CONDITION@TIME`. The barrier before it falls after input `previous`."""
    condition, at, time = (part.strip() for part in text.rpartition("@"))
    if not at:
        return Barrier(text, previous + DEFAULT_WAIT)
    falls = int(time.replace(",", "")) if re.fullmatch(r"\d{1,19}|\d{1,3}(,\d{3}){1,5}", time) else 0
    if not 1 <= falls <= MAX_WAIT:
        raise InputError(
            f"a barrier ends with the inputs that it lasts, from 1 to {MAX_WAIT:,}, and not {time!r}. "
            "Write it like v2=no@500, with each time in its own option."
        )
    if re.search(r"@\s*\d+\s*,", condition):
        raise InputError(f"the barrier {text} has several times. Give each time its own option.")
    return Barrier(condition, falls)
