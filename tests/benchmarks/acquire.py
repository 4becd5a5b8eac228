"""`acquire` as a whole process. On CoLAG, 30 generations of 1,000 inputs to the TLA should take under 5 s."""

import os

from timing import process, report

JOBS = [
    "gibson-wexler --learner tla --speakers v2=no 1 --inputs 128 --generations 30",
    "colag --learner tla --speakers english 1 --inputs 1000 --generations 30",
    "colag --learner tla --speakers english 1 --inputs 1000 --generations 30 --json",
    "colag --learner tla --epsilon 0.01 --speakers english 1 --inputs 1000 --generations 30",
    "colag --learner enumerate --speakers english 1 --inputs 1000 --generations 30",
    "colag --learner variational --speakers english 1 --inputs 1000 --generations 30",
    "colag --learner tla --propose any --speakers SP=0 1 --speakers SP=1 2 --inputs 1000",
    "colag --learner olfo --speakers SP=0 1 --speakers SP=1 2 --inputs 1000",
]


def timed(job):
    """The job, its seconds by the clock and in the CPU, and its megabytes."""
    before = sum(os.times()[2:4])
    seconds, megabytes, _ = process("acquire", *job.split(), repeat=1)
    return f"`{job}`", f"{seconds:.1f}", f"{sum(os.times()[2:4]) - before:.1f}", f"{megabytes:.0f}"


if __name__ == "__main__":
    report(["`acquire`", "Seconds", "CPU seconds", "MB"], list(map(timed, JOBS)))
