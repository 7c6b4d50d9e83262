"""Telling each listening client when its own tools have changed."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from ontology_tools.errors import BackendError, BusyError
from ontology_tools.server.gate import Identity
from ontology_tools.server.toolsets import AllTools

MAX_LISTENERS = 1024
_LONGEST_WAIT = 3600


class Announcer:
    def __init__(self, toolset: AllTools) -> None:
        self._toolset = toolset
        self._alarms: set[asyncio.Event] = set()
        self._closed = False

    async def fingerprint(self, identity: Identity) -> str:
        if identity.view.host.freshness.was_ever_read:
            with suppress(BackendError):
                return await asyncio.to_thread(self._toolset.fingerprint, identity.view)
        return "unread"  # the alarm rings when the catalog can be read

    @asynccontextmanager
    async def following(
        self, identity: Identity, announce: Callable[[], Awaitable[object]], seen: str | None = None
    ) -> AsyncIterator[asyncio.Task[None]]:
        """Announces each change from `seen`, or from now. The task ends when the token does, or the server stops."""
        if len(self._alarms) >= MAX_LISTENERS:
            raise BusyError(f"The server has {MAX_LISTENERS} listeners already. Retry later.")
        loop, alarm = asyncio.get_running_loop(), asyncio.Event()

        def ring() -> None:
            with suppress(RuntimeError):  # the loop closed while the snapshot was being made
                loop.call_soon_threadsafe(alarm.set)

        self._alarms.add(alarm)
        unsubscribe = identity.view.host.subscribe(ring)
        task = None
        try:
            task = loop.create_task(self._follow(identity, announce, seen or await self.fingerprint(identity), alarm))
            yield task
        finally:
            unsubscribe()
            self._alarms.discard(alarm)
            if task:
                task.cancel()

    def close(self) -> None:
        """Ends every stream, which would otherwise hold up a clean stop for ever."""
        self._closed = True
        for alarm in self._alarms:
            alarm.set()

    async def _follow(
        self, identity: Identity, announce: Callable[[], Awaitable[object]], seen: str, alarm: asyncio.Event
    ) -> None:
        while not self._closed and time.time() < identity.expires:
            alarm.clear()
            seen_before, seen = seen, await self.fingerprint(identity)
            if seen != seen_before:
                await announce()
            with suppress(TimeoutError):
                async with asyncio.timeout(min(identity.expires - time.time(), _LONGEST_WAIT)):
                    await alarm.wait()
