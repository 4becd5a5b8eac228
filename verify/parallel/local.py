"""Running a job on local cores. Each *consumer* takes the next batch from one queue, until none is left.

The caller's own process is a consumer from the start. Worker processes, each fed by a thread, join only if
the job is still going, so a small job costs no more than a loop.
"""

import os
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
from typing import Any, TypeAlias, TypeVar

from learnability.spaces.errors import WorkerLost
from learnability.spaces.files.imports import ImportPath, adopt_import_path, import_path
from learnability.verify.parallel.batches import BatchResult, Job, run, split
from learnability.verify.parallel.shipping import Parcel, ReceivedJob, SentJob, confirmed

HEAD_START = 0.5  # seconds that a job runs before worker processes start
SHORT_JOB = 1.5  # seconds. Until then a worker is still importing, so the caller does its batch sooner.
SHORT_WAIT = 0.05  # seconds. On some systems Ctrl-C gets through only between waits.
BATCHES_PER_CORE = 128
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
NO_RESTART = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}  # loky would replace a worker that grows, and lose its job

T = TypeVar("T")
Runner: TypeAlias = Callable[[range], BatchResult]


def on_cores(
    job: Job, cores: int, threads: bool, advance: Callable[[int], None], may_copy: bool = False
) -> list[Any]:
    """A job's answers, from `cores` threads or processes. No process outlives the call.

    Only with `may_copy` is a user's code sent to other processes, since a copy may act otherwise unseen.
    """
    futures = {batch: Future[BatchResult]() for batch in split(job, BATCHES_PER_CORE * cores)}
    queue, finished = deque(futures), Event()
    feeders: list[Thread] = []
    began = time.monotonic()

    def consume(runner: Runner) -> None:
        while batch := _next_batch(queue):
            result = runner(batch)
            advance(len(result.answers))
            if result.error is not None:
                queue.clear()  # every earlier batch is under way, so the first error is still found
            futures[batch].set_result(result)

    try:
        if threads and cores > 1:  # this thread only waits, so that it can answer Ctrl-C
            _in_threads(partial(consume, partial(_catching, partial(run, job))), cores)
        else:
            if cores > 1:
                with suppress(FileNotFoundError):  # the caller does it all if the working folder is gone
                    become_worker = partial(
                        _become_worker, os.getpid(), os.getcwd(), import_path(), sys.stdout is sys.stderr
                    )
                    feed = partial(_feed_worker, consume, SentJob(job, may_copy), become_worker, finished)
                    for _ in range(cores - 1):
                        feeders.append(Thread(target=feed, daemon=True))
                        feeders[-1].start()
            consume(partial(run, job))
        answers, is_short = [], time.monotonic() - began < SHORT_JOB
        for batch, future in futures.items():
            result = run(job, batch) if is_short and not future.done() else _wait_for(future, finished)
            answers += confirmed(result, job, batch).deliver()
        return answers
    finally:
        queue.clear()
        finished.set()
        for feeder in filter(Thread.is_alive, feeders):
            feeder.join()


def _in_threads(work: Callable[[], None], count: int) -> None:
    """Call `work` in so many threads at once, and wait until all have ended."""
    threads = [Thread(target=copy_context().run, args=(work,), daemon=True) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        while thread.is_alive():
            thread.join(SHORT_WAIT)


def _next_batch(queue: deque[range]) -> range | None:
    """Take a batch from the queue, unless another consumer has taken the last."""
    with suppress(IndexError):
        return queue.popleft()
    return None


def _catching(runner: Runner, batch: range) -> BatchResult:
    """Run a batch, and turn any exception into its result, or the caller would wait for ever."""
    try:
        return runner(batch)
    except BaseException as error:  # z3 turns Ctrl-C into an exception in its own thread
        return BatchResult(error=error)


def _wait_for(future: Future[T], finished: Event) -> T:
    """The result of a future, or `CancelledError` if the job finishes first."""
    while not (future.done() or wait([future], SHORT_WAIT).done):
        if finished.is_set():
            raise CancelledError
    return future.result()


def _feed_worker(
    consume: Callable[[Runner], None], job: SentJob, become_worker: Callable[[], None], finished: Event
) -> None:
    """Start a worker process, if the job lasts, and send it batches until the job is finished."""
    if finished.wait(HEAD_START):
        return
    with suppress(Exception):  # where no worker starts, the caller does it all
        from loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(1, env=ONE_THREAD | NO_RESTART, initializer=become_worker)
        if sys.platform != "win32":  # the worker inherits this, and leaves Ctrl-C to its parent
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            _wait_for(pool.submit(_take_job, job.parcel), finished)
            consume(partial(_catching, partial(_run_in_worker, pool, job, finished)))
        finally:
            pool.shutdown(kill_workers=True)


def _run_in_worker(pool: Any, job: SentJob, finished: Event, batch: range) -> BatchResult:
    """Run a batch in the one worker of a pool."""
    from loky.process_executor import TerminatedWorkerError

    try:
        return job.result(_wait_for(pool.submit(_run_batch, batch), finished))
    except TerminatedWorkerError as error:
        raise WorkerLost(
            "a worker process was killed, most likely for lack of memory. Use fewer cores, as with --jobs 1."
        ) from error


_taken: list[ReceivedJob] = []  # in a worker process, its job


def _become_worker(parent: int, folder: str, path: ImportPath, prints_to_stderr: bool) -> None:
    """Give a new worker process the job's working folder and import path, and let only its parent stop it.

    It cannot inherit those, since a task may have changed the parent's for a while.
    """
    os.chdir(folder)
    adopt_import_path(path)
    if prints_to_stderr:  # as its parent does
        sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        Thread(target=_end_with, args=(parent,), daemon=True).start()


def _take_job(parcel: Parcel) -> None:
    """In a worker, unpickle the job once for all its batches."""
    _taken.append(ReceivedJob(parcel))


def _run_batch(batch: range) -> bytes:
    """In a worker, run a batch of its job."""
    return _taken[0].run(batch)


def _end_with(parent: int) -> None:
    """End this worker if its parent is killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep linear algebra to one thread: tasks then don't compete, and sums round alike in all of them."""
    limit: AbstractContextManager[Any] = _thread_pools("scipy.linalg" in sys.modules).limit(limits=1)
    return limit


@cache
def _thread_pools(scipy_loaded: bool) -> Any:
    """The libraries with thread pools. SciPy brings one of its own, so they are listed again then."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
