"""`markov` beside Storm, on the same cores and the same chains.

Both sides solve one chain for each distinct language, by the wall clock. Ours runs from the loaded space
to the certified figures. Storm runs in one process a core, all at once. It is handed ready-built entries,
and its clock runs only while it loads and solves them; its time is the mean over the processes, as if its
work were shared out perfectly. `--every N` gives Storm every Nth language and scales its time up; its
sound mode always gets a small sample.
"""

import argparse
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import stormpy
from scipy.sparse import diags_array
from stormpy import datastructures, environments, models
from timing import call, process, report

from learnability.learners.search import tla
from learnability.spaces.catalog import load_space
from learnability.verify import markov
from learnability.verify.families.search.transitions import chain_for
from learnability.verify.parallel.executor import Executor

JOBS = [
    ("stress-two-level", "0", 6),
    ("stress-two-level", "0.01", 4),
    ("colag", "0", 6),
    ("colag", "0.01", 0),
]
REPEATS = 7  # of our side, whose median is taken
QUERIES = ['P=? [F "goal"]', 'R=? [F "end"]']


def entries(chain):
    matrix = chain.matrix(chain.running)
    matrix = (matrix + diags_array(np.maximum(1 - matrix.sum(axis=1), 0))).tocsr().sorted_indices().tocoo()
    return matrix.row.tolist(), matrix.col.tolist(), matrix.data.tolist()


def load(size, triples, labels, reward):
    builder = datastructures.SparseMatrixBuilder[float](rows=size, columns=size, entries=len(triples[0]))
    builder.add_next_values(*triples, [])
    labeling = models.StateLabeling(size)
    for name, states in labels.items():
        labeling.add_label(name)
        labeling.set_states(name, datastructures.BitVector(size, states))
    rewards = {"inputs": models.SparseRewardModel[float](optional_state_reward_vector=reward)}
    return models.SparseDtmc[float](models.SparseModelComponents[float](builder.build(), labeling, rewards))


def storm(name, epsilon, targets, sound):
    """For each target: seconds to load, seconds to solve, CPU seconds for both, success and inputs."""
    space, learner = load_space(name), tla(epsilon=epsilon)
    moves, queries, rows = learner.moves(space), [stormpy.parse_property(query) for query in QUERIES], []
    environment = environments.sound() if sound else stormpy.Environment()
    if not sound:
        environment.solver().force_soundness = False
        environment.solver().set_linear_equation_solver_type(environments.EquationSolverType.GMMXX)
    for target in targets:
        chain = chain_for(moves, target, learner.starts(space))
        labels = {"init": chain.start, "goal": chain.goal, "end": chain.stopped}
        labels = {label: np.flatnonzero(states).tolist() for label, states in labels.items()}
        ready = len(chain), entries(chain), labels, (~chain.stopped * 1.0).tolist()
        busy, began = time.process_time(), time.perf_counter()
        model = load(*ready)
        loaded = time.perf_counter()
        results = [stormpy.model_checking(model, query, environment=environment) for query in queries]
        times = loaded - began, time.perf_counter() - loaded, time.process_time() - busy
        rows.append([*times, *(np.mean(r.get_finite_value_vector()) for r in results)])
    return np.reshape(rows, (-1, 5))


def compare(pool, cores, every, name, epsilon, sample):
    space = load_space(name)
    languages = space.language_grammar
    markov(space, "tla", epsilon=epsilon, jobs=cores)  # loads the compiled loops
    began = time.process_time()
    ours, result = call(markov, space, "tla", epsilon=epsilon, jobs=cores, repeat=REPEATS)
    busy = (time.process_time() - began) / REPEATS
    shares = [languages[::every][core::cores] for core in range(cores)]
    fast = np.concatenate([f.result() for f in [pool.submit(storm, name, epsilon, s, False) for s in shares]])
    scale = len(languages) / len(languages[::every])
    total, solving = (fast[:, first:2].sum() / cores * scale for first in (0, 1))
    mine = np.array([[result.targets[t].success, result.targets[t].inputs] for t in np.concatenate(shares)])
    gaps = np.abs(fast[:, 3:] / mine - 1).max(axis=1)
    assert np.median(gaps) < 1e-4, "Storm and markov disagree"
    sound = "not run"
    if sample:
        some = languages[:: len(languages) // sample][:sample]
        found = storm(name, epsilon, some, True)
        assert np.allclose(
            found[:, 3:], [[result.targets[t].success, result.targets[t].inputs] for t in some], rtol=1e-4
        )
        sound = f"{found[:, :2].sum() / sample * len(languages) / cores:.0f} s"
    bound = max(target.error_bound for target in result.targets)
    return [
        f"`{name}`, epsilon {epsilon}",
        f"{len(languages):,}",
        f"{ours:.2f} s",
        f"{total:.2f} s",
        f"{solving:.2f} s",
        f"{total / ours:.1f}× ({solving / ours:.1f}×)",
        f"{fast[:, 2].sum() * scale / busy:.1f}×",
        sound,
        f"{bound:.0e}",
        f"{gaps.max():.0e}",
    ]


def alone(*arguments):
    """A whole process of ours."""
    seconds, megabytes, _ = process(*arguments, "--learner=tla", repeat=1)
    return [f"{seconds:.2f} s", f"{megabytes:.0f} MB"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=Executor().cores)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    options.cores = Executor(options.cores).cores
    if hasattr(os, "sched_setaffinity"):  # threads and processes inherit it
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    commands = [f"prove {name}" for name in ("gibson-wexler", "stress-two-level", "colag")]
    commands += ["markov gibson-wexler", *(f"markov {name} --epsilon={epsilon}" for name, epsilon, _ in JOBS)]
    alone("markov", "stress-two-level")  # compiles the loops, if they are not cached
    rows = [[f"`{command}`", *alone(*command.split(), f"--jobs={options.cores}")] for command in commands]
    corner = ",".join(f"p{i}=0" for i in range(1, 17))
    rows.append(["`markov clauses:n=16`, one target", *alone("markov", "clauses:n=16", "--target", corner)])
    report(["With the TLA, as a whole process", "Time", "Memory"], rows)
    headers = [
        "All targets of",
        "Chains",
        "markov",
        "Storm, fastest",
        "Its solving alone",
        "Ratio (solving alone)",
    ]
    headers += ["Ratio of CPU time", "Storm, sound (from a sample)", "Our bound", "Storm's worst error"]
    with ProcessPoolExecutor(options.cores, multiprocessing.get_context("spawn")) as pool:
        report(headers, [compare(pool, options.cores, options.every, *job) for job in JOBS])


if __name__ == "__main__":
    main()
