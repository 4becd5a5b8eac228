"""Each finite learner of the product beside its plain reference."""

from fractions import Fraction

import numpy as np
from reference import heard as plain

from learnability.learners import StateLearner, load_learner


def patient_step(space, state, heard):
    grammar, errors = state
    if heard.parsed_by(grammar):
        return {(grammar, 0): 1}
    if not errors:
        return {(grammar, 1): 1}
    others = sorted(heard.parsers) or [grammar]
    return {(other, 0): Fraction(1, len(others)) for other in others}


def patient(space, reads_forms):
    starts = [(grammar, 0) for grammar in range(len(space))]
    learner = StateLearner("patient", lambda _: starts, patient_step, lambda _, state: state[0], reads_forms)
    return learner, plain.Patient(space)


def barred(space, propose):
    parameter, value = next(iter(space.grammar(0).items()))
    allowed = np.flatnonzero(space.having({parameter: value})).tolist()
    learner = load_learner("tla", barrier=f"{parameter}={value}@3", propose=propose)
    return learner, plain.Barred(space, allowed, 3, anywhere=propose == "any")


def olfo(space, **options):
    return load_learner("olfo", **options), plain.Olfo(space, **options)


# For each case, the learner and its reference on a space.
CASES = {
    "tla": lambda space: (load_learner("tla"), plain.Search(space)),
    "any grammar": lambda space: (load_learner("tla", propose="any"), plain.Search(space, anywhere=True)),
    "random-walk": lambda space: (load_learner("random-walk"), plain.Search(space, greedy=False)),
    "super-greedy": lambda space: (load_learner("super-greedy"), plain.SuperGreedy(space)),
    "yoked": lambda space: (load_learner("yoked"), plain.Yoked(space)),
    "barrier": lambda space: barred(space, "neighbour"),
    "barrier, any grammar": lambda space: barred(space, "any"),
    "enumerate": lambda space: (load_learner("enumerate"), plain.Enumerating(space)),
    "olfo": olfo,
    "threshold": lambda space: olfo(space, threshold=2),
    "arbitrary": lambda space: olfo(space, stalled="arbitrary", wait=2),
    "gibson": lambda space: olfo(space, stalled="gibson", wait=2),
    "walk": lambda space: olfo(space, stalled="walk", wait=1, threshold=2),
    "states": lambda space: patient(space, reads_forms=False),
    "states that read": lambda space: patient(space, reads_forms=True),
}
