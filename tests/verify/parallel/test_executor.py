import importlib
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import Future
from functools import partial
from operator import attrgetter
from textwrap import dedent
from unittest.mock import patch

import psutil
import pytest
from support import run
from threadpoolctl import threadpool_info

from learnability.spaces import InputError, LimitError
from learnability.spaces.errors import WorkerLost
from learnability.spaces.files.guard import guarding, reading
from learnability.spaces.files.imports import allow_imports_from, fresh_imports
from learnability.verify.parallel import cluster, local, progress
from learnability.verify.parallel.executor import Executor

two_cores = pytest.mark.skipif(Executor().cores < 2, reason="needs two cores")


def in_a_worker(task, folder):
    """`task(item)` for item 1, which a worker process must take, since item 0 waits for it."""
    parent = os.getpid()

    def waiting(item):
        if item:
            assert os.getpid() != parent
            (folder / "taken").touch()
            return task(item)
        deadline = time.monotonic() + 120
        while not (folder / "taken").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return None

    with patch.object(local, "SHORT_JOB", 0):
        return Executor(2).map(waiting, [0, 1])[1]


@pytest.mark.parametrize(
    "options", [{"jobs": 0}, {"jobs": -1}, {"jobs": 1.5}, {"jobs": True}, {"scheduler": " "}]
)
def test_bad_options(options):
    with pytest.raises(InputError):
        Executor(**options)


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize("jobs", [1, 2, 10**6])
@pytest.mark.parametrize("size", [0, 1, 2, 1000])
def test_answers_come_in_order(jobs, threads, size):
    assert Executor(jobs).map(lambda n: -n, range(size), threads=threads) == [-n for n in range(size)]


@two_cores
def test_a_worker_is_in_the_jobs_folder_though_a_task_has_left_it(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    sleep = time.sleep

    def move_and_sleep(seconds):
        os.chdir(tmp_path / "elsewhere")
        sleep(seconds)

    monkeypatch.setattr(time, "sleep", move_and_sleep)
    assert tmp_path.samefile(in_a_worker(lambda _: os.getcwd(), tmp_path))


def test_a_small_job_starts_no_process(monkeypatch):
    monkeypatch.setattr(local, "HEAD_START", 3600)
    assert set(Executor(2).map(lambda _: os.getpid(), range(50))) == {os.getpid()}


@pytest.mark.parametrize("threads", [False, True])
def test_the_first_error_is_the_one_raised(threads):
    def task(n):
        time.sleep(0.05 * (n == 3))
        if n >= 3:
            raise InputError(f"item {n}")

    with pytest.raises(InputError, match=r"^item 3$"):
        Executor(2).map(task, range(100), threads=threads)


def test_a_task_that_cannot_travel_runs_here():
    lock = threading.Lock()
    assert Executor(2).map(lambda n: (lock.locked(), n), [1, 2]) == [(False, 1), (False, 2)]


@two_cores
def test_only_the_products_own_code_leaves_this_process_unasked(monkeypatch):
    class Prior(Counter):  # a copy would lose the smoothing
        def __init__(self, counts, smoothing=0):
            super().__init__(counts)
            self.smoothing = smoothing

    feeders = []
    monkeypatch.setattr(local, "_feed_worker", lambda *arguments: feeders.append(arguments))
    assert Executor().map(attrgetter("smoothing"), [Prior("a", 1)] * 2) == [1, 1]
    assert Executor().map(lambda n: -n, [1, 2]) == [-1, -2] and not feeders
    assert Executor().map(abs, [1, -2]) == [1, 2] and feeders


def test_linear_algebra_keeps_to_one_thread():
    counts = Executor(2).map(lambda _: {pool["num_threads"] for pool in threadpool_info()}, [0, 1])
    assert counts[0] <= {1}


@two_cores
def test_what_a_worker_sees_and_sends_back(tmp_path, caplog):
    (file := tmp_path / "input.csv").touch()

    def task(_):
        logging.getLogger("learnability").warning("merged %s", reading(file).name)
        nested = Executor(2).map(lambda _: threading.get_ident(), range(4), threads=True)
        return os.getpid(), set(nested) == {threading.get_ident()}, os.environ["OPENBLAS_NUM_THREADS"]

    with guarding() as inputs:
        worker, serial, blas = in_a_worker(task, tmp_path)
    assert serial and blas == "1" and not psutil.pid_exists(worker)
    assert inputs == {file} and caplog.messages == ["merged input.csv"]


@two_cores
def test_a_short_job_does_not_wait_for_a_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "SHORT_JOB", 3600)
    parent, taken = os.getpid(), tmp_path / "taken"

    def task(item):
        if os.getpid() != parent:
            taken.touch()
            time.sleep(3600)
        deadline = time.monotonic() + 120
        while not taken.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return item, os.getpid()

    assert Executor(2).map(task, [0, 1]) == [(0, parent), (1, parent)] and taken.exists()


