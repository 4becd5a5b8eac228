"""What the families share when they check a counterexample that was read from saved evidence.

A saved counterexample need not be the one that this release would choose, nor be worded as it would word it.
So each family's `rechecking.py` replays the saved inputs on its learner, and raises `Rejected` unless the run
is possible and ends as stated.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.errors import LearnabilityError
from learnability.spaces.grammars import Grammar, Selection, alternatives, read_values, show
from learnability.spaces.space import Space
from learnability.spaces.symbolic.products import Module, Product
from learnability.spaces.symbolic.space import positions, spell
from learnability.verify.core.results import Counterexample
from learnability.verify.engines.symbolic.question import Question


class Rejected(LearnabilityError):
    """Saved evidence does not hold. The message says why."""


def require(condition: object, fault: str) -> None:
    """Reject the evidence unless a condition on its counterexample holds."""
    if not condition:
        raise Rejected(f"its counterexample does not hold: {fault}.")


def inputs(stated: Counterexample) -> list[str]:
    """The forms that the learner hears, in order."""
    return [event.form for event in stated.run if event.form is not None]


def is_legal(space: Module, grammar: Grammar) -> bool:
    """Whether this is a legal grammar of the space, with one value for each parameter."""
    parameters = space.parameters
    if grammar.keys() != parameters.keys() or any(grammar[p] not in parameters[p] for p in grammar):
        return False
    if isinstance(space, Product):
        return all(is_legal(module, space.part(name, grammar)) for name, module in space.modules.items())
    if isinstance(space, Space):
        return bool(space.having(grammar).any())
    return bool(space.allows(positions(parameters, grammar)))


def is_selected(
    parameters: Mapping[str, Sequence[str]], grammar: Grammar, selection: Selection | None
) -> bool:
    """Whether a grammar meets one of the alternatives of a selection, if it has any."""
    chosen = [read_values(parameters, values) for values in alternatives(selection)]
    return not chosen or any(values.items() <= grammar.items() for values in chosen)


def numbers(space: Space, grammars: Iterable[Grammar]) -> Indices:
    """The numbers of some legal grammars, in increasing order."""
    return np.sort(np.array([space.index(grammar) for grammar in grammars], np.intp))


def features(form: str) -> dict[str, str]:
    """A form of a symbolic space, as the value of each feature."""
    values = {name: value for name, _, value in (token.partition("=") for token in form.split())}
    require(spell(values) == form, f"“{form}” is not a form of this space")
    return values


def require_difference(space: Space, target: int, form: str | None, wrong: Indices) -> None:
    """Require that the form tells the target from one of the wrong grammars. With none, no form is named."""
    if form is None:
        require(not len(wrong), "it names no form that shows the failure")
        return
    parsers = space.parsers(form)
    require((parsers[wrong] != parsers[target]).any(), f"“{form}” does not show the failure")


def require_symbolic_difference(question: Question, stated: Counterexample) -> None:
    """Require that the stated form shows one of the stated ends to be no goal."""
    require(stated.form is not None, "it names no form that shows the failure")
    form = features(stated.form or "")
    heard = question.space.generates(stated.target, form)
    differs = any(question.space.generates(end, form) != heard for end in stated.ends)
    require(
        differs and (heard or not question.accept_supersets), f"“{stated.form}” does not show the failure"
    )


def require_narrated_effects(stated: Counterexample, parameters: Mapping[str, Sequence[str]]) -> None:
    """Require that the ends obey each "sets" and "drops" in the run of a learner that reopens no value."""
    for event in stated.run:
        for verb, parameter, value in re.findall(r"\b(sets|drops) ([^=,]+)=([^,]+)", event.event):
            if value in parameters.get(parameter, ()):
                for end in stated.ends:
                    obeys = (end[parameter] == value) == (verb == "sets")
                    require(obeys, f"it {verb} {parameter}={value}, and yet ends on {show(end)}")
