"""Progress of long loops: lines for a terminal or a log, and events for `vistax train`."""

import contextlib
import json
import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

log = logging.getLogger("vistax.progress")
Item = TypeVar("Item")
Result = TypeVar("Result")
SECONDS_BETWEEN_LINES = 10.0
SECONDS_BETWEEN_EVENTS = 0.5
EVENTS = "VISTAX_EVENTS"  # the variable that names the file which a progress display reads

_outermost = threading.Lock()  # held by the one loop that speaks for this process
_counted = set[str]()  # what the running loops count, such as "images"


def announce(event: str, **details: object) -> None:
    """Tell the progress display, if there is one. Processes append whole lines of JSON."""
    if path := os.environ.get(EVENTS):
        line = json.dumps({"event": event, "process": os.getpid(), **details})
        with contextlib.suppress(OSError), Path(path).open("ab", buffering=0) as file:
            file.write(f"{line}\n".encode())


class Announcer(logging.Handler):
    """Passes warnings and errors on to the progress display."""

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if record.exc_info and (error := record.exc_info[1]):
            text += f" with {type(error).__name__}: {error}".partition("\n")[0]
        announce("error" if record.levelno >= logging.ERROR else "warning", text=text)


def tracked(items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    """Yield the items, and log how far they are whenever that takes a while.

    The rate is counted from the first item, which also waits for imports, compilers and models.
    A loop inside another over the same things has only a part of them, and logs nothing.
    """
    is_outermost, is_whole = _outermost.acquire(blocking=False), what not in _counted
    _counted.add(what)
    try:
        for done, item in enumerate(items, 1):
            yield item
            now = time.monotonic()
            if done == 1:
                first = last_line = last_event = now
            if is_whole and now - last_line > SECONDS_BETWEEN_LINES and done < total:
                left = (now - first) * (total - done) / (done - 1)
                log.info("%d of %d %s, about %.0f s left", done, total, what, left)
                last_line = now
            if is_outermost and now - last_event > SECONDS_BETWEEN_EVENTS:
                announce("advanced", seconds_left=(now - first) * (total - done) / (done - 1))
                last_event = now
    finally:
        if is_whole:
            _counted.discard(what)
        if is_outermost:
            _outermost.release()


def mapped(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int, what: str
) -> Iterator[Result]:
    """`map` on several threads, in order, with progress. Few results are held at a time."""

    def results() -> Iterator[Result]:
        if threads == 1:
            yield from map(function, items)
            return
        with ThreadPoolExecutor(threads) as pool:
            for start in range(0, len(items), 32 * threads):
                yield from pool.map(function, items[start : start + 32 * threads])

    return tracked(results(), len(items), what)
