"""Jobs that are one option away from a timed path, each beside what it should stay within.

Every job is a whole process, run once. Give words on the command line to run only the rows that have one.
"""

import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timing import process, report

TLA = "markov colag --learner tla"
STRESS = "markov stress-conflating:syllables=5 --learner tla"
VARIATIONAL = "simulate colag --learner variational --rate 0.001 --target english --runs 100 --inputs 2000000"
JOBS = [  # each with the job to compare it with, and the aim
    (f"{TLA} --curve", TLA, "8× in CPU time"),
    (f"{STRESS} --sd", STRESS, "3×"),
    (f"{STRESS} --conditional", STRESS, "3×"),
    (f"{TLA} --epsilon 0.01 --accept-supersets --sd --quantile", None, "30 s"),
    ("markov stress-two-level --learner olfo", "markov stress-two-level --learner tla", "3×"),
    ("prove random-1280.csv --learner olfo", "prove random-1280.csv --learner tla", "3×"),
    ("prove random-300.csv --design compete.toml", "prove random-30.csv --design compete.toml", "near 10×"),
    (VARIATIONAL, None, "5 s, on both cores"),
    ("describe all-but-self:n=16", None, "10 s"),
]
WARM_UP = [  # these compile the loops, if they are not cached
    "markov stress-two-level --learner tla --sd --inputs 1",
    "markov clauses:n=10 --learner tla",
    VARIATIONAL.replace("2000000", "10"),
]


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def run(command):
    before = os.times()
    seconds, megabytes, _ = process(*command.split(), repeat=1)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu, megabytes)


cost = cache(run)


def write_table(grammars, parameters):
    """So many legal grammars of binary parameters, each with 30 forms from a pool of ten for each grammar."""
    rng = np.random.default_rng(0)
    lines = [",".join([*(f"p{i}" for i in range(parameters)), "form"])]
    for number in rng.choice(2**parameters, grammars, replace=False):
        values = ",".join(f"{number:0{parameters}b}")
        lines += [f"{values},f{form}" for form in rng.choice(10 * grammars, 30, replace=False)]
    Path(f"random-{grammars}.csv").write_text("\n".join(lines))


def row(label, found, other, aim):
    cells = [label, f"{found.seconds:.1f} s", f"{found.cpu:.1f} s", f"{found.megabytes:.0f} MB", "", "", aim]
    if other:
        ratios = f"{found.seconds / other.seconds:.1f}× ({found.cpu / other.cpu:.1f}×)"
        cells[4:6] = f"{other.seconds:.1f} s", ratios
    return cells


def first_run():
    """The first large `markov`, with nothing compiled."""
    warm = cost(TLA)
    os.environ["NUMBA_CACHE_DIR"] = str(Path("empty").absolute())
    return row(f"the first `{TLA}` after an install", run(TLA), warm, "5 s")


def is_chosen(label):
    return len(sys.argv) == 1 or any(word in label for word in sys.argv[1:])


def main():
    for grammars, parameters in [(1280, 11), (300, 20), (30, 20)]:
        write_table(grammars, parameters)
    Path("compete.toml").write_text('[[step]]\nname = "all"\ncompete = true\n')
    for command in WARM_UP:
        run(command)
    rows = [
        row(f"`{job}`", cost(job), other and cost(other), aim) for job, other, aim in JOBS if is_chosen(job)
    ]
    if is_chosen("first"):
        rows.append(first_run())
    report(["Job", "Time", "CPU time", "Memory", "The plainer job", "Ratio (of CPU time)", "At most"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
