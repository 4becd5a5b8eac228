"""The `triggers` command, which says what evidence there is for each parameter value."""

from collections.abc import Sequence
from dataclasses import replace

from learnability.spaces.arguments import command
from learnability.spaces.catalog import SpaceLike, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import Selection
from learnability.verify.commands.hearing import Hearing, Weights
from learnability.verify.core.problem import scope_of
from learnability.verify.smt.queries import Solver
from learnability.verify.synthesis.cues.budget import SearchBudget
from learnability.verify.synthesis.triggers.result import Triggers
from learnability.verify.synthesis.triggers.survey import survey


@guarding()
@command
def triggers(
    space: SpaceLike,
    *,
    target: Selection | None = None,
    cues: int = 8,
    everything: bool = False,
    unheard: str | Sequence[str] | None = None,
    weights: Weights | None = None,
    missing_weight: float | None = None,
    budget: float = 20.0,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
) -> Triggers:
    """Find the triggers and defaults of each value, and an order in which the parameters can be set.

    `cues` is the most cues for one group of triggers. `budget`, in about seconds, limits the searches for
    smallest conditions and for patterns; the counts and the order never depend on it. With `everything`, the
    text leaves nothing out.

    >>> languages = {"no": ["S V", "S V O"], "yes": ["S V", "S V O", "V", "V O"]}
    >>> from learnability.spaces import Space
    >>> no, yes = triggers(Space.from_rule({"drop": ["no", "yes"]}, lambda g: languages[g["drop"]])).values
    >>> no.default, yes.triggered, yes.rarest, yes.groups[0].cues
    (1, 1, 0.5, ['!S+'])
    """
    if not (isinstance(cues, int) and cues >= 0):
        raise InputError(f"--cues must be a whole number, such as 5, or 0 for no patterns, not {cues!r}.")
    solver = Solver(budget)
    listed = load_space(space, encoding=encoding, format=format, parameters=parameters)
    listed, corpus = Hearing(unheard, weights, missing_weight, encoding=encoding).applied(listed, target)
    targets = listed.select(target)
    scope = scope_of(listed, int(targets.sum()))
    found = survey(listed, targets, scope, cues, SearchBudget(solver, budget))
    return replace(found, corpus=corpus, everything=everything)
