"""Waiting for work until a call's deadline. This is all that differs between `run` and `arun`."""

import asyncio
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TypeVar

from ontology_tools.backends.protocol import Cancellation
from ontology_tools.threads import Threads, in_background

T = TypeVar("T")
GRACE = 1.5
"""Seconds past its limit that an engine gets to stop a query by itself, and so to tell us what became of it."""
_graph_threads = Threads("tool", most=64)
"""Fewer than the Neo4j driver's 100 connections, so that the refresh always finds one."""


class Overdue(Exception):
    """The deadline has passed, and the work has been left behind. Whoever waited knows what that means."""


class Waiter(ABC):
    """One for each call. Whatever can take long runs elsewhere, so that the call can always end on time."""

    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self._start = time.monotonic()
        self._deadline = math.inf

    def allow(self, limit: float) -> None:
        """The call ends this many seconds after its start, and the grace."""
        self._deadline = self._start + limit + GRACE

    def end_within(self, seconds: float) -> None:
        self._deadline = min(self._deadline, time.monotonic() + seconds)

    @property
    def seconds_left(self) -> float:
        return max(0, self._deadline - time.monotonic())

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        stopped_at, deadline = time.monotonic(), self._deadline
        self._deadline = math.inf
        try:
            yield
        finally:
            pause = time.monotonic() - stopped_at
            self._start, self._deadline = self._start + pause, deadline + pause

    async def on_thread(self, work: Callable[[], T]) -> T:
        """For work that cannot be stopped. It starts at once, as it never waits for a place."""
        return await self._result_of(in_background(work))

    async def on_graph(self, work: Callable[[Cancellation], T]) -> T:
        """For a query, which is stopped if we give up on it."""
        cancellation = Cancellation()
        running = _graph_threads.submit(lambda: work(cancellation))
        try:
            return await self._result_of(running)
        finally:
            if not (running.done() or running.cancel()):
                cancellation.requested = True  # now, so that nothing is committed once we have answered
                in_background(cancellation.request)  # it talks to the engine

    @abstractmethod
    async def on_loop(self, work: Awaitable[T]) -> T:
        """On the caller's own event loop, where their clients and locks live, if they have one."""

    @abstractmethod
    async def _result_of(self, future: Future[T]) -> T: ...

    def _timeout(self) -> float | None:
        return None if self._deadline == math.inf else self.seconds_left


class BlockingWaiter(Waiter):
    """Blocks instead of suspending, so its call needs no event loop."""

    async def on_loop(self, work: Awaitable[T]) -> T:
        return await self.on_thread(lambda: asyncio.run(_within(self._timeout(), work)))

    async def _result_of(self, future: Future[T]) -> T:
        with suppress(TimeoutError):
            future.exception(self._timeout())
        if not future.done():
            raise Overdue
        return future.result()


class LoopWaiter(Waiter):
    def __init__(self) -> None:
        super().__init__()
        self.loop = asyncio.get_running_loop()

    async def on_loop(self, work: Awaitable[T]) -> T:
        return await _within(self._timeout(), work)

    async def _result_of(self, future: Future[T]) -> T:
        return await self.on_loop(asyncio.wrap_future(future))


async def _within(seconds: float | None, work: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(seconds) as timeout:
            return await work
    except TimeoutError:
        if timeout.expired():
            raise Overdue from None
        raise