@two_cores
def test_bad_input_crosses_intact(tmp_path):
    def task(_):
        raise LimitError("too many.", "space.csv", 7)

    with pytest.raises(LimitError, match=r"^space.csv, line 7: too many.$"):
        in_a_worker(task, tmp_path)


@two_cores
def test_a_worker_that_dies_is_an_error_and_not_a_hang(tmp_path):
    with pytest.raises(WorkerLost, match="a worker process was killed"):
        in_a_worker(lambda _: os._exit(1), tmp_path)


@two_cores
def test_workers_are_stopped_without_pgrep(tmp_path, monkeypatch):
    """That takes psutil, which Dask brings too. `tests/install.py` tries it without the extras."""
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not psutil.pid_exists(in_a_worker(lambda _: os.getpid(), tmp_path))


def test_a_cluster_that_loses_its_workers():
    distributed = pytest.importorskip("distributed")
    (lost := Future()).set_exception(distributed.KilledWorker("batch", None, 3))
    with pytest.raises(WorkerLost, match="workers were killed"):
        cluster._result(lost)


@two_cores
def test_a_worker_that_grows_keeps_its_job(tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_MEMORY_LEAK_SIZE", "1e6")
    monkeypatch.setattr(local, "SHORT_JOB", 0)
    caller, done, deadline = os.getpid(), tmp_path / "done", time.monotonic() + 60

    def task(_):
        while os.getpid() == caller and not done.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        if os.getpid() != caller:
            vars(sys).setdefault("held", []).append(b"x" * 10**7)
            time.sleep(1.1 * (len(sys.held) == 1))  # loky looks once a second
            if len(sys.held) == 2:
                done.touch()
        return os.getpid() != caller

    assert sum(Executor(2).map(task, range(3))) == 2


ENDLESS = """
import os, time
from learnability.verify.parallel.executor import Executor

def task(_):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(300)

try:
    Executor(2).map(task, range(4), threads={threads})
except KeyboardInterrupt:
    raise SystemExit(130)
"""


@two_cores
@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("threads, stop", [(False, "Ctrl-C"), (True, "Ctrl-C"), (False, "kill")])
def test_stopping_leaves_no_worker(threads, stop):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS.format(threads=threads)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.default_int_handler),
    ) as child:
        assert len({child.stdout.readline() for _ in range(2)}) == 2 - threads
        if stop == "kill":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGINT)
        _, errors = child.communicate(timeout=60)  # returns once every process has closed the pipes
    assert stop == "kill" or (child.returncode, errors) == (130, b"")


def test_progress_shows_only_when_asked_and_slow(capsys, monkeypatch):
    with progress.showing():
        Executor(1).map(abs, range(9), label="targets")
    monkeypatch.setattr(progress, "IN_LOG", (0, 0))
    Executor(1).map(abs, range(9), label="targets")
    assert capsys.readouterr() == ("", "")
    with progress.showing():
        Executor(1).map(abs, range(9), label="targets")
    out, err = capsys.readouterr()
    assert not out and "targets" in err and "9/9" in err


