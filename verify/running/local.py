"""Local cores. Each *lane* takes the next batch from one shared schedule, until none is left.

The caller's own process is a lane from the start. Worker processes join one by one, and only if
the job is still going, so a small job costs no more than a loop.
"""

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache, partial
from threading import Event, Lock, Thread
from typing import Any, cast

from learnability.spaces.errors import InputError, LearnabilityError
from learnability.verify.running.batches import Job, Outcome, packed, run, run_for_another_process

HEAD_START = 0.5  # seconds that a job runs before the first worker process starts
STAGGER = 0.05  # seconds between one worker's start and the next
BATCH_TIME = 0.2  # seconds that a batch should take, so that handing it over costs little
POLL = 0.05
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


class Schedule:
    """Hands out batches in order. After an error it hands out no more, so the first error is found."""

    def __init__(self, total: int, lanes: int, advance: Callable[[int], None]):
        self.total, self.lanes, self.advance = total, lanes, advance
        self.next, self.busy, self.lock = 0, 0, Lock()
        self.outcomes: dict[int, Outcome] = {}
        self.over = Event()

    def work(self, runner: Callable[[range], Outcome]) -> None:
        """Be a lane. Batches grow while they are quick, and shrink towards the end."""
        size = 1
        while batch := self._take(size):
            start = time.monotonic()
            outcome = runner(batch)
            size = max(1, int(len(batch) * min(2, BATCH_TIME / (time.monotonic() - start + 1e-9))))
            self._finish(batch, outcome)

    def _take(self, size: int) -> range:
        with self.lock:
            left = 0 if self.over.is_set() else self.total - self.next
            batch = range(self.next, self.next + min(size, -(-left // (4 * self.lanes))))
            self.next, self.busy = batch.stop, self.busy + bool(batch)
            return batch

    def _finish(self, batch: range, outcome: Outcome) -> None:
        self.advance(len(outcome.answers))
        with self.lock:
            self.outcomes[batch.start], self.busy = outcome, self.busy - 1
            if outcome.error is not None:
                self.total = self.next
            if self.next == self.total and not self.busy:
                self.over.set()

    def results(self) -> list[Outcome]:
        """The outcomes in order, once every lane is done."""
        while not self.over.wait(POLL):  # short waits let Ctrl-C through on every system
            pass
        return [self.outcomes[start] for start in sorted(self.outcomes)]


def in_turn(job: Job, advance: Callable[[int], None]) -> list[Outcome]:
    """Run a job in this thread."""
    schedule = Schedule(len(job[1]), 1, advance)
    schedule.work(partial(run, job))
    return schedule.results()


def on_threads(job: Job, lanes: int, advance: Callable[[int], None]) -> list[Outcome]:
    """Run a job on threads. This thread only waits, so that it can answer Ctrl-C."""
    schedule, escaped = Schedule(len(job[1]), lanes, advance), list[BaseException]()

    def lane() -> None:
        try:
            schedule.work(partial(run, job))
        except BaseException as stop:  # z3 turns Ctrl-C into an exception in its own thread
            escaped.append(stop)
            schedule.over.set()

    try:
        for _ in range(lanes):
            Thread(target=copy_context().run, args=(lane,), daemon=True).start()
        outcomes = schedule.results()
    finally:
        schedule.over.set()
    if escaped:
        raise escaped[0]
    return outcomes


def on_processes(job: Job, lanes: int, advance: Callable[[int], None]) -> list[Outcome]:
    """Run a job in this process and, if it lasts, in others too. None of them outlives the call."""
    try:
        payload = packed(job)
    except InputError:
        return in_turn(job, advance)  # a user's object that cannot travel gives the same answers here
    schedule = Schedule(len(job[1]), lanes, advance)
    helpers = [
        Thread(target=_worker_lane, args=(schedule, payload, HEAD_START + STAGGER * k), daemon=True)
        for k in range(lanes - 1)
    ]
    try:
        for helper in helpers:
            helper.start()
        schedule.work(partial(run, job))
        return schedule.results()
    finally:
        schedule.over.set()
        for helper in filter(Thread.is_alive, helpers):
            helper.join()


def _worker_lane(schedule: Schedule, payload: bytes, delay: float) -> None:
    """Start one worker process after `delay`, feed it, and end it."""
    if schedule.over.wait(delay) or schedule.next == schedule.total:
        return
    from loky import ProcessPoolExecutor

    def call(function: Callable[[Any], Outcome], argument: object) -> Outcome:
        """Whatever goes wrong is an outcome, or the other lanes would wait for this one for ever."""
        try:
            future = pool.submit(function, argument)
            while not wait([future], POLL).done:
                if schedule.over.is_set():
                    raise LearnabilityError("the job was stopped.")
            return cast(Outcome, future.result())
        except BaseException as error:
            return Outcome(error=error)

    try:
        pool = ProcessPoolExecutor(1, env=ONE_THREAD, initializer=_become_worker, initargs=(os.getpid(),))
    except (OSError, NotImplementedError):  # where no process can be started, the first lane does it all
        return
    if sys.platform != "win32":  # the worker inherits this, and leaves Ctrl-C to its parent
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        if call(_take_job, payload).error is None:
            schedule.work(partial(call, _run_batch))
    finally:
        pool.shutdown(kill_workers=True)


_taken: list[Job] = []  # in a worker process, its job


def _become_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        Thread(target=_end_with, args=(parent,), daemon=True).start()


def _take_job(payload: bytes) -> Outcome:
    _taken.append(pickle.loads(payload))
    return Outcome()


def _run_batch(batch: range) -> Outcome:
    return run_for_another_process(_taken[0], batch)


def _end_with(parent: int) -> None:
    """End this worker if its parent is killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep linear algebra to one thread: lanes then don't compete, and sums round alike in all of them."""
    limit: AbstractContextManager[Any] = _thread_pools("scipy.linalg" in sys.modules).limit(limits=1)
    return limit


@cache
def _thread_pools(scipy_loaded: bool) -> Any:
    """The libraries with thread pools. SciPy brings one of its own, so they are listed again then."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
