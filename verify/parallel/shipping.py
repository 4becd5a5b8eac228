"""Sending a job to a worker process, and its results back.

The job carries a copy of the user's code. A worker may not import a module of the user's that the caller
holds, since the file need not say what the caller's module does. A batch that fails in a worker is run
again by the caller, since the copy may be at fault. If it was, no answer of a worker is kept.
"""

import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import NamedTuple

from learnability.spaces.errors import LimitError
from learnability.spaces.files.imports import users_packages
from learnability.verify.parallel.batches import BatchResult, Job, run, run_for_another_process


class CannotTravel(Exception):
    """A job cannot be run faithfully in another process."""


class Parcel(NamedTuple):
    """A pickled job, and the names of the user's top-level packages that the caller holds."""

    payload: bytes
    packages: frozenset[str]


class SentJob:
    """The caller's end of a job that workers run."""

    def __init__(self, job: Job, may_copy: bool = True):
        from learnability.verify.parallel.pickling import dump_job

        packages = users_packages()
        try:
            payload, self._classes = dump_job(job, packages, may_copy)
        except Exception as error:  # each type refuses in its own way
            raise CannotTravel(str(error)) from error
        self.parcel = Parcel(payload, packages)

    def result(self, reply: bytes) -> BatchResult:
        """Unpickle what `ReceivedJob.run` gave."""
        from learnability.verify.parallel.pickling import load_result

        result: BatchResult = load_result(reply, self._classes)
        return result


class ReceivedJob:
    """A worker's end of a job."""

    def __init__(self, parcel: Parcel):
        from learnability.verify.parallel.pickling import load_job

        self._packages = parcel.packages
        with _refusing_imports(self._packages):
            self._job, self._classes = load_job(parcel.payload)

    def run(self, batch: range) -> bytes:
        """Run a batch, and pickle its result."""
        from learnability.verify.parallel.pickling import dump_result

        try:
            with _refusing_imports(self._packages):
                result = run_for_another_process(self._job, batch)
            if result.error is None or isinstance(result.error, LimitError | MemoryError):
                return dump_result(result, self._classes)
            return failure(result.error)
        except Exception as error:
            return failure(error)


def failure(error: BaseException) -> bytes:
    """A worker's reply that leaves a batch to the caller."""
    return pickle.dumps(BatchResult(error=CannotTravel(f"in a worker, {error}")))


def confirmed(result: BatchResult, job: Job, batch: range) -> BatchResult:
    """A batch's result. One that failed in a worker must fail here too, or the job cannot travel."""
    if not isinstance(result.error, CannotTravel):
        return result
    here = run(job, batch)
    if here.error is None:
        raise result.error
    return here


class _Refuser:
    """An import finder that refuses some top-level packages to one thread, and notes the attempts."""

    def __init__(self, packages: frozenset[str]):
        self._packages, self._thread = packages, get_ident()
        self.refused: list[str] = []

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._packages and get_ident() == self._thread:
            self.refused.append(name)
            raise ModuleNotFoundError(f"{name} is held by another process", name=name)


@contextmanager
def _refusing_imports(packages: frozenset[str]) -> Iterator[None]:
    """Raise `CannotTravel` if the block tries to import one of these packages, even if it catches errors."""
    if not packages.isdisjoint(sys.modules):  # a cluster's worker may have imported some for itself
        for name in list(sys.modules):
            if name.partition(".")[0] in packages:
                sys.modules.pop(name, None)
    sys.meta_path.insert(0, refuser := _Refuser(packages))
    try:
        yield
    finally:
        sys.meta_path.remove(refuser)
        if refuser.refused:
            raise CannotTravel(f"it would import your module {refuser.refused[0]} anew")
