"""`markov` on a user's `StateLearner`, beside Storm on a PRISM file of the same learner, for all targets.

The learner is the TLA with patience: it tries a neighbour only on the second error in a row. The space is
`clauses`, because its PRISM model can be a few lines, with each chance worked out as a formula. We get
only the learner's three functions. Storm parses, builds and checks a model for each target, in its fastest
mode and in one process a core. Its time is the mean over the processes, as if its work were shared out
perfectly. Ours runs from the loaded space to the certified figures, with the default options.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import stormpy
from stormpy import environments
from timing import call, report

from learnability.learners import StateLearner
from learnability.spaces.catalog import load_space
from learnability.verify import markov
from learnability.verify.parallel.executor import Executor

QUERIES = ['P=? [F "goal"]', 'R=? [F "goal"]']


def patient_tla(n):
    """In this space, flipping a bit of a grammar's number gives a neighbour."""
    shares = [Fraction(k, n) for k in range(n + 1)]

    def step(space, state, heard):
        grammar, errors = state
        if heard.parsed_by(grammar):
            return {(grammar, 0): 1}
        if errors == 0:
            return {(grammar, 1): 1}
        moves = {(grammar ^ 2**i, 0): shares[1] for i in range(n) if heard.parsed_by(grammar ^ 2**i)}
        return moves | {(grammar, 0): shares[n - len(moves)]}

    def initial(space):
        return [(grammar, 0) for grammar in range(len(space))]

    return StateLearner("patient", initial, step, lambda space, state: state[0])


def prism_model(target):
    """On each two parameters a grammar fails one clause, which the target has unless they agree."""
    n = len(target)
    forms = 3 * n * (n - 1) // 2
    distance = "+".join(f"(1-p{i})" if value else f"p{i}" for i, value in enumerate(target))
    variables = " ".join(f"p{i} : [0..1];" for i in range(n))
    # Drawing the start one parameter at a time is far quicker for Storm than an `init` block.
    draws = " ".join(f"[] k={i} -> 0.5 : (k'=k+1) + 0.5 : (k'=k+1) & (p{i}'=1);" for i in range(n))
    flips = " + ".join(
        f"(p{i}={value} ? d : {n - 1})/{forms * n} : (p{i}'=1-p{i}) & (e'=0)"
        for i, value in enumerate(target)
    )
    return f"""dtmc
        formula d = {distance};
        formula error = d*({2 * n - 1}-d)/{2 * forms};
        module learner
            {variables} e : [0..1]; k : [0..{n}];
            {draws}
            [] k={n} & e=0 -> error : (e'=1) + 1-error : true;
            [] k={n} & e=1 -> {flips} + 1-2*error/{n} : (e'=0);
        endmodule
        label "goal" = k={n} & d=0;
        rewards "inputs" k={n} : 1; endrewards
    """


def storm(targets):
    """For each target: seconds to parse and build, seconds to check, success and inputs."""
    environment, rows = stormpy.Environment(), []
    environment.solver().force_soundness = False
    environment.solver().set_linear_equation_solver_type(environments.EquationSolverType.GMMXX)
    queries = [stormpy.parse_property(query) for query in QUERIES]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "learner.prism")
        for target in targets:
            path.write_text(prism_model(target))
            began = time.perf_counter()
            model = stormpy.build_model(stormpy.parse_prism_program(str(path)))
            built = time.perf_counter()
            results = [stormpy.model_checking(model, query, environment=environment) for query in queries]
            times, start = (built - began, time.perf_counter() - built), model.initial_states[0]
            rows.append([*times, *(r.get_finite_value_vector()[start] for r in results)])
    return np.array(rows)


def compare(pool, cores, every, n):
    space = load_space(f"clauses:n={n}")
    ours, result = call(markov, space, patient_tla(n), repeat=1)
    assert result.verdict == "certified"
    shares = [range(len(space))[::every][core::cores] for core in range(cores)]
    found = np.concatenate(list(pool.map(storm, [space.settings[share].tolist() for share in shares])))
    mine = [[result.targets[t].success, result.targets[t].inputs] for share in shares for t in share]
    assert np.allclose(found[:, 2:], mine, rtol=1e-4), "Storm and markov disagree"
    building, checking = found[:, :2].mean(axis=0) * len(space) / cores
    times = (f"{seconds:.1f} s" for seconds in (ours, building + checking, checking))
    return [f"`clauses:n={n}`", f"{len(space):,}", *times, f"{(building + checking) / ours:.1f}×"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=4, help="Give Storm every Nth target, and scale up.")
    parser.add_argument("--sizes", type=int, nargs="+", default=[9, 10, 11])
    options, cores = parser.parse_args(), Executor().cores
    markov("stress-two-level", "tla")  # loads the compiled loops
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        rows = [compare(pool, cores, options.every, n) for n in options.sizes]
    report(["All targets of", "Targets", "markov", "Storm, from PRISM", "Its checking alone", "Ratio"], rows)


if __name__ == "__main__":
    main()
