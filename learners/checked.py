"""Running a learner that a user may have written, with each of its steps checked."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from inspect import getgeneratorlocals, isgenerator
from itertools import islice
from typing import Any

import numpy as np

from learnability.learners.runs import Learner, Step, require_no_mask
from learnability.spaces.accents import other_spellings, refuse_spelling
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import tidy
from learnability.spaces.inspection import Watch
from learnability.spaces.repeatability import generator_states, seeded_globally
from learnability.spaces.space import Space
from learnability.spaces.user_code import call, is_users, iterate, running, wrong_value

STEPS_WATCHED_FOR_SEEDS = 8


class _Inputs(Iterator[str]):
    """The forms that a user's `run` is given, with a record of how it has read them."""

    def __init__(self, forms: Iterable[str]) -> None:
        self._forms = iter(forms)
        self.unreported = deque[str]()  # the forms that it has read, and has not yet given a step for
        self.ends = 0  # how often it has found that there are no more

    def __next__(self) -> str:
        if (form := next(self._forms, None)) is None:
            self.ends += 1
            raise StopIteration
        self.unreported.append(form)
        return form


def checked_run(learner: Learner, space: Space, forms: Iterable[str], **options: Any) -> Iterator[Step]:
    """`learner.run(space, forms, **options)`, where a fault in a user's `run` is an `InputError`."""
    if not is_users(learner.run):
        return learner.run(space, forms, **options)
    inputs = _Inputs(forms)
    return _checked_steps(learner, space, call(learner.run, space, inputs, **options), inputs)


def require_independent_runs(learner: Learner, space: Space, forms: Sequence[str], target: int) -> None:
    """Refuse a user's learner that does not make the same run twice, as when it keeps what it has learned."""

    def holdings(forms: Sequence[str]) -> list[list[int]]:
        with seeded_globally():
            steps = checked_run(learner, space, forms, rng=np.random.default_rng(0), target=target)
            return [step.holds.tolist() for step in steps]

    if not is_users(learner.run):
        return
    with Watch(learner.run, symbolic=False):
        first = holdings(forms)
    if holdings(forms) != first:
        with running(learner.run):
            raise InputError(
                "it made two different runs on the same forms. Set up everything that it learns at the top "
                "of run, so that each run begins afresh, and draw only with rng."
            )
    _require_no_fixed_seed(learner, space, forms, target)
    others = other_spellings(forms, learner.run, space.decomposed)
    if others and holdings([others.get(form, form) for form in forms]) != first:
        refuse_spelling(learner.run, next(iter(others)))


def _require_no_fixed_seed(learner: Learner, space: Space, forms: Sequence[str], target: int) -> None:
    """Refuse a `run` that seeds a random generator alike each time, so that all runs make the same draws.

    Two runs are begun from different seeds. No generator, global or local, may be in one state in both.
    """

    def states_from(seed: int) -> set[object]:
        states: set[object] = set()
        attributes = getattr(learner, "__dict__", {})
        before = dict(attributes)
        with seeded_globally(seed):
            steps = learner.run(space, iter(forms), rng=np.random.default_rng(seed), target=target)
            for _ in islice(steps, STEPS_WATCHED_FOR_SEEDS):
                made = [value for name, value in attributes.items() if value is not before.get(name)]
                made += getgeneratorlocals(steps).values() if isgenerator(steps) else ()
                states.update(generator_states(made))
        return states

    with running(learner.run):
        if states_from(1) & states_from(2):
            raise InputError(
                "it gives a random generator the same seed in every run, so the runs are not independent. "
                "Draw only with rng, which --seed sets, and make any fixed choice outside run."
            )


def _checked_steps(learner: Learner, space: Space, steps: object, inputs: _Inputs) -> Iterator[Step]:
    unreported = inputs.unreported
    checked = iterate(learner.run, steps, partial(_checked_step, len(space)))
    start = next(checked, None)
    with running(learner.run):
        if start is None or start.form is not None:
            raise InputError("it gave no step for its start. Yield the start first, as Step(None, holds).")
    yield start
    for step in checked:
        due = unreported.popleft() if unreported else None  # inputs are counted by these steps
        if step.form != due and not (step.form and due and tidy(step.form) == tidy(due)):
            with running(learner.run):
                raise InputError(
                    f"it gave a step for {step.form!r} where one for {due!r} was due. On reading a form, "
                    "yield Step(form, holds) once, even if nothing changes. Other steps have the form None."
                )
        yield step
    if unreported and inputs.ends > 1:
        with running(learner.run):
            raise InputError(
                "it went through forms a second time, but they can be read only once. "
                "Begin with forms = list(forms)."
            )


def _checked_step(grammars: int, step: object) -> Step:
    """The step, with the grammars that it holds as an array."""
    if not isinstance(step, Step):
        raise wrong_value(step, "Yield Step(form, holds)")
    if not (isinstance(step.form, str | None) and isinstance(step.event, str)):
        raise wrong_value((step.form, step.event), "A step's form is text or None, and its event is text")
    holds = np.asarray(step.holds)
    whole_numbers = holds.ndim == 1 and (holds.dtype.kind in "iu" or not holds.size)
    if not (whole_numbers and ((holds >= 0) & (holds < grammars)).all()):
        raise wrong_value(step.holds, f"A step holds a list of grammars' numbers, from 0 to {grammars - 1}")
    require_no_mask(holds, grammars)
    return replace(step, holds=holds.astype(np.intp))
