"""What the benchmarks share. Each is a script: `python tests/benchmarks/NAME.py`."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from tabulate import tabulate

PROGRAM = str(Path(sys.executable).with_name("learnability"))
# A process's peak memory includes its parent's, so a small process starts the one that is measured.
LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - began, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), end="")
"""


def process(*arguments, repeat=3, program=PROGRAM, codes=(0, 1)):
    """A whole process: (median seconds, peak megabytes of its largest process, its output)."""
    command, runs = [sys.executable, "-S", "-c", LAUNCHER, program, *map(str, arguments)], []
    for _ in range(repeat):
        output, _, figures = subprocess.check_output(command, encoding="utf-8").rpartition("\n")
        runs.append([float(figure) for figure in figures.split()])
        assert runs[-1][2] in codes, (arguments, output)
    return median(run[0] for run in runs), max(run[1] for run in runs), output


def call(function, *arguments, repeat=3, **options):
    """A call in this process: (median seconds, its result)."""
    times = []
    for _ in range(repeat):
        began = time.perf_counter()
        result = function(*arguments, **options)
        times.append(time.perf_counter() - began)
    return median(times), result


def report(headers, rows):
    """Print a Markdown table."""
    print(tabulate(rows, headers, tablefmt="github", disable_numparse=True), end="\n\n", flush=True)
