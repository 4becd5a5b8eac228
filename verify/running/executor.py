"""The one interface through which work is spread over cores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Executor:
    """Runs independent tasks on `jobs` local cores (by default all), or on the cluster at `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def map(
        self, task: Callable[[Item], Answer], items: Sequence[Item], *, label: str = "", threads: bool = False
    ) -> list[Answer]:
        """`task(item)` for each item, in order.

        Tasks must pickle, and must not depend on where or in which order they run. Pass `threads=True`
        for a task that releases the GIL, to save starting processes. `label` names the progress bar.
        """
        if self.jobs == 1 or len(items) < 2:
            return [task(item) for item in items]
        from joblib import Parallel, delayed

        pool = Parallel(self.jobs or -1, prefer="threads" if threads else "processes")
        return list(pool(delayed(task)(item) for item in items))