def test_work_without_a_bar_shows_the_time_spent(capsys, monkeypatch):
    with progress.heartbeat():
        pass
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "IN_LOG", (0, 0.01))
    with progress.showing(), progress.counting(2, "targets") as advance:
        advance(1)
        with progress.heartbeat():
            time.sleep(0.1)
    assert "working" not in capsys.readouterr().err
    with progress.heartbeat():
        time.sleep(0.3)
    out, err = capsys.readouterr()
    assert not out and err.startswith("working: ")


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as started:
        yield started.scheduler_address


def test_a_cluster_does_the_work(scheduler):
    answers = Executor(scheduler=scheduler).map(lambda n: (n, os.getpid()), range(300))
    assert [n for n, _ in answers] == list(range(300)) and os.getpid() not in {pid for _, pid in answers}


def test_bad_input_comes_back_from_a_cluster(scheduler):
    def task(n):
        if n >= 5:
            raise InputError("wrong.", "space.csv", n)

    with pytest.raises(InputError, match=r"^space.csv, line 5: wrong.$"):
        Executor(scheduler=scheduler).map(task, range(20))


@pytest.mark.parametrize(
    "command",
    [
        "prove six-parameter --learner olfo",
        "prove stress-backward --learner tla",
        "markov stress-backward --learner tla --epsilon 0.01",
        "simulate gibson-wexler --learner tla --runs 50 --inputs 50 --seed 3",
        "fit gibson-wexler forms.csv",
        "check claims.toml",
    ],
)
def test_a_cluster_gives_identical_results(scheduler, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "forms.csv").write_text("a,b\nS V O,S V O\nS V,S O V\n")
    (tmp_path / "space.csv").write_text("p,form\na,x\nb,y\n")
    claim = '[[claim]]\nname = "{0}"\nspace = "space.csv"\nlearner = "{0}"\nexpect = "proved"\n'
    (tmp_path / "claims.toml").write_text(claim.format("tla") + claim.format("olfo"))
    here, there = (run(*command.split(), *where) for where in (["--jobs", 1], ["--scheduler", scheduler]))
    assert here.exit_code in (0, 1) and (here.exit_code, here.stdout) == (there.exit_code, there.stdout)
    if not command.startswith("check"):  # whose JSON holds timings
        here, there = (
            run(*command.split(), "--json", *w) for w in (["--jobs", 2], ["--scheduler", scheduler])
        )
        assert here.stdout == there.stdout


MINE = """
import enum, functools, threading
from dataclasses import dataclass

SETTING = "file"

class Kind(enum.Enum):
    ONE = 1

@functools.cache
def setting():
    return SETTING

@dataclass
class Child:
    kind: Kind = Kind.ONE

    @functools.cached_property
    def cached(self):
        return setting()

    def now(self):
        return SETTING

def late():
    try:
        import mine
    except ImportError:
        return "missing"
    return mine.SETTING
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """A user's module, which holds another setting than its file."""
    (tmp_path / "mine.py").write_text(MINE)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("mine")
    module.SETTING = "held"
    yield module
    del sys.modules["mine"]


@pytest.fixture(params=[pytest.param("local", marks=two_cores), "cluster"])
def elsewhere(request, tmp_path):
    """A function that runs a task in a worker."""
    if request.param == "local":
        return lambda task: in_a_worker(task, tmp_path)
    return lambda task: Executor(scheduler=request.getfixturevalue("scheduler")).map(task, [1])[0]


def test_a_worker_runs_a_module_as_the_caller_holds_it(mine, elsewhere, tmp_path):
    (tmp_path / "mine.py").write_text(MINE.replace("return SETTING", "return 'edited'"))
    child = mine.Child()
    assert elsewhere(lambda _: (child.now(), child.cached, mine.SETTING)) == ("held",) * 3


def test_a_module_in_a_worker_shares_its_globals_with_its_functions(mine, elsewhere):
    mine.itself = mine  # as with modules that import each other

    def task(_):
        mine.itself.SETTING = "set"
        return mine.Child().now()

    assert elsewhere(task) == "set"


