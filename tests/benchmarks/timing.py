"""What the benchmarks share. Each is a script: `python tests/benchmarks/NAME.py`."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from tabulate import tabulate

PROGRAM = str(Path(sys.executable).with_name("learnability"))


def process(*arguments, repeat=3, program=PROGRAM, codes=(0, 1)):
    """A whole process: (median seconds, peak megabytes of its largest process, its output)."""
    times, peak = [], 0
    for _ in range(repeat):
        began = time.perf_counter()
        with subprocess.Popen([program, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        times.append(time.perf_counter() - began)
        peak = max(peak, usage.ru_maxrss / 1024)
        assert os.waitstatus_to_exitcode(status) in codes, (arguments, output)
    return median(times), peak, output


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
