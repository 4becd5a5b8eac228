"""Progress bars on stderr. They are off unless a caller switches them on, and short runs show none."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import Lock

# Seconds before a bar appears, and between its updates. A log should get only a few lines.
ON_TERMINAL, IN_LOG = (1.0, 0.2), (10.0, 15.0)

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
    """Count finished items for a progress bar. Any thread may call the function that this yields."""
    shown, start, lock = _shown.get(), time.monotonic(), Lock()
    done, bar = 0, None
    terminal = shown and sys.stderr.isatty()
    delay, interval = ON_TERMINAL if terminal else IN_LOG

    def advance(items: int) -> None:
        nonlocal done, bar
        with lock:
            done += items
            if bar is not None:
                bar.update(items)
            elif shown and done < total and time.monotonic() - start >= delay:
                from tqdm import tqdm

                bar = tqdm(
                    desc=label,
                    total=total,
                    initial=done,
                    leave=not terminal,
                    mininterval=interval,
                    miniters=1,
                )
                stack.callback(bar.close)

    with ExitStack() as stack:
        try:
            yield advance
        finally:
            shown = False
