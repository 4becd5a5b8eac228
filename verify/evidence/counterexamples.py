"""Checks a saved counterexample by what it says, whichever release chose and worded it.

This module checks what every counterexample must satisfy. The learner's family then replays the run.
"""

from dataclasses import replace

from learnability.learners.runs import Learner
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import Selection, show
from learnability.spaces.space import Space
from learnability.spaces.symbolic.products import Module, Product
from learnability.verify.core.problem import pose
from learnability.verify.core.results import Counterexample, Event
from learnability.verify.engines.symbolic.question import Question
from learnability.verify.engines.symbolic.solving import Budget, Undecided
from learnability.verify.families.methods import listed_if_better
from learnability.verify.families.rechecking import Rejected, features, inputs, is_legal, is_selected, require
from learnability.verify.families.registry import analysis_of
from learnability.verify.smt.queries import Solver


def recheck_counterexample(
    stated: Counterexample,
    space: Module,
    learner: Learner,
    target: Selection | None,
    accept_supersets: bool,
    solver: Solver,
) -> None:
    """Raise `Rejected` unless this is a run of the learner that fails on one of the selected targets."""
    grammars = [stated.target, *stated.ends]
    if stated.start is not None:
        grammars.append(stated.start)
    require(all(is_legal(space, grammar) for grammar in grammars), "it names no legal grammar")
    require(
        len({show(dict(sorted(end.items()))) for end in stated.ends}) == len(stated.ends), "an end repeats"
    )
    if isinstance(space, Space):
        asked = bool(space.select(target)[space.index(stated.target)])
    else:
        asked = is_selected(space.parameters, stated.target, target)
    require(asked, "its target was not asked about")
    if isinstance(space, Product):
        module, own_learner, part = _within_module(stated, space, learner)
        return recheck_counterexample(part, module, own_learner, None, accept_supersets, solver)
    require((stated.form or stated.step or "") in stated.reason, "its reason is about something else")
    analysis = analysis_of(learner)
    require(stated.step is None or analysis.has_steps, "only a design has steps")
    try:
        if isinstance(space, Space):
            number = space.index(stated.target)
            require(
                all(space.is_heard(number, form) for form in inputs(stated)), "an input is not the target's"
            )
            problem = pose(space, learner, stated.target, accept_supersets=accept_supersets, solver=solver)
            analysis.recheck_counterexample(problem, stated)
        else:
            heard = (space.generates(stated.target, features(form)) for form in inputs(stated))
            require(all(heard), "an input is not the target's")
            question = Question(space, Budget(solver), stated.target, accept_supersets)
            analysis.recheck_symbolic_counterexample(question, stated)
    except InputError as error:
        if error.file:  # the user's own code has failed
            raise
        raise Rejected(f"its counterexample does not hold: {error}") from None
    except Undecided as obstacle:
        raise Rejected(
            f"its counterexample could not be checked, since {obstacle}. Raise --budget."
        ) from None


def _within_module(
    stated: Counterexample, space: Product, learner: Learner
) -> tuple[Module, Learner, Counterexample]:
    """The module in which a product's counterexample runs, with the learner and the counterexample there.

    By the product theorem, a failure in one module is a failure of the whole.
    """
    name = (stated.form or "").partition(": ")[0]
    require(name in space.modules, "it names no form that shows the failure")
    forms = [stated.form or "", *inputs(stated)]
    require(all(form.startswith(f"{name}: ") for form in forms), "its inputs come from several modules")
    unchanged = stated.start or stated.target
    for other in space.modules.keys() - {name}:
        same = all(space.part(other, end) == space.part(other, unchanged) for end in stated.ends)
        require(same, f"it changes the module {other} without an input from it")
    factored = analysis_of(learner).factor(space)
    require(
        is_selected(space.parameters, unchanged, factored.starts or None), "the learner does not start there"
    )
    part = replace(
        stated,
        target=space.part(name, stated.target),
        run=[Event(event.form and event.form.removeprefix(f"{name}: "), event.event) for event in stated.run],
        ends=[space.part(name, end) for end in stated.ends],
        form=forms[0].removeprefix(f"{name}: "),
        start=stated.start and space.part(name, stated.start),
    )
    return listed_if_better(space.modules[name]), factored.learners[name], part
