"""Progress on stderr. It is off unless a caller switches it on, and short runs show none."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import Event, Lock, Thread

# Seconds before a bar appears, and between its updates. A log should get only a few lines.
ON_TERMINAL, IN_LOG = (1.0, 0.2), (10.0, 15.0)
FIRST_BEAT = 3  # the time spent appears after so many times the delay of a bar

_shown = ContextVar("shown", default=False)
_watched = ContextVar("watched", default=False)  # it stays on where an outer bar hides the inner ones
_said: set[str] = set()
_bars: list[object] = []  # those that are on show


@contextmanager
def showing(on: bool = True) -> Iterator[None]:
    """Within this block, long runs show their progress."""
    shown, watched = _shown.set(on), _watched.set(on or _watched.get())
    try:
        yield
    finally:
        _shown.reset(shown)
        _watched.reset(watched)


@contextmanager
def heartbeat() -> Iterator[None]:
    """Within this block, a long run shows the time that it has spent whenever it has no bar to show."""
    start, finished, terminal = time.monotonic(), Event(), sys.stderr.isatty()
    delay, interval = ON_TERMINAL if terminal else IN_LOG
    end = "\r" if terminal else "\n"  # on a terminal, whatever comes next is written over the line

    def beat() -> None:
        pause, line = FIRST_BEAT * delay, ""
        while not finished.wait(pause):
            pause = interval
            if not _bars:
                line = f"working: {time.monotonic() - start:.0f} s"
                sys.stderr.write(line + end)
        if terminal and line:
            sys.stderr.write(" " * len(line) + end)

    thread = Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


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
                _bars.append(bar)
                stack.callback(_bars.pop)
                stack.callback(bar.close)

    with ExitStack() as stack:
        try:
            yield advance
        finally:
            shown = False


def say_once(text: str) -> None:
    """Tell a user who is shown progress what the run is waiting for, even from inside a task."""
    if _watched.get() and text not in _said:
        _said.add(text)
        sys.stderr.write(f"{text}\n")
