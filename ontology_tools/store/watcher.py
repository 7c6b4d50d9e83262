"""Refreshing in the background, on a thread that does nothing else."""

import logging
import threading
import time
from collections.abc import Callable

from ontology_tools.errors import OntologyToolsError

log = logging.getLogger("ontology_tools")
_WATCH_SHARE, _CHANGE_SHARE = 0.08, 0.5
"""Of one core: the most that finding nothing new may cost on average, and the most that a stream of changes may."""


class Watcher:
    def __init__(self, refresh: Callable[[], bool]) -> None:
        self._refresh = refresh
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self._stopped = threading.Event()
        self._is_failing = False

    @property
    def is_running(self) -> bool:
        return self._thread is not None

    def start(self, interval: float) -> None:
        with self._starting:
            if self._thread is None:
                self._thread = threading.Thread(target=self._watch, args=[interval], name="catalog", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(timeout=2)

    def _watch(self, interval: float) -> None:
        pause = interval
        while not self._stopped.wait(pause):
            start, cpu_before = time.monotonic(), time.thread_time()
            share = _CHANGE_SHARE if self._try_refresh() else _WATCH_SHARE
            period = max(interval, (time.thread_time() - cpu_before) / share)
            # Counted from the start, so that a refresh that calls have slowed does not also put off the next.
            pause = max(start + period - time.monotonic(), interval / 4)

    def _try_refresh(self) -> bool:
        was_failing, self._is_failing = self._is_failing, True
        try:
            found_change = self._refresh()
        except OntologyToolsError as error:
            if not was_failing and not self._stopped.is_set():
                log.warning("The catalog cannot be read, so the last one stays. %s", error)
            return False
        except Exception:  # a watcher that died would leave revoked roles working
            log.exception("Refreshing the catalog failed.")
            return False
        self._is_failing = False
        if was_failing:
            log.info("The catalog can be read again.")
        return found_change