def test_what_a_worker_returns_leaves_the_callers_classes_alone(mine, elsewhere):
    child = elsewhere(lambda _: mine.Child())
    mine.SETTING = "later"
    assert child == mine.Child() and child.kind is mine.Kind.ONE and child.now() == "later"


@two_cores
def test_a_batch_that_imports_a_module_of_the_callers_is_run_by_the_caller(mine, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "SHORT_JOB", 0)
    caller, taken, late = os.getpid(), tmp_path / "taken", mine.late

    def task(_):
        if os.getpid() != caller:
            taken.touch()
        deadline = time.monotonic() + 120
        while not taken.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return late()

    assert Executor(2).map(task, range(4)) == ["held"] * 4 and taken.exists()


UNFAITHFUL = {  # modules whose copies would give another `answer`, or none
    "own instances": """
        @dataclass(frozen=True)
        class Setting:
            value: str
            def is_marked(self): return self in MARKED
        MARKED = {Setting("yes")}
        def answer(): return Setting("yes").is_marked()""",
    "subclasses": """
        class Rule: pass
        class Onset(Rule): pass
        def answer(): return len(Rule.__subclasses__()) == 1""",
    "a registry": """
        RULES = []
        class Rule:
            def __init_subclass__(cls): RULES.append(cls)
        class Onset(Rule): pass
        def answer(): return len(RULES) == 1""",
    "members with attributes": """
        class Foot(enum.Enum):
            IAMB = 2
            def __init__(self, head): self.head = head
        def answer(): return getattr(Foot.IAMB, "head", 0) == 2""",
    "a kept hash": """
        KEY = hash("V")
        def answer(): return KEY == hash("V")""",
    "an unnamed global": """
        LIMIT = 3
        def answer(): return globals().get("LIMIT") == 3""",
    "a global in a class body": """
        LIMIT = 3
        def answer():
            class Local: limit = LIMIT
            return Local.limit == 3""",
    "a late import": """
        def answer():
            try: import copied
            except ImportError: return False
            return True""",
}


@pytest.mark.parametrize("source", UNFAITHFUL.values(), ids=UNFAITHFUL)
def test_a_job_whose_copy_would_differ_is_run_here(source, scheduler, tmp_path, monkeypatch, caplog):
    (tmp_path / "copied.py").write_text("import enum\nfrom dataclasses import dataclass" + dedent(source))
    monkeypatch.syspath_prepend(tmp_path)
    answer = importlib.import_module("copied").answer
    try:
        assert Executor(scheduler=scheduler).map(lambda _: answer(), range(3)) == [True] * 3
    finally:
        del sys.modules["copied"]
    assert "run here, and not on the cluster" in caplog.text


def test_no_answer_of_a_worker_is_kept_if_it_alone_fails(scheduler):
    caller = os.getpid()

    def task(item):
        assert item < 5 or os.getpid() == caller
        return os.getpid()

    assert Executor(scheduler=scheduler).map(task, range(6)) == [caller] * 6


def test_an_error_that_cannot_be_unpickled_still_arrives(scheduler):
    class NoParse(Exception):
        def __init__(self, state, why):
            super().__init__(f"{state}: {why}")

    def task(item):
        raise NoParse(item, "none")

    with pytest.raises(NoParse, match="0: none"):
        Executor(scheduler=scheduler).map(task, [0, 1])


@two_cores
def test_a_worker_does_not_inherit_the_import_path_of_a_task(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "SHORT_JOB", 0)
    taken = tmp_path / "taken"

    def task(item):
        if item:
            taken.touch()
            return str(tmp_path) in sys.path
        with fresh_imports(keep_earlier_path=False):
            allow_imports_from(tmp_path)
            deadline = time.monotonic() + 120
            while not taken.exists() and time.monotonic() < deadline:
                time.sleep(0.01)
        return None

    monkeypatch.setattr(sys, "path", list(sys.path))
    assert Executor(2).map(task, [0, 1]) == [None, False]


def test_a_scheduler_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            Executor(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}").map(abs, [1])


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"install ..\[cluster\]"):
        Executor(scheduler="never dialled").map(abs, [1])
