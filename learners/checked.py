"""Running a learner that a user may have written, with each of its steps checked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from learnability.learners.runs import Learner, Step
from learnability.spaces.errors import InputError
from learnability.spaces.space import Space
from learnability.spaces.user_code import call, is_users, iterate, running, wrong_value


def checked_run(learner: Learner, space: Space, forms: Iterable[str], **options: Any) -> Iterator[Step]:
    """`learner.run(space, forms, **options)`, where a fault in a user's `run` is an `InputError`."""
    if not is_users(learner.run):
        return learner.run(space, forms, **options)
    return _checked_steps(learner, space, call(learner.run, space, forms, **options))


def _checked_steps(learner: Learner, space: Space, steps: object) -> Iterator[Step]:
    checked = iterate(learner.run, steps, partial(_checked_step, len(space)))
    start = next(checked, None)
    with running(learner.run):
        if start is None:
            raise InputError("it gave no step. Yield the start first, as Step(None, holds).")
    yield start
    yield from checked


def _checked_step(grammars: int, step: object) -> Step:
    """The step, with its own copy of `holds`, since the learner may go on to change its array."""
    if not isinstance(step, Step):
        raise wrong_value(step, "Yield Step(form, holds)")
    if not (isinstance(step.form, str | None) and isinstance(step.event, str)):
        raise wrong_value((step.form, step.event), "A step's form is text or None, and its event is text")
    holds = np.asarray(step.holds)
    whole_numbers = holds.ndim == 1 and (holds.dtype.kind in "iu" or not holds.size)
    if not (whole_numbers and ((holds >= 0) & (holds < grammars)).all()):
        raise wrong_value(step.holds, f"A step holds a list of grammars' numbers, from 0 to {grammars - 1}")
    return replace(step, holds=holds.astype(np.intp))
