"""Pausing Python's cycle collector."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_pauses = 0
_was_running = False


@contextmanager
def collector_paused() -> Iterator[None]:
    """Looking for cycles among a large catalog's new objects takes longer than making them, and finds none.

    Pauses may overlap, on any threads. The last to end puts back what the first one found.
    """
    global _pauses, _was_running
    with _lock:
        if not _pauses:
            _was_running = gc.isenabled()
            gc.disable()
        _pauses += 1
    try:
        yield
    finally:
        with _lock:
            _pauses -= 1
            if _was_running and not _pauses:
                gc.enable()
