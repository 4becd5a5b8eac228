"""The one interface through which work is spread over cores or machines."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from learnability.spaces.errors import InputError
from learnability.verify.parallel import local, progress
from learnability.verify.parallel.batches import inside_task, logger
from learnability.verify.parallel.shipping import CannotTravel

Item = TypeVar("Item")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Executor:
    """Runs independent tasks on `jobs` local cores (by default all), or on the cluster at `scheduler`.

    A task that holds a user's code goes to other processes only if `jobs` or `scheduler` is given.

    >>> Executor(jobs=2).map(len, ["S V", "S V O"])
    [3, 5]
    """

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and (type(self.jobs) is not int or self.jobs < 1):
            raise InputError(f"jobs is a number of cores, so it must be 1 or more, not {self.jobs!r}.")
        if self.scheduler is not None and not (isinstance(self.scheduler, str) and self.scheduler.strip()):
            raise InputError(f"scheduler must be an address, as tcp://HOST:PORT, not {self.scheduler!r}.")

    @property
    def cores(self) -> int:
        """How many local cores are used: `jobs`, but no more than this process may run on."""
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return min(self.jobs or usable, usable)

    def map(
        self, task: Callable[[Item], Answer], items: Sequence[Item], *, label: str = "", threads: bool = False
    ) -> list[Answer]:
        """`task(item)` for each item, in order. If any fail, the error of the first is raised.

        Tasks must not depend on where, how often or in which order they run. Pass `threads=True`
        for a task that releases the GIL, to save starting processes. `label` names the progress bar.
        A `map` inside a task is a plain loop.
        """
        if inside_task.get() or not len(items):
            return [task(item) for item in items]
        if len(items) == 1 and self.scheduler is None:  # leaves the cores to any `map` inside the task
            with local.one_blas_thread():
                return [task(items[0])]
        try:
            return self._spread(task, items, label, threads)
        except CannotTravel as reason:
            if self.scheduler is not None:
                logger.warning("this job is run here, and not on the cluster: %s.", str(reason).rstrip("."))
        return Executor(jobs=1)._spread(task, items, label, threads)

    def _spread(
        self, task: Callable[[Item], Answer], items: Sequence[Item], label: str, threads: bool
    ) -> list[Answer]:
        """The answers from the cluster or the local cores, unless the job cannot travel."""
        with progress.counting(len(items), label) as advance, progress.showing(False):
            if self.scheduler is not None:
                from learnability.verify.parallel.cluster import on_cluster

                return on_cluster((task, items), self.scheduler, advance)
            with local.one_blas_thread():
                cores = min(self.cores, len(items))
                return local.on_cores((task, items), cores, threads, advance, may_copy=self.jobs is not None)
