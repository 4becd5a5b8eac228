"""Verdicts without a list: every case at 40 parameters, and the cost from 10 to 100.

Verdicts are timed in CPU seconds, and held to the limit by the clock. Give sizes as arguments to run
only those.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from timing import process, report

from learnability.learners.designs import write_design
from learnability.proofs.symbolic.word_order import design

LIMIT = 60  # seconds, at 40 parameters
CASES = [
    ("clark", "olfo", "proved"),
    ("clark", "tla", "proved"),
    ("clauses", "tla", "proved"),
    ("clauses", "olfo", "refuted"),
    ("all-but-self", "olfo", "refuted"),
    ("word-order", "design", "proved"),
    ("word-order", "broken design", "refuted"),
]


def seconds(family, learner, verdict, n, folder):
    who = ["--learner", learner]
    if "design" in learner:
        who = ["--design", Path(folder) / f"{learner} {n}.toml"]
        write_design(design(n, broken=n // 2 if "broken" in learner else None), who[1])
    before = sum(os.times()[2:4])
    time, _, output = process("prove", f"{family}:n={n}", *who, "--symbolic", "--json", repeat=1)
    assert json.loads(output)["verdict"] == verdict, output
    return f"{sum(os.times()[2:4]) - before:.1f}" + " (over the limit)" * (n == 40 and time > LIMIT)


def main(sizes):
    with tempfile.TemporaryDirectory() as folder:
        rows = [[*case, *(seconds(*case, n, folder) for n in sizes)] for case in CASES]
    report(["space", "learner", "verdict", *(f"n = {n} (CPU s)" for n in sizes)], rows)
    rows = []
    for family in ("clark", "clauses", "word-order"):
        process("simulate", f"{family}:n=40", "--learner", "tla", "--runs", 1, repeat=1)  # compiles
        time, peak, _ = process("simulate", f"{family}:n=40", "--learner", "tla", "--runs", 100, repeat=1)
        rows.append([f"{family}:n=40", f"{time:.1f}", f"{peak:.0f}"])
    report(["simulate: 4 targets, 100 runs, 10,000 inputs", "seconds", "MB"], rows)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10, 20, 40, 100])
