"""Threads for work that may never end. Python cannot stop them, so they must not keep the process from ending."""

import contextvars
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_IDLE_LIFETIME = 60


class Threads:
    """A pool that grows on demand, up to `most`. The standard one waits for its threads at exit."""

    def __init__(self, name: str, most: float = float("inf")) -> None:
        self._name, self._most = name, most
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)  # a child inherits no threads

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """The work sees the caller's context variables. If its future is cancelled in time, it never starts."""
        future: Future[T] = Future()
        with self._lock:
            self._jobs.put((future, contextvars.copy_context(), work))
            self._unfinished += 1
            if self._threads < min(self._unfinished, self._most):
                threading.Thread(target=self._serve, name=self._name, daemon=True).start()
                self._threads += 1
        return future

    def _reset(self) -> None:
        self._jobs: SimpleQueue[tuple[Future[Any], contextvars.Context, Callable[[], Any]]] = SimpleQueue()
        self._lock = threading.Lock()
        self._threads = self._unfinished = 0

    def _serve(self) -> None:
        while True:
            try:
                self._do(*self._jobs.get(timeout=_IDLE_LIFETIME))
            except Empty:
                with self._lock:
                    if self._threads > self._unfinished:
                        self._threads -= 1
                        return

    def _do(self, future: Future[T], context: contextvars.Context, work: Callable[[], T]) -> None:
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(context.run(work))
        except BaseException as error:
            future.set_exception(error)
        finally:
            with self._lock:
                self._unfinished -= 1


in_background = Threads("ontology-tools").submit
"""Start this work at once, however much else is under way."""
