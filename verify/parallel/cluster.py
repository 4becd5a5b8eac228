"""Running a job on a Dask cluster."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any
from warnings import catch_warnings, filterwarnings

from learnability.spaces.errors import InputError, WorkerLost
from learnability.spaces.files.imports import fresh_imports
from learnability.verify.parallel.batches import Job, logger, split
from learnability.verify.parallel.local import on_cores
from learnability.verify.parallel.shipping import Parcel, ReceivedJob, SentJob, confirmed, failure

BATCHES_PER_THREAD = 8
CONNECT_SECONDS = 10


def on_cluster(job: Job, address: str, advance: Callable[[int], None]) -> list[Any]:
    """Run a job on the workers of the scheduler at `address`. Leaving cancels whatever is unfinished."""
    with _connect(address) as client:
        _check_workers(client, address)
        if address.startswith("inproc:"):  # its workers are threads, and unpickling would alter our classes
            return on_cores(job, 1, False, advance)
        batches = split(job, BATCHES_PER_THREAD * max(8, sum(client.nthreads().values())))
        sent = SentJob(job)
        with catch_warnings():  # sent as a task, not scattered, so that it survives the loss of a worker
            filterwarnings("ignore", "Sending large graph")
            parcel = client.submit(Parcel, *sent.parcel, pure=False)
        answers: list[Any] = []
        futures = client.map(_run_batch, [parcel] * len(batches), batches, pure=False)
        for batch, future in zip(batches, futures, strict=True):
            done = confirmed(sent.result(_result(future)), job, batch).deliver()
            answers += done
            advance(len(done))
        return answers


def _result(future: Any) -> bytes:
    """Wait for a batch. Dask itself retries one on other workers, and gives up when several have died."""
    from distributed import KilledWorker

    try:
        result: bytes = future.result()
    except KilledWorker as error:
        raise WorkerLost(
            "the cluster's workers were killed while they ran this job, most likely for lack of memory. "
            "Give them more, or use a smaller space."
        ) from error
    return result


def _run_batch(parcel: Parcel, batch: range) -> bytes:
    """Run a batch of a pickled job, on a worker, which keeps none of the user's modules for later jobs."""
    with fresh_imports(keep_earlier_path=True):
        try:
            return ReceivedJob(parcel).run(batch)
        except Exception as error:  # the job could not be unpickled
            return failure(error)


def _connect(address: str) -> Any:
    """A Dask client for the scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. In your clone, run: pip install ".[cluster]"') from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address!r}. Give the address that it printed, as tcp://HOST:PORT."
        ) from error


def _check_workers(client: Any, address: str) -> None:
    """Refuse workers that run another version, whose results could differ from local ones."""
    ours, versions = version("learnability"), client.run(version, "learnability", on_error="return")
    if not versions:
        logger.warning("the scheduler at %s has no workers yet, so the job waits for one.", address)
    for worker, theirs in versions.items():
        if theirs != ours:
            found = f"has learnability {theirs}" if isinstance(theirs, str) else "lacks learnability"
            raise InputError(f"the worker {worker} {found}. Install version {ours} there.")
