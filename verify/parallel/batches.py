"""A batch is a run of consecutive items. This module runs one, here or in another process."""

import logging
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue
from threading import get_ident
from typing import Any, TypeAlias

from learnability.spaces.errors import Signal
from learnability.spaces.files.guard import guarding

Job: TypeAlias = tuple[Callable[[Any], Any], Sequence[Any]]  # a task and its items

inside_task = ContextVar("inside_task", default=False)  # so that a nested `map` stays serial
logger = logging.getLogger("learnability")


@dataclass
class BatchResult:
    """The answers of a batch, up to its first error, with what it logged and the files that it read."""

    answers: list[Any] = field(default_factory=list)
    error: BaseException | None = None
    notices: list[logging.LogRecord] = field(default_factory=list)
    inputs: set[Path] = field(default_factory=set)

    def deliver(self) -> list[Any]:
        """Give the answers, or log and raise, as if the batch had just run in this thread."""
        for record in self.notices:
            if logger.isEnabledFor(record.levelno):
                logger.handle(record)
        with guarding() as inputs:
            inputs |= self.inputs
        if isinstance(self.error, Signal):
            self.error.record()  # it may have been made in another process
        if self.error is not None:
            raise self.error
        return self.answers


def split(job: Job, max_batches: int) -> list[range]:
    """A job's items in at most this many batches, of nearly equal size."""
    _, items = job
    total, count = len(items), min(len(items), max_batches)
    return [range(total * k // count, total * (k + 1) // count) for k in range(count)]


def run(job: Job, batch: range) -> BatchResult:
    """Run a batch in this process."""
    task, items = job
    result, token = BatchResult(), inside_task.set(True)
    try:
        for position in batch:
            result.answers.append(task(items[position]))
    except Exception as error:
        result.error = error
    finally:
        inside_task.reset(token)
    return result


def run_for_another_process(job: Job, batch: range) -> BatchResult:
    """Run a batch, and keep the notices and inputs that would otherwise stay here."""
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    handler, thread = QueueHandler(records), get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    logger.addHandler(handler)
    level = logger.level
    logger.setLevel(logging.INFO)  # the caller's own level decides what is shown
    try:
        with guarding() as inputs:
            result = run(job, batch)
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
    result.inputs, result.notices = inputs, [records.get() for _ in range(records.qsize())]
    return result
