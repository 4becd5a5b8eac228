"""Learners with weights on CoLAG English: their speed, and how the test of success changes the figures."""

import numpy as np
from timing import process, report

from learnability import verify
from learnability.learners import load_learner
from learnability.learners.weights import first_values, grammar_chances
from learnability.spaces import Speech, load_space
from learnability.verify.engines.simulation.results import FAILED
from learnability.verify.families.variational.sampling import Simulator

JOB = "simulate colag --learner variational --rate 0.001 --target english --runs 100 --inputs 2000000"
EXPECTATION = "simulate colag --learner expectation-driven --target english"
STRIDE = 1000  # inputs between looks at the weights


def settling(space, rate, runs, inputs):
    """For each run, the first look at which all its weights were past 0.98, and then its likeliest grammar.

    It also gives the first look at which the weight of each parameter was.
    """
    target, keys = (
        space.index("english"),
        np.random.default_rng(0).integers(2**64, size=runs, dtype=np.uint64),
    )
    simulator, no_goals = Simulator(load_learner("variational", rate=rate), space), np.zeros(len(space), bool)
    state, _, advance = simulator.begin(Speech.of(space, target), no_goals, keys, stops=True)
    each = np.full((runs, len(space.parameters)), np.nan)
    for heard in range(STRIDE, inputs + 1, STRIDE):
        if not advance(heard - STRIDE, heard):
            break
        settled = np.maximum.reduceat(state.weights, first_values(space.parameters)[:-1], axis=1) >= 0.98
        each[settled & np.isnan(each)] = heard
        state.needed[settled.all(axis=1) & (state.needed == FAILED)] = heard  # which ends the run
    return state.needed, [grammar_chances(space, weights).argmax() for weights in state.weights], each


def mean(inputs):
    return f"{np.mean(inputs):,.0f} ± {1.96 * np.std(inputs, ddof=1) / len(inputs) ** 0.5:,.0f}"


def criteria(space):
    """The figures by our test, and by the test that every weight is past 0.98, with supersets accepted."""
    asked = {"target": "english", "accept_supersets": True, "runs": 1000, "inputs": 2 * 10**6}
    (ours,) = verify.simulate(space, "variational", rate=0.001, **asked).targets
    margin = ours.inputs_interval[1] - ours.inputs
    rows = [("a goal has chance 0.98", 0.001, f"{ours.success:.1%}", f"{ours.inputs:,.0f} ± {margin:,.0f}")]
    goals = space.goals(space.index("english"), True)
    for rate in (0.001, 0.002, 0.004):
        needed, grammars, each = settling(space, rate, 200, 2 * 10**7)
        won = (needed != FAILED) & goals[grammars]
        rows.append(("every weight is past 0.98", rate, f"{won.mean():.1%}", mean(needed[won])))
        if rate == 0.001:
            soon = won & (needed <= 2 * 10**6)
            rows.append(("the same, within two million", rate, f"{soon.mean():.1%}", mean(needed[soon])))
            by_parameter = [
                (p, mean(inputs)) for p, inputs in zip(space.parameters, each[won].T, strict=True)
            ]
    report(["Test of success", "Rate", "Success", "Inputs if successful"], rows)
    report(["Parameter", "Inputs until a weight is first past 0.98, at rate 0.001"], by_parameter)


if __name__ == "__main__":
    commands = [JOB, f"{JOB} --jobs 1", f"{JOB} --accept-supersets", EXPECTATION]
    for learner in ("variational", "expectation-driven"):  # compiles the loops, if they are not cached
        process("simulate", "gibson-wexler", "--learner", learner, "--runs", 1, repeat=1)
    timed = [(command, *process(*command.split())[:2]) for command in commands]
    report(["Command", "Seconds", "MB"], [(f"`{c}`", f"{t:.1f}", f"{m:.0f}") for c, t, m in timed])
    criteria(load_space("colag"))
