"""Local cores. Each *lane* takes the next batch from one queue, until none is left.

The caller's own process is a lane from the start. Worker processes join only if the job is still
going, so a small job costs no more than a loop.
"""

import os
import pickle
import signal
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import AbstractContextManager, suppress
from contextvars import copy_context
from functools import cache, partial
from threading import Event, Thread
from typing import Any, TypeAlias

from learnability.spaces.errors import InputError
from learnability.verify.parallel.batches import BatchResult, Job, packed, run, run_for_another_process, split

HEAD_START = 0.5  # seconds that a job runs before worker processes start
BATCHES_PER_LANE = 128
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
NO_RESTART = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}  # loky would replace a worker that grows, and lose its job

Runner: TypeAlias = Callable[[range], BatchResult]


def on_cores(job: Job, lanes: int, threads: bool, advance: Callable[[int], None]) -> list[Any]:
    """A job's answers, from `lanes` threads or processes. No process outlives the call."""
    futures = {batch: Future[BatchResult]() for batch in split(job, BATCHES_PER_LANE * lanes)}
    queue, over, helpers = deque(futures), Event(), list[Thread]()

    def lane(runner: Runner) -> None:
        while batch := _next(queue):
            outcome = runner(batch)
            advance(len(outcome.answers))
            if outcome.error is not None:
                queue.clear()  # every earlier batch is under way, so the first error is still found
            futures[batch].set_result(outcome)

    try:
        if threads and lanes > 1:  # this thread only waits, so that it can answer Ctrl-C
            for _ in range(lanes):
                runner = partial(_caught, partial(run, job))
                Thread(target=copy_context().run, args=(lane, runner), daemon=True).start()
        else:
            with suppress(InputError):  # a user's object that cannot travel gives the same answers here
                for payload in [packed(job)] * (lanes - 1) if lanes > 1 else []:
                    helpers.append(Thread(target=_in_a_worker, args=(lane, payload, over), daemon=True))
                    helpers[-1].start()
            lane(partial(run, job))
        return [answer for future in futures.values() for answer in _awaited(future, over).deliver()]
    finally:
        queue.clear()
        over.set()
        for helper in filter(Thread.is_alive, helpers):
            helper.join()


def _next(queue: deque[range]) -> range | None:
    with suppress(IndexError):
        return queue.popleft()
    return None


def _caught(runner: Runner, batch: range) -> BatchResult:
    """Whatever ends a lane is an outcome, or the caller would wait for it for ever."""
    try:
        return runner(batch)
    except BaseException as error:  # z3 turns Ctrl-C into an exception in its own thread
        return BatchResult(error=error)


def _awaited(future: Future[BatchResult], over: Event) -> BatchResult:
    while not (future.done() or wait([future], 0.05).done):  # short waits let Ctrl-C through everywhere
        if over.is_set():
            raise CancelledError
    return future.result()


def _in_a_worker(lane: Callable[[Runner], None], payload: bytes, over: Event) -> None:
    """Start a worker process, if the job lasts, and feed it until the job is over."""
    if over.wait(HEAD_START):
        return
    from loky import ProcessPoolExecutor

    with suppress(Exception):  # where no worker starts, the caller's lane does it all
        pool = ProcessPoolExecutor(
            1, env=ONE_THREAD | NO_RESTART, initializer=_become_worker, initargs=(os.getpid(),)
        )
        if sys.platform != "win32":  # the worker inherits this, and leaves Ctrl-C to its parent
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            _awaited(pool.submit(_take_job, payload), over)
            lane(partial(_caught, lambda batch: _awaited(pool.submit(_run_batch, batch), over)))
        finally:
            pool.shutdown(kill_workers=True)


_taken: list[Job] = []  # in a worker process, its job


def _become_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        Thread(target=_end_with, args=(parent,), daemon=True).start()


def _take_job(payload: bytes) -> BatchResult:
    _taken.append(pickle.loads(payload))
    return BatchResult()


def _run_batch(batch: range) -> BatchResult:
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
