"""Progress bars on stderr. They are off unless a caller switches them on, and short runs show none."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any

PATIENCE = 2.0  # seconds before a bar appears
LOG_INTERVAL = 15.0  # seconds between updates when stderr is not a terminal

_shown = ContextVar("shown", default=False)


@contextmanager
def showing(on: bool = True) -> Iterator[None]:
    """Within this block, long runs show their progress."""
    token = _shown.set(on)
    try:
        yield
    finally:
        _shown.reset(token)


@contextmanager
def counting(total: int, label: str = "") -> Iterator[Callable[[int], None]]:
    """A function that any thread may call with the number of items that it has just finished."""
    shown, start, lock = _shown.get(), time.monotonic(), Lock()
    done, bar = 0, None

    def advance(items: int) -> None:
        nonlocal done, bar
        with lock:
            done += items
            if bar is not None:
                bar.update(items)
            elif shown and done < total and time.monotonic() - start >= PATIENCE:
                bar = _bar(total, done, label)
                stack.callback(bar.close)

    with ExitStack() as stack:
        try:
            yield advance
        finally:
            shown = False


def _bar(total: int, done: int, label: str) -> Any:
    from tqdm import tqdm

    terminal = sys.stderr.isatty()
    interval = 0.2 if terminal else LOG_INTERVAL
    tqdm.set_lock(Lock())  # tqdm's own lock starts a helper process on some systems
    return tqdm(
        total=total, initial=done, desc=label, unit="", leave=not terminal, mininterval=interval, miniters=1
    )
