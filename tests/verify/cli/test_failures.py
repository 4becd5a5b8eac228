"""A machine that runs out of memory or disk gets a plain message, and an exit code that is no verdict."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import run

from learnability.spaces.errors import WorkerLost

MAIN = "from learnability.verify.cli import main; main()"


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize(
    "error, words",
    [
        (MemoryError(), "ran out of memory"),
        (OSError(errno.ENOMEM, "Cannot allocate memory"), "ran out of memory"),
        (RuntimeError("can't start new thread"), "ran out of memory"),
        (ImportError("libz3.so: failed to map segment from shared object"), "ran out of memory"),
        (OSError(errno.ENOSPC, "No space left on device"), "the disk is full"),
        (OSError(errno.EDQUOT, "Disk quota exceeded"), "the disk is full"),
        (WorkerLost("a worker process was killed."), "a worker process was killed"),
    ],
)
def test_the_machines_failures_are_told_plainly(monkeypatch, error, words):
    monkeypatch.setattr("learnability.verify.parallel.executor.Executor.map", raising(error))
    result = run("markov", "gibson-wexler", "--learner", "tla")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: ") and words in result.stderr and result.stderr.count("\n") == 1


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    (path := tmp_path / "chain.drn").write_text("earlier")
    monkeypatch.setattr(Path, "write_text", raising(OSError(errno.ENOSPC, "No space left on device")))
    target = "spec=first,comp=final,v2=no"
    result = run("markov", "gibson-wexler", "--learner", "tla", "--target", target, "--export", path)
    assert result.exit_code == 2 and "chain.drn: the disk is full" in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", ["--help", "describe gibson-wexler --json"])
def test_stdout_on_a_full_disk(arguments):
    command = [sys.executable, "-c", MAIN, *arguments.split()]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
        assert done.returncode == 2 and done.stderr.startswith("error: the disk is full")
        assert done.stderr.count("\n") == 1
        assert subprocess.run(command, stdout=full, stderr=full).returncode == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_a_real_cap_on_memory():
    capped = f"import resource; resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28)); {MAIN}"
    command = [sys.executable, "-c", capped, "describe", "stress-two-level:syllables=11"]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=one_thread)
    assert done.returncode == 2 and done.stderr.startswith("error: the machine ran out of memory")
