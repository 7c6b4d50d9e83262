"""What the driver has no public way to do, such as hanging up, or refusing a result before it is decoded.

These functions use its private parts. Where those are missing they do nothing, and a call still ends at its deadline.
"""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import neo4j


class TooLarge(Exception):
    """The result has passed its allowance in the middle of a row, so the connection is of no more use."""


def hang_up(session: neo4j.Session) -> bool:
    """From any thread. Neo4j then stops the statement, on whichever member of a cluster runs it.

    False if the session has no connection yet.
    """
    connection = getattr(session, "_connection", None)
    if connection is None:
        return False
    with suppress(AttributeError, OSError):
        connection._closing = True  # or the driver would log an error, and drop its other connections too
        socket.socket.shutdown(connection.socket._socket, socket.SHUT_RDWR)
    return True


def discard(session: neo4j.Session | neo4j.AsyncSession) -> None:
    """Close the session's connection without reading what is left on it."""
    with suppress(AttributeError):
        session._connection.kill()  # type: ignore[union-attr]


def drop_own_timer(session: neo4j.AsyncSession) -> None:
    """The async driver times each use of its socket with a new task, which takes a fifth of a small call's time.

    Every call on that driver has a deadline of ours, which makes the timer needless.
    """
    with suppress(AttributeError):
        wrapper = session._connection.socket  # type: ignore[union-attr]
        wrapper.set_read_timeout(None)
        wrapper.set_write_timeout(None)


@dataclass(slots=True)
class _Allowance:
    bytes_left: int
    counted_to: int = 0


# Not kept on the connection, which may already serve another call when this one's block ends.
_allowance: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def receiving_at_most(session: neo4j.Session | neo4j.AsyncSession, most: int | None) -> Iterator[None]:
    """Within the block, the session raises `TooLarge` instead of receiving more bytes than this."""
    with suppress(AttributeError):
        inbox = session._connection.inbox  # type: ignore[union-attr]
        if not isinstance(inbox._socket, _Meter):
            inbox._socket = _Meter(inbox._socket, inbox._buffer)
    token = _allowance.set(None if most is None else _Allowance(most))
    try:
        yield
    finally:
        _allowance.reset(token)


class _Meter:
    def __init__(self, real: Any, buffer: Any) -> None:
        self._real, self._buffer = real, buffer

    def recv_into(self, view: memoryview, wanted: int) -> Any:
        allowance = _allowance.get()
        end = self._buffer.used + wanted
        if allowance and end != allowance.counted_to:  # else the driver is asking again for the rest of a chunk
            allowance.counted_to = end
            allowance.bytes_left -= wanted
            if allowance.bytes_left < 0:
                raise TooLarge
        return self._real.recv_into(view, wanted)
